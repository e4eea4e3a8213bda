// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whose CPU a record was counted on. */
#include <string.h>

#include "record/vendor.h"

static bool has_role(const struct pmc_record *record, enum pmc_role first, enum pmc_role last)
{
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (count->role >= first && count->role <= last)
			return true;
	return false;
}

enum pmc_record_vendor pmc_record_vendor(const struct pmc_record *record)
{
	const char *model = record->machine.model ?: "", *cpu = record->machine.cpu ?: "";

	/* The roles of the last level tell nothing, as perf's generic names have them too. */
	if (has_role(record, PMC_ROLE_L1_HIT, PMC_ROLE_L2_TRANS_RFO) ||
	    has_role(record, PMC_ROLE_READ_L3_HIT, PMC_ROLE_RFO_L3_MISS))
		return PMC_FROM_INTEL;
	if (has_role(record, PMC_ROLE_L1_ACCESSES, PMC_ROLE_FROM_ELSEWHERE) ||
	    g_str_has_prefix(model, "zen"))
		return PMC_FROM_AMD;
	if (*model && !g_str_has_prefix(model, "family"))
		return PMC_FROM_INTEL;
	if (strstr(cpu, "AMD"))
		return PMC_FROM_AMD;
	return strstr(cpu, "Intel") ? PMC_FROM_INTEL : PMC_NO_SIGN_OF_VENDOR;
}

bool pmc_record_counts_fills(const struct pmc_record *record)
{
	return has_role(record, PMC_ROLE_DEMAND_FILLS, PMC_ROLE_FROM_ELSEWHERE) &&
	       pmc_record_vendor(record) == PMC_FROM_AMD;
}
