// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Choosing the one group of counts that stands for a record. */
#include "analysis/analysis.h"

static bool has_miss_rate(const struct pmc_record *record, const struct pmc_scope *scope)
{
	g_autofree struct pmc_analysis *analysis = pmc_analyse(record, scope);

	pmc_for_each_level(level, analysis->scheme)
		if (pmc_usable(analysis->metrics[level->rate].status))
			return true;
	return false;
}

bool pmc_scope_pick_group(const struct pmc_record *record, struct pmc_scope *scope)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS], busy[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(record, groups), n_busy = 0, n_rated = 0;
	struct pmc_scope each = *scope;

	scope->group = n ? groups[0] : (struct pmc_count_group){ 0 };
	if (n < 2)
		return true;
	for (size_t i = 0; i < n; i++) {
		each.group = groups[i];
		if (pmc_scope_has_cache_events(record, &each, true))
			busy[n_busy++] = groups[i];
	}
	if (!n_busy)
		return false;
	scope->group = busy[0];
	if (n_busy == 1)
		return true;
	/* A stray event in other rings takes nothing from the rates; another core type does. */
	for (size_t i = 0; i < n_busy; i++) {
		each.group = busy[i];
		if (g_strcmp0(busy[i].core_type, busy[0].core_type))
			return false;
		if (has_miss_rate(record, &each)) {
			scope->group = busy[i];
			n_rated++;
		}
	}
	return n_rated == 1;
}

bool pmc_record_main_group(const struct pmc_record *record, struct pmc_count_group *group)
{
	struct pmc_scope scope = { .run = PMC_ALL };
	bool found = pmc_scope_pick_group(record, &scope);

	*group = scope.group;
	return found;
}
