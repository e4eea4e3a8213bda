// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Programs that take turns. Only selectors change, and the counters run on. For an open call a new
 * turn is like a move to another core type: what it counted under each program goes to that one.
 *
 * The clock says whose turn it is, so CPUs that share a filter agree without a word.
 */
#include <linux/ktime.h>

#include "task/task.h"
#include "task/turns.h"

/* No multiple of it up to 19 is one of a usual tick, which would then always fall in the same turn. */
#define TURN_NS (7300 * NSEC_PER_USEC)

void pmc_regions_follow_program(struct pmc_cpu *cpu)
{
	const struct pmc_layout *layout = &cpu->pass->layout;
	const struct pmc_part_layout *part = &layout->parts[cpu->program];

	cpu->parts = pmc_part_at(layout, cpu->share->blocks, 0, cpu->program);
	cpu->part_offset = sizeof(struct pmc_calls_row) + part->offset;
	for (u32 i = 0, at = 1; i <= cpu->nr_counters; at = part->positions[i++])
		cpu->steps[i] = (s64)part->positions[i] - at;
	cpu->program_bit = BIT(cpu->program);
	cpu->first_count = part->first_count;
	cpu->region_reads = cpu->reads;
	pmc_cpu_new_stretch(cpu);
}

void pmc_turn_take(struct pmc_cpu *cpu, u32 turn)
{
	struct pmc_pass_state *pass = cpu->pass;
	int slot;

	if (turn == cpu->turn)
		return;
	pmc_cpu_settle(cpu);
	if (cpu->region_reads && pmc_task_needs_parking(cpu))
		pmc_task_park(pass, cpu, current);
	pmc_cpu_select(cpu, turn);
	if (!cpu->region_reads)
		return;
	pmc_regions_follow_program(cpu);
	slot = pmc_table_find(&pass->parked, current);
	if (slot >= 0)
		pmc_task_unpark(pass, cpu, slot);
}

/* Returns when it ends. */
static ktime_t take_due_turn(struct pmc_cpu *cpu)
{
	u64 number = ktime_get_ns() / TURN_NS;

	pmc_turn_take(cpu, number % cpu->pass->layout.nr_turns);
	return ns_to_ktime((number + 1) * TURN_NS);
}

static enum hrtimer_restart on_time(struct hrtimer *timer)
{
	hrtimer_set_expires(timer, take_due_turn(container_of(timer, struct pmc_cpu, turn_timer)));
	return HRTIMER_RESTART;
}

void pmc_turns_start(struct pmc_cpu *cpu)
{
	if (cpu->pass->layout.nr_turns > 1)
		hrtimer_start(&cpu->turn_timer, take_due_turn(cpu), HRTIMER_MODE_ABS_PINNED_HARD);
}

void pmc_turns_init(void)
{
	unsigned int n;

	for_each_possible_cpu(n)
		hrtimer_setup(&per_cpu_ptr(&pmc_cpu, n)->turn_timer, on_time, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
}
