/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kernel's reservation of counters, which perf asks for before it uses any. */
#ifndef PMC_RESERVATION_H
#define PMC_RESERVATION_H

#include "pmu/pmu.h"

/* The general counters whose registers we hold. All zero while we hold none. */
struct pmc_reservation {
	unsigned long selectors, counters;
	struct pmc_reserved_as as;
};

bool pmc_reservation_take(struct pmc_reservation *held, const struct pmc_reserved_as *as,
			  unsigned long general);
void pmc_reservation_release(struct pmc_reservation *held);

#endif
