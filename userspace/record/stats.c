// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Mean, median and Student's interval over repeated runs. */
#include <math.h>
#include <stdlib.h>

#include "record/stats.h"

#define SIMPSON_STEPS 256
#define NEWTON_STEPS 40
#define NORMAL_975 1.959963984540054

/*
 * With t = sqrt(freedom) tan(angle), Student's density becomes a multiple of
 * cos(angle)^(freedom - 1), which is smooth enough for Simpson's rule at any freedom.
 */
static double area_up_to(double angle, double freedom)
{
	double step = angle / SIMPSON_STEPS, sum = 1 + pow(cos(angle), freedom - 1);

	for (int i = 1; i < SIMPSON_STEPS; i++)
		sum += (i % 2 ? 4 : 2) * pow(cos(i * step), freedom - 1);
	return sum * step / 3;
}

double pmc_stats_t95(double freedom)
{
	/* Every figure of a record has the same number of runs behind it. */
	static __thread double last_freedom, last_t;
	double half_area, angle;

	freedom = fmin(fmax(freedom, 1), 1e7);
	if (freedom == last_freedom)
		return last_t;
	half_area = sqrt(M_PI) / 2 * exp(lgamma(freedom / 2) - lgamma((freedom + 1) / 2));
	/* The area is concave and the normal quantile is too small, so Newton never overshoots. */
	angle = atan(NORMAL_975 / sqrt(freedom));
	for (int i = 0; i < NEWTON_STEPS; i++) {
		double change = (0.95 * half_area - area_up_to(angle, freedom)) /
				pow(cos(angle), freedom - 1);

		angle += change;
		if (fabs(change) < 1e-10 * angle)
			break;
	}
	last_freedom = freedom;
	last_t = sqrt(freedom) * tan(angle);
	return last_t;
}

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

struct pmc_stats pmc_stats_of(double *values, size_t n)
{
	struct pmc_stats stats = { .n = n };
	double excess = 0, squares = 0;

	if (!n)
		return stats;
	qsort(values, n, sizeof(*values), by_value);
	stats.median = (values[(n - 1) / 2] + values[n / 2]) / 2;
	/* Summing from the median keeps the small differences between large counts. */
	for (size_t i = 0; i < n; i++)
		excess += values[i] - stats.median;
	stats.mean = stats.median + excess / (double)n;
	if (n < 2)
		return stats;
	for (size_t i = 0; i < n; i++)
		squares += (values[i] - stats.mean) * (values[i] - stats.mean);
	stats.deviation = sqrt(squares / (double)(n - 1));
	stats.margin = pmc_stats_t95((double)(n - 1)) * stats.deviation / sqrt((double)n);
	return stats;
}

json_t *pmc_stats_json(const struct pmc_stats *stats)
{
	return json_pack("{s:I, s:f, s:f, s:f, s:[f,f]}", "n", (json_int_t)stats->n, "mean",
			 stats->mean, "median", stats->median, "stddev", stats->deviation, "ci95",
			 stats->mean - stats->margin, stats->mean + stats->margin);
}
