/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The list of metrics, the formulas of the standard ones, and the identities. */
#ifndef PMC_ANALYSIS_FORMULAS_H
#define PMC_ANALYSIS_FORMULAS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analysis/metrics/recipe.h"
#include "record/vendor.h"

#define PMC_TERM(role) (1U << PMC_ROLE_##role)
_Static_assert(PMC_ROLE_COUNT <= 32, "a set of roles is 32 bits");

/*
 * A metric is known by its place in the list of formulas. The code names the standard ones, which
 * every analysis has a place for, and whose events are roles.
 */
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
	PMC_FROM_L2, /* five fractions of AMD's demand fills */
	PMC_FROM_L3,
	PMC_FROM_NEAR_MEMORY,
	PMC_FROM_FAR_MEMORY,
	PMC_FROM_ELSEWHERE,
	PMC_STANDARD_METRICS
};

#define PMC_MAX_METRICS 4096
#define PMC_MAX_METRIC_NAME 120

/* Where a table shows a metric that has no place of its own in the cache report. */
enum pmc_listing {
	PMC_LISTED, /* on a line, with its meaning */
	PMC_LISTED_WITH_TERMS,
	PMC_NOT_LISTED,
};

struct pmc_formula {
	const char *key, *title; /* in JSON, and for people */
	const char *text; /* in perf's language */
	const char *groups; /* of -M */
	const char *meaning; /* the formula in words */
	enum pmc_listing listing;
	bool percent; /* it is a fraction, and shown so */
	bool bounded; /* above 1 it would be nonsense */
	bool is_count; /* it grows with the work, as a ratio does not */
	const char *unit; /* or NULL */
	/* Of a standard one. The others have a recipe in each record. */
	const struct pmc_recipe *recipe;
	uint32_t roles;
};

enum pmc_identity_id {
	PMC_IDENTITY_LOADS,
	PMC_IDENTITY_L1_MISS,
	PMC_IDENTITY_L2_MISS,
	PMC_IDENTITY_L1_MISS_SOURCES,
	PMC_IDENTITY_LOAD_SOURCES,
	PMC_IDENTITY_FILL_PARTS, /* AMD's from here on */
	PMC_IDENTITY_FILL_SOURCES,
	PMC_IDENTITIES
};

struct pmc_equation {
	const char *key;
	enum pmc_role left;
	uint32_t right;
	const char *text;
	bool at_least; /* the left is no less than those on the right that were measured */
};

#define PMC_LEVELS 3

struct pmc_level {
	const char *name;
	enum pmc_metric_id rate, mpki;
	enum pmc_role lead; /* the event whose row has the rate */
	const char *of; /* what the rate is a share of */
	enum pmc_role hit, miss; /* where events count just these; not on AMD */
};

/* How one vendor's events give rates. A metric that both have has the same key and title. */
struct pmc_scheme {
	struct pmc_formula *formulas; /* by standard metric; those that it lacks are empty */
	struct pmc_level levels[PMC_LEVELS];
	enum pmc_identity_id first_identity, end_identity;
	enum pmc_role accesses; /* which measures the length of a region */
	bool of_fills; /* its rates are of lines filled, not of retired loads */
};

#define PMC_FILLS_EXPLAINED                                                                       \
	"AMD's rates are of the lines that loads and stores alike brought into L1 on demand: "    \
	"without prefetches, with speculation. Intel's are of retired loads, so the two are not " \
	"comparable."

#define pmc_for_each_level(level, scheme)                                                         \
	for (const struct pmc_level *level = (scheme)->levels, *level##_end = level + PMC_LEVELS; \
	     level < level##_end; level++)
#define pmc_for_each_identity(id, scheme) \
	for (enum pmc_identity_id id = (scheme)->first_identity; id < (scheme)->end_identity; id++)

const struct pmc_scheme *pmc_scheme(bool is_amd);
/* Intel's, unless @record shows that it is from AMD. Takes NULL. */
const struct pmc_scheme *pmc_record_scheme(const struct pmc_record *record);
/* NULL for a standard metric that @scheme lacks. */
const struct pmc_formula *pmc_formula_in(const struct pmc_scheme *scheme, enum pmc_metric_id id);

/* Finds the like of @formula, or adds a copy; -1 if the list is full. Not while an analysis exists. */
int pmc_metric_add(const struct pmc_formula *formula);
/* Or -1. */
int pmc_standard_metric(const char *key);
/* All loads less those that L1 served, missed or was fetching, as a share. */
const struct pmc_formula *pmc_unclassified_at_l1(void);
bool pmc_is_metric_name(const char *name);
size_t pmc_metric_count(void);
/* For its key, title and kind. Its text, meaning and roles may be those of another scheme. */
const struct pmc_formula *pmc_formula(enum pmc_metric_id id);

static inline bool pmc_metric_is_fraction(enum pmc_metric_id id)
{
	return pmc_formula(id)->percent;
}

extern const struct pmc_equation pmc_equations[PMC_IDENTITIES];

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
