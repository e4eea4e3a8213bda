// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Giving each run of a command the same input, or finding out that a pipe did not. */
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "measure/run/stdin_replay.h"

static int state_of(int fd)
{
	struct pollfd file = { fd, POLLIN };

	return poll(&file, 1, 0) > 0 ? file.revents : 0;
}

/*
 * A pipe that is empty before and after a run may have been idle, or may have carried all its
 * input. The kernel can tell us which, without waking us.
 */
static int watch_traffic(void)
{
	int fd = inotify_init1(IN_CLOEXEC);

	if (fd < 0 ||
	    inotify_add_watch(fd, "/proc/self/fd/0", IN_ACCESS | IN_MODIFY | IN_ONESHOT) >= 0)
		return fd;
	close(fd);
	return -1;
}

void pmc_stdin_replay_open(struct pmc_stdin_replay *input, bool repeated)
{
	struct stat file;
	int state;

	*input = (struct pmc_stdin_replay){ .start = -1, .traffic = -1 };
	if (!repeated || fstat(STDIN_FILENO, &file))
		return;
	if (S_ISREG(file.st_mode))
		input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
	if (!S_ISFIFO(file.st_mode))
		return;
	if (!state_of(STDIN_FILENO))
		input->traffic = watch_traffic();
	/* Only now, so that no write falls between the look and the watch. */
	state = state_of(STDIN_FILENO);
	input->had_data = state & POLLIN;
	input->had_writer = !(state & POLLHUP);
}

void pmc_stdin_replay_rewind(struct pmc_stdin_replay *input)
{
	input->runs++;
	if (input->start >= 0)
		lseek(STDIN_FILENO, input->start, SEEK_SET);
}

bool pmc_stdin_replay_shared(const struct pmc_stdin_replay *input)
{
	bool carried = input->had_data;

	if (input->traffic >= 0) {
		carried |= state_of(input->traffic) != 0;
	} else if (input->had_writer) {
		/* Without a watch, a writer that has finished is taken to have written. */
		carried |= state_of(STDIN_FILENO) != 0;
	}
	return carried && input->runs > 1;
}

void pmc_stdin_replay_close(struct pmc_stdin_replay *input)
{
	if (input->traffic >= 0)
		close(input->traffic);
}
