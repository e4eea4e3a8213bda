/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Measuring: a session, the passes of a plan around some work, and the record that they make.
 *
 *	pmc_meter_open();
 *	for each set of events:
 *		pmc_meter_hold(), then pmc_plan_make() or pmc_plan_cache();
 *		pmc_meter_prepare(); pmc_meter_call() for each run; pmc_meter_take();
 *	pmc_meter_close();
 *
 * To force an event onto one counter, narrow its encoding before planning: leave one bit in
 * .counters and set .fixed to -1, or clear .counters for the fixed counter.
 */
#ifndef PMC_MEASURE_MEASUREMENT_H
#define PMC_MEASURE_MEASUREMENT_H

#include <sys/types.h>

#include "lib/plan/plan.h"
#include "record/record.h"

/* All zero asks for nothing special. The machine and what these point to must outlive the meter. */
struct pmc_meter_options {
	struct pmc_cpu_list cpus; /* empty: every CPU */
	bool force; /* take over counters that others left enabled */
	bool no_prefetch;
	bool show_overhead; /* list empty regions: source "overhead"; "kernel", "probe" or "user" */
	const char **probes;
	size_t n_probes;
	unsigned int max_regions, max_tasks, max_calls; /* 0: the module's default */
};

enum pmc_meter_target {
	PMC_METER_CPUS, /* everything on the session's CPUs */
	PMC_METER_PROCESS, /* a process's threads, and the tasks that they create */
	PMC_METER_EXEC, /* the same, from its next exec */
};

struct pmc_meter;

/* Refuses, without touching anything, what pmc_meter_open() is sure to fail on. */
int pmc_meter_check(const struct pmc_machine *machine, const struct pmc_meter_options *options,
		    struct pmc_error *error);
/* Checks, loads the module if need be, and takes the PMU. -ENODATA: it counts nothing. */
int pmc_meter_open(struct pmc_meter **result, const struct pmc_machine *machine,
		   const struct pmc_meter_options *options, struct pmc_error *error);
/* Gives the PMU back. Takes NULL. */
void pmc_meter_close(struct pmc_meter *meter);

/* Adds the counters that others hold, or that do not count, to those that a plan must avoid. */
void pmc_meter_hold(const struct pmc_meter *meter, struct pmc_plan_options *options);
/* The two kinds apart. Bit i is general counter i, and bit 32 + i fixed counter i. */
uint64_t pmc_meter_enabled(const struct pmc_meter *meter);
uint64_t pmc_meter_dead(const struct pmc_meter *meter);
/* The dead ones that count while fewer others are enabled. */
uint64_t pmc_meter_crowded(const struct pmc_meter *meter);
/* Changes .no_prefetch for the records that are prepared from now on. */
int pmc_meter_set_no_prefetch(struct pmc_meter *meter, bool no_prefetch, struct pmc_error *error);

/*
 * Starts a record that describes the machine and has the warnings of @events, @plan and the
 * session, and a count for each event and each core type of the session's CPUs, in that order.
 * @events and @plan must last until the record is taken. The caller sets its .target.
 */
int pmc_meter_prepare(struct pmc_meter *meter, const struct pmc_event_list *events,
		      const struct pmc_plan *plan, struct pmc_error *error);
/* Describes the machine in a record that no meter made. */
void pmc_meter_describe(struct pmc_record *record, const struct pmc_machine *machine);
struct pmc_record *pmc_meter_record(const struct pmc_meter *meter);
/* The record becomes the caller's, to pmc_record_free(). */
struct pmc_record *pmc_meter_take(struct pmc_meter *meter);

/*
 * Calls @work once in each pass, and adds the counts to the record as run @run. The calling
 * process is counted, or the CPUs, and its user regions are live: their source is "user", and
 * their overhead is measured on the CPU that the caller is on. Stops at a nonzero result of
 * @work, and returns it.
 */
int pmc_meter_call(struct pmc_meter *meter, enum pmc_meter_target target, int run,
		   int (*work)(void *context, struct pmc_error *error), void *context,
		   struct pmc_error *error);

/* The steps of one pass, for work that is not a function. */
int pmc_meter_begin(struct pmc_meter *meter, size_t pass, enum pmc_meter_target target, pid_t pid,
		    struct pmc_error *error);
/* Reads the counters, and keeps the reading for the next two. */
int pmc_meter_read(struct pmc_meter *meter, struct pmc_error *error);
/* Adds what was counted since the previous interval of this pass to the time series. */
int pmc_meter_add_interval(struct pmc_meter *meter, int run, bool per_cpu, struct pmc_error *error);
/* Sets the reading aside as the final one of its pass. */
void pmc_meter_end_pass(struct pmc_meter *meter);
/* Adds the totals and regions of the passes that have ended since the last call. */
int pmc_meter_add_run(struct pmc_meter *meter, int run, struct pmc_error *error);
/* The record that those passes alone would make, to pmc_record_free(); NULL on failure. */
struct pmc_record *pmc_meter_preview(const struct pmc_meter *meter,
				     const struct pmc_event_list *events);
/* How long the pass had lasted at the last reading, in nanoseconds, any suspend included. */
int64_t pmc_meter_elapsed(const struct pmc_meter *meter);
bool pmc_meter_suspended(const struct pmc_meter *meter);
/* Whether the last reading found that someone else has stopped the session. */
bool pmc_meter_stopped(const struct pmc_meter *meter);
/* A new close-on-exec file, through which a measured program's regions count. */
int pmc_meter_handle(struct pmc_meter *meter, struct pmc_error *error);
/* Lets the running pass outlive this process. */
int pmc_meter_detach(struct pmc_meter *meter, struct pmc_error *error);

#endif
