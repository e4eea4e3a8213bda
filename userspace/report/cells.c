// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counts, rates and statistics as the cells of a table. */
#include <math.h>

#include "report/cells.h"

uint64_t pmc_rounded(double amount)
{
	return (uint64_t)fmin(round(amount), 1e19);
}

void pmc_cell_count(struct pmc_table *table, const char *key, uint64_t count,
		    enum pmc_status status)
{
	if (pmc_usable(status))
		pmc_table_count(table, key, count);
	else
		pmc_table_text(table, key, status == PMC_INVALID ? "invalid" : "not measured");
}

void pmc_cell_metric(struct pmc_table *table, const char *key, enum pmc_metric_id id,
		     const struct pmc_metric *metric)
{
	if (metric->withheld)
		pmc_table_text(table, key,
			       metric->withheld == PMC_WITHHELD_TOO_SHORT ? "too short" :
									    "too many");
	else if (!pmc_usable(metric->status))
		pmc_table_text(table, key, metric->status == PMC_INVALID ? "invalid" : "-");
	else if (pmc_metric_is_fraction(id))
		pmc_table_text(table, key, PMC_PERCENT_TEXT(metric->value));
	else if (!pmc_formula(id)->over)
		pmc_table_count(table, key, pmc_rounded(metric->value));
	else if (metric->value > 0 && metric->value < 0.1)
		pmc_table_textf(table, key, "%.*f", 1 - (int)floor(log10(metric->value)),
				metric->value);
	else
		pmc_table_real(table, key, "%.2f", metric->value);
}

void pmc_cell_statistic(struct pmc_table *table, const struct pmc_statistic *statistic,
			const struct pmc_value *value, const char *format)
{
	if (!pmc_statistic_known(statistic, value))
		return;
	if (statistic->flags & PMC_STATISTIC_REAL)
		pmc_table_real(table, statistic->key, format,
			       PMC_REAL_STATISTIC_OF(value, statistic));
	else
		pmc_table_count(table, statistic->key, PMC_STATISTIC_OF(value, statistic));
}

void pmc_put_region(FILE *out, const struct pmc_record_region *region)
{
	g_autofree char *text = g_strdup_printf("Region %s (%s)", region->name, region->source);

	fputc('\n', out);
	pmc_put_text(out, text);
}
