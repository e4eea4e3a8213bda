// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Applying the formulas to one group of counts, and judging how far the results can be trusted. */
#include <math.h>

#include "analysis/metrics/asked.h"
#include "analysis/terms.h"

#define ENOUGH_COUNTS 10000
#define VIOLATED_OVER_IF_NOISY 0.5

#define LOAD_ROLES ((PMC_TERM(ALL_LOADS) << 1) - PMC_TERM(L1_HIT))
#define FILL_ROLES ((PMC_TERM(FROM_ELSEWHERE) << 1) - PMC_TERM(L1_ACCESSES))

struct work {
	struct pmc_terms terms;
	struct pmc_analysis *result;
	uint32_t derived_from_loads; /* a set of roles */
};

enum pmc_identity_verdict pmc_judge_spread(enum pmc_role role, double least, double most,
					   double loads)
{
	double gap = most - least;

	if (gap <= PMC_HOLDS_WITHIN * most)
		return PMC_IDENTITY_HOLDS;
	if (gap <= PMC_VIOLATED_OVER * most || most < ENOUGH_COUNTS)
		return PMC_IDENTITY_INCONCLUSIVE;
	/* Rare misses vary between identical runs without moving any share of the loads. */
	if (pmc_is_cache_role(role) && gap <= PMC_HOLDS_WITHIN * loads)
		return PMC_IDENTITY_INCONCLUSIVE;
	return PMC_IDENTITY_VIOLATED;
}

bool pmc_calls_differ(const struct pmc_analysis *analysis)
{
	return analysis->most_calls - analysis->least_calls >
	       PMC_HOLDS_WITHIN * analysis->most_calls;
}

static void compare_passes(struct work *work, bool multiplexed, bool small_counts)
{
	struct pmc_analysis *result = work->result;
	double evidence = work->terms.evidence;
	double loads = (double)result->terms[result->scheme->accesses].count;

	for (enum pmc_role id = PMC_ROLE_INSTRUCTIONS; id < PMC_ROLE_COUNT; id++) {
		const struct pmc_term_values *role = &work->terms.roles[id];
		double least = (double)role->smallest.net, most = (double)role->largest.net;
		enum pmc_identity_verdict verdict;
		double spread;

		/* Turns are scaled to agree on these. */
		if (multiplexed && id == PMC_ROLE_INSTRUCTIONS)
			continue;
		/* What remains of a short region is mostly noise. */
		if (result->too_short) {
			least = (double)fminl(role->smallest.raw, role->largest.raw);
			most = (double)fmaxl(role->smallest.raw, role->largest.raw);
		}
		if (role->n < 2 || !pmc_measures_work(id) || most == 0 ||
		    (most * evidence < ENOUGH_COUNTS) != small_counts)
			continue;
		spread = (most - least) / most;
		verdict = pmc_judge_spread(id, least * evidence, most * evidence, loads * evidence);
		if (verdict == PMC_IDENTITY_VIOLATED &&
		    most - least <= role->smallest.doubt + role->largest.doubt)
			verdict = PMC_IDENTITY_INCONCLUSIVE;
		if (verdict > result->same_work ||
		    (verdict == result->same_work && spread > result->pass_spread)) {
			result->same_work = verdict;
			result->pass_spread = spread;
			result->pass_witness = id;
		}
	}
}

/* Marks @spoiled if the roles of @set, which measure the region's length, are mere overhead. */
static void check_length(struct work *work, uint32_t set, uint32_t spoiled)
{
	struct pmc_selection selection;
	struct pmc_amount sum;

	if (set & ~work->terms.measured)
		return;
	pmc_terms_select(&work->terms, set, &selection);
	sum = pmc_terms_sum(&selection, set, 0);
	if (pmc_within_overhead(sum) && sum.raw > 0)
		work->terms.blurred |= spoiled;
}

static uint32_t roles_of(const struct pmc_equation *equation)
{
	return 1U << equation->left | equation->right;
}

static double relative_to_larger(long double left, long double right)
{
	return left == right ? 0 : (double)((left - right) / fmaxl(left, right));
}

/* Where the raw counts of a pass add up and the net ones do not, the overhead is to blame. */
static void check_overhead(struct work *work, const struct pmc_equation *equation)
{
	uint32_t set = roles_of(equation);
	struct pmc_selection selection;
	struct pmc_amount left, right;
	double misfit;

	if (set & ~work->terms.measured || equation->at_least)
		return;
	pmc_terms_select(&work->terms, set, &selection);
	left = selection.value[equation->left];
	right = pmc_terms_sum(&selection, equation->right, 0);
	if (selection.cross_pass ||
	    fabs(relative_to_larger(left.raw, right.raw)) > PMC_VIOLATED_OVER)
		return;
	misfit = (double)fabsl((left.raw - left.net) - (right.raw - right.net));
	if (equation->left == PMC_ROLE_ALL_LOADS && misfit > PMC_HOLDS_WITHIN * left.net)
		work->terms.blurred |= LOAD_ROLES;
	while (set) {
		enum pmc_role role = pmc_take_role(&set);

		work->terms.misfit[role] = fmax(work->terms.misfit[role], misfit);
	}
}

static void check_subtraction(struct work *work)
{
	check_length(work, PMC_TERM(INSTRUCTIONS), PMC_ALL_TERMS);
	check_length(work, PMC_TERM(ALL_LOADS), LOAD_ROLES);
	check_length(work, PMC_TERM(L1_HIT) | PMC_TERM(L1_MISS), LOAD_ROLES);
	check_length(work, PMC_TERM(L1_ACCESSES), FILL_ROLES);
	pmc_for_each_identity(id, work->result->scheme)
		check_overhead(work, &pmc_equations[id]);
	work->result->too_short = work->terms.blurred;
}

static bool too_few(const struct work *work, long double left, long double right)
{
	return fmaxl(left, right) * work->terms.evidence < ENOUGH_COUNTS;
}

/*
 * The parts that an inequality is checked with: those that were measured. If one pass has the whole
 * and some of them, other passes would only blunt the check.
 */
static uint32_t parts_to_check(const struct pmc_terms *terms, const struct pmc_equation *equation)
{
	uint32_t measured = equation->right & terms->measured, beside = 0;
	uint64_t passes = terms->roles[equation->left].passes;

	for (uint32_t rest = measured; rest;) {
		enum pmc_role role = pmc_take_role(&rest);

		if (passes & terms->roles[role].passes) {
			passes &= terms->roles[role].passes;
			beside |= 1U << role;
		}
	}
	return beside ?: measured ?: equation->right;
}

static void check_identity(struct work *work, enum pmc_identity_id id)
{
	const struct pmc_equation *equation = &pmc_equations[id];
	struct pmc_identity *identity = &work->result->identities[id];
	uint32_t parts =
		equation->at_least ? parts_to_check(&work->terms, equation) : equation->right;
	uint32_t set = 1U << equation->left | parts;
	struct pmc_selection selection;
	struct pmc_amount left, right;
	double limit;

	if (set & ~work->terms.measured)
		return;
	pmc_terms_select(&work->terms, set, &selection);
	left = selection.value[equation->left];
	right = pmc_terms_sum(&selection, parts, 0);
	if (equation->at_least) {
		right.net = fmaxl(right.net, left.net);
		right.raw = fmaxl(right.raw, left.raw);
	}
	identity->residual = llroundl(fminl(fmaxl(left.net - right.net, INT64_MIN), INT64_MAX));
	identity->relative = relative_to_larger(left.net, right.net);
	identity->too_few = too_few(work, left.net, right.net);
	identity->too_short = set & work->terms.blurred;
	identity->scaled = set & work->terms.scaled;
	identity->cross_pass = selection.cross_pass;

	limit = identity->scaled || identity->cross_pass ? VIOLATED_OVER_IF_NOISY :
							   PMC_VIOLATED_OVER;
	/* Passes that did different work say nothing against the counters. */
	if (identity->cross_pass && work->result->same_work == PMC_IDENTITY_VIOLATED)
		limit = INFINITY;
	identity->verdict = PMC_IDENTITY_INCONCLUSIVE;
	if (!identity->too_few && !identity->too_short &&
	    fabs(identity->relative) <= PMC_HOLDS_WITHIN) {
		identity->verdict = PMC_IDENTITY_HOLDS;
	} else if (!too_few(work, left.raw, right.raw) &&
		   fabs(relative_to_larger(left.raw, right.raw)) > limit) {
		/* Only what the counters themselves said can speak against them. */
		identity->verdict = PMC_IDENTITY_VIOLATED;
		work->terms.suspect |= equation->at_least ? roles_of(equation) : set;
	}
}

/* Whether @difference, taken from @whole, may be only what its terms disagree by. */
static bool is_noise(const struct work *work, bool cross_pass, bool scaled, long double difference,
		     long double whole)
{
	if (cross_pass && work->result->same_work == PMC_IDENTITY_VIOLATED)
		return true;
	return (cross_pass || scaled) && difference < PMC_VIOLATED_OVER * whole;
}

/* Supplies an identity's one missing term, if it is among @wanted and the rest were measured. */
static void derive(struct work *work, const struct pmc_equation *equation, uint32_t wanted)
{
	struct pmc_terms *terms = &work->terms;
	uint32_t set = roles_of(equation), missing = set & ~terms->measured, known = set & ~missing;
	uint32_t left = 1U << equation->left;
	struct pmc_selection selection;
	struct pmc_amount value;
	enum pmc_role role;

	if (equation->at_least || __builtin_popcount(missing) != 1 || !(missing & wanted) ||
	    (missing & (terms->derived | terms->invalid)) || (known & work->terms.blurred))
		return;
	pmc_terms_select(terms, known, &selection);
	if (missing == left) {
		value = pmc_terms_sum(&selection, known, 0);
	} else {
		value = pmc_terms_sum(&selection, left, known & ~left);
		if (is_noise(work, selection.cross_pass, known & terms->scaled, value.net,
			     selection.value[equation->left].net))
			return;
	}
	/* Means of runs are inexact in their last bits. */
	if (fabsl(value.net) < 1e-9L)
		value.net = 0;
	/* The sources of fills are read a moment after their sum. */
	if (value.net < 0 && work->result->scheme->of_fills && !(known & terms->suspect))
		value.net = 0;
	if (value.net < 0 || value.net > INT64_MAX)
		return;
	role = __builtin_ctz(missing);
	work->result->terms[role] = (struct pmc_term){ (uint64_t)roundl(value.net), PMC_DERIVED };
	terms->derived |= missing;
	terms->scaled |= known & terms->scaled ? missing : 0;
	terms->cross_pass |= selection.cross_pass ? missing : 0;
	terms->unsubtracted |= known & terms->unsubtracted ? missing : 0;
	work->terms.suspect |= known & work->terms.suspect ? missing : 0;
	work->derived_from_loads |= set & PMC_TERM(ALL_LOADS) ? missing : 0;
	/* From here on it is a term of the pass that it was worked out in. */
	terms->roles[role].first = value;
	if (selection.pass >= 0) {
		terms->roles[role].passes = 1ULL << selection.pass;
		terms->by_pass[role][selection.pass] = value;
	}
}

static struct pmc_metric evaluate(struct work *work, const struct pmc_formula *formula)
{
	if (!formula || !formula->recipe)
		return (struct pmc_metric){ .status = PMC_NOT_MEASURED };
	return pmc_evaluate(&work->terms, formula, formula->recipe);
}

/*
 * Only what is missing within a pass is unclassified, never what passes disagree by. Unless one
 * pass has every class, L1 misses stand in for the deeper levels, whose own passes may add what
 * they lose. A term that was derived from all loads leaves none by construction.
 */
static struct pmc_metric unclassified(struct work *work)
{
	static const struct pmc_metric none = { .status = PMC_NOT_MEASURED };
	const struct pmc_formula *formula = pmc_formula(PMC_SERVED_UNCLASSIFIED);
	struct pmc_metric whole = evaluate(work, formula), metric;
	uint32_t known = (work->terms.measured | work->terms.derived) & ~work->derived_from_loads;

	if (work->derived_from_loads & PMC_TERM(ALL_LOADS))
		return none;
	if (!(formula->roles & ~PMC_TERM(ALL_LOADS) & ~known) && !whole.cross_pass)
		return whole;
	formula = pmc_unclassified_at_l1();
	metric = evaluate(work, formula);
	if (formula->roles & work->derived_from_loads || metric.cross_pass)
		return none;
	if (!pmc_usable(metric.status) || !whole.cross_pass ||
	    work->result->same_work == PMC_IDENTITY_VIOLATED)
		return metric;
	for (size_t id = PMC_IDENTITY_L1_MISS; id <= PMC_IDENTITY_L2_MISS; id++) {
		const struct pmc_identity *identity = &work->result->identities[id];

		if (identity->cross_pass)
			continue;
		metric.numerator += (double)identity->residual;
		metric.untrustworthy |= identity->verdict == PMC_IDENTITY_VIOLATED;
	}
	metric.value = fmin(metric.numerator / metric.denominator, 1);
	return metric;
}

/* The user's own "ipc" takes the place of the standard one. */
static void evaluate_asked(struct work *work, const struct pmc_asked *asked)
{
	const struct pmc_formula *formula = pmc_formula(asked->id);
	struct pmc_metric *metrics = work->result->metrics, *metric = &metrics[asked->id];
	int namesake = pmc_standard_metric(formula->key);

	if (asked->id < PMC_STANDARD_METRICS)
		return;
	if (namesake >= 0)
		metrics[namesake] = (struct pmc_metric){ .status = PMC_NOT_MEASURED };
	if (!asked->recipe || !pmc_same_group(&asked->group, &work->result->scope.group))
		return;
	*metric = pmc_evaluate(&work->terms, formula, asked->recipe);
	metric->value *= asked->scale;
	if (!isfinite(metric->value))
		*metric = (struct pmc_metric){ .status = PMC_NOT_MEASURED };
	metric->scaled |= asked->approximate && pmc_usable(metric->status);
	if (metric->scaled && metric->status == PMC_COUNTED)
		metric->status = PMC_ESTIMATED;
}

struct pmc_analysis *pmc_analyse(const struct pmc_record *record, const struct pmc_scope *scope)
{
	const struct pmc_scheme *scheme = pmc_record_scheme(record);
	struct pmc_analysis *analysis =
		g_malloc0(sizeof(*analysis) + pmc_metric_count() * sizeof(*analysis->metrics));
	struct pmc_amount by_pass[PMC_ROLE_COUNT][PMC_SEARCHED_PASSES];
	struct work work = { { .result = analysis, .by_pass = by_pass }, analysis };

	analysis->scope = *scope;
	analysis->scheme = scheme;
	pmc_terms_gather(&work.terms, record);
	if (scope->region && scope->subtract_overhead)
		check_subtraction(&work);
	compare_passes(&work, record && record->multiplexed, false);
	if (analysis->same_work == PMC_IDENTITY_NOT_CHECKABLE)
		compare_passes(&work, record && record->multiplexed, true);
	pmc_for_each_identity(id, scheme)
		check_identity(&work, id);
	/* Sums first, since a difference magnifies the errors of its terms. */
	pmc_for_each_identity(id, scheme)
		derive(&work, &pmc_equations[id], 1U << pmc_equations[id].left);
	pmc_for_each_identity(id, scheme)
		derive(&work, &pmc_equations[id], pmc_equations[id].right);
	for (size_t id = 0; id < pmc_metric_count(); id++)
		analysis->metrics[id] = evaluate(&work, pmc_formula_in(scheme, id));
	analysis->metrics[PMC_SERVED_UNCLASSIFIED] = unclassified(&work);
	for (guint i = 0; record && i < record->asked->len; i++)
		evaluate_asked(&work, record->asked->pdata[i]);
	g_clear_pointer(&work.terms.others, g_hash_table_unref);
	return analysis;
}

struct pmc_stats *pmc_metric_stats(const struct pmc_record *record, const struct pmc_scope *scope)
{
	size_t runs = pmc_scope_has_runs(record, scope) ? record->n_runs : 0;
	size_t metrics = pmc_metric_count();
	g_autofree double *values = g_new(double, (runs + 1) * metrics);
	struct pmc_stats *stats = g_new0(struct pmc_stats, metrics);
	struct pmc_scope one = *scope;

	for (one.run = 0; runs > 1 && one.run < record->n_runs; one.run++) {
		g_autofree struct pmc_analysis *analysis = pmc_analyse(record, &one);

		for (size_t id = 0; id < metrics; id++)
			if (pmc_usable(analysis->metrics[id].status))
				values[id * runs + stats[id].n++] = analysis->metrics[id].value;
	}
	for (size_t id = 0; id < metrics; id++)
		stats[id] = pmc_stats_of(values + id * runs, stats[id].n);
	return stats;
}

const char *pmc_identity_verdict_name(enum pmc_identity_verdict verdict)
{
	static const char *const names[] = {
		[PMC_IDENTITY_NOT_CHECKABLE] = "not_checkable",
		[PMC_IDENTITY_HOLDS] = "holds",
		[PMC_IDENTITY_INCONCLUSIVE] = "inconclusive",
		[PMC_IDENTITY_VIOLATED] = "violated",
	};

	return names[verdict];
}
