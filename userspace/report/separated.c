// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * -x and -j: the columns of perf-stat(1), "CSV FORMAT" and "JSON FORMAT". What they have no place
 * for (emulated, invalid, a region's calls) goes in the last one. In -x that is the metric's unit,
 * which is free text in perf too.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/event/software.h"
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

static bool is_json(const struct pmc_page *page)
{
	return page->options->format == PMC_FORMAT_JSON_LINES;
}

static const char *first_key(const struct pmc_page *page, struct pmc_part part)
{
	if (is_json(page) && part.kind == PMC_PART_OWNER)
		return "thread";
	return by_part(page) ? pmc_parts[page->options->by].key : "thread";
}

/* The rows of --per-core have never had it. */
static bool has_counters_column(const struct pmc_page *page)
{
	enum pmc_part_kind by = page->options->by;

	return by_part(page) && pmc_parts[by].made_of && (is_json(page) || by != PMC_PART_CORE);
}

static struct pmc_table *open_table(struct pmc_page *page)
{
	struct pmc_table_style style = { page->options->format, .separator = separator_of(page) };
	struct pmc_table *table = pmc_table_open(page->out, NULL, &style);
	const struct {
		const char *key;
		bool absent;
	} columns[] = {
		{ "interval", !(page->columns & TIME_COLUMN) },
		{ first_key(page, (struct pmc_part){ 0 }), !has_first_column(page) },
		{ "thread", !is_json(page) },
		{ "counters", !has_counters_column(page) },
		{ "counter-value" },
		{ "unit" },
		{ "event" },
		{ "cgroup", !(page->columns & CGROUP_COLUMN) },
		{ "variance", !(page->columns & SPREAD_COLUMN) },
		{ "event-runtime" },
		{ "pcnt-running" },
		{ "metric-value" },
		{ "metric-unit", !is_json(page) },
		{ "remarks" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
		if (!columns[i].absent)
			pmc_table_add_column(table, columns[i].key, NULL);
	return table;
}

/* perf's own words and signs, which it does not escape. In -j they are strings. */
static void PMC_PRINTF(4, 5) put_fixed(const struct pmc_page *page, struct pmc_table *table,
				       const char *key, const char *format, ...)
{
	char text[64];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	(is_json(page) ? pmc_table_text : pmc_table_verbatim)(table, key, text);
}

/* The event under its core type's PMU, as in cpu_core/cycles/u. To g_free(). */
static char *name_of(const struct pmc_count *count)
{
	const char *event = count->event, *type = count->core_type;
	const char *colon = strrchr(event, ':');
	bool rings = colon && colon[1] && !colon[1 + strspn(colon + 1, "ukp")];

	if (type && g_str_has_prefix(event, "cpu/"))
		return g_strconcat("cpu_", type, event + strlen("cpu"), NULL);
	if (!type || strchr(event, '/'))
		return g_strdup(event);
	return g_strdup_printf("cpu_%s/%.*s/%s", type, rings ? (int)(colon - event) : INT_MAX,
			       event, rings ? colon + 1 : "");
}

/* Scripts look for "cycles:u" after -x: too, and readers know where perf's own spellings end. */
static bool may_keep_separator(const char *name, const char *separator)
{
	if (!strstr(name, separator))
		return false;
	if (!strcmp(separator, ":"))
		return g_regex_match_simple("^[a-zA-Z][\\w.-]*:[ukp]+\\z", name, G_REGEX_RAW, 0);
	return !strcmp(separator, ",") &&
	       g_regex_match_simple("^cpu\\w*/[\\w.=]+(,[a-z][\\w.=]*)+/[ukp]*\\z", name,
				    G_REGEX_RAW, 0);
}

static void put_event(const struct pmc_page *page, struct pmc_table *table,
		      const struct pmc_row *row)
{
	const struct pmc_record_region *region = row->scope->region;
	const char *separator = separator_of(page);
	g_autofree char *name = name_of(row->count);
	g_autofree char *whole =
		region ? g_strjoin("/", "region", region->source, region->name, name, NULL) : NULL;
	g_autoptr(GString) text = NULL;

	if (is_json(page)) {
		pmc_table_text(table, "event", whole ?: name);
		return;
	}
	text = g_string_new(!region && (pmc_looks_like_formula(name) || *name == '"') ? "'" : "");
	pmc_append_escaped(text, whole ?: name,
			   !region && may_keep_separator(name, separator) ? NULL : separator);
	pmc_table_verbatim(table, "event", text->str);
}

static void put_count(const struct pmc_page *page, struct pmc_table *table,
		      const struct pmc_row *row)
{
	struct pmc_software_event event;
	bool software = !page->record->tool && pmc_software_parse(&event, row->count->event);
	const char *unit = software && event.kind->unit ? event.kind->unit : "";
	uint64_t count = row->value.count;

	put_fixed(page, table, "unit", "%s", unit);
	if (!pmc_usable(row->value.status))
		put_fixed(page, table, "counter-value", "<not counted>");
	else if (!strcmp(unit, "msec"))
		put_fixed(page, table, "counter-value", "%.*f", is_json(page) ? 6 : 2,
			  (double)count / 1e6);
	else
		put_fixed(page, table, "counter-value", "%" PRIu64 "%s", count,
			  is_json(page) ? ".000000" : "");
}

/* As in perf, a share is in percent, and the metric's name follows its unit. To g_free(). */
static char *unit_and_name(const struct pmc_row *row)
{
	const struct pmc_formula *formula = pmc_formula(row->asked->id);
	const char *unit = formula->percent ? "%" : formula->unit ?: "";

	return g_strconcat(unit, *unit ? "  " : "", formula->key, NULL);
}

static void put_metric(const struct pmc_page *page, struct pmc_table *table,
		       const struct pmc_row *row)
{
	g_autofree char *unit = unit_and_name(row);

	/* Otherwise nothing would say of what it is. */
	if (row->scope->region || row->count->core_type)
		put_event(page, table, row);
	if (pmc_usable(row->rate.status))
		put_fixed(page, table, "metric-value", "%.9g",
			  row->rate.value * (pmc_metric_is_fraction(row->asked->id) ? 100 : 1));
	if (is_json(page))
		pmc_table_text(table, "metric-unit", unit);
}

static void put_remarks(const struct pmc_page *page, struct pmc_table *table,
			const struct pmc_row *row)
{
	const struct pmc_record *record = page->record;
	const char *status = pmc_status_name(row->value.status);
	g_autoptr(GString) text = g_string_new(NULL);
	bool owned = row->scope->part.kind == PMC_PART_OWNER;
	g_autofree char *unit = row->asked && !is_json(page) ? unit_and_name(row) : NULL;
	char remarks[PMC_ROW_REMARKS_SIZE] = "";

	if (unit)
		g_string_append_printf(text, "%s ", unit);
	if (row->asked && *pmc_metric_row_remarks(remarks, row))
		g_string_append_printf(text, "%s ", remarks);
	if (row->level && !is_json(page))
		g_string_append_printf(text, "%s ", pmc_formula(row->level->rate)->key);
	if (pmc_row_is_of_fills(record, row))
		g_string_append(text, "rates_of=" PMC_OF_FILLS " ");
	if (row->level && *pmc_metric_remarks(remarks, &row->rate))
		g_string_append_printf(text, "%s ", remarks);
	if (row->value.status != PMC_COUNTED && !strstr(remarks, status))
		g_string_append_printf(text, "%s ", status);
	if (row->asked && row->count->note)
		g_string_append_printf(text, "(%s) ", row->count->note);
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
	pmc_table_text(table, "remarks", text->len ? g_strchomp(text->str) : NULL);
}

/* As in perf: the standard error of the mean, relative to it. */
static void put_spread(const struct pmc_page *page, struct pmc_table *table,
		       const struct pmc_row *row)
{
	const struct pmc_stats *stats = &row->stats;
	double spread = row->count->spread;
	char text[64];

	if (stats->n > 1 && stats->mean > 0)
		spread = stats->deviation / sqrt((double)stats->n) / stats->mean;
	else if (stats->n <= 1 && (page->record->repeats <= 1 || row->interval))
		return;
	snprintf(text, sizeof(text), "%.2f%s", 100 * spread, is_json(page) ? "" : "%");
	pmc_table_verbatim(table, "variance", text);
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
		pmc_table_textf(table, first_key(page, part), "%s-%" PRIu64, name, owner->id);
}

static void put_part(const struct pmc_page *page, struct pmc_table *table, struct pmc_part part)
{
	const struct pmc_record *record = page->record;
	bool bare = is_json(page) && part.kind == PMC_PART_CPU;
	uint64_t cpus = 0;

	put_fixed(page, table, first_key(page, part), "%s%d", bare ? "" : pmc_parts[part.kind].tag,
		  part.id);
	if (!has_counters_column(page))
		return;
	for (int cpu = 0; (guint)cpu < record->machine.holders[part.kind]->len; cpu++)
		cpus += pmc_record_holder(record, part.kind, cpu) == part.id;
	pmc_table_count(table, "counters", cpus);
}

/* An event that was limited to one core type is also in the record for the others. */
static bool is_left_out(const struct pmc_record *record, const struct pmc_row *row)
{
	const char *event = row->count->event;
	g_autofree char *type = NULL;
	const struct pmc_count *chosen;

	if (row->value.status != PMC_NOT_MEASURED || !g_str_has_prefix(event, "cpu_"))
		return false;
	type = g_strndup(event + strlen("cpu_"), strcspn(event + strlen("cpu_"), "/"));
	chosen = pmc_record_find_count(record, event, type);
	return chosen && g_strcmp0(type, row->count->core_type) != 0;
}

static void write_row(struct pmc_page *page, const struct pmc_row *row, struct pmc_table *table)
{
	double seconds = row->interval ? row->seconds : pmc_record_pass_seconds(page->record);
	double share = row->count->share > 0 ? row->count->share : 1;
	struct pmc_part part = row->scope->part;

	if (is_left_out(page->record, row))
		return;
	pmc_table_row(table);
	if (row->interval)
		pmc_table_real(table, "interval", "%.9f", row->interval->time);
	else if (page->columns & TIME_COLUMN && !is_json(page))
		put_fixed(page, table, "interval", "summary");
	if (has_first_column(page) && !is_json(page))
		put_fixed(page, table, first_key(page, part), "all");
	if (part.kind == PMC_PART_OWNER)
		put_owner(page, table, part);
	else if (by_part(page) && part.kind)
		put_part(page, table, part);
	if (row->asked) {
		put_metric(page, table, row);
		put_remarks(page, table, row);
		return;
	}
	put_count(page, table, row);
	put_event(page, table, row);
	if (page->columns & SPREAD_COLUMN)
		put_spread(page, table, row);
	if (seconds > 0 && !row->scope->region)
		pmc_table_real(table, "event-runtime", "%.0f", 1e9 * share * seconds);
	pmc_table_real(table, "pcnt-running", "%.2f",
		       pmc_usable(row->value.status) ? 100 * share : 0);
	if (row->level)
		put_fixed(page, table, "metric-value", "%.6g", row->rate.value);
	if (row->level && is_json(page))
		pmc_table_text(table, "metric-unit", pmc_formula(row->level->rate)->key);
	put_remarks(page, table, row);
}

static void put_comment(FILE *out, const char *lead, const char *text, const char *separator)
{
	g_autoptr(GString) line = g_string_new(lead);

	pmc_append_escaped(line, text, separator);
	fprintf(out, "%s\n", line->str);
}

static void put_object(const struct pmc_page *page, const char *key, const char *text)
{
	struct pmc_table *table =
		pmc_table_open(page->out, (struct pmc_table_column[]){ { key }, {} },
			       &(struct pmc_table_style){ PMC_FORMAT_JSON_LINES });

	pmc_table_row(table);
	pmc_table_text(table, key, text);
	pmc_table_close(table);
}

static void write_head(struct pmc_page *page, bool first_record)
{
	if (!first_record && is_json(page))
		put_object(page, "record", page->record->label ?: "next record");
	else if (!first_record)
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
		if (by_part(page))
			pmc_each_part_metric_row(page, &scope, page->options->by, write_row, table);
		if (pmc_record_is_split(page->record))
			pmc_each_part_metric_row(page, &scope, PMC_PART_OWNER, write_row, table);
		pmc_each_metric_row(page, &scope, NULL, write_row, table);
	}
	pmc_table_close(table);
}

static void write_warnings(struct pmc_page *page)
{
	pmc_for_each(const char, warning, page->warnings->lines) {
		/* Only a separator before a formula would do harm in a comment. */
		if (is_json(page))
			put_object(page, "warning", warning);
		else
			put_comment(page->out, "# warning: ", warning,
				    strpbrk(warning, "=+@") ? separator_of(page) : NULL);
	}
}

const struct pmc_renderer pmc_separated_renderer = { write_head, write_intervals, write_body,
						     write_warnings };
