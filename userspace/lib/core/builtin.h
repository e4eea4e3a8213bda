/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Tables of the events that need no file, each row for a set of cores. */
#ifndef PMC_LIB_CORE_BUILTIN_H
#define PMC_LIB_CORE_BUILTIN_H

#include <stddef.h>
#include <stdint.h>

#include "lib/core/role.h"

/* A table ends in an empty row. */
struct pmc_builtin {
	uint64_t cores;
	const char *name;
	uint64_t config; /* 0 for an offcore event, whose code depends on the core and the slot */
	enum pmc_role role;
	uint64_t offcore;
};

/* Each gives the first row from @table on that is of @core and fits, or NULL. */
const struct pmc_builtin *pmc_builtin_first(const struct pmc_builtin *table, uint64_t core);
const struct pmc_builtin *pmc_builtin_by_name(const struct pmc_builtin *table, uint64_t core,
					      const char *name);
const struct pmc_builtin *pmc_builtin_by_role(const struct pmc_builtin *table, uint64_t core,
					      enum pmc_role role);
const struct pmc_builtin *pmc_builtin_by_code(const struct pmc_builtin *table, uint64_t core,
					      uint64_t config, uint64_t offcore);

#endif
