/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The calls of a region in all of a sample's records together: percentiles, self and units. */
#ifndef PMC_ANALYSIS_POOLED_H
#define PMC_ANALYSIS_POOLED_H

#include "analysis/estimate.h"
#include "record/histogram.h"

struct pmc_pooled {
	struct pmc_value total; /* raw, and summed over runs and records */
	GArray *bins; /* of pmc_bin, raw; NULL unless they hold every record's calls */
	bool some_bins; /* a record has them */
	bool net; /* @overhead is to come off each call: that was asked for, and it is known */
	uint64_t overhead;
};

/* Each record's like of @region and @count is found by name. The caller frees @bins. */
struct pmc_pooled pmc_pool_calls(const struct pmc_sample *sample,
				 const struct pmc_record_region *region,
				 const struct pmc_count *count);

/* What a call that counted @raw is shown as. */
static inline uint64_t pmc_pooled_net(const struct pmc_pooled *pooled, uint64_t raw)
{
	return raw - MIN(raw, pooled->overhead);
}

/* The true percentile lies from @low to @high. */
struct pmc_bounded {
	uint64_t value, low, high;
};

/* Needs @bins. */
struct pmc_bounded pmc_pooled_percentile(const struct pmc_pooled *pooled, unsigned int per_mille);

/* Both are not measured unless every record with calls has what they need. */
struct pmc_estimate pmc_estimate_per_unit(const struct pmc_sample *sample,
					  const struct pmc_record_region *region,
					  const struct pmc_count *count);
struct pmc_estimate pmc_estimate_self(const struct pmc_sample *sample,
				      const struct pmc_record_region *region,
				      const struct pmc_count *count);

#endif
