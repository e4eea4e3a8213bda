// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Line charts. */
#include "report/plot/chart.h"

static void put_byte_axis(FILE *script, struct pmc_range x)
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
		fprintf(script, "%.17g %.17g %.17g\n", xs[i], value, margin);
		pmc_range_widen(y, value);
		pmc_range_widen(y, value + margin);
	}
	fputs("NaN NaN 0\nEOD\n", script);
}

void pmc_chart_put_lines(FILE *script, const struct pmc_chart *chart)
{
	struct pmc_range x = { INFINITY, -INFINITY }, y = x;

	pmc_chart_put_setting(script, "xlabel", chart->x_label);
	pmc_chart_put_setting(script, "ylabel", chart->y_label);
	for (size_t s = 0; s < chart->n_series; s++)
		put_line_data(script, chart, s, &x, &y);
	if (x.low > x.high)
		x = (struct pmc_range){ 1, 2 };
	else if (x.low == x.high)
		x = (struct pmc_range){ x.low / 2, x.low * 2 + !x.low };
	if (y.low > y.high || y.high <= 0)
		y = (struct pmc_range){ fmin(y.low, 1), 1 };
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
	if (chart->n_marks)
		fputs("set title offset 0,0.6\n", script);
	if (chart->x_bytes)
		put_byte_axis(script, x);
	for (const struct pmc_chart_mark *mark = chart->marks;
	     mark && mark < chart->marks + chart->n_marks; mark++) {
		if (mark->x < x.low || mark->x > x.high)
			continue;
		fprintf(script, "set arrow from %.17g, graph 0 to %.17g, graph 1 %s\nset label ",
			mark->x, mark->x, "nohead dt 2 lc rgb '#777777'");
		pmc_gnuplot_text(script, mark->name, PMC_CHART_NAME);
		fprintf(script, " at %.17g, graph 1 center offset 0,0.5\n", mark->x);
	}
	fputs("plot ", script);
	for (size_t s = 0; s < chart->n_series; s++) {
		const struct pmc_chart_series *series = &chart->series[s];
		size_t n = series->x ? series->n_points : chart->n_points;

		fprintf(script, "%s$d%zu using 1:2 with %s lw 1.6 dt %zu lc rgb '#%06x'",
			s ? ", " : "", s, n > 60 ? "lines" : "linespoints pt 7 ps 0.5",
			s / PMC_CHART_COLOURS + 1, pmc_chart_colour(chart, s));
		pmc_chart_put_legend(script, series);
		/* In gnuplot 5.4, yerrorbars blank out the curve around each point. */
		if (series->margin)
			fprintf(script,
				", $d%zu using 1:($2 - $3):(0):(2 * $3) %s lc rgb '#%06x' notitle",
				s, "with vectors heads size screen 0.003,90 fixed",
				pmc_chart_colour(chart, s));
	}
	fputc('\n', script);
}
