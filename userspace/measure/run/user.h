/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The user as whom a command runs. */
#ifndef PMC_MEASURE_RUN_USER_H
#define PMC_MEASURE_RUN_USER_H

#include <sys/types.h>

#include "lib/common/error.h"

struct pmc_user {
	char *name, *home;
	uid_t uid;
	gid_t gid, *groups;
	int n_groups;
};

/* By name or number. -ENOENT if there is none, and -EPERM if we cannot become that user. */
int pmc_user_find(struct pmc_user *user, const char *name, struct pmc_error *error);
void pmc_user_clear(struct pmc_user *user);
/* For good, with the user's groups and HOME. Returns 0, or -1 with errno. */
int pmc_user_become(const struct pmc_user *user);

#endif
