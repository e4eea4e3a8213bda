// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The data caches of one core, and the working sets that stay in each of them. */
#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

#include "bench/geometry.h"
#include "lib/intel/model.h"

#define INTEL_CACHE_LEAF 4
#define AMD_CACHE_LEAF 0x8000001d
#define EXTENDED_LEAVES 0x80000000
#define AMD_FEATURE_LEAF 0x80000001
#define TOPOLOGY_EXTENSIONS 22 /* in its ECX */
#define MAX_SUBLEAVES 16
/* Several times the largest cache that has been built; a hypervisor can claim anything. */
#define MAX_CACHE (4096 * PMC_MIB)

enum cache_type {
	CACHE_END,
	CACHE_DATA,
	CACHE_CODE,
	CACHE_UNIFIED
};

/* Intel SDM vol. 2A, CPUID, "Deterministic Cache Parameters Leaf". AMD's is laid out alike. */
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

static int check_leaf(const struct pmc_geometry *geometry, uint32_t leaf, struct pmc_error *error)
{
	const size_t *size = geometry->size;

	if (size[PMC_L1] >= 8 * PMC_KIB && size[PMC_L2] > size[PMC_L1] &&
	    MAX(size[PMC_L2], size[PMC_L3]) <= MAX_CACHE)
		return 0;
	pmc_error_set(error, "CPUID leaf %s describes no plausible L1 and L2 with 64-byte lines",
		      leaf == AMD_CACHE_LEAF ? "0x8000001d" : "4");
	pmc_error_fix(error, "in a virtual machine, pass the host's cache description through");
	return -ENODEV;
}

int pmc_geometry_describe(struct pmc_geometry *geometry, const struct pmc_core_type *type,
			  pmc_cpuid_fn *cpuid, struct pmc_error *error)
{
	uint32_t leaf = pmc_is_zen(type) ? AMD_CACHE_LEAF : INTEL_CACHE_LEAF;
	bool listed = leaf <= cpuid(leaf & EXTENDED_LEAVES, 0).eax;

	*geometry = (struct pmc_geometry){ 0 };
	/* AMD's older leaves give the L3 of the whole chip, of which a core has only a part. */
	if (pmc_is_zen(type) && !CPUID_HAS(cpuid(AMD_FEATURE_LEAF, 0).ecx, TOPOLOGY_EXTENSIONS)) {
		pmc_error_set(error, "CPUID lacks leaf %#x, which describes the caches", leaf);
		pmc_error_fix(error, "in QEMU, use -cpu host,topoext=on,host-cache-info=on");
		return -ENODEV;
	}
	for (unsigned int i = 0; listed && i < MAX_SUBLEAVES; i++) {
		struct pmc_cpuid cache = cpuid(leaf, i);

		listed = pmc_geometry_add(geometry, cache.eax, cache.ebx, cache.ecx);
	}
	pmc_geometry_complete(geometry, type);
	return check_leaf(geometry, leaf, error);
}

int pmc_geometry_read(struct pmc_geometry *geometry, const struct pmc_core_type *type,
		      struct pmc_error *error)
{
	return pmc_geometry_describe(geometry, type, pmc_cpuid_native, error);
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
		/*
		 * Sized from L2, since a core has only a share of a server's huge L3, and AMD's holds
		 * only what L2 has evicted.
		 */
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
