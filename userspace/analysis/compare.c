// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* How each count and rate changed between two measurements, and whether that is more than noise. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/compare.h"
#include "analysis/metrics/asked.h"
#include "analysis/explain.h"
#include "analysis/namesakes.h"
#include "analysis/pooled.h"
#include "lib/common/text.h"

/* Events are paired in quadratic time. */
#define MOST_COMPARED 4096
#define LEADING_OWNERS 10
#define LEADING_OWNERS_OF_A_REGION 3

struct pair {
	const struct pmc_count *before, *after; /* one may be NULL */
};

struct builder {
	struct pmc_comparison *comparison;
	const struct pmc_record *before, *after; /* the first of each sample */
	struct pair *pairs;
	size_t n_pairs;
	bool minor; /* the owner whose changes are being added */
	bool for_target; /* the target's changes follow those that are being added */
};

#define warn(builder, ...) pmc_say((builder)->comparison->warnings, __VA_ARGS__)

static const char *const ring_names[] = {
	[PMC_MODE_ALL] = "user and kernel mode",
	[PMC_MODE_USER] = "user mode only",
	[PMC_MODE_KERNEL] = "kernel mode only",
};

static const struct {
	const char *key, *words;
	unsigned int per_mille;
} pers[] = {
	[PMC_PER_NOTHING] = { NULL, "" },
	[PMC_PER_CALL] = { "call", " per call" },
	[PMC_PER_UNIT] = { "unit", " per unit" },
	[PMC_PER_CALL_SELF] = { "call_self", " self per call" },
	[PMC_PER_CALL_P50] = { "call_p50", " p50", 500 },
	[PMC_PER_CALL_P90] = { "call_p90", " p90", 900 },
	[PMC_PER_CALL_P99] = { "call_p99", " p99", 990 },
	[PMC_PER_CALL_P999] = { "call_p999", " p99.9", 999 },
};

const char *pmc_per_key(enum pmc_per per)
{
	return pers[per].key;
}

/* Welch's interval, which does not assume that both sides are equally noisy. */
static void judge(struct pmc_change *change)
{
	const struct pmc_estimate *a = &change->before, *b = &change->after;
	double va = a->error * a->error, vb = b->error * b->error, margin = 0;

	change->difference = b->value - a->value;
	change->relative = a->value > 0 ? change->difference / a->value : NAN;
	change->low = change->high = NAN;
	if (isnan(change->difference))
		return;
	change->verdict = PMC_CHANGE_NO_REPEATS;
	if (!a->freedom || !b->freedom)
		return;
	if (va + vb > 0) {
		double freedom =
			(va + vb) * (va + vb) / (va * va / a->freedom + vb * vb / b->freedom);

		margin = pmc_stats_t95(fmax(freedom, 1)) * sqrt(va + vb);
	}
	change->low = change->difference - margin;
	change->high = change->difference + margin;
	/* Only unclassified loads, and the formulas of others, can give less than nothing. */
	if (change->kind != PMC_CHANGE_METRIC ||
	    (change->metric != PMC_SERVED_UNCLASSIFIED &&
	     (change->metric < PMC_STANDARD_METRICS || pmc_formula(change->metric)->bounded)))
		change->low = fmax(change->low, 0 - a->value);
	if (change->kind == PMC_CHANGE_METRIC && pmc_formula(change->metric)->bounded)
		change->high = fmin(change->high, 1 - a->value);
	if (fabs(change->difference) <= margin)
		change->verdict = PMC_CHANGE_UNCLEAR;
	else
		change->verdict = change->difference < 0 ? PMC_CHANGE_LOWER : PMC_CHANGE_HIGHER;
}

bool pmc_change_is_sum(const struct pmc_change *change)
{
	if (!change->region || change->per || change->kind == PMC_CHANGE_CALLS)
		return false;
	return change->kind == PMC_CHANGE_COUNT || pmc_formula(change->metric)->is_count;
}

void pmc_change_name(const struct pmc_change *change, char *buffer, size_t size)
{
	struct pmc_count_group group = change->group;
	char name[PMC_GROUP_NAME_SIZE];

	if (change->event) {
		group.mode = PMC_MODE_ALL;
		if (group.core_type && strstr(change->event, group.core_type))
			group.core_type = NULL;
	}
	if (change->kind == PMC_CHANGE_METRIC)
		snprintf(buffer, size, "%s", pmc_formula(change->metric)->title);
	else
		snprintf(buffer, size, "%s", change->event ?: "calls");
	pmc_text_append(buffer, size, "%s", pers[change->per].words);
	if (*pmc_group_name(name, &group))
		pmc_text_append(buffer, size, " (%s)", name);
}

static struct pmc_change *add_change(struct builder *builder, struct pmc_change change)
{
	struct pmc_change *kept = g_new(struct pmc_change, 1);

	*kept = change;
	kept->owner = builder->comparison->before.owner;
	kept->all_callers = builder->for_target && change.per > PMC_PER_CALL;
	kept->minor = builder->minor || (builder->for_target && !kept->all_callers);
	judge(kept);
	g_ptr_array_add(builder->comparison->changes, kept);
	return kept;
}

/* From the closest match to the loosest. */
enum likeness {
	SAME_TEXT,
	SAME_EVENT,
	SAME_BUT_RINGS,
	LIKENESSES
};

static bool alike(const struct pmc_count *a, const struct pmc_count *b, enum likeness likeness)
{
	if (g_strcmp0(a->core_type, b->core_type))
		return false;
	if (likeness == SAME_TEXT)
		return !strcmp(a->event, b->event);
	if (likeness == SAME_EVENT && a->mode != b->mode)
		return false;
	if (a->role != PMC_ROLE_NONE || b->role != PMC_ROLE_NONE)
		return a->role == b->role;
	return a->name && *a->name && !g_strcmp0(a->name, b->name) &&
	       !g_strcmp0(a->encoding, b->encoding);
}

static void pair_counts(struct builder *builder)
{
	const GPtrArray *before = builder->before->counts, *after = builder->after->counts;
	g_autofree bool *taken = g_new0(bool, after->len);

	pmc_for_each(const struct pmc_count, count, before)
		builder->pairs[builder->n_pairs++].before = count;
	for (int likeness = 0; likeness < LIKENESSES; likeness++) {
		for (size_t i = 0; i < builder->n_pairs; i++) {
			struct pair *pair = &builder->pairs[i];

			pmc_for_each(const struct pmc_count, count, after) {
				if (pair->after || taken[count->index] ||
				    !alike(pair->before, count, likeness))
					continue;
				pair->after = count;
				taken[count->index] = true;
			}
		}
	}
	pmc_for_each(const struct pmc_count, count, after)
		if (!taken[count->index])
			builder->pairs[builder->n_pairs++].after = count;
}

static void check_pair(struct builder *builder, const struct pmc_count *a,
		       const struct pmc_count *b)
{
	const char *on_amd = pmc_generic_meaning(a->event, true);
	const char *on_intel = pmc_generic_meaning(a->event, false);

	if (on_amd && pmc_vendors_differ(builder->before, builder->after))
		warn(builder, "on AMD, %s counts %s; on Intel, %s", a->event, on_amd,
		     on_intel ?: "something else");
	if (a->encoding && b->encoding && strcmp(a->encoding, b->encoding))
		warn(builder, "the encodings of %s differ: %s before, %s after", a->event,
		     a->encoding, b->encoding);
	if (a->mode != b->mode)
		warn(builder, "some events count %s before, but %s after", ring_names[a->mode],
		     ring_names[b->mode]);
}

static void check_sample(struct builder *builder, const struct pmc_sample *sample, const char *side)
{
	struct pmc_comparison *comparison = builder->comparison;

	for (size_t i = 0; i < sample->n; i++) {
		const struct pmc_record *record = sample->records[i];
		struct pmc_sentences *warnings =
			pmc_collect_warnings(record, sample->subtract_overhead ? PMC_WARN_NET : 0);

		pmc_compare_machines(comparison->warnings, builder->before, record);
		comparison->emulated |= record->machine.emulated == PMC_YES;
		comparison->invalid |= pmc_record_has_invalid(record);
		if (record->tool)
			warn(builder,
			     "another tool's output does not show whether the CPU, SMT, prefetchers and encodings were the same");
		if (g_strcmp0(record->command, sample->records[0]->command))
			warn(builder, "%s: the pooled runs are of different commands", side);
		pmc_for_each(const char, warning, warnings->lines)
			warn(builder, "%s: %s", side, warning);
		pmc_sentences_free(warnings);
	}
}

/* The group of the later record that goes with @group of the earlier one. */
static struct pmc_count_group partner_of(const struct builder *builder,
					 struct pmc_count_group group)
{
	struct pmc_count_group before, after;

	if (pmc_record_main_group(builder->before, &before) &&
	    pmc_record_main_group(builder->after, &after) && group.mode == before.mode &&
	    !g_strcmp0(group.core_type, before.core_type) &&
	    !g_strcmp0(group.core_type, after.core_type))
		return after;
	return group;
}

static void add_metrics(struct builder *builder, const struct pmc_record_region *before,
			const struct pmc_record_region *after, struct pmc_count_group group,
			bool per_call)
{
	g_autofree struct pmc_estimate *a =
		pmc_estimate_metrics(&builder->comparison->before, before, group, per_call);
	g_autofree struct pmc_estimate *b = pmc_estimate_metrics(
		&builder->comparison->after, after, partner_of(builder, group), per_call);

	for (size_t id = 0; id < pmc_metric_count(); id++)
		if (a[id].status != PMC_NOT_MEASURED && b[id].status != PMC_NOT_MEASURED &&
		    (!per_call || pmc_formula(id)->is_count))
			add_change(builder, (struct pmc_change){ PMC_CHANGE_METRIC, NULL, id,
								 before, group, a[id], b[id],
								 per_call ? PMC_PER_CALL :
									    PMC_PER_NOTHING });
}

/* @change is that of the mean of a call, here and below. */
static void add_ratios(struct builder *builder, struct pmc_change change, const struct pair *pair)
{
	const struct pmc_comparison *comparison = builder->comparison;

	for (change.per = PMC_PER_UNIT; change.per <= PMC_PER_CALL_SELF; change.per++) {
		typeof(pmc_estimate_self) *estimate =
			change.per == PMC_PER_UNIT ? pmc_estimate_per_unit : pmc_estimate_self;

		change.before = estimate(&comparison->before, change.region, pair->before);
		change.after = estimate(&comparison->after, change.region, pair->after);
		if (pmc_usable(change.before.status) && pmc_usable(change.after.status))
			add_change(builder, change);
	}
}

/* A step from one bin to the next may be a single count, unless both values are exact. */
static bool resolved(struct pmc_bounded a, struct pmc_bounded b)
{
	uint64_t least = a.low == a.high && b.low == b.high ? 1 : 2;

	return (b.low > a.high && b.low - a.high >= least) ||
	       (a.low > b.high && a.low - b.high >= least);
}

static void check_bins(struct builder *builder, const struct pmc_pooled *own,
		       const struct pmc_pooled *other, const char *side)
{
	if (own->bins || !pmc_usable(own->total.status) || !own->total.calls)
		return;
	if (own->some_bins)
		warn(builder,
		     "%s: percentiles are not compared, as the pooled records lack histograms or differ in their bins",
		     side);
	else if (other->some_bins)
		warn(builder, "%s: there are no histograms, so percentiles are not compared", side);
}

static void add_percentiles(struct builder *builder, struct pmc_change change,
			    const struct pair *pair)
{
	const struct pmc_comparison *comparison = builder->comparison;
	struct pmc_pooled a = pmc_pool_calls(&comparison->before, change.region, pair->before);
	struct pmc_pooled b = pmc_pool_calls(&comparison->after, change.region, pair->after);
	g_autoptr(GArray) before = a.bins;
	g_autoptr(GArray) after = b.bins;

	check_bins(builder, &a, &b, "before");
	check_bins(builder, &b, &a, "after");
	if (!before || !after)
		return;
	if (comparison->before.subtract_overhead && !(a.net && b.net)) {
		warn(builder,
		     "the percentiles of region %s are compared only without --subtract-overhead, as the overhead of each call is not known",
		     change.region->name);
		return;
	}
	for (change.per = PMC_PER_CALL_P50; change.per < G_N_ELEMENTS(pers); change.per++) {
		struct pmc_bounded from = pmc_pooled_percentile(&a, pers[change.per].per_mille);
		struct pmc_bounded to = pmc_pooled_percentile(&b, pers[change.per].per_mille);
		struct pmc_change *kept;

		change.before = (struct pmc_estimate){ (double)from.value, a.total.status };
		change.after = (struct pmc_estimate){ (double)to.value, b.total.status };
		kept = add_change(builder, change);
		kept->verdict = resolved(from, to) ? PMC_CHANGE_MOVED : PMC_CHANGE_UNRESOLVED;
		if (kept->verdict == PMC_CHANGE_UNRESOLVED)
			kept->difference = kept->relative = NAN;
	}
}

static void add_counts(struct builder *builder, const struct pmc_record_region *before,
		       const struct pmc_record_region *after, bool per_call)
{
	const struct pmc_comparison *comparison = builder->comparison;

	for (size_t i = 0; i < builder->n_pairs; i++) {
		const struct pair *pair = &builder->pairs[i];
		const struct pmc_count *count = pair->before ? pair->before : pair->after;
		struct pmc_change change = {
			.event = count->event,
			.region = before,
			.group = { count->core_type, count->mode },
			.before = pmc_estimate_count(&comparison->before, before, pair->before,
						     per_call),
			.after = pmc_estimate_count(&comparison->after, after, pair->after,
						    per_call),
			.per = per_call ? PMC_PER_CALL : PMC_PER_NOTHING,
		};

		if (!before || change.before.status != PMC_NOT_MEASURED ||
		    change.after.status != PMC_NOT_MEASURED)
			add_change(builder, change);
		if (per_call && pair->before && pair->after && !comparison->before.owner) {
			add_ratios(builder, change, pair);
			add_percentiles(builder, change, pair);
		}
	}
}

static void add_scope(struct builder *builder, const struct pmc_record_region *before,
		      const struct pmc_record_region *after)
{
	const struct pmc_comparison *comparison = builder->comparison;
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n_groups = pmc_record_groups(builder->before, groups);

	add_counts(builder, before, after, false);
	if (before) {
		struct pmc_change calls = {
			.kind = PMC_CHANGE_CALLS,
			.region = before,
			.before = pmc_estimate_calls(&comparison->before, before),
			.after = pmc_estimate_calls(&comparison->after, after),
		};

		add_change(builder, calls);
		add_counts(builder, before, after, true);
	}
	for (size_t i = 0; i < n_groups; i++) {
		add_metrics(builder, before, after, groups[i], false);
		if (before)
			add_metrics(builder, before, after, groups[i], true);
	}
}

static void add_scope_and_parts(struct builder *builder, const struct pmc_record_region *before,
				const struct pmc_record_region *after)
{
	struct pmc_comparison *comparison = builder->comparison;
	g_autoptr(GPtrArray) parts = pmc_compared_parts(comparison, before);

	builder->for_target = parts->len && !pmc_record_is_split(builder->before);
	add_scope(builder, before, after);
	builder->for_target = false;
	for (guint i = 0; i < parts->len; i++) {
		comparison->before.owner = comparison->after.owner = parts->pdata[i];
		builder->minor = i >= (before ? LEADING_OWNERS_OF_A_REGION : LEADING_OWNERS);
		comparison->minor_parts += builder->minor;
		add_scope(builder, before, after);
	}
	comparison->before.owner = comparison->after.owner = NULL;
	builder->minor = false;
}

static void add_regions(struct builder *builder)
{
	pmc_for_each(const struct pmc_record_region, a, builder->before->regions) {
		const struct pmc_record_region *b =
			pmc_record_find_region(builder->after, a->source, a->name);

		if (b)
			add_scope_and_parts(builder, a, b);
		else
			warn(builder, "region %s was measured only before", a->name);
	}
	pmc_for_each(const struct pmc_record_region, b, builder->after->regions)
		if (!pmc_record_find_region(builder->before, b->source, b->name))
			warn(builder, "region %s was measured only after", b->name);
}

static void check_asked(struct builder *builder, const struct pmc_record *own,
			const struct pmc_record *other, const char *side)
{
	pmc_for_each(const struct pmc_asked, asked, own->asked)
		if (asked->recipe && asked->id >= PMC_STANDARD_METRICS &&
		    !pmc_asked_find(other, asked->id, NULL))
			warn(builder, "%s was worked out by this formula only %s",
			     pmc_formula(asked->id)->key, side);
}

int pmc_compare(struct pmc_comparison *comparison, struct pmc_sample before,
		struct pmc_sample after, struct pmc_error *error)
{
	struct builder builder = { comparison, before.records[0], after.records[0] };
	g_autofree struct pair *pairs = NULL;
	bool shared = false;

	*comparison =
		(struct pmc_comparison){ before, after, g_ptr_array_new_with_free_func(g_free),
					 pmc_sentences_new() };
	comparison->before.namesakes = comparison->after.namesakes = pmc_namesakes_new();
	if (MAX(builder.before->counts->len, builder.after->counts->len) > MOST_COMPARED)
		return pmc_fail(error, -E2BIG, "more than the limit of %d events to compare",
				MOST_COMPARED);
	pairs = g_new0(struct pair, builder.before->counts->len + builder.after->counts->len);
	builder.pairs = pairs;
	check_sample(&builder, &before, "before");
	check_sample(&builder, &after, "after");
	check_asked(&builder, builder.before, builder.after, "before");
	check_asked(&builder, builder.after, builder.before, "after");
	pair_counts(&builder);
	for (size_t i = 0; i < builder.n_pairs; i++) {
		if (!pairs[i].before || !pairs[i].after)
			continue;
		check_pair(&builder, pairs[i].before, pairs[i].after);
		shared = true;
	}
	add_scope_and_parts(&builder, NULL, NULL);
	add_regions(&builder);
	/* The vendors have rates in common, but hardly an event. */
	pmc_for_each(const struct pmc_change, change, comparison->changes)
		shared |= change->kind == PMC_CHANGE_METRIC &&
			  pmc_vendors_differ(builder.before, builder.after);
	return shared ? 0 : pmc_fail(error, -EINVAL, "the measurements have no event in common");
}

void pmc_comparison_free(struct pmc_comparison *comparison)
{
	g_clear_pointer(&comparison->changes, g_ptr_array_unref);
	g_clear_pointer(&comparison->before.namesakes, g_hash_table_unref);
	g_clear_pointer(&comparison->warnings, pmc_sentences_free);
}
