/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* AMD's Zen cores, and which one a CPU has. */
#ifndef PMC_LIB_AMD_MODEL_H
#define PMC_LIB_AMD_MODEL_H

#include "lib/core/model.h"
#include "lib/machine/cpuid.h"

#define ZEN1 (1ULL << 48)
#define ZEN2 (1ULL << 49)
#define ZEN3 (1ULL << 50)
#define ZEN4 (1ULL << 51)
#define ZEN5 (1ULL << 52)

#define ZEN4_ON (ZEN4 | ZEN5)
#define ZEN3_ON (ZEN3 | ZEN4_ON)
#define KNOWN_ZEN (ZEN1 | ZEN2 | ZEN3_ON)
#define EVERY_ZEN (KNOWN_ZEN | UNKNOWN_ZEN)

/* Intel has no family as high. */
#define PMC_FIRST_ZEN_FAMILY 0x17
/* The six that a core has, unless a hypervisor offers fewer. */
#define PMC_ZEN_COUNTERS 0x3f

extern const struct pmc_model pmc_zen_models[];
extern const size_t pmc_zen_model_count;

/* Or NULL. */
const struct pmc_model *pmc_zen_find(unsigned int family, unsigned int model);
/* A core as the servers of @model have it, which may be NULL. */
void pmc_zen_apply(struct pmc_core_type *type, const struct pmc_model *model);
/* Describes the AMD CPU that answers, unless it is older than Zen. */
void pmc_zen_describe(struct pmc_core_type *type, const struct pmc_machine *machine,
		      pmc_cpuid_fn *cpuid);

#endif
