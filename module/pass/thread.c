// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Keeping the page of a thread that uses rdpmc up to date. It changes only while that thread is
 * switched out or interrupted, so neither side needs more than a compiler barrier.
 */
#include <linux/ktime.h>

#include "pass/thread.h"

#define STAMP_SHIFT 3

static void stamp(struct pmc_thread *thread, u32 program, u32 cpu)
{
	WRITE_ONCE(thread->page->state.stamp, ++thread->time << STAMP_SHIFT | program);
	WRITE_ONCE(thread->page->place.cpu, cpu);
}

/*
 * A stamp has the time, so that a call that could have wrapped a counter is dropped. The fold timer
 * renews it for a thread that is never switched out.
 */
void pmc_thread_stamp(struct pmc_cpu *cpu)
{
	u64 longest = cpu->pass->wrap_ns - cpu->pass->fold_ns * 3 / 2;
	struct pmc_thread *thread = cpu->thread;
	u64 oldest;

	thread->time = max(thread->time, ktime_get_mono_fast_ns());
	stamp(thread, cpu->program, smp_processor_id());
	thread->unbroken_since = thread->unbroken_since ?: thread->time;
	oldest = max(thread->unbroken_since, thread->time - min(thread->time, longest));
	WRITE_ONCE(thread->page->oldest, oldest << STAMP_SHIFT);
}

/* Adds the present values to the offsets (@sign 1), or subtracts them (-1). */
static void shift_offsets(const struct pmc_cpu *cpu, struct pmc_thread *thread, u64 sign)
{
	u64 *offsets = thread->offsets + cpu->pass->layout.parts[cpu->program].first_column;

	/* The program can write these, but they only go back to it. */
	for (unsigned int i = 0; i < PMC_CALL_KINDS; i++)
		*offsets++ += sign * READ_ONCE(thread->page->state.ended[i]);
	pmc_cpu_add_counters(cpu, offsets, sign);
}

/* What @thread does from now on goes uncounted, so its open calls are lost. */
void pmc_thread_lose(struct pmc_cpu *cpu, struct pmc_thread *thread)
{
	thread->unbroken_since = 0;
	stamp(thread, PMC_STAMP_OUTSIDE, U32_MAX);
	cpu->page = NULL;
	/* Whoever frees the thread may do so on seeing this. */
	smp_store_release(&cpu->thread, NULL);
}

void pmc_thread_enter(struct pmc_cpu *cpu, struct pmc_thread *thread)
{
	if (!cpu->region_reads) {
		pmc_thread_lose(cpu, thread);
		return;
	}
	cpu->page = thread->page;
	WRITE_ONCE(cpu->thread, thread);
	pmc_thread_stamp(cpu);
	shift_offsets(cpu, thread, -1);
	for (unsigned int i = 0; i < cpu->pass->layout.nr_columns; i++)
		WRITE_ONCE(thread->page->state.offsets[i], thread->offsets[i]);
}

/* The page says "outside" meanwhile, since the pass may have stopped when the thread next runs. */
void pmc_thread_leave(struct pmc_cpu *cpu)
{
	shift_offsets(cpu, cpu->thread, 1);
	stamp(cpu->thread, PMC_STAMP_OUTSIDE, U32_MAX);
	cpu->page = NULL;
	/* As in pmc_thread_lose(). */
	smp_store_release(&cpu->thread, NULL);
}
