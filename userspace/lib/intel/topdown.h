/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The events that the built-in top-down formulas name. */
#ifndef PMC_LIB_INTEL_TOPDOWN_H
#define PMC_LIB_INTEL_TOPDOWN_H

#include "lib/intel/catalog.h"

/* It ends in an empty row. */
extern const struct pmc_builtin pmc_topdown_events[];

#endif
