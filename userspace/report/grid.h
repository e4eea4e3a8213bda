/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Tables and paragraphs for a terminal, and the parts of the reports that are made of them. */
#ifndef PMC_REPORT_GRID_H
#define PMC_REPORT_GRID_H

#include "report/page.h"

#define PMC_GRID_COLUMNS 13

/* Columns in which nothing was put are left out. */
struct pmc_grid {
	struct pmc_page *page;
	struct libscols_table *table;
	struct libscols_line *line;
	unsigned int filled; /* a bit for each column */
	bool beyond_ascii;
};

/* @titles ends with NULL. A title starts with < or >, for its alignment. */
void pmc_grid_open(struct pmc_grid *grid, struct pmc_page *page, const char *const *titles);
void pmc_grid_row(struct pmc_grid *grid);
/* These fill a cell of the last row. NULL or "" leaves it empty. */
void pmc_grid_text(struct pmc_grid *grid, int column, const char *text);
void pmc_grid_textf(struct pmc_grid *grid, int column, const char *format, ...) PMC_PRINTF(3, 4);
/* The count, or why there is none. */
void pmc_grid_count(struct pmc_grid *grid, int column, uint64_t count, enum pmc_status status);
void pmc_grid_metric(struct pmc_grid *grid, int column, enum pmc_metric_id id,
		     const struct pmc_metric *metric);
/* Writes it after an empty line, unless it has no rows, and frees it. */
void pmc_grid_close(struct pmc_grid *grid);

/* Wraps @text to a terminal's usual width. */
void pmc_put_paragraph(struct pmc_page *page, const char *lead, const char *text);

/* cache_table.c */
/* The cache report for each group of @scope that has cache events. False if none has. */
bool pmc_write_cache_report(struct pmc_page *page, const struct pmc_scope *scope);
/* Whether that report shows the count of @row, or a figure made from it. */
bool pmc_cache_report_covers(const struct pmc_record *record, const struct pmc_row *row);
/* The rates of @scope, one to a line. */
void pmc_write_rates(struct pmc_page *page, const struct pmc_scope *scope);

/* summary.c */
void pmc_write_summary(struct pmc_page *page, const struct pmc_records *list);

#endif
