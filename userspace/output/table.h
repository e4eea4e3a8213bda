/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The one table: filled row by row, and written in any format. Every cell is made safe for it. */
#ifndef PMC_OUTPUT_TABLE_H
#define PMC_OUTPUT_TABLE_H

#include "lib/common/error.h"
#include "output/json.h"

enum pmc_format {
	PMC_FORMAT_TABLE, /* for people; a column with nothing in it is left out */
	PMC_FORMAT_JSON, /* an array of objects */
	PMC_FORMAT_CSV,
	PMC_FORMAT_SEPARATED, /* perf stat -x: no heading, and no quotes */
	PMC_FORMAT_JSON_LINES, /* perf stat -j: an object on each line, without its empty cells */
	PMC_FORMAT_MARKDOWN, /* these two have the columns and cells of a table for people */
	PMC_FORMAT_LATEX,
};

static inline bool pmc_is_markup(enum pmc_format format)
{
	return format == PMC_FORMAT_MARKDOWN || format == PMC_FORMAT_LATEX;
}

static inline bool pmc_is_for_people(enum pmc_format format)
{
	return format == PMC_FORMAT_TABLE || pmc_is_markup(format);
}

struct pmc_table_column {
	const char *key; /* names it in the code, in CSV and in JSON; NULL ends a list */
	/* For people, after < or > for its alignment. NULL hides it; "#" is for a terminal alone. */
	const char *title;
};

/* All zero is a table for people, indented and after an empty line, as a part of a report. */
struct pmc_table_style {
	enum pmc_format format;
	bool alone; /* for people: from the margin, with "-" in empty cells */
	bool continued; /* CSV: the heading is already out */
	const char *separator; /* of PMC_FORMAT_SEPARATED */
};

struct pmc_table;

/* @style may be NULL. CSV, -x and -j are written as they are filled, and the others at the end. */
struct pmc_table *pmc_table_open(FILE *out, const struct pmc_table_column *columns,
				 const struct pmc_table_style *style);
/* Appends a column, before the first row, unless @key is there. */
void pmc_table_add_column(struct pmc_table *table, const char *key, const char *title);
/*
 * The columns that are added next belong together. For people, a table with groups is cut into
 * several if it is too wide, between groups where that will do. Each has the columns before the
 * first group, and leaves out the rows that have nothing else in it.
 */
void pmc_table_begin_group(struct pmc_table *table);
/* Writes the rest and frees @table. A failure shows in pmc_flush(). */
void pmc_table_close(struct pmc_table *table);
/* Ends a table in JSON without writing it, for a larger object. */
json_t *pmc_table_take(struct pmc_table *table);

/* Starts a row of empty cells, which are null in JSON. The calls below fill the one named @key. */
void pmc_table_row(struct pmc_table *table);
/* Takes NULL. */
void pmc_table_text(struct pmc_table *table, const char *key, const char *text);
void pmc_table_textf(struct pmc_table *table, const char *key, const char *format, ...)
	PMC_PRINTF(3, 4);
/* For people, with its digits in groups. */
void pmc_table_count(struct pmc_table *table, const char *key, uint64_t count);
/* As @format writes it, but exact in JSON. Empty unless it is finite. */
void pmc_table_real(struct pmc_table *table, const char *key, const char *format, double number);
/* Takes @value, which may be NULL. Outside JSON, an array's elements are joined by commas. */
void pmc_table_value(struct pmc_table *table, const char *key, json_t *value);
/* Text that is already safe for this format. */
void pmc_table_verbatim(struct pmc_table *table, const char *key, const char *text);
/* For people: adds such text to the end of a cell. */
void pmc_table_append(struct pmc_table *table, const char *key, const char *text);

#endif
