/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which counters can count a code, and which codes cannot be counted at all. */
#ifndef PMC_LIB_INTEL_CONSTRAINT_H
#define PMC_LIB_INTEL_CONSTRAINT_H

#include "lib/tables/tables.h"

/* MSR_PEBS_FRONTEND, and the bits that any core has in it (Linux, intel_*_extra_regs). */
#define PMC_FRONTEND_MSR 0x3f7
#define PMC_FRONTEND_BITS 0x7fff1fULL

/* The general counters of @type that count @config correctly; @kernel if ring 0 counts too. */
uint32_t pmc_constraint_counters(const struct pmc_core_type *type, uint64_t config, bool kernel);

/* The part of that which depends on the rings alone, as a mask. */
uint32_t pmc_constraint_rings(const struct pmc_core_type *type, bool kernel);
/* A sentence on the counters that this takes from user-mode events; NULL if it takes none. */
const char *pmc_constraint_rings_why(const struct pmc_core_type *type);

/* Why no count of @config would mean anything, as "needs ..."; NULL for most. */
const char *pmc_constraint_refusal(const struct pmc_core_type *type, uint64_t config);
/* The same, from what the vendor's table says of an event. */
const char *pmc_constraint_listed_refusal(const struct pmc_core_type *type,
					  const struct pmc_vendor_event *listed);
/* Whether @config counts what the front-end filter selects. */
bool pmc_constraint_frontend(const struct pmc_core_type *type, uint64_t config);

/* The code with which a general counter does the work of a fixed one, or 0. */
uint64_t pmc_constraint_general_code(const struct pmc_core_type *type, int fixed);

#endif
