// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Finding the counters that accept writes and do not count.
 *
 * KVM backs each enabled counter with a perf event on the host, and says nothing when that finds no
 * room. It also adds the instructions that it completes itself, such as our rdpmc, to any counter
 * of instructions, and can serve instructions and cycles from the host's fixed counters. So general
 * counters are tried with branches, and must see a good part of a known loop.
 */
#include <linux/delay.h>

#include "pmu/trial.h"

/* With the fixed counters that count whenever the CPU runs: instructions, both cycles, slots. */
#define ALWAYS_COUNTING (PMC_GENERAL_COUNTERS | GENMASK_ULL(PMC_FIRST_FIXED + 3, PMC_FIRST_FIXED))
#define ROUNDS 1000
/* Reference cycles advance in steps, at 19.2 MHz or faster. */
#define WAIT_US 5

static void work(void)
{
	for (unsigned int i = 0; i < ROUNDS; i++) {
		/* Keeps the compiler from removing or unrolling the loop. */
		OPTIMIZER_HIDE_VAR(i);
		barrier();
	}
	udelay(WAIT_US);
}

/* Returns those of @counters that stand still. A write that fails is left for a pass to report. */
static u64 try_together(struct pmc_trial *trial, const struct pmc_pmu *pmu, unsigned long counters)
{
	u64 before[PMC_MAX_COUNTERS], after[PMC_MAX_COUNTERS], dead = 0;
	struct pmc_program *program = &trial->program;
	struct pmc_edits *edits = &trial->edits;
	struct pmc_failure ignored;
	unsigned int bit, i = 0;

	program->nr_counters = 0;
	for_each_set_bit(bit, &counters, 64) {
		bool fixed = bit >= PMC_FIRST_FIXED;

		program->counters[program->nr_counters++] = (struct pmc_counter){
			.select = PMC_SELECT_KERNEL | (fixed ? 0 : pmu->trial_event),
			.index = bit % PMC_FIRST_FIXED,
			.fixed = fixed,
		};
	}
	if (pmc_pmu_prepare(pmu, program, false, edits, &ignored))
		return 0;
	if (!pmc_pmu_apply(edits, &ignored)) {
		pmc_pmu_snapshot(before, edits->reads[0]);
		work();
		pmc_pmu_snapshot(after, edits->reads[0]);
		for_each_set_bit(bit, &counters, 64) {
			if (after[i] - before[i] < (bit <= PMC_FIRST_FIXED ? ROUNDS / 2 : 1))
				dead |= BIT_ULL(bit);
			i++;
		}
	}
	pmc_pmu_restore(edits);
	return dead;
}

/* Tries those of @counters that have something to count. Returns false if none of them does. */
bool pmc_trial_run(struct pmc_trial *trial, const struct pmc_pmu *pmu, u64 counters)
{
	unsigned long dead;
	unsigned int bit;

	counters &= ALWAYS_COUNTING;
	while (hweight64(counters) > PMC_MAX_COUNTERS)
		counters &= ~BIT_ULL(__fls(counters & PMC_GENERAL_COUNTERS));
	dead = counters ? try_together(trial, pmu, counters) : 0;
	if (dead && dead == counters)
		return false;
	trial->dead = dead;
	trial->dead_alone = 0;
	for_each_set_bit(bit, &dead, 64)
		trial->dead_alone |= try_together(trial, pmu, BIT_ULL(bit));
	return true;
}
