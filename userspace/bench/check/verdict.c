// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What each event must count in each pattern of the check, and the verdict on what it did.
 *
 * The number of loads is certain, but where they are served is only likely: a neighbour can evict
 * the lines, and a cache can keep more than LRU would. That must not be blamed on a counter, and
 * a wrong counter must not pass for it. So a load counts as served elsewhere only if an event of
 * another family, one that counts the traffic between two levels, saw the same.
 */
#include <math.h>
#include <sys/param.h>

#include <glib.h>

#include "bench/check/verdict.h"
#include "bench/pattern.h"

#define EXACT_MARGIN 0.02
#define SERVED_LOW 0.85
#define SERVED_HIGH 1.05
#define STRAY_HIGH 0.10
#define TRAFFIC_LOW 0.75
#define TRAFFIC_HIGH 2.5
#define TRAFFIC_HIGH_PREFETCHING 6.0
#define IN_FLIGHT_LOW 1.0
#define CLOCK_LOW 0.25
#define SLOTS_MARGIN 0.10
/* The share of flushed lines that prefetchers may guess. */
#define PREFETCHED 0.15
/* With more of its loads served elsewhere, a chase no longer tests its level. */
#define MAX_DISPLACED 0.5

static const struct {
	const char *name, *reason;
} tolerances[PMC_TOLERANCES] = {
	[PMC_TOLERANCE_EXACT] = { "exact",
				  "within 2%: the loop is assembly, and only entering it and returning from interrupts add to it" },
	[PMC_TOLERANCE_SERVED] = { "served",
				   "85% to 105% of the loads that reached the level: interrupts evict lines, and a load that is replayed after a TLB miss can change class" },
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

#define AT(level) (1U << (level))
#define FROM(level) (AT(PMC_DEPTHS) - AT(level))

/* The retired-load events, by the levels whose loads they count. */
static const unsigned int classes[PMC_ROLE_COUNT] = {
	[PMC_ROLE_L1_HIT] = AT(PMC_L1), [PMC_ROLE_L1_MISS] = FROM(PMC_L2),
	[PMC_ROLE_L2_HIT] = AT(PMC_L2), [PMC_ROLE_L2_MISS] = FROM(PMC_L3),
	[PMC_ROLE_L3_HIT] = AT(PMC_L3), [PMC_ROLE_L3_MISS] = AT(PMC_MEMORY),
};

/* Every other event. Each has a pattern that must move it and one that must not. */
static const struct expectation {
	enum pmc_role role;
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
};

/* The shares of a chase's loads that were not served by its own level. */
struct displacement {
	double room; /* what the nearer levels may have served */
	double nearer, further;
};

/* The share of a chase's loads that @role counted, or @otherwise if that is not known. */
static double share(const struct pmc_evidence *evidence, enum pmc_depth chase, enum pmc_role role,
		    double otherwise)
{
	const struct pmc_per_step *sample = &evidence->samples[chase][role];

	return sample->measured && !sample->disturbed ? MIN(sample->mean, 1) : otherwise;
}

/* The event that counts the lines which come from beyond @cache. */
static enum pmc_role witness(const struct pmc_geometry *geometry, enum pmc_depth cache)
{
	if (cache == PMC_L1)
		return PMC_ROLE_L1_FILLS;
	return cache >= pmc_last_cache(geometry) ? PMC_ROLE_LLC_MISSES : PMC_ROLE_LLC_REFERENCES;
}

/* The share of the flushed lines that the load events did not see coming from memory. */
static double not_from_memory(const struct pmc_evidence *evidence)
{
	double beyond_l2 = share(evidence, PMC_MEMORY, PMC_ROLE_L2_MISS, 0);
	double l3_hits = share(evidence, PMC_MEMORY, PMC_ROLE_L3_HIT, 0);

	return 1 - share(evidence, PMC_MEMORY, PMC_ROLE_L3_MISS, MAX(beyond_l2 - l3_hits, 0));
}

/* @unconfirmed: take the load events' word for how many flushed lines were prefetched. */
static struct displacement displacement(const struct pmc_evidence *evidence, enum pmc_depth level,
					bool unconfirmed)
{
	static const enum pmc_role hits[] = { PMC_ROLE_L1_HIT, PMC_ROLE_L2_HIT, PMC_ROLE_L3_HIT };
	const struct pmc_geometry *geometry = &evidence->geometry;
	struct displacement moved = { 0 };

	if (level != PMC_L1) {
		double unseen = 1 - share(evidence, level, witness(geometry, level - 1), 1);
		size_t bytes = pmc_working_set(geometry, level);

		if (unconfirmed && level == PMC_MEMORY)
			unseen = MAX(unseen, not_from_memory(evidence));
		moved.nearer = share(evidence, level, PMC_ROLE_FB_HIT, 0);
		for (enum pmc_depth nearer = PMC_L1; nearer < level; nearer++)
			moved.nearer += share(evidence, level, hits[nearer], 0);
		if (bytes)
			moved.room = (double)pmc_capacity(geometry, level - 1) / (double)bytes;
		else if (evidence->prefetchers)
			moved.room = PREFETCHED;
		moved.room = MAX(moved.room, MIN(moved.nearer, unseen));
		moved.nearer = MIN(moved.nearer, moved.room);
	}
	if (level != PMC_MEMORY) {
		double missing = 1 - moved.nearer - share(evidence, level, hits[level], 0);

		moved.further =
			MIN(MAX(missing, 0), share(evidence, level, witness(geometry, level), 0));
	}
	return moved;
}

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
	case PMC_TOLERANCE_SERVED:
		low = reached * SERVED_LOW;
		high = SERVED_HIGH;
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
			     const struct displacement *moved)
{
	decide(judgement, sample);
	if (sample->measured && moved->nearer + moved->further > MAX_DISPLACED) {
		judgement->verdict = PMC_INCONCLUSIVE;
		judgement->why =
			"two kinds of event agree that another level served most of the loads: the cache is in use, or is not as CPUID describes it";
	}
}

static void judge_class(const struct pmc_evidence *evidence, enum pmc_depth level,
			enum pmc_role role, bool unconfirmed, struct pmc_judgement *judgement)
{
	struct displacement moved = displacement(evidence, level, unconfirmed);
	bool further = classes[role] & FROM(level + 1);

	if (classes[role] & AT(level)) {
		double reached = 1 - moved.nearer - (further ? 0 : moved.further);

		set_range(judgement, PMC_TOLERANCE_SERVED, 1, reached, evidence->prefetchers);
	} else {
		set_range(judgement, PMC_TOLERANCE_STRAY, 0, 0, evidence->prefetchers);
		judgement->high += further ? moved.further : moved.room;
	}
	decide_displaced(judgement, &evidence->samples[level][role], &moved);
}

/* The chase whose lines @pattern uses, and which tells where those were. */
static enum pmc_depth level_of(enum pmc_check_pattern pattern)
{
	switch (pattern) {
	case PMC_STORES_L1:
		return PMC_L1;
	case PMC_STORES_L3:
		return PMC_L3;
	default:
		return MIN((int)pattern, PMC_MEMORY);
	}
}

static void judge_other(const struct pmc_evidence *evidence, const struct expectation *row,
			bool unconfirmed, struct pmc_judgement *judgement)
{
	const struct pmc_per_step *sample = &evidence->samples[row->pattern][row->role];
	struct displacement moved = displacement(evidence, level_of(row->pattern), unconfirmed);

	set_range(judgement, row->tolerance, row->expected, 1 - moved.room - moved.further,
		  evidence->prefetchers);
	if (row->tolerance == PMC_TOLERANCE_STRAY)
		judgement->high += moved.further;
	if (row->tolerance == PMC_TOLERANCE_EXACT || row->tolerance == PMC_TOLERANCE_CLOCK)
		decide(judgement, sample);
	else
		decide_displaced(judgement, sample, &moved);
}

static bool judge(const struct pmc_evidence *evidence, enum pmc_check_pattern pattern,
		  enum pmc_role role, bool unconfirmed, struct pmc_judgement *judgement)
{
	if (classes[role] && pattern <= PMC_CHASE_MEMORY) {
		judge_class(evidence, level_of(pattern), role, unconfirmed, judgement);
		return true;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(expectations); i++) {
		if (expectations[i].role == role && expectations[i].pattern == pattern) {
			judge_other(evidence, &expectations[i], unconfirmed, judgement);
			return true;
		}
	}
	return false;
}

/*
 * No event confirms a prefetch of a flushed line, since those that count traffic count it in the
 * demand's place. So what a prefetcher would explain can neither pass nor fail.
 */
bool pmc_judge_event(const struct pmc_evidence *evidence, enum pmc_check_pattern pattern,
		     enum pmc_role role, struct pmc_judgement *judgement)
{
	struct pmc_judgement lenient;

	if (!judge(evidence, pattern, role, false, judgement))
		return false;
	if (judgement->verdict == PMC_FAIL && judge(evidence, pattern, role, true, &lenient) &&
	    lenient.verdict != PMC_FAIL) {
		judgement->verdict = PMC_INCONCLUSIVE;
		judgement->why =
			"loads of flushed lines count as cache hits: a prefetcher fetched the lines, or the events are wrong";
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

const char *pmc_check_pattern_name(enum pmc_check_pattern pattern)
{
	static const char *const names[PMC_CHECK_PATTERNS] = {
		"chase-l1",   "chase-l2",  "chase-l3",	"chase-memory",
		"four-words", "stores-l1", "stores-l3", "stores-memory",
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
