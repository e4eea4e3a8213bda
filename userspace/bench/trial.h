/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A trial: so many steps of one pattern, counted as a call of a user region. */
#ifndef PMC_BENCH_TRIAL_H
#define PMC_BENCH_TRIAL_H

#include <pmcctl/region.h>

#include "bench/pattern.h"
#include "record/record.h"

struct pmc_trial {
	struct pmc_region region;
	pmc_pattern *pattern; /* NULL if this machine cannot run the trial */
	struct pmc_lines *lines;
	size_t steps;
};

/* Does nothing without a pattern. */
void pmc_trial_count(struct pmc_trial *trial);
/* NULL if @record has no such region. */
const struct pmc_record_region *pmc_find_region(const struct pmc_record *record, const char *source,
						const char *name);
/* The first count of @role on a core type, whose name may be NULL; or NULL. */
const struct pmc_count *pmc_find_role(const struct pmc_record *record, const char *core_type,
				      enum pmc_role role);

#endif
