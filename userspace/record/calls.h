/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Single calls of regions, and what regions counted in each interval. */
#ifndef PMC_RECORD_CALLS_H
#define PMC_RECORD_CALLS_H

#include "record/record.h"

/* Of single calls in a saved record, so that it can be read again. docs/record.md states it. */
#define PMC_RECORD_MAX_CALL_BYTES (192UL << 20)

struct pmc_single_call {
	const struct pmc_record_region *region;
	uint64_t time_ns; /* of counting, over all passes and runs, until the call ended */
	uint64_t units;
	uint32_t cpu, pid, tid;
	int run, pass;
	enum pmc_status status; /* of its counts */
};

/*
 * Appends a call that counted @values in @n @counts. One that moved between core types has counts
 * of each. Calls come in the order of their times. -ERANGE as for pmc_record_add().
 */
int pmc_record_add_call(struct pmc_record *record, const struct pmc_single_call *call,
			struct pmc_count *const *counts, const uint64_t *values, size_t n);

/* What a single call counted of one event. */
struct pmc_call_count {
	const struct pmc_count *count;
	uint64_t value;
};

/* @counts is of pmc_call_count, and empty if the call is invalid. */
typedef void pmc_call_visitor(const struct pmc_single_call *call, const GArray *counts,
			      void *context);
void pmc_record_each_call(const struct pmc_record *record, pmc_call_visitor *visit, void *context);

/* For record.c. */
struct pmc_single_calls *pmc_single_calls_new(void);
void pmc_single_calls_free(struct pmc_single_calls *calls);

/* An element of the @intervals of a region's series. */
struct pmc_region_interval {
	double time;
	int run, pass;
	struct pmc_value value;
};

/*
 * What the calls that ended in the interval up to @time counted: the status, calls, count, units
 * and overheads of @value. The region's total still comes from pmc_record_add_in_region().
 */
int pmc_record_add_region_interval(struct pmc_record_region *region, const struct pmc_count *count,
				   struct pmc_where where, double time,
				   const struct pmc_value *value);

#endif
