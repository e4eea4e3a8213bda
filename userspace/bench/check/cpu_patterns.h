/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Running the patterns of the check on one core, and finding their counts in a record. */
#ifndef PMC_BENCH_CHECK_CPU_PATTERNS_H
#define PMC_BENCH_CHECK_CPU_PATTERNS_H

#include "bench/check/verdict.h"
#include "bench/counted_pattern.h"

/* It points into itself, so it cannot be copied. */
struct pmc_cpu_patterns {
	unsigned int cpu;
	struct pmc_geometry geometry;
	struct pmc_lines lines[PMC_DEPTHS], far;
	struct pmc_counted_pattern counted[PMC_CHECK_PATTERNS];
	double seconds; /* for the first pass, which finds how many rounds fit */
	unsigned long rounds; /* the same in each pass from then on */
};

/* Pins the caller to @cpu and sizes the patterns for its caches. Free @core even on failure. */
int pmc_cpu_patterns_init(struct pmc_cpu_patterns *core, unsigned int cpu,
			  const struct pmc_machine *machine, size_t type, struct pmc_error *error);
void pmc_cpu_patterns_free(struct pmc_cpu_patterns *core);

/* The work of one pass on the core at @context: every pattern, or only the L1 chase. */
int pmc_run_all_patterns(void *context, struct pmc_error *error);
int pmc_run_chase_l1(void *context, struct pmc_error *error);

/* @count, which may be NULL, over every run and pass of @counted, less the region's overhead. */
struct pmc_per_step pmc_per_step_of(const struct pmc_record *record, const struct pmc_count *count,
				    const struct pmc_counted_pattern *counted);

#endif
