/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A measurement: a session, the passes of a plan in it, and the record that they make.
 *
 *	pmc_measurement_init(), and set what is wanted;
 *	pmc_measurement_plan();
 *	pmc_measurement_open();
 *	pmc_measurement_new_record();
 *	pmc_measure_workload() or pmc_measure_function();
 *	pmc_measurement_take_record();
 *	pmc_measurement_clear();
 */
#ifndef PMC_MEASURE_MEASUREMENT_H
#define PMC_MEASURE_MEASUREMENT_H

#include "analysis/metrics/request.h"
#include "measure/collect.h"
#include "measure/software.h"

struct pmc_measurement {
	/* What is wanted. Zero asks for nothing special. */
	const char *invocation; /* the command line, for the record */
	GPtrArray *event_texts; /* with none, and no @cache, a default set is counted */
	struct pmc_metric_request metrics;
	bool with_last_level; /* add that level's hits and misses to the default set, if they fit */
	unsigned int detailed; /* add the events of so many of perf's -d */
	bool cache; /* add the events of the cache report */
	struct pmc_plan_options plan_options;
	struct pmc_cpu_list cpus; /* empty: every CPU */
	GPtrArray *probes; /* the texts of --probe */
	struct pmc_targets targets;
	struct pmc_parts_wanted parts;
	struct pmc_pass_request limits; /* only its max_ fields */
	struct pmc_details details;
	bool invites_all; /* the regions of every running program are counted, not only of @targets */
	bool multiplex; /* the passes take turns within one */
	bool force; /* take over counters that others left enabled */
	bool no_prefetch;
	bool show_overhead; /* list the empty regions, under the source "overhead" */

	/* Set by the steps, in this order. */
	struct pmc_machine machine;
	struct pmc_event_list events;
	json_t *formulas; /* of @metrics, for every record; or NULL */
	struct pmc_plan plan;
	struct pmc_pmu pmu;
	struct pmc_record *record;
	struct pmc_reading reading; /* the latest */

	/* Private. */
	struct pmc_sentences *warnings; /* for every record */
	GArray *found_probes; /* of struct pmc_probe_spec */
	struct pmc_known_owners *owners; /* of the record */
	struct pmc_software *software; /* or NULL */
	struct pmc_interval_start before;
	struct pmc_layout *layouts; /* by pass */
	struct pmc_reading *ended; /* by pass; without CPUs until the pass has ended */
	size_t n_passes, pass;
	bool by_task;
};

void pmc_measurement_init(struct pmc_measurement *m, const char *invocation);
void pmc_measurement_clear(struct pmc_measurement *m);

/* prepare.c: these touch nothing, and need @m->machine to be detected. */
/* Reads the events and places them. -EINVAL or -E2BIG if what was asked for is at fault. */
int pmc_measurement_plan(struct pmc_measurement *m, struct pmc_error *error);
/* Places @m->events anew, as is needed when the session holds counters back. */
int pmc_measurement_place(struct pmc_measurement *m, struct pmc_error *error);
/* Refuses what a session is sure to fail on. */
int pmc_measurement_check(struct pmc_measurement *m, struct pmc_error *error);

/*
 * Checks, loads the module if need be, takes the PMU and attaches the probes. Counters that others
 * hold, or that do not count, go into @m->plan_options. -ENODATA: none counts.
 */
int pmc_measurement_open(struct pmc_measurement *m, struct pmc_error *error);
/* Gives the PMU back, and drops the events, the plan and the record. @m can be opened again. */
void pmc_measurement_close(struct pmc_measurement *m);

/*
 * Starts @m->record, with the machine, the warnings so far, and a count for each event and each
 * core type of the session's CPUs, in that order. Its target is @m->targets, or those CPUs.
 */
void pmc_measurement_new_record(struct pmc_measurement *m);
/* The record becomes the caller's. */
struct pmc_record *pmc_measurement_take_record(struct pmc_measurement *m);

/*
 * Calls @work once in each pass, and adds the CPUs' counts to the record as run @run. Our own user
 * regions are live, with the overhead of the CPU that we are on. Stops at a failure of @work.
 */
int pmc_measure_function(struct pmc_measurement *m, int run,
			 int (*work)(void *context, struct pmc_error *error), void *context,
			 struct pmc_error *error);

/* The steps of one pass. It counts @m->targets, or else @child from its exec, or with 0 the CPUs. */
int pmc_pass_begin(struct pmc_measurement *m, size_t pass, pid_t child, struct pmc_error *error);
/* Forgets what the pass has counted so far. */
int pmc_pass_reset(struct pmc_measurement *m, struct pmc_error *error);
/* Reads the counters into @m->reading. Only a @final one has the details of calls. */
int pmc_pass_read(struct pmc_measurement *m, bool final, struct pmc_error *error);
/* Adds what was counted since the previous interval of this pass to the time series. */
int pmc_pass_add_interval(struct pmc_measurement *m, int run, bool per_cpu,
			  struct pmc_error *error);
/* Makes a new @m->record of what the pass has counted since it began, or since the last call. */
int pmc_pass_take(struct pmc_measurement *m, struct pmc_error *error);
/* Sets the reading aside as the final one of its pass. */
void pmc_pass_end(struct pmc_measurement *m);

/* Adds the totals and regions of the passes that have ended since the last call. */
int pmc_measurement_add_run(struct pmc_measurement *m, int run, struct pmc_error *error);
/* The record that those passes alone would make, to pmc_record_free(); NULL on failure. */
struct pmc_record *pmc_measurement_preview(const struct pmc_measurement *m);
/* A new close-on-exec file, through which a measured program's regions count. */
int pmc_measurement_handle(struct pmc_measurement *m, struct pmc_error *error);

/* The passes that run one after another. */
static inline size_t pmc_measurement_passes(const struct pmc_measurement *m)
{
	return m->multiplex ? 1 : m->plan.count;
}

/* Whether the latest reading found that someone else has stopped the session. */
static inline bool pmc_measurement_stopped(const struct pmc_measurement *m)
{
	return m->reading.head.session.flags & PMC_SESSION_INTERRUPTED;
}

#endif
