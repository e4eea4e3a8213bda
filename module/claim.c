// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Taking the PMU from perf and the watchdog, and finding out what state it is in. */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <asm/nmi.h>
#include <asm/perf_event.h>

#include "claim.h"
#include "pmu.h"
#include "watchdog.h"

#define INSTRUCTIONS_RETIRED 0xc0
/* The fixed counters that count whenever the CPU runs: instructions, cycles, reference cycles. */
#define ALWAYS_COUNTING (PMC_GENERAL_COUNTERS | GENMASK_ULL(PMC_FIRST_FIXED + 2, PMC_FIRST_FIXED))
/* Reference cycles advance in steps, at 19.2 MHz or faster. */
#define TRIAL_US 5

/* Visits the CPUs one at a time, so the visitors need no lock. */
struct survey {
	struct pmc_claim *claim;
	struct pmc_failure *failure;
	int (*visit)(struct survey *survey, const struct pmc_pmu *pmu);
	int error;
	unsigned long general;
	struct pmc_program trial;
	struct pmc_edits edits;
};

static void visit_here(void *data)
{
	struct survey *survey = data;
	struct pmc_pmu pmu;

	survey->error = pmc_pmu_identify(&pmu, survey->failure) ?: survey->visit(survey, &pmu);
}

static int visit_all(struct survey *survey, int (*visit)(struct survey *, const struct pmc_pmu *))
{
	unsigned int cpu;

	survey->visit = visit;
	cpus_read_lock();
	for_each_cpu_and(cpu, survey->claim->cpus, cpu_online_mask) {
		smp_call_function_single(cpu, visit_here, survey, true);
		if (survey->error) {
			survey->failure->cpu = cpu;
			break;
		}
	}
	cpus_read_unlock();
	return survey->error;
}

static int measure(struct survey *survey, const struct pmc_pmu *pmu)
{
	struct pmc_claim *claim = survey->claim;

	survey->general |= pmu->counters & PMC_GENERAL_COUNTERS;
	claim->width = min_t(unsigned int, claim->width, pmu->width);
	/* There perf reserves by the new addresses, which the reservation does not know. */
	if (pmu->version >= 6)
		claim->excludes_perf = false;
	return 0;
}

/* Returns those of @counters that stand still. A write that fails is left for a pass to report. */
static u64 try_counters(struct survey *survey, const struct pmc_pmu *pmu, unsigned long counters)
{
	u64 before[PMC_MAX_COUNTERS], after[PMC_MAX_COUNTERS], dead = 0;
	struct pmc_program *trial = &survey->trial;
	struct pmc_edits *edits = &survey->edits;
	struct pmc_failure ignored;
	unsigned int bit, i = 0;

	trial->nr_counters = 0;
	for_each_set_bit(bit, &counters, 64) {
		bool fixed = bit >= PMC_FIRST_FIXED;

		trial->counters[trial->nr_counters++] = (struct pmc_counter){
			.select = PMC_SELECT_KERNEL | (fixed ? 0 : INSTRUCTIONS_RETIRED),
			.index = bit % PMC_FIRST_FIXED,
			.fixed = fixed,
		};
	}
	if (pmc_pmu_prepare(pmu, trial, false, edits, &ignored))
		return 0;
	if (!pmc_pmu_apply(edits, &ignored)) {
		pmc_pmu_snapshot(before, edits->reads[0]);
		udelay(TRIAL_US);
		pmc_pmu_snapshot(after, edits->reads[0]);
		for_each_set_bit(bit, &counters, 64) {
			if (before[i] == after[i])
				dead |= BIT_ULL(bit);
			i++;
		}
	}
	pmc_pmu_restore(edits);
	return dead;
}

static int inspect(struct survey *survey, const struct pmc_pmu *pmu)
{
	struct pmc_claim *claim = survey->claim;
	struct pmc_failure found = {};
	u64 enabled, unused, dead;
	int error = pmc_pmu_enabled(pmu, &enabled, &found);

	/* With no reservation to ask, an enabled counter may be perf's, and perf would come back. */
	if (!error && enabled && !claim->excludes_perf && !claim->force)
		error = -EBUSY;
	if (error) {
		*survey->failure = found;
		return error;
	}

	unused = pmu->counters & ~enabled & ALWAYS_COUNTING;
	while (hweight64(unused) > PMC_MAX_COUNTERS)
		unused &= ~BIT_ULL(__fls(unused & PMC_GENERAL_COUNTERS));
	dead = unused ? try_counters(survey, pmu, unused) : 0;
	if (dead && dead == unused)
		return pmc_fail(survey->failure, -ENODEV, PMC_REASON_NOT_COUNTING);
	claim->enabled |= enabled;
	claim->dead |= dead;
	return 0;
}

static void unreserve(struct pmc_claim *claim)
{
	unsigned int i;

	for_each_set_bit(i, &claim->selectors, PMC_FIRST_FIXED)
		release_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0 + i);
	for_each_set_bit(i, &claim->counters, PMC_FIRST_FIXED)
		release_perfctr_nmi(MSR_ARCH_PERFMON_PERFCTR0 + i);
	claim->selectors = 0;
	claim->counters = 0;
}

/* perf takes every general counter or none, so this excludes it from the fixed ones too. */
static bool reserve(struct pmc_claim *claim, unsigned long general)
{
	unsigned int i;

	for_each_set_bit(i, &general, PMC_FIRST_FIXED) {
		if (!reserve_evntsel_nmi(MSR_ARCH_PERFMON_EVENTSEL0 + i))
			break;
		claim->selectors |= BIT(i);
		if (!reserve_perfctr_nmi(MSR_ARCH_PERFMON_PERFCTR0 + i))
			break;
		claim->counters |= BIT(i);
	}
	if (claim->counters != general)
		unreserve(claim);
	return claim->counters;
}

static int exclude_others(struct survey *survey)
{
	struct pmc_claim *claim = survey->claim;
	int paused;

	if (claim->excludes_perf && reserve(claim, survey->general))
		return 0;
	paused = pmc_watchdog_pause(claim->watchdog);
	if (paused < 0)
		return pmc_fail(survey->failure, paused, PMC_REASON_WATCHDOG);
	claim->paused_watchdog = paused;
	if (!reserve(claim, survey->general))
		return pmc_fail(survey->failure, -EBUSY, PMC_REASON_PERF);
	return 0;
}

int pmc_claim_take(struct pmc_claim *claim, struct pmc_failure *failure)
{
	struct survey *survey = kzalloc(sizeof(*survey), GFP_KERNEL);
	int error;

	if (!survey)
		return -ENOMEM;
	survey->claim = claim;
	survey->failure = failure;
	claim->width = 64;
	claim->excludes_perf = true;

	error = visit_all(survey, measure);
	if (!error && !survey->general) {
		failure->cpu = cpumask_first(claim->cpus);
		error = pmc_fail(failure, -ENXIO, PMC_REASON_CPU);
	}
	if (!error)
		error = exclude_others(survey) ?: visit_all(survey, inspect);
	if (error)
		pmc_claim_release(claim);
	kfree(survey);
	return error;
}

void pmc_claim_release(struct pmc_claim *claim)
{
	bool held = claim->counters;

	unreserve(claim);
	if (held || claim->paused_watchdog)
		pmc_watchdog_resume(claim->watchdog, claim->paused_watchdog);
	claim->paused_watchdog = false;
	pmc_watchdog_close(claim->watchdog);
	claim->watchdog = NULL;
}
