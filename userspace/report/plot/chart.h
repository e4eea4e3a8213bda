/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the kinds of chart share, as they write themselves into a gnuplot script. */
#ifndef PMC_REPORT_PLOT_CHART_H
#define PMC_REPORT_PLOT_CHART_H

#include <math.h>

#include "output/gnuplot.h"
#include "report/plot/plot.h"

/* The characters shown of a category's or a series' name. */
#define PMC_CHART_NAME 48
/* In pixels. */
#define PMC_WIDE_FIGURE 1120
#define PMC_CHARACTER_WIDTH 7.4
#define PMC_LINE_HEIGHT 18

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

/* An estimate, in pixels, for the widest of the usual fonts. */
double pmc_text_width(const char *text);
/* How many of its characters can be shown in @room. */
size_t pmc_text_fitting(const char *text, double room);

/* From 0. Beyond the colours, bars are hatched. */
size_t pmc_chart_style(const struct pmc_chart *chart, size_t series);
unsigned int pmc_chart_colour(const struct pmc_chart *chart, size_t series);
void pmc_chart_put_line_style(FILE *script, const struct pmc_chart *chart, size_t series);
/* Three significant digits, as in "12.3%" and "4.56M". */
void pmc_chart_format(char *buffer, size_t size, const struct pmc_chart *chart, double value);
/* 0 where there is none. */
double pmc_chart_margin(const struct pmc_chart_series *series, size_t i);
/* Nothing is set for a NULL @text. */
void pmc_chart_put_setting(FILE *script, const struct pmc_chart *chart, const char *setting,
			   const char *text);
/* Between the axes and the chart's edges, in pixels. */
void pmc_chart_put_margins(FILE *script, const struct pmc_chart *chart, double left, double right);
void pmc_chart_put_legend(FILE *script, const struct pmc_chart *chart, size_t series);

double pmc_bar_names_width(const struct pmc_chart *chart);
double pmc_bars_height(const struct pmc_chart *chart);
void pmc_chart_put_bars(FILE *script, const struct pmc_chart *chart);
void pmc_chart_put_lines(FILE *script, const struct pmc_chart *chart);

#endif
