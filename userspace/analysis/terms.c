// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The terms that formulas are applied to: each role's count in each pass, made comparable. */
#include <limits.h>
#include <math.h>

#include "analysis/terms.h"

/*
 * An overhead that was saved as each event's own minimum falls short of a typical call's by an
 * unknown amount. It is harmless only where this many times as much remains.
 */
#define DOUBT_OF_LEAST_OVERHEAD 10
/*
 * A few empty calls in a row show nothing of the interrupts that land in the markers of many real
 * ones. Where some call counted only its markers, this share of the overhead may be just those.
 */
#define DOUBT_OF_EMPTY_REGION 0.5

static uint64_t bit_of(int pass)
{
	return pass < PMC_SEARCHED_PASSES ? 1ULL << pass : 0;
}

static bool is_term(const struct pmc_scope *scope, const struct pmc_count *count)
{
	return count->role && pmc_count_in_group(count, &scope->group);
}

static void count_calls(struct pmc_terms *terms, const struct pmc_record *record)
{
	struct pmc_analysis *result = terms->result;
	uint64_t counted = 0, entered = 0;
	int first = INT_MAX;
	double least = 0;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		const struct pmc_series *series = pmc_record_series(result->scope.region, count);

		if (!is_term(&result->scope, count))
			continue;
		pmc_for_each(const struct pmc_pass_values, values, count->values.passes)
			counted |= bit_of(values->pass);
		pmc_for_each(const struct pmc_pass_values, values, series->passes) {
			int pass = values->pass;
			struct pmc_value sum = pmc_scope_sum(&result->scope, count, pass);
			double calls = (double)sum.calls / fmax(sum.runs, 1);

			if (sum.status == PMC_INVALID || sum.calls)
				entered |= bit_of(pass);
			if (!pmc_usable(sum.status) || !sum.calls)
				continue;
			if (pass < first) {
				first = pass;
				result->calls = calls;
			}
			least = least > 0 ? fmin(least, calls) : calls;
			result->most_calls = fmax(result->most_calls, calls);
		}
	}
	result->least_calls = counted & ~entered ? 0 : least;
	if (least > 0)
		terms->evidence = least / result->calls;
}

static long double doubt_of(const struct pmc_value *sum)
{
	long double each = pmc_overhead_of(sum);
	long double markers = sum->calls + (each > 0 ? sum->inner_overhead / each : 0);
	long double spread = sum->overhead_spread;

	if (sum->overhead_is_least)
		spread = DOUBT_OF_LEAST_OVERHEAD * each;
	else if (!sum->range_unknown && sum->min <= each + spread)
		spread = fmaxl(spread, DOUBT_OF_EMPTY_REGION * each);
	return markers * spread;
}

static struct pmc_amount amount_of(const struct pmc_analysis *result, const struct pmc_value *sum)
{
	long double divisor = sum->runs ?: 1;
	bool subtracted = result->scope.subtract_overhead && !sum->overhead_unknown;

	if (sum->calls && (double)sum->calls / (double)divisor != result->calls)
		divisor = sum->calls / (long double)result->calls;
	return (struct pmc_amount){
		.net = pmc_scope_net(&result->scope, *sum).count / divisor,
		.raw = sum->count / divisor,
		.overhead = (sum->calls * pmc_overhead_of(sum) + sum->inner_overhead) / divisor,
		.doubt = subtracted ? doubt_of(sum) / divisor : 0,
	};
}

static void add_pass(struct pmc_terms *terms, enum pmc_role id, int pass, struct pmc_amount amount)
{
	struct pmc_role_values *role = &terms->roles[id];

	if (!role->n++)
		role->first = role->smallest = role->largest = amount;
	if (amount.net < role->smallest.net)
		role->smallest = amount;
	if (amount.net > role->largest.net)
		role->largest = amount;
	if (bit_of(pass))
		terms->by_pass[id][pass] = amount;
	role->passes |= bit_of(pass);
}

static void gather_count(struct pmc_terms *terms, const struct pmc_count *count)
{
	struct pmc_analysis *result = terms->result;
	const struct pmc_series *series = pmc_record_series(result->scope.region, count);
	enum pmc_status status = pmc_scope_sum(&result->scope, count, PMC_ALL).status;
	const struct pmc_role_values *role = &terms->roles[count->role];
	uint32_t bit = 1U << count->role;

	if (status == PMC_INVALID)
		terms->invalid |= bit;
	if (!pmc_usable(status) || (terms->derived & bit) ||
	    (status == PMC_DERIVED && (terms->measured & bit)))
		return;
	pmc_for_each(const struct pmc_pass_values, values, series->passes) {
		int pass = values->pass;
		struct pmc_value sum = pmc_scope_sum(&result->scope, count, pass);

		/* A pass that never entered the region says nothing of the calls of others. */
		if (!pmc_usable(sum.status) || sum.absent || (role->passes & bit_of(pass)) ||
		    (!sum.calls && result->calls > 0))
			continue;
		add_pass(terms, count->role, pass, amount_of(result, &sum));
		if (result->scope.subtract_overhead && sum.overhead_unknown)
			terms->unsubtracted |= bit;
	}
	if (!role->n)
		return;
	if (!(terms->measured & bit))
		result->terms[count->role] =
			(struct pmc_term){ (uint64_t)fminl(roundl(role->first.net), INT64_MAX),
					   status };
	if (status == PMC_ESTIMATED)
		terms->scaled |= bit;
	if (status == PMC_DERIVED)
		terms->derived |= bit;
	else
		terms->measured |= bit;
}

void pmc_terms_gather(struct pmc_terms *terms, const struct pmc_record *record)
{
	struct pmc_analysis *result = terms->result;

	terms->evidence = 1;
	for (size_t role = 0; role < PMC_ROLE_COUNT; role++)
		result->terms[role].status = PMC_NOT_MEASURED;
	if (!record)
		return;
	if (result->scope.region)
		count_calls(terms, record);
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (is_term(&result->scope, count))
			gather_count(terms, count);
	terms->invalid &= ~(terms->measured | terms->derived);
	for (uint32_t rest = terms->invalid; rest;)
		result->terms[pmc_take_role(&rest)].status = PMC_INVALID;
}

void pmc_terms_select(const struct pmc_terms *terms, uint32_t set, struct pmc_selection *selection)
{
	uint64_t common = UINT64_MAX;

	for (uint32_t rest = set; rest;)
		common &= terms->roles[pmc_take_role(&rest)].passes;
	selection->pass = __builtin_ffsll((long long)common) - 1;
	selection->cross_pass = (!common && (set & (set - 1))) || (set & terms->cross_pass);
	while (set) {
		enum pmc_role role = pmc_take_role(&set);

		selection->value[role] =
			common ? terms->by_pass[role][selection->pass] : terms->roles[role].first;
	}
}

struct pmc_amount pmc_terms_sum(const struct pmc_selection *selection, uint32_t plus,
				uint32_t minus)
{
	struct pmc_amount sum = { 0 };

	for (uint32_t rest = plus | minus; rest;) {
		enum pmc_role role = pmc_take_role(&rest);
		int sign = minus >> role & 1 ? -1 : 1;

		sum.net += sign * selection->value[role].net;
		sum.raw += sign * selection->value[role].raw;
		sum.overhead += sign * selection->value[role].overhead;
		sum.doubt += selection->value[role].doubt;
	}
	return sum;
}
