/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Pausing the NMI watchdog, which holds the PMU on most distributions. */
#ifndef PMC_WATCHDOG_H
#define PMC_WATCHDOG_H

#include <linux/types.h>

struct file;

/* All zero where the kernel has no watchdog. */
struct pmc_watchdog {
	struct file *sysctl; /* NULL if it cannot even be read */
	int error; /* why it cannot be written */
};

void pmc_watchdog_open(struct pmc_watchdog *watchdog);
void pmc_watchdog_close(struct pmc_watchdog *watchdog);
int pmc_watchdog_pause(const struct pmc_watchdog *watchdog);
void pmc_watchdog_resume(const struct pmc_watchdog *watchdog, bool paused);

#endif
