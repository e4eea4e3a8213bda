/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The figures of regions' calls. Each adds its charts and notes to @figure, and draws it. */
#ifndef PMC_REPORT_PLOT_CALLS_H
#define PMC_REPORT_PLOT_CALLS_H

#include "analysis/estimate.h"
#include "report/plot/plot.h"

#define pmc_figure_note(figure, ...) g_ptr_array_add((figure)->notes, g_strdup_printf(__VA_ARGS__))

/* Each of @sample's records has histograms. */
int pmc_plot_distributions(const char *path, const struct pmc_sample *sample,
			   struct pmc_figure *figure, struct pmc_error *error);
/* Each has paths. */
int pmc_plot_flames(const char *path, const struct pmc_sample *sample, struct pmc_figure *figure,
		    struct pmc_error *error);

#endif
