/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A pass: one programming of the counters, and everything that is counted under it. This is its
 * data alone: session/lifecycle.c starts and stops the code that uses it.
 *
 * Locking, outermost first:
 *  - The session lock serialises everything that starts, stops or reads a pass.
 *  - The CPU hotplug lock guards pmc_running and @armed, so hotplug callbacks need no other.
 *  - While a CPU is armed, only that CPU touches its results, with interrupts off.
 * Hooks and regions run as RCU readers, and a pass is freed only a grace period after it stopped.
 */
#ifndef PMC_PASS_H
#define PMC_PASS_H

#include <linux/atomic.h>
#include <linux/cpumask.h>
#include <linux/spinlock.h>

#include "pass/table.h"
#include "pmu/pmu.h"

#define PMC_NO_PROGRAM U32_MAX

/* One region's statistics under one program. A block is one part for each program. */
struct pmc_part {
	u64 calls;
	u64 inner[PMC_CALL_KINDS]; /* what struct pmc_cpu's @ended grew by during them */
	struct pmc_statistics counts[];
};

/*
 * A program has a column for each kind of call that can end, then one for each of its counters.
 * The columns of all programs are numbered through.
 */
struct pmc_layout {
	u32 nr_programs;
	u32 nr_columns;
	u32 most_counters;
	u32 block_size;
	struct pmc_part_layout {
		u32 nr_counters;
		u32 first_column;
		u32 offset; /* in a block */
	} parts[PMC_MAX_CORE_TYPES];
};

/* A pass's results on one CPU. They stay when the CPU goes offline or the pass stops. */
struct pmc_share {
	u64 last[PMC_MAX_COUNTERS]; /* raw, at the last fold */
	struct pmc_cpu_counts result;
	void *blocks; /* one for each slot of the pool */
	bool took_part;
	int error;
	struct pmc_failure failure;
	struct pmc_edits edits;
	bool knows_shared;
	u64 shared_as_found[PMC_MOST_SHARED];
	unsigned int row; /* in the readout under way */
};

struct pmc_pass_state {
	/* The tasks to count, where the target is not whole CPUs. */
	bool by_task;
	struct pmc_table counted;
	raw_spinlock_t counted_lock; /* for changing @counted, and for the two counts below */
	u32 nr_counted;
	u64 tasks_lost;
	struct pid *awaited; /* to be counted from its next exec */

	/* Regions. They are set up when the first code that could use them appears. */
	bool has_regions;
	struct pmc_table parked;
	atomic_t nr_deep_stretches;
	struct pmc_pool *pool;
	struct pmc_probe *probes;
	atomic64_t calls_without_task;

	/* As in the request. */
	u64 session_id;
	const struct cpumask *cpus;
	unsigned int width;
	bool force;
	struct pmc_program programs[PMC_MAX_CORE_TYPES];
	u32 nr_probes, max_regions, max_tasks, max_calls;

	struct pmc_layout layout;
	u64 mask; /* of a counter's bits */
	u64 fold_ns;
	u64 most_per_fold;
	unsigned long longest_call; /* in jiffies */

	struct pmc_share __percpu *shares;
	cpumask_var_t armed;
	unsigned int hooks; /* which tracepoints are attached */
	bool sharing_upset; /* a CPU is restoring registers that armed ones may share */
	bool stopped;
	u64 started_ns, stopped_ns; /* CLOCK_BOOTTIME */
	u32 suspends;
	size_t memory;
};

/* A PASS request, with what it points to. */
struct pmc_request {
	struct pmc_pass_request head;
	struct pmc_program programs[PMC_MAX_CORE_TYPES];
	char probes[PMC_MAX_PROBES][PMC_NAME_SIZE];
	struct pid *process;
	u32 rate; /* as in struct pmc_rate, or 0 */

	/* What the session adds. */
	u64 session_id;
	const struct cpumask *cpus; /* offline ones too; the session outlives its pass */
	unsigned int width; /* of the narrowest counter */
	bool force;
	bool has_user_regions;
};

static inline struct pmc_part *pmc_part_at(const struct pmc_layout *layout, void *blocks,
					   size_t block, u32 program)
{
	return blocks + block * layout->block_size + layout->parts[program].offset;
}

struct pmc_pass_state *pmc_pass_new(const struct pmc_request *request);
void pmc_pass_free(struct pmc_pass_state *pass);
void *pmc_pass_alloc(struct pmc_pass_state *pass, size_t size);
void *pmc_alloc(size_t size);

#endif
