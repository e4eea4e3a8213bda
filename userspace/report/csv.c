// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* CSV: a heading, then one row for each count. */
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

static struct pmc_table *open_table(struct pmc_page *page, bool continued)
{
	struct pmc_table_style style = { PMC_FORMAT_CSV, .continued = continued };
	struct pmc_table *table = pmc_table_open(page->out, columns, &style);

	pmc_for_each_statistic(statistic)
		if (statistic->flags & PMC_STATISTIC_CSV &&
		    !(statistic->flags & (PMC_STATISTIC_SELF | PMC_STATISTIC_UNITS)))
			pmc_table_add_column(table, statistic->key, NULL);
	return table;
}

static void write_head(struct pmc_page *page, bool first_record)
{
	pmc_table_close(open_table(page, !first_record));
}

static void put_scope(struct pmc_table *table, const struct pmc_row *row)
{
	const char *within = row->interval ? "interval" : row->scope->region ? "region" : NULL;
	struct pmc_part part = row->scope->part;

	if (within && part.kind)
		pmc_table_textf(table, "scope", "%s_%s", within, pmc_parts[part.kind].key);
	else
		pmc_table_text(table, "scope", within ?: pmc_parts[part.kind].key);
	if (part.kind)
		pmc_table_count(table, "cpu", part.id);
}

static void put_region(struct pmc_table *table, const struct pmc_row *row)
{
	const struct pmc_scope *scope = row->scope;
	struct pmc_call_totals totals = pmc_record_calls(scope->region, PMC_ALL);

	pmc_table_text(table, "name", scope->region->name);
	pmc_table_text(table, "source", scope->region->source);
	if (!scope->part.kind && !totals.invalid) {
		pmc_table_count(table, "dropped", totals.dropped);
		pmc_table_count(table, "missed", totals.missed);
	}
	pmc_for_each_statistic(statistic)
		if (statistic->flags & PMC_STATISTIC_CSV &&
		    !(statistic->flags & (PMC_STATISTIC_SELF | PMC_STATISTIC_UNITS)))
			pmc_cell_statistic(table, statistic, &row->value, "%.16g");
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

static void write_row(struct pmc_page *page, const struct pmc_row *row, struct pmc_table *table)
{
	const struct pmc_record *record = page->record;
	const struct pmc_count *count = row->count;
	char remarks[PMC_REMARKS_SIZE];

	pmc_table_row(table);
	put_scope(table, row);
	pmc_table_text(table, "core_type", count->core_type);
	pmc_table_text(table, "event", count->event);
	if (pmc_usable(row->value.status))
		pmc_table_count(table, "count", row->value.count);
	pmc_table_text(table, "status", pmc_status_name(row->value.status));
	if (record->machine.emulated != PMC_UNKNOWN)
		pmc_table_value(table, "emulated",
				json_boolean(record->machine.emulated == PMC_YES));
	pmc_table_text(table, "decoded", count->name);
	pmc_table_text(table, "ring", pmc_mode_name(count->mode));
	if (row->scope->region)
		put_region(table, row);
	if (row->interval) {
		pmc_table_real(table, "time", "%.9f", row->interval->time);
		pmc_table_count(table, "run", row->interval->run + 1);
		pmc_table_count(table, "pass", row->interval->pass + 1);
	}
	if (row->stats.n)
		pmc_table_count(table, "runs", row->stats.n);
	if (row->stats.n > 1) {
		pmc_table_real(table, "median", "%.1f", row->stats.median);
		pmc_table_real(table, "margin95", "%.1f", row->stats.margin);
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
	pmc_table_text(table, "note", count->note);
	/* The first total carries them. */
	if (!count->index && !row->scope->region && !row->scope->part.kind)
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
		pmc_each_part_row(page, &scope, write_row, table);
	}
	pmc_table_close(table);
}

const struct pmc_renderer pmc_csv_renderer = { write_head, write_intervals, write_body };
