// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The figures of records and of comparisons. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/common/text.h"
#include "analysis/compare.h"
#include "analysis/ranking.h"
#include "record/histogram.h"
#include "report/plot/calls.h"
#include "report/plot/draft.h"

#define RATE_AXIS "misses / (hits + misses) at that level"
#define LEADING_OWNERS 10

/* In the order of PMC_SERVED_L1 and those after it. */
static const char *const sources[] = { "L1", "fill buffer", "L2", "L3", "memory", "unclassified" };

/* Whatever has miss rates of its own: a record, one of its core types, an owner or a region. */
struct subject {
	char name[PMC_DRAFT_TEXT];
	struct pmc_estimate rates[PMC_LEVELS], served[PMC_COUNT_OF(sources)];
};

struct subjects {
	struct subject items[PMC_DRAFT_BARS + 1]; /* one too many, so that the figure says so */
	size_t n;
	bool subtract_overhead;
};

static void add_part(char *name, const char *part)
{
	if (part)
		pmc_text_append(name, PMC_DRAFT_TEXT, "%s%s", *name ? ", " : "", part);
}

static const char *label_of(const struct pmc_record *record)
{
	const char *slash = record->label ? strrchr(record->label, '/') : NULL;

	return slash ? slash + 1 : record->label;
}

static void add_owner(char *name, const struct pmc_owner *owner, bool with_id)
{
	add_part(name, owner->name ?: pmc_owner_kind_name(owner->kind));
	if (with_id && pmc_owner_has_id(owner) && owner->kind != PMC_OWNER_IS_CGROUP)
		pmc_text_append(name, PMC_DRAFT_TEXT, " (%llu)", (unsigned long long)owner->id);
}

/* The owners of the totals that are drawn, and the @key by which they lead. */
static GArray *leading_owners(struct pmc_draft *draft, const struct pmc_record *record,
			      struct pmc_sort_key *key)
{
	GArray *owners;

	pmc_sort_key_find(record, NULL, key);
	owners = pmc_rank_owners(record, &(struct pmc_scope){ .run = PMC_ALL }, key);
	draft->leading |= owners->len > LEADING_OWNERS;
	return g_array_set_size(owners, MIN(owners->len, LEADING_OWNERS));
}

static void add_subject(struct subjects *subjects, const struct pmc_record *record,
			const struct pmc_record_region *region, struct pmc_part part,
			struct pmc_count_group group, const char *label)
{
	struct subject *subject = &subjects->items[subjects->n];
	g_autofree struct pmc_estimate *metrics = NULL;
	bool measured = false;

	if (subjects->n == PMC_COUNT_OF(subjects->items))
		return;
	metrics = pmc_estimate_metrics(
		&(struct pmc_sample){ &record, 1, subjects->subtract_overhead, .part = part },
		region, group, false);
	for (size_t i = 0; i < PMC_LEVELS; i++) {
		subject->rates[i] = metrics[pmc_levels[i].rate];
		measured |= pmc_usable(subject->rates[i].status);
	}
	memcpy(subject->served, &metrics[PMC_SERVED_L1], sizeof(subject->served));
	subject->name[0] = '\0';
	add_part(subject->name, label);
	add_part(subject->name, region ? region->name : NULL);
	if (part.kind)
		add_owner(subject->name, pmc_record_owner(record, part), true);
	add_part(subject->name, group.core_type);
	if (group.mode != PMC_MODE_ALL)
		add_part(subject->name, group.mode == PMC_MODE_USER ? "user mode" : "kernel mode");
	subjects->n += measured;
}

static void find_subjects(struct pmc_draft *draft, struct subjects *subjects,
			  const struct pmc_record *record, bool labelled)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n_groups = pmc_record_groups(record, groups);
	const char *label = labelled ? label_of(record) : NULL;
	struct pmc_sort_key key;
	g_autoptr(GArray) parts = leading_owners(draft, record, &key);
	g_autoptr(GPtrArray) regions = pmc_rank_regions(record, &key, subjects->subtract_overhead);

	g_array_prepend_vals(parts, &(struct pmc_part){ PMC_WHOLE }, 1);
	for (guint i = 0; i < parts->len; i++)
		for (size_t g = 0; g < n_groups; g++)
			add_subject(subjects, record, NULL,
				    g_array_index(parts, struct pmc_part, i), groups[g], label);
	pmc_for_each(const struct pmc_record_region, region, regions)
		for (size_t g = 0; g < n_groups; g++)
			add_subject(subjects, record, region, pmc_region_lead(record, region),
				    groups[g], label);
}

static void begin_percent(struct pmc_draft *draft, enum pmc_chart_kind kind, const char *title,
			  const char *axis)
{
	struct pmc_chart *chart = pmc_draft_chart(draft, kind, title);

	chart->y_label = axis;
	chart->y_percent = true;
}

static void add_one(struct pmc_draft *draft, const struct subject *subject)
{
	add_part(draft->title, *subject->name ? subject->name : NULL);
	begin_percent(draft, PMC_CHART_BARS, "Miss rates", RATE_AXIS);
	pmc_draft_series(draft, NULL);
	for (size_t i = 0; i < PMC_LEVELS; i++)
		pmc_draft_bars(draft, pmc_levels[i].name, &subject->rates[i]);
	begin_percent(draft, PMC_CHART_BARS, "Where loads were served", "share of all loads");
	pmc_draft_series(draft, NULL);
	for (size_t i = 0; i < PMC_COUNT_OF(sources); i++)
		pmc_draft_bars(draft, sources[i], &subject->served[i]);
	pmc_draft_drop_empty(draft);
}

static const char *name_of(const struct subject *subject)
{
	return *subject->name ? subject->name : "everything";
}

static void add_several(struct pmc_draft *draft, const struct subjects *subjects)
{
	begin_percent(draft, PMC_CHART_BARS, "Miss rates", RATE_AXIS);
	for (size_t i = 0; i < PMC_LEVELS; i++)
		pmc_draft_series(draft, pmc_levels[i].name);
	for (size_t i = 0; i < subjects->n; i++)
		pmc_draft_bars(draft, name_of(&subjects->items[i]), subjects->items[i].rates);
	begin_percent(draft, PMC_CHART_STACKED, "Where loads were served", "share of all loads");
	for (size_t i = 0; i < PMC_COUNT_OF(sources); i++)
		pmc_draft_series(draft, sources[i]);
	for (size_t i = 0; i < subjects->n; i++)
		pmc_draft_bars(draft, name_of(&subjects->items[i]), subjects->items[i].served);
	pmc_draft_drop_empty(draft);
}

static void add_counts(struct pmc_draft *draft, const struct pmc_sample *all)
{
	pmc_draft_chart(draft, PMC_CHART_BARS, "Counts");
	pmc_draft_series(draft, NULL);
	for (size_t r = 0; r < all->n && !draft->cut; r++) {
		const struct pmc_record *record = all->records[r];

		for (size_t i = 0; i < record->counts->len && !draft->cut; i++) {
			const struct pmc_count *count = pmc_record_count(record, i);
			struct pmc_estimate estimate = pmc_estimate_count(
				&(struct pmc_sample){ &record, 1 }, NULL, count, false);
			char name[PMC_DRAFT_TEXT] = "";

			add_part(name, all->n > 1 ? label_of(record) : NULL);
			add_part(name, count->event);
			if (count->core_type && !strstr(count->event, count->core_type))
				add_part(name, count->core_type);
			pmc_draft_bars(draft, name, &estimate);
		}
	}
}

/* For want of rates: what the leading owners counted of the event that they are ranked by. */
static void add_owner_counts(struct pmc_draft *draft, const struct pmc_record *record)
{
	struct pmc_sort_key key;
	g_autoptr(GArray) owners = leading_owners(draft, record, &key);

	pmc_draft_chart(draft, PMC_CHART_BARS, key.event);
	pmc_draft_series(draft, NULL);
	for (guint i = 0; i < owners->len; i++) {
		struct pmc_sample sample = { &record, 1,
					     .part = g_array_index(owners, struct pmc_part, i) };

		pmc_for_each(const struct pmc_count, count, record->counts) {
			struct pmc_estimate estimate;
			char name[PMC_DRAFT_TEXT] = "";

			if (pmc_record_find_count(record, key.event, count->core_type) != count)
				continue;
			estimate = pmc_estimate_count(&sample, NULL, count, false);
			add_owner(name, pmc_record_owner(record, sample.part), true);
			add_part(name, count->core_type);
			pmc_draft_bars(draft, name, &estimate);
		}
	}
	pmc_draft_drop_empty(draft);
}

static const char *title_of(const struct pmc_record *record)
{
	return record->command ? record->command :
	       record->target  ? record->target :
				 label_of(record);
}

static void note_conditions(struct pmc_draft *draft, const struct pmc_sample *sample)
{
	for (size_t i = 0; i < sample->n; i++) {
		draft->invalid_runs |= sample->records[i]->n_invalid_runs > 0;
		draft->subtracted |= sample->subtract_overhead && sample->records[i]->regions->len;
	}
}

static int plot_all(const char *path, const struct pmc_sample *all, struct pmc_error *error)
{
	g_autofree struct subjects *subjects = g_new0(struct subjects, 1);
	struct pmc_draft *draft = g_new0(struct pmc_draft, 1);

	subjects->subtract_overhead = all->subtract_overhead;
	if (all->n == 1)
		add_part(draft->title, title_of(all->records[0]));
	for (size_t i = 0; i < all->n; i++) {
		find_subjects(draft, subjects, all->records[i], all->n > 1);
		draft->emulated |= all->records[i]->machine.emulated == PMC_YES;
	}
	note_conditions(draft, all);
	if (subjects->n == 1)
		add_one(draft, &subjects->items[0]);
	else if (subjects->n)
		add_several(draft, subjects);
	else
		add_counts(draft, all);
	if (!subjects->n && all->n == 1)
		add_owner_counts(draft, all->records[0]);
	for (size_t i = 0; i < all->n; i++)
		pmc_draft_intervals(draft, all->records[i],
				    all->n > 1 ? label_of(all->records[i]) : NULL);
	return pmc_draft_finish(draft, path, error);
}

static bool allows(const struct pmc_record *record, enum pmc_figure_kind kind)
{
	if (kind == PMC_FIGURE_FLAME)
		return record->paths->len && record->counts->len;
	pmc_for_each(const struct pmc_record_region, region, record->regions)
		pmc_for_each(const struct pmc_count, count, record->counts)
			if (pmc_record_histogram(region, count))
				return true;
	return false;
}

static bool any_allows(const struct pmc_sample *all, enum pmc_figure_kind kind)
{
	for (size_t i = 0; i < all->n; i++)
		if (allows(all->records[i], kind))
			return true;
	return false;
}

static int plot_calls(const char *path, enum pmc_figure_kind kind, const struct pmc_sample *all,
		      struct pmc_error *error)
{
	g_autofree const struct pmc_record **records = g_new(const struct pmc_record *, all->n);
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	struct pmc_sample drawn = { records, 0, all->subtract_overhead };
	struct pmc_figure figure = { .notes = notes };
	bool flame = kind == PMC_FIGURE_FLAME;
	bool mixed = false, profiles = true;
	const char *what = flame ? "calling paths" : "histograms";

	for (size_t i = 0; i < all->n; i++) {
		const struct pmc_record *record = all->records[i];

		if (!allows(record, kind))
			continue;
		records[drawn.n++] = record;
		mixed |= pmc_record_mixes_callers(record);
		profiles &= pmc_record_is_profile(record);
		figure.emulated |= record->machine.emulated == PMC_YES;
		if (record->n_invalid_runs || (!flame && pmc_record_has_invalid(record)))
			figure.note = "What is invalid is left out.";
	}
	if (!drawn.n) {
		pmc_error_set(error, "there are no %s to plot", what);
		pmc_error_fix(error, "measure with %s, while regions are called",
			      flame ? "--tree" : "--histogram");
		return -ENODATA;
	}
	drawn.subtract_overhead |= flame && profiles;
	if (mixed)
		pmc_figure_note(&figure, "These are the calls of all callers.");
	if (drawn.n == 1)
		figure.title = all->n == 1 ? title_of(records[0]) : records[0]->label;
	if (drawn.n < all->n)
		pmc_figure_note(&figure, "Left out: %zu of %zu records, for lack of %s.",
				all->n - drawn.n, all->n, what);
	return (flame ? pmc_plot_flames : pmc_plot_distributions)(path, &drawn, &figure, error);
}

int pmc_plot(const char *path, enum pmc_figure_kind kind, const struct pmc_record *const *records,
	     size_t n, bool subtract_overhead, struct pmc_error *error)
{
	struct pmc_sample all = { records, n, subtract_overhead };

	if (kind == PMC_FIGURE_ANY && any_allows(&all, PMC_FIGURE_FLAME))
		kind = PMC_FIGURE_FLAME;
	if (kind == PMC_FIGURE_ANY && any_allows(&all, PMC_FIGURE_HISTOGRAM))
		kind = PMC_FIGURE_HISTOGRAM;
	return kind == PMC_FIGURE_ANY ? plot_all(path, &all, error) :
					plot_calls(path, kind, &all, error);
}

static void name_change(const struct pmc_change *change, char name[PMC_DRAFT_TEXT])
{
	char own[PMC_DRAFT_TEXT];

	pmc_change_name(change, own, sizeof(own));
	name[0] = '\0';
	add_part(name, change->region ? change->region->name : NULL);
	if (change->owner)
		add_owner(name, change->owner, false);
	if (change->all_callers)
		add_part(name, "all callers");
	add_part(name, own);
}

static void add_rate_changes(struct pmc_draft *draft, const struct pmc_comparison *comparison)
{
	char name[PMC_DRAFT_TEXT];

	begin_percent(draft, PMC_CHART_BARS, "Miss rates", RATE_AXIS);
	pmc_draft_series(draft, "before");
	pmc_draft_series(draft, "after");
	pmc_for_each(const struct pmc_change, change, comparison->changes) {
		const struct pmc_estimate both[] = { change->before, change->after };

		if (change->minor || change->kind != PMC_CHANGE_METRIC ||
		    change->metric > PMC_L3_MISS_RATE)
			continue;
		name_change(change, name);
		pmc_draft_bars(draft, name, both);
	}
	pmc_draft_drop_empty(draft);
}

static void add_count_changes(struct pmc_draft *draft, const struct pmc_comparison *comparison,
			      bool percentiles)
{
	struct pmc_draft_chart *data = &draft->data[draft->n_charts];
	char name[PMC_DRAFT_TEXT];
	size_t n = 0;

	begin_percent(draft, PMC_CHART_BARS,
		      percentiles ? "Percentiles that moved" : "Change in counts",
		      "(after - before) / before");
	draft->charts[draft->n_charts - 1].y_least = -1;
	pmc_draft_series(draft, NULL);
	pmc_for_each(const struct pmc_change, change, comparison->changes) {
		enum pmc_status before = change->before.status, after = change->after.status;
		struct pmc_estimate relative = { change->relative,
						 before > after ? before : after };

		if (change->minor || change->kind == PMC_CHANGE_METRIC ||
		    pmc_change_is_sum(change) || isnan(change->relative) ||
		    pmc_change_is_percentile(change) != percentiles)
			continue;
		name_change(change, name);
		if (!pmc_draft_bars(draft, name, &relative))
			break;
		data->margins[0][n++] = (change->high - change->difference) / change->before.value;
		draft->has_margins |= change->high > change->low;
	}
	pmc_draft_drop_empty(draft);
}

int pmc_plot_comparison(const char *path, const struct pmc_comparison *comparison,
			struct pmc_error *error)
{
	const char *before = label_of(comparison->before.records[0]);
	const char *after = label_of(comparison->after.records[0]);
	struct pmc_draft *draft = g_new0(struct pmc_draft, 1);

	if (before && after)
		snprintf(draft->title, sizeof(draft->title), "Before: %s    After: %s", before,
			 after);
	draft->emulated = comparison->emulated;
	draft->leading = comparison->minor_parts;
	note_conditions(draft, &comparison->before);
	note_conditions(draft, &comparison->after);
	add_rate_changes(draft, comparison);
	add_count_changes(draft, comparison, false);
	add_count_changes(draft, comparison, true);
	return pmc_draft_finish(draft, path, error);
}
