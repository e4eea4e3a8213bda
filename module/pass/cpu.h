/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A CPU's part in the running pass: programming it, and folding its counters into totals. */
#ifndef PMC_CPU_H
#define PMC_CPU_H

#include "compat.h"
#include "pass/pass.h"

/*
 * A token names an unbroken stretch of one task's time under one pass. A mark keeps the token
 * that it began under. Tokens are never reused, and none is 0.
 */
#define PMC_TOKEN_OUTSIDE U64_MAX /* that of a CPU that is not counting regions */

/* Touched only by its own CPU, with interrupts off. What a region needs comes first. */
struct pmc_cpu {
	u64 token;
	u64 region_reads; /* @reads, or 0 while the token is OUTSIDE */
	u64 first_ticket;
	u64 nr_slots; /* 0 while the token is OUTSIDE */
	u64 block_size;
	void *parts; /* this CPU's program's part of its first block */
	u64 mask;
	unsigned long longest_call;
	u64 nr_counters;
	u64 ended[PMC_CALL_KINDS]; /* calls of any kind, then those of probes, and of programs */
	u32 depth; /* calls that began under this token and are open, those of interrupts too */
	u32 program;
	/* The running task's, if it has calls open from earlier tokens. */
	struct pmc_parked *parked;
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
	cpu->last_token += nr_cpu_ids;
	cpu->token = cpu->last_token;
}

void pmc_cpus_init(void);

/* These act on the calling CPU, and need interrupts off. */
void pmc_cpu_prepare(struct pmc_pass_state *pass);
void pmc_cpu_arm(struct pmc_cpu *cpu, struct pmc_pass_state *pass, bool counting);
void pmc_cpu_fold(struct pmc_cpu *cpu);
void pmc_cpu_settle(struct pmc_cpu *cpu);
void pmc_cpu_disarm(struct pmc_cpu *cpu);

#endif
