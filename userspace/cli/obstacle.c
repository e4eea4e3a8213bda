// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What stands between a user and a loaded module, each with the one step that removes it. */
#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/installed.h"
#include "lib/device.h"

static void fix_by_building(const struct pmc_installed *installed, struct pmc_error *error)
{
	const char *kernel = installed->kernel;

	if (!installed->headers && installed->dkms)
		pmc_error_fix(error, "install them, and DKMS builds it: %s%s",
			      "sudo apt install linux-headers-", kernel);
	else if (!installed->headers)
		pmc_error_fix(error, "sudo apt install linux-headers-%s, then %s", kernel,
			      "install pmcctl-dkms, or run `sudo make dkms-install` in the source");
	else if (installed->dkms)
		pmc_error_fix(error, "sudo dkms autoinstall -k %s", kernel);
	else
		pmc_error_fix(error,
			      "install pmcctl-dkms, or run `sudo make dkms-install` in the source");
}

int pmc_obstacle_missing(const struct pmc_installed *installed, struct pmc_error *error)
{
	const char *headers = installed->headers ? "" : ", whose headers are missing";

	if (installed->loaded || installed->path[0])
		return 0;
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

int pmc_obstacle_kernel(const struct pmc_installed *installed, struct pmc_error *error)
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

int pmc_obstacle_version(const struct pmc_installed *installed, struct pmc_error *error)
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
	const char *rule = "module.sig_enforce";

	if (installed->secure_boot)
		rule = "Secure Boot";
	else if (installed->lockdown[0] && strcmp(installed->lockdown, "none"))
		rule = "lockdown";

	if (installed->is_signed) {
		/* Ubuntu's DKMS signs with shim's key. */
		const char *key = "/var/lib/shim-signed/mok/MOK.der";

		pmc_error_set(error, "under %s the kernel rejects the module: %s \"%s\"", rule,
			      "it does not trust the signing key", installed->signer);
		pmc_error_fix(error, "enrol the key: sudo mokutil --import %s, reboot and confirm",
			      access(key, F_OK) ? "/var/lib/dkms/mok.pub" : key);
	} else {
		pmc_error_set(error, "under %s the kernel rejects the module: it is not signed",
			      rule);
		pmc_error_fix(error,
			      "install it through DKMS, which signs it, and enrol the key: %s",
			      "sudo mokutil --import /var/lib/dkms/mok.pub, reboot and confirm");
	}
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

int pmc_obstacle_signature(const struct pmc_installed *installed, struct pmc_error *error)
{
	if (installed->loaded || !installed->path[0] || !installed->signatures_enforced)
		return 0;
	if (installed->is_signed && !known_to_distrust(installed->signer))
		return 0;
	return pmc_explain_signature(installed, error);
}

int pmc_obstacle_disabled(const struct pmc_installed *installed, struct pmc_error *error)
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

static bool may_load_modules(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return syscall(SYS_capget, &header, sets) ||
	       (sets[CAP_TO_INDEX(CAP_SYS_MODULE)].effective & CAP_TO_MASK(CAP_SYS_MODULE));
}

int pmc_obstacle_privilege(const struct pmc_installed *installed, struct pmc_error *error)
{
	if (installed->loaded || may_load_modules())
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

int pmc_obstacle_node(const struct pmc_installed *installed, struct pmc_error *error)
{
	if (!installed->loaded || !access(PMC_DEVICE_PATH, F_OK))
		return 0;
	pmc_error_set(error, "the pmcctl module is loaded, but %s does not exist", PMC_DEVICE_PATH);
	pmc_error_fix(error, "mount devtmpfs on /dev or, in a container, pass the device in");
	return -ENODEV;
}
