/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Running the patterns of the check on one core, and finding their counts in a record. */
#ifndef PMC_BENCH_KNOWN_H
#define PMC_BENCH_KNOWN_H

#include "bench/expect.h"
#include "bench/trial.h"

/* It points into itself, so it cannot be copied. */
struct pmc_known_core {
	unsigned int cpu;
	struct pmc_geometry geometry;
	struct pmc_lines lines[PMC_DEPTHS];
	struct pmc_trial trials[PMC_KNOWN_PATTERNS];
	double seconds; /* for the first pass, which finds how many rounds fit */
	unsigned long rounds; /* the same in each pass from then on */
};

/* Pins the caller to @cpu and sizes the patterns for its caches. Free @core even on failure. */
int pmc_known_init(struct pmc_known_core *core, unsigned int cpu, const struct pmc_core_type *type,
		   struct pmc_error *error);
void pmc_known_free(struct pmc_known_core *core);

/* The work of one pass on the core at @context: every pattern, or only the L1 chase. */
int pmc_known_run_all(void *context, struct pmc_error *error);
int pmc_known_run_l1(void *context, struct pmc_error *error);

/* @count, which may be NULL, over every run and pass of @trial, less the region's overhead. */
struct pmc_seen pmc_known_sample(const struct pmc_record *record, const struct pmc_count *count,
				 const struct pmc_trial *trial);

#endif
