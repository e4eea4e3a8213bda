/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Taking the PMU from perf and the watchdog, and finding out what state it is in. */
#ifndef PMC_CLAIM_H
#define PMC_CLAIM_H

#include <linux/cpumask.h>
#include <pmcctl/uapi.h>

#include "pmu/reservation.h"
#include "session/watchdog.h"

struct pmc_claim {
	cpumask_var_t cpus; /* the session's, offline ones included */
	cpumask_var_t dirty; /* as in struct pmc_request; under the CPU hotplug lock */
	bool force;
	struct pmc_watchdog watchdog; /* open already; releasing the claim closes it */
	/* Set by pmc_claim_take(). */
	bool paused_watchdog;
	struct pmc_reservation reservation;
	u64 enabled;
	u64 dead, dead_alone; /* stood still with the others, and by itself too */
	unsigned int width;
	bool excludes_perf;
};

int pmc_claim_take(struct pmc_claim *claim, struct pmc_failure *failure);
void pmc_claim_release(struct pmc_claim *claim);

#endif
