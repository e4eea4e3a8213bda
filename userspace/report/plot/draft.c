// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A figure in the making, which owns everything that its charts point to. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/common/text.h"
#include "report/plot/draft.h"

#define NOTE_SIZE 512

/* A mark is explained only if it is drawn. */
static const struct {
	char sign;
	const char *meaning;
} marks[] = {
	{ '!', "untrustworthy: counts or passes disagree" },
	{ '~', "estimated" },
	{ '*', "derived" },
	{ '+', "over a tenth is overhead" },
};

struct pmc_draft *pmc_draft_new(const struct pmc_figure_options *options)
{
	struct pmc_draft *draft = g_new0(struct pmc_draft, 1);

	draft->options = options;
	return draft;
}

void pmc_draft_name(char *name, const char *part)
{
	if (part)
		pmc_text_append(name, PMC_DRAFT_TEXT, "%s%s", *name ? ", " : "", part);
}

void pmc_draft_name_owner(char *name, const struct pmc_owner *owner, bool with_id)
{
	pmc_draft_name(name, owner->name ?: pmc_owner_kind_name(owner->kind));
	if (with_id && pmc_owner_has_id(owner) && owner->kind != PMC_OWNER_IS_CGROUP)
		pmc_text_append(name, PMC_DRAFT_TEXT, " (%llu)", (unsigned long long)owner->id);
}

void pmc_draft_conditions(struct pmc_draft *draft, const struct pmc_sample *sample)
{
	for (size_t i = 0; i < sample->n; i++) {
		draft->emulated |= sample->records[i]->machine.emulated == PMC_YES;
		draft->fills |= pmc_record_counts_fills(sample->records[i]);
		draft->invalid_runs |= sample->records[i]->n_invalid_runs > 0;
		draft->subtracted |= sample->subtract_overhead && sample->records[i]->regions->len;
	}
}

struct pmc_chart *pmc_draft_chart(struct pmc_draft *draft, enum pmc_chart_kind kind,
				  const char *title)
{
	struct pmc_draft_chart *data = &draft->data[draft->n_charts];

	snprintf(data->title, sizeof(data->title), "%s", title);
	draft->charts[draft->n_charts] = (struct pmc_chart){
		.kind = kind,
		.title = data->title,
		.categories = data->categories,
		.series = data->series,
	};
	return &draft->charts[draft->n_charts];
}

struct pmc_chart_series *pmc_draft_series(struct pmc_draft *draft, const char *name)
{
	struct pmc_draft_chart *data = &draft->data[draft->n_charts];
	struct pmc_chart *chart = &draft->charts[draft->n_charts];
	bool lines = chart->kind == PMC_CHART_LINES;
	size_t s = chart->n_series;

	if (s == PMC_DRAFT_SERIES) {
		draft->cut = true;
		return NULL;
	}
	snprintf(data->names[s], sizeof(data->names[s]), "%s", name ? name : "");
	data->series[s] = (struct pmc_chart_series){
		.name = name ? data->names[s] : NULL,
		.y = data->y[s],
		.margin = lines ? NULL : data->margins[s],
		.x = lines ? data->x[s] : NULL,
		.marks = lines ? NULL : data->marks[s],
		.style = s + 1,
	};
	return &data->series[chart->n_series++];
}

void pmc_draft_mark(struct pmc_draft *draft, const struct pmc_estimate *value, char *signs)
{
	const bool applies[G_N_ELEMENTS(marks)] = { value->untrustworthy,
						    value->status == PMC_ESTIMATED,
						    value->status == PMC_DERIVED,
						    value->overhead > 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(marks) && pmc_usable(value->status); i++) {
		if (!applies[i] || strchr(signs, marks[i].sign))
			continue;
		pmc_text_append(signs, PMC_MARKS_SIZE, "%c", marks[i].sign);
		draft->marked |= draft->n_charts < PMC_DRAFT_CHARTS ? 1U << i : 0;
	}
}

bool pmc_draft_bars(struct pmc_draft *draft, const char *name, const struct pmc_estimate *values)
{
	struct pmc_draft_chart *data = &draft->data[draft->n_charts];
	struct pmc_chart *chart = &draft->charts[draft->n_charts];
	bool stacked = chart->kind == PMC_CHART_STACKED, any = false, invalid = false;
	char signs[PMC_MARKS_SIZE] = "";
	size_t i = chart->n_points;

	for (size_t s = 0; s < chart->n_series; s++)
		any |= values[s].status != PMC_NOT_MEASURED;
	draft->cut |= any && i == PMC_DRAFT_BARS;
	if (!any || i == PMC_DRAFT_BARS)
		return false;
	for (size_t s = 0; s < chart->n_series; s++) {
		data->y[s][i] = pmc_usable(values[s].status) ? values[s].value : NAN;
		data->margins[s][i] = pmc_estimate_margin(&values[s]);
		invalid |= values[s].status == PMC_INVALID;
		g_strlcpy(data->marks[s][i], values[s].status == PMC_INVALID ? "invalid" : "",
			  PMC_MARKS_SIZE);
		pmc_draft_mark(draft, &values[s], stacked ? signs : data->marks[s][i]);
	}
	snprintf(data->texts[i], sizeof(data->texts[i]), "%.200s%s%s%s", name, *signs ? " " : "",
		 signs, stacked && invalid ? " (invalid)" : "");
	data->categories[chart->n_points++] = data->texts[i];
	return true;
}

/* Counts the points that have a value, or say why they are invalid. */
static size_t points_in(const struct pmc_chart *chart, const struct pmc_chart_series *series)
{
	size_t n = 0;

	for (size_t i = 0; i < (series->x ? series->n_points : chart->n_points); i++)
		n += isfinite(series->y[i]) || (series->marks && *series->marks[i]);
	return n;
}

/* Hatching is for when the colours have run out. */
static void take_free_colours(struct pmc_chart_series *series, size_t n)
{
	unsigned int taken = 0;

	for (size_t s = 0; s < n; s++)
		taken |= 1U << (series[s].style - 1);
	for (size_t s = 0; s < n; s++) {
		size_t vacant = (size_t)__builtin_ctz(~taken);

		if (series[s].style > PMC_CHART_COLOURS && vacant < PMC_CHART_COLOURS) {
			series[s].style = vacant + 1;
			taken |= 1U << vacant;
		}
	}
}

void pmc_draft_end_chart(struct pmc_draft *draft)
{
	struct pmc_chart_series *series = draft->data[draft->n_charts].series;
	struct pmc_chart *chart = &draft->charts[draft->n_charts];
	size_t kept = 0;

	for (size_t s = 0; s < chart->n_series; s++)
		if (points_in(chart, &series[s]))
			series[kept++] = series[s];
	chart->n_series = kept;
	if (kept && draft->n_charts == PMC_DRAFT_CHARTS)
		draft->cut = true;
	if (!kept || draft->n_charts == PMC_DRAFT_CHARTS)
		return;
	draft->n_charts++;
	if (chart->kind == PMC_CHART_STACKED)
		take_free_colours(series, kept);
	for (size_t s = 0; s < kept; s++) {
		draft->holes |= chart->kind == PMC_CHART_BARS &&
				points_in(chart, &series[s]) < chart->n_points;
		for (size_t i = 0; series[s].margin && i < chart->n_points; i++)
			draft->has_margins |= series[s].margin[i] > 0;
	}
}

int pmc_draft_finish(struct pmc_draft *draft, struct pmc_error *error)
{
	const struct {
		bool applies;
		const char *text;
	} notes[] = {
		{ draft->holes, PMC_NO_VALUE "\u00a0no value." },
		{ draft->has_margins, "Error bars: 95% intervals." },
		{ draft->subtracted, "Overhead subtracted." },
		{ draft->invalid_runs, "Invalid runs are left out." },
		{ draft->leading, "Only the leading parts." },
		{ draft->fills,
		  "AMD's rates are of lines filled, and not comparable with Intel's." },
		{ draft->cut, "Not all fits." },
	};
	char note[NOTE_SIZE] = "";
	struct pmc_figure figure = { draft->options,  draft->title,  note,
				     draft->emulated, draft->charts, draft->n_charts };
	int result;

	/* The space does not break, so that a mark stays with its meaning. */
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		if (draft->marked & 1U << i)
			pmc_text_append(note, sizeof(note), "%c\u00a0%s.  ", marks[i].sign,
					marks[i].meaning);
	for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
		if (notes[i].applies)
			pmc_text_append(note, sizeof(note), "%s  ", notes[i].text);
	g_strchomp(note);
	result = pmc_plot_figure(&figure, error);
	g_free(draft);
	return result;
}
