// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which metrics a figure draws, and which of them share a chart. */
#include "report/plot/panel.h"

static const struct pmc_panel shared[] = {
	{ "rates", "Miss rates", "misses / (hits + misses)", PMC_L1_MISS_RATE, PMC_L3_MISS_RATE },
	{ NULL, "MPKI", "misses per 1,000 instructions", PMC_L1_MPKI, PMC_L3_MPKI },
	{ "served", "Where loads were served", "share of all loads", PMC_SERVED_L1,
	  PMC_SERVED_UNCLASSIFIED, true },
	{ "from", "Where lines came from", "share of lines filled", PMC_FROM_L2, PMC_FROM_ELSEWHERE,
	  true },
};

/* It comes from -M or --metric. */
static bool is_added(size_t id)
{
	return id >= PMC_STANDARD_METRICS && id < pmc_metric_count();
}

static bool is_added_share(size_t id)
{
	return is_added(id) && pmc_metric_is_fraction(id);
}

/* Shares that follow each other, as those of a group do, have one axis while the colours last. */
static struct pmc_panel shares_around(enum pmc_metric_id id)
{
	struct pmc_panel panel = { NULL, "Metrics", NULL, id, id };

	while (is_added_share(panel.first - 1))
		panel.first--;
	panel.first = id - (id - panel.first) % PMC_CHART_COLOURS;
	while (is_added_share(panel.last + 1) && panel.last + 1 < panel.first + PMC_CHART_COLOURS)
		panel.last++;
	return panel;
}

struct pmc_panel pmc_panel_of(enum pmc_metric_id id)
{
	for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
		if (id >= shared[i].first && id <= shared[i].last)
			return shared[i];
	if (is_added_share(id) && shares_around(id).first != shares_around(id).last)
		return shares_around(id);
	return (struct pmc_panel){ NULL, pmc_formula(id)->title, pmc_formula(id)->meaning, id, id };
}

struct pmc_chart *pmc_panel_chart(struct pmc_draft *draft, const struct pmc_panel *panel,
				  enum pmc_chart_kind kind)
{
	struct pmc_chart *chart = pmc_draft_chart(draft, kind, panel->title);

	chart->y_label = panel->axis;
	chart->y_percent = pmc_metric_is_fraction(panel->first);
	return chart;
}

const char *pmc_panel_member(enum pmc_metric_id id)
{
	pmc_for_each_level(level, pmc_scheme(false))
		if (id == level->rate || id == level->mpki)
			return level->name;
	return pmc_panel_of(id).shares ? pmc_formula(id)->meaning : pmc_formula(id)->title;
}

bool pmc_metric_is_named(const struct pmc_figure_options *options, enum pmc_metric_id id)
{
	const char *word = pmc_panel_of(id).word;

	return pmc_choice_has(options->metrics, pmc_formula(id)->key) ||
	       (word && pmc_choice_has(options->metrics, word));
}

/* Both are asked, since each may have a pattern of its own. */
static bool either_chosen(const GPtrArray *choice, const char *name, const char *word)
{
	bool by_word = word && pmc_chosen(choice, word);

	return pmc_chosen(choice, name) || by_word;
}

bool pmc_metric_chosen(const struct pmc_figure_options *options, enum pmc_metric_id id)
{
	const char *word = pmc_panel_of(id).word;

	if (!options->metrics)
		return word || is_added(id);
	return either_chosen(options->metrics, pmc_formula(id)->key, word);
}

bool pmc_event_chosen(const struct pmc_figure_options *options, const char *event)
{
	return either_chosen(options->metrics, event, PMC_ALL_COUNTS);
}
