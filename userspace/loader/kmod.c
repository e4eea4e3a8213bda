// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Loading and unloading the kernel module, through libkmod. */
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "loader/installed.h"
#include "loader/libkmod.h"
#include "loader/kmod.h"
#include "lib/device/device.h"
#include "lib/common/text.h"

static int insert(struct kmod_module *module, void *unused)
{
	return KMOD(module_probe_insert_module)(module, 0, NULL, NULL, NULL, NULL);
}

static int take_out(struct kmod_module *module, void *unused)
{
	return KMOD(module_remove_module)(module, 0);
}

/* @result is libkmod's: the kernel's negative errno, or else that of an `install` command. */
static int explain_load(const struct pmc_installed *installed, int result, struct pmc_error *error)
{
	if (pmc_diagnose_missing(installed, error))
		return -ENOENT;
	if (pmc_diagnose_disabled(installed, error) || pmc_diagnose_privilege(installed, error))
		return -EPERM;
	if (result >= 0)
		return pmc_fail(error, -ENOENT, "the pmcctl module is gone just after loading it");
	/* Lockdown answers EPERM where sig_enforce names the key. */
	if (result == -EKEYREJECTED || result == -ENOKEY ||
	    (result == -EPERM && installed->signatures_enforced))
		return pmc_explain_signature(installed, error);
	if (pmc_diagnose_kernel(installed, error))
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
	/* The kernel's word decides. A diagnosis only explains it, and so never blocks a good load. */
	result = pmc_with_module(insert, NULL);
	pmc_installed_find(&installed);
	/* The kernel makes the second of two racing loads wait, so both find the module live. */
	if (!installed.loaded)
		return explain_load(&installed, result, error);
	return pmc_diagnose_node(&installed, error);
}

static void add_holder(struct pmc_error *found, const char *kind, const char *name, const char *fix)
{
	bool first = !found->cause[0];

	pmc_text_append(found->cause, sizeof(found->cause), "%s%s%s", first ? "" : "; ", kind,
			name);
	pmc_text_append(found->fix, sizeof(found->fix), "%s%s", first ? "" : "; then ", fix);
}

static int explain_busy(struct pmc_error *error)
{
	struct pmc_error found = { 0 };
	struct pmc_device device;
	glob_t users = { 0 };
	char text[256];
	size_t count;

	if (!pmc_device_open(&device, NULL) && device.live.id) {
		pmc_describe_owner(&device.live, text, sizeof(text));
		add_holder(&found, "the session of ", text, pmc_stop_advice(&device.live));
	}
	pmc_device_close(&device);

	glob("/sys/module/" PMC_MODULE_NAME "/holders/*", 0, NULL, &users);
	for (size_t i = 0; i < users.gl_pathc; i++) {
		const char *user = strrchr(users.gl_pathv[i], '/') + 1;

		snprintf(text, sizeof(text), "sudo rmmod %s", user);
		add_holder(&found, "the module ", user, text);
	}
	globfree(&users);

	count = pmc_find_module_users(text, sizeof(text));
	if (count)
		add_holder(&found, "", text,
			   count > 1 ? "end those processes" : "end that process");
	if (!found.cause[0])
		add_holder(&found, "", "a process that cannot be seen from here",
			   "try again, from outside any container");
	pmc_error_set(error, "cannot unload the module: it is in use by %s", found.cause);
	pmc_error_fix(error, "%s", found.fix);
	return -EBUSY;
}

int pmc_module_unload(struct pmc_error *error)
{
	int result;

	if (access("/sys/module/" PMC_MODULE_NAME, F_OK))
		return 0;
	result = pmc_with_module(take_out, NULL);
	if (!result || result == -ENOENT)
		return 0;
	if (result == -EWOULDBLOCK || result == -EBUSY)
		return explain_busy(error);
	pmc_error_set(error, "cannot unload the module: %s", strerror(-result));
	if (result != -EPERM)
		return result;
	if (pmc_file_says("/proc/sys/kernel/modules_disabled", "1"))
		pmc_error_fix(error, "kernel.modules_disabled forbids it: reboot");
	else if (geteuid())
		pmc_error_fix(error, "only root can: run this with sudo");
	else
		pmc_error_fix(error, "root here lacks CAP_SYS_MODULE: run this on the host");
	return result;
}
