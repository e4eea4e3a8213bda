/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The rates and identities, as sums over sets of event roles. */
#ifndef PMC_REPORT_FORMULAS_H
#define PMC_REPORT_FORMULAS_H

#include "report/analysis.h"

#define PMC_TERM(role) (1U << PMC_ROLE_##role)
_Static_assert(PMC_ROLE_COUNT <= 32, "a set of roles is 32 bits");

/* scale * (plus - minus) / over; with no @over, a count of events. */
struct pmc_formula {
	const char *key, *title;
	uint32_t plus, minus, over;
	int scale; /* 0 for a fraction */
	const char *meaning; /* the formula in words */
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

extern const struct pmc_formula pmc_formulas[PMC_METRICS];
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
