// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One event as one core type counts it: its code, its role and its counters. */
#include "lib/intel/encoding.h"

#include <stdio.h>

#include "lib/intel/catalog.h"
#include "lib/intel/constraint.h"
#include "lib/intel/model.h"
#include "lib/intel/offcore.h"
#include "lib/intel/selector.h"

void pmc_encoding_set(struct pmc_encoding *encoding, const struct pmc_core_type *type,
		      const struct pmc_builtin *known)
{
	encoding->config = known->offcore ? pmc_offcore_code(type, 0) : known->config;
	encoding->offcore = known->offcore;
}

const struct pmc_builtin *pmc_encoding_find(const struct pmc_encoding *encoding,
					    const struct pmc_core_type *type)
{
	uint64_t code = encoding->offcore ? 0 : encoding->config & PMC_SEL_CODE;

	return pmc_catalog_by_code(pmc_core_bit(type), code, encoding->offcore);
}

bool pmc_encoding_complete(struct pmc_encoding *encoding, const struct pmc_core_type *type,
			   bool by_role, bool kernel)
{
	const struct pmc_builtin *known = pmc_encoding_find(encoding, type);
	bool modified = encoding->config & PMC_SEL_MODIFIERS;
	uint64_t general = encoding->config;

	encoding->role = known && !modified ? known->role : PMC_ROLE_NONE;
	encoding->fixed = -1;
	if (!(encoding->config & PMC_SEL_EVENT)) {
		int fixed = (int)((encoding->config & PMC_SEL_UMASK) >> 8) - 1;

		if (known && !modified && type->fixed & 1U << fixed)
			encoding->fixed = fixed;
		general = by_role ? pmc_constraint_general_code(type, fixed) : 0;
		if (general)
			general |= encoding->config & PMC_SEL_MODIFIERS;
		/* As in perf, reference cycles and slots keep the code of their fixed counter. */
		if (general && (fixed < 2 || modified))
			encoding->config = general;
	}
	encoding->counters = pmc_constraint_counters(type, general, kernel);
	encoding->present = encoding->counters || encoding->fixed >= 0;
	return encoding->present;
}

bool pmc_role_encode(const struct pmc_core_type *type, enum pmc_role role,
		     struct pmc_encoding *encoding)
{
	const struct pmc_builtin *known = pmc_catalog_by_role(pmc_core_bit(type), role);

	*encoding = (struct pmc_encoding){ .fixed = -1 };
	if (!known)
		return false;
	pmc_encoding_set(encoding, type, known);
	snprintf(encoding->name, sizeof(encoding->name), "%s", known->name);
	return pmc_encoding_complete(encoding, type, true, true);
}
