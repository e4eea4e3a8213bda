// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* So many steps of one pattern, counted as a call of a user region. */
#include <stdlib.h>
#include <string.h>

#include "bench/counted_pattern.h"

void pmc_count_call(struct pmc_counted_pattern *counted)
{
	/* Read beforehand, so that the region holds nothing but the call. */
	pmc_pattern *pattern = counted->pattern;
	struct pmc_lines *lines = counted->lines;
	size_t steps = counted->steps;
	struct pmc_mark mark;

	if (!pattern)
		return;
	pmc_region_begin(&counted->region, &mark);
	pattern(lines, steps);
	pmc_region_end(&counted->region, &mark);
}

const struct pmc_count *pmc_planned_count(const struct pmc_record *record, const char *core_type,
					  enum pmc_role role)
{
	for (size_t i = 0; i < record->counts->len; i++)
		if (pmc_record_count(record, i)->role == role &&
		    !strcmp(pmc_record_count(record, i)->core_type ?: "", core_type ?: ""))
			return pmc_record_count(record, i);
	return NULL;
}

static int ascending(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int pmc_open_on(struct pmc_measurement *m, const unsigned int *cpus, size_t count,
		struct pmc_error *error)
{
	m->cpus.cpus = g_renew(unsigned int, m->cpus.cpus, count);
	m->cpus.count = count;
	qsort(memcpy(m->cpus.cpus, cpus, count * sizeof(*cpus)), count, sizeof(*cpus), ascending);
	m->plan_options = (struct pmc_plan_options){ 0 };
	return pmc_measurement_open(m, error);
}

/* A hypervisor can refuse the register whatever the model, and that shows only in a pass. */
void pmc_new_record_without_prefetchers(struct pmc_measurement *m)
{
	struct pmc_error why;

	m->no_prefetch = true;
	if (pmc_measurement_check(m, &why) || pmc_pass_begin(m, 0, 0, &why))
		m->no_prefetch = false;
	pmc_measurement_new_record(m);
	if (!m->no_prefetch)
		pmc_record_warn(m->record, "the prefetchers were left as they are: %s", why.cause);
}
