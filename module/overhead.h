/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Measuring what an empty region counts. */
#ifndef PMC_OVERHEAD_H
#define PMC_OVERHEAD_H

#include "region.h"

void pmc_overhead_of_regions(struct pmc_pass_state *pass);
void pmc_overhead_of_probes(struct pmc_pass_state *pass, struct pmc_region *region);
/* Defined in another file than its callers, which could otherwise take it to have no effect. */
void pmc_empty_function(void);

#endif
