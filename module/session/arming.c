// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Arming and disarming a set of CPUs, in steps that keep the registers which they share right. */
#include <linux/cpu.h>
#include <linux/smp.h>

#include "pass/cpu.h"
#include "pass/details.h"
#include "pass/marks.h"
#include "pass/pool.h"
#include "session/arming.h"
#include "task/owner.h"
#include "task/task.h"
#include "task/threads.h"
#include "task/turns.h"

struct pmc_pass_state *pmc_running;
bool pmc_suspended;

static void prepare_here(void *pass)
{
	pmc_cpu_prepare(pass);
}

static void start_regions_here(void *data)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_pass_state *pass = data;
	struct pmc_thread *thread;

	if (!pass->has_regions || !cpu->reads || cpu->region_reads)
		return;
	cpu->first_ticket = pass->pool->first_ticket;
	cpu->block_size = pass->layout.block_size;
	cpu->calls = cpu->share->split.calls;
	cpu->longest_call = nsecs_to_jiffies(pass->wrap_ns);
	cpu->nr_slots = pass->pool->nr_slots;
	cpu->details = pass->details.flags;
	cpu->store = cpu->details ? &cpu->share->store : NULL;
	cpu->token = cpu->last_token;
	pmc_regions_follow_program(cpu);
	thread = pmc_threads_find(pass, current);
	if (thread)
		pmc_thread_enter(cpu, thread);
}

static void arm_here(void *data)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_pass_state *pass = data;

	pmc_cpu_arm(cpu, pass);
	if (this_cpu_ptr(pass->shares)->error)
		return;
	pmc_owner_refresh(NULL);
	pmc_turns_start(cpu);
	start_regions_here(pass);
}

static int allocate_blocks(struct pmc_pass_state *pass, struct pmc_share *share)
{
	if (!share->blocks)
		share->blocks =
			pmc_pass_alloc(pass, (size_t)pass->nr_slots * pass->layout.block_size);
	if (!share->blocks)
		return -ENOMEM;
	return pmc_split_add_calls(pass, &share->split) ?: pmc_details_add_cpu(pass, share);
}

static bool cannot_join(struct pmc_pass_state *pass, unsigned int n, struct pmc_failure *failure)
{
	struct pmc_share *share = per_cpu_ptr(pass->shares, n);

	if (share->error && failure)
		*failure = share->failure;
	if (share->error)
		share->result.flags |= PMC_CPU_FAILED;
	return share->error;
}

static int first_error(struct pmc_pass_state *pass, const struct cpumask *cpus,
		       struct pmc_failure *failure)
{
	unsigned int n;
	int error = 0;

	for_each_cpu_and(n, cpus, cpu_online_mask)
		if (cannot_join(pass, n, error ? NULL : failure) && !error)
			error = per_cpu_ptr(pass->shares, n)->error;
	return error;
}

/* Before a CPU that comes or goes rewrites a shared register, and so hides a foreign write. */
static void settle_here(void *unused)
{
	pmc_cpu_settle(this_cpu_ptr(&pmc_cpu));
}

/*
 * Arms those of @cpus that are online. Every one saves its registers before any is written,
 * because neighbours share some. With a @failure to fill in, none is written unless all could be
 * saved; without, those that fail are flagged and the others go on.
 */
int pmc_cpus_arm(struct pmc_pass_state *pass, const struct cpumask *cpus,
		 struct pmc_failure *failure)
{
	unsigned int n;
	int error;

	for_each_cpu_and(n, cpus, cpu_online_mask) {
		struct pmc_share *share = per_cpu_ptr(pass->shares, n);

		if (!share->took_part) {
			share->result.cpu = n;
			share->result.program = PMC_NO_PROGRAM;
			share->took_part = true;
		}
	}
	on_each_cpu_mask(pass->armed, settle_here, NULL, true);
	on_each_cpu_mask(cpus, prepare_here, pass, true);
	for_each_cpu_and(n, cpus, cpu_online_mask) {
		struct pmc_share *share = per_cpu_ptr(pass->shares, n);

		if (!share->error)
			share->error = pmc_split_add_owners(pass, &share->split);
		if (!share->error && pass->has_regions)
			share->error = allocate_blocks(pass, share);
	}
	error = first_error(pass, cpus, failure);
	if (error && failure)
		return error;
	on_each_cpu_mask(cpus, arm_here, pass, true);
	return first_error(pass, cpus, failure);
}

static void finish_here(void *data)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);

	if (!cpu->pass)
		return;
	pmc_cpu_settle(cpu);
	/* What runs from here on may be probed, and must get no mark. */
	cpu->region_reads = 0;
	pmc_marks_clear(cpu);
	pmc_task_forget(cpu);
	pmc_task_drop_stack(cpu);
	pmc_cpu_disarm(cpu);
}

static void restore_here(void *data)
{
	struct pmc_pass_state *pass = data;

	pmc_pmu_restore(&this_cpu_ptr(pass->shares)->edits);
}

static void reapply_here(void *data)
{
	struct pmc_pass_state *pass = data;

	pmc_pmu_apply_shared(&this_cpu_ptr(pass->shares)->edits);
}

/* Takes the last counts of all of @cpus before any restores a register that they share. */
void pmc_cpus_disarm(struct pmc_pass_state *pass, const struct cpumask *cpus)
{
	on_each_cpu_mask(cpus, finish_here, pass, true);
	on_each_cpu_mask(pass->armed, settle_here, NULL, true);
	WRITE_ONCE(pass->sharing_upset, true);
	/* Lets a timer that has already looked at the flag finish. */
	on_each_cpu_mask(pass->armed, reapply_here, pass, true);
	on_each_cpu_mask(cpus, restore_here, pass, true);
	on_each_cpu_mask(pass->armed, reapply_here, pass, true);
	WRITE_ONCE(pass->sharing_upset, false);
}

/* Starts counting regions on the armed CPUs. The pool and the scheduler's hook are in place. */
int pmc_cpus_add_regions(struct pmc_pass_state *pass)
{
	unsigned int n;

	for_each_cpu(n, pass->armed) {
		int error = allocate_blocks(pass, per_cpu_ptr(pass->shares, n));

		if (error)
			return error;
	}
	/* Pairs with the hook, which uses the table of parked tasks once it sees this. */
	smp_store_release(&pass->has_regions, true);
	on_each_cpu_mask(pass->armed, start_regions_here, pass, true);
	return 0;
}
