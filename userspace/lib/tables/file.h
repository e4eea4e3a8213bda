/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds, checks and reads the files of the event tables. */
#ifndef PMC_LIB_TABLES_FILE_H
#define PMC_LIB_TABLES_FILE_H

#include "lib/machine/machine.h"
#include "lib/tables/format.h"

/* How the rows of one kind of file become an array. */
struct pmc_row_kind {
	const char *suffix;
	size_t columns, size;
	bool (*parse)(void *row, char **cells);
};

struct pmc_rows {
	const void *rows;
	size_t count;
};

/* The rows of the table @name, or none if there are no tables. A file is read once, and kept. */
int pmc_rows_read(struct pmc_rows *rows, const char *name, const struct pmc_row_kind *kind,
		  struct pmc_error *error);
/* The same for the table of a core type, if the index has one for it. */
int pmc_rows_of_core(struct pmc_rows *rows, const struct pmc_core_type *type,
		     const struct pmc_row_kind *kind, struct pmc_error *error);
bool pmc_cell_number(uint64_t *number, const char *cell);

#endif
