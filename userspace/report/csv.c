// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* CSV: a heading, then one row for each count. */
#include "record/histogram.h"
#include "report/calls.h"
#include "report/cells.h"
#include "report/page.h"

/* Scripts count on this order. A statistic that is not here comes after them. */
/* clang-format off */
static const struct pmc_table_column columns[] = {
	{ "scope" }, { "name" }, { "cpu" }, { "core_type" }, { "event" }, { "count" }, { "status" },
	{ "emulated" }, { "decoded" }, { "ring" }, { "source" }, { "calls" }, { "dropped" },
	{ "missed" }, { "min" }, { "max" }, { "overhead" }, { "overhead_subtracted" }, { "time" },
	{ "run" }, { "pass" }, { "runs" }, { "median" }, { "margin95" }, { "miss_rate" },
	{ "miss_rate_status" }, { "record" }, { "host" }, { "note" }, { "warnings" }, { "mean" },
	{ "invalid_runs" }, { "overhead_share" }, {}
};
/* clang-format on */

static const char *const metric_columns[] = { "metric", "value", "unit", "cross_pass" };

/* Each is in the heading only if some row needs it. */
enum {
	SELF_COLUMN = PMC_FIRST_CSV_COLUMN,
	UNITS_COLUMNS = SELF_COLUMN << 1,
	PERCENTILE_COLUMNS = SELF_COLUMN << 2,
	ALL_COLUMNS = SELF_COLUMN | UNITS_COLUMNS | PERCENTILE_COLUMNS,
	OWNER_COLUMNS = SELF_COLUMN << 3,
	METRIC_COLUMNS = SELF_COLUMN << 4,
};

static unsigned int columns_of(struct pmc_value value)
{
	if (!pmc_usable(value.status))
		return 0;
	return (value.has_self ? SELF_COLUMN : 0) | (value.units ? UNITS_COLUMNS : 0);
}

static unsigned int columns_of_count(const struct pmc_record_region *region,
				     const struct pmc_count *count)
{
	const struct pmc_series *series = pmc_record_series(region, count);
	unsigned int needed = columns_of(pmc_series_sum(series, PMC_OVERALL));

	/* As they were when it was streamed. */
	if (series->intervals)
		return ALL_COLUMNS;
	pmc_for_each(const struct pmc_pass_values, values, series->passes)
		for (guint i = 0; i < values->parts->len; i++)
			needed |= columns_of(
				g_array_index(values->parts, struct pmc_part_value, i).value);
	return needed | (pmc_record_histogram(region, count) ? PERCENTILE_COLUMNS : 0);
}

unsigned int pmc_csv_columns(const struct pmc_record *record,
			     const struct pmc_render_options *options, bool streamed)
{
	unsigned int metrics = record->asked->len ? METRIC_COLUMNS : 0;
	unsigned int needed = metrics | (pmc_record_has_owners(record) ? OWNER_COLUMNS : 0);

	/* The heading goes out before any region may have run. */
	if (streamed)
		return ALL_COLUMNS | metrics | (options->streams_owners ? OWNER_COLUMNS : 0);
	pmc_for_each(const struct pmc_record_region, region, record->regions)
		pmc_for_each(const struct pmc_count, count, record->counts)
			needed |= columns_of_count(region, count);
	return needed;
}

static bool has_column(const struct pmc_page *page, const struct pmc_statistic *statistic)
{
	return statistic->flags & PMC_STATISTIC_CSV &&
	       (!(statistic->flags & PMC_STATISTIC_SELF) || page->columns & SELF_COLUMN) &&
	       (!(statistic->flags & PMC_STATISTIC_UNITS) || page->columns & UNITS_COLUMNS);
}

static struct pmc_table *open_table(struct pmc_page *page, bool continued)
{
	struct pmc_table_style style = { PMC_FORMAT_CSV, .continued = continued };
	struct pmc_table *table = pmc_table_open(page->out, columns, &style);

	pmc_for_each_statistic(statistic)
		if (has_column(page, statistic))
			pmc_table_add_column(table, statistic->key, NULL);
	for (size_t i = 0; page->columns & PERCENTILE_COLUMNS && i < PMC_PERCENTILE_KEYS; i++)
		pmc_table_add_column(table, pmc_percentile_keys[i].key, NULL);
	if (page->columns & OWNER_COLUMNS) {
		pmc_table_add_column(table, "part_kind", NULL);
		pmc_table_add_column(table, "part_id", NULL);
		pmc_table_add_column(table, "part_name", NULL);
	}
	for (size_t i = 0; page->columns & METRIC_COLUMNS && i < G_N_ELEMENTS(metric_columns); i++)
		pmc_table_add_column(table, metric_columns[i], NULL);
	return table;
}

static void write_head(struct pmc_page *page, bool first_record)
{
	pmc_table_close(open_table(page, !first_record));
}

static void put_owner(struct pmc_table *table, const struct pmc_owner *owner)
{
	pmc_table_text(table, "part_kind", pmc_owner_kind_name(owner->kind));
	if (pmc_owner_has_id(owner))
		pmc_table_count(table, "part_id", owner->id);
	pmc_table_text(table, "part_name", owner->name);
}

static void put_scope(struct pmc_table *table, const struct pmc_record *record,
		      const struct pmc_row *row)
{
	const char *within = row->interval ? "interval" : row->scope->region ? "region" : NULL;
	struct pmc_part part = row->scope->part;

	if (row->interval && row->scope->region)
		within = "region_interval";
	if (within && part.kind)
		pmc_table_textf(table, "scope", "%s_%s", within, pmc_parts[part.kind].key);
	else
		pmc_table_text(table, "scope", within ?: pmc_parts[part.kind].key);
	if (part.kind == PMC_PART_OWNER)
		put_owner(table, pmc_record_owner(record, part));
	else if (part.kind)
		pmc_table_count(table, "cpu", part.id);
}

static void put_percentiles(struct pmc_table *table, const struct pmc_row *row)
{
	const GArray *bins = pmc_record_histogram(row->scope->region, row->count);
	struct pmc_value raw = pmc_scope_sum(row->scope, row->count, PMC_ALL);

	for (size_t i = 0; bins && !row->value.range_unknown && i < PMC_PERCENTILE_KEYS; i++) {
		struct pmc_value one = raw;

		/* Overhead comes off it as off a minimum. */
		one.min = pmc_percentile(bins, &raw, pmc_percentile_keys[i].per_mille);
		pmc_table_count(table, pmc_percentile_keys[i].key,
				pmc_scope_net(row->scope, one).min);
	}
}

static void put_region(const struct pmc_page *page, struct pmc_table *table,
		       const struct pmc_row *row)
{
	const struct pmc_scope *scope = row->scope;
	struct pmc_call_totals totals = pmc_record_calls(scope->region, PMC_ALL);
	bool whole = !scope->part.kind && !row->interval;

	pmc_table_text(table, "name", scope->region->name);
	pmc_table_text(table, "source", scope->region->source);
	if (whole && !totals.invalid) {
		pmc_table_count(table, "dropped", totals.dropped);
		pmc_table_count(table, "missed", totals.missed);
	}
	pmc_for_each_statistic(statistic)
		if (has_column(page, statistic))
			pmc_cell_statistic(table, statistic, &row->value, "%.16g");
	if (whole)
		put_percentiles(table, row);
	pmc_table_value(table, "overhead_subtracted",
			json_boolean(scope->subtract_overhead && !row->value.overhead_unknown));
}

static void put_warnings(struct pmc_table *table, const struct pmc_sentences *warnings)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const char *gap = "";

	pmc_for_each(const char, warning, warnings->lines) {
		g_string_append_printf(text, "%s%s", gap, warning);
		gap = " | ";
	}
	pmc_table_text(table, "warnings", text->str);
}

static void put_metric(struct pmc_table *table, const struct pmc_row *row)
{
	const struct pmc_scope *scope = row->scope;
	struct pmc_metric metric = row->rate;
	char remarks[PMC_REMARKS_SIZE];

	pmc_table_text(table, "metric", row->count->event);
	pmc_table_text(table, "unit", pmc_formula(row->asked->id)->unit);
	if (scope->region) {
		pmc_table_text(table, "name", scope->region->name);
		pmc_table_text(table, "source", scope->region->source);
		pmc_table_value(table, "overhead_subtracted",
				json_boolean(scope->subtract_overhead && !metric.unsubtracted));
	}
	if (!pmc_usable(metric.status))
		return;
	pmc_table_real(table, "value", "%.15g", metric.value);
	pmc_table_value(table, "cross_pass", json_boolean(metric.cross_pass));
	if (metric.overhead > 0)
		pmc_table_real(table, "overhead_share", "%.3f", metric.overhead);
	metric.overhead = 0;
	if (*pmc_metric_remarks(remarks, &metric))
		pmc_table_text(table, "status", remarks);
}

static void write_row(struct pmc_page *page, const struct pmc_row *row, struct pmc_table *table)
{
	const struct pmc_record *record = page->record;
	const struct pmc_count *count = row->count;
	char remarks[PMC_REMARKS_SIZE];

	pmc_table_row(table);
	put_scope(table, record, row);
	pmc_table_text(table, "core_type", count->core_type);
	pmc_table_text(table, "event", row->asked ? NULL : count->event);
	if (pmc_usable(row->value.status) && !row->asked)
		pmc_table_count(table, "count", row->value.count);
	pmc_table_text(table, "status", pmc_status_name(row->value.status));
	if (record->machine.emulated != PMC_UNKNOWN)
		pmc_table_value(table, "emulated",
				json_boolean(record->machine.emulated == PMC_YES));
	pmc_table_text(table, "decoded", count->name);
	pmc_table_text(table, "ring", pmc_mode_name(count->mode));
	if (row->asked)
		put_metric(table, row);
	else if (row->scope->region)
		put_region(page, table, row);
	if (row->interval) {
		pmc_table_real(table, "time", "%.9f", row->interval->time);
		pmc_table_count(table, "run", row->interval->run + 1);
		pmc_table_count(table, "pass", row->interval->pass + 1);
	}
	if (row->stats.n)
		pmc_table_count(table, "runs", row->stats.n);
	if (row->stats.n > 1) {
		pmc_table_real(table, "median", row->asked ? "%.9g" : "%.1f", row->stats.median);
		pmc_table_real(table, "margin95", row->asked ? "%.9g" : "%.1f", row->stats.margin);
	}
	if (row->level) {
		struct pmc_metric rate = row->rate;

		if (rate.overhead > 0)
			pmc_table_real(table, "overhead_share", "%.3f", rate.overhead);
		rate.overhead = 0;
		pmc_table_real(table, "miss_rate", "%.9g", rate.value);
		pmc_table_text(table, "miss_rate_status",
			       *pmc_metric_remarks(remarks, &rate) ? remarks : "counted");
	}
	pmc_table_text(table, "record", record->label);
	pmc_table_text(table, "host", record->machine.host);
	if (row->interval)
		return;
	if (pmc_row_is_of_fills(record, row))
		pmc_table_textf(table, "note", "%s%s" PMC_FILLS_EXPLAINED, count->note ?: "",
				count->note ? ". " : "");
	else
		pmc_table_text(table, "note", count->note);
	/* The first total carries them. */
	if (!count->index && !row->asked && !row->scope->region && !row->scope->part.kind)
		put_warnings(table, page->warnings);
	pmc_table_count(table, "invalid_runs", record->n_invalid_runs);
}

static void write_intervals(struct pmc_page *page)
{
	struct pmc_table *table = open_table(page, true);

	pmc_each_interval_row(page, write_row, table);
	pmc_table_close(table);
}

static void write_body(struct pmc_page *page)
{
	struct pmc_table *table = open_table(page, true);
	struct pmc_scope scope;

	for (size_t i = 0; pmc_page_scope(page, i, &scope); i++) {
		pmc_each_row(page, &scope, write_row, table);
		pmc_each_part_row(page, &scope, page->options->by, write_row, table);
		if (page->columns & OWNER_COLUMNS)
			pmc_each_part_row(page, &scope, PMC_PART_OWNER, write_row, table);
		pmc_each_metric_row(page, &scope, NULL, write_row, table);
		pmc_each_part_metric_row(page, &scope, page->options->by, write_row, table);
		if (page->columns & OWNER_COLUMNS)
			pmc_each_part_metric_row(page, &scope, PMC_PART_OWNER, write_row, table);
	}
	pmc_table_close(table);
}

const struct pmc_renderer pmc_csv_renderer = { write_head, write_intervals, write_body };
