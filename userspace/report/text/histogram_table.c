// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The percentiles of regions, and their distributions as bars of text. */
#include <math.h>
#include <string.h>

#include "record/histogram.h"
#include "report/text/regions.h"

#define MAX_BARS 10
#define BAR "########################################"

/* One event's calls in one region. */
struct spread {
	const GArray *bins;
	struct pmc_value sum;
	struct pmc_scope scope;
	bool left_raw; /* the overhead should have come off, but what each call had is not known */
};

static bool find_spread(const struct pmc_region_list *list, const struct pmc_record_region *region,
			const struct pmc_count *count, struct spread *spread)
{
	struct pmc_scope *scope = &spread->scope;

	*scope = pmc_region_scope(list, region);
	spread->bins = pmc_record_histogram(region, count);
	spread->sum = pmc_scope_sum(scope, count, PMC_ALL);
	spread->left_raw =
		scope->subtract_overhead &&
		(spread->sum.overhead_unknown || pmc_scope_net(scope, spread->sum).range_unknown);
	scope->subtract_overhead &= !spread->left_raw;
	return spread->bins && spread->bins->len && pmc_usable(spread->sum.status) &&
	       spread->sum.calls;
}

/* What is shown for a call that counted @raw. */
static uint64_t shown(const struct spread *spread, uint64_t raw)
{
	struct pmc_value one = spread->sum;

	one.min = one.range_unknown ? raw : CLAMP(raw, one.min, one.max);
	return pmc_scope_net(&spread->scope, one).min;
}

static void add_percentiles(struct pmc_table *table, const struct pmc_count *count,
			    const struct spread *spread)
{
	static const struct {
		const char *key;
		unsigned int per_mille;
	} ranks[] = { { "p50", 500 }, { "p90", 900 }, { "p99", 990 }, { "p999", 999 } };
	const struct pmc_value *sum = &spread->sum;

	pmc_table_row(table);
	pmc_table_text(table, "region", spread->scope.region->name);
	pmc_table_text(table, "source", spread->scope.region->source);
	pmc_table_text(table, "core_type", count->core_type);
	pmc_table_text(table, "event", count->event);
	for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++)
		pmc_table_count(
			table, ranks[i].key,
			shown(spread, pmc_percentile(spread->bins, sum, ranks[i].per_mille)));
	if (!sum->range_unknown) {
		pmc_table_count(table, "min", shown(spread, sum->min));
		pmc_table_count(table, "max", shown(spread, sum->max));
	}
	if (spread->left_raw)
		pmc_table_text(table, "remark", "overhead included");
}

static void write_percentiles(const struct pmc_region_list *list)
{
	static const struct pmc_table_column columns[] = {
		{ "region", "<region" }, { "source", "<source" }, { "core_type", "<core type" },
		{ "event", "<event" },	 { "min", ">min" },	  { "p50", ">p50" },
		{ "p90", ">p90" },	 { "p99", ">p99" },	  { "p999", ">p99.9" },
		{ "max", ">max" },	 { "remark", "<" },	  {}
	};
	struct pmc_table *table = pmc_table_open(list->page->out, columns, NULL);
	g_autofree char *heading = g_strconcat("Percentiles of a call", *list->callers ? "," : "",
					       list->callers, NULL);
	struct spread spread;
	bool any = false;

	pmc_for_each(const struct pmc_record_region, region, list->shown) {
		pmc_for_each(const struct pmc_count, count, list->page->record->counts) {
			if (!find_spread(list, region, count, &spread))
				continue;
			add_percentiles(table, count, &spread);
			any = true;
		}
	}
	if (any)
		pmc_write_region_heading(list->page, heading,
					 list->page->options->subtract_overhead);
	pmc_table_close(table);
}

/* Steps of 1 below 16, and then eight to each power of two, as bins are. */
static unsigned int step_of(uint64_t count)
{
	int shift = count < 16 ? 0 : 60 - __builtin_clzll(count);

	return 8 * shift + (unsigned int)(count >> shift);
}

/* Joins the bins of each 2^@coarseness steps, so that all bars are equally wide on that scale. */
static GArray *merge(const GArray *bins, int coarseness)
{
	GArray *bars = g_array_new(false, false, sizeof(struct pmc_bin));

	for (guint i = 0; i < bins->len; i++) {
		struct pmc_bin bin = g_array_index(bins, struct pmc_bin, i);
		struct pmc_bin *last =
			i ? &g_array_index(bars, struct pmc_bin, bars->len - 1) : NULL;

		if (last && step_of(last->low) >> coarseness == step_of(bin.low) >> coarseness) {
			last->high = bin.high;
			last->calls += bin.calls;
		} else {
			g_array_append_val(bars, bin);
		}
	}
	return bars;
}

static void draw(const struct pmc_region_list *list, const struct pmc_count *count,
		 const struct spread *spread)
{
	const struct pmc_page *page = list->page;
	static const struct pmc_table_column columns[] = {
		{ "low", ">from" },    { "high", ">to" }, { "calls", ">calls" },
		{ "share", ">share" }, { "bar", "#" },	  {}
	};
	struct pmc_table *table = pmc_table_open(page->out, columns, NULL);
	g_autoptr(GArray) bars = merge(spread->bins, 0);
	const struct pmc_record_region *region = spread->scope.region;
	g_autofree char *heading = NULL;
	double all = 0, most = 0;

	for (int coarseness = 1; bars->len > MAX_BARS; coarseness++) {
		g_array_unref(bars);
		bars = merge(spread->bins, coarseness);
	}
	for (guint i = 0; i < bars->len; i++) {
		double calls = (double)g_array_index(bars, struct pmc_bin, i).calls;

		all += calls;
		most = fmax(most, calls);
	}
	for (guint i = 0; i < bars->len; i++) {
		const struct pmc_bin *bar = &g_array_index(bars, struct pmc_bin, i);

		pmc_table_row(table);
		pmc_table_count(table, "low", shown(spread, bar->low));
		pmc_table_count(table, "high", shown(spread, bar->high));
		pmc_table_count(table, "calls", bar->calls);
		pmc_table_text(table, "share", PMC_PERCENT_TEXT((double)bar->calls / all));
		pmc_table_textf(table, "bar", "%.*s",
				(int)ceil((double)bar->calls * (double)strlen(BAR) / most), BAR);
	}
	heading = g_strdup_printf(
		"Calls of %s (%s)%s%s, by %s%s%s", region->name, region->source, list->callers,
		page->record->n_runs > 1 ? " in all valid runs" : "", count->event,
		count->core_type ? " on " : "", count->core_type ?: "");
	pmc_write_region_heading(page, heading, spread->scope.subtract_overhead);
	pmc_table_close(table);
}

void pmc_write_histograms(const struct pmc_region_list *list)
{
	const struct pmc_page *page = list->page;
	struct spread spread;

	write_percentiles(list);
	pmc_for_each(const struct pmc_record_region, region, list->shown)
		pmc_for_each(const struct pmc_count, count, page->record->counts)
			if ((page->options->verbose || !strcmp(count->event, list->key.event)) &&
			    find_spread(list, region, count, &spread))
				draw(list, count, &spread);
}
