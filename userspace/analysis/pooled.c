// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The calls of a region in all of a sample's records together: percentiles, self and units. */
#include <math.h>

#include "analysis/pooled.h"

/* One record's like of a region and a count. */
struct like {
	struct pmc_scope scope;
	const struct pmc_count *count;
	struct pmc_value sum; /* raw */
};

static struct like like_in(const struct pmc_sample *sample, size_t i,
			   const struct pmc_record_region *region, const struct pmc_count *count)
{
	const struct pmc_record *record = sample->records[i];
	struct like like = {
		.scope = { .region = pmc_record_find_region(record, region->source, region->name),
			   .run = PMC_ALL,
			   .subtract_overhead = sample->subtract_overhead },
		.count = pmc_record_match_count(record, count->event, count->core_type,
						count->index),
		.sum.status = PMC_NOT_MEASURED,
	};

	if (like.scope.region && like.count)
		like.sum = pmc_scope_sum(&like.scope, like.count, PMC_ALL);
	return like;
}

/* A saved record need not have a range. */
static bool spans(const struct pmc_value *sum, const GArray *bins)
{
	return sum->min <= g_array_index(bins, struct pmc_bin, 0).high &&
	       sum->max >= g_array_index(bins, struct pmc_bin, bins->len - 1).low;
}

struct pmc_pooled pmc_pool_calls(const struct pmc_sample *sample,
				 const struct pmc_record_region *region,
				 const struct pmc_count *count)
{
	struct pmc_pooled pooled = { .total.status = PMC_NOT_MEASURED };
	g_autoptr(GArray) sum = g_array_new(false, false, sizeof(struct pmc_bin));
	const struct pmc_value *total = &pooled.total;
	bool complete = true;

	for (size_t i = 0; i < sample->n; i++) {
		struct like like = like_in(sample, i, region, count);
		const GArray *bins;

		pmc_value_add(&pooled.total, &like.sum);
		if (!pmc_usable(like.sum.status) || !like.sum.calls)
			continue;
		bins = pmc_record_histogram(like.scope.region, like.count);
		pooled.some_bins |= bins != NULL;
		complete &= bins && pmc_histogram_add(sum, bins);
		pooled.total.range_unknown |= bins && !spans(&like.sum, bins);
	}
	if (!complete || !sum->len || !pmc_usable(total->status))
		return pooled;
	pooled.bins = g_steal_pointer(&sum);
	if (!sample->subtract_overhead || total->overhead_unknown)
		return pooled;
	/* Which calls the inner regions were in is not known. */
	pooled.net = !total->inner_overhead || (!total->range_unknown && total->min == total->max);
	if (pooled.net)
		pooled.overhead = (uint64_t)roundl(
			pmc_overhead_of(total) + (long double)total->inner_overhead / total->calls);
	return pooled;
}

struct pmc_bounded pmc_pooled_percentile(const struct pmc_pooled *pooled, unsigned int per_mille)
{
	const struct pmc_value *total = &pooled->total;
	uint64_t value = pmc_percentile(pooled->bins, total, per_mille), low = value, high = value;
	uint64_t spread = pooled->net ? total->overhead_spread : 0;

	for (guint i = 0; i < pooled->bins->len; i++) {
		const struct pmc_bin *bin = &g_array_index(pooled->bins, struct pmc_bin, i);

		if (bin->low <= value && value <= bin->high) {
			low = bin->low;
			high = bin->high;
		}
	}
	if (!total->range_unknown) {
		low = MAX(low, total->min);
		high = MIN(high, total->max);
	}
	return (struct pmc_bounded){ pmc_pooled_net(pooled, value),
				     pmc_pooled_net(pooled, low - MIN(low, spread)),
				     pmc_pooled_net(pooled, high + spread) };
}

struct ratio {
	double above, below;
};

/* False if @sum lacks a term. */
typedef bool ratio_of(const struct pmc_scope *scope, struct pmc_value sum, struct ratio *ratio);

/* A ratio of totals. Its error comes from how far each repeat is from it. */
static struct pmc_estimate judge_ratio(const GArray *repeats, enum pmc_status status)
{
	const struct ratio *each = (const struct ratio *)repeats->data;
	g_autofree double *residuals = g_new(double, repeats->len);
	struct pmc_estimate estimate = { NAN, status };
	struct ratio all = { 0 };
	guint n = repeats->len;

	for (guint i = 0; i < n; i++) {
		all.above += each[i].above;
		all.below += each[i].below;
	}
	if (!pmc_usable(status))
		return estimate;
	if (!all.below)
		return (struct pmc_estimate){ NAN, PMC_NOT_MEASURED };
	estimate.value = all.above / all.below;
	for (guint i = 0; i < n; i++)
		residuals[i] = each[i].above - estimate.value * each[i].below;
	if (n > 1) {
		estimate.freedom = n - 1;
		estimate.error = pmc_stats_of(residuals, n).deviation * sqrt(n) / all.below;
	}
	return estimate;
}

static struct pmc_estimate estimate_ratio(const struct pmc_sample *sample,
					  const struct pmc_record_region *region,
					  const struct pmc_count *count, ratio_of *terms)
{
	g_autoptr(GArray) repeats = g_array_new(false, false, sizeof(struct ratio));
	enum pmc_status status = PMC_COUNTED;

	for (size_t i = 0; i < sample->n; i++) {
		struct like like = like_in(sample, i, region, count);
		struct ratio ratio;

		status = MAX(status, like.sum.status);
		if (!pmc_usable(status) || !like.sum.calls)
			continue;
		if (!terms(&like.scope, like.sum, &ratio))
			status = PMC_NOT_MEASURED;
		else if (sample->n > 1)
			g_array_append_val(repeats, ratio);
		for (int run = 0; sample->n == 1 && run < sample->records[i]->n_runs; run++) {
			struct pmc_value sum;

			like.scope.run = run;
			sum = pmc_scope_sum(&like.scope, like.count, PMC_ALL);
			terms(&like.scope, sum, &ratio);
			if (pmc_usable(sum.status) && sum.calls)
				g_array_append_val(repeats, ratio);
		}
	}
	return judge_ratio(repeats, status);
}

static bool per_unit(const struct pmc_scope *scope, struct pmc_value sum, struct ratio *ratio)
{
	*ratio = (struct ratio){ (double)pmc_scope_net(scope, sum).count, (double)sum.units };
	return sum.units;
}

static bool self_per_call(const struct pmc_scope *scope, struct pmc_value sum, struct ratio *ratio)
{
	sum = pmc_scope_net(scope, sum);
	*ratio = (struct ratio){ (double)sum.self, (double)sum.calls };
	return sum.has_self;
}

struct pmc_estimate pmc_estimate_per_unit(const struct pmc_sample *sample,
					  const struct pmc_record_region *region,
					  const struct pmc_count *count)
{
	return estimate_ratio(sample, region, count, per_unit);
}

struct pmc_estimate pmc_estimate_self(const struct pmc_sample *sample,
				      const struct pmc_record_region *region,
				      const struct pmc_count *count)
{
	return estimate_ratio(sample, region, count, self_per_call);
}
