// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The data caches of one core, and the working sets that stay in each of them. */
#include <cpuid.h>
#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

#include "bench/geometry.h"
#include "lib/intel/model.h"

#define CACHE_LEAF 4
#define MAX_SUBLEAVES 16
/* Several times the largest cache that has been built; a hypervisor can claim anything. */
#define MAX_CACHE (4096 * PMC_MIB)

enum cache_type {
	CACHE_END,
	CACHE_DATA,
	CACHE_CODE,
	CACHE_UNIFIED
};

/* Intel SDM vol. 2A, CPUID, "Deterministic Cache Parameters Leaf". */
bool pmc_geometry_add(struct pmc_geometry *geometry, uint32_t eax, uint32_t ebx, uint32_t ecx)
{
	unsigned int type = eax & 0x1f, level = eax >> 5 & 7;
	size_t line = (ebx & 0xfff) + 1, partitions = (ebx >> 12 & 0x3ff) + 1;
	size_t ways = (ebx >> 22) + 1, sets = (size_t)ecx + 1;

	if (type == CACHE_END)
		return false;
	if (type != CACHE_CODE && level >= 1 && level <= 3 && line == PMC_LINE)
		geometry->size[level - 1] = line * partitions * ways * sets;
	return true;
}

/*
 * Lion and Cougar Cove list 48 KiB and have 192 KiB behind it (InstLatx64's dumps), and L1_HIT
 * counts both. Coyote Cove has the events of both levels, so it is taken to be the same.
 */
void pmc_geometry_complete(struct pmc_geometry *geometry, const struct pmc_core_type *type)
{
	if (pmc_core_bit(type) & (LION | NVL_P))
		geometry->unlisted_l1 = 4 * geometry->size[PMC_L1];
}

int pmc_geometry_check(const struct pmc_geometry *geometry, struct pmc_error *error)
{
	const size_t *size = geometry->size;

	if (size[PMC_L1] >= 8 * PMC_KIB && size[PMC_L2] > size[PMC_L1] &&
	    MAX(size[PMC_L2], size[PMC_L3]) <= MAX_CACHE)
		return 0;
	pmc_error_set(error, "CPUID leaf 4 describes no plausible L1 and L2 with 64-byte lines");
	pmc_error_fix(error, "in a virtual machine, pass the host's cache description through");
	return -ENODEV;
}

int pmc_geometry_read(struct pmc_geometry *geometry, const struct pmc_core_type *type,
		      struct pmc_error *error)
{
	unsigned int eax, ebx, ecx, edx;

	*geometry = (struct pmc_geometry){ 0 };
	for (unsigned int i = 0; i < MAX_SUBLEAVES; i++)
		if (!__get_cpuid_count(CACHE_LEAF, i, &eax, &ebx, &ecx, &edx) ||
		    !pmc_geometry_add(geometry, eax, ebx, ecx))
			break;
	pmc_geometry_complete(geometry, type);
	return pmc_geometry_check(geometry, error);
}

size_t pmc_capacity(const struct pmc_geometry *geometry, enum pmc_depth level)
{
	return geometry->size[level] + (level == PMC_L1 ? geometry->unlisted_l1 : 0);
}

enum pmc_depth pmc_last_cache(const struct pmc_geometry *geometry)
{
	return geometry->size[PMC_L3] ? PMC_L3 : PMC_L2;
}

/*
 * No set takes more than half of its cache, which leaves room for a sibling thread and for pages
 * that collide in a physically indexed cache. Each is at least twice the cache before it, because
 * replacement that is not LRU can keep as much of a cyclic pattern as that cache holds.
 */
size_t pmc_working_set(const struct pmc_geometry *geometry, enum pmc_depth level)
{
	const size_t *size = geometry->size;
	size_t bytes;

	switch (level) {
	case PMC_L1:
		return size[PMC_L1] / 8;
	case PMC_L2:
		bytes = MAX(3 * pmc_capacity(geometry, PMC_L1), size[PMC_L2] / 4);
		break;
	case PMC_L3:
		/* Sized from L2, since a core has only a share of a server's huge L3. */
		bytes = 4 * size[PMC_L2];
		break;
	default:
		return 0;
	}
	bytes = MIN(bytes, size[level] / 2);
	return bytes >= 2 * pmc_capacity(geometry, level - 1) ? bytes : 0;
}

const char *pmc_depth_name(enum pmc_depth level)
{
	static const char *const names[PMC_DEPTHS] = { "L1", "L2", "L3", "memory" };

	return names[level];
}

char *pmc_format_size(char text[PMC_SIZE_TEXT], size_t bytes)
{
	if (bytes % PMC_MIB)
		snprintf(text, PMC_SIZE_TEXT, "%zu KiB", bytes / PMC_KIB);
	else
		snprintf(text, PMC_SIZE_TEXT, "%zu MiB", bytes / PMC_MIB);
	return text;
}
