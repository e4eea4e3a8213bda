// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Writing -o FILE beside the old file, and swapping the two only when the new one is whole. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <linux/magic.h>

#include "output/file.h"

#define MAX_LINKS 40 /* as in the kernel's path walk */
#define MAX_NAME_TRIES 100
#define FD_PATH_SIZE 32

char *pmc_output_name(const char *pattern)
{
	g_autofree char *host = g_strdelimit(g_strdup(g_get_host_name()), "/", '_');
	GString *path = g_string_new(NULL);

	for (; *pattern; pattern++) {
		if (g_str_has_prefix(pattern, "%h")) {
			g_string_append(path, host);
			pattern++;
		} else {
			g_string_append_c(path, *pattern);
			pattern += g_str_has_prefix(pattern, "%%");
		}
	}
	return g_string_free(path, false);
}

static const char *last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* @name, in the directory of @path. */
static char *beside(const char *path, const char *name)
{
	int length = name[0] == '/' ? 0 : (int)(last_part(path) - path);

	return g_strdup_printf("%.*s%s", length, path, name);
}

static bool is_in_proc(const char *path)
{
	g_autofree char *directory = beside(path, ".");
	struct statfs about;

	return !statfs(directory, &about) && about.f_type == PROC_SUPER_MAGIC;
}

/*
 * Follows symbolic links, dangling ones too, so that the link stays and its target is replaced.
 * Returns 1 on reaching /proc, whose links (behind /dev/stdout, say) stand for open files.
 */
static int follow_links(struct pmc_output *output)
{
	for (int i = 0; i < MAX_LINKS; i++) {
		char target[PATH_MAX], *next;
		ssize_t length;

		if (is_in_proc(output->path))
			return 1;
		length = readlink(output->path, target, sizeof(target) - 1);
		if (length < 0)
			return 0;
		target[length] = '\0';
		next = beside(output->path, target);
		g_free(output->path);
		output->path = next;
		output->through_link = true;
	}
	return -ELOOP;
}

struct place {
	struct stat file; /* or else its directory */
	char *name; /* in that directory, if it does not exist yet */
	bool stream;
};

/* False if nothing can be lost there: it is a device or a pipe, or cannot be written at all. */
static bool find_place(struct place *place, const char *pattern)
{
	struct pmc_output output = { 0 };
	bool found;

	if (!strcmp(pattern, "-")) {
		place->stream = true;
		return !fstat(STDOUT_FILENO, &place->file) && S_ISREG(place->file.st_mode);
	}
	output.path = pmc_output_name(pattern);
	place->stream = follow_links(&output) == 1;
	if (!stat(output.path, &place->file)) {
		found = S_ISREG(place->file.st_mode);
	} else {
		g_autofree char *directory = beside(output.path, ".");

		place->name = g_strdup(last_part(output.path));
		found = !stat(directory, &place->file);
	}
	g_free(output.path);
	return found;
}

bool pmc_outputs_collide(const char *one, const char *other)
{
	struct place a = { 0 }, b = { 0 };
	bool same = find_place(&a, one) && find_place(&b, other) && !(a.stream && b.stream) &&
		    a.file.st_dev == b.file.st_dev && a.file.st_ino == b.file.st_ino &&
		    !g_strcmp0(a.name, b.name);

	g_free(a.name);
	g_free(b.name);
	return same;
}

/* Our own descriptor is shared, not reopened, so that the shell's position and >> are kept. */
static int open_stream(const char *path, const struct stat *target)
{
	char *end;
	long number = strtol(last_part(path), &end, 10);
	struct stat own;

	if (end != last_part(path) && !*end && number >= 0 && number <= INT_MAX &&
	    !fstat((int)number, &own) && own.st_dev == target->st_dev &&
	    own.st_ino == target->st_ino)
		return fcntl((int)number, F_DUPFD_CLOEXEC, 3);
	return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
}

static char *fd_path(char buffer[FD_PATH_SIZE], int fd)
{
	snprintf(buffer, FD_PATH_SIZE, "/proc/self/fd/%d", fd);
	return buffer;
}

/* Gives the unnamed file @fd a temporary name, or with -1 creates a file under one. */
static int name_temporary(struct pmc_output *output, int fd)
{
	for (int i = 0; i < MAX_NAME_TRIES; i++) {
		char name[48], self[FD_PATH_SIZE], *path;
		int result;

		snprintf(name, sizeof(name), ".pmcctl-%d-%d", getpid(), i);
		path = beside(output->path, name);
		if (fd < 0)
			result = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		else
			result = linkat(AT_FDCWD, fd_path(self, fd), AT_FDCWD, path,
					AT_SYMLINK_FOLLOW);
		if (result >= 0) {
			output->temporary = path;
			return result;
		}
		g_free(path);
		if (errno != EEXIST)
			break;
	}
	return -1;
}

/* An unnamed file, where the file system has them, leaves nothing behind after kill -9. */
static int open_temporary(struct pmc_output *output)
{
	g_autofree char *directory = beside(output->path, ".");
	int fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
	char self[FD_PATH_SIZE];

	if (fd >= 0 && !access(fd_path(self, fd), F_OK)) {
		output->unnamed = true;
		return fd;
	}
	if (fd >= 0)
		close(fd);
	return name_temporary(output, -1);
}

/* For a file that we have just made. Whoever made a link could choose any place for it. */
static void give_to_sudo_user(const struct pmc_output *output, int fd)
{
	guint64 uid, gid;

	if (fd >= 0 && !output->through_link && !geteuid() &&
	    g_ascii_string_to_unsigned(getenv("SUDO_UID") ?: "", 10, 1, G_MAXUINT32, &uid, NULL) &&
	    g_ascii_string_to_unsigned(getenv("SUDO_GID") ?: "", 10, 0, G_MAXUINT32, &gid, NULL))
		(void)!fchown(fd, (uid_t)uid, (gid_t)gid); /* not every file system has owners */
}

static int open_replacement(struct pmc_output *output, const struct stat *old)
{
	mode_t mode;
	int fd;

	if (old && faccessat(AT_FDCWD, output->path, W_OK, AT_EACCESS))
		return -1;
	fd = open_temporary(output);
	if (!old)
		give_to_sudo_user(output, fd);
	if (fd < 0 || !old)
		return fd;
	mode = old->st_mode & 0777;
	/* The old group's rights must not pass to a different group. */
	if (fchown(fd, old->st_uid, old->st_gid) && fchown(fd, -1, old->st_gid))
		mode &= ~0070U;
	fchmod(fd, mode);
	return fd;
}

static int open_memory(struct pmc_output *output, bool exists)
{
	g_autofree char *directory = beside(output->path, ".");

	if (faccessat(AT_FDCWD, exists ? output->path : directory, W_OK, AT_EACCESS))
		return -errno;
	output->file = open_memstream(&output->text, &output->size);
	output->appends = true;
	return output->file ? 0 : -errno;
}

static int open_path(struct pmc_output *output, bool at_end)
{
	struct stat old;
	bool exists = !stat(output->path, &old), stream;
	int in_proc, fd;

	if (!exists && (errno != ENOENT || !*output->path))
		return -errno;
	in_proc = follow_links(output);
	if (in_proc < 0)
		return in_proc;
	if (!exists && (in_proc || !*last_part(output->path)))
		return -ENOENT;
	stream = exists && (in_proc || !S_ISREG(old.st_mode));
	if (at_end && !stream)
		return open_memory(output, exists);
	if (stream)
		fd = open_stream(output->path, &old);
	else
		fd = open_replacement(output, exists ? &old : NULL);
	if (fd < 0)
		return -errno;
	output->file = fdopen(fd, "w");
	if (!output->file) {
		int err = -errno;

		close(fd);
		return err;
	}
	return 0;
}

static int open_output(struct pmc_output *output, const char *path, bool at_end, FILE *fallback,
		       struct pmc_error *error)
{
	int err;

	*output = (struct pmc_output){ 0 };
	if (!path || !strcmp(path, "-")) {
		output->file = path ? stdout : fallback;
		output->borrowed = true;
		return 0;
	}
	output->path = pmc_output_name(path);
	err = open_path(output, at_end);
	if (!err)
		return 0;
	pmc_error_set(error, "cannot write '%s': %s", output->path, strerror(-err));
	if (err == -ENOENT)
		pmc_error_fix(error, "name a file in a directory that exists");
	else if (err == -EACCES)
		pmc_error_fix(error, "both the file and its directory must be writable");
	pmc_output_discard(output);
	return err;
}

int pmc_output_open(struct pmc_output *output, const char *path, FILE *fallback,
		    struct pmc_error *error)
{
	return open_output(output, path, false, fallback, error);
}

int pmc_output_open_end(struct pmc_output *output, const char *path, FILE *fallback,
			struct pmc_error *error)
{
	return open_output(output, path, true, fallback, error);
}

/* A report that does not fit is taken off again. The lock keeps another pmcctl's out of that. */
static int append_text(const struct pmc_output *output)
{
	int flags = O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC, err = 0;
	int fd = open(output->path, flags | O_CREAT | O_EXCL, 0666);
	off_t before;

	give_to_sudo_user(output, fd);
	if (fd < 0 && errno == EEXIST)
		fd = open(output->path, flags);
	if (fd < 0)
		return -errno;
	(void)!lockf(fd, F_LOCK, 0);
	before = lseek(fd, 0, SEEK_END);
	for (size_t done = 0; !err && done < output->size;) {
		ssize_t written = write(fd, output->text + done, output->size - done);

		err = written < 0 ? -errno : 0;
		done += written;
	}
	if (!err && fsync(fd) && errno != EINVAL)
		err = -errno;
	if (err)
		(void)!ftruncate(fd, before);
	close(fd);
	return err;
}

static int finish_file(struct pmc_output *output)
{
	FILE *file = output->file;
	int fd = fileno(file);

	if (fflush(file) || ferror(file))
		return errno ? -errno : -EIO;
	if (output->borrowed)
		return 0;
	if (output->appends)
		return append_text(output);
	/* Some file systems report a full disk only here. */
	if ((output->unnamed || output->temporary) && fsync(fd) && errno != EINVAL)
		return -errno;
	if (output->unnamed && name_temporary(output, fd) < 0)
		return -errno;
	output->file = NULL;
	return fclose(file) ? -errno : 0;
}

int pmc_output_commit(struct pmc_output *output, struct pmc_error *error)
{
	int err = finish_file(output);

	if (err) {
		pmc_error_set(error, "cannot write '%s': %s",
			      output->path ? output->path : "the report", strerror(-err));
	} else if (output->temporary) {
		if (rename(output->temporary, output->path)) {
			err = -errno;
			pmc_error_set(error, "cannot replace '%s': %s", output->path,
				      strerror(-err));
			pmc_error_fix(error, "the complete report is in '%s'", output->temporary);
		}
		g_free(output->temporary);
		output->temporary = NULL;
	}
	pmc_output_discard(output);
	return err;
}

void pmc_output_discard(struct pmc_output *output)
{
	if (output->file && !output->borrowed)
		fclose(output->file);
	if (output->temporary)
		unlink(output->temporary);
	free(output->text);
	g_free(output->temporary);
	g_free(output->path);
	*output = (struct pmc_output){ 0 };
}

int pmc_flush(FILE *out, struct pmc_error *error)
{
	int code;

	if (!fflush(out) && !ferror(out))
		return 0;
	code = errno ?: EIO;
	return pmc_fail(error, -code, "cannot write the report: %s", strerror(code));
}
