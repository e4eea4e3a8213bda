/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options that ask for metrics. */
#ifndef PMC_CLI_METRIC_OPTIONS_H
#define PMC_CLI_METRIC_OPTIONS_H

#include "analysis/metrics/request.h"
#include "cli/options.h"

enum {
	PMC_KEY_METRIC = PMC_KEYS_METRIC,
	PMC_KEY_TOPDOWN,
};

/* clang-format off */
#define PMC_OPTION_METRICS \
	{ "metrics", 'M', "METRICS", "work out these metrics or groups, as in branch,tlb" }
#define PMC_OPTION_METRIC \
	{ "metric", PMC_KEY_METRIC, "NAME=FORMULA", "work out a formula of your own" }
#define PMC_OPTION_TOPDOWN \
	{ "topdown", PMC_KEY_TOPDOWN, NULL, "the same as -M topdown" }
/* clang-format on */

/* Takes any option above, and returns whether @key was one. Exits on bad text. */
bool pmc_metric_option(struct pmc_metric_request *request, int key);
/* Appends those options to @words, each to g_free(). */
void pmc_metric_words(const struct pmc_metric_request *request, GPtrArray *words);
/* Adds the metrics to @records, whose CPU is @cpu unless that is NULL. Returns an exit status. */
int pmc_apply_metrics(const struct pmc_metric_request *request, const GPtrArray *records,
		      const struct pmc_machine *cpu);

#endif
