// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running a job's warm-ups, runs and passes, and deciding what to keep when one is cut short. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/input.h"
#include "cli/job.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
/* How soon a session that someone else stopped is noticed, when nothing else would end it. */
#define LOOK_NS 1000000000LL

struct runner {
	struct pmc_job *job;
	struct pmc_meter *meter;
	struct pmc_record *record;
	struct pmc_error error;
	int handle; /* for the command's regions, or -1 */
	struct pmc_input input;
	int run;
	size_t pass;
	const char *cut; /* why the latest pass ended early, or NULL */
};

static int fork_command(struct runner *runner, int handle)
{
	pmc_input_rewind(&runner->input);
	return pmc_child_fork(&runner->job->watch, runner->job->command, handle, &runner->error);
}

/* A command that is killed has not done its work; one that fails may have, as grep does. */
static void judge_exit(struct runner *runner)
{
	struct pmc_job *job = runner->job;
	int status = job->watch.status;

	if (WIFSIGNALED(status)) {
		runner->cut = pmc_record_textf(runner->record, "the command got signal %d (%s)",
					       WTERMSIG(status), strsignal(WTERMSIG(status)));
		status = 128 + WTERMSIG(status);
	} else {
		status = WEXITSTATUS(status);
		if (status)
			pmc_record_warn(runner->record, "the command exited with status %d",
					status);
	}
	if (!job->command_status)
		job->command_status = status;
}

static int finish_command(struct runner *runner, enum pmc_wake wake)
{
	struct pmc_job *job = runner->job;
	int reason;

	/* What lived on would be counted in the later passes, or compete with them. */
	if (wake == PMC_WAKE_TIME && job->watch.child && !pmc_child_end_family(&job->watch))
		pmc_record_warn(runner->record,
				"processes that the command started may have outlived --duration");
	reason = pmc_child_finish(&job->watch);
	if (reason) {
		job->command_status = reason == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
		return pmc_fail(&runner->error, -reason, "cannot run '%s': %s", job->command[0],
				strerror(reason));
	}
	if (wake == PMC_WAKE_CHILD)
		judge_exit(runner);
	else if (wake == PMC_WAKE_TIME && job->command && !job->pid && !job->all_cpus)
		pmc_record_warn(runner->record,
				"the command was ended after --duration, unfinished");
	return 0;
}

static int64_t end_of_pass(const struct pmc_job *job, int64_t start)
{
	return job->duration ? start + job->duration : PMC_NEVER;
}

static int warm_up(struct runner *runner)
{
	struct pmc_job *job = runner->job;
	int err = fork_command(runner, -1);

	if (err)
		return err;
	pmc_child_release(&job->watch);
	return finish_command(runner, pmc_watch_wait(&job->watch, end_of_pass(job, pmc_now())));
}

/* A failed write is left in the job, for the final report to tell. */
static int report_interval(struct runner *runner)
{
	struct pmc_job *job = runner->job;
	const struct pmc_render_options *render = &job->output_options.render;
	int err = pmc_meter_add_interval(runner->meter, runner->run,
					 render->per_cpu || render->per_core, &runner->error);

	pmc_progress_clear();
	if (!err && !job->write_failed)
		job->write_failed = pmc_render_interval(job->output.file, runner->record, render,
							&job->stream, &job->write_error) != 0;
	return err;
}

/* Leaves the final reading in the meter, and its interval to be reported unless that failed. */
static int wait_and_read(struct runner *runner, enum pmc_wake *wake)
{
	struct pmc_job *job = runner->job;
	int64_t start = pmc_now(), end = end_of_pass(job, start);
	int64_t step = job->interval ?: (job->command || job->duration ? 0 : LOOK_NS);
	int err;

	for (;;) {
		/* Ticks that a slow report made us miss are skipped, so that the rest keep time. */
		int64_t tick = step ? start + ((pmc_now() - start) / step + 1) * step : PMC_NEVER;

		*wake = pmc_watch_wait(&job->watch, MIN(tick, end));
		err = pmc_meter_read(runner->meter, &runner->error);
		if (err || *wake != PMC_WAKE_TIME || tick >= end)
			return err;
		if (pmc_meter_stopped(runner->meter)) {
			if (!job->command)
				return 0;
			step = 0;
		} else if (job->interval) {
			err = report_interval(runner);
			if (err)
				return err;
			if (job->write_failed) {
				runner->cut = "an interval could not be written";
				*wake = PMC_WAKE_INTERRUPT;
				return 0;
			}
		}
	}
}

static int begin_pass(struct runner *runner)
{
	struct pmc_job *job = runner->job;
	enum pmc_meter_target target = job->all_cpus ? PMC_METER_CPUS : PMC_METER_EXEC;
	int err = job->command ? fork_command(runner, runner->handle) : 0;

	if (job->pid)
		target = PMC_METER_PROCESS;
	if (!err)
		err = pmc_meter_begin(runner->meter, runner->pass, target,
				      job->pid ?: job->watch.child, &runner->error);
	if (!err && job->command)
		pmc_child_release(&job->watch);
	return err;
}

static void judge_end(struct runner *runner, enum pmc_wake wake)
{
	struct pmc_job *job = runner->job;
	bool open_ended = !job->command && !job->duration;

	if (pmc_meter_stopped(runner->meter)) {
		runner->cut = "the session was ended by 'pmcctl stop'";
		job->incomplete = true;
	} else if (job->watch.interrupt && !open_ended) {
		runner->cut = "the measurement was interrupted";
	} else if (wake == PMC_WAKE_PROCESS && !open_ended) {
		runner->cut = "the process ended";
		job->incomplete = job->runs > 1 || job->setup.plan.count > 1;
	}
}

static int run_pass(struct runner *runner)
{
	enum pmc_wake wake;
	int err = begin_pass(runner);
	bool reported;

	if (!err)
		err = wait_and_read(runner, &wake);
	reported = runner->cut;
	if (!err)
		err = finish_command(runner, wake);
	if (!err && runner->job->interval && !reported)
		err = report_interval(runner);
	if (!err)
		judge_end(runner, wake);
	return err;
}

/*
 * A pass that was cut short cannot be compared with whole ones, nor can a run that lacks passes be
 * averaged with whole ones. Each is kept only if there is nothing better.
 */
static int keep_what_is_sound(struct runner *runner)
{
	const struct pmc_job *job = runner->job;

	if (runner->run) {
		pmc_record_warn(runner->record, "%s in run %d of %d; only whole runs are reported",
				runner->cut, runner->run + 1, job->runs);
		return 0;
	}
	if (runner->pass) {
		pmc_record_warn(runner->record,
				"%s in pass %zu of %zu; only whole passes are reported",
				runner->cut, runner->pass + 1, job->setup.plan.count);
	} else {
		pmc_record_warn(runner->record, "%s; the counts cover only the time until then",
				runner->cut);
		pmc_meter_end_pass(runner->meter);
	}
	return pmc_meter_add_run(runner->meter, 0, &runner->error);
}

static int run_once(struct runner *runner)
{
	struct pmc_job *job = runner->job;
	size_t passes = job->setup.plan.count;

	for (runner->pass = 0; runner->pass < passes; runner->pass++) {
		int err;

		if (job->runs > 1)
			pmc_progress("run %d of %d, pass %zu of %zu", runner->run + 1, job->runs,
				     runner->pass + 1, passes);
		else if (passes > 1)
			pmc_progress("pass %zu of %zu", runner->pass + 1, passes);
		err = run_pass(runner);
		pmc_child_finish(&job->watch);
		if (err && !runner->run && !runner->pass)
			return err;
		/* Hours of earlier runs are not thrown away because a later one failed. */
		if (err) {
			runner->cut = pmc_record_text(runner->record, runner->error.cause);
			job->incomplete = true;
		}
		if (runner->cut)
			return keep_what_is_sound(runner);
		pmc_meter_end_pass(runner->meter);
	}
	return pmc_meter_add_run(runner->meter, runner->run, &runner->error);
}

static int run_all(struct runner *runner)
{
	struct pmc_job *job = runner->job;
	int err = 0;

	for (int i = 0; i < job->warmups; i++) {
		pmc_progress("warm-up %d of %d", i + 1, job->warmups);
		err = warm_up(runner);
		if (err)
			return err;
		if (job->watch.interrupt || runner->cut)
			return pmc_fail(&runner->error, -EINTR,
					"%s during a warm-up, so nothing was counted",
					runner->cut ?: "the measurement was interrupted");
	}
	for (; !err && !runner->cut && runner->run < job->runs; runner->run++)
		err = run_once(runner);
	return err;
}

int pmc_job_measure(struct pmc_job *job)
{
	struct runner runner = {
		.job = job,
		.meter = job->setup.meter,
		.record = pmc_meter_record(job->setup.meter),
		.handle = -1,
	};
	int err;

	if (job->command) {
		runner.handle = pmc_meter_handle(runner.meter, &runner.error);
		if (runner.handle < 0)
			return pmc_print_error(&runner.error, PMC_EXIT_FAILED);
	}
	if (job->command && job->duration)
		pmc_watch_adopt(&job->watch);
	pmc_input_open(&runner.input, job->command && (job->runs > 1 || job->warmups ||
						       job->setup.plan.count > 1));
	err = run_all(&runner);
	if (pmc_input_close(&runner.input))
		pmc_record_warn(
			runner.record,
			"the command ran several times, but a pipe gives its input only once; redirect from a file");
	if (runner.handle >= 0)
		close(runner.handle);
	if (!err)
		return PMC_EXIT_OK;
	return pmc_print_error(&runner.error,
			       job->watch.interrupt ? 128 + job->watch.interrupt : PMC_EXIT_FAILED);
}
