/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The set of a pass's threads that use rdpmc. Changing it needs the session lock. */
#ifndef PMC_THREADS_H
#define PMC_THREADS_H

#include "pass/thread.h"

int pmc_threads_add_current(struct pmc_pass_state *pass, struct pmc_thread *thread);
void pmc_threads_remove(struct pmc_pass_state *pass, struct pmc_thread *thread);
void pmc_threads_wait_for(struct pmc_thread *thread);

/* These need interrupts off, or an RCU read lock. */
struct pmc_thread *pmc_threads_find(struct pmc_pass_state *pass, const struct task_struct *task);
void pmc_threads_switch(struct pmc_pass_state *pass, struct pmc_cpu *cpu, struct task_struct *prev,
			struct task_struct *next);

#endif
