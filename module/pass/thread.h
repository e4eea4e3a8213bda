/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keeping the page of a thread that uses rdpmc up to date. Call with interrupts off. */
#ifndef PMC_THREAD_H
#define PMC_THREAD_H

#include <pmcctl/thread.h>

#include "pass/cpu.h"

/* Only the CPU that runs it touches this, but for @task. */
struct pmc_thread {
	struct pmc_thread_page *page;
	const struct task_struct *task; /* NULL unless it is in the pass's table */
	u64 offsets[PMC_THREAD_COLUMNS];
	u64 time; /* of its latest stamp */
	u64 unbroken_since; /* 0 if it has run uncounted since then */
	/* With parts: whose its calls are, as of its last switch under the program that it is of. */
	const struct mm_struct *mm;
	bool counted;
	bool moved; /* to another owner, since its rows were collected */
	struct pmc_identity identity;
};

void pmc_thread_enter(struct pmc_cpu *cpu, struct pmc_thread *thread);
void pmc_thread_leave(struct pmc_cpu *cpu);
void pmc_thread_lose(struct pmc_cpu *cpu, struct pmc_thread *thread);
void pmc_thread_stamp(struct pmc_cpu *cpu);

#endif
