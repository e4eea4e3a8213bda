/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding the counters that accept writes and do not count. Call with interrupts off. */
#ifndef PMC_TRIAL_H
#define PMC_TRIAL_H

#include "pmu/pmu.h"

struct pmc_trial {
	u64 dead; /* stood still while all were enabled */
	u64 dead_alone; /* those of them that do so by themselves too */
	/* Too large for the stack. */
	struct pmc_program program;
	struct pmc_edits edits;
};

bool pmc_trial_run(struct pmc_trial *trial, const struct pmc_pmu *pmu, u64 counters);

#endif
