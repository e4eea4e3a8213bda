// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reading the parts of a pass's counts. A CPU copies its rows in the interrupt in which it copies the
 * rest. A row that has no place in the readout is first moved to PMC_OWNER_OTHER, so none is lost.
 */
#include <linux/mm.h>
#include <linux/slab.h>

#include "pass/pool.h"
#include "session/parts.h"

/* Rows that an armed CPU may add between the making of room and its interrupt. */
#define SLACK 256U

static u32 room_for(const struct pmc_rows *rows, bool growing)
{
	return min(READ_ONCE(rows->length) + (growing ? SLACK : 0), rows->capacity);
}

void pmc_parts_reserve(struct pmc_part_readout *out, struct pmc_pass_state *pass,
		       struct pmc_results *results)
{
	u64 owners = pass->split_of_programs.owners.length;
	u64 calls = pass->split_of_programs.calls.length;
	u32 turns = pass->layout.nr_turns;
	unsigned int n;

	if (!pass->by)
		return;
	for_each_cpu(n, pass->cpus) {
		const struct pmc_split *split = &per_cpu_ptr(pass->shares, n)->split;
		bool armed = cpumask_test_cpu(n, pass->armed);

		owners += room_for(&split->owners, armed);
		calls += room_for(&split->calls, armed);
	}
	out->summary = (struct pmc_parts_summary){ pass->by, pass->max_parts, pass->target };
	/* More could not be allocated. */
	out->owner_room = min_t(u64, owners, INT_MAX / sizeof(*out->owners) / turns) * turns;
	out->call_size = sizeof(struct pmc_taken_calls) + pass->layout.block_size;
	out->call_room = min_t(u64, calls, INT_MAX / out->call_size);
	pmc_results_reserve(results, sizeof(out->summary));
	pmc_results_reserve(results, out->owner_room * sizeof(*out->owners));
}

int pmc_parts_make_room(struct pmc_part_readout *out)
{
	out->owners = pmc_alloc(out->owner_room * sizeof(*out->owners));
	out->calls = pmc_alloc((size_t)out->call_room * out->call_size);
	return out->owners && out->calls ? 0 : -ENOMEM;
}

static void copy_owner(struct pmc_owner_counts *to, const struct pmc_owner_row *row, enum pmc_by by)
{
	bool is_idle = row->head.key[0] == PMC_OWNER_ID_IDLE && !row->head.key[1];

	if (by != PMC_BY_COMM || is_idle) {
		to->id = row->head.key[0];
		to->born_ns = row->head.key[1];
	}
	to->named_ns = row->named_ns;
	memcpy(to->name, row->name, strnlen((const char *)row->name, sizeof(to->name)));
}

/* Returns the index of the first among the readout's. Those beyond its room are not there. */
static u32 collect_owners(struct pmc_part_readout *out, struct pmc_pass_state *pass,
			  struct pmc_split *split, struct pmc_share *share)
{
	u32 turns = pass->layout.nr_turns, counters = pass->layout.most_counters;
	u32 length = split->owners.length * turns,
	    first = atomic_fetch_add(length, &out->nr_owners);

	for (u32 n = 0; n < length; n++) {
		struct pmc_owner_row *row = pmc_rows_at(&split->owners, n / turns);
		u32 at = n % turns * counters;

		if (first + n < out->owner_room) {
			struct pmc_owner_counts *to = &out->owners[first + n];

			to->cpu = share ? share->result.cpu : U32_MAX;
			to->turn = n % turns;
			copy_owner(to, row, pass->by);
			memcpy(to->counts, row->counts + at, counters * sizeof(u64));
			continue;
		}
		split->flags |= PMC_PARTS_FULL;
		for (u32 i = at; share && i < at + counters; i++) {
			share->counts[i] += row->counts[i];
			row->counts[i] = 0;
		}
	}
	return first;
}

static void move_block(const struct pmc_layout *layout, void *to_block, void *from_block)
{
	for (u32 program = 0; program < layout->nr_programs; program++) {
		struct pmc_part *from = pmc_part_at(layout, from_block, 0, program);
		struct pmc_part *to = pmc_part_at(layout, to_block, 0, program);

		to->calls += from->calls;
		to->units += from->units;
		to->passed += from->passed;
		for (u32 i = 0; i < PMC_CALL_KINDS; i++)
			to->inner[i] += from->inner[i];
		for (u32 i = 0; i < layout->parts[program].nr_counts; i++) {
			const struct pmc_tally *tally = &from->counts[i];

			to->counts[i].sum += tally->sum;
			if (tally->span)
				pmc_tally_widen(&to->counts[i], tally->min,
						tally->min + tally->span - 1);
		}
	}
	memset(from_block, 0, layout->block_size);
}

/* Returns NULL if @row has no place. */
static struct pmc_taken_calls *place_calls(struct pmc_part_readout *out, struct pmc_split *split,
					   const struct pmc_calls_row *row, u32 region,
					   u32 first_owner, u32 turns)
{
	u32 owner = row->head.key[0] >> 32, n;
	struct pmc_taken_calls *to;

	if (owner >= PMC_OWNER_FIRST) {
		owner = first_owner + (owner / split->owners.size - 1) * turns;
		if (owner >= out->owner_room)
			return NULL;
		owner += PMC_OWNER_FIRST;
	}
	n = region < out->nr_regions ? atomic_fetch_inc(&out->nr_calls) : U32_MAX;
	if (n >= out->call_room)
		return NULL;
	to = pmc_parts_calls(out, n);
	to->region = region;
	to->owner = owner;
	return to;
}

static void collect_calls(struct pmc_part_readout *out, struct pmc_pass_state *pass,
			  struct pmc_split *split, u32 first_owner, bool reset)
{
	size_t size = pass->layout.block_size;

	for (u32 n = 0; n < split->calls.length; n++) {
		struct pmc_calls_row *row = pmc_rows_at(&split->calls, n);
		struct pmc_share *share = per_cpu_ptr(pass->shares, row->head.key[1]);
		u32 number = row->head.key[0];
		struct pmc_slot *slot = &pass->pool->slots[number];
		u32 region = READ_ONCE(slot->place) - 1;
		/* Those are never reset, and belong to nobody. */
		bool is_empty = slot->kind & PMC_REGION_EMPTY;
		struct pmc_taken_calls *to =
			is_empty ? NULL :
				   place_calls(out, split, row, region, first_owner,
					       pass->layout.nr_turns);

		if (to) {
			to->row = share->row;
			memcpy(to->block, row->block, size);
		} else if (reset || region < out->nr_regions) {
			move_block(&pass->layout, share->blocks + number * size, row->block);
			split->flags |= is_empty ? 0 : PMC_PARTS_FULL;
		}
	}
}

/*
 * On @share's CPU if that is armed, and before its own counts are copied. With no @share, this takes
 * what was collected from threads, before any CPU does.
 */
void pmc_parts_collect(struct pmc_part_readout *out, struct pmc_pass_state *pass,
		       struct pmc_share *share, bool reset)
{
	struct pmc_split *split = share ? &share->split : &pass->split_of_programs;

	collect_calls(out, pass, split, collect_owners(out, pass, split, share), reset);
	atomic_or(split->flags, (atomic_t *)&out->summary.flags);
	if (reset)
		pmc_split_clear(split);
}

int pmc_parts_deliver(const struct pmc_part_readout *out, struct pmc_results *results)
{
	if (!out->summary.by)
		return 0;
	return pmc_results_add(results, PMC_RESULT_PARTS, &out->summary, sizeof(out->summary)) ?:
		       pmc_results_add(results, PMC_RESULT_OWNERS, out->owners,
				       pmc_parts_nr_owners(out) * sizeof(*out->owners));
}

void pmc_part_readout_free(struct pmc_part_readout *out)
{
	kvfree(out->owners);
	kvfree(out->calls);
}
