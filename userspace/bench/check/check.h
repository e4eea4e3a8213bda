/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The check: each event and each counter of each core type, against a known answer. */
#ifndef PMC_BENCH_CHECK_CHECK_H
#define PMC_BENCH_CHECK_CHECK_H

#include "bench/check/cpu_patterns.h"

#define PMC_CHECK_COUNTERS 64 /* the bits of a mask */
#define PMC_CHECK_SENTENCE 1024

/* One event or counter in one pattern, on one core type. */
struct pmc_check_row {
	size_t type;
	bool counter;
	char subject[24]; /* "l2_hit", "counter 2" or "fixed counter 0" */
	unsigned int bit; /* of a counter, as in the masks below */
	enum pmc_role role;
	const char *name; /* the core's name for the event, or NULL */
	enum pmc_check_pattern pattern;
	struct pmc_per_step sample;
	struct pmc_judgement judgement;
};

struct pmc_check {
	const struct pmc_machine *machine;
	struct pmc_cpu_patterns cores[PMC_MAX_TYPES]; /* by core type */
	bool checked[PMC_MAX_TYPES]; /* false where none of the CPUs has the type */
	struct pmc_per_step counters[PMC_MAX_TYPES][PMC_CHECK_COUNTERS];
	struct pmc_check_row *rows;
	size_t n_rows;
	enum pmc_verdict verdict;
	struct pmc_sentences *failures; /* a sentence for each event or counter that failed */
	struct pmc_sentences *doubts; /* what could not be decided, or was not checked, and why */
	struct pmc_record *record;
};

struct pmc_check *pmc_check_new(const struct pmc_machine *machine);
void pmc_check_free(struct pmc_check *check);
/* Takes one of @cpus for each core type. */
int pmc_check_choose_cpus(struct pmc_check *check, const struct pmc_cpu_list *cpus,
			  struct pmc_error *error);
/* Runs the whole check on those, in a session of its own, for about @seconds. */
int pmc_check_measure(struct pmc_check *check, struct pmc_measurement *m, unsigned long seconds,
		      struct pmc_error *error);

/* The rest are its steps. */

/*
 * Masks of counters have bit i for general counter i, and bit 32 + i for fixed counter i. This
 * gives those to enable together next, or 0 when all are @done. @crowded ones count only alone.
 */
uint64_t pmc_check_next_counters(const struct pmc_machine *machine, uint64_t done,
				 uint64_t crowded);
/* Appends an event for each of @counters, bound to it. */
int pmc_check_counter_events(struct pmc_event_list *list, const struct pmc_machine *machine,
			     uint64_t counters, struct pmc_error *error);
/* Keeps what @check->record has of those events, around pmc_run_chase_l1(). */
void pmc_check_sample_counters(struct pmc_check *check);
/* Once all are sampled. The masks are as the module found them. */
void pmc_check_judge_counters(struct pmc_check *check, uint64_t held, uint64_t dead,
			      uint64_t crowded);
/* Adds the counters that failed to those that a plan must avoid. */
void pmc_check_hold_failed(const struct pmc_check *check, struct pmc_plan_options *options);
/* Appends what is counted besides the events of the cache report, in user mode. */
int pmc_check_extra_events(struct pmc_event_list *list, const struct pmc_machine *machine,
			   struct pmc_error *error);
/* From @check->record: the cache events in user mode, around pmc_run_all_patterns(). */
void pmc_check_judge_events(struct pmc_check *check);
/* For what has no row: a failure, or with any other @verdict a doubt. */
void pmc_check_say(struct pmc_check *check, enum pmc_verdict verdict, const char *text);
/* Works out the verdict, and the sentences that name what failed. */
void pmc_check_conclude(struct pmc_check *check);

/* A figure for each step of @row's pattern, as a count for one call. */
double pmc_check_per_call(const struct pmc_check *check, const struct pmc_check_row *row,
			  double per_step);

#endif
