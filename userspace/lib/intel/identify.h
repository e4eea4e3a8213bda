/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Describes Intel's cores from CPUID. */
#ifndef PMC_LIB_INTEL_IDENTIFY_H
#define PMC_LIB_INTEL_IDENTIFY_H

#include "lib/machine/survey.h"

extern const struct pmc_vendor pmc_intel;

#endif
