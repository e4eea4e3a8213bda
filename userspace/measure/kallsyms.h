/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Checking the names of functions to probe. */
#ifndef PMC_MEASURE_KALLSYMS_H
#define PMC_MEASURE_KALLSYMS_H

#include "lib/common/notes.h"

/*
 * Refuses a name, "FUNCTION" or "MODULE:FUNCTION", unless it means one function of the running
 * kernel. If the kernel does not list its symbols, the module has the last word.
 */
int pmc_probes_check(const char *const *names, size_t count, struct pmc_notes *warnings,
		     struct pmc_error *error);

#endif
