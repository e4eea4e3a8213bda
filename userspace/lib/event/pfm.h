/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The names beyond the built-in ones, from libpfm4. */
#ifndef PMC_LIB_EVENT_PFM_H
#define PMC_LIB_EVENT_PFM_H

#include "lib/event/event.h"

struct pmc_pfm_event {
	char name[PMC_EVENT_NAME_MAX];
	uint64_t config;
	uint64_t extra; /* the value for an extra MSR, or 0 */
};

bool pmc_pfm_knows(const struct pmc_core_type *type);
/* Takes any case and any of ". _ :" between words. */
bool pmc_pfm_by_name(const struct pmc_core_type *type, const char *name,
		     struct pmc_pfm_event *event);
bool pmc_pfm_by_code(const struct pmc_core_type *type, uint64_t config,
		     struct pmc_pfm_event *event);

/* Calls @visit with each name, without aliases, until it returns other than 0. */
int pmc_pfm_each_name(const struct pmc_core_type *type, int (*visit)(const char *name, void *data),
		      void *data);

#endif
