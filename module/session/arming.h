/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Arming and disarming a set of CPUs. Everything here needs the CPU hotplug lock. */
#ifndef PMC_ARMING_H
#define PMC_ARMING_H

#include "pass/pass.h"

/* The pass that a CPU joins when it comes online, or NULL. */
extern struct pmc_pass_state *pmc_running;
/* Changed under the session lock as well, so either lock will do for reading it. */
extern bool pmc_suspended;

int pmc_cpus_arm(struct pmc_pass_state *pass, const struct cpumask *cpus,
		 struct pmc_failure *failure);
void pmc_cpus_disarm(struct pmc_pass_state *pass, const struct cpumask *cpus);
int pmc_cpus_add_regions(struct pmc_pass_state *pass);

#endif
