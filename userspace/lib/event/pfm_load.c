// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * libpfm4 has 40,000 relocations, and reads its settings from the environment, once. So it is
 * loaded only when a name needs it, and with a libc of its own: that has its own environment, and
 * a program that uses libpfm4 itself keeps its copy as it set it up.
 */
#include "lib/event/pfm_load.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/auxv.h>

#define FILE_NAME "libpfm.so.4"

static void *library;
static char failure[256];

void *pmc_libpfm_symbol(const char *name)
{
	return dlsym(library, name);
}

static void load(void)
{
	static const char *const settings[] = { "LIBPFM_ENCODE_INACTIVE=1", NULL };

	library = dlmopen(LM_ID_NEWLM, FILE_NAME, RTLD_NOW);
	/* A static program has no namespaces, and needs none: what it loads brings another libc. */
	if (!library && !getauxval(AT_BASE))
		library = dlopen(FILE_NAME, RTLD_NOW);
	if (!library) {
		snprintf(failure, sizeof(failure), "%s", dlerror());
		return;
	}
	*(const char *const **)pmc_libpfm_symbol("environ") = settings;
	LIBPFM(pfm_initialize)();
}

const char *pmc_libpfm_failure(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	if (!library)
		return failure;
	/* Otherwise only the thread that loaded that libc would have its tables for isdigit(). */
	LIBPFM(uselocale)(LC_GLOBAL_LOCALE);
	return NULL;
}
