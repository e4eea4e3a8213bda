/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Following a task that is switched out inside a region. Call with interrupts off. */
#ifndef PMC_TASK_H
#define PMC_TASK_H

#include "cpu.h"

/*
 * A task's own count in each column is its offset, plus the counter while it runs under that
 * column's program. The offsets were all 0 before its first switch.
 */
struct pmc_parked {
	u64 token;
	u32 depth;
	u32 first_program; /* what it ran under until its first switch */
	int slot;
	u64 offsets[];
};

int pmc_tasks_prepare(struct pmc_pass_state *pass);
void pmc_task_switch(struct pmc_pass_state *pass, struct pmc_cpu *cpu, struct task_struct *prev,
		     struct task_struct *next);
void pmc_task_forget(struct pmc_cpu *cpu);

#endif
