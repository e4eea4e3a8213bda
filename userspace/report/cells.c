// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counts, rates and statistics as the cells of a table. */
#include <math.h>

#include "report/cells.h"

#define FEW_CALLS 100
#define LARGE_MEAN 1000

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

/* What is not 0 never reads as 0. */
static void put_decimals(struct pmc_table *table, const char *key, double number)
{
	if (number > 0 && number < 0.1)
		pmc_table_textf(table, key, "%.*f", 1 - (int)floor(log10(number)), number);
	else
		pmc_table_real(table, key, "%.2f", number);
}

char *pmc_format_metric(char buffer[PMC_NUMBER_SIZE], enum pmc_metric_id id, double value)
{
	double size = fabs(value);

	if (pmc_metric_is_fraction(id) && size < LARGE_MEAN)
		return pmc_format_percent(buffer, value);
	if (pmc_metric_is_fraction(id))
		snprintf(buffer, PMC_NUMBER_SIZE, "%.3g%%", 100 * value);
	else if (size >= 1e19 || (size > 0 && size < 0.1))
		snprintf(buffer, PMC_NUMBER_SIZE, "%.3g", value);
	else if (size >= LARGE_MEAN || (pmc_formula(id)->is_count && size == round(size)))
		snprintf(buffer, PMC_NUMBER_SIZE, "%s%.28s", value < 0 ? "-" : "",
			 PMC_COUNT_TEXT(pmc_rounded(size)));
	else
		snprintf(buffer, PMC_NUMBER_SIZE, "%.2f", value);
	return buffer;
}

void pmc_cell_metric(struct pmc_table *table, const char *key, enum pmc_metric_id id,
		     const struct pmc_metric *metric)
{
	const char *unit = pmc_formula(id)->unit;
	char text[PMC_NUMBER_SIZE];

	if (metric->withheld)
		pmc_table_text(table, key,
			       metric->withheld == PMC_WITHHELD_TOO_SHORT ? "too short" :
									    "too many");
	else if (!pmc_usable(metric->status))
		pmc_table_text(table, key, metric->status == PMC_INVALID ? "invalid" : "-");
	else if (id >= PMC_STANDARD_METRICS)
		pmc_table_textf(table, key, "%s%s%s", pmc_format_metric(text, id, metric->value),
				unit && *unit ? " " : "", unit ?: "");
	else if (pmc_metric_is_fraction(id))
		pmc_table_text(table, key, PMC_PERCENT_TEXT(metric->value));
	else if (pmc_formula(id)->is_count)
		pmc_table_count(table, key, pmc_rounded(metric->value));
	else
		put_decimals(table, key, metric->value);
}

void pmc_cell_mean(struct pmc_table *table, const char *key, double mean)
{
	if (mean >= LARGE_MEAN)
		pmc_table_count(table, key, pmc_rounded(mean));
	else
		put_decimals(table, key, mean);
}

char *pmc_format_calls(char buffer[PMC_NUMBER_SIZE], const struct pmc_value *sum)
{
	uint64_t calls = pmc_value_mean(*sum).calls;

	if (sum->status == PMC_INVALID)
		g_strlcpy(buffer, "invalid", PMC_NUMBER_SIZE);
	/* Rounded, a few calls would not fit their sum and mean. */
	else if (calls < FEW_CALLS && sum->runs > 1 && sum->calls % sum->runs)
		snprintf(buffer, PMC_NUMBER_SIZE, "%.3g", (double)sum->calls / sum->runs);
	else
		pmc_format_count(buffer, calls);
	return buffer;
}

char *pmc_format_region_calls(char buffer[PMC_NUMBER_SIZE], const struct pmc_record_region *region)
{
	struct pmc_value sum = pmc_series_sum(&region->calls, PMC_OVERALL);

	sum.calls = sum.count;
	/* The first pass may never have entered it. */
	if (!sum.calls && sum.status != PMC_INVALID)
		return pmc_format_count(buffer, pmc_record_calls(region, PMC_ALL).calls);
	return pmc_format_calls(buffer, &sum);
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
