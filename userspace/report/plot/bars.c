// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Bar charts. The bars lie on their sides, which leaves room for events' names. */
#include "report/plot/chart.h"

/* In pixels. */
#define BAR_HEIGHT 17
#define STACK_HEIGHT 22
#define BETWEEN 9
#define LEAST_GRAPH 250
#define MARGIN 21
#define TIC_DISTANCE 58

/* A category is one unit high. These are in such units, from its middle. */
struct geometry {
	double first, thickness; /* of its bars */
	double name; /* where that stands above them */
	bool names_above;
	double left, graph; /* in pixels */
};

double pmc_bar_names_width(const struct pmc_chart *chart)
{
	double width = 0;

	for (size_t i = 0; i < chart->n_points; i++)
		width = fmax(width, pmc_text_width(chart->categories[i]));
	return fmin(width, PMC_CHART_NAME * PMC_CHARACTER_WIDTH);
}

/* Rather than be cut short beside them. */
static bool names_above(const struct pmc_chart *chart)
{
	return chart->width - pmc_bar_names_width(chart) - 2 * MARGIN < LEAST_GRAPH;
}

static double bars_height(const struct pmc_chart *chart)
{
	if (chart->kind == PMC_CHART_STACKED)
		return STACK_HEIGHT;
	return BAR_HEIGHT * (double)chart->n_series;
}

static double category_height(const struct pmc_chart *chart)
{
	return bars_height(chart) + BETWEEN + (names_above(chart) ? PMC_LINE_HEIGHT : 0);
}

double pmc_bars_height(const struct pmc_chart *chart)
{
	return category_height(chart) * (double)chart->n_points;
}

static struct geometry geometry_of(const struct pmc_chart *chart)
{
	double whole = category_height(chart), bars = bars_height(chart) / whole;
	struct geometry geometry = {
		.first = 0.5 - BETWEEN / 2.0 / whole - bars,
		.thickness = chart->kind == PMC_CHART_STACKED ? bars : BAR_HEIGHT / whole,
		.names_above = names_above(chart),
	};

	geometry.name = geometry.first - PMC_LINE_HEIGHT / 2.0 / whole;
	geometry.left = MARGIN + (geometry.names_above ? 0 : pmc_bar_names_width(chart));
	geometry.graph = chart->width - geometry.left - MARGIN;
	return geometry;
}

static double middle_of(const struct pmc_chart *chart, const struct geometry *geometry, size_t s,
			size_t i)
{
	return (double)i + geometry->first +
	       geometry->thickness * (chart->kind == PMC_CHART_STACKED ? 0.5 : (double)s + 0.5);
}

static void value_text(char text[64], const struct pmc_chart *chart, size_t s, size_t i)
{
	const struct pmc_chart_series *series = &chart->series[s];
	const char *marks = series->marks && chart->kind == PMC_CHART_BARS ? series->marks[i] : "";
	char number[32] = PMC_NO_VALUE;

	if (isfinite(series->y[i]))
		pmc_chart_format(number, sizeof(number), chart, series->y[i]);
	else if (*marks)
		number[0] = '\0';
	snprintf(text, 64, "%s%s%s", number, *number && *marks ? " " : "", marks);
}

static void put_label(FILE *script, const char *text, double x, double y, const char *style)
{
	fputs("set label ", script);
	pmc_gnuplot_text(script, text, 64);
	fprintf(script, " at %.12g,%g front %s\n", x, y, style);
}

/* Where its bar starts. Negative parts cannot be stacked, and are left out. */
static double start_of(const struct pmc_chart *chart, size_t series, size_t i)
{
	double sum = 0;

	for (size_t s = 0; s < series && chart->kind == PMC_CHART_STACKED; s++)
		if (chart->series[s].y[i] > 0)
			sum += chart->series[s].y[i];
	return sum;
}

static void put_bar_data(FILE *script, const struct pmc_chart *chart,
			 const struct geometry *geometry, size_t s, struct pmc_range *range)
{
	const struct pmc_chart_series *series = &chart->series[s];
	double unit = pmc_chart_unit(chart), half = geometry->thickness * 0.45;

	/* A row outside the picture keeps a series without values in the legend. */
	fprintf(script, "$d%zu << EOD\n# y, top, bottom, start, end, error bar from, to\n%s", s,
		"-9 -9 -9 0 0 0 0\n");
	for (size_t i = 0; i < chart->n_points; i++) {
		double y = middle_of(chart, geometry, s, i), start = start_of(chart, s, i);
		double value = series->y[i], margin = pmc_chart_margin(series, i);
		double low = start + value - margin, high = start + value + margin;

		if (!isfinite(value) || (chart->kind == PMC_CHART_STACKED && value < 0))
			continue;
		if (value >= chart->y_least)
			low = fmax(low, chart->y_least);
		fprintf(script, "%g %g %g %.12g %.12g %.12g %.12g\n", y, y - half, y + half,
			start * unit, (start + value) * unit, low * unit, high * unit);
		pmc_range_widen(range, low);
		pmc_range_widen(range, high);
	}
	fputs("EOD\n", script);
}

/* Returns the width that the longest needs. */
static double put_values(FILE *script, const struct pmc_chart *chart,
			 const struct geometry *geometry)
{
	double widest = 0;
	char text[64];

	for (size_t s = 0; s < chart->n_series; s++) {
		for (size_t i = 0; i < chart->n_points; i++) {
			double end = chart->series[s].y[i] + pmc_chart_margin(&chart->series[s], i);

			value_text(text, chart, s, i);
			put_label(script, text, fmax(end, 0) * pmc_chart_unit(chart),
				  middle_of(chart, geometry, s, i), "left offset 0.6,0");
			widest = fmax(widest, pmc_text_width(text));
		}
	}
	return widest;
}

static bool is_dark(unsigned int colour)
{
	return 0.3 * (colour >> 16) + 0.59 * (colour >> 8 & 255) + 0.11 * (colour & 255) < 110;
}

static void put_stacked_values(FILE *script, const struct pmc_chart *chart,
			       const struct geometry *geometry, double longest)
{
	char text[64];

	for (size_t s = 0; s < chart->n_series; s++) {
		for (size_t i = 0; i < chart->n_points; i++) {
			double value = chart->series[s].y[i];
			double clear = value - 2 * pmc_chart_margin(&chart->series[s], i);

			value_text(text, chart, s, i);
			if (pmc_chart_style(chart, s) >= PMC_CHART_COLOURS ||
			    !(clear / longest * geometry->graph > pmc_text_width(text) + 6))
				continue;
			put_label(script, text,
				  (start_of(chart, s, i) + value / 2) * pmc_chart_unit(chart),
				  middle_of(chart, geometry, s, i),
				  is_dark(pmc_chart_colour(chart, s)) ?
					  "center textcolor rgb 'white'" :
					  "center");
		}
	}
}

/* Round steps, and no tic in the @room, in pixels, that is left for the values beside the bars. */
static void put_bar_axis(FILE *script, const struct pmc_chart *chart, struct pmc_range range,
			 double graph, double room)
{
	double span = range.high > range.low ? range.high - range.low : 1, end = range.low + span;
	double per_pixel = span / (graph - room), least = per_pixel * TIC_DISTANCE;
	double step = pow(10, floor(log10(least)));
	const char *comma = "";

	step *= least > 5 * step ? 10 : least > 2.5 * step ? 5 : least > 2 * step ? 2.5 : 2;
	range.low *= 1.04;
	fprintf(script, "set xrange [%.12g:%.12g]\nset xtics (", range.low * pmc_chart_unit(chart),
		(end + room * per_pixel) * pmc_chart_unit(chart));
	for (int i = (int)ceil(range.low / step); i * step <= end + span * 0.05; i++) {
		char text[48];

		pmc_chart_format(text, sizeof(text), chart, i * step);
		fputs(comma, script);
		pmc_gnuplot_tic(script, text, sizeof(text));
		fprintf(script, " %.12g", i * step * pmc_chart_unit(chart));
		comma = ", ";
	}
	fputs(")\nset grid xtics\n", script);
}

static void put_names(FILE *script, const struct pmc_chart *chart, const struct geometry *geometry)
{
	fprintf(script, "set yrange [%g:-0.5]\n", (double)chart->n_points - 0.5);
	fputs(geometry->names_above ? "unset ytics\nset border 1\n" : "set ytics scale 0 (",
	      script);
	for (size_t i = 0; i < chart->n_points; i++) {
		const char *name = chart->categories[i];

		if (geometry->names_above) {
			fputs("set label ", script);
			pmc_gnuplot_text(script, name, pmc_text_fitting(name, geometry->graph));
			fprintf(script, " at graph 0, first %g left front offset 0.3,0\n",
				(double)i + geometry->name);
		} else {
			pmc_gnuplot_tic(script, name,
					pmc_text_fitting(name, pmc_bar_names_width(chart)));
			fprintf(script, " %zu%s", i, i + 1 < chart->n_points ? ", " : ")\n");
		}
	}
}

static void put_plot(FILE *script, const struct pmc_chart *chart)
{
	static const int hatchings[] = { 1, 4, 5, 2, 6, 7 };

	fputs("plot ", script);
	for (size_t s = 0; s < chart->n_series; s++) {
		size_t style = pmc_chart_style(chart, s);

		fprintf(script, "$d%zu using 5:1:4:5:2:3 with boxxyerror lw 0.5 lc rgb '#%06x' fs ",
			s, pmc_chart_colour(chart, s));
		if (style < PMC_CHART_COLOURS)
			fputs("solid 1 border lc rgb '#333333'", script);
		else
			fprintf(script, "pattern %d border",
				hatchings[style % G_N_ELEMENTS(hatchings)]);
		pmc_chart_put_legend(script, chart, s);
		fputs(", \\\n     ", script);
	}
	for (size_t s = 0; s < chart->n_series; s++)
		fprintf(script, "$d%zu using 5:($7 > $6 ? $1 : -9):6:7 %s%s", s,
			"with xerrorbars pt -1 lc 'black' notitle",
			s + 1 < chart->n_series ? ", \\\n     " : "\n");
}

void pmc_chart_put_bars(FILE *script, const struct pmc_chart *chart)
{
	bool stacked = chart->kind == PMC_CHART_STACKED;
	struct geometry geometry = geometry_of(chart);
	/* Shares that fall short of the whole must look it. */
	struct pmc_range range = { 0, stacked && chart->y_percent };
	double room = 0;

	pmc_chart_put_margins(script, chart, geometry.left, MARGIN);
	pmc_chart_put_setting(script, chart, "xlabel", chart->y_label);
	for (size_t s = 0; s < chart->n_series; s++)
		put_bar_data(script, chart, &geometry, s, &range);
	if (stacked)
		put_stacked_values(script, chart, &geometry, range.high);
	else
		room = put_values(script, chart, &geometry);
	put_bar_axis(script, chart, range, geometry.graph, room);
	put_names(script, chart, &geometry);
	if (!geometry.names_above)
		fputs("set yzeroaxis lt 1 lc rgb '#555555'\n", script);
	put_plot(script, chart);
}
