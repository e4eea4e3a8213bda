// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Naming whoever holds the PMU. */
#include <dirent.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/text.h"

/* A static program does without the name, rather than need glibc's shared name services. */
#pragma weak getpwuid_r

void pmc_describe_owner(const struct pmc_session_info *session, char *text, size_t size)
{
	time_t started = (time_t)(session->started_ns / 1000000000);
	struct passwd entry, *user = NULL;
	char buffer[4096], since[64] = "";
	struct tm local;

	if (getpwuid_r)
		getpwuid_r(session->uid, &entry, buffer, sizeof(buffer), &user);
	if (user)
		snprintf(text, size, "%s (uid %u", user->pw_name, session->uid);
	else
		snprintf(text, size, "a user (uid %u", session->uid);
	if (session->flags & PMC_SESSION_DETACHED)
		pmc_text_append(text, size, ", pmcctl start");
	else if (session->pid)
		pmc_text_append(text, size, ", %.16s, process %u", session->comm, session->pid);
	else
		pmc_text_append(text, size, ", %.16s", session->comm);
	if (localtime_r(&started, &local))
		strftime(since, sizeof(since), "%F %T %Z", &local);
	pmc_text_append(text, size, "), since %s", since);
}

static void describe_process(unsigned long pid, char *text, size_t size)
{
	char path[64], name[32] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%lu/comm", pid);
	file = fopen(path, "re");
	if (file) {
		if (fgets(name, sizeof(name), file))
			name[strcspn(name, "\n")] = '\0';
		fclose(file);
	}
	snprintf(text, size, "%s (process %lu)", name, pid);
}

static bool uses_perf(unsigned long pid)
{
	const struct dirent *entry;
	bool found = false;
	char path[64];
	DIR *files;

	snprintf(path, sizeof(path), "/proc/%lu/fd", pid);
	files = opendir(path);
	if (!files)
		return false;
	while (!found && (entry = readdir(files))) {
		char target[32] = "";

		/* NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): it is open. */
		found = readlinkat(dirfd(files), entry->d_name, target, sizeof(target) - 1) > 0 &&
			!strcmp(target, "anon_inode:[perf_event]");
	}
	closedir(files);
	return found;
}

bool pmc_find_perf_user(char *text, size_t size)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	bool found = false;

	if (!processes)
		return false;
	while (!found && (entry = readdir(processes))) {
		unsigned long pid = strtoul(entry->d_name, NULL, 10);

		found = pid && uses_perf(pid);
		if (found)
			describe_process(pid, text, size);
	}
	closedir(processes);
	return found;
}
