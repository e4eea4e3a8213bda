// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * likwid-perfctr's tables, drawn or as CSV (-O), as printOutput() in its likwid.lua writes them.
 * Each table of events is one group in one region, and becomes a record.
 */
#include <math.h>

#include "import/formats/formats.h"

#define TOOL "likwid-perfctr"
#define MAX_COLUMNS PMC_IMPORT_MAX_LINE

struct likwid {
	GArray *cpus; /* of int, for the table's columns; empty outside a table with a header */
	bool has_counter, is_stat, in_other_table;
	char *title; /* of the tables that follow */
};

static void *new_state(void)
{
	struct likwid *likwid = g_new0(struct likwid, 1);

	likwid->cpus = g_array_new(false, false, sizeof(int));
	return likwid;
}

static void free_state(void *state)
{
	struct likwid *likwid = state;

	g_array_unref(likwid->cpus);
	g_free(likwid->title);
	g_free(likwid);
}

/* Returns 1, as for a line that was read, or a negative errno. */
static int end_table(struct pmc_importer *importer, struct likwid *likwid)
{
	if (!likwid->cpus->len)
		return 1;
	g_array_set_size(likwid->cpus, 0);
	return pmc_run_end(importer) ?: 1;
}

/* Ends the table, and keeps @text for those that follow. */
static int set_heading(struct pmc_importer *importer, struct likwid *likwid, char **heading,
		       struct pmc_span text)
{
	int result = end_table(importer, likwid);

	g_free(*heading);
	*heading = text.length ? g_strndup(text.at, (size_t)pmc_span_quoted(text)) : NULL;
	return result;
}

static int cpu_of(struct pmc_span heading)
{
	static const char *const prefixes[] = { "HWThread", "Core", "core" };
	int cpu = -1;

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes) && cpu < 0; i++)
		cpu = pmc_span_index(heading, prefixes[i]);
	return cpu;
}

/* likwid-mpirun's "host:rank:cpu". Its CPUs are those of several machines, and are not kept. */
static bool is_thread(struct pmc_span heading)
{
	const char *colon = heading.length ? memrchr(heading.at, ':', heading.length) : NULL;

	return cpu_of(heading) >= 0 ||
	       (colon && pmc_span_is_digits(pmc_span_between(colon + 1, pmc_span_end(heading))));
}

/* "Event | Counter | HWThread 0 | ...", or for the STAT table "Event | Counter | Sum | ..." */
static int read_header(struct pmc_importer *importer, struct likwid *likwid,
		       const struct pmc_span *cell)
{
	bool has_counter = pmc_span_is(*cell, "Counter");
	int result;

	cell += has_counter;
	if (!is_thread(*cell) && !pmc_span_is(*cell, "Sum"))
		return 0;
	g_array_set_size(likwid->cpus, 0);
	result = pmc_run_end(importer);
	if (result)
		return result;
	likwid->has_counter = has_counter;
	likwid->is_stat = pmc_span_is(*cell, "Sum");
	importer->run_info.label = g_strdup(likwid->title);
	do {
		int cpu = cpu_of(*cell);

		g_array_append_val(likwid->cpus, cpu);
	} while (is_thread(*++cell));
	importer->run_info.has_heading = true;
	importer->run_info.summary = likwid->is_stat;
	return 1;
}

static bool is_core_counter(struct pmc_span counter)
{
	return pmc_span_starts(counter, "PMC") || pmc_span_starts(counter, "FIXC");
}

/* "PMC0", "MBOX2C1" or "PMC1:KERNEL" */
static bool is_counter(struct pmc_span cell)
{
	size_t length = strspn(cell.at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");

	return length >= 3 && length <= cell.length && g_ascii_isalpha(cell.at[0]) &&
	       (length == cell.length || cell.at[length] == ':');
}

/* Names the event as likwid's own command line would, where its name alone would mislead. */
static void name_event(struct pmc_import_row *row, struct pmc_span counter, char *name, size_t size)
{
	const char *colon = memchr(counter.at, ':', counter.length);
	struct pmc_span options =
		pmc_span_between(colon ? colon : pmc_span_end(counter), pmc_span_end(counter));
	bool on_core = !counter.length || is_core_counter(counter);

	/* likwid leaves kernel mode out unless it is asked. */
	row->user_only = on_core && !memmem(options.at, options.length, ":KERNEL", 7);
	row->filtered = options.length && !pmc_span_is(options, ":KERNEL");
	if (pmc_span_starts(counter, "PWR"))
		row->unit = pmc_span_of("Joules");
	else if (pmc_span_starts(counter, "TMP"))
		row->unit = pmc_span_of("degrees");
	else if (pmc_span_starts(counter, "TMA") || pmc_span_starts(counter, "VTG"))
		row->unit = pmc_span_of("likwid's own unit");
	if (on_core && !row->filtered)
		return;
	snprintf(name, size, "%.*s:%.*s", pmc_span_quoted(row->event), row->event.at,
		 pmc_span_quoted(counter), counter.at);
	row->event = pmc_span_of(name);
}

static int add_value(struct pmc_importer *importer, struct pmc_import_row row, size_t column,
		     struct pmc_span value)
{
	char place[24];

	snprintf(place, sizeof(place), "%zu", column);
	row.place = pmc_span_of(place);
	row.value = pmc_cell_value(value);
	return pmc_run_add(importer, &row);
}

static int read_values(struct pmc_importer *importer, const struct likwid *likwid,
		       struct pmc_span event, struct pmc_span counter, const struct pmc_span *cell)
{
	struct pmc_import_row row = PMC_ROW(TOOL);
	bool is_stat = false;
	char name[192];
	size_t n = 0;

	if (event.length > 5 && !memcmp(pmc_span_end(event) - 5, " STAT", 5)) {
		event.length -= 5;
		is_stat = true;
	}
	if (pmc_name_kind(importer->names, event) <
	    (counter.length ? PMC_NAME_WORD : PMC_NAME_SHAPED))
		return 0;
	/* A table that was pasted without its header. */
	if (!likwid->cpus->len && importer->run && is_stat != importer->run_info.summary) {
		int result = pmc_run_end(importer);

		if (result)
			return result;
	}
	row.event = event;
	row.certain = true;
	name_event(&row, counter, name, sizeof(name));
	for (; cell->length; cell++) {
		int result;

		if (n < likwid->cpus->len)
			row.cpu = g_array_index(likwid->cpus, int, n);
		result = add_value(importer, row, n++, *cell);
		if (result < 0)
			return result == -EBADMSG ? -EINVAL : result;
		importer->run_info.summary = is_stat || (likwid->cpus->len && likwid->is_stat);
		if (importer->run_info.summary)
			return 1;
	}
	if (likwid->cpus->len ? n != likwid->cpus->len : !n)
		return pmc_import_fail(importer, -EINVAL, "%.*s has %zu values for %u threads",
				       pmc_span_quoted(event), event.at, n, likwid->cpus->len ?: 1);
	return 1;
}

/* It stands in the table of events, or failing that in the table of metrics after it. */
static int read_runtime(struct pmc_importer *importer, const struct likwid *likwid,
			const struct pmc_cells *cells)
{
	double *elapsed = &importer->run_info.elapsed, seconds;

	if (!likwid->cpus->len) {
		struct pmc_record *last;

		if (!importer->records->len || !likwid->in_other_table)
			return 0;
		last = importer->records->pdata[importer->records->len - 1];
		if (last->saved || strcmp(last->tool, TOOL) || last->elapsed)
			return 0;
		elapsed = &last->elapsed;
	}
	for (size_t i = 1; i < cells->n; i++)
		if (pmc_number_read_real(cells->at[i], &seconds, NULL))
			*elapsed = fmax(*elapsed, seconds);
	return 1;
}

/* "Region a, Group 1: L3" and "Group 1: L3"; as CSV, "TABLE,Region a,Group 1 Raw,L3,6" */
static int read_title(struct pmc_importer *importer, struct likwid *likwid, const char *line)
{
	const char *title = pmc_after(line, "TABLE"), *group = strstr(line, "Group ");
	struct pmc_span label = pmc_span_of(line);

	/* likwid-mpirun has "Region: a" and "Group: 1" on lines of their own. */
	if (pmc_after(line, "Region: ") && pmc_after(importer->next, "Group: "))
		return set_heading(importer, likwid, &likwid->title, label);
	if (!group || !g_ascii_isdigit(group[6]))
		return 0;
	if (title && *title)
		label = pmc_span_between(title + 1, group + 6 + strspn(group + 6, "0123456789"));
	else if ((group != line && !pmc_after(line, "Region ")) || !strchr(group, ':'))
		return 0;
	return set_heading(importer, likwid, &likwid->title, label);
}

static int read_line(struct pmc_importer *importer, void *state, const char *line)
{
	struct likwid *likwid = state;
	const char separator[2] = { *line == '|' ? '|' : line[strcspn(line, ",;\t")] };
	const char *name = pmc_after(line, "CPU name:");
	struct pmc_span first, counter;
	struct pmc_cells cells;
	int result;

	/* Another tool's heading or rows have ended the table. */
	if (likwid->cpus->len && !importer->run_info.has_heading)
		g_array_set_size(likwid->cpus, 0);
	if (g_ascii_isdigit(*line))
		return 0;
	if (name) {
		name += strspn(name, ",; \t");
		return set_heading(importer, likwid, &importer->cpu_name,
				   (struct pmc_span){ name, strcspn(name, ",;") });
	}
	if (pmc_after(line, "+--") || pmc_after(line, "|--"))
		return 1;
	result = read_title(importer, likwid, line);
	if (result || !*separator)
		return result;
	cells = pmc_cut(importer->cells, line, separator, MAX_COLUMNS);
	first = cells.at[0];
	if (pmc_span_is(first, "Event"))
		return read_header(importer, likwid, &cells.at[1]);
	if (pmc_span_is(first, "Metric") || pmc_span_is(first, "Region Info")) {
		likwid->in_other_table = true;
		return end_table(importer, likwid);
	}
	if (pmc_span_is(first, "Runtime (RDTSC) [s]"))
		return read_runtime(importer, likwid, &cells);
	if (likwid->cpus->len && !likwid->has_counter)
		return read_values(importer, likwid, first, pmc_span_of(""), &cells.at[1]);
	counter = cells.at[1];
	if (!is_counter(counter) || (!likwid->cpus->len && !is_core_counter(counter)))
		return 0;
	return read_values(importer, likwid, first, counter, &cells.at[2]);
}

const struct pmc_import_format pmc_likwid_format = {
	.read_line = read_line,
	.new_state = new_state,
	.free_state = free_state,
};
