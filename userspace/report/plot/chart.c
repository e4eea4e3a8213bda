// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Laying a figure's charts out, as one gnuplot script. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "lib/common/text.h"
#include "report/plot/chart.h"

/* In pixels. */
#define CHART_WIDTH 560
#define BARS_WIDTH 440 /* without their names */
#define AXIS_HEIGHT 68
#define TITLE_HEIGHT 36
#define NOTE_HEIGHT 22
#define LINE_HEIGHT 20

#define PIXELS_PER_CHARACTER 8

/* Okabe and Ito's colours, which the colour-blind can tell apart. */
static const unsigned int colours[PMC_CHART_COLOURS] = { 0x0072b2, 0x56b4e9, 0x009e73, 0xe69f00,
							 0xd55e00, 0x999999, 0xcc79a7, 0x000000 };

/* A few series skip the light blue; as L1, L2 and L3 they then match a chart of all sources. */
unsigned int pmc_chart_colour(const struct pmc_chart *chart, size_t series)
{
	static const size_t apart[] = { 0, 2, 3, 4 };

	if (chart->n_series == 2)
		return colours[series ? 3 : 0];
	if (chart->n_series <= PMC_COUNT_OF(apart))
		return colours[apart[series]];
	return colours[series % PMC_CHART_COLOURS];
}

double pmc_chart_margin(const struct pmc_chart_series *series, size_t i)
{
	return series->margin && isfinite(series->margin[i]) ? series->margin[i] : 0;
}

void pmc_chart_format(char *buffer, size_t size, const struct pmc_chart *chart, double value)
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

static size_t legend_rows(const struct pmc_chart *chart)
{
	size_t named = 0, longest = 0, columns;

	for (size_t s = 0; s < chart->n_series; s++) {
		const char *name = chart->series[s].name;

		named += name != NULL;
		if (name && strnlen(name, PMC_CHART_NAME) > longest)
			longest = strnlen(name, PMC_CHART_NAME);
	}
	columns = CHART_WIDTH / PIXELS_PER_CHARACTER / (longest + 9);
	return (named + columns - 1) / columns;
}

static int width_of(const struct pmc_figure *figure)
{
	size_t width = CHART_WIDTH;

	if (figure->wide)
		return PMC_WIDE_FIGURE;
	for (const struct pmc_chart *chart = figure->charts;
	     chart < figure->charts + figure->n_charts; chart++) {
		for (size_t i = 0; chart->kind != PMC_CHART_LINES && i < chart->n_points; i++) {
			const char *name = chart->categories[i] ? chart->categories[i] : "";
			size_t needed =
				BARS_WIDTH + PIXELS_PER_CHARACTER * strnlen(name, PMC_CHART_NAME);

			width = needed > width ? needed : width;
		}
	}
	return (int)(figure->n_charts > 1 ? 2 * width : width + CHART_WIDTH / 2);
}

static int height_of(const struct pmc_chart *chart)
{
	size_t per_category = chart->kind == PMC_CHART_BARS ? 16 * chart->n_series + 14 : 30;
	size_t body = chart->kind == PMC_CHART_LINES ? 260 : per_category * chart->n_points;

	body = chart->kind == PMC_CHART_OWN ? chart->height : MAX(body, 120);
	return (int)(110 + body + LINE_HEIGHT * legend_rows(chart));
}

void pmc_chart_put_setting(FILE *script, const char *setting, const char *text)
{
	if (!text)
		return;
	fprintf(script, "set %s ", setting);
	pmc_gnuplot_text(script, text, 64);
	fputc('\n', script);
}

void pmc_chart_put_legend(FILE *script, const struct pmc_chart_series *series)
{
	fputs(" title ", script);
	pmc_gnuplot_text(script, series->name, PMC_CHART_NAME);
}

static int row_height(const struct pmc_figure *figure, size_t first)
{
	int left = height_of(&figure->charts[first]);
	bool paired = !figure->wide && first + 1 < figure->n_charts;
	int right = paired ? height_of(&figure->charts[first + 1]) : 0;

	return left > right ? left : right;
}

static guint more_notes(const struct pmc_figure *figure)
{
	return figure->notes ? figure->notes->len : 0;
}

static void put_note(FILE *script, const char *note, size_t most, guint lines_below, int height)
{
	fputs("set label ", script);
	pmc_gnuplot_text(script, note, most + most / 8);
	fprintf(script, " at screen 0.5, screen %g center textcolor rgb '#555555'\n",
		NOTE_HEIGHT * (0.6 + lines_below) / height);
}

/* The title and the notes, drawn with the first chart. */
static void put_captions(FILE *script, const struct pmc_figure *figure, int width, int height)
{
	size_t most = (size_t)width / PIXELS_PER_CHARACTER;

	fputs("set label ", script);
	pmc_gnuplot_text(script, figure->title, most - 10);
	fprintf(script, " at screen 0.5, screen %g center\n", 1 - TITLE_HEIGHT / 2.0 / height);
	put_note(script, figure->note, most, figure->emulated + more_notes(figure), height);
	for (guint i = 0; i < more_notes(figure); i++)
		put_note(script, figure->notes->pdata[i], most,
			 figure->emulated + more_notes(figure) - 1 - i, height);
	if (figure->emulated)
		fprintf(script,
			"set label '%s' at screen 0.5, screen %g center textcolor rgb '#b03a00'\n",
			"Emulated: these counts come from a model, not from hardware.",
			NOTE_HEIGHT * 0.6 / height);
}

/* gnuplot would centre it under the axes, and cut it off. @foot is in pixels from the bottom. */
static void place_legend(FILE *script, const struct pmc_chart *chart, double x, int foot,
			 int height)
{
	size_t rows = legend_rows(chart);
	double top = foot + (double)rows * LINE_HEIGHT;

	fprintf(script, "set bmargin at screen %g\n", (top + AXIS_HEIGHT) / height);
	if (rows)
		fprintf(script, "set key at screen %g, screen %g center top maxrows %zu %s\n", x,
			top / height, rows, "Left reverse samplen 1.2 width 1");
	else
		fputs("unset key\n", script);
}

static void put_chart(FILE *script, const struct pmc_chart *chart)
{
	fputs("set border 3 lc rgb '#555555'\nset tics nomirror out scale 0.5,0\n"
	      "set grid back lt 1 lc rgb '#e4e4e4'\nset grid noxtics noytics\n"
	      "set style fill solid 1 noborder\nset rmargin 4\n",
	      script);
	pmc_chart_put_setting(script, "title", chart->title);
	if (chart->kind == PMC_CHART_OWN)
		chart->put(script, chart);
	else if (chart->kind == PMC_CHART_LINES)
		pmc_chart_put_lines(script, chart);
	else
		pmc_chart_put_bars(script, chart);
}

static bool is_empty(const struct pmc_chart *chart)
{
	if (chart->kind == PMC_CHART_OWN)
		return false;
	return !chart->n_series || (chart->kind != PMC_CHART_LINES && !chart->n_points);
}

int pmc_plot_figure(const char *path, const struct pmc_figure *figure, struct pmc_error *error)
{
	size_t columns = figure->wide ? 1 : 2;
	int width = width_of(figure);
	int top = figure->title ? TITLE_HEIGHT : 0, height = top, result = 0;
	FILE *script;

	for (size_t i = 0; i < figure->n_charts; i++)
		if (is_empty(&figure->charts[i]))
			result = -ENODATA;
	if (result || !figure->n_charts)
		return pmc_fail(error, -ENODATA, "there is nothing to plot");
	for (size_t i = 0; i < figure->n_charts; i += columns)
		height += row_height(figure, i);
	height += NOTE_HEIGHT *
			  ((figure->note != NULL) + (int)more_notes(figure) + figure->emulated) +
		  4;
	script = pmc_gnuplot_begin(path, width, height, &result, error);
	if (!script)
		return result;
	fputs("set multiplot\n", script);
	put_captions(script, figure, width, height);
	for (size_t i = 0; i < figure->n_charts; i++) {
		bool right = i % columns,
		     alone = figure->wide || (!right && i + 1 == figure->n_charts);
		int row = row_height(figure, i - right);

		top += right ? 0 : row;
		fprintf(script, "set origin %g,%g\nset size %g,%g\n", right ? 0.5 : 0,
			1 - (double)top / height, alone ? 1 : 0.5, (double)row / height);
		place_legend(script, &figure->charts[i],
			     alone ? 0.5 :
			     right ? 0.75 :
				     0.25,
			     height - top, height);
		put_chart(script, &figure->charts[i]);
		fputs("reset\n", script);
	}
	fputs("unset multiplot\n", script);
	return pmc_gnuplot_finish(script, path, error);
}
