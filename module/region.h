/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the rest of the module needs from regions, beyond their public interface. */
#ifndef PMC_REGION_INTERNAL_H
#define PMC_REGION_INTERNAL_H

#include <pmcctl/region.h>

#include "pass.h"

/* The pass that counts regions. Read it with preemption off. */
extern struct pmc_pass_state __rcu *pmc_region_pass;

#endif
