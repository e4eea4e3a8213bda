// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The vendor's metrics. */
#include "lib/tables/metrics.h"

#include <locale.h>
#include <stdlib.h>
#include <strings.h>

#include "lib/tables/file.h"

static bool parse_metric(void *row, char **cells)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	char *scale = cells[PMC_METRICS_SCALE], *unit;
	struct pmc_vendor_metric *metric = row;

	if (!plain)
		return false;
	metric->name = cells[PMC_METRICS_NAME];
	metric->formula = cells[PMC_METRICS_FORMULA];
	metric->groups = cells[PMC_METRICS_GROUPS];
	metric->description = cells[PMC_METRICS_DESCRIPTION];
	metric->scale = strtod_l(scale, &unit, plain);
	metric->unit = unit;
	if (unit == scale)
		metric->scale = 1;
	freelocale(plain);
	return true;
}

int pmc_vendor_metrics(const struct pmc_core_type *type, const struct pmc_vendor_metric **metrics,
		       size_t *count, struct pmc_error *error)
{
	static const struct pmc_row_kind kind = { PMC_TABLES_METRICS, PMC_METRICS_COLUMNS,
						  sizeof(**metrics), parse_metric };
	struct pmc_rows rows;
	int err = pmc_rows_of_core(&rows, type, &kind, error);

	*metrics = rows.rows;
	*count = rows.count;
	return err;
}

int pmc_vendor_metric_find(const struct pmc_core_type *type, const char *name,
			   const struct pmc_vendor_metric **found, struct pmc_error *error)
{
	const struct pmc_vendor_metric *metrics;
	size_t count;
	int err = pmc_vendor_metrics(type, &metrics, &count, error);

	*found = NULL;
	for (size_t i = 0; i < count && !*found; i++)
		if (!strcasecmp(name, metrics[i].name))
			*found = &metrics[i];
	return err;
}

bool pmc_vendor_metric_in_group(const struct pmc_vendor_metric *metric, const char *group)
{
	for (const char *next = metric->groups; *next; next += *next == ';') {
		size_t length = strcspn(next, ";");

		if (length && !strncasecmp(next, group, length) && !group[length])
			return true;
		next += length;
	}
	return false;
}
