/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One value of one event, and the table of what is known about the calls of a region. */
#ifndef PMC_RECORD_VALUE_H
#define PMC_RECORD_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From the most trustworthy to the least: a sum has the larger status of its terms. */
enum pmc_status {
	PMC_COUNTED,
	PMC_DERIVED,
	PMC_ESTIMATED, /* scaled by another tool */
	PMC_INVALID,
	PMC_NOT_MEASURED, /* never spoils a sum: it is left out */
};

static inline bool pmc_usable(enum pmc_status status)
{
	return status < PMC_INVALID;
}

const char *pmc_status_name(enum pmc_status status);

struct pmc_value {
	uint64_t count; /* in a region, the raw sum; meaningless unless pmc_usable() */
	enum pmc_status status;
	uint64_t calls, min, max, overhead; /* in a region only; the last three are for one call */
	uint64_t overhead_spread; /* how far empty calls differ from @overhead */
	uint64_t inner_overhead; /* the part of @count that is the markers of inner regions */
	uint64_t units; /* of work, as those calls gave them; or 0 */
	uint64_t self; /* if @has_self: the part of @count that is in no other region's call */
	uint64_t self_overhead; /* the part of @self that is markers, its own and inner ones' */
	bool has_self;
	bool overhead_unknown; /* no empty region was measured; @overhead is then 0 */
	bool inner_overhead_unknown; /* there were inner calls whose cost was not measured */

	/* A producer leaves the rest 0. */
	bool overhead_is_least; /* saved as each event's own minimum, with no spread */
	bool range_unknown; /* @min and @max mean nothing */
	bool absent; /* an owner did not run in the pass: it counted 0, which gives no rate */
	bool seldom; /* an owner had calls, but its share of their mean is 0 */
	bool apportioned; /* its means are rounded down, or up for the statistics in @rounds_up */
	uint16_t rounds_up; /* a bit for each row of pmc_statistics */
	uint32_t runs; /* how many runs are behind it */
	double overhead_rest; /* what rounding took from @overhead, which is a mean over calls */
	double mean; /* of one call, from the totals, since @count and @calls are rounded */
	double per_unit; /* the same for one of @units */
};

/* False if the sum would pass INT64_MAX; @sum is then invalid. */
bool pmc_value_add(struct pmc_value *sum, const struct pmc_value *term);
/* Turns a sum over runs into their mean. */
struct pmc_value pmc_value_mean(struct pmc_value sum);

static inline long double pmc_overhead_of(const struct pmc_value *value)
{
	return (long double)value->overhead + value->overhead_rest;
}

/* Whether the markers can be taken off @self. */
static inline bool pmc_self_overhead_known(const struct pmc_value *value)
{
	return !value->calls || !(value->overhead_unknown || value->inner_overhead_unknown);
}

static inline uint64_t pmc_net_self(const struct pmc_value *value)
{
	return value->self > value->self_overhead ? value->self - value->self_overhead : 0;
}

/* How a statistic of several CPUs or runs comes from theirs. */
enum pmc_combination {
	PMC_TOTAL, /* the others describe one call, and need one */
	PMC_LEAST,
	PMC_MOST,
	PMC_BY_CALLS, /* a mean, weighted by them */
};

enum pmc_statistic_flag {
	PMC_STATISTIC_REAL = 1, /* a double, not a uint64_t */
	PMC_STATISTIC_REQUIRED = 2, /* in a saved record */
	PMC_STATISTIC_DERIVED = 4, /* never read back */
	PMC_STATISTIC_CSV = 8,
	PMC_STATISTIC_RARE = 16, /* tables leave 0 out, and so does JSON if it is real */
	PMC_STATISTIC_MEASURED = 32, /* tables say when it is not known */
	PMC_STATISTIC_SELF = 64, /* only in a value that has_self */
	PMC_STATISTIC_UNITS = 128, /* only in a value with units */
	PMC_STATISTIC_INTERVAL = 256, /* also kept for each interval */
};

/* Sums, the JSON form, CSV and tables all go by these rows. */
struct pmc_statistic {
	const char *key; /* in JSON and CSV; NULL ends the table */
	const char *title; /* of its column in a table, or NULL */
	size_t field; /* its offset in a pmc_value */
	enum pmc_combination combination;
	unsigned int flags;
	size_t unknown; /* the offset of the flag that says so, or 0 */
};

extern const struct pmc_statistic pmc_statistics[];

#define pmc_for_each_statistic(statistic) \
	for (const struct pmc_statistic *statistic = pmc_statistics; statistic->key; statistic++)
#define PMC_STATISTIC_OF(value, statistic) (*(uint64_t *)((char *)(value) + (statistic)->field))
#define PMC_REAL_STATISTIC_OF(value, statistic) (*(double *)((char *)(value) + (statistic)->field))

/* Whether @value has it at all. One that it has may still not be known. */
bool pmc_statistic_applies(const struct pmc_statistic *statistic, const struct pmc_value *value);
bool pmc_statistic_known(const struct pmc_statistic *statistic, const struct pmc_value *value);

#endif
