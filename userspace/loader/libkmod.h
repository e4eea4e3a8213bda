/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* libkmod, loaded on first use. */
#ifndef PMC_LOADER_LIBKMOD_H
#define PMC_LOADER_LIBKMOD_H

#include <libkmod.h>

/* Its function @name. Ends the program if there is none, as the dynamic linker would have. */
void *pmc_libkmod_function(const char *name);
#define KMOD(name) ((typeof(kmod_##name) *)pmc_libkmod_function("kmod_" #name))

/* Returns what @action does for pmcctl's module, or a negative errno. */
int pmc_with_module(int (*action)(struct kmod_module *module, void *data), void *data);

#endif
