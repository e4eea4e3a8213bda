// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The keys of a record that come from its analysis. They are worked out again on every write. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "lib/text.h"
#include "report/page.h"

/* Those of the record, a region, a group, a CPU or a core. */
static const char *const analysis_keys[] = {
	"metrics",
	"derived",
	"estimated",
	"untrustworthy",
	"metric_stats",
	"checks",
	"same_work",
	"notes",
	"too_short",
	"groups",
	"cpus",
	"cores",
	"overhead_subtracted",
};

static json_t *group_json(const struct pmc_count_group *group)
{
	return json_pack("{s:o, s:s}", "core_type", pmc_json_text(group->core_type), "ring",
			 pmc_mode_name(group->mode));
}

static void add_checks(struct pmc_page *page, json_t *checks, const struct pmc_analysis *analysis)
{
	for (size_t id = 0; id < PMC_IDENTITIES; id++) {
		const struct pmc_identity *identity = &analysis->identities[id];
		bool known = identity->verdict != PMC_IDENTITY_NOT_CHECKABLE;

		pmc_json_append(page, checks,
				json_pack("{s:s, s:o, s:s, s:o, s:b, s:o, s:s}", "id",
					  pmc_identity_key(id), "residual",
					  known ? json_integer(identity->residual) : json_null(),
					  "verdict", pmc_identity_verdict_name(identity->verdict),
					  "relative",
					  known ? json_real(identity->relative) : json_null(),
					  "cross_pass", identity->cross_pass, "core_type",
					  pmc_json_text(analysis->scope.group.core_type), "ring",
					  pmc_mode_name(analysis->scope.group.mode)));
	}
}

/*
 * A figure that rests on a derived term stays null in "metrics", so that a script which looks no
 * further cannot take it for a measurement.
 */
static void set_metrics(struct pmc_page *page, json_t *object, const struct pmc_analysis *analysis)
{
	json_t *metrics = json_object(), *derived = json_object();
	json_t *estimated = json_array(), *untrustworthy = json_array();

	for (size_t id = 0; id < PMC_METRICS; id++) {
		const struct pmc_metric *metric = &analysis->metrics[id];
		bool measured = pmc_usable(metric->status) && metric->status != PMC_DERIVED;
		const char *key = pmc_metric_key(id);

		pmc_json_set(page, metrics, key, measured ? json_real(metric->value) : json_null());
		if (metric->status == PMC_DERIVED)
			pmc_json_set(page, derived, key, json_real(metric->value));
		if (metric->scaled)
			pmc_json_append(page, estimated, json_string(key));
		if (metric->untrustworthy)
			pmc_json_append(page, untrustworthy, json_string(key));
	}
	for (enum pmc_role role = 0; role < PMC_ROLE_COUNT; role++)
		if (analysis->terms[role].status == PMC_DERIVED)
			pmc_json_set(page, derived, pmc_role_id(role),
				     json_integer((json_int_t)analysis->terms[role].count));
	pmc_json_set(page, object, "metrics", metrics);
	pmc_json_set(page, object, "derived", derived);
	pmc_json_set(page, object, "estimated", estimated);
	pmc_json_set(page, object, "untrustworthy", untrustworthy);
}

static void set_metric_stats(struct pmc_page *page, json_t *object,
			     const struct pmc_analysis *analysis)
{
	struct pmc_stats stats[PMC_METRICS];
	json_t *all = json_object();

	pmc_metric_stats(page->record, &analysis->scope, stats);
	for (size_t id = 0; id < PMC_METRICS; id++)
		if (stats[id].n > 1 && pmc_usable(analysis->metrics[id].status) &&
		    analysis->metrics[id].status != PMC_DERIVED)
			pmc_json_set(page, all, pmc_metric_key(id), pmc_json_stats(&stats[id]));
	pmc_json_set(page, object, "metric_stats", all);
}

static json_t *calls_json(double calls)
{
	return calls == floor(calls) && calls <= 0x1p53 ? json_integer((json_int_t)calls) :
							  json_real(calls);
}

static json_t *same_work_json(struct pmc_page *page, const struct pmc_analysis *analysis)
{
	bool known = analysis->same_work != PMC_IDENTITY_NOT_CHECKABLE;
	json_t *object = json_pack("{s:s, s:o, s:s?}", "verdict",
				   pmc_identity_verdict_name(analysis->same_work), "spread",
				   known ? json_real(analysis->pass_spread) : json_null(), "role",
				   known ? pmc_role_id(analysis->pass_witness) : NULL);

	if (analysis->scope.region)
		pmc_json_set(page, object, "calls",
			     json_pack("[o, o]", calls_json(analysis->least_calls),
				       calls_json(analysis->most_calls)));
	return object;
}

static void set_group(struct pmc_page *page, json_t *object, const struct pmc_scope *scope)
{
	const struct pmc_record *record = page->record;
	json_t *checks = json_array();
	struct pmc_analysis analysis;

	pmc_analyse(record, scope, &analysis);
	set_metrics(page, object, &analysis);
	if (record->n_runs > 1 && scope->cpu == PMC_ALL)
		set_metric_stats(page, object, &analysis);
	add_checks(page, checks, &analysis);
	pmc_json_set(page, object, "checks", checks);
	if (record->n_passes > 1)
		pmc_json_set(page, object, "same_work", same_work_json(page, &analysis));
	if (scope->subtract_overhead)
		pmc_json_set(page, object, "too_short", json_boolean(analysis.too_short));
	pmc_json_set(page, object, "notes", pmc_explain(record, &analysis));
}

/* No one rate describes unlike groups, but all their checks belong in the one list. */
static void set_unlike_groups(struct pmc_page *page, json_t *object, const json_t *groups)
{
	struct pmc_analysis none = { 0 };
	json_t *checks = json_array(), *group;
	size_t i;

	for (i = 0; i < PMC_METRICS; i++)
		none.metrics[i].status = PMC_NOT_MEASURED;
	set_metrics(page, object, &none);
	json_array_foreach(groups, i, group)
		if (json_array_extend(checks, json_object_get(group, "checks")))
			page->out_of_memory = true;
	pmc_json_set(page, object, "checks", checks);
	pmc_json_set(page, object, "notes", json_array());
}

static void set_analysis(struct pmc_page *page, json_t *object, const struct pmc_scope *whole)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(page->record, groups);
	struct pmc_scope scope = *whole;
	json_t *list = n > 1 ? json_array() : NULL;

	for (size_t i = 0; n > 1 && i < n; i++) {
		json_t *one = group_json(&groups[i]);

		scope.group = groups[i];
		set_group(page, one, &scope);
		pmc_json_append(page, list, one);
	}
	if (pmc_scope_pick_group(page->record, &scope))
		set_group(page, object, &scope);
	else
		set_unlike_groups(page, object, list);
	if (n > 1)
		pmc_json_set(page, object, "groups", list);
}

static void add_count(struct pmc_page *page, const struct pmc_row *row, void *counts)
{
	bool usable = pmc_usable(row->value.status);

	pmc_json_append(
		page, counts,
		json_pack("{s:o, s:o, s:s, s:o}", "event", pmc_json_text(row->count->event),
			  "core_type", pmc_json_text(row->count->core_type), "status",
			  pmc_status_name(row->value.status), row->scope->region ? "sum" : "count",
			  usable ? json_integer((json_int_t)row->value.count) : json_null()));
}

/* The counts of @scope and their analysis. */
static json_t *part_json(struct pmc_page *page, const struct pmc_scope *scope)
{
	json_t *object = json_object(), *counts = json_array();

	pmc_each_row(page, scope, add_count, counts);
	pmc_json_set(page, object, "counts", counts);
	set_analysis(page, object, scope);
	return object;
}

static void add_cpu(struct pmc_page *page, const struct pmc_scope *scope, void *cpus)
{
	char key[16];

	snprintf(key, sizeof(key), "%d", scope->cpu);
	pmc_json_set(page, cpus, key, part_json(page, scope));
}

static json_t *cpus_json(struct pmc_page *page, const struct pmc_scope *scope, bool cores)
{
	json_t *cpus = json_object();

	pmc_each_cpu(page, scope, cores, add_cpu, cpus);
	return cpus;
}

static bool same_key(const json_t *fresh, const json_t *saved, const char *key)
{
	const json_t *value = json_object_get(saved, key);

	return !value || json_equal(value, json_object_get(fresh, key));
}

static bool same_item(const json_t *fresh, const json_t *saved)
{
	return json_is_object(saved) && same_key(fresh, saved, "id") &&
	       same_key(fresh, saved, "core_type") && same_key(fresh, saved, "ring");
}

/* Whether this version would have written @key if it applied. */
static bool is_known_key(const char *key)
{
	for (size_t i = 0; i < PMC_COUNT_OF(analysis_keys); i++)
		if (!strcmp(key, analysis_keys[i]))
			return true;
	for (size_t id = 0; id < PMC_METRICS; id++)
		if (!strcmp(key, pmc_metric_key(id)))
			return true;
	return isdigit((unsigned char)*key) || pmc_role_from_id(key);
}

static bool is_unknown_check(const json_t *item)
{
	const char *id = json_string_value(json_object_get(item, "id"));

	for (size_t i = 0; id && i < PMC_IDENTITIES; i++)
		if (!strcmp(id, pmc_identity_key(i)))
			return false;
	return id;
}

/* Carries over from @saved the keys, and the checks, that this version does not know. */
static void keep_unknown(struct pmc_page *page, json_t *fresh, json_t *saved)
{
	size_t i, k, known = json_array_size(fresh);
	const char *key;
	json_t *value;

	if (json_is_object(fresh)) {
		json_object_foreach(saved, key, value) {
			if (json_object_get(fresh, key))
				keep_unknown(page, json_object_get(fresh, key), value);
			else if (!is_known_key(key))
				pmc_json_set(page, fresh, key, json_incref(value));
		}
	} else if (json_is_object(json_array_get(fresh, 0))) {
		json_array_foreach(saved, i, value) {
			k = i < known && same_item(json_array_get(fresh, i), value) ? i : 0;
			while (k < known && !same_item(json_array_get(fresh, k), value))
				k++;
			if (k < known)
				keep_unknown(page, json_array_get(fresh, k), value);
			else if (is_unknown_check(value))
				pmc_json_append(page, fresh, json_incref(value));
		}
	}
}

void pmc_json_add_analysis(struct pmc_page *page, json_t *object,
			   const struct pmc_record_region *region)
{
	struct pmc_scope scope = { .region = region, .cpu = PMC_ALL, .run = PMC_ALL };
	json_t *fresh = json_object(), *value;
	const char *key;

	set_analysis(page, fresh, &scope);
	/* What an earlier analysis covered, this one does too. */
	if (page->options->per_cpu || json_object_get(object, "cpus"))
		pmc_json_set(page, fresh, "cpus", cpus_json(page, &scope, false));
	if (page->options->per_core || json_object_get(object, "cores"))
		pmc_json_set(page, fresh, "cores", cpus_json(page, &scope, true));
	if (region &&
	    (page->options->subtract_overhead || json_object_get(object, "overhead_subtracted"))) {
		scope.subtract_overhead = true;
		pmc_json_set(page, fresh, "overhead_subtracted", part_json(page, &scope));
	}
	for (size_t i = 0; i < PMC_COUNT_OF(analysis_keys); i++)
		if (!json_object_get(fresh, analysis_keys[i]))
			json_object_del(object, analysis_keys[i]);
	json_object_foreach(fresh, key, value) {
		keep_unknown(page, value, json_object_get(object, key));
		pmc_json_set(page, object, key, json_incref(value));
	}
	json_decref(fresh);
}
