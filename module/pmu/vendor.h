/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What each vendor's file supplies. The rest of a PMU is the same, given its description. */
#ifndef PMC_VENDOR_H
#define PMC_VENDOR_H

#include "pmu/pmu.h"

#define PMC_SELECT_ENABLE BIT_ULL(22)
/* Event, umask, rings, edge, invert and cmask. Never the interrupt, the pin or AnyThread. */
#define PMC_SELECT_BASE 0xff87ffffULL

int pmc_intel_identify(struct pmc_pmu *pmu, struct pmc_failure *failure);
u64 pmc_intel_unseen_counters(void);
int pmc_amd_identify(struct pmc_pmu *pmu, struct pmc_failure *failure);

#endif
