// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Tables with a heading: CSV, Markdown, columns of words, and PCM's table of cores. Either the
 * heading names events and each row is a run or a CPU, or one column does and each other is a run.
 */
#include <inttypes.h>

#include "import/formats/perf.h"

#define MAX_COLUMNS PMC_IMPORT_MAX_EVENTS

enum role {
	OTHER,
	EVENT, /* its cells are events */
	NAME, /* they may be, if no column is EVENT */
	LABEL,
	CPU,
	SHARE,
	UNIT,
	DERIVED,
	SCALED, /* not in ones, and so reported as not read */
	TITLED, /* counts of the event in its title */
	COUNT, /* counts of the row's event */
	RUN, /* the same, in a run that its title labels */
	ROLES
};

/* The first that a title matches, in any case. */
static const struct {
	const char *pattern;
	enum role role;
} titles[] = {
	{ "^(counts?|(counter-)?value)$", COUNT },
	{ "^(cpu|core|hwthread)$", CPU },
	{ "^(% |pcnt-)?running( %)?$", SHARE },
	{ "^units?$", UNIT },
	{ "^(host(name)?|node|rank|run|input|size|version|benchmark|test|label)$", LABEL },
	{ "%|/s", DERIVED },
	{ "(?<![a-z])(change|diff(erence)?|delta|ratio|rate|speedup|per)(?![a-z])", DERIVED },
	{ "(?<![a-z])(std(dev|ev|err)?|err(or)?)(?![a-z])", DERIVED },
	{ "illion|thousand|[[(](in )?[kmg][])]|(x|\\*|×|in|\\() ?(1,?000|10\\^|1e\\d)", SCALED },
	{ "count|value", RUN },
};

struct column {
	char *title;
	enum role role;
	bool has_numbers;
};

struct table {
	GRegex *titles[G_N_ELEMENTS(titles)];
	GArray *columns; /* of the last heading, or NULL */
	int first[ROLES]; /* the column of each role, or -1 */
	char separator[2];
	GString *label; /* of the current row */
	size_t rows;
	bool has_cpus, ended;
};

static void *new_state(void)
{
	struct table *table = g_new0(struct table, 1);

	table->label = g_string_new(NULL);
	return table;
}

static void free_state(void *state)
{
	struct table *table = state;

	for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
		g_clear_pointer(&table->titles[i], g_regex_unref);
	g_clear_pointer(&table->columns, g_array_unref);
	g_string_free(table->label, true);
	g_free(table);
}

static void clear_column(void *column)
{
	g_free(((struct column *)column)->title);
}

static struct column *column_at(const GArray *columns, size_t i)
{
	return &g_array_index(columns, struct column, i);
}

/* EVENT, NAME or OTHER. Any line of a program's output is asked this, so it uses no patterns. */
static enum role event_role(struct pmc_span title)
{
	static const char *const words[] = { "event",	"event name", "event_name",
					     "counter", "name",	      "metric" };

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (title.length == strlen(words[i]) &&
		    !g_ascii_strncasecmp(title.at, words[i], title.length))
			return i ? NAME : EVENT;
	return OTHER;
}

static enum role role_of(struct table *table, struct pmc_span title)
{
	for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
		if (!table->titles[i])
			table->titles[i] = g_regex_new(titles[i].pattern,
						       G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
		if (g_regex_match_full(table->titles[i], title.at, pmc_span_quoted(title), 0, 0,
				       NULL, NULL))
			return titles[i].role;
	}
	return OTHER;
}

static bool is_scale(struct table *table, struct pmc_span cell)
{
	return cell.length == 1 ? pmc_power_of(*cell.at) : role_of(table, cell) == SCALED;
}

static bool is_rule(const char *line)
{
	size_t length = strcspn(line, "\n");

	return length >= 2 && strspn(line, "-=+|:,; \t") == length;
}

static bool starts_as_count(struct pmc_span cell)
{
	return pmc_is_missing(pmc_cell_value(cell)) || g_ascii_isdigit(*cell.at);
}

static bool is_event(GHashTable *names, struct pmc_span title, bool pcm)
{
	return pmc_name_may_be_event(title, pmc_name_kind(names, title)) ||
	       (pcm && memmem(title.at, title.length, "MISS", 4));
}

/* Whether enough of the cells are events, and none is a count. */
static bool names_events(GHashTable *names, const struct pmc_cells *cells, bool pcm)
{
	size_t found = 0, certainty = 0;
	struct pmc_number number;

	for (size_t i = 0; i < cells->n; i++) {
		enum pmc_name_kind kind = pmc_name_kind(names, cells->at[i]);

		if (pmc_number_read(cells->at[i], &number) || pmc_is_missing(cells->at[i]))
			return false;
		found += is_event(names, cells->at[i], pcm);
		certainty += kind == PMC_NAME_EVENT ? 2 : kind == PMC_NAME_COMMON;
	}
	/* A sentence may name events too. */
	return pcm ? found : certainty >= 2 && (*cells->separator || 2 * found >= cells->n);
}

/* The one column that has @role. -1 for none, -2 for several. */
static int find_column(const GArray *columns, enum role role)
{
	int found = -1;

	for (guint i = 0; i < columns->len; i++)
		if (column_at(columns, i)->role == role)
			found = found == -1 ? (int)i : -2;
	return found;
}

/* Finds the column of events and those of their counts, or returns false. */
static bool place_events(GArray *columns, char separator, bool ruled)
{
	int event = find_column(columns, EVENT), count = find_column(columns, COUNT);
	int n = (int)columns->len;

	if (find_column(columns, RUN) != -1)
		count = -1;
	if (event == -1 && separator)
		event = find_column(columns, NAME);
	if (event == -1 && separator == '|' && ruled)
		event = count == 0;
	/* Two columns without bars are a list, whose values may be means. */
	if (event < 0 || (n == 2 && separator != '|'))
		return false;
	for (int i = 0; i < n; i++) {
		enum role *role = &column_at(columns, (size_t)i)->role;
		bool is_open = *role == OTHER || *role == NAME || *role == COUNT || *role == RUN;

		if (i == event)
			*role = EVENT;
		else if (is_open && count < 0)
			*role = i > event || event == n - 1 ? RUN : LABEL;
		else if (is_open && i != count)
			*role = i < MIN(event, count) ? LABEL : OTHER;
	}
	return true;
}

/* Marks the columns that an event heads. Those before them label the row. */
static void place_titles(GHashTable *names, GArray *columns, bool pcm)
{
	bool leading = true;

	for (guint i = 0; i < columns->len; i++) {
		struct column *column = column_at(columns, i);

		if (is_event(names, pmc_span_of(column->title), pcm))
			column->role = TITLED;
		else if (column->role != DERIVED && pmc_find_event(names, column->title).length)
			column->role = SCALED;
		else if (column->role != CPU && column->role != SHARE && column->role != LABEL)
			column->role = leading ? LABEL : OTHER;
		leading &= column->role == LABEL;
	}
}

/* Starts a table if @line is a heading. */
static void read_heading(struct pmc_importer *importer, struct table *table, const char *line)
{
	bool pcm = pmc_after(line, PMC_PCM_HEADING), titled, has_events;
	g_autoptr(GArray) columns = NULL;
	char separator[2] = "";
	struct pmc_cells cells;

	for (const char *c = "|\t;,"; *c && !pcm && !*separator; c++)
		if (strchr(line, *c))
			*separator = *c;
	cells = pmc_cut(importer->cells, line, separator, MAX_COLUMNS + 1);
	/* likwid's timeline has several values under each title. */
	if (cells.n < 2 || cells.n > MAX_COLUMNS || pmc_span_is(cells.at[0], "GID") ||
	    strstr(line, " -e "))
		return;
	titled = names_events(importer->names, &cells, pcm);
	has_events = *separator == '|';
	for (size_t i = 0; i < cells.n; i++)
		has_events |= event_role(cells.at[i]) != OTHER;
	if (!titled && (!has_events || pmc_find_event(importer->names, line).length))
		return;
	columns = g_array_new(false, false, sizeof(struct column));
	g_array_set_clear_func(columns, clear_column);
	for (size_t i = 0; i < cells.n; i++) {
		struct pmc_span title = { cells.at[i].at,
					  MIN(cells.at[i].length, PMC_IMPORT_MAX_NAME + 1) };
		struct column column = { pmc_span_dup(title),
					 event_role(title) ?: role_of(table, title) };

		g_array_append_val(columns, column);
	}
	if (titled)
		place_titles(importer->names, columns, pcm);
	else if (!place_events(columns, *separator, is_rule(importer->next)))
		return;
	memset(table->first, -1, sizeof(table->first));
	for (int i = (int)columns->len - 1; i >= 0; i--)
		table->first[column_at(columns, (size_t)i)->role] = i;
	g_clear_pointer(&table->columns, g_array_unref);
	table->columns = g_steal_pointer(&columns);
	*table->separator = *separator;
	table->rows = 0;
	table->has_cpus = false;
	table->ended = false;
}

/* Returns 1, 0 for a cell that holds no whole count, or a negative errno. */
static int add_cell(struct pmc_importer *importer, struct table *table, struct pmc_import_row row,
		    struct pmc_span cell)
{
	int power = cell.length ? pmc_power_of(pmc_span_end(cell)[-1]) : 0;
	struct pmc_span digits = pmc_span_trim((struct pmc_span){ cell.at, cell.length - !!power });
	struct pmc_number number = { 0 };
	char text[48];

	row.value = pmc_cell_value(cell);
	if (!pmc_is_missing(row.value) &&
	    (!pmc_number_read(digits, &number) || (power && number.ambiguous_mark)))
		return 0;
	number.exponent += power;
	/* "050" is the end of a number that was cut at its group mark. */
	if (number.negative || (pmc_number_places(&number) && !row.unit.length) ||
	    (cell.length == 3 && *cell.at == '0' && pmc_span_is_digits(cell))) {
		importer->run_info.marks |= number.decimal_mark;
		return 0;
	}
	if (number.digits && power) {
		snprintf(text, sizeof(text), "%" PRIu64 "e%d", number.digits, number.exponent);
		row.value = pmc_span_of(text);
		row.estimated = true;
	}
	return (table->rows++ ? 0 : pmc_run_end(importer)) ?: pmc_run_add(importer, &row);
}

static void add_label(GString *label, struct pmc_span text)
{
	if (text.length)
		g_string_append_printf(label, "%s%.*s", label->len ? " " : "", (int)text.length,
				       text.at);
}

/* Returns false for a socket or a total, which would count its CPUs twice. */
static bool read_cpu(struct table *table, struct pmc_span cell, struct pmc_import_row *row)
{
	row->cpu = pmc_span_index(cell, pmc_span_starts(cell, "CPU") ? "CPU" : "");
	table->has_cpus |= row->cpu >= 0;
	if (row->cpu >= 0) {
		row->place = cell;
		return true;
	}
	/* A model's name or an average must not be added to anything. */
	add_label(table->label, cell);
	if (!g_ascii_strncasecmp(cell.at, "total", 5) || !g_ascii_strncasecmp(cell.at, "sum", 3) ||
	    !g_ascii_strncasecmp(cell.at, "all", 3))
		return !table->has_cpus;
	return !pmc_span_is(cell, "SKT");
}

/* Takes all that the cells tell but the counts. Returns false for a row to pass over. */
static bool describe_row(struct table *table, const struct pmc_cells *cells,
			 struct pmc_import_row *row)
{
	row->certain = true;
	row->may_be_mean = true;
	g_string_truncate(table->label, 0);
	for (size_t i = 0; i < cells->n; i++) {
		enum role role = column_at(table->columns, i)->role;
		struct pmc_span cell = cells->at[i];

		if (role == CPU && !read_cpu(table, cell, row))
			return false;
		if (role == EVENT)
			row->event = cell;
		if (role == LABEL)
			add_label(table->label, cell);
		if (role == UNIT && (pmc_perf_is_unit(cell) || is_scale(table, cell)))
			row->unit = cell;
		cell.length -= cell.length && pmc_span_end(cell)[-1] == '%';
		if (role == SHARE && pmc_number_read_real(cell, &row->share, NULL))
			row->share = MIN(row->share / 100, 1);
	}
	return true;
}

/* Whether the cells are a row of this table, and not perf stat -x under someone's titles. */
static bool is_row(GHashTable *names, const struct table *table, const struct pmc_cells *cells)
{
	int event = table->first[EVENT];
	bool expected;

	if (cells->n != table->columns->len)
		return false;
	if (event < 0)
		return starts_as_count(cells->at[table->first[TITLED]]);
	expected =
		table->rows ||
		event_role(pmc_span_of(column_at(table->columns, (size_t)event)->title)) == EVENT;
	return pmc_name_kind(names, cells->at[event]) >=
		       (expected ? PMC_NAME_SHAPED : PMC_NAME_COMMON) &&
	       (event < 2 ||
		(cells->at[event - 1].length && !pmc_perf_is_unit(cells->at[event - 1])));
}

static int read_row(struct pmc_importer *importer, struct table *table,
		    const struct pmc_cells *cells)
{
	struct pmc_import_row row = PMC_ROW("a table");
	bool added = false, missed = false;

	if (!describe_row(table, cells, &row))
		return 1;
	for (size_t i = 0, shared = table->label->len; i < cells->n; i++) {
		struct column *column = column_at(table->columns, i);
		struct pmc_span cell = cells->at[i];
		int result;

		/* Beside the runs there may be a column of remarks. */
		column->has_numbers |=
			strcspn(cell.at, "0123456789") < cell.length ||
			(cell.length && g_unichar_isdigit(g_utf8_get_char_validated(cell.at, -1)));
		missed |= column->role == SCALED;
		if (column->role < TITLED || (column->role == RUN && !column->has_numbers))
			continue;
		g_string_truncate(table->label, shared);
		if (column->role == RUN)
			add_label(table->label, pmc_span_of(column->title));
		if (column->role == TITLED)
			row.event = pmc_span_of(column->title);
		row.label = pmc_span_of(table->label->str);
		result = add_cell(importer, table, row, cell);
		missed |= !result;
		/* It keeps its place, or the row's other cells would join the run above. */
		if (!result && column->role == TITLED)
			result = add_cell(importer, table, row, pmc_span_of(""));
		if (result < 0)
			return result == -EBADMSG ? -EINVAL : result;
		added |= result;
	}
	if (missed && (added || table->first[EVENT] < 0))
		pmc_unread_add(importer, importer->line);
	return added;
}

/* Whether the cells are a row of units, such as "millions", which then holds for their columns. */
static bool read_units(struct table *table, const struct pmc_cells *cells)
{
	bool found = false;

	for (size_t i = 0; !table->rows && cells->n == table->columns->len && i < cells->n; i++) {
		struct column *column = column_at(table->columns, i);

		if (column->role >= TITLED && is_scale(table, cells->at[i])) {
			column->role = SCALED;
			found = true;
		}
	}
	return found;
}

/* Whether a line that could not be read is still one of the table's. */
static bool is_damaged_row(const struct pmc_importer *importer, const struct table *table,
			   const struct pmc_cells *cells, const char *line)
{
	bool names_event = pmc_find_count(importer->names, line);
	bool separated = *table->separator && cells->n > 1;

	if (table->first[EVENT] >= 0)
		return separated && (names_event || (*line == '|' && !is_rule(importer->next)));
	if (names_event || pmc_find_event(importer->names, line).length ||
	    pmc_after(line, PMC_PCM_HEADING) || !strpbrk(line, "0123456789"))
		return false;
	if (table->ended)
		return is_row(importer->names, table, cells) &&
		       starts_as_count(cells->at[cells->n - 1]);
	return separated || cells->n == table->columns->len || g_ascii_isdigit(*line) ||
	       (cells->n + 1 == table->columns->len &&
		g_ascii_isdigit(*cells->at[cells->n - 1].at));
}

static int read_line(struct pmc_importer *importer, void *state, const char *line)
{
	struct table *table = state;
	int result = 0;

	/* Rows under events name none themselves, so nothing else would tell that they go on. */
	if (table->columns && (!table->ended || table->first[EVENT] < 0)) {
		struct pmc_cells cells =
			pmc_cut(importer->cells, line, table->separator, MAX_COLUMNS + 1);

		if (!table->ended && is_rule(line))
			return 1;
		if (!table->ended)
			result = is_row(importer->names, table, &cells) ?
					 read_row(importer, table, &cells) :
					 read_units(table, &cells);
		if (result)
			return result;
		if (is_damaged_row(importer, table, &cells, line)) {
			if (table->first[EVENT] < 0)
				pmc_unread_add(importer, importer->line);
			return 0;
		}
		result = table->rows && !table->ended ? pmc_run_end(importer) : 0;
		table->ended = true;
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
