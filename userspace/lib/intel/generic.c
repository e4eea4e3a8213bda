// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* perf's generic names, and what Linux programs for them on each core. */
#include "lib/intel/events.h"

#include "lib/intel/model.h"
#include "lib/core/selector.h"

#define SNB_IVB (SANDY | IVY)
#define HSW_BDW (HASWELL | BROADWELL)
#define LIKE_SKYLAKE (SKYLAKE | (ICELAKE & ~ICX))
#define LIKE_INTEL (ICX | GOLDEN | LION | ADL_E | CRESTMONT_ON)
#define WITH_D0 ((P_CORES | E_CORES) & ~(NHM_WSM | SLM))
#define PLAIN_LLC ((WITH_D0 | SLM) & ~(SNB_IVB | NVL_P | NVL_E))
#define GLP_ON (E_CORES & ~(SLM | GLM))
#define BEFORE_GOLDEN ((P_CORES & ~GOLDEN_ON) | E_CORES)

#define STALLS(event, umask) (PMC_CODE(event, umask) | PMC_SEL_INVERT | 1 << 24)

/*
 * From Linux 7.3's arch/x86/events/intel/core.c. In two places Linux sets further bits that change
 * nothing: a snoop result beside "any response" on Skylake, and parts of all loads and all stores
 * beside the whole on Sandy and Ivy Bridge.
 */
const struct pmc_builtin pmc_intel_generics[] = {
	{ EVERY_CORE, "branches", PMC_CODE(0xc4, 0x00) },
	{ EVERY_CORE, "branch-instructions", PMC_CODE(0xc4, 0x00) },
	{ EVERY_CORE, "branch-misses", PMC_CODE(0xc5, 0x00) },
	{ EVERY_CORE, "bus-cycles", PMC_CODE(0x3c, 0x01) },
	{ EVERY_CORE, "cache-references", PMC_CODE(0x2e, 0x4f) },
	{ EVERY_CORE, "cache-misses", PMC_CODE(0x2e, 0x41) },
	{ ICELAKE | GOLDEN_ON, "slots", PMC_FIXED_CODE(3) },
	{ NHM_WSM | SNB_IVB, "stalled-cycles-frontend", STALLS(0x0e, 0x01) },
	{ NHM_WSM | SNB_IVB, "idle-cycles-frontend", STALLS(0x0e, 0x01) },
	{ NHM_WSM, "stalled-cycles-backend", STALLS(0xb1, 0x3f) },
	{ NHM_WSM, "idle-cycles-backend", STALLS(0xb1, 0x3f) },
	{ SANDY, "stalled-cycles-backend", STALLS(0xb1, 0x01) },
	{ SANDY, "idle-cycles-backend", STALLS(0xb1, 0x01) },

	{ NHM_WSM, "L1-dcache-loads", PMC_CODE(0x0b, 0x01) },
	{ WITH_D0, "L1-dcache-loads", PMC_CODE(0xd0, 0x81) },
	{ NHM_WSM, "L1-dcache-stores", PMC_CODE(0x0b, 0x02) },
	{ WITH_D0, "L1-dcache-stores", PMC_CODE(0xd0, 0x82) },
	{ P_CORES & ~GOLDEN_ON, "L1-dcache-load-misses", PMC_CODE(0x51, 0x01) },
	{ GOLDEN_ON, "L1-dcache-load-misses", PMC_CODE(0x24, 0xe1) },
	{ SLM, "L1-dcache-load-misses", PMC_CODE(0x04, 0x01) },
	{ NHM_WSM, "L1-dcache-store-misses", PMC_CODE(0x51, 0x02) },
	{ SNB_IVB, "L1-dcache-store-misses", PMC_CODE(0x51, 0x08) },
	{ NHM_WSM, "L1-dcache-prefetches", PMC_CODE(0x4e, 0x01) },
	{ NHM_WSM | SNB_IVB, "L1-dcache-prefetch-misses", PMC_CODE(0x4e, 0x02) },

	{ NHM_WSM | E_CORES, "L1-icache-loads", PMC_CODE(0x80, 0x03) },
	{ NHM_WSM | SNB_TO_BDW | E_CORES, "L1-icache-load-misses", PMC_CODE(0x80, 0x02) },
	{ SKYLAKE | ICELAKE, "L1-icache-load-misses", PMC_CODE(0x83, 0x02) },
	{ GOLDEN_ON, "L1-icache-load-misses", PMC_CODE(0x24, 0xe4) },

	{ NHM_WSM, "LLC-loads", .offcore = 0xf701 },
	{ NHM_WSM, "LLC-stores", .offcore = 0xf70a },
	{ SNB_IVB, "LLC-loads", .offcore = 0x10081 },
	{ SNB_IVB, "LLC-stores", .offcore = 0x10102 },
	{ PLAIN_LLC, "LLC-loads", .offcore = 0x10001 },
	{ PLAIN_LLC & ~SERVERS, "LLC-stores", .offcore = 0x10002 },
	{ SERVERS, "LLC-stores", .offcore = 0x3f3ffc0002 },
	{ NHM_WSM, "LLC-load-misses", .offcore = 0xf001 },
	{ NHM_WSM, "LLC-store-misses", .offcore = 0xf00a },
	{ SNB_IVB, "LLC-load-misses", .offcore = 0x3fffc00081 },
	{ SNB_IVB, "LLC-store-misses", .offcore = 0x3fffc00102 },
	{ HASWELL, "LLC-load-misses", .offcore = 0x3fb8400001 },
	{ HASWELL, "LLC-store-misses", .offcore = 0x3fb8400002 },
	{ BROADWELL, "LLC-load-misses", .offcore = 0x1fbc000001 },
	{ BROADWELL, "LLC-store-misses", .offcore = 0x1fbc000002 },
	{ LIKE_SKYLAKE, "LLC-load-misses", .offcore = 0x3ffc020001 },
	{ LIKE_SKYLAKE, "LLC-store-misses", .offcore = 0x3ffc020002 },
	{ GOLDMONT, "LLC-load-misses", .offcore = 0x3600000001 },
	{ GOLDMONT, "LLC-store-misses", .offcore = 0x3600000002 },
	{ TREMONT, "LLC-load-misses", .offcore = 0x3f04000001 },
	{ TREMONT, "LLC-store-misses", .offcore = 0x3f04000002 },
	{ SLM, "LLC-store-misses", .offcore = 0x3680000002 },
	{ LIKE_INTEL, "LLC-load-misses", .role = PMC_ROLE_READ_L3_MISS },
	{ LIKE_INTEL, "LLC-store-misses", .role = PMC_ROLE_RFO_L3_MISS },
	{ NHM_WSM, "LLC-prefetches", .offcore = 0xf730 },
	{ SNB_IVB | SLM | GLM, "LLC-prefetches", .offcore = 0x10030 },
	{ NHM_WSM, "LLC-prefetch-misses", .offcore = 0xf030 },
	{ SNB_IVB, "LLC-prefetch-misses", .offcore = 0x3fffc00030 },
	{ SLM, "LLC-prefetch-misses", .offcore = 0x3680000030 },
	{ GLM, "LLC-prefetch-misses", .offcore = 0x3600000030 },

	{ NEHALEM, "dTLB-loads", PMC_CODE(0x40, 0x0f) },
	{ WESTMERE, "dTLB-loads", PMC_CODE(0x0b, 0x01) },
	{ WITH_D0, "dTLB-loads", PMC_CODE(0xd0, 0x81) },
	{ NEHALEM, "dTLB-stores", PMC_CODE(0x41, 0x0f) },
	{ WESTMERE, "dTLB-stores", PMC_CODE(0x0b, 0x02) },
	{ WITH_D0, "dTLB-stores", PMC_CODE(0xd0, 0x82) },
	{ NHM_WSM | SANDY | HSW_BDW, "dTLB-load-misses", PMC_CODE(0x08, 0x01) },
	{ IVY, "dTLB-load-misses", PMC_CODE(0x08, 0x81) },
	{ SKYLAKE | ICELAKE | GLP_ON, "dTLB-load-misses", PMC_CODE(0x08, 0x0e) },
	{ GOLDEN_ON, "dTLB-load-misses", PMC_CODE(0x12, 0x0e) },
	{ SLM, "dTLB-load-misses", PMC_CODE(0x04, 0x08) },
	{ NHM_WSM, "dTLB-store-misses", PMC_CODE(0x0c, 0x01) },
	{ SNB_TO_BDW, "dTLB-store-misses", PMC_CODE(0x49, 0x01) },
	{ SKYLAKE | ICELAKE | GLP_ON, "dTLB-store-misses", PMC_CODE(0x49, 0x0e) },
	{ GOLDEN_ON, "dTLB-store-misses", PMC_CODE(0x13, 0x0e) },

	{ NHM_WSM, "iTLB-loads", PMC_CODE(0xc0, 0x01) },
	{ SNB_IVB, "iTLB-loads", PMC_CODE(0x85, 0x10) },
	{ HSW_BDW, "iTLB-loads", PMC_CODE(0x85, 0x60) },
	{ SKYLAKE, "iTLB-loads", PMC_CODE(0x85, 0x20) },
	{ SLM | GOLDMONT, "iTLB-loads", PMC_CODE(0xc0, 0x00) },
	{ NEHALEM, "iTLB-load-misses", PMC_CODE(0xc8, 0x20) },
	{ WESTMERE | SNB_TO_BDW, "iTLB-load-misses", PMC_CODE(0x85, 0x01) },
	{ SKYLAKE | ICELAKE, "iTLB-load-misses", PMC_CODE(0x85, 0x0e) },
	{ GOLDEN_ON, "iTLB-load-misses", PMC_CODE(0x11, 0x0e) },
	{ SLM, "iTLB-load-misses", PMC_CODE(0x05, 0x02) | PMC_SEL_EDGE },
	{ E_CORES & ~SLM, "iTLB-load-misses", PMC_CODE(0x81, 0x04) },

	{ BEFORE_GOLDEN, "branch-loads", PMC_CODE(0xc4, 0x00) },
	{ GOLDEN_ON, "branch-loads", PMC_CODE(0xc4, 0x04) },
	{ NHM_WSM, "branch-load-misses", PMC_CODE(0xe8, 0x03) },
	{ BEFORE_GOLDEN & ~NHM_WSM, "branch-load-misses", PMC_CODE(0xc5, 0x00) },
	{ GOLDEN_ON, "branch-load-misses", PMC_CODE(0xc5, 0x04) },

	{ NHM_WSM, "node-loads", .offcore = 0x7001 },
	{ NHM_WSM, "node-stores", .offcore = 0x700a },
	{ SNB_IVB, "node-loads", .offcore = 0x1fffc00081 },
	{ SNB_IVB, "node-stores", .offcore = 0x1fffc00102 },
	{ HASWELL, "node-loads", .offcore = 0x1f80400001 },
	{ HASWELL, "node-stores", .offcore = 0x1f80400002 },
	{ BROADWELL, "node-loads", .offcore = 0x1f84000001 },
	{ BROADWELL, "node-stores", .offcore = 0x1f84000002 },
	{ LIKE_SKYLAKE, "node-loads", .offcore = 0x1fc4000001 },
	{ LIKE_SKYLAKE, "node-stores", .offcore = 0x1fc4000002 },
	{ ICX, "node-loads", .offcore = 0x104000001 },
	{ ICX, "node-stores", .offcore = 0x104000002 },
	{ NHM_WSM, "node-load-misses", .offcore = 0x2001 },
	{ NHM_WSM, "node-store-misses", .offcore = 0x200a },
	{ SNB_IVB, "node-load-misses", .offcore = 0x1fff800081 },
	{ SNB_IVB, "node-store-misses", .offcore = 0x1fff800102 },
	{ HSW_BDW, "node-load-misses", .offcore = 0x1fb8000001 },
	{ HSW_BDW, "node-store-misses", .offcore = 0x1fb8000002 },
	{ LIKE_SKYLAKE, "node-load-misses", .offcore = 0x1ff8000001 },
	{ LIKE_SKYLAKE, "node-store-misses", .offcore = 0x1ff8000002 },
	{ ICX, "node-load-misses", .offcore = 0x730000001 },
	{ ICX, "node-store-misses", .offcore = 0x730000002 },
	{ SERVERS & ~ICX, "node-loads", .offcore = 0x104000001 },
	{ SERVERS & ~ICX, "node-load-misses", .offcore = 0x730000001 },
	{ NHM_WSM, "node-prefetches", .offcore = 0x7030 },
	{ SNB_IVB, "node-prefetches", .offcore = 0x1fffc00030 },
	{ NHM_WSM, "node-prefetch-misses", .offcore = 0x2030 },
	{ SNB_IVB, "node-prefetch-misses", .offcore = 0x1fff800030 },
	{}
};
