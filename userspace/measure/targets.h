/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Targets that are there before we are: processes, threads or a cgroup. */
#ifndef PMC_MEASURE_TARGETS_H
#define PMC_MEASURE_TARGETS_H

#include <glib.h>
#include <pmcctl/uapi.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/common/error.h"

/* Each process takes a descriptor. */
#define PMC_MOST_TASKS 512

/* All zero is none. */
struct pmc_targets {
	enum pmc_target kind; /* PMC_TARGET_PROCESS, _THREADS or _CGROUP */
	const char *cgroup; /* as the user named it */
	/* The tasks that have not ended or, once it is open, a descriptor of the cgroup. */
	int32_t ids[PMC_MOST_TASKS];
	int files[PMC_MOST_TASKS]; /* of those processes */
	unsigned int count, n_files, n_ended;
};

static inline bool pmc_targets_can_end(const struct pmc_targets *targets)
{
	return targets->kind == PMC_TARGET_PROCESS || targets->kind == PMC_TARGET_THREADS;
}

/* Fails unless every one is there. Close them after a failure too. */
int pmc_targets_open(struct pmc_targets *targets, struct pmc_error *error);
void pmc_targets_close(struct pmc_targets *targets);
/* Forgets the tasks that have ended, but for the last, and returns whether all have. */
bool pmc_targets_ended(struct pmc_targets *targets);
/* "processes 7, 9", to g_free(). */
char *pmc_targets_name(const struct pmc_targets *targets);

/* Where cgroups of version 2 are mounted, to g_free(); or NULL, with @error. */
char *pmc_cgroup_root(struct pmc_error *error);
/* Adds the path of each cgroup to @paths, whose keys are ids as uint64_t. It frees both. */
void pmc_cgroups_list(GHashTable *paths);

#endif
