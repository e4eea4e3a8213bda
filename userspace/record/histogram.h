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
 * Adds to the calls of all CPUs and valid runs. Only the first pass that has the event is kept.
 * -ERANGE as for pmc_record_add(); -EINVAL if the bin overlaps another without being the same.
 */
int pmc_record_add_bin(struct pmc_record *record, struct pmc_record_region *region,
		       const struct pmc_count *count, struct pmc_where where, struct pmc_bin bin);
/* Of pmc_bin, ascending, and none without calls; or NULL. */
const GArray *pmc_record_histogram(const struct pmc_record_region *region,
				   const struct pmc_count *count);

#endif
