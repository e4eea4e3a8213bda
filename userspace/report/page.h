/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the renderers share. */
#ifndef PMC_REPORT_PAGE_H
#define PMC_REPORT_PAGE_H

#include <locale.h>

#include "report/formulas.h"
#include "report/render.h"
#include "report/scope.h"
#include "report/stats.h"

#define PMC_JSON_STYLE (JSON_INDENT(2) | JSON_ENSURE_ASCII)
#define PMC_EMULATED_LABEL "emulated counters, not real hardware"

/* One record being written. */
struct pmc_page {
	FILE *out;
	const struct pmc_record *record;
	const struct pmc_render_options *options;
	json_t *warnings; /* from pmc_collect_warnings(); NULL while intervals are streamed */
	unsigned int columns; /* of -x: from pmc_separated_columns(), for all the records */
	bool streamed; /* the heading and the earlier intervals are already out */
	bool out_of_memory;
};

/* text.c */
/* Switches this thread to the C locale. */
locale_t pmc_locale_enter(void);
void pmc_locale_leave(locale_t previous);
/* As pmc_put_text(), also escaping @separator. */
void pmc_put_escaped(FILE *out, const char *text, const char *separator);
bool pmc_looks_like_formula(const char *text);

/* rows.c */
struct pmc_row {
	const struct pmc_scope *scope;
	const struct pmc_count *count;
	struct pmc_value value;
	const struct pmc_interval *interval; /* NULL for a total */
	struct pmc_stats stats; /* n is 0 unless there are several runs */
	const struct pmc_level *level; /* set when @count is a miss event and @rate is usable */
	struct pmc_metric rate;
};

typedef void pmc_row_writer(struct pmc_page *page, const struct pmc_row *row, void *context);
typedef void pmc_scope_writer(struct pmc_page *page, const struct pmc_scope *scope, void *context);

struct pmc_scope pmc_page_scope(const struct pmc_page *page,
				const struct pmc_record_region *region);
/* The counts of @scope, in the user's order. */
void pmc_each_row(struct pmc_page *page, const struct pmc_scope *scope, pmc_row_writer *write,
		  void *context);
/* Each CPU of @whole, or each core. */
void pmc_each_cpu(struct pmc_page *page, const struct pmc_scope *whole, bool cores,
		  pmc_scope_writer *write, void *context);
/* The rows of each CPU and core of @whole, as far as the options ask for them. */
void pmc_each_cpu_row(struct pmc_page *page, const struct pmc_scope *whole, pmc_row_writer *write,
		      void *context);
/* In the order of time. Once the page is streamed, only those that are new. */
void pmc_each_interval_row(struct pmc_page *page, pmc_row_writer *write, void *context);

/* explain.c: both return an array of strings, or NULL when memory runs out. */
json_t *pmc_explain(const struct pmc_record *record, const struct pmc_analysis *analysis);
/* The record's own, then what the analysis adds. */
json_t *pmc_collect_warnings(const struct pmc_record *record,
			     const struct pmc_render_options *options);
/* Whether @text is one that the analysis adds. */
bool pmc_is_analysis_warning(const char *text);
/* "cpu_atom, user mode", or "" for the usual group. */
#define PMC_GROUP_NAME_SIZE 96
char *pmc_group_name(char buffer[PMC_GROUP_NAME_SIZE], const struct pmc_count_group *group);
/* The words that qualify a figure, such as "estimated, untrustworthy"; or "". */
#define PMC_REMARKS_SIZE 64
char *pmc_metric_remarks(char buffer[PMC_REMARKS_SIZE], const struct pmc_metric *metric);

/* json_write.c, json_analysis.c */
json_t *pmc_page_json(struct pmc_page *page);
/* Takes @value. Either may be NULL, from a failed allocation, which the page remembers. */
void pmc_json_set(struct pmc_page *page, json_t *object, const char *key, json_t *value);
void pmc_json_append(struct pmc_page *page, json_t *array, json_t *value);
json_t *pmc_json_stats(const struct pmc_stats *stats);
/* Sets the keys that come from analysing @region, or the whole record, in its @object. */
void pmc_json_add_analysis(struct pmc_page *page, json_t *object,
			   const struct pmc_record_region *region);

/* separated.c: the optional columns that @record needs, or may yet if it is being @streamed. */
unsigned int pmc_separated_columns(const struct pmc_record *record, bool streamed);

/* One for each format but JSON: what goes before the rows, the intervals, and the rest. */
struct pmc_renderer {
	void (*head)(struct pmc_page *page, bool first_record);
	void (*intervals)(struct pmc_page *page);
	void (*body)(struct pmc_page *page);
};

extern const struct pmc_renderer pmc_table_renderer, pmc_csv_renderer, pmc_separated_renderer;

#endif
