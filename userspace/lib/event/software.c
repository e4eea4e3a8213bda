// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The names of perf's events that need no counter. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "lib/common/text.h"
#include "lib/event/software.h"

/* perf list sw tool */
static const struct pmc_software_kind kinds[] = {
	{ PMC_DURATION_TIME, PMC_BY_MODULE, "ns" },
	{ "task-clock", PERF_COUNT_SW_TASK_CLOCK, "msec" },
	{ "cpu-clock", PERF_COUNT_SW_CPU_CLOCK, "msec" },
	{ "context-switches", PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cs", PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations", PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "migrations", PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "page-faults", PERF_COUNT_SW_PAGE_FAULTS, .has_rings = true },
	{ "faults", PERF_COUNT_SW_PAGE_FAULTS, .has_rings = true },
	{ "minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN, .has_rings = true },
	{ "major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ, .has_rings = true },
};

bool pmc_software_parse(struct pmc_software_event *event, const char *text)
{
	size_t length = strcspn(text, ":");
	const char *rings = text + length;

	if (rings[strspn(rings, ":uk")] || strlen(text) >= sizeof(event->text))
		return false;
	for (const struct pmc_software_kind *kind = kinds; kind < kinds + PMC_COUNT_OF(kinds);
	     kind++) {
		if (strncmp(text, kind->name, length) != 0 || kind->name[length])
			continue;
		*event = (struct pmc_software_event){
			kind,
			.user = !kind->has_rings || strchr(rings, 'u') || !strchr(rings, 'k'),
			.kernel = !kind->has_rings || strchr(rings, 'k') || !strchr(rings, 'u'),
		};
		/* The record finds its clock by this name. */
		snprintf(event->text, sizeof(event->text), "%s",
			 kind->config == PMC_BY_MODULE ? kind->name : text);
		return true;
	}
	return false;
}
