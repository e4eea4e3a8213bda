// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl check: do this machine's counters tell the truth? */
#include <errno.h>
#include <getopt.h>

#include "bench/topology.h"
#include "bench/session.h"

/* Each event is then counted at several times, so that a burst of noise cannot cover them all. */
#define RUNS 3

enum {
	KEY_DURATION = PMC_KEY_OWN
};

static size_t count_types(const struct pmc_check *check)
{
	size_t count = 0;

	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		count += check->checked[type];
	return count;
}

/* One core type after another, so that a region's overhead is measured on each. */
static int run_on_each_type(struct pmc_proof *proof, struct pmc_check *check, int run,
			    int (*work)(void *core, struct pmc_error *error),
			    struct pmc_error *error)
{
	int err = 0;

	for (size_t type = 0; !err && type < PMC_MAX_TYPES; type++) {
		struct pmc_known_core *core = &check->cores[type];

		if (!check->checked[type])
			continue;
		pmc_progress("checking CPU %u, run %d", core->cpu, run + 1);
		err = pmc_pin(core->cpu, error) ?:
			      pmc_meter_call(proof->meter, PMC_METER_CPUS, run, work, core, error);
	}
	return err;
}

static int count_on(struct pmc_proof *proof, struct pmc_check *check, uint64_t counters,
		    struct pmc_error *error)
{
	struct pmc_event_list events = { 0 };
	struct pmc_plan plan = { 0 };
	int err;

	err = pmc_check_counter_events(&events, &proof->machine, counters, error);
	err = err ?: pmc_plan_make(&plan, &proof->machine, &events, NULL, error);
	err = err ?: pmc_proof_prepare(proof, &events, &plan, PMC_PREFETCHERS_LEFT, error);
	err = err ?: run_on_each_type(proof, check, 0, pmc_known_run_l1, error);
	if (!err) {
		if (check->record)
			pmc_record_free(check->record);
		check->record = pmc_meter_take(proof->meter);
		pmc_check_sample_counters(check);
	}
	pmc_plan_free(&plan);
	pmc_events_free(&events);
	return err;
}

static int check_counters(struct pmc_proof *proof, struct pmc_check *check, struct pmc_error *error)
{
	uint64_t held = pmc_meter_enabled(proof->meter), crowded = pmc_meter_crowded(proof->meter);
	uint64_t done = held, counters = pmc_check_next_counters(&proof->machine, done, crowded);
	int err;

	do {
		err = count_on(proof, check, counters, error);
		done |= counters;
		counters = pmc_check_next_counters(&proof->machine, done, crowded);
	} while (!err && counters);
	if (!err)
		pmc_check_judge_counters(check, held, pmc_meter_dead(proof->meter), crowded);
	return err;
}

static int count_events(struct pmc_proof *proof, struct pmc_check *check, unsigned long seconds,
			const struct pmc_plan *plan, struct pmc_error *error)
{
	int runs = seconds ? RUNS : 1, err = 0;

	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		check->cores[type].seconds =
			(double)seconds / (double)(runs * plan->count * count_types(check));
	for (int run = 0; !err && run < runs; run++)
		err = run_on_each_type(proof, check, run, pmc_known_run_all, error);
	if (err)
		return err;
	pmc_record_free(check->record);
	check->record = pmc_meter_take(proof->meter);
	pmc_check_judge_events(check);
	return 0;
}

static int check_events(struct pmc_proof *proof, struct pmc_check *check, unsigned long seconds,
			struct pmc_error *error)
{
	struct pmc_plan_options options = { .stores = true, .rings = "u" };
	struct pmc_event_list events = { 0 };
	struct pmc_plan plan = { 0 };
	int err;

	/* A bad counter has been named already, and must not make good events look bad. */
	pmc_meter_hold(proof->meter, &options);
	pmc_check_hold_failed(check, &options);
	err = pmc_plan_cache(&plan, &proof->machine, &events, &options, error);
	if (err && err != -ENOMEM) {
		pmc_check_say(check, PMC_INCONCLUSIVE,
			      pmc_record_textf(check->record, "No cache event was checked: %s.",
					       error->cause));
		err = 0;
	} else if (!err) {
		err = pmc_proof_prepare(proof, &events, &plan, PMC_PREFETCHERS_OFF_IF_POSSIBLE,
					error);
		err = err ?: count_events(proof, check, seconds, &plan, error);
	}
	pmc_plan_free(&plan);
	pmc_events_free(&events);
	return err;
}

static void report_not_counting(const struct pmc_proof *proof, struct pmc_check *check,
				const struct pmc_error *error)
{
	struct pmc_record *record = pmc_need(pmc_record_new());

	pmc_meter_describe(record, &proof->machine);
	check->record = record;
	pmc_check_say(check, PMC_FAIL,
		      pmc_record_textf(record, "no counter counts: %s.", error->cause));
}

int pmc_run_check(struct pmc_proof *proof, struct pmc_check *check, unsigned long seconds,
		  struct pmc_error *error)
{
	int err = pmc_check_init(check, &proof->machine, &proof->chosen, error);
	size_t count = 0;

	if (err)
		return err;
	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		if (check->checked[type])
			proof->cpus[count++] = check->cores[type].cpu;
	err = pmc_proof_open(proof, count, error);
	if (err == -ENODATA) {
		report_not_counting(proof, check, error);
		err = 0;
	} else if (!err) {
		err = check_counters(proof, check, error) ?:
			      check_events(proof, check, seconds, error);
	}
	pmc_proof_close(proof);
	if (err)
		return err;
	check->record->target = "the patterns of pmcctl check";
	return pmc_check_conclude(check, error);
}

int pmc_check_status(const struct pmc_check *check)
{
	if (check->verdict == PMC_FAIL || pmc_record_has_invalid(check->record))
		return PMC_EXIT_INVALID;
	return PMC_EXIT_OK;
}

static int run(int argc, char **argv)
{
	struct pmc_output_options output = { 0 };
	unsigned long seconds = PMC_CHECK_SECONDS;
	struct pmc_check check;
	struct pmc_proof proof;
	struct pmc_error error;
	const char *cpus = NULL;
	int key, status;

	while ((key = pmc_next_option(argc, argv)) >= 0) {
		if (key == 'C')
			cpus = optarg;
		else if (key == KEY_DURATION)
			seconds = pmc_parse_number("--duration", optarg, 0, 3600);
		else
			pmc_output_option(&output, key);
	}
	pmc_no_operands(argc, argv);
	status = pmc_proof_begin(&proof, cpus, &output);
	if (status)
		return status;
	if (pmc_run_check(&proof, &check, seconds, &error))
		status = pmc_proof_end(&proof, NULL, pmc_print_error(&error, PMC_EXIT_FAILED));
	else
		status = pmc_proof_end(&proof, &(struct pmc_results){ .check = &check },
				       pmc_check_status(&check));
	pmc_check_free(&check);
	return status;
}

static const struct pmc_option options[] = {
	{ "cpu", 'C', "CPUS", "choose from these CPUs, one of each core type" },
	{ "duration", KEY_DURATION, "SECONDS", "repeat the patterns for about so long (10)" },
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	PMC_OPTION_OUTPUT,
	{ 0 },
};

const struct pmc_command pmc_command_check = {
	.name = "check",
	.summary = "test this machine's counters against known answers",
	.usage = "[OPTIONS]",
	.details =
		"Runs access patterns whose counts are known in advance, for every counter and\n"
		"every event of 'pmcctl cache --stores', once on each core type. The status is 3\n"
		"if one fails. A busy machine gives \"inconclusive\", and status 0.\n",
	.example = "sudo pmcctl check",
	.options = options,
	.run = run,
};
