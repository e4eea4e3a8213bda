// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A CPU's part in the running pass: programming it, and folding its counters into totals. */
#include <linux/smp.h>
#include <linux/topology.h>
#include <pmcctl/region.h>

#include "pass/cpu.h"
#include "pass/thread.h"

DEFINE_PER_CPU_ALIGNED(struct pmc_cpu, pmc_cpu);

/* Returns whether more follow. Each counter is dealt with as it is read, which needs no array. */
static __always_inline bool fold_next(struct pmc_share *share, unsigned int i, u64 *reads, u64 mask,
				      u64 most, u64 *totals, bool counting)
{
	u64 now = pmc_pmu_read(*reads), counted = (now - share->last[i]) & mask;

	share->last[i] = now;
	if (unlikely(counted > most))
		share->result.flags |= PMC_CPU_JUMPED;
	else if (counting)
		totals[i] += counted;
	return pmc_pmu_next(reads);
}

static __always_inline void fold(struct pmc_cpu *cpu, bool counting)
{
	u64 reads = cpu->reads, mask = cpu->mask, most = cpu->pass->most_per_fold;
	struct pmc_share *share = cpu->share;
	u64 *totals = cpu->totals;

	if (!reads)
		return;
	asm volatile("lfence" : : : "memory");
#pragma GCC unroll 16
	for (unsigned int i = 0; i < PMC_MAX_COUNTERS; i++) {
		bool more = fold_next(share, i, &reads, mask, most, totals, counting);

		if (i == 7) {
			reads = __this_cpu_read(pmc_more_reads);
			more = reads;
		}
		if (!more)
			break;
	}
	asm volatile("lfence" : : : "memory");
}

/* Moves what the counters have counted since the last fold into the 64-bit totals. */
void pmc_cpu_fold(struct pmc_cpu *cpu)
{
	if (cpu->counting)
		fold(cpu, true);
	else
		fold(cpu, false);
}

/* Adds each counter's value, times @sign, to its place in @totals. */
void pmc_cpu_add_counters(const struct pmc_cpu *cpu, u64 *totals, u64 sign)
{
	u64 now[PMC_MAX_COUNTERS] PMC_UNINITIALIZED;

	pmc_pmu_snapshot(now, cpu->reads);
	for (unsigned int i = 0; i < cpu->nr_counters; i++)
		totals[i] += sign * now[i];
}

/* Folds, and checks that the PMU is still programmed as we left it. */
void pmc_cpu_settle(struct pmc_cpu *cpu)
{
	/* A neighbour may be in the next turn already. */
	bool with_shared = !READ_ONCE(cpu->pass->sharing_upset) && cpu->pass->layout.nr_turns == 1;

	pmc_cpu_fold(cpu);
	if (!pmc_pmu_intact(&cpu->share->edits, with_shared))
		cpu->share->result.flags |= PMC_CPU_REPROGRAMMED;
}

static enum hrtimer_restart fold_in_time(struct hrtimer *timer)
{
	struct pmc_cpu *cpu = container_of(timer, struct pmc_cpu, fold_timer);

	pmc_cpu_settle(cpu);
	if (cpu->thread)
		pmc_thread_stamp(cpu);
	hrtimer_forward_now(timer, ns_to_ktime(cpu->pass->fold_ns));
	return HRTIMER_RESTART;
}

void pmc_cpus_init(void)
{
	unsigned int n;

	for_each_possible_cpu(n) {
		struct pmc_cpu *cpu = per_cpu_ptr(&pmc_cpu, n);

		cpu->token = PMC_TOKEN_OUTSIDE;
		cpu->last_token = (u64)n << PMC_TOKEN_CPU_SHIFT;
		cpu->self = cpu;
		cpu->top = &cpu->bottom;
		hrtimer_setup(&cpu->fold_timer, fold_in_time, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	}
}

/* Each turn's program is checked, and the last that is prepared covers them all. */
static int prepare_type(struct pmc_pass_state *pass, struct pmc_share *share, u32 type)
{
	const struct pmc_layout *layout = &pass->layout;
	int error = 0;

	share->result.program = type;
	for (u32 n = type; !error && layout->nr_turns > 1 && n < layout->nr_programs;
	     n += layout->nr_types)
		error = pmc_pmu_prepare(&share->pmu, &pass->programs[n], pass->force, &share->edits,
					&share->failure);
	return error ?:
		       pmc_pmu_prepare(&share->pmu, &pass->whole_programs[type], pass->force,
				       &share->edits, &share->failure);
}

static int prepare(struct pmc_pass_state *pass, struct pmc_share *share)
{
	struct pmc_pmu *pmu = &share->pmu;
	int error = pmc_pmu_identify(pmu, &share->failure);

	if (error)
		return error;
	for (u32 i = 0; i < pass->layout.nr_types; i++)
		if (pass->programs[i].core_type == pmu->core_type && pmu->width >= pass->width)
			return prepare_type(pass, share, i);
	share->failure.value = pmu->core_type;
	return pmc_fail(&share->failure, -EINVAL, PMC_REASON_CORE_TYPE);
}

/*
 * A CPU that joins late may share a register with one that is armed, and would then save our
 * own value as the one to restore. It takes a peer's saved value instead.
 */
static void inherit_shared(struct pmc_pass_state *pass, struct pmc_share *share)
{
	const struct pmc_share *peer = NULL;
	unsigned int n;

	for_each_cpu(n, pass->armed) {
		const struct pmc_share *other = per_cpu_ptr(pass->shares, n);

		if (other->result.program == share->result.program &&
		    (!peer || cpumask_test_cpu(n, topology_sibling_cpumask(share->result.cpu))))
			peer = other;
	}
	for (unsigned int i = 0; peer && i < share->edits.shared; i++) {
		struct pmc_edit *edit = &share->edits.edit[i];

		/* Each prefetcher bit may be shared with other CPUs than the next. */
		if (edit->mask != U64_MAX)
			edit->saved &= ~edit->mask | peer->edits.edit[i].saved;
		else if (edit->saved == edit->value)
			edit->saved = peer->edits.edit[i].saved;
	}
}

/* A CPU that returns still knows what it found the first time. */
static void find_shared(struct pmc_pass_state *pass, struct pmc_share *share)
{
	if (!share->knows_shared)
		inherit_shared(pass, share);
	for (unsigned int i = 0; i < share->edits.shared; i++) {
		if (!share->knows_shared)
			share->shared_as_found[i] = share->edits.edit[i].saved;
		share->edits.edit[i].saved = share->shared_as_found[i];
	}
	share->knows_shared = true;
}

/* Finds this CPU's program and saves its registers. A failure is left in its share. */
void pmc_cpu_prepare(struct pmc_pass_state *pass)
{
	struct pmc_share *share = this_cpu_ptr(pass->shares);

	share->failure = (struct pmc_failure){ .cpu = smp_processor_id() };
	share->error = prepare(pass, share);
	if (!share->error)
		find_shared(pass, share);
}

/* Makes an armed CPU count with the program of @turn. It has just folded its counters. */
void pmc_cpu_select(struct pmc_cpu *cpu, u32 turn)
{
	const struct pmc_layout *layout = &cpu->pass->layout;
	struct pmc_share *share = cpu->share;
	u32 program = turn * layout->nr_types + share->result.program;

	if (layout->nr_turns > 1)
		pmc_pmu_select(&share->pmu, &cpu->pass->programs[program], &share->edits);
	cpu->totals += ((long)turn - cpu->turn) * layout->most_counters;
	cpu->totals_offset = offsetof(struct pmc_owner_row, counts[turn * layout->most_counters]);
	cpu->turn = turn;
	cpu->program = program;
	cpu->nr_counters = layout->parts[program].nr_counters;
	cpu->reads = share->edits.reads[0];
	if (cpu->reads)
		pmc_pmu_snapshot(share->last, cpu->reads);
}

/*
 * Programs a prepared CPU, which counts nothing until it is told whose task runs. A failure is left
 * in its share, and the registers as they were.
 */
void pmc_cpu_arm(struct pmc_cpu *cpu, struct pmc_pass_state *pass)
{
	struct pmc_share *share = this_cpu_ptr(pass->shares);

	if (share->error)
		return;
	share->error = pmc_pmu_apply(&share->edits, &share->failure);
	if (share->error) {
		pmc_pmu_restore(&share->edits);
		return;
	}
	share->result.prefetch = pmc_pmu_prefetchers(&share->pmu);
	cpu->share = share;
	cpu->mask = pass->mask;
	cpu->counting = false;
	cpu->owner = PMC_OWNER_OTHER;
	cpu->totals = share->counts;
	cpu->turn = 0;
	cpu->pass = pass;
	cpumask_set_cpu(smp_processor_id(), pass->armed);
	hrtimer_start(&cpu->fold_timer, ns_to_ktime(pass->fold_ns), HRTIMER_MODE_REL_PINNED_HARD);
	pmc_cpu_select(cpu, 0);
}

/* Stops an armed CPU's counting. Its registers are still to be restored. */
void pmc_cpu_disarm(struct pmc_cpu *cpu)
{
	/* The timers run on this CPU in a hard interrupt, so they are not running now. */
	hrtimer_cancel(&cpu->fold_timer);
	hrtimer_cancel(&cpu->turn_timer);
	if (cpu->thread)
		pmc_thread_lose(cpu, cpu->thread);
	cpu->nr_slots = 0;
	cpu->region_reads = 0;
	cpu->store = NULL;
	if (cpu->token != PMC_TOKEN_OUTSIDE)
		cpu->last_token = cpu->token;
	cpu->token = PMC_TOKEN_OUTSIDE;
	cpu->reads = 0;
	cpumask_clear_cpu(smp_processor_id(), cpu->pass->armed);
	cpu->pass = NULL;
}
