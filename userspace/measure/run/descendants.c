// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finding a command's descendants by their parents: not every kernel lists children in /proc. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "measure/run/descendants.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
	FIELD_STATE = 3,
	FIELD_PARENT = 4,
	FIELD_THREADS = 20,
	FIELD_BORN = 22,
};

struct process {
	pid_t pid, parent;
	unsigned long long born;
	bool dead, stopped;
};

static bool read_process(pid_t pid, struct process *process)
{
	const char *fields[FIELD_BORN + 1];
	char path[32], text[1024], *rest;
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	length = read(fd, text, sizeof(text) - 1);
	close(fd);
	if (length <= 0)
		return false;
	text[length] = '\0';
	/* The name before it can hold any character. */
	rest = strrchr(text, ')');
	for (int i = FIELD_STATE - 1; i <= FIELD_BORN; i++) {
		fields[i] = strsep(&rest, " ");
		if (!fields[i])
			return false;
	}
	*process = (struct process){
		.pid = pid,
		.parent = (pid_t)strtol(fields[FIELD_PARENT], NULL, 10),
		.born = strtoull(fields[FIELD_BORN], NULL, 10),
		.dead = *fields[FIELD_STATE] == 'Z' && strtol(fields[FIELD_THREADS], NULL, 10) <= 1,
		.stopped = *fields[FIELD_STATE] == 'T',
	};
	return true;
}

bool pmc_descendants_find(struct pmc_descendants *descendants, pid_t head)
{
	struct process process;
	char self[16] = "";

	/* The numbers in the /proc of another PID namespace would name the wrong processes. */
	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    strtol(self, NULL, 10) != getpid() || !read_process(head, &process))
		return false;
	*descendants = (struct pmc_descendants){ .head = head, .born = process.born };
	return true;
}

/* What is older than the head was left by an earlier run, or by the shell that became us. */
static bool is_member(const struct pmc_descendants *descendants, struct process process)
{
	do {
		if (process.born < descendants->born ||
		    (process.born == descendants->born && process.pid < descendants->head))
			return false;
		if (process.parent == getpid())
			return true;
	} while (read_process(process.parent, &process));
	return false;
}

static bool signal_members(struct pmc_descendants *descendants, int number, bool only_stopped)
{
	DIR *all = opendir("/proc");
	g_autoptr(GArray) members = g_array_new(false, false, sizeof(pid_t));
	bool left = false;

	descendants->out_of_reach = !all;
	if (!all)
		return false;
	for (const struct dirent *entry = readdir(all); entry; entry = readdir(all)) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		struct process process;

		if (pid <= 0 || !read_process(pid, &process) || !is_member(descendants, process))
			continue;
		if (only_stopped && !process.stopped)
			continue;
		if (process.dead) {
			/* Its orphans may have moved to us behind this walk. */
			left |= process.parent == getpid();
			continue;
		}
		g_array_append_val(members, pid);
	}
	closedir(all);
	/* After the walk, so that what a member starts in order to clean up is not hit. */
	for (size_t i = 0; i < members->len; i++) {
		if (kill(g_array_index(members, pid_t, i), number) && errno == EPERM)
			descendants->out_of_reach = true;
		else
			left = true;
	}
	return left;
}

bool pmc_descendants_signal(struct pmc_descendants *descendants, int number)
{
	return signal_members(descendants, number, false);
}

bool pmc_descendants_signal_stopped(struct pmc_descendants *descendants, int number)
{
	return signal_members(descendants, number, true);
}
