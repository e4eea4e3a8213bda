// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Regions in the code of other modules and of the kernel itself. */
#include <linux/module.h>

#include "region/kernel.h"
#include "region/keys.h"
#include "region/overhead.h"
#include "region/source.h"

/* Under the session lock. */
static struct pmc_region empty_region;

/* A module that uses our symbols has regions: we export nothing else. */
bool pmc_modules_have_regions(void)
{
#ifdef CONFIG_MODULE_UNLOAD
	return !list_empty(&THIS_MODULE->source_list);
#else
	return true;
#endif
}

static bool has_regions(const struct pmc_request *request)
{
	return pmc_modules_have_regions() || pmc_has_built_in_regions();
}

static noinline void run_empty_region(void)
{
	struct pmc_mark mark PMC_UNINITIALIZED;

	pmc_region_begin(&empty_region, &mark);
	pmc_region_end(&empty_region, &mark);
}

static noinline void run_around_region(void)
{
	struct pmc_mark outer PMC_UNINITIALIZED, inner PMC_UNINITIALIZED;

	pmc_region_begin(&pmc_outer_region, &outer);
	pmc_region_begin(&empty_region, &inner);
	pmc_region_end(&empty_region, &inner);
	pmc_region_end(&pmc_outer_region, &outer);
}

static const struct pmc_empty_calls empty_calls = {
	.kind = PMC_REGION_KERNEL,
	.outer_kind = PMC_REGION_OUTER,
	.empty = run_empty_region,
	.outer = run_around_region,
};

static int start_markers(struct pmc_pass_state *pass, struct pmc_failure *failure)
{
	pmc_keys_switch(true);
	pmc_overhead_measure(pass, &empty_calls, &empty_region);
	return 0;
}

static void stop_markers(struct pmc_pass_state *pass)
{
	pmc_keys_switch(false);
}

const struct pmc_source pmc_kernel_source = {
	.has_regions = has_regions,
	.start = start_markers,
	.stop = stop_markers,
};
