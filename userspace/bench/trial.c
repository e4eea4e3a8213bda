// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A trial: so many steps of one pattern, counted as a call of a user region. */
#include <string.h>

#include "bench/trial.h"

void pmc_trial_count(struct pmc_trial *trial)
{
	/* Read beforehand, so that the region holds nothing but the call. */
	pmc_pattern *pattern = trial->pattern;
	struct pmc_lines *lines = trial->lines;
	size_t steps = trial->steps;
	struct pmc_mark mark;

	if (!pattern)
		return;
	pmc_region_begin(&trial->region, &mark);
	pattern(lines, steps);
	pmc_region_end(&trial->region, &mark);
}

const struct pmc_record_region *pmc_find_region(const struct pmc_record *record, const char *source,
						const char *name)
{
	for (size_t i = 0; i < record->regions->len; i++)
		if (!strcmp(pmc_record_region(record, i)->source, source) &&
		    !strcmp(pmc_record_region(record, i)->name, name))
			return pmc_record_region(record, i);
	return NULL;
}

const struct pmc_count *pmc_find_role(const struct pmc_record *record, const char *core_type,
				      enum pmc_role role)
{
	for (size_t i = 0; i < record->counts->len; i++)
		if (pmc_record_count(record, i)->role == role &&
		    !strcmp(pmc_record_count(record, i)->core_type ?: "", core_type ?: ""))
			return pmc_record_count(record, i);
	return NULL;
}
