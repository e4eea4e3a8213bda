// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The order of a record's regions and owners: by an event, a rate, their calls or their names. */
#include <math.h>
#include <string.h>

#include "analysis/metrics/asked.h"
#include "analysis/ranking.h"

#define NO_VALUE (-HUGE_VAL)

static bool counts_misses(const struct pmc_count *count)
{
	return strstr(pmc_role_id(count->role), "miss") || count->role == PMC_ROLE_DEMAND_FILLS ||
	       strcasestr(count->name ?: count->event, "miss");
}

static const char *default_event(const struct pmc_record *record)
{
	const char *first = NULL;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		if (pmc_count_total(count).status == PMC_NOT_MEASURED ||
		    (!record->tool && pmc_count_is_software(count)))
			continue;
		if (counts_misses(count))
			return count->event;
		first = first ?: count->event;
	}
	return first ?: "";
}

/* Goes by the events alone, so that it can be asked before anything is counted. */
static bool allows_rate(const struct pmc_record *record, enum pmc_metric_id metric)
{
	const struct pmc_scheme *scheme = pmc_record_scheme(record);
	const struct pmc_formula *formula = pmc_formula_in(scheme, metric);
	uint32_t counted = 0, known;

	if (!formula)
		return false;
	pmc_for_each(const struct pmc_asked, asked, record->asked)
		if (asked->recipe && !strcmp(pmc_formula(asked->id)->key, formula->key))
			return asked->id == metric;
	pmc_for_each(const struct pmc_count, count, record->counts)
		counted |= 1U << count->role;
	known = counted;
	pmc_for_each_identity(id, scheme) {
		uint32_t roles = 1U << pmc_equations[id].left | pmc_equations[id].right;

		if (__builtin_popcount(roles & ~counted) == 1)
			known |= roles;
	}
	return formula->recipe && !formula->is_count && !(formula->roles & ~known);
}

static const struct pmc_count *find_event(const struct pmc_record *record, const char *text)
{
	const struct pmc_count *by_role = NULL;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		if (!strcmp(count->event, text))
			return count;
		if (!by_role && count->role && !strcmp(pmc_role_id(count->role), text))
			by_role = count;
	}
	return by_role;
}

bool pmc_sort_key_find(const struct pmc_record *record, const char *text, struct pmc_sort_key *key)
{
	const struct pmc_count *count = text ? find_event(record, text) : NULL;
	const char *event = count ? count->event : default_event(record);

	*key = (struct pmc_sort_key){ PMC_SORT_EVENT, event, event };
	if (count || !text)
		return count;
	if (!strcmp(text, "calls"))
		*key = (struct pmc_sort_key){ PMC_SORT_CALLS, text, event };
	if (!strcmp(text, "name"))
		*key = (struct pmc_sort_key){ PMC_SORT_NAME, text, event };
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++)
		if (!strcmp(pmc_formula(id)->key, text) && allows_rate(record, id))
			*key = (struct pmc_sort_key){ PMC_SORT_RATE, text, event, id };
	return key->kind != PMC_SORT_EVENT;
}

char *pmc_sort_choices(const struct pmc_record *record)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GString *choices = g_string_new("calls, name");

	pmc_for_each(const struct pmc_count, count, record->counts)
		if (g_hash_table_add(seen, (char *)count->event))
			g_string_append_printf(choices, ", %s", count->event);
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++)
		if (allows_rate(record, id))
			g_string_append_printf(choices, ", %s", pmc_formula(id)->key);
	return g_string_free(choices, false);
}

/* The sum over core types only orders the rows, and is never shown. */
static long double total_of(const struct pmc_record *record, const struct pmc_scope *scope,
			    const char *event, bool self)
{
	long double total = NO_VALUE;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct pmc_value value;

		if (pmc_record_find_count(record, event, count->core_type) != count)
			continue;
		value = pmc_scope_net(scope, pmc_scope_sum(scope, count, PMC_ALL));
		if (value.status == PMC_INVALID)
			return NO_VALUE;
		if (pmc_usable(value.status))
			total = fmaxl(total, 0) +
				(long double)(self ? value.self : value.count) / (value.runs ?: 1);
	}
	return total;
}

static double highest_rate(const struct pmc_record *record, struct pmc_scope scope,
			   enum pmc_metric_id id)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(record, groups);
	double highest = NO_VALUE;

	for (size_t i = 0; i < n; i++) {
		g_autofree struct pmc_analysis *analysis = NULL;

		scope.group = groups[i];
		analysis = pmc_analyse(record, &scope);
		if (pmc_usable(analysis->metrics[id].status))
			highest = fmax(highest, analysis->metrics[id].value);
	}
	return highest;
}

static long double calls_of(const struct pmc_scope *scope)
{
	struct pmc_value sum;
	uint64_t mean;

	if (!scope->region)
		return NO_VALUE;
	if (!scope->part.kind)
		return pmc_record_calls(scope->region, PMC_ALL).calls;
	sum = pmc_scope_owner_calls(scope, &mean);
	return (long double)sum.calls / (sum.runs ?: 1);
}

long double pmc_rank_weight(const struct pmc_record *record, const struct pmc_scope *scope,
			    const struct pmc_sort_key *key)
{
	if (key->kind == PMC_SORT_EVENT)
		return total_of(record, scope, key->event, key->self);
	if (key->kind == PMC_SORT_RATE)
		return highest_rate(record, *scope, key->rate);
	return key->kind == PMC_SORT_CALLS ? calls_of(scope) : 0;
}

struct ranked {
	long double weight;
	const char *name, *source; /* either may be NULL */
	guint place; /* before the ranking */
};

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	if (!a->name != !b->name)
		return a->name ? -1 : 1;
	return g_strcmp0(a->name, b->name)	       ?:
		       g_strcmp0(a->source, b->source) ?:
							 (int)a->place - (int)b->place;
}

GPtrArray *pmc_rank_regions(const struct pmc_record *record, const struct pmc_sort_key *key,
			    bool subtract_overhead)
{
	g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct ranked));
	struct pmc_scope scope = { .run = PMC_ALL, .subtract_overhead = subtract_overhead };
	GPtrArray *regions = g_ptr_array_new();

	pmc_for_each(struct pmc_record_region, region, record->regions) {
		struct ranked one = { 0, region->name, region->source, list->len };

		scope.region = region;
		if (!key->self)
			scope.part = pmc_region_lead(record, region);
		one.weight = pmc_rank_weight(record, &scope, key);
		g_array_append_val(list, one);
	}
	g_array_sort(list, compare_ranked);
	for (guint i = 0; i < list->len; i++)
		g_ptr_array_add(
			regions,
			pmc_record_region(record, g_array_index(list, struct ranked, i).place));
	return regions;
}

GArray *pmc_rank_owners(const struct pmc_record *record, const struct pmc_scope *whole,
			const struct pmc_sort_key *key)
{
	g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct ranked));
	GArray *owners = pmc_record_owners(record, whole->region);
	struct pmc_scope scope = *whole;

	for (guint i = 0; i < owners->len; i++) {
		struct ranked one = { 0 };

		scope.part = g_array_index(owners, struct pmc_part, i);
		one.weight = pmc_rank_weight(record, &scope, key);
		one.name = pmc_record_owner(record, scope.part)->name;
		one.place = (guint)scope.part.id;
		g_array_append_val(list, one);
	}
	g_array_sort(list, compare_ranked);
	for (guint i = 0; i < list->len; i++)
		g_array_index(owners, struct pmc_part, i).id =
			(int)g_array_index(list, struct ranked, i).place;
	return owners;
}

bool pmc_record_is_profile(const struct pmc_record *record)
{
	static const char *const probes[] = { "probe", "syscall", "irq", "softirq", "work", NULL };
	bool probed = false;

	if (!record->paths->len)
		return false;
	pmc_for_each(const struct pmc_record_region, region, record->regions) {
		probed |= g_strv_contains(probes, region->source);
		pmc_for_each(const struct pmc_count, count, record->counts) {
			struct pmc_value sum =
				pmc_series_sum(pmc_record_series(region, count), PMC_OVERALL);

			if (pmc_usable(sum.status) && sum.has_self &&
			    !pmc_self_overhead_known(&sum))
				return false;
		}
	}
	return probed;
}
