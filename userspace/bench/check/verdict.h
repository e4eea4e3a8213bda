/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What each event must count in each pattern of the check, and the verdict on what it did. */
#ifndef PMC_BENCH_CHECK_VERDICT_H
#define PMC_BENCH_CHECK_VERDICT_H

#include "bench/geometry.h"
#include "lib/core/role.h"

/* The first four are pointer chases, numbered like the level that serves them. */
enum pmc_check_pattern {
	PMC_CHASE_L1,
	PMC_CHASE_L2,
	PMC_CHASE_L3,
	PMC_CHASE_MEMORY,
	PMC_FOUR_WORDS, /* four loads from each flushed line */
	PMC_STORES_L1,
	PMC_STORES_L3,
	PMC_STORES_MEMORY,
	PMC_CHASE_FAR, /* flushed lines in another socket's memory */
	PMC_CHECK_PATTERNS
};

/* An event of the check is a role, or one of those that bear witness to AMD's fills. */
enum {
	PMC_WITNESS_L2_REQUESTS = PMC_ROLE_COUNT, /* these two include L1's prefetches */
	PMC_WITNESS_L2_MISSES,
	PMC_WITNESS_PREFETCHES, /* the lines that those brought */
	PMC_CHECK_EVENTS
};

/* From the best to the worst: that of several rows is the largest of theirs. */
enum pmc_verdict {
	PMC_NOT_CHECKED,
	PMC_PASS,
	PMC_INCONCLUSIVE,
	PMC_FAIL
};

enum pmc_tolerance {
	PMC_TOLERANCE_EXACT,
	PMC_TOLERANCE_DISPATCHED,
	PMC_TOLERANCE_SERVED,
	PMC_TOLERANCE_FILLED,
	PMC_TOLERANCE_STRAY,
	PMC_TOLERANCE_TRAFFIC,
	PMC_TOLERANCE_IN_FLIGHT,
	PMC_TOLERANCE_CLOCK,
	PMC_TOLERANCE_SLOTS,
	PMC_TOLERANCE_RETIRING,
	PMC_TOLERANCES
};

/* One event over the calls of one pattern, for each step of the pattern. */
struct pmc_per_step {
	bool measured; /* false if the core lacks the event, or the pattern did not run */
	bool disturbed; /* the count is invalid */
	double mean, min, max;
};

/* All that was seen on one core type. */
struct pmc_evidence {
	struct pmc_geometry geometry;
	bool amd;
	bool prefetchers; /* they may have been on */
	struct pmc_per_step samples[PMC_CHECK_PATTERNS][PMC_CHECK_EVENTS];
};

/* For each step, like a sample. */
struct pmc_judgement {
	double expected, low, high; /* @high may be infinite */
	enum pmc_tolerance tolerance;
	enum pmc_verdict verdict;
	const char *why; /* for a verdict that the numbers alone do not explain, or NULL */
};

/* False if @pattern says nothing certain about @event. */
bool pmc_judge_event(const struct pmc_evidence *evidence, enum pmc_check_pattern pattern,
		     unsigned int event, struct pmc_judgement *judgement);
/*
 * A counter that counted instructions or cycles in the L1 chase. @kernel: in both rings, so that
 * interrupts are in the count.
 */
void pmc_judge_counter(const struct pmc_per_step *sample, enum pmc_role role, bool kernel,
		       struct pmc_judgement *judgement);
/*
 * The counters of all slots and of retiring ones, in that chase. @width: the slots in a cycle, or 0
 * if that is not known. @shared: a sibling thread may have taken half of them.
 */
void pmc_judge_slots(const struct pmc_per_step *sample, const struct pmc_per_step *cycles,
		     unsigned int width, bool shared, struct pmc_judgement *judgement);
void pmc_judge_retiring(const struct pmc_per_step *sample, struct pmc_judgement *judgement);
/* For a pattern that ran with the event in the plan, where no count is not the same as a pass. */
void pmc_doubt_missing(struct pmc_judgement *judgement);

/* As it is typed. */
const char *pmc_check_event_name(unsigned int event);
const char *pmc_check_pattern_name(enum pmc_check_pattern pattern);
const char *pmc_verdict_name(enum pmc_verdict verdict);
const char *pmc_tolerance_name(enum pmc_tolerance tolerance);
const char *pmc_tolerance_reason(enum pmc_tolerance tolerance);

#endif
