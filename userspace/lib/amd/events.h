/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* AMD's events that need no table, and what is known of particular codes. */
#ifndef PMC_LIB_AMD_EVENTS_H
#define PMC_LIB_AMD_EVENTS_H

#include <stdbool.h>

#include "lib/core/builtin.h"

/* As for Intel's. */
extern const struct pmc_builtin pmc_amd_catalog[], pmc_amd_generics[], pmc_amd_topdown[];

/* Whether @config can add more in a cycle than a counter takes without the merge event. */
bool pmc_amd_needs_pair(uint64_t config);
/* What is nearest to one of Intel's roles, to follow "count". */
const char *pmc_amd_counterpart(enum pmc_role role);
/* How the count of @config differs from what its name says, as "is ..."; or NULL. */
const char *pmc_amd_caveat(uint64_t core, uint64_t config);

#endif
