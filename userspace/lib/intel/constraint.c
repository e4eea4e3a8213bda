// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Which counters can count a code. Rows go by code, not name, so that they hold for raw codes too.
 * They join the Counter, CounterHTOff, MSRIndex and TakenAlone fields of github.com/intel/perfmon
 * with the ranges in Linux's arch/x86/events/intel/core.c; where those differ, the stricter wins.
 */
#include "lib/intel/constraint.h"

#include "lib/intel/model.h"
#include "lib/intel/offcore.h"
#include "lib/core/selector.h"
#include "lib/common/text.h"

enum when {
	ALWAYS,
	WITH_CMASK,
	WITHOUT_CMASK,
	SHARES_UMASK_BIT
};

struct codes {
	unsigned char first, last;
	short umask; /* -1 for any */
	enum when when;
};

#define EVENTS(first, last) { first, last, -1 }
#define EVENT(event) { event, event, -1 }
#define UMASK(event, umask) { event, event, umask }
#define UMASK_IF(event, umask, when) { event, event, umask, when }

#define LION_ON (LION | NVL_P)

/* Every row that matches applies. */
static const struct {
	uint64_t cores;
	struct codes codes;
	uint32_t counters;
} constraints[] = {
	{ NEHALEM, EVENTS(0x40, 0x43), 0x3 },
	{ NEHALEM, EVENT(0x48), 0x3 },
	{ NEHALEM, EVENT(0x53), 0x3 },
	{ NHM_WSM, EVENT(0x4c), 0x3 },
	{ NHM_WSM, EVENT(0x4e), 0x3 },
	{ NHM_WSM, EVENTS(0x51, 0x52), 0x3 },
	{ NHM_WSM, EVENT(0x63), 0x3 },
	{ NEHALEM | WSM_EX, EVENT(0xb7), 0x4 },
	{ WESTMERE, EVENT(0x60), 0x1 },
	{ WESTMERE, EVENT(0xb3), 0x1 },

	{ SNB_TO_BDW, UMASK_IF(0x0e, 0x01, WITH_CMASK), 0xf },
	{ SNB_TO_BDW, UMASK(0x3c, 0x02), 0xf },
	{ SNB_TO_BDW, UMASK(0x48, 0x01), 0x4 },
	{ SANDY | IVY, EVENT(0x48), 0x4 },
	{ SNB_TO_BDW, UMASK(0x79, 0x02), 0xf },
	{ SNB_TO_BDW, EVENT(0x9c), 0xf },
	{ BROADWELL, EVENT(0xa0), 0xf },
	{ SNB_TO_BDW, UMASK(0xa3, 0x02), 0xf },
	{ SNB_TO_BDW, UMASK(0xa3, 0x04), 0xf },
	{ SNB_TO_BDW, UMASK(0xa3, 0x05), 0xf },
	{ SNB_TO_BDW, UMASK(0xa3, 0x06), 0xf },
	{ SANDY, UMASK(0xa3, 0x02), 0x4 },
	{ SANDY, UMASK(0xa3, 0x06), 0x4 },
	{ SNB_TO_BDW, UMASK(0xa3, 0x08), 0x4 },
	{ SNB_TO_BDW, UMASK(0xa3, 0x0c), 0x4 },
	{ BROADWELL, UMASK_IF(0xa3, 0x08, SHARES_UMASK_BIT), 0x4 },
	{ IVY | HASWELL | BROADWELL, UMASK_IF(0xb1, 0x01, WITH_CMASK), 0xf },
	{ SNB_TO_BDW | SKYLAKE, EVENT(0xb7), 0xf },
	{ SNB_TO_BDW | SKYLAKE, EVENT(0xbb), 0xf },
	{ HASWELL | BROADWELL, EVENT(0xbc), 0xf },
	{ SNB_TO_BDW, UMASK(0xc0, 0x01), 0x2 },
	{ SNB_TO_BDW, UMASK_IF(0xc2, 0x01, WITH_CMASK), 0xf },
	{ SNB_TO_BDW | SKYLAKE, UMASK(0xc4, 0x04), 0xf },
	{ SNB_TO_BDW | SKYLAKE, UMASK(0xc5, 0x04), 0xf },
	{ BROADWELL, EVENT(0xc7), 0xf },
	{ HASWELL | BROADWELL, EVENT(0xc9), 0xf },
	{ SNB_TO_BDW, UMASK(0xca, 0x1e), 0xf },
	{ SNB_TO_BDW, EVENT(0xcd), 0x8 },

	/* These are confined on every recent P-core, so an unknown core gets the same care. */
	{ SNB_TO_BDW | SKYLAKE_ON | UNKNOWN_CORE, EVENTS(0xd0, 0xd4), 0xf },
	{ ICELAKE | GOLDEN_ON | UNKNOWN_CORE, EVENTS(0xd5, 0xdf), 0xf },
	{ ICELAKE | GOLDEN_ON | UNKNOWN_CORE, EVENT(0x20), 0xf },

	{ SKYLAKE, UMASK(0xa3, 0x14), 0xf },
	{ SKYLAKE, UMASK_IF(0xc0, 0x01, WITHOUT_CMASK), 0x2 },
	{ SKYLAKE, UMASK_IF(0xc0, 0x01, WITH_CMASK), 0xd },
	{ SKYLAKE, EVENT(0xc6), 0xf },
	{ SKYLAKE, EVENT(0xcd), 0xf },

	{ ICELAKE, EVENTS(0x03, 0x0a), 0xf },
	{ ICELAKE, EVENTS(0x1f, 0x28), 0xf },
	{ ICELAKE, EVENT(0x32), 0xf },
	{ ICELAKE, EVENTS(0x48, 0x56), 0xf },
	{ ICELAKE, EVENTS(0x60, 0x8b), 0xf },
	{ ICELAKE, UMASK(0xa3, 0x00), 0xf },
	{ ICELAKE, UMASK_IF(0xa3, 0xeb, SHARES_UMASK_BIT), 0xf },
	{ ICELAKE, EVENTS(0xa8, 0xb0), 0xf },
	{ ICELAKE, EVENTS(0xb7, 0xbd), 0xf },
	{ ICELAKE, EVENTS(0xe0, 0xe6), 0xf },
	{ ICELAKE, EVENTS(0xef, 0xf4), 0xf },

	{ GOLDEN, EVENTS(0x01, 0x2d), 0xf },
	{ GOLDEN, EVENTS(0x2f, 0x3b), 0xf },
	{ GOLDEN, EVENTS(0x3d, 0x8f), 0xf },
	{ GOLDEN, UMASK(0xa3, 0x01), 0xf },
	{ GOLDEN, UMASK(0xa3, 0x02), 0xf },
	{ GOLDEN, UMASK(0xa3, 0x05), 0xf },
	{ GOLDEN, UMASK(0xa3, 0x06), 0xf },
	{ GOLDEN, UMASK(0xa3, 0x08), 0xf },
	{ GOLDEN, UMASK(0xa3, 0x0c), 0xf },
	{ GOLDEN | NVL_P, EVENT(0xce), 0x1 },
	{ GOLDEN_ON, UMASK(0xa4, 0x04), 0x1 },
	{ GOLDEN_ON, UMASK(0xa4, 0x08), 0x1 },

	{ LION, EVENT(0x48), 0x4 },
	{ LION, EVENT(0x75), 0x4 },
	{ LION, UMASK(0xa3, 0x08), 0x4 },
	{ LION, UMASK(0xa3, 0x0c), 0x4 },
	{ LION_ON, UMASK(0xa4, 0x10), 0x8 },
	{ LION_ON, UMASK(0xb1, 0x01), 0x8 },
	{ NVL_P, UMASK(0x46, 0x04), 0xf },
	{ NVL_P, UMASK(0x46, 0x08), 0xf },
	{ NVL_P, UMASK(0x47, 0x08), 0xf },
	{ NVL_P, EVENT(0x48), 0xf },
	{ NVL_P, EVENT(0x75), 0xf },
	{ NVL_P, UMASK(0x76, 0x01), 0xf },
	{ NVL_P, EVENT(0x79), 0xf },
	{ NVL_P, UMASK_IF(0xb2, 0x03, SHARES_UMASK_BIT), 0xf },

	{ NVL_E, UMASK(0x75, 0x01), 0x1 },
	{ NVL_E, UMASK(0x75, 0x02), 0x2 },
	{ NVL_E, UMASK(0xd3, 0x21), 0x1 },
	{ NVL_E, UMASK(0xd3, 0x22), 0x1 },
};

#define LATENCY_MSR 0x3f6
#define LATENCY "needs PEBS sampling and the load-latency register (MSR 0x3f6)"
#define SNOOP "needs the snoop-response filter registers"
#define OFF_MODULE "needs an off-module response filter, which only event 0xd6:0x01 of P-cores gets"
#define SAMPLING "needs PEBS sampling"

static const struct {
	uint64_t cores;
	struct codes codes;
	const char *why;
} refusals[] = {
	{ NHM_WSM, UMASK(0x0b, 0x10), LATENCY },
	{ SNB_TO_BDW | SKYLAKE_ON, UMASK(0xcd, 0x01), LATENCY },
	{ SNB_TO_BDW | SKYLAKE_ON, EVENT(0xcd), SAMPLING },
	{ ADL_E | CRESTMONT_ON | NVL_E, UMASK(0xd0, 0x05), LATENCY },
	{ ADL_E | CRESTMONT_ON, UMASK(0xd0, 0x06), SAMPLING },
	{ CRESTMONT_ON | NVL_E, UMASK(0x27, 0x01), SNOOP },
	{ CRESTMONT_ON | NVL_E, UMASK(0x27, 0x02), SNOOP },
	{ NVL_P, EVENT(0xd6), OFF_MODULE },
	{ NVL_P, EVENT(0x2a), OFF_MODULE },
	{ NVL_P, EVENT(0x4f), OFF_MODULE },
	{ NVL_E, EVENT(0xb7), OFF_MODULE },
	{ NVL_E, EVENT(0xd4), OFF_MODULE },
	{ SANDY, UMASK(0xc0, 0x01), "needs every other counter to be idle" },
};

static const struct {
	uint64_t cores;
	struct codes codes;
} front_end[] = {
	{ SKYLAKE_ON, EVENT(0xc6) },
	{ GOLDEN_ON, UMASK(0xad, 0x40) },
	{ GOLDEN_ON, UMASK(0xc2, 0x04) },
};

/* In the order of the bits of CPUID 0xa EBX. */
static const uint64_t architectural[] = {
	PMC_CODE(0x3c, 0x00), PMC_CODE(0xc0, 0x00), PMC_CODE(0x3c, 0x01), PMC_CODE(0x2e, 0x4f),
	PMC_CODE(0x2e, 0x41), PMC_CODE(0xc4, 0x00), PMC_CODE(0xc5, 0x00),
};

static bool matches(const struct codes *codes, uint64_t config)
{
	unsigned int event = config & PMC_SEL_EVENT;
	int umask = (int)((config & PMC_SEL_UMASK) >> 8);

	if (event < codes->first || event > codes->last)
		return false;
	if (codes->when == SHARES_UMASK_BIT)
		return umask & codes->umask;
	if (codes->umask >= 0 && umask != codes->umask)
		return false;
	return codes->when == ALWAYS || (codes->when == WITH_CMASK) == !!(config & PMC_SEL_CMASK);
}

uint32_t pmc_constraint_counters(const struct pmc_core_type *type, uint64_t config, bool kernel)
{
	uint64_t core = pmc_core_bit(type);
	uint32_t counters = type->general;

	if (!(config & PMC_SEL_EVENT) || (config & PMC_SEL_UMASK2 && !type->umask2))
		return 0;
	for (size_t i = 0; i < PMC_COUNT_OF(architectural); i++)
		if ((config & PMC_SEL_CODE) == architectural[i] && type->absent & 1U << i)
			return 0;
	for (size_t i = 0; i < PMC_COUNT_OF(constraints); i++)
		if (constraints[i].cores & core && matches(&constraints[i].codes, config))
			counters &= constraints[i].counters;
	if (config & PMC_SEL_IN_TX_CP)
		counters &= 0x4;
	return counters & pmc_constraint_rings(type, kernel);
}

uint32_t pmc_constraint_rings(const struct pmc_core_type *type, bool kernel)
{
	/* Broadwell's counters 4 to 7 stay at zero unless ring 0 counts. */
	return pmc_core_bit(type) & BROADWELL && !kernel ? 0xf : UINT32_MAX;
}

const char *pmc_constraint_rings_why(const struct pmc_core_type *type)
{
	if (!(type->general & ~pmc_constraint_rings(type, false)))
		return NULL;
	return ":u events stay off counters 4 to 7, which on Broadwell count only with kernel mode";
}

const char *pmc_constraint_refusal(const struct pmc_core_type *type, uint64_t config)
{
	if (pmc_offcore_slot_of(type, config) >= 0)
		return NULL;
	for (size_t i = 0; i < PMC_COUNT_OF(refusals); i++)
		if (refusals[i].cores & pmc_core_bit(type) && matches(&refusals[i].codes, config))
			return refusals[i].why;
	return NULL;
}

const char *pmc_constraint_listed_refusal(const struct pmc_core_type *type,
					  const struct pmc_vendor_event *listed)
{
	if (listed->flags & PMC_EVENT_SAMPLED)
		return SAMPLING;
	if (!listed->msr || listed->msr == pmc_offcore_msr(type) || listed->msr == PMC_FRONTEND_MSR)
		return NULL;
	return listed->msr == LATENCY_MSR ? LATENCY : "needs an extra MSR";
}

bool pmc_constraint_frontend(const struct pmc_core_type *type, uint64_t config)
{
	for (size_t i = 0; i < PMC_COUNT_OF(front_end); i++)
		if (front_end[i].cores & pmc_core_bit(type) && matches(&front_end[i].codes, config))
			return true;
	return false;
}

uint64_t pmc_constraint_general_code(const struct pmc_core_type *type, int fixed)
{
	if (fixed == 0)
		return PMC_CODE(0xc0, 0x00);
	if (fixed == 1)
		return PMC_CODE(0x3c, 0x00);
	/* On older cores this code ticks with the bus or the crystal, far slower than the TSC. */
	if (fixed == 2 && pmc_core_bit(type) & (GOLDEN_ON | ADL_E | CRESTMONT_ON | NVL_E))
		return PMC_CODE(0x3c, 0x01);
	if (fixed == 3 && pmc_core_bit(type) & (ICELAKE | GOLDEN_ON))
		return PMC_CODE(0xa4, 0x01);
	return 0;
}
