// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Measuring what an empty region counts, through the very code that real ones run. */
#include <linux/cpu.h>
#include <linux/smp.h>

#include "overhead.h"
#include "pool.h"

/* Under the session lock. */
static struct pmc_region empty_region, outer_region;

struct measurement {
	struct pmc_pool *pool;
	enum pmc_region_kind kind, outer_kind;
	struct pmc_region *region; /* the one that @empty and @outer call */
	void (*empty)(void);
	void (*outer)(void);
};

static noinline void run_empty_region(void)
{
	struct pmc_mark mark PMC_UNINITIALIZED;

	pmc_region_begin(&empty_region, &mark);
	pmc_region_end(&empty_region, &mark);
}

/* What these two count beyond an empty region is the whole cost of the inner call. */
static noinline void run_around_region(void)
{
	struct pmc_mark outer PMC_UNINITIALIZED, inner PMC_UNINITIALIZED;

	pmc_region_begin(&outer_region, &outer);
	pmc_region_begin(&empty_region, &inner);
	pmc_region_end(&empty_region, &inner);
	pmc_region_end(&outer_region, &outer);
}

static noinline void run_around_probe(void)
{
	struct pmc_mark outer PMC_UNINITIALIZED;

	pmc_region_begin(&outer_region, &outer);
	pmc_empty_function();
	pmc_region_end(&outer_region, &outer);
}

/* Calls of a region without a ticket are not recorded, so the first ones only warm the caches. */
static void measure_here(void *data)
{
	const struct measurement *m = data;

	m->region->ticket = 0;
	outer_region.ticket = 0;
	m->outer();
	m->empty();
	for (unsigned int i = 0; i < PMC_SAMPLES; i++) {
		m->region->ticket = m->pool->empty[m->kind][i];
		m->empty();
	}
	for (unsigned int i = 0; i < PMC_SAMPLES; i++) {
		outer_region.ticket = m->pool->empty[m->outer_kind][i];
		m->outer();
	}
	m->region->ticket = 0;
}

/*
 * Measures on one CPU of each program. Ours comes first, where it runs as most regions do, with
 * interrupts on. Another gets an interrupt, because a real-time task may never leave it to a
 * worker; a region there is one instruction shorter.
 */
static void measure(struct pmc_pass_state *pass, struct measurement m)
{
	unsigned long done = 0;
	unsigned int n, ours;

	m.pool = pass->pool;
	cpus_read_lock();
	ours = get_cpu();
	for_each_cpu_wrap(n, pass->armed, ours) {
		if (__test_and_set_bit(per_cpu_ptr(pass->shares, n)->result.program, &done))
			continue;
		if (n == ours)
			measure_here(&m);
		else
			smp_call_function_single(n, measure_here, &m, true);
	}
	put_cpu();
	cpus_read_unlock();
}

void pmc_overhead_of_regions(struct pmc_pass_state *pass)
{
	measure(pass, (struct measurement){ .kind = PMC_REGION_KERNEL,
					    .outer_kind = PMC_REGION_OUTER,
					    .region = &empty_region,
					    .empty = run_empty_region,
					    .outer = run_around_region });
}

/* @region is that of a probe of pmc_empty_function(). It is left without a ticket. */
void pmc_overhead_of_probes(struct pmc_pass_state *pass, struct pmc_region *region)
{
	measure(pass, (struct measurement){ .kind = PMC_REGION_PROBE,
					    .outer_kind = PMC_REGION_OUTER_OF_PROBE,
					    .region = region,
					    .empty = pmc_empty_function,
					    .outer = run_around_probe });
}
