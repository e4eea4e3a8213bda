/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Errata, and other documented ways in which an event counts less than its name says. */
#ifndef PMC_LIB_INTEL_ERRATA_H
#define PMC_LIB_INTEL_ERRATA_H

#include "lib/plan/place.h"

/*
 * Appends the ID of each erratum that can touch @encoding or, if that is NULL, any event of @type.
 * Those that need SMT are included only with @smt.
 */
int pmc_errata_ids(struct pmc_notes *ids, const struct pmc_core_type *type,
		   const struct pmc_encoding *encoding, bool smt);

/* Adds each erratum that touches the passes of @plan to its warnings, notes or background. */
int pmc_errata_warn(struct pmc_plan *plan, const struct pmc_problem *problem);

#endif
