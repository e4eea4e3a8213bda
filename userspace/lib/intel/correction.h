/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The events to which libpfm4 gives another code than Intel does. */
#ifndef PMC_LIB_INTEL_CORRECTION_H
#define PMC_LIB_INTEL_CORRECTION_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Puts Intel's code in @config, if libpfm4 has another for the event that was @typed and that it
 * calls @full_name. False if the event combines a umask that libpfm4 has wrong with others.
 */
bool pmc_correction_apply(uint64_t core, const char *typed, const char *full_name,
			  uint64_t *config);
/* The name of the corrected event that has Intel's code @config, or NULL. */
const char *pmc_correction_name(uint64_t core, uint64_t config);

#endif
