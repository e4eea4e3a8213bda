/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading the one-line files of /sys and /proc. */
#ifndef PMC_LIB_COMMON_SYSFS_H
#define PMC_LIB_COMMON_SYSFS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* The first line, without its newline. On failure @line is empty, and errno says why. */
bool pmc_read_line(const char *path, char *line, size_t size);

static inline bool pmc_file_says(const char *path, const char *text)
{
	char line[16];

	return pmc_read_line(path, line, sizeof(line)) && !strcmp(line, text);
}

#endif
