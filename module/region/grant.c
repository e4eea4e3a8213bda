// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Letting one process use rdpmc. Linux looks at a process's count of grants only when a CPU changes
 * its address space, and the only way for a module to make it do that is from a kernel thread.
 */
#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "region/grant.h"

/* A real-time task may never leave its CPU to a worker. */
#define PATIENCE (HZ / 4)

struct visit {
	struct work_struct work;
	struct completion done;
	struct mm_struct *mm; /* to pass through, or NULL */
};

static void leave_address_space(void)
{
	preempt_disable();
	pmc_leave_mm();
	preempt_enable();
}

/*
 * When a CPU first loads an address space that may use rdpmc, Linux zeroes the counters that perf
 * has used there (perf_clear_dirty_counters()). That must come before we count.
 */
void pmc_grant_prepare_here(struct mm_struct *granted)
{
	leave_address_space();
	kthread_use_mm(granted);
	kthread_unuse_mm(granted);
	leave_address_space();
}

static void visit_here(struct work_struct *work)
{
	struct visit *visit = container_of(work, struct visit, work);

	if (visit->mm)
		pmc_grant_prepare_here(visit->mm);
	else
		leave_address_space();
	complete(&visit->done);
}

/* Takes the CPUs that were visited out of @cpus. Needs the CPU hotplug lock. */
static void visit_all(struct cpumask *cpus, struct mm_struct *mm)
{
	struct visit *visits = kvcalloc(nr_cpu_ids, sizeof(*visits), GFP_KERNEL);
	unsigned long left = PATIENCE;
	unsigned int n;

	if (!visits)
		return;
	for_each_cpu_and(n, cpus, cpu_online_mask) {
		INIT_WORK(&visits[n].work, visit_here);
		init_completion(&visits[n].done);
		visits[n].mm = mm;
		queue_work_on(n, system_highpri_wq, &visits[n].work);
	}
	for_each_cpu_and(n, cpus, cpu_online_mask) {
		unsigned long rest = wait_for_completion_timeout(&visits[n].done, left);

		cancel_work_sync(&visits[n].work);
		if (rest)
			cpumask_clear_cpu(n, cpus);
		left = rest;
	}
	kvfree(visits);
}

/* Makes a change of the caller's count of grants take effect on every CPU. */
int pmc_grant_refresh(void)
{
	cpumask_var_t cpus;
	bool done;

	if (!alloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	cpus_read_lock();
	/* A CPU puts itself in the mask before it reads the count, so one of us sees the other. */
	smp_mb();
	cpumask_and(cpus, mm_cpumask(current->mm), cpu_online_mask);
	visit_all(cpus, NULL);
	cpus_read_unlock();
	done = cpumask_empty(cpus);
	free_cpumask_var(cpus);
	return done ? 0 : -ETIMEDOUT;
}

/*
 * Does pmc_grant_prepare_here() on the CPUs of @dirty, and leaves those that it could not. A child
 * that another thread of the caller forks meanwhile keeps the grant that this takes.
 */
void pmc_grant_prepare(struct cpumask *dirty)
{
	struct mm_struct *mm = current->mm;

	if (!mm)
		return;
	atomic_inc(pmc_grants_of(mm));
	cpus_read_lock();
	visit_all(dirty, mm);
	cpus_read_unlock();
	atomic_dec(pmc_grants_of(mm));
	pmc_grant_refresh();
}
