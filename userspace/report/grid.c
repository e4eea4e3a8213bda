// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A thin layer over libsmartcols that makes every cell safe for a terminal. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <libsmartcols.h>

#include "report/grid.h"

#define SCREEN_WIDTH 80

void pmc_grid_open(struct pmc_grid *grid, struct pmc_page *page, const char *const *titles)
{
	bool titled = false;

	*grid = (struct pmc_grid){ .page = page, .table = scols_new_table() };
	if (!grid->table) {
		page->out_of_memory = true;
		return;
	}
	/* A number must never be cut to fit. */
	scols_table_set_termforce(grid->table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(grid->table, "  ");
	for (; *titles; titles++) {
		int flags = **titles == '>' ? SCOLS_FL_RIGHT : 0;

		if (!scols_table_new_column(grid->table, *titles + 1, 0, flags))
			page->out_of_memory = true;
		titled |= (*titles)[1] != '\0';
	}
	scols_table_enable_noheadings(grid->table, !titled);
}

void pmc_grid_row(struct pmc_grid *grid)
{
	grid->line = grid->table ? scols_table_new_line(grid->table, NULL) : NULL;
	if (!grid->line)
		grid->page->out_of_memory = true;
}

void pmc_grid_text(struct pmc_grid *grid, int column, const char *text)
{
	char *safe;

	if (!grid->line || !text || !*text)
		return;
	safe = pmc_terminal_text(text);
	for (const char *p = safe; p && *p; p++)
		grid->beyond_ascii |= (unsigned char)*p > 0x7f;
	if (!safe || scols_line_refer_data(grid->line, column, safe)) {
		free(safe);
		grid->page->out_of_memory = true;
	}
	grid->filled |= 1U << column;
}

void pmc_grid_textf(struct pmc_grid *grid, int column, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0) {
		grid->page->out_of_memory = true;
	} else {
		pmc_grid_text(grid, column, text);
		free(text);
	}
	va_end(args);
}

void pmc_grid_count(struct pmc_grid *grid, int column, uint64_t count, enum pmc_status status)
{
	char number[PMC_NUMBER_SIZE];

	if (pmc_usable(status))
		pmc_grid_text(grid, column, pmc_format_count(number, count));
	else
		pmc_grid_text(grid, column, status == PMC_INVALID ? "invalid" : "not measured");
}

void pmc_grid_metric(struct pmc_grid *grid, int column, enum pmc_metric_id id,
		     const struct pmc_metric *metric)
{
	char number[PMC_NUMBER_SIZE];

	if (metric->withheld)
		pmc_grid_text(grid, column,
			      metric->withheld == PMC_WITHHELD_TOO_SHORT ? "too short" :
									   "too many");
	else if (!pmc_usable(metric->status))
		pmc_grid_text(grid, column, metric->status == PMC_INVALID ? "invalid" : "-");
	else if (pmc_metric_is_fraction(id))
		pmc_grid_text(grid, column, pmc_format_percent(number, metric->value));
	else if (!pmc_formulas[id].over)
		pmc_grid_count(grid, column, (uint64_t)fmin(round(metric->value), 1e19),
			       PMC_COUNTED);
	else if (metric->value > 0 && metric->value < 0.1)
		pmc_grid_textf(grid, column, "%.*f", 1 - (int)floor(log10(metric->value)),
			       metric->value);
	else
		pmc_grid_textf(grid, column, "%.2f", metric->value);
}

static void put_indented(FILE *out, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "\n"), shown = length;

		while (shown && text[shown - 1] == ' ')
			shown--;
		fputs("  ", out);
		fwrite(text, 1, shown, out);
		fputc('\n', out);
		text += length + (text[length] != '\0');
	}
}

/*
 * The cells are safe already, so libsmartcols need not escape them again. But with escaping off,
 * version 2.38 never returns from measuring a byte that the locale cannot decode.
 */
static int lay_out(struct pmc_grid *grid, char **text)
{
	locale_t utf8 = grid->beyond_ascii ? newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL) : NULL;
	locale_t previous = utf8 ? uselocale(utf8) : NULL;
	int err;

	scols_table_enable_noencoding(grid->table, previous || !grid->beyond_ascii);
	err = scols_print_table_to_string(grid->table, text);
	pmc_locale_leave(previous);
	return err;
}

void pmc_grid_close(struct pmc_grid *grid)
{
	char *text = NULL;

	if (grid->filled) {
		for (size_t i = 0; i < scols_table_get_ncols(grid->table); i++)
			if (!(grid->filled >> i & 1))
				scols_column_set_flags(scols_table_get_column(grid->table, i),
						       SCOLS_FL_HIDDEN);
		if (lay_out(grid, &text) || !text) {
			grid->page->out_of_memory = true;
		} else {
			fputc('\n', grid->page->out);
			put_indented(grid->page->out, text);
		}
	}
	free(text);
	scols_unref_table(grid->table);
}

void pmc_put_paragraph(struct pmc_page *page, const char *lead, const char *text)
{
	char *safe = pmc_terminal_text(text);
	size_t column = strlen(lead);
	bool first = true;

	if (!safe) {
		page->out_of_memory = true;
		return;
	}
	fputs(lead, page->out);
	for (const char *word = safe; *word; first = false) {
		size_t length = strcspn(word, " ");

		if (!first && column + 1 + length > SCREEN_WIDTH) {
			fputs("\n   ", page->out);
			column = 3;
		}
		if (!first)
			fputc(' ', page->out);
		fwrite(word, 1, length, page->out);
		column += length + !first;
		word += length + strspn(word + length, " ");
	}
	fputc('\n', page->out);
	free(safe);
}
