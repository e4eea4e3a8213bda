/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Telling call sites which counters to read, in modules and in the kernel itself. */
#ifndef PMC_KEYS_H
#define PMC_KEYS_H

#include "pass/pass.h"

void pmc_keys_init(void);
void pmc_keys_exit(void);
bool pmc_has_built_in_regions(void);

/* These need the session lock, and take the CPU hotplug lock. */
void pmc_keys_choose(struct pmc_pass_state *pass);
void pmc_keys_switch(bool on);

#endif
