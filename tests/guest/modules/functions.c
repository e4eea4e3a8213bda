// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Code with no regions, which stands for the kernel's own. */
#include <linux/workqueue.h>

#include "test.h"

/* The compiler would otherwise make copies of them under other names. */
#define PROBED __attribute__((__noipa__))

static PROBED void pmc_tree_leaf(unsigned long loads)
{
	pmc_test_load(loads);
	barrier();
}

static PROBED void pmc_tree_branch(unsigned long loads)
{
	for (int i = 0; i < 3; i++)
		pmc_tree_leaf(loads);
	schedule_timeout_uninterruptible(1);
	pmc_test_load(2 * loads);
	barrier();
}

static PROBED void pmc_tree_unused(void)
{
	barrier();
}

/* Its own loads are 5 times the amount, a branch's twice, and a leaf's once. It has 2 and 7 of those. */
static PROBED int pmc_tree_root(unsigned long loads)
{
	if (!loads)
		pmc_tree_unused();
	pmc_tree_branch(loads);
	pmc_test_load(5 * loads);
	pmc_tree_leaf(loads);
	pmc_tree_branch(loads);
	return 0;
}

/* The amount is the calls inside each other, which load nothing. */
static PROBED int pmc_test_descend(unsigned long depth)
{
	if (depth > 1)
		pmc_test_descend(depth - 1);
	barrier();
	return 0;
}

struct loading_work {
	struct work_struct work;
	unsigned long loads;
};

static void pmc_test_work(struct work_struct *work)
{
	unsigned long loads = container_of(work, struct loading_work, work)->loads;

	pmc_test_load(loads / 2);
	schedule_timeout_uninterruptible(1);
	pmc_test_load(loads / 2);
}

static int run_work(unsigned long loads)
{
	struct loading_work item = { .loads = loads };

	INIT_WORK_ONSTACK(&item.work, pmc_test_work);
	schedule_work(&item.work);
	flush_work(&item.work);
	destroy_work_on_stack(&item.work);
	return 0;
}

const struct scenario pmc_test_functions[] = {
	{ "tree", pmc_tree_root },
	{ "descend", pmc_test_descend },
	{ "work", run_work },
	{},
};
