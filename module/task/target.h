/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The set of tasks that a pass counts, where it does not count whole CPUs. */
#ifndef PMC_TARGET_H
#define PMC_TARGET_H

#include "pass/cpu.h"

int pmc_target_prepare(struct pmc_pass_state *pass);
int pmc_target_find(struct pmc_request *request);
void pmc_target_put(struct pmc_request *request);
int pmc_target_attach(struct pmc_pass_state *pass, struct pmc_request *request);
void pmc_target_forked(struct pmc_pass_state *pass, struct task_struct *child);
void pmc_target_executed(struct pmc_pass_state *pass);
void pmc_target_remove(struct pmc_pass_state *pass, const struct task_struct *task);
bool pmc_target_has_process(const struct pmc_pass_state *pass);

/* Only if the pass is @by_task. */
static inline bool pmc_target_has(const struct pmc_pass_state *pass, const struct task_struct *task)
{
	return pmc_table_find(&pass->counted, task) >= 0;
}

/* In any pass. Needs interrupts off. */
static __always_inline bool pmc_target_counts(const struct pmc_pass_state *pass,
					      const struct task_struct *task)
{
	if (pass->by_task)
		return pmc_target_has(pass, task);
	return !pass->cgroup || pmc_cgroup_has(pass->cgroup, task);
}

/* The counters run on. A switch between two counted tasks, or two others, reads none. */
static __always_inline void pmc_target_runs(struct pmc_cpu *cpu, bool counted)
{
	if (cpu->counting == counted)
		return;
	pmc_cpu_fold(cpu);
	cpu->counting = counted;
	cpu->owner = counted ? PMC_OWNER_TARGET : PMC_OWNER_OTHER;
}

#endif
