/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Checking the names of functions to probe. */
#ifndef PMC_MEASURE_KALLSYMS_H
#define PMC_MEASURE_KALLSYMS_H

#include "output/sentences.h"

/*
 * Refuses a name, "FUNCTION" or "MODULE:FUNCTION", unless it means one function of the running
 * kernel. If the kernel does not list its symbols, the module has the last word.
 */
int pmc_probes_check(const GPtrArray *names, struct pmc_sentences *warnings,
		     struct pmc_error *error);

#endif
