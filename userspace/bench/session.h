/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What "check" and "bench" share: a session on the CPUs where their patterns run. */
#ifndef PMC_BENCH_SESSION_H
#define PMC_BENCH_SESSION_H

#include "bench/show.h"
#include "cli/cli.h"
#include "measure/measurement.h"
#include "output/file.h"

#define PMC_CHECK_SECONDS 10

struct pmc_proof {
	struct pmc_machine machine;
	struct pmc_cpu_list allowed; /* the affinity mask that the command started with */
	struct pmc_cpu_list chosen; /* those of -C, or else the same */
	struct pmc_output output;
	enum pmc_format format;

	/* While a session is open. */
	struct pmc_meter *meter;
	struct pmc_meter_options options;
	unsigned int cpus[PMC_MAX_TYPES];
};

enum pmc_prefetchers {
	PMC_PREFETCHERS_LEFT,
	PMC_PREFETCHERS_OFF,
	PMC_PREFETCHERS_OFF_IF_POSSIBLE,
};

/* @cpus is the text of -C, or NULL. Returns an exit status; after a failure, do not end. */
int pmc_proof_begin(struct pmc_proof *proof, const char *cpus,
		    const struct pmc_output_options *output);
/* Writes @results, unless NULL, and frees @proof. Returns @status, or that of a failed write. */
int pmc_proof_end(struct pmc_proof *proof, const struct pmc_results *results, int status);

/* Takes the PMU of the first @count of @proof->cpus, in any order. */
int pmc_proof_open(struct pmc_proof *proof, size_t count, struct pmc_error *error);
void pmc_proof_close(struct pmc_proof *proof);
/* pmc_meter_prepare(), with the prefetchers as asked for. */
int pmc_proof_prepare(struct pmc_proof *proof, const struct pmc_event_list *events,
		      const struct pmc_plan *plan, enum pmc_prefetchers prefetchers,
		      struct pmc_error *error);

/* Runs the whole check, in a session of its own. Free @check even on failure. */
int pmc_run_check(struct pmc_proof *proof, struct pmc_check *check, unsigned long seconds,
		  struct pmc_error *error);
/* The exit status that @check calls for. */
int pmc_check_status(const struct pmc_check *check);

#endif
