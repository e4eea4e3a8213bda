// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* How much memory this process's control groups allow it (Linux, admin-guide/cgroup-v2.rst). */
#include <limits.h>
#include <mntent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include <glib.h>

#include "bench/cgroup_limit.h"
#include "lib/common/sysfs.h"

static const struct limit {
	const char *filesystem, *controller, *file;
} limits[] = {
	{ "cgroup2", "", "memory.max" },
	{ "cgroup2", "", "memory.high" }, /* beyond it, the process is throttled and swapped */
	{ "cgroup", "memory", "memory.limit_in_bytes" },
};

/* A line is "ID:CONTROLLER,...:PATH", where version 2 names no controller. */
static bool find_group(char group[PATH_MAX], const char *cgroups, const char *controller)
{
	FILE *file = fopen(cgroups, "re");
	char line[PATH_MAX];
	bool found = false;

	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file)) {
		char *rest = line, *controllers;

		strsep(&rest, ":");
		controllers = strsep(&rest, ":");
		while (rest && controllers && !found)
			found = !strcmp(strsep(&controllers, ","), controller);
		if (found)
			snprintf(group, PATH_MAX, "%s", strsep(&rest, "\n"));
	}
	fclose(file);
	return found;
}

/* In a container the path may lead nowhere, and its own group is then the top of the mount. */
static size_t lowest_above(const char *mount, char *group, const char *file)
{
	size_t lowest = SIZE_MAX;

	for (;;) {
		char path[2 * PATH_MAX], text[32], *parent = strrchr(group, '/');

		snprintf(path, sizeof(path), "%s%s/%s", mount, group, file);
		if (pmc_read_line(path, text, sizeof(text)) && strcmp(text, "max"))
			lowest = MIN(lowest, strtoul(text, NULL, 10));
		if (!parent)
			return lowest;
		*parent = '\0';
	}
}

size_t pmc_cgroup_memory_limit(const char *cgroups, const char *mounts)
{
	FILE *table = setmntent(mounts, "re");
	const struct mntent *mount;
	size_t lowest = SIZE_MAX;

	if (!table)
		return lowest;
	while ((mount = getmntent(table))) {
		for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
			char group[PATH_MAX];
			size_t bytes;

			if (strcmp(mount->mnt_type, limits[i].filesystem) ||
			    !find_group(group, cgroups, limits[i].controller))
				continue;
			bytes = lowest_above(mount->mnt_dir, group, limits[i].file);
			lowest = MIN(lowest, bytes);
		}
	}
	endmntent(table);
	return lowest;
}
