// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The two ends of a probe's call, where they are not the usual ones. */
#include "pass/pool.h"
#include "region/hooked.h"

/* The key of a top that is no mark, and only listens for a begin. */
#define LISTENING ULONG_MAX

static __always_inline bool is_function(unsigned long key)
{
	return (long)key < 0;
}

static noinline bool find_room(u64 ticket)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_slot *slot;

	if (cpu->top->key == LISTENING) {
		cpu->top->below = cpu->top;
		return false;
	}
	if (!cpu->region_reads || !cpu->pass->marks.keys)
		return false;
	if (!in_nmi() && pmc_marks_grow(cpu))
		return true;
	slot = pmc_pool_slot(cpu->pass->pool, ticket);
	if (slot)
		atomic64_inc(in_nmi() ? &slot->dropped : &slot->missed);
	return false;
}

int pmc_hooked_begin_in_full(u64 ticket, unsigned long key, unsigned long flags)
{
	bool room = (!in_nmi() && __this_cpu_read(pmc_cpu.top)->above) || find_room(ticket);

	if (likely(room)) {
		struct pmc_probe_mark *mark =
			pmc_hooked_push(__this_cpu_read(pmc_cpu.top)->above, ticket, key);

		pmc_region_begin_v2(&mark->region, &mark->mark);
		pmc_snapshot(mark->mark.values + PMC_MARK_BEGIN);
	}
	pmc_unmask_interrupts(flags);
	return !room;
}

/* After the snapshot. */
void pmc_hooked_end_in_full(struct pmc_link *link, unsigned long flags)
{
	struct pmc_probe_mark *mark = pmc_mark_of(link);

	pmc_region_end_v2(&mark->region, &mark->mark);
	pmc_hooked_pop(__this_cpu_read(pmc_cpu.self), link, is_function(link->key));
	pmc_unmask_interrupts(flags);
}

/*
 * A function that runs a tracepoint is half inside that pair. But a function's call cannot outlast
 * that of one around it, so the kernel has lost its return.
 */
void pmc_hooked_end_out_of_order(unsigned long key, unsigned long flags)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_link *link = cpu->top;

	while (link->below && link->key != key)
		link = link->below;
	if (!link->below) {
		pmc_unmask_interrupts(flags);
		return;
	}
	pmc_snapshot(pmc_mark_of(link)->mark.values + PMC_MARK_END);
	while (cpu->top != link && is_function(key) && is_function(cpu->top->key)) {
		pmc_mark_drop(cpu->pass, cpu->top);
		cpu->top = cpu->top->below;
	}
	pmc_marks_raise(cpu, link);
	pmc_hooked_end_in_full(link, flags);
}

void pmc_tracepoint_begin(u64 ticket, unsigned long key)
{
	pmc_hooked_begin(ticket, key);
}

void pmc_tracepoint_end(unsigned long key)
{
	pmc_hooked_end(key, false);
}

bool pmc_hooked_fires(void (*function)(void))
{
	struct pmc_link listener = { .key = LISTENING }, *top;
	unsigned long flags;

	local_irq_save(flags);
	top = __this_cpu_read(pmc_cpu.top);
	__this_cpu_write(pmc_cpu.top, &listener);
	function();
	__this_cpu_write(pmc_cpu.top, top);
	local_irq_restore(flags);
	return READ_ONCE(listener.below);
}
