/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A figure in the making, which owns everything that its charts point to. */
#ifndef PMC_REPORT_PLOT_DRAFT_H
#define PMC_REPORT_PLOT_DRAFT_H

#include "analysis/estimate.h"
#include "report/plot/plot.h"

#define PMC_DRAFT_CHARTS 12
#define PMC_DRAFT_SERIES 12
#define PMC_DRAFT_BARS 48
#define PMC_DRAFT_POINTS 1000
#define PMC_DRAFT_TEXT 256

struct pmc_draft_chart {
	char title[PMC_DRAFT_TEXT], axis[PMC_DRAFT_TEXT];
	struct pmc_chart_series series[PMC_DRAFT_SERIES];
	char names[PMC_DRAFT_SERIES][PMC_DRAFT_TEXT];
	const char *categories[PMC_DRAFT_BARS];
	char texts[PMC_DRAFT_BARS][PMC_DRAFT_TEXT];
	double x[PMC_DRAFT_SERIES][PMC_DRAFT_POINTS], y[PMC_DRAFT_SERIES][PMC_DRAFT_POINTS];
	double margins[PMC_DRAFT_SERIES][PMC_DRAFT_BARS];
	char marks[PMC_DRAFT_SERIES][PMC_DRAFT_BARS][PMC_MARKS_SIZE];
};

/* What does not fit is left out, and the figure says so. */
struct pmc_draft {
	const struct pmc_figure_options *options;
	char title[PMC_DRAFT_TEXT];
	struct pmc_chart charts[PMC_DRAFT_CHARTS + 1];
	struct pmc_draft_chart data[PMC_DRAFT_CHARTS + 1];
	size_t n_charts; /* that are finished; the next is being made */
	unsigned int marked;
	bool emulated, cut, has_margins, holes, subtracted, invalid_runs, leading, fills;
};

struct pmc_draft *pmc_draft_new(const struct pmc_figure_options *options);
/* Notes what must be said of any figure of @sample. */
void pmc_draft_conditions(struct pmc_draft *draft, const struct pmc_sample *sample);
/* These add to a @name of PMC_DRAFT_TEXT bytes, after a comma. @part may be NULL. */
void pmc_draft_name(char *name, const char *part);
void pmc_draft_name_owner(char *name, const struct pmc_owner *owner, bool with_id);

/* Begins a chart, on which the next four work. */
struct pmc_chart *pmc_draft_chart(struct pmc_draft *draft, enum pmc_chart_kind kind,
				  const char *title);
/* NULL if the chart is full. */
struct pmc_chart_series *pmc_draft_series(struct pmc_draft *draft, const char *name);
/* A category, with an estimate for each series. False if none was measured, or it does not fit. */
bool pmc_draft_bars(struct pmc_draft *draft, const char *name, const struct pmc_estimate *values);
/* Adds the caveats of a @value that is drawn to @signs, of PMC_MARKS_SIZE bytes. */
void pmc_draft_mark(struct pmc_draft *draft, const struct pmc_estimate *value, char *signs);
/* Keeps the series in which something was measured, and the chart if any is left. */
void pmc_draft_end_chart(struct pmc_draft *draft);
/* Draws and frees @draft. */
int pmc_draft_finish(struct pmc_draft *draft, struct pmc_error *error);

/* Adds charts of the record's intervals, if it has any. */
void pmc_draft_intervals(struct pmc_draft *draft, const struct pmc_record *record, const char *of);

#endif
