// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The kernel's reservation of counters, which knows them by the addresses of their registers. It
 * grants any address that it does not know, such as another vendor's, and reserves nothing.
 */
#include <linux/bitops.h>
#include <asm/nmi.h>

#include "compat.h"
#include "pmu/reservation.h"

void pmc_reservation_release(struct pmc_reservation *held)
{
	unsigned int i;

	for_each_set_bit(i, &held->selectors, PMC_FIRST_FIXED)
		release_evntsel_nmi(held->as.select + held->as.stride * i);
	for_each_set_bit(i, &held->counters, PMC_FIRST_FIXED)
		release_perfctr_nmi(held->as.counter + held->as.stride * i);
	*held = (struct pmc_reservation){};
}

/* Takes all of @general or none. So does perf, which this excludes from the fixed counters too. */
bool pmc_reservation_take(struct pmc_reservation *held, const struct pmc_reserved_as *as,
			  unsigned long general)
{
	unsigned int i;

	held->as = *as;
	for_each_set_bit(i, &general, PMC_FIRST_FIXED) {
		if (!reserve_evntsel_nmi(held->as.select + held->as.stride * i))
			break;
		held->selectors |= BIT(i);
		if (!reserve_perfctr_nmi(held->as.counter + held->as.stride * i))
			break;
		held->counters |= BIT(i);
	}
	if (held->counters != general)
		pmc_reservation_release(held);
	return held->counters;
}
