/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Files for other programs: single calls as CSV, and calling paths as folded stacks. */
#ifndef PMC_REPORT_CALLS_H
#define PMC_REPORT_CALLS_H

#include "record/record.h"

/*
 * A check gives -EINVAL, with a cause and a fix, unless all of @records can be written. The writers
 * check first, and then write nothing. They flush @out, and fail if it could not be written.
 */
int pmc_check_calls(const GPtrArray *records, struct pmc_error *error);
int pmc_write_calls(FILE *out, const GPtrArray *records, struct pmc_error *error);

/* This check is only that they have paths: the writer also refuses counts that are not known. */
int pmc_check_folded(const GPtrArray *records, struct pmc_error *error);
int pmc_write_folded(FILE *out, const GPtrArray *records, bool subtract_overhead,
		     struct pmc_error *error);

/* csv.c: what --csv adds for calls, as further bits of pmc_separated_columns(). */
struct pmc_render_options;
#define PMC_FIRST_CSV_COLUMN 32
unsigned int pmc_csv_columns(const struct pmc_record *record,
			     const struct pmc_render_options *options, bool streamed);

#endif
