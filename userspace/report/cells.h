/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Counts, rates and statistics as the cells of a table. */
#ifndef PMC_REPORT_CELLS_H
#define PMC_REPORT_CELLS_H

#include "analysis/analysis.h"
#include "output/escape.h"
#include "output/number.h"
#include "output/table.h"

/* For people: the number, or why there is none. */
void pmc_cell_count(struct pmc_table *table, const char *key, uint64_t count,
		    enum pmc_status status);
/* Of any size and sign, without its unit. Returns @buffer. */
char *pmc_format_metric(char buffer[PMC_NUMBER_SIZE], enum pmc_metric_id id, double value);
void pmc_cell_metric(struct pmc_table *table, const char *key, enum pmc_metric_id id,
		     const struct pmc_metric *metric);
/* Under the statistic's own key, if it is known. A real one is written by @format. */
void pmc_cell_statistic(struct pmc_table *table, const struct pmc_statistic *statistic,
			const struct pmc_value *value, const char *format);
/* A number of events that need not be whole. */
void pmc_cell_mean(struct pmc_table *table, const char *key, double mean);
/* "\nRegion NAME (SOURCE)", without the end of the line. */
void pmc_put_region(FILE *out, const struct pmc_record_region *region);

/* The calls in one run, from a @sum over the runs; or "invalid". These return @buffer. */
char *pmc_format_calls(char buffer[PMC_NUMBER_SIZE], const struct pmc_value *sum);
char *pmc_format_region_calls(char buffer[PMC_NUMBER_SIZE], const struct pmc_record_region *region);
/* clang-format off */
#define PMC_CALLS_TEXT(sum) pmc_format_calls((char[PMC_NUMBER_SIZE]) { 0 }, sum)
#define PMC_REGION_CALLS_TEXT(region) pmc_format_region_calls((char[PMC_NUMBER_SIZE]) { 0 }, region)
/* clang-format on */

/* The nearest count that can be shown. */
uint64_t pmc_rounded(double amount);

#endif
