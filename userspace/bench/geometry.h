/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The data caches of one core, and the working sets that stay in each of them. */
#ifndef PMC_BENCH_GEOMETRY_H
#define PMC_BENCH_GEOMETRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/machine/cpuid.h"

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
	size_t size[PMC_MEMORY]; /* in bytes, by level, from CPUID; 0 for an L3 that it lacks */
	size_t unlisted_l1; /* an outer level of L1 that CPUID leaves out */
};

static inline bool pmc_is_guest(const struct pmc_machine *machine)
{
	return machine->hypervisor && !machine->emulated;
}

/* QEMU's "host" CPU describes a 4 MiB L2 and a 16 MiB L3, whatever the host has. */
#define PMC_GUEST_CACHES \
	"A hypervisor can make the cache sizes up. QEMU gives the real ones only with -cpu host,host-cache-info=on."

/* Adds the cache that a subleaf of leaf 4 or 0x8000001d describes. False at the end of the list. */
bool pmc_geometry_add(struct pmc_geometry *geometry, uint32_t eax, uint32_t ebx, uint32_t ecx);
/* Adds what CPUID does not say of a core of @type. */
void pmc_geometry_complete(struct pmc_geometry *geometry, const struct pmc_core_type *type);
/* Of the CPU that answers, which is of @type. -ENODEV unless the patterns can be sized for it. */
int pmc_geometry_describe(struct pmc_geometry *geometry, const struct pmc_core_type *type,
			  pmc_cpuid_fn *cpuid, struct pmc_error *error);
/* Of the one that the caller is pinned to: on AMD, L3 is that of its own core complex. */
int pmc_geometry_read(struct pmc_geometry *geometry, const struct pmc_core_type *type,
		      struct pmc_error *error);

/* All that the events count as @level, which a set must exceed to overflow it. */
size_t pmc_capacity(const struct pmc_geometry *geometry, enum pmc_depth level);
enum pmc_depth pmc_last_cache(const struct pmc_geometry *geometry);
/* Bytes that fit the cache at @level and overflow the one before it; 0 if no size does both. */
size_t pmc_working_set(const struct pmc_geometry *geometry, enum pmc_depth level);
const char *pmc_depth_name(enum pmc_depth level);

#define PMC_SIZE_TEXT 24
/* "48 KiB". Returns @text. */
char *pmc_format_size(char text[PMC_SIZE_TEXT], size_t bytes);

#endif
