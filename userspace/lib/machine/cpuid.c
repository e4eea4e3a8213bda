// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Turns the answers of CPUID into a description (SDM vol. 2, CPUID). */
#include "lib/machine/cpuid.h"

#include <errno.h>
#include <string.h>

#include "lib/intel/model.h"

#define BITS(value, high, low) (((value) >> (low)) & ((1U << ((high) - (low) + 1)) - 1))
#define HAS(value, bit) (((value) >> (bit)) & 1)

/* Past its highest leaf an Intel CPU repeats that leaf's answer. */
static struct pmc_cpuid basic(pmc_cpuid_fn *cpuid, uint32_t highest, uint32_t leaf, uint32_t sub)
{
	return leaf <= highest ? cpuid(leaf, sub) : (struct pmc_cpuid){};
}

static bool is_intel(const struct pmc_machine *machine)
{
	return !strcmp(machine->vendor, "GenuineIntel");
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
	machine->family = BITS(version.eax, 11, 8);
	machine->model = BITS(version.eax, 7, 4);
	machine->stepping = BITS(version.eax, 3, 0);
	if (machine->family >= 6)
		machine->model |= BITS(version.eax, 19, 16) << 4;
	if (machine->family == 15)
		machine->family += BITS(version.eax, 27, 20);
	read_brand(machine, cpuid);

	machine->hypervisor = HAS(version.ecx, 31);
	if (machine->hypervisor) {
		struct pmc_cpuid name = cpuid(0x40000000, 0);

		memcpy(machine->hypervisor_name, (uint32_t[]){ name.ebx, name.ecx, name.edx }, 12);
		machine->emulated = !strcmp(machine->hypervisor_name, "TCGTCGTCGTCG");
	}
	machine->hybrid = is_intel(machine) && HAS(basic(cpuid, top.eax, 7, 0).edx, 15);
}

static uint32_t first_bits(unsigned int count)
{
	return count < 32 ? (1U << count) - 1 : ~0U;
}

static void read_counters(struct pmc_core_type *type, struct pmc_cpuid pmu, bool hypervisor)
{
	type->version = BITS(pmu.eax, 7, 0);
	if (!type->version)
		return;
	type->general = first_bits(BITS(pmu.eax, 15, 8));
	type->width = BITS(pmu.eax, 23, 16);
	type->absent = pmu.ebx | ~first_bits(BITS(pmu.eax, 31, 24));
	if (type->version < 2)
		return;
	type->fixed = first_bits(BITS(pmu.edx, 4, 0)) | (type->version >= 5 ? pmu.ecx : 0);
	type->fixed_width = BITS(pmu.edx, 12, 5) ?: type->width;
	/* Early Core 2 and Atom list fewer than they have (Linux, intel_pmu_init()). */
	if (type->version < 5 && !hypervisor)
		type->fixed |= 0x7;
}

/*
 * While E-cores are on, leaf 0xa of Alder and Raptor Lake lists only what both core types have.
 * With them off it can be complete although the hybrid flag stays (Linux, intel_pmu_init()).
 */
static void add_unlisted_counters(struct pmc_core_type *type)
{
	if (pmc_core_bit(type) != ADL_P || !type->general || type->general > 0x3f ||
	    type->fixed > 0x7)
		return;
	type->general = type->general << 2 | 0x3;
	type->fixed = type->fixed << 1 | 0x1;
}

static void read_extension(struct pmc_core_type *type, pmc_cpuid_fn *cpuid)
{
	struct pmc_cpuid features = cpuid(0x23, 0);

	type->umask2 = HAS(features.ebx, 0);
	type->equal = HAS(features.ebx, 1);
	if (HAS(features.eax, 1)) {
		struct pmc_cpuid counters = cpuid(0x23, 1);

		type->general = counters.eax;
		type->fixed = counters.ebx;
	}
}

void pmc_cpuid_core_type(struct pmc_core_type *type, const struct pmc_machine *machine,
			 pmc_cpuid_fn *cpuid)
{
	uint32_t highest = cpuid(0, 0).eax, id;
	struct pmc_cpuid features;
	bool extended;

	*type = (struct pmc_core_type){};
	if (!is_intel(machine))
		return;
	features = basic(cpuid, highest, 7, 0);
	read_counters(type, basic(cpuid, highest, 0xa, 0), machine->hypervisor);
	extended = type->version && highest >= 0x23 && features.eax >= 1 && HAS(cpuid(7, 1).eax, 8);
	if (extended)
		read_extension(type, cpuid);
	type->tsx = HAS(features.ebx, 4) || HAS(features.ebx, 11);

	/* TSX_FORCE_ABORT without RTM_ALWAYS_ABORT; see Linux commit 400816f60c54. */
	if (HAS(features.edx, 13) && !HAS(features.edx, 11) && HAS(type->general, 3)) {
		type->avoided = 1U << 3;
		type->general &= ~type->avoided;
		type->avoided_why =
			"counter 3 is not used: this CPU's TSX microcode can overwrite it";
	}

	id = basic(cpuid, highest, 0x1a, 0).eax;
	if (machine->hybrid) {
		type->id = id;
		type->name = pmc_model_type_name(machine, id);
	} else if (!id && HAS(type->fixed, 3)) {
		/* With its E-cores off a hybrid may give no type. Only P-cores count slots. */
		id = pmc_model_type_id(machine, "core");
	}
	pmc_model_apply(type, pmc_model_find(machine, id));
	if (machine->hybrid && !extended)
		add_unlisted_counters(type);
}

int pmc_machine_check(const struct pmc_machine *machine, struct pmc_error *error)
{
	const struct pmc_core_type *type = &machine->types[0];

	if (!strcmp(machine->vendor, "AuthenticAMD")) {
		pmc_error_set(
			error,
			"this is an AMD CPU, and pmcctl programs only Intel's counters (on AMD, event 0xd1 counts branches, not loads)");
		pmc_error_fix(
			error,
			"use 'perf stat' here; 'pmcctl report' and 'pmcctl list --cpu MODEL' work on any machine");
	} else if (!is_intel(machine)) {
		pmc_error_set(error, "this CPU is a %s, and pmcctl programs only Intel's counters",
			      machine->vendor);
		pmc_error_fix(error, "use 'perf stat' here");
	} else if (machine->hypervisor && (!type->version || !type->general)) {
		pmc_error_set(
			error,
			"this virtual machine has no PMU: its hypervisor offers no performance counters");
		pmc_error_fix(
			error,
			"turn on its virtual PMU (KVM: -cpu host,pmu=on) or use bare metal; 'pmcctl report' and 'pmcctl list' work without one");
	} else if (type->version < 2 || !type->general) {
		pmc_error_set(error, "this CPU has no PMU of version 2 or later (CPUID says %u)",
			      type->version);
		pmc_error_fix(
			error,
			"measure on another machine; 'pmcctl report' and 'pmcctl list' work without one");
	} else {
		return 0;
	}
	return -ENODEV;
}
