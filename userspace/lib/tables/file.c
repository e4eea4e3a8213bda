// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finds, checks and reads the files of the event tables. */
#include "lib/tables/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/common/text.h"
#include "lib/tables/tables.h"

#define BELOW_PREFIX "/share/pmcctl/events"
#define LARGEST_FILE (64 << 20)

struct file {
	struct file *next;
	char *text;
	void *rows;
	size_t count;
	char path[];
};

/* It only grows, at its head. Threads that race to read a file each add it. */
static _Atomic(struct file *) files;
static char installed[PATH_MAX];

static bool try_prefix(const char *prefix)
{
	if (snprintf(installed, sizeof(installed), "%s" BELOW_PREFIX, prefix) >= PATH_MAX ||
	    access(installed, F_OK))
		*installed = '\0';
	return *installed;
}

/* PREFIX, if this code is in PREFIX/lib/libpmcctl.so or in a program PREFIX/bin/NAME. */
static bool find_own_prefix(char prefix[static PATH_MAX])
{
	const char *path = "/proc/self/exe";
	Dl_info own;

	if (dladdr(installed, &own) && own.dli_fname && strstr(own.dli_fname, "libpmcctl.so"))
		path = own.dli_fname;
	if (getauxval(AT_SECURE) || !realpath(path, prefix))
		return false;
	for (int i = 0; i < 2; i++)
		*(strrchr(prefix, '/') ?: prefix) = '\0';
	return true;
}

static void find_installed(void)
{
	char prefix[PATH_MAX];

	if (!(find_own_prefix(prefix) && try_prefix(prefix)) && !try_prefix("/usr/local"))
		try_prefix("/usr");
}

const char *pmc_tables_directory(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *directory = secure_getenv("PMCCTL_EVENTS");

	if (!directory) {
		pthread_once(&once, find_installed);
		directory = installed;
	}
	return *directory ? directory : NULL;
}

bool pmc_cell_number(uint64_t *number, const char *cell)
{
	char *end;

	*number = strtoull(cell, &end, 16);
	return *cell && !*end;
}

/* Returns the size of the text, or a negative errno. */
static ssize_t read_text(struct file *file)
{
	int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	ssize_t size;

	if (fd < 0)
		return -errno;
	if (fstat(fd, &status) || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE) {
		size = -EBADMSG;
	} else {
		file->text = malloc((size_t)status.st_size + 1);
		size = file->text ? read(fd, file->text, (size_t)status.st_size) : -1;
		if (size < 0)
			size = -errno;
		else
			file->text[size] = '\0';
	}
	close(fd);
	return size;
}

static bool parse_row(void *row, char *line, const struct pmc_row_kind *kind)
{
	char *cells[PMC_EVENTS_COLUMNS];

	for (size_t i = 0; i < kind->columns; i++) {
		cells[i] = strsep(&line, "\t");
		if (!cells[i])
			return false;
	}
	return !line && kind->parse(row, cells);
}

static int parse_text(struct file *file, size_t size, const struct pmc_row_kind *kind)
{
	char *rest = strchr(file->text, '\n'), heading[NAME_MAX + 64];

	if (!rest++)
		return -EBADMSG;
	snprintf(heading, sizeof(heading), PMC_TABLES_HEADING, strrchr(file->path, '/') + 1,
		 pmc_tables_checksum(rest, size - (size_t)(rest - file->text)));
	if (strncmp(file->text, heading, strlen(heading)))
		return -EBADMSG;
	for (const char *end = strchr(rest, '\n'); end; end = strchr(end + 1, '\n'))
		file->count++;
	file->rows = calloc(file->count + 1, kind->size);
	if (!file->rows)
		return -ENOMEM;
	for (size_t i = 0; i < file->count; i++)
		if (!parse_row((char *)file->rows + i * kind->size, strsep(&rest, "\n"), kind))
			return -EBADMSG;
	return 0;
}

static int add_file(struct pmc_rows *rows, const char *path, const struct pmc_row_kind *kind)
{
	struct file *file = calloc(1, sizeof(*file) + strlen(path) + 1);
	ssize_t size;
	int err;

	if (!file)
		return -ENOMEM;
	memcpy(file->path, path, strlen(path) + 1);
	size = read_text(file);
	err = size < 0 || !file->text ? (int)size : parse_text(file, (size_t)size, kind);
	if (err) {
		free(file->rows);
		free(file->text);
		free(file);
		return err;
	}
	*rows = (struct pmc_rows){ file->rows, file->count };
	while (!atomic_compare_exchange_weak(&files, &file->next, file))
		;
	return 0;
}

static int read_once(struct pmc_rows *rows, const char *path, const struct pmc_row_kind *kind)
{
	for (const struct file *file = atomic_load(&files); file; file = file->next) {
		if (!strcmp(file->path, path)) {
			*rows = (struct pmc_rows){ file->rows, file->count };
			return 0;
		}
	}
	return add_file(rows, path, kind);
}

int pmc_rows_read(struct pmc_rows *rows, const char *name, const struct pmc_row_kind *kind,
		  struct pmc_error *error)
{
	const char *directory = pmc_tables_directory();
	char path[PATH_MAX];
	int err = -ENAMETOOLONG;

	*rows = (struct pmc_rows){};
	if (!directory)
		return 0;
	if (snprintf(path, sizeof(path), "%s/%s%s", directory, name, kind->suffix) < PATH_MAX)
		err = read_once(rows, path, kind);
	if (!err)
		return 0;
	if (err == -ENOMEM)
		return pmc_fail(error, err, "out of memory");
	pmc_error_set(error, "cannot read the event table %.300s: %s", path,
		      err == -EBADMSG ? "it is damaged, or for another version of pmcctl" :
					strerror(-err));
	pmc_error_fix(error, "%s; an empty PMCCTL_EVENTS does without them", PMC_GET_TABLES);
	return -EBADMSG;
}
