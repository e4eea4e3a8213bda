/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module as it is installed on this machine, and what would keep the kernel from loading it. */
#ifndef PMC_LOADER_INSTALLED_H
#define PMC_LOADER_INSTALLED_H

#include <limits.h>
#include <stdbool.h>

#include "lib/common/error.h"
#include "lib/common/sysfs.h"

#define PMC_MODULE_NAME "pmcctl"

/* Text that is not known is empty. */
struct pmc_installed {
	char kernel[65]; /* the running one */
	bool has_modules; /* that kernel has a directory in /lib/modules */
	bool headers; /* of that kernel */
	char distribution[128]; /* its ID, and those that it is like */
	bool uefi;
	bool signatures_enforced;
	bool secure_boot;
	bool loading_disabled;
	bool banned; /* by an `install` line in modprobe.d */
	char lockdown[32]; /* "none", "integrity" or "confidentiality" */

	bool loaded;
	char loaded_version[32];

	char path[PATH_MAX]; /* the file that would be loaded */
	char version[32];
	char built_for[65];
	bool is_signed;
	char signer[128];
	char certificate[256]; /* the signer's, if it is one of DKMS's */

	char other_kernel[65]; /* without @path: a kernel that does have the module */
	char dkms_version[32]; /* of the source that DKMS has */
	bool dkms_built; /* for the running kernel, so that it would not build again */
};

/* Needs no privilege, and changes nothing. */
void pmc_installed_find(struct pmc_installed *installed);

/*
 * Each of these is 0 if that is not what keeps the module from loading. Otherwise it gives a negative errno, the cause and
 * one fix.
 */
int pmc_diagnose_missing(const struct pmc_installed *installed, struct pmc_error *error);
int pmc_diagnose_kernel(const struct pmc_installed *installed, struct pmc_error *error);
int pmc_diagnose_version(const struct pmc_installed *installed, struct pmc_error *error);
int pmc_diagnose_signature(const struct pmc_installed *installed, struct pmc_error *error);
int pmc_diagnose_disabled(const struct pmc_installed *installed, struct pmc_error *error);
int pmc_diagnose_privilege(const struct pmc_installed *installed, struct pmc_error *error);
int pmc_diagnose_node(const struct pmc_installed *installed, struct pmc_error *error);

/* Explains a signature that the kernel is known to refuse. */
int pmc_explain_signature(const struct pmc_installed *installed, struct pmc_error *error);

#endif
