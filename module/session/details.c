// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reading the details of calls. A CPU adds its bins and paths to the sums in the interrupt in which
 * it copies its statistics, so they agree. Of its rows it only notes how many there are: they do not
 * change, and are copied afterwards.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <asm/tsc.h>

#include "pass/details.h"
#include "pass/pool.h"
#include "session/details.h"

static u32 nr_paths(const struct pmc_pass_state *pass)
{
	return pass->details.flags & PMC_DETAIL_TREE ? BIT(pass->details.path_bits) : 0;
}

/* For as many rows as there can be. */
void pmc_details_reserve(struct pmc_detail_readout *out, struct pmc_pass_state *pass, u32 nr_cpus,
			 struct pmc_results *results)
{
	const struct pmc_store *store = &pass->of_programs;

	out->wanted = out->wanted && pass->details.flags;
	if (!out->wanted)
		return;
	out->bins_size = out->nr_regions * store->bins_per_key * sizeof(u64);
	out->paths_size = nr_paths(pass) * store->path_size;
	out->rows_size = (nr_cpus + 1ULL) * pass->details.max_rows * store->row_size;
	pmc_results_reserve(results, sizeof(out->summary));
	pmc_results_reserve(results, out->bins_size);
	pmc_results_reserve(results, out->paths_size);
	pmc_results_reserve(results, out->rows_size);
}

/* Zeroing room for rows would be counted, so it waits unless a failure later would lose results. */
int pmc_details_make_room(struct pmc_detail_readout *out, struct pmc_pass_state *pass, bool reset)
{
	if (!out->wanted)
		return 0;
	out->regions = pmc_alloc(pass->details.nr_keys * sizeof(*out->regions));
	out->bins = pmc_alloc(out->bins_size);
	out->paths = pmc_alloc(out->paths_size);
	out->rows = reset ? pmc_alloc(out->rows_size) : NULL;
	if (!out->regions || !out->bins || !out->paths || (reset && !out->rows))
		return -ENOMEM;
	for (u32 i = 0; i < out->nr_regions; i++)
		out->regions[pass->pool->order[i] - 1] = i + 1;
	return 0;
}

/* The CPUs do this at the same time. @to may be NULL. */
static void move_counts(u64 *to, u64 *from, size_t count, bool reset)
{
	for (size_t i = 0; i < count; i++) {
		if (!from[i])
			continue;
		if (to)
			atomic64_add(from[i], (atomic64_t *)&to[i]);
		if (reset)
			from[i] = 0;
	}
}

static void collect_bins(struct pmc_detail_readout *out, const struct pmc_pass_state *pass,
			 struct pmc_store *store, u32 region, u32 first, u32 count, bool reset)
{
	u64 *from = store->bins + (pass->pool->order[region] - 1) * store->bins_per_key;

	move_counts(out->wanted ? out->bins + region * store->bins_per_key + first : NULL,
		    from + first, count, reset);
}

/* Interrupts are off, so only the bins within each range are looked at. */
static void collect_cpu_bins(struct pmc_detail_readout *out, const struct pmc_pass_state *pass,
			     struct pmc_share *share, u32 region, bool reset)
{
	const struct pmc_layout *layout = &pass->layout;

	/* Its ranges are spread over the rows of its owners. */
	if (READ_ONCE(pass->pool->slots[pass->pool->order[region] - 1].has_parts)) {
		collect_bins(out, pass, &share->store, region, 0, share->store.bins_per_key, reset);
		return;
	}
	for (u32 program = 0; program < layout->nr_programs; program++) {
		const struct pmc_part *part =
			pmc_part_at(layout, share->blocks, pass->pool->order[region] - 1, program);

		for (u32 i = 0; i < layout->parts[program].nr_counts; i++) {
			const struct pmc_tally *tally = &part->counts[i];
			u64 most = tally->min + tally->span - 1;

			/* A thread's rows can give its own slots any range. */
			if (!tally->span || most > pass->mask)
				continue;
			collect_bins(out, pass, &share->store, region,
				     (layout->parts[program].first_count + i) * PMC_BINS +
					     pmc_bin_of(tally->min),
				     pmc_bin_of(most) - pmc_bin_of(tally->min) + 1, reset);
		}
	}
}

static void collect_path_counts(struct pmc_detail_readout *out, const struct pmc_pass_state *pass,
				struct pmc_store *store, bool reset)
{
	for (u32 n = 0; n < nr_paths(pass); n++)
		if (READ_ONCE(store->path_keys[n + 1]))
			move_counts(out->wanted ? out->paths + n * store->path_size : NULL,
				    (u64 *)pmc_store_path(store, n + 1),
				    store->path_size / sizeof(u64), reset);
}

static void note_rows(struct pmc_taken_rows *rows, struct pmc_ring *ring, bool reset)
{
	rows->end = ring->written;
	rows->missing = ring->missing;
	if (reset)
		ring->missing = 0;
}

/* On @share's CPU if that is armed, and before its statistics are reset. */
void pmc_details_collect(struct pmc_detail_readout *out, struct pmc_pass_state *pass,
			 struct pmc_share *share, bool reset)
{
	if (!share->store.ring || !(out->wanted || reset))
		return;
	for (u32 i = 0; share->store.bins_per_key && i < out->nr_regions; i++)
		collect_cpu_bins(out, pass, share, i, reset);
	collect_path_counts(out, pass, &share->store, reset);
	note_rows(&share->rows, share->store.ring, reset);
}

/* @cpu is negative for the store of programs, whose rows have their own. */
static void copy_rows(struct pmc_detail_readout *out, const struct pmc_pass_state *pass,
		      const struct pmc_store *store, const struct pmc_taken_rows *rows, int cpu)
{
	out->summary.missing_rows += rows->missing;
	out->summary.rows_needed =
		max(out->summary.rows_needed, rows->end - rows->first + rows->missing);
	for (u64 n = rows->first; n < rows->end; n++) {
		struct pmc_call_row *row = out->rows + out->rows_size;

		memcpy(row, store->rows + n % store->shape.max_rows * store->row_size,
		       store->row_size);
		row->region = out->regions[row->region] - 1;
		row->time = pmc_ticks_to_ns(&pass->details, pass->started_ticks, row->time);
		if (cpu >= 0)
			row->cpu = cpu;
		if (row->region < out->nr_regions)
			out->rows_size += store->row_size;
		cond_resched();
	}
}

static void take_rows(struct pmc_detail_readout *out, const struct pmc_pass_state *pass,
		      const struct pmc_store *store, struct pmc_taken_rows *rows, int cpu,
		      bool reset)
{
	if (!store->ring)
		return;
	if (out->wanted)
		copy_rows(out, pass, store, rows, cpu);
	if (!reset)
		return;
	rows->first = rows->end;
	/* The CPU may use those rows again on seeing this. */
	smp_store_release(&store->ring->limit, rows->first + store->shape.max_rows);
}

static void name_paths(struct pmc_detail_readout *out, const struct pmc_pass_state *pass)
{
	for (u32 n = 0; n < nr_paths(pass); n++) {
		struct pmc_path_counts *path = out->paths + n * pass->of_programs.path_size;
		u64 key = READ_ONCE(pass->of_programs.path_keys[n + 1]);
		u32 slot = (u32)key - 1;

		if (key && slot & PMC_SITE_KEY)
			slot = READ_ONCE(pass->site_slots[n + 1]) - 1;
		path->parent = key >> 32;
		path->region = slot < pass->details.nr_keys ? out->regions[slot] - 1 : U32_MAX;
	}
}

/* After the CPUs have collected. With @reset it cannot fail. */
int pmc_details_finish(struct pmc_detail_readout *out, struct pmc_pass_state *pass, bool reset)
{
	struct pmc_store *programs = &pass->of_programs;
	u64 nr_rows;
	unsigned int n;

	if (!pass->details.flags || !(out->wanted || reset))
		return 0;
	for (u32 i = 0; i < out->nr_regions; i++) {
		collect_bins(out, pass, programs, i, 0, programs->bins_per_key, reset);
		cond_resched();
	}
	collect_path_counts(out, pass, programs, reset);
	note_rows(&pass->rows_of_programs, programs->ring, reset);

	nr_rows = pass->rows_of_programs.end - pass->rows_of_programs.first;
	for_each_possible_cpu(n)
		nr_rows += per_cpu_ptr(pass->shares, n)->rows.end -
			   per_cpu_ptr(pass->shares, n)->rows.first;
	if (!reset)
		out->rows = pmc_alloc(nr_rows * programs->row_size);
	if (out->wanted && !out->rows)
		return -ENOMEM;
	out->rows_size = 0;
	for_each_possible_cpu(n) {
		struct pmc_share *share = per_cpu_ptr(pass->shares, n);

		take_rows(out, pass, &share->store, &share->rows, n, reset);
	}
	take_rows(out, pass, programs, &pass->rows_of_programs, -1, reset);
	if (!out->wanted)
		return 0;
	name_paths(out, pass);
	out->summary.flags = pass->details.flags;
	out->summary.width = pass->details.width;
	out->summary.unsteady_clock = check_tsc_unstable();
	for (u32 i = 0; i < PMC_MAX_CORE_TYPES; i++)
		out->summary.first_counts[i] = pass->layout.parts[i].first_count;
	return 0;
}

int pmc_details_deliver(const struct pmc_detail_readout *out, struct pmc_results *results)
{
	if (!out->wanted)
		return 0;
	return pmc_results_add(results, PMC_RESULT_DETAILS, &out->summary, sizeof(out->summary)) ?:
		       pmc_results_add(results, PMC_RESULT_BINS, out->bins, out->bins_size)	 ?:
		       pmc_results_add(results, PMC_RESULT_PATHS, out->paths, out->paths_size)	 ?:
		       pmc_results_add(results, PMC_RESULT_ROWS, out->rows, out->rows_size);
}

void pmc_detail_readout_free(struct pmc_detail_readout *out)
{
	kvfree(out->regions);
	kvfree(out->bins);
	kvfree(out->paths);
	kvfree(out->rows);
}
