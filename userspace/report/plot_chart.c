// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Charts as gnuplot scripts. Bars lie on their sides, which leaves room for events' names. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "lib/text.h"
#include "report/gnuplot.h"
#include "report/plot.h"

/* In pixels. */
#define CHART_WIDTH 560
#define ALONE_WIDTH 800
#define TITLE_HEIGHT 36
#define NOTE_HEIGHT 22
#define LINE_HEIGHT 20

#define LONGEST_NAME 36
#define PIXELS_PER_CHARACTER 8

/* Okabe and Ito's colours, which the colour-blind can tell apart. */
static const unsigned int colours[] = { 0x0072b2, 0x56b4e9, 0x009e73, 0xe69f00,
					0xd55e00, 0x999999, 0xcc79a7, 0x000000 };

/* Two series need more contrast than neighbours in a ramp have. */
static unsigned int colour_of(const struct pmc_chart *chart, size_t series)
{
	static const size_t apart[] = { 0, 3, 2, 4 };

	if (chart->n_series <= PMC_COUNT_OF(apart))
		return colours[apart[series]];
	return colours[series % PMC_COUNT_OF(colours)];
}

static double unit_of(const struct pmc_chart *chart)
{
	return chart->y_percent ? 100 : 1;
}

static double margin_of(const struct pmc_chart_series *series, size_t i)
{
	return series->margin && isfinite(series->margin[i]) ? series->margin[i] : 0;
}

static size_t legend_rows(const struct pmc_chart *chart)
{
	size_t named = 0, longest = 0, columns;

	for (size_t s = 0; s < chart->n_series; s++) {
		const char *name = chart->series[s].name;

		named += name != NULL;
		if (name && strnlen(name, LONGEST_NAME) > longest)
			longest = strnlen(name, LONGEST_NAME);
	}
	columns = CHART_WIDTH / PIXELS_PER_CHARACTER / (longest + 9);
	return (named + columns - 1) / columns;
}

static int height_of(const struct pmc_chart *chart)
{
	size_t per_category = chart->kind == PMC_CHART_BARS ? 16 * chart->n_series + 14 : 30;
	size_t body = chart->kind == PMC_CHART_LINES ? 260 : per_category * chart->n_points;

	return (int)(95 + (body < 120 ? 120 : body) + LINE_HEIGHT * legend_rows(chart));
}

static void put_setting(FILE *script, const char *setting, const char *text)
{
	if (!text)
		return;
	fprintf(script, "set %s ", setting);
	pmc_gnuplot_text(script, text, 64);
	fputc('\n', script);
}

static void put_legend(FILE *script, const struct pmc_chart_series *series)
{
	fputs(" title ", script);
	pmc_gnuplot_text(script, series->name, LONGEST_NAME);
}

/* Three significant digits, as in "12.3%" and "4.56M". */
static void format_value(char *buffer, size_t size, const struct pmc_chart *chart, double value)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t prefix = 0;

	if (chart->y_percent) {
		bool nearly_all = value < 1 && value >= 0.9995;

		snprintf(buffer, size, fabs(value) >= 9.995 ? "%.0f%%" : "%.3g%%", value * 100);
		if (nearly_all || (value && fabs(value) < 1e-5))
			snprintf(buffer, size, "%s", nearly_all ? ">99.9%" : "<0.001%");
		return;
	}
	for (; fabs(value) >= 999.5 && prefix + 1 < PMC_COUNT_OF(prefixes); prefix++)
		value /= 1000;
	snprintf(buffer, size, "%.3g%s", value, prefixes[prefix]);
}

static void put_value(FILE *script, const struct pmc_chart *chart, double value, double x, double y,
		      const char *style)
{
	char text[48] = "not measured";

	if (isfinite(value))
		format_value(text, sizeof(text), chart, value);
	fputs("set label ", script);
	pmc_gnuplot_text(script, text, sizeof(text));
	fprintf(script, " at %.17g,%g front %s\n", x * unit_of(chart), y, style);
}

struct range {
	double low, high;
};

static void widen(struct range *range, double value)
{
	range->low = fmin(range->low, value);
	range->high = fmax(range->high, value);
}

/* Where the bars of the earlier series end. Negative parts cannot be stacked, and are left out. */
static double stacked_below(const struct pmc_chart *chart, size_t series, size_t i)
{
	double sum = 0;

	for (size_t s = 0; s < series; s++)
		if (chart->series[s].y[i] > 0)
			sum += chart->series[s].y[i];
	return sum;
}

/* Each row: the middle, the two edges, where the bar starts and ends, and the margin. */
static void put_bar_data(FILE *script, const struct pmc_chart *chart, size_t s, struct range *range)
{
	const struct pmc_chart_series *series = &chart->series[s];
	bool stacked = chart->kind == PMC_CHART_STACKED;
	double thickness = stacked ? 0.7 : 0.76 / (double)chart->n_series, unit = unit_of(chart);
	double shift = stacked ? 0 : ((double)s + 0.5) * thickness - 0.38;

	/* A row outside the picture keeps a series without values in the legend. */
	fprintf(script, "$d%zu << EOD\n-9 -9 -9 0 0 0\n", s);
	for (size_t i = 0; i < chart->n_points; i++) {
		double y = (double)i + shift, start = stacked ? stacked_below(chart, s, i) : 0;
		double value = series->y[i], margin = margin_of(series, i);

		if (!isfinite(value) || (stacked && value < 0))
			continue;
		fprintf(script, "%g %g %g %.17g %.17g %.17g\n", y, y - thickness / 2,
			y + thickness / 2, start * unit, (start + value) * unit, margin * unit);
		widen(range, start + value);
		widen(range, start + value + margin);
		if (value < 0 || range->low < 0)
			widen(range, start + value - margin);
	}
	fputs("EOD\n", script);
	for (size_t i = 0; i < chart->n_points && !stacked; i++)
		put_value(script, chart, series->y[i], fmax(series->y[i] + margin_of(series, i), 0),
			  (double)i + shift, "left offset 0.6,0");
}

static void put_stacked_values(FILE *script, const struct pmc_chart *chart, double longest)
{
	for (size_t i = 0; i < chart->n_points; i++) {
		bool measured = false;

		for (size_t s = 0; s < chart->n_series; s++) {
			double value = chart->series[s].y[i];

			measured |= isfinite(value);
			if (value > 0.16 * longest)
				put_value(script, chart, value,
					  stacked_below(chart, s, i) + value / 2, (double)i,
					  "center textcolor rgb 'white'");
		}
		if (!measured)
			put_value(script, chart, NAN, 0, (double)i, "left offset 0.6,0");
	}
}

/* Round steps, and no tic in the room that is left for the values beside the bars. */
static void put_bar_axis(FILE *script, const struct pmc_chart *chart, struct range range)
{
	double span = range.high > range.low ? range.high - range.low : 1;
	double step = pow(10, floor(log10(span / 2.5))), room = span * 0.26;
	const char *comma = "";

	step *= span / step > 12.5 ? 5 : span / step > 5.5 ? 2 : 1;
	if (chart->kind == PMC_CHART_STACKED)
		room = 0;
	else if (range.high < 0.2 * span)
		room *= 1.8;
	fprintf(script, "set xrange [%.17g:%.17g]\nset xtics (", range.low * unit_of(chart),
		(range.low + span + room) * unit_of(chart));
	for (int i = (int)ceil(range.low / step); i * step <= range.low + span * 1.05; i++) {
		char text[48];

		format_value(text, sizeof(text), chart, i * step);
		fputs(comma, script);
		pmc_gnuplot_tic(script, text, sizeof(text));
		fprintf(script, " %.17g", i * step * unit_of(chart));
		comma = ", ";
	}
	fputs(")\n", script);
}

static void put_bars(FILE *script, const struct pmc_chart *chart)
{
	struct range range = { 0, 0 };

	put_setting(script, "xlabel", chart->y_label);
	put_setting(script, "ylabel", chart->x_label);
	for (size_t s = 0; s < chart->n_series; s++)
		put_bar_data(script, chart, s, &range);
	if (chart->kind == PMC_CHART_STACKED)
		put_stacked_values(script, chart, range.high);
	put_bar_axis(script, chart, range);
	fprintf(script, "set yrange [%g:-0.6]\nset ytics scale 0 (", (double)chart->n_points - 0.4);
	for (size_t i = 0; i < chart->n_points; i++) {
		fputs(i ? ", " : "", script);
		pmc_gnuplot_tic(script, chart->categories[i], LONGEST_NAME);
		fprintf(script, " %zu", i);
	}
	fputs(")\nset grid xtics\nset yzeroaxis lt 1 lc rgb '#555555'\nplot ", script);
	for (size_t s = 0; s < chart->n_series; s++) {
		fprintf(script, "%s$d%zu using 5:1:4:5:2:3 with boxxyerror lc rgb '#%06x'",
			s ? ", " : "", s, colour_of(chart, s));
		put_legend(script, &chart->series[s]);
	}
	for (size_t s = 0; s < chart->n_series; s++)
		fprintf(script,
			", $d%zu using 5:($6 > 0 ? $1 : -9):6 with xerrorbars pt -1 lc 'black' notitle",
			s);
	fputc('\n', script);
}

static void put_byte_axis(FILE *script, struct range x)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	int first = (int)floor(log2(fmax(x.low, 1))), last = (int)ceil(log2(fmin(x.high, 0x1p62)));
	int step = (last - first) / 6 + 1;

	fputs("set logscale x 2\nset xtics (", script);
	for (int power = first; power <= last || power == first; power += step)
		fprintf(script, "%s'%d %s' %.17g", power > first ? ", " : "", 1 << power % 10,
			units[power / 10 % 7], ldexp(1, power));
	fputs(")\n", script);
}

static void put_line_data(FILE *script, const struct pmc_chart *chart, size_t s, struct range *x,
			  struct range *y)
{
	const struct pmc_chart_series *series = &chart->series[s];
	size_t n = series->x ? series->n_points : chart->n_points;
	const double *xs = series->x ? series->x : chart->x;

	fprintf(script, "$d%zu << EOD\n", s);
	for (size_t i = 0; i < n; i++) {
		double value = series->y[i] * unit_of(chart);
		double margin = margin_of(series, i) * unit_of(chart);

		widen(x, xs[i]);
		/* An empty line breaks the curve. */
		if (!isfinite(value) || (chart->y_log && value <= 0)) {
			fputc('\n', script);
			continue;
		}
		fprintf(script, "%.17g %.17g %.17g\n", xs[i], value, margin);
		widen(y, value);
		widen(y, value + margin);
	}
	fputs("NaN NaN 0\nEOD\n", script);
}

static void put_lines(FILE *script, const struct pmc_chart *chart)
{
	struct range x = { INFINITY, -INFINITY }, y = x;

	put_setting(script, "xlabel", chart->x_label);
	put_setting(script, "ylabel", chart->y_label);
	for (size_t s = 0; s < chart->n_series; s++)
		put_line_data(script, chart, s, &x, &y);
	if (x.low > x.high)
		x = (struct range){ 1, 2 };
	else if (x.low == x.high)
		x = (struct range){ x.low / 2, x.low * 2 + !x.low };
	if (y.low > y.high || y.high <= 0)
		y = (struct range){ fmin(y.low, 1), 1 };
	fprintf(script, "set xrange [%.17g:%.17g]\n", x.low, x.high);
	if (chart->y_log)
		fprintf(script, "set logscale y\nset yrange [%.17g:%.17g]\n", y.low / 2,
			y.high * 2);
	else
		fprintf(script, "set yrange [%.17g:%.17g]\n", fmin(y.low, 0), y.high * 1.06);
	fprintf(script, "set format y '%s'\nset grid ytics\n",
		chart->y_percent ? "%g%%" :
		y.high < 1e4	 ? "%g" :
		chart->y_log	 ? "%.0s%c" :
				   "%.1s%c");
	if (chart->x_bytes)
		put_byte_axis(script, x);
	for (const struct pmc_chart_mark *mark = chart->marks;
	     mark && mark < chart->marks + chart->n_marks; mark++) {
		if (mark->x < x.low || mark->x > x.high)
			continue;
		fprintf(script, "set arrow from %.17g, graph 0 to %.17g, graph 1 %s\nset label ",
			mark->x, mark->x, "nohead dt 2 lc rgb '#777777'");
		pmc_gnuplot_text(script, mark->name, LONGEST_NAME);
		fprintf(script, " at %.17g, graph 1 center offset 0,0.5\n", mark->x);
	}
	fputs("plot ", script);
	for (size_t s = 0; s < chart->n_series; s++) {
		const struct pmc_chart_series *series = &chart->series[s];
		size_t n = series->x ? series->n_points : chart->n_points;

		fprintf(script, "%s$d%zu using 1:2 with %s lw 1.6 dt %zu lc rgb '#%06x'",
			s ? ", " : "", s, n > 60 ? "lines" : "linespoints pt 7 ps 0.5",
			s / PMC_COUNT_OF(colours) + 1, colour_of(chart, s));
		put_legend(script, series);
		if (series->margin)
			fprintf(script,
				", $d%zu using 1:2:3 with yerrorbars pt -1 lc rgb '#%06x' notitle",
				s, colour_of(chart, s));
	}
	fputc('\n', script);
}

static int row_height(const struct pmc_figure *figure, size_t first)
{
	int left = height_of(&figure->charts[first]);
	int right = first + 1 < figure->n_charts ? height_of(&figure->charts[first + 1]) : 0;

	return left > right ? left : right;
}

/* The title and the notes, drawn with the first chart. */
static void put_captions(FILE *script, const struct pmc_figure *figure, int width, int height)
{
	size_t most = (size_t)width / PIXELS_PER_CHARACTER;

	fputs("set label ", script);
	pmc_gnuplot_text(script, figure->title, most - 10);
	fprintf(script, " at screen 0.5, screen %g center\nset label ",
		1 - TITLE_HEIGHT / 2.0 / height);
	pmc_gnuplot_text(script, figure->note, most + most / 8);
	fprintf(script, " at screen 0.5, screen %g center textcolor rgb '#555555'\n",
		NOTE_HEIGHT * (0.6 + figure->emulated) / height);
	if (figure->emulated)
		fprintf(script,
			"set label '%s' at screen 0.5, screen %g center textcolor rgb '#b03a00'\n",
			"Emulated: these counts come from a model, not from hardware.",
			NOTE_HEIGHT * 0.6 / height);
}

static void put_chart(FILE *script, const struct pmc_chart *chart)
{
	fputs("set border 3 lc rgb '#555555'\nset tics nomirror out scale 0.5,0\n"
	      "set grid back lt 1 lc rgb '#e4e4e4'\nset grid noxtics noytics\n"
	      "set style fill solid 1 noborder\nset rmargin 4\n"
	      "set key below horizontal Left reverse samplen 1.2\n",
	      script);
	if (!legend_rows(chart))
		fputs("unset key\n", script);
	put_setting(script, "title", chart->title);
	if (chart->kind == PMC_CHART_LINES)
		put_lines(script, chart);
	else
		put_bars(script, chart);
}

int pmc_plot_figure(const char *path, const struct pmc_figure *figure, struct pmc_error *error)
{
	int width = figure->n_charts > 1 ? 2 * CHART_WIDTH : ALONE_WIDTH;
	int top = figure->title ? TITLE_HEIGHT : 0, height = top, result = 0;
	FILE *script;

	for (size_t i = 0; i < figure->n_charts; i++)
		if (!figure->charts[i].n_series ||
		    (figure->charts[i].kind != PMC_CHART_LINES && !figure->charts[i].n_points))
			result = -ENODATA;
	if (result || !figure->n_charts)
		return pmc_fail(error, -ENODATA, "there is nothing to plot");
	for (size_t i = 0; i < figure->n_charts; i += 2)
		height += row_height(figure, i);
	height += NOTE_HEIGHT * ((figure->note != NULL) + figure->emulated) + 4;
	script = pmc_gnuplot_begin(path, width, height, &result, error);
	if (!script)
		return result;
	fputs("set multiplot\n", script);
	put_captions(script, figure, width, height);
	for (size_t i = 0; i < figure->n_charts; i++) {
		bool alone = i % 2 == 0 && i + 1 == figure->n_charts;
		int row = row_height(figure, i - i % 2);

		top += i % 2 ? 0 : row;
		fprintf(script, "set origin %g,%g\nset size %g,%g\n", i % 2 ? 0.5 : 0,
			1 - (double)top / height, alone ? 1 : 0.5, (double)row / height);
		put_chart(script, &figure->charts[i]);
		fputs("reset\n", script);
	}
	fputs("unset multiplot\n", script);
	return pmc_gnuplot_finish(script, path, error);
}
