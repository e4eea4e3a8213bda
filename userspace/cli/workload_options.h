/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options that say what stat and cache run, for how long and how often. */
#ifndef PMC_CLI_WORKLOAD_OPTIONS_H
#define PMC_CLI_WORKLOAD_OPTIONS_H

#include "cli/options.h"
#include "measure/run/repeats.h"

enum {
	PMC_KEY_DURATION = PMC_KEYS_WORKLOAD,
	PMC_KEY_WARMUP,
	PMC_KEY_TIMEOUT,
	PMC_KEY_INTERVAL_COUNT,
	PMC_KEY_PRE,
	PMC_KEY_POST,
};

/* clang-format off */
#define PMC_OPTION_PIDS \
	{ "pid", 'p', "PIDS", "count running processes, with all their threads" }
#define PMC_OPTION_TIDS \
	{ "tid", 't', "TIDS", "count running threads" }
#define PMC_OPTION_CGROUP \
	{ "cgroup", 'G', "CGROUP", "count what runs in a cgroup, or below it" }
/* clang-format on */

/* Takes those, -a, -D, -I, -r or one with a key above, and returns whether @key was one. */
bool pmc_workload_option(struct pmc_workload *workload, struct pmc_targets *targets, int key);
/* Exits unless there is one thing to count. Only a @dry_run needs none. */
void pmc_workload_settle(struct pmc_workload *workload, const struct pmc_targets *targets,
			 bool dry_run);

#endif
