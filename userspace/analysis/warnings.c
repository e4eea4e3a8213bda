// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The warnings that a record earns by its numbers. */
#include <string.h>

#include "analysis/explain.h"
#include "output/number.h"
#include "record/warning.h"

#define MOST_PLANNED_PASSES 64 /* a file with more must not make the search for a cold one slow */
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
static bool warn_about_scope(struct pmc_sentences *to, const struct pmc_record *record,
			     const struct pmc_scope *scope)
{
	char place[PLACE_SIZE], violated[128] = "", *end = violated;
	g_autofree struct pmc_analysis *analysis = pmc_analyse(record, scope);

	place_of(place, scope);
	for (size_t id = 0; id < PMC_IDENTITIES; id++)
		if (analysis->identities[id].verdict == PMC_IDENTITY_VIOLATED)
			end = stpcpy(stpcpy(end, *violated ? ", " : ""), pmc_equations[id].key);
	if (*violated)
		pmc_say(to, "%sthe counts do not add up (violated: %s), %s", place, violated,
			pmc_endings[PMC_ENDING_VIOLATED]);
	if (analysis->too_short)
		pmc_say(to, "%sit is too short to tell from the overhead, %s", place,
			pmc_endings[PMC_ENDING_TOO_SHORT]);
	if (pmc_calls_differ(analysis))
		pmc_say(to, "%sthe passes had from %.9g to %.9g calls, %s", place,
			analysis->least_calls, analysis->most_calls,
			pmc_endings[PMC_ENDING_UNLIKE_CALLS]);
	if (analysis->same_work != PMC_IDENTITY_VIOLATED)
		return false;
	pmc_say(to, "%sthe passes did different work (%s differs by %s), %s", place,
		pmc_role_id(analysis->pass_witness), PMC_PERCENT_TEXT(analysis->pass_spread),
		pmc_endings[PMC_ENDING_UNLIKE_WORK]);
	return true;
}

static void warn_of_unknown_overhead(struct pmc_sentences *to, const struct pmc_record *record,
				     const struct pmc_record_region *region)
{
	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct pmc_value value =
			pmc_series_get(pmc_record_series(region, count), PMC_OVERALL);
		const char *what = NULL;

		/* Such records do not say whether one region ran inside another. */
		if (value.inner_overhead_unknown ||
		    (value.overhead_is_least && record->regions->len > 1))
			what = "the overhead of any inner regions";
		if (value.overhead_unknown)
			what = "its overhead";
		if (what && value.calls && pmc_usable(value.status))
			pmc_say(to, "region %.128s: %s was not measured, %s", region->name, what,
				pmc_endings[PMC_ENDING_NOT_SUBTRACTED]);
	}
}

static void warn_of_parts(struct pmc_sentences *to, const struct pmc_record *record,
			  const struct pmc_record_region *region)
{
	g_autoptr(GArray) owners = pmc_record_owners(record, region);
	struct pmc_scope whole = { .region = region, .run = PMC_ALL }, all = whole;
	char place[PLACE_SIZE];

	all.owners = owners;
	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct pmc_value sum = pmc_scope_sum(&all, count, PMC_ALL);

		if (pmc_usable(sum.status) &&
		    sum.count != pmc_scope_sum(&whole, count, PMC_ALL).count)
			pmc_say(to, "%sthe parts of %.128s do not add up to it, %s",
				place_of(place, &whole), count->event,
				pmc_endings[PMC_ENDING_PARTS]);
	}
}

static void warn_of_invalid_runs(struct pmc_sentences *to, const struct pmc_record *record)
{
	int first = 0;

	while (!pmc_record_run_invalid(record, first))
		first++;
	if (record->n_invalid_runs == 1)
		pmc_say(to, "run %d of %d is invalid, and %s", first + 1, record->n_runs,
			pmc_endings[PMC_ENDING_INVALID_RUNS]);
	else
		pmc_say(to, "%d of %d runs are invalid, and %s", record->n_invalid_runs,
			record->n_runs, pmc_endings[PMC_ENDING_INVALID_RUNS]);
}

static bool warm_up_would_help(const struct pmc_record *record)
{
	return record->command && !record->n_warmups && !record->pass_duration &&
	       record->n_passes <= MOST_PLANNED_PASSES && pmc_record_first_pass_cold(record);
}

static bool warn_about_groups(struct pmc_sentences *to, const struct pmc_record *record,
			      const struct pmc_record_region *region, unsigned int flags)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(record, groups);
	bool net = region && flags & PMC_WARN_NET, unlike = false;

	warn_of_parts(to, record, region);
	if (net)
		warn_of_unknown_overhead(to, record, region);
	for (size_t i = 0; i < n; i++) {
		struct pmc_scope scope = { groups[i], region, .run = PMC_ALL };

		if (net && flags & PMC_WARN_RAW_TOO)
			warn_about_scope(to, record, &scope);
		scope.subtract_overhead = net;
		unlike |= warn_about_scope(to, record, &scope);
	}
	return unlike;
}

struct pmc_sentences *pmc_collect_warnings(const struct pmc_record *record, unsigned int flags)
{
	struct pmc_sentences *found = pmc_sentences_new(), *valid = pmc_sentences_new();
	bool unlike;

	pmc_for_each(const char, warning, record->warnings->lines)
		pmc_say(found, "%s", warning);
	if (record->n_invalid_runs && record->n_runs > 1)
		warn_of_invalid_runs(found, record);
	unlike = warn_about_groups(found, record, NULL, flags);
	pmc_for_each(const struct pmc_record_region, region, record->regions)
		unlike |= warn_about_groups(found, record, region, flags);
	if (unlike && !(flags & PMC_WARN_ALREADY_WARM) && warm_up_would_help(record))
		pmc_say(found, "the first pass seems to have run cold; %s",
			pmc_endings[PMC_ENDING_COLD]);
	/* As they would be saved, so that a report reads the same when it is made again. */
	pmc_for_each(const char, warning, found->lines) {
		g_autofree char *text = g_utf8_make_valid(warning, -1);

		pmc_say(valid, "%s", text);
	}
	pmc_sentences_free(found);
	return valid;
}
