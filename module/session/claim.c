// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Taking the PMU from perf and the watchdog, and finding out what state it is in. */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "compat.h"
#include "pmu/trial.h"
#include "region/grant.h"
#include "session/claim.h"

/* Visits the CPUs one at a time, so the visitors need no lock. */
struct survey {
	struct pmc_claim *claim;
	struct pmc_failure *failure;
	int (*visit)(struct survey *survey, const struct pmc_pmu *pmu);
	int error;
	unsigned long general;
	struct pmc_reserved_as reserved_as;
	struct pmc_trial trial;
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
	survey->reserved_as = pmu->reserved_as;
	claim->width = min_t(unsigned int, claim->width, pmu->width);
	if (pmu->perf_ignores_reservation)
		claim->excludes_perf = false;
	return 0;
}

static int inspect(struct survey *survey, const struct pmc_pmu *pmu)
{
	struct pmc_claim *claim = survey->claim;
	struct pmc_failure found = {};
	u64 enabled;
	int error = pmc_pmu_enabled(pmu, &enabled, &found);

	/* With no reservation to ask, an enabled counter may be perf's, and perf would come back. */
	if (!error && enabled && !claim->excludes_perf && !claim->force)
		error = -EBUSY;
	if (error) {
		*survey->failure = found;
		return error;
	}

	if (!pmc_trial_run(&survey->trial, pmu, pmu->counters & ~enabled))
		return pmc_fail(survey->failure, -ENODEV, PMC_REASON_NOT_COUNTING);
	claim->enabled |= enabled;
	claim->dead |= survey->trial.dead | pmu->missing;
	claim->dead_alone |= survey->trial.dead_alone | pmu->missing;
	return 0;
}

static int exclude_others(struct survey *survey)
{
	struct pmc_claim *claim = survey->claim;
	int paused;

	if (claim->excludes_perf &&
	    pmc_reservation_take(&claim->reservation, &survey->reserved_as, survey->general))
		return 0;
	paused = pmc_watchdog_pause(&claim->watchdog);
	if (paused < 0)
		return pmc_fail(survey->failure, paused, PMC_REASON_WATCHDOG);
	claim->paused_watchdog = paused;
	if (!pmc_reservation_take(&claim->reservation, &survey->reserved_as, survey->general))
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
	cpumask_copy(claim->dirty, claim->cpus);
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
	else
		pmc_grant_prepare(claim->dirty);
	kfree(survey);
	return error;
}

void pmc_claim_release(struct pmc_claim *claim)
{
	bool held = claim->reservation.counters;

	pmc_reservation_release(&claim->reservation);
	if (held || claim->paused_watchdog)
		pmc_watchdog_resume(&claim->watchdog, claim->paused_watchdog);
	claim->paused_watchdog = false;
	pmc_watchdog_close(&claim->watchdog);
}
