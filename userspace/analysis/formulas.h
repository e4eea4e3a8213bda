/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The rates and identities, as sums over sets of event roles. */
#ifndef PMC_ANALYSIS_FORMULAS_H
#define PMC_ANALYSIS_FORMULAS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/intel/role.h"

#define PMC_TERM(role) (1U << PMC_ROLE_##role)
_Static_assert(PMC_ROLE_COUNT <= 32, "a set of roles is 32 bits");

/* A metric is known by its place in the list of formulas. The code names the built-in ones. */
enum pmc_metric_id {
	PMC_L1_MISS_RATE,
	PMC_L2_MISS_RATE,
	PMC_L3_MISS_RATE,
	PMC_L1_MISSES_PER_LOAD,
	PMC_L1_MPKI,
	PMC_L2_MPKI,
	PMC_L3_MPKI,
	PMC_SERVED_L1, /* six fractions of all loads */
	PMC_SERVED_FB,
	PMC_SERVED_L2,
	PMC_SERVED_L3,
	PMC_SERVED_MEMORY,
	PMC_SERVED_UNCLASSIFIED,
	PMC_IPC,
	PMC_FILLS_PER_L1_MISS,
	PMC_ACCESSES_PER_FILL,
	PMC_STORE_MISSES_BY_FILLS, /* three estimates of the same number */
	PMC_STORE_MISSES_BY_RFO,
	PMC_STORE_MISSES_BY_TRANS,
	PMC_LLC_MISS_RATE,
	PMC_LLC_LOAD_MISS_RATE,
	PMC_LLC_STORE_MISS_RATE,
};

/* Where a table shows a metric that has no place of its own in the cache report. */
enum pmc_listing {
	PMC_LISTED, /* on a line, with its meaning */
	PMC_LISTED_WITH_TERMS,
	PMC_NOT_LISTED,
};

/* scale * (plus - minus) / over; with no @over, a count of events. */
struct pmc_formula {
	const char *key, *title; /* in JSON, and for people */
	uint32_t plus, minus, over;
	int scale; /* 0 for a fraction */
	const char *meaning; /* the formula in words */
	enum pmc_listing listing;
};

enum pmc_identity_id {
	PMC_IDENTITY_LOADS,
	PMC_IDENTITY_L1_MISS,
	PMC_IDENTITY_L2_MISS,
	PMC_IDENTITY_L1_MISS_SOURCES,
	PMC_IDENTITY_LOAD_SOURCES,
	PMC_IDENTITIES
};

struct pmc_equation {
	const char *key;
	enum pmc_role left;
	uint32_t right;
	const char *text;
};

#define PMC_LEVELS 3

struct pmc_level {
	const char *name;
	enum pmc_role hit, miss;
	enum pmc_metric_id rate, mpki;
};

/* The list of formulas starts with the built-in ones. Add to it before analysing anything. */
enum pmc_metric_id pmc_metric_add(const struct pmc_formula *formula);
size_t pmc_metric_count(void);
const struct pmc_formula *pmc_formula(enum pmc_metric_id id);

static inline bool pmc_metric_is_fraction(enum pmc_metric_id id)
{
	return !pmc_formula(id)->scale;
}

extern const struct pmc_equation pmc_equations[PMC_IDENTITIES];
extern const struct pmc_level pmc_levels[PMC_LEVELS];

static inline bool pmc_is_cache_role(enum pmc_role role)
{
	return role >= PMC_ROLE_L1_HIT;
}

/* Cycles measure time. */
static inline bool pmc_measures_work(enum pmc_role role)
{
	return role != PMC_ROLE_NONE && role != PMC_ROLE_CYCLES && role != PMC_ROLE_REF_CYCLES;
}

#endif
