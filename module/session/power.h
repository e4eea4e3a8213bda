/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Following CPUs that come and go, and a machine that suspends or reboots. */
#ifndef PMC_POWER_H
#define PMC_POWER_H

int pmc_power_init(void);
void pmc_power_exit(void);

#endif
