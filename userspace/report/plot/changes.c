// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The figure of a comparison: each input's rates, and how its counts differ from the first's. */
#include <math.h>

#include "analysis/compare.h"
#include "report/plot/panel.h"

struct figure {
	struct pmc_draft *draft;
	GPtrArray *rows; /* of pmc_compared_row */
	size_t n; /* comparisons that are drawn */
	const char *names[PMC_DRAFT_SERIES];
};

static const struct pmc_estimate nothing = { NAN, PMC_NOT_MEASURED };

static void name_change(const struct pmc_change *change, bool alone, char name[PMC_DRAFT_TEXT])
{
	char own[PMC_DRAFT_TEXT];

	name[0] = '\0';
	pmc_draft_name(name, change->region ? change->region->name : NULL);
	if (change->owner)
		pmc_draft_name_owner(name, change->owner, false);
	if (change->all_callers)
		pmc_draft_name(name, "all callers");
	if (change->kind != PMC_CHANGE_METRIC) {
		pmc_change_name(change, own, sizeof(own));
		pmc_draft_name(name, own);
		return;
	}
	pmc_draft_name(name, alone ? NULL : pmc_panel_member(change->metric));
	pmc_draft_name(name, change->per ? "per call" : NULL);
	pmc_draft_name(name, *pmc_group_name(own, &change->group) ? own : NULL);
}

static bool is_drawn(const struct pmc_figure_options *options, const struct pmc_change *change)
{
	if (options->regions &&
	    !(change->region && pmc_chosen(options->regions, change->region->name)))
		return false;
	if (change->kind != PMC_CHANGE_METRIC)
		return pmc_event_chosen(options, change->event ?: "calls");
	/* Six shares for each input would drown the rest. */
	if (!options->metrics && pmc_panel_of(change->metric).shares)
		return false;
	return pmc_metric_chosen(options, change->metric);
}

static void add_panel(struct figure *figure, const struct pmc_panel *panel)
{
	struct pmc_draft *draft = figure->draft;
	char name[PMC_DRAFT_TEXT];

	pmc_panel_chart(draft, panel, PMC_CHART_BARS);
	for (size_t i = 0; i <= figure->n; i++)
		pmc_draft_series(draft, figure->names[i]);
	pmc_for_each(const struct pmc_compared_row, row, figure->rows) {
		const struct pmc_change *first = row->first;
		struct pmc_estimate values[PMC_DRAFT_SERIES] = { first->before };

		if (first->kind != PMC_CHANGE_METRIC || first->metric < panel->first ||
		    first->metric > panel->last || !is_drawn(draft->options, first))
			continue;
		for (size_t i = 0; i < figure->n; i++)
			values[i + 1] = row->changes[i] ? row->changes[i]->after : nothing;
		name_change(first, panel->first == panel->last, name);
		pmc_draft_bars(draft, name, values);
	}
	pmc_draft_end_chart(draft);
}

static struct pmc_estimate relative_of(const struct pmc_change *change)
{
	enum pmc_status status;

	if (!change)
		return nothing;
	status = MAX(change->before.status, change->after.status);
	if (change->before.status == PMC_INVALID || change->after.status == PMC_INVALID)
		return (struct pmc_estimate){ NAN, PMC_INVALID };
	return isnan(change->relative) ? nothing :
					 (struct pmc_estimate){ change->relative, status };
}

static void add_count_changes(struct figure *figure, bool percentiles)
{
	struct pmc_draft *draft = figure->draft;
	struct pmc_draft_chart *data = &draft->data[draft->n_charts];
	struct pmc_chart *chart = pmc_draft_chart(
		draft, PMC_CHART_BARS, percentiles ? "Percentiles that moved" : "Change in counts");
	char name[PMC_DRAFT_TEXT];

	snprintf(data->axis, sizeof(data->axis), "change from %s", figure->names[0]);
	chart->y_label = data->axis;
	chart->y_percent = true;
	chart->y_least = -1;
	for (size_t i = 0; i < figure->n; i++)
		pmc_draft_series(draft, figure->names[i + 1])->style = i + 2;
	pmc_for_each(const struct pmc_compared_row, row, figure->rows) {
		struct pmc_estimate values[PMC_DRAFT_SERIES];

		if (row->first->kind == PMC_CHANGE_METRIC ||
		    pmc_change_is_percentile(row->first) != percentiles ||
		    !is_drawn(draft->options, row->first))
			continue;
		for (size_t i = 0; i < figure->n; i++)
			values[i] = relative_of(row->changes[i]);
		name_change(row->first, false, name);
		if (!pmc_draft_bars(draft, name, values))
			continue;
		for (size_t i = 0; i < figure->n; i++) {
			const struct pmc_change *change = row->changes[i];

			if (pmc_usable(values[i].status))
				data->margins[i][chart->n_points - 1] =
					(change->high - change->difference) / change->before.value;
		}
	}
	pmc_draft_end_chart(draft);
}

int pmc_plot_comparison(const struct pmc_figure_options *options,
			const struct pmc_comparison *comparisons, size_t n, struct pmc_error *error)
{
	struct figure figure = { pmc_draft_new(options), .n = MIN(n, PMC_DRAFT_SERIES - 1) };
	g_autoptr(GPtrArray) rows = pmc_compared_rows(comparisons, figure.n);
	const struct pmc_record *records[PMC_DRAFT_SERIES] = { comparisons->before.records[0] };

	figure.rows = rows;
	figure.draft->cut = figure.n < n;
	pmc_draft_conditions(figure.draft, &comparisons->before);
	for (size_t i = 0; i < figure.n; i++) {
		records[i + 1] = comparisons[i].after.records[0];
		figure.draft->leading |= comparisons[i].minor_parts > 0;
		pmc_draft_conditions(figure.draft, &comparisons[i].after);
	}
	for (size_t i = 0; i <= figure.n; i++)
		figure.names[i] = pmc_figure_label(options, records, figure.n + 1, i) ?:
					  i					      ? "after" :
											"before";
	for (enum pmc_metric_id id = 0; id < pmc_metric_count();) {
		struct pmc_panel panel = pmc_panel_of(id);

		add_panel(&figure, &panel);
		id = panel.last + 1;
	}
	add_count_changes(&figure, false);
	add_count_changes(&figure, true);
	return pmc_draft_finish(figure.draft, error);
}
