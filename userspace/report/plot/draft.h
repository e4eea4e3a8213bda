/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A figure in the making, which owns everything that its charts point to. */
#ifndef PMC_REPORT_PLOT_DRAFT_H
#define PMC_REPORT_PLOT_DRAFT_H

#include "analysis/estimate.h"
#include "report/plot/plot.h"

#define PMC_DRAFT_CHARTS 6
#define PMC_DRAFT_SERIES 12
#define PMC_DRAFT_BARS 48
#define PMC_DRAFT_POINTS 1000
#define PMC_DRAFT_TEXT 256

struct pmc_draft_chart {
	char title[PMC_DRAFT_TEXT];
	struct pmc_chart_series series[PMC_DRAFT_SERIES];
	char names[PMC_DRAFT_SERIES][PMC_DRAFT_TEXT];
	const char *categories[PMC_DRAFT_BARS];
	char texts[PMC_DRAFT_BARS][PMC_DRAFT_TEXT];
	double x[PMC_DRAFT_SERIES][PMC_DRAFT_POINTS], y[PMC_DRAFT_SERIES][PMC_DRAFT_POINTS];
	double margins[PMC_DRAFT_SERIES][PMC_DRAFT_BARS];
};

/* Large: g_new0() it. What does not fit is left out, and the figure says so. */
struct pmc_draft {
	char title[PMC_DRAFT_TEXT];
	struct pmc_chart charts[PMC_DRAFT_CHARTS];
	struct pmc_draft_chart data[PMC_DRAFT_CHARTS];
	size_t n_charts;
	bool emulated, cut, has_margins, estimated, derived, untrustworthy;
	bool overhead, subtracted, invalid_runs, leading;
};

/* These three work on the newest chart, and the last two return false if it is full. */
struct pmc_chart *pmc_draft_chart(struct pmc_draft *draft, enum pmc_chart_kind kind,
				  const char *title);
bool pmc_draft_series(struct pmc_draft *draft, const char *name);
/* A category, with an estimate for each series. Its name is marked where one needs a caveat. */
bool pmc_draft_bars(struct pmc_draft *draft, const char *name, const struct pmc_estimate *values);
/* Takes the newest chart back if nothing in it was measured. */
void pmc_draft_drop_empty(struct pmc_draft *draft);
/* Draws and frees @draft. */
int pmc_draft_finish(struct pmc_draft *draft, const char *path, struct pmc_error *error);

/* Adds charts of the record's intervals, if it has any. */
void pmc_draft_intervals(struct pmc_draft *draft, const struct pmc_record *record, const char *of);

#endif
