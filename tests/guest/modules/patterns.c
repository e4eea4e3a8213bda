// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The patterns of calls, in a task. */
#include <linux/delay.h>
#include <linux/sched.h>

#include "test.h"

#define load pmc_test_load

static int pause_a_while(void)
{
	msleep(50);
	return 0;
}

static int move_to_other_cpu(void)
{
	unsigned int first = cpumask_first(cpu_online_mask);
	unsigned int cpu = raw_smp_processor_id() == first ? cpumask_last(cpu_online_mask) : first;
	int error = set_cpus_allowed_ptr(current, cpumask_of(cpu));

	return error ?: raw_smp_processor_id() == cpu ? 0 : -EIO;
}

#include "patterns.h"

/* Their own loads, in @n: top 1; top;middle 3; top;middle;bottom 2. */
static int old_levels(unsigned long n)
{
	struct pmc_mark outer, inner;

	pmc_region_begin_v1(&outer);
	load(n);
	pmc_region_begin_v1(&inner);
	load(3 * n);
	leaf(n, NULL);
	pmc_region_end_v1(&middle, &inner);
	pmc_region_end_v1(&top, &outer);
	return 0;
}

const struct scenario pmc_test_patterns[] = {
	{ "sizes", sizes },	      { "levels", levels },
	{ "lacks-end", lacks_end },   { "sometimes-lacks-end", sometimes_lacks_end },
	{ "recursion", recursion },   { "naps", naps },
	{ "old-levels", old_levels }, {},
};
