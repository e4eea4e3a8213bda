// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A thread's store: setting it up, and whatever is not plain about a call's details. */
#include "lib/region/details.h"

void pmc_details_start(void)
{
	struct pmc_thread_page *page = pmc_self.page;
	char *memory = (char *)page + (size_t)PMC_THREAD_PAGES * PMC_THREAD_PAGE_SIZE;
	uint64_t size = pmc_store_lay_out(&pmc_self.store, &page->details, memory);

	pmc_self.end = pmc_end_function_for(page->details.flags);
	for (uint64_t at = 0; page->details.flags && at < size; at += PMC_THREAD_PAGE_SIZE)
		(void)ONCE(memory[at]);
}

/* The kernel's regions that have run since the last look are children of the top call. */
static void add_kernel_calls(void)
{
	struct pmc_thread_page *page = pmc_self.page;
	struct pmc_frame *top = pmc_self.store.top;
	uint64_t calls = ONCE(page->in_kernel.calls);

	if (calls == page->seen.calls)
		return;
	top->children += calls - page->seen.calls;
	page->seen.calls = calls;
	for (uint32_t i = 0; i < pmc_self.store.shape.width; i++) {
		uint64_t now = ONCE(page->in_kernel.counts[i]);

		top->inner[i] += now - page->seen.counts[i];
		page->seen.counts[i] = now;
	}
}

void pmc_details_open(struct pmc_region *region, union pmc_open_call *own)
{
	uint32_t offset = pmc_latest_row_of(pmc_self.page, region);
	const struct pmc_thread_row *row =
		offset ? pmc_row_at(pmc_self.page, offset) : pmc_first_row(region);

	add_kernel_calls();
	if (row)
		pmc_store_open(&pmc_self.store, pmc_origin_of(row, own));
}

uint32_t pmc_details_of_call(struct pmc_thread_row *row, const union pmc_open_call *own)
{
	struct pmc_store *store = &pmc_self.store;
	uint32_t flags = store->shape.flags;

	if (flags & PMC_DETAIL_CALLS && !pmc_store_has_room(store)) {
		store->ring->missing++;
		flags &= ~PMC_DETAIL_CALLS;
	}
	if (!(flags & PMC_DETAIL_TREE))
		return flags;
	add_kernel_calls();
	if (pmc_store_unwind(store, (uintptr_t)own)) {
		if (store->top->on.key == row->key)
			return flags | (store->top->children ? PMC_WITH_CHILDREN : 0);
		pmc_store_abandon(store);
	}
	row->unplaced++;
	return flags & ~PMC_DETAIL_TREE;
}

static void add_moves(uint32_t last, uint32_t programs)
{
	const struct pmc_thread_page *page = pmc_self.page;

	for (uint32_t n = 0; n < page->nr_programs; n++) {
		if (n == last)
			continue;
		if (programs >> n & 1)
			pmc_store_add_move(&pmc_self.store, n);
		if (page->details.flags & PMC_DETAIL_TIME)
			pmc_store_move_time(&pmc_self.store, page->programs[n].end_count - 1,
					    page->programs[last].end_count - 1);
	}
}

void pmc_details_record_parts(struct pmc_thread_row *row, const struct pmc_ended_call *ending,
			      uint32_t programs, const uint64_t *counts)
{
	uint32_t flags = pmc_details_of_call(row, ending->call) & ~PMC_DETAIL_HISTOGRAM;
	struct pmc_store *store = &pmc_self.store;
	struct pmc_entry entry;

	if (flags & PMC_DETAIL_TREE)
		add_moves(row->program, programs);
	entry = pmc_store_enter(store, flags, row->key, row->program, 0);
	for (uint32_t i = 0; i < store->shape.width; i++)
		pmc_entry_add(&entry, flags, i, counts[i]);
	if (flags & PMC_DETAIL_CALLS) {
		pmc_details_head_row(row, programs, ending->units);
		pmc_store_commit_row(store);
	}
}

void pmc_details_forget(const union pmc_open_call *own)
{
	if (pmc_self.store.shape.flags & PMC_DETAIL_TREE &&
	    pmc_store_unwind(&pmc_self.store, (uintptr_t)own))
		pmc_store_abandon(&pmc_self.store);
}
