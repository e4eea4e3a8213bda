/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writing records out, with their analysis and warnings. The output ignores the locale. */
#ifndef PMC_REPORT_RENDER_H
#define PMC_REPORT_RENDER_H

#include <stdio.h>

#include "report/record.h"

enum pmc_format {
	PMC_FORMAT_TABLE,
	PMC_FORMAT_JSON,
	PMC_FORMAT_CSV,
	PMC_FORMAT_SEPARATED, /* perf stat -x */
};

enum pmc_view {
	PMC_VIEW_COUNTS, /* read, stop, stat: every count, and the rates that they allow */
	PMC_VIEW_CACHE, /* cache: the one-screen report */
	PMC_VIEW_FULL, /* report: every count, then the cache report if there are cache events */
};

struct pmc_render_options {
	enum pmc_format format;
	enum pmc_view view; /* of a table */
	const char *separator; /* for PMC_FORMAT_SEPARATED */
	bool per_cpu, per_core, subtract_overhead;
};

/* Zero it, and pass it to each call for one record. */
struct pmc_stream {
	bool started;
};

/* All of these flush @out, and fail if it could not be written. */
int pmc_render(FILE *out, const struct pmc_record *record, const struct pmc_render_options *options,
	       struct pmc_error *error);
/* JSON: always an array. CSV: one header. Tables: several end with a summary, a row for each. */
int pmc_render_records(FILE *out, const struct pmc_records *list,
		       const struct pmc_render_options *options, struct pmc_error *error);
/*
 * For -I: call it after adding each interval, to write that interval at once (in JSON it writes
 * nothing). Then end with pmc_render_rest() in place of pmc_render().
 */
int pmc_render_interval(FILE *out, const struct pmc_record *record,
			const struct pmc_render_options *options, struct pmc_stream *stream,
			struct pmc_error *error);
int pmc_render_rest(FILE *out, const struct pmc_record *record,
		    const struct pmc_render_options *options, const struct pmc_stream *stream,
		    struct pmc_error *error);

/* For commands with tables of their own. */
#define PMC_NUMBER_SIZE 32
/* "1,234,567". Returns @buffer. */
char *pmc_format_count(char buffer[PMC_NUMBER_SIZE], uint64_t count);
/* A fraction as "12.34%", with more digits where it would otherwise read as 0% or 100%. */
char *pmc_format_percent(char buffer[PMC_NUMBER_SIZE], double fraction);
/* Control characters and bytes that are not UTF-8 become \xNN. Free the copy. */
char *pmc_terminal_text(const char *text);
void pmc_put_text(FILE *out, const char *text);
/* One CSV field: quoted as needed, and with ' before what a spreadsheet would run. */
void pmc_put_csv(FILE *out, const char *text);
/* Writes @json and a newline. */
int pmc_put_json(FILE *out, const json_t *json, struct pmc_error *error);
int pmc_flush(FILE *out, struct pmc_error *error);

#endif
