/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the rest of the module needs from regions, beyond their public interface. */
#ifndef PMC_REGION_INTERNAL_H
#define PMC_REGION_INTERNAL_H

#include <pmcctl/region.h>

#include "pass/pass.h"

/* What a struct pmc_mark holds. That type cannot change, since drivers know it by its checksum. */
struct pmc_start {
	u64 token;
	u64 began; /* in jiffies */
	u64 ended[PMC_CALL_KINDS];
	u64 values[PMC_MAX_COUNTERS];
};

static_assert(sizeof(struct pmc_start) <= sizeof(struct pmc_mark));
static_assert(offsetof(struct pmc_start, token) == offsetof(struct pmc_mark, token));

/* The pass that counts regions. Read it with preemption off. */
extern struct pmc_pass_state __rcu *pmc_region_pass;

#endif
