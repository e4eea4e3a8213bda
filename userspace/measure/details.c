// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Adding a reading's histograms and single calls to a record. */
#include <stdlib.h>

#include "measure/details.h"
#include "record/calls.h"
#include "record/histogram.h"

static int add_histogram(const struct pmc_collection *c, struct pmc_record_region *region,
			 const struct pmc_count *count, const uint64_t *bins)
{
	int err = 0;

	for (uint32_t bin = 0; !err && bin < PMC_BINS; bin++) {
		if (bins[bin])
			err = pmc_record_add_bin(
				c->record, region, count, pmc_at(c->run, c->pass, PMC_ALL),
				(struct pmc_bin){ pmc_bin_start(bin), pmc_bin_start(bin + 1) - 1,
						  bins[bin] });
	}
	return err;
}

static int add_histograms(const struct pmc_collection *c, size_t index)
{
	const struct pmc_details_summary *details = c->reading->details;
	struct pmc_record_region *region = pmc_collected_region(c, &c->reading->regions[index]);
	const uint64_t(*bins)[PMC_BINS] = (const void *)c->reading->bins.bytes;
	int err = 0;

	for (size_t program = 0; region && program < PMC_MAX_CORE_TYPES; program++) {
		size_t first = index * details->width + details->first_counts[program];

		for (size_t slot = 0; !err && pmc_count_in_calls(c, program, slot); slot++)
			err = add_histogram(c, region, pmc_count_in_calls(c, program, slot),
					    bins[first + slot]);
	}
	return err;
}

static int add_call(const struct pmc_collection *c, const struct pmc_call_row *row,
		    struct pmc_record_region *region, uint64_t start_ns)
{
	struct pmc_single_call call = {
		.region = region,
		.time_ns = start_ns + row->time,
		.units = row->units,
		.cpu = row->cpu,
		.pid = row->pid,
		.tid = row->tid,
		.run = c->run,
		.pass = c->pass,
		.status = pmc_status_in_region(c, &c->reading->regions[row->region]),
	};
	struct pmc_count *counts[PMC_MAX_CORE_TYPES * PMC_MAX_COUNTERS];
	uint64_t values[G_N_ELEMENTS(counts)], time = 0;
	size_t n = 0;

	for (size_t program = 0; program < PMC_MAX_CORE_TYPES; program++) {
		const __u64 *own = row->counts + c->reading->details->first_counts[program];

		for (size_t slot = 0;
		     row->programs >> program & 1 && pmc_count_in_calls(c, program, slot); slot++) {
			counts[n] = pmc_count_in_calls(c, program, slot);
			if (counts[n] == c->time)
				time += own[slot];
			else
				values[n++] = own[slot];
		}
	}
	counts[n] = c->time;
	values[n] = time;
	return pmc_record_add_call(c->record, &call, counts, values, n + !!c->time);
}

/* Rows of one store are in order already. */
static int compare_times(const void *a, const void *b)
{
	const struct pmc_call_row *left = *(void *const *)a, *right = *(void *const *)b;

	if (left->time != right->time)
		return left->time > right->time ? 1 : -1;
	return (left > right) - (left < right);
}

static int add_calls(const struct pmc_collection *c)
{
	const struct pmc_reading *reading = c->reading;
	const struct pmc_details_summary *details = reading->details;
	size_t size = sizeof(struct pmc_call_row) + details->width * sizeof(uint64_t);
	uint64_t start_ns = (uint64_t)(c->record->elapsed * 1e9);
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	int err = 0;

	for (size_t at = 0; at < reading->rows.size; at += size)
		g_ptr_array_add(rows, (void *)(reading->rows.bytes + at));
	g_ptr_array_sort(rows, compare_times);
	pmc_for_each(const struct pmc_call_row, row, rows) {
		struct pmc_record_region *region =
			pmc_collected_region(c, &reading->regions[row->region]);

		if (region && !err)
			err = add_call(c, row, region, start_ns);
	}
	c->record->keeps_calls = true;
	c->record->missing_calls += details->missing_rows;
	if (details->missing_rows)
		pmc_record_warn(
			c->record,
			"%llu calls are missing from --calls, though not from the statistics; --max-rows %llu would hold them",
			details->missing_rows, details->rows_needed);
	return err;
}

int pmc_collect_details(const struct pmc_collection *c)
{
	const struct pmc_reading *reading = c->reading;
	uint32_t flags = reading->details->flags;
	int err = 0;

	if (flags & (PMC_DETAIL_TIME | PMC_DETAIL_CALLS) && reading->details->unsteady_clock)
		pmc_record_warn(
			c->record,
			"the kernel does not trust the time-stamp counter, so the times of calls may be wrong");
	for (size_t i = 0; !err && flags & PMC_DETAIL_HISTOGRAM && i < reading->head.regions.length;
	     i++)
		err = add_histograms(c, i);
	if (!err && flags & PMC_DETAIL_TREE)
		err = pmc_collect_paths(c);
	if (!err && flags & PMC_DETAIL_CALLS)
		err = add_calls(c);
	return err;
}
