// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Starting the measured command in step with a pass, and waiting for whatever ends that pass. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "measure/command.h"
#include "measure/descendants.h"
#include "lib/device/handle.h"

#define SECOND 1000000000LL
/* How long a command may take to clean up after SIGTERM. */
#define GRACE (2 * SECOND)
/* How often to look for descendants and threads whose end sends us no signal. */
#define LOOK_MS 100
/* Above the descriptors that scripts choose by number. */
#define HANDLE_FD 100

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

int pmc_watch_open(struct pmc_watch *watch, struct pmc_targets *targets, struct pmc_error *error)
{
	sigset_t set;
	int err;

	*watch = (struct pmc_watch){ .signals = -1, .targets = targets, .input = -1, .gate = -1 };
	err = pmc_targets_open(targets, error);
	if (err)
		return err;
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (!is_ignored(SIGHUP))
		sigaddset(&set, SIGHUP);
	if (!is_ignored(SIGQUIT))
		sigaddset(&set, SIGQUIT);
	if (!is_ignored(SIGPIPE))
		sigaddset(&set, SIGPIPE);
	watch->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (watch->signals < 0)
		return pmc_fail(error, -EIO, "cannot wait for signals: %s", strerror(errno));
	sigprocmask(SIG_BLOCK, &set, &watch->mask);
	/* If SIGCHLD were ignored, the command's status would be lost. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &watch->on_child);
	return 0;
}

void pmc_watch_adopt(struct pmc_watch *watch)
{
	watch->adopts = !prctl(PR_SET_CHILD_SUBREAPER, 1UL);
}

/* Returns whether the child was among the dead. */
static bool reap(struct pmc_watch *watch)
{
	bool ended = false;

	while (watch->adopts || watch->child) {
		int status;
		pid_t pid = waitpid(watch->adopts ? -1 : watch->child, &status, WNOHANG);

		if (pid <= 0)
			break;
		if (pid == watch->child) {
			watch->child = 0;
			watch->status = status;
			ended = true;
		}
	}
	return ended;
}

static bool signal_stopped(pid_t child, int number)
{
	struct pmc_descendants descendants;
	siginfo_t info = { 0 };

	if (pmc_descendants_find(&descendants, child))
		return pmc_descendants_signal_stopped(&descendants, number);
	return !waitid(P_PID, (id_t)child, &info, WSTOPPED | WNOHANG | WNOWAIT) && info.si_pid &&
	       !kill(child, number);
}

/*
 * A stopped process handles no signal, and those that wait for it do not end either. One that stops
 * again when it is continued, as on reading the terminal, would hold the PMU for ever.
 */
static void look_for_stopped(struct pmc_watch *watch)
{
	bool found = signal_stopped(watch->child, watch->continued ? SIGKILL : SIGCONT);

	watch->continued = found && !watch->continued;
	watch->next_look = pmc_now() + GRACE;
}

/* @number is 0 if the child has its signal already. */
static void ask_to_end(struct pmc_watch *watch, int number)
{
	kill(watch->child, number);
	watch->continued = false;
	look_for_stopped(watch);
}

/* Ctrl-C and Ctrl-\ go to the terminal's foreground process group. */
static bool has_reached(pid_t child, const struct signalfd_siginfo *info)
{
	return (info->ssi_signo == SIGINT || info->ssi_signo == SIGQUIT) &&
	       info->ssi_code == SI_KERNEL && getpgid(child) == getpgrp();
}

static void take_signals(struct pmc_watch *watch)
{
	struct signalfd_siginfo info;

	while (read(watch->signals, &info, sizeof(info)) == sizeof(info)) {
		int number = (int)info.ssi_signo;

		if (number == SIGCHLD)
			continue;
		if (!watch->interrupt)
			watch->interrupt = number;
		/* After a failed write of our own, the writer ends the command. */
		if (!watch->child || (number == SIGPIPE && (pid_t)info.ssi_pid == getpid()))
			continue;
		/* A script's background jobs ignore SIGINT, and the command inherits that. */
		if (is_ignored(number))
			ask_to_end(watch, SIGTERM);
		else
			ask_to_end(watch, has_reached(watch->child, &info) ? 0 : number);
	}
}

void pmc_watch_close(struct pmc_watch *watch)
{
	if (watch->adopts)
		prctl(PR_SET_CHILD_SUBREAPER, 0UL);
	if (watch->signals < 0)
		return;
	take_signals(watch);
	close(watch->signals);
	sigprocmask(SIG_SETMASK, &watch->mask, NULL);
}

int64_t pmc_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static enum pmc_wake wait_for(struct pmc_watch *watch, bool for_targets, int64_t deadline)
{
	struct pmc_targets *targets = watch->targets;
	struct pollfd files[] = { { watch->signals, POLLIN },
				  { -1, POLLIN },
				  { watch->input, POLLIN } };

	for (;;) {
		int64_t until = watch->child ? MIN(deadline, watch->next_look) : deadline;
		struct timespec timeout = { 0 };
		int64_t left;

		if (for_targets && targets->kind == PMC_TARGET_PROCESS)
			files[1].fd = targets->files[0];
		if (for_targets && targets->kind == PMC_TARGET_THREADS)
			until = MIN(until, pmc_now() + LOOK_MS * (SECOND / 1000));
		left = until - pmc_now();
		if (left > 0)
			timeout = (struct timespec){ left / SECOND, left % SECOND };
		ppoll(files, G_N_ELEMENTS(files), until == PMC_NEVER ? NULL : &timeout, NULL);
		take_signals(watch);
		if (reap(watch))
			return PMC_WAKE_CHILD;
		if (watch->child && pmc_now() >= watch->next_look)
			look_for_stopped(watch);
		if (watch->interrupt && !watch->child)
			return PMC_WAKE_INTERRUPT;
		if (for_targets && pmc_targets_ended(targets))
			return PMC_WAKE_TARGETS;
		if (pmc_now() >= deadline)
			return PMC_WAKE_TIME;
		if (files[2].revents)
			return PMC_WAKE_INPUT;
	}
}

enum pmc_wake pmc_watch_wait(struct pmc_watch *watch, int64_t deadline)
{
	return wait_for(watch, true, deadline);
}

static int pass_handle(int handle)
{
	char text[PMC_HANDLE_TEXT_SIZE];
	int fd;

	if (handle < 0)
		return unsetenv(PMC_HANDLE_VARIABLE);
	fd = fcntl(handle, F_DUPFD, HANDLE_FD);
	if (fd < 0)
		fd = fcntl(handle, F_DUPFD, STDERR_FILENO + 1);
	return fd < 0 || pmc_handle_publish(fd, text) || setenv(PMC_HANDLE_VARIABLE, text, 1);
}

/* Every file of ours but the handle is closed on exec, so the command keeps no session alive. */
static _Noreturn void be_child(const struct pmc_watch *watch, char **command, int handle, int gate)
{
	int reason;
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	sigaction(SIGCHLD, &watch->on_child, NULL);
	sigprocmask(SIG_SETMASK, &watch->mask, NULL);
	if (!pass_handle(handle))
		execvp(command[0], command);
	reason = errno;
	send(gate, &reason, sizeof(reason), MSG_NOSIGNAL);
	_exit(EXIT_FAILURE);
}

int pmc_child_fork(struct pmc_watch *watch, char **command, int handle, struct pmc_error *error)
{
	int ends[2], reason;
	pid_t child;

	/* A Ctrl-C from before the fork would never reach the command. */
	take_signals(watch);
	if (watch->interrupt)
		return pmc_fail(error, -EINTR, "the measurement was interrupted");
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return pmc_fail(error, -EIO, "cannot start the command: %s", strerror(errno));
	child = fork();
	if (!child) {
		close(ends[0]);
		be_child(watch, command, handle, ends[1]);
	}
	reason = errno;
	close(ends[1]);
	if (child < 0) {
		close(ends[0]);
		return pmc_fail(error, -EIO, "cannot start the command: %s", strerror(reason));
	}
	watch->child = child;
	watch->next_look = PMC_NEVER;
	watch->gate = ends[0];
	return 0;
}

void pmc_child_release(struct pmc_watch *watch)
{
	send(watch->gate, "", 1, MSG_NOSIGNAL);
}

bool pmc_child_end_descendants(struct pmc_watch *watch)
{
	int64_t deadline = pmc_now() + GRACE;
	struct pmc_descendants descendants;
	int number = SIGTERM;

	if (!watch->adopts || !pmc_descendants_find(&descendants, watch->child))
		return false;
	while (pmc_descendants_signal(&descendants, number)) {
		if (number == SIGTERM)
			pmc_descendants_signal_stopped(&descendants, SIGCONT);
		poll(&(struct pollfd){ watch->signals, POLLIN }, 1, LOOK_MS);
		take_signals(watch);
		reap(watch);
		number = pmc_now() < deadline ? 0 : SIGKILL;
	}
	return !descendants.out_of_reach;
}

int pmc_child_finish(struct pmc_watch *watch)
{
	int reason = 0;

	if (watch->gate < 0)
		return 0;
	if (recv(watch->gate, &reason, sizeof(reason), MSG_DONTWAIT) != sizeof(reason))
		reason = 0;
	/* A child that is still held ends when it sees this. */
	close(watch->gate);
	watch->gate = -1;
	if (watch->child) {
		ask_to_end(watch, SIGTERM);
		wait_for(watch, false, pmc_now() + GRACE);
	}
	if (watch->child) {
		kill(watch->child, SIGKILL);
		wait_for(watch, false, PMC_NEVER);
	}
	return reason;
}
