/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The built-in events: those of the cache report, and the architectural ones. */
#ifndef PMC_LIB_INTEL_CATALOG_H
#define PMC_LIB_INTEL_CATALOG_H

#include "lib/intel/role.h"
#include <stddef.h>
#include <stdint.h>

struct pmc_builtin {
	uint64_t cores;
	const char *name;
	uint64_t config; /* 0 for an offcore event, whose code depends on the core and the slot */
	enum pmc_role role;
	uint64_t offcore;
};

/* The events of @core in turn, starting from a @previous of NULL; NULL after the last. */
const struct pmc_builtin *pmc_catalog_next(uint64_t core, const struct pmc_builtin *previous);
const struct pmc_builtin *pmc_catalog_by_name(uint64_t core, const char *name);
const struct pmc_builtin *pmc_catalog_by_role(uint64_t core, enum pmc_role role);
const struct pmc_builtin *pmc_catalog_by_code(uint64_t core, uint64_t config, uint64_t offcore);

/* For any list of such rows that ends in an empty one: the first from @row on that is of @core. */
const struct pmc_builtin *pmc_builtin_first(const struct pmc_builtin *row, uint64_t core);
const struct pmc_builtin *pmc_builtin_by_name(const struct pmc_builtin *table, uint64_t core,
					      const char *name);

#endif
