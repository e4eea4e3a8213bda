/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How each count and rate changed between two measurements, and whether that is more than noise. */
#ifndef PMC_ANALYSIS_COMPARE_H
#define PMC_ANALYSIS_COMPARE_H

#include "analysis/estimate.h"

enum pmc_change_verdict {
	PMC_CHANGE_NOT_COMPARABLE, /* a side has no value */
	PMC_CHANGE_NO_REPEATS, /* so the noise is not known */
	PMC_CHANGE_UNRESOLVED, /* a percentile moved no more than its bins can hide */
	PMC_CHANGE_MOVED, /* a percentile moved further; its noise is not known */
	PMC_CHANGE_UNCLEAR, /* the interval includes 0 */
	PMC_CHANGE_LOWER,
	PMC_CHANGE_HIGHER,
};

enum pmc_change_kind {
	PMC_CHANGE_COUNT,
	PMC_CHANGE_CALLS, /* of a region */
	PMC_CHANGE_METRIC,
};

/* Which figure of a region's calls. */
enum pmc_per {
	PMC_PER_NOTHING, /* their sum; or it is not of a region */
	PMC_PER_CALL,
	PMC_PER_UNIT,
	PMC_PER_CALL_SELF,
	PMC_PER_CALL_P50,
	PMC_PER_CALL_P90,
	PMC_PER_CALL_P99,
	PMC_PER_CALL_P999,
};

/* Its strings belong to the records. */
struct pmc_change {
	enum pmc_change_kind kind;
	const char *event; /* for a count; else NULL */
	enum pmc_metric_id metric;
	const struct pmc_record_region *region; /* NULL: the whole record */
	struct pmc_count_group group;
	struct pmc_estimate before, after;
	enum pmc_per per;
	double difference; /* after minus before; like the next three, NAN if there is none */
	double relative; /* as a fraction of before */
	double low, high; /* its 95% interval, as far as the values can go */
	enum pmc_change_verdict verdict;
	const struct pmc_owner *owner; /* NULL: everyone. It stands for all of its kind and name. */
	bool minor; /* only for JSON and CSV: of a lesser owner, or replaced by the target's */
	bool all_callers; /* it is shown beside the target's, for which it is not known */
};

struct pmc_comparison {
	struct pmc_sample before, after;
	GPtrArray *changes; /* the whole record's, then each region's; each with its parts' */
	struct pmc_sentences *warnings;
	bool emulated; /* some record is */
	bool invalid; /* some count is */
	size_t minor_parts; /* how many owners have only minor changes */
};

/* The samples must outlive @comparison, which needs freeing also after a failure. */
int pmc_compare(struct pmc_comparison *comparison, struct pmc_sample before,
		struct pmc_sample after, struct pmc_error *error);
void pmc_comparison_free(struct pmc_comparison *comparison);
/* For compare.c: the pmc_owners to compare in @region of the earlier record, the leading first. */
GPtrArray *pmc_compared_parts(struct pmc_comparison *comparison,
			      const struct pmc_record_region *region);
/* Likewise. */
void pmc_compare_machines(struct pmc_sentences *to, const struct pmc_record *first,
			  const struct pmc_record *other);

static inline bool pmc_vendors_differ(const struct pmc_record *a, const struct pmc_record *b)
{
	return pmc_record_scheme(a) != pmc_record_scheme(b);
}

/* One count or rate, in each of several comparisons. */
struct pmc_compared_row {
	const struct pmc_change *first; /* which names it */
	const struct pmc_change *changes[]; /* NULL where it was not compared */
};

/* What tables and figures show of @n comparisons that have the same earlier sample. */
GPtrArray *pmc_compared_rows(const struct pmc_comparison *comparisons, size_t n);

static inline bool pmc_change_is_fraction(const struct pmc_change *change)
{
	return change->kind == PMC_CHANGE_METRIC && pmc_metric_is_fraction(change->metric);
}

static inline bool pmc_change_is_percentile(const struct pmc_change *change)
{
	return change->per >= PMC_PER_CALL_P50;
}

/* In JSON and CSV; NULL for PMC_PER_NOTHING. */
const char *pmc_per_key(enum pmc_per per);
/* A region's sum, which tables and figures leave out: it mixes how many calls with how large. */
bool pmc_change_is_sum(const struct pmc_change *change);
/* The event or the metric's title, with its core type and rings where the name lacks them. */
void pmc_change_name(const struct pmc_change *change, char *buffer, size_t size);

#endif
