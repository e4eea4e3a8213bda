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

/* The @i-th pass of @series in @scope, or -1 after the last. */
static int pass_at(const struct pmc_scope *scope, const struct pmc_series *series, guint i)
{
	if (scope->interval)
		return i ? -1 : 0;
	if (i == series->passes->len)
		return -1;
	return ((const struct pmc_pass_values *)series->passes->pdata[i])->pass;
}

/* A formula may take any event of its core type. */
static bool may_be_needed(const struct pmc_record *record, const struct pmc_scope *scope,
			  const struct pmc_count *count)
{
	return is_term(scope, count) ||
	       (record->asked->len && !g_strcmp0(count->core_type, scope->group.core_type));
}

static void count_calls(struct pmc_terms *terms, const struct pmc_record *record)
{
	struct pmc_analysis *result = terms->result;
	uint64_t counted = 0, entered = 0;
	int first = INT_MAX, pass;
	double least = 0;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		const struct pmc_series *series = pmc_record_series(result->scope.region, count);

		if (!may_be_needed(record, &result->scope, count))
			continue;
		for (guint i = 0; (pass = pass_at(&result->scope, &count->values, i)) >= 0; i++)
			counted |= bit_of(pass);
		for (guint i = 0; (pass = pass_at(&result->scope, series, i)) >= 0; i++) {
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

static void add_pass(struct pmc_term_values *term, int pass, struct pmc_amount amount)
{
	if (!term->n++)
		term->first = term->smallest = term->largest = amount;
	if (amount.net < term->smallest.net)
		term->smallest = amount;
	if (amount.net > term->largest.net)
		term->largest = amount;
	if (bit_of(pass))
		term->by_pass[pass] = amount;
	term->passes |= bit_of(pass);
}

/* Returns whether some overhead that was to be subtracted is not known. */
static bool add_passes(const struct pmc_analysis *result, const struct pmc_count *count,
		       struct pmc_term_values *term)
{
	const struct pmc_series *series = pmc_record_series(result->scope.region, count);
	bool unsubtracted = false;
	int pass;

	for (guint i = 0; (pass = pass_at(&result->scope, series, i)) >= 0; i++) {
		struct pmc_value sum = pmc_scope_sum(&result->scope, count, pass);

		/* A pass that never entered the region says nothing of the calls of others. */
		if (!pmc_usable(sum.status) || sum.absent || (term->passes & bit_of(pass)) ||
		    (!sum.calls && result->calls > 0))
			continue;
		add_pass(term, pass, amount_of(result, &sum));
		unsubtracted |= result->scope.subtract_overhead && sum.overhead_unknown;
	}
	return unsubtracted;
}

static void gather_count(struct pmc_terms *terms, const struct pmc_count *count)
{
	struct pmc_analysis *result = terms->result;
	enum pmc_status status = pmc_scope_sum(&result->scope, count, PMC_ALL).status;
	struct pmc_term_values *role = &terms->roles[count->role];
	uint32_t bit = 1U << count->role;

	if (status == PMC_INVALID)
		terms->invalid |= bit;
	if (!pmc_usable(status) || (terms->derived & bit) ||
	    (status == PMC_DERIVED && (terms->measured & bit)))
		return;
	if (add_passes(result, count, role))
		terms->unsubtracted |= bit;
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
	for (size_t role = 0; role < PMC_ROLE_COUNT; role++) {
		result->terms[role].status = PMC_NOT_MEASURED;
		terms->roles[role].by_pass = terms->by_pass[role];
	}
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

struct other_term {
	struct pmc_term_values values;
	struct pmc_term_state state;
	struct pmc_amount by_pass[PMC_SEARCHED_PASSES];
};

static struct other_term *gather_other(const struct pmc_analysis *result,
				       const struct pmc_count *count)
{
	struct pmc_value sum = pmc_scope_sum(&result->scope, count, PMC_ALL);
	struct other_term *term = g_new(struct other_term, 1);

	term->values = (struct pmc_term_values){ term->by_pass };
	term->state = (struct pmc_term_state){ sum.status, sum.status == PMC_ESTIMATED };
	if (!pmc_usable(sum.status))
		return term;
	term->state.unsubtracted = add_passes(result, count, &term->values);
	if (!term->values.n)
		term->state.status = PMC_NOT_MEASURED;
	/* The time of a hybrid's region is that of its calls on all core types. */
	if (g_strcmp0(count->core_type, result->scope.group.core_type))
		term->state.scaled |= (double)sum.calls / (sum.runs ?: 1) != result->calls;
	return term;
}

const struct pmc_term_values *pmc_terms_input(struct pmc_terms *terms, const struct pmc_input *input,
					      struct pmc_term_state *state)
{
	uint32_t bit = 1U << input->role;
	struct other_term *other;

	if (input->role) {
		*state = (struct pmc_term_state){ terms->derived & bit	? PMC_DERIVED :
						  terms->measured & bit ? PMC_COUNTED :
						  terms->invalid & bit	? PMC_INVALID :
									  PMC_NOT_MEASURED,
						  terms->scaled & bit, terms->unsubtracted & bit };
		return &terms->roles[input->role];
	}
	terms->others = terms->others ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
	other = g_hash_table_lookup(terms->others, input->count);
	if (!other) {
		other = gather_other(terms->result, input->count);
		g_hash_table_insert(terms->others, (void *)input->count, other);
	}
	*state = other->state;
	return &other->values;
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
