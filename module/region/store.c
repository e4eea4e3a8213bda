// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The store of a thread that uses rdpmc: making it, and adding what is new in it to the pass's store
 * for programs. As with its rows, each value is read once, and each index is checked.
 */
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "pass/details.h"
#include "region/area.h"
#include "pass/pool.h"

/* A thread's empty calls take rows too. */
#define ROWS_OF_EMPTY_CALLS 32

/* Bytes, by the stores of all threads. */
static atomic_long_t claimed;

struct pmc_store_shape pmc_thread_store_shape(const struct pmc_pass_state *pass)
{
	struct pmc_store_shape shape = pass->details;

	if (shape.max_rows)
		shape.max_rows += ROWS_OF_EMPTY_CALLS;
	return shape;
}

/* Bins and paths are nothing but counts that grow. */
static size_t counts_size(const struct pmc_store *store)
{
	return (void *)store->path_keys - (void *)store->bins;
}

/* Threads may come all at once, so each claims its memory first. Together they get a quarter. */
static bool claim_memory(struct pmc_thread_store *own, const struct pmc_store_shape *shape)
{
	struct pmc_store store;

	own->cost = pmc_store_lay_out(&store, shape, NULL);
	own->cost += counts_size(&store);
	return atomic_long_add_return(own->cost, &claimed) / PAGE_SIZE <= si_mem_available() / 3;
}

/* Free it after a failure too. */
int pmc_thread_store_make(struct pmc_thread_store *own, const struct pmc_store_shape *shape)
{
	size_t size = PAGE_ALIGN(pmc_store_size(shape));

	if (!shape->flags)
		return 0;
	if (!claim_memory(own, shape))
		return -ENOMEM;
	own->memory = __vmalloc(size, PMC_GFP_MAPPED | __GFP_ZERO | __GFP_NOWARN | __GFP_NORETRY);
	if (!own->memory)
		return -ENOMEM;
	own->size = size;
	pmc_store_lay_out(&own->parts, shape, own->memory);
	own->parts.ring->limit = shape->max_rows;
	own->collected = pmc_alloc(counts_size(&own->parts));
	own->slots = pmc_alloc(shape->nr_keys * sizeof(*own->slots));
	own->pid = current->tgid;
	own->tid = current->pid;
	return own->collected && own->slots ? 0 : -ENOMEM;
}

void pmc_thread_store_free(struct pmc_thread_store *own)
{
	vfree(own->memory);
	kvfree(own->collected);
	kvfree(own->slots);
	atomic_long_sub(own->cost, &claimed);
}

/* Returns 1 + the slot, or 0 for a key that is no region's. */
static u32 slot_of(const struct pmc_thread_store *own, u32 key)
{
	u32 nr_keys = own->parts.shape.nr_keys;

	return key < nr_keys ? own->slots[array_index_nospec(key, nr_keys)] : 0;
}

static void add_news(const struct pmc_thread_store *own, u64 *to, const u64 *from, size_t count)
{
	u64 *collected = own->collected + (from - own->parts.bins);

	for (size_t i = 0; i < count; i++) {
		u64 now = READ_ONCE(from[i]);

		if (now > collected[i] && now < PMC_IMPOSSIBLE_SUM)
			to[i] += pmc_news(&collected[i], now);
	}
}

static void collect_bins(const struct pmc_thread_store *own, struct pmc_store *to)
{
	size_t count = to->bins_per_key;

	for (u32 key = 0; count && key < to->shape.nr_keys; key++) {
		if (own->slots[key])
			add_news(own, to->bins + (own->slots[key] - 1) * count,
				 own->parts.bins + key * count, count);
		cond_resched();
	}
}

/*
 * Gives the pass's number for one of the thread's paths, or 0. If that is for lack of room, *@slot is
 * as from slot_of(). Otherwise the path has a region that the next collection will know, or none.
 */
static u32 translate(const struct pmc_thread_store *own, struct pmc_store *to, u32 path, u32 *slot)
{
	u32 slots[PMC_MAX_DEPTH], depth = 0, nr_paths = BIT(to->shape.path_bits);

	while (path) {
		u64 key;

		if (depth == PMC_MAX_DEPTH || path > nr_paths)
			return 0;
		key = READ_ONCE(own->parts.path_keys[array_index_nospec(path, nr_paths + 1)]) - 1;
		slots[depth] = slot_of(own, (u32)key);
		if (!slots[depth++])
			return 0;
		path = key >> 32;
	}
	*slot = slots[0];
	while (depth--) {
		path = pmc_store_find_path(to, path, slots[depth] - 1);
		if (!path)
			break;
	}
	return path;
}

static void collect_path_counts(struct pmc_pass_state *pass, const struct pmc_thread_store *own)
{
	struct pmc_store *to = &pass->of_programs;
	const size_t skipped = offsetof(struct pmc_path_counts, ended);

	for (u32 n = 1; to->shape.flags & PMC_DETAIL_TREE && n <= BIT(to->shape.path_bits); n++) {
		u32 slot = 0,
		    path = READ_ONCE(own->parts.path_keys[n]) ? translate(own, to, n, &slot) : 0;

		if (path)
			add_news(own, (void *)pmc_store_path(to, path) + skipped,
				 (void *)pmc_store_path(&own->parts, n) + skipped,
				 (to->path_size - skipped) / sizeof(u64));
		else if (slot)
			atomic64_inc(&pass->pool->slots[slot - 1].unplaced);
		cond_resched();
	}
}

static void collect_row(struct pmc_pass_state *pass, const struct pmc_thread_store *own,
			const struct pmc_call_row *from)
{
	struct pmc_store *to = &pass->of_programs;
	u32 slot = slot_of(own, READ_ONCE(from->region));
	struct pmc_call_row *row = (struct pmc_call_row *)to->next_row;

	if (!slot || pass->pool->slots[slot - 1].kind & PMC_REGION_EMPTY)
		return;
	if (!pmc_store_has_room(to)) {
		to->ring->missing++;
		return;
	}
	memcpy(row, from, to->row_size);
	row->region = slot - 1;
	row->pid = own->pid;
	row->tid = own->tid;
	pmc_store_commit_row(to);
}

/* @written is as it was before the thread's rows were collected, which gave the keys their slots. */
void pmc_thread_store_collect(struct pmc_pass_state *pass, struct pmc_thread_store *own,
			      u64 written)
{
	const struct pmc_store *from = &own->parts;
	u32 capacity = from->shape.max_rows;
	u64 missing;

	collect_bins(own, &pass->of_programs);
	collect_path_counts(pass, own);
	if (!capacity)
		return;
	for (written = min(written, own->taken + capacity); own->taken < written; own->taken++) {
		collect_row(pass, own, (void *)from->rows + own->taken % capacity * from->row_size);
		cond_resched();
	}
	/* The thread may use those rows again on seeing this. */
	smp_store_release(&from->ring->limit, own->taken + capacity);
	missing = READ_ONCE(from->ring->missing);
	if (missing < PMC_IMPOSSIBLE_CALLS)
		pass->of_programs.ring->missing += pmc_news(&own->missing, missing);
}
