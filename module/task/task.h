/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Following a task that is switched out inside a region. Call with interrupts off. */
#ifndef PMC_TASK_H
#define PMC_TASK_H

#include "pass/marks.h"

/* An earlier stretch of a task's time, in which it began calls that have not ended. */
struct pmc_stretch {
	struct pmc_stretch *earlier;
	u64 first_token, last_token;
	u32 open; /* how many such calls */
	u32 program;
	u64 offsets[]; /* the task's, as they were then */
};

/*
 * A task that has such stretches. Its own count in each column is its offset, plus the CPU's value
 * while it runs under that column's program.
 */
struct pmc_parked {
	struct pmc_stretch *latest;
	struct pmc_frame *bottom,
		*top; /* its stack of open calls while it is switched out, if any */
	struct pmc_link *marks; /* those of its probes, likewise */
	u32 nr_stretches;
	u64 offsets[];
};

static __always_inline bool pmc_task_needs_parking(const struct pmc_cpu *cpu)
{
	return pmc_cpu_open_calls(cpu) || cpu->parked || pmc_has_open_marks(cpu);
}

int pmc_tasks_prepare(struct pmc_pass_state *pass);
void pmc_task_park(struct pmc_pass_state *pass, struct pmc_cpu *cpu,
		   const struct task_struct *task);
void pmc_task_unpark(struct pmc_pass_state *pass, struct pmc_cpu *cpu, int slot);
void pmc_task_forget(struct pmc_cpu *cpu);
void pmc_task_drop_stack(struct pmc_cpu *cpu);
struct pmc_stretch **pmc_task_find_stretch(const struct pmc_cpu *cpu, u64 token);
void pmc_task_call_ended(struct pmc_cpu *cpu, struct pmc_stretch **link);

#endif
