// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which Intel cores and counters a machine has (SDM vol. 2, CPUID). */
#include "lib/intel/identify.h"

#include "lib/intel/model.h"

/* Past its highest leaf an Intel CPU repeats that leaf's answer. */
static struct pmc_cpuid basic(pmc_cpuid_fn *cpuid, uint32_t highest, uint32_t leaf, uint32_t sub)
{
	return leaf <= highest ? cpuid(leaf, sub) : (struct pmc_cpuid){};
}

static uint32_t first_bits(unsigned int count)
{
	return count < 32 ? (1U << count) - 1 : ~0U;
}

static void read_counters(struct pmc_core_type *type, struct pmc_cpuid pmu, bool hypervisor)
{
	type->version = CPUID_BITS(pmu.eax, 7, 0);
	if (!type->version)
		return;
	type->general = first_bits(CPUID_BITS(pmu.eax, 15, 8));
	type->width = CPUID_BITS(pmu.eax, 23, 16);
	type->absent = pmu.ebx | ~first_bits(CPUID_BITS(pmu.eax, 31, 24));
	if (type->version < 2)
		return;
	type->fixed = first_bits(CPUID_BITS(pmu.edx, 4, 0)) | (type->version >= 5 ? pmu.ecx : 0);
	type->fixed_width = CPUID_BITS(pmu.edx, 12, 5) ?: type->width;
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

	type->umask2 = CPUID_HAS(features.ebx, 0);
	type->equal = CPUID_HAS(features.ebx, 1);
	if (CPUID_HAS(features.eax, 1)) {
		struct pmc_cpuid counters = cpuid(0x23, 1);

		type->general = counters.eax;
		type->fixed = counters.ebx;
	}
}

static void describe(struct pmc_core_type *type, const struct pmc_machine *machine,
		     pmc_cpuid_fn *cpuid)
{
	uint32_t highest = cpuid(0, 0).eax, id;
	struct pmc_cpuid features;
	bool extended;

	*type = (struct pmc_core_type){};
	features = basic(cpuid, highest, 7, 0);
	read_counters(type, basic(cpuid, highest, 0xa, 0), machine->hypervisor);
	extended = type->version && highest >= 0x23 && features.eax >= 1 &&
		   CPUID_HAS(cpuid(7, 1).eax, 8);
	if (extended)
		read_extension(type, cpuid);
	type->tsx = CPUID_HAS(features.ebx, 4) || CPUID_HAS(features.ebx, 11);

	/* TSX_FORCE_ABORT without RTM_ALWAYS_ABORT; see Linux commit 400816f60c54. */
	if (CPUID_HAS(features.edx, 13) && !CPUID_HAS(features.edx, 11) &&
	    CPUID_HAS(type->general, 3)) {
		type->avoided = 1U << 3;
		type->general &= ~type->avoided;
		type->avoided_why =
			"counter 3 is not used: this CPU's TSX microcode can overwrite it";
	}

	id = basic(cpuid, highest, 0x1a, 0).eax;
	if (machine->hybrid) {
		type->id = id;
		type->name = pmc_model_type_name(machine, id);
	} else if (!id && CPUID_HAS(type->fixed, 3)) {
		/* With its E-cores off a hybrid may give no type. Only P-cores count slots. */
		id = pmc_model_type_id(machine, "core");
	}
	pmc_model_apply(type, pmc_model_find(machine, id));
	if (!type->model)
		type->signature =
			(struct pmc_signature){ machine->family, machine->model, machine->stepping,
						id ? pmc_model_type_name(machine, id) : NULL };
	if (machine->hybrid && !extended)
		add_unlisted_counters(type);
}

/* Leaf 0xa holds what all the core types of a hybrid have in common. */
static struct pmc_cpuid common_cpuid(uint32_t leaf, uint32_t subleaf)
{
	return leaf == 0x23 ? (struct pmc_cpuid){} : pmc_cpuid_native(leaf, subleaf);
}

static bool describe_by_name(struct pmc_core_type *type, const struct pmc_machine *machine,
			     const char *name)
{
	uint32_t id = pmc_model_type_id(machine, name);

	if (!id)
		return false;
	describe(type, machine, common_cpuid);
	pmc_model_apply(type, pmc_model_find(machine, id));
	type->id = id;
	type->name = name;
	return true;
}

const struct pmc_vendor pmc_intel = {
	.type_names = { "core", "atom", "lowpower" },
	.describe = describe,
	.describe_by_name = describe_by_name,
};
