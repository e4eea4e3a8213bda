/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Loading the kernel module. */
#ifndef PMC_LOADER_KMOD_H
#define PMC_LOADER_KMOD_H

#include "lib/common/error.h"

/*
 * Loads the module unless it is loaded, and returns once /dev/pmcctl exists. Otherwise gives a
 * negative errno and the cause: not root, not built for this kernel, or an unsigned module.
 */
int pmc_module_load(struct pmc_error *error);
/* Succeeds, too, if it is not loaded. -EBUSY names the session, modules and processes using it. */
int pmc_module_unload(struct pmc_error *error);

#endif
