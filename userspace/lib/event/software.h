/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* perf's events that need no counter: the clock, and what the kernel counts. */
#ifndef PMC_LIB_EVENT_SOFTWARE_H
#define PMC_LIB_EVENT_SOFTWARE_H

#include <stdbool.h>
#include <stddef.h>

#define PMC_DURATION_TIME "duration_time"
#define PMC_MAX_SOFTWARE_EVENTS 16
#define PMC_BY_MODULE (-1)

struct pmc_software_kind {
	const char *name;
	int config; /* PERF_COUNT_SW_*, or PMC_BY_MODULE */
	const char *unit; /* that perf shows a time in, which we keep in nanoseconds; or NULL */
	bool has_rings; /* otherwise :u and :k mean nothing to it */
};

struct pmc_software_event {
	const struct pmc_software_kind *kind;
	char text[32]; /* as it was typed */
	bool user, kernel;
	size_t place; /* how many events with counters came before it */
};

/* Whether @text is one, with or without :u and :k. If so, fills in @event but for its place. */
bool pmc_software_parse(struct pmc_software_event *event, const char *text);

#endif
