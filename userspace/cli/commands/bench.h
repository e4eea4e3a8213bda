/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What check takes from bench. */
#ifndef PMC_CLI_COMMANDS_BENCH_H
#define PMC_CLI_COMMANDS_BENCH_H

#include "bench/results.h"
#include "cli/output_options.h"

#define PMC_CHECK_SECONDS 10

/* Measures and reports. @cpus is the text of -C, or NULL. Returns the exit status. */
int pmc_run_bench(const struct pmc_bench_request *request, const char *cpus,
		  const struct pmc_output_options *options);

#endif
