/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Adding up the rows of one event in one run, into a count. */
#ifndef PMC_IMPORT_SUM_ROWS_H
#define PMC_IMPORT_SUM_ROWS_H

#include "import/row.h"

/* Events that ran throughout one run are started and stopped within this fraction of it. */
#define PMC_SAME_RUNTIME 0.02

struct pmc_row_sum {
	struct pmc_record *record;
	struct pmc_count *count;
	size_t rows, counted; /* @counted: the rows with a value */
	size_t unscheduled; /* rows in which it waited for a counter and never got one */
	double shares, runtime;
	bool has_places; /* rows that no thread owns */
	bool scaled;
};

/* A row's value, as a count. */
struct pmc_row_value {
	struct pmc_number number;
	uint64_t count;
	enum pmc_status status;
	bool is_time, is_quantity; /* in nanoseconds; in another unit, and so no count */
};

/* -EBADMSG if the value cannot be a count. */
int pmc_row_value_read(struct pmc_importer *importer, const struct pmc_import_row *row,
		       struct pmc_row_value *value);
/* Appends a count for the row's event to @record. To g_free(). */
struct pmc_row_sum *pmc_row_sum_new(struct pmc_record *record, const struct pmc_import_row *row);
int pmc_row_sum_add(struct pmc_importer *importer, struct pmc_row_sum *sum,
		    const struct pmc_import_row *row, const struct pmc_row_value *value);
/* Completes the counts of a run, and warns where they do not fit together. */
void pmc_row_sums_finish(const GPtrArray *sums);

#endif
