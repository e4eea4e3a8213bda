/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Offcore-response events, which count what a filter in MSR 0x1a6 or 0x1a7 lets through. */
#ifndef PMC_LIB_INTEL_OFFCORE_H
#define PMC_LIB_INTEL_OFFCORE_H

#include "lib/machine/machine.h"

#define PMC_OFFCORE_MSR(slot) (0x1a6 + (slot))
/* The first of the registers that take their place in Nova Lake. */
#define PMC_OFF_MODULE_MSR 0x3e0

/* How many filters @type has: 0, 1 or 2. */
unsigned int pmc_offcore_slots(const struct pmc_core_type *type);
/* The register of the first. */
uint32_t pmc_offcore_msr(const struct pmc_core_type *type);
/* The event and umask that read the filter of @slot. */
uint64_t pmc_offcore_code(const struct pmc_core_type *type, unsigned int slot);
/* The slot whose filter @config reads, or -1. */
int pmc_offcore_slot_of(const struct pmc_core_type *type, uint64_t config);
/* The slot that a name with no filter of its own stands for, or -1. */
int pmc_offcore_slot_named(const char *name);

/* Whether only the first register can hold @filter. */
bool pmc_offcore_first_only(const struct pmc_core_type *type, uint64_t filter);
/* Why @filter cannot be used, or NULL. */
const char *pmc_offcore_refusal(const struct pmc_core_type *type, uint64_t filter);
/* Puts @filter into words. */
void pmc_offcore_describe(const struct pmc_core_type *type, uint64_t filter, char *text,
			  size_t size);

#endif
