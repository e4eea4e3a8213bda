// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl bench: experiments that show what the cache events mean. */
#include <string.h>

#include "cli/commands/bench.h"
#include "cli/session_options.h"
#include "lib/vendor/identify.h"

enum {
	KEY_NO_PREFETCH = PMC_KEYS_OWN,
	KEY_WRITE,
	KEY_MAX_SIZE,
	KEY_DURATION,
};

static int measure_and_report(struct pmc_measurement *m, const struct pmc_bench_request *request,
			      const struct pmc_output_options *options)
{
	struct pmc_results results = { 0 };
	struct pmc_output output;
	struct pmc_error error;
	int status;

	if (pmc_output_open(&output, options->path, stdout, &error) ||
	    pmc_results_measure(&results, m, request, &error) ||
	    pmc_results_write(output.file, &results, options->render.format, &error) ||
	    pmc_output_commit(&output, &error) ||
	    (options->figure.path &&
	     pmc_plot_bench(&options->figure, results.benches->pdata[0], &error)))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	else
		status = pmc_results_invalid(&results) ? PMC_EXIT_INVALID : PMC_EXIT_OK;
	pmc_results_clear(&results);
	pmc_output_discard(&output);
	return status;
}

int pmc_run_bench(const struct pmc_bench_request *request, const char *cpus,
		  const struct pmc_output_options *options)
{
	struct pmc_measurement m;
	int status;

	pmc_measurement_init(&m, pmc_invocation);
	status = pmc_refuse_plot(options) ?: pmc_find_machine(&m, cpus);
	status = status ?: measure_and_report(&m, request, options);
	pmc_measurement_clear(&m);
	return status;
}

static void list_experiments(enum pmc_format format)
{
	static const struct pmc_table_column columns[] = { { "experiment", "<" },
							   { "summary", "<" },
							   {} };
	struct pmc_table *table =
		pmc_table_open(stdout, columns, &(struct pmc_table_style){ format, .alone = true });
	struct pmc_machine machine;
	bool known = !pmc_machine_detect(&machine, NULL);

	for (const struct pmc_experiment *const *one = pmc_experiments; *one; one++) {
		struct pmc_bench_view view =
			known ? pmc_experiment_view(*one, &machine) : (*one)->intel;

		pmc_table_row(table);
		pmc_table_text(table, "experiment", (*one)->name);
		pmc_table_textf(table, "summary", "%s%s", view.why_not ? "not on AMD: " : "",
				view.why_not ?: view.summary);
	}
	if (known)
		pmc_machine_free(&machine);
	if (pmc_is_for_people(format)) {
		pmc_table_row(table);
		pmc_table_text(table, "experiment", "all");
		pmc_table_text(table, "summary",
			       "'pmcctl check' and every experiment, in one record");
	}
	pmc_table_close(table);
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

static void refuse_misplaced_options(const struct pmc_bench_request *request, bool timed,
				     bool plotted)
{
	const struct pmc_experiment *experiment = request->experiment;

	if (request->options.write && experiment != &pmc_remote)
		pmc_usage_error("--write is only for 'remote'");
	if (request->options.max_size && experiment && experiment != &pmc_sweep)
		pmc_usage_error("--max-size is only for 'sweep' and 'all'");
	if (timed && experiment)
		pmc_usage_error("--duration is only for 'all'");
	if (plotted && !experiment)
		pmc_usage_error("--plot draws one experiment, not all");
}

static int run(int argc, char **argv)
{
	struct pmc_bench_request request = { .seconds = PMC_CHECK_SECONDS };
	struct pmc_output_options output = { 0 };
	const char *cpus = NULL;
	bool timed = false;
	int key;

	while ((key = pmc_next_option(argc, argv)) >= 0) {
		timed |= key == KEY_DURATION;
		if (key == 'C')
			cpus = optarg;
		else if (key == KEY_NO_PREFETCH)
			request.options.no_prefetch = true;
		else if (key == KEY_WRITE)
			request.options.write = true;
		else if (key == KEY_MAX_SIZE)
			request.options.max_size =
				pmc_parse_number("--max-size", optarg, 1, 32768) * PMC_MIB;
		else if (key == KEY_DURATION)
			request.seconds = pmc_parse_number("--duration", optarg, 0, 3600);
		else
			pmc_output_option(&output, key);
	}
	if (optind == argc) {
		if (argc > 1 + (output.render.format != PMC_FORMAT_TABLE))
			pmc_usage_error("name an experiment; 'pmcctl bench' lists them");
		list_experiments(output.render.format);
		return PMC_EXIT_OK;
	}
	request.experiment = find_experiment(argv[optind++]);
	request.all = !request.experiment;
	pmc_no_operands(argc, argv);
	pmc_output_options_settle(&output);
	refuse_misplaced_options(&request, timed, output.figure.path);
	return pmc_run_bench(&request, cpus, &output);
}

static const struct pmc_option options[] = {
	{ "cpu", 'C', "CPUS", "run on the last of these CPUs, on a P-core if one is" },
	{ "no-prefetch", KEY_NO_PREFETCH, NULL, "turn the hardware prefetchers off meanwhile" },
	{ "write", KEY_WRITE, NULL, "remote: the other threads write the objects" },
	{ "max-size", KEY_MAX_SIZE, "MIB", "sweep: the largest working set" },
	{ "duration", KEY_DURATION, "SECONDS", "all: the time for the check (10)" },
	PMC_OPTION_PLOT,
	PMC_OPTION_TITLE,
	PMC_OPTION_SIZE,
	PMC_OPTION_PLOT_METRICS,
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	PMC_OPTION_MARKDOWN,
	PMC_OPTION_LATEX,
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
