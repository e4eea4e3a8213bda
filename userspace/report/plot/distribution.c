// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* How an event's counts were spread over a region's calls: a histogram, and its tail beside it. */
#include "analysis/pooled.h"
#include "output/number.h"
#include "report/plot/kinds.h"
#include "report/plot/chart.h"

#define MOST_ROWS 8
#define MOST_CURVES 6
/* In pixels. */
#define HEIGHT 170
#define HISTOGRAM_MARGIN 36
#define TAIL_MARGIN 100
#define RIGHT_MARGIN 16
#define TIC_DISTANCE 36

static const struct {
	const char *name;
	unsigned int per_mille;
} marks[] = { { "p50", 500 }, { "p90", 900 }, { "p99", 990 }, { "p99.9", 999 } };

/* An event in a region, as the first record that has it names them. */
struct subject {
	const struct pmc_record_region *region;
	const struct pmc_count *count;
	uint64_t sum;
};

/* A curve for each record, so that it keeps its colour; one without bins is not drawn. */
struct row {
	struct pmc_pooled curves[MOST_CURVES];
	struct pmc_chart_series series[MOST_CURVES];
	char names[MOST_CURVES][256], title[512], axis[256];
};

/* The axis is logarithmic but has a 0. A bin reaches half a count beyond its ends. */
static double place(double count)
{
	return log2(count + 1);
}

static struct pmc_bin bin_at(const struct pmc_pooled *curve, guint i)
{
	return g_array_index(curve->bins, struct pmc_bin, i);
}

/* Moves *@i past one bin, net of overhead, or past all those that then start at 0. */
static struct pmc_bin next_bin(const struct pmc_pooled *curve, guint *i)
{
	struct pmc_bin bin = bin_at(curve, (*i)++);

	for (; *i < curve->bins->len && bin_at(curve, *i).low <= curve->overhead; ++*i) {
		bin.high = bin_at(curve, *i).high;
		bin.calls += bin_at(curve, *i).calls;
	}
	return (struct pmc_bin){ pmc_pooled_net(curve, bin.low), pmc_pooled_net(curve, bin.high),
				 bin.calls };
}

static double calls_of(const struct pmc_pooled *curve)
{
	double calls = 0;

	for (guint i = 0; curve->bins && i < curve->bins->len; i++)
		calls += (double)bin_at(curve, i).calls;
	return calls;
}

/* @left is the margin, and @room what the percentiles' labels need on the right, in pixels. */
static void put_count_axis(FILE *script, const struct pmc_chart *chart, double left, double room)
{
	static const double steps[] = { 1, 1.5, 2, 3, 5, 7 };
	const struct row *row = chart->data;
	struct pmc_range x = { INFINITY, 0 };
	double graph = chart->width - left - RIGHT_MARGIN, span, octave, last = 0;

	for (const struct pmc_pooled *curve = row->curves; curve < row->curves + chart->n_series;
	     curve++) {
		for (guint i = 0; curve->bins && i < curve->bins->len;) {
			struct pmc_bin bin = next_bin(curve, &i);

			pmc_range_widen(&x, place((double)bin.low - 0.5));
			pmc_range_widen(&x, place((double)bin.high + 0.5));
		}
	}
	span = fmax(x.high - x.low, 2);
	x.low = fmax((x.low + x.high - span) / 2, -1) - span * 0.04;
	x.high = x.low + span * 1.08 * graph / (graph - fmin(room, graph / 2));
	octave = graph / (x.high - x.low);
	pmc_chart_put_margins(script, chart, left, RIGHT_MARGIN);
	pmc_chart_put_setting(script, chart, "xlabel", row->axis);
	fprintf(script, "set xrange [%g:%g]\nset xtics ('0' 0", x.low, x.high);
	for (int power = 0; power < 20; power++) {
		for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
			double count = steps[i] * pow(10, power);
			bool fine = steps[i] != 1 && steps[i] != 2 && steps[i] != 5;
			char text[48];

			if (count != floor(count) || (fine && octave < 2.2 * TIC_DISTANCE) ||
			    (i && octave < TIC_DISTANCE) ||
			    (place(count) - last) * octave < TIC_DISTANCE * 0.8)
				continue;
			last = place(count);
			pmc_chart_format(text, sizeof(text), chart, count);
			fprintf(script, ", '%s' %g", text, last);
		}
	}
	fputs(")\nset grid xtics\n", script);
}

static void put_curves(FILE *script, const struct pmc_chart *chart, const char *style)
{
	fputs("plot NaN notitle", script);
	for (size_t s = 0; s < chart->n_series; s++) {
		if (!((const struct row *)chart->data)->curves[s].bins)
			continue;
		fprintf(script, ", \\\n     $d%zu using 1:2 with %s", s, style);
		pmc_chart_put_line_style(script, chart, s);
		pmc_chart_put_legend(script, chart, s);
	}
	fputc('\n', script);
}

/* Bins differ in width, so it is a bar's area that stands for its calls. Returns the tallest. */
static double put_bars(FILE *script, const struct pmc_pooled *curve, size_t s)
{
	double calls = calls_of(curve), tallest = 0, end = -1;

	fprintf(script, "$d%zu << EOD\n", s);
	for (guint i = 0; i < curve->bins->len;) {
		struct pmc_bin bin = next_bin(curve, &i);
		double left = place((double)bin.low - 0.5), right = place((double)bin.high + 0.5);
		double height = (double)bin.calls / calls / fmax(right - left, 1e-6);

		if (!tallest || left > end)
			fprintf(script, "%.9g 0\n%.9g 0\n", end, left);
		fprintf(script, "%.9g %g\n%.9g %g\n", left, height, right, height);
		end = right;
		tallest = fmax(tallest, height);
	}
	fprintf(script, "%.9g 0\nEOD\n", end);
	return tallest;
}

/* Each line is shorter than the one before, so that none crosses a label. Returns the widest. */
static double put_marks(FILE *script, const struct pmc_pooled *curve)
{
	double widest = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
		uint64_t value = pmc_pooled_percentile(curve, marks[i].per_mille).value;
		double x = place((double)value), y = 0.95 - 0.1 * (double)i;

		fprintf(script, "set arrow from %.9g, graph 0 to %.9g, graph %g %s\n", x, x, y,
			"nohead dt 3 lc rgb '#333333' front");
		fprintf(script, "set label '%s: %s' at %.9g, graph %g left offset 0.5,0 front\n",
			marks[i].name, PMC_COUNT_TEXT(value), x, y);
		widest = pmc_text_width("p99.9: ") + pmc_text_width(PMC_COUNT_TEXT(value));
	}
	return widest;
}

static void put_histogram(FILE *script, const struct pmc_chart *chart)
{
	const struct row *row = chart->data;
	bool alone = chart->n_series == 1;
	double tallest = 0;

	for (size_t s = 0; s < chart->n_series; s++)
		if (row->curves[s].bins)
			tallest = fmax(tallest, put_bars(script, &row->curves[s], s));
	put_count_axis(script, chart, HISTOGRAM_MARGIN, alone ? put_marks(script, row->curves) : 0);
	fprintf(script, "set yrange [0:%g]\nunset ytics\nset ylabel 'area: share of calls'\n",
		tallest * (alone ? 1.7 : 1.05));
	fprintf(script, "set style fill transparent solid %g noborder\n", alone ? 0.8 : 0.55);
	/* The colours of more than two areas would mix into one. */
	put_curves(script, chart, chart->n_series > 2 ? "lines" : "filledcurves y=0");
}

/* It steps down in the middle of each bin, where the percentiles are taken. */
static void put_steps(FILE *script, const struct pmc_chart *chart, size_t s, double bottom)
{
	const struct pmc_pooled *curve = &((const struct row *)chart->data)->curves[s];
	double calls = calls_of(curve), left = calls;

	fprintf(script, "$d%zu << EOD\n-9 1\n", s);
	for (guint i = 0; i < curve->bins->len; i++) {
		struct pmc_bin bin = bin_at(curve, i);
		uint64_t middle = bin.low + (bin.high - bin.low) / 2;
		double x;

		if (!curve->total.range_unknown)
			middle = CLAMP(middle, curve->total.min, curve->total.max);
		x = place((double)pmc_pooled_net(curve, middle));
		fprintf(script, "%.9g %g\n", x, fmax(left / calls, bottom));
		left -= (double)bin.calls;
		fprintf(script, "%.9g %g\n", x, fmax(left / calls, bottom));
	}
	fputs("EOD\n", script);
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		fprintf(script, "set label '' at %.9g,%g front point pt 7 ps 0.7 lc rgb '#%06x'\n",
			place((double)pmc_pooled_percentile(curve, marks[i].per_mille).value),
			1 - marks[i].per_mille / 1000.0, pmc_chart_colour(chart, s));
}

static void put_tail(FILE *script, const struct pmc_chart *chart)
{
	const struct row *row = chart->data;
	double most = 1000;

	for (size_t s = 0; s < chart->n_series; s++)
		most = fmax(most, calls_of(&row->curves[s]));
	for (size_t s = 0; s < chart->n_series; s++)
		if (row->curves[s].bins)
			put_steps(script, chart, s, 0.5 / most);
	put_count_axis(script, chart, TAIL_MARGIN, 0);
	fprintf(script, "set logscale y\nset yrange [%g:1.2]\nset ytics (", 0.5 / most);
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		fprintf(script, "%s'%s' %g", i ? ", " : "", marks[i].name,
			1 - marks[i].per_mille / 1000.0);
	for (int power = 4; power <= log10(most); power++) {
		char text[48];

		pmc_chart_format(text, sizeof(text), chart, pow(10, power));
		fprintf(script, ", '1 in %s' %g", text, pow(10, -power));
	}
	fputs(")\nset grid ytics\nset ylabel 'calls that counted more'\n", script);
	put_curves(script, chart, "lines");
}

/* By event, and then from the region that counted most. */
static int compare_subjects(const void *one, const void *other)
{
	const struct subject *a = one, *b = other;

	if (a->count->index != b->count->index)
		return a->count->index < b->count->index ? -1 : 1;
	return (a->sum < b->sum) - (a->sum > b->sum);
}

static bool has_bins(const struct pmc_sample *sample, size_t i, const struct subject *subject)
{
	g_autoptr(GArray) bins = pmc_pool_calls(&(struct pmc_sample){ &sample->records[i], 1 },
						subject->region, subject->count)
					 .bins;

	return bins;
}

static void find_subjects(GArray *subjects, const struct pmc_figure_options *options,
			  const struct pmc_sample *sample, size_t r)
{
	pmc_for_each(const struct pmc_record_region, region, sample->records[r]->regions) {
		pmc_for_each(const struct pmc_count, count, sample->records[r]->counts) {
			struct subject subject = { region, count };
			size_t first = 0;

			while (first <= r && !has_bins(sample, first, &subject))
				first++;
			if (first != r || !pmc_chosen(options->regions, region->name) ||
			    !pmc_chosen(options->metrics, count->event))
				continue;
			subject.sum =
				pmc_series_get(pmc_record_series(region, count), PMC_OVERALL).count;
			g_array_append_val(subjects, subject);
		}
	}
}

static void name_subject(char *name, size_t size, const struct subject *subject)
{
	const struct pmc_count *count = subject->count;
	bool typed = count->core_type && !strstr(count->event, count->core_type);

	snprintf(name, size, "%.200s: %.200s%s%.40s", subject->region->name, count->event,
		 typed ? ", " : "", typed ? count->core_type : "");
}

static void fill_row(struct row *row, const struct pmc_figure_options *options,
		     const struct pmc_sample *sample, size_t n, const struct subject *subject)
{
	name_subject(row->title, sizeof(row->title), subject);
	snprintf(row->axis, sizeof(row->axis), "%s in one call (logarithmic)",
		 strcmp(subject->count->event, "duration_time") ? "count" : "nanoseconds");
	for (size_t s = 0; s < n; s++) {
		struct pmc_sample one = { &sample->records[s], 1, sample->subtract_overhead };
		const char *label =
			sample->n > 1 ? pmc_figure_label(options, sample->records, n, s) : NULL;
		struct pmc_pooled *curve = &row->curves[s];

		*curve = pmc_pool_calls(&one, subject->region, subject->count);
		snprintf(row->names[s], sizeof(row->names[s]), "%.200s%s%s call%s%s", label ?: "",
			 label ? ": " : "", PMC_COUNT_TEXT((uint64_t)calls_of(curve)),
			 calls_of(curve) == 1 ? "" : "s",
			 sample->subtract_overhead && !curve->net ? " (raw)" : "");
		row->series[s].name = curve->bins ? row->names[s] : NULL;
	}
}

static void note_left_out(struct pmc_figure *figure, const GArray *subjects)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (guint i = MOST_ROWS; i < subjects->len; i++) {
		char name[512] = "\u2026";
		bool full = names->len > 70;

		if (!full)
			name_subject(name, sizeof(name),
				     &g_array_index(subjects, struct subject, i));
		g_string_append_printf(names, "%s%s", names->len ? "; " : "", name);
		if (full)
			break;
	}
	if (names->len)
		pmc_figure_note(figure, "Left out: %u of %u histograms (%s).",
				subjects->len - MOST_ROWS, subjects->len, names->str);
}

int pmc_plot_distributions(const struct pmc_sample *sample, struct pmc_figure *figure,
			   struct pmc_error *error)
{
	g_autoptr(GArray) subjects = g_array_new(false, false, sizeof(struct subject));
	g_autofree struct row *rows = g_new0(struct row, MOST_ROWS);
	struct pmc_chart charts[2 * MOST_ROWS];
	size_t n = MIN(sample->n, MOST_CURVES);
	int result;

	for (size_t r = 0; r < n; r++)
		find_subjects(subjects, figure->options, sample, r);
	g_array_sort(subjects, compare_subjects);
	for (guint i = 0; i < MIN(subjects->len, MOST_ROWS); i++) {
		fill_row(&rows[i], figure->options, sample, n,
			 &g_array_index(subjects, struct subject, i));
		for (int tail = 0; tail < 2; tail++)
			charts[figure->n_charts++] = (struct pmc_chart){
				.kind = PMC_CHART_OWN,
				.title = rows[i].title,
				.series = rows[i].series,
				.n_series = n,
				.put = tail ? put_tail : put_histogram,
				.data = &rows[i],
				.height = HEIGHT,
			};
	}
	pmc_figure_note(figure, "Percentiles are within 1/16 of the raw count.%s",
			sample->subtract_overhead ?
				"  Overhead subtracted, except where a curve says (raw)." :
				"");
	note_left_out(figure, subjects);
	if (n < sample->n)
		pmc_figure_note(figure, "Left out: the last %zu of %zu records.", sample->n - n,
				sample->n);
	figure->charts = charts;
	result = pmc_plot_figure(figure, error);
	figure->charts = NULL;
	for (size_t i = 0; i < MOST_ROWS; i++)
		for (size_t s = 0; s < n; s++)
			g_clear_pointer(&rows[i].curves[s].bins, g_array_unref);
	return result;
}
