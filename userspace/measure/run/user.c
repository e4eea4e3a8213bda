// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finding a user, and giving root up for that one. */
#include <errno.h>
#include <glib.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "measure/run/user.h"

int pmc_user_find(struct pmc_user *user, const char *name, struct pmc_error *error)
{
	const struct passwd *entry = getpwnam(name);
	guint64 number;

	if (!entry && g_ascii_string_to_unsigned(name, 10, 0, G_MAXUINT32 - 1, &number, NULL))
		entry = getpwuid((uid_t)number);
	if (!entry)
		return pmc_fail(error, -ENOENT, "there is no user '%s'", name);
	if (geteuid() && geteuid() != entry->pw_uid) {
		pmc_error_set(error, "only root can run a command as '%s'", name);
		pmc_error_fix(error, "use sudo, or leave out --user");
		return -EPERM;
	}
	*user = (struct pmc_user){ g_strdup(entry->pw_name), g_strdup(entry->pw_dir), entry->pw_uid,
				   entry->pw_gid };
	while (getgrouplist(user->name, user->gid, user->groups, &user->n_groups) < 0)
		user->groups = g_renew(gid_t, user->groups, user->n_groups);
	return 0;
}

void pmc_user_clear(struct pmc_user *user)
{
	g_free(user->name);
	g_free(user->home);
	g_free(user->groups);
	*user = (struct pmc_user){ 0 };
}

int pmc_user_become(const struct pmc_user *user)
{
	if (!geteuid() &&
	    (setgroups(user->n_groups, user->groups) || setgid(user->gid) || setuid(user->uid)))
		return -1;
	return setenv("HOME", user->home, 1)	     ?:
		       setenv("USER", user->name, 1) ?:
						       setenv("LOGNAME", user->name, 1);
}
