/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Passes that took turns within one of the module's. @c->layout is the first of @c->n_turns. */
#ifndef PMC_MEASURE_TURNS_H
#define PMC_MEASURE_TURNS_H

#include "measure/collect.h"

/* These are pmc_collect_pass() and pmc_collect_interval() or, with turns, do that for each, estimated. */
int pmc_collect_reading(struct pmc_collection *c, struct pmc_error *error);
int pmc_collect_any_interval(struct pmc_collection *c, struct pmc_interval_start *before,
			     bool per_cpu, struct pmc_error *error);

#endif
