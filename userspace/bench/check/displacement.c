// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Where the loads of a chase were really served.
 *
 * The number of loads is certain, but where they are served is only likely: a neighbour can evict
 * the lines, and a cache can keep more than LRU would. That must not be blamed on a counter, and
 * a wrong counter must not pass for it. So a load counts as served elsewhere only if an event of
 * another family, one that counts the traffic between two levels, saw the same.
 */
#include <math.h>

#include <glib.h>

#include "bench/check/displacement.h"

/* The share of flushed lines that prefetchers may guess. */
#define PREFETCHED 0.15
#define FEW_FILLS 0.10
/* The sources are counted in several passes, between which what a cache keeps can drift. */
#define FLUSHED_MARGIN 0.05
#define WARM_MARGIN 0.15

/* PMC_ROLE_NONE, which is never measured, stands where a vendor has no event. */
struct vendor {
	unsigned int served[PMC_PLACES];
	unsigned int beyond[PMC_MEMORY]; /* of another family: the lines from beyond each cache */
};

static const struct vendor intel = {
	{ PMC_ROLE_L1_HIT, PMC_ROLE_L2_HIT, PMC_ROLE_L3_HIT },
	{ PMC_ROLE_L1_FILLS, PMC_ROLE_LLC_REFERENCES, PMC_ROLE_LLC_MISSES },
};

static const struct vendor amd = {
	{ PMC_ROLE_NONE, PMC_ROLE_FROM_L2, PMC_ROLE_FROM_L3, PMC_ROLE_FROM_NEAR_MEMORY,
	  PMC_ROLE_FROM_FAR_MEMORY, PMC_ROLE_FROM_ELSEWHERE },
	{ PMC_WITNESS_L2_REQUESTS, PMC_WITNESS_L2_MISSES },
};

static const struct vendor *vendor_of(const struct pmc_evidence *evidence)
{
	return evidence->amd ? &amd : &intel;
}

enum pmc_check_pattern pmc_chase_of(enum pmc_check_pattern pattern)
{
	switch (pattern) {
	case PMC_STORES_L1:
		return PMC_CHASE_L1;
	case PMC_STORES_L3:
		return PMC_CHASE_L3;
	case PMC_FOUR_WORDS:
	case PMC_STORES_MEMORY:
		return PMC_CHASE_MEMORY;
	default:
		return pattern;
	}
}

unsigned int pmc_home_of(enum pmc_check_pattern chase)
{
	return chase == PMC_CHASE_FAR ? PMC_FAR : (unsigned int)chase;
}

unsigned int pmc_further_than(enum pmc_check_pattern chase)
{
	return PMC_FROM(MIN(pmc_home_of(chase), PMC_MEMORY)) & ~PMC_AT(pmc_home_of(chase));
}

/* The share of a chase's loads that @event counted, or @otherwise if that is not known. */
static double share(const struct pmc_evidence *evidence, enum pmc_check_pattern chase,
		    unsigned int event, double otherwise)
{
	const struct pmc_per_step *sample = &evidence->samples[chase][event];

	return sample->measured && !sample->disturbed ? MIN(sample->mean, 1) : otherwise;
}

static double served_by(const struct pmc_evidence *evidence, enum pmc_check_pattern chase,
			unsigned int places)
{
	double sum = 0;

	for (unsigned int place = 0; place < PMC_PLACES; place++)
		if (places & PMC_AT(place))
			sum += share(evidence, chase, vendor_of(evidence)->served[place], 0);
	return sum;
}

/* AMD counts no L1 hit: that is a load without a fill. Only a prefetch makes a flushed line one. */
static double unfilled(const struct pmc_evidence *evidence, enum pmc_check_pattern chase)
{
	double filled = MAX(share(evidence, chase, PMC_ROLE_DEMAND_FILLS, 1),
			    served_by(evidence, chase, PMC_FROM(PMC_L2)));
	double most = pmc_home_of(chase) < PMC_MEMORY ?
			      1 :
			      share(evidence, chase, PMC_WITNESS_PREFETCHES, 1);

	return CLAMP(1 - filled, 0, most);
}

/* The event that counts the lines which come from beyond @cache. */
static unsigned int witness(const struct pmc_evidence *evidence, enum pmc_depth cache)
{
	bool last = !evidence->amd && cache >= pmc_last_cache(&evidence->geometry);

	return vendor_of(evidence)->beyond[last ? PMC_L3 : cache];
}

/* The share of the flushed lines that the load events did not see coming from memory. */
static double not_from_memory(const struct pmc_evidence *evidence, enum pmc_check_pattern chase)
{
	double beyond_l2 = share(evidence, chase, PMC_ROLE_L2_MISS, 0);
	double l3_hits = share(evidence, chase, PMC_ROLE_L3_HIT, 0);

	return 1 - share(evidence, chase, PMC_ROLE_L3_MISS, MAX(beyond_l2 - l3_hits, 0)) -
	       served_by(evidence, chase, PMC_FROM(PMC_MEMORY));
}

/* The share of a chase's loads that seem not to have got as far as @level. */
static double stopped_short(const struct pmc_evidence *evidence, enum pmc_check_pattern chase,
			    enum pmc_depth level, bool unconfirmed)
{
	unsigned int event = witness(evidence, level - 1) ?: witness(evidence, PMC_L2);
	double unseen = 1 - share(evidence, chase, event, 1);

	if (!unconfirmed)
		return unseen;
	unseen += share(evidence, chase, PMC_WITNESS_PREFETCHES, 0);
	return level == PMC_MEMORY ? MAX(unseen, not_from_memory(evidence, chase)) : unseen;
}

struct pmc_displacement pmc_displacement(const struct pmc_evidence *evidence,
					 enum pmc_check_pattern chase, bool unconfirmed)
{
	const struct pmc_geometry *geometry = &evidence->geometry;
	enum pmc_depth level = MIN(pmc_home_of(chase), PMC_MEMORY);
	struct pmc_displacement moved = { 0 };
	double missing, evicted = 0;

	if (level != PMC_L1) {
		double unseen = stopped_short(evidence, chase, level, unconfirmed);
		size_t bytes = pmc_working_set(geometry, level);

		moved.nearer = share(evidence, chase, PMC_ROLE_FB_HIT, 0) +
			       unfilled(evidence, chase) +
			       served_by(evidence, chase, ~PMC_FROM(level));
		if (bytes)
			moved.room = (double)pmc_capacity(geometry, level - 1) / (double)bytes;
		else if (evidence->prefetchers)
			moved.room = PREFETCHED;
		moved.room = MAX(moved.room, MIN(moved.nearer, unseen));
		moved.nearer = MIN(moved.nearer, moved.room);
	}
	missing = 1 - moved.nearer - served_by(evidence, chase, PMC_AT(pmc_home_of(chase)));
	if (level == PMC_L1 && evidence->amd)
		missing -= unfilled(evidence, chase);
	if (level != PMC_MEMORY && witness(evidence, level))
		evicted = share(evidence, chase, witness(evidence, level), 0);
	else if (unconfirmed)
		evicted = served_by(evidence, chase, pmc_further_than(chase));
	moved.further = CLAMP(missing, 0, evicted);
	return moved;
}

double pmc_sources_misfit(const struct pmc_evidence *evidence, enum pmc_check_pattern pattern)
{
	const struct pmc_per_step *all = &evidence->samples[pattern][PMC_ROLE_DEMAND_FILLS];
	double margin =
		pmc_home_of(pmc_chase_of(pattern)) < PMC_MEMORY ? WARM_MARGIN : FLUSHED_MARGIN;
	struct pmc_per_step sum = { 0 };

	if (!all->measured || all->disturbed || all->min <= FEW_FILLS)
		return NAN;
	for (unsigned int place = PMC_L2; place < PMC_PLACES; place++) {
		const struct pmc_per_step *part = &evidence->samples[pattern][amd.served[place]];

		if (!part->measured || part->disturbed)
			return NAN;
		sum.mean += part->mean;
		sum.min += part->min;
		sum.max += part->max;
	}
	if (sum.max < all->min - margin || sum.min > all->max + margin)
		return sum.mean / all->mean;
	return NAN;
}
