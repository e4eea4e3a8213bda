// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The hooks through which a pass sees tasks come, go, switch and change. */
#include <linux/mm.h>
#include <linux/smp.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "task/hook.h"
#include "task/owner.h"
#include "task/task.h"
#include "task/threads.h"
#include "task/tracing.h"

static __always_inline void switch_regions(struct pmc_pass_state *pass, struct pmc_cpu *cpu,
					   struct task_struct *prev, struct task_struct *next)
{
	int slot;

	/* Pairs with pmc_cpus_add_regions(). */
	if (!smp_load_acquire(&pass->has_regions))
		return;
	if (cpu->region_reads) {
		if (unlikely(pmc_task_needs_parking(cpu)))
			pmc_task_park(pass, cpu, prev);
		pmc_cpu_new_stretch(cpu);
	}
	slot = READ_ONCE(pass->has_parked) ? pmc_table_find(&pass->parked, next) : -ENOENT;
	if (unlikely(slot >= 0))
		pmc_task_unpark(pass, cpu, slot);
	if (unlikely(cpu->thread || READ_ONCE(pass->nr_threads)))
		pmc_threads_switch(pass, cpu, prev, next);
}

/* One of these three runs on every CPU, in or outside the session, under the run queue's lock. */
static void on_switch(void *data, PMC_SWITCH_ARGS)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_pass_state *pass = data;

	if (pass->by_task) {
		if (cpu->pass)
			pmc_target_runs(cpu, pmc_target_has(pass, next));
		if (unlikely(pmc_task_is_dead(prev)))
			pmc_target_remove(pass, prev);
	}
	switch_regions(pass, cpu, prev, next);
}

static void on_switch_of_owners(void *data, PMC_SWITCH_ARGS)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_pass_state *pass = data;

	if (cpu->pass)
		pmc_owner_runs(pass, cpu, next);
	if (unlikely(pmc_task_is_dead(prev)) && pass->by_task)
		pmc_target_remove(pass, prev);
	switch_regions(pass, cpu, prev, next);
}

/* Where every task is counted, and has an owner. */
static void on_switch_of_all(void *data, PMC_SWITCH_ARGS)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);

	if (cpu->pass)
		pmc_owner_counts(data, cpu, next);
	switch_regions(data, cpu, prev, next);
}

/* Unlike sched_process_fork, this also sees the threads that io_uring makes for a process. */
static void on_new_task(void *data, PMC_NEWTASK_ARGS)
{
	pmc_target_forked(data, child);
}

static void refresh_here(void)
{
	unsigned long flags;

	local_irq_save(flags);
	pmc_owner_refresh(NULL);
	local_irq_restore(flags);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	pmc_target_executed(data);
	refresh_here();
}

/* For a task that was changed by another, and may never be switched out. */
static void refresh_everywhere(struct work_struct *work)
{
	on_each_cpu(pmc_owner_refresh, NULL, true);
}

static void on_rename(void *data, struct task_struct *task, const char *name)
{
	struct pmc_pass_state *pass = data;
	unsigned long flags;

	if (task != current) {
		queue_work(system_dfl_wq, &pass->identifying);
		return;
	}
	local_irq_save(flags);
	pmc_owner_rename(name);
	local_irq_restore(flags);
}

static void on_move(void *data, struct cgroup *cgroup, const char *path, struct task_struct *task,
		    bool whole_group)
{
	struct pmc_pass_state *pass = data;

	refresh_here();
	queue_work(system_dfl_wq, &pass->identifying);
}

enum {
	/* First, because tasks leave the counted set through these. */
	SWITCH,
	SWITCH_OF_OWNERS,
	SWITCH_OF_ALL,
	NEW_TASK,
	EXEC,
	RENAME,
	MOVE,
};

/* They are the running pass's. */
static struct pmc_hook hooks[] = {
	[SWITCH] = { "sched_switch", on_switch },
	[SWITCH_OF_OWNERS] = { "sched_switch", on_switch_of_owners },
	[SWITCH_OF_ALL] = { "sched_switch", on_switch_of_all },
	[NEW_TASK] = { "task_newtask", on_new_task },
	[EXEC] = { "sched_process_exec", on_exec },
	[RENAME] = { "task_rename", on_rename },
	[MOVE] = { "cgroup_attach_task", on_move },
};

void pmc_tracing_init(struct pmc_pass_state *pass)
{
	INIT_WORK(&pass->identifying, refresh_everywhere);
}

/* Attaches those that @pass needs and lacks. Takes the CPU hotplug lock. */
int pmc_tracing_attach(struct pmc_pass_state *pass)
{
	bool by_cgroup = pass->cgroup || pass->by == PMC_BY_CGROUP;
	bool by_name = pmc_pass_has_owners(pass) && pass->by != PMC_BY_CGROUP;
	bool of_all = pmc_pass_has_owners(pass) && !pass->by_task && !pass->cgroup;
	const bool needed[] = {
		[SWITCH] = !by_cgroup && !by_name,
		[SWITCH_OF_OWNERS] = (by_cgroup || by_name) && !of_all,
		[SWITCH_OF_ALL] = of_all,
		[NEW_TASK] = pass->by_task,
		[EXEC] = pass->by_task || by_name,
		[RENAME] = by_name,
		[MOVE] = by_cgroup && IS_ENABLED(CONFIG_CGROUPS),
	};
	int error = 0;

	/* Registering checks no types. */
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_sched_switch(on_switch_of_owners);
	check_trace_callback_type_sched_switch(on_switch_of_all);
	check_trace_callback_type_task_newtask(on_new_task);
	check_trace_callback_type_sched_process_exec(on_exec);
	check_trace_callback_type_task_rename(on_rename);

	for (size_t i = 0; !error && i < ARRAY_SIZE(hooks); i++)
		if (needed[i])
			error = pmc_hook_attach(&hooks[i], pass);
	return error;
}

/* On return no hook is running, and an RCU grace period has passed if any was attached. */
void pmc_tracing_detach(struct pmc_pass_state *pass)
{
	pmc_hooks_detach(hooks, ARRAY_SIZE(hooks));
	cancel_work_sync(&pass->identifying);
}
