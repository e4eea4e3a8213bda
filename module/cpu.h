/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A CPU's part in the running pass: programming it, and folding its counters into totals. */
#ifndef PMC_CPU_H
#define PMC_CPU_H

#include "compat.h"
#include "pass.h"

/*
 * A token names an unbroken stretch of one task's time under one pass. A mark keeps the token
 * that it began under, and is good if that is still the CPU's. Tokens are never reused, and
 * none is 0.
 */
#define PMC_TOKEN_TRACKED 1 /* added once the task has been switched out: offsets apply */
#define PMC_TOKEN_OUTSIDE 2 /* the whole token of a CPU that is not counting regions */
#define PMC_TOKEN_FLAGS 3

/* Touched only by its own CPU, with interrupts off. What a region needs comes first. */
struct pmc_cpu {
	u64 token;
	u64 region_reads; /* @reads, or 0 while the token is OUTSIDE */
	u64 first_ticket;
	u64 nr_slots;
	u64 block_size;
	void *parts; /* this CPU's program's part of its first block */
	u64 mask;
	unsigned long longest_call;
	u64 nr_counters;
	u32 depth; /* calls that the running task, and interrupts on top of it, have open */
	u32 program;
	struct pmc_parked *parked; /* the running task's, if its token is TRACKED */
	u64 last_token;

	struct pmc_pass_state *pass; /* NULL unless armed */
	struct pmc_share *share;
	u64 reads;
	bool counting; /* what runs now belongs in the totals */
	struct hrtimer fold_timer;
};

DECLARE_PER_CPU_ALIGNED(struct pmc_cpu, pmc_cpu);

static inline void pmc_cpu_new_token(struct pmc_cpu *cpu)
{
	cpu->last_token += (u64)nr_cpu_ids * (PMC_TOKEN_FLAGS + 1);
	cpu->token = cpu->last_token;
}

void pmc_cpus_init(void);
void pmc_cpu_fold(struct pmc_cpu *cpu);
void pmc_cpu_settle(struct pmc_cpu *cpu);

/* These need the CPU hotplug lock. */
int pmc_cpus_arm(struct pmc_pass_state *pass, const struct cpumask *cpus,
		 struct pmc_failure *failure);
void pmc_cpus_disarm(struct pmc_pass_state *pass, const struct cpumask *cpus);
int pmc_cpus_add_regions(struct pmc_pass_state *pass);

#endif
