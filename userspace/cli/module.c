// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Loading and unloading the kernel module, through libkmod. */
#include <errno.h>
#include <glob.h>
#include <libkmod.h>
#include <string.h>
#include <unistd.h>

#include "cli/installed.h"
#include "cli/module.h"
#include "lib/device.h"

static int insert(struct kmod_module *module)
{
	return kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL);
}

static int take_out(struct kmod_module *module)
{
	return kmod_module_remove_module(module, 0);
}

static int with_module(int (*action)(struct kmod_module *module))
{
	struct kmod_ctx *context = kmod_new(NULL, NULL);
	struct kmod_module *module;
	int result;

	if (!context)
		return -ENOMEM;
	kmod_set_log_fn(context, NULL, NULL);
	result = kmod_module_new_from_name(context, PMC_MODULE_NAME, &module);
	if (!result) {
		result = action(module);
		kmod_module_unref(module);
	}
	kmod_unref(context);
	return result;
}

/* @result is libkmod's: the kernel's negative errno, or else that of an `install` command. */
static int explain_load(const struct pmc_installed *installed, int result, struct pmc_error *error)
{
	if (pmc_obstacle_missing(installed, error))
		return -ENOENT;
	if (pmc_obstacle_disabled(installed, error) || pmc_obstacle_privilege(installed, error))
		return -EPERM;
	if (result >= 0)
		return pmc_fail(error, -ENOENT, "the pmcctl module is gone just after loading it");
	/* Lockdown answers EPERM where sig_enforce names the key. */
	if (result == -EKEYREJECTED || result == -ENOKEY ||
	    (result == -EPERM && installed->signatures_enforced))
		return pmc_explain_signature(installed, error);
	if (pmc_obstacle_kernel(installed, error))
		return -ENOEXEC;
	pmc_error_set(error, "the kernel refused %s: %s", installed->path, strerror(-result));
	pmc_error_fix(error, "the kernel's log has the reason: sudo dmesg | tail");
	return result;
}

int pmc_module_load(struct pmc_error *error)
{
	struct pmc_installed installed;
	int result;

	if (!access(PMC_DEVICE_PATH, F_OK) && !access("/sys/module/" PMC_MODULE_NAME, F_OK))
		return 0;
	/* The kernel's word decides. Obstacles only explain it, and so never block a good load. */
	result = with_module(insert);
	pmc_installed_find(&installed);
	/* The kernel makes the second of two racing loads wait, so both find the module live. */
	if (!installed.loaded)
		return explain_load(&installed, result, error);
	return pmc_obstacle_node(&installed, error);
}

static int explain_busy(struct pmc_error *error)
{
	struct pmc_device device;
	char text[256];
	glob_t users = { 0 };

	if (!pmc_device_open(&device, NULL) && device.live.id) {
		pmc_describe_owner(&device.live, text, sizeof(text));
		pmc_error_set(error, "cannot unload the module during the session of %s", text);
		pmc_error_fix(error, "end it first: pmcctl stop");
	} else if (!glob("/sys/module/" PMC_MODULE_NAME "/holders/*", 0, NULL, &users)) {
		const char *user = strrchr(users.gl_pathv[0], '/') + 1;

		pmc_error_set(error, "cannot unload the module: the module %s uses it", user);
		pmc_error_fix(error, "unload that first: sudo rmmod %s", user);
	} else {
		pmc_error_set(error, "cannot unload the module: a process has %s open",
			      PMC_DEVICE_PATH);
		pmc_error_fix(error, "end that process, or the program that it measured");
	}
	globfree(&users);
	pmc_device_close(&device);
	return -EBUSY;
}

int pmc_module_unload(struct pmc_error *error)
{
	int result;

	if (access("/sys/module/" PMC_MODULE_NAME, F_OK))
		return 0;
	result = with_module(take_out);
	if (!result || result == -ENOENT)
		return 0;
	if (result == -EWOULDBLOCK || result == -EBUSY)
		return explain_busy(error);
	pmc_error_set(error, "cannot unload the module: %s", strerror(-result));
	if (result == -EPERM && geteuid())
		pmc_error_fix(error, "only root can: run this with sudo");
	return result;
}
