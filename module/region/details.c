// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which details a call gets, and putting it on its path, where that is not plain. */
#include <linux/sched/task_stack.h>

#include "region/details.h"
#include "pass/pool.h"

void pmc_details_open(struct pmc_cpu *cpu, struct pmc_region *region, const struct pmc_start *start)
{
	struct pmc_origin origin = { 0, (uintptr_t)start, current_stack_pointer,
				     pmc_kernel_context() };
	struct pmc_pool *pool = cpu->pass->pool;
	bool given = region == &pmc_region_in_mark, by_site = given && start->key & PMC_SITE_KEY;

	origin.key = given ? (u32)start->key : pmc_pool_slot_of(pool, region);
	if (!by_site && origin.key >= pool->nr_slots)
		return;
	if (given && !by_site) {
		origin.context = PMC_CONTEXT_PROGRAM;
		origin.mark = start->user_mark;
		origin.stack_pointer = task_pt_regs(current)->sp;
	}
	if (pmc_has_stack(cpu->store) || pmc_stack_take(cpu->pass, cpu->store))
		pmc_store_open(cpu->store, origin);
}

/* A site's path is that of the first region that ends a call from it. */
static bool is_of_site(struct pmc_pass_state *pass, const struct pmc_frame *frame, u32 slot)
{
	u32 *named = &pass->site_slots[frame->on.path];

	if (!(frame->on.key & PMC_SITE_KEY) || pass->pool->slots[slot].for_programs)
		return false;
	return (READ_ONCE(*named) ?: cmpxchg(named, 0, slot + 1) ?: slot + 1) == slot + 1;
}

/* Makes the frame of a call that is ending the top one, if it has one. */
static bool find_frame(struct pmc_cpu *cpu, u32 slot, const struct pmc_start *start)
{
	bool of_program = cpu->pass->pool->slots[slot].for_programs;
	struct pmc_store *store = cpu->store;

	if (!pmc_store_unwind(store, of_program ? start->user_mark : (uintptr_t)start))
		return false;
	if (store->top->on.key == slot || is_of_site(cpu->pass, store->top, slot))
		return true;
	pmc_store_abandon(store);
	return false;
}

/* Returns the flags for pmc_store_enter(), and counts the call as missing from the other details. */
u32 pmc_details_of_call(struct pmc_cpu *cpu, u32 slot, const struct pmc_start *start)
{
	u32 flags = cpu->details;

	if (flags & PMC_DETAIL_CALLS && !pmc_store_has_room(cpu->store)) {
		cpu->store->ring->missing++;
		flags &= ~PMC_DETAIL_CALLS;
	}
	if (!(flags & PMC_DETAIL_TREE))
		return flags;
	if (find_frame(cpu, slot, start))
		return flags | (cpu->store->top->children ? PMC_WITH_CHILDREN : 0);
	atomic64_inc(&cpu->pass->pool->slots[slot].unplaced);
	return flags & ~PMC_DETAIL_TREE;
}

static void add_moves(const struct pmc_cpu *cpu, u32 programs)
{
	const struct pmc_part_layout *parts = cpu->pass->layout.parts;

	for (u32 n = 0; n < cpu->pass->layout.nr_programs; n++) {
		if (n == cpu->program)
			continue;
		if (programs & BIT(n))
			pmc_store_add_move(cpu->store, n);
		if (cpu->details & PMC_DETAIL_TIME)
			pmc_store_move_time(cpu->store, parts[n].first_count + parts[n].nr_counters,
					    cpu->first_count + cpu->nr_counters);
	}
}

/* The row and the path of a call that ran under @programs, a bit for each. Its parts have their bins. */
void pmc_details_record_parts(struct pmc_cpu *cpu, u32 slot, const struct pmc_start *start,
			      u32 programs, u64 units, const u64 *counts)
{
	u32 flags = pmc_details_of_call(cpu, slot, start) & ~PMC_DETAIL_HISTOGRAM;
	u64 *for_thread = pmc_details_for_thread(cpu, flags);
	struct pmc_store *store = cpu->store;
	struct pmc_entry entry;

	if (flags & PMC_DETAIL_TREE)
		add_moves(cpu, programs);
	entry = pmc_store_enter(store, flags, slot, cpu->program, 0);
	for (u32 i = 0; i < store->shape.width; i++) {
		u64 self = pmc_entry_add(&entry, flags, i, counts[i]);

		if (for_thread)
			for_thread[i] += self;
	}
	if (flags & PMC_DETAIL_CALLS) {
		pmc_details_head_row(store, slot, programs, units);
		pmc_store_commit_row(store);
	}
}

/* A call that is dropped may still have its frame. A program's goes when it is found stale. */
void pmc_details_forget(struct pmc_cpu *cpu, const struct pmc_start *start)
{
	if (pmc_store_unwind(cpu->store, (uintptr_t)start))
		pmc_store_abandon(cpu->store);
}
