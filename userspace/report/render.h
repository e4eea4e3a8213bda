/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writing records out, with their analysis and warnings. */
#ifndef PMC_REPORT_RENDER_H
#define PMC_REPORT_RENDER_H

#include "analysis/compare.h"
#include "output/table.h"

enum pmc_view {
	PMC_VIEW_COUNTS, /* read, stop, stat: every count, and the rates that they allow */
	PMC_VIEW_CACHE, /* cache: the one-screen report */
	PMC_VIEW_FULL, /* report: every count, then the cache report if there are cache events */
};

struct pmc_render_options {
	enum pmc_format format;
	enum pmc_view view; /* of a table */
	const char *separator; /* for PMC_FORMAT_SEPARATED */
	enum pmc_part_kind by; /* the parts to show */
	bool subtract_overhead;
	bool no_summary; /* streamed intervals are followed by the warnings alone */

	/* For -I, whose columns depend on it: there will be owners, of this kind or the target. */
	bool streams_owners;
	enum pmc_owner_kind streamed_by;

	/* The regions and owners of a table. */
	bool verbose; /* each in full */
	const char *sort; /* see pmc_sort_key_find() */
	unsigned int top; /* 0: all regions, and the usual number of owners */
};

/* Zero it, and pass it to each call for one record. */
struct pmc_stream {
	bool started;
};

/* All of these flush @out, and fail if it could not be written. */
int pmc_render(FILE *out, const struct pmc_record *record, const struct pmc_render_options *options,
	       struct pmc_error *error);
/* JSON: always an array. CSV: one header. Tables: several end with a summary, a row for each. */
int pmc_render_records(FILE *out, const GPtrArray *records,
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

enum pmc_ranking {
	PMC_RANK_OWNERS, /* of the totals */
	PMC_RANK_REGIONS,
};

/*
 * One table of totals and rates, with nothing around it: a line of titles, and a row for each of
 * the first @options->top (0: all) by @options->sort, or one for each core type that it ran on.
 * Owners end with a row that sums the rest. With no rows it writes nothing. It does not flush.
 */
void pmc_render_ranking(FILE *out, const struct pmc_record *record, enum pmc_ranking what,
			const struct pmc_render_options *options);
/* The values of @sort for that table's columns, in their order. The strings are @record's. */
GPtrArray *pmc_sort_keys(const struct pmc_record *record, enum pmc_ranking what);

/* @n comparisons with one earlier sample. CSV has no place for warnings: the caller shows them. */
int pmc_comparison_render(FILE *out, const struct pmc_comparison *comparisons, size_t n,
			  enum pmc_format format, struct pmc_error *error);
/* One that does not hold for every input starts with the label of its own. */
struct pmc_sentences *pmc_comparison_warnings(const struct pmc_comparison *comparisons, size_t n);

/* How the formats for programs say that rates are AMD's. */
#define PMC_OF_FILLS "line_fills"

#endif
