// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* AMD's registers, as Linux's arch/x86/events/amd/core.c and arch/x86/kvm/svm/pmu.c have them. */
#include <stddef.h>

#include "vpmu.h"

#define MSR_PREFETCH 0xc0000108
#define MSR_STATUS 0xc0000300
#define MSR_GLOBAL_CTRL 0xc0000301
#define MSR_STATUS_CLEAR 0xc0000302
#define MSR_LEGACY_SELECT 0xc0010000
#define MSR_LEGACY_COUNTER 0xc0010004
#define MSR_PAIRS 0xc0010200 /* a selector, then its counter */

#define SELECT_BITS \
	((UINT32_MAX & ~(BIT(19) | BIT(21))) | SELECT_HIGH_CODE | SELECT_GUEST | SELECT_HOST)
#define EVENT_CYCLES 0x76

enum {
	LEGACY = 4,
	PAIRS = 6
};

static unsigned int counters(void)
{
	return faulty(LEGACY_COUNTERS) ? LEGACY : PAIRS;
}

unsigned int pmc_amd_global_counters(void)
{
	return pmc_machine.model->perfmon_v2 && !faulty(LEGACY_COUNTERS) ? PAIRS : 0;
}

/*
 * The global control starts with every bit set, for kernels that know nothing of it, and a model
 * without one stays so. A loss of power leaves the harder case, 0, which is what Linux writes.
 */
void pmc_amd_reset(struct cpu *cpu)
{
	cpu->pmu.global_ctrl = pmc_machine.up && pmc_amd_global_counters() ? 0 : BIT(PAIRS) - 1;
	if (faulty(FIRMWARE))
		cpu->pmu.select[FIRMWARE_OWNED] = SELECT_EVERYWHERE | EVENT_CYCLES;
}

static struct reg selector(struct cpu *cpu, unsigned int i)
{
	return (struct reg){ &cpu->pmu.select[i], SELECT_BITS, SELECTOR };
}

static struct reg counter(struct cpu *cpu, unsigned int i)
{
	return (struct reg){ &cpu->pmu.general[i], UINT64_MAX, TRUNCATED };
}

static struct reg only_if(bool present, struct reg reg)
{
	return present ? reg : (struct reg){};
}

bool pmc_amd_register(struct cpu *cpu, uint32_t msr, struct reg *reg)
{
	uint64_t global = BIT(pmc_amd_global_counters()) - 1, prefetch = cpu->type->prefetch_valid;
	struct pmu *pmu = &cpu->pmu;

	if (msr - MSR_PAIRS < 2 * PAIRS)
		*reg = only_if(counters() == PAIRS,
			       (msr % 2 ? counter : selector)(cpu, (msr - MSR_PAIRS) / 2));
	else if (msr - MSR_LEGACY_SELECT < LEGACY)
		*reg = selector(cpu, msr - MSR_LEGACY_SELECT);
	else if (msr - MSR_LEGACY_COUNTER < LEGACY)
		*reg = counter(cpu, msr - MSR_LEGACY_COUNTER);
	else if (msr == MSR_GLOBAL_CTRL)
		*reg = only_if(global, (struct reg){ &pmu->global_ctrl, global });
	else if (msr == MSR_STATUS)
		*reg = only_if(global, (struct reg){ &pmu->status, 0, READ_ONLY });
	else if (msr == MSR_STATUS_CLEAR)
		*reg = only_if(global, (struct reg){ &pmu->status, UINT64_MAX, CLEARS_BITS });
	else if (msr == MSR_PREFETCH)
		*reg = only_if(prefetch && !faulty(NO_PREFETCH_MSR),
			       (struct reg){ &cpu->first->pmu.prefetch_off, prefetch });
	else
		return false;
	return true;
}

const uint64_t *pmc_amd_counter(struct cpu *cpu, uint32_t index)
{
	return index < counters() ? &cpu->pmu.general[index] : NULL;
}
