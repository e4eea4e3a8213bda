// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading the one-line files of /sys and /proc. */
#include "lib/common/sysfs.h"

#include <errno.h>
#include <stdio.h>

bool pmc_read_line(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, (int)size, file);

	line[found ? strcspn(line, "\n") : 0] = '\0';
	if (!file)
		return false;
	fclose(file);
	if (!found)
		errno = EIO;
	return found;
}
