// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs commands in the guest, one at a time, over a serial port that carries their input, output
 * and status. One program is both ends:
 *
 *	link DIRECTORY			in the guest, as init, with the port on descriptor 3
 *	link FIFOS SECONDS COMMAND...	on the host, where QEMU holds FIFOS.in and FIFOS.out
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	PORT = 3,
	BROKEN = 125,
	MAX_COMMAND = 1 << 20
};

/* The host sends INPUT only after WANT_INPUT, so the guest never blocks on a full pipe. */
enum type {
	INPUT,
	OUTPUT,
	ERRORS,
	WANT_INPUT,
	RUN,
	CANCEL,
	STATUS
};

static struct {
	uint32_t type, command, size;
} header;
static char data[MAX_COMMAND];
static int from_peer = PORT, to_peer = PORT;
static uint32_t command; /* tells its frames from those left by a host process that was killed */

static bool write_all(int fd, const void *buffer, size_t size)
{
	for (ssize_t n; size; buffer += n, size -= n) {
		n = write(fd, buffer, size);
		if (n < 0)
			return false;
	}
	return true;
}

static void read_all(void *buffer, size_t size)
{
	for (ssize_t n; size; buffer += n, size -= n) {
		n = read(from_peer, buffer, size);
		if (n <= 0)
			errx(BROKEN, "the guest has stopped");
	}
}

static void send_frame(enum type type, const void *payload, uint32_t size)
{
	const uint32_t head[] = { type, command, size };

	if (!write_all(to_peer, head, sizeof(head)) || !write_all(to_peer, payload, size))
		errx(BROKEN, "the guest has stopped");
}

static void receive_frame(void)
{
	read_all(&header, sizeof(header));
	if (header.size > sizeof(data))
		errx(BROKEN, "the link to the guest is out of step");
	read_all(data, header.size);
}

/* Returns the number of bytes, which is 0 at the end of the stream. */
static ssize_t forward(int fd, enum type type)
{
	char chunk[PIPE_BUF];
	ssize_t size = read(fd, chunk, sizeof(chunk));

	size = size < 0 ? 0 : size;
	send_frame(type, chunk, size);
	return size;
}

static void close_stream(struct pollfd *stream)
{
	close(stream->fd);
	stream->fd = -1;
}

/* Runs the words in the frame just received, with streams[0..2] as our ends of its pipes. */
static pid_t spawn(struct pollfd *streams)
{
	int pipes[3][2];
	pid_t pid;

	for (int i = 0; i < 3; i++)
		if (pipe2(pipes[i], O_CLOEXEC))
			err(BROKEN, "pipe");
	pid = fork();
	if (pid < 0)
		err(BROKEN, "fork");
	if (!pid) {
		char **argv = calloc(header.size + 1, sizeof(*argv));
		sigset_t none;

		for (size_t at = 0, n = 0; at < header.size; at += strlen(data + at) + 1)
			argv[n++] = data + at;
		for (int i = 0; i < 3; i++)
			dup2(pipes[i][i != INPUT], i);
		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		setsid();
		execvp(argv[0], argv);
		err(errno == ENOENT ? 127 : 126, "%s", argv[0]);
	}
	for (int i = 0; i < 3; i++) {
		close(pipes[i][i != INPUT]);
		streams[i] = (struct pollfd){ pipes[i][i == INPUT], i == INPUT ? POLLOUT : POLLIN };
	}
	return pid;
}

/* Send what the command wrote. What its background processes write from now on is dropped. */
static void finish_stream(struct pollfd *stream, enum type type)
{
	int left = 0;

	ioctl(stream->fd, FIONREAD, &left);
	while (left > 0)
		left -= forward(stream->fd, type);
	if (stream->fd >= 0 && (!poll(stream, 1, 0) || !(stream->revents & POLLHUP)) && !fork()) {
		dup2(stream->fd, 0);
		close_range(PORT, ~0U, 0);
		while (read(0, data, PIPE_BUF) > 0)
			;
		_exit(0);
	}
	close_stream(stream);
}

/* As init, we also inherit every orphan. Returns the status of @pid, or -1 while it runs. */
static int reap(int signals, pid_t pid)
{
	struct signalfd_siginfo info;
	int status, result = -1;
	pid_t child;

	if (read(signals, &info, sizeof(info)) < 0)
		err(BROKEN, "signalfd");
	while ((child = waitpid(-1, &status, WNOHANG)) > 0)
		if (child == pid)
			result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return result;
}

static void obey(struct pollfd *streams, pid_t *pid)
{
	receive_frame();
	if (header.type == INPUT) {
		streams[INPUT].events = POLLOUT;
		if (!header.size || !write_all(streams[INPUT].fd, data, header.size))
			close_stream(&streams[INPUT]);
		return;
	}
	if (*pid)
		kill(-*pid, SIGKILL);
	if (header.type == RUN) {
		for (int i = 0; i < 3; i++)
			close_stream(&streams[i]);
		command = header.command;
		*pid = spawn(streams);
	}
}

static int serve(void)
{
	enum {
		HOST = 3,
		CHILDREN
	};
	struct pollfd fds[] = { { -1 }, { -1 }, { -1 }, { PORT, POLLIN }, { -1, POLLIN } };
	sigset_t signals;
	pid_t pid = 0;
	int status;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	fds[CHILDREN].fd = signalfd(-1, &signals, SFD_CLOEXEC);
	sigaddset(&signals, SIGPIPE);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fcntl(PORT, F_SETFD, FD_CLOEXEC);

	while (poll(fds, CHILDREN + 1, -1) >= 0 || errno == EINTR) {
		for (int i = OUTPUT; i <= ERRORS; i++)
			if (fds[i].revents && !forward(fds[i].fd, i))
				close_stream(&fds[i]);
		if (fds[INPUT].revents & POLLERR) {
			close_stream(&fds[INPUT]);
		} else if (fds[INPUT].revents) {
			fds[INPUT].events = 0;
			send_frame(WANT_INPUT, NULL, 0);
		}
		status = fds[CHILDREN].revents ? reap(fds[CHILDREN].fd, pid) : -1;
		if (status >= 0) {
			pid = 0;
			close_stream(&fds[INPUT]);
			finish_stream(&fds[OUTPUT], OUTPUT);
			finish_stream(&fds[ERRORS], ERRORS);
			send_frame(STATUS, &(uint8_t){ status }, 1);
		}
		if (fds[HOST].revents)
			obey(fds, &pid);
	}
	err(BROKEN, "poll");
}

/* Opened without blocking, which would never end if QEMU has gone. */
static int open_fifo(const char *fifos, const char *suffix, int mode)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s.%s", fifos, suffix);
	fd = open(path, mode | O_NONBLOCK);
	if (fd < 0 || fcntl(fd, F_SETFL, 0))
		errx(BROKEN, "the guest has stopped");
	return fd;
}

static void time_out(int signal)
{
	static const char message[] = "link: the command timed out\n";

	write_all(STDERR_FILENO, message, sizeof(message) - 1);
	send_frame(CANCEL, NULL, 0);
	_exit(BROKEN);
}

static int run(const char *fifos, unsigned int seconds, char **argv)
{
	struct pollfd fds[] = { { -1, POLLIN }, { -1, POLLIN } };
	size_t size = 0;

	from_peer = fds[1].fd = open_fifo(fifos, "out", O_RDONLY);
	to_peer = open_fifo(fifos, "in", O_WRONLY);
	flock(to_peer, LOCK_EX);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGALRM, time_out);
	alarm(seconds);

	for (; *argv; size += strlen(*argv++) + 1) {
		if (size + strlen(*argv) >= sizeof(data))
			errx(BROKEN, "the command is too long");
		memcpy(data + size, *argv, strlen(*argv) + 1);
	}
	command = getpid();
	send_frame(RUN, data, size);

	while (poll(fds, 2, -1) >= 0) {
		if (fds[0].revents) {
			forward(STDIN_FILENO, INPUT);
			fds[0].fd = -1;
		}
		if (!fds[1].revents)
			continue;
		receive_frame();
		if (header.command != command)
			continue;
		if (header.type == STATUS)
			return (uint8_t)data[0];
		if (header.type == WANT_INPUT)
			fds[0].fd = STDIN_FILENO;
		else if (!write_all(header.type, data, header.size))
			send_frame(CANCEL, NULL, 0);
	}
	err(BROKEN, "poll");
}

int main(int argc, char **argv)
{
	if (argc > 3)
		return run(argv[1], strtoul(argv[2], NULL, 10), argv + 3);
	if (argc != 2 || chdir(argv[1]))
		errx(BROKEN, "usage: link DIRECTORY | link FIFOS SECONDS COMMAND...");
	return serve();
}
