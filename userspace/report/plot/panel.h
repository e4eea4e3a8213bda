/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which metrics a figure draws, and which of them share a chart. */
#ifndef PMC_REPORT_PLOT_PANEL_H
#define PMC_REPORT_PLOT_PANEL_H

#include "report/plot/draft.h"

struct pmc_panel {
	const char *word; /* that chooses all of it; or NULL */
	const char *title, *axis;
	enum pmc_metric_id first, last;
	bool shares; /* of one whole */
};

/* That of @id. The next one starts after its last metric. */
struct pmc_panel pmc_panel_of(enum pmc_metric_id id);
struct pmc_chart *pmc_panel_chart(struct pmc_draft *draft, const struct pmc_panel *panel,
				  enum pmc_chart_kind kind);
/* Its name within its panel. */
const char *pmc_panel_member(enum pmc_metric_id id);

/* Whether @options name @id, or its panel. */
bool pmc_metric_is_named(const struct pmc_figure_options *options, enum pmc_metric_id id);
/* Ask these of what was measured: whether it is to be drawn. */
bool pmc_metric_chosen(const struct pmc_figure_options *options, enum pmc_metric_id id);
bool pmc_event_chosen(const struct pmc_figure_options *options, const char *event);
#define PMC_ALL_COUNTS "counts"

#endif
