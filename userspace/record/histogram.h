/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How one event's counts were spread over the calls of a region. */
#ifndef PMC_RECORD_HISTOGRAM_H
#define PMC_RECORD_HISTOGRAM_H

#include "record/record.h"

/* So many calls each counted from @low to @high, inclusive. */
struct pmc_bin {
	uint64_t low, high, calls;
};

/*
 * Adds to the calls of all CPUs and valid runs. Only the first pass that has the event is shown.
 * -ERANGE as for pmc_record_add(); -EINVAL if the bin overlaps another without being the same.
 */
int pmc_record_add_bin(struct pmc_record *record, struct pmc_record_region *region,
		       const struct pmc_count *count, struct pmc_where where, struct pmc_bin bin);
/* The same for one pass of a region's series. */
int pmc_pass_add_bin(struct pmc_pass_values *values, struct pmc_bin bin);
/* Of pmc_bin, ascending, and none without calls; or NULL, also if the count is invalid. */
const GArray *pmc_record_histogram(const struct pmc_record_region *region,
				   const struct pmc_count *count);
/* Adds @bins, which may be NULL. False if two overlap or calls overflow; @sum is then of no use. */
bool pmc_histogram_add(GArray *sum, const GArray *bins);

/*
 * The middle, rounded down, of the bin that holds the nearest rank. It is kept within the range of
 * @total, the raw value of the same calls, unless that is NULL. 0 if there are no bins.
 */
uint64_t pmc_percentile(const GArray *bins, const struct pmc_value *total, unsigned int per_mille);

struct pmc_percentile_key {
	const char *key; /* in JSON and CSV */
	unsigned int per_mille;
};

#define PMC_PERCENTILE_KEYS 4
extern const struct pmc_percentile_key pmc_percentile_keys[PMC_PERCENTILE_KEYS];

#endif
