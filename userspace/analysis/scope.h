/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Choosing the counts, and the part of them, that one analysis covers. */
#ifndef PMC_ANALYSIS_SCOPE_H
#define PMC_ANALYSIS_SCOPE_H

#include "record/owner.h"
#include "record/stats.h"

/* Counts that may be combined: those of one core type, in the same rings. */
struct pmc_count_group {
	const char *core_type;
	enum pmc_mode mode;
};

#define PMC_MAX_COUNT_GROUPS 24

struct pmc_scope {
	struct pmc_count_group group;
	const struct pmc_record_region *region; /* NULL: the whole record */
	struct pmc_part part;
	int run; /* or PMC_ALL; otherwise only if pmc_scope_has_runs() */
	bool subtract_overhead;
	bool per_call; /* of the metrics that are numbers of events */
	const GArray *owners; /* of pmc_part, @part among them: the scope is their sum; or NULL */
	const struct pmc_value *interval; /* by count: the values of one interval, as pass 0; or NULL */
};

static inline bool pmc_same_group(const struct pmc_count_group *a, const struct pmc_count_group *b)
{
	return a->mode == b->mode && !g_strcmp0(a->core_type, b->core_type);
}

#define PMC_SCOPE(of) ((struct pmc_scope){ .group = (of), .run = PMC_ALL })

/* The groups that have an event with a role or a metric, in order of appearance. Returns how many. */
size_t pmc_record_groups(const struct pmc_record *record,
			 struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS]);
bool pmc_count_in_group(const struct pmc_count *count, const struct pmc_count_group *group);
/* The first measured count of @group that has @role, or NULL. */
const struct pmc_count *pmc_group_count(const struct pmc_record *record,
					struct pmc_count_group group, enum pmc_role role);
/* "cpu_atom, user mode", or "" for the usual group. */
#define PMC_GROUP_NAME_SIZE 96
char *pmc_group_name(char buffer[PMC_GROUP_NAME_SIZE], const struct pmc_count_group *group);

/* Whether the values of each run are known: for the whole, and for the target if there are several. */
bool pmc_scope_has_runs(const struct pmc_record *record, const struct pmc_scope *scope);
/* The calls of the owners of @scope, which has a region: summed over the runs, and their mean. */
struct pmc_value pmc_scope_owner_calls(const struct pmc_scope *scope, uint64_t *mean);

/* One count within @scope, whose group is ignored, and @pass, which may be PMC_ALL. */
struct pmc_value pmc_scope_value(const struct pmc_scope *scope, const struct pmc_count *count,
				 int pass);
/* The same, but summed over the runs, and with the overhead still in it. */
struct pmc_value pmc_scope_sum(const struct pmc_scope *scope, const struct pmc_count *count,
			       int pass);
/* @sum less its own and its inner regions' markers, if @scope asks for that. So is @self. */
struct pmc_value pmc_scope_net(const struct pmc_scope *scope, struct pmc_value sum);
/* Over the runs that have a usable value. */
struct pmc_stats pmc_count_stats(const struct pmc_record *record, const struct pmc_scope *scope,
				 const struct pmc_count *count);
/* Whether any cache event of @scope has a value; with @busy, one above 0. */
bool pmc_scope_has_cache_events(const struct pmc_record *record, const struct pmc_scope *scope,
				bool busy);
/* The pmc_parts of @kind that have values in @scope, ascending. */
GArray *pmc_scope_parts(const struct pmc_record *record, const struct pmc_scope *scope,
			enum pmc_part_kind kind);

#endif
