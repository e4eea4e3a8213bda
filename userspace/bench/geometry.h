/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The data caches of one core, and the working sets that stay in each of them. */
#ifndef PMC_BENCH_GEOMETRY_H
#define PMC_BENCH_GEOMETRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/error.h"

#define PMC_LINE 64UL
#define PMC_KIB 1024UL
#define PMC_MIB (1024 * PMC_KIB)

enum pmc_depth {
	PMC_L1,
	PMC_L2,
	PMC_L3,
	PMC_MEMORY,
	PMC_DEPTHS
};

struct pmc_geometry {
	size_t size[PMC_MEMORY]; /* in bytes, by level; 0 for an L3 that this core lacks */
};

/* Adds the cache that one subleaf of CPUID leaf 4 describes. False at the end of the list. */
bool pmc_geometry_add(struct pmc_geometry *geometry, uint32_t eax, uint32_t ebx, uint32_t ecx);
/* -ENODEV unless the patterns can be sized for @geometry. */
int pmc_geometry_check(const struct pmc_geometry *geometry, struct pmc_error *error);
/* Of the CPU that the caller is pinned to. */
int pmc_geometry_read(struct pmc_geometry *geometry, struct pmc_error *error);

enum pmc_depth pmc_last_cache(const struct pmc_geometry *geometry);
/* Bytes that fit the cache at @level and overflow the one before it; 0 if no size does both. */
size_t pmc_working_set(const struct pmc_geometry *geometry, enum pmc_depth level);
const char *pmc_depth_name(enum pmc_depth level);

#define PMC_SIZE_TEXT 24
/* "48 KiB". Returns @text. */
char *pmc_format_size(char text[PMC_SIZE_TEXT], size_t bytes);

#endif
