// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * libkmod brings OpenSSL, whose relocations are a million loads. They would be counted between
 * "start" and "stop", which have no use for them.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "loader/installed.h"
#include "loader/libkmod.h"
#include "output/message.h"

void *pmc_libkmod_function(const char *name)
{
	void *library = dlopen("libkmod.so.2", RTLD_LAZY);
	void *function = library ? dlsym(library, name) : NULL;

	if (!function)
		exit(pmc_print_failure("libkmod is needed for this: %s", dlerror()));
	return function;
}

int pmc_with_module(int (*action)(struct kmod_module *module, void *data), void *data)
{
	struct kmod_ctx *context = KMOD(new)(NULL, NULL);
	struct kmod_module *module;
	int result;

	if (!context)
		return -ENOMEM;
	KMOD(set_log_fn)(context, NULL, NULL);
	result = KMOD(module_new_from_name)(context, PMC_MODULE_NAME, &module);
	if (!result) {
		result = action(module, data);
		KMOD(module_unref)(module);
	}
	KMOD(unref)(context);
	return result;
}
