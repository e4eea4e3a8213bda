/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a record's counts mean: rates, where loads were served, identities and estimates. */
#ifndef PMC_REPORT_ANALYSIS_H
#define PMC_REPORT_ANALYSIS_H

#include "report/record.h"

/* Counts that may be combined: those of one core type, in the same rings. */
struct pmc_count_group {
	const char *core_type;
	enum pmc_mode mode;
};

#define PMC_MAX_COUNT_GROUPS 24

struct pmc_scope {
	struct pmc_count_group group;
	const struct pmc_record_region *region; /* NULL: the whole record */
	int cpu; /* or PMC_ALL */
	int run; /* or PMC_ALL; not together with @cpu */
	bool whole_core; /* @cpu and its siblings */
	bool subtract_overhead;
	bool per_call; /* of the metrics that are numbers of events */
};

#define PMC_SCOPE(of) ((struct pmc_scope){ .group = (of), .cpu = PMC_ALL, .run = PMC_ALL })

enum pmc_metric_id {
	PMC_L1_MISS_RATE,
	PMC_L2_MISS_RATE,
	PMC_L3_MISS_RATE,
	PMC_L1_MISSES_PER_LOAD,
	PMC_L1_MPKI,
	PMC_L2_MPKI,
	PMC_L3_MPKI,
	PMC_SERVED_L1, /* six fractions of all loads */
	PMC_SERVED_FB,
	PMC_SERVED_L2,
	PMC_SERVED_L3,
	PMC_SERVED_MEMORY,
	PMC_SERVED_UNCLASSIFIED,
	PMC_IPC,
	PMC_FILLS_PER_L1_MISS,
	PMC_ACCESSES_PER_FILL,
	PMC_STORE_MISSES_BY_FILLS, /* three estimates of the same number */
	PMC_STORE_MISSES_BY_RFO,
	PMC_STORE_MISSES_BY_TRANS,
	PMC_LLC_MISS_RATE,
	PMC_LLC_LOAD_MISS_RATE,
	PMC_LLC_STORE_MISS_RATE,
	PMC_METRICS
};

/* Why a metric whose terms were all measured has no value. */
enum pmc_withheld {
	PMC_NOT_WITHHELD,
	PMC_WITHHELD_TOO_SHORT, /* it cannot be told from the overhead */
	PMC_WITHHELD_TOO_MANY, /* it would be a share above 100% */
};

struct pmc_metric {
	double value; /* meaningless unless pmc_usable(); rates are fractions */
	double numerator, denominator; /* for a miss rate: misses, and hits + misses */
	enum pmc_status status; /* the worst of its terms, but derived wins over estimated */
	bool scaled; /* another tool estimated a term, or a term was scaled to other calls */
	bool untrustworthy; /* it rests on a violated identity */
	bool cross_pass; /* its terms come from different passes */
	enum pmc_withheld withheld; /* the status is then PMC_NOT_MEASURED */
};

enum pmc_identity_id {
	PMC_IDENTITY_LOADS,
	PMC_IDENTITY_L1_MISS,
	PMC_IDENTITY_L2_MISS,
	PMC_IDENTITY_L1_MISS_SOURCES,
	PMC_IDENTITY_LOAD_SOURCES,
	PMC_IDENTITIES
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
	struct pmc_term terms[PMC_ROLE_COUNT];
	struct pmc_metric metrics[PMC_METRICS];
	struct pmc_identity identities[PMC_IDENTITIES];
	/* Did the passes do the same work? Judged by the events that several of them counted. */
	enum pmc_identity_verdict same_work;
	double pass_spread; /* the largest (max - min) / max */
	enum pmc_role pass_witness; /* the event that showed it */
	/* In a region, every term is scaled to @calls: those of the first pass that had any. */
	double calls, least_calls, most_calls;
	bool too_short; /* to be told from the overhead that was subtracted */
};

/* The groups that have an event with a role, in order of appearance. Returns how many. */
size_t pmc_record_groups(const struct pmc_record *record,
			 struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS]);
/*
 * The group that stands for the record: the only one that counted cache events. False if several
 * did, as on a hybrid CPU; then no single rate describes the record.
 */
bool pmc_record_main_group(const struct pmc_record *record, struct pmc_count_group *group);
void pmc_analyse(const struct pmc_record *record, const struct pmc_scope *scope,
		 struct pmc_analysis *analysis);
/* One count within @scope (whose group is ignored) and @pass, which may be PMC_ALL. */
struct pmc_value pmc_scope_value(const struct pmc_record *record, const struct pmc_scope *scope,
				 const struct pmc_count *count, int pass);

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

const char *pmc_metric_key(enum pmc_metric_id id); /* in JSON: "l1_miss_rate" */
const char *pmc_metric_title(enum pmc_metric_id id); /* for people: "L1 miss rate" */
bool pmc_metric_is_fraction(enum pmc_metric_id id); /* shown as a percentage */
const char *pmc_identity_key(enum pmc_identity_id id);
const char *pmc_identity_verdict_name(enum pmc_identity_verdict verdict);

#endif
