/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Turns the answers of CPUID into a description, whoever gives them. */
#ifndef PMC_LIB_MACHINE_CPUID_H
#define PMC_LIB_MACHINE_CPUID_H

#include "lib/machine/machine.h"

struct pmc_cpuid {
	uint32_t eax, ebx, ecx, edx;
};

typedef struct pmc_cpuid pmc_cpuid_fn(uint32_t leaf, uint32_t subleaf);

/* Clears @machine and fills in what is the same on every CPU. */
void pmc_cpuid_machine(struct pmc_machine *machine, pmc_cpuid_fn *cpuid);
/* Describes the CPU that answers. */
void pmc_cpuid_core_type(struct pmc_core_type *type, const struct pmc_machine *machine,
			 pmc_cpuid_fn *cpuid);

#endif
