/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* All the event names of a machine. */
#ifndef PMC_LIB_EVENT_NAMES_H
#define PMC_LIB_EVENT_NAMES_H

#include "lib/event/event.h"

/* Appends each name once, built-in ones first. Some are of events that pmcctl refuses. */
int pmc_event_names(struct pmc_notes *names, const struct pmc_machine *machine,
		    struct pmc_error *error);

#endif
