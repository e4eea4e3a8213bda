// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Plain sentences about a result, each chosen by its numbers. */
#include <math.h>
#include <string.h>

#include "analysis/explain.h"
#include "output/number.h"

#define FEW_EVENTS 1000 /* start-up noise alone gives this many */
#define NOTABLE_SHARE 0.05
#define NOTABLE_RATIO 2

/* The metric, if it is known and no identity speaks against it. */
static const struct pmc_metric *sound(const struct pmc_analysis *analysis, enum pmc_metric_id id)
{
	const struct pmc_metric *metric = &analysis->metrics[id];

	return pmc_usable(metric->status) && !metric->untrustworthy ? metric : NULL;
}

static void explain_filtering(struct pmc_sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_metric *l1 = sound(analysis, PMC_L1_MISS_RATE);
	const struct pmc_metric *l2 = sound(analysis, PMC_L2_MISS_RATE);

	if (!l1 || !l2 || l2->denominator < FEW_EVENTS || l2->value < NOTABLE_SHARE ||
	    l2->value < NOTABLE_RATIO * l1->value)
		return;
	pmc_say(to,
		"L1 misses less often (%s) than L2 (%s) because it absorbs the repeated loads of each line: L2 sees only what is left, often first touches.",
		PMC_PERCENT_TEXT(l1->value), PMC_PERCENT_TEXT(l2->value));
}

static void explain_fill_buffer(struct pmc_sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_metric *share = sound(analysis, PMC_SERVED_FB);

	if (!share || share->value < NOTABLE_SHARE || share->numerator < FEW_EVENTS)
		return;
	if (analysis->terms[PMC_ROLE_FB_HIT].status == PMC_DERIVED)
		pmc_say(to,
			"%s of the loads are neither L1 hits nor L1 misses. They are probably fill-buffer hits, which were not measured: loads of a line that was still on its way.",
			PMC_PERCENT_TEXT(share->value));
	else
		pmc_say(to,
			"%s of the loads were fill-buffer hits: their line was still on its way. They are neither hits nor misses, so the L1 miss rate leaves them out.",
			PMC_PERCENT_TEXT(share->value));
}

static void explain_fills(struct pmc_sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_term *fills = &analysis->terms[PMC_ROLE_L1_FILLS];
	const struct pmc_term *misses = &analysis->terms[PMC_ROLE_L1_MISS];

	if (!pmc_usable(fills->status) || !pmc_usable(misses->status) || analysis->too_short)
		return;
	if (analysis->metrics[PMC_FILLS_PER_L1_MISS].cross_pass &&
	    analysis->same_work == PMC_IDENTITY_VIOLATED)
		return;
	if (fills->count >= FEW_EVENTS && fills->count / NOTABLE_RATIO > misses->count)
		pmc_say(to,
			"L1 fetched %s lines, but only %s loads count as misses. Stores and prefetches also fetch lines%s.",
			PMC_COUNT_TEXT(fills->count), PMC_COUNT_TEXT(misses->count),
			analysis->identities[PMC_IDENTITY_LOADS].verdict == PMC_IDENTITY_VIOLATED ?
				", and so may the loads that are in no class" :
				"");
	else if (misses->count >= FEW_EVENTS && misses->count / NOTABLE_RATIO > fills->count)
		pmc_say(to,
			"%s loads count as L1 misses, but L1 fetched only %s lines. That suggests loads that bring in no line, such as uncacheable ones; 'pmcctl bench odd-loads' tests some candidates.",
			PMC_COUNT_TEXT(misses->count), PMC_COUNT_TEXT(fills->count));
}

static void explain_unclassified(struct pmc_sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_metric *share = &analysis->metrics[PMC_SERVED_UNCLASSIFIED];

	if (!pmc_usable(share->status) || fabs(share->value) < NOTABLE_SHARE ||
	    fabs(share->numerator) < FEW_EVENTS)
		return;
	if (!share->untrustworthy && (share->scaled || analysis->scope.subtract_overhead))
		return;
	if (share->value > 0)
		pmc_say(to,
			"%s of the loads fall in no class, so the rates describe only the rest. These counts cannot show why; 'pmcctl check' tests the counters.",
			PMC_PERCENT_TEXT(share->value));
	else
		pmc_say(to,
			"The classes add up to %s more than all loads, so some loads were counted twice or the counts are wrong; 'pmcctl check' tests the counters.",
			PMC_PERCENT_TEXT(-share->value));
}

static void explain_stores(struct pmc_sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_metric *requests = sound(analysis, PMC_STORE_MISSES_BY_RFO);
	const struct pmc_metric *accesses = sound(analysis, PMC_STORE_MISSES_BY_TRANS);
	double smaller, excess;

	if (!requests || !accesses)
		return;
	smaller = fmin(requests->value, accesses->value);
	excess = fabs(requests->value - accesses->value);
	if (excess >= FEW_EVENTS && excess > NOTABLE_SHARE * smaller)
		pmc_say(to,
			"The two RFO counts differ: the smaller (%s) is the store traffic, and the other %s may be retries.",
			PMC_COUNT_TEXT((uint64_t)fmin(smaller, 1e19)),
			PMC_COUNT_TEXT((uint64_t)fmin(excess, 1e19)));
}

static void explain_elsewhere(struct pmc_sentences *to, const struct pmc_analysis *analysis)
{
	const struct pmc_metric *share = sound(analysis, PMC_FROM_ELSEWHERE);

	if (share && share->value >= NOTABLE_SHARE && share->numerator >= FEW_EVENTS)
		pmc_say(to,
			"%s of the lines came from elsewhere: the cache of another core complex, as when threads share data, or extension memory. They count as L3 misses.",
			PMC_PERCENT_TEXT(share->value));
}

struct pmc_sentences *pmc_explain(const struct pmc_analysis *analysis)
{
	struct pmc_sentences *sentences = pmc_sentences_new();

	explain_unclassified(sentences, analysis);
	explain_filtering(sentences, analysis);
	explain_fill_buffer(sentences, analysis);
	explain_fills(sentences, analysis);
	explain_stores(sentences, analysis);
	explain_elsewhere(sentences, analysis);
	return sentences;
}

char *pmc_metric_remarks(char buffer[PMC_REMARKS_SIZE], const struct pmc_metric *metric)
{
	const char *const words[] = {
		metric->status == PMC_DERIVED ? "derived" : NULL,
		metric->scaled ? "estimated" : NULL,
		metric->untrustworthy ? "untrustworthy" : NULL,
	};
	char *end = buffer;

	*end = '\0';
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (words[i])
			end = stpcpy(stpcpy(end, end == buffer ? "" : " "), words[i]);
	if (metric->overhead > 0)
		sprintf(end, "%s%.0f%% overhead", end == buffer ? "" : " ", 100 * metric->overhead);
	return buffer;
}
