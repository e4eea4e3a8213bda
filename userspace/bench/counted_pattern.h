/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* So many steps of one pattern, counted as a call of a user region. */
#ifndef PMC_BENCH_COUNTED_PATTERN_H
#define PMC_BENCH_COUNTED_PATTERN_H

#include <pmcctl/region.h>

#include "bench/pattern.h"
#include "measure/measurement.h"

struct pmc_counted_pattern {
	struct pmc_region region;
	pmc_pattern *pattern; /* NULL if this machine cannot run it */
	struct pmc_lines *lines;
	size_t steps;
};

/* Does nothing without a pattern. */
void pmc_count_call(struct pmc_counted_pattern *counted);
/* The first count of @role on a core type, whose name may be NULL; or NULL. */
const struct pmc_count *pmc_planned_count(const struct pmc_record *record, const char *core_type,
					  enum pmc_role role);

/* Takes the PMU of @count CPUs, given in any order, with no options of an earlier session's plan. */
int pmc_open_on(struct pmc_measurement *m, const unsigned int *cpus, size_t count,
		struct pmc_error *error);
/* pmc_measurement_new_record(), with the prefetchers off if they can be, and else a warning. */
void pmc_new_record_without_prefetchers(struct pmc_measurement *m);

#endif
