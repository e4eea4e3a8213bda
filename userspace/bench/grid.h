/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Tables by the number of a column, for the files that do not use output/table.h yet. */
#ifndef PMC_BENCH_GRID_H
#define PMC_BENCH_GRID_H

#include "output/file.h"
#include "report/cells.h"
#include "report/page.h"

#define PMC_GRID_COLUMNS 13

struct pmc_grid {
	struct pmc_table *table;
};

static const char *const pmc_grid_keys[] = { "a", "b", "c", "d", "e", "f", "g",
					     "h", "i", "j", "k", "l", "m" };

static inline void pmc_grid_open(struct pmc_grid *grid, struct pmc_page *page,
				 const char *const *titles)
{
	grid->table = pmc_table_open(page->out, NULL, NULL);
	for (int i = 0; titles[i]; i++)
		pmc_table_add_column(grid->table, pmc_grid_keys[i], titles[i]);
}

#define pmc_grid_row(grid) pmc_table_row((grid)->table)
#define pmc_grid_close(grid) pmc_table_close((grid)->table)
#define pmc_grid_text(grid, i, ...) pmc_table_text((grid)->table, pmc_grid_keys[i], __VA_ARGS__)
#define pmc_grid_textf(grid, i, ...) pmc_table_textf((grid)->table, pmc_grid_keys[i], __VA_ARGS__)
#define pmc_grid_count(grid, i, ...) pmc_cell_count((grid)->table, pmc_grid_keys[i], __VA_ARGS__)

static inline void pmc_put_csv(FILE *out, const char *text)
{
	g_autoptr(GString) field = g_string_new(NULL);

	pmc_append_csv(field, text ?: "");
	fputs(field->str, out);
}

#endif
