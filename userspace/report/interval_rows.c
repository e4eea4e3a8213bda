// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A record's intervals as rows, in the order of time. */
#include "output/number.h"
#include "record/calls.h"
#include "report/page.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
/* A pass holds no more events than there are counters, so the hit event is never far away. */
#define NEIGHBOURS 64

struct interval_count {
	struct pmc_interval interval;
	const struct pmc_count *count;
	size_t scope; /* 0 for the totals, or the region's position from 1 */
	const struct pmc_value *in_region;
	double seconds;
};

static struct interval_count *entry_at(const GArray *entries, size_t i)
{
	return &g_array_index(entries, struct interval_count, i);
}

static int by_place(const struct interval_count *a, const struct interval_count *b)
{
	const struct pmc_interval *x = &a->interval, *y = &b->interval;

	return COMPARE(x->run, y->run)		   ?:
		       COMPARE(x->pass, y->pass)   ?:
		       COMPARE(x->time, y->time)   ?:
		       COMPARE(a->scope, b->scope) ?:
						     pmc_part_compare(&x->part, &y->part);
}

static int by_place_and_count(const void *left, const void *right)
{
	const struct interval_count *a = left, *b = right;

	return by_place(a, b) ?: COMPARE(a->count->index, b->count->index);
}

/* Another tool's series may have been cut out of a longer one. */
static double length_of(const struct pmc_record *record, const struct pmc_count *count, size_t row)
{
	const struct pmc_interval *own = pmc_count_interval(count, row);

	if (row && own[-1].run == own->run && own[-1].pass == own->pass)
		return own->time - own[-1].time;
	return record->tool ? 0 : own->time;
}

static void collect(struct pmc_page *page, const struct pmc_count *count, size_t next,
		    GArray *entries)
{
	enum pmc_part_kind kind = page->options->by;

	while (next < count->intervals->len) {
		size_t first = next;
		struct interval_count entry = { pmc_count_next_interval(count, &next), count,
						.seconds = length_of(page->record, count, first) };

		if (!kind || !pmc_count_interval(count, first)->part.kind) {
			g_array_append_val(entries, entry);
			continue;
		}
		for (size_t i = first; i < next; i++) {
			entry.interval = *pmc_count_interval(count, i);
			entry.interval.part =
				pmc_part_holding(page->record, entry.interval.part, kind);
			g_array_append_val(entries, entry);
		}
	}
}

static void collect_regions(struct pmc_page *page, const struct pmc_count *count, GArray *entries)
{
	for (guint position = 0; position < page->record->regions->len; position++) {
		struct pmc_record_region *region = pmc_record_region(page->record, position);
		const struct pmc_series *series = pmc_record_series(region, count);
		const GArray *rows = series->intervals;

		for (size_t i = page->streamed ? series->n_streamed : 0; rows && i < rows->len;
		     i++) {
			const struct pmc_region_interval *row =
				&g_array_index(rows, struct pmc_region_interval, i);
			struct interval_count entry = {
				{ row->time, .run = row->run, .pass = (int16_t)row->pass },
				count,
				position + 1,
				&row->value,
			};

			g_array_append_val(entries, entry);
		}
		if (rows && page->streamed)
			pmc_record_open_series(region, count)->n_streamed = rows->len;
	}
}

/* Sums the entries of one part, such as a core's CPUs, which sorting has brought together. */
static void merge(GArray *entries)
{
	size_t kept = 0;

	for (size_t i = 0; i < entries->len; i++) {
		const struct pmc_interval *row = &entry_at(entries, i)->interval;
		struct pmc_interval *last;
		struct pmc_value sum;

		if (!kept || entry_at(entries, i)->in_region ||
		    by_place_and_count(entry_at(entries, kept - 1), entry_at(entries, i))) {
			*entry_at(entries, kept++) = *entry_at(entries, i);
			continue;
		}
		last = &entry_at(entries, kept - 1)->interval;
		sum = (struct pmc_value){ pmc_usable(last->status) ? last->count : 0,
					  last->status };
		pmc_value_add(&sum, &(struct pmc_value){ row->count, row->status });
		last->count = sum.count;
		last->status = sum.status;
	}
	g_array_set_size(entries, kept);
}

/* By count, the values of the place whose entries start at @first. To g_free(). */
static struct pmc_value *values_of(const struct pmc_record *record, const GArray *entries,
				   size_t first)
{
	struct pmc_value *values = g_new(struct pmc_value, record->counts->len);

	for (guint i = 0; i < record->counts->len; i++)
		values[i] = (struct pmc_value){ .status = PMC_NOT_MEASURED };
	for (size_t i = first;
	     i < entries->len && !by_place(entry_at(entries, first), entry_at(entries, i)); i++) {
		const struct interval_count *entry = entry_at(entries, i);
		struct pmc_value *value = &values[entry->count->index];

		*value = entry->in_region ? *entry->in_region :
					    (struct pmc_value){ entry->interval.count,
								entry->interval.status };
		value->range_unknown = true;
	}
	return values;
}

/* Where no pair of events gives the rate of @level, it takes the analysis. */
static void analyse_rate(const struct pmc_record *record, const GArray *entries, size_t first,
			 const struct pmc_level *level, struct pmc_row *row)
{
	g_autofree struct pmc_value *values = values_of(record, entries, first);
	struct pmc_scope scope = { { row->count->core_type, row->count->mode },
				   .interval = values };
	g_autofree struct pmc_analysis *analysis = pmc_analyse(record, &scope);

	row->rate = analysis->metrics[level->rate];
	row->level = analysis->scheme->of_fills && pmc_usable(row->rate.status) ? level : NULL;
}

/* For the entry @at, of the place that starts at @first. */
static void add_rate(const struct pmc_record *record, const GArray *entries, size_t first,
		     size_t at, struct pmc_row *row)
{
	const struct pmc_count_group group = { row->count->core_type, row->count->mode };
	const struct pmc_level *level = pmc_level_led_by(row->count);

	if (!level || !pmc_usable(row->value.status))
		return;
	if (!level->miss) {
		analyse_rate(record, entries, first, level, row);
		return;
	}
	for (size_t i = at - MIN(at, NEIGHBOURS); i < MIN(entries->len, at + NEIGHBOURS); i++) {
		const struct interval_count *hits = entry_at(entries, i);
		enum pmc_status status = hits->interval.status;
		struct pmc_metric *rate = &row->rate;

		if (hits->count->role != level->hit || by_place(hits, entry_at(entries, at)) ||
		    !pmc_count_in_group(hits->count, &group) || !pmc_usable(status))
			continue;
		rate->numerator = (double)row->value.count;
		rate->denominator = rate->numerator + (double)hits->interval.count;
		if (rate->denominator == 0)
			return;
		rate->value = rate->numerator / rate->denominator;
		rate->status = MAX(status, row->value.status);
		rate->scaled = rate->status == PMC_ESTIMATED;
		row->level = level;
		return;
	}
}

/* For people an interval is a line with no column for a region, so its event names that. */
static char *event_in_region(const struct pmc_row *row)
{
	const struct pmc_value *value = &row->value;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "region %s (%s)", row->scope->region->name,
			row->scope->region->source);
	if (pmc_usable(value->status))
		g_string_append_printf(text, ", %s call%s", PMC_COUNT_TEXT(value->calls),
				       value->calls == 1 ? "" : "s");
	if (pmc_usable(value->status) && value->units)
		g_string_append_printf(text, ", %s unit%s", PMC_COUNT_TEXT(value->units),
				       value->units == 1 ? "" : "s");
	if (pmc_usable(value->status) && row->scope->subtract_overhead && !value->overhead_unknown)
		g_string_append(text, ", overhead subtracted");
	g_string_append_printf(text, ": %s", row->count->event);
	return g_string_free(text, false);
}

/* It has no rate: only the analysis of a whole region knows whether its markers spoil one. */
static void write_region_row(struct pmc_page *page, const struct interval_count *entry,
			     pmc_row_writer *write, struct pmc_table *table)
{
	struct pmc_count count = *entry->count;
	g_autofree char *event = NULL;
	struct pmc_scope scope = {
		.region = pmc_record_region(page->record, entry->scope - 1),
		.run = entry->interval.run,
		.subtract_overhead = page->options->subtract_overhead,
	};
	struct pmc_row row = { &scope, &count,
			       pmc_value_mean(pmc_scope_net(&scope, *entry->in_region)),
			       &entry->interval };

	row.value.range_unknown = true;
	if (page->options->format == PMC_FORMAT_TABLE) {
		event = event_in_region(&row);
		count.event = event;
	}
	write(page, &row, table);
}

/* Of the place whose entries start at @first. */
static void write_metrics(struct pmc_page *page, const GArray *entries, size_t first,
			  pmc_row_writer *write, struct pmc_table *table)
{
	const struct pmc_record *record = page->record;
	const struct interval_count *place = entry_at(entries, first);
	g_autofree struct pmc_value *values = values_of(record, entries, first);
	struct pmc_scope scope = {
		.region = place->scope ? pmc_record_region(record, place->scope - 1) : NULL,
		.part = place->interval.part,
		.run = place->interval.run,
		.subtract_overhead = place->scope && page->options->subtract_overhead,
		.interval = values,
	};

	pmc_each_metric_row(page, &scope, &place->interval, write, table);
}

void pmc_each_interval_row(struct pmc_page *page, pmc_row_writer *write, struct pmc_table *table)
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct interval_count));

	pmc_for_each(struct pmc_count, count, page->record->counts) {
		collect(page, count, page->streamed ? count->n_streamed : 0, entries);
		if (page->streamed)
			count->n_streamed = count->intervals->len;
		collect_regions(page, count, entries);
	}
	g_array_sort(entries, by_place_and_count);
	merge(entries);
	for (size_t i = 0, first = 0; i < entries->len; i++) {
		const struct interval_count *entry = entry_at(entries, i);
		struct pmc_scope scope = { .part = entry->interval.part,
					   .run = entry->interval.run };
		struct pmc_row row = {
			.scope = &scope,
			.count = entry->count,
			.value = { entry->interval.count, entry->interval.status },
			.interval = &entry->interval,
			.seconds = entry->seconds,
		};

		if (entry->in_region) {
			write_region_row(page, entry, write, table);
		} else {
			add_rate(page->record, entries, first, i, &row);
			write(page, &row, table);
		}
		if (i + 1 < entries->len && !by_place(entry, entry_at(entries, i + 1)))
			continue;
		if (page->record->asked->len)
			write_metrics(page, entries, first, write, table);
		first = i + 1;
	}
}
