// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The rows that hold the parts of a CPU's counts. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "pass/pool.h"

/* A task chooses its own name, and so could make a search as long as it likes. */
#define MOST_PROBINGS 128

static int make_rows(struct pmc_pass_state *pass, struct pmc_rows *rows, u32 size)
{
	/* At most half full. */
	unsigned int bits = order_base_2(2 * pass->max_parts);
	size_t index_size = sizeof(u32) << bits;

	if (rows->index)
		return 0;
	rows->index = pmc_pass_alloc(pass, index_size + (pass->max_parts + 1UL) * size);
	if (!rows->index)
		return -ENOMEM;
	rows->rows = (void *)rows->index + index_size;
	rows->shift = BITS_PER_LONG - bits;
	rows->size = size;
	rows->capacity = pass->max_parts;
	return 0;
}

int pmc_split_add_owners(struct pmc_pass_state *pass, struct pmc_split *split)
{
	u32 counts = pass->layout.nr_turns * pass->layout.most_counters;

	if (!pmc_pass_has_owners(pass))
		return 0;
	return make_rows(pass, &split->owners, sizeof(struct pmc_owner_row) + counts * sizeof(u64));
}

int pmc_split_add_calls(struct pmc_pass_state *pass, struct pmc_split *split)
{
	if (!pass->by)
		return 0;
	return make_rows(pass, &split->calls,
			 sizeof(struct pmc_calls_row) + pass->layout.block_size);
}

void pmc_split_free(struct pmc_split *split)
{
	kvfree(split->owners.index);
	kvfree(split->calls.index);
}

static void clear_rows(struct pmc_rows *rows)
{
	for (; rows->length; rows->length--) {
		struct pmc_row *row = pmc_rows_at(rows, rows->length - 1);

		rows->index[row->at] = 0;
		memset(row, 0, rows->size);
	}
}

void pmc_split_clear(struct pmc_split *split)
{
	clear_rows(&split->owners);
	clear_rows(&split->calls);
	split->flags = 0;
}

/* @mixed is as for pmc_rows_guess(). */
static void *find_or_add(struct pmc_split *split, struct pmc_rows *rows, u64 first, u64 second,
			 u64 mixed)
{
	u32 at = mixed * GOLDEN_RATIO_64 >> rows->shift;

	for (int tries = 0; tries < MOST_PROBINGS; tries++) {
		struct pmc_row *row = rows->rows + rows->index[at];

		if (!rows->index[at]) {
			if (rows->length == rows->capacity)
				break;
			row = pmc_rows_at(rows, rows->length);
			*row = (struct pmc_row){ { first, second }, at };
			rows->index[at] = (void *)row - rows->rows;
			WRITE_ONCE(rows->length, rows->length + 1);
		}
		if (row->key[0] == first && row->key[1] == second)
			return row;
		at = (at + 1) & U64_MAX >> rows->shift;
	}
	split->flags |= PMC_PARTS_FULL;
	return NULL;
}

u32 pmc_split_owner(struct pmc_split *split, const struct pmc_identity *identity)
{
	const u64 *key = identity->key;
	struct pmc_owner_row *row =
		find_or_add(split, &split->owners, key[0], key[1], key[0] + key[1]);

	if (!row)
		return PMC_OWNER_OTHER;
	if (!row->named_ns || row->name[0] != identity->name[0] ||
	    row->name[1] != identity->name[1]) {
		row->name[0] = identity->name[0];
		row->name[1] = identity->name[1];
		row->named_ns = ktime_get_mono_fast_ns();
	}
	return (void *)row - split->owners.rows;
}

void *pmc_split_block(struct pmc_pass_state *pass, struct pmc_split *split, u64 owner, u32 slot,
		      unsigned int cpu)
{
	bool of_programs = split == &pass->split_of_programs;
	u64 key = owner << 32 | slot;
	struct pmc_calls_row *row = NULL;

	if (pass->by && owner != PMC_OWNER_OTHER)
		row = find_or_add(split, &split->calls, key, cpu,
				  of_programs ? key + ((u64)cpu << 20) : key);
	if (!row)
		return per_cpu_ptr(pass->shares, cpu)->blocks + slot * pass->layout.block_size;
	if (!READ_ONCE(pass->pool->slots[slot].has_parts))
		WRITE_ONCE(pass->pool->slots[slot].has_parts, true);
	return row->block;
}
