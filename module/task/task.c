// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Following a task that is switched out inside a region, so that it counts only itself. All that
 * is kept here, and none of it in a mark, so a call that is not itself switched out runs the same
 * instructions whatever happened to those around it.
 */
#include "pass/details.h"
#include "task/task.h"

/*
 * A call that will never end looks like any other, so a task's stretches are bounded. Those beyond
 * its first few also have a common bound, which leaves room for other tasks.
 */
#define OWN_STRETCHES 4
#define MOST_STRETCHES 64

/* The table has tasks and their stretches. */
int pmc_tasks_prepare(struct pmc_pass_state *pass)
{
	u32 value_size = max(sizeof(struct pmc_stretch), sizeof(struct pmc_parked)) +
			 pass->layout.nr_columns * sizeof(u64);
	u32 capacity = 2 * pass->max_tasks;
	void *memory = pmc_pass_alloc(pass, pmc_table_size(capacity, value_size));

	if (!memory)
		return -ENOMEM;
	pmc_table_init(&pass->parked, memory, capacity, value_size);
	return 0;
}

static void *take_entry(struct pmc_pass_state *pass, const void *key)
{
	int slot = pmc_table_add(&pass->parked, key);

	if (slot >= 0)
		return pmc_table_value(&pass->parked, slot);
	atomic64_inc(&pass->calls_without_task);
	return NULL;
}

static void free_entry(struct pmc_pass_state *pass, void *value)
{
	pmc_table_remove(&pass->parked, pmc_table_slot(&pass->parked, value));
}

static void free_stretch(struct pmc_pass_state *pass, struct pmc_parked *parked,
			 struct pmc_stretch **link)
{
	struct pmc_stretch *stretch = *link;

	*link = stretch->earlier;
	free_entry(pass, stretch);
	if (parked->nr_stretches-- > OWN_STRETCHES)
		atomic_dec(&pass->nr_deep_stretches);
}

static void free_parked(struct pmc_pass_state *pass, struct pmc_parked *parked)
{
	while (parked->latest)
		free_stretch(pass, parked, &parked->latest);
	if (parked->bottom)
		pmc_stack_free(pass, parked->bottom, parked->top);
	pmc_marks_free(pass, parked->marks, true);
	free_entry(pass, parked);
}

void pmc_task_drop_stack(struct pmc_cpu *cpu)
{
	if (!cpu->store || !pmc_has_stack(cpu->store))
		return;
	pmc_stack_free(cpu->pass, cpu->store->bottom, cpu->store->top);
	pmc_stack_use(cpu->store, NULL, NULL);
}

static void park_stack(struct pmc_store *store, struct pmc_parked *parked)
{
	if (store->top == store->bottom)
		return;
	parked->bottom = store->bottom;
	parked->top = store->top;
	pmc_stack_use(store, NULL, NULL);
}

static void unpark_stack(struct pmc_cpu *cpu, struct pmc_parked *parked)
{
	pmc_task_drop_stack(cpu);
	pmc_stack_use(cpu->store, parked->bottom, parked->top);
	parked->bottom = NULL;
}

/* Stops following the running task, which drops the calls of its earlier stretches. */
void pmc_task_forget(struct pmc_cpu *cpu)
{
	if (cpu->parked)
		free_parked(cpu->pass, cpu->parked);
	cpu->parked = NULL;
}

/* Returns what points to the running task's earlier stretch with @token, or NULL. Not in an NMI. */
struct pmc_stretch **pmc_task_find_stretch(const struct pmc_cpu *cpu, u64 token)
{
	if (!cpu->parked)
		return NULL;
	for (struct pmc_stretch **link = &cpu->parked->latest; *link; link = &(*link)->earlier)
		if ((*link)->first_token <= token && token <= (*link)->last_token)
			return link;
	return NULL;
}

void pmc_task_call_ended(struct pmc_cpu *cpu, struct pmc_stretch **link)
{
	if (!--(*link)->open)
		free_stretch(cpu->pass, cpu->parked, link);
	if (!cpu->parked->latest)
		pmc_task_forget(cpu);
}

/* Adds the CPU's values to the task's offsets (@sign 1) as it stops, or subtracts them (-1). */
static void shift_offsets(const struct pmc_cpu *cpu, struct pmc_parked *parked, u64 sign)
{
	u64 *offsets = parked->offsets + cpu->pass->layout.parts[cpu->program].first_column;

	for (unsigned int i = 0; i < PMC_CALL_KINDS; i++)
		*offsets++ += sign * cpu->ended[i];
	pmc_cpu_add_counters(cpu, offsets, sign);
}

static bool may_grow(struct pmc_pass_state *pass, const struct pmc_parked *parked)
{
	return parked->nr_stretches < OWN_STRETCHES ||
	       (parked->nr_stretches < MOST_STRETCHES &&
		atomic_add_unless(&pass->nr_deep_stretches, 1, pass->max_tasks / 2));
}

/* The outermost calls and the latest are the likeliest to end, so the middle one makes room. */
static void keep_stretch(struct pmc_pass_state *pass, const struct pmc_cpu *cpu,
			 struct pmc_parked *parked, const void *task)
{
	/* Nothing looks for this key. It only gives a task the same, cached, entries each time. */
	struct pmc_stretch *stretch = take_entry(pass, task + 1 + parked->nr_stretches);
	struct pmc_stretch **link = &parked->latest;

	if (!stretch)
		return;
	if (may_grow(pass, parked)) {
		parked->nr_stretches++;
	} else {
		struct pmc_stretch *middle;

		for (u32 i = 0; i < parked->nr_stretches / 2; i++)
			link = &(*link)->earlier;
		middle = *link;
		*link = middle->earlier;
		free_entry(pass, middle);
	}
	stretch->earlier = parked->latest;
	stretch->first_token = cpu->first_token;
	stretch->last_token = cpu->token;
	stretch->open = pmc_cpu_open_calls(cpu);
	stretch->program = cpu->program;
	for (unsigned int i = 0; i < pass->layout.nr_columns; i++)
		stretch->offsets[i] = parked->offsets[i];
	parked->latest = stretch;
}

static struct pmc_parked *follow(struct pmc_pass_state *pass, const struct task_struct *task)
{
	struct pmc_parked *parked = take_entry(pass, task);

	/* Every CPU reads it at every switch. */
	if (!READ_ONCE(pass->has_parked))
		WRITE_ONCE(pass->has_parked, true);
	if (parked)
		memset(parked, 0, struct_size(parked, offsets, pass->layout.nr_columns));
	return parked;
}

void pmc_task_park(struct pmc_pass_state *pass, struct pmc_cpu *cpu, const struct task_struct *task)
{
	if (!pmc_task_is_dead(task)) {
		cpu->parked = cpu->parked ?: follow(pass, task);
		if (cpu->parked && pmc_cpu_open_calls(cpu))
			keep_stretch(pass, cpu, cpu->parked, task);
		if (cpu->parked && cpu->parked->latest) {
			shift_offsets(cpu, cpu->parked, 1);
			if (cpu->store)
				park_stack(cpu->store, cpu->parked);
			cpu->parked->marks = pmc_marks_park(cpu);
			cpu->parked = NULL;
			return;
		}
	}
	/* A task that ends is in calls that never return. */
	pmc_marks_free(pass, pmc_marks_park(cpu), !pmc_task_is_dead(task));
	pmc_task_drop_stack(cpu);
	pmc_task_forget(cpu);
}

void pmc_task_unpark(struct pmc_pass_state *pass, struct pmc_cpu *cpu, int slot)
{
	struct pmc_parked *parked = pmc_table_value(&pass->parked, slot);

	/* What it does here goes uncounted, so its open calls are lost. */
	if (!cpu->region_reads) {
		free_parked(pass, parked);
		return;
	}
	cpu->parked = parked;
	if (parked->bottom)
		unpark_stack(cpu, parked);
	if (parked->marks)
		pmc_marks_unpark(cpu, parked->marks);
	parked->marks = NULL;
	shift_offsets(cpu, parked, -1);
}
