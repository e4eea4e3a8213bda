// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A count or a rate together with its uncertainty, from whatever repeats there are. */
#include <math.h>
#include <string.h>

#include "analysis/estimate.h"
#include "analysis/namesakes.h"

/* perf rounds its "+- x%" to two places, so it may hide this much. */
#define LEAST_SPREAD 0.00005

/*
 * Repeats, as they are added one by one. Their mean is weighted, and its error is that of a ratio
 * of totals. Steps are taken from the first value, which keeps small differences of large counts.
 */
struct pool {
	struct pmc_estimate first;
	double n;
	double weight, step; /* the sums of w and of w d, for weights w and steps d */
	double square[3]; /* of w^2, w^2 d and w^2 d^2 */
};

double pmc_estimate_margin(const struct pmc_estimate *estimate)
{
	return estimate->freedom ? pmc_stats_t95(estimate->freedom) * estimate->error : NAN;
}

static void pool_add_weighted(struct pool *pool, const struct pmc_estimate *one, double weight)
{
	double step;

	if (!pool->n++)
		pool->first = *one;
	if (one->status > pool->first.status)
		pool->first.status = one->status;
	pool->first.untrustworthy |= one->untrustworthy;
	pool->first.overhead = fmax(pool->first.overhead, one->overhead);
	step = weight * (one->value - pool->first.value);
	pool->weight += weight;
	pool->step += step;
	pool->square[0] += weight * weight;
	pool->square[1] += weight * step;
	pool->square[2] += step * step;
}

static void pool_add(struct pool *pool, const struct pmc_estimate *one)
{
	pool_add_weighted(pool, one, 1);
}

static struct pmc_estimate pool_result(const struct pool *pool)
{
	struct pmc_estimate estimate = pool->first;

	if (pool->n > 1) {
		double shift = pool->step / pool->weight;
		double squares = pool->square[2] - 2 * shift * pool->square[1] +
				 shift * shift * pool->square[0];

		estimate.value += shift;
		estimate.freedom = pool->n - 1;
		estimate.error = sqrt(fmax(squares, 0) * pool->n / estimate.freedom) / pool->weight;
	}
	if (!pmc_usable(estimate.status))
		return (struct pmc_estimate){ .value = NAN, .status = estimate.status };
	return estimate;
}

/* Sets @scope to the like of @region, and of the sample's owner, in its record @i, if it has one. */
static bool scope_in(const struct pmc_sample *sample, size_t i,
		     const struct pmc_record_region *region, struct pmc_scope *scope)
{
	const struct pmc_record *record = sample->records[i];

	scope->part = sample->part;
	scope->region =
		region ? pmc_record_find_region(record, region->source, region->name) : NULL;
	if (region && !scope->region)
		return false;
	return !sample->owner ||
	       pmc_scope_of_namesakes(sample->namesakes, record, sample->owner, scope);
}

static double scale_of(const struct pmc_record *record)
{
	return fmax(record->scale, 1);
}

static void take_runs(struct pmc_estimate *estimate, const struct pmc_stats *runs)
{
	if (runs->n < 2)
		return;
	estimate->freedom = (double)runs->n - 1;
	estimate->error = runs->deviation / sqrt((double)runs->n);
}

/* perf's spread is a standard error. Its -x and -j do not say of how many runs: assume two. */
static void take_spread(struct pmc_estimate *estimate, const struct pmc_record *record,
			double spread)
{
	estimate->freedom = record->repeats > 1 ? record->repeats - 1 : 1;
	estimate->error = fmax(spread, LEAST_SPREAD) * estimate->value;
}

static struct pmc_estimate count_in(const struct pmc_record *record, const struct pmc_scope *scope,
				    const struct pmc_count *count)
{
	struct pmc_value value = pmc_scope_value(scope, count, PMC_ALL);
	struct pmc_estimate estimate = { (double)value.count / scale_of(record), value.status };

	if (record->n_runs > 1) {
		struct pmc_stats runs = pmc_count_stats(record, scope, count);

		take_runs(&estimate, &runs);
		estimate.value = runs.n ? runs.mean : estimate.value;
	} else if (count->spread > 0 && !scope->region && !scope->part.kind) {
		take_spread(&estimate, record, count->spread);
	}
	return estimate;
}

/* Adds the mean of all of @record's calls to @records, with their number as its weight. */
static void add_call(struct pool *records, const struct pmc_record *record,
		     const struct pmc_scope *scope, const struct pmc_count *count)
{
	struct pool runs = { .first.status = PMC_NOT_MEASURED };
	struct pmc_scope one = *scope;
	bool each = pmc_scope_has_runs(record, scope);
	struct pmc_estimate estimate;

	for (int i = 0; i < (each ? record->n_runs : 1); i++) {
		struct pmc_value run;

		one.run = each ? i : PMC_ALL;
		run = pmc_scope_net(&one, pmc_scope_sum(&one, count, PMC_ALL));
		run.mean = pmc_value_mean(run).mean;

		if (pmc_usable(run.status) && run.calls)
			pool_add_weighted(&runs, &(struct pmc_estimate){ run.mean, run.status },
					  (double)run.calls);
	}
	if (pmc_scope_value(scope, count, PMC_ALL).status == PMC_INVALID)
		runs.first.status = PMC_INVALID;
	estimate = pool_result(&runs);
	pool_add_weighted(records, &estimate, runs.weight);
}

static struct pmc_estimate calls_in(const struct pmc_record *record, struct pmc_scope scope)
{
	struct pool pool = { .first.status = PMC_INVALID };
	bool each = pmc_scope_has_runs(record, &scope);

	for (int run = 0; run < (each ? record->n_runs : 1); run++) {
		struct pmc_value sum;
		uint64_t mean;

		scope.run = each ? run : PMC_ALL;
		sum = scope.part.kind ?
			      pmc_scope_owner_calls(&scope, &mean) :
			      pmc_series_sum(&scope.region->calls, pmc_at(run, PMC_ALL, PMC_ALL));
		if (pmc_usable(sum.status))
			pool_add(&pool, &(struct pmc_estimate){
						(double)(scope.part.kind ? sum.calls : sum.count) /
						(sum.runs ?: 1) });
	}
	return pool_result(&pool);
}

struct pmc_estimate pmc_estimate_calls(const struct pmc_sample *sample,
				       const struct pmc_record_region *region)
{
	struct pool pool = { 0 };
	struct pmc_scope scope = { 0 };

	for (size_t i = 0; i < sample->n; i++) {
		struct pmc_estimate one = { .status = PMC_NOT_MEASURED };

		if (scope_in(sample, i, region, &scope))
			one = calls_in(sample->records[i], scope);
		pool_add(&pool, &one);
	}
	return pool_result(&pool);
}

struct pmc_estimate pmc_estimate_count(const struct pmc_sample *sample,
				       const struct pmc_record_region *region,
				       const struct pmc_count *count, bool per_call)
{
	struct pmc_scope scope = PMC_SCOPE((struct pmc_count_group){ 0 });
	struct pool pool = { 0 };

	scope.subtract_overhead = region && sample->subtract_overhead;
	for (size_t i = 0; i < sample->n; i++) {
		const struct pmc_record *record = sample->records[i];
		struct pmc_estimate one = { .status = PMC_NOT_MEASURED };
		const struct pmc_count *own = count;

		/* An event may be listed twice, so its position is the better guide. */
		if (count && count->index < record->counts->len)
			own = record->counts->pdata[count->index];
		if (count && i &&
		    (own == count || strcmp(own->event, count->event) ||
		     g_strcmp0(own->core_type, count->core_type)))
			own = pmc_record_find_count(record, count->event, count->core_type);
		if (!own || !scope_in(sample, i, region, &scope)) {
			pool_add(&pool, &one);
		} else if (per_call) {
			add_call(&pool, record, &scope, own);
		} else {
			one = count_in(record, &scope, own);
			pool_add(&pool, &one);
		}
	}
	return pool_result(&pool);
}

/* The standard error of the count that has @role; NAN if perf gave none. */
static double error_of(const struct pmc_record *record, struct pmc_count_group group,
		       enum pmc_role role)
{
	const struct pmc_count *count = pmc_group_count(record, group, role);

	return count && count->spread > 0 ? count->spread * (double)pmc_count_total(count).count :
					    NAN;
}

/*
 * The rate r of each level is m / n, where n are the misses of the level before, and m are n less
 * the hits, except in L1. At worst, their errors add up.
 */
static void spread_to_fill_rates(const struct pmc_record *record,
				 const struct pmc_analysis *analysis,
				 struct pmc_estimate *estimates)
{
	double of_fills = error_of(record, analysis->scope.group, PMC_ROLE_DEMAND_FILLS);
	double of_misses = of_fills;

	pmc_for_each_level(level, analysis->scheme) {
		const struct pmc_metric *rate = &analysis->metrics[level->rate];
		double own = error_of(record, analysis->scope.group, level->lead), error;

		if (level->lead == PMC_ROLE_L1_ACCESSES) {
			error = of_fills + rate->value * own;
		} else {
			error = own + (1 - rate->value) * of_misses;
			of_misses += own;
		}
		if (pmc_usable(rate->status) && !isnan(error)) {
			take_spread(&estimates[level->rate], record, 0);
			estimates[level->rate].error = error / rate->denominator;
		}
	}
}

/*
 * perf does not say how hits and misses vary together, so take the worst case, that they move in
 * opposite directions: the rate r then varies by the fraction (1 - r) (s_hit + s_miss).
 */
static void spread_to_rates(const struct pmc_record *record, const struct pmc_analysis *analysis,
			    struct pmc_estimate *estimates)
{
	struct pmc_count_group group = analysis->scope.group;

	if (analysis->scheme->of_fills) {
		spread_to_fill_rates(record, analysis, estimates);
		return;
	}
	pmc_for_each_level(level, analysis->scheme) {
		const struct pmc_count *hit = pmc_group_count(record, group, level->hit);
		const struct pmc_count *miss = pmc_group_count(record, group, level->miss);
		struct pmc_estimate *rate = &estimates[level->rate];

		if (hit && miss && hit->spread > 0 && miss->spread > 0)
			take_spread(rate, record, (1 - rate->value) * (hit->spread + miss->spread));
	}
}

static void metrics_in(const struct pmc_record *record, const struct pmc_scope *scope,
		       struct pmc_estimate *estimates)
{
	g_autofree struct pmc_analysis *analysis = pmc_analyse(record, scope);
	g_autofree struct pmc_stats *runs = pmc_metric_stats(record, scope);

	for (size_t id = 0; id < pmc_metric_count(); id++) {
		const struct pmc_metric *metric = &analysis->metrics[id];

		estimates[id] =
			(struct pmc_estimate){ metric->value, metric->status, metric->untrustworthy,
					       .overhead = metric->overhead };
		if (pmc_formula(id)->is_count)
			estimates[id].value /= scale_of(record);
		take_runs(&estimates[id], &runs[id]);
	}
	if (record->n_runs <= 1 && !scope->region && !scope->part.kind)
		spread_to_rates(record, analysis, estimates);
}

struct pmc_estimate *pmc_estimate_metrics(const struct pmc_sample *sample,
					  const struct pmc_record_region *region,
					  struct pmc_count_group group, bool per_call)
{
	size_t n = pmc_metric_count();
	struct pmc_estimate *estimates = g_new0(struct pmc_estimate, n);
	g_autofree struct pool *pools = g_new0(struct pool, n);
	struct pmc_scope scope = PMC_SCOPE(group);

	scope.subtract_overhead = region && sample->subtract_overhead;
	scope.per_call = per_call;
	for (size_t i = 0; i < sample->n; i++) {
		for (size_t id = 0; id < n; id++)
			estimates[id] = (struct pmc_estimate){ .status = PMC_NOT_MEASURED };
		if (scope_in(sample, i, region, &scope))
			metrics_in(sample->records[i], &scope, estimates);
		for (size_t id = 0; id < n; id++)
			pool_add(&pools[id], &estimates[id]);
	}
	for (size_t id = 0; id < n; id++)
		estimates[id] = pool_result(&pools[id]);
	return estimates;
}
