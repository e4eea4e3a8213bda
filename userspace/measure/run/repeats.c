// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running a workload's warm-ups, runs and passes, and deciding what to keep when one is cut short. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "measure/run/repeats.h"
#include "measure/run/stdin_replay.h"
#include "measure/run/timing.h"
#include "output/message.h"
#include "output/words.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
/* How soon a session that someone else stopped is noticed, when nothing else would end it. */
#define LOOK_NS 1000000000LL
#define RAN_COLD "the first pass seems to have run cold"

struct runner {
	struct pmc_measurement *m;
	const struct pmc_workload *workload;
	struct pmc_watch *watch;
	struct pmc_ending *ending;
	struct pmc_record *record;
	struct pmc_error *error;
	bool unwritten; /* an interval */
	int handle; /* for the command's regions, or -1 */
	struct pmc_stdin_replay input;
	int run;
	size_t pass;
	const char *cut; /* why the latest pass ended early, or NULL */
	struct pmc_timing timing;
	struct pmc_pass_time time; /* of the latest pass */
	const char *spoiled; /* a warning of why this run is invalid, or NULL */
	int first_status; /* the command's in the first pass, from waitpid() */
};

static int start_work(struct runner *runner, int handle)
{
	const struct pmc_workload *workload = runner->workload;
	int err = pmc_run_hook(runner->watch, "--pre", workload->pre, runner->error);

	if (err || !workload->command)
		return err;
	pmc_stdin_replay_rewind(&runner->input);
	return pmc_child_fork(runner->watch, workload->command, handle, workload->user,
			      runner->error);
}

/* The counts are sound, whatever this does. */
static void run_post(struct runner *runner)
{
	struct pmc_error error;

	if (runner->watch->interrupt ||
	    !pmc_run_hook(runner->watch, "--post", runner->workload->post, &error))
		return;
	pmc_record_warn(runner->record, "%s", error.cause);
	runner->ending->incomplete = true;
}

/* A command that is killed has not done its work; one that fails may have, as grep does. */
static void judge_exit(struct runner *runner)
{
	int status = runner->watch->status;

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
	if (!runner->ending->command_status)
		runner->ending->command_status = status;
}

static int finish_command(struct runner *runner, enum pmc_wake wake)
{
	const struct pmc_workload *workload = runner->workload;
	int reason;

	if (!workload->command)
		return 0;
	if (wake == PMC_WAKE_TIME && workload->interval_count)
		wake = pmc_watch_wait(runner->watch, PMC_NEVER);
	/* What lived on would be counted in the later passes, or compete with them. */
	if (wake == PMC_WAKE_TIME && runner->watch->child &&
	    !pmc_child_end_descendants(runner->watch))
		pmc_record_warn(runner->record,
				"processes that the command started may have outlived %s",
				workload->duration_option);
	reason = pmc_child_finish(runner->watch);
	if (reason) {
		runner->ending->command_status =
			reason == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
		return pmc_fail(runner->error, -reason, "cannot run '%s': %s", workload->command[0],
				strerror(reason));
	}
	if (wake == PMC_WAKE_CHILD)
		judge_exit(runner);
	else if (wake == PMC_WAKE_TIME && runner->timing.command_alone)
		pmc_record_warn(runner->record, "the command was ended after %s, unfinished",
				workload->duration_option);
	return 0;
}

static int64_t end_of_pass(const struct pmc_workload *workload, int64_t start)
{
	return workload->duration && !workload->interval_count ? start + workload->duration :
								 PMC_NEVER;
}

static int warm_up(struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;
	int err = start_work(runner, -1);

	if (err)
		return err;
	pmc_child_release(runner->watch);
	err = finish_command(
		runner,
		pmc_watch_wait(runner->watch, end_of_pass(workload, pmc_now() + workload->delay)));
	if (!err)
		run_post(runner);
	return err;
}

static int report_interval(struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;
	int err = pmc_pass_add_interval(runner->m, runner->run, workload->intervals_per_cpu,
					runner->error);

	pmc_progress_clear();
	if (!err)
		runner->unwritten = !workload->show_interval(runner->record, workload->context);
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
	if (!runner->workload->command || pmc_watch_wait(runner->watch, 0) != PMC_WAKE_CHILD)
		return false;
	if (runner->timing.compared && !runner->timing.command_alone)
		runner->time.due = (int64_t)runner->m->reading.head.elapsed_ns;
	return true;
}

/* Leaves the final reading in the measurement, and its interval to be reported unless that failed. */
static int wait_and_read(struct runner *runner, enum pmc_wake *wake)
{
	const struct pmc_workload *workload = runner->workload;
	int64_t start = pmc_now(), end = end_of_pass(workload, start);
	int64_t step =
		workload->interval ?: (workload->command || workload->duration ? 0 : LOOK_NS);
	int err;

	for (int ticks = 1;; ticks++) {
		/* Ticks that a slow report made us miss are skipped, so that the rest keep time. */
		int64_t tick = step ? start + ((pmc_now() - start) / step + 1) * step : PMC_NEVER;

		*wake = pmc_watch_wait(runner->watch, MIN(tick, end));
		if (*wake != PMC_WAKE_TIME || tick >= end || ticks == workload->interval_count)
			break;
		err = pmc_pass_read(runner->m, false, runner->error);
		if (err)
			return err;
		if (pmc_measurement_stopped(runner->m)) {
			if (!workload->command)
				break;
			step = 0;
		} else if (workload->interval) {
			err = report_interval(runner);
			if (err)
				return err;
			if (runner->unwritten) {
				runner->cut = "an interval could not be written";
				*wake = PMC_WAKE_INTERRUPT;
				break;
			}
			if (ended_unseen(runner)) {
				*wake = PMC_WAKE_CHILD;
				break;
			}
		}
	}
	return pmc_pass_read(runner->m, true, runner->error);
}

/* The counters run from the start, to follow the command's children, and are reset. */
static int wait_out_delay(struct runner *runner)
{
	enum pmc_wake wake = pmc_watch_wait(runner->watch, pmc_now() + runner->workload->delay);

	if (wake == PMC_WAKE_TIME)
		return pmc_pass_reset(runner->m, runner->error);
	return finish_command(runner, wake) ?:
		       pmc_fail(runner->error, -ETIME, "%s before the delay of -D was over",
				runner->watch->interrupt ? "the measurement was interrupted" :
				wake == PMC_WAKE_CHILD	 ? "the command ended" :
							   "the target ended");
}

static int begin_pass(struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;
	int err = start_work(runner, runner->handle);
	pid_t child = workload->all_cpus ? 0 : runner->watch->child;

	err = err ?: pmc_pass_begin(runner->m, runner->pass, child, runner->error);
	if (!err && workload->command)
		pmc_child_release(runner->watch);
	return err || !workload->delay ? err : wait_out_delay(runner);
}

static void judge_end(struct runner *runner, enum pmc_wake wake)
{
	const struct pmc_workload *workload = runner->workload;
	const struct pmc_targets *targets = &runner->m->targets;
	bool open_ended = !workload->command && !workload->duration;

	if (pmc_measurement_stopped(runner->m)) {
		runner->cut = "the session was ended by 'pmcctl stop'";
		runner->ending->incomplete = true;
	} else if (runner->watch->interrupt && !open_ended) {
		runner->cut = "the measurement was interrupted";
	} else if (wake == PMC_WAKE_TARGETS && !open_ended) {
		runner->cut = targets->kind == PMC_TARGET_PROCESS ? "the process ended" :
								    "the thread ended";
		runner->ending->incomplete = runner->timing.compared;
	} else if (targets->n_ended && runner->timing.compared) {
		pmc_record_warn(
			runner->record,
			"some of the targets ended, and are missing from the later passes and runs");
	}
}

static int run_pass(struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;
	struct pmc_pass_time *time = &runner->time;
	enum pmc_wake wake = PMC_WAKE_INTERRUPT;
	bool reported;
	int err;

	was_paused();
	time->due = workload->duration;
	err = begin_pass(runner) ?: wait_and_read(runner, &wake);
	time->elapsed = (int64_t)runner->m->reading.head.elapsed_ns;
	time->timed = wake == PMC_WAKE_TIME;
	time->suspended = runner->m->reading.head.suspends;
	time->paused = workload->command && was_paused();
	reported = runner->cut;
	/* The last of --interval-count does not wait for the command to end. */
	if (!err && time->timed && workload->interval_count) {
		err = report_interval(runner);
		reported = true;
	}
	if (!err)
		err = finish_command(runner, wake);
	if (!err && workload->interval && !reported)
		err = report_interval(runner);
	if (!err)
		judge_end(runner, wake);
	pmc_child_finish(runner->watch);
	if (!err)
		run_post(runner);
	return err;
}

/* A late pass can be taken again unnoticed, unless it ran a command or reported intervals. */
static int run_pass_on_time(struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;

	for (int tries = 1;; tries++) {
		int err = run_pass(runner);

		if (err || runner->cut || workload->command || workload->interval ||
		    !pmc_timing_try_again(&runner->timing, &runner->time, tries))
			return err;
	}
}

static void end_whole_pass(struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;
	struct pmc_record *record = runner->record;
	const char *fault = pmc_timing_judge(&runner->timing, &runner->time, record);

	if (fault && !runner->spoiled)
		runner->spoiled = pmc_record_textf(
			record, "the counts%s are invalid: %s %s",
			workload->runs > 1 ?
				pmc_record_textf(record, " of run %d", runner->run + 1) :
				"",
			pmc_measurement_passes(runner->m) > 1 ?
				pmc_record_textf(record, "pass %zu", runner->pass + 1) :
				"the pass",
			fault);
	if (!runner->pass)
		runner->first_status = runner->watch->status;
	pmc_pass_end(runner->m);
}

static int add_run(struct runner *runner)
{
	struct pmc_record *record = runner->record;

	if (runner->spoiled) {
		pmc_record_warn(record, "%s", runner->spoiled);
		pmc_record_invalidate_run(record, runner->run);
		/* The elapsed time no longer tells how long the valid passes were. */
		if (!runner->workload->command)
			record->pass_duration = (double)runner->workload->duration / 1e9;
	}
	pmc_timing_end_run(&runner->timing, !runner->spoiled);
	runner->spoiled = NULL;
	return pmc_measurement_add_run(runner->m, runner->run, runner->error);
}

/*
 * A pass that was cut short cannot be compared with whole ones, nor can a run that lacks passes be
 * averaged with whole ones. Each is kept only if there is nothing better.
 */
static int keep_what_is_sound(struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;

	if (runner->run) {
		pmc_record_warn(runner->record, "%s in run %d of %d; only whole runs are reported",
				runner->cut, runner->run + 1, workload->runs);
		return 0;
	}
	if (runner->pass) {
		pmc_record_warn(runner->record,
				"%s in pass %zu of %zu; only whole passes are reported",
				runner->cut, runner->pass + 1, pmc_measurement_passes(runner->m));
	} else {
		pmc_record_warn(runner->record, "%s; the counts cover only the time until then",
				runner->cut);
		pmc_pass_end(runner->m);
	}
	return add_run(runner);
}

/* Hours of earlier runs are not thrown away because a later one failed. */
static void cut_by_error(struct runner *runner)
{
	runner->cut = pmc_record_text(runner->record, runner->error->cause);
	runner->ending->incomplete = true;
}

/* A first pass that alone had a pipe's input looks cold, but is the only one that is right. */
static bool first_pass_cold(const struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;
	struct pmc_record *preview;
	bool cold;

	if (!workload->command || workload->warmups || runner->spoiled || runner->m->multiplex ||
	    pmc_stdin_replay_shared(&runner->input))
		return false;
	preview = pmc_measurement_preview(runner->m);
	cold = preview && pmc_record_first_pass_cold(preview);
	pmc_record_free(preview);
	return cold;
}

/* Returns why the new reading cannot take the place of the first, or NULL. */
static const char *run_first_pass_again(struct runner *runner)
{
	const struct pmc_watch *watch = runner->watch;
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

	if (runner->workload->interval) {
		pmc_record_warn(record, RAN_COLD ", but -I has reported it; add --warmup 1");
		return;
	}
	fault = run_first_pass_again(runner);
	if (!fault) {
		pmc_pass_end(runner->m);
		record->n_warmups = 1;
		pmc_record_warn(
			record, RAN_COLD
			", and was run again; the counts leave out the command's first run");
		return;
	}
	pmc_record_warn(record, RAN_COLD ", but is kept: when it was run again, %s", fault);
	if (runner->cut && runner->workload->runs > 1)
		pmc_record_warn(record, "only run 1 of %d is reported", runner->workload->runs);
}

static int run_once(struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;
	size_t passes = pmc_measurement_passes(runner->m);

	for (runner->pass = 0; runner->pass < passes; runner->pass++) {
		int err;

		if (workload->runs > 1)
			pmc_progress("run %d of %d, pass %zu of %zu", runner->run + 1,
				     workload->runs, runner->pass + 1, passes);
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
	if (runner->m->cache && !runner->run && first_pass_cold(runner))
		replace_cold_pass(runner);
	return add_run(runner);
}

static int run_all(struct runner *runner)
{
	const struct pmc_workload *workload = runner->workload;
	int err = 0;

	for (int i = 0; i < workload->warmups; i++) {
		pmc_progress("warm-up %d of %d", i + 1, workload->warmups);
		err = warm_up(runner);
		if (err)
			return err;
		if (runner->watch->interrupt || runner->cut)
			return pmc_fail(runner->error, -EINTR,
					"%s during a warm-up, so nothing was counted",
					runner->cut ?: "the measurement was interrupted");
	}
	for (; !err && !runner->cut && runner->run < workload->runs; runner->run++)
		err = run_once(runner);
	return err;
}

static void describe_workload(struct pmc_measurement *m, const struct pmc_workload *workload)
{
	struct pmc_record *record = m->record;

	if (workload->command) {
		g_autofree char *line = pmc_shell_line(workload->command);

		record->command = pmc_record_text(record, line);
		pmc_known_owners_repeat(m->owners, pmc_now());
	} else if (pmc_measurement_passes(m) > 1) {
		record->pass_duration = (double)workload->duration / 1e9;
	}
	if (workload->command && !m->targets.kind && !workload->all_cpus)
		record->target = pmc_record_textf(record, "'%s'", record->command);
	else if (workload->command)
		record->target = pmc_record_textf(record, "%s, while '%s' ran", record->target,
						  record->command);
	if (workload->delay)
		record->target = pmc_record_textf(record, "%s, from %g s on", record->target,
						  (double)workload->delay / 1e9);
	record->n_warmups = workload->warmups;
	record->n_planned_runs = workload->runs;
}

int pmc_measure_workload(struct pmc_measurement *m, const struct pmc_workload *workload,
			 struct pmc_watch *watch, struct pmc_ending *ending,
			 struct pmc_error *error)
{
	struct runner runner = {
		.m = m,
		.workload = workload,
		.watch = watch,
		.ending = ending,
		.record = m->record,
		.error = error,
		.handle = -1,
		.timing.compared = workload->runs > 1 || pmc_measurement_passes(m) > 1,
		.timing.command_alone =
			workload->command && !m->targets.kind && !workload->all_cpus,
	};
	int err;

	describe_workload(m, workload);
	m->software = pmc_software_new(m->record, &m->events, &m->targets,
				       m->cpus.count ? &m->cpus : &m->machine.online);
	if (workload->command) {
		runner.handle = pmc_measurement_handle(m, error);
		if (runner.handle < 0)
			return runner.handle;
	}
	if (workload->command && workload->duration)
		pmc_watch_adopt(watch);
	pmc_stdin_replay_open(&runner.input,
			      workload->command && (runner.timing.compared || workload->warmups));
	err = run_all(&runner);
	pmc_timing_warn(&runner.timing, runner.record);
	if (pmc_stdin_replay_shared(&runner.input))
		pmc_record_warn(
			runner.record,
			"the command ran several times, but a pipe gives its input only once; redirect from a file");
	pmc_stdin_replay_close(&runner.input);
	if (runner.handle >= 0)
		close(runner.handle);
	return err;
}
