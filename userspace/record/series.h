/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One event's values by pass, run and part, and the sums and means over them. */
#ifndef PMC_RECORD_SERIES_H
#define PMC_RECORD_SERIES_H

#include "output/memory.h"
#include "record/part.h"
#include "record/value.h"

#define PMC_RECORD_MAX_PASSES 4096
#define PMC_RECORD_MAX_RUNS 1000000

#define PMC_ALL (-1)

/*
 * Runs and passes are numbered from 0. When asking, PMC_ALL means the rounded mean of the runs,
 * and the first pass that has the event. A part's value is kept only as a mean, not for each run,
 * unless it is the target's. An owner takes the pass that the whole takes.
 */
struct pmc_where {
	int run, pass;
	struct pmc_part part;
};

/* @cpu may be PMC_ALL, for the whole. */
static inline struct pmc_where pmc_at(int run, int pass, int cpu)
{
	if (cpu == PMC_ALL)
		return (struct pmc_where){ run, pass };
	return (struct pmc_where){ run, pass, { PMC_PART_CPU, cpu } };
}

#define PMC_OVERALL pmc_at(PMC_ALL, PMC_ALL, PMC_ALL)

/* Whether values can be added there. */
bool pmc_where_is_valid(struct pmc_where where);

struct pmc_part_value {
	struct pmc_part part;
	struct pmc_value value;
};

/* Read them through pmc_series_get(): these are sums, not means. */
struct pmc_pass_values {
	int pass;
	GArray *runs; /* of pmc_value, by run; summed over the parts */
	GArray *parts; /* of pmc_part_value, ascending; summed over the runs; without owners */
	struct pmc_owner_values *owners; /* or NULL */
	GArray *bins; /* see histogram.h; or NULL */
	size_t n_measured; /* runs that have a value */
	enum pmc_status status; /* of the sum of @runs */
	bool busy; /* that sum has a count or calls */
};

struct pmc_series {
	GPtrArray *passes; /* of pmc_pass_values, ascending */
	const struct pmc_record *record;
	bool idle_is_zero; /* a run without a value counted 0, as an idle region does */
	GArray *intervals; /* in a region: see calls.h; or NULL */
	size_t n_streamed; /* private: those that were written as they came */
};

void pmc_series_init(struct pmc_series *series, const struct pmc_record *record);
void pmc_series_clear(struct pmc_series *series);

/* Finds the values of @pass, or makes room for them. */
struct pmc_pass_values *pmc_series_open_pass(struct pmc_series *series, int pass);

/* Runs and parts are kept apart, and each of these adds to one of the two, or gives -ERANGE. */
int pmc_series_add_run(struct pmc_series *series, int pass, int run, const struct pmc_value *value);
int pmc_series_add_part(struct pmc_series *series, int pass, struct pmc_part part,
			const struct pmc_value *value);

/* owner_values.c, for series.c. @runs is how many the pass's means are taken over. */
int pmc_pass_add_owner(struct pmc_pass_values *values, int id, const struct pmc_value *value);
struct pmc_value pmc_pass_owner_sum(const struct pmc_pass_values *values, struct pmc_where where,
				    uint32_t runs);
void pmc_owner_values_free(struct pmc_owner_values *owners);
/* Keeps a run's value of an owner that pmc_series_add_part() has been given. */
int pmc_series_add_owner_run(struct pmc_series *series, struct pmc_where where,
			     const struct pmc_value *value);

/* Invalid if anything in it is; with .pass = PMC_ALL, if that is so in any pass. */
struct pmc_value pmc_series_get(const struct pmc_series *series, struct pmc_where where);
/* The same, but the sum over the runs. */
struct pmc_value pmc_series_sum(const struct pmc_series *series, struct pmc_where where);

#endif
