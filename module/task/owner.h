/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whose counts a CPU's are, from one moment on. Call with interrupts off. */
#ifndef PMC_OWNER_H
#define PMC_OWNER_H

#include <linux/sched/signal.h>

#include "pass/thread.h"
#include "task/target.h"

/* What a task was called before is left in the bytes after its name on some kernels. */
static __always_inline void pmc_copy_name(u64 *name, const struct task_struct *task)
{
	static_assert(sizeof(task->comm) == 2 * sizeof(*name));
	name[0] = ((const u64 *)task->comm)[0];
	name[1] = ((const u64 *)task->comm)[1];
}

/* The last byte of a name is always 0, and a name may be empty. */
static __always_inline void pmc_key_by_name(struct pmc_identity *identity)
{
	identity->key[0] = identity->name[0];
	identity->key[1] = identity->name[1] | BIT_ULL(63);
}

static __always_inline struct pmc_identity pmc_identify(enum pmc_by by,
							const struct task_struct *task)
{
	struct pmc_identity identity = {};

	if (!task->pid) {
		identity.key[0] = PMC_OWNER_ID_IDLE;
	} else if (by == PMC_BY_PROCESS) {
		identity.key[0] = task->tgid;
		/* A thread that has been reaped can outlast its leader. */
		if (likely(pid_alive(task))) {
			identity.key[1] = task->group_leader->start_time;
			pmc_copy_name(identity.name, task->group_leader);
		}
	} else if (by == PMC_BY_THREAD) {
		identity.key[0] = task->pid;
		identity.key[1] = task->start_time;
		pmc_copy_name(identity.name, task);
	} else if (by == PMC_BY_COMM) {
		pmc_copy_name(identity.name, task);
		pmc_key_by_name(&identity);
	} else {
		identity.key[0] = pmc_cgroup_id_of(task);
	}
	return identity;
}

/* What has been counted since the last fold goes to the owner of @task too. */
void pmc_owner_find(struct pmc_cpu *cpu, const struct task_struct *task);

/* For an armed CPU of a pass that has owners, and counts @task. */
static __always_inline void pmc_owner_counts(struct pmc_pass_state *pass, struct pmc_cpu *cpu,
					     const struct task_struct *task)
{
	const struct pmc_rows *owners;
	struct pmc_identity identity;
	struct pmc_owner_row *row;

	pmc_cpu_fold(cpu);
	cpu->counting = true;
	owners = &cpu->share->split.owners;
	identity = pmc_identify(pass->by, task);
	row = pmc_rows_guess(owners, identity.key[0] + identity.key[1]);
	if (likely(row->head.key[0] == identity.key[0] && row->head.key[1] == identity.key[1] &&
		   row->name[0] == identity.name[0] && row->name[1] == identity.name[1])) {
		cpu->owner = (void *)row - owners->rows;
		cpu->totals = (void *)row + cpu->totals_offset;
	} else {
		pmc_owner_find(cpu, task);
	}
}

/* For an armed CPU, in any pass: what was counted so far stays with the previous owner. */
static __always_inline void pmc_owner_runs(struct pmc_pass_state *pass, struct pmc_cpu *cpu,
					   const struct task_struct *task)
{
	bool counted = pmc_target_counts(pass, task);

	if (counted && pmc_pass_has_owners(pass))
		pmc_owner_counts(pass, cpu, task);
	else
		pmc_target_runs(cpu, counted);
}

/* Looks at the running task again. Harmless on a CPU that is not armed. */
void pmc_owner_refresh(void *unused);
/* The running task is about to be called @name. */
void pmc_owner_rename(const char *name);
/* Notes whose calls those of @thread are. @task is its own, and is running. */
void pmc_owner_of_thread(const struct pmc_pass_state *pass, struct pmc_thread *thread,
			 const struct task_struct *task);

#endif
