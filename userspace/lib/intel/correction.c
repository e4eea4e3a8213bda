// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The events to which libpfm4 gives another code than Intel does. */
#include "lib/intel/correction.h"

#include <string.h>

#include "lib/common/text.h"
#include "lib/intel/model.h"

/* Where the libpfm4 of Debian 12 or 13 differs from github.com/intel/perfmon, Intel is right. */
static const struct correction {
	uint64_t cores;
	const char *name;
	uint64_t config;
} corrections[] = {
	{ NEHALEM, "MACRO_INSTS.FUSIONS_DECODED", 0x01a6 },
	{ WSM_EX, "MEM_UNCORE_RETIRED.REMOTE_DRAM", 0x200f },
	{ IVY, "MOVE_ELIMINATION.INT_ELIMINATED", 0x0158 },
	{ IVY, "MOVE_ELIMINATION.INT_NOT_ELIMINATED", 0x0458 },
	{ IVT, "MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM", 0x03d3 },
	{ HASWELL | BROADWELL, "L2_RQSTS.CODE_RD_HIT", 0xc424 },
	{ HASWELL | BROADWELL, "L2_RQSTS.DEMAND_DATA_RD_HIT", 0xc124 },
	{ HASWELL | BROADWELL, "L2_RQSTS.L2_PF_HIT", 0xd024 },
	{ HASWELL | BROADWELL, "L2_RQSTS.L2_PF_MISS", 0x3024 },
	{ HASWELL | BROADWELL, "L2_RQSTS.RFO_HIT", 0xc224 },
	{ HASWELL | BROADWELL, "UOPS_RETIRED.TOTAL_CYCLES", 0x108001c2 },
	{ SKYLAKE, "UOPS_RETIRED.STALL_CYCLES", 0x018002c2 },
	{ SKYLAKE, "UOPS_RETIRED.TOTAL_CYCLES", 0x108002c2 },
	{ ICELAKE, "MEM_LOAD_MISC_RETIRED.UC", 0x04d4 },
	{ ICELAKE | GOLDEN, "TOPDOWN.BACKEND_BOUND_SLOTS", 0x02a4 },
	{ GOLDEN, "TOPDOWN.BAD_SPEC_SLOTS", 0x04a4 },
	{ GOLDEN, "TOPDOWN.BR_MISPREDICT_SLOTS", 0x08a4 },
	{ GOLDEN, "TOPDOWN.MEMORY_BOUND_SLOTS", 0x10a4 },
	{ GOLDEN, "ARITH.IDIV_ACTIVE", 0x010008b0 },
	{ GOLDEN, "INT_MISC.UNKNOWN_BRANCH_CYCLES", 0x40ad },
	{ GOLDEN, "UOPS_RETIRED.MS", 0x04c2 },
	{ GLM, "CPU_CLK_UNHALTED.REF", 0x013c },
	{ ADL_P, "CPU_CLK_UNHALTED.C01", 0x10ec },
	{ ADL_P, "CPU_CLK_UNHALTED.C02", 0x20ec },
	{ ADL_P, "CPU_CLK_UNHALTED.C0_WAIT", 0x70ec },
	{ ADL_P, "CPU_CLK_UNHALTED.DISTRIBUTED", 0x02ec },
	{ ADL_P, "CPU_CLK_UNHALTED.PAUSE", 0x40ec },
	{ ADL_P, "CPU_CLK_UNHALTED.PAUSE_INST", 0x010440ec },
};

bool pmc_correction_apply(uint64_t core, const char *typed, const char *full_name, uint64_t *config)
{
	for (size_t i = 0; i < PMC_COUNT_OF(corrections); i++) {
		const struct correction *row = &corrections[i];
		const char *umask = strchr(row->name, '.'), *found = strstr(full_name, umask);

		if (!(row->cores & core))
			continue;
		if (pmc_name_equal(typed, row->name) || !strcmp(full_name, row->name)) {
			*config = row->config;
			break;
		}
		if (found && strchr(".", found[strlen(umask)]) &&
		    !strncmp(full_name, row->name, (size_t)(umask - row->name) + 1))
			return false;
	}
	return true;
}

const char *pmc_correction_name(uint64_t core, uint64_t config)
{
	for (size_t i = 0; i < PMC_COUNT_OF(corrections); i++)
		if (corrections[i].cores & core && corrections[i].config == config)
			return corrections[i].name;
	return NULL;
}
