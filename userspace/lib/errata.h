/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Errata, and other documented ways in which an event counts less than its name says. */
#ifndef PMC_LIB_ERRATA_H
#define PMC_LIB_ERRATA_H

#include "lib/plan.h"

/* Appends the ID of each erratum that can touch @encoding; with @smt, those that need SMT too. */
int pmc_errata_ids(struct pmc_notes *ids, const struct pmc_core_type *type,
		   const struct pmc_encoding *encoding, bool smt);

/* Adds to @plan a warning for each erratum that touches @list on @machine as it is set up. */
int pmc_errata_warn(struct pmc_plan *plan, const struct pmc_machine *machine,
		    const struct pmc_event_list *list);

#endif
