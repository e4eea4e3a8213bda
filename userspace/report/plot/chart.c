// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Laying a figure's charts out, as one gnuplot script. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "output/escape.h"
#include "report/plot/chart.h"

/* In pixels. */
#define CHART_WIDTH 560
#define BARS_WIDTH 440 /* without their names */
#define LEAST_PAIRED_WIDTH 780
#define LINES_HEIGHT 240
#define AXIS_HEIGHT 50
#define LEGEND_SAMPLE 56 /* with the gaps around an entry */
#define GAP 8

/* A height that the user gives may squeeze the charts' bodies to this share. */
#define LEAST_STRETCH 0.8
#define LEAST_LINES_STRETCH 0.4
#define MOST_GROWTH 2 /* of a body, to match its neighbour's */
#define MOST_TITLE_LINES 3

#define EMULATED "Emulated counts: from a model, not hardware."

struct caption {
	GPtrArray *lines;
	unsigned int colour;
};

struct layout {
	const struct pmc_figure *figure;
	size_t columns;
	double width, height, stretch;
	struct caption title, notes, emulated;
};

/* Their lightness is in even steps, so that they differ in grey and to the colour-blind too. */
static const unsigned int colours[PMC_CHART_COLOURS] = { 0x0072b2, 0xeeaa33, 0x8f1d3f,
							 0x3aa383, 0x2b1a4f, 0xcfe3f2 };

size_t pmc_chart_style(const struct pmc_chart *chart, size_t series)
{
	return chart->series[series].style ? chart->series[series].style - 1 : series;
}

/* The last is too pale for a line or for hatching. */
unsigned int pmc_chart_colour(const struct pmc_chart *chart, size_t series)
{
	size_t style = pmc_chart_style(chart, series);
	bool bars = chart->kind == PMC_CHART_BARS || chart->kind == PMC_CHART_STACKED;

	return colours[bars && style < PMC_CHART_COLOURS ? style : style % (PMC_CHART_COLOURS - 1)];
}

void pmc_chart_put_line_style(FILE *script, const struct pmc_chart *chart, size_t series)
{
	static const char *const dashes[] = { "solid", "(7,3)", "(2,2)", "(7,3,2,3)" };
	size_t style = pmc_chart_style(chart, series);

	fprintf(script, " lw 1.8 dt %s lc rgb '#%06x'", dashes[style / 2 % G_N_ELEMENTS(dashes)],
		pmc_chart_colour(chart, series));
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
	for (; fabs(value) >= 999.5 && prefix + 1 < G_N_ELEMENTS(prefixes); prefix++)
		value /= 1000;
	snprintf(buffer, size, "%.3g%s", value, prefixes[prefix]);
}

double pmc_text_width(const char *text)
{
	g_autofree char *shown = pmc_terminal_text(text);
	double characters = 0;

	for (const char *at = shown; *at; at = g_utf8_next_char(at)) {
		gunichar point = g_utf8_get_char(at);

		if (g_unichar_iswide(point) || (point < 0x80 && strchr("%@MWmw", (int)point)))
			characters += 1.7;
		else if (point < 0x80 && strchr(" .,:;!'()/-fijlrt", (int)point))
			characters += 0.62;
		else
			characters += g_unichar_isupper(point) ? 1.2 : 1.07;
	}
	return characters * PMC_CHARACTER_WIDTH;
}

size_t pmc_text_fitting(const char *text, double room)
{
	g_autofree char *shown = pmc_terminal_text(text);
	double width = pmc_text_width(text), length = (double)g_utf8_strlen(shown, -1);

	return (size_t)fmax(width <= room ? length : length * room / width - 1, 3);
}

/* Breaks @text between words. The last of @most lines takes all that remains. */
static void wrap(struct caption *caption, const char *text, double room, guint most)
{
	g_auto(GStrv) words = g_strsplit(text ?: "", " ", -1);
	g_autoptr(GString) line = g_string_new(NULL);
	double taken = 0;

	for (char **word = words; *word; word++) {
		double width = pmc_text_width(*word) + pmc_text_width(" ");

		if (line->len && **word && taken + width > room && caption->lines->len + 1 < most) {
			g_ptr_array_add(caption->lines, g_strchomp(g_strdup(line->str)));
			g_string_truncate(line, 0);
			taken = 0;
		}
		g_string_append_printf(line, "%s%s", line->len ? " " : "", *word);
		taken += width;
	}
	if (line->len)
		g_ptr_array_add(caption->lines, g_strdup(line->str));
}

static double legend_room(const struct pmc_chart *chart)
{
	return fmin(chart->width - LEGEND_SAMPLE, PMC_CHART_NAME * PMC_CHARACTER_WIDTH);
}

static size_t legend_rows(const struct pmc_chart *chart)
{
	size_t named = 0, columns;
	double widest = 0;

	/* gnuplot makes every entry as wide as the longest, and goes by its characters. */
	for (size_t s = 0; s < chart->n_series; s++) {
		const char *name = chart->series[s].name;

		named += name != NULL;
		if (name)
			widest = fmax(widest, (double)pmc_text_fitting(name, legend_room(chart)) *
						      (PMC_CHARACTER_WIDTH + 1.2));
	}
	columns = (size_t)fmax(chart->width / (widest + LEGEND_SAMPLE), 1);
	return (named + columns - 1) / columns;
}

static bool has_bars(const struct pmc_chart *chart)
{
	return chart->kind == PMC_CHART_BARS || chart->kind == PMC_CHART_STACKED;
}

static double natural_width(const struct pmc_figure *figure)
{
	double width = CHART_WIDTH;

	if (figure->wide)
		return PMC_WIDE_FIGURE;
	for (size_t i = 0; i < figure->n_charts; i++)
		if (has_bars(&figure->charts[i]))
			width = fmax(width, BARS_WIDTH + pmc_bar_names_width(&figure->charts[i]));
	return round(figure->n_charts > 1 ? 2 * width : width + CHART_WIDTH / 4.0);
}

/* Chart @i with its place in its row, which the last may have to itself. */
static struct pmc_chart placed(const struct layout *layout, size_t i)
{
	struct pmc_chart chart = layout->figure->charts[i];
	bool alone = !(i % layout->columns) && i + 1 == layout->figure->n_charts;

	chart.figure_width = layout->width;
	chart.width = alone ? layout->width : layout->width / (double)layout->columns;
	chart.left = chart.width * (double)(i % layout->columns);
	return chart;
}

/* From top to bottom; only the body stretches. */
struct row {
	double head, body, foot;
};

static double body_of(const struct pmc_chart *chart)
{
	if (has_bars(chart))
		return pmc_bars_height(chart);
	return chart->height ? (double)chart->height : fmin(LINES_HEIGHT, chart->width * 0.45);
}

static struct row row_at(const struct layout *layout, size_t first)
{
	struct row row = { 0 };

	for (size_t i = first; i < MIN(first + layout->columns, layout->figure->n_charts); i++) {
		struct pmc_chart chart = placed(layout, i);

		row.head = fmax(row.head, GAP + PMC_LINE_HEIGHT * ((chart.title ? 1.3 : 0) +
								   !!chart.n_marks));
		row.body = fmax(row.body, body_of(&chart));
		row.foot = fmax(row.foot,
				AXIS_HEIGHT + PMC_LINE_HEIGHT * (double)legend_rows(&chart) + GAP);
	}
	return row;
}

static double caption_height(const struct caption *caption)
{
	return PMC_LINE_HEIGHT * caption->lines->len;
}

static double top_of_charts(const struct layout *layout)
{
	return layout->title.lines->len ? caption_height(&layout->title) + GAP : 0;
}

static int find_height(struct layout *layout, struct pmc_error *error)
{
	const struct pmc_figure *figure = layout->figure;
	double fixed = top_of_charts(layout) + caption_height(&layout->notes) +
		       caption_height(&layout->emulated) + GAP / 2.0;
	double bodies = 0, least = LEAST_LINES_STRETCH;

	for (size_t i = 0; i < figure->n_charts; i += layout->columns) {
		struct row row = row_at(layout, i);

		fixed += row.head + row.foot;
		bodies += row.body;
	}
	for (size_t i = 0; i < figure->n_charts; i++)
		if (figure->charts[i].kind != PMC_CHART_LINES)
			least = LEAST_STRETCH;
	layout->height = figure->options->height ?: round(fixed + bodies);
	layout->stretch = (layout->height - fixed) / bodies;
	if (layout->stretch >= least)
		return 0;
	pmc_error_set(error, "the figure needs a height of %.1fin to be legible",
		      ceil(10 * (fixed + least * bodies) / PMC_PIXELS_PER_INCH) / 10);
	pmc_error_fix(error, "give --size only a width, or draw less with --plot-metrics");
	return -ERANGE;
}

static void lay_out(struct layout *layout)
{
	const struct pmc_figure *figure = layout->figure;
	double room;

	layout->width = figure->options->width ?: natural_width(figure);
	layout->columns = figure->wide || layout->width < LEAST_PAIRED_WIDTH ? 1 : 2;
	room = layout->width - GAP;
	wrap(&layout->title, figure->options->title ?: figure->title, room,
	     figure->options->title ? G_MAXUINT : MOST_TITLE_LINES);
	wrap(&layout->notes, figure->note, room, G_MAXUINT);
	for (guint i = 0; figure->notes && i < figure->notes->len; i++)
		wrap(&layout->notes, figure->notes->pdata[i], room, G_MAXUINT);
	wrap(&layout->emulated, figure->emulated ? EMULATED : NULL, room, G_MAXUINT);
}

void pmc_chart_put_setting(FILE *script, const struct pmc_chart *chart, const char *setting,
			   const char *text)
{
	if (!text)
		return;
	fprintf(script, "set %s ", setting);
	pmc_gnuplot_text(script, text, pmc_text_fitting(text, chart->width * 0.8));
	fputc('\n', script);
}

void pmc_chart_put_margins(FILE *script, const struct pmc_chart *chart, double left, double right)
{
	fprintf(script, "set lmargin at screen %g\nset rmargin at screen %g\n",
		(chart->left + left) / chart->figure_width,
		(chart->left + chart->width - right) / chart->figure_width);
}

void pmc_chart_put_legend(FILE *script, const struct pmc_chart *chart, size_t series)
{
	const char *name = chart->series[series].name;

	fputs(" title ", script);
	pmc_gnuplot_text(script, name, pmc_text_fitting(name, legend_room(chart)));
}

/* @y is the top of the line, in pixels from that of the figure. */
static void put_centred(FILE *script, const struct layout *layout, const char *text, double left,
			double width, double y, unsigned int colour)
{
	fputs("set label ", script);
	pmc_gnuplot_text(script, text, pmc_text_fitting(text, width - GAP));
	fprintf(script, " at screen %g, screen %g center textcolor rgb '#%06x'\n",
		(left + width / 2) / layout->width,
		1 - (y + PMC_LINE_HEIGHT / 2.0) / layout->height, colour);
}

static void put_caption(FILE *script, const struct layout *layout, const struct caption *caption,
			double y)
{
	for (guint i = 0; i < caption->lines->len; i++)
		put_centred(script, layout, caption->lines->pdata[i], 0, layout->width,
			    y + PMC_LINE_HEIGHT * i, caption->colour);
}

static void put_chart(FILE *script, const struct layout *layout, const struct pmc_chart *chart,
		      struct row row, double top)
{
	double bottom =
		top + row.head + fmin(row.body, MOST_GROWTH * body_of(chart)) * layout->stretch;
	size_t rows = legend_rows(chart);

	if (chart->title)
		put_centred(script, layout, chart->title, chart->left, chart->width, top + GAP, 0);
	fprintf(script, "set tmargin at screen %g\nset bmargin at screen %g\n",
		1 - (top + row.head) / layout->height, 1 - bottom / layout->height);
	/* gnuplot would centre the legend under the axes, and cut it off. */
	if (rows)
		fprintf(script, "set key at screen %g, screen %g center top maxrows %zu %s\n",
			(chart->left + chart->width / 2) / layout->width,
			1 - (bottom + AXIS_HEIGHT) / layout->height, rows,
			"Left reverse samplen 2");
	else
		fputs("unset key\n", script);
	fputs("set border 3 lc rgb '#555555'\nset tics nomirror out scale 0.5,0\n"
	      "set grid back lt 1 lc rgb '#e4e4e4'\nset grid noxtics noytics\n"
	      "set style fill solid 1 noborder\nset xtics offset 0,0.2\nset xlabel offset 0,0.6\n",
	      script);
	if (chart->kind == PMC_CHART_OWN)
		chart->put(script, chart);
	else if (chart->kind == PMC_CHART_LINES)
		pmc_chart_put_lines(script, chart);
	else
		pmc_chart_put_bars(script, chart);
	fputs("reset\n", script);
}

static void put_figure(FILE *script, const struct layout *layout)
{
	double top = top_of_charts(layout);
	double foot = layout->height - GAP / 2.0 - caption_height(&layout->emulated);

	fputs("set multiplot\n", script);
	put_caption(script, layout, &layout->title, GAP / 2.0);
	put_caption(script, layout, &layout->notes, foot - caption_height(&layout->notes));
	put_caption(script, layout, &layout->emulated, foot);
	for (size_t first = 0; first < layout->figure->n_charts; first += layout->columns) {
		struct row row = row_at(layout, first);

		for (size_t i = first; i < MIN(first + layout->columns, layout->figure->n_charts);
		     i++) {
			struct pmc_chart chart = placed(layout, i);

			fprintf(script, "\n# Chart %zu\n", i + 1);
			put_chart(script, layout, &chart, row, top);
		}
		top += row.head + row.body * layout->stretch + row.foot;
	}
	fputs("unset multiplot\n", script);
}

static bool is_empty(const struct pmc_figure *figure)
{
	for (const struct pmc_chart *chart = figure->charts;
	     chart < figure->charts + figure->n_charts; chart++)
		if (chart->kind != PMC_CHART_OWN &&
		    (!chart->n_series || (has_bars(chart) && !chart->n_points)))
			return true;
	return !figure->n_charts;
}

int pmc_plot_figure(const struct pmc_figure *figure, struct pmc_error *error)
{
	const struct pmc_figure_options *options = figure->options;
	g_autoptr(GPtrArray) title = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) emulated = g_ptr_array_new_with_free_func(g_free);
	struct layout layout = { figure, .title = { title }, .notes = { notes, 0x555555 },
				 .emulated = { emulated, 0xb03a00 } };
	int result = pmc_check_choices(options, error);
	FILE *script;

	if (result)
		return result;
	if (is_empty(figure))
		return pmc_fail(error, -ENODATA, "there is nothing to plot");
	lay_out(&layout);
	result = find_height(&layout, error);
	if (result)
		return result;
	script = pmc_gnuplot_begin(options->path, layout.width, layout.height, options->width > 0,
				   &result, error);
	if (!script)
		return result;
	put_figure(script, &layout);
	return pmc_gnuplot_finish(script, options->path, error);
}
