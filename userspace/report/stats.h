/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Statistics of repeated runs. */
#ifndef PMC_REPORT_STATS_H
#define PMC_REPORT_STATS_H

#include "report/analysis.h"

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

/* Over the runs that have a usable value; n is 0 if none has, or if memory ran out. */
struct pmc_stats pmc_count_stats(const struct pmc_record *record, const struct pmc_scope *scope,
				 const struct pmc_count *count);
void pmc_metric_stats(const struct pmc_record *record, const struct pmc_scope *scope,
		      struct pmc_stats stats[PMC_METRICS]);

#endif
