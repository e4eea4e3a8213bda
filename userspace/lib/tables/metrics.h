/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The vendor's metrics, from the tables that "make events" writes. Each core type has its own, so
 * on a hybrid one name can have a formula for each. What these functions give lasts as long as the
 * process. Where there is no table they give no metrics, and succeed (PMC_GET_TABLES says how to
 * get them); a table that cannot be read gives -EBADMSG.
 */
#ifndef PMC_LIB_TABLES_METRICS_H
#define PMC_LIB_TABLES_METRICS_H

#include "lib/tables/tables.h"

/* No text is NULL. */
struct pmc_vendor_metric {
	const char *name;
	const char *formula; /* in perf's language; it may name other metrics */
	const char *groups; /* with ';' between them */
	const char *description;
	double scale; /* the formula's value times this is in @unit: 100 and "%", or 1 and "" */
	const char *unit;
};

int pmc_vendor_metrics(const struct pmc_core_type *type, const struct pmc_vendor_metric **metrics,
		       size_t *count, struct pmc_error *error);
/* Sets @found, to NULL if there is none. As in perf, the case of names and groups is ignored. */
int pmc_vendor_metric_find(const struct pmc_core_type *type, const char *name,
			   const struct pmc_vendor_metric **found, struct pmc_error *error);
bool pmc_vendor_metric_in_group(const struct pmc_vendor_metric *metric, const char *group);

#endif
