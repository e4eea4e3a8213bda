// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Line charts. */
#include "report/plot/chart.h"

/* In pixels. */
#define LEFT_MARGIN 80
#define RIGHT_MARGIN 24
#define TIC_DISTANCE 68

static int most_tics(const struct pmc_chart *chart)
{
	return (int)((chart->width - LEFT_MARGIN - RIGHT_MARGIN) / TIC_DISTANCE);
}

/* Round steps, and at most @most of them. */
static void put_tics(FILE *script, char axis, double span, int most)
{
	double least = span / most, step = pow(10, floor(log10(least)));

	fprintf(script, "set %ctics %g\n", axis,
		step * (least > 5 * step ? 10 :
			least > 2 * step ? 5 :
			least > step	 ? 2 :
					   1));
}

static void put_byte_axis(FILE *script, const struct pmc_chart *chart, struct pmc_range x)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	int first = (int)floor(log2(fmax(x.low, 1))), last = (int)ceil(log2(fmin(x.high, 0x1p62)));
	int step = (last - first - 1) / most_tics(chart) + 1;

	fputs("set logscale x 2\nset xtics (", script);
	for (int power = first; power <= last || power == first; power += step)
		fprintf(script, "%s'%d %s' %.12g", power > first ? ", " : "", 1 << power % 10,
			units[power / 10 % 7], ldexp(1, power));
	fputs(")\n", script);
}

static void put_line_data(FILE *script, const struct pmc_chart *chart, size_t s,
			  struct pmc_range *x, struct pmc_range *y)
{
	const struct pmc_chart_series *series = &chart->series[s];
	size_t n = series->x ? series->n_points : chart->n_points;
	const double *xs = series->x ? series->x : chart->x;

	fprintf(script, "$d%zu << EOD\n", s);
	for (size_t i = 0; i < n; i++) {
		double value = series->y[i] * pmc_chart_unit(chart);
		double margin = pmc_chart_margin(series, i) * pmc_chart_unit(chart);

		pmc_range_widen(x, xs[i]);
		/* An empty line breaks the curve. */
		if (!isfinite(value) || (chart->y_log && value <= 0)) {
			fputc('\n', script);
			continue;
		}
		fprintf(script, "%.12g %.12g %.12g\n", xs[i], value, margin);
		pmc_range_widen(y, value);
		pmc_range_widen(y, value + margin);
	}
	fputs("NaN NaN 0\nEOD\n", script);
}

void pmc_chart_put_lines(FILE *script, const struct pmc_chart *chart)
{
	struct pmc_range x = { INFINITY, -INFINITY }, y = x;

	pmc_chart_put_margins(script, chart, LEFT_MARGIN, RIGHT_MARGIN);
	pmc_chart_put_setting(script, chart, "xlabel", chart->x_label);
	pmc_chart_put_setting(script, chart, "ylabel", chart->y_label);
	for (size_t s = 0; s < chart->n_series; s++)
		put_line_data(script, chart, s, &x, &y);
	if (x.low > x.high)
		x = (struct pmc_range){ 1, 2 };
	else if (x.low == x.high)
		x = (struct pmc_range){ x.low / 2, x.low * 2 + !x.low };
	if (y.low > y.high || y.high <= 0)
		y = (struct pmc_range){ fmin(y.low, 1), 1 };
	fprintf(script, "set xrange [%.12g:%.12g]\n", x.low, x.high);
	if (chart->y_log)
		fprintf(script, "set logscale y\nset yrange [%.12g:%.12g]\n", y.low / 2,
			y.high * 2);
	else
		fprintf(script, "set yrange [%.12g:%.12g]\n", fmin(y.low, 0), y.high * 1.06);
	fprintf(script, "set format y '%s'\nset grid ytics\n",
		chart->y_percent ? "%g%%" :
		y.high < 1e4	 ? "%g" :
		chart->y_log	 ? "%.0s%c" :
				   "%.1s%c");
	if (!chart->y_log)
		put_tics(script, 'y', y.high * 1.06 - fmin(y.low, 0), 6);
	if (chart->x_bytes)
		put_byte_axis(script, chart, x);
	else
		put_tics(script, 'x', x.high - x.low, most_tics(chart) + 2);
	for (const struct pmc_chart_mark *mark = chart->marks;
	     mark && mark < chart->marks + chart->n_marks; mark++) {
		if (mark->x < x.low || mark->x > x.high)
			continue;
		fprintf(script, "set arrow from %.12g, graph 0 to %.12g, graph 1 %s\nset label ",
			mark->x, mark->x, "nohead dt 2 lc rgb '#777777'");
		pmc_gnuplot_text(script, mark->name, PMC_CHART_NAME);
		fprintf(script, " at %.12g, graph 1 center offset 0,0.5\n", mark->x);
	}
	fputs("plot ", script);
	for (size_t s = 0; s < chart->n_series; s++) {
		const struct pmc_chart_series *series = &chart->series[s];
		size_t n = series->x ? series->n_points : chart->n_points;

		fprintf(script, "%s$d%zu using 1:2 with lines", s ? ", \\\n     " : "", s);
		/* Filled squares, circles, two triangles and diamonds. */
		if (n <= 60)
			fprintf(script, "points pt %zu ps 0.6",
				5 + 2 * (pmc_chart_style(chart, s) % 5));
		pmc_chart_put_line_style(script, chart, s);
		pmc_chart_put_legend(script, chart, s);
		/* In gnuplot 5.4, yerrorbars blank out the curve around each point. */
		if (series->margin)
			fprintf(script,
				", $d%zu using 1:($2 - $3):(0):(2 * $3) %s lc rgb '#%06x' notitle",
				s, "with vectors heads size screen 0.003,90 fixed",
				pmc_chart_colour(chart, s));
	}
	fputc('\n', script);
}
