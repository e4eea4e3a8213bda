/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Pausing the NMI watchdog, which holds the PMU on most distributions. */
#ifndef PMC_WATCHDOG_H
#define PMC_WATCHDOG_H

#include <linux/types.h>

struct file;

struct file *pmc_watchdog_open(void);
void pmc_watchdog_close(struct file *sysctl);
int pmc_watchdog_pause(struct file *sysctl);
void pmc_watchdog_resume(struct file *sysctl, bool paused);

#endif
