/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Intel's events that need no table. */
#ifndef PMC_LIB_INTEL_EVENTS_H
#define PMC_LIB_INTEL_EVENTS_H

#include "lib/core/builtin.h"

/* Those of the cache report, and the architectural ones. */
extern const struct pmc_builtin pmc_intel_catalog[];
/* What Linux programs for perf's generic names. A row with a role stands for that role's event. */
extern const struct pmc_builtin pmc_intel_generics[];
/* Those that the built-in top-down formulas name. */
extern const struct pmc_builtin pmc_intel_topdown[];

#endif
