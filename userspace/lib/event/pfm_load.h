/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Our own copy of libpfm4, loaded on first use. */
#ifndef PMC_LIB_EVENT_PFM_LOAD_H
#define PMC_LIB_EVENT_PFM_LOAD_H

#include <perfmon/pfmlib.h>

/* Loads it, able to encode for any CPU, and readies it for the calling thread. Returns why not, or NULL. */
const char *pmc_libpfm_failure(void);
void *pmc_libpfm_symbol(const char *name);

/* Its function @name, or that of the libc which was loaded with it. */
#define LIBPFM(name)                                                                          \
	({                                                                                    \
		static void *found;                                                           \
		if (!__atomic_load_n(&found, __ATOMIC_RELAXED))                               \
			__atomic_store_n(&found, pmc_libpfm_symbol(#name), __ATOMIC_RELAXED); \
		(typeof(name) *)__atomic_load_n(&found, __ATOMIC_RELAXED);                    \
	})

#endif
