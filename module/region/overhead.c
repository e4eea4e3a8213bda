// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Measuring what an empty region counts, through the very code that real ones run. */
#include <linux/cpu.h>
#include <linux/smp.h>

#include "region/overhead.h"
#include "task/turns.h"
#include "pass/pool.h"

struct measurement {
	const struct pmc_pool *pool;
	const struct pmc_empty_calls *calls;
	struct pmc_region *region;
};

struct pmc_region pmc_outer_region;

noinline void pmc_empty_function(void)
{
	barrier();
}

/* Calls of a region without a ticket are not recorded, so the first ones only warm the caches. */
static void measure_in_turn(const struct measurement *m)
{
	const struct pmc_empty_calls *calls = m->calls;

	m->region->ticket = 0;
	pmc_outer_region.ticket = 0;
	calls->outer();
	calls->empty();
	for (unsigned int i = 0; i < PMC_SAMPLES; i++) {
		m->region->ticket = m->pool->empty[calls->kind][i];
		calls->empty();
	}
	for (unsigned int i = 0; i < PMC_SAMPLES; i++) {
		pmc_outer_region.ticket = m->pool->empty[calls->outer_kind][i];
		calls->outer();
	}
	m->region->ticket = 0;
}

/* The last is the turn that it was at first. */
static void measure_here(void *data)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	u32 turns = cpu->pass->layout.nr_turns, first = READ_ONCE(cpu->turn);

	for (u32 n = 1; n <= turns; n++) {
		unsigned long flags;

		local_irq_save(flags);
		pmc_turn_take(cpu, (first + n) % turns);
		local_irq_restore(flags);
		measure_in_turn(data);
	}
}

/*
 * Measures on one CPU of each core type. Ours comes first, where it runs as most regions do, with
 * interrupts on. Another gets an interrupt, because a real-time task may never leave it to a
 * worker; a region there is one instruction shorter. @region is that of the empty call, and is left
 * without a ticket.
 */
void pmc_overhead_measure(struct pmc_pass_state *pass, const struct pmc_empty_calls *calls,
			  struct pmc_region *region)
{
	struct measurement m = { pass->pool, calls, region };
	unsigned long done = 0;
	unsigned int n, ours;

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
