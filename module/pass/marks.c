// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Handing out the marks of probes' calls. This calls nothing that could be probed. */
#include "pass/marks.h"
#include "pass/pool.h"

/* Bounds what calls that never end can hold, and every walk. */
#define MOST_ON_A_CPU 256
#define SPARE 16

int pmc_marks_prepare(struct pmc_pass_state *pass)
{
	u32 open = min(pass->nr_probes * pass->max_calls, max(pass->max_calls, pass->max_tasks));
	u32 capacity = open + SPARE * num_possible_cpus(), size = sizeof(struct pmc_probe_mark);
	/* A mark just below some task's stack would be taken for one of a function that has returned. */
	void *memory = pmc_pass_alloc(pass, pmc_table_size(capacity, size) + PMC_STACK_REACH);

	if (!memory)
		return -ENOMEM;
	pmc_table_init(&pass->marks, memory, capacity, size);
	return 0;
}

static void insert_above(struct pmc_link *place, struct pmc_link *first, struct pmc_link *last)
{
	last->above = place->above;
	if (last->above)
		last->above->below = last;
	first->below = place;
	place->above = first;
}

static void cut_out(struct pmc_link *first, struct pmc_link *last)
{
	first->below->above = last->above;
	if (last->above)
		last->above->below = first->below;
}

static void free_mark(struct pmc_pass_state *pass, struct pmc_link *link)
{
	pmc_table_remove(&pass->marks, pmc_table_slot(&pass->marks, link));
}

bool pmc_marks_grow(struct pmc_cpu *cpu)
{
	struct pmc_table *marks = &cpu->pass->marks;
	struct pmc_link *link;
	int slot;

	if (cpu->nr_marks >= MOST_ON_A_CPU)
		return false;
	/* Nothing looks for this key. It only differs from the last. */
	slot = pmc_table_add(marks, (void *)(uintptr_t)(cpu->token + cpu->nr_marks));
	if (slot < 0)
		return false;
	link = pmc_table_value(marks, slot);
	insert_above(cpu->top, link, link);
	cpu->nr_marks++;
	return true;
}

void pmc_marks_raise(struct pmc_cpu *cpu, struct pmc_link *link)
{
	if (link == cpu->top)
		return;
	cut_out(link, link);
	insert_above(cpu->top, link, link);
	cpu->top = link;
}

void pmc_mark_drop(struct pmc_pass_state *pass, struct pmc_link *link)
{
	struct pmc_slot *slot = pmc_pool_slot(pass->pool, pmc_mark_of(link)->region.ticket);

	if (slot && !READ_ONCE(pass->stopping))
		atomic64_inc(&slot->dropped);
}

struct pmc_link *pmc_marks_park(struct pmc_cpu *cpu)
{
	struct pmc_link *top = cpu->top, *first = cpu->bottom.above;

	if (!pmc_has_open_marks(cpu))
		return NULL;
	cpu->top = &cpu->bottom;
	cut_out(first, top);
	first->below = NULL;
	for (const struct pmc_link *link = top; link; link = link->below)
		cpu->nr_marks--;
	return top;
}

static void keep_spare(struct pmc_cpu *cpu, u32 spare)
{
	for (; cpu->nr_marks > spare; cpu->nr_marks--) {
		struct pmc_link *link = cpu->bottom.above;

		cut_out(link, link);
		free_mark(cpu->pass, link);
	}
}

/* The CPU has no open one. Marks that are freed here would pile up, so some go back. */
void pmc_marks_unpark(struct pmc_cpu *cpu, struct pmc_link *top)
{
	struct pmc_link *first = top;

	keep_spare(cpu, SPARE);
	for (cpu->nr_marks++; first->below; first = first->below)
		cpu->nr_marks++;
	insert_above(&cpu->bottom, first, top);
	cpu->top = top;
}

void pmc_marks_free(struct pmc_pass_state *pass, struct pmc_link *top, bool dropped)
{
	while (top) {
		struct pmc_link *below = top->below;

		if (dropped)
			pmc_mark_drop(pass, top);
		free_mark(pass, top);
		top = below;
	}
}

void pmc_marks_clear(struct pmc_cpu *cpu)
{
	pmc_marks_free(cpu->pass, pmc_marks_park(cpu), true);
	keep_spare(cpu, 0);
}
