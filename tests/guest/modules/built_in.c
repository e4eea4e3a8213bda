// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A region compiled as built-in code is, so that its cost can be measured on a stock kernel. */
#define PMC_BUILT_IN

#include "built_in.h"
#include "truth.h"

static DEFINE_PMC_REGION(built_in);

struct pmc_built_in *pmc_cost_built_in(void)
{
	return &__tracepoint_pmc_regions_v2;
}

void pmc_cost_show_built_in(struct seq_file *file)
{
	struct pmc_mark mark PMC_UNINITIALIZED;

	SHOW_COSTS(pmc_region_begin(&built_in, &mark);
		   pmc_region_end(&built_in, &mark), seq_printf, file);
}
