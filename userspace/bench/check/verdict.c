// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What each event must count in each pattern of the check, and the verdict on what it did. */
#include <math.h>
#include <sys/param.h>

#include <glib.h>

#include "bench/check/displacement.h"
#include "bench/pattern.h"

#define EXACT_MARGIN 0.02
#define DISPATCHED_HIGH 1.25
#define SERVED_LOW 0.85
#define SERVED_HIGH 1.05
#define FILLED_HIGH 1.15
#define STRAY_HIGH 0.10
#define TRAFFIC_LOW 0.75
#define TRAFFIC_HIGH 2.5
#define TRAFFIC_HIGH_PREFETCHING 6.0
#define IN_FLIGHT_LOW 1.0
#define CLOCK_LOW 0.25
#define SLOTS_MARGIN 0.10
/* With more of its loads served elsewhere, a chase no longer tests its level. */
#define MAX_DISPLACED 0.5

static const struct {
	const char *name, *reason;
} tolerances[PMC_TOLERANCES] = {
	[PMC_TOLERANCE_EXACT] = { "exact",
				  "within 2%: the loop is assembly, and only entering it and returning from interrupts add to it" },
	[PMC_TOLERANCE_DISPATCHED] = { "dispatched",
				       "98% to 125%: accesses count before they retire, so an interrupt or a wrong path adds some" },
	[PMC_TOLERANCE_SERVED] = { "served",
				   "85% to 105% of the loads that reached the level: interrupts evict lines, and a load that is replayed after a TLB miss can change class" },
	[PMC_TOLERANCE_FILLED] = { "filled",
				   "85% to 115% of the lines that had to come from there: interrupts evict lines, speculation fetches more, and a prefetched line is no demand fill" },
	[PMC_TOLERANCE_STRAY] = { "stray",
				  "up to 10% of the steps, for the same reasons, plus what a nearer cache can hold if it is not LRU, and what a second event confirms was evicted" },
	[PMC_TOLERANCE_TRAFFIC] = { "traffic",
				    "0.75 to 2.5 for each line, or to 6 with prefetchers on: page walks, retries and prefetches count too, and a prefetch can take a demand's place" },
	[PMC_TOLERANCE_IN_FLIGHT] = { "in-flight",
				      "one to three for each line: a load that issues after the line has come hits L1" },
	[PMC_TOLERANCE_CLOCK] = { "clock",
				  "a floor of a quarter for each load: a dependent load takes a cycle or more, and the reference clock can be slower than the core's" },
	[PMC_TOLERANCE_SLOTS] = { "slots",
				  "within 10% of the cycles times the core's width, or down to half where a sibling thread may share the core" },
	[PMC_TOLERANCE_RETIRING] = { "retiring",
				     "two or three slots for each step, since the loop's last two instructions can fuse" },
};

/* Intel's retired-load events and AMD's fill events, by the places whose loads they count. */
static const unsigned int classes[PMC_CHECK_EVENTS] = {
	[PMC_ROLE_L1_HIT] = PMC_AT(PMC_L1),
	[PMC_ROLE_L1_MISS] = PMC_FROM(PMC_L2),
	[PMC_ROLE_L2_HIT] = PMC_AT(PMC_L2),
	[PMC_ROLE_L2_MISS] = PMC_FROM(PMC_L3),
	[PMC_ROLE_L3_HIT] = PMC_AT(PMC_L3),
	[PMC_ROLE_L3_MISS] = PMC_FROM(PMC_MEMORY),
	[PMC_ROLE_DEMAND_FILLS] = PMC_FROM(PMC_L2),
	[PMC_ROLE_FROM_L2] = PMC_AT(PMC_L2),
	[PMC_ROLE_FROM_L3] = PMC_AT(PMC_L3),
	[PMC_ROLE_FROM_NEAR_MEMORY] = PMC_AT(PMC_MEMORY),
	[PMC_ROLE_FROM_FAR_MEMORY] = PMC_AT(PMC_FAR),
	[PMC_ROLE_FROM_ELSEWHERE] = PMC_AT(PMC_ELSEWHERE),
};

/* Every other event. Each has a pattern that must move it and one that must not. */
static const struct expectation {
	unsigned int event;
	enum pmc_check_pattern pattern;
	enum pmc_tolerance tolerance;
	double expected;
} expectations[] = {
	{ PMC_ROLE_INSTRUCTIONS, PMC_CHASE_L1, PMC_TOLERANCE_EXACT, PMC_CHASE_INSTRUCTIONS },
	{ PMC_ROLE_CYCLES, PMC_CHASE_L1, PMC_TOLERANCE_CLOCK, CLOCK_LOW },
	{ PMC_ROLE_REF_CYCLES, PMC_CHASE_L1, PMC_TOLERANCE_CLOCK, CLOCK_LOW },
	{ PMC_ROLE_ALL_LOADS, PMC_CHASE_L1, PMC_TOLERANCE_EXACT, 1 },
	{ PMC_ROLE_ALL_LOADS, PMC_CHASE_MEMORY, PMC_TOLERANCE_EXACT, 1 },
	{ PMC_ROLE_ALL_LOADS, PMC_STORES_L1, PMC_TOLERANCE_EXACT, 0 },
	{ PMC_ROLE_ALL_STORES, PMC_CHASE_L1, PMC_TOLERANCE_EXACT, 0 },
	{ PMC_ROLE_ALL_STORES, PMC_STORES_L1, PMC_TOLERANCE_EXACT, 1 },
	{ PMC_ROLE_FB_HIT, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_FB_HIT, PMC_FOUR_WORDS, PMC_TOLERANCE_IN_FLIGHT, 3 },
	{ PMC_ROLE_L1_FILLS, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_L1_FILLS, PMC_CHASE_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_L1_FILLS, PMC_STORES_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_L2_ALL_RFO, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_L2_ALL_RFO, PMC_STORES_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_L2_TRANS_RFO, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_L2_TRANS_RFO, PMC_STORES_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_LLC_REFERENCES, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_LLC_REFERENCES, PMC_CHASE_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_LLC_MISSES, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_LLC_MISSES, PMC_CHASE_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_READ_L3_HIT, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_READ_L3_HIT, PMC_CHASE_L3, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_READ_L3_MISS, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_READ_L3_MISS, PMC_CHASE_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_RFO_L3_HIT, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_RFO_L3_HIT, PMC_STORES_L3, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_RFO_L3_MISS, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_RFO_L3_MISS, PMC_STORES_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	/* Not in the fenced patterns, as a fence may be dispatched like an access. */
	{ PMC_ROLE_L1_ACCESSES, PMC_CHASE_L1, PMC_TOLERANCE_DISPATCHED, 1 },
	{ PMC_ROLE_L1_ACCESSES, PMC_CHASE_MEMORY, PMC_TOLERANCE_DISPATCHED, 1 },
	{ PMC_ROLE_L1_ACCESSES, PMC_FOUR_WORDS, PMC_TOLERANCE_DISPATCHED, 4 },
	{ PMC_ROLE_L1_ACCESSES, PMC_STORES_L1, PMC_TOLERANCE_DISPATCHED, 1 },
	{ PMC_ROLE_DEMAND_FILLS, PMC_FOUR_WORDS, PMC_TOLERANCE_FILLED, 1 },
	{ PMC_ROLE_DEMAND_FILLS, PMC_STORES_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_ROLE_DEMAND_FILLS, PMC_STORES_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_FROM_L3, PMC_STORES_L3, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_ROLE_FROM_NEAR_MEMORY, PMC_STORES_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_WITNESS_L2_REQUESTS, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_WITNESS_L2_REQUESTS, PMC_CHASE_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
	{ PMC_WITNESS_L2_MISSES, PMC_CHASE_L1, PMC_TOLERANCE_STRAY, 0 },
	{ PMC_WITNESS_L2_MISSES, PMC_CHASE_MEMORY, PMC_TOLERANCE_TRAFFIC, 1 },
};

/* @reached: the share of the steps that the event must have seen. */
static void set_range(struct pmc_judgement *judgement, enum pmc_tolerance tolerance,
		      double expected, double reached, bool prefetchers)
{
	double low = 0, high = INFINITY;

	switch (tolerance) {
	case PMC_TOLERANCE_EXACT:
		low = expected * (1 - EXACT_MARGIN);
		high = expected ? expected * (1 + EXACT_MARGIN) : EXACT_MARGIN;
		break;
	case PMC_TOLERANCE_DISPATCHED:
		low = expected * (1 - EXACT_MARGIN);
		high = expected * DISPATCHED_HIGH;
		break;
	case PMC_TOLERANCE_SERVED:
	case PMC_TOLERANCE_FILLED:
		low = reached * SERVED_LOW;
		high = tolerance == PMC_TOLERANCE_SERVED ? SERVED_HIGH : FILLED_HIGH;
		break;
	case PMC_TOLERANCE_STRAY:
		high = STRAY_HIGH;
		break;
	case PMC_TOLERANCE_TRAFFIC:
		low = reached * TRAFFIC_LOW;
		high = prefetchers ? TRAFFIC_HIGH_PREFETCHING : TRAFFIC_HIGH;
		break;
	case PMC_TOLERANCE_IN_FLIGHT:
		low = IN_FLIGHT_LOW;
		high = expected * SERVED_HIGH;
		break;
	default:
		low = expected;
		break;
	}
	*judgement = (struct pmc_judgement){
		.expected = expected, .low = MAX(low, 0), .high = high, .tolerance = tolerance
	};
}

/* Noise comes and goes, and a fault stays: only what is wrong in every call fails. */
static void decide(struct pmc_judgement *judgement, const struct pmc_per_step *sample)
{
	if (!sample->measured) {
		judgement->verdict = PMC_NOT_CHECKED;
	} else if (sample->disturbed) {
		judgement->verdict = PMC_INCONCLUSIVE;
		judgement->why = "something else changed the counters meanwhile";
	} else if (sample->mean >= judgement->low && sample->mean <= judgement->high) {
		judgement->verdict = PMC_PASS;
	} else if (sample->max < judgement->low || sample->min > judgement->high) {
		judgement->verdict = PMC_FAIL;
	} else {
		judgement->verdict = PMC_INCONCLUSIVE;
		judgement->why = "the calls disagree with each other, as on a busy machine";
	}
}

static void decide_displaced(struct pmc_judgement *judgement, const struct pmc_per_step *sample,
			     const struct pmc_displacement *moved)
{
	decide(judgement, sample);
	if (sample->measured && moved->nearer + moved->further > MAX_DISPLACED) {
		judgement->verdict = PMC_INCONCLUSIVE;
		judgement->why =
			"two kinds of event agree that another level served most of the loads: the cache is in use, or is not as CPUID describes it";
	}
}

static void judge_class(const struct pmc_evidence *evidence, enum pmc_check_pattern chase,
			unsigned int event, bool unconfirmed, struct pmc_judgement *judgement)
{
	struct pmc_displacement moved = pmc_displacement(evidence, chase, unconfirmed);
	bool further = classes[event] & pmc_further_than(chase);

	if (classes[event] & PMC_AT(pmc_home_of(chase))) {
		enum pmc_tolerance tolerance =
			evidence->amd ? PMC_TOLERANCE_FILLED : PMC_TOLERANCE_SERVED;
		double reached = 1 - moved.nearer - (further ? 0 : moved.further);

		set_range(judgement, tolerance, 1, reached, evidence->prefetchers);
	} else {
		set_range(judgement, PMC_TOLERANCE_STRAY, 0, 0, evidence->prefetchers);
		judgement->high += further ? moved.further : moved.room;
	}
	decide_displaced(judgement, &evidence->samples[chase][event], &moved);
}

static void judge_other(const struct pmc_evidence *evidence, const struct expectation *row,
			bool unconfirmed, struct pmc_judgement *judgement)
{
	const struct pmc_per_step *sample = &evidence->samples[row->pattern][row->event];
	struct pmc_displacement moved =
		pmc_displacement(evidence, pmc_chase_of(row->pattern), unconfirmed);

	set_range(judgement, row->tolerance, row->expected, 1 - moved.room - moved.further,
		  evidence->prefetchers);
	if (row->tolerance == PMC_TOLERANCE_STRAY)
		judgement->high += moved.further;
	if (row->tolerance == PMC_TOLERANCE_EXACT || row->tolerance == PMC_TOLERANCE_DISPATCHED ||
	    row->tolerance == PMC_TOLERANCE_CLOCK)
		decide(judgement, sample);
	else
		decide_displaced(judgement, sample, &moved);
}

static bool judge(const struct pmc_evidence *evidence, enum pmc_check_pattern pattern,
		  unsigned int event, bool unconfirmed, struct pmc_judgement *judgement)
{
	if (classes[event] && pattern == pmc_chase_of(pattern) &&
	    (evidence->amd || pattern != PMC_CHASE_FAR)) {
		judge_class(evidence, pattern, event, unconfirmed, judgement);
		return true;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(expectations); i++) {
		if (expectations[i].event == event && expectations[i].pattern == pattern) {
			judge_other(evidence, &expectations[i], unconfirmed, judgement);
			return true;
		}
	}
	return false;
}

static const char *why_unconfirmed(const struct pmc_evidence *evidence,
				   enum pmc_check_pattern chase)
{
	double further = pmc_displacement(evidence, chase, true).further -
			 pmc_displacement(evidence, chase, false).further;

	if (!evidence->amd)
		return "loads of flushed lines count as cache hits: a prefetcher fetched the lines, or the events are wrong";
	if (further <= STRAY_HIGH)
		return "too few lines count as demand fills from there: a prefetcher fetched them, or the events are wrong";
	if (chase == PMC_CHASE_L3)
		return "lines count as coming from beyond L3: the cache is in use, or the events are wrong";
	return "lines count as coming from other memory: it is not where Linux shows it, as when interleaved or in a guest, or the events are wrong";
}

/*
 * No event confirms that a prefetch served a load, since those that count traffic count it in the
 * demand's place; and on AMD none sees beyond L2. What those would explain can neither pass nor
 * fail.
 */
bool pmc_judge_event(const struct pmc_evidence *evidence, enum pmc_check_pattern pattern,
		     unsigned int event, struct pmc_judgement *judgement)
{
	struct pmc_judgement lenient;

	if (!judge(evidence, pattern, event, false, judgement))
		return false;
	if (judgement->verdict == PMC_FAIL && judge(evidence, pattern, event, true, &lenient) &&
	    lenient.verdict != PMC_FAIL) {
		judgement->verdict = PMC_INCONCLUSIVE;
		judgement->why = why_unconfirmed(evidence, pmc_chase_of(pattern));
	}
	return true;
}

void pmc_judge_counter(const struct pmc_per_step *sample, enum pmc_role role, bool kernel,
		       struct pmc_judgement *judgement)
{
	if (role == PMC_ROLE_INSTRUCTIONS)
		set_range(judgement, PMC_TOLERANCE_EXACT, PMC_CHASE_INSTRUCTIONS, 1, false);
	else
		set_range(judgement, PMC_TOLERANCE_CLOCK, CLOCK_LOW, 1, false);
	decide(judgement, sample);
	if (!kernel || !sample->measured || sample->disturbed || sample->mean <= judgement->high)
		return;
	/* Interrupts can only add, so one undisturbed call is proof, and none is no disproof. */
	if (sample->min >= judgement->low && sample->min <= judgement->high) {
		judgement->verdict = PMC_PASS;
		judgement->why = "it has to count interrupts too, and the least call is right";
	} else {
		judgement->verdict = PMC_INCONCLUSIVE;
		judgement->why = "it has to count interrupts too, and no call was free of them";
	}
}

void pmc_judge_slots(const struct pmc_per_step *sample, const struct pmc_per_step *cycles,
		     unsigned int width, bool shared, struct pmc_judgement *judgement)
{
	/* With nothing to compare them with, slots are one more clock. */
	if (!width || !cycles->measured || cycles->disturbed || cycles->min < CLOCK_LOW) {
		pmc_judge_counter(sample, PMC_ROLE_CYCLES, false, judgement);
		return;
	}
	*judgement = (struct pmc_judgement){
		.expected = width * cycles->mean,
		.low = width * cycles->min * (1 - SLOTS_MARGIN) / (shared ? 2 : 1),
		.high = width * cycles->max * (1 + SLOTS_MARGIN),
		.tolerance = PMC_TOLERANCE_SLOTS,
	};
	decide(judgement, sample);
	if (judgement->verdict == PMC_FAIL)
		judgement->why = "either it or the cycles of fixed counter 1 are wrong";
}

void pmc_judge_retiring(const struct pmc_per_step *sample, struct pmc_judgement *judgement)
{
	set_range(judgement, PMC_TOLERANCE_EXACT, PMC_CHASE_INSTRUCTIONS, 1, false);
	judgement->low = (PMC_CHASE_INSTRUCTIONS - 1) * (1 - EXACT_MARGIN);
	judgement->tolerance = PMC_TOLERANCE_RETIRING;
	decide(judgement, sample);
}

void pmc_doubt_missing(struct pmc_judgement *judgement)
{
	if (judgement->verdict != PMC_NOT_CHECKED)
		return;
	judgement->verdict = PMC_INCONCLUSIVE;
	judgement->why = "no call of the pattern was counted";
}

const char *pmc_check_event_name(unsigned int event)
{
	/* On AMD, perf's cache-misses are L2's. */
	static const char *const witnesses[] = { "L1-dcache-load-misses", "cache-misses",
						 "L1-dcache-prefetches" };

	return event < PMC_ROLE_COUNT ? pmc_role_id(event) : witnesses[event - PMC_ROLE_COUNT];
}

const char *pmc_check_pattern_name(enum pmc_check_pattern pattern)
{
	static const char *const names[PMC_CHECK_PATTERNS] = {
		"chase-l1",  "chase-l2",  "chase-l3",	   "chase-memory", "four-words",
		"stores-l1", "stores-l3", "stores-memory", "chase-far",
	};

	return names[pattern];
}

const char *pmc_verdict_name(enum pmc_verdict verdict)
{
	static const char *const names[] = { "not_checked", "pass", "inconclusive", "fail" };

	return names[verdict];
}

const char *pmc_tolerance_name(enum pmc_tolerance tolerance)
{
	return tolerances[tolerance].name;
}

const char *pmc_tolerance_reason(enum pmc_tolerance tolerance)
{
	return tolerances[tolerance].reason;
}
