// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running a job's warm-ups, runs and passes, and deciding what to keep when one is cut short. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure/stdin_replay.h"
#include "cli/job.h"
#include "measure/timing.h"
#include "analysis/analysis.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
/* How soon a session that someone else stopped is noticed, when nothing else would end it. */
#define LOOK_NS 1000000000LL
#define RAN_COLD "the first pass seems to have run cold"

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
	struct pmc_timing timing;
	struct pmc_pass_time time; /* of the latest pass */
	const char *spoiled; /* a warning of why this run is invalid, or NULL */
	int first_status; /* the command's in the first pass, from waitpid() */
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
	else if (wake == PMC_WAKE_TIME && runner->timing.command_alone)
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
	int err = pmc_meter_add_interval(runner->meter, runner->run, render->by, &runner->error);

	pmc_progress_clear();
	if (!err && !job->write_failed)
		job->write_failed = pmc_render_interval(job->output.file, runner->record, render,
							&job->stream, &job->write_error) != 0;
	return err;
}

/* Whether we were stopped since the last call. SIGCONT continues us, but stays pending. */
static bool was_paused(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCONT);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return sigtimedwait(&set, NULL, &(struct timespec){ 0 }) == SIGCONT;
}

/* A command that ended while an interval was being written may have done so at once. */
static bool ended_unseen(struct runner *runner)
{
	if (!runner->job->command || pmc_watch_wait(&runner->job->watch, 0) != PMC_WAKE_CHILD)
		return false;
	if (runner->timing.compared && !runner->timing.command_alone)
		runner->time.due = pmc_meter_elapsed(runner->meter);
	return true;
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
			if (ended_unseen(runner)) {
				*wake = PMC_WAKE_CHILD;
				return pmc_meter_read(runner->meter, &runner->error);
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
	struct pmc_job *job = runner->job;
	struct pmc_pass_time *time = &runner->time;
	enum pmc_wake wake = PMC_WAKE_INTERRUPT;
	bool reported;
	int err;

	was_paused();
	time->due = job->duration;
	err = begin_pass(runner) ?: wait_and_read(runner, &wake);
	time->elapsed = pmc_meter_elapsed(runner->meter);
	time->timed = wake == PMC_WAKE_TIME;
	time->suspended = pmc_meter_suspended(runner->meter);
	time->paused = job->command && was_paused();
	reported = runner->cut;
	if (!err)
		err = finish_command(runner, wake);
	if (!err && job->interval && !reported)
		err = report_interval(runner);
	if (!err)
		judge_end(runner, wake);
	pmc_child_finish(&job->watch);
	return err;
}

/* A late pass can be taken again unnoticed, unless it ran a command or reported intervals. */
static int run_pass_on_time(struct runner *runner)
{
	const struct pmc_job *job = runner->job;

	for (int tries = 1;; tries++) {
		int err = run_pass(runner);

		if (err || runner->cut || job->command || job->interval ||
		    !pmc_timing_try_again(&runner->timing, &runner->time, tries))
			return err;
	}
}

static void end_whole_pass(struct runner *runner)
{
	const struct pmc_job *job = runner->job;
	struct pmc_record *record = runner->record;
	const char *fault = pmc_timing_judge(&runner->timing, &runner->time, record);

	if (fault && !runner->spoiled)
		runner->spoiled = pmc_record_textf(
			record, "the counts%s are invalid: %s %s",
			job->runs > 1 ? pmc_record_textf(record, " of run %d", runner->run + 1) :
					"",
			job->setup.plan.count > 1 ?
				pmc_record_textf(record, "pass %zu", runner->pass + 1) :
				"the pass",
			fault);
	if (!runner->pass)
		runner->first_status = job->watch.status;
	pmc_meter_end_pass(runner->meter);
}

static int add_run(struct runner *runner)
{
	struct pmc_record *record = runner->record;

	if (runner->spoiled) {
		pmc_record_warn(record, "%s", runner->spoiled);
		if (pmc_record_invalidate_run(record, runner->run))
			pmc_need(NULL);
		/* The elapsed time no longer tells how long the valid passes were. */
		if (!runner->job->command)
			record->pass_duration = (double)runner->job->duration / 1e9;
	}
	pmc_timing_end_run(&runner->timing, !runner->spoiled);
	runner->spoiled = NULL;
	return pmc_meter_add_run(runner->meter, runner->run, &runner->error);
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
	return add_run(runner);
}

/* Hours of earlier runs are not thrown away because a later one failed. */
static void cut_by_error(struct runner *runner)
{
	runner->cut = pmc_record_text(runner->record, runner->error.cause);
	runner->job->incomplete = true;
}

/* A first pass that alone had a pipe's input looks cold, but is the only one that is right. */
static bool first_pass_cold(const struct runner *runner)
{
	const struct pmc_job *job = runner->job;
	struct pmc_record *preview;
	bool cold;

	if (!job->command || job->warmups || runner->spoiled || pmc_input_shared(&runner->input))
		return false;
	preview = pmc_meter_preview(runner->meter, &job->setup.events);
	cold = preview && pmc_record_first_pass_cold(preview);
	pmc_record_free(preview);
	return cold;
}

/* Returns why the new reading cannot take the place of the first, or NULL. */
static const char *run_first_pass_again(struct runner *runner)
{
	const struct pmc_watch *watch = &runner->job->watch;
	struct pmc_timing timing = runner->timing;
	const char *fault;

	pmc_progress("pass 1 again, since it ran cold");
	runner->pass = 0;
	if (run_pass(runner))
		cut_by_error(runner);
	if (runner->cut)
		return runner->cut;
	if (!runner->time.timed && watch->status && watch->status != runner->first_status)
		return "the command failed";
	fault = pmc_timing_judge(&timing, &runner->time, runner->record);
	if (fault)
		return pmc_record_textf(runner->record, "it %s", fault);
	runner->timing = timing;
	return NULL;
}

static void replace_cold_pass(struct runner *runner)
{
	struct pmc_record *record = runner->record;
	const char *fault;

	if (runner->job->interval) {
		pmc_record_warn(record, RAN_COLD ", but -I has reported it; add --warmup 1");
		return;
	}
	fault = run_first_pass_again(runner);
	if (!fault) {
		pmc_meter_end_pass(runner->meter);
		record->n_warmups = 1;
		pmc_record_warn(
			record, RAN_COLD
			", and was run again; the counts leave out the command's first run");
		return;
	}
	pmc_record_warn(record, RAN_COLD ", but is kept: when it was run again, %s", fault);
	if (runner->cut && runner->job->runs > 1)
		pmc_record_warn(record, "only run 1 of %d is reported", runner->job->runs);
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
		err = run_pass_on_time(runner);
		if (err && !runner->run && !runner->pass)
			return err;
		if (err)
			cut_by_error(runner);
		if (runner->cut)
			return keep_what_is_sound(runner);
		end_whole_pass(runner);
	}
	if (job->setup.cache && !runner->run && first_pass_cold(runner))
		replace_cold_pass(runner);
	return add_run(runner);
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
		.timing.compared = job->runs > 1 || job->setup.plan.count > 1,
		.timing.command_alone = job->command && !job->pid && !job->all_cpus,
	};
	int err;

	if (job->command) {
		runner.handle = pmc_meter_handle(runner.meter, &runner.error);
		if (runner.handle < 0)
			return pmc_print_error(&runner.error, PMC_EXIT_FAILED);
	}
	if (job->command && job->duration)
		pmc_watch_adopt(&job->watch);
	pmc_input_open(&runner.input, job->command && (runner.timing.compared || job->warmups));
	err = run_all(&runner);
	pmc_timing_warn(&runner.timing, runner.record);
	if (pmc_input_shared(&runner.input))
		pmc_record_warn(
			runner.record,
			"the command ran several times, but a pipe gives its input only once; redirect from a file");
	pmc_input_close(&runner.input);
	if (runner.handle >= 0)
		close(runner.handle);
	if (!err)
		return PMC_EXIT_OK;
	return pmc_print_error(&runner.error,
			       job->watch.interrupt ? 128 + job->watch.interrupt : PMC_EXIT_FAILED);
}
