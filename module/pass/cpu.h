/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A CPU's part in the running pass: programming it, and folding its counters into totals. */
#ifndef PMC_CPU_H
#define PMC_CPU_H

#include "compat.h"
#include "pass/pass.h"

/*
 * A CPU's token grows by one when a call ends there, and when a stretch begins: an unbroken part of
 * one task's time under one pass. A mark keeps the token that it began under, so one comparison
 * shows that neither has happened since. Each CPU has its own tokens. None is reused, and none is 0.
 */
#define PMC_TOKEN_CPU_SHIFT 50
#define PMC_TOKEN_OUTSIDE U64_MAX /* that of a CPU that is not counting regions */

/* A place in a CPU's list of marks for probes: see marks.h. */
struct pmc_link {
	struct pmc_link *above, *below;
	unsigned long key; /* by which the end of its call knows it */
};

/* Touched only by its own CPU, with interrupts off. What a region needs comes first. */
struct pmc_cpu {
	union {
		u64 token;
		/* Calls of any kind, then those of probes, and of programs. */
		u64 ended[PMC_CALL_KINDS];
	};
	struct pmc_cpu *self;
	u64 first_ticket;
	u64 nr_slots; /* 0 while the token is OUTSIDE */
	u64 block_size;
	void *parts; /* this CPU's program's part of its first block */
	unsigned long longest_call; /* in jiffies */
	struct pmc_thread_page *page; /* the running task's, or NULL */
	u32 begun; /* calls that began in this stretch, or ended in it after beginning in another */
	/* From 0 to the position of its program's first counter, on to each next, and then below 0. */
	s64 steps[PMC_MAX_COUNTERS + 1];

	u64 first_token; /* of this stretch */
	struct pmc_thread *thread; /* whose page that is */
	u64 region_reads; /* @reads, or 0 while the token is OUTSIDE */
	u64 mask;
	u64 nr_counters;
	u32 program;
	/* For details: the store is NULL without them, and while the token is OUTSIDE. */
	u32 program_bit;
	u32 details; /* PMC_DETAIL_* */
	struct pmc_store *store;
	unsigned long first_count;
	/* The running task's, if it has calls open from earlier stretches. */
	struct pmc_parked *parked;
	u64 last_token; /* while the token is OUTSIDE */

	/* For probes. */
	struct pmc_link *top, bottom;
	u32 nr_marks;

	/* For parts. */
	u64 owner; /* of the running task, as in a struct pmc_calls_row */
	struct pmc_rows calls; /* where its share's are; not how many */
	unsigned long part_offset; /* of this CPU's program, in such a row */

	struct pmc_pass_state *pass; /* NULL unless armed */
	struct pmc_share *share;
	u64 reads;
	bool counting; /* what runs now belongs in the totals */
	u64 *totals; /* its owner's, for this turn */
	unsigned long totals_offset; /* of those, in an owner's row */
	u32 turn;
	struct hrtimer fold_timer, turn_timer;
};

DECLARE_PER_CPU_ALIGNED(struct pmc_cpu, pmc_cpu);

static inline void pmc_cpu_new_stretch(struct pmc_cpu *cpu)
{
	cpu->first_token = ++cpu->token;
	cpu->begun = 0;
}

/* Of those that began in this stretch, interrupts' calls too. */
static inline u32 pmc_cpu_open_calls(const struct pmc_cpu *cpu)
{
	return cpu->begun - (u32)(cpu->token - cpu->first_token);
}

void pmc_cpus_init(void);

/* These act on the calling CPU, and need interrupts off. */
void pmc_cpu_prepare(struct pmc_pass_state *pass);
void pmc_cpu_arm(struct pmc_cpu *cpu, struct pmc_pass_state *pass);
void pmc_cpu_select(struct pmc_cpu *cpu, u32 turn);
void pmc_cpu_fold(struct pmc_cpu *cpu);
void pmc_cpu_add_counters(const struct pmc_cpu *cpu, u64 *totals, u64 sign);
void pmc_cpu_settle(struct pmc_cpu *cpu);
void pmc_cpu_disarm(struct pmc_cpu *cpu);

#endif
