/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the formats of a report share: the record being written, as rows. */
#ifndef PMC_REPORT_PAGE_H
#define PMC_REPORT_PAGE_H

#include "analysis/explain.h"
#include "analysis/metrics/asked.h"
#include "report/render.h"

struct pmc_page {
	FILE *out;
	const struct pmc_record *record;
	const struct pmc_render_options *options;
	struct pmc_sentences *warnings; /* NULL while intervals are streamed */
	unsigned int columns; /* of -x: from pmc_separated_columns(), for all the records */
	bool streamed; /* the heading and the earlier intervals are already out */
};

/* One for each format: what goes before the rows, the intervals, and the rest. */
struct pmc_renderer {
	void (*head)(struct pmc_page *page, bool first_record);
	void (*intervals)(struct pmc_page *page);
	void (*body)(struct pmc_page *page);
	void (*warnings)(struct pmc_page *page); /* NULL if the body has them */
};

extern const struct pmc_renderer pmc_table_renderer, pmc_csv_renderer, pmc_separated_renderer;

struct pmc_row {
	const struct pmc_scope *scope;
	const struct pmc_count *count;
	struct pmc_value value;
	const struct pmc_interval *interval; /* NULL for a total */
	struct pmc_stats stats; /* n is 0 unless there are several runs */
	const struct pmc_level *level; /* set when @count leads a level whose @rate is usable */
	struct pmc_metric rate;
	/* Set in the row of a metric, which is in @rate. @count then has only its name and group. */
	const struct pmc_asked *asked;
	double seconds; /* how long @interval lasted; 0 if that is not known */
};

typedef void pmc_row_writer(struct pmc_page *page, const struct pmc_row *row,
			    struct pmc_table *table);

/* rows.c */
/* The scope of the whole record for @position 0, and then of each region; false after the last. */
bool pmc_page_scope(const struct pmc_page *page, size_t position, struct pmc_scope *scope);
/* The level whose rate goes in the row of @count, or NULL. */
const struct pmc_level *pmc_level_led_by(const struct pmc_count *count);
/* Whether the row has a rate that is of AMD's fills. */
bool pmc_row_is_of_fills(const struct pmc_record *record, const struct pmc_row *row);
/* The counts of @scope, in the user's order. */
void pmc_each_row(struct pmc_page *page, const struct pmc_scope *scope, pmc_row_writer *write,
		  struct pmc_table *table);
/* The same for each part of @whole of one @kind. */
void pmc_each_part_row(struct pmc_page *page, const struct pmc_scope *whole,
		       enum pmc_part_kind kind, pmc_row_writer *write, struct pmc_table *table);

/* metric_rows.c: the same for the metrics that were asked for. @interval is that of @scope, or NULL. */
void pmc_each_metric_row(struct pmc_page *page, const struct pmc_scope *scope,
			 const struct pmc_interval *interval, pmc_row_writer *write,
			 struct pmc_table *table);
void pmc_each_part_metric_row(struct pmc_page *page, const struct pmc_scope *whole,
			      enum pmc_part_kind kind, pmc_row_writer *write,
			      struct pmc_table *table);
#define PMC_ROW_REMARKS_SIZE (PMC_REMARKS_SIZE + 16)
char *pmc_metric_row_remarks(char buffer[PMC_ROW_REMARKS_SIZE], const struct pmc_row *row);

/* interval_rows.c: in the order of time. Once the page is streamed, only those that are new. */
void pmc_each_interval_row(struct pmc_page *page, pmc_row_writer *write, struct pmc_table *table);

/* json.c */
json_t *pmc_page_json(struct pmc_page *page);

/* separated.c: the optional columns that @record needs, or may yet if it is being @streamed. */
unsigned int pmc_separated_columns(const struct pmc_record *record,
				   const struct pmc_render_options *options, bool streamed);

/* text/cache_table.c */
/* The cache report for each group of @scope that has cache events. False if none has. */
bool pmc_write_cache_report(struct pmc_page *page, const struct pmc_scope *scope);
/* Whether that report shows the count of @row, or a figure made from it. */
bool pmc_cache_report_covers(const struct pmc_record *record, const struct pmc_row *row);
/* The rates of @scope, one to a line. */
void pmc_write_rates(struct pmc_page *page, const struct pmc_scope *scope);

/* text/metric_table.c: those of @scope, or of each of its parts of the kind @by. */
void pmc_write_asked(struct pmc_page *page, const struct pmc_scope *scope, enum pmc_part_kind by);

/* text/summary.c */
void pmc_write_summary(FILE *out, const GPtrArray *records);

#endif
