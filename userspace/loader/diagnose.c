// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What stands between a user and a loaded module, each with the one step that removes it. */
#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "loader/installed.h"
#include "lib/device/device.h"
#include "lib/common/text.h"

#define OLDEST_KERNEL "5.10"
#define STEP_SIZE 256

/* Each is a command around the kernel's release. An Arch kernel names its package in pkgbase. */
static const struct {
	const char *distribution, *before, *after;
} header_packages[] = {
	{ "debian", "sudo apt install linux-headers-", "" },
	{ "ubuntu", "sudo apt install linux-headers-", "" },
	{ "fedora", "sudo dnf install 'kernel-devel-uname-r = ", "'" },
	{ "rhel", "sudo dnf install 'kernel-devel-uname-r = ", "'" },
	{ "arch", "sudo pacman -S $(cat /lib/modules/", "/pkgbase)-headers" },
};

static void headers_step(const struct pmc_installed *installed, char step[static STEP_SIZE])
{
	snprintf(step, STEP_SIZE, "install the headers of kernel %s", installed->kernel);
	for (size_t i = 0; i < PMC_COUNT_OF(header_packages); i++)
		if (strstr(installed->distribution, header_packages[i].distribution))
			snprintf(step, STEP_SIZE, "%s%s%s", header_packages[i].before,
				 installed->kernel, header_packages[i].after);
}

/* `dkms autoinstall` can be switched off, and no command of DKMS 2 replaces what it has built. */
static void build_step(const struct pmc_installed *installed, char step[static STEP_SIZE])
{
	const char *version = installed->dkms_version, *kernel = installed->kernel;

	step[0] = '\0';
	if (!version[0]) {
		pmc_text_append(
			step, STEP_SIZE,
			"install pmcctl-dkms, or run `sudo make dkms-install` in the source");
		return;
	}
	if (installed->dkms_built)
		pmc_text_append(step, STEP_SIZE, "sudo dkms remove pmcctl/%s -k %s; ", version,
				kernel);
	pmc_text_append(step, STEP_SIZE, "sudo dkms install pmcctl/%s -k %s", version, kernel);
}

static void fix_by_building(const struct pmc_installed *installed, struct pmc_error *error)
{
	char headers[STEP_SIZE], build[STEP_SIZE];

	headers_step(installed, headers);
	build_step(installed, build);
	if (!installed->has_modules)
		pmc_error_fix(
			error, "in a container, run `pmcctl load` on the host and pass %s in; %s",
			PMC_DEVICE_PATH, "if an upgrade has removed this kernel's files, reboot");
	else if (!installed->headers)
		pmc_error_fix(error, "%s, then %s", headers, build);
	else
		pmc_error_fix(error, "%s", build);
}

int pmc_diagnose_missing(const struct pmc_installed *installed, struct pmc_error *error)
{
	const char *headers = installed->headers ? "" : ", whose headers are missing";

	if (installed->loaded || installed->path[0])
		return 0;
	if (strverscmp(installed->kernel, OLDEST_KERNEL) < 0) {
		pmc_error_set(error, "the pmcctl module needs Linux %s or later, and this is %s",
			      OLDEST_KERNEL, installed->kernel);
		pmc_error_fix(error,
			      "boot a newer kernel, or use perf; 'pmcctl report' reads its output");
		return -ENOENT;
	}
	if (!strcmp(installed->other_kernel, installed->kernel)) {
		pmc_error_set(error, "the pmcctl module is not in the module index of kernel %s",
			      installed->kernel);
		pmc_error_fix(error, "sudo depmod");
		return -ENOENT;
	}
	if (installed->other_kernel[0])
		pmc_error_set(error, "the pmcctl module is built for %s, not for this kernel, %s%s",
			      installed->other_kernel, installed->kernel, headers);
	else
		pmc_error_set(error, "the pmcctl module is not installed for this kernel, %s%s",
			      installed->kernel, headers);
	fix_by_building(installed, error);
	return -ENOENT;
}

int pmc_diagnose_kernel(const struct pmc_installed *installed, struct pmc_error *error)
{
	/* Enterprise kernels share modules between releases, through links in weak-updates. */
	if (installed->loaded || !installed->built_for[0] ||
	    !strcmp(installed->built_for, installed->kernel) ||
	    strstr(installed->path, "/weak-updates/"))
		return 0;
	pmc_error_set(error, "%s is built for %s, not for this kernel, %s%s", installed->path,
		      installed->built_for, installed->kernel,
		      installed->headers ? "" : ", whose headers are missing");
	fix_by_building(installed, error);
	return -ENOEXEC;
}

int pmc_diagnose_version(const struct pmc_installed *installed, struct pmc_error *error)
{
	const char *version = installed->loaded ? installed->loaded_version : installed->version;

	if (!version[0] || !strcmp(version, PMC_VERSION))
		return 0;
	pmc_error_set(error, "this tool is version %s, but the %s module is version %s",
		      PMC_VERSION, installed->loaded ? "loaded" : "installed", version);
	if (!strcmp(installed->version, PMC_VERSION))
		pmc_error_fix(error, "sudo pmcctl unload; the next command loads the right one");
	else
		pmc_error_fix(error, "install the tool and the module from the same release");
	return -EPROTO;
}

int pmc_explain_signature(const struct pmc_installed *installed, struct pmc_error *error)
{
	const char *rule = "module.sig_enforce", *certificate = "CERTIFICATE";
	char build[STEP_SIZE], first[2 * STEP_SIZE];

	if (installed->secure_boot)
		rule = "Secure Boot";
	else if (installed->lockdown[0] && strcmp(installed->lockdown, "none"))
		rule = "lockdown";

	build_step(installed, build);
	if (installed->is_signed) {
		pmc_error_set(error, "under %s the kernel rejects the module: %s \"%s\"", rule,
			      "it does not trust the signing key", installed->signer);
		snprintf(first, sizeof(first), "%senrol the key",
			 installed->certificate[0] ? "" : "find its certificate, and ");
		if (installed->certificate[0])
			certificate = installed->certificate;
	} else {
		pmc_error_set(error, "under %s the kernel rejects the module: it is not signed",
			      rule);
		snprintf(first, sizeof(first), "with DKMS 3.0.4 or later and openssl, %s. %s",
			 build, "DKMS prints its certificate, or why it cannot sign. Enrol that");
	}
	pmc_error_fix(error, "%s: sudo mokutil --import %s, reboot and confirm", first,
		      certificate);
	if (error && !installed->uefi)
		pmc_text_append(
			error->fix, sizeof(error->fix),
			". That needs UEFI, which this boot did not use; or boot without %s", rule);
	return -EKEYREJECTED;
}

/* Only root sees the kernel's keys. A key's description holds its certificate's common name. */
static bool known_to_distrust(const char *signer)
{
	FILE *keys = fopen("/proc/keys", "re");
	bool visible = false, trusted = false;
	char line[1024];

	if (!keys)
		return false;
	while (fgets(line, sizeof(line), keys)) {
		visible |= strstr(line, ".builtin_trusted_keys") != NULL;
		trusted |= strstr(line, " asymmetri ") && strstr(line, signer);
	}
	fclose(keys);
	return visible && !trusted;
}

int pmc_diagnose_signature(const struct pmc_installed *installed, struct pmc_error *error)
{
	if (installed->loaded || !installed->path[0] || !installed->signatures_enforced)
		return 0;
	if (installed->is_signed && !known_to_distrust(installed->signer))
		return 0;
	return pmc_explain_signature(installed, error);
}

int pmc_diagnose_disabled(const struct pmc_installed *installed, struct pmc_error *error)
{
	if (installed->loaded || !(installed->loading_disabled || installed->banned))
		return 0;
	if (installed->banned) {
		pmc_error_set(error, "modprobe's configuration forbids loading the pmcctl module");
		pmc_error_fix(error, "remove the `install pmcctl` line from /etc/modprobe.d");
		return -EPERM;
	}
	pmc_error_set(error, "kernel.modules_disabled forbids loading modules until the next boot");
	pmc_error_fix(error, "load it at boot: echo pmcctl | sudo tee %s",
		      "/etc/modules-load.d/pmcctl.conf");
	return -EPERM;
}

int pmc_diagnose_privilege(const struct pmc_installed *installed, struct pmc_error *error)
{
	if (installed->loaded || pmc_capable(CAP_SYS_MODULE))
		return 0;
	if (geteuid()) {
		pmc_error_set(error, "the pmcctl module is not loaded, and only root can load it");
		pmc_error_fix(error, "run this with sudo");
	} else {
		pmc_error_set(error, "the pmcctl module is not loaded, and root here lacks %s",
			      "CAP_SYS_MODULE, as in a container");
		pmc_error_fix(error, "run `pmcctl load` on the host, and pass %s in",
			      PMC_DEVICE_PATH);
	}
	return -EPERM;
}

int pmc_diagnose_node(const struct pmc_installed *installed, struct pmc_error *error)
{
	if (!installed->loaded || !access(PMC_DEVICE_PATH, F_OK))
		return 0;
	pmc_error_set(error, "the pmcctl module is loaded, but %s does not exist", PMC_DEVICE_PATH);
	pmc_error_fix(error, "mount devtmpfs on /dev or, in a container, pass the device in");
	return -ENODEV;
}
