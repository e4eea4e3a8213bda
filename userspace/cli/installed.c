// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finding the installed module, and the kernel's rules for loading one. */
#include <glob.h>
#include <libkmod.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cli/installed.h"

#define MODULES "/lib/modules/"
/* The GUID is EFI_GLOBAL_VARIABLE of the UEFI specification. */
#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

static void copy_until(char *to, size_t size, const char *from, const char *ends)
{
	snprintf(to, size, "%.*s", (int)strcspn(from, ends), from);
}

static bool secure_boot(void)
{
	FILE *file = fopen(SECURE_BOOT, "re");
	unsigned char bytes[5]; /* four of attributes, then the value */
	bool on;

	if (!file)
		return false;
	on = fread(bytes, sizeof(bytes), 1, file) == 1 && bytes[4];
	fclose(file);
	return on;
}

static void find_rules(struct pmc_installed *installed)
{
	char line[64];
	const char *mode;

	pmc_read_line("/sys/kernel/security/lockdown", line, sizeof(line));
	mode = strchr(line, '[');
	if (mode)
		copy_until(installed->lockdown, sizeof(installed->lockdown), mode + 1, "]");
	installed->secure_boot = secure_boot();
	installed->signatures_enforced =
		pmc_file_says("/sys/module/module/parameters/sig_enforce", "Y") ||
		(mode && strcmp(installed->lockdown, "none"));
	installed->loading_disabled = pmc_file_says("/proc/sys/kernel/modules_disabled", "1");
}

static void describe_file(struct pmc_installed *installed, const struct kmod_module *module)
{
	struct kmod_list *list = NULL, *entry;

	if (kmod_module_get_info(module, &list) < 0)
		return;
	kmod_list_foreach(entry, list) {
		const char *key = kmod_module_info_get_key(entry);
		const char *value = kmod_module_info_get_value(entry);

		if (!strcmp(key, "version"))
			copy_until(installed->version, sizeof(installed->version), value, "");
		else if (!strcmp(key, "vermagic"))
			copy_until(installed->built_for, sizeof(installed->built_for), value, " ");
		else if (!strcmp(key, "signer"))
			copy_until(installed->signer, sizeof(installed->signer), value, "");
		else if (!strcmp(key, "sig_id"))
			installed->is_signed = true;
	}
	kmod_module_info_free_list(list);
}

static void find_file(struct pmc_installed *installed)
{
	struct kmod_ctx *context = kmod_new(NULL, NULL);
	struct kmod_module *module;
	const char *path, *command;

	if (!context)
		return;
	kmod_set_log_fn(context, NULL, NULL);
	if (!kmod_module_new_from_name(context, PMC_MODULE_NAME, &module)) {
		/* A command that does not name the module cannot be loading it. */
		command = kmod_module_get_install_commands(module);
		installed->banned = command && !strstr(command, PMC_MODULE_NAME);
		path = kmod_module_get_path(module);
		if (path && !access(path, F_OK)) {
			snprintf(installed->path, sizeof(installed->path), "%s", path);
			describe_file(installed, module);
		}
		kmod_module_unref(module);
	}
	kmod_unref(context);
}

static void find_other_kernel(struct pmc_installed *installed)
{
	glob_t found = { 0 };

	glob(MODULES "*/{updates,updates/*,extra}/" PMC_MODULE_NAME ".ko*", GLOB_BRACE, NULL,
	     &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		copy_until(installed->other_kernel, sizeof(installed->other_kernel),
			   found.gl_pathv[i] + strlen(MODULES), "/");
		/* The running kernel's own file, which depmod has not seen, says most. */
		if (!strcmp(installed->other_kernel, installed->kernel))
			break;
	}
	globfree(&found);
}

void pmc_installed_find(struct pmc_installed *installed)
{
	struct utsname name = { 0 };
	char path[PATH_MAX];

	memset(installed, 0, sizeof(*installed));
	uname(&name);
	snprintf(installed->kernel, sizeof(installed->kernel), "%s", name.release);
	snprintf(path, sizeof(path), MODULES "%s/build/Makefile", name.release);
	installed->headers = !access(path, F_OK);
	installed->dkms = !access("/var/lib/dkms/" PMC_MODULE_NAME, F_OK);
	installed->loaded = pmc_file_says("/sys/module/" PMC_MODULE_NAME "/initstate", "live");
	pmc_read_line("/sys/module/" PMC_MODULE_NAME "/version", installed->loaded_version,
		      sizeof(installed->loaded_version));
	find_rules(installed);
	find_file(installed);
	if (!installed->path[0])
		find_other_kernel(installed);
}
