// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Offcore-response events: each generation's codes, and what its filters can match. */
#include "lib/intel/offcore.h"

#include <inttypes.h>

#include "lib/intel/events.h"
#include "lib/intel/model.h"
#include "lib/core/selector.h"
#include "lib/common/text.h"

#define ANY_RESPONSE (1ULL << 16)
#define SUPPLIERS 0x7ffe0000ULL
#define SUPERLINE_HIT (1ULL << 30) /* stands in for a snoop result */
#define SNOOPS (~0ULL << 31)

#define B7_BB { PMC_CODE(0xb7, 0x01), PMC_CODE(0xbb, 0x01) }
#define B7_B7 { PMC_CODE(0xb7, 0x01), PMC_CODE(0xb7, 0x02) }
#define X2A_2B { PMC_CODE(0x2a, 0x01), PMC_CODE(0x2b, 0x01) }

/* The valid bits are those that Linux's arch/x86/events/intel/core.c allows in both slots. */
static const struct generation {
	uint64_t cores;
	uint16_t codes[2];
	uint64_t valid, requests;
} generations[] = {
	{ NEHALEM | WSM_EX, { PMC_CODE(0xb7, 0x01) }, 0xffff, 0xff },
	{ WSM_SP | WSM_DP, B7_BB, 0xffff, 0xff },
	{ SNB | IVB, B7_BB, 0x3f807f8fff, 0xffff },
	{ JKT | IVT | HASWELL | BROADWELL | SKYLAKE, B7_BB, 0x3fffff8fff, 0xffff },
	{ ICELAKE, B7_BB, 0x3fffffbfff, 0xffff },
	{ GOLDEN, X2A_2B, 0x3fffffffff, 0xffff },
	{ LION, X2A_2B, 0xfffffffffff, 0xffff },
	{ NVL_P, { PMC_CODE(0xd6, 0x01) }, 0x40ffffff0000ffff, 0xffff },
	{ SLM, B7_B7, 0x368005ffff, 0xffff },
	{ GOLDMONT, B7_B7, 0x360005ffbf, 0xffff },
	{ TREMONT, B7_B7, 0xff0ffffff9fff, 0xff0000000ffff },
	{ ADL_E, B7_B7, 0x3f03fffffffff, 0x3f0000000ffff },
	{ CRESTMONT_ON, B7_B7, 0xff3ffffffffff, 0xff0000000ffff },
	{ UINT64_MAX },
};

static const struct generation *generation_of(const struct pmc_core_type *type)
{
	const struct generation *generation = generations;

	while (!(generation->cores & pmc_core_bit(type)))
		generation++;
	return generation;
}

unsigned int pmc_offcore_slots(const struct pmc_core_type *type)
{
	const uint16_t *codes = generation_of(type)->codes;

	return !!codes[0] + !!codes[1];
}

uint32_t pmc_offcore_msr(const struct pmc_core_type *type)
{
	return pmc_core_bit(type) & NVL_P ? PMC_OFF_MODULE_MSR : PMC_OFFCORE_MSR(0);
}

uint64_t pmc_offcore_code(const struct pmc_core_type *type, unsigned int slot)
{
	return generation_of(type)->codes[slot];
}

int pmc_offcore_slot_of(const struct pmc_core_type *type, uint64_t config)
{
	const uint16_t *codes = generation_of(type)->codes;

	for (int slot = 0; slot < 2 && codes[slot]; slot++)
		if ((config & PMC_SEL_CODE) == codes[slot])
			return slot;
	return -1;
}

bool pmc_offcore_first_only(const struct pmc_core_type *type, uint64_t filter)
{
	return filter & ~generation_of(type)->valid;
}

const char *pmc_offcore_refusal(const struct pmc_core_type *type, uint64_t filter)
{
	const struct generation *generation = generation_of(type);
	uint64_t response = filter & ~generation->requests;

	if (filter & ~generation->valid)
		return "it sets bits that are reserved in one filter register or both";
	if (!(filter & generation->requests))
		return "it selects no type of request, so it can match nothing";
	if (!response)
		return "it selects no response, so it can match nothing";
	/* SDM vol. 3, "Off-core Response Performance Monitoring": any, or supplier and snoop. */
	if (!(pmc_core_bit(type) & (SNB_TO_BDW | SKYLAKE | ICELAKE)) || response & ANY_RESPONSE)
		return NULL;
	if (pmc_core_bit(type) & (HASWELL | BROADWELL | SKYLAKE) && response & SUPERLINE_HIT)
		return NULL;
	if (!(response & SNOOPS))
		return "it selects a supplier but no snoop result, so it can match nothing";
	if (!(response & SUPPLIERS))
		return "it selects a snoop result but no supplier, so it can match nothing";
	return NULL;
}

static bool within(const struct pmc_core_type *type, uint64_t suppliers, enum pmc_role role)
{
	const struct pmc_builtin *known =
		pmc_builtin_by_role(pmc_intel_catalog, pmc_core_bit(type), role);

	return known && suppliers && !(suppliers & ~known->offcore);
}

void pmc_offcore_describe(const struct pmc_core_type *type, uint64_t filter, char *text,
			  size_t size)
{
	static const char *const kinds[] = { "demand data reads", "demand RFOs", "code reads" };
	uint64_t requests = filter & generation_of(type)->requests, response = filter & ~requests;
	bool no_snoops = pmc_core_bit(type) & (NHM_WSM | NVL_P);
	uint64_t suppliers = no_snoops ? response : response & SUPPLIERS;

	*text = '\0';
	for (size_t i = 0; i < PMC_COUNT_OF(kinds); i++)
		if (requests & 1U << i)
			pmc_text_append(text, size, "%s%s", *text ? " + " : "", kinds[i]);
	if (requests & ~7ULL)
		pmc_text_append(text, size, "%srequest bits %#" PRIx64, *text ? " + " : "",
				requests & ~(uint64_t)7);
	if (response & ANY_RESPONSE) {
		pmc_text_append(text, size, ", any response");
		return;
	}
	pmc_text_append(text, size, ", supplier bits %#" PRIx64, suppliers);
	if (within(type, suppliers, PMC_ROLE_RFO_L3_HIT))
		pmc_text_append(text, size, " (L3 hit)");
	else if (within(type, suppliers, PMC_ROLE_RFO_L3_MISS))
		pmc_text_append(text, size, " (L3 miss)");
	if (!no_snoops)
		pmc_text_append(text, size, ", snoop bits %#" PRIx64, response & ~suppliers);
}

int pmc_offcore_slot_named(const char *name)
{
	if (!*name || pmc_name_equal(name, "OCR") || pmc_name_equal(name, "OFFCORE_RESPONSE") ||
	    pmc_name_equal(name, "OFFCORE_RESPONSE_0"))
		return 0;
	return pmc_name_equal(name, "OFFCORE_RESPONSE_1") ? 1 : -1;
}
