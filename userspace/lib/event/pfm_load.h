/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Our own copy of libpfm4, loaded on first use. */
#ifndef PMC_LIB_EVENT_PFM_LOAD_H
#define PMC_LIB_EVENT_PFM_LOAD_H

#include <locale.h>
#include <perfmon/pfmlib.h>
#include <stdlib.h>

#define PMC_LIBPFM "libpfm.so.4"

/* The last two are those of the libc that was loaded with it. */
#define PMC_LIBPFM_FUNCTIONS(each)                                           \
	each(pfm_initialize) each(pfm_get_pmu_info) each(pfm_get_event_next) \
		each(pfm_get_event_info) each(pfm_get_event_attr_info)       \
			each(pfm_get_os_event_encoding) each(uselocale) each(free)

#define PMC_LIBPFM_MEMBER(name) typeof(name) *name;

struct pmc_libpfm {
	PMC_LIBPFM_FUNCTIONS(PMC_LIBPFM_MEMBER)
};

/* Ready for the calling thread, and able to encode for any CPU. NULL if it cannot be loaded. */
const struct pmc_libpfm *pmc_libpfm(void);
/* The dynamic linker's reason for that, or NULL. */
const char *pmc_libpfm_failure(void);

#endif
