// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Intel's registers (SDM volume 3, "Performance Monitoring"). */
#include <stddef.h>

#include "vpmu.h"

#define MSR_PMC 0xc1
#define MSR_TSX_FORCE_ABORT 0x10f
#define MSR_SELECT 0x186
#define MSR_PREFETCH 0x1a4
#define MSR_OFFCORE 0x1a6
#define MSR_FRONTEND 0x3f7
#define MSR_FIXED 0x309
#define MSR_METRICS 0x329
#define MSR_CAPABILITIES 0x345
#define MSR_FIXED_CTRL 0x38d
#define MSR_STATUS 0x38e
#define MSR_GLOBAL_CTRL 0x38f
#define MSR_STATUS_CLEAR 0x390
#define MSR_FULL_WIDTH_PMC 0x4c1
#define MSR_V6_GENERAL 0x1900
#define MSR_V6_FIXED 0x1980

#define SELECT_ANY_THREAD BIT(21)
#define SELECT_V6_BITS (BIT(36) | 0xffULL << 40)
#define FULL_WIDTH_WRITES BIT(13)
#define METRICS_AVAILABLE BIT(15)
#define RDPMC_METRICS BIT(29)
#define RDPMC_FIXED BIT(30)
#define EVENT_CYCLES 0x3c
#define NEWER_PREFETCHERS 0xc0

void pmc_intel_reset(struct cpu *cpu)
{
	cpu->pmu.global_ctrl = cpu->type->general;
	if (faulty(FIRMWARE)) {
		cpu->pmu.select[FIRMWARE_OWNED] = SELECT_EVERYWHERE | EVENT_CYCLES;
		cpu->pmu.fixed_ctrl = 0x330;
		cpu->pmu.global_ctrl |= BIT(33) | BIT(34);
	}
}

static struct reg selector(struct cpu *cpu, unsigned int i)
{
	uint64_t writable = UINT32_MAX;

	if (pmu_version() >= 5)
		writable &= ~SELECT_ANY_THREAD;
	if (pmu_version() >= 6)
		writable |= SELECT_V6_BITS;
	return (struct reg){ cpu->type->general & BIT(i) ? &cpu->pmu.select[i] : NULL, writable,
			     SELECTOR };
}

static struct reg general(struct cpu *cpu, unsigned int i, bool full_width)
{
	return (struct reg){ cpu->type->general & BIT(i) ? &cpu->pmu.general[i] : NULL,
			     full_width ? width_mask() : UINT64_MAX,
			     full_width ? PLAIN : SIGN_EXTENDED };
}

static struct reg fixed(struct cpu *cpu, unsigned int i)
{
	return (struct reg){ cpu->type->fixed & BIT(i) ? &cpu->pmu.fixed[i] : NULL, width_mask(),
			     faulty(KVM_NARROW) ? SIGN_EXTENDED : PLAIN };
}

static bool has_metrics(const struct core_type *type)
{
	return type->fixed & BIT(SLOTS_COUNTER);
}

static struct reg metrics(struct cpu *cpu)
{
	return (struct reg){ has_metrics(cpu->type) ? &cpu->pmu.metrics : NULL, UINT64_MAX,
			     SHARES };
}

static struct reg prefetchers(struct cpu *cpu)
{
	uint64_t valid = cpu->type->prefetch_valid;

	if (faulty(FEW_PREFETCH_BITS) && cpu->type == pmc_machine.model->types[0])
		valid &= ~NEWER_PREFETCHERS;
	return (struct reg){ faulty(NO_PREFETCH_MSR) ? NULL : &cpu->first->pmu.prefetch_off,
			     valid };
}

static uint64_t fixed_ctrl_bits(const struct core_type *type)
{
	uint64_t bits = 0, without_any_thread = 0xb;

	for (unsigned int i = 0; i < MAX_FIXED; i++)
		if (type->fixed & BIT(i))
			bits |= (pmu_version() >= 5 ? without_any_thread : 0xf) << 4 * i;
	return bits;
}

static uint64_t global_ctrl_bits(const struct core_type *type)
{
	return type->general | (uint64_t)type->fixed << 32 |
	       (has_metrics(type) ? GLOBAL_PERF_METRICS : 0);
}

bool pmc_intel_register(struct cpu *cpu, uint32_t msr, struct reg *reg)
{
	static uint64_t capabilities[] = { FULL_WIDTH_WRITES,
					   FULL_WIDTH_WRITES | METRICS_AVAILABLE };
	const struct core_type *type = cpu->type;
	struct pmu *pmu = &cpu->pmu;
	bool v6 = pmu_version() >= 6;

	if (msr - MSR_SELECT < MAX_GENERAL)
		*reg = selector(cpu, msr - MSR_SELECT);
	else if (msr - MSR_PMC < MAX_GENERAL)
		*reg = general(cpu, msr - MSR_PMC, false);
	else if (msr - MSR_FULL_WIDTH_PMC < MAX_GENERAL)
		*reg = general(cpu, msr - MSR_FULL_WIDTH_PMC, true);
	else if (msr - MSR_FIXED < MAX_FIXED)
		*reg = fixed(cpu, msr - MSR_FIXED);
	else if (v6 && msr - MSR_V6_GENERAL < 4 * MAX_GENERAL && msr % 4 == 0)
		*reg = general(cpu, (msr - MSR_V6_GENERAL) / 4, true);
	else if (v6 && msr - MSR_V6_GENERAL < 4 * MAX_GENERAL && msr % 4 == 1)
		*reg = selector(cpu, (msr - MSR_V6_GENERAL) / 4);
	else if (v6 && msr - MSR_V6_FIXED < 4 * MAX_FIXED && msr % 4 == 0)
		*reg = fixed(cpu, (msr - MSR_V6_FIXED) / 4);
	else if (msr - MSR_OFFCORE < 2)
		*reg = (struct reg){ &pmu->offcore[msr - MSR_OFFCORE], type->offcore_valid };
	else if (msr == MSR_FRONTEND)
		*reg = (struct reg){ type->frontend ? &pmu->frontend : NULL, 0x7fff1f };
	else if (msr == MSR_PREFETCH)
		*reg = prefetchers(cpu);
	else if (msr == MSR_METRICS)
		*reg = metrics(cpu);
	else if (msr == MSR_FIXED_CTRL)
		*reg = (struct reg){ &pmu->fixed_ctrl, fixed_ctrl_bits(type) };
	else if (msr == MSR_GLOBAL_CTRL)
		*reg = (struct reg){ &pmu->global_ctrl, global_ctrl_bits(type) };
	else if (msr == MSR_STATUS)
		*reg = (struct reg){ &pmu->status, 0, READ_ONLY };
	else if (msr == MSR_STATUS_CLEAR)
		*reg = (struct reg){ &pmu->status, UINT64_MAX, CLEARS_BITS };
	else if (msr == MSR_CAPABILITIES)
		*reg = (struct reg){ &capabilities[has_metrics(type)], 0, READ_ONLY };
	else if (msr == MSR_TSX_FORCE_ABORT)
		*reg = (struct reg){ faulty(TSX_ABORT) ? &pmu->tsx_abort : NULL, BIT(0) };
	else
		return false;
	return true;
}

const uint64_t *pmc_intel_counter(struct cpu *cpu, uint32_t index)
{
	if (index < MAX_GENERAL)
		return general(cpu, index, true).value;
	if (index - RDPMC_FIXED < MAX_FIXED)
		return fixed(cpu, index - RDPMC_FIXED).value;
	return index == RDPMC_METRICS ? metrics(cpu).value : NULL;
}
