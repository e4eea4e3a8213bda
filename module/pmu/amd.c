// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The PMU of AMD's Zen cores: its counters, its registers and the bits that they take.
 * Layouts are from AMD's APM, volume 2, "Performance Monitoring Counters".
 */
#include <linux/bitfield.h>

#include "compat.h"
#include "pmu/vendor.h"

#define PMC_MSR_PREFETCH 0xc0000108
#define PMC_MSR_GLOBAL_STATUS 0xc0000300
#define PMC_MSR_GLOBAL_CTRL 0xc0000301
#define PMC_MSR_STATUS_RESET 0xc0000302
#define PMC_MSR_LEGACY_SELECT 0xc0010000
#define PMC_MSR_LEGACY_COUNTER 0xc0010004
#define PMC_MSR_SELECT 0xc0010200
#define PMC_MSR_COUNTER 0xc0010201

#define FIRST_ZEN_FAMILY 0x17
#define BRANCHES_RETIRED 0xc2
#define PREFETCH_BITS 0x2f

/* Never guest-only or host-only: with the second, nothing counts while SVM is off. */
#define SELECT_EVENT_HIGH GENMASK_ULL(35, 32)
#define MERGE_EVENT (SELECT_EVENT_HIGH | 0xff)

static bool has_leaf(u32 leaf)
{
	return leaf <= cpuid_eax(0x80000000);
}

/*
 * CPUID cannot deny that there are counters, and a hypervisor without any may read them as 0 and
 * drop what is written. So try one that is not in use.
 */
static bool counters_exist(const struct pmc_pmu *pmu)
{
	for (u32 i = 0; pmu->counters & BIT_ULL(i); i++) {
		u32 offset = i * pmu->msrs.stride, counter = pmu->msrs.counter + offset;
		u64 select, before, after;
		bool kept;

		if (rdmsrq_safe(pmu->msrs.select + offset, &select))
			return false;
		if (select & PMC_SELECT_ENABLE)
			continue;
		if (rdmsrq_safe(counter, &before) || wrmsrq_safe(counter, before ^ 1))
			return false;
		kept = !rdmsrq_safe(counter, &after) && after == (before ^ 1);
		wrmsrq_safe(counter, before);
		return kept;
	}
	return pmu->counters;
}

/* perf and the reservation choose their addresses by the kernel's feature flag, so this does too. */
int pmc_amd_identify(struct pmc_pmu *pmu, struct pmc_failure *failure)
{
	bool six = boot_cpu_has(X86_FEATURE_PERFCTR_CORE);

	if (boot_cpu_data.x86 < FIRST_ZEN_FAMILY)
		return pmc_fail(failure, -ENODEV, PMC_REASON_NOT_INTEL);
	*pmu = (struct pmc_pmu){
		.counters = six ? 0x3f : 0xf,
		.select_bits = PMC_SELECT_BASE | SELECT_EVENT_HIGH | PMC_SELECT_PAIRED,
		.merge_event = MERGE_EVENT,
		.msrs.select = six ? PMC_MSR_SELECT : PMC_MSR_LEGACY_SELECT,
		.msrs.counter = six ? PMC_MSR_COUNTER : PMC_MSR_LEGACY_COUNTER,
		.msrs.stride = six ? 2 : 1,
		.core_type = PMC_CORE_TYPE_ZEN,
		.width = 48,
		.trial_event = BRANCHES_RETIRED,
	};
	pmu->reserved_as =
		(struct pmc_reserved_as){ pmu->msrs.select, pmu->msrs.counter, pmu->msrs.stride };
	/* PerfMonV2. Kernels before 5.19 do not know it, so ask the CPU. */
	if (six && has_leaf(0x80000022) && cpuid_eax(0x80000022) & BIT(0)) {
		pmu->counters &= BIT_ULL(FIELD_GET(0xf, cpuid_ebx(0x80000022))) - 1;
		pmu->msrs.global_ctrl = PMC_MSR_GLOBAL_CTRL;
		pmu->msrs.global_status = PMC_MSR_GLOBAL_STATUS;
		pmu->msrs.status_reset = PMC_MSR_STATUS_RESET;
	}
	if (has_leaf(0x80000021) && cpuid_eax(0x80000021) & BIT(13))
		pmu->shared[PMC_PREFETCH] = (struct pmc_shared){ PREFETCH_BITS, PMC_MSR_PREFETCH };
	if (!pmu->counters || (boot_cpu_has(X86_FEATURE_HYPERVISOR) && !counters_exist(pmu)))
		return pmc_fail(failure, -ENODEV, PMC_REASON_NO_PMU);
	return 0;
}
