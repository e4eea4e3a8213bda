// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The built-in events. Names and codes are those of github.com/intel/perfmon. */
#include "lib/intel/catalog.h"

#include "lib/intel/model.h"
#include "lib/intel/selector.h"
#include "lib/common/text.h"

#define LOAD(name) "MEM_LOAD_RETIRED." name
#define UOP(name) "MEM_LOAD_UOPS_RETIRED." name
#define D1(umask) PMC_CODE(0xd1, umask)

#define SKL_TO_LION (SKYLAKE | ICELAKE | GOLDEN | LION)
#define IVB_TO_BDW (IVY | HASWELL | BROADWELL)
#define GLM_TO_GRT (GOLDMONT | TREMONT | ADL_E)

/* Demand data reads are bit 0 of a filter and demand reads for ownership bit 1. */
#define READ(cores, family, response, role, filter) \
	{ cores, family ".DEMAND_DATA_RD." response, 0, role, (filter) | 1 }
#define RFO(cores, family, response, role, filter) \
	{ cores, family ".DEMAND_RFO." response, 0, role, (filter) | 2 }

#define OLD "OFFCORE_RESPONSE"
#define SERVERS (ICX | SPR | EMR | GNR)
#define OLD_NAMES (SNB_TO_BDW | SKL | SKX | SLM | GOLDMONT)
#define OCR_NAMES (CLX | ICELAKE | GOLDEN | LION | ADL_E | CRESTMONT_ON)

/* Where two rows have one code or one role, the first is the one that is shown. */
static const struct pmc_builtin catalog[] = {
	{ EVERY_CORE, "INST_RETIRED.ANY", PMC_FIXED_CODE(0), PMC_ROLE_INSTRUCTIONS },
	{ NHM_WSM, "INST_RETIRED.ANY_P", PMC_CODE(0xc0, 0x01), PMC_ROLE_INSTRUCTIONS },
	{ EVERY_CORE, "INST_RETIRED.ANY_P", PMC_CODE(0xc0, 0x00), PMC_ROLE_INSTRUCTIONS },
	{ E_CORES, "CPU_CLK_UNHALTED.CORE", PMC_FIXED_CODE(1), PMC_ROLE_CYCLES },
	{ E_CORES, "CPU_CLK_UNHALTED.CORE_P", PMC_CODE(0x3c, 0x00), PMC_ROLE_CYCLES },
	{ EVERY_CORE, "CPU_CLK_UNHALTED.THREAD", PMC_FIXED_CODE(1), PMC_ROLE_CYCLES },
	{ EVERY_CORE, "CPU_CLK_UNHALTED.THREAD_P", PMC_CODE(0x3c, 0x00), PMC_ROLE_CYCLES },
	{ LION | NVL_P, "CPU_CLK_UNHALTED.CORE", PMC_FIXED_CODE(1), PMC_ROLE_CYCLES },
	{ LION | NVL_P, "CPU_CLK_UNHALTED.CORE_P", PMC_CODE(0x3c, 0x00), PMC_ROLE_CYCLES },
	{ NHM_WSM, "CPU_CLK_UNHALTED.REF", PMC_FIXED_CODE(2), PMC_ROLE_REF_CYCLES },
	{ EVERY_CORE, "CPU_CLK_UNHALTED.REF_TSC", PMC_FIXED_CODE(2), PMC_ROLE_REF_CYCLES },
	{ ICELAKE | GOLDEN_ON, "TOPDOWN.SLOTS", PMC_FIXED_CODE(3) },
	{ SKYMONT | DARKMONT | NVL_E, "TOPDOWN_BAD_SPECULATION.ALL", PMC_FIXED_CODE(4) },
	{ SKYMONT | DARKMONT | NVL_E, "TOPDOWN_FE_BOUND.ALL", PMC_FIXED_CODE(5) },
	{ SKYMONT | DARKMONT | NVL_E, "TOPDOWN_RETIRING.ALL", PMC_FIXED_CODE(6) },
	{ EVERY_CORE, "LONGEST_LAT_CACHE.REFERENCE", PMC_CODE(0x2e, 0x4f),
	  PMC_ROLE_LLC_REFERENCES },
	{ EVERY_CORE, "LONGEST_LAT_CACHE.MISS", PMC_CODE(0x2e, 0x41), PMC_ROLE_LLC_MISSES },
	{ NHM_WSM, "BR_INST_RETIRED.ALL_BRANCHES", PMC_CODE(0xc4, 0x04) },
	{ WESTMERE, "BR_MISP_RETIRED.ALL_BRANCHES", PMC_CODE(0xc5, 0x04) },
	{ EVERY_CORE, "BR_INST_RETIRED.ALL_BRANCHES", PMC_CODE(0xc4, 0x00) },
	{ EVERY_CORE, "BR_MISP_RETIRED.ALL_BRANCHES", PMC_CODE(0xc5, 0x00) },

	{ NHM_WSM, LOAD("L1D_HIT"), PMC_CODE(0xcb, 0x01), PMC_ROLE_L1_HIT },
	{ NHM_WSM, LOAD("HIT_LFB"), PMC_CODE(0xcb, 0x40), PMC_ROLE_FB_HIT },
	{ NHM_WSM, LOAD("L2_HIT"), PMC_CODE(0xcb, 0x02), PMC_ROLE_L2_HIT },
	{ NHM_WSM, LOAD("LLC_UNSHARED_HIT"), PMC_CODE(0xcb, 0x04), PMC_ROLE_L3_HIT },
	{ NHM_WSM, LOAD("LLC_MISS"), PMC_CODE(0xcb, 0x10), PMC_ROLE_L3_MISS },

	{ SNB_TO_BDW | GLM_TO_GRT | CRESTMONT_ON, UOP("L1_HIT"), D1(0x01), PMC_ROLE_L1_HIT },
	{ IVB_TO_BDW | GLM_TO_GRT, UOP("L1_MISS"), D1(0x08), PMC_ROLE_L1_MISS },
	{ CRESTMONT_ON, UOP("L1_MISS"), D1(0x40), PMC_ROLE_L1_MISS },
	{ SNB_TO_BDW, UOP("HIT_LFB"), D1(0x40), PMC_ROLE_FB_HIT },
	{ GOLDMONT, UOP("WCB_HIT"), D1(0x40), PMC_ROLE_FB_HIT },
	{ CRESTMONT | SKYMONT, UOP("WCB_HIT"), D1(0x20), PMC_ROLE_FB_HIT },
	{ SNB_TO_BDW | GLM_TO_GRT | CRESTMONT_ON, UOP("L2_HIT"), D1(0x02), PMC_ROLE_L2_HIT },
	{ IVB_TO_BDW | GLM_TO_GRT, UOP("L2_MISS"), D1(0x10), PMC_ROLE_L2_MISS },
	{ CRESTMONT_ON, UOP("L2_MISS"), D1(0x80), PMC_ROLE_L2_MISS },
	{ SANDY | IVY, UOP("LLC_HIT"), D1(0x04), PMC_ROLE_L3_HIT },
	{ HASWELL | BROADWELL | TREMONT | ADL_E, UOP("L3_HIT"), D1(0x04), PMC_ROLE_L3_HIT },
	{ CRESTMONT_ON & ~LNL_E, UOP("L3_HIT"), D1(0x1c), PMC_ROLE_L3_HIT },
	{ SNB, "MEM_LOAD_UOPS_MISC_RETIRED.LLC_MISS", PMC_CODE(0xd4, 0x02), PMC_ROLE_L3_MISS },
	{ JKT | IVY, UOP("LLC_MISS"), D1(0x20), PMC_ROLE_L3_MISS },
	{ HASWELL | BROADWELL, UOP("L3_MISS"), D1(0x20), PMC_ROLE_L3_MISS },
	{ GLM_TO_GRT, UOP("DRAM_HIT"), D1(0x80), PMC_ROLE_L3_MISS },
	{ GLM_TO_GRT, UOP("HITM"), D1(0x20) },

	{ SKL_TO_LION & ~LION, LOAD("L1_HIT"), D1(0x01), PMC_ROLE_L1_HIT },
	{ LION, LOAD("L1_HIT"), D1(0x01) | PMC_UMASK2(0x01), PMC_ROLE_L1_HIT },
	{ LION, LOAD("L1_HIT_L0"), D1(0x01) },
	{ LION, LOAD("L1_HIT_L1"), D1(0x00) | PMC_UMASK2(0x01) },
	{ SKL_TO_LION, LOAD("L1_MISS"), D1(0x08), PMC_ROLE_L1_MISS },
	{ SKL_TO_LION, LOAD("FB_HIT"), D1(0x40), PMC_ROLE_FB_HIT },
	{ SKL_TO_LION, LOAD("L2_HIT"), D1(0x02), PMC_ROLE_L2_HIT },
	{ SKL_TO_LION, LOAD("L2_MISS"), D1(0x10), PMC_ROLE_L2_MISS },
	{ SKL_TO_LION, LOAD("L3_HIT"), D1(0x04), PMC_ROLE_L3_HIT },
	{ SKL_TO_LION, LOAD("L3_MISS"), D1(0x20), PMC_ROLE_L3_MISS },

	{ NVL_P, LOAD("L1_HIT"), D1(0x06), PMC_ROLE_L1_HIT },
	{ NVL_P, LOAD("L1_MISS"), D1(0x10), PMC_ROLE_L1_MISS },
	{ NVL_P, LOAD("FB_HIT"), D1(0x08), PMC_ROLE_FB_HIT },
	{ NVL_P, LOAD("L2_HIT_LOCAL"), D1(0x20), PMC_ROLE_L2_HIT },
	{ NVL_P, LOAD("L2_MISS"), D1(0x00) | PMC_UMASK2(0x80), PMC_ROLE_L2_MISS },

	{ SLM, "MEM_UOPS_RETIRED.L1_MISS_LOADS", PMC_CODE(0x04, 0x01), PMC_ROLE_L1_MISS },
	{ SLM, "MEM_UOPS_RETIRED.L2_HIT_LOADS", PMC_CODE(0x04, 0x02), PMC_ROLE_L2_HIT },
	{ SLM, "MEM_UOPS_RETIRED.L2_MISS_LOADS", PMC_CODE(0x04, 0x04), PMC_ROLE_L2_MISS },

	{ NHM_WSM, "MEM_INST_RETIRED.LOADS", PMC_CODE(0x0b, 0x01), PMC_ROLE_ALL_LOADS },
	{ NHM_WSM, "MEM_INST_RETIRED.STORES", PMC_CODE(0x0b, 0x02), PMC_ROLE_ALL_STORES },
	{ SLM, "MEM_UOPS_RETIRED.ALL_LOADS", PMC_CODE(0x04, 0x40), PMC_ROLE_ALL_LOADS },
	{ SLM, "MEM_UOPS_RETIRED.ALL_STORES", PMC_CODE(0x04, 0x80), PMC_ROLE_ALL_STORES },
	{ SNB_TO_BDW | GLM_TO_GRT | CRESTMONT_ON, "MEM_UOPS_RETIRED.ALL_LOADS",
	  PMC_CODE(0xd0, 0x81), PMC_ROLE_ALL_LOADS },
	{ SNB_TO_BDW | GLM_TO_GRT | CRESTMONT_ON, "MEM_UOPS_RETIRED.ALL_STORES",
	  PMC_CODE(0xd0, 0x82), PMC_ROLE_ALL_STORES },
	{ SKYLAKE_ON, "MEM_INST_RETIRED.ALL_LOADS", PMC_CODE(0xd0, 0x81), PMC_ROLE_ALL_LOADS },
	{ SKYLAKE_ON, "MEM_INST_RETIRED.ALL_STORES", PMC_CODE(0xd0, 0x82), PMC_ROLE_ALL_STORES },

	/* From Lion Cove on, L1D.REPLACEMENT includes fills of L0, most of which hit L1. */
	{ NHM_WSM, "L1D.REPL", PMC_CODE(0x51, 0x01), PMC_ROLE_L1_FILLS },
	{ SNB_TO_BDW | SKYLAKE | ICELAKE | GOLDEN, "L1D.REPLACEMENT", PMC_CODE(0x51, 0x01),
	  PMC_ROLE_L1_FILLS },
	{ LION | NVL_P, "L1D.L1_REPLACEMENT", PMC_CODE(0x51, 0x04), PMC_ROLE_L1_FILLS },
	{ LION | NVL_P, "L1D.L0_REPLACEMENT", PMC_CODE(0x51, 0x01) },
	{ LION | NVL_P, "L1D.REPLACEMENT", PMC_CODE(0x51, 0x05) },
	{ GLM | TREMONT | CRESTMONT | SKYMONT, "DL1.DIRTY_EVICTION", PMC_CODE(0x51, 0x01) },
	{ GLP, "DL1.REPLACEMENT", PMC_CODE(0x51, 0x01) },

	{ NHM_WSM, "L2_RQSTS.RFOS", PMC_CODE(0x24, 0x0c), PMC_ROLE_L2_ALL_RFO },
	{ SANDY | IVY, "L2_RQSTS.ALL_RFO", PMC_CODE(0x24, 0x0c), PMC_ROLE_L2_ALL_RFO },
	{ HASWELL | BROADWELL | SKYLAKE | ICELAKE | GOLDEN, "L2_RQSTS.ALL_RFO",
	  PMC_CODE(0x24, 0xe2), PMC_ROLE_L2_ALL_RFO },
	{ GOLDEN_ON, "L2_RQSTS.ALL_DEMAND_DATA_RD", PMC_CODE(0x24, 0xe1) },
	{ NHM_WSM, "L2_TRANSACTIONS.RFO", PMC_CODE(0xf0, 0x02), PMC_ROLE_L2_TRANS_RFO },
	{ SNB_TO_BDW, "L2_TRANS.RFO", PMC_CODE(0xf0, 0x02), PMC_ROLE_L2_TRANS_RFO },

	READ(NEHALEM | WSM_EX, OLD "_0", "LOCAL_CACHE", PMC_ROLE_READ_L3_HIT, 0x700),
	RFO(NEHALEM | WSM_EX, OLD "_0", "LOCAL_CACHE", PMC_ROLE_RFO_L3_HIT, 0x700),
	READ(WSM_SP | WSM_DP, OLD, "LOCAL_CACHE", PMC_ROLE_READ_L3_HIT, 0x700),
	RFO(WSM_SP | WSM_DP, OLD, "LOCAL_CACHE", PMC_ROLE_RFO_L3_HIT, 0x700),
	READ(SANDY | IVY | HSX | BDX, OLD, "LLC_HIT.ANY_RESPONSE", PMC_ROLE_READ_L3_HIT,
	     0x3f803c0000),
	RFO(SANDY | IVY | HSX | BDX, OLD, "LLC_HIT.ANY_RESPONSE", PMC_ROLE_RFO_L3_HIT,
	    0x3f803c0000),
	READ(HSW, OLD, "L3_HIT.ANY_RESPONSE", PMC_ROLE_READ_L3_HIT, 0x3f803c0000),
	RFO(HSW, OLD, "L3_HIT.ANY_RESPONSE", PMC_ROLE_RFO_L3_HIT, 0x3f803c0000),
	READ(BDW | SKX, OLD, "L3_HIT.ANY_SNOOP", PMC_ROLE_READ_L3_HIT, 0x3f803c0000),
	RFO(BDW | SKX, OLD, "L3_HIT.ANY_SNOOP", PMC_ROLE_RFO_L3_HIT, 0x3f803c0000),
	READ(SKL, OLD, "L3_HIT.ANY_SNOOP", PMC_ROLE_READ_L3_HIT, 0x3fc01c0000),
	RFO(SKL, OLD, "L3_HIT.ANY_SNOOP", PMC_ROLE_RFO_L3_HIT, 0x3fc01c0000),
	READ(CLX, "OCR", "L3_HIT.ANY_SNOOP", PMC_ROLE_READ_L3_HIT, 0x3f803c0000),
	RFO(CLX, "OCR", "L3_HIT.ANY_SNOOP", PMC_ROLE_RFO_L3_HIT, 0x3f803c0000),
	READ(ICL | RKL, "OCR", "L3_HIT.ANY", PMC_ROLE_READ_L3_HIT, 0x3fc03c0000),
	RFO(ICL | RKL, "OCR", "L3_HIT.ANY", PMC_ROLE_RFO_L3_HIT, 0x3fc03c0000),
	READ(SERVERS | MTL_E, "OCR", "L3_HIT", PMC_ROLE_READ_L3_HIT, 0x3f803c0000),
	RFO(SERVERS | MTL_E, "OCR", "L3_HIT", PMC_ROLE_RFO_L3_HIT, 0x3f803c0000),
	READ(ADL_E, "OCR", "L3_HIT", PMC_ROLE_READ_L3_HIT, 0x1f803c0000),
	RFO(ADL_E, "OCR", "L3_HIT", PMC_ROLE_RFO_L3_HIT, 0x1f803c0000),
	RFO(TREMONT, "OCR", "L3_HIT", PMC_ROLE_RFO_L3_HIT, 0x1f803c0000),

	READ(NEHALEM | WSM_EX, OLD "_0", "ANY_LLC_MISS", PMC_ROLE_READ_L3_MISS, 0xf800),
	RFO(NEHALEM | WSM_EX, OLD "_0", "ANY_LLC_MISS", PMC_ROLE_RFO_L3_MISS, 0xf800),
	READ(WSM_SP | WSM_DP, OLD, "ANY_LLC_MISS", PMC_ROLE_READ_L3_MISS, 0xf800),
	RFO(WSM_SP | WSM_DP, OLD, "ANY_LLC_MISS", PMC_ROLE_RFO_L3_MISS, 0xf800),
	READ(SNB | IVB, OLD, "LLC_MISS.DRAM", PMC_ROLE_READ_L3_MISS, 0x300400000),
	RFO(SNB | IVB, OLD, "LLC_MISS.DRAM", PMC_ROLE_RFO_L3_MISS, 0x300400000),
	READ(JKT | IVT, OLD, "LLC_MISS.ANY_RESPONSE", PMC_ROLE_READ_L3_MISS, 0x3fffc20000),
	RFO(JKT | IVT, OLD, "LLC_MISS.ANY_RESPONSE", PMC_ROLE_RFO_L3_MISS, 0x3fffc20000),
	READ(HSW, OLD, "L3_MISS.ANY_RESPONSE", PMC_ROLE_READ_L3_MISS, 0x3fffc00000),
	RFO(HSW, OLD, "L3_MISS.ANY_RESPONSE", PMC_ROLE_RFO_L3_MISS, 0x3fffc00000),
	READ(HSX | BDX, OLD, "LLC_MISS.ANY_RESPONSE", PMC_ROLE_READ_L3_MISS, 0x3fbfc00000),
	RFO(HSX | BDX, OLD, "LLC_MISS.ANY_RESPONSE", PMC_ROLE_RFO_L3_MISS, 0x3fbfc00000),
	READ(BDW | SKX, OLD, "L3_MISS.ANY_SNOOP", PMC_ROLE_READ_L3_MISS, 0x3fbc000000),
	RFO(BDW | SKX, OLD, "L3_MISS.ANY_SNOOP", PMC_ROLE_RFO_L3_MISS, 0x3fbc000000),
	READ(SKL, OLD, "L3_MISS.ANY_SNOOP", PMC_ROLE_READ_L3_MISS, 0x3ffc400000),
	RFO(SKL, OLD, "L3_MISS.ANY_SNOOP", PMC_ROLE_RFO_L3_MISS, 0x3ffc400000),
	READ(CLX, "OCR", "L3_MISS.ANY_SNOOP", PMC_ROLE_READ_L3_MISS, 0x3fbc000000),
	RFO(CLX, "OCR", "L3_MISS.ANY_SNOOP", PMC_ROLE_RFO_L3_MISS, 0x3fbc000000),
	READ(ICL | RKL, "OCR", "L3_MISS", PMC_ROLE_READ_L3_MISS, 0x3fffc00000),
	RFO(ICL | RKL, "OCR", "L3_MISS", PMC_ROLE_RFO_L3_MISS, 0x3fffc00000),
	READ(SERVERS, "OCR", "L3_MISS", PMC_ROLE_READ_L3_MISS, 0x3fbfc00000),
	RFO(SERVERS, "OCR", "L3_MISS", PMC_ROLE_RFO_L3_MISS, 0x3f3fc00000),
	/* Intel lists none for Arrow Lake's E-cores, which get the filters that Linux gives them. */
	READ(ADL_P | MTL_P | CRESTMONT, "OCR", "L3_MISS", PMC_ROLE_READ_L3_MISS, 0x3fbfc00000),
	RFO(ADL_P | MTL_P | CRESTMONT, "OCR", "L3_MISS", PMC_ROLE_RFO_L3_MISS, 0x3fbfc00000),
	READ(LNL_P | PTL_P, "OCR", "L3_MISS", PMC_ROLE_READ_L3_MISS, 0x9e7fa000000),
	RFO(LNL_P | PTL_P, "OCR", "L3_MISS", PMC_ROLE_RFO_L3_MISS, 0x9e7fa000000),
	READ(ARL_P, "OCR", "L3_MISS", PMC_ROLE_READ_L3_MISS, 0xfe7f8000000),
	RFO(ARL_P, "OCR", "L3_MISS", PMC_ROLE_RFO_L3_MISS, 0xfe7f8000000),
	RFO(TREMONT, "OCR", "L3_MISS", PMC_ROLE_RFO_L3_MISS, 0x2184000000),
	READ(ADL_E, "OCR", "L3_MISS", PMC_ROLE_READ_L3_MISS, 0x3f84400000),
	RFO(ADL_E, "OCR", "L3_MISS", PMC_ROLE_RFO_L3_MISS, 0x3f84400000),
	READ(SKYMONT | PTL_E, "OCR", "L3_MISS", PMC_ROLE_READ_L3_MISS, 0x13fbfc00000),
	RFO(SKYMONT | PTL_E, "OCR", "L3_MISS", PMC_ROLE_RFO_L3_MISS, 0x13fbfc00000),
	READ(CWF, "OCR", "L3_MISS", PMC_ROLE_READ_L3_MISS, 0x33fbfc00000),
	RFO(CWF, "OCR", "L3_MISS", PMC_ROLE_RFO_L3_MISS, 0x33fbfc00000),

	READ(OLD_NAMES, OLD, "ANY_RESPONSE", PMC_ROLE_NONE, 0x10000),
	RFO(OLD_NAMES, OLD, "ANY_RESPONSE", PMC_ROLE_NONE, 0x10000),
	READ(OCR_NAMES, "OCR", "ANY_RESPONSE", PMC_ROLE_NONE, 0x10000),
	RFO((OCR_NAMES | TREMONT) & ~SERVERS, "OCR", "ANY_RESPONSE", PMC_ROLE_NONE, 0x10000),
	RFO(SERVERS, "OCR", "ANY_RESPONSE", PMC_ROLE_NONE, 0x3f3ffc0000),
	{}
};

#define LIKE_SKYLAKE (SKYLAKE | (ICELAKE & ~ICX))
#define LIKE_INTEL (ICX | GOLDEN | LION | ADL_E | CRESTMONT_ON)
#define WITH_LLC (HASWELL | BROADWELL | LIKE_SKYLAKE | LIKE_INTEL)

/* What perf programs, from the cache tables in Linux 7.3's arch/x86/events/intel/core.c. */
static const struct pmc_builtin generics[] = {
	{ EVERY_CORE, "branches", PMC_CODE(0xc4, 0x00) },
	{ EVERY_CORE, "branch-instructions", PMC_CODE(0xc4, 0x00) },
	{ EVERY_CORE, "branch-misses", PMC_CODE(0xc5, 0x00) },
	{ EVERY_CORE, "bus-cycles", PMC_CODE(0x3c, 0x01) },
	{ EVERY_CORE, "cache-references", PMC_CODE(0x2e, 0x4f) },
	{ EVERY_CORE, "cache-misses", PMC_CODE(0x2e, 0x41) },
	{ ICELAKE | GOLDEN_ON, "slots", PMC_FIXED_CODE(3) },
	{ NHM_WSM, "L1-dcache-loads", PMC_CODE(0x0b, 0x01) },
	{ NHM_WSM, "L1-dcache-stores", PMC_CODE(0x0b, 0x02) },
	{ SNB_TO_BDW | SKYLAKE_ON | GLM_TO_GRT | CRESTMONT_ON, "L1-dcache-loads",
	  PMC_CODE(0xd0, 0x81) },
	{ SNB_TO_BDW | SKYLAKE_ON | GLM_TO_GRT | CRESTMONT_ON, "L1-dcache-stores",
	  PMC_CODE(0xd0, 0x82) },
	{ P_CORES & ~GOLDEN_ON, "L1-dcache-load-misses", PMC_CODE(0x51, 0x01) },
	{ GOLDEN_ON, "L1-dcache-load-misses", PMC_CODE(0x24, 0xe1) },
	{ WITH_LLC, "LLC-loads", .offcore = 0x10001 },
	{ WITH_LLC & ~SERVERS, "LLC-stores", .offcore = 0x10002 },
	{ SERVERS, "LLC-stores", .offcore = 0x3f3ffc0002 },
	{ JKT | IVT, "LLC-load-misses", .offcore = 0x3fffc00081 },
	{ JKT | IVT, "LLC-store-misses", .offcore = 0x3fffc00102 },
	{ HASWELL, "LLC-load-misses", .offcore = 0x3fb8400001 },
	{ HASWELL, "LLC-store-misses", .offcore = 0x3fb8400002 },
	{ BROADWELL, "LLC-load-misses", .offcore = 0x1fbc000001 },
	{ BROADWELL, "LLC-store-misses", .offcore = 0x1fbc000002 },
	{ LIKE_SKYLAKE, "LLC-load-misses", .offcore = 0x3ffc020001 },
	{ LIKE_SKYLAKE, "LLC-store-misses", .offcore = 0x3ffc020002 },
	{ LIKE_INTEL, "LLC-load-misses", .role = PMC_ROLE_READ_L3_MISS },
	{ LIKE_INTEL, "LLC-store-misses", .role = PMC_ROLE_RFO_L3_MISS },
	{}
};

static const struct pmc_builtin *first_from(const struct pmc_builtin *row, uint64_t core)
{
	while (row->name && !(row->cores & core))
		row++;
	return row->name ? row : NULL;
}

static const struct pmc_builtin *by_name(const struct pmc_builtin *table, uint64_t core,
					 const char *name)
{
	const struct pmc_builtin *row = first_from(table, core);

	while (row && !pmc_name_equal(name, row->name))
		row = first_from(row + 1, core);
	return row;
}

const struct pmc_builtin *pmc_catalog_next(uint64_t core, const struct pmc_builtin *previous)
{
	return first_from(previous ? previous + 1 : catalog, core);
}

const struct pmc_builtin *pmc_catalog_by_name(uint64_t core, const char *name)
{
	return by_name(catalog, core, name);
}

const struct pmc_builtin *pmc_catalog_by_role(uint64_t core, enum pmc_role role)
{
	const struct pmc_builtin *row = first_from(catalog, core);

	while (row && !(role && row->role == role))
		row = first_from(row + 1, core);
	return row;
}

const struct pmc_builtin *pmc_catalog_by_code(uint64_t core, uint64_t config, uint64_t offcore)
{
	const struct pmc_builtin *row = first_from(catalog, core);

	while (row && !(row->config == config && row->offcore == offcore))
		row = first_from(row + 1, core);
	return row;
}

const struct pmc_builtin *pmc_generic_next(uint64_t core, const struct pmc_builtin *previous)
{
	return first_from(previous ? previous + 1 : generics, core);
}

const struct pmc_builtin *pmc_generic_by_name(uint64_t core, const char *name)
{
	return by_name(generics, core, name);
}
