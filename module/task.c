// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Following a task that is switched out inside a region, so that it counts only itself. */
#include <pmcctl/region.h>

#include "task.h"

int pmc_tasks_prepare(struct pmc_pass_state *pass)
{
	u32 value_size = sizeof(struct pmc_parked) + pass->layout.nr_columns * sizeof(u64);
	void *memory = pmc_pass_alloc(pass, pmc_table_size(pass->max_tasks, value_size));

	if (!memory)
		return -ENOMEM;
	pmc_table_init(&pass->parked, memory, pass->max_tasks, value_size);
	return 0;
}

/* Stops following the running task. The caller changes the token, which drops its open calls. */
void pmc_task_forget(struct pmc_cpu *cpu)
{
	struct pmc_parked *parked = cpu->parked;

	WRITE_ONCE(cpu->parked, NULL);
	cpu->depth = 0;
	if (parked)
		pmc_table_remove(&cpu->pass->parked, parked->slot);
}

/* Adds the counters to the task's offsets (@sign 1) as it stops, or subtracts them (-1). */
static void shift_offsets(const struct pmc_cpu *cpu, struct pmc_parked *parked, u64 sign)
{
	u64 *offsets = parked->offsets + cpu->pass->layout.parts[cpu->program].first_column;
	u64 now[PMC_MAX_COUNTERS] PMC_UNINITIALIZED;

	pmc_pmu_snapshot(now, cpu->region_reads);
	for (unsigned int i = 0; i < cpu->nr_counters; i++)
		offsets[i] += sign * now[i];
}

static struct pmc_parked *follow(struct pmc_pass_state *pass, const struct pmc_cpu *cpu,
				 const struct task_struct *task)
{
	int slot = pmc_table_add(&pass->parked, task);
	struct pmc_parked *parked;

	if (slot < 0) {
		atomic64_inc(&pass->calls_without_task);
		return NULL;
	}
	parked = pmc_table_value(&pass->parked, slot);
	parked->slot = slot;
	parked->token = cpu->token | PMC_TOKEN_TRACKED;
	parked->first_program = cpu->program;
	for (unsigned int i = 0; i < pass->layout.nr_columns; i++)
		parked->offsets[i] = 0;
	return parked;
}

static noinline void park(struct pmc_pass_state *pass, struct pmc_cpu *cpu,
			  const struct task_struct *task)
{
	if (!pmc_task_is_dead(task)) {
		struct pmc_parked *parked = cpu->parked ?: follow(pass, cpu, task);

		if (parked) {
			shift_offsets(cpu, parked, 1);
			parked->depth = cpu->depth;
		}
		WRITE_ONCE(cpu->parked, NULL);
	}
	pmc_task_forget(cpu);
}

static noinline void unpark(struct pmc_pass_state *pass, struct pmc_cpu *cpu, int slot)
{
	struct pmc_parked *parked = pmc_table_value(&pass->parked, slot);

	/* What it does here goes uncounted, so its open calls are lost. */
	if (!cpu->region_reads) {
		pmc_table_remove(&pass->parked, slot);
		return;
	}
	cpu->depth = parked->depth;
	WRITE_ONCE(cpu->parked, parked);
	cpu->token = parked->token;
	shift_offsets(cpu, parked, -1);
}

/* Runs on every CPU, in or outside the session, under the run queue's lock. */
void pmc_task_switch(struct pmc_pass_state *pass, struct pmc_cpu *cpu, struct task_struct *prev,
		     struct task_struct *next)
{
	int slot;

	if (cpu->region_reads) {
		/* Ending copies of one mark can bring a parked task's depth round to 0. */
		if (unlikely(cpu->depth || cpu->parked))
			park(pass, cpu, prev);
		pmc_cpu_new_token(cpu);
	}
	slot = pmc_table_find(&pass->parked, next);
	if (unlikely(slot >= 0))
		unpark(pass, cpu, slot);
}
