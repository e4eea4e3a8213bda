/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Figures, drawn by gnuplot. A path's ending chooses the format, %h in it is the host name,
 * and an earlier file is replaced only by a complete figure. Any text is safe.
 */
#ifndef PMC_REPORT_PLOT_PLOT_H
#define PMC_REPORT_PLOT_PLOT_H

#include "report/plot/options.h"

/* -ENODATA if the @n records lack what @options ask for. */
int pmc_plot(const struct pmc_figure_options *options, const struct pmc_record *const *records,
	     size_t n, bool subtract_overhead, struct pmc_error *error);

struct pmc_comparison;
/* The @n comparisons have the same earlier sample. */
int pmc_plot_comparison(const struct pmc_figure_options *options,
			const struct pmc_comparison *comparisons, size_t n,
			struct pmc_error *error);

#define PMC_CHART_COLOURS 6
#define PMC_MARKS_SIZE 8
/* Stands in the place of a bar. */
#define PMC_NO_VALUE "\u2013"

enum pmc_chart_kind {
	PMC_CHART_BARS, /* for each category, a bar of each series */
	PMC_CHART_STACKED, /* for each category, one bar with the series on top of each other */
	PMC_CHART_LINES,
	PMC_CHART_OWN, /* draws itself */
};

struct pmc_chart_series {
	const char *name; /* in the legend; may be NULL */
	const double *y; /* NAN where nothing was measured, which is never drawn as 0 */
	const double *margin; /* error bars of y +- margin; NULL or NAN for none */
	const double *x; /* lines only: this series' own x values; NULL for the chart's */
	size_t n_points; /* goes with @x */
	char (*marks)[PMC_MARKS_SIZE]; /* bars: what follows each value; or NULL */
	size_t style; /* its colour and pattern, from 1; with 0, its position decides */
};

/* A labelled vertical line in a line chart, such as a cache's size. */
struct pmc_chart_mark {
	const char *name;
	double x;
};

/* Any text may be NULL. */
struct pmc_chart {
	enum pmc_chart_kind kind;
	const char *title, *x_label, *y_label;
	size_t n_points;
	const char *const *categories; /* bars: @n_points names */
	const double *x; /* lines: @n_points values */
	const struct pmc_chart_series *series;
	size_t n_series;
	const struct pmc_chart_mark *marks;
	size_t n_marks;
	bool x_bytes; /* a base-2 logarithmic axis, labelled like "32 KiB" */
	bool y_percent; /* the values are fractions, shown as percentages */
	bool y_log; /* lines only */
	double y_least; /* bars: where an error bar stops, unless its value lies below */

	/* For PMC_CHART_OWN, whose series give only the legend. */
	void (*put)(FILE *script, const struct pmc_chart *chart);
	const void *data;
	size_t height; /* in pixels, without the title, the axis and the legend */

	double left, width, figure_width; /* in pixels; set when it is drawn */
};

struct pmc_figure {
	const struct pmc_figure_options *options;
	const char *title; /* unless those have one */
	const char *note; /* at the foot */
	bool emulated; /* the figure then says so */
	const struct pmc_chart *charts; /* two to a row, where there is room */
	size_t n_charts;
	bool wide; /* one chart to a row */
	GPtrArray *notes; /* more lines at the foot; or NULL */
};

int pmc_plot_figure(const struct pmc_figure *figure, struct pmc_error *error);

#endif
