// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finding the processes, threads or cgroup to count, and seeing tasks end. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <linux/magic.h>
#include <mntent.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "measure/targets.h"

char *pmc_cgroup_root(struct pmc_error *error)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *root = NULL;

	while (mounts && !root && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			root = g_strdup(mount->mnt_dir);
	if (mounts)
		endmntent(mounts);
	if (!root) {
		pmc_error_set(
			error,
			"cgroups of version 2 are not mounted, and version 1 is not supported");
		pmc_error_fix(error, "boot with systemd.unified_cgroup_hierarchy=1, or use -p");
	}
	return root;
}

/* A cgroup's id is the inode number of its directory. */
void pmc_cgroups_list(GHashTable *paths)
{
	g_autofree char *root = pmc_cgroup_root(NULL);
	FTS *tree = root ? fts_open((char *[]){ root, NULL },
				    FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV | FTS_NOSTAT, NULL) :
			   NULL;
	const FTSENT *entry;

	while (tree && (entry = fts_read(tree))) {
		const char *path = entry->fts_path + strlen(root);
		struct stat directory;
		uint64_t *id;

		if (entry->fts_info != FTS_D || stat(entry->fts_path, &directory))
			continue;
		id = g_new(uint64_t, 1);
		*id = directory.st_ino;
		g_hash_table_replace(paths, id, g_strdup(*path ? path : "/"));
	}
	if (tree)
		fts_close(tree);
}

/* As in perf, a name starts at the mount. A whole path is taken too. */
static int open_cgroup(struct pmc_targets *targets, struct pmc_error *error)
{
	g_autofree char *root = pmc_cgroup_root(error);
	g_autofree char *path = NULL;
	struct statfs system;
	int fd;

	if (!root)
		return -ENOENT;
	path = g_str_has_prefix(targets->cgroup, root) ?
		       g_strdup(targets->cgroup) :
		       g_build_filename(root, targets->cgroup, NULL);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0) {
		pmc_error_set(error, "cannot open the cgroup %s: %s", path, strerror(errno));
		pmc_error_fix(error, "give what follows '0::' in /proc/PID/cgroup");
		return -ENOENT;
	}
	targets->ids[targets->count++] = fd;
	targets->files[targets->n_files++] = fd;
	if (fstatfs(fd, &system) || system.f_type != CGROUP2_SUPER_MAGIC)
		return pmc_fail(error, -EINVAL, "%s is not a cgroup of version 2", path);
	return 0;
}

static int open_process(struct pmc_targets *targets, pid_t process, struct pmc_error *error)
{
	int fd = (int)syscall(SYS_pidfd_open, process, 0), err = -errno;

	if (fd >= 0) {
		targets->files[targets->n_files++] = fd;
		return 0;
	}
	if (err == -ESRCH)
		return pmc_fail(error, err, "there is no process %d", process);
	if (err != -EINVAL && err != -ENOENT)
		return pmc_fail(error, err, "cannot watch process %d: %s", process, strerror(-err));
	pmc_error_set(error, "%d is a thread, not a process", process);
	pmc_error_fix(error, "give the Tgid in /proc/%d/status, or use -t", process);
	return err;
}

/* Older kernels have no descriptor for a thread. */
static bool has_ended(const struct pmc_targets *targets, unsigned int n)
{
	if (targets->kind == PMC_TARGET_THREADS)
		return kill(targets->ids[n], 0) && errno == ESRCH;
	return poll(&(struct pollfd){ targets->files[n], POLLIN }, 1, 0) > 0;
}

int pmc_targets_open(struct pmc_targets *targets, struct pmc_error *error)
{
	int err = 0;

	if (targets->kind == PMC_TARGET_CGROUP)
		return open_cgroup(targets, error);
	for (unsigned int i = 0; !err && i < targets->count; i++) {
		if (targets->kind == PMC_TARGET_PROCESS)
			err = open_process(targets, targets->ids[i], error);
		else if (has_ended(targets, i))
			err = pmc_fail(error, -ESRCH, "there is no thread %d", targets->ids[i]);
	}
	return err;
}

void pmc_targets_close(struct pmc_targets *targets)
{
	while (targets->n_files)
		close(targets->files[--targets->n_files]);
}

bool pmc_targets_ended(struct pmc_targets *targets)
{
	for (unsigned int i = targets->count; pmc_targets_can_end(targets) && i--;) {
		if (!has_ended(targets, i))
			continue;
		if (targets->count == 1)
			return true;
		targets->ids[i] = targets->ids[--targets->count];
		targets->n_ended++;
		if (targets->n_files) {
			close(targets->files[i]);
			targets->files[i] = targets->files[--targets->n_files];
		}
	}
	return false;
}

char *pmc_targets_name(const struct pmc_targets *targets)
{
	bool several = targets->count > 1;
	GString *name;

	if (targets->kind == PMC_TARGET_CGROUP)
		return g_strconcat("cgroup ", targets->cgroup, NULL);
	if (targets->kind == PMC_TARGET_THREADS)
		name = g_string_new(several ? "threads" : "thread");
	else
		name = g_string_new(several ? "processes" : "process");
	for (unsigned int i = 0; i < targets->count; i++)
		g_string_append_printf(name, "%s %d", i ? "," : "", targets->ids[i]);
	return g_string_free(name, false);
}
