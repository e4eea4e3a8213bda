/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The storage behind a record's values, for the record's own builders and its JSON reader. */
#ifndef PMC_REPORT_SERIES_H
#define PMC_REPORT_SERIES_H

#include "report/record.h"

/*
 * @items, with room for @wanted of them, or NULL. The capacity of these arrays is not stored: it
 * is always the power of two at or above @used.
 */
void *pmc_grow(void *items, size_t used, size_t wanted, size_t size);

/* False if the sum would pass INT64_MAX; @sum is then invalid. */
bool pmc_value_add(struct pmc_value *sum, const struct pmc_value *term);

/* As pmc_series_get(), but the sum over the runs, which pmc_value_mean() turns into their mean. */
struct pmc_value pmc_series_sum(const struct pmc_series *series, struct pmc_where where);
struct pmc_value pmc_value_mean(struct pmc_value sum);

static inline long double pmc_overhead_of(const struct pmc_value *value)
{
	return (long double)value->overhead + value->overhead_rest;
}

/*
 * A tally keeps its runs and its CPUs apart, and each of these adds to one of the two. The series
 * must have its record.
 */
int pmc_series_add_run(struct pmc_series *series, int pass, int run, const struct pmc_value *value);
int pmc_series_add_cpu(struct pmc_series *series, int pass, int cpu, const struct pmc_value *value);
void pmc_series_free(struct pmc_series *series);

/* As pmc_record_series(), but making room for it; NULL when memory runs out. */
struct pmc_series *pmc_record_open_series(struct pmc_record_region *region,
					  const struct pmc_count *count);

#endif
