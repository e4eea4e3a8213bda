/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Writing what needs no record: events, plans and the machine. A failure shows in pmc_flush(). */
#ifndef PMC_REPORT_MACHINE_H
#define PMC_REPORT_MACHINE_H

#include "lib/plan/plan.h"
#include "lib/tables/metrics.h"
#include "output/table.h"

/* One event on one core type. */
struct pmc_listed_event {
	char *text; /* as it was typed, or else its name */
	const struct pmc_core_type *type;
	struct pmc_encoding encoding;
	const char *description; /* or NULL */
};

struct pmc_listed_metric {
	const struct pmc_core_type *type;
	const struct pmc_vendor_metric *metric;
};

/* events.c */
void pmc_write_events(FILE *out, const GArray *events, enum pmc_format format);
void pmc_write_metrics(FILE *out, const GArray *metrics, enum pmc_format format);
/* @cores are those of pmc_vendor_cores(). */
void pmc_write_models(FILE *out, const struct pmc_vendor_core *cores, size_t count,
		      enum pmc_format format);
/* An array of the IDs of the errata of @encoding or, if that is NULL, of the whole core. */
json_t *pmc_errata_json(const struct pmc_core_type *type, const struct pmc_encoding *encoding);

/* dry_run.c */
void pmc_write_plan(FILE *out, const struct pmc_plan *plan, const struct pmc_machine *machine,
		    const struct pmc_event_list *list, enum pmc_format format);

/* readiness.c: every format comes from the one object, so that they cannot disagree. */
void pmc_write_readiness(FILE *out, json_t *info, enum pmc_format format);

#endif
