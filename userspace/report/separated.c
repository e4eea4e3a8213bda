// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * -x: the columns of perf-stat(1), "CSV FORMAT". What they have no place for (emulated, invalid,
 * a region's calls) goes in the last one, the metric's unit, which is free text in perf too.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/calls.h"
#include "report/cells.h"
#include "report/page.h"

/* Each is in every row of the output, or in none. */
enum {
	TIME_COLUMN = 1,
	PART_COLUMN = 2, /* if the options ask for it */
	SPREAD_COLUMN = 4,
	THREAD_COLUMN = 8, /* in the place of PART_COLUMN */
	CGROUP_COLUMN = 16,
};

static unsigned int column_of(enum pmc_owner_kind by)
{
	return by == PMC_OWNER_IS_CGROUP ? CGROUP_COLUMN : THREAD_COLUMN;
}

unsigned int pmc_separated_columns(const struct pmc_record *record,
				   const struct pmc_render_options *options, bool streamed)
{
	unsigned int columns = streamed ? TIME_COLUMN | PART_COLUMN : 0;

	if (streamed && options->streamed_by)
		columns |= column_of(options->streamed_by);
	else if (pmc_record_is_split(record))
		columns |= column_of(pmc_record_split_by(record));
	if (record->n_runs > 1 || record->n_planned_runs > 1 || record->repeats > 1)
		columns |= SPREAD_COLUMN;
	if (!record->tool)
		columns |= PART_COLUMN;
	pmc_for_each(const struct pmc_count, count, record->counts) {
		columns |= count->intervals->len ? TIME_COLUMN : 0;
		pmc_for_each(const struct pmc_pass_values, values, count->values.passes)
			columns |= values->parts->len ? PART_COLUMN : 0;
		pmc_for_each(const struct pmc_record_region, region, record->regions)
			columns |= pmc_record_series(region, count)->intervals ? TIME_COLUMN : 0;
	}
	return columns | pmc_csv_columns(record, options, streamed);
}

static bool by_part(const struct pmc_page *page)
{
	return page->columns & PART_COLUMN && page->options->by;
}

static bool has_first_column(const struct pmc_page *page)
{
	return by_part(page) || page->columns & THREAD_COLUMN;
}

static const char *separator_of(const struct pmc_page *page)
{
	const char *separator = page->options->separator;

	return separator && *separator ? separator : ",";
}

static struct pmc_table *open_table(struct pmc_page *page)
{
	struct pmc_table_style style = { PMC_FORMAT_SEPARATED, .separator = separator_of(page) };
	struct pmc_table *table = pmc_table_open(page->out, NULL, &style);
	const struct {
		const char *key;
		bool absent;
	} columns[] = {
		{ "time", !(page->columns & TIME_COLUMN) },
		{ "part", !has_first_column(page) },
		{ "count" },
		{ "unit" },
		{ "event" },
		{ "cgroup", !(page->columns & CGROUP_COLUMN) },
		{ "spread", !(page->columns & SPREAD_COLUMN) },
		{ "run time" },
		{ "share" },
		{ "metric" },
		{ "remarks" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
		if (!columns[i].absent)
			pmc_table_add_column(table, columns[i].key, NULL);
	return table;
}

/* perf's own words and signs, which it does not escape. */
static void PMC_PRINTF(3, 4)
	put_fixed(struct pmc_table *table, const char *key, const char *format, ...)
{
	char text[64];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pmc_table_verbatim(table, key, text);
}

static void put_event(struct pmc_table *table, const struct pmc_row *row, const char *separator)
{
	const struct pmc_record_region *region = row->scope->region;
	const char *event = row->count->event;
	/* An imported event may already be written as PMU/NAME/. */
	const char *core_type = strchr(event, '/') ? NULL : row->count->core_type;
	const char *const folders[] = { region ? region->source : NULL,
					region ? region->name : NULL, core_type };
	g_autoptr(GString) text = g_string_new(region ? "region/" : "");

	if (!region && (pmc_looks_like_formula(core_type ?: event) || event[0] == '"'))
		g_string_append_c(text, '\'');
	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		if (!folders[i])
			continue;
		pmc_append_escaped(text, folders[i], separator);
		g_string_append_c(text, '/');
	}
	pmc_append_escaped(text, event, separator);
	g_string_append(text, core_type ? "/" : "");
	pmc_table_verbatim(table, "event", text->str);
}

static void put_remarks(struct pmc_table *table, const struct pmc_record *record,
			const struct pmc_row *row)
{
	const char *status = pmc_status_name(row->value.status);
	g_autoptr(GString) text = g_string_new(NULL);
	bool owned = row->scope->part.kind == PMC_PART_OWNER;
	char remarks[PMC_REMARKS_SIZE] = "";

	if (row->level)
		g_string_append_printf(text, "%s ", pmc_formula(row->level->rate)->key);
	if (row->level && *pmc_metric_remarks(remarks, &row->rate))
		g_string_append_printf(text, "%s ", remarks);
	if (row->value.status != PMC_COUNTED && !strstr(remarks, status))
		g_string_append_printf(text, "%s ", status);
	if (owned)
		g_string_append_printf(
			text, "part=%s ",
			pmc_owner_kind_name(pmc_record_owner(record, row->scope->part)->kind));
	if (row->scope->region && pmc_usable(row->value.status))
		g_string_append_printf(text, "calls=%" PRIu64 " ", row->value.calls);
	if (row->scope->region && pmc_usable(row->value.status) && !row->interval && !owned)
		g_string_append_printf(text, "dropped=%" PRIu64 " ",
				       pmc_record_calls(row->scope->region, PMC_ALL).dropped);
	if (record->n_invalid_runs && !row->interval)
		g_string_append_printf(text, "runs=%d/%d ", record->n_runs - record->n_invalid_runs,
				       record->n_runs);
	if (row->scope->subtract_overhead && !row->value.overhead_unknown)
		g_string_append(text, "overhead_subtracted ");
	if (record->machine.emulated == PMC_YES)
		g_string_append(text, "emulated");
	pmc_table_text(table, "remarks", g_strchomp(text->str));
}

/* As in perf: the standard error of the mean, relative to it. */
static void put_spread(struct pmc_table *table, const struct pmc_record *record,
		       const struct pmc_row *row)
{
	const struct pmc_stats *stats = &row->stats;

	if (stats->n > 1 && stats->mean > 0)
		put_fixed(table, "spread", "%.2f%%",
			  100 * stats->deviation / sqrt((double)stats->n) / stats->mean);
	else if (stats->n > 1 || (record->repeats > 1 && !row->interval))
		put_fixed(table, "spread", "%.2f%%", 100 * row->count->spread);
}

/* As in perf stat --per-thread, or --for-each-cgroup. What has no number gets 0. */
static void put_owner(const struct pmc_page *page, struct pmc_table *table, struct pmc_part part)
{
	const struct pmc_owner *owner = pmc_record_owner(page->record, part);
	const char *name = owner->name ?: pmc_owner_kind_name(owner->kind);

	if (page->columns & CGROUP_COLUMN &&
	    pmc_record_split_by(page->record) == PMC_OWNER_IS_CGROUP)
		pmc_table_text(table, "cgroup", name);
	else
		pmc_table_textf(table, "part", "%s-%" PRIu64, name, owner->id);
}

static void write_row(struct pmc_page *page, const struct pmc_row *row, struct pmc_table *table)
{
	double seconds = pmc_record_pass_seconds(page->record);
	double share = row->count->share > 0 ? row->count->share : 1;
	struct pmc_part part = row->scope->part;

	pmc_table_row(table);
	if (row->interval)
		pmc_table_real(table, "time", "%.9f", row->interval->time);
	else if (page->columns & TIME_COLUMN)
		put_fixed(table, "time", "summary");
	if (has_first_column(page))
		put_fixed(table, "part", "all");
	if (part.kind == PMC_PART_OWNER)
		put_owner(page, table, part);
	else if (by_part(page) && part.kind)
		put_fixed(table, "part", "%s%d", pmc_parts[part.kind].tag, part.id);
	if (pmc_usable(row->value.status))
		pmc_table_count(table, "count", row->value.count);
	else
		put_fixed(table, "count", "<not counted>");
	put_event(table, row, separator_of(page));
	if (page->columns & SPREAD_COLUMN)
		put_spread(table, page->record, row);
	if (seconds > 0 && !row->interval && !row->scope->region)
		pmc_table_real(table, "run time", "%.0f", 1e9 * share * seconds);
	pmc_table_real(table, "share", "%.2f", pmc_usable(row->value.status) ? 100 * share : 0);
	if (row->level)
		pmc_table_real(table, "metric", "%.6g", row->rate.value);
	put_remarks(table, page->record, row);
}

static void put_comment(FILE *out, const char *lead, const char *text, const char *separator)
{
	g_autoptr(GString) line = g_string_new(lead);

	pmc_append_escaped(line, text, separator);
	fprintf(out, "%s\n", line->str);
}

static void write_head(struct pmc_page *page, bool first_record)
{
	if (!first_record)
		put_comment(page->out, "\n# ", page->record->label ?: "next record",
			    separator_of(page));
}

static void write_intervals(struct pmc_page *page)
{
	struct pmc_table *table = open_table(page);

	pmc_each_interval_row(page, write_row, table);
	pmc_table_close(table);
}

/* The rows of parts replace a total, unless it has none or they would hide that it is invalid. */
static void write_total(struct pmc_page *page, const struct pmc_row *row, struct pmc_table *table)
{
	const struct pmc_series *series = pmc_record_series(row->scope->region, row->count);
	struct pmc_where anyone = { PMC_ALL, PMC_ALL, PMC_NO_OWNER };
	bool shown = pmc_record_is_split(page->record) &&
		     (!row->scope->region || row->scope->region->owners) &&
		     pmc_series_sum(series, anyone).status != PMC_NOT_MEASURED;

	pmc_for_each(const struct pmc_pass_values, values, series->passes) {
		for (guint i = 0; by_part(page) && i < values->parts->len; i++) {
			const struct pmc_value *part =
				&g_array_index(values->parts, struct pmc_part_value, i).value;

			shown |= row->value.status == PMC_INVALID ?
					 part->status == PMC_INVALID :
					 !row->scope->region || part->calls;
		}
	}
	if (!shown)
		write_row(page, row, table);
}

static void write_body(struct pmc_page *page)
{
	struct pmc_table *table = open_table(page);
	struct pmc_scope scope;

	for (size_t i = 0; pmc_page_scope(page, i, &scope); i++) {
		if (by_part(page))
			pmc_each_part_row(page, &scope, page->options->by, write_row, table);
		if (pmc_record_is_split(page->record))
			pmc_each_part_row(page, &scope, PMC_PART_OWNER, write_row, table);
		pmc_each_row(page, &scope, write_total, table);
	}
	pmc_table_close(table);
	/* Only a separator before a formula would do harm here. */
	pmc_for_each(const char, warning, page->warnings->lines)
		put_comment(page->out, "# warning: ", warning,
			    strpbrk(warning, "=+@") ? separator_of(page) : NULL);
}

const struct pmc_renderer pmc_separated_renderer = { write_head, write_intervals, write_body };
