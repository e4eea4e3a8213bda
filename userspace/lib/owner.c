// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Naming whoever holds the PMU. */
#include <glob.h>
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

bool pmc_find_perf_user(char *text, size_t size)
{
	bool found = false;
	glob_t files;

	if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &files))
		return false;
	for (size_t i = 0; i < files.gl_pathc && !found; i++) {
		char target[32] = "";

		found = readlink(files.gl_pathv[i], target, sizeof(target) - 1) > 0 &&
			!strcmp(target, "anon_inode:[perf_event]");
		if (found)
			describe_process(strtoul(files.gl_pathv[i] + strlen("/proc/"), NULL, 10),
					 text, size);
	}
	globfree(&files);
	return found;
}
