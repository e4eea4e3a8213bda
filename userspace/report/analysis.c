// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Applying the formulas to one group of counts, and judging how far the results can be trusted. */
#include <math.h>
#include <string.h>

#include "report/formulas.h"
#include "report/scope.h"

/*
 * Residuals on real machines run from 0.02% in one pass, through 2% when multiplexed, to 13% and
 * more for heavy multiplexing or tiny counts. A real failure was 99.8%.
 */
#define ENOUGH_COUNTS 10000
#define HOLDS_WITHIN 0.01
#define VIOLATED_OVER 0.05
#define VIOLATED_OVER_IF_NOISY 0.5

/* Terms are looked for together in this many passes; later ones count as cross-pass. */
#define SEARCHED_PASSES 64

struct role_values {
	uint64_t passes; /* which of @by_pass are set */
	uint64_t by_pass[SEARCHED_PASSES];
	uint64_t smallest, largest; /* over the passes */
	bool repeated;
};

struct work {
	struct pmc_analysis *result;
	struct role_values roles[PMC_ROLE_COUNT];
	uint32_t measured, derived, invalid, scaled, cross_pass, suspect; /* sets of roles */
	uint32_t derived_from_loads;
};

/* Some roles' values, from one pass if any has them all. Sums can pass 64 bits. */
struct terms {
	__int128 value[PMC_ROLE_COUNT];
	bool cross_pass;
};

static enum pmc_role take_role(uint32_t *set)
{
	enum pmc_role role = __builtin_ctz(*set);

	*set &= *set - 1;
	return role;
}

static void gather_count(struct work *work, const struct pmc_record *record,
			 const struct pmc_count *count)
{
	const struct pmc_scope *scope = &work->result->scope;
	const struct pmc_series *series = pmc_record_series(scope->region, count);
	struct pmc_value value = pmc_scope_value(record, scope, count, PMC_ALL);
	struct role_values *role = &work->roles[count->role];
	uint32_t bit = 1U << count->role;

	if (value.status == PMC_INVALID)
		work->invalid |= bit;
	if (!pmc_usable(value.status) || (work->derived & bit))
		return;
	if (value.status == PMC_DERIVED && (work->measured & bit))
		return;
	if (!(work->measured & bit))
		work->result->terms[count->role] = (struct pmc_term){ value.count, value.status };
	if (value.status == PMC_ESTIMATED)
		work->scaled |= bit;
	if (value.status == PMC_DERIVED)
		work->derived |= bit;
	else
		work->measured |= bit;

	for (size_t i = 0; i < series->n_passes; i++) {
		int pass = series->passes[i].pass;
		uint64_t pass_bit = pass < SEARCHED_PASSES ? 1ULL << pass : 0;

		value = pmc_scope_value(record, scope, count, pass);
		if (!pmc_usable(value.status) || (role->passes & pass_bit))
			continue;
		role->repeated = role->smallest <= role->largest;
		if (value.count < role->smallest)
			role->smallest = value.count;
		if (value.count > role->largest)
			role->largest = value.count;
		if (pass_bit)
			role->by_pass[pass] = value.count;
		role->passes |= pass_bit;
	}
}

static void select_terms(const struct work *work, uint32_t set, struct terms *terms)
{
	uint64_t common = UINT64_MAX;

	for (uint32_t rest = set; rest;)
		common &= work->roles[take_role(&rest)].passes;
	terms->cross_pass = (!common && (set & (set - 1))) || (set & work->cross_pass);
	for (uint32_t rest = set; rest;) {
		enum pmc_role role = take_role(&rest);

		if (common)
			terms->value[role] = work->roles[role].by_pass[__builtin_ctzll(common)];
		else
			terms->value[role] = work->result->terms[role].count;
	}
}

static __int128 sum_of(const struct terms *terms, uint32_t set)
{
	__int128 sum = 0;

	while (set)
		sum += terms->value[take_role(&set)];
	return sum;
}

enum pmc_identity_verdict pmc_judge_spread(enum pmc_role role, double least, double most,
					   double loads)
{
	double gap = most - least;

	if (gap <= HOLDS_WITHIN * most)
		return PMC_IDENTITY_HOLDS;
	if (gap <= VIOLATED_OVER * most || most < ENOUGH_COUNTS)
		return PMC_IDENTITY_INCONCLUSIVE;
	/* Rare misses vary between identical runs without moving any share of the loads. */
	if (pmc_is_cache_role(role) && gap <= HOLDS_WITHIN * loads)
		return PMC_IDENTITY_INCONCLUSIVE;
	return PMC_IDENTITY_VIOLATED;
}

static void compare_passes(struct work *work, bool small_counts)
{
	struct pmc_analysis *result = work->result;

	for (enum pmc_role id = PMC_ROLE_INSTRUCTIONS; id < PMC_ROLE_COUNT; id++) {
		const struct role_values *role = &work->roles[id];
		enum pmc_identity_verdict verdict;
		double spread;

		if (!role->repeated || !pmc_measures_work(id) || !role->largest ||
		    (role->largest < ENOUGH_COUNTS) != small_counts)
			continue;
		spread = (double)(role->largest - role->smallest) / (double)role->largest;
		verdict = pmc_judge_spread(id, (double)role->smallest, (double)role->largest,
					   (double)result->terms[PMC_ROLE_ALL_LOADS].count);
		if (verdict > result->same_work ||
		    (verdict == result->same_work && spread > result->pass_spread)) {
			result->same_work = verdict;
			result->pass_spread = spread;
			result->pass_witness = id;
		}
	}
}

static uint32_t roles_of(const struct pmc_equation *equation)
{
	return 1U << equation->left | equation->right;
}

static void check_identity(struct work *work, enum pmc_identity_id id)
{
	const struct pmc_equation *equation = &pmc_equations[id];
	struct pmc_identity *identity = &work->result->identities[id];
	uint32_t set = roles_of(equation);
	__int128 left, right, larger;
	struct terms terms;
	double limit;

	if (set & ~work->measured)
		return;
	select_terms(work, set, &terms);
	left = sum_of(&terms, 1U << equation->left);
	right = sum_of(&terms, equation->right);
	larger = left > right ? left : right;
	identity->residual = left - right < INT64_MIN ? INT64_MIN : (int64_t)(left - right);
	identity->relative = larger ? (double)(left - right) / (double)larger : 0;
	identity->too_few = larger < ENOUGH_COUNTS;
	identity->scaled = set & work->scaled;
	identity->cross_pass = terms.cross_pass;

	limit = identity->scaled || identity->cross_pass ? VIOLATED_OVER_IF_NOISY : VIOLATED_OVER;
	/* Passes that did different work say nothing against the counters. */
	if (identity->cross_pass && work->result->same_work == PMC_IDENTITY_VIOLATED)
		limit = INFINITY;
	identity->verdict = PMC_IDENTITY_INCONCLUSIVE;
	if (identity->too_few)
		return;
	if (fabs(identity->relative) <= HOLDS_WITHIN) {
		identity->verdict = PMC_IDENTITY_HOLDS;
	} else if (fabs(identity->relative) > limit) {
		identity->verdict = PMC_IDENTITY_VIOLATED;
		work->suspect |= set;
	}
}

/* Supplies an identity's one missing term, if it is among @wanted and the rest were measured. */
static void derive(struct work *work, const struct pmc_equation *equation, uint32_t wanted)
{
	uint32_t set = roles_of(equation), missing = set & ~work->measured, known = set & ~missing;
	uint32_t left = 1U << equation->left;
	struct terms terms;
	__int128 value;

	if (__builtin_popcount(missing) != 1 || !(missing & wanted) ||
	    (missing & (work->derived | work->invalid)))
		return;
	select_terms(work, known, &terms);
	value = sum_of(&terms, known & equation->right);
	if (missing != left) {
		__int128 whole = sum_of(&terms, left);
		bool noisy = terms.cross_pass || (known & work->scaled);

		value = whole - value;
		/* A small difference between noisy counts is only their noise. */
		if (noisy && (double)value < VIOLATED_OVER * (double)whole)
			return;
	}
	if (value < 0 || value > INT64_MAX)
		return;
	work->result->terms[__builtin_ctz(missing)] =
		(struct pmc_term){ (uint64_t)value, PMC_DERIVED };
	work->derived |= missing;
	work->scaled |= known & work->scaled ? missing : 0;
	work->suspect |= known & work->suspect ? missing : 0;
	work->cross_pass |= terms.cross_pass ? missing : 0;
	work->derived_from_loads |= set & PMC_TERM(ALL_LOADS) ? missing : 0;
	/* From here on it is a term of the pass that it was worked out in. */
	for (int pass = 0; pass < SEARCHED_PASSES && !terms.cross_pass; pass++) {
		struct role_values *role = &work->roles[__builtin_ctz(missing)];
		bool has_all = true;

		for (uint32_t rest = known; rest;)
			has_all &= work->roles[take_role(&rest)].passes >> pass & 1;
		if (has_all) {
			role->passes = 1ULL << pass;
			role->by_pass[pass] = (uint64_t)value;
			break;
		}
	}
}

static struct pmc_metric evaluate(const struct work *work, const struct pmc_formula *formula)
{
	uint32_t set = formula->plus | formula->minus | formula->over;
	uint32_t missing = set & ~(work->measured | work->derived);
	struct pmc_metric metric = { .status = PMC_NOT_MEASURED };
	struct terms terms;

	if (missing) {
		if (!(missing & ~work->invalid))
			metric.status = PMC_INVALID;
		return metric;
	}
	select_terms(work, set, &terms);
	metric.numerator = (double)(sum_of(&terms, formula->plus) - sum_of(&terms, formula->minus));
	metric.denominator = formula->over ? (double)sum_of(&terms, formula->over) : 1;
	if (metric.denominator == 0 || (!formula->over && metric.numerator < 0))
		return metric;
	metric.value =
		(formula->scale ? formula->scale : 1) * metric.numerator / metric.denominator;
	metric.scaled = set & work->scaled;
	metric.status = metric.scaled ? PMC_ESTIMATED : PMC_COUNTED;
	if (set & work->derived)
		metric.status = PMC_DERIVED;
	metric.cross_pass = terms.cross_pass;
	metric.untrustworthy =
		(set & work->suspect) ||
		(terms.cross_pass && work->result->same_work == PMC_IDENTITY_VIOLATED);
	return metric;
}

/*
 * A term that was derived from all loads leaves none unclassified by construction, so it cannot
 * be used here. Without the deeper levels, L1 misses stand in for them.
 */
static struct pmc_metric unclassified(const struct work *work)
{
	struct pmc_formula formula = pmc_formulas[PMC_SERVED_UNCLASSIFIED];
	uint32_t known = (work->measured | work->derived) & ~work->derived_from_loads;

	if (formula.minus & ~known)
		formula.minus = pmc_equations[PMC_IDENTITY_LOADS].right;
	if ((formula.plus | formula.minus) & work->derived_from_loads)
		return (struct pmc_metric){ .status = PMC_NOT_MEASURED };
	return evaluate(work, &formula);
}

void pmc_analyse(const struct pmc_record *record, const struct pmc_scope *scope,
		 struct pmc_analysis *analysis)
{
	struct work work = { .result = analysis };

	*analysis = (struct pmc_analysis){ .scope = *scope };
	for (size_t role = 0; role < PMC_ROLE_COUNT; role++) {
		analysis->terms[role].status = PMC_NOT_MEASURED;
		work.roles[role].smallest = UINT64_MAX;
	}
	for (size_t i = 0; i < record->n_counts; i++)
		if (record->counts[i]->role && pmc_count_in_group(record->counts[i], &scope->group))
			gather_count(&work, record, record->counts[i]);
	work.invalid &= ~(work.measured | work.derived);
	for (uint32_t rest = work.invalid; rest;)
		analysis->terms[take_role(&rest)].status = PMC_INVALID;

	compare_passes(&work, false);
	if (analysis->same_work == PMC_IDENTITY_NOT_CHECKABLE)
		compare_passes(&work, true);
	for (size_t id = 0; id < PMC_IDENTITIES; id++)
		check_identity(&work, id);
	/* Sums first, since a difference magnifies the errors of its terms. */
	for (size_t id = 0; id < PMC_IDENTITIES; id++)
		derive(&work, &pmc_equations[id], 1U << pmc_equations[id].left);
	for (size_t id = 0; id < PMC_IDENTITIES; id++)
		derive(&work, &pmc_equations[id], pmc_equations[id].right);
	for (size_t id = 0; id < PMC_METRICS; id++)
		analysis->metrics[id] = evaluate(&work, &pmc_formulas[id]);
	analysis->metrics[PMC_SERVED_UNCLASSIFIED] = unclassified(&work);
}
