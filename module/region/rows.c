// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Collecting the rows of a thread's area. The thread may be writing them meanwhile, and may write
 * anything: each value is read once, and each index is checked. They go to slots of their own, whose
 * statistics no CPU writes.
 */
#include <linux/mm.h>
#include <linux/nospec.h>

#include "region/area.h"
#include "pass/pool.h"

#define MOST_TRIES 100

struct reading {
	u64 calls;
	u64 sums[PMC_THREAD_POSITIONS + 1];
};

/* Fails if calls end too fast for the sums to be read between two. */
static bool read_sums(struct reading *reading, const struct pmc_thread_row *row, u32 nr_counts)
{
	/* Pairs with the thread's raising it last. */
	reading->calls = smp_load_acquire(&row->calls);
	for (u32 i = 0; i < nr_counts; i++)
		reading->sums[i] = READ_ONCE(row->counts[i].sums[reading->calls % 2]);
	/* The thread overwrites those sums only after it has raised the calls again. */
	smp_rmb();
	return READ_ONCE(row->calls) == reading->calls;
}

/* Returns 0 for a row that is to be ignored. */
static u64 ticket_for(struct pmc_pool *pool, const struct pmc_thread_row *row)
{
	u32 flags = READ_ONCE(row->flags);
	char name[PMC_NAME_SIZE];
	u32 sample;

	memcpy(name, row->name, sizeof(name));
	barrier();
	name[sizeof(name) - 1] = '\0';
	if (!flags)
		return *name ? pmc_pool_claim(pool, PMC_REGION_RDPMC, "user", name) : 0;
	sample = *name - '1';
	if (sample >= PMC_SAMPLES)
		return 0;
	sample = array_index_nospec(sample, PMC_SAMPLES);
	return pool->empty[flags & PMC_CALL_OUTER ? PMC_REGION_OUTER_OF_RDPMC : PMC_REGION_RDPMC]
			  [sample];
}

static u64 new_calls(u64 *collected, u64 now)
{
	return now < PMC_IMPOSSIBLE_CALLS ? pmc_news(collected, now) : 0;
}

static bool is_possible(const struct reading *reading, u32 nr_counts)
{
	for (u32 i = 0; i < nr_counts; i++)
		if (reading->sums[i] >= PMC_IMPOSSIBLE_SUM)
			return false;
	return reading->calls < PMC_IMPOSSIBLE_CALLS;
}

static void add_calls(struct pmc_part *part, u32 nr_counts, const struct pmc_thread_row *row,
		      struct pmc_collected *collected)
{
	struct reading reading;
	u64 units;

	/* After the last try, the sums may be out by the calls that ended during it. */
	for (int tries = 1; !read_sums(&reading, row, nr_counts) && tries < MOST_TRIES; tries++)
		cpu_relax();
	if (reading.calls <= collected->calls || !is_possible(&reading, nr_counts))
		return;
	part->calls += pmc_news(&collected->calls, reading.calls);
	units = READ_ONCE(row->units);
	part->units += units < PMC_IMPOSSIBLE_SUM ? pmc_news(&collected->units, units) : 0;
	for (u32 i = 0; i < PMC_CALL_KINDS; i++)
		part->inner[i] += new_calls(&collected->inner[i], READ_ONCE(row->inner[i]));
	for (u32 i = 0; i < nr_counts; i++) {
		u64 span = READ_ONCE(row->counts[i].span), least = READ_ONCE(row->counts[i].min);

		part->counts[i].sum += pmc_news(&collected->sums[i], reading.sums[i]);
		if (span && (least | span) < PMC_IMPOSSIBLE_SUM)
			pmc_tally_widen(&part->counts[i], least, least + span - 1);
	}
}

static void *block_for(struct pmc_area *area, u32 slot, unsigned int cpu)
{
	struct pmc_pass_state *pass = area->pass;
	struct pmc_split *split = &pass->split_of_programs;
	/* The thread's CPU may be changing it. */
	struct pmc_identity identity = data_race(area->thread.identity);
	u64 owner = READ_ONCE(area->thread.counted) ? PMC_OWNER_TARGET : PMC_OWNER_OTHER;

	if (READ_ONCE(area->thread.moved))
		split->flags |= PMC_PARTS_MOVED;
	if (owner == PMC_OWNER_TARGET && pmc_pass_has_owners(pass))
		owner = pmc_split_owner(split, &identity);
	return pmc_split_block(pass, split, owner, slot, cpu);
}

static void collect_row(struct pmc_area *area, const struct pmc_thread_row *row,
			struct pmc_collected *collected)
{
	u32 cpu = READ_ONCE(row->place.cpu), program = READ_ONCE(row->program), slot;
	struct pmc_pass_state *pass = area->pass;
	u32 key = READ_ONCE(row->key);
	struct pmc_pool *pool = pass->pool;
	u64 dropped;

	collected->ticket = collected->ticket ?: ticket_for(pool, row);
	if (!collected->ticket)
		return;
	slot = collected->ticket - pool->first_ticket;
	dropped = new_calls(&collected->dropped, READ_ONCE(row->dropped));
	if (slot == pool->nr_slots) {
		atomic64_add(dropped + new_calls(&collected->calls, READ_ONCE(row->calls)),
			     &pool->calls_without_slot);
		return;
	}
	atomic64_add(dropped, &pool->slots[slot].dropped);
	atomic64_add(new_calls(&collected->unplaced, READ_ONCE(row->unplaced)),
		     &pool->slots[slot].unplaced);
	if (key < area->store.parts.shape.nr_keys)
		area->store.slots[array_index_nospec(key, area->store.parts.shape.nr_keys)] =
			slot + 1;
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu) || program >= pass->layout.nr_programs)
		return;
	cpu = array_index_nospec(cpu, nr_cpu_ids);
	program = array_index_nospec(program, PMC_MAX_CORE_TYPES);
	if (READ_ONCE(per_cpu_ptr(pass->shares, cpu)->blocks) &&
	    READ_ONCE(row->calls) > collected->calls)
		add_calls(pmc_part_at(&pass->layout, block_for(area, slot, cpu), 0, program),
			  pass->layout.parts[program].nr_counts, row, collected);
}

void pmc_rows_collect(struct pmc_area *area)
{
	const struct pmc_thread_page *page = area->thread.page;
	/* Pairs with the thread's raising it when a single call is whole. */
	u64 written = area->store.size ? smp_load_acquire(&area->store.parts.ring->written) : 0;
	/* Pairs with the thread's raising it when a row is whole. */
	u32 nr_rows = min_t(u32, smp_load_acquire(&page->nr_rows), PMC_THREAD_ROWS);

	for (u32 n = 0; n < nr_rows; n++) {
		struct pmc_area_page *entry =
			xa_load(&area->pages, PMC_THREAD_FIRST_ROW + n / PMC_THREAD_ROWS_PER_PAGE);
		const struct pmc_thread_row *rows;

		if (!entry)
			break;
		rows = page_address(entry->page);
		collect_row(area, &rows[n % PMC_THREAD_ROWS_PER_PAGE],
			    &entry->rows[n % PMC_THREAD_ROWS_PER_PAGE]);
		cond_resched();
	}
	WRITE_ONCE(area->thread.moved, false);
	atomic64_add(new_calls(&area->calls_without_row, READ_ONCE(page->calls_without_row)),
		     &area->pass->pool->calls_without_slot);
	if (area->store.size)
		pmc_thread_store_collect(area->pass, &area->store, written);
}
