/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The order of a record's regions and owners: by an event, a rate, their calls or their names. */
#ifndef PMC_ANALYSIS_RANKING_H
#define PMC_ANALYSIS_RANKING_H

#include "analysis/analysis.h"

enum pmc_sort_kind {
	PMC_SORT_EVENT,
	PMC_SORT_RATE,
	PMC_SORT_CALLS,
	PMC_SORT_NAME,
};

struct pmc_sort_key {
	enum pmc_sort_kind kind;
	const char *name;
	/* The one that was named, else the first miss event, else the first; "" if there is none. */
	const char *event;
	enum pmc_metric_id rate;
	bool self; /* of an event: by self counts, which are of all callers */
};

/* For a NULL @text, or one that @record has no key for, gives the default and returns false. */
bool pmc_sort_key_find(const struct pmc_record *record, const char *text, struct pmc_sort_key *key);
/* What that takes, with commas between; to g_free(). */
char *pmc_sort_choices(const struct pmc_record *record);

/* What @scope is ranked by; below 0 if it has no value. */
long double pmc_rank_weight(const struct pmc_record *record, const struct pmc_scope *scope,
			    const struct pmc_sort_key *key);
/*
 * The regions, greatest first, and then those without a value. Names ascend, and settle ties. One
 * that is split by target goes by the target's calls.
 */
GPtrArray *pmc_rank_regions(const struct pmc_record *record, const struct pmc_sort_key *key,
			    bool subtract_overhead);
/* The same for the owners of @whole, as pmc_parts. */
GArray *pmc_rank_owners(const struct pmc_record *record, const struct pmc_scope *whole,
			const struct pmc_sort_key *key);

/*
 * Whether @record has paths through probes, and knows their cost. That cost would outweigh what a
 * small function counts itself, so its self counts are shown without it, and come first.
 */
bool pmc_record_is_profile(const struct pmc_record *record);

#endif
