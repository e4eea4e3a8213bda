// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options of stat and cache, and the steps before and after they measure. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/grid.h"
#include "cli/job.h"
#include "lib/common/text.h"
#include "report/plot/plot.h"

#define MILLISECOND 1000000
#define YEAR 3.2e16

static const struct pmc_option report_options[] = PMC_COUNTS_OPTIONS(
	{ "plot", PMC_KEY_PLOT, "FILE", "also draw a figure: .svg, .pdf or .png" },
	{ .more = pmc_setup_options });

const struct pmc_option pmc_job_options[] = {
	{ "pid", 'p', "PID", "count a running process, with all its threads" },
	{ "all-cpus", 'a', NULL, "count everything on all CPUs" },
	PMC_OPTION_CPUS,
	{ "duration", PMC_KEY_DURATION, "TIME", "end each pass after TIME: 2, 1.5s, 200ms, 1m" },
	{ "interval-print", 'I', "MS", "also report every MS milliseconds" },
	{ "repeat", 'r', "N", "measure N times: mean, median and 95% interval" },
	{ "warmup", PMC_KEY_WARMUP, "N", "first run the command N times, uncounted" },
	{ "per-pass", PMC_KEY_PER_PASS, "N", "use at most N general counters in a pass" },
	{ "dry-run", PMC_KEY_DRY_RUN, NULL, "show the passes, and count nothing" },
	{ .more = report_options },
};

static int64_t parse_duration(const char *text)
{
	static const struct {
		const char *suffix;
		double nanoseconds;
	} units[] = { { "", 1e9 }, { "s", 1e9 }, { "ms", 1e6 }, { "m", 60e9 }, { "h", 3600e9 } };
	char *end;
	double value = strtod(text, &end);

	for (size_t i = 0; i < PMC_COUNT_OF(units); i++) {
		double time = value * units[i].nanoseconds;

		if (end == text + strspn(text, "0123456789.") && !strcmp(end, units[i].suffix) &&
		    time >= MILLISECOND && time <= YEAR)
			return (int64_t)time;
	}
	pmc_usage_error("--duration needs a time from 1ms to a year, such as 2 or 200ms, not '%s'",
			text);
}

static void take_option(struct pmc_job *job, int key)
{
	switch (key) {
	case 'p':
		if (job->pid)
			pmc_usage_error("-p takes one process");
		job->pid = (pid_t)pmc_parse_number("-p", optarg, 1, INT_MAX);
		break;
	case 'a':
		job->all_cpus = true;
		break;
	case PMC_KEY_DURATION:
		job->duration = parse_duration(optarg);
		break;
	case 'I':
		job->interval = (int64_t)pmc_parse_number("-I", optarg, 1, INT_MAX) * MILLISECOND;
		break;
	case 'r':
		job->runs = (int)pmc_parse_number("-r", optarg, 1, PMC_RECORD_MAX_RUNS);
		break;
	case PMC_KEY_WARMUP:
		job->warmups = (int)pmc_parse_number("--warmup", optarg, 0, PMC_RECORD_MAX_RUNS);
		break;
	case PMC_KEY_PER_PASS:
		job->setup.plan_options.per_pass =
			pmc_parse_number("--per-pass", optarg, 1, PMC_PASS_EVENTS);
		break;
	case PMC_KEY_DRY_RUN:
		job->dry_run = true;
		break;
	case PMC_KEY_STORES:
		job->setup.plan_options.stores = true;
		break;
	case PMC_KEY_PLOT:
		job->plot = optarg;
		break;
	default:
		if (!pmc_setup_option(&job->setup, key))
			pmc_output_option(&job->output_options, key);
	}
}

static void parse(struct pmc_job *job, int argc, char **argv)
{
	int key;

	job->runs = 1;
	while ((key = pmc_next_option(argc, argv)) != -1)
		take_option(job, key);
	if (optind < argc)
		job->command = argv + optind;
	if (job->setup.cpu_text)
		job->all_cpus = true;
	/* The cache report alone would not show the events that were added to it. */
	if (job->setup.cache && job->setup.n_event_texts)
		job->output_options.render.view = PMC_VIEW_FULL;
	if (job->pid && job->all_cpus)
		pmc_usage_error("-p counts a process and -a or -C counts CPUs; give only one");
	if (job->command || job->dry_run)
		return;
	if (!job->pid && !job->all_cpus && !job->duration)
		pmc_usage_error("nothing to count: give a command, -p PID, -a or -C CPUS");
	if (job->warmups)
		pmc_usage_error("--warmup needs a command to run");
	if (job->runs > 1 && !job->duration)
		pmc_usage_error("-r needs a command to repeat, or --duration");
	job->all_cpus = !job->pid;
}

static int write_plan_json(FILE *out, const struct pmc_setup *setup, struct pmc_error *error)
{
	json_t *passes = pmc_need(json_array());
	json_t *plan = pmc_need(json_pack("{so}", "passes", passes));
	int err;

	for (size_t number = 0; number < setup->plan.count; number++) {
		const struct pmc_plan_pass *pass = &setup->plan.passes[number];
		json_t *events = json_array();

		if (json_array_append_new(passes, events))
			pmc_need(NULL);
		for (size_t i = 0; i < pass->count; i++) {
			const char *text = setup->events.events[pass->events[i]].text;

			if (json_array_append_new(events, pmc_json_text(text)))
				pmc_need(NULL);
		}
	}
	err = (pmc_put_json(out, plan, "\n"), pmc_flush(out, error));
	json_decref(plan);
	return err;
}

static void write_plan_csv(FILE *out, const struct pmc_setup *setup)
{
	fputs("pass,event\n", out);
	for (size_t number = 0; number < setup->plan.count; number++) {
		const struct pmc_plan_pass *pass = &setup->plan.passes[number];

		for (size_t i = 0; i < pass->count; i++) {
			fprintf(out, "%zu,", number + 1);
			pmc_put_csv(out, setup->events.events[pass->events[i]].text);
			fputc('\n', out);
		}
	}
}

/* On standard output even with -o, so that a rehearsal never replaces a measurement. */
static int show_plan(const struct pmc_job *job)
{
	enum pmc_format format = job->output_options.render.format;
	const struct pmc_setup *setup = &job->setup;
	struct pmc_error error;
	char *text;

	if (pmc_meter_check(&setup->machine, &setup->meter_options, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	pmc_setup_print_notes(setup);
	for (size_t i = 0; i < setup->events.warnings.count; i++)
		pmc_warn("%s", setup->events.warnings.lines[i]);
	for (size_t i = 0; i < setup->plan.warnings.count; i++)
		pmc_warn("%s", setup->plan.warnings.lines[i]);
	if (format == PMC_FORMAT_JSON) {
		if (write_plan_json(stdout, setup, &error))
			return pmc_print_error(&error, PMC_EXIT_FAILED);
	} else if (format == PMC_FORMAT_CSV) {
		write_plan_csv(stdout, setup);
	} else {
		text = pmc_need(pmc_plan_describe(&setup->plan, &setup->machine, &setup->events));
		fputs(text, stdout);
		free(text);
	}
	return PMC_EXIT_OK;
}

static int check_passes(const struct pmc_job *job)
{
	struct pmc_error error;

	if (job->setup.plan.count == 1 || job->command || job->duration)
		return PMC_EXIT_OK;
	pmc_error_set(&error, "these events need %zu passes, and there is no command to repeat",
		      job->setup.plan.count);
	pmc_error_fix(&error, "add --duration 1 to run each pass for a second in turn");
	return pmc_print_error(&error, PMC_EXIT_USAGE);
}

static void describe_target(const struct pmc_job *job)
{
	struct pmc_record *record = pmc_meter_record(job->setup.meter);

	if (job->command) {
		char *line = pmc_shell_line(job->command);

		record->command = pmc_record_text(record, line);
		free(line);
	} else if (job->setup.plan.count > 1) {
		record->pass_duration = (double)job->duration / 1e9;
	}
	if (job->pid)
		record->target = pmc_record_textf(record, "process %d", job->pid);
	else if (job->all_cpus)
		record->target = pmc_setup_cpu_text(&job->setup);
	else
		record->target = pmc_record_textf(record, "'%s'", record->command);
	if (job->command && (job->pid || job->all_cpus))
		record->target = pmc_record_textf(record, "%s, while '%s' ran", record->target,
						  record->command);
	record->n_warmups = job->warmups;
	record->n_planned_runs = job->runs;
}

static int report(struct pmc_job *job, const struct pmc_record *record)
{
	const struct pmc_render_options *render = &job->output_options.render;
	struct pmc_error error;
	bool on_stderr = job->output.file == stderr;
	int err;

	pmc_progress_clear();
	if (job->write_failed) {
		error = job->write_error;
		err = -EIO;
	} else if (job->interval) {
		err = pmc_render_rest(job->output.file, record, render, &job->stream, &error);
	} else {
		err = pmc_render(job->output.file, record, render, &error);
	}
	if (!err)
		err = pmc_output_commit(&job->output, &error);
	/* There is no other copy of the measurement. */
	if (err && !on_stderr)
		pmc_render(stderr, record, render, &(struct pmc_error){ 0 });
	if (!err && job->plot)
		err = pmc_plot_record(job->plot, record, render->subtract_overhead, &error);
	if (err)
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	if (pmc_record_has_invalid(record))
		return PMC_EXIT_INVALID;
	if (job->watch.interrupt)
		return 128 + job->watch.interrupt;
	return job->incomplete ? PMC_EXIT_FAILED : PMC_EXIT_OK;
}

static int measure_and_report(struct pmc_job *job)
{
	struct pmc_record *record = NULL;
	struct pmc_error error;
	int status;

	if (pmc_watch_open(&job->watch, job->pid, &error))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	else
		status = pmc_setup_open(&job->setup);
	if (!status) {
		describe_target(job);
		status = check_passes(job) ?: pmc_job_measure(job);
		record = pmc_meter_take(job->setup.meter);
	}
	/* A report can block on a pipe, which must hold neither the PMU nor Ctrl-C. */
	pmc_meter_close(job->setup.meter);
	job->setup.meter = NULL;
	pmc_watch_close(&job->watch);
	/* As in "| head": the reader has all that it wants. */
	if (!status && job->write_failed && job->watch.interrupt == SIGPIPE)
		status = 128 + SIGPIPE;
	if (!status)
		status = report(job, record);
	if (record)
		pmc_record_free(record);
	return job->command_status ?: status;
}

static int run(struct pmc_job *job)
{
	struct pmc_error error;
	int status, err;

	err = job->plot ? pmc_plot_check(job->plot, &error) : 0;
	if (err)
		return pmc_print_error(&error, err == -EINVAL ? PMC_EXIT_USAGE : PMC_EXIT_FAILED);
	status = pmc_setup_plan(&job->setup);
	if (status)
		return status;
	if (job->dry_run)
		return show_plan(job);
	status = check_passes(job);
	if (status)
		return status;
	if (pmc_output_open(&job->output, job->output_options.path, job->command ? stderr : stdout,
			    &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	pmc_quiet =
		job->output.file == stderr && job->output_options.render.format != PMC_FORMAT_TABLE;
	return measure_and_report(job);
}

int pmc_job_main(struct pmc_job *job, int argc, char **argv)
{
	int status;

	job->setup.plan_options.instructions_everywhere = true;
	parse(job, argc, argv);
	status = run(job);
	pmc_output_discard(&job->output);
	pmc_setup_free(&job->setup);
	return status;
}
