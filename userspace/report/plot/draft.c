// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A figure in the making, which owns everything that its charts point to. */
#include <math.h>
#include <stdlib.h>

#include "lib/common/text.h"
#include "report/plot/draft.h"

struct pmc_chart *pmc_draft_chart(struct pmc_draft *draft, enum pmc_chart_kind kind,
				  const char *title)
{
	struct pmc_draft_chart *data;

	if (draft->n_charts == PMC_DRAFT_CHARTS) {
		draft->cut = true;
		return NULL;
	}
	data = &draft->data[draft->n_charts];
	snprintf(data->title, sizeof(data->title), "%s", title);
	draft->charts[draft->n_charts] = (struct pmc_chart){
		.kind = kind,
		.title = data->title,
		.categories = data->categories,
		.series = data->series,
	};
	return &draft->charts[draft->n_charts++];
}

bool pmc_draft_series(struct pmc_draft *draft, const char *name)
{
	struct pmc_draft_chart *data = &draft->data[draft->n_charts - 1];
	struct pmc_chart *chart = &draft->charts[draft->n_charts - 1];
	bool lines = chart->kind == PMC_CHART_LINES;
	size_t s = chart->n_series;

	if (s == PMC_DRAFT_SERIES) {
		draft->cut = true;
		return false;
	}
	snprintf(data->names[s], sizeof(data->names[s]), "%s", name ? name : "");
	data->series[s] = (struct pmc_chart_series){
		.name = name ? data->names[s] : NULL,
		.y = data->y[s],
		.margin = lines ? NULL : data->margins[s],
		.x = lines ? data->x[s] : NULL,
	};
	chart->n_series++;
	return true;
}

bool pmc_draft_bars(struct pmc_draft *draft, const char *name, const struct pmc_estimate *values)
{
	struct pmc_draft_chart *data = &draft->data[draft->n_charts - 1];
	struct pmc_chart *chart = &draft->charts[draft->n_charts - 1];
	bool estimated = false, derived = false, untrustworthy = false, overhead = false,
	     invalid = false;
	size_t i = chart->n_points;

	if (i == PMC_DRAFT_BARS) {
		draft->cut = true;
		return false;
	}
	for (size_t s = 0; s < chart->n_series; s++) {
		data->y[s][i] = values[s].value;
		data->margins[s][i] = pmc_estimate_margin(&values[s]);
		draft->has_margins |= data->margins[s][i] > 0;
		estimated |= values[s].status == PMC_ESTIMATED;
		derived |= values[s].status == PMC_DERIVED;
		invalid |= values[s].status == PMC_INVALID;
		overhead |= values[s].overhead > 0;
		untrustworthy |= values[s].untrustworthy;
	}
	snprintf(data->texts[i], sizeof(data->texts[i]), "%.200s%s%s%s%s%s%s", name,
		 estimated || derived || untrustworthy || overhead ? " " : "", estimated ? "~" : "",
		 derived ? "*" : "", untrustworthy ? "!" : "", overhead ? "+" : "",
		 invalid ? " (invalid)" : "");
	data->categories[chart->n_points++] = data->texts[i];
	draft->estimated |= estimated;
	draft->derived |= derived;
	draft->overhead |= overhead;
	draft->untrustworthy |= untrustworthy;
	return true;
}

void pmc_draft_drop_empty(struct pmc_draft *draft)
{
	const struct pmc_chart *chart = &draft->charts[draft->n_charts - 1];

	for (size_t s = 0; s < chart->n_series; s++) {
		const struct pmc_chart_series *series = &chart->series[s];

		for (size_t i = 0; i < (series->x ? series->n_points : chart->n_points); i++)
			if (isfinite(series->y[i]))
				return;
	}
	draft->n_charts--;
}

int pmc_draft_finish(struct pmc_draft *draft, const char *path, struct pmc_error *error)
{
	const struct {
		bool applies;
		const char *text;
	} notes[] = {
		{ draft->untrustworthy, "! untrustworthy: counts or passes disagree." },
		{ draft->estimated, "~ estimated." },
		{ draft->derived, "* derived." },
		{ draft->overhead, "+ over a tenth is overhead." },
		{ draft->has_margins, "Error bars: 95% intervals." },
		{ draft->subtracted, "Overhead subtracted." },
		{ draft->invalid_runs, "Invalid runs are left out." },
		{ draft->leading, "Only the leading parts." },
		{ draft->cut, "Not all fits." },
	};
	struct pmc_figure figure = { *draft->title ? draft->title : NULL, NULL, draft->emulated,
				     draft->charts, draft->n_charts };
	char note[PMC_DRAFT_TEXT] = "";
	int result;

	for (size_t i = 0; i < PMC_COUNT_OF(notes); i++)
		if (notes[i].applies)
			pmc_text_append(note, sizeof(note), "%s%s", *note ? "  " : "",
					notes[i].text);
	if (*note)
		figure.note = note;
	result = pmc_plot_figure(path, &figure, error);
	g_free(draft);
	return result;
}
