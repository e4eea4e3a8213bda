/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the rest of the module needs from regions, beyond their public interface. */
#ifndef PMC_REGION_INTERNAL_H
#define PMC_REGION_INTERNAL_H

#include <pmcctl/region.h>

#include "pass/pass.h"

/* What a struct pmc_mark holds. That type cannot change, since drivers know it by its checksum. */
struct pmc_start {
	union {
		u64 token;
		u64 ended[PMC_CALL_KINDS]; /* as in struct pmc_cpu */
	};
	u64 began; /* in jiffies */
	u64 began_ticks; /* if time is counted */
	u64 values[PMC_MAX_COUNTERS]; /* by position */
	u64 at_end[PMC_KEYED_FIXED + PMC_KEYED_GENERAL];
	/* With paths, from a caller that gives begin pmc_region_in_mark. */
	u64 key; /* a site, or the slot of a program's call */
	u64 user_mark; /* the address of that call's mark */
};

static_assert(sizeof(struct pmc_start) <= sizeof(struct pmc_mark));
static_assert(offsetof(struct pmc_start, values) ==
	      offsetof(struct pmc_mark, values[PMC_MARK_BEGIN]));
static_assert(offsetof(struct pmc_start, at_end) ==
	      offsetof(struct pmc_mark, values[PMC_MARK_END]));
static_assert(offsetof(struct pmc_start, token) == offsetof(struct pmc_mark, token));

/* The pass that counts regions. Read it with preemption off. */
extern struct pmc_pass_state __rcu *pmc_region_pass;
/* On while the counters are not ones that call sites can read. */
DECLARE_STATIC_KEY_FALSE(pmc_by_list);
/* On with that, and with details or parts. */
DECLARE_STATIC_KEY_FALSE(pmc_ends_in_full);
/* On while a mark needs more than usual: counters by list, calls of probes, a time or a path. */
DECLARE_STATIC_KEY_FALSE(pmc_begins_in_full);
DECLARE_STATIC_KEY_FALSE(pmc_with_time);
DECLARE_STATIC_KEY_FALSE(pmc_with_paths);
DECLARE_STATIC_KEY_FALSE(pmc_with_parts);
/* On if call sites read the counters, and that is the one kind of detail. */
DECLARE_STATIC_KEY_FALSE(pmc_only_paths);
DECLARE_STATIC_KEY_FALSE(pmc_only_rows);
DECLARE_STATIC_KEY_FALSE(pmc_only_bins);
/* The same, with parts and no details. */
DECLARE_STATIC_KEY_FALSE(pmc_only_parts);

extern struct pmc_region pmc_region_in_mark;

/* The two ends with their snapshots. */
void pmc_call_begin(struct pmc_region *region, struct pmc_start *start);
void pmc_call_end_units(struct pmc_region *region, struct pmc_start *start, u64 units);

/* Both ends as functions, which is all that drivers built against version 0.1.0 know. */
DECLARE_STATIC_KEY_FALSE(pmc_regions_on);
void pmc_region_begin_v1(struct pmc_mark *mark);
void pmc_region_end_v1(struct pmc_region *region, struct pmc_mark *mark);

#endif
