// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The kernel's reservation of counters, which knows them by the addresses of their registers. */
#include <linux/bitops.h>
#include <asm/nmi.h>
#include <asm/perf_event.h>

#include "compat.h"
#include "pmu/pmu.h"
#include "pmu/reservation.h"

void pmc_reservation_release(struct pmc_reservation *held)
{
	unsigned int i;

	for_each_set_bit(i, &held->selectors, PMC_FIRST_FIXED)
		release_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0 + i);
	for_each_set_bit(i, &held->counters, PMC_FIRST_FIXED)
		release_perfctr_nmi(MSR_ARCH_PERFMON_PERFCTR0 + i);
	*held = (struct pmc_reservation){};
}

/* Takes all of @general or none. So does perf, which this excludes from the fixed counters too. */
bool pmc_reservation_take(struct pmc_reservation *held, unsigned long general)
{
	unsigned int i;

	for_each_set_bit(i, &general, PMC_FIRST_FIXED) {
		if (!reserve_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0 + i))
			break;
		held->selectors |= BIT(i);
		if (!reserve_perfctr_nmi(MSR_ARCH_PERFMON_PERFCTR0 + i))
			break;
		held->counters |= BIT(i);
	}
	if (held->counters != general)
		pmc_reservation_release(held);
	return held->counters;
}
