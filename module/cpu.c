// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A CPU's part in the running pass: programming it, and folding its counters into totals. */
#include <linux/cpu.h>
#include <linux/smp.h>
#include <pmcctl/region.h>

#include "cpu.h"
#include "pool.h"
#include "target.h"
#include "task.h"

DEFINE_PER_CPU_ALIGNED(struct pmc_cpu, pmc_cpu);

/* Moves what the counters have counted since the last fold into the 64-bit totals. */
void pmc_cpu_fold(struct pmc_cpu *cpu)
{
	struct pmc_share *share = cpu->share;
	u64 now[PMC_MAX_COUNTERS] PMC_UNINITIALIZED;

	if (!cpu->reads)
		return;
	pmc_pmu_snapshot(now, cpu->reads);
	for (unsigned int i = 0; i < cpu->nr_counters; i++) {
		u64 counted = (now[i] - share->last[i]) & cpu->mask;

		share->last[i] = now[i];
		if (unlikely(counted > cpu->pass->most_per_fold))
			share->result.flags |= PMC_CPU_JUMPED;
		else if (cpu->counting)
			share->result.counts[i] += counted;
	}
}

/* Folds, and checks that the PMU is still programmed as we left it. */
void pmc_cpu_settle(struct pmc_cpu *cpu)
{
	pmc_cpu_fold(cpu);
	if (!pmc_pmu_intact(&cpu->share->edits, !READ_ONCE(cpu->pass->sharing_upset)))
		cpu->share->result.flags |= PMC_CPU_REPROGRAMMED;
}

static enum hrtimer_restart fold_in_time(struct hrtimer *timer)
{
	struct pmc_cpu *cpu = container_of(timer, struct pmc_cpu, fold_timer);

	pmc_cpu_settle(cpu);
	hrtimer_forward_now(timer, ns_to_ktime(cpu->pass->fold_ns));
	return HRTIMER_RESTART;
}

void pmc_cpus_init(void)
{
	unsigned int n;

	for_each_possible_cpu(n) {
		struct pmc_cpu *cpu = per_cpu_ptr(&pmc_cpu, n);

		cpu->token = PMC_TOKEN_OUTSIDE;
		cpu->last_token = n;
		hrtimer_setup(&cpu->fold_timer, fold_in_time, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	}
}

static int prepare(struct pmc_pass_state *pass, struct pmc_share *share)
{
	struct pmc_pmu pmu;
	int error = pmc_pmu_identify(&pmu, &share->failure);

	if (error)
		return error;
	for (u32 i = 0; i < pass->layout.nr_programs; i++) {
		if (pass->programs[i].core_type != pmu.core_type || pmu.width < pass->claim->width)
			continue;
		share->result.program = i;
		return pmc_pmu_prepare(&pmu, &pass->programs[i], pass->claim->force, &share->edits,
				       &share->failure);
	}
	share->failure.value = pmu.core_type;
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

static void prepare_here(void *data)
{
	struct pmc_pass_state *pass = data;
	struct pmc_share *share = this_cpu_ptr(pass->shares);

	share->failure = (struct pmc_failure){ .cpu = smp_processor_id() };
	share->error = prepare(pass, share);
	if (!share->error)
		find_shared(pass, share);
}

static void start_regions_here(void *data)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_pass_state *pass = data;

	if (!pass->has_regions || !cpu->reads)
		return;
	cpu->first_ticket = pass->pool->first_ticket;
	cpu->nr_slots = pass->pool->nr_slots;
	cpu->block_size = pass->layout.block_size;
	cpu->parts = pmc_part_at(&pass->layout, cpu->share->blocks, 0, cpu->program);
	cpu->longest_call = pass->longest_call;
	cpu->depth = 0;
	cpu->region_reads = cpu->reads;
	pmc_cpu_new_token(cpu);
}

static void arm_here(void *data)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_pass_state *pass = data;
	struct pmc_share *share = this_cpu_ptr(pass->shares);

	if (share->error)
		return;
	share->error = pmc_pmu_apply(&share->edits, &share->failure);
	if (share->error) {
		pmc_pmu_restore(&share->edits);
		return;
	}
	share->result.prefetch = pmc_pmu_prefetchers();
	cpu->share = share;
	cpu->program = share->result.program;
	cpu->nr_counters = pass->layout.parts[cpu->program].nr_counters;
	cpu->mask = pass->mask;
	cpu->reads = share->edits.reads[0];
	cpu->counting = !pass->by_task || pmc_target_has(pass, current);
	cpu->pass = pass;
	cpumask_set_cpu(smp_processor_id(), pass->armed);
	hrtimer_start(&cpu->fold_timer, ns_to_ktime(pass->fold_ns), HRTIMER_MODE_REL_PINNED_HARD);
	start_regions_here(pass);
	if (cpu->reads)
		pmc_pmu_snapshot(share->last, cpu->reads);
}

static int allocate_blocks(struct pmc_pass_state *pass, struct pmc_share *share)
{
	if (share->blocks)
		return 0;
	share->blocks =
		pmc_pass_alloc(pass, (size_t)pass->pool->nr_slots * pass->layout.block_size);
	return share->blocks ? 0 : -ENOMEM;
}

static bool cannot_join(struct pmc_pass_state *pass, unsigned int n, struct pmc_failure *failure)
{
	struct pmc_share *share = per_cpu_ptr(pass->shares, n);

	if (share->error && failure)
		*failure = share->failure;
	if (share->error)
		share->result.flags |= PMC_CPU_FAILED;
	return share->error;
}

static int first_error(struct pmc_pass_state *pass, const struct cpumask *cpus,
		       struct pmc_failure *failure)
{
	unsigned int n;
	int error = 0;

	for_each_cpu_and(n, cpus, cpu_online_mask)
		if (cannot_join(pass, n, error ? NULL : failure) && !error)
			error = per_cpu_ptr(pass->shares, n)->error;
	return error;
}

/* Before a CPU that comes or goes rewrites a shared register, and so hides a foreign write. */
static void settle_here(void *unused)
{
	pmc_cpu_settle(this_cpu_ptr(&pmc_cpu));
}

/*
 * Arms those of @cpus that are online. Every one saves its registers before any is written,
 * because neighbours share some. With a @failure to fill in, none is written unless all could be
 * saved; without, those that fail are flagged and the others go on.
 */
int pmc_cpus_arm(struct pmc_pass_state *pass, const struct cpumask *cpus,
		 struct pmc_failure *failure)
{
	unsigned int n;
	int error;

	for_each_cpu_and(n, cpus, cpu_online_mask) {
		struct pmc_share *share = per_cpu_ptr(pass->shares, n);

		if (!share->took_part) {
			share->result.cpu = n;
			share->result.program = PMC_NO_PROGRAM;
			share->took_part = true;
		}
	}
	on_each_cpu_mask(pass->armed, settle_here, NULL, true);
	on_each_cpu_mask(cpus, prepare_here, pass, true);
	for_each_cpu_and(n, cpus, cpu_online_mask) {
		struct pmc_share *share = per_cpu_ptr(pass->shares, n);

		if (!share->error && pass->has_regions)
			share->error = allocate_blocks(pass, share);
	}
	error = first_error(pass, cpus, failure);
	if (error && failure)
		return error;
	on_each_cpu_mask(cpus, arm_here, pass, true);
	return first_error(pass, cpus, failure);
}

static void finish_here(void *data)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);

	if (!cpu->pass)
		return;
	pmc_cpu_settle(cpu);
	/* The timer runs on this CPU in a hard interrupt, so it is not running now. */
	hrtimer_cancel(&cpu->fold_timer);
	pmc_task_forget(cpu);
	cpu->token = PMC_TOKEN_OUTSIDE;
	cpu->nr_slots = 0;
	cpu->region_reads = 0;
	cpu->reads = 0;
	cpumask_clear_cpu(smp_processor_id(), cpu->pass->armed);
	cpu->pass = NULL;
}

static void restore_here(void *data)
{
	struct pmc_pass_state *pass = data;

	pmc_pmu_restore(&this_cpu_ptr(pass->shares)->edits);
}

static void reapply_here(void *data)
{
	struct pmc_pass_state *pass = data;

	pmc_pmu_apply_shared(&this_cpu_ptr(pass->shares)->edits);
}

/* Takes the last counts of all of @cpus before any restores a register that they share. */
void pmc_cpus_disarm(struct pmc_pass_state *pass, const struct cpumask *cpus)
{
	on_each_cpu_mask(cpus, finish_here, pass, true);
	on_each_cpu_mask(pass->armed, settle_here, NULL, true);
	WRITE_ONCE(pass->sharing_upset, true);
	/* Lets a timer that has already looked at the flag finish. */
	on_each_cpu_mask(pass->armed, reapply_here, pass, true);
	on_each_cpu_mask(cpus, restore_here, pass, true);
	on_each_cpu_mask(pass->armed, reapply_here, pass, true);
	WRITE_ONCE(pass->sharing_upset, false);
}

/* Starts counting regions on the armed CPUs. The pool and the scheduler's hook are in place. */
int pmc_cpus_add_regions(struct pmc_pass_state *pass)
{
	unsigned int n;

	for_each_cpu(n, pass->armed) {
		int error = allocate_blocks(pass, per_cpu_ptr(pass->shares, n));

		if (error)
			return error;
	}
	/* Pairs with the hook, which uses the table of parked tasks once it sees this. */
	smp_store_release(&pass->has_regions, true);
	on_each_cpu_mask(pass->armed, start_regions_here, pass, true);
	return 0;
}
