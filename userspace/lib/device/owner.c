// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Naming whoever holds the PMU or the module, and who may take it from them. */
#include <dirent.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/device/device.h"
#include "lib/common/text.h"

/* PROC_USER_INIT_INO, in the kernel's include/linux/proc_ns.h. */
#define FIRST_USER_NAMESPACE 0xeffffffdU
/* As many as fit in a message. */
#define MAX_NAMED 6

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

bool pmc_capable(unsigned int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	struct stat users;

	if (!stat("/proc/self/ns/user", &users) && users.st_ino != FIRST_USER_NAMESPACE)
		return false;
	if (syscall(SYS_capget, &header, sets))
		return !geteuid();
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

const char *pmc_stop_advice(const struct pmc_session_info *session)
{
	bool may = session->uid == geteuid() || pmc_capable(CAP_SYS_ADMIN);

	/* The session of "start" never ends by itself. */
	if (session->flags & PMC_SESSION_DETACHED)
		return may ? "end it with 'pmcctl stop'" :
			     "ask that user, or root, to run 'pmcctl stop'";
	return may ? "wait for it to end, or end it with 'pmcctl stop'" :
		     "wait for it to end, or ask root to run 'pmcctl stop'";
}

static void append_process(unsigned long pid, char *text, size_t size)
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
	pmc_text_append(text, size, "%s%s (process %lu)", *text ? ", " : "", name, pid);
}

/* Only the start of the name is compared, since " (deleted)" may follow. */
static bool has_open(unsigned long pid, const char *file)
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
			!strncmp(target, file, strlen(file));
	}
	closedir(files);
	return found;
}

static bool uses_perf(unsigned long pid)
{
	return has_open(pid, "anon_inode:[perf_event]");
}

static bool has_mapped(unsigned long pid, const char *file)
{
	char path[64], line[256];
	bool found = false;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%lu/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	while (!found && fgets(line, sizeof(line), maps))
		found = strstr(line, file);
	fclose(maps);
	return found;
}

/* A measured command, and all that it starts, inherit a handle. A thread with rdpmc has an area. */
static bool uses_module(unsigned long pid)
{
	return has_open(pid, PMC_DEVICE_PATH) || has_open(pid, "anon_inode:[pmcctl]") ||
	       has_mapped(pid, "anon_inode:[pmcctl]");
}

/* Names the first @most, and returns how many there are. */
static size_t find_processes(bool (*matches)(unsigned long pid), size_t most, char *text,
			     size_t size)
{
	DIR *processes = opendir("/proc");
	const struct dirent *entry;
	size_t count = 0;

	*text = '\0';
	if (!processes)
		return 0;
	while ((entry = readdir(processes))) {
		unsigned long pid = strtoul(entry->d_name, NULL, 10);

		if (pid && matches(pid) && count++ < most)
			append_process(pid, text, size);
	}
	closedir(processes);
	return count;
}

bool pmc_find_perf_user(char *text, size_t size)
{
	return find_processes(uses_perf, 1, text, size);
}

size_t pmc_find_module_users(char *text, size_t size)
{
	size_t count = find_processes(uses_module, MAX_NAMED, text, size);

	if (count > MAX_NAMED)
		pmc_text_append(text, size, " and %zu more", count - MAX_NAMED);
	return count;
}
