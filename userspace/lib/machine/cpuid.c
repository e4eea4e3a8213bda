// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What CPUID says of a whole machine, whoever made it (SDM vol. 2, CPUID). */
#include "lib/machine/cpuid.h"

#include <cpuid.h>
#include <string.h>

struct pmc_cpuid pmc_cpuid_native(uint32_t leaf, uint32_t subleaf)
{
	struct pmc_cpuid answer;

	__cpuid_count(leaf, subleaf, answer.eax, answer.ebx, answer.ecx, answer.edx);
	return answer;
}

static void read_brand(struct pmc_machine *machine, pmc_cpuid_fn *cpuid)
{
	char *brand = machine->brand;
	size_t length, spaces;

	if (cpuid(0x80000000, 0).eax < 0x80000004)
		return;
	for (uint32_t i = 0; i < 3; i++) {
		struct pmc_cpuid part = cpuid(0x80000002 + i, 0);

		memcpy(brand + i * sizeof(part), &part, sizeof(part));
	}
	for (length = strlen(brand); length && brand[length - 1] == ' '; length--)
		brand[length - 1] = '\0';
	spaces = strspn(brand, " ");
	memmove(brand, brand + spaces, length - spaces + 1);
}

void pmc_cpuid_machine(struct pmc_machine *machine, pmc_cpuid_fn *cpuid)
{
	struct pmc_cpuid top = cpuid(0, 0), version = cpuid(1, 0);

	*machine = (struct pmc_machine){};
	memcpy(machine->vendor, (uint32_t[]){ top.ebx, top.edx, top.ecx }, 12);
	machine->family = CPUID_BITS(version.eax, 11, 8);
	machine->model = CPUID_BITS(version.eax, 7, 4);
	machine->stepping = CPUID_BITS(version.eax, 3, 0);
	if (machine->family >= 6)
		machine->model |= CPUID_BITS(version.eax, 19, 16) << 4;
	if (machine->family == 15)
		machine->family += CPUID_BITS(version.eax, 27, 20);
	read_brand(machine, cpuid);

	machine->hypervisor = CPUID_HAS(version.ecx, 31);
	if (machine->hypervisor) {
		struct pmc_cpuid name = cpuid(0x40000000, 0);

		memcpy(machine->hypervisor_name, (uint32_t[]){ name.ebx, name.ecx, name.edx }, 12);
		machine->emulated = !strcmp(machine->hypervisor_name, "TCGTCGTCGTCG");
	}
	machine->hybrid = pmc_is_intel(machine) && top.eax >= 7 && CPUID_HAS(cpuid(7, 0).edx, 15);
}
