// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The scheduler's tracepoints. They are not exported, so they are found by name. */
#include <linux/mm.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "task/target.h"
#include "task/task.h"
#include "task/threads.h"
#include "task/tracing.h"

/* Runs on every CPU, in or outside the session, under the run queue's lock. */
static __always_inline void switch_regions(struct pmc_pass_state *pass, struct pmc_cpu *cpu,
					   struct task_struct *prev, struct task_struct *next)
{
	int slot;

	if (cpu->region_reads) {
		if (unlikely(pmc_cpu_open_calls(cpu) || cpu->parked))
			pmc_task_park(pass, cpu, prev);
		pmc_cpu_new_stretch(cpu);
	}
	slot = pmc_table_find(&pass->parked, next);
	if (unlikely(slot >= 0))
		pmc_task_unpark(pass, cpu, slot);
	if (unlikely(cpu->thread || READ_ONCE(pass->nr_threads)))
		pmc_threads_switch(pass, cpu, prev, next);
}

static void on_switch(void *data, PMC_SWITCH_ARGS)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_pass_state *pass = data;

	if (pass->by_task) {
		pmc_target_runs(pass, cpu, next);
		if (unlikely(pmc_task_is_dead(prev)))
			pmc_target_remove(pass, prev);
	}
	/* Pairs with pmc_cpus_add_regions(). */
	if (smp_load_acquire(&pass->has_regions))
		switch_regions(pass, cpu, prev, next);
}

/* Unlike sched_process_fork, this also sees the threads that io_uring makes for a process. */
static void on_new_task(void *data, PMC_NEWTASK_ARGS)
{
	pmc_target_forked(data, child);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	pmc_target_executed(data);
}

/* Regions need only the first. It comes first because tasks leave the counted set through it. */
static struct hook {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
} hooks[] = {
	{ "sched_switch", on_switch },
	{ "task_newtask", on_new_task },
	{ "sched_process_exec", on_exec },
};

static void find_hook(struct tracepoint *tracepoint, void *data)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(hooks); i++)
		if (!strcmp(tracepoint->name, hooks[i].name))
			hooks[i].tracepoint = tracepoint;
}

/* Attaches those that @pass needs and lacks. Takes the CPU hotplug lock. */
int pmc_tracing_attach(struct pmc_pass_state *pass)
{
	unsigned int needed = pass->by_task ? ARRAY_SIZE(hooks) : 1;

	/* Registering checks no types. */
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_task_newtask(on_new_task);
	check_trace_callback_type_sched_process_exec(on_exec);

	if (!hooks[0].tracepoint)
		for_each_kernel_tracepoint(find_hook, NULL);
	for (; pass->hooks < needed; pass->hooks++) {
		struct hook *hook = &hooks[pass->hooks];
		int error = -EOPNOTSUPP;

		if (hook->tracepoint)
			error = tracepoint_probe_register(hook->tracepoint, hook->function, pass);
		if (error)
			return error;
	}
	return 0;
}

/* On return no hook is running, and an RCU grace period has passed if any was attached. */
void pmc_tracing_detach(struct pmc_pass_state *pass)
{
	if (!pass->hooks)
		return;
	while (pass->hooks) {
		struct hook *hook = &hooks[--pass->hooks];

		tracepoint_probe_unregister(hook->tracepoint, hook->function, pass);
	}
	tracepoint_synchronize_unregister();
	/* Newer kernels wait above for their own kind of reader only. */
	synchronize_rcu();
}
