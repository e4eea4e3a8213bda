/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* CPUID, and what it says of a whole machine. */
#ifndef PMC_LIB_MACHINE_CPUID_H
#define PMC_LIB_MACHINE_CPUID_H

#include <string.h>

#include "lib/machine/machine.h"

#define CPUID_BITS(value, high, low) (((value) >> (low)) & ((1U << ((high) - (low) + 1)) - 1))
#define CPUID_HAS(value, bit) (((value) >> (bit)) & 1)

struct pmc_cpuid {
	uint32_t eax, ebx, ecx, edx;
};

typedef struct pmc_cpuid pmc_cpuid_fn(uint32_t leaf, uint32_t subleaf);

/* Asks the CPU that this thread is on. */
struct pmc_cpuid pmc_cpuid_native(uint32_t leaf, uint32_t subleaf);
/* Clears @machine and fills in what is the same on every CPU. */
void pmc_cpuid_machine(struct pmc_machine *machine, pmc_cpuid_fn *cpuid);

static inline bool pmc_is_intel(const struct pmc_machine *machine)
{
	return !strcmp(machine->vendor, "GenuineIntel");
}

static inline bool pmc_is_amd(const struct pmc_machine *machine)
{
	return !strcmp(machine->vendor, "AuthenticAMD");
}

#endif
