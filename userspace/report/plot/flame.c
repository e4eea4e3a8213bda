// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Flame graphs: each calling path is as wide as its own self count and those of the paths in it. */
#include "output/escape.h"
#include "output/number.h"
#include "record/path.h"
#include "report/plot/kinds.h"
#include "report/plot/chart.h"

#define MOST_GRAPHS 4
#define MOST_LEVELS 40
#define LEAST_CHARACTERS 5
#define GREY 0x666666

/* In pixels. */
#define LEVEL_HEIGHT 22
#define MARGIN 20
#define CHARACTER_WIDTH 8.2

struct frame {
	const struct pmc_path *path;
	struct frame *parent;
	unsigned int level;
	double width, left, filled; /* in counts; @filled by the frames on it */
	double hidden; /* the last of @filled: frames that are not drawn one by one */
};

struct graph {
	const GPtrArray *regions; /* the choice of them */
	GPtrArray *frames; /* that are drawn */
	struct frame ground; /* under the roots */
	const char *problem; /* why there are none */
	double total, pixels;
	unsigned int levels;
	char title[512], axis[128];
};

/* Light enough for black text. A region has one colour wherever it is. */
static unsigned int colour_of(const struct pmc_path *path)
{
	unsigned int hash = g_str_hash(path->region.name) * 2654435761U;

	return (235 + (hash >> 8) % 21) << 16 | (140 + (hash >> 24) % 85) << 8 |
	       (70 + (hash >> 16) % 60);
}

static void put_name(FILE *script, const struct graph *graph, const struct frame *frame)
{
	double share = frame->width / graph->total;
	size_t room = (size_t)fmax((share * graph->pixels - 6) / CHARACTER_WIDTH, 0);
	const char *name = frame->path->region.name;
	g_autofree char *full = g_strdup_printf("%s %s", name, PMC_PERCENT_TEXT(share));
	g_autofree char *shown = pmc_terminal_text(full);
	size_t length = (size_t)g_utf8_strlen(shown, -1);
	bool wide = false;

	for (const char *at = shown; *at; at = g_utf8_next_char(at))
		wide |= g_unichar_iswide(g_utf8_get_char(at));
	room /= wide ? 2 : 1;
	if (room < LEAST_CHARACTERS && room < strlen(name))
		return;
	fputs("set label ", script);
	pmc_gnuplot_text(script, length <= room ? full : name, room);
	fprintf(script, " at %g,%u.5 left offset 0.3,0 front font 'monospace'\n",
		100 * frame->left / graph->total, frame->level);
}

static void put_box(FILE *script, const struct graph *graph, double left, double width,
		    unsigned int level, unsigned int colour)
{
	double gap = fmin(graph->total / graph->pixels, width / 3);

	fprintf(script, "%g %g %u %u\n", 100 * left / graph->total,
		100 * (left + width - gap) / graph->total, level, colour);
}

/* Many narrow paths would otherwise pass for the self count of the one below them. */
static void put_hidden(FILE *script, const struct graph *graph, const struct frame *below,
		       unsigned int level)
{
	if (below->hidden)
		put_box(script, graph, below->left + below->filled - below->hidden, below->hidden,
			level, GREY);
}

static void put_graph(FILE *script, const struct pmc_chart *chart)
{
	const struct graph *graph = chart->data;

	pmc_chart_put_margins(script, chart, MARGIN, MARGIN);
	fprintf(script, "set xrange [0:100]\nset yrange [0:%u]\nunset ytics\nset border 1\n",
		MAX(graph->levels, 1));
	if (graph->problem) {
		fprintf(script, "unset xtics\nset label '%s' at 50,0.5 center\nplot NaN\n",
			graph->problem);
		return;
	}
	fputs("$frames << EOD\n-9 -9 0 0\n", script);
	put_hidden(script, graph, &graph->ground, 0);
	pmc_for_each(const struct frame, frame, graph->frames) {
		put_box(script, graph, frame->left, frame->width, frame->level,
			colour_of(frame->path));
		put_hidden(script, graph, frame, frame->level + 1);
	}
	fputs("EOD\n", script);
	pmc_for_each(const struct frame, frame, graph->frames)
		put_name(script, graph, frame);
	pmc_chart_put_setting(script, chart, "xlabel", graph->axis);
	fputs("set format x '%g%%'\n"
	      "plot $frames using 1:3:1:2:($3 + 0.03):($3 + 0.97):4 with boxxyerror lc rgb variable\n",
	      script);
}

static struct pmc_value value_of(const struct pmc_path *path, const struct pmc_count *count)
{
	return pmc_series_get(pmc_record_series(&path->region, count), PMC_OVERALL);
}

/* Clears *@net unless every path's overhead is known. Returns what stands in the way, or NULL. */
static const char *check_paths(const struct pmc_record *record, const struct pmc_count *count,
			       bool *net)
{
	bool measured = false, lacking = false;

	pmc_for_each(const struct pmc_path, path, record->paths) {
		struct pmc_value value = value_of(path, count);

		if (value.status == PMC_INVALID)
			return "invalid";
		measured |= pmc_usable(value.status);
		if (!pmc_usable(value.status) || !value.calls)
			continue;
		lacking |= !value.has_self;
		*net &= pmc_self_overhead_known(&value);
	}
	return measured && !lacking ? NULL : "not measured";
}

/* Level by level, and the widest first. */
static int compare_frames(const void *one, const void *other)
{
	const struct frame *a = *(struct frame *const *)one, *b = *(struct frame *const *)other;

	if (a->level != b->level)
		return a->level < b->level ? -1 : 1;
	return (a->width < b->width) - (a->width > b->width);
}

static void measure_frames(struct graph *graph, const struct pmc_record *record,
			   const struct pmc_count *count, bool net)
{
	g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);

	pmc_for_each(struct pmc_path, path, record->paths) {
		struct pmc_value value = value_of(path, count);
		struct frame *parent = g_hash_table_lookup(by_path, path->parent), *frame;

		/* A chosen region stands on the ground, with all that it called. */
		if (!pmc_chosen(graph->regions, path->region.name) && !parent)
			continue;
		frame = g_new0(struct frame, 1);
		frame->path = path;
		frame->parent = parent;
		frame->level = frame->parent ? frame->parent->level + 1 : 0;
		if (pmc_usable(value.status) && value.has_self)
			frame->width = (double)(net ? pmc_net_self(&value) : value.self);
		g_hash_table_insert(by_path, path, frame);
		g_ptr_array_add(graph->frames, frame);
	}
	for (guint i = graph->frames->len; i--;) {
		const struct frame *frame = graph->frames->pdata[i];

		*(frame->parent ? &frame->parent->width : &graph->total) += frame->width;
	}
}

/* Returns how many frames that have a width are too narrow or too deep, and so are dropped. */
static size_t place_frames(struct graph *graph)
{
	size_t dropped = 0;

	g_ptr_array_sort(graph->frames, compare_frames);
	pmc_for_each(struct frame, frame, graph->frames) {
		struct frame *below = frame->parent ?: &graph->ground;

		frame->left = below->left + below->filled;
		below->filled += frame->width;
	}
	for (guint i = graph->frames->len; i--;) {
		const struct frame *frame = graph->frames->pdata[i];

		if (frame->level < MOST_LEVELS && frame->width * graph->pixels >= graph->total) {
			graph->levels = MAX(graph->levels, frame->level + 1 + !!frame->hidden);
			continue;
		}
		(frame->parent ?: &graph->ground)->hidden += frame->width;
		dropped += frame->width > 0;
		g_ptr_array_remove_index_fast(graph->frames, i);
	}
	return dropped;
}

static size_t fill_graph(struct graph *graph, const struct pmc_figure_options *options,
			 const struct pmc_sample *sample, size_t r, const struct pmc_count *count)
{
	const struct pmc_record *record = sample->records[r];
	const char *label =
		sample->n > 1 ? pmc_figure_label(options, sample->records, sample->n, r) : NULL;
	bool typed = count->core_type && !strstr(count->event, count->core_type);
	bool net = sample->subtract_overhead;

	snprintf(graph->title, sizeof(graph->title), "%.200s%s%.200s%s%.40s", label ?: "",
		 label ? ": " : "", count->event, typed ? ", " : "", typed ? count->core_type : "");
	graph->regions = options->regions;
	graph->pixels = (options->width ?: PMC_WIDE_FIGURE) - 2 * MARGIN;
	graph->frames = g_ptr_array_new_with_free_func(g_free);
	graph->problem = check_paths(record, count, &net);
	measure_frames(graph, record, count, net);
	if (graph->problem)
		return 0;
	if (!graph->frames->len) {
		graph->problem = "none of these regions";
		return 0;
	}
	if (!graph->total) {
		graph->problem =
			net ? "every self count is 0, net of overhead" : "every self count is 0";
		return 0;
	}
	snprintf(graph->axis, sizeof(graph->axis), "share of %s%s",
		 PMC_COUNT_TEXT((uint64_t)fmin(graph->total, 1e19)),
		 net			   ? ", overhead subtracted" :
		 sample->subtract_overhead ? ", raw: the overhead is not known" :
					     "");
	return place_frames(graph);
}

/* The chosen events, or else the first, which a hybrid CPU counts once for each core type. */
static bool is_drawn(const GPtrArray *choice, const struct pmc_record *record,
		     const struct pmc_count *count)
{
	if (choice)
		return pmc_chosen(choice, count->event);
	return count ==
	       pmc_record_find_count(record, pmc_record_count(record, 0)->event, count->core_type);
}

int pmc_plot_flames(const struct pmc_sample *sample, struct pmc_figure *figure,
		    struct pmc_error *error)
{
	struct graph graphs[MOST_GRAPHS] = { 0 };
	struct pmc_chart charts[MOST_GRAPHS];
	size_t n = 0, dropped = 0;
	int result;

	for (size_t r = 0; r < sample->n; r++) {
		pmc_for_each(const struct pmc_count, count, sample->records[r]->counts) {
			struct graph *graph = &graphs[figure->n_charts];

			if (!is_drawn(figure->options->metrics, sample->records[r], count) ||
			    n++ >= MOST_GRAPHS)
				continue;
			dropped += fill_graph(graph, figure->options, sample, r, count);
			charts[figure->n_charts++] = (struct pmc_chart){
				.kind = PMC_CHART_OWN,
				.title = graph->title,
				.put = put_graph,
				.data = graph,
				.height = LEVEL_HEIGHT * MAX(graph->levels, 1),
			};
		}
	}
	pmc_figure_note(
		figure, "%s",
		"A region stands on the one that called it. Its uncovered part is its self count. Left to right is not time.");
	if (dropped)
		pmc_figure_note(figure, "Grey: %zu path%s under a pixel wide or over %d deep.",
				dropped, dropped == 1 ? "" : "s", MOST_LEVELS);
	if (n > MOST_GRAPHS)
		pmc_figure_note(figure, "Left out: the last %zu of %zu flame graphs.",
				n - MOST_GRAPHS, n);
	figure->charts = charts;
	figure->wide = true;
	result = pmc_plot_figure(figure, error);
	figure->charts = NULL;
	for (size_t i = 0; i < figure->n_charts; i++)
		g_ptr_array_unref(graphs[i].frames);
	return result;
}
