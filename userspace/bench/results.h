/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The check and the experiments: running them, and writing what they found. */
#ifndef PMC_BENCH_RESULTS_H
#define PMC_BENCH_RESULTS_H

#include "bench/check/check.h"
#include "bench/experiment.h"
#include "output/table.h"

struct pmc_bench_request {
	const struct pmc_experiment *experiment; /* NULL: the check */
	bool all; /* after the check, every experiment */
	struct pmc_bench_options options; /* its CPUs are filled in later */
	unsigned long seconds; /* for the check */
};

struct pmc_results {
	struct pmc_check *check; /* or NULL */
	GPtrArray *benches; /* of pmc_bench */
};

/*
 * Each runs in a session of its own, on some of @m->cpus or, with none, of those that we may use.
 * Clear @results after a failure too.
 */
int pmc_results_measure(struct pmc_results *results, struct pmc_measurement *m,
			const struct pmc_bench_request *request, struct pmc_error *error);
void pmc_results_clear(struct pmc_results *results);
/* Whether the check failed, or any count is invalid. */
bool pmc_results_invalid(const struct pmc_results *results);

/* In JSON it is one record: the check's, or else the first experiment's, with keys added. */
int pmc_results_write(FILE *out, const struct pmc_results *results, enum pmc_format format,
		      struct pmc_error *error);
struct pmc_figure_options;
int pmc_plot_bench(const struct pmc_figure_options *options, const struct pmc_bench *bench,
		   struct pmc_error *error);

#endif
