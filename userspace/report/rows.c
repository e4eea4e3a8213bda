// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Walking a record as rows of counts, in the order that every format shows them. */
#include <stdlib.h>

#include "report/page.h"
#include "report/series.h"

struct pmc_scope pmc_page_scope(const struct pmc_page *page, const struct pmc_record_region *region)
{
	return (struct pmc_scope){
		.region = region,
		.cpu = PMC_ALL,
		.run = PMC_ALL,
		.subtract_overhead = region && page->options->subtract_overhead,
	};
}

static const struct pmc_level *level_missed_by(const struct pmc_count *count)
{
	for (size_t i = 0; i < PMC_LEVELS; i++)
		if (count->role == pmc_levels[i].miss)
			return &pmc_levels[i];
	return NULL;
}

/* The miss rates of each group that has been needed so far. */
struct rates {
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	struct pmc_metric metrics[PMC_MAX_COUNT_GROUPS][PMC_LEVELS];
	size_t n;
};

static void add_rate(const struct pmc_record *record, struct rates *rates, struct pmc_row *row)
{
	const struct pmc_level *level = level_missed_by(row->count);
	size_t i = 0;

	if (!level || !pmc_usable(row->value.status))
		return;
	while (i < rates->n && !pmc_count_in_group(row->count, &rates->groups[i]))
		i++;
	if (i == PMC_MAX_COUNT_GROUPS)
		return;
	if (i == rates->n) {
		struct pmc_scope scope = *row->scope;
		struct pmc_analysis analysis;

		scope.group = (struct pmc_count_group){ row->count->core_type, row->count->mode };
		pmc_analyse(record, &scope, &analysis);
		rates->groups[rates->n++] = scope.group;
		for (size_t k = 0; k < PMC_LEVELS; k++)
			rates->metrics[i][k] = analysis.metrics[pmc_levels[k].rate];
	}
	row->rate = rates->metrics[i][level - pmc_levels];
	if (pmc_usable(row->rate.status))
		row->level = level;
}

void pmc_each_row(struct pmc_page *page, const struct pmc_scope *scope, pmc_row_writer *write,
		  void *context)
{
	const struct pmc_record *record = page->record;
	struct rates rates = { .n = 0 };

	for (size_t i = 0; i < record->n_counts; i++) {
		struct pmc_row row = { .scope = scope, .count = record->counts[i] };

		row.value = pmc_scope_value(record, scope, row.count, PMC_ALL);
		/* The record's own totals already say which events were not measured. */
		if (row.value.status == PMC_NOT_MEASURED &&
		    (scope->region || scope->cpu != PMC_ALL))
			continue;
		if (record->n_runs > 1 && scope->cpu == PMC_ALL && pmc_usable(row.value.status))
			row.stats = pmc_count_stats(record, scope, row.count);
		add_rate(record, &rates, &row);
		write(page, &row, context);
	}
}

void pmc_each_cpu(struct pmc_page *page, const struct pmc_scope *whole, bool cores,
		  pmc_scope_writer *write, void *context)
{
	struct pmc_scope scope = *whole;
	struct pmc_cpu_marks marks;

	scope.whole_core = cores;
	pmc_scope_mark_cpus(page->record, &scope, &marks);
	while (pmc_scope_next_cpu(&scope, &marks))
		write(page, &scope, context);
}

struct row_target {
	pmc_row_writer *write;
	void *context;
};

static void write_rows(struct pmc_page *page, const struct pmc_scope *scope, void *context)
{
	const struct row_target *target = context;

	pmc_each_row(page, scope, target->write, target->context);
}

void pmc_each_cpu_row(struct pmc_page *page, const struct pmc_scope *whole, pmc_row_writer *write,
		      void *context)
{
	struct row_target target = { write, context };

	if (page->options->per_cpu)
		pmc_each_cpu(page, whole, false, write_rows, &target);
	if (page->options->per_core)
		pmc_each_cpu(page, whole, true, write_rows, &target);
}

struct entry {
	struct pmc_interval interval;
	const struct pmc_count *count;
	bool whole_core;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_place(const struct entry *a, const struct entry *b)
{
	const struct pmc_interval *x = &a->interval, *y = &b->interval;

	if (x->run != y->run)
		return COMPARE(x->run, y->run);
	if (x->pass != y->pass)
		return COMPARE(x->pass, y->pass);
	if (x->time != y->time)
		return COMPARE(x->time, y->time);
	if (a->whole_core != b->whole_core)
		return COMPARE(a->whole_core, b->whole_core);
	return COMPARE(x->cpu, y->cpu);
}

static int by_place_and_count(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = by_place(a, b);

	return order ? order : COMPARE(a->count->index, b->count->index);
}

struct entries {
	struct entry *items;
	size_t n;
};

static void add_entry(struct pmc_page *page, struct entries *list, struct entry entry)
{
	struct entry *items = pmc_grow(list->items, list->n, list->n + 1, sizeof(*items));

	if (!items) {
		page->out_of_memory = true;
		return;
	}
	list->items = items;
	items[list->n++] = entry;
}

static void collect_intervals(struct pmc_page *page, const struct pmc_count *count, size_t next,
			      struct entries *list)
{
	const struct pmc_render_options *options = page->options;

	while (next < count->n_intervals) {
		size_t first = next;
		struct entry whole = { pmc_count_next_interval(count, &next), count };

		if (!(options->per_cpu || options->per_core) ||
		    count->intervals[first].cpu == PMC_ALL) {
			add_entry(page, list, whole);
			continue;
		}
		for (size_t i = first; i < next; i++) {
			struct entry entry = { count->intervals[i], count };

			if (options->per_cpu)
				add_entry(page, list, entry);
			if (options->per_core) {
				entry.whole_core = true;
				entry.interval.cpu =
					(int16_t)pmc_record_core(page->record, entry.interval.cpu);
				add_entry(page, list, entry);
			}
		}
	}
}

/* Sums the entries of sibling CPUs, which sorting has brought together. */
static void merge_siblings(struct entries *list)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->n; i++) {
		const struct pmc_interval *row = &list->items[i].interval;
		struct pmc_interval *last;
		struct pmc_value sum;

		if (!kept || by_place_and_count(&list->items[kept - 1], &list->items[i])) {
			list->items[kept++] = list->items[i];
			continue;
		}
		last = &list->items[kept - 1].interval;
		sum = (struct pmc_value){ pmc_usable(last->status) ? last->count : 0,
					  last->status };
		pmc_value_add(&sum, &(struct pmc_value){ row->count, row->status });
		last->count = sum.count;
		last->status = sum.status;
	}
	list->n = kept;
}

/* A pass holds no more events than there are counters, so the hit event is never far away. */
#define NEIGHBOURS 64

static void add_interval_rate(const struct entries *list, size_t at, struct pmc_row *row)
{
	const struct pmc_count_group group = { row->count->core_type, row->count->mode };
	const struct pmc_level *level = level_missed_by(row->count);

	if (!level || !pmc_usable(row->value.status))
		return;
	for (size_t i = at > NEIGHBOURS ? at - NEIGHBOURS : 0; i < list->n && i < at + NEIGHBOURS;
	     i++) {
		const struct entry *hits = &list->items[i];
		struct pmc_metric *rate = &row->rate;

		if (hits->count->role != level->hit || by_place(hits, &list->items[at]) ||
		    !pmc_count_in_group(hits->count, &group) || !pmc_usable(hits->interval.status))
			continue;
		rate->numerator = (double)row->value.count;
		rate->denominator = rate->numerator + (double)hits->interval.count;
		if (rate->denominator == 0)
			return;
		rate->value = rate->numerator / rate->denominator;
		rate->status = hits->interval.status > row->value.status ? hits->interval.status :
									   row->value.status;
		rate->scaled = rate->status == PMC_ESTIMATED;
		row->level = level;
		return;
	}
}

void pmc_each_interval_row(struct pmc_page *page, pmc_row_writer *write, void *context)
{
	const struct pmc_record *record = page->record;
	struct entries list = { 0 };

	for (size_t i = 0; i < record->n_counts; i++) {
		struct pmc_count *count = record->counts[i];

		collect_intervals(page, count, page->streamed ? count->n_streamed : 0, &list);
		if (page->streamed)
			count->n_streamed = count->n_intervals;
	}
	if (!list.items)
		return;
	qsort(list.items, list.n, sizeof(*list.items), by_place_and_count);
	merge_siblings(&list);
	for (size_t i = 0; i < list.n; i++) {
		const struct entry *entry = &list.items[i];
		struct pmc_scope scope = {
			.cpu = entry->interval.cpu,
			.run = entry->interval.run,
			.whole_core = entry->whole_core,
		};
		struct pmc_row row = {
			.scope = &scope,
			.count = entry->count,
			.value = { entry->interval.count, entry->interval.status },
			.interval = &entry->interval,
		};

		add_interval_rate(&list, i, &row);
		write(page, &row, context);
	}
	free(list.items);
}
