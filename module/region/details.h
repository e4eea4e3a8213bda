/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the two ends of a call add to a CPU's store. Call with interrupts off, and not in an NMI. */
#ifndef PMC_REGION_DETAILS_H
#define PMC_REGION_DETAILS_H

#include <linux/hardirq.h>
#include <pmcctl/thread.h>

#include "pass/cpu.h"
#include "pass/details.h"
#include "region/region.h"

/* Below a task's, so the kernel's calls start paths of their own inside a program's. */
#define PMC_CONTEXT_PROGRAM (-1)

static __always_inline s32 pmc_kernel_context(void)
{
	return irq_count() & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET);
}

void pmc_details_open(struct pmc_cpu *cpu, struct pmc_region *region,
		      const struct pmc_start *start);
u32 pmc_details_of_call(struct pmc_cpu *cpu, u32 slot, const struct pmc_start *start);
void pmc_details_record_parts(struct pmc_cpu *cpu, u32 slot, const struct pmc_start *start,
			      u32 programs, u64 units, const u64 *counts);
void pmc_details_forget(struct pmc_cpu *cpu, const struct pmc_start *start);

/* All of the next row but its counts. */
static __always_inline void pmc_details_head_row(struct pmc_store *store, u32 slot, u32 programs,
						 u64 units)
{
	struct pmc_call_row *row = (struct pmc_call_row *)store->next_row;

	row->units = units;
	row->region = slot;
	row->programs = programs;
	row->tid = current->pid;
	row->pid = current->tgid;
	row->time = pmc_ticks();
}

/* So that the self counts of the running thread's own calls can leave this one out. */
static __always_inline u64 *pmc_details_for_thread(const struct pmc_cpu *cpu, u32 flags)
{
	if (!(flags & PMC_DETAIL_TREE) || !cpu->page)
		return NULL;
	cpu->page->in_kernel.calls++;
	return cpu->page->in_kernel.counts;
}

#endif
