/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* All the rows of one event in one run, on their way into a count. */
#ifndef PMC_IMPORT_COLUMN_H
#define PMC_IMPORT_COLUMN_H

#include "import/importer.h"

struct pmc_column {
	struct pmc_record *record;
	struct pmc_count *count;
	size_t rows, counted; /* @counted: the rows with a value */
	size_t starved; /* rows in which it waited for a counter and never got one */
	double shares, runtime;
	bool scaled;
};

/* A row's value, as a count. */
struct pmc_reading {
	struct pmc_number number;
	uint64_t count;
	enum pmc_status status;
	bool is_time, is_quantity; /* in nanoseconds; in another unit, and so no count */
};

/* -EBADMSG if the value cannot be a count. */
int pmc_reading_of(struct pmc_importer *importer, const struct pmc_input_row *row,
		   struct pmc_reading *reading);
int pmc_column_open(struct pmc_column *column, struct pmc_record *record, const char *event,
		    const struct pmc_input_row *row);
int pmc_column_add(struct pmc_importer *importer, struct pmc_column *column,
		   const struct pmc_input_row *row, const struct pmc_reading *reading);
/* Completes the counts of a run, and warns where they do not fit together. */
void pmc_columns_close(struct pmc_column *columns, size_t n);

#endif
