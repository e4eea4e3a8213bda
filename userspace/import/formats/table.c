// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Tables with a heading: CSV, Markdown, columns of words, and PCM's table of cores. Either the
 * heading names events and each row is a run or a CPU, or one column does and each other is a run.
 */
#include <inttypes.h>

#include "import/formats/perf.h"

#define MAX_COLUMNS PMC_IMPORT_MAX_EVENTS

/* Titles, in any case. A column with a word of NO_COUNTS in its title holds something else. */
#define EVENT_TITLES "event name|event_name|counter|name|metric"
#define COUNT_TITLES "count|counts|value|counter-value"
#define CPU_TITLES "cpu|core|hwthread"
#define SHARE_TITLES "running|% running|running %|pcnt-running"
#define TOTALS "total|sum|all"
#define NO_VALUES "|-|n/a|na|nan"
#define NO_COUNTS \
	"%|change|diff|delta|ratio|rate|speedup|std|err|illion|thousand|(k)|(m)|(g)|per |/s"

struct table {
	GPtrArray *titles; /* empty outside a table */
	GArray *events; /* of bool, by column: whether its title is an event, or else it has had a count */
	GArray *cells; /* of pmc_span, for the current line */
	char separator[2]; /* "" for blanks */
	int first_event; /* of the titles; or -1 if the events are in a column */
	int event, count, cpu, share; /* columns; negative for none */
	size_t rows;
	bool has_cpus;
};

static void *new_state(void)
{
	struct table *table = g_new0(struct table, 1);

	table->titles = g_ptr_array_new_with_free_func(g_free);
	table->events = g_array_new(false, true, sizeof(bool));
	table->cells = g_array_new(false, false, sizeof(struct pmc_span));
	return table;
}

static void free_state(void *state)
{
	struct table *table = state;

	g_ptr_array_unref(table->titles);
	g_array_unref(table->events);
	g_array_unref(table->cells);
	g_free(table);
}

/* Whether @text is one of the @choices between bars, or with @within has one in it. */
static bool is_among(struct pmc_span text, const char *choices, bool within)
{
	while (choices) {
		size_t length = strcspn(choices, "|");

		for (size_t i = 0; within ? i + length <= text.length : !i && length == text.length;
		     i++)
			if (!g_ascii_strncasecmp(text.at + i, choices, length))
				return true;
		choices = choices[length] ? choices + length + 1 : NULL;
	}
	return false;
}

static struct pmc_span cell_at(const struct table *table, int column)
{
	return g_array_index(table->cells, struct pmc_span, column);
}

/* The one cell that is one of the @choices. -1 for none, -2 for several. */
static int find_cell(const struct table *table, const char *choices)
{
	int found = -1;

	for (int i = 0; i < (int)table->cells->len; i++)
		if (is_among(cell_at(table, i), choices, false))
			found = found == -1 ? i : -2;
	return found;
}

/* The power of ten of a suffix such as the K of "524 K", or 0. */
static int power_of(char suffix)
{
	static const char suffixes[] = "KMGT";
	const char *found = suffix ? strchr(suffixes, suffix == 'k' ? 'K' : suffix) : NULL;

	return found ? 3 * (int)(found - suffixes + 1) : 0;
}

static void split(struct table *table, const char *at)
{
	static const char blanks[] = " \t|[]";

	g_array_set_size(table->cells, 0);
	at += *at == '|';
	while (at && table->cells->len <= MAX_COLUMNS) {
		struct pmc_span cell = { at + strspn(at, blanks) };

		if (*table->separator) {
			if (!*at && *table->separator == '|')
				break;
			cell = pmc_span_field(&at, table->separator);
		} else {
			at = cell.at + strcspn(cell.at, blanks);
			if (at == cell.at)
				break;
			if (g_ascii_isdigit(at[-1]) && *at == ' ' && power_of(at[1]) &&
			    strchr(blanks, at[2]))
				at += 2;
			cell = pmc_span_between(cell.at, at);
		}
		g_array_append_val(table->cells, cell);
	}
}

static bool is_rule(const char *line)
{
	size_t length = strcspn(line, "\n");

	return length >= 2 && strspn(line, "-=+|:,; \t") == length;
}

/* Tells which titles are events. Returns false if they are too few, or the line is a row. */
static bool find_events(struct pmc_importer *importer, struct table *table, bool pcm)
{
	guint n = table->cells->len, found = 0, certainty = 0;
	struct pmc_number number;

	g_array_set_size(table->events, 0);
	table->first_event = -1;
	for (int i = 0; i < (int)n; i++) {
		struct pmc_span title = cell_at(table, i);
		enum pmc_name_kind kind = pmc_name_kind(importer->names, title);
		bool is_event = pmc_name_may_be_event(title, kind) ||
				(pcm && is_among(title, "MISS", true));

		if (pmc_number_read(title, &number) || pmc_is_missing(title))
			return false;
		g_array_append_val(table->events, is_event);
		if (is_event && !found++)
			table->first_event = i;
		certainty += kind == PMC_NAME_EVENT ? 2 : kind == PMC_NAME_COMMON;
	}
	/* A sentence may name events too. */
	return pcm ? found : certainty >= 2 && (*table->separator || 2 * found >= n);
}

static void read_heading(struct pmc_importer *importer, struct table *table, const char *line)
{
	bool pcm = pmc_after(line, PMC_PCM_HEADING);

	table->separator[0] = 0;
	for (const char *c = "|\t;,"; *c && !pcm && !table->separator[0]; c++)
		if (strchr(line, *c))
			table->separator[0] = *c;
	split(table, line);
	/* likwid's timeline has several values under each title. */
	if (table->cells->len < 2 || table->cells->len > MAX_COLUMNS ||
	    pmc_span_is(cell_at(table, 0), "GID") || strstr(line, " -e "))
		return;
	table->event = find_cell(table, "event");
	if (table->event == -1 && *table->separator)
		table->event = find_cell(table, EVENT_TITLES);
	table->count = find_cell(table, COUNT_TITLES);
	for (int i = 0; i < (int)table->cells->len; i++)
		if (i != table->count && i != table->event &&
		    is_among(cell_at(table, i), "count|value", true))
			table->count = -1;
	table->cpu = find_cell(table, CPU_TITLES);
	table->share = find_cell(table, SHARE_TITLES);
	if (!find_events(importer, table, pcm)) {
		table->first_event = -1;
		g_array_set_size(table->events, 0);
		g_array_set_size(table->events, table->cells->len);
		if (table->event == -1 && *table->separator == '|' && is_rule(importer->next))
			table->event = table->count == 0;
		/* Two columns without bars are a list, whose values may be means. */
		if (table->event < 0 || (table->cells->len == 2 && *table->separator != '|') ||
		    pmc_find_event(importer->names, line).length)
			return;
	}
	for (int i = 0; i < (int)table->cells->len; i++)
		g_ptr_array_add(table->titles,
				g_strndup(cell_at(table, i).at,
					  MIN(cell_at(table, i).length, PMC_IMPORT_MAX_NAME + 1)));
}

/* Returns 1, 0 for a cell that holds no whole count, or a negative errno. */
static int add_cell(struct pmc_importer *importer, struct table *table, struct pmc_import_row row,
		    struct pmc_span cell)
{
	int power = cell.length ? power_of(pmc_span_end(cell)[-1]) : 0;
	struct pmc_span digits = pmc_span_trim((struct pmc_span){ cell.at, cell.length - !!power });
	struct pmc_number number = { 0 };
	char text[48];

	row.value = cell;
	if (is_among(cell, NO_VALUES, false) || pmc_is_missing(cell))
		row.value = pmc_span_of("<not counted>");
	else if (!pmc_number_read(digits, &number) || (power && number.ambiguous_mark))
		return 0;
	number.exponent += power;
	if (number.negative || pmc_number_places(&number)) {
		importer->run_info.marks |= number.decimal_mark;
		return 0;
	}
	if (number.digits && power) {
		snprintf(text, sizeof(text), "%" PRIu64 "e%d", number.digits, number.exponent);
		row.value = pmc_span_of(text);
		row.estimated = true;
	}
	if (!table->rows++) {
		int result = pmc_run_end(importer);

		if (result)
			return result;
	}
	return pmc_run_add(importer, &row);
}

/* The cells before the events and counts name a row's run, up to its CPU. */
static struct pmc_span label_of(const struct table *table)
{
	int end = table->first_event >= 0 ? table->first_event : MIN(table->event, table->count);

	if (table->cpu >= 0)
		end = MIN(end, table->cpu);
	if (end <= 0)
		return pmc_span_of("");
	return pmc_span_between(cell_at(table, 0).at, pmc_span_end(cell_at(table, end - 1)));
}

/* Returns false for a socket or a total, which would count its CPUs twice. */
static bool describe_row(const struct table *table, struct pmc_import_row *row)
{
	struct pmc_span share = table->share < 0 ? pmc_span_of("") : cell_at(table, table->share);

	share.length -= share.length && pmc_span_end(share)[-1] == '%';
	if (pmc_number_read_real(share, &row->share, NULL))
		row->share = MIN(row->share / 100, 1);
	row->certain = true;
	row->may_be_mean = true;
	row->label = label_of(table);
	if (table->cpu < 0)
		return true;
	row->place = cell_at(table, table->cpu);
	row->cpu = pmc_span_index(row->place, pmc_span_starts(row->place, "CPU") ? "CPU" : "");
	if (is_among(row->place, TOTALS, false))
		return !table->has_cpus;
	return !pmc_span_is(row->place, "SKT");
}

/* Whether the column of events has one, and the row is not perf stat -x under someone's titles. */
static bool has_event(const struct pmc_importer *importer, const struct table *table)
{
	const char *title = table->titles->pdata[table->event];
	struct pmc_span unit = cell_at(table, MAX(table->event - 1, 0));
	bool expected = table->rows || !g_ascii_strcasecmp(title, "event");

	return pmc_name_kind(importer->names, cell_at(table, table->event)) >=
		       (expected ? PMC_NAME_SHAPED : PMC_NAME_COMMON) &&
	       (table->event < 2 || (unit.length && !pmc_perf_is_unit(unit)));
}

static bool has_count(const struct table *table)
{
	struct pmc_span cell = cell_at(table, table->first_event);

	return is_among(cell, NO_VALUES, false) || pmc_is_missing(cell) ||
	       g_ascii_isdigit(*cell.at);
}

static bool holds_counts(struct table *table, int column)
{
	bool *known = &g_array_index(table->events, bool, column);
	struct pmc_span cell = cell_at(table, column);

	if (table->first_event >= 0)
		return *known;
	if (table->count >= 0)
		return column == table->count;
	if (column == table->event || column == table->cpu || column == table->share ||
	    (column < table->event && table->event + 1 < (int)table->titles->len) ||
	    is_among(pmc_span_of(table->titles->pdata[column]), NO_COUNTS, true))
		return false;
	*known |= strcspn(cell.at, "0123456789") < cell.length ||
		  (cell.length && g_unichar_isdigit(g_utf8_get_char_validated(cell.at, -1)));
	return *known;
}

static int read_cells(struct pmc_importer *importer, struct table *table)
{
	struct pmc_import_row row = PMC_ROW("a table");
	bool added = false, missed = false;

	if (table->first_event < 0 ? !has_event(importer, table) : !has_count(table))
		return 0;
	if (!describe_row(table, &row))
		return 1;
	table->has_cpus |= row.cpu >= 0;
	for (int i = 0; i < (int)table->cells->len; i++) {
		struct pmc_span title;
		int result;

		if (!holds_counts(table, i))
			continue;
		title = pmc_span_of(table->titles->pdata[i]);
		row.event = table->first_event >= 0 ? title : cell_at(table, table->event);
		if (table->first_event < 0 && table->count < 0)
			row.label = title;
		result = add_cell(importer, table, row, cell_at(table, i));
		missed |= !result;
		/* It keeps its place, or the row's other cells would join the run above. */
		if (!result && table->first_event >= 0)
			result = add_cell(importer, table, row, pmc_span_of(""));
		if (result < 0)
			return result == -EBADMSG ? -EINVAL : result;
		added |= result;
	}
	if (added && missed)
		pmc_unread_add(importer);
	return added;
}

/* Whether a line that could not be read is still one of the table's. */
static bool is_damaged_row(const struct pmc_importer *importer, const struct table *table,
			   const char *line)
{
	bool names_event = pmc_find_count(importer->names, line);
	bool separated = *table->separator && table->cells->len > 1;

	if (table->first_event < 0)
		return separated && (names_event || (*line == '|' && !is_rule(importer->next)));
	return !names_event && !pmc_find_event(importer->names, line).length &&
	       !pmc_after(line, PMC_PCM_HEADING) && strpbrk(line, "0123456789") &&
	       (separated || table->cells->len == table->titles->len || g_ascii_isdigit(*line));
}

static int read_line(struct pmc_importer *importer, void *state, const char *line)
{
	struct table *table = state;
	int result = 0;

	if (table->titles->len) {
		if (is_rule(line))
			return 1;
		split(table, line);
		if (table->cells->len == table->titles->len)
			result = read_cells(importer, table);
		if (result)
			return result;
		if (is_damaged_row(importer, table, line)) {
			/* It names no event itself, so nothing else would tell. */
			if (table->first_event >= 0)
				pmc_unread_add(importer);
			return 0;
		}
		g_ptr_array_set_size(table->titles, 0);
		result = table->rows ? pmc_run_end(importer) : 0;
		table->rows = 0;
		table->has_cpus = false;
	}
	/* A heading may also be another format's line, so it is not called read. */
	if (!result && !g_ascii_isdigit(*line))
		read_heading(importer, table, line);
	return result;
}

const struct pmc_import_format pmc_table_format = {
	.read_line = read_line,
	.new_state = new_state,
	.free_state = free_state,
};
