/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where the loads of a chase were really served. */
#ifndef PMC_BENCH_CHECK_DISPLACEMENT_H
#define PMC_BENCH_CHECK_DISPLACEMENT_H

#include "bench/check/verdict.h"

/* Where a line can be: at a depth, where PMC_MEMORY is the near one, or at one of these. */
enum {
	PMC_FAR = PMC_DEPTHS,
	PMC_ELSEWHERE,
	PMC_PLACES
};

#define PMC_AT(place) (1U << (place))
#define PMC_FROM(place) (PMC_AT(PMC_PLACES) - PMC_AT(place))

/* The shares of a chase's loads that were not served by its own level. */
struct pmc_displacement {
	double room; /* what the nearer levels may have served */
	double nearer, further;
};

/* The chase whose lines @pattern uses, and which tells where those were. */
enum pmc_check_pattern pmc_chase_of(enum pmc_check_pattern pattern);
/* The place that is meant to serve it. */
unsigned int pmc_home_of(enum pmc_check_pattern chase);
/* The set of the other places that are no nearer. */
unsigned int pmc_further_than(enum pmc_check_pattern chase);
/* @unconfirmed: where no second event can tell, take the word of those under test. */
struct pmc_displacement pmc_displacement(const struct pmc_evidence *evidence,
					 enum pmc_check_pattern chase, bool unconfirmed);
/* What AMD's sources count as a share of all fills, if no call can have added up; else NaN. */
double pmc_sources_misfit(const struct pmc_evidence *evidence, enum pmc_check_pattern pattern);

#endif
