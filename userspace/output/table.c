// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The one table, as text through libsmartcols, Markdown, LaTeX, CSV, JSON, or lines of -x or -j. */
#include <inttypes.h>
#include <libsmartcols.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/escape.h"
#include "output/markup.h"
#include "output/memory.h"
#include "output/number.h"
#include "output/table.h"

#define LINE_WIDTH 100
#define LEAST_ROOM 50 /* for the columns that are not repeated */
#define GAP 2

struct column {
	char *key, *title;
	GString *cell; /* of the last row, made safe */
	unsigned int group; /* 0: before the first */
	size_t width; /* for people, with its gap; 0 if it is left out */
};

struct pmc_table {
	FILE *out;
	struct pmc_table_style style;
	enum pmc_format markup; /* of a table for people */
	GPtrArray *columns;
	size_t n_rows, last_filled;
	unsigned int n_groups;
	GPtrArray *cells; /* for people: those of the finished rows, row by row */
	json_t *rows; /* in JSON */
};

static void free_column(void *pointer)
{
	struct column *column = pointer;

	g_free(column->key);
	g_free(column->title);
	g_string_free(column->cell, true);
	g_free(column);
}

/* Cells are mostly filled in order, so the search starts at the last one. */
static struct column *find_column(struct pmc_table *table, const char *key)
{
	for (size_t tried = 0; tried < table->columns->len; tried++) {
		struct column *column = table->columns->pdata[table->last_filled];

		if (!strcmp(column->key, key))
			return column;
		if (++table->last_filled == table->columns->len)
			table->last_filled = 0;
	}
	return NULL;
}

void pmc_table_add_column(struct pmc_table *table, const char *key, const char *title)
{
	struct column *column;

	if (find_column(table, key))
		return;
	column = g_new(struct column, 1);
	*column = (struct column){ g_strdup(key), title ? pmc_terminal_text(title) : NULL,
				   g_string_new(NULL), table->n_groups };
	g_ptr_array_add(table->columns, column);
}

void pmc_table_begin_group(struct pmc_table *table)
{
	table->n_groups++;
}

struct pmc_table *pmc_table_open(FILE *out, const struct pmc_table_column *columns,
				 const struct pmc_table_style *style)
{
	struct pmc_table *table = g_new0(struct pmc_table, 1);

	table->out = out;
	if (style)
		table->style = *style;
	if (pmc_is_markup(table->style.format)) {
		table->markup = table->style.format;
		table->style.format = PMC_FORMAT_TABLE;
	}
	table->columns = g_ptr_array_new_with_free_func(free_column);
	table->cells = g_ptr_array_new_with_free_func(g_free);
	if (table->style.format == PMC_FORMAT_JSON)
		table->rows = json_array();
	for (; columns && columns->key; columns++)
		pmc_table_add_column(table, columns->key, columns->title);
	return table;
}

static size_t width_of(const struct column *column)
{
	return GAP +
	       MAX(g_utf8_strlen(column->title + 1, -1), g_utf8_strlen(column->cell->str, -1));
}

/* With perf's spaces, which scripts match. */
static void write_object(struct pmc_table *table)
{
	const char *gap = "";

	fputc('{', table->out);
	pmc_for_each(struct column, column, table->columns) {
		if (!column->cell->len)
			continue;
		fprintf(table->out, "%s\"%s\" : %s", gap, column->key, column->cell->str);
		gap = ", ";
		g_string_truncate(column->cell, 0);
	}
	fputs("}\n", table->out);
}

/* Before the first row, that is the heading. */
static void finish_row(struct pmc_table *table)
{
	bool csv = table->style.format == PMC_FORMAT_CSV;
	const char *gap = "";

	if (table->rows || (!table->n_rows && (!csv || table->style.continued)))
		return;
	if (table->style.format == PMC_FORMAT_JSON_LINES) {
		write_object(table);
		return;
	}
	pmc_for_each(struct column, column, table->columns) {
		if (table->style.format == PMC_FORMAT_TABLE) {
			if (column->title && column->cell->len)
				column->width = MAX(column->width, width_of(column));
			g_ptr_array_add(table->cells, g_strdup(column->cell->str));
		} else {
			fputs_unlocked(gap, table->out);
			fputs_unlocked(table->n_rows ? column->cell->str : column->key, table->out);
			gap = csv ? "," : table->style.separator;
		}
		g_string_truncate(column->cell, 0);
	}
	if (table->style.format != PMC_FORMAT_TABLE)
		fputc('\n', table->out);
}

void pmc_table_row(struct pmc_table *table)
{
	finish_row(table);
	table->n_rows++;
	if (table->rows) {
		json_t *row = json_object();

		pmc_for_each(struct column, column, table->columns)
			pmc_json_set(row, column->key, json_null());
		json_array_append_new(table->rows, row);
	}
}

static GString *empty_cell(struct pmc_table *table, const char *key)
{
	struct column *column = find_column(table, key);

	g_assert(column);
	return g_string_truncate(column->cell, 0);
}

void pmc_table_verbatim(struct pmc_table *table, const char *key, const char *text)
{
	if (table->rows)
		pmc_table_value(table, key, pmc_json_text(text));
	else
		g_string_append(empty_cell(table, key), text);
}

void pmc_table_append(struct pmc_table *table, const char *key, const char *text)
{
	g_string_append(find_column(table, key)->cell, text);
}

static void append_quoted(GString *to, const char *text)
{
	g_autoptr(json_t) string = pmc_json_text(text);
	g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);

	g_string_append(to, quoted);
}

void pmc_table_text(struct pmc_table *table, const char *key, const char *text)
{
	if (!text)
		return;
	if (table->rows)
		pmc_table_value(table, key, pmc_json_text(text));
	else if (table->style.format == PMC_FORMAT_CSV)
		pmc_append_csv(empty_cell(table, key), text);
	else if (table->style.format == PMC_FORMAT_JSON_LINES)
		append_quoted(empty_cell(table, key), text);
	else
		pmc_append_escaped(empty_cell(table, key), text, table->style.separator);
}

void pmc_table_textf(struct pmc_table *table, const char *key, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	pmc_table_text(table, key, text);
}

void pmc_table_count(struct pmc_table *table, const char *key, uint64_t count)
{
	char text[PMC_NUMBER_SIZE];

	if (table->rows) {
		pmc_table_value(table, key, json_integer((json_int_t)count));
		return;
	}
	if (table->style.format == PMC_FORMAT_TABLE)
		pmc_format_count(text, count);
	else
		snprintf(text, sizeof(text), "%" PRIu64, count);
	pmc_table_verbatim(table, key, text);
}

void pmc_table_real(struct pmc_table *table, const char *key, const char *format, double number)
{
	char text[DBL_MAX_10_EXP + PMC_NUMBER_SIZE];

	if (table->rows)
		pmc_table_value(table, key, pmc_json_real(number));
	else if (isfinite(number))
		pmc_table_verbatim(table, key, g_ascii_formatd(text, sizeof(text), format, number));
}

static void append_value(GString *text, const json_t *value)
{
	const json_t *element;
	size_t i;

	if (json_is_string(value))
		g_string_append(text, json_string_value(value));
	else if (json_is_integer(value))
		g_string_append_printf(text, "%lld", json_integer_value(value));
	else if (json_is_real(value))
		g_string_append_printf(text, "%.16g", json_real_value(value));
	else if (json_is_boolean(value))
		g_string_append(text, json_is_true(value) ? "true" : "false");
	json_array_foreach(value, i, element) {
		g_string_append(text, i ? "," : "");
		append_value(text, element);
	}
}

void pmc_table_value(struct pmc_table *table, const char *key, json_t *value)
{
	g_autoptr(GString) text = NULL;

	if (table->rows) {
		g_assert(find_column(table, key));
		pmc_json_set(json_array_get(table->rows, table->n_rows - 1), key,
			     value ?: json_null());
	} else if (json_is_string(value) || json_is_array(value)) {
		text = g_string_new(NULL);
		append_value(text, value);
		pmc_table_text(table, key, text->str);
		json_decref(value);
	} else {
		append_value(empty_cell(table, key), value);
		json_decref(value);
	}
}

/* The columns of one part of a table that is cut: from @first up to @end, and the repeated ones. */
struct band {
	size_t first, end;
};

static bool in_band(const struct pmc_table *table, struct band band, size_t index)
{
	const struct column *column = table->columns->pdata[index];

	return column->width && (!column->group || (index >= band.first && index < band.end));
}

static bool has_own_cell(const struct pmc_table *table, struct band band, char *const *cells)
{
	for (size_t i = band.first; i < band.end; i++)
		if (((const struct column *)table->columns->pdata[i])->group && *cells[i])
			return true;
	return !table->n_groups;
}

static struct libscols_table *arrange(const struct pmc_table *table, struct band band, bool *ascii)
{
	struct libscols_table *text = pmc_need(scols_new_table());
	size_t n = table->columns->len;
	bool titled = false;

	/* A number must never be cut to fit. */
	scols_table_set_termforce(text, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(text, "  ");
	for (size_t i = 0; i < n; i++) {
		const char *title = ((const struct column *)table->columns->pdata[i])->title;

		titled |= title && title[1];
		if (!title || !in_band(table, band, i))
			continue;
		*ascii &= g_str_is_ascii(title);
		pmc_need(scols_table_new_column(text, title + 1, 0,
						*title == '>' ? SCOLS_FL_RIGHT : 0));
	}
	scols_table_enable_noheadings(text, !titled);
	for (size_t start = 0; start < table->cells->len; start += n) {
		char *const *cells = (char **)table->cells->pdata + start;
		struct libscols_line *line;

		if (!has_own_cell(table, band, cells))
			continue;
		line = pmc_need(scols_table_new_line(text, NULL));
		for (size_t i = 0, shown = 0; i < n; i++) {
			if (!in_band(table, band, i))
				continue;
			*ascii &= g_str_is_ascii(cells[i]);
			if (*cells[i] || table->style.alone)
				scols_line_refer_data(line, shown,
						      pmc_need(strdup(*cells[i] ? cells[i] : "-")));
			shown++;
		}
	}
	return text;
}

/*
 * The cells are safe already, so libsmartcols need not escape them again. But with escaping off,
 * version 2.38 never returns from measuring a byte that the locale cannot decode.
 */
static char *lay_out(struct libscols_table *table, bool ascii)
{
	locale_t utf8 = ascii ? NULL : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	locale_t previous = utf8 ? uselocale(utf8) : NULL;
	char *text = NULL;

	scols_table_enable_noencoding(table, previous || ascii);
	scols_print_table_to_string(table, &text);
	if (previous)
		freelocale(uselocale(previous));
	return pmc_need(text);
}

static void write_band(const struct pmc_table *table, struct band band)
{
	bool ascii = true;
	struct libscols_table *arranged = arrange(table, band, &ascii);

	if (scols_table_get_ncols(arranged)) {
		g_autofree char *text = lay_out(arranged, ascii);

		fputs(table->style.alone ? "" : "\n", table->out);
		for (char *rest = text; rest && *rest;)
			fprintf(table->out, "%s%s\n", table->style.alone ? "" : "  ",
				g_strchomp(strsep(&rest, "\n")));
	}
	scols_unref_table(arranged);
}

static void put_marked_up_row(const struct pmc_table *table, const GArray *shown,
			      char *const *cells)
{
	bool latex = table->markup == PMC_FORMAT_LATEX;

	for (guint i = 0; i < shown->len; i++) {
		size_t index = g_array_index(shown, size_t, i);
		const struct column *column = table->columns->pdata[index];

		fputs(latex ? (i ? " & " : "") : (i ? " | " : "| "), table->out);
		pmc_put_marked_up(table->out, table->markup,
				  cells ? cells[index] : column->title + 1);
	}
	fputs(latex ? " \\\\\n" : " |\n", table->out);
}

static void put_alignments(const struct pmc_table *table, const GArray *shown, const char *left,
			   const char *right)
{
	for (guint i = 0; i < shown->len; i++) {
		const struct column *column =
			table->columns->pdata[g_array_index(shown, size_t, i)];

		fputs(*column->title == '>' ? right : left, table->out);
	}
}

static void mark_up_band(const struct pmc_table *table, struct band band)
{
	g_autoptr(GArray) shown = g_array_new(false, false, sizeof(size_t));
	bool latex = table->markup == PMC_FORMAT_LATEX, titled = false;

	for (size_t i = 0; i < table->columns->len; i++) {
		const struct column *column = table->columns->pdata[i];

		if (!in_band(table, band, i) || *column->title == '#')
			continue;
		g_array_append_val(shown, i);
		titled |= column->title[1] != '\0';
	}
	if (!shown->len)
		return;
	if (latex) {
		fputs("\\noindent\\begin{tabular}{", table->out);
		put_alignments(table, shown, "l", "r");
		fputs("}\n\\hline\n", table->out);
	}
	if (titled || !latex)
		put_marked_up_row(table, shown, NULL);
	if (!latex)
		put_alignments(table, shown, "|:--", "|--:");
	fputs(!latex ? "|\n" : titled ? "\\hline\n" : "", table->out);
	for (size_t start = 0; start < table->cells->len; start += table->columns->len)
		if (has_own_cell(table, band, (char **)table->cells->pdata + start))
			put_marked_up_row(table, shown, (char **)table->cells->pdata + start);
	fputs(latex ? "\\hline\n\\end{tabular}\n\n" : "\n", table->out);
}

static size_t group_width(const struct pmc_table *table, unsigned int group)
{
	size_t width = 0;

	pmc_for_each(const struct column, column, table->columns)
		width += column->group == group ? column->width : 0;
	return width;
}

static void write_for_people(const struct pmc_table *table)
{
	size_t room = LINE_WIDTH - MIN(group_width(table, 0), LINE_WIDTH - LEAST_ROOM), taken = 0;
	typeof(write_band) *write = table->markup ? mark_up_band : write_band;
	struct band band = { 0 };
	unsigned int group = 0;

	for (; band.end < table->columns->len; band.end++) {
		const struct column *column = table->columns->pdata[band.end];
		size_t needed = column->width;

		if (!column->group || !column->width)
			continue;
		if (column->group != group)
			needed = group_width(table, column->group);
		group = column->group;
		if (taken && taken + needed > room) {
			write(table, band);
			band.first = band.end;
			taken = 0;
		}
		taken += column->width;
	}
	write(table, band);
}

json_t *pmc_table_take(struct pmc_table *table)
{
	json_t *rows = table->rows;

	g_ptr_array_unref(table->columns);
	g_ptr_array_unref(table->cells);
	g_free(table);
	return rows;
}

void pmc_table_close(struct pmc_table *table)
{
	finish_row(table);
	table->out = pmc_document_below(table->out, &table->markup);
	if (table->rows)
		pmc_put_json(table->out, table->rows, "\n");
	else if (table->style.format == PMC_FORMAT_TABLE)
		write_for_people(table);
	json_decref(pmc_table_take(table));
}
