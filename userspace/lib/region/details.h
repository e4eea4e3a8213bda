/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the two ends of a call add to the thread's store. */
#ifndef PMC_LIB_REGION_DETAILS_H
#define PMC_LIB_REGION_DETAILS_H

#include "lib/region/region.h"

#pragma GCC visibility push(hidden)

/* Finds the parts of a new area's store, and touches them, so that no later call has to. */
void pmc_details_start(void);
/* Puts a call on its path, whatever has happened since the last. */
void pmc_details_open(struct pmc_region *region, union pmc_open_call *own);
/* Returns the flags for pmc_store_enter(), and counts the call as missing from the other details. */
uint32_t pmc_details_of_call(struct pmc_thread_row *row, const union pmc_open_call *own);
/* The row and the path of a call that ran under @programs, a bit for each. Its parts have their bins. */
void pmc_details_record_parts(struct pmc_thread_row *row, const struct pmc_ended_call *ending,
			      uint32_t programs, const uint64_t *counts);
/* For a call that is not recorded, which may still have its frame. */
void pmc_details_forget(const union pmc_open_call *own);

#pragma GCC visibility pop

/* Whether the module has recorded calls of the kernel's that the top call has yet to hear of. */
static inline ALWAYS_INLINE bool pmc_kernel_has_news(const struct pmc_thread_page *page)
{
	return page->in_kernel.calls != page->seen.calls;
}

static inline ALWAYS_INLINE struct pmc_origin pmc_origin_of(const struct pmc_thread_row *row,
							    const union pmc_open_call *own)
{
	uintptr_t stack_pointer = 0;

#ifdef __x86_64__
	asm("movq %%rsp, %0" : "=r"(stack_pointer));
#endif
	return (struct pmc_origin){ row->key, (uintptr_t)own, stack_pointer };
}

/* All of the next row but its counts. The module knows the process and the thread. */
static inline ALWAYS_INLINE void pmc_details_head_row(const struct pmc_thread_row *row,
						      uint32_t programs, uint64_t units)
{
	struct pmc_call_row *single = (struct pmc_call_row *)pmc_self.store.next_row;

	single->units = units;
	single->region = row->key;
	single->cpu = row->place.cpu;
	single->programs = programs;
	single->time = pmc_ticks();
}

#endif
