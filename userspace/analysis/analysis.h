/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a record's counts mean: rates, where loads were served, identities and estimates. */
#ifndef PMC_ANALYSIS_ANALYSIS_H
#define PMC_ANALYSIS_ANALYSIS_H

#include "analysis/formulas.h"
#include "analysis/scope.h"

#define PMC_NOTABLE_OVERHEAD 0.1 /* a greater share of a figure is pointed out */

/* Why a metric whose terms were all measured has no value. */
enum pmc_withheld {
	PMC_NOT_WITHHELD,
	PMC_WITHHELD_TOO_SHORT, /* it cannot be told from the overhead */
	PMC_WITHHELD_TOO_MANY, /* it would be a share above 100% */
};

struct pmc_metric {
	double value; /* meaningless unless pmc_usable(); rates are fractions */
	double numerator, denominator; /* for a miss rate: misses, and all that came there */
	double overhead; /* the markers' share of either of those, raw, if it is over a tenth; else 0 */
	enum pmc_status status; /* the worst of its terms, but derived wins over estimated */
	bool scaled; /* another tool estimated a term, or a term was scaled to other calls */
	bool untrustworthy; /* it rests on a violated identity */
	bool cross_pass; /* its terms come from different passes */
	bool unsubtracted; /* the overhead of a term was to be subtracted, but is not known */
	enum pmc_withheld withheld; /* the status is then PMC_NOT_MEASURED */
};

enum pmc_identity_verdict {
	PMC_IDENTITY_NOT_CHECKABLE,
	PMC_IDENTITY_HOLDS,
	PMC_IDENTITY_INCONCLUSIVE,
	PMC_IDENTITY_VIOLATED,
};

struct pmc_identity {
	enum pmc_identity_verdict verdict;
	int64_t residual; /* left minus right; this and the rest only if it is checkable */
	double relative; /* the residual as a fraction of the larger side */
	bool too_few, too_short, scaled, cross_pass;
};

struct pmc_term {
	uint64_t count;
	enum pmc_status status; /* PMC_DERIVED if an identity supplied it */
};

struct pmc_analysis {
	struct pmc_scope scope;
	const struct pmc_scheme *scheme;
	struct pmc_term terms[PMC_ROLE_COUNT];
	struct pmc_identity identities[PMC_IDENTITIES];
	/* Did the passes do the same work? Judged by the events that several of them counted. */
	enum pmc_identity_verdict same_work;
	double pass_spread; /* the largest (max - min) / max */
	enum pmc_role pass_witness; /* the event that showed it */
	/* In a region, every term is scaled to @calls: those of the first pass that had any. */
	double calls, least_calls, most_calls;
	bool too_short; /* to be told from the overhead that was subtracted */
	struct pmc_metric metrics[]; /* one for each formula */
};

/* To g_free(). Without a @record, nothing in it is measured. */
struct pmc_analysis *pmc_analyse(const struct pmc_record *record, const struct pmc_scope *scope);
/*
 * Sets the group of @scope to the one that stands for it: the only one that counted cache events.
 * False if several did, as on a hybrid CPU; then no single rate describes it.
 */
bool pmc_scope_pick_group(const struct pmc_record *record, struct pmc_scope *scope);
/* The same for the whole record. */
bool pmc_record_main_group(const struct pmc_record *record, struct pmc_count_group *group);
/* By metric, over the runs in which it is usable, if there are several. To g_free(). */
struct pmc_stats *pmc_metric_stats(const struct pmc_record *record, const struct pmc_scope *scope);

/* Whether the passes entered the region so unequally that it must be said. */
bool pmc_calls_differ(const struct pmc_analysis *analysis);
/* Did passes that counted from @least to @most of @role, and about @loads loads, do the same? */
enum pmc_identity_verdict pmc_judge_spread(enum pmc_role role, double least, double most,
					   double loads);
/*
 * Whether the first pass of the first run did other work than later passes that agree among
 * themselves, or more than the only later one.
 */
bool pmc_record_first_pass_cold(const struct pmc_record *record);

const char *pmc_identity_verdict_name(enum pmc_identity_verdict verdict);

#endif
