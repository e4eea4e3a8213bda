// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counting the patterns of the check: first on every counter, then with every cache event. */
#include <errno.h>

#include "bench/check/check.h"
#include "bench/topology.h"
#include "measure/collect.h"
#include "output/message.h"

/* Each event is then counted at several times, so that a burst of noise cannot cover them all. */
#define RUNS 3

/* One core type after another, so that a region's overhead is measured on each. */
static int run_on_each_type(struct pmc_check *check, struct pmc_measurement *m, int run,
			    int (*work)(void *core, struct pmc_error *error),
			    struct pmc_error *error)
{
	int err = 0;

	for (size_t type = 0; !err && type < PMC_MAX_TYPES; type++) {
		struct pmc_cpu_patterns *core = &check->cores[type];

		if (!check->checked[type])
			continue;
		pmc_progress("checking CPU %u, run %d", core->cpu, run + 1);
		err = pmc_pin(core->cpu, error) ?: pmc_measure_function(m, run, work, core, error);
	}
	return err;
}

static void keep_record(struct pmc_check *check, struct pmc_measurement *m)
{
	pmc_record_free(check->record);
	check->record = pmc_measurement_take_record(m);
	pmc_plan_free(&m->plan);
	pmc_events_free(&m->events);
}

static int count_on(struct pmc_check *check, struct pmc_measurement *m, uint64_t counters,
		    struct pmc_error *error)
{
	/* With no options, since the counters that a plan would avoid are checked too. */
	int err = pmc_check_counter_events(&m->events, &m->machine, counters, error) ?:
			  pmc_plan_make(&m->plan, &m->machine, &m->events, NULL, error);

	if (err)
		return err;
	pmc_measurement_new_record(m);
	err = run_on_each_type(check, m, 0, pmc_run_chase_l1, error);
	if (err)
		return err;
	keep_record(check, m);
	pmc_check_sample_counters(check);
	return 0;
}

static int check_counters(struct pmc_check *check, struct pmc_measurement *m,
			  struct pmc_error *error)
{
	const struct pmc_pmu *pmu = &m->pmu;
	uint64_t done = pmu->enabled,
		 counters = pmc_check_next_counters(&m->machine, done, pmu->crowded);
	int err;

	m->no_prefetch = false;
	do {
		err = count_on(check, m, counters, error);
		done |= counters;
		counters = pmc_check_next_counters(&m->machine, done, pmu->crowded);
	} while (!err && counters);
	if (!err)
		pmc_check_judge_counters(check, pmu->enabled, pmu->dead, pmu->crowded);
	return err;
}

static int check_events(struct pmc_check *check, struct pmc_measurement *m, unsigned long seconds,
			struct pmc_error *error)
{
	int runs = seconds ? RUNS : 1, err = 0;

	m->cache = true;
	m->plan_options.stores = true;
	m->plan_options.rings = "u";
	/* A bad counter has been named already, and must not make good events look bad. */
	pmc_check_hold_failed(check, &m->plan_options);
	if (pmc_check_extra_events(&m->events, &m->machine, error) ||
	    pmc_measurement_place(m, error)) {
		pmc_check_say(check, PMC_INCONCLUSIVE,
			      pmc_record_textf(check->record, "No cache event was checked: %s.",
					       error->cause));
		return 0;
	}
	pmc_new_record_without_prefetchers(m);
	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		check->cores[type].seconds =
			(double)seconds / (double)(runs * m->plan.count * m->cpus.count);
	for (int run = 0; !err && run < runs; run++)
		err = run_on_each_type(check, m, run, pmc_run_all_patterns, error);
	if (err)
		return err;
	keep_record(check, m);
	pmc_check_judge_events(check);
	return 0;
}

static void report_not_counting(struct pmc_check *check, const struct pmc_measurement *m,
				const struct pmc_error *error)
{
	check->record = pmc_record_new();
	pmc_describe_host(check->record, m->invocation);
	pmc_describe_machine(check->record, &m->machine, &m->machine.online);
	pmc_check_say(check, PMC_FAIL,
		      pmc_record_textf(check->record, "no counter counts: %s.", error->cause));
}

int pmc_check_measure(struct pmc_check *check, struct pmc_measurement *m, unsigned long seconds,
		      struct pmc_error *error)
{
	unsigned int cpus[PMC_MAX_TYPES];
	size_t count = 0;
	int err;

	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		if (check->checked[type])
			cpus[count++] = check->cores[type].cpu;
	err = pmc_open_on(m, cpus, count, error);
	if (err == -ENODATA) {
		report_not_counting(check, m, error);
		err = 0;
	} else if (!err) {
		err = check_counters(check, m, error) ?: check_events(check, m, seconds, error);
	}
	pmc_measurement_close(m);
	if (err)
		return err;
	check->record->target = "the patterns of pmcctl check";
	pmc_check_conclude(check);
	return 0;
}
