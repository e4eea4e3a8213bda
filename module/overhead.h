/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Measuring what an empty region counts. */
#ifndef PMC_OVERHEAD_H
#define PMC_OVERHEAD_H

#include "pass.h"

void pmc_overhead_repeat(struct pmc_pass_state *pass, void (*empty)(void));
void pmc_overhead_of_regions(struct pmc_pass_state *pass);

#endif
