/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Telling that another tool's counts are from an AMD machine, and reading them so. */
#ifndef PMC_IMPORT_AMD_NAMES_H
#define PMC_IMPORT_AMD_NAMES_H

#include "lib/machine/machine.h"
#include "record/record.h"

/* For the @records of one file, whose names are complete. @machine is the user's, or NULL. */
void pmc_amd_names_complete(GPtrArray *records, const struct pmc_machine *machine);

#endif
