// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The two ends of a probe's call. A mark is the pass's memory, which only a CPU that counts can
 * reach, so interrupts are off from before it is looked for until after its last use.
 */
#include <linux/hardirq.h>
#include <linux/kprobes.h>

#include "pass/marks.h"
#include "pass/pool.h"
#include "region/hooked.h"
#include "region/usual.h"

/* The key of a top that is no mark, and only listens for a begin. */
#define LISTENING ULONG_MAX

static __always_inline bool is_function(unsigned long key)
{
	return (long)key < 0;
}

static __always_inline struct pmc_probe_mark *push(struct pmc_link *link, u64 ticket,
						   unsigned long key)
{
	__this_cpu_write(pmc_cpu.top, link);
	link->key = key;
	pmc_mark_of(link)->region.ticket = ticket;
	return pmc_mark_of(link);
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

static noinline int begin_in_full(u64 ticket, unsigned long key, unsigned long flags)
{
	bool room = (!in_nmi() && __this_cpu_read(pmc_cpu.top)->above) || find_room(ticket);

	if (likely(room)) {
		struct pmc_probe_mark *mark =
			push(__this_cpu_read(pmc_cpu.top)->above, ticket, key);

		pmc_region_begin_v2(&mark->region, &mark->mark);
		pmc_snapshot(mark->mark.values + PMC_MARK_BEGIN);
	}
	pmc_unmask_interrupts(flags);
	return !room;
}

int pmc_hooked_begin(u64 ticket, unsigned long key)
{
	unsigned long flags = pmc_mask_interrupts();
	struct pmc_start *start;
	struct pmc_link *link;

	if (static_branch_unlikely(&pmc_ends_in_full) || unlikely(in_nmi()))
		return begin_in_full(ticket, key, flags);
	link = __this_cpu_read(pmc_cpu.top)->above;
	if (unlikely(!link))
		return begin_in_full(ticket, key, flags);
	start = (struct pmc_start *)&push(link, ticket, key)->mark;
	pmc_count_as_begun(start);
	start->ended[PMC_REGION_PROBE] = __this_cpu_read(pmc_cpu.ended[PMC_REGION_PROBE]);
	pmc_snapshot(start->values);
	pmc_unmask_interrupts(flags);
	return 0;
}
NOKPROBE_SYMBOL(pmc_hooked_begin);

static __always_inline void pop(struct pmc_cpu *cpu, struct pmc_link *link, bool of_function)
{
	cpu->top = link->below;
	if (!of_function)
		return;
	cpu->ended[PMC_REGION_PROBE]++;
	if (unlikely(cpu->page))
		cpu->page->state.ended[PMC_REGION_PROBE]++;
}

/* After the snapshot. */
static noinline void end_in_full(struct pmc_link *link, unsigned long flags)
{
	struct pmc_probe_mark *mark = pmc_mark_of(link);

	pmc_region_end_v2(&mark->region, &mark->mark);
	pop(__this_cpu_read(pmc_cpu.self), link, is_function(link->key));
	pmc_unmask_interrupts(flags);
}

/*
 * A function that runs a tracepoint is half inside that pair. But a function's call cannot outlast
 * that of one around it, so the kernel has lost its return.
 */
static noinline void end_out_of_turn(unsigned long key, unsigned long flags)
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
	end_in_full(link, flags);
}

static __always_inline void end(unsigned long key, bool of_function)
{
	unsigned long flags = pmc_mask_interrupts();
	struct pmc_link *link = __this_cpu_read(pmc_cpu.top);
	struct pmc_start *start = (struct pmc_start *)&pmc_mark_of(link)->mark;
	struct pmc_cpu *cpu;
	u64 slot;

	if (unlikely(link->key != key))
		return end_out_of_turn(key, flags);
	pmc_snapshot(start->at_end);
	if (static_branch_unlikely(&pmc_ends_in_full))
		return end_in_full(link, flags);
	cpu = __this_cpu_read(pmc_cpu.self);
	slot = pmc_mark_of(link)->region.ticket - cpu->first_ticket;
	if (unlikely(start->token != cpu->token || slot >= cpu->nr_slots ||
		     pmc_is_too_long(cpu, start)))
		return end_in_full(link, flags);
	pop(cpu, link, of_function);
	pmc_record_unbroken(cpu, cpu->parts + slot * cpu->block_size, start);
	pmc_unmask_interrupts(flags);
}

int pmc_function_end(unsigned long key)
{
	end(key, true);
	return 0;
}
NOKPROBE_SYMBOL(pmc_function_end);

void pmc_tracepoint_end(unsigned long key)
{
	end(key, false);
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
