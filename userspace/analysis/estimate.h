/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A count or a rate together with its uncertainty, from whatever repeats there are. */
#ifndef PMC_ANALYSIS_ESTIMATE_H
#define PMC_ANALYSIS_ESTIMATE_H

#include "analysis/analysis.h"

/* One record, with its own repeats if it has any; or several, each of which is one repeat. */
struct pmc_sample {
	const struct pmc_record *const *records;
	size_t n;
	bool subtract_overhead; /* from its regions */
	/* Narrowed to the namesakes of @owner, unless that is NULL; or to a @part of its one record. */
	const struct pmc_owner *owner;
	GHashTable *namesakes; /* see namesakes.h */
	struct pmc_part part;
};

struct pmc_estimate {
	double value; /* NAN unless pmc_usable() */
	enum pmc_status status;
	bool untrustworthy; /* it rests on a violated identity */
	double error; /* the standard error of @value */
	double freedom; /* its degrees of freedom; 0 without repeats, and so without @error */
	double overhead; /* as in struct pmc_metric */
};

/*
 * @count and @region belong to the sample's first record. A NULL @region is the whole record.
 * @per_call asks for one call of a region, not for their sum.
 */
struct pmc_estimate pmc_estimate_count(const struct pmc_sample *sample,
				       const struct pmc_record_region *region,
				       const struct pmc_count *count, bool per_call);
struct pmc_estimate pmc_estimate_calls(const struct pmc_sample *sample,
				       const struct pmc_record_region *region);
/* By metric. To g_free(). */
struct pmc_estimate *pmc_estimate_metrics(const struct pmc_sample *sample,
					  const struct pmc_record_region *region,
					  struct pmc_count_group group, bool per_call);
/* Half the width of the 95% interval, or NAN. */
double pmc_estimate_margin(const struct pmc_estimate *estimate);

#endif
