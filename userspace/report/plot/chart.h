/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the kinds of chart share, as they write themselves into a gnuplot script. */
#ifndef PMC_REPORT_PLOT_CHART_H
#define PMC_REPORT_PLOT_CHART_H

#include <math.h>

#include "output/gnuplot.h"
#include "report/plot/plot.h"

/* The characters shown of a category's or a series' name. */
#define PMC_CHART_NAME 48
#define PMC_CHART_COLOURS 8
/* In pixels. */
#define PMC_WIDE_FIGURE 1120

struct pmc_range {
	double low, high;
};

static inline void pmc_range_widen(struct pmc_range *range, double value)
{
	range->low = fmin(range->low, value);
	range->high = fmax(range->high, value);
}

/* What values are multiplied by on their axis. */
static inline double pmc_chart_unit(const struct pmc_chart *chart)
{
	return chart->y_percent ? 100 : 1;
}

unsigned int pmc_chart_colour(const struct pmc_chart *chart, size_t series);
/* Three significant digits, as in "12.3%" and "4.56M". */
void pmc_chart_format(char *buffer, size_t size, const struct pmc_chart *chart, double value);
/* 0 where there is none. */
double pmc_chart_margin(const struct pmc_chart_series *series, size_t i);
/* Nothing is set for a NULL @text. */
void pmc_chart_put_setting(FILE *script, const char *setting, const char *text);
void pmc_chart_put_legend(FILE *script, const struct pmc_chart_series *series);

void pmc_chart_put_bars(FILE *script, const struct pmc_chart *chart);
void pmc_chart_put_lines(FILE *script, const struct pmc_chart *chart);

#endif
