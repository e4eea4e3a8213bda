/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The two ends of a call that begins and ends in hooks. An end finds its mark by the key that its
 * begin gave: a kernel address for a function, and a number below those for a pair of tracepoints.
 * An end that has none does nothing. Any context.
 *
 * A mark is the pass's memory, which only a CPU that counts can reach, so interrupts are off from
 * before it is looked for until after its last use.
 */
#ifndef PMC_HOOKED_H
#define PMC_HOOKED_H

#include <linux/hardirq.h>

#include "pass/marks.h"
#include "region/usual.h"

void pmc_tracepoint_begin(u64 ticket, unsigned long key);
void pmc_tracepoint_end(unsigned long key);
/* Whether calling @function brings a call to pmc_hooked_begin(). It is not counted. */
bool pmc_hooked_fires(void (*function)(void));

/* These go on with interrupts off, and restore @flags. */
int pmc_hooked_begin_in_full(u64 ticket, unsigned long key, unsigned long flags);
void pmc_hooked_end_in_full(struct pmc_link *link, unsigned long flags);
void pmc_hooked_end_out_of_order(unsigned long key, unsigned long flags);

static __always_inline struct pmc_probe_mark *pmc_hooked_push(struct pmc_link *link, u64 ticket,
							      unsigned long key)
{
	__this_cpu_write(pmc_cpu.top, link);
	link->key = key;
	pmc_mark_of(link)->region.ticket = ticket;
	return pmc_mark_of(link);
}

static __always_inline void pmc_hooked_pop(struct pmc_cpu *cpu, struct pmc_link *link,
					   bool of_function)
{
	cpu->top = link->below;
	if (!of_function)
		return;
	cpu->ended[PMC_REGION_PROBE]++;
	if (unlikely(cpu->page))
		cpu->page->state.ended[PMC_REGION_PROBE]++;
}

/* Returns what a probe's entry handler does: 0 if the call's end is wanted. */
static __always_inline int pmc_hooked_begin(u64 ticket, unsigned long key)
{
	unsigned long flags = pmc_mask_interrupts();
	struct pmc_start *start;
	struct pmc_link *link;

	if (static_branch_unlikely(&pmc_ends_in_full) || unlikely(in_nmi()))
		return pmc_hooked_begin_in_full(ticket, key, flags);
	link = __this_cpu_read(pmc_cpu.top)->above;
	if (unlikely(!link))
		return pmc_hooked_begin_in_full(ticket, key, flags);
	start = (struct pmc_start *)&pmc_hooked_push(link, ticket, key)->mark;
	pmc_count_as_begun(start);
	start->ended[PMC_REGION_PROBE] = __this_cpu_read(pmc_cpu.ended[PMC_REGION_PROBE]);
	pmc_snapshot(start->values);
	pmc_unmask_interrupts(flags);
	return 0;
}

static __always_inline void pmc_hooked_end(unsigned long key, bool of_function)
{
	unsigned long flags = pmc_mask_interrupts();
	struct pmc_link *link = __this_cpu_read(pmc_cpu.top);
	struct pmc_start *start = (struct pmc_start *)&pmc_mark_of(link)->mark;
	struct pmc_cpu *cpu;
	u64 slot;

	if (unlikely(link->key != key))
		return pmc_hooked_end_out_of_order(key, flags);
	pmc_snapshot(start->at_end);
	if (static_branch_unlikely(&pmc_ends_in_full))
		return pmc_hooked_end_in_full(link, flags);
	cpu = __this_cpu_read(pmc_cpu.self);
	slot = pmc_mark_of(link)->region.ticket - cpu->first_ticket;
	if (unlikely(start->token != cpu->token || slot >= cpu->nr_slots ||
		     pmc_is_too_long(cpu, start)))
		return pmc_hooked_end_in_full(link, flags);
	pmc_hooked_pop(cpu, link, of_function);
	pmc_record_unbroken(cpu, cpu->parts + slot * cpu->block_size, start);
	pmc_unmask_interrupts(flags);
}

#endif
