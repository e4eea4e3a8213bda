// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * libpfm4 has 40,000 relocations, and reads its settings from the environment, once. So it is
 * loaded only when a name needs it, and with a libc of its own: that has its own environment, and
 * a program that uses libpfm4 itself keeps its copy as it set it up.
 */
#include "lib/event/pfm_load.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/auxv.h>

static struct pmc_libpfm libpfm;
static char failure[256];

static bool find_functions(void *library)
{
#define FOUND(name) (libpfm.name = dlsym(library, #name)) &&
	return PMC_LIBPFM_FUNCTIONS(FOUND) true;
}

/* A static program has no namespaces, and needs none: what it loads brings another libc. */
static void *open_apart(void)
{
	return dlmopen(LM_ID_NEWLM, PMC_LIBPFM, RTLD_NOW) ?:
		       getauxval(AT_BASE)		  ? NULL :
							    dlopen(PMC_LIBPFM, RTLD_NOW);
}

static void load(void)
{
	static char *settings[] = { "LIBPFM_ENCODE_INACTIVE=1", NULL };
	void *library = open_apart();
	char ***environment = library ? dlsym(library, "environ") : NULL;

	if (!environment || !find_functions(library)) {
		snprintf(failure, sizeof(failure), "%s", dlerror());
		return;
	}
	*environment = settings;
	libpfm.pfm_initialize();
}

const char *pmc_libpfm_failure(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return *failure ? failure : NULL;
}

const struct pmc_libpfm *pmc_libpfm(void)
{
	if (pmc_libpfm_failure())
		return NULL;
	/* Otherwise only the thread that loaded that libc would have its tables for isdigit(). */
	libpfm.uselocale(LC_GLOBAL_LOCALE);
	return &libpfm;
}
