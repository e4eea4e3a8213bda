// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which Zen core and counters a machine has (AMD's APM vol. 3, CPUID). */
#include "lib/amd/model.h"

#include "lib/common/text.h"

#define LEGACY_COUNTERS 0xf
/* In MSR 0xc0000108: L1's stream, stride and region prefetchers, L2's stream, and up/down. */
#define PREFETCHERS 0x2f

const struct pmc_model pmc_zen_models[] = {
	{ ZEN1, "zen1", "amd64_fam17h_zen1", 0, PMC_ZEN_COUNTERS },
	{ ZEN2, "zen2", "amd64_fam17h_zen2", 0, PMC_ZEN_COUNTERS },
	{ ZEN3, "zen3", "amd64_fam19h_zen3", 0, PMC_ZEN_COUNTERS, 0, PREFETCHERS },
	{ ZEN4, "zen4", "amd64_fam19h_zen4", 2, PMC_ZEN_COUNTERS, 0, PREFETCHERS },
	{ ZEN5, "zen5", "amd64_fam1ah_zen5", 2, PMC_ZEN_COUNTERS, 0, PREFETCHERS },
};

const size_t pmc_zen_model_count = PMC_COUNT_OF(pmc_zen_models);

/* From Linux's bsp_init_amd(). A core's first model is one that the event tables agree on. */
static const struct identity {
	uint64_t core;
	unsigned int family, first, last;
} identities[] = {
	{ ZEN1, 0x17, 0x00, 0x2f }, { ZEN1, 0x17, 0x50, 0x5f }, { ZEN2, 0x17, 0x30, 0x4f },
	{ ZEN2, 0x17, 0x60, 0x7f }, { ZEN2, 0x17, 0x90, 0x91 }, { ZEN2, 0x17, 0xa0, 0xaf },
	{ ZEN3, 0x19, 0x00, 0x0f }, { ZEN3, 0x19, 0x20, 0x5f }, { ZEN4, 0x19, 0x10, 0x1f },
	{ ZEN4, 0x19, 0x60, 0xaf }, { ZEN5, 0x1a, 0x00, 0x2f }, { ZEN5, 0x1a, 0x40, 0x4f },
	{ ZEN5, 0x1a, 0x60, 0x7f }, { ZEN5, 0x1a, 0xd0, 0xd7 }, {}
};

const struct pmc_model *pmc_zen_find(unsigned int family, unsigned int model)
{
	for (const struct identity *row = identities; row->core; row++)
		if (row->family == family && model >= row->first && model <= row->last)
			return &pmc_zen_models[__builtin_ctzll(row->core / ZEN1)];
	return NULL;
}

void pmc_zen_apply(struct pmc_core_type *type, const struct pmc_model *model)
{
	const struct identity *row = identities;

	*type = (struct pmc_core_type){
		.id = PMC_CORE_TYPE_ZEN, .version = 2, .general = PMC_ZEN_COUNTERS, .width = 48
	};
	if (!model)
		return;
	while (row->core != model->core)
		row++;
	type->signature = (struct pmc_signature){ row->family, row->first };
	type->model = model;
	type->table = model->table;
	type->version = model->version;
	type->prefetch_mask = model->prefetch_mask;
	type->prefetch_core_mask = model->prefetch_mask;
}

static struct pmc_cpuid extended(pmc_cpuid_fn *cpuid, uint32_t leaf)
{
	return leaf <= cpuid(0x80000000, 0).eax ? cpuid(leaf, 0) : (struct pmc_cpuid){};
}

void pmc_zen_describe(struct pmc_core_type *type, const struct pmc_machine *machine,
		      pmc_cpuid_fn *cpuid)
{
	struct pmc_cpuid pmu = extended(cpuid, 0x80000022);
	bool six = CPUID_HAS(extended(cpuid, 0x80000001).ecx, 23);

	if (machine->family < PMC_FIRST_ZEN_FAMILY)
		return;
	pmc_zen_apply(type, pmc_zen_find(machine->family, machine->model));
	if (!type->model)
		type->signature = (struct pmc_signature){ machine->family, machine->model,
							  machine->stepping };
	type->version = six && CPUID_HAS(pmu.eax, 0) ? 2 : 0;
	type->general = six ? PMC_ZEN_COUNTERS : LEGACY_COUNTERS;
	/* A hypervisor may offer fewer, and only six have addresses. */
	if (type->version)
		type->general &= (1U << CPUID_BITS(pmu.ebx, 3, 0)) - 1;
	type->prefetch_mask = CPUID_HAS(extended(cpuid, 0x80000021).eax, 13) ? PREFETCHERS : 0;
	type->prefetch_core_mask = type->prefetch_mask;
}
