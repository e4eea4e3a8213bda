// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The statistics of a region, and how values add up. */
#include <math.h>

#include "record/value.h"

#define FIELD(name) offsetof(struct pmc_value, name)
#define FLAG(name) PMC_STATISTIC_##name

/* clang-format off */
const struct pmc_statistic pmc_statistics[] = {
	{ "calls", ">calls", FIELD(calls), PMC_TOTAL, FLAG(REQUIRED) | FLAG(CSV) | FLAG(INTERVAL) },
	{ "sum", NULL, FIELD(count), PMC_TOTAL, FLAG(REQUIRED) },
	{ "mean", ">mean", FIELD(mean), PMC_BY_CALLS, FLAG(REAL) | FLAG(DERIVED) | FLAG(CSV) },
	{ "min", ">min", FIELD(min), PMC_LEAST, FLAG(CSV), FIELD(range_unknown) },
	{ "max", ">max", FIELD(max), PMC_MOST, FLAG(CSV), FIELD(range_unknown) },
	{ "overhead", ">overhead", FIELD(overhead), PMC_BY_CALLS,
	  FLAG(MEASURED) | FLAG(CSV) | FLAG(INTERVAL), FIELD(overhead_unknown) },
	{ "overhead_rest", NULL, FIELD(overhead_rest), PMC_BY_CALLS,
	  FLAG(REAL) | FLAG(RARE) | FLAG(INTERVAL) },
	{ "overhead_spread", NULL, FIELD(overhead_spread), PMC_MOST, 0, FIELD(overhead_unknown) },
	{ "inner_overhead", ">inner markers", FIELD(inner_overhead), PMC_TOTAL,
	  FLAG(MEASURED) | FLAG(RARE) | FLAG(INTERVAL), FIELD(inner_overhead_unknown) },
	{ "self", ">self", FIELD(self), PMC_TOTAL, FLAG(SELF) | FLAG(CSV) },
	{ "self_overhead", NULL, FIELD(self_overhead), PMC_TOTAL, FLAG(SELF) },
	{ "units", NULL, FIELD(units), PMC_TOTAL, FLAG(UNITS) | FLAG(CSV) | FLAG(INTERVAL) },
	{ "per_unit", ">per unit", FIELD(per_unit), PMC_BY_CALLS,
	  FLAG(UNITS) | FLAG(REAL) | FLAG(DERIVED) | FLAG(CSV) },
	{}
};
/* clang-format on */
_Static_assert(sizeof(pmc_statistics) <= 16 * sizeof(*pmc_statistics), "see rounds_up");

const char *pmc_status_name(enum pmc_status status)
{
	static const char *const names[] = {
		[PMC_COUNTED] = "counted",	     [PMC_DERIVED] = "derived",
		[PMC_ESTIMATED] = "estimated",	     [PMC_INVALID] = "invalid",
		[PMC_NOT_MEASURED] = "not_measured",
	};

	return names[status];
}

bool pmc_statistic_applies(const struct pmc_statistic *statistic, const struct pmc_value *value)
{
	if (statistic->flags & PMC_STATISTIC_SELF)
		return pmc_usable(value->status) && value->has_self;
	if (statistic->flags & PMC_STATISTIC_UNITS)
		return pmc_usable(value->status) && value->units;
	return true;
}

bool pmc_statistic_known(const struct pmc_statistic *statistic, const struct pmc_value *value)
{
	if (!pmc_statistic_applies(statistic, value) ||
	    (statistic->field == FIELD(self_overhead) && !pmc_self_overhead_known(value)))
		return false;
	return pmc_usable(value->status) &&
	       (value->calls || value->seldom || statistic->combination == PMC_TOTAL) &&
	       !(statistic->unknown && *((const bool *)value + statistic->unknown));
}

/*
 * Weighted by calls. Where the events' overheads add up in each term they then do in the sum, as
 * they would not if each event took its own minimum.
 */
static void add_overhead(struct pmc_value *sum, const struct pmc_value *term)
{
	long double mean =
		(pmc_overhead_of(sum) * sum->calls + pmc_overhead_of(term) * term->calls) /
		(sum->calls + term->calls);

	sum->overhead_unknown |= term->overhead_unknown;
	sum->overhead_is_least |= term->overhead_is_least;
	if (sum->overhead_unknown)
		mean = 0;
	sum->overhead = (uint64_t)fminl(roundl(mean), INT64_MAX);
	sum->overhead_rest = (double)(mean - sum->overhead);
}

static bool fits(const struct pmc_value *sum, const struct pmc_value *term)
{
	pmc_for_each_statistic(statistic) {
		bool total = statistic->combination == PMC_TOTAL;

		if (!(statistic->flags & PMC_STATISTIC_REAL) && (total || term->calls) &&
		    PMC_STATISTIC_OF(term, statistic) >
			    INT64_MAX - (total ? PMC_STATISTIC_OF(sum, statistic) : 0))
			return false;
	}
	return true;
}

bool pmc_value_add(struct pmc_value *sum, const struct pmc_value *term)
{
	bool first_calls = !sum->calls;

	if (term->status == PMC_NOT_MEASURED)
		return true;
	if (sum->status == PMC_NOT_MEASURED || term->status > sum->status)
		sum->status = term->status;
	if (!pmc_usable(term->status))
		return true;
	if (!fits(sum, term)) {
		sum->status = PMC_INVALID;
		return false;
	}
	if (term->calls)
		add_overhead(sum, term);
	/* The self of only some of the calls would pass for that of all. */
	if (term->calls || term->has_self)
		sum->has_self = term->has_self && (sum->has_self || first_calls);
	pmc_for_each_statistic(statistic) {
		uint64_t *own = &PMC_STATISTIC_OF(sum, statistic);
		const uint64_t *other = &PMC_STATISTIC_OF(term, statistic);

		if (statistic->combination == PMC_TOTAL)
			*own += *other;
		else if (statistic->combination == PMC_LEAST && term->calls)
			*own = first_calls || *other < *own ? *other : *own;
		else if (statistic->combination == PMC_MOST && term->calls)
			*own = *other > *own ? *other : *own;
	}
	if (term->runs > sum->runs)
		sum->runs = term->runs;
	sum->range_unknown |= term->range_unknown;
	sum->inner_overhead_unknown |= term->inner_overhead_unknown;
	return true;
}

struct pmc_value pmc_value_mean(struct pmc_value sum)
{
	bool called = sum.calls, worked = sum.units;

	sum.mean = called ? (double)sum.count / (double)sum.calls : 0;
	sum.per_unit = worked ? (double)sum.count / (double)sum.units : 0;
	if (sum.runs < 2)
		return sum;
	pmc_for_each_statistic(statistic) {
		uint64_t *total = &PMC_STATISTIC_OF(&sum, statistic);

		if (statistic->combination != PMC_TOTAL)
			continue;
		if (sum.apportioned)
			*total = *total / sum.runs +
				 (sum.rounds_up >> (statistic - pmc_statistics) & 1);
		else
			*total = (*total + sum.runs / 2) / sum.runs;
	}
	sum.seldom = sum.apportioned && called && !sum.calls;
	if (sum.apportioned)
		return sum;
	/* A region that ran at all must not read as idle. */
	sum.calls = sum.calls ?: called;
	sum.units = sum.units ?: worked;
	return sum;
}
