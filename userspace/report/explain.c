// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Plain sentences about a result, each chosen by its numbers, and the warnings that it earns. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "report/page.h"

#define FEW_EVENTS 1000 /* start-up noise alone gives this many */
#define NOTABLE_SHARE 0.05
#define NOTABLE_RATIO 2
#define MOST_PLANNED_PASSES 64 /* a file with more must not make the search for a cold one slow */

struct sentences {
	json_t *list;
	json_t *seen; /* NULL if repeats are not a concern */
	bool out_of_memory;
};

static void PMC_PRINTF(2, 3) say(struct sentences *to, const char *format, ...)
{
	json_t *sentence = NULL;
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) >= 0) {
		sentence = pmc_json_text(text);
		free(text);
	}
	va_end(args);
	if (to->seen && sentence) {
		if (json_object_get(to->seen, json_string_value(sentence))) {
			json_decref(sentence);
			return;
		}
		json_object_set_new(to->seen, json_string_value(sentence), json_true());
	}
	if (json_array_append_new(to->list, sentence))
		to->out_of_memory = true;
}

static json_t *finish(struct sentences *sentences)
{
	json_decref(sentences->seen);
	if (!sentences->out_of_memory)
		return sentences->list;
	json_decref(sentences->list);
	return NULL;
}

/* clang-format off */
#define SCRATCH ((char[PMC_NUMBER_SIZE]) { 0 }) /* lasts to the end of the block */
/* clang-format on */
#define PERCENT(fraction) pmc_format_percent(SCRATCH, fraction)
#define COUNT(count) pmc_format_count(SCRATCH, (uint64_t)(count))

/* The metric, if it is known and no identity speaks against it. */
static const struct pmc_metric *sound(const struct pmc_analysis *analysis, enum pmc_metric_id id)
{
	const struct pmc_metric *metric = &analysis->metrics[id];

	return pmc_usable(metric->status) && !metric->untrustworthy ? metric : NULL;
}

static void explain_filtering(struct sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_metric *l1 = sound(analysis, PMC_L1_MISS_RATE);
	const struct pmc_metric *l2 = sound(analysis, PMC_L2_MISS_RATE);

	if (!l1 || !l2 || l2->denominator < FEW_EVENTS || l2->value < NOTABLE_SHARE ||
	    l2->value < NOTABLE_RATIO * l1->value)
		return;
	say(to,
	    "L1 misses less often (%s) than L2 (%s) because it absorbs the repeated loads of each line: L2 sees only what is left, often first touches.",
	    PERCENT(l1->value), PERCENT(l2->value));
}

static void explain_fill_buffer(struct sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_metric *share = sound(analysis, PMC_SERVED_FB);

	if (!share || share->value < NOTABLE_SHARE || share->numerator < FEW_EVENTS)
		return;
	if (analysis->terms[PMC_ROLE_FB_HIT].status == PMC_DERIVED)
		say(to,
		    "%s of the loads are neither L1 hits nor L1 misses. They are probably fill-buffer hits, which were not measured: loads of a line that was still on its way.",
		    PERCENT(share->value));
	else
		say(to,
		    "%s of the loads were fill-buffer hits: their line was still on its way. They are neither hits nor misses, so the L1 miss rate leaves them out.",
		    PERCENT(share->value));
}

static void explain_fills(struct sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_term *fills = &analysis->terms[PMC_ROLE_L1_FILLS];
	const struct pmc_term *misses = &analysis->terms[PMC_ROLE_L1_MISS];

	if (!pmc_usable(fills->status) || !pmc_usable(misses->status) || analysis->too_short)
		return;
	if (analysis->metrics[PMC_FILLS_PER_L1_MISS].cross_pass &&
	    analysis->same_work == PMC_IDENTITY_VIOLATED)
		return;
	if (fills->count >= FEW_EVENTS && fills->count / NOTABLE_RATIO > misses->count)
		say(to,
		    "L1 fetched %s lines, but only %s loads count as misses. Stores and prefetches also fetch lines%s.",
		    COUNT(fills->count), COUNT(misses->count),
		    analysis->identities[PMC_IDENTITY_LOADS].verdict == PMC_IDENTITY_VIOLATED ?
			    ", and so may the loads that are in no class" :
			    "");
	else if (misses->count >= FEW_EVENTS && misses->count / NOTABLE_RATIO > fills->count)
		say(to,
		    "%s loads count as L1 misses, but L1 fetched only %s lines. That suggests loads that bring in no line, such as uncacheable ones; 'pmcctl bench odd-loads' tests some candidates.",
		    COUNT(misses->count), COUNT(fills->count));
}

static void explain_unclassified(struct sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_metric *share = &analysis->metrics[PMC_SERVED_UNCLASSIFIED];

	if (!pmc_usable(share->status) || fabs(share->value) < NOTABLE_SHARE ||
	    fabs(share->numerator) < FEW_EVENTS)
		return;
	if (!share->untrustworthy && (share->scaled || analysis->scope.subtract_overhead))
		return;
	if (share->value > 0)
		say(to,
		    "%s of the loads fall in no class, so the rates describe only the rest. These counts cannot show why; 'pmcctl check' tests the counters.",
		    PERCENT(share->value));
	else
		say(to,
		    "The classes add up to %s more than all loads, so some loads were counted twice or the counts are wrong; 'pmcctl check' tests the counters.",
		    PERCENT(-share->value));
}

static void explain_stores(struct sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_metric *requests = sound(analysis, PMC_STORE_MISSES_BY_RFO);
	const struct pmc_metric *accesses = sound(analysis, PMC_STORE_MISSES_BY_TRANS);
	double smaller, excess;

	if (!requests || !accesses)
		return;
	smaller = fmin(requests->value, accesses->value);
	excess = fabs(requests->value - accesses->value);
	if (excess >= FEW_EVENTS && excess > NOTABLE_SHARE * smaller)
		say(to,
		    "The two RFO counts differ: the smaller (%s) is the store traffic, and the other %s may be retries.",
		    COUNT(fmin(smaller, 1e19)), COUNT(fmin(excess, 1e19)));
}

json_t *pmc_explain(const struct pmc_record *record, const struct pmc_analysis *analysis)
{
	struct sentences sentences = { json_array() };

	explain_unclassified(&sentences, analysis);
	explain_filtering(&sentences, analysis);
	explain_fill_buffer(&sentences, analysis);
	explain_fills(&sentences, analysis);
	explain_stores(&sentences, analysis);
	return finish(&sentences);
}

char *pmc_group_name(char buffer[PMC_GROUP_NAME_SIZE], const struct pmc_count_group *group)
{
	bool both = group->core_type && group->mode;

	snprintf(buffer, PMC_GROUP_NAME_SIZE, "%.64s%s%s%s",
		 group->core_type ? group->core_type : "", both ? ", " : "",
		 group->mode ? pmc_mode_name(group->mode) : "", group->mode ? " mode" : "");
	return buffer;
}

char *pmc_metric_remarks(char buffer[PMC_REMARKS_SIZE], const struct pmc_metric *metric)
{
	const char *const words[] = {
		metric->status == PMC_DERIVED ? "derived" : NULL,
		metric->scaled ? "estimated" : NULL,
		metric->untrustworthy ? "untrustworthy" : NULL,
	};
	char *end = buffer;

	*end = '\0';
	for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++)
		if (words[i])
			end = stpcpy(stpcpy(end, end == buffer ? "" : " "), words[i]);
	return buffer;
}

/*
 * A saved record lists the analysis's warnings among its own. They are known by their endings, so
 * that they can be worked out afresh; an ending that was ever saved must stay here.
 */
enum ending {
	VIOLATED,
	UNLIKE_WORK,
	UNLIKE_CALLS,
	COLD,
	TOO_SHORT,
	NOT_SUBTRACTED,
	INVALID_RUNS,
	ENDINGS
};

static const char *const endings[ENDINGS] = {
	[VIOLATED] = "so the rates that rest on them are untrustworthy",
	[UNLIKE_WORK] = "so figures that mix passes are untrustworthy",
	[UNLIKE_CALLS] = "so figures that mix passes are estimated by the call",
	[COLD] = "--warmup 1 runs the command once before counting",
	[TOO_SHORT] = "so rates are left out; measure more work in each call",
	[NOT_SUBTRACTED] = "so it was not subtracted",
	[INVALID_RUNS] = "left out of every mean, spread and rate",
};

bool pmc_is_analysis_warning(const char *text)
{
	size_t length = strlen(text);

	for (size_t i = 0; i < ENDINGS; i++)
		if (length >= strlen(endings[i]) &&
		    !strcmp(text + length - strlen(endings[i]), endings[i]))
			return true;
	return false;
}

#define PLACE_SIZE 256

static char *place_of(char place[PLACE_SIZE], const struct pmc_scope *scope)
{
	const struct pmc_record_region *region = scope->region;
	char group[PMC_GROUP_NAME_SIZE];

	pmc_group_name(group, &scope->group);
	snprintf(place, PLACE_SIZE, "%s%.128s%s%s%s", region ? "region " : "",
		 region ? region->name : "", region ? ": " : "", group, *group ? ": " : "");
	return place;
}

/* Returns whether the passes did different work. */
static bool warn_about_scope(struct sentences *to, const struct pmc_record *record,
			     const struct pmc_scope *scope)
{
	char place[PLACE_SIZE], violated[128] = "", *end = violated;
	struct pmc_analysis analysis;

	pmc_analyse(record, scope, &analysis);
	place_of(place, scope);
	for (size_t id = 0; id < PMC_IDENTITIES; id++)
		if (analysis.identities[id].verdict == PMC_IDENTITY_VIOLATED)
			end = stpcpy(stpcpy(end, *violated ? ", " : ""), pmc_identity_key(id));
	if (*violated)
		say(to, "%sthe counts do not add up (violated: %s), %s", place, violated,
		    endings[VIOLATED]);
	if (analysis.too_short)
		say(to, "%sit is too short to tell from the overhead, %s", place,
		    endings[TOO_SHORT]);
	if (pmc_calls_differ(&analysis))
		say(to, "%sthe passes had from %.9g to %.9g calls, %s", place, analysis.least_calls,
		    analysis.most_calls, endings[UNLIKE_CALLS]);
	if (analysis.same_work != PMC_IDENTITY_VIOLATED)
		return false;
	say(to, "%sthe passes did different work (%s differs by %s), %s", place,
	    pmc_role_id(analysis.pass_witness), PERCENT(analysis.pass_spread),
	    endings[UNLIKE_WORK]);
	return true;
}

static void warn_of_unknown_overhead(struct sentences *to, const struct pmc_record *record,
				     const struct pmc_record_region *region)
{
	for (size_t i = 0; i < region->n_counts; i++) {
		struct pmc_value value = pmc_series_get(&region->counts[i], PMC_OVERALL);
		const char *what = NULL;

		/* Such records do not say whether one region ran inside another. */
		if (value.inner_overhead_unknown ||
		    (value.overhead_is_least && record->n_regions > 1))
			what = "the overhead of any inner regions";
		if (value.overhead_unknown)
			what = "its overhead";
		if (what && value.calls && pmc_usable(value.status))
			say(to, "region %.128s: %s was not measured, %s", region->name, what,
			    endings[NOT_SUBTRACTED]);
	}
}

static void warn_of_invalid_runs(struct sentences *to, const struct pmc_record *record)
{
	int first = 0;

	while (!pmc_record_run_invalid(record, first))
		first++;
	if (record->n_invalid_runs == 1)
		say(to, "run %d of %d is invalid, and %s", first + 1, record->n_runs,
		    endings[INVALID_RUNS]);
	else
		say(to, "%d of %d runs are invalid, and %s", record->n_invalid_runs, record->n_runs,
		    endings[INVALID_RUNS]);
}

/* "cache" has already run a cold pass again, so a warm-up would not help there. */
static bool warm_up_would_help(const struct pmc_record *record,
			       const struct pmc_render_options *options)
{
	return options->view != PMC_VIEW_CACHE && record->command && !record->n_warmups &&
	       !record->pass_duration && record->n_passes <= MOST_PLANNED_PASSES &&
	       pmc_record_first_pass_cold(record);
}

json_t *pmc_collect_warnings(const struct pmc_record *record,
			     const struct pmc_render_options *options)
{
	struct sentences sentences = { json_array(), json_object() };
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n_groups = pmc_record_groups(record, groups);
	bool unlike = false;

	for (size_t i = 0; i < record->n_warnings; i++)
		say(&sentences, "%s", record->warnings[i]);
	if (record->n_invalid_runs && record->n_runs > 1)
		warn_of_invalid_runs(&sentences, record);
	for (size_t r = 0; r <= record->n_regions; r++) {
		const struct pmc_record_region *region = r ? record->regions[r - 1] : NULL;
		bool net = region && options->subtract_overhead;

		if (net)
			warn_of_unknown_overhead(&sentences, record, region);
		for (size_t g = 0; g < n_groups; g++) {
			struct pmc_scope scope = PMC_SCOPE(groups[g]);

			scope.region = region;
			/* JSON holds both analyses. */
			if (net && options->format == PMC_FORMAT_JSON)
				warn_about_scope(&sentences, record, &scope);
			scope.subtract_overhead = net;
			unlike |= warn_about_scope(&sentences, record, &scope);
		}
	}
	if (unlike && warm_up_would_help(record, options))
		say(&sentences, "the first pass seems to have run cold; %s", endings[COLD]);
	return finish(&sentences);
}
