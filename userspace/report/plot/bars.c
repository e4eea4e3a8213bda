// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Bar charts. The bars lie on their sides, which leaves room for events' names. */
#include "report/plot/chart.h"

static void put_value(FILE *script, const struct pmc_chart *chart, double value, double x, double y,
		      const char *style)
{
	char text[48] = "not measured";

	if (isfinite(value))
		pmc_chart_format(text, sizeof(text), chart, value);
	fputs("set label ", script);
	pmc_gnuplot_text(script, text, sizeof(text));
	fprintf(script, " at %.17g,%g front %s\n", x * pmc_chart_unit(chart), y, style);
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

/* Each row: the middle, the two edges, where the bar starts and ends, and its error bar. */
static void put_bar_data(FILE *script, const struct pmc_chart *chart, size_t s,
			 struct pmc_range *range)
{
	const struct pmc_chart_series *series = &chart->series[s];
	bool stacked = chart->kind == PMC_CHART_STACKED;
	double thickness = stacked ? 0.7 : 0.76 / (double)chart->n_series,
	       unit = pmc_chart_unit(chart);
	double shift = stacked ? 0 : ((double)s + 0.5) * thickness - 0.38;

	/* A row outside the picture keeps a series without values in the legend. */
	fprintf(script, "$d%zu << EOD\n-9 -9 -9 0 0 0 0\n", s);
	for (size_t i = 0; i < chart->n_points; i++) {
		double y = (double)i + shift, start = stacked ? stacked_below(chart, s, i) : 0;
		double value = series->y[i], margin = pmc_chart_margin(series, i);
		double low = start + value - margin, high = start + value + margin;

		if (!isfinite(value) || (stacked && value < 0))
			continue;
		if (value >= chart->y_least)
			low = fmax(low, chart->y_least);
		fprintf(script, "%g %g %g %.17g %.17g %.17g %.17g\n", y, y - thickness / 2,
			y + thickness / 2, start * unit, (start + value) * unit, low * unit,
			high * unit);
		pmc_range_widen(range, low);
		pmc_range_widen(range, high);
	}
	fputs("EOD\n", script);
	for (size_t i = 0; i < chart->n_points && !stacked; i++)
		put_value(script, chart, series->y[i],
			  fmax(series->y[i] + pmc_chart_margin(series, i), 0), (double)i + shift,
			  "left offset 0.6,0");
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
static void put_bar_axis(FILE *script, const struct pmc_chart *chart, struct pmc_range range)
{
	double span = range.high > range.low ? range.high - range.low : 1;
	double step = pow(10, floor(log10(span / 2.5))), room = span * 0.26;
	double end = range.low + span;
	const char *comma = "";

	range.low *= 1.08;
	step *= span / step > 12.5 ? 5 : span / step > 5.5 ? 2 : 1;
	if (chart->kind == PMC_CHART_STACKED)
		room = 0;
	else if (range.high < 0.2 * span)
		room *= 1.8;
	fprintf(script, "set xrange [%.17g:%.17g]\nset xtics (", range.low * pmc_chart_unit(chart),
		(end + room) * pmc_chart_unit(chart));
	for (int i = (int)ceil(range.low / step); i * step <= end + span * 0.05; i++) {
		char text[48];

		pmc_chart_format(text, sizeof(text), chart, i * step);
		fputs(comma, script);
		pmc_gnuplot_tic(script, text, sizeof(text));
		fprintf(script, " %.17g", i * step * pmc_chart_unit(chart));
		comma = ", ";
	}
	fputs(")\n", script);
}

void pmc_chart_put_bars(FILE *script, const struct pmc_chart *chart)
{
	struct pmc_range range = { 0, 0 };

	pmc_chart_put_setting(script, "xlabel", chart->y_label);
	pmc_chart_put_setting(script, "ylabel", chart->x_label);
	for (size_t s = 0; s < chart->n_series; s++)
		put_bar_data(script, chart, s, &range);
	if (chart->kind == PMC_CHART_STACKED)
		put_stacked_values(script, chart, range.high);
	put_bar_axis(script, chart, range);
	fprintf(script, "set yrange [%g:-0.6]\nset ytics scale 0 (", (double)chart->n_points - 0.4);
	for (size_t i = 0; i < chart->n_points; i++) {
		fputs(i ? ", " : "", script);
		pmc_gnuplot_tic(script, chart->categories[i], PMC_CHART_NAME);
		fprintf(script, " %zu", i);
	}
	fputs(")\nset grid xtics\nset yzeroaxis lt 1 lc rgb '#555555'\nplot ", script);
	for (size_t s = 0; s < chart->n_series; s++) {
		fprintf(script, "%s$d%zu using 5:1:4:5:2:3 with boxxyerror lc rgb '#%06x'",
			s ? ", " : "", s, pmc_chart_colour(chart, s));
		pmc_chart_put_legend(script, &chart->series[s]);
	}
	for (size_t s = 0; s < chart->n_series; s++)
		fprintf(script,
			", $d%zu using 5:($7 > $6 ? $1 : -9):6:7 with xerrorbars pt -1 lc 'black' notitle",
			s);
	fputc('\n', script);
}
