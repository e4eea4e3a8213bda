/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whether this machine is ready to measure. */
#ifndef PMC_MEASURE_READINESS_H
#define PMC_MEASURE_READINESS_H

#include "lib/machine/machine.h"
#include "output/json.h"

/* The object of "pmcctl info --json". Loads and changes nothing. */
json_t *pmc_readiness(const struct pmc_machine *machine);

#endif
