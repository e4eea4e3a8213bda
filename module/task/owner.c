// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Changing a CPU's owner where that is not a plain switch. */
#include "task/owner.h"

static void use(struct pmc_cpu *cpu, const struct pmc_identity *identity)
{
	struct pmc_share *share = cpu->share;
	struct pmc_owner_row *row;

	cpu->owner = pmc_split_owner(&share->split, identity);
	row = share->split.owners.rows + cpu->owner;
	cpu->totals = cpu->owner == PMC_OWNER_OTHER ? share->counts : row->counts;
	cpu->totals += cpu->turn * cpu->pass->layout.most_counters;
}

void pmc_owner_find(struct pmc_cpu *cpu, const struct task_struct *task)
{
	struct pmc_identity identity = pmc_identify(cpu->pass->by, task);

	use(cpu, &identity);
}

static void tell_thread(struct pmc_thread *thread, bool counted,
			const struct pmc_identity *identity)
{
	if (counted != thread->counted || identity->key[0] != thread->identity.key[0] ||
	    identity->key[1] != thread->identity.key[1])
		WRITE_ONCE(thread->moved, true);
	thread->counted = counted;
	thread->identity = *identity;
}

void pmc_owner_of_thread(const struct pmc_pass_state *pass, struct pmc_thread *thread,
			 const struct task_struct *task)
{
	struct pmc_identity identity = {};

	/* Its calls are collected only some time after an exec. */
	if (!pass->by || task->mm != thread->mm)
		return;
	if (pmc_pass_has_owners(pass))
		identity = pmc_identify(pass->by, task);
	tell_thread(thread, pmc_target_counts(pass, task), &identity);
}

void pmc_owner_refresh(void *unused)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);

	if (!cpu->pass)
		return;
	pmc_owner_runs(cpu->pass, cpu, current);
	if (cpu->thread)
		pmc_owner_of_thread(cpu->pass, cpu->thread, current);
}

void pmc_owner_rename(const char *name)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_identity identity;
	char *text = (char *)identity.name;

	if (!cpu->pass || !cpu->counting || !current->pid ||
	    (cpu->pass->by == PMC_BY_PROCESS && !thread_group_leader(current)))
		return;
	identity = pmc_identify(cpu->pass->by, current);
	identity.name[0] = 0;
	identity.name[1] = 0;
	for (size_t i = 0; i < sizeof(identity.name) - 1 && name[i]; i++)
		text[i] = name[i];
	if (cpu->pass->by == PMC_BY_COMM)
		pmc_key_by_name(&identity);
	pmc_cpu_fold(cpu);
	use(cpu, &identity);
	if (cpu->thread && cpu->thread->mm == current->mm)
		tell_thread(cpu->thread, true, &identity);
}
