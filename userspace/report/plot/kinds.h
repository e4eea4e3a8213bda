/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kinds of figure of records. */
#ifndef PMC_REPORT_PLOT_KINDS_H
#define PMC_REPORT_PLOT_KINDS_H

#include "analysis/estimate.h"
#include "report/plot/plot.h"

#define pmc_figure_note(figure, ...) g_ptr_array_add((figure)->notes, g_strdup_printf(__VA_ARGS__))

int pmc_plot_rates(const struct pmc_figure_options *options, const struct pmc_sample *all,
		   const char *title, struct pmc_error *error);

/* These add their charts and notes to @figure, and draw it. Each record has histograms. */
int pmc_plot_distributions(const struct pmc_sample *sample, struct pmc_figure *figure,
			   struct pmc_error *error);
/* Each has paths. */
int pmc_plot_flames(const struct pmc_sample *sample, struct pmc_figure *figure,
		    struct pmc_error *error);

#endif
