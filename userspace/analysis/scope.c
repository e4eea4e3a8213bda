// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which counts may be combined, and their values in one part, run or region. */
#include <math.h>

#include "analysis/metrics/asked.h"

bool pmc_count_in_group(const struct pmc_count *count, const struct pmc_count_group *group)
{
	return count->mode == group->mode && !g_strcmp0(count->core_type, group->core_type);
}

static size_t add_group(struct pmc_count_group *groups, size_t n, struct pmc_count_group group)
{
	for (size_t i = 0; i < n; i++)
		if (pmc_same_group(&groups[i], &group))
			return n;
	if (n < PMC_MAX_COUNT_GROUPS)
		groups[n++] = group;
	return n;
}

size_t pmc_record_groups(const struct pmc_record *record,
			 struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS])
{
	size_t n = 0;

	pmc_for_each(const struct pmc_count, count, record->counts)
		if (count->role != PMC_ROLE_NONE)
			n = add_group(groups, n,
				      (struct pmc_count_group){ count->core_type, count->mode });
	pmc_for_each(const struct pmc_asked, asked, record->asked)
		n = add_group(groups, n, asked->group);
	return n;
}

const struct pmc_count *pmc_group_count(const struct pmc_record *record,
					struct pmc_count_group group, enum pmc_role role)
{
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (count->role == role && pmc_count_in_group(count, &group) &&
		    pmc_count_total(count).status != PMC_NOT_MEASURED)
			return count;
	return NULL;
}

char *pmc_group_name(char buffer[PMC_GROUP_NAME_SIZE], const struct pmc_count_group *group)
{
	bool both = group->core_type && group->mode;

	snprintf(buffer, PMC_GROUP_NAME_SIZE, "%.64s%s%s%s",
		 group->core_type ? group->core_type : "", both ? ", " : "",
		 group->mode ? pmc_mode_name(group->mode) : "", group->mode ? " mode" : "");
	return buffer;
}

bool pmc_scope_has_runs(const struct pmc_record *record, const struct pmc_scope *scope)
{
	return !scope->part.kind ||
	       (scope->part.kind == PMC_PART_OWNER && !scope->owners && record->n_runs > 1 &&
		pmc_record_owner(record, scope->part)->kind == PMC_OWNER_IS_TARGET);
}

static struct pmc_part member(const struct pmc_scope *scope, guint i)
{
	return scope->owners ? g_array_index(scope->owners, struct pmc_part, i) : scope->part;
}

struct pmc_value pmc_scope_owner_calls(const struct pmc_scope *scope, uint64_t *mean)
{
	struct pmc_value sum = { .status = PMC_NOT_MEASURED };

	*mean = 0;
	for (guint i = 0; i < (scope->owners ? scope->owners->len : 1); i++) {
		struct pmc_value one = pmc_owner_calls(scope->region, member(scope, i), scope->run);

		pmc_value_add(&sum, &one);
		*mean += pmc_value_mean(one).calls;
	}
	return sum;
}

struct pmc_value pmc_scope_sum(const struct pmc_scope *scope, const struct pmc_count *count,
			       int pass)
{
	const struct pmc_series *series = pmc_record_series(scope->region, count);
	struct pmc_value sum = { .status = PMC_NOT_MEASURED, .absent = true };

	if (scope->interval)
		return scope->interval[count->index];
	if (!scope->owners)
		return pmc_series_sum(series, (struct pmc_where){ scope->run, pass, scope->part });
	for (guint i = 0; i < scope->owners->len; i++) {
		struct pmc_value one = pmc_series_sum(
			series, (struct pmc_where){ scope->run, pass, member(scope, i) });

		pmc_value_add(&sum, &one);
		sum.absent &= one.absent;
	}
	return sum;
}

static uint64_t less(uint64_t count, long double part)
{
	return (uint64_t)roundl(fmaxl(count - part, 0));
}

struct pmc_value pmc_scope_net(const struct pmc_scope *scope, struct pmc_value sum)
{
	long double each = pmc_overhead_of(&sum), inner = sum.inner_overhead;

	if (!scope->subtract_overhead)
		return sum;
	sum.has_self &= pmc_self_overhead_known(&sum);
	sum.self = pmc_net_self(&sum);
	sum.self_overhead = 0;
	if (!sum.calls || sum.overhead_unknown)
		return sum;
	sum.apportioned = false;
	sum.count = less(sum.count, each * sum.calls + inner);
	/* Which calls the inner regions were in is not known. */
	sum.range_unknown |= sum.inner_overhead && sum.min != sum.max;
	sum.min = less(sum.min, each + inner / sum.calls);
	sum.max = less(sum.max, each + inner / sum.calls);
	return sum;
}

struct pmc_value pmc_scope_value(const struct pmc_scope *scope, const struct pmc_count *count,
				 int pass)
{
	struct pmc_value value =
		pmc_value_mean(pmc_scope_net(scope, pmc_scope_sum(scope, count, pass)));
	struct pmc_scope one = *scope;

	if (!scope->owners || value.runs < 2)
		return value;
	/* Rounded as each of them is, so that it adds up with the other owners. */
	one.owners = NULL;
	value.count = 0;
	for (guint i = 0; i < scope->owners->len; i++) {
		one.part = member(scope, i);
		value.count +=
			pmc_value_mean(pmc_scope_net(&one, pmc_scope_sum(&one, count, pass))).count;
	}
	return value;
}

bool pmc_scope_has_cache_events(const struct pmc_record *record, const struct pmc_scope *scope,
				bool busy)
{
	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct pmc_value value;

		if (!pmc_is_cache_role(count->role) || !pmc_count_in_group(count, &scope->group))
			continue;
		value = pmc_scope_sum(scope, count, PMC_ALL);
		if (value.status == PMC_INVALID ||
		    (pmc_usable(value.status) && (value.count || !busy)))
			return true;
	}
	return false;
}

struct pmc_stats pmc_count_stats(const struct pmc_record *record, const struct pmc_scope *scope,
				 const struct pmc_count *count)
{
	g_autofree double *values = g_new(double, record->n_runs);
	struct pmc_scope one = *scope;
	size_t n = 0;

	for (one.run = 0; pmc_scope_has_runs(record, scope) && one.run < record->n_runs;
	     one.run++) {
		struct pmc_value value = pmc_scope_value(&one, count, PMC_ALL);

		if (pmc_usable(value.status))
			values[n++] = (double)value.count;
	}
	return pmc_stats_of(values, n);
}

GArray *pmc_scope_parts(const struct pmc_record *record, const struct pmc_scope *scope,
			enum pmc_part_kind kind)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GArray *parts;

	if (kind == PMC_PART_OWNER)
		return pmc_record_owners(record, scope->region);
	parts = g_array_new(false, false, sizeof(struct pmc_part));
	if (!kind)
		return parts;
	pmc_for_each(const struct pmc_count, count, record->counts) {
		const GPtrArray *passes = pmc_record_series(scope->region, count)->passes;

		pmc_for_each(const struct pmc_pass_values, values, passes) {
			for (guint i = 0; i < values->parts->len; i++) {
				const struct pmc_part_value *one =
					&g_array_index(values->parts, struct pmc_part_value, i);
				struct pmc_part part = pmc_part_holding(record, one->part, kind);
				bool idle = scope->region && !one->value.calls &&
					    one->value.status != PMC_INVALID;

				if (part.kind && !idle &&
				    g_hash_table_add(seen, GINT_TO_POINTER(part.id)))
					g_array_append_val(parts, part);
			}
		}
	}
	g_array_sort(parts, pmc_part_compare);
	return parts;
}
