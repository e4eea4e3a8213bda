/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Statistics of repeated runs. */
#ifndef PMC_RECORD_STATS_H
#define PMC_RECORD_STATS_H

#include "output/json.h"

struct pmc_stats {
	size_t n; /* with 0, the rest is 0 too */
	double mean, median;
	double deviation; /* of the sample; 0 unless n > 1 */
	double margin; /* the mean's 95% interval is mean +- margin; 0 unless n > 1 */
};

/* Sorts @values. */
struct pmc_stats pmc_stats_of(double *values, size_t n);
/* Student's t for a two-sided 95% interval. @freedom is at least 1, and may be fractional. */
double pmc_stats_t95(double freedom);

/* With its keys in a record. */
json_t *pmc_stats_json(const struct pmc_stats *stats);

#endif
