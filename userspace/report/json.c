// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A record as JSON, with the keys of its analysis, which are worked out again on every write. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "record/json.h"
#include "record/owner.h"
#include "report/page.h"

/* Those of the record, a region, a group or a part. */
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
	"overhead_subtracted",
	"overhead_shares",
	"cross_pass",
	"interval_metrics",
	"rates_of",
};

static json_t *with_group(json_t *object, const struct pmc_count_group *group)
{
	pmc_json_set(object, "core_type", pmc_json_text(group->core_type));
	pmc_json_set(object, "ring", json_string(pmc_mode_name(group->mode)));
	return object;
}

static json_t *checks_json(const struct pmc_analysis *analysis)
{
	json_t *checks = json_array();

	pmc_for_each_identity(id, analysis->scheme) {
		const struct pmc_identity *identity = &analysis->identities[id];
		bool known = identity->verdict != PMC_IDENTITY_NOT_CHECKABLE;
		json_t *check = json_pack("{s:s}", "id", pmc_equations[id].key);

		pmc_json_set(check, "residual",
			     known ? json_integer(identity->residual) : json_null());
		pmc_json_set(check, "verdict",
			     json_string(pmc_identity_verdict_name(identity->verdict)));
		pmc_json_set(check, "relative", pmc_json_real(known ? identity->relative : NAN));
		pmc_json_set(check, "cross_pass", json_boolean(identity->cross_pass));
		json_array_append_new(checks, with_group(check, &analysis->scope.group));
	}
	return checks;
}

/* A record has the standard metrics of its @scheme, and those that it was asked for. */
static bool has_metric(const struct pmc_record *record, const struct pmc_scheme *scheme,
		       enum pmc_metric_id id)
{
	return (id < PMC_STANDARD_METRICS && pmc_formula_in(scheme, id)) ||
	       pmc_asked_find(record, id, NULL);
}

/*
 * A figure that rests on a derived term stays null in "metrics", so that a script which looks no
 * further cannot take it for a measurement.
 */
static void set_metrics(const struct pmc_record *record, json_t *object,
			const struct pmc_analysis *analysis)
{
	json_t *metrics = json_object(), *derived = json_object();
	g_autoptr(json_t) shares = json_object();
	g_autoptr(json_t) cross_pass = json_array();
	json_t *estimated = json_array(), *untrustworthy = json_array();

	for (size_t id = 0; id < pmc_metric_count(); id++) {
		const struct pmc_metric *metric = &analysis->metrics[id];
		bool measured = pmc_usable(metric->status) && metric->status != PMC_DERIVED;
		const char *key = pmc_formula(id)->key;

		if (!has_metric(record, analysis->scheme, id))
			continue;
		if (measured || !json_object_get(metrics, key))
			pmc_json_set(metrics, key,
				     measured ? json_real(metric->value) : json_null());
		if (metric->cross_pass && pmc_usable(metric->status))
			json_array_append_new(cross_pass, json_string(key));
		if (metric->status == PMC_DERIVED)
			pmc_json_set(derived, key, json_real(metric->value));
		if (metric->scaled)
			json_array_append_new(estimated, json_string(key));
		if (metric->overhead > 0)
			pmc_json_set(shares, key, json_real(metric->overhead));
		if (metric->untrustworthy)
			json_array_append_new(untrustworthy, json_string(key));
	}
	for (enum pmc_role role = 0; role < PMC_ROLE_COUNT; role++)
		if (analysis->terms[role].status == PMC_DERIVED)
			pmc_json_set(derived, pmc_role_id(role),
				     json_integer((json_int_t)analysis->terms[role].count));
	pmc_json_set(object, "metrics", metrics);
	pmc_json_set(object, "derived", derived);
	pmc_json_set(object, "estimated", estimated);
	pmc_json_set(object, "untrustworthy", untrustworthy);
	if (record->asked->len)
		json_object_set(object, "cross_pass", cross_pass);
	if (analysis->scope.region)
		json_object_set(object, "overhead_shares", shares);
}

static void set_metric_stats(json_t *object, const struct pmc_analysis *analysis,
			     const struct pmc_stats *stats)
{
	json_t *all = json_object();

	for (size_t id = 0; id < pmc_metric_count(); id++)
		if (stats[id].n > 1 && pmc_usable(analysis->metrics[id].status) &&
		    analysis->metrics[id].status != PMC_DERIVED)
			pmc_json_set(all, pmc_formula(id)->key, pmc_stats_json(&stats[id]));
	pmc_json_set(object, "metric_stats", all);
}

static json_t *calls_json(double calls)
{
	return calls == floor(calls) && calls <= 0x1p53 ? json_integer((json_int_t)calls) :
							  json_real(calls);
}

static json_t *same_work_json(const struct pmc_analysis *analysis)
{
	bool known = analysis->same_work != PMC_IDENTITY_NOT_CHECKABLE;
	json_t *object = json_pack("{s:s, s:o, s:s?}", "verdict",
				   pmc_identity_verdict_name(analysis->same_work), "spread",
				   known ? json_real(analysis->pass_spread) : json_null(), "role",
				   known ? pmc_role_id(analysis->pass_witness) : NULL);

	if (analysis->scope.region)
		pmc_json_set(object, "calls",
			     json_pack("[o, o]", calls_json(analysis->least_calls),
				       calls_json(analysis->most_calls)));
	return object;
}

/* The one core type that counted anything in @scope; false if several did. */
static bool find_busy_type(const struct pmc_record *record, const struct pmc_scope *scope,
			   const char **core_type)
{
	*core_type = NULL;
	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct pmc_value sum = pmc_scope_sum(scope, count, PMC_ALL);

		if (!count->core_type || sum.status == PMC_NOT_MEASURED ||
		    (pmc_usable(sum.status) && !sum.count))
			continue;
		if (*core_type && strcmp(*core_type, count->core_type) != 0)
			return false;
		*core_type = count->core_type;
	}
	return true;
}

/* A metric that was asked for has one value on a core type, in whichever rings its events are. */
static void adopt_asked(const struct pmc_record *record, struct pmc_scope scope,
			struct pmc_analysis *analysis, struct pmc_stats *stats)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n = record->asked->len ? pmc_record_groups(record, groups) : 0;
	const char *core_type;
	bool single = n && find_busy_type(record, &scope, &core_type);

	pmc_for_each(const struct pmc_asked, asked, record->asked)
		if (n > 1 && asked->id >= PMC_STANDARD_METRICS)
			analysis->metrics[asked->id] =
				(struct pmc_metric){ .status = PMC_NOT_MEASURED };
	for (size_t i = 0; n > 1 && single && i < n; i++) {
		g_autofree struct pmc_analysis *own = NULL;
		g_autofree struct pmc_stats *own_stats = NULL;

		if (g_strcmp0(groups[i].core_type, core_type))
			continue;
		scope.group = groups[i];
		own = pmc_analyse(record, &scope);
		own_stats = pmc_metric_stats(record, &scope);
		pmc_for_each(const struct pmc_asked, asked, record->asked) {
			if (pmc_same_group(&asked->group, &groups[i])) {
				analysis->metrics[asked->id] = own->metrics[asked->id];
				stats[asked->id] = own_stats[asked->id];
			}
		}
	}
}

/* With @for_all it stands for every group. */
static void set_group(const struct pmc_record *record, json_t *object,
		      const struct pmc_scope *scope, bool for_all)
{
	g_autofree struct pmc_analysis *analysis = pmc_analyse(record, scope);
	g_autofree struct pmc_stats *stats = pmc_metric_stats(record, scope);
	struct pmc_sentences *sentences = pmc_explain(analysis);

	if (for_all)
		adopt_asked(record, *scope, analysis, stats);
	set_metrics(record, object, analysis);
	if (record->n_runs > 1 && pmc_scope_has_runs(record, scope))
		set_metric_stats(object, analysis, stats);
	pmc_json_set(object, "checks", checks_json(analysis));
	if (record->n_passes > 1)
		pmc_json_set(object, "same_work", same_work_json(analysis));
	if (scope->subtract_overhead)
		pmc_json_set(object, "too_short", json_boolean(analysis->too_short));
	pmc_json_set(object, "notes", pmc_json_texts(sentences->lines));
	pmc_sentences_free(sentences);
}

/* No one rate describes unlike groups, but all their checks belong in the one list. */
static void set_unlike_groups(const struct pmc_record *record, json_t *object,
			      const struct pmc_scope *scope, const json_t *groups)
{
	g_autofree struct pmc_analysis *none = pmc_analyse(NULL, &(struct pmc_scope){});
	g_autofree struct pmc_stats *stats = g_new0(struct pmc_stats, pmc_metric_count());
	json_t *checks = json_array(), *group;
	size_t i;

	none->scheme = pmc_record_scheme(record);
	adopt_asked(record, *scope, none, stats);
	set_metrics(record, object, none);
	if (record->asked->len && record->n_runs > 1 && pmc_scope_has_runs(record, scope))
		set_metric_stats(object, none, stats);
	json_array_foreach(groups, i, group)
		json_array_extend(checks, json_object_get(group, "checks"));
	pmc_json_set(object, "checks", checks);
	pmc_json_set(object, "notes", json_array());
}

static void set_analysis(const struct pmc_record *record, json_t *object,
			 const struct pmc_scope *whole)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(record, groups);
	struct pmc_scope scope = *whole;
	json_t *list = n > 1 ? json_array() : NULL;

	for (size_t i = 0; n > 1 && i < n; i++) {
		json_t *one = with_group(json_object(), &groups[i]);

		scope.group = groups[i];
		set_group(record, one, &scope, false);
		json_array_append_new(list, one);
	}
	if (pmc_scope_pick_group(record, &scope))
		set_group(record, object, &scope, true);
	else
		set_unlike_groups(record, object, &scope, list);
	if (n > 1)
		pmc_json_set(object, "groups", list);
}

static void add_count(struct pmc_page *page, const struct pmc_row *row, struct pmc_table *table)
{
	pmc_table_row(table);
	pmc_table_text(table, "event", row->count->event);
	pmc_table_text(table, "core_type", row->count->core_type);
	pmc_table_text(table, "status", pmc_status_name(row->value.status));
	if (pmc_usable(row->value.status))
		pmc_table_count(table, row->scope->region ? "sum" : "count", row->value.count);
}

/* The counts of @scope and their analysis. */
static json_t *scope_json(struct pmc_page *page, const struct pmc_scope *scope)
{
	const struct pmc_table_column columns[] = {
		{ "event" }, { "core_type" }, { "status" }, { scope->region ? "sum" : "count" }, {}
	};
	struct pmc_table *table =
		pmc_table_open(NULL, columns, &(struct pmc_table_style){ PMC_FORMAT_JSON });
	json_t *object = json_object();

	pmc_each_row(page, scope, add_count, table);
	pmc_json_set(object, "counts", pmc_table_take(table));
	set_analysis(page->record, object, scope);
	return object;
}

static json_t *parts_json(struct pmc_page *page, const struct pmc_scope *whole,
			  enum pmc_part_kind kind)
{
	g_autoptr(GArray) parts = pmc_scope_parts(page->record, whole, kind);
	struct pmc_scope scope = *whole;
	json_t *object = json_object();

	for (guint i = 0; i < parts->len; i++) {
		scope.part = g_array_index(parts, struct pmc_part, i);
		pmc_json_set_by_id(object, scope.part.id, scope_json(page, &scope));
	}
	return object;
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
	for (size_t i = 0; i < G_N_ELEMENTS(analysis_keys); i++)
		if (!strcmp(key, analysis_keys[i]))
			return true;
	for (size_t id = 0; id < pmc_metric_count(); id++)
		if (!strcmp(key, pmc_formula(id)->key))
			return true;
	for (size_t kind = 0; kind < PMC_PART_KINDS; kind++)
		if (!g_strcmp0(key, pmc_parts[kind].plural))
			return true;
	return isdigit((unsigned char)*key) || pmc_role_from_id(key);
}

static bool is_unknown_check(const json_t *item)
{
	const char *id = json_string_value(json_object_get(item, "id"));

	for (size_t i = 0; id && i < PMC_IDENTITIES; i++)
		if (!strcmp(id, pmc_equations[i].key))
			return false;
	return id;
}

/* Carries over from @saved the keys, and the checks, that this version does not know. */
static void keep_unknown(json_t *fresh, json_t *saved)
{
	size_t i, k, known = json_array_size(fresh);
	const char *key;
	json_t *value;

	if (json_is_object(fresh)) {
		json_object_foreach(saved, key, value) {
			if (json_object_get(fresh, key))
				keep_unknown(json_object_get(fresh, key), value);
			else if (!is_known_key(key))
				pmc_json_set(fresh, key, json_incref(value));
		}
	} else if (json_is_object(json_array_get(fresh, 0))) {
		json_array_foreach(saved, i, value) {
			k = i < known && same_item(json_array_get(fresh, i), value) ? i : 0;
			while (k < known && !same_item(json_array_get(fresh, k), value))
				k++;
			if (k < known)
				keep_unknown(json_array_get(fresh, k), value);
			else if (is_unknown_check(value))
				json_array_append_new(fresh, json_incref(value));
		}
	}
}

static void add_analysis(struct pmc_page *page, json_t *object,
			 const struct pmc_record_region *region, struct pmc_part part)
{
	struct pmc_scope scope = { .region = region, .part = part, .run = PMC_ALL };
	g_autoptr(json_t) fresh = json_object();
	const char *key;
	json_t *value;

	if (!region && !part.kind && pmc_record_scheme(page->record)->of_fills)
		pmc_json_set(fresh, "rates_of", json_string(PMC_OF_FILLS));
	set_analysis(page->record, fresh, &scope);
	/* What an earlier analysis covered, this one does too. */
	for (enum pmc_part_kind kind = PMC_WHOLE + 1; !part.kind && kind < PMC_PART_KINDS; kind++)
		if (pmc_parts[kind].plural &&
		    (page->options->by == kind || json_object_get(object, pmc_parts[kind].plural)))
			pmc_json_set(fresh, pmc_parts[kind].plural, parts_json(page, &scope, kind));
	if (region &&
	    (page->options->subtract_overhead || json_object_get(object, "overhead_subtracted"))) {
		scope.subtract_overhead = true;
		pmc_json_set(fresh, "overhead_subtracted", scope_json(page, &scope));
	}
	for (size_t i = 0; i < G_N_ELEMENTS(analysis_keys); i++)
		if (!json_object_get(fresh, analysis_keys[i]))
			json_object_del(object, analysis_keys[i]);
	json_object_foreach(fresh, key, value) {
		keep_unknown(value, json_object_get(object, key));
		pmc_json_set(object, key, json_incref(value));
	}
}

static void add_analyses(struct pmc_page *page, json_t *object,
			 const struct pmc_record_region *region)
{
	g_autoptr(GArray) owners = pmc_record_owners(page->record, region);

	add_analysis(page, object, region, (struct pmc_part){ PMC_WHOLE });
	for (guint i = 0; i < owners->len; i++)
		add_analysis(page, json_array_get(json_object_get(object, "parts"), i), region,
			     g_array_index(owners, struct pmc_part, i));
}

static void add_interval_metric(struct pmc_page *page, const struct pmc_row *row,
				struct pmc_table *table)
{
	const struct pmc_record_region *region = row->scope->region;

	if (!row->asked)
		return;
	pmc_table_row(table);
	pmc_table_real(table, "time", "%.9f", row->interval->time);
	pmc_table_count(table, "run", row->interval->run + 1);
	pmc_table_count(table, "pass", row->interval->pass + 1);
	pmc_table_text(table, "source", region ? region->source : NULL);
	pmc_table_text(table, "region", region ? region->name : NULL);
	if (row->scope->part.kind)
		pmc_table_value(table, "part",
				json_pack("{s:i}", pmc_parts[row->scope->part.kind].key,
					  row->scope->part.id));
	pmc_table_text(table, "core_type", row->count->core_type);
	pmc_table_text(table, "metric", row->count->event);
	pmc_table_text(table, "status", pmc_status_name(row->rate.status));
	if (pmc_usable(row->rate.status))
		pmc_table_real(table, "value", "%g", row->rate.value);
	pmc_table_value(table, "untrustworthy", json_boolean(row->rate.untrustworthy));
	if (region)
		pmc_table_value(
			table, "overhead_subtracted",
			json_boolean(row->scope->subtract_overhead && !row->rate.unsubtracted));
}

static void set_interval_metrics(struct pmc_page *page, json_t *object)
{
	static const struct pmc_table_column columns[] = { { "time" },
							   { "run" },
							   { "pass" },
							   { "source" },
							   { "region" },
							   { "part" },
							   { "core_type" },
							   { "metric" },
							   { "value" },
							   { "status" },
							   { "untrustworthy" },
							   { "overhead_subtracted" },
							   {} };
	struct pmc_table *table =
		pmc_table_open(NULL, columns, &(struct pmc_table_style){ PMC_FORMAT_JSON });
	g_autoptr(json_t) rows = NULL;

	pmc_each_interval_row(page, add_interval_metric, table);
	rows = pmc_table_take(table);
	if (json_array_size(rows))
		json_object_set(object, "interval_metrics", rows);
}

json_t *pmc_page_json(struct pmc_page *page)
{
	const struct pmc_record *record = page->record;
	json_t *object = pmc_record_json(record), *regions = json_object_get(object, "regions");

	for (guint i = 0; i < record->regions->len; i++)
		add_analyses(page, json_array_get(regions, i), record->regions->pdata[i]);
	add_analyses(page, object, NULL);
	if (record->asked->len)
		set_interval_metrics(page, object);
	pmc_json_set(object, "warnings", pmc_json_texts(page->warnings->lines));
	pmc_json_set(object, "remarks", pmc_json_texts(record->remarks->lines));
	if (record->scale && !record->saved)
		pmc_json_set(object, "scale", json_integer((json_int_t)record->scale));
	json_object_update_missing(object, record->extra);
	return object;
}
