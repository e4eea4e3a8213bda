// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Adding up histograms, and their percentiles. */
#include <errno.h>

#include "record/histogram.h"

const struct pmc_percentile_key pmc_percentile_keys[PMC_PERCENTILE_KEYS] = {
	{ "p50", 500 },
	{ "p90", 900 },
	{ "p99", 990 },
	{ "p999", 999 },
};

static struct pmc_bin *bin_at(const GArray *bins, guint i)
{
	return &g_array_index(bins, struct pmc_bin, i);
}

/* The first bin that ends at or above @value. */
static guint locate(const GArray *bins, uint64_t value)
{
	guint at = 0, end = bins->len;

	while (at < end) {
		guint middle = (at + end) / 2;

		if (bin_at(bins, middle)->high < value)
			at = middle + 1;
		else
			end = middle;
	}
	return at;
}

static int add_bin(GArray *bins, struct pmc_bin bin)
{
	guint at = locate(bins, bin.low);
	struct pmc_bin *same;

	if (!bin.calls)
		return 0;
	if (bin.high < bin.low)
		return -EINVAL;
	if (bin.high > INT64_MAX || bin.calls > INT64_MAX)
		return -ERANGE;
	if (at == bins->len || bin.high < bin_at(bins, at)->low) {
		g_array_insert_val(bins, at, bin);
		return 0;
	}
	same = bin_at(bins, at);
	if (same->low != bin.low || same->high != bin.high)
		return -EINVAL;
	if (bin.calls > INT64_MAX - same->calls)
		return -ERANGE;
	same->calls += bin.calls;
	return 0;
}

int pmc_pass_add_bin(struct pmc_pass_values *values, struct pmc_bin bin)
{
	if (!values->bins)
		values->bins = g_array_new(false, false, sizeof(bin));
	return add_bin(values->bins, bin);
}

int pmc_record_add_bin(struct pmc_record *record, struct pmc_record_region *region,
		       const struct pmc_count *count, struct pmc_where where, struct pmc_bin bin)
{
	if (!pmc_where_is_valid(where))
		return -ERANGE;
	if (!bin.calls || pmc_record_run_invalid(record, where.run))
		return 0;
	return pmc_pass_add_bin(
		pmc_series_open_pass(pmc_record_open_series(region, count), where.pass), bin);
}

const GArray *pmc_record_histogram(const struct pmc_record_region *region,
				   const struct pmc_count *count)
{
	const struct pmc_series *series = pmc_record_series(region, count);
	const struct pmc_pass_values *first = series->passes->len ? series->passes->pdata[0] : NULL;

	if (!first || !first->bins || !first->bins->len ||
	    !pmc_usable(pmc_series_sum(series, PMC_OVERALL).status))
		return NULL;
	return first->bins;
}

bool pmc_histogram_add(GArray *sum, const GArray *bins)
{
	for (guint i = 0; bins && i < bins->len; i++)
		if (add_bin(sum, *bin_at(bins, i)))
			return false;
	return true;
}

static uint64_t middle_of(const struct pmc_bin *bin, const struct pmc_value *total)
{
	uint64_t middle = bin->low + (bin->high - bin->low) / 2;

	/* A saved record need not have a range, which then reads as 0 to 0. */
	if (!total || total->range_unknown || total->max < bin->low || total->min > bin->high)
		return middle;
	return CLAMP(middle, total->min, total->max);
}

uint64_t pmc_percentile(const GArray *bins, const struct pmc_value *total, unsigned int per_mille)
{
	unsigned __int128 calls = 0, seen = 0;

	for (guint i = 0; bins && i < bins->len; i++)
		calls += bin_at(bins, i)->calls;
	for (guint i = 0; bins && i < bins->len; i++) {
		seen += bin_at(bins, i)->calls;
		if (seen * 1000 >= calls * per_mille)
			return middle_of(bin_at(bins, i), total);
	}
	return 0;
}
