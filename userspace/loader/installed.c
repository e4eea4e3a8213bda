// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finding the installed module, and the kernel's rules for loading one. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "loader/installed.h"
#include "loader/libkmod.h"
#include "lib/common/text.h"

#define MODULES "/lib/modules/"
#define DKMS "/var/lib/dkms/"
/* The GUID is EFI_GLOBAL_VARIABLE of the UEFI specification. */
#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

static void copy_until(char *to, size_t size, const char *from, const char *ends)
{
	snprintf(to, size, "%.*s", (int)strcspn(from, ends), from);
}

/* The last NAME=VALUE of a file in the shell's syntax. If there is none, @value is left alone. */
static void read_setting(const char *path, const char *name, char *value, size_t size)
{
	FILE *file = fopen(path, "re");
	char line[512];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file)) {
		const char *at = line + strspn(line, " \t");

		if (strncmp(at, name, strlen(name)) || at[strlen(name)] != '=')
			continue;
		at += strlen(name) + 1;
		if (*at == '"' || *at == '\'')
			copy_until(value, size, at + 1, "\"'\n");
		else
			copy_until(value, size, at, " \t\n");
	}
	fclose(file);
}

static void find_distribution(struct pmc_installed *installed)
{
	const char *path =
		access("/etc/os-release", F_OK) ? "/usr/lib/os-release" : "/etc/os-release";
	char id[32] = "", like[64] = "";

	read_setting(path, "ID", id, sizeof(id));
	read_setting(path, "ID_LIKE", like, sizeof(like));
	snprintf(installed->distribution, sizeof(installed->distribution), "%s %s", id, like);
}

static void find_dkms(struct pmc_installed *installed)
{
	const char *tree = DKMS PMC_MODULE_NAME "/";
	glob_t found = { 0 };
	char path[PATH_MAX];

	glob(DKMS PMC_MODULE_NAME "/*/source", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && strcmp(installed->dkms_version, PMC_VERSION); i++)
		copy_until(installed->dkms_version, sizeof(installed->dkms_version),
			   found.gl_pathv[i] + strlen(tree), "/");
	globfree(&found);
	snprintf(path, sizeof(path), "%s%s/%s/x86_64/module", tree, installed->dkms_version,
		 installed->kernel);
	installed->dkms_built = !access(path, F_OK);
}

/* Takes the certificate in @path if it has @serial, which libkmod writes as "1A:2B:...". */
static void try_certificate(struct pmc_installed *installed, const char *path, const char *serial)
{
	FILE *file = installed->certificate[0] ? NULL : fopen(path, "re");
	/* The serial number has at most 20 bytes, and is the second field (RFC 5280, 4.1). */
	unsigned char start[64], number[20];
	size_t length = 0, size;

	if (!file)
		return;
	size = fread(start, 1, sizeof(start), file);
	fclose(file);
	for (char *end; *serial && length < sizeof(number); serial = end + (*end == ':'))
		number[length++] = (unsigned char)strtoul(serial, &end, 16);
	if (memmem(start, size, number, length))
		snprintf(installed->certificate, sizeof(installed->certificate), "%s", path);
}

static void try_configured(struct pmc_installed *installed, const char *file, const char *serial)
{
	static const char *const variables[] = { "${kernelver}", "$kernelver" };
	char value[256] = "", path[256];

	read_setting(file, "mok_certificate", value, sizeof(value));
	snprintf(path, sizeof(path), "%s", value);
	for (size_t i = 0; i < PMC_COUNT_OF(variables); i++) {
		const char *at = strstr(value, variables[i]);

		if (at)
			snprintf(path, sizeof(path), "%.*s%s%s", (int)(at - value), value,
				 installed->kernel, at + strlen(variables[i]));
	}
	try_certificate(installed, path, serial);
}

/* Which of these DKMS signs with depends on its version and the distribution. The module knows. */
static void find_certificate(struct pmc_installed *installed, const char *serial)
{
	glob_t files = { 0 };

	glob("/etc/dkms/framework.conf{,.d/*.conf}", GLOB_BRACE, NULL, &files);
	for (size_t i = files.gl_pathc; i--;)
		try_configured(installed, files.gl_pathv[i], serial);
	globfree(&files);
	try_certificate(installed, DKMS "mok.pub", serial);
	try_certificate(installed, "/var/lib/shim-signed/mok/MOK.der", serial);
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
	installed->uefi = !access("/sys/firmware/efi", F_OK);
	installed->secure_boot = secure_boot();
	installed->signatures_enforced =
		pmc_file_says("/sys/module/module/parameters/sig_enforce", "Y") ||
		(mode && strcmp(installed->lockdown, "none"));
	installed->loading_disabled = pmc_file_says("/proc/sys/kernel/modules_disabled", "1");
}

static void describe_file(struct pmc_installed *installed, const struct kmod_module *module)
{
	struct kmod_list *list = NULL, *entry;

	if (KMOD(module_get_info)(module, &list) < 0)
		return;
	for (entry = list; entry; entry = KMOD(list_next)(list, entry)) {
		const char *key = KMOD(module_info_get_key)(entry);
		const char *value = KMOD(module_info_get_value)(entry);

		if (!strcmp(key, "version"))
			copy_until(installed->version, sizeof(installed->version), value, "");
		else if (!strcmp(key, "vermagic"))
			copy_until(installed->built_for, sizeof(installed->built_for), value, " ");
		else if (!strcmp(key, "signer"))
			copy_until(installed->signer, sizeof(installed->signer), value, "");
		else if (!strcmp(key, "sig_key"))
			find_certificate(installed, value);
		else if (!strcmp(key, "sig_id"))
			installed->is_signed = true;
	}
	KMOD(module_info_free_list)(list);
}

static int find_file(struct kmod_module *module, void *data)
{
	const char *command = KMOD(module_get_install_commands)(module);
	const char *path = KMOD(module_get_path)(module);
	struct pmc_installed *installed = data;

	/* A command that does not name the module cannot be loading it. */
	installed->banned = command && !strstr(command, PMC_MODULE_NAME);
	if (path && !access(path, F_OK)) {
		snprintf(installed->path, sizeof(installed->path), "%s", path);
		describe_file(installed, module);
	}
	return 0;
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
	snprintf(path, sizeof(path), MODULES "%s", name.release);
	installed->has_modules = !access(path, F_OK);
	snprintf(path, sizeof(path), MODULES "%s/build/Makefile", name.release);
	installed->headers = !access(path, F_OK);
	installed->loaded = pmc_file_says("/sys/module/" PMC_MODULE_NAME "/initstate", "live");
	pmc_read_line("/sys/module/" PMC_MODULE_NAME "/version", installed->loaded_version,
		      sizeof(installed->loaded_version));
	find_distribution(installed);
	find_dkms(installed);
	find_rules(installed);
	pmc_with_module(find_file, installed);
	if (!installed->path[0])
		find_other_kernel(installed);
}
