// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One event's values by pass, run and CPU, and the sums and means over them. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/series.h"

static const struct pmc_value nothing = { .status = PMC_NOT_MEASURED };
static const struct pmc_value invalid = { .status = PMC_INVALID };

static size_t capacity_for(size_t n)
{
	return n < 2 ? n : (size_t)2 << (63 - __builtin_clzl(n - 1));
}

void *pmc_grow(void *items, size_t used, size_t wanted, size_t size)
{
	if (wanted <= capacity_for(used))
		return items;
	return reallocarray(items, capacity_for(wanted), size);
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
	if (term->overhead_spread > sum->overhead_spread)
		sum->overhead_spread = term->overhead_spread;
}

bool pmc_value_add(struct pmc_value *sum, const struct pmc_value *term)
{
	if (term->status == PMC_NOT_MEASURED)
		return true;
	if (sum->status == PMC_NOT_MEASURED || term->status > sum->status)
		sum->status = term->status;
	if (!pmc_usable(term->status))
		return true;
	if (term->count > INT64_MAX - sum->count || term->calls > INT64_MAX - sum->calls ||
	    term->inner_overhead > INT64_MAX - sum->inner_overhead ||
	    (term->calls &&
	     (term->min | term->max | term->overhead | term->overhead_spread) > INT64_MAX)) {
		sum->status = PMC_INVALID;
		return false;
	}
	if (term->calls) {
		if (!sum->calls || term->min < sum->min)
			sum->min = term->min;
		if (term->max > sum->max)
			sum->max = term->max;
		add_overhead(sum, term);
	}
	if (term->runs > sum->runs)
		sum->runs = term->runs;
	sum->count += term->count;
	sum->calls += term->calls;
	sum->inner_overhead += term->inner_overhead;
	sum->inner_overhead_unknown |= term->inner_overhead_unknown;
	return true;
}

/* The first of @n items, which each begin with an ascending int, whose int is at least @key. */
static size_t lower_bound(const void *items, size_t n, size_t size, int key)
{
	size_t low = 0;

	while (low < n) {
		size_t middle = (low + n) / 2;

		if (*(const int *)((const char *)items + middle * size) < key)
			low = middle + 1;
		else
			n = middle;
	}
	return low;
}

static struct pmc_tally *open_tally(struct pmc_series *series, int pass)
{
	size_t n = series->n_passes;
	struct pmc_tally *passes = series->passes;
	size_t i = lower_bound(passes, n, sizeof(*passes), pass);

	if (i < n && passes[i].pass == pass)
		return &passes[i];
	passes = pmc_grow(passes, n, n + 1, sizeof(*passes));
	if (!passes)
		return NULL;
	memmove(passes + i + 1, passes + i, (n - i) * sizeof(*passes));
	passes[i] = (struct pmc_tally){ .pass = pass };
	series->passes = passes;
	series->n_passes++;
	return &passes[i];
}

int pmc_series_add_run(struct pmc_series *series, int pass, int run, const struct pmc_value *value)
{
	struct pmc_tally *tally;
	struct pmc_value *runs;

	if (pass < 0 || pass >= PMC_RECORD_MAX_PASSES || run < 0 || run >= PMC_RECORD_MAX_RUNS)
		return -ERANGE;
	tally = open_tally(series, pass);
	if (!tally)
		return -ENOMEM;
	if (pmc_record_run_invalid(series->record, run))
		return 0;
	runs = pmc_grow(tally->runs, tally->n_runs, (size_t)run + 1, sizeof(*runs));
	if (!runs)
		return -ENOMEM;
	tally->runs = runs;
	while (tally->n_runs <= (size_t)run)
		runs[tally->n_runs++] = nothing;
	if (runs[run].status == PMC_NOT_MEASURED && value->status != PMC_NOT_MEASURED)
		tally->n_measured++;
	return pmc_value_add(&runs[run], value) ? 0 : -ERANGE;
}

int pmc_series_add_cpu(struct pmc_series *series, int pass, int cpu, const struct pmc_value *value)
{
	struct pmc_cpu_value *cpus;
	struct pmc_tally *tally;
	size_t i, n;

	if (pass < 0 || pass >= PMC_RECORD_MAX_PASSES || cpu < 0 || cpu >= PMC_RECORD_MAX_CPUS)
		return -ERANGE;
	tally = open_tally(series, pass);
	if (!tally)
		return -ENOMEM;
	cpus = tally->cpus;
	n = tally->n_cpus;
	i = lower_bound(cpus, n, sizeof(*cpus), cpu);
	if (i >= n || cpus[i].cpu != cpu) {
		cpus = pmc_grow(cpus, n, n + 1, sizeof(*cpus));
		if (!cpus)
			return -ENOMEM;
		memmove(cpus + i + 1, cpus + i, (n - i) * sizeof(*cpus));
		cpus[i] = (struct pmc_cpu_value){ cpu, nothing };
		tally->cpus = cpus;
		tally->n_cpus++;
	}
	return pmc_value_add(&cpus[i].value, value) ? 0 : -ERANGE;
}

void pmc_series_free(struct pmc_series *series)
{
	for (size_t i = 0; i < series->n_passes; i++) {
		free(series->passes[i].runs);
		free(series->passes[i].cpus);
	}
	free(series->passes);
}

static struct pmc_value tally_sum(const struct pmc_series *series, const struct pmc_tally *tally,
				  struct pmc_where where)
{
	const struct pmc_record *record = series->record;
	struct pmc_value value = nothing;
	size_t i;

	if (where.run != PMC_ALL) {
		if (where.cpu != PMC_ALL)
			return nothing;
		if (pmc_record_run_invalid(record, where.run))
			return invalid;
		if ((size_t)where.run < tally->n_runs)
			value = tally->runs[where.run];
		if (value.status == PMC_NOT_MEASURED && series->idle_is_zero &&
		    where.run < record->n_runs)
			value.status = PMC_COUNTED;
		value.runs = 1;
		return value;
	}
	if (where.cpu == PMC_ALL) {
		for (i = 0; i < tally->n_runs; i++)
			pmc_value_add(&value, &tally->runs[i]);
	} else {
		i = lower_bound(tally->cpus, tally->n_cpus, sizeof(*tally->cpus), where.cpu);
		if (i == tally->n_cpus || tally->cpus[i].cpu != where.cpu)
			return nothing;
		value = tally->cpus[i].value;
	}
	value.runs = series->idle_is_zero ? (uint32_t)(record->n_runs - record->n_invalid_runs) :
					    (uint32_t)tally->n_measured;
	if (!value.runs && record->n_invalid_runs)
		return invalid;
	if (value.status == PMC_NOT_MEASURED && series->idle_is_zero)
		value.status = PMC_COUNTED;
	return value;
}

struct pmc_value pmc_series_sum(const struct pmc_series *series, struct pmc_where where)
{
	struct pmc_value first = nothing;
	size_t i;

	if (where.pass != PMC_ALL) {
		i = lower_bound(series->passes, series->n_passes, sizeof(*series->passes),
				where.pass);
		if (i == series->n_passes || series->passes[i].pass != where.pass)
			return nothing;
		return tally_sum(series, &series->passes[i], where);
	}
	for (i = 0; i < series->n_passes; i++) {
		struct pmc_value value = tally_sum(series, &series->passes[i], where);

		if (value.status == PMC_INVALID)
			return value;
		if (first.status == PMC_NOT_MEASURED)
			first = value;
	}
	return first;
}

struct pmc_value pmc_value_mean(struct pmc_value sum)
{
	uint64_t n = sum.runs, calls;

	sum.mean = sum.calls ? (double)sum.count / (double)sum.calls : 0;
	if (n < 2)
		return sum;
	calls = (sum.calls + n / 2) / n;
	sum.count = (sum.count + n / 2) / n;
	sum.inner_overhead = (sum.inner_overhead + n / 2) / n;
	/* A region that ran at all must not read as idle. */
	sum.calls = calls ? calls : sum.calls != 0;
	return sum;
}

struct pmc_value pmc_series_get(const struct pmc_series *series, struct pmc_where where)
{
	return pmc_value_mean(pmc_series_sum(series, where));
}

struct pmc_series *pmc_record_open_series(struct pmc_record_region *region,
					  const struct pmc_count *count)
{
	struct pmc_series *counts =
		pmc_grow(region->counts, region->n_counts, count->index + 1, sizeof(*counts));

	if (!counts)
		return NULL;
	region->counts = counts;
	while (region->n_counts <= count->index)
		counts[region->n_counts++] = (struct pmc_series){ 0 };
	return &counts[count->index];
}

const struct pmc_series *pmc_record_series(const struct pmc_record_region *region,
					   const struct pmc_count *count)
{
	static const struct pmc_series empty;

	if (!region)
		return &count->values;
	return count->index < region->n_counts ? &region->counts[count->index] : &empty;
}

static uint64_t worst_pass(const struct pmc_series *series, int run)
{
	uint64_t worst = 0;

	for (size_t i = 0; i < series->n_passes; i++) {
		struct pmc_value sum =
			tally_sum(series, &series->passes[i], PMC_AT(run, PMC_ALL, PMC_ALL));
		uint64_t n = pmc_value_mean(sum).count ?: sum.count != 0;

		if (n > worst)
			worst = n;
	}
	return worst;
}

struct pmc_call_totals pmc_record_calls(const struct pmc_record_region *region, int run)
{
	struct pmc_value calls = pmc_series_get(&region->calls, PMC_AT(run, PMC_ALL, PMC_ALL));

	return (struct pmc_call_totals){
		.invalid = calls.status == PMC_INVALID,
		.calls = calls.count ?: worst_pass(&region->calls, run),
		.dropped = worst_pass(&region->dropped, run),
		.missed = worst_pass(&region->missed, run),
	};
}
