// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Regions in a task. Unless it says otherwise, a scenario's amount is the loads of a call. */
#include <linux/delay.h>
#include <linux/sched.h>

#include "test.h"

#define RECURSION_DEPTH 4

static DEFINE_PMC_REGION(process);
static DEFINE_PMC_REGION(outer);
static DEFINE_PMC_REGION(inner);
static DEFINE_PMC_REGION(recursive);
static DEFINE_PMC_REGION(scoped);
static DEFINE_PMC_REGION(abandoned);
static DEFINE_PMC_REGION(sleeps);
static DEFINE_PMC_REGION(preempted);
static DEFINE_PMC_REGION(migrates);
static DEFINE_PMC_REGION(around_sleep);
static DEFINE_PMC_REGION(held);

static void count_loads(struct pmc_region *region, unsigned long loads)
{
	struct pmc_mark mark;

	pmc_region_begin(region, &mark);
	pmc_test_load(loads);
	pmc_region_end(region, &mark);
}

static int run_process(unsigned long loads)
{
	count_loads(&process, loads);
	return 0;
}

/* The outer region has twice the loads of the inner. */
static int run_nested(unsigned long loads)
{
	PMC_REGION_SCOPE(outer);

	pmc_test_load(loads);
	count_loads(&inner, loads);
	return 0;
}

static noinline void recurse(unsigned long loads, unsigned int depth)
{
	PMC_REGION_SCOPE(recursive);

	pmc_test_load(loads);
	if (depth > 1)
		recurse(loads, depth - 1);
}

/* RECURSION_DEPTH calls, of one to that many times the loads. */
static int run_recursive(unsigned long loads)
{
	recurse(loads, RECURSION_DEPTH);
	return 0;
}

static int run_early_return(unsigned long loads)
{
	PMC_REGION_SCOPE(scoped);

	pmc_test_load(loads);
	if (loads)
		return 0;
	pmc_test_load(1000);
	return 0;
}

static int run_no_end(unsigned long loads)
{
	struct pmc_mark mark;

	pmc_region_begin(&abandoned, &mark);
	pmc_test_load(loads);
	schedule_timeout_uninterruptible(1);
	return 0;
}

static unsigned long switches(void)
{
	return current->nvcsw + current->nivcsw;
}

/* Half of the loads, then @pause, then the other half. */
static int count_around(struct pmc_region *region, unsigned long loads, int (*pause)(void))
{
	struct pmc_mark mark;
	int error;

	pmc_region_begin(region, &mark);
	pmc_test_load(loads / 2);
	error = pause();
	pmc_test_load(loads / 2);
	pmc_region_end(region, &mark);
	return error;
}

static int sleep_beside_thrasher(void)
{
	unsigned long before = current->nvcsw;

	pmc_test_thrasher_wake();
	schedule_timeout_uninterruptible(2);
	pmc_test_thrasher_wait();
	return current->nvcsw != before ? 0 : -EIO;
}

static int yield_to_thrasher(void)
{
	unsigned long before = current->nivcsw;
	bool happened;

	pmc_test_thrasher_wake();
	cond_resched();
	happened = current->nivcsw != before;
	pmc_test_thrasher_wait();
	return happened ? 0 : -EIO;
}

static int move_to(unsigned int cpu)
{
	int error = set_cpus_allowed_ptr(current, cpumask_of(cpu));

	return error ?: raw_smp_processor_id() == cpu ? 0 : -EIO;
}

static int move_to_last_cpu(void)
{
	unsigned int last = cpumask_last(cpu_online_mask);

	return last == raw_smp_processor_id() ? -EIO : move_to(last);
}

static int stay_with_thrasher(void)
{
	return move_to(raw_smp_processor_id()) ?: pmc_test_thrasher_prepare();
}

static int run_sleep(unsigned long loads)
{
	return stay_with_thrasher() ?: count_around(&sleeps, loads, sleep_beside_thrasher);
}

static int run_preempt(unsigned long loads)
{
	return stay_with_thrasher() ?: count_around(&preempted, loads, yield_to_thrasher);
}

static int run_migrate(unsigned long loads)
{
	return move_to(cpumask_first(cpu_online_mask)) ?:
		       count_around(&migrates, loads, move_to_last_cpu);
}

/* Two sleeping calls inside a third: the second begins in a task that was already switched out. */
static int run_nested_sleep(unsigned long loads)
{
	PMC_REGION_SCOPE(around_sleep);

	return run_sleep(loads) ?: run_sleep(loads);
}

/* The amount is the milliseconds for which the call stays open. */
static int run_hold(unsigned long ms)
{
	PMC_REGION_SCOPE(held);

	msleep_interruptible(ms);
	return 0;
}

/* It has no region: it stands for a stock function. */
noinline int pmc_test_probed(unsigned long loads, unsigned int sleep_ms)
{
	unsigned long before = switches();

	pmc_test_load(loads);
	if (!sleep_ms)
		return 0;
	if (!loads)
		msleep_interruptible(sleep_ms);
	else if (sleep_beside_thrasher())
		return -EIO;
	return switches() != before ? 0 : -EIO;
}

/* Called through a pointer, so that the compiler makes no specialised copy. */
static int (*probed)(unsigned long, unsigned int) = pmc_test_probed;

static int run_probed(unsigned long loads)
{
	return READ_ONCE(probed)(loads, 0);
}

static int run_probed_sleep(unsigned long loads)
{
	return stay_with_thrasher() ?: READ_ONCE(probed)(loads, 1);
}

/* The amount is in milliseconds. */
static int run_probed_hold(unsigned long ms)
{
	return READ_ONCE(probed)(0, ms);
}

/* Five calls of a region and five of the probed function, inside a region. */
static int run_around_both(unsigned long loads)
{
	PMC_REGION_SCOPE(outer);

	for (int i = 0; i < 5; i++) {
		count_loads(&inner, loads);
		run_probed(loads);
	}
	return 0;
}

/* As a thousand DEFINE_PMC_REGION()s would make them. */
static struct pmc_region many[1000];
static char names[ARRAY_SIZE(many)][16];

void pmc_test_scenarios_init(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(many); i++) {
		snprintf(names[i], sizeof(names[i]), "many_%03u", i);
		many[i] = process;
		many[i].name = names[i];
	}
}

/* The amount is how many of a thousand regions to call, once each. */
static int run_many(unsigned long count)
{
	if (count > ARRAY_SIZE(many))
		return -EINVAL;
	for (unsigned long i = 0; i < count; i++)
		count_loads(&many[i], 10);
	return 0;
}

const struct scenario pmc_test_scenarios[] = {
	{ "process", run_process },
	{ "nested", run_nested },
	{ "recursive", run_recursive },
	{ "early-return", run_early_return },
	{ "no-end", run_no_end },
	{ "sleep", run_sleep },
	{ "preempt", run_preempt },
	{ "migrate", run_migrate },
	{ "nested-sleep", run_nested_sleep },
	{ "hold", run_hold },
	{ "probed", run_probed },
	{ "probed-sleep", run_probed_sleep },
	{ "probed-hold", run_probed_hold },
	{ "around-both", run_around_both },
	{ "many", run_many },
	{ "chase", pmc_test_chase }, /* the amount is in bytes */
	{},
};
