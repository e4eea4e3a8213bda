// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Intel's PMU: its counters, its registers and the bits that they take.
 * Layouts are from the Intel SDM, volume 3, "Architectural Performance Monitoring".
 */
#include <linux/bitfield.h>
#include <linux/string.h>

#include "compat.h"
#include "pmu/vendor.h"

#define PMC_MSR_COUNTER 0xc1
#define PMC_MSR_SELECT 0x186
#define PMC_MSR_PREFETCH 0x1a4
#define PMC_MSR_OFFCORE 0x1a6
#define PMC_MSR_FIXED 0x309
#define PMC_MSR_CAPABILITIES 0x345
#define PMC_MSR_FIXED_CTRL 0x38d
#define PMC_MSR_GLOBAL_STATUS 0x38e
#define PMC_MSR_GLOBAL_CTRL 0x38f
#define PMC_MSR_STATUS_RESET 0x390
#define PMC_MSR_OFF_MODULE 0x3e0
#define PMC_MSR_FRONTEND 0x3f7
#define PMC_MSR_FULL_COUNTER 0x4c1
#define PMC_MSR_V6_COUNTER 0x1900
#define PMC_MSR_V6_SELECT 0x1901
#define PMC_MSR_V6_FIXED 0x1980

#define SELECT_IN_TX BIT_ULL(32)
#define SELECT_IN_TX_CHECKPOINTED BIT_ULL(33)
#define SELECT_EQ BIT_ULL(36)
#define SELECT_UMASK2 GENMASK_ULL(47, 40)

#define CORE_TYPE_P 0x40
#define INSTRUCTIONS_RETIRED 0xc0
#define BRANCHES_RETIRED 0xc4
#define BRANCH_EVENT 5 /* its bit among the architectural events */

/* The highest bit that any core documents as a prefetcher's. */
#define PREFETCH_BITS GENMASK_ULL(8, 0)

/* The event, and the length and width of a bubble (Linux, intel_*_extra_regs). */
#define FRONTEND_BITS (GENMASK_ULL(4, 0) | GENMASK_ULL(22, 8))

/* Linux, intel_pnc_extra_regs. */
#define OFF_MODULE_BITS 0x40ffffff0000ffffULL

/* Before version 6 there are addresses for ten general counters; the fixed control holds 16. */
#define ADDRESSABLE_V2 (GENMASK_ULL(9, 0) | GENMASK_ULL(47, 32))
#define ADDRESSABLE_V6 GENMASK_ULL(47, 0)

struct cpuid_result {
	u32 eax, ebx, ecx, edx;
};

static struct cpuid_result query(u32 leaf, u32 subleaf)
{
	struct cpuid_result result = {};

	/* A leaf past the last one returns the last one's values. */
	if (leaf <= cpuid_eax(0))
		cpuid_count(leaf, subleaf, &result.eax, &result.ebx, &result.ecx, &result.edx);
	return result;
}

static u64 first_bits(unsigned int count)
{
	return BIT_ULL(min(count, 32U)) - 1;
}

/*
 * While E-cores are on, leaf 0xa of Alder and Raptor Lake lists only what both core types have. A
 * P-core has 8 + 4 (Linux, intel_pmu_init()), unless a hypervisor keeps the rest.
 */
static void add_unlisted_counters(struct pmc_pmu *pmu, u64 general, u64 fixed)
{
	static const u8 models[] = { 0x97, 0x9a, 0xb7, 0xba, 0xbf };
	u64 unlisted, value;

	if (boot_cpu_data.x86 != 6 || !memchr(models, boot_cpu_data.x86_model, sizeof(models)) ||
	    pmu->core_type >> 24 != CORE_TYPE_P || general > 0x3f || fixed > 0x7)
		return;
	unlisted = ((general << 2 | 0x3) | (fixed << 1 | 0x1) << PMC_FIRST_FIXED) & ~pmu->counters;
	if (rdmsrq_safe(PMC_MSR_SELECT + fls64(general) + 1, &value) ||
	    rdmsrq_safe(PMC_MSR_FIXED + fls64(fixed), &value))
		pmu->missing = unlisted;
	else
		pmu->counters |= unlisted;
}

static void find_registers(struct pmc_pmu *pmu, unsigned int version)
{
	u64 capabilities;

	pmu->msrs = (struct pmc_msrs){
		.select = PMC_MSR_SELECT,
		.counter = PMC_MSR_COUNTER,
		.fixed = PMC_MSR_FIXED,
		.stride = 1,
		.fixed_ctrl = PMC_MSR_FIXED_CTRL,
		.global_ctrl = PMC_MSR_GLOBAL_CTRL,
		.global_status = PMC_MSR_GLOBAL_STATUS,
		.status_reset = PMC_MSR_STATUS_RESET,
	};
	pmu->reserved_as = (struct pmc_reserved_as){ PMC_MSR_SELECT, PMC_MSR_COUNTER, 1 };
	pmu->shared[PMC_PREFETCH] = (struct pmc_shared){ PREFETCH_BITS, PMC_MSR_PREFETCH };
	pmu->shared[PMC_OFFCORE_0] = (struct pmc_shared){ U64_MAX, PMC_MSR_OFFCORE };
	pmu->shared[PMC_OFFCORE_1] = (struct pmc_shared){ U64_MAX, PMC_MSR_OFFCORE + 1 };
	pmu->shared[PMC_FRONTEND] = (struct pmc_shared){ FRONTEND_BITS, PMC_MSR_FRONTEND };
	if (version >= 6) {
		pmu->msrs.select = PMC_MSR_V6_SELECT;
		pmu->msrs.counter = PMC_MSR_V6_COUNTER;
		pmu->msrs.fixed = PMC_MSR_V6_FIXED;
		pmu->msrs.stride = 4;
		/* Before that version the address may be another register's. */
		pmu->shared[PMC_OFF_MODULE] =
			(struct pmc_shared){ OFF_MODULE_BITS, PMC_MSR_OFF_MODULE };
		/* perf reserves by the new addresses, which the reservation does not know. */
		pmu->perf_ignores_reservation = true;
	} else if (query(1, 0).ecx & BIT(15) && !rdmsrq_safe(PMC_MSR_CAPABILITIES, &capabilities) &&
		   capabilities & BIT(13)) {
		pmu->msrs.counter = PMC_MSR_FULL_COUNTER;
	} else {
		pmu->narrow_writes = true;
	}
}

int pmc_intel_identify(struct pmc_pmu *pmu, struct pmc_failure *failure)
{
	struct cpuid_result basic = query(0xa, 0), features = query(7, 0);
	bool counts_branches = first_bits(basic.eax >> 24) & ~basic.ebx & BIT(BRANCH_EVENT);
	unsigned int version = FIELD_GET(0xff, basic.eax);
	u64 general, fixed;

	*pmu = (struct pmc_pmu){
		.width = FIELD_GET(0xff0000, basic.eax),
		.select_bits = PMC_SELECT_BASE,
		.trial_event = counts_branches ? BRANCHES_RETIRED : INSTRUCTIONS_RETIRED,
	};
	general = first_bits(FIELD_GET(0xff00, basic.eax));
	fixed = first_bits(FIELD_GET(0x1f, basic.edx));
	/* Early Core 2 and Atom list fewer than they have, and perhaps no width for them. */
	if (version >= 5)
		fixed |= basic.ecx;
	else if (!boot_cpu_has(X86_FEATURE_HYPERVISOR))
		fixed |= 0x7;
	if (fixed && FIELD_GET(0x1fe0, basic.edx))
		pmu->width = min_t(u8, pmu->width, FIELD_GET(0x1fe0, basic.edx));
	if (version < 2 || !general || pmu->width < 32 || pmu->width > 64)
		return pmc_fail(failure, -ENODEV, PMC_REASON_NO_PMU);

	if (features.eax >= 1 && query(7, 1).eax & BIT(8)) {
		struct cpuid_result extended = query(0x23, 0), counters = query(0x23, 1);

		if (extended.ebx & BIT(0))
			pmu->select_bits |= SELECT_UMASK2;
		if (extended.ebx & BIT(1))
			pmu->select_bits |= SELECT_EQ;
		if (extended.eax & BIT(1)) {
			general = counters.eax;
			fixed = counters.ebx;
		}
	}
	pmu->counters = (general | fixed << PMC_FIRST_FIXED) &
			(version >= 6 ? ADDRESSABLE_V6 : ADDRESSABLE_V2);

	if (features.ebx & (BIT(4) | BIT(11))) /* HLE, RTM */
		pmu->select_bits |= SELECT_IN_TX | SELECT_IN_TX_CHECKPOINTED;
	pmu->counter_2_bits = SELECT_IN_TX_CHECKPOINTED;
	if (features.edx & BIT(15)) /* hybrid */
		pmu->core_type = query(0x1a, 0).eax;
	add_unlisted_counters(pmu, general, fixed);
	find_registers(pmu, version);
	return 0;
}
/* The least of any hybrid's cores is Lakefield's Tremont. */
u64 pmc_intel_unseen_counters(void)
{
	bool hybrid = query(7, 0).edx & BIT(15);

	return hybrid ? first_bits(4) | first_bits(3) << PMC_FIRST_FIXED : U64_MAX;
}
