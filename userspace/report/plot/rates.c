// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The figure of records' rates and counts. */
#include <math.h>
#include <string.h>

#include "analysis/ranking.h"
#include "report/plot/kinds.h"
#include "report/plot/panel.h"

#define LEADING_OWNERS 10

/* After the sources of loads come the L1 misses whose source was not counted. */
enum {
	BEYOND_L1,
	BEYOND_L2,
	OTHER_MISSES,
	RESTS
};

static const char *const rest_names[RESTS] = { "beyond L1", "beyond L2", "other L1 misses" };

/* Whatever has rates of its own: a record, one of its core types, an owner or a region. */
struct subject {
	char name[PMC_DRAFT_TEXT];
	struct pmc_estimate *metrics; /* not measured, unless they are to be drawn */
	struct pmc_estimate rests[RESTS];
};

struct figure {
	struct pmc_draft *draft;
	const struct pmc_figure_options *options;
	const struct pmc_sample *all;
	struct subject subjects[PMC_DRAFT_BARS + 1]; /* one too many, so that the figure says so */
	size_t n;
};

static const struct pmc_estimate nothing = { NAN, PMC_NOT_MEASURED };

static const char *label_of(const struct figure *figure, size_t i)
{
	const struct pmc_sample *all = figure->all;

	return all->n > 1 ? pmc_figure_label(figure->options, all->records, all->n, i) : NULL;
}

/* The owners of the totals that are drawn, and the @key by which they lead. */
static GArray *leading_owners(struct pmc_draft *draft, const struct pmc_record *record,
			      struct pmc_sort_key *key)
{
	GArray *owners;

	pmc_sort_key_find(record, NULL, key);
	owners = pmc_rank_owners(record, &(struct pmc_scope){ .run = PMC_ALL }, key);
	if (draft->options->regions)
		return g_array_set_size(owners, 0);
	draft->leading |= owners->len > LEADING_OWNERS;
	return g_array_set_size(owners, MIN(owners->len, LEADING_OWNERS));
}

static void find_rest(struct subject *subject)
{
	const struct pmc_estimate *metrics = subject->metrics;
	struct pmc_estimate rest = metrics[PMC_L1_MISSES_PER_LOAD];
	unsigned int known = 0;

	for (enum pmc_metric_id id = PMC_SERVED_L2; id <= PMC_SERVED_MEMORY; id++) {
		if (!pmc_usable(metrics[id].status) || !pmc_usable(rest.status))
			continue;
		known |= 1U << (id - PMC_SERVED_L2);
		rest = (struct pmc_estimate){ rest.value - metrics[id].value, PMC_DERIVED,
					      rest.untrustworthy || metrics[id].untrustworthy };
	}
	if (known != 7 && rest.value >= 0)
		subject->rests[MIN(known, OTHER_MISSES)] = rest;
}

/* Returns whether any is left. */
static bool keep_chosen(const struct pmc_figure_options *options, struct subject *subject)
{
	bool any = false;

	for (size_t i = 0; i < RESTS; i++)
		subject->rests[i] = nothing;
	if (!options->metrics || pmc_choice_has(options->metrics, pmc_panel_of(PMC_SERVED_L1).word))
		find_rest(subject);
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++) {
		struct pmc_estimate *metric = &subject->metrics[id];

		if (metric->status != PMC_NOT_MEASURED && !pmc_metric_chosen(options, id))
			*metric = nothing;
		any |= metric->status != PMC_NOT_MEASURED;
	}
	return any;
}

static void add_subject(struct figure *figure, size_t r, const struct pmc_record_region *region,
			struct pmc_part part, struct pmc_count_group group)
{
	const struct pmc_record *record = figure->all->records[r];
	struct subject subject = { "" };

	subject.metrics = pmc_estimate_metrics(
		&(struct pmc_sample){ &record, 1, figure->all->subtract_overhead, .part = part },
		region, group, false);
	if (!keep_chosen(figure->options, &subject)) {
		g_free(subject.metrics);
		return;
	}
	pmc_draft_name(subject.name, label_of(figure, r));
	pmc_draft_name(subject.name, region ? region->name : NULL);
	if (part.kind)
		pmc_draft_name_owner(subject.name, pmc_record_owner(record, part), true);
	pmc_draft_name(subject.name, group.core_type);
	if (group.mode != PMC_MODE_ALL)
		pmc_draft_name(subject.name,
			       group.mode == PMC_MODE_USER ? "user mode" : "kernel mode");
	figure->subjects[figure->n++] = subject;
}

static void add_subjects(struct figure *figure, size_t r, const struct pmc_record_region *region,
			 struct pmc_part part)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n_groups = pmc_record_groups(figure->all->records[r], groups);

	for (size_t g = 0; g < n_groups && figure->n < G_N_ELEMENTS(figure->subjects); g++)
		add_subject(figure, r, region, part, groups[g]);
}

static void find_subjects(struct figure *figure, size_t r)
{
	const struct pmc_record *record = figure->all->records[r];
	struct pmc_sort_key key;
	g_autoptr(GArray) parts = leading_owners(figure->draft, record, &key);
	g_autoptr(GPtrArray) regions =
		pmc_rank_regions(record, &key, figure->all->subtract_overhead);

	if (!figure->options->regions)
		add_subjects(figure, r, NULL, (struct pmc_part){ PMC_WHOLE });
	for (guint i = 0; i < parts->len; i++)
		add_subjects(figure, r, NULL, g_array_index(parts, struct pmc_part, i));
	pmc_for_each(const struct pmc_record_region, region, regions)
		if (pmc_chosen(figure->options->regions, region->name))
			add_subjects(figure, r, region, pmc_region_lead(record, region));
}

/* One bar, or one series of them, in a panel. */
struct member {
	const char *name;
	size_t style;
	struct pmc_estimate value;
};

/* A level has the same colour in every chart. */
static size_t members_of(const struct pmc_panel *panel, const struct subject *subject,
			 struct member members[PMC_DRAFT_SERIES])
{
	static const size_t level_styles[] = { 1, 4, 2, 3, 5, 6 },
			    source_styles[] = { 1, 6, 4, 2, 3, 5 },
			    fill_styles[] = { 4, 2, 3, 6, 5 };
	const size_t *styles = panel->first == PMC_SERVED_L1 ? source_styles :
			       panel->first == PMC_FROM_L2   ? fill_styles :
							       level_styles;
	size_t n = 0;

	for (enum pmc_metric_id id = panel->first; id <= panel->last; id++) {
		for (size_t i = 0; id == PMC_SERVED_UNCLASSIFIED && i < RESTS; i++)
			members[n++] = (struct member){ rest_names[i], PMC_CHART_COLOURS + 1 + i,
							subject->rests[i] };
		members[n++] = (struct member){
			pmc_panel_member(id),
			styles[id - panel->first],
			subject->metrics[id],
		};
	}
	return n;
}

static void add_panel_of_one(struct figure *figure, const struct pmc_panel *panel)
{
	struct member members[PMC_DRAFT_SERIES];
	size_t n = members_of(panel, figure->subjects, members);

	pmc_panel_chart(figure->draft, panel, PMC_CHART_BARS);
	pmc_draft_series(figure->draft, NULL);
	for (size_t i = 0; i < n; i++)
		pmc_draft_bars(figure->draft, n > 1 ? members[i].name : "", &members[i].value);
	pmc_draft_end_chart(figure->draft);
}

static void add_panel_of_several(struct figure *figure, const struct pmc_panel *panel)
{
	struct member members[PMC_DRAFT_SERIES];
	struct pmc_estimate values[PMC_DRAFT_SERIES];
	size_t n = members_of(panel, figure->subjects, members);

	pmc_panel_chart(figure->draft, panel, panel->shares ? PMC_CHART_STACKED : PMC_CHART_BARS);
	for (size_t i = 0; i < n; i++)
		pmc_draft_series(figure->draft, n > 1 ? members[i].name : NULL)->style =
			members[i].style;
	for (const struct subject *subject = figure->subjects;
	     subject < figure->subjects + figure->n; subject++) {
		members_of(panel, subject, members);
		for (size_t i = 0; i < n; i++)
			values[i] = members[i].value;
		pmc_draft_bars(figure->draft, *subject->name ? subject->name : "everything",
			       values);
	}
	pmc_draft_end_chart(figure->draft);
}

/* Of a @region, it is the mean of a call. */
static void add_counts_of(struct figure *figure, size_t r, const struct pmc_record_region *region)
{
	const struct pmc_record *record = figure->all->records[r];
	struct pmc_sample sample = { &record, 1, figure->all->subtract_overhead };

	if (region)
		sample.part = pmc_region_lead(record, region);
	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct pmc_estimate estimate = pmc_estimate_count(&sample, region, count, region);
		char name[PMC_DRAFT_TEXT] = "";

		if (estimate.status == PMC_NOT_MEASURED ||
		    !pmc_event_chosen(figure->options, count->event) || figure->draft->cut)
			continue;
		pmc_draft_name(name, label_of(figure, r));
		pmc_draft_name(name, region ? region->name : NULL);
		if (sample.part.kind)
			pmc_draft_name_owner(name, pmc_record_owner(record, sample.part), true);
		pmc_draft_name(name, count->event);
		if (count->core_type && !strstr(count->event, count->core_type))
			pmc_draft_name(name, count->core_type);
		pmc_draft_bars(figure->draft, name, &estimate);
	}
}

static void add_counts(struct figure *figure)
{
	const GPtrArray *regions = figure->options->regions;
	bool was_cut = figure->draft->cut;

	figure->draft->cut = false;
	pmc_draft_chart(figure->draft, PMC_CHART_BARS, regions ? "Counts per call" : "Counts");
	pmc_draft_series(figure->draft, NULL);
	for (size_t r = 0; r < figure->all->n; r++) {
		if (!regions)
			add_counts_of(figure, r, NULL);
		pmc_for_each(const struct pmc_record_region, region,
			     figure->all->records[r]->regions)
			if (regions && pmc_chosen(regions, region->name))
				add_counts_of(figure, r, region);
	}
	pmc_draft_end_chart(figure->draft);
	figure->draft->cut |= was_cut;
}

static void add_owner_counts(struct pmc_draft *draft, const struct pmc_record *record,
			     const GArray *owners, const char *event)
{
	pmc_draft_chart(draft, PMC_CHART_BARS, event);
	pmc_draft_series(draft, NULL);
	for (guint i = 0; i < owners->len; i++) {
		struct pmc_sample sample = { &record, 1,
					     .part = g_array_index(owners, struct pmc_part, i) };

		pmc_for_each(const struct pmc_count, count, record->counts) {
			struct pmc_estimate estimate;
			char name[PMC_DRAFT_TEXT] = "";

			if (pmc_record_find_count(record, event, count->core_type) != count)
				continue;
			estimate = pmc_estimate_count(&sample, NULL, count, false);
			pmc_draft_name_owner(name, pmc_record_owner(record, sample.part), true);
			pmc_draft_name(name, count->core_type);
			pmc_draft_bars(draft, name, &estimate);
		}
	}
	pmc_draft_end_chart(draft);
}

/* What the leading owners counted of the chosen events, or else of the one that ranks them. */
static void add_owners(struct pmc_draft *draft, const struct pmc_record *record)
{
	g_autoptr(GHashTable) drawn = g_hash_table_new(g_str_hash, g_str_equal);
	struct pmc_sort_key key;
	g_autoptr(GArray) owners = leading_owners(draft, record, &key);

	pmc_for_each(const struct pmc_count, count, record->counts) {
		bool wanted =
			draft->options->metrics ?
				pmc_choice_has(draft->options->metrics, count->event) ||
					pmc_choice_has(draft->options->metrics, PMC_ALL_COUNTS) :
				!strcmp(count->event, key.event);

		if (wanted && g_hash_table_add(drawn, (void *)count->event))
			add_owner_counts(draft, record, owners, count->event);
	}
}

int pmc_plot_rates(const struct pmc_figure_options *options, const struct pmc_sample *all,
		   const char *title, struct pmc_error *error)
{
	struct pmc_draft *draft = pmc_draft_new(options);
	struct figure figure = { draft, options, all };

	pmc_draft_name(draft->title, title);
	pmc_draft_conditions(draft, all);
	for (size_t r = 0; r < all->n; r++)
		find_subjects(&figure, r);
	if (figure.n == 1 && *figure.subjects->name && !options->title)
		pmc_draft_name(draft->title, figure.subjects->name);
	for (enum pmc_metric_id id = 0; figure.n && id < pmc_metric_count();) {
		struct pmc_panel panel = pmc_panel_of(id);

		/* Whose rates they are must not be lost with the title. */
		if (figure.n > 1 || (options->title && *figure.subjects->name))
			add_panel_of_several(&figure, &panel);
		else
			add_panel_of_one(&figure, &panel);
		id = panel.last + 1;
	}
	if (!figure.n || options->metrics) {
		add_counts(&figure);
		if (all->n == 1)
			add_owners(draft, all->records[0]);
	}
	for (size_t r = 0; r < all->n && !options->regions; r++)
		pmc_draft_intervals(draft, all->records[r], label_of(&figure, r));
	for (size_t i = 0; i < figure.n; i++)
		g_free(figure.subjects[i].metrics);
	return pmc_draft_finish(draft, error);
}
