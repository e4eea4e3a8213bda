// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An instrumented module for the guest tests. Writing "SCENARIO CALLS AMOUNT" to
 * /proc/pmcctl_test runs a scenario that many times. With busy=1, a thread also runs regions
 * from loading until unloading, and leaves its last one open.
 */
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "test.h"

static DEFINE_PMC_REGION(background);

static bool busy;
module_param(busy, bool, 0);
static struct task_struct *busy_thread;

static const struct scenario *find(const char *name)
{
	static const struct scenario *const lists[] = { pmc_test_scenarios, pmc_test_contexts,
							pmc_test_patterns, pmc_test_functions };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct scenario *scenario = lists[i]; scenario->name; scenario++)
			if (!strcmp(scenario->name, name))
				return scenario;
	return NULL;
}

static ssize_t run_scenario(struct file *file, const char __user *text, size_t size, loff_t *offset)
{
	const struct scenario *scenario;
	unsigned long calls, amount;
	char line[64] = "", name[32];
	int error = 0;

	if (size >= sizeof(line) || copy_from_user(line, text, size) ||
	    sscanf(line, "%31s %lu %lu", name, &calls, &amount) != 3)
		return -EINVAL;
	scenario = find(name);
	if (!scenario)
		return -ENOENT;
	while (!error && calls-- && !fatal_signal_pending(current)) {
		error = scenario->run(amount);
		cond_resched();
	}
	return error ?: size;
}

static const struct proc_ops operations = { .proc_write = run_scenario };

static int keep_busy(void *data)
{
	struct pmc_mark mark;

	for (;;) {
		pmc_region_begin(&background, &mark);
		schedule_timeout_uninterruptible(1);
		if (kthread_should_stop())
			return 0;
		pmc_region_end(&background, &mark);
	}
}

static int __init test_init(void)
{
	int error = pmc_test_workload_init();

	if (error)
		return error;
	pmc_test_scenarios_init();
	error = pmc_test_contexts_init();
	if (error)
		goto no_contexts;
	if (!proc_create("pmcctl_test", 0200, NULL, &operations)) {
		error = -ENOMEM;
		goto no_file;
	}
	if (busy)
		busy_thread = kthread_run(keep_busy, NULL, "pmcctl_busy");
	return 0;

no_file:
	pmc_test_contexts_exit();
no_contexts:
	pmc_test_workload_exit();
	return error;
}

static void __exit test_exit(void)
{
	if (!IS_ERR_OR_NULL(busy_thread))
		kthread_stop(busy_thread);
	remove_proc_entry("pmcctl_test", NULL);
	pmc_test_contexts_exit();
	pmc_test_workload_exit();
}

module_init(test_init);
module_exit(test_exit);

MODULE_DESCRIPTION("Regions with known counts, for pmcctl's tests");
MODULE_LICENSE("Dual MIT/GPL");
