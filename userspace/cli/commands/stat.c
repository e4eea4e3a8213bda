// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl stat: count a command, a process, or CPUs for a time. */
#include <errno.h>

#include "cli/commands/stat.h"
#include "cli/output_options.h"
#include "cli/session_options.h"
#include "cli/side_files.h"
#include "cli/workload_options.h"
#include "report/machine.h"

struct stat_command {
	struct pmc_measurement measurement;
	struct pmc_workload workload;
	struct pmc_output_options options;
	const char *cpus, *user_name;
	enum pmc_tristate summary;
	bool dry_run;

	struct pmc_user user;
	struct pmc_output output;
	struct pmc_side_files files;
	struct pmc_stream stream;
	bool write_failed; /* of an interval, which the final report tells */
	struct pmc_error write_error;
	struct pmc_watch watch;
	struct pmc_ending ending;
};

/* Our other formats have always had the totals after the intervals. */
static void settle_summary(struct stat_command *stat)
{
	struct pmc_render_options *render = &stat->options.render;

	if (stat->summary == PMC_NO && render->format == PMC_FORMAT_JSON)
		pmc_usage_error(
			"the record of --json always has its totals; -j has intervals alone");
	render->no_summary = stat->summary == PMC_NO ||
			     (!stat->summary && render->format == PMC_FORMAT_JSON_LINES);
}

/* The columns of -I are chosen before any owner is known. */
static void settle_owners(struct pmc_render_options *render, const struct pmc_measurement *m,
			  bool all_cpus)
{
	static const enum pmc_owner_kind kinds[] = {
		[PMC_BY_PROCESS] = PMC_OWNER_IS_PROCESS,
		[PMC_BY_THREAD] = PMC_OWNER_IS_THREAD,
		[PMC_BY_COMM] = PMC_OWNER_IS_COMM,
		[PMC_BY_CGROUP] = PMC_OWNER_IS_CGROUP,
	};

	render->streams_owners = m->parts.by || m->targets.kind || !all_cpus;
	render->streamed_by = kinds[m->parts.by];
}

static void parse(struct stat_command *stat, int argc, char **argv)
{
	struct pmc_measurement *m = &stat->measurement;
	int key;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (key == PMC_KEY_PER_PASS)
			m->plan_options.per_pass =
				pmc_parse_number("--per-pass", optarg, 1, PMC_PASS_EVENTS);
		else if (key == PMC_KEY_DRY_RUN)
			stat->dry_run = true;
		else if (key == PMC_KEY_STORES)
			m->plan_options.stores = true;
		else if (key == PMC_KEY_USER)
			stat->user_name = optarg;
		else if (key == PMC_KEY_SUMMARY || key == PMC_KEY_NO_SUMMARY)
			stat->summary = key == PMC_KEY_SUMMARY ? PMC_YES : PMC_NO;
		else if (key == 'd')
			m->detailed++;
		else if (!pmc_workload_option(&stat->workload, &m->targets, key) &&
			 !pmc_session_option(m, &stat->cpus, key))
			pmc_output_option(&stat->options, key);
	}
	pmc_output_options_settle(&stat->options);
	settle_summary(stat);
	/* The paths that --folded needs do not take the figure from --histogram. */
	if (stat->options.folded && m->details.flags & PMC_DETAIL_HISTOGRAM &&
	    !(m->details.flags & PMC_DETAIL_TREE))
		stat->options.figure.kind = PMC_FIGURE_HISTOGRAM;
	if (optind < argc)
		stat->workload.command = argv + optind;
	else if (stat->user_name && !stat->dry_run)
		pmc_usage_error("--user needs a command to run");
	if (stat->cpus)
		stat->workload.all_cpus = true;
	stat->workload.intervals_per_cpu = stat->options.render.by;
	/* The cache report alone would not show the events that were added to it. */
	if (m->cache)
		stat->options.render.view =
			m->event_texts->len || m->detailed ? PMC_VIEW_FULL : PMC_VIEW_CACHE;
	pmc_workload_settle(&stat->workload, &m->targets, stat->dry_run);
	m->invites_all = stat->workload.all_cpus;
	settle_owners(&stat->options.render, m, stat->workload.all_cpus);
}

/* On standard output even with -o, so that a dry run never replaces a measurement. */
static int show_plan(struct pmc_measurement *m, enum pmc_format format)
{
	struct pmc_error error;

	if (pmc_measurement_check(m, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	pmc_print_plan_notes(m);
	for (size_t i = 0; i < m->events.warnings.count; i++)
		pmc_warn("%s", m->events.warnings.lines[i]);
	for (size_t i = 0; i < m->plan.warnings.count; i++)
		pmc_warn("%s", m->plan.warnings.lines[i]);
	pmc_write_plan(stdout, &m->plan, &m->machine, &m->events, format);
	return PMC_EXIT_OK;
}

static int refuse_passes(const struct stat_command *stat)
{
	size_t passes = pmc_measurement_passes(&stat->measurement);
	struct pmc_error error;

	if (passes == 1 || stat->workload.command || stat->workload.duration)
		return PMC_EXIT_OK;
	pmc_error_set(&error, "these events need %zu passes, and there is no command to repeat",
		      passes);
	pmc_error_fix(
		&error,
		"add --duration 1 to run each pass for a second, or --multiplex for estimates");
	return pmc_print_error(&error, PMC_EXIT_USAGE);
}

static bool show_interval(const struct pmc_record *record, void *context)
{
	struct stat_command *stat = context;

	if (!stat->write_failed)
		stat->write_failed =
			pmc_render_interval(stat->output.file, record, &stat->options.render,
					    &stat->stream, &stat->write_error) != 0;
	return !stat->write_failed;
}

static int report(struct stat_command *stat, struct pmc_record *record)
{
	const struct pmc_render_options *render = &stat->options.render;
	struct pmc_error error;
	bool on_stderr = stat->output.file == stderr;
	int err;

	pmc_progress_clear();
	if (stat->write_failed) {
		error = stat->write_error;
		err = -EIO;
	} else if (stat->workload.interval) {
		err = pmc_render_rest(stat->output.file, record, render, &stat->stream, &error);
	} else {
		err = pmc_render(stat->output.file, record, render, &error);
	}
	if (!err)
		err = pmc_output_commit(&stat->output, &error);
	/* There is no other copy of the measurement. */
	if (err && !on_stderr)
		pmc_render(stderr, record, render, &(struct pmc_error){ 0 });
	if (err)
		pmc_print_error(&error, PMC_EXIT_FAILED);
	if (pmc_side_files_write_one(&stat->files, &stat->options, record) || err)
		return PMC_EXIT_FAILED;
	if (pmc_record_has_invalid(record))
		return PMC_EXIT_INVALID;
	if (stat->watch.interrupt)
		return 128 + stat->watch.interrupt;
	return stat->ending.incomplete ? PMC_EXIT_FAILED : PMC_EXIT_OK;
}

static int measure_and_report(struct stat_command *stat)
{
	struct pmc_measurement *m = &stat->measurement;
	struct pmc_record *record;
	struct pmc_error error;
	int status;

	if (pmc_watch_open(&stat->watch, &m->targets, &error))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	else
		status = pmc_open_session(m, stat->cpus, &stat->options) ?: refuse_passes(stat);
	status = status ?: pmc_refuse_sort(&stat->options, &m->record, 1);
	if (!status &&
	    pmc_measure_workload(m, &stat->workload, &stat->watch, &stat->ending, &error))
		status = pmc_print_error(&error, stat->watch.interrupt ?
							 128 + stat->watch.interrupt :
							 PMC_EXIT_FAILED);
	record = pmc_measurement_take_record(m);
	/* A report can block on a pipe, which must hold neither the PMU nor Ctrl-C. */
	pmc_measurement_close(m);
	pmc_watch_close(&stat->watch);
	if (status == PMC_EXIT_FAILED && !record && stat->watch.interrupt)
		status = 128 + stat->watch.interrupt;
	/* As in "| head": the reader has all that it wants. */
	if (!status && stat->write_failed && stat->watch.interrupt == SIGPIPE)
		status = 128 + SIGPIPE;
	if (!status)
		status = report(stat, record);
	pmc_record_free(record);
	return stat->ending.command_status ?: status;
}

static int find_user(struct stat_command *stat)
{
	struct pmc_error error;
	int err = stat->user_name ? pmc_user_find(&stat->user, stat->user_name, &error) : 0;

	stat->workload.user = stat->user_name ? &stat->user : NULL;
	return err ? pmc_print_error(&error, err == -ENOENT ? PMC_EXIT_USAGE : PMC_EXIT_FAILED) :
		     PMC_EXIT_OK;
}

static int plan_and_measure(struct stat_command *stat)
{
	enum pmc_format format = stat->options.render.format;
	int status = pmc_refuse_plot(&stat->options) ?:
			     pmc_plan_session(&stat->measurement, stat->cpus, &stat->options);
	struct pmc_error error;

	if (!status && stat->dry_run)
		return show_plan(&stat->measurement, format);
	status = status ?: refuse_passes(stat);
	if (status)
		return status;
	if (pmc_open_report(&stat->output, &stat->options, stat->workload.command ? stderr : stdout,
			    &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	pmc_quiet = stat->output.file == stderr && format != PMC_FORMAT_TABLE;
	return pmc_side_files_open(&stat->files, &stat->options) ?: measure_and_report(stat);
}

int pmc_run_stat(int argc, char **argv, bool cache)
{
	struct stat_command stat = {
		.workload = { .runs = 1, .show_interval = show_interval, .context = &stat },
	};
	int status;

	pmc_measurement_init(&stat.measurement, pmc_invocation);
	stat.measurement.cache = cache;
	stat.measurement.plan_options.instructions_everywhere = true;
	parse(&stat, argc, argv);
	status = find_user(&stat) ?: plan_and_measure(&stat);
	pmc_user_clear(&stat.user);
	pmc_side_files_discard(&stat.files);
	pmc_output_discard(&stat.output);
	pmc_measurement_clear(&stat.measurement);
	return status;
}

static int run(int argc, char **argv)
{
	return pmc_run_stat(argc, argv, false);
}

static const struct pmc_option report_options[] =
	PMC_COUNTS_OPTIONS({ .more = pmc_session_options });

const struct pmc_option pmc_stat_options[] = {
	PMC_OPTION_PIDS,
	PMC_OPTION_TIDS,
	PMC_OPTION_CGROUP,
	{ "all-cpus", 'a', NULL, "count everything on all CPUs" },
	PMC_OPTION_CPUS,
	{ "duration", PMC_KEY_DURATION, "TIME", "end each pass after TIME: 2, 1.5s, 200ms, 1m" },
	{ "timeout", PMC_KEY_TIMEOUT, "MS", "the same, in milliseconds" },
	{ "delay", 'D', "MS", "start counting after MS milliseconds" },
	{ "interval-print", 'I', "MS", "also report every MS milliseconds" },
	{ "interval-count", PMC_KEY_INTERVAL_COUNT, "N", "stop counting after N intervals" },
	{ "summary", PMC_KEY_SUMMARY, NULL, "follow the intervals with totals, in -j too" },
	{ "no-summary", PMC_KEY_NO_SUMMARY, NULL, "write the intervals alone" },
	{ "repeat", 'r', "N", "measure N times: mean, median and 95% interval" },
	{ "warmup", PMC_KEY_WARMUP, "N", "first run the command N times, uncounted" },
	{ "pre", PMC_KEY_PRE, "COMMAND", "run this in a shell before each pass" },
	{ "post", PMC_KEY_POST, "COMMAND", "and this after it" },
	{ "user", PMC_KEY_USER, "USER", "run the command as this user" },
	{ "detailed", 'd', NULL, "add perf's cache events; more with -dd, -ddd" },
	{ "big-num", 'B', NULL, "group the digits in tables, as is done anyway" },
	{ "per-pass", PMC_KEY_PER_PASS, "N", "use at most N general counters in a pass" },
	{ "dry-run", PMC_KEY_DRY_RUN, NULL, "show the passes, and count nothing" },
	{ .more = report_options },
};

static const struct pmc_option options[] = { PMC_OPTION_EVENT, { .more = pmc_stat_options } };

const struct pmc_command pmc_command_stat = {
	.name = "stat",
	.summary = "count a command, a process, or CPUs for a time",
	.usage = "[-e EVENTS] [OPTIONS] [-- COMMAND]",
	.details =
		"A command is counted with its threads and children, and the report goes to\n"
		"standard error. Without -e, the events are instructions, cycles, and L1 hits and\n"
		"misses. If they do not fit the counters, the command runs once for each pass.\n",
	.example = "pmcctl stat -e l1_hit,l1_miss -- ./my-program\n"
		   "pmcctl stat -a --duration 10 -I 1000",
	.options = options,
	.runs_command = true,
	.run = run,
};
