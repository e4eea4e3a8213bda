// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The stores of a pass that keeps details of calls, and the stacks of its tasks' open calls. */
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "pass/details.h"

size_t pmc_store_size(const struct pmc_store_shape *shape)
{
	struct pmc_store store;

	return pmc_store_lay_out(&store, shape, NULL);
}

static int make_store(struct pmc_pass_state *pass, struct pmc_store *store)
{
	size_t size = pmc_store_size(&pass->details);
	/* Contiguous memory would be rounded up to a power of two. */
	void *memory =
		__vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN | __GFP_NORETRY);

	if (!memory)
		return -ENOMEM;
	pass->memory += size;
	pmc_store_lay_out(store, &pass->details, memory);
	store->ring->limit = pass->details.max_rows;
	return 0;
}

static u32 nr_stacks(const struct pmc_pass_state *pass)
{
	return pass->max_calls + num_possible_cpus();
}

static u32 stack_size(const struct pmc_pass_state *pass)
{
	return (PMC_MAX_DEPTH + 1) * (sizeof(struct pmc_frame) + pass->details.width * sizeof(u64));
}

static size_t stacks_size(const struct pmc_pass_state *pass)
{
	if (!(pass->details.flags & PMC_DETAIL_TREE))
		return 0;
	return pmc_table_size(nr_stacks(pass), stack_size(pass));
}

/* A store for each CPU and one for programs, and a read's copy of their rows. */
static int check_memory(struct pmc_pass_state *pass, struct pmc_failure *failure)
{
	u64 spare = (u64)si_mem_available() / 2 * PAGE_SIZE, stores = 1, store_size, rows, needed;
	struct pmc_store store;
	unsigned int n;

	for_each_cpu_and(n, pass->cpus, cpu_online_mask)
		stores++;
	store_size = pmc_store_lay_out(&store, &pass->details, NULL);
	rows = stores * pass->details.max_rows * store.row_size;
	needed = stores * store_size + rows + stacks_size(pass);
	/* Each is one allocation. */
	if (max(rows, store_size) > INT_MAX)
		spare = min_t(u64, spare, needed / DIV_ROUND_UP(max(rows, store_size), INT_MAX));
	if (needed <= spare)
		return 0;
	failure->value = needed;
	failure->index = spare / SZ_1M;
	return pmc_fail(failure, -ENOMEM, PMC_REASON_MEMORY);
}

/* Before any CPU is armed, so that a request for too much is refused with nothing touched. */
int pmc_details_prepare(struct pmc_pass_state *pass, struct pmc_failure *failure)
{
	u32 flags = pass->details.flags;
	void *stacks;
	int error;

	if (!flags)
		return 0;
	if (flags & (PMC_DETAIL_TIME | PMC_DETAIL_CALLS) && !pass->details.ns_per_tick)
		return pmc_fail(failure, -EOPNOTSUPP, PMC_REASON_NO_CLOCK);
	error = check_memory(pass, failure) ?: make_store(pass, &pass->of_programs);
	if (error || !(flags & PMC_DETAIL_TREE))
		return error;
	pass->site_slots = pmc_pass_alloc(pass, (BIT(pass->details.path_bits) + 1) * sizeof(u32));
	stacks = pass->site_slots ? pmc_pass_alloc(pass, stacks_size(pass)) : NULL;
	if (!stacks)
		return -ENOMEM;
	pmc_table_init(&pass->stacks, stacks, nr_stacks(pass), stack_size(pass));
	return 0;
}

int pmc_details_add_cpu(struct pmc_pass_state *pass, struct pmc_share *share)
{
	struct pmc_store *store = &share->store;

	if (!pass->details.flags || store->ring)
		return 0;
	if (make_store(pass, store))
		return -ENOMEM;
	/* A call may end on another CPU, so paths have the same numbers on all. */
	store->path_keys = pass->of_programs.path_keys;
	pmc_stack_use(store, NULL, NULL);
	return 0;
}

void pmc_details_free(struct pmc_pass_state *pass)
{
	unsigned int n;

	for_each_possible_cpu(n)
		kvfree(per_cpu_ptr(pass->shares, n)->store.bins);
	kvfree(pass->of_programs.bins);
	kvfree(pass->site_slots);
}

/* Takes NULL for no stack. */
void pmc_stack_use(struct pmc_store *store, struct pmc_frame *bottom, struct pmc_frame *top)
{
	/* Nothing writes to a stack that is both empty and full. */
	static struct pmc_frame none;

	store->bottom = bottom ?: &none;
	store->top = top ?: &none;
	store->last = bottom ? (void *)bottom + PMC_MAX_DEPTH * store->frame_size : &none;
}

/* A CPU keeps its stack until a task is switched out with calls on it. */
bool pmc_stack_take(struct pmc_pass_state *pass, struct pmc_store *store)
{
	/* Nothing looks for this key. */
	int slot = pmc_table_add(&pass->stacks, current);
	struct pmc_frame *bottom;

	if (slot < 0)
		return false;
	bottom = pmc_table_value(&pass->stacks, slot);
	pmc_stack_use(store, bottom, bottom);
	return true;
}

void pmc_stack_free(struct pmc_pass_state *pass, struct pmc_frame *bottom, struct pmc_frame *top)
{
	if (top != bottom)
		memset(bottom, 0, (void *)top - (void *)bottom + pass->of_programs.frame_size);
	pmc_table_remove(&pass->stacks, pmc_table_slot(&pass->stacks, bottom));
}
