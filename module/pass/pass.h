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
#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>
#include <pmcctl/store.h>

#include "pass/parts.h"
#include "pass/table.h"
#include "pmu/pmu.h"

#define PMC_NO_PROGRAM U32_MAX
#define PMC_KINDS (PMC_REGION_OUTER_OF_RDPMC + 1)
/* Empty calls are kept apart, so that one that ran cold or met an interrupt can be left out. */
#define PMC_SAMPLES 5

/* Never taken by a hotplug callback, and never held while user memory is touched. */
extern struct mutex pmc_session_lock;

/* What one event counted in the calls so far. All zero is none. */
struct pmc_tally {
	u64 sum;
	u64 min;
	u64 span; /* how many values there are from @min to the greatest */
};

/* One region's statistics under one program. A block is one part for each program. */
struct pmc_part {
	u64 calls;
	u64 inner[PMC_CALL_KINDS]; /* what struct pmc_cpu's @ended grew by during them */
	u64 units;
	u64 passed; /* those of @calls that ended under another program; not kept for threads */
	struct pmc_tally counts[];
};

/*
 * A program has a column for each kind of call that can end, then one for each of its counters.
 * The columns of all programs are numbered through.
 */
struct pmc_layout {
	u32 nr_programs; /* of all turns */
	u32 nr_turns, nr_types;
	u32 most_counters;
	u32 nr_columns;
	u32 nr_positions;
	/* The positions that call sites read, a bit for each. 0: they cannot, so we do, by list. */
	u32 keyed;
	u32 block_size;
	struct pmc_part_layout {
		u32 nr_counters;
		u32 nr_counts; /* one more if time is counted */
		u32 first_count; /* in a store's width */
		u32 first_column;
		u32 offset; /* in a block */
		/* 1 + where each counter is in a call's snapshot, up to a 0. */
		u8 positions[PMC_MAX_COUNTERS + 1];
	} parts[PMC_MAX_PROGRAMS];
};

/* The rows of a store from the last reset up to the readout under way. */
struct pmc_taken_rows {
	u64 first, end, missing;
};

/* A pass's results on one CPU. They stay when the CPU goes offline or the pass stops. */
struct pmc_share {
	u64 last[PMC_MAX_COUNTERS]; /* raw, at the last fold */
	struct pmc_cpu_counts result; /* of its first turn, and without the counts */
	/* These two are PMC_OWNER_OTHER's, so a CPU's counts are they and its parts together. */
	u64 *counts; /* the layout's @most_counters for each turn, as in an owner's row */
	void *blocks; /* one for each slot of the pool */
	struct pmc_split split;
	struct pmc_store store;
	struct pmc_taken_rows rows;
	bool took_part;
	int error;
	struct pmc_failure failure;
	struct pmc_pmu pmu;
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
	struct cgroup *cgroup; /* or this is the target, and @by_task is false */
	enum pmc_target target;

	/* Parts. */
	enum pmc_by by;
	u32 max_parts;
	struct pmc_split split_of_programs; /* under the session lock */
	struct work_struct identifying; /* makes every CPU look at its task again */

	/* Regions. They are set up when the first code that could use them appears. */
	bool has_regions;
	bool has_parked; /* @parked has had a task; set before that task can run again */
	struct pmc_table parked;
	atomic_t nr_deep_stretches;
	struct pmc_pool *pool;
	struct pmc_table marks; /* with probes */
	atomic64_t calls_without_task;
	atomic64_t missed_calls; /* whose function is not known */

	/* Details of calls, if @details has flags. */
	struct pmc_store_shape details;
	struct pmc_table stacks;
	u32 *site_slots; /* by path: 1 + the slot of one whose key is a site, or 0 */
	/* Under the session lock: what was collected from threads. */
	struct pmc_store of_programs;
	struct pmc_taken_rows rows_of_programs;

	/* Threads that read the counters themselves. The table is made for the first. */
	bool allows_rdpmc;
	u32 nr_threads;
	struct pmc_table threads;
	raw_spinlock_t threads_lock; /* for changing those two, and a thread's task */

	/* As in the request. */
	u64 session_id;
	const struct cpumask *cpus;
	struct cpumask *dirty;
	unsigned int width;
	bool force;
	struct pmc_program programs[PMC_MAX_PROGRAMS];
	u32 nr_probes, nr_slots, max_tasks, max_calls;
	bool probes_functions;

	/* For each core type: every counter and filter that any of its turns uses. */
	struct pmc_program whole_programs[PMC_MAX_CORE_TYPES];
	struct pmc_layout layout;
	u64 __percpu *counts; /* for the shares */
	u64 mask; /* of a counter's bits */
	u64 fold_ns;
	u64 most_per_fold;
	u64 wrap_ns; /* the shortest possible */

	struct pmc_share __percpu *shares;
	cpumask_var_t armed;
	bool sharing_upset; /* a CPU is restoring registers that armed ones may share */
	bool stopping; /* calls that are still open are no longer dropped ones */
	bool stopped;
	u64 started_ns, stopped_ns; /* CLOCK_BOOTTIME */
	u64 started_ticks;
	u32 suspends;
	size_t memory;
};

/* A PASS request, with what it points to. */
struct pmc_request {
	struct pmc_pass_request head;
	struct pmc_program programs[PMC_MAX_PROGRAMS];
	struct pmc_probe_spec probes[PMC_MAX_PROBES];
	s32 targets[PMC_MAX_TARGETS];
	u32 nr_targets;
	struct pid *tasks[PMC_MAX_TARGETS]; /* those, or NULL */
	struct cgroup *cgroup;
	struct pmc_parts_wanted parts;
	struct pmc_turns turns;
	u32 rate; /* as in struct pmc_rate, or 0 */
	struct pmc_details details;

	/* What the session adds. */
	u64 session_id;
	const struct cpumask *cpus; /* offline ones too; the session outlives its pass */
	unsigned int width; /* of the narrowest counter */
	bool force;
	bool has_user_regions, allows_rdpmc;
	u32 nr_probes; /* that are attached */
	bool probes_functions;
	struct cpumask *dirty; /* the CPUs where giving rdpmc to a program could zero counters */
};

static inline struct pmc_part *pmc_part_at(const struct pmc_layout *layout, void *blocks,
					   size_t block, u32 program)
{
	return blocks + block * layout->block_size + layout->parts[program].offset;
}

/* Makes the range of @tally include the counts from @least to @most. */
static inline void pmc_tally_widen(struct pmc_tally *tally, u64 least, u64 most)
{
	if (tally->span) {
		most = max(most, tally->min + tally->span - 1);
		least = min(least, tally->min);
	}
	tally->min = least;
	tally->span = most - least + 1;
}

/* Whether the totals are split too, among owners that have names. */
static inline bool pmc_pass_has_owners(const struct pmc_pass_state *pass)
{
	return pass->by > PMC_BY_TARGET;
}

/* A call that sleeps keeps its room, so the kernel's default of two for each CPU would run out. */
#define PMC_DEFAULT_CALLS max(1024U, 8 * num_online_cpus())

/* Returns false if the programs of @type use too many counters between them. */
bool pmc_request_merge(const struct pmc_request *request, u32 type, struct pmc_program *whole);
struct pmc_pass_state *pmc_pass_new(const struct pmc_request *request);
void pmc_pass_free(struct pmc_pass_state *pass);
void *pmc_pass_alloc(struct pmc_pass_state *pass, size_t size);
void *pmc_alloc(size_t size);

#endif
