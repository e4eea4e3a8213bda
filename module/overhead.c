// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Measuring what an empty region counts, through the very code that real ones run. */
#include <linux/cpu.h>
#include <linux/smp.h>

#include "overhead.h"
#include "pool.h"
#include "region.h"

/* The least of these is the overhead: the first are cold, and some meet an interrupt. */
#define TRIES 32

static struct pmc_region empty_region, outer_region;

static noinline void run_empty_region(void)
{
	struct pmc_mark mark PMC_UNINITIALIZED;

	pmc_region_begin(&empty_region, &mark);
	pmc_region_end(&empty_region, &mark);
}

/* What this counts beyond an empty region is the whole cost of one. */
static noinline void run_outer_region(void)
{
	struct pmc_mark outer PMC_UNINITIALIZED, inner PMC_UNINITIALIZED;

	pmc_region_begin(&outer_region, &outer);
	pmc_region_begin(&empty_region, &inner);
	pmc_region_end(&empty_region, &inner);
	pmc_region_end(&outer_region, &outer);
}

static void repeat_here(void *data)
{
	void (*empty)(void) = data;

	for (unsigned int i = 0; i < TRIES; i++)
		empty();
}

/*
 * Calls @empty on one CPU of each program. Ours comes first, where it runs as most regions do,
 * with interrupts on. Another gets an interrupt, because a real-time task may never leave it to
 * a worker; a region there is one instruction shorter.
 */
void pmc_overhead_repeat(struct pmc_pass_state *pass, void (*empty)(void))
{
	unsigned long done = 0;
	unsigned int n, ours;

	cpus_read_lock();
	ours = get_cpu();
	for_each_cpu_wrap(n, pass->armed, ours) {
		if (__test_and_set_bit(per_cpu_ptr(pass->shares, n)->result.program, &done))
			continue;
		if (n == ours)
			repeat_here(empty);
		else
			smp_call_function_single(n, repeat_here, empty, true);
	}
	put_cpu();
	cpus_read_unlock();
}

void pmc_overhead_of_regions(struct pmc_pass_state *pass)
{
	empty_region.ticket = pmc_pool_claim_empty(pass->pool, PMC_REGION_KERNEL);
	outer_region.ticket = pmc_pool_claim_empty(pass->pool, PMC_REGION_OUTER);
	pmc_overhead_repeat(pass, run_empty_region);
	pmc_overhead_repeat(pass, run_outer_region);
}
