// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl bench: experiments that show what the cache events mean. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "bench/grid.h"
#include "bench/topology.h"
#include "bench/session.h"
#include "report/plot/plot.h"

#define MAX_BENCHES 16

enum {
	KEY_NO_PREFETCH = PMC_KEY_OWN,
	KEY_WRITE,
	KEY_MAX_SIZE,
	KEY_DURATION,
	KEY_PLOT
};

struct request {
	const struct pmc_experiment *experiment; /* NULL: the check, and all of them */
	struct pmc_output_options output;
	struct pmc_bench_options options;
	const char *cpus, *plot, *duration;
	unsigned long seconds;
};

static int make_plan(struct pmc_plan *plan, const struct pmc_proof *proof,
		     struct pmc_event_list *events, enum pmc_bench_events kind,
		     struct pmc_error *error)
{
	struct pmc_plan_options options = { .stores = kind == PMC_EVENTS_STORES, .rings = "u" };
	const struct pmc_machine *machine = &proof->machine;
	int err;

	pmc_meter_hold(proof->meter, &options);
	if (kind != PMC_EVENTS_COST)
		return pmc_plan_cache(plan, machine, events, &options, error);
	err = pmc_events_parse(events, machine, "cycles,instructions", error);
	if (err)
		return err;
	/* A core that is not known has no load event, and the other two will do. */
	err = pmc_events_add_role(events, machine, PMC_ROLE_ALL_LOADS, "", error);
	if (err < 0 && err != -ENOENT)
		return err;
	return pmc_plan_make(plan, machine, events, &options, error);
}

static int measure(struct pmc_proof *proof, struct pmc_bench *bench, struct pmc_error *error)
{
	bool no_prefetch = bench->options.no_prefetch;
	const struct pmc_experiment *experiment = bench->experiment;
	enum pmc_prefetchers prefetchers = PMC_PREFETCHERS_LEFT;
	struct pmc_event_list events = { 0 };
	struct pmc_plan plan = { 0 };
	int err;

	if (no_prefetch)
		prefetchers = PMC_PREFETCHERS_OFF;
	else if (experiment->without_prefetchers)
		prefetchers = PMC_PREFETCHERS_OFF_IF_POSSIBLE;
	proof->cpus[0] = bench->options.cpu;
	proof->options.no_prefetch = no_prefetch;
	proof->options.show_overhead = experiment->events == PMC_EVENTS_COST;
	err = pmc_proof_open(proof, 1, error);
	err = err ?: make_plan(&plan, proof, &events, experiment->events, error);
	err = err ?: pmc_proof_prepare(proof, &events, &plan, prefetchers, error);
	err = err ?: pmc_meter_call(proof->meter, PMC_METER_CPUS, 0, pmc_bench_run, bench, error);
	if (!err) {
		struct pmc_record *record = pmc_meter_take(proof->meter);

		record->target = pmc_record_textf(record, "the experiment %s", experiment->name);
		err = pmc_bench_conclude(bench, record, error);
	}
	pmc_proof_close(proof);
	pmc_plan_free(&plan);
	pmc_events_free(&events);
	return err;
}

/* On failure there is nothing to free. */
static int run_experiment(struct pmc_proof *proof, const struct request *request,
			  struct pmc_bench *bench, struct pmc_error *error)
{
	int err;

	pmc_progress("running %s", request->experiment->name);
	err = pmc_bench_init(bench, request->experiment, &proof->machine, &request->options, error);
	err = err ?: measure(proof, bench, error);
	if (err)
		pmc_bench_free(bench);
	return err;
}

static int run_one(struct pmc_proof *proof, const struct request *request)
{
	struct pmc_bench bench;
	struct pmc_results results = { .benches = &bench, .n_benches = 1 };
	struct pmc_error error;
	int status;

	if (run_experiment(proof, request, &bench, &error))
		return pmc_proof_end(proof, NULL, pmc_print_error(&error, PMC_EXIT_FAILED));
	status = pmc_record_has_invalid(bench.record) ? PMC_EXIT_INVALID : PMC_EXIT_OK;
	status = pmc_proof_end(proof, &results, status);
	if (request->plot && pmc_plot_bench(request->plot, &bench, &error))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	pmc_bench_free(&bench);
	return status;
}

/* An experiment that cannot run here leaves a warning, and must not cost the others' results. */
static size_t try_experiment(struct pmc_proof *proof, const struct request *request,
			     struct pmc_bench *bench, struct pmc_record *record)
{
	struct pmc_error error;

	if (!run_experiment(proof, request, bench, &error))
		return 1;
	pmc_warn("%s%s did not run: %s", request->experiment->name,
		 request->options.no_prefetch ? " --no-prefetch" : "", error.cause);
	pmc_record_warn(record, "%s%s did not run: %s", request->experiment->name,
			request->options.no_prefetch ? " --no-prefetch" : "", error.cause);
	return 0;
}

static int run_all(struct pmc_proof *proof, const struct request *request)
{
	struct pmc_bench *benches = pmc_need(calloc(MAX_BENCHES, sizeof(*benches)));
	struct pmc_check check;
	struct pmc_error error;
	size_t n = 0;
	int status;

	proof->options.no_prefetch = request->options.no_prefetch;
	if (pmc_run_check(proof, &check, request->seconds, &error)) {
		status = pmc_proof_end(proof, NULL, pmc_print_error(&error, PMC_EXIT_FAILED));
		goto out;
	}
	/* A check with no rows found that nothing counts. */
	for (size_t i = 0; check.n_rows && pmc_experiments[i]; i++) {
		struct request one = *request;

		one.experiment = pmc_experiments[i];
		n += try_experiment(proof, &one, &benches[n], check.record);
		if (one.experiment == &pmc_remote)
			one.options.write = true;
		else if (one.experiment == &pmc_prefetch && !one.options.no_prefetch)
			one.options.no_prefetch = true;
		else
			continue;
		n += try_experiment(proof, &one, &benches[n], check.record);
	}
	status = pmc_check_status(&check);
	for (size_t i = 0; i < n; i++)
		if (pmc_record_has_invalid(benches[i].record))
			status = PMC_EXIT_INVALID;
	status = pmc_proof_end(proof, &(struct pmc_results){ &check, benches, n }, status);
out:
	while (n)
		pmc_bench_free(&benches[--n]);
	free(benches);
	pmc_check_free(&check);
	return status;
}

static int list_experiments(enum pmc_format format)
{
	json_t *array = pmc_need(json_array());
	struct pmc_error error;
	int status = PMC_EXIT_OK;

	if (format == PMC_FORMAT_CSV)
		puts("experiment,summary");
	for (const struct pmc_experiment *const *one = pmc_experiments; *one; one++) {
		if (format == PMC_FORMAT_TABLE) {
			printf("%-13s%s\n", (*one)->name, (*one)->summary);
		} else if (format == PMC_FORMAT_CSV) {
			printf("%s,", (*one)->name);
			pmc_put_csv(stdout, (*one)->summary);
			putchar('\n');
		} else {
			json_array_append_new(
				array, pmc_need(json_pack("{s:s, s:s}", "experiment", (*one)->name,
							  "summary", (*one)->summary)));
		}
	}
	if (format == PMC_FORMAT_TABLE)
		printf("%-13s%s\n", "all", "'pmcctl check' and every experiment, in one record");
	if (format == PMC_FORMAT_JSON &&
	    (pmc_put_json(stdout, array, "\n"), pmc_flush(stdout, &error)))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	json_decref(array);
	return status;
}

static const struct pmc_experiment *find_experiment(const char *name)
{
	const char *nearest = NULL;

	if (!strcmp(name, "all"))
		return NULL;
	for (const struct pmc_experiment *const *one = pmc_experiments; *one; one++) {
		if (!strcmp(name, (*one)->name))
			return *one;
		if (pmc_typing_distance(name, (*one)->name) < 3)
			nearest = (*one)->name;
	}
	if (nearest)
		pmc_usage_error("unknown experiment '%s'; did you mean '%s'?", name, nearest);
	pmc_usage_error("unknown experiment '%s'; 'pmcctl bench' lists them", name);
}

static void parse_options(struct request *request, int argc, char **argv)
{
	int key;

	while ((key = pmc_next_option(argc, argv)) >= 0) {
		switch (key) {
		case 'C':
			request->cpus = optarg;
			break;
		case KEY_NO_PREFETCH:
			request->options.no_prefetch = true;
			break;
		case KEY_WRITE:
			request->options.write = true;
			break;
		case KEY_MAX_SIZE:
			request->options.max_size =
				pmc_parse_number("--max-size", optarg, 1, 32768) * PMC_MIB;
			break;
		case KEY_DURATION:
			request->duration = optarg;
			request->seconds = pmc_parse_number("--duration", optarg, 0, 3600);
			break;
		case KEY_PLOT:
			request->plot = optarg;
			break;
		default:
			pmc_output_option(&request->output, key);
		}
	}
}

static void refuse_misplaced_options(const struct request *request)
{
	const struct pmc_experiment *experiment = request->experiment;

	if (request->options.write && experiment != &pmc_remote)
		pmc_usage_error("--write is only for 'remote'");
	if (request->options.max_size && experiment && experiment != &pmc_sweep)
		pmc_usage_error("--max-size is only for 'sweep' and 'all'");
	if (request->duration && experiment)
		pmc_usage_error("--duration is only for 'all'");
	if (request->plot && !experiment)
		pmc_usage_error("--plot draws one experiment, not all");
}

static int run(int argc, char **argv)
{
	struct request request = { .seconds = PMC_CHECK_SECONDS };
	struct pmc_proof proof;
	struct pmc_error error;
	int status, cpu = -1;

	parse_options(&request, argc, argv);
	if (optind == argc) {
		if (argc > 1 + (request.output.render.format != PMC_FORMAT_TABLE))
			pmc_usage_error("name an experiment; 'pmcctl bench' lists them");
		return list_experiments(request.output.render.format);
	}
	request.experiment = find_experiment(argv[optind++]);
	pmc_no_operands(argc, argv);
	refuse_misplaced_options(&request);
	status = request.plot ? pmc_plot_check(request.plot, &error) : 0;
	if (status)
		return pmc_print_error(&error,
				       status == -EINVAL ? PMC_EXIT_USAGE : PMC_EXIT_FAILED);
	status = pmc_proof_begin(&proof, request.cpus, &request.output);
	if (status)
		return status;
	for (size_t type = 0; cpu < 0 && type < proof.machine.type_count; type++)
		cpu = pmc_choose_cpu(&proof.machine, &proof.chosen, type);
	request.options.cpu = cpu;
	request.options.allowed = &proof.allowed;
	return request.experiment ? run_one(&proof, &request) : run_all(&proof, &request);
}

static const struct pmc_option options[] = {
	{ "cpu", 'C', "CPUS", "run on the last of these CPUs, on a P-core if one is" },
	{ "no-prefetch", KEY_NO_PREFETCH, NULL, "turn the hardware prefetchers off meanwhile" },
	{ "write", KEY_WRITE, NULL, "remote: the other threads write the objects" },
	{ "max-size", KEY_MAX_SIZE, "MIB", "sweep: the largest working set" },
	{ "duration", KEY_DURATION, "SECONDS", "all: the time for the check (10)" },
	{ "plot", KEY_PLOT, "FILE", "draw a figure: .svg, .pdf or .png" },
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	PMC_OPTION_OUTPUT,
	{ 0 },
};

const struct pmc_command pmc_command_bench = {
	.name = "bench",
	.summary = "run an experiment that shows what the cache events mean",
	.usage = "[EXPERIMENT | all] [OPTIONS]",
	.details =
		"Each experiment prints its prediction, the measurement and what the two show.\n"
		"With no argument, lists them. 'all' runs 'pmcctl check' and every experiment.\n",
	.example = "sudo pmcctl bench sweep --plot sweep.svg\n"
		   "sudo pmcctl bench all --json -o pmcctl-%h.json",
	.options = options,
	.run = run,
};
