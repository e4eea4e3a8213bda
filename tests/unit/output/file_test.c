// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* -o FILE: an earlier file outlives everything but a complete new one. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "records.h"
#include "output/file.h"

static char directory[32];

static int enter_directory(void **state)
{
	FILE *old;

	snprintf(directory, sizeof(directory), "/tmp/pmcctl-output-XXXXXX");
	if (!mkdtemp(directory) || chdir(directory))
		return -1;
	old = fopen("file", "w");
	return !old || fputs("old", old) < 0 || fclose(old);
}

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
	return remove(path);
}

static int leave_directory(void **state)
{
	return chdir("/") || nftw(directory, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

static const char *contents(const char *path)
{
	static char text[64];
	FILE *file = fopen(path, "r");

	assert_non_null(file);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return text;
}

static int files_here(void)
{
	DIR *here = opendir(".");
	int n = 0;

	while (here && readdir(here))
		n++;
	if (here)
		closedir(here);
	return n - 2;
}

static int write_new(const char *path)
{
	struct pmc_output output;
	int err = pmc_output_open(&output, path, NULL, NULL);

	if (err)
		return err;
	fputs("new text", output.file);
	return pmc_output_commit(&output, NULL);
}

static void the_old_file_stays_until_the_commit(void **state)
{
	struct pmc_output output;
	struct stat about;

	assert_int_equal(chmod("file", 0640), 0);
	assert_int_equal(pmc_output_open(&output, "file", NULL, NULL), 0);
	assert_true(fcntl(fileno(output.file), F_GETFD) & FD_CLOEXEC);
	fputs("half", output.file);
	fflush(output.file);
	assert_string_equal(contents("file"), "old");
	pmc_output_discard(&output);
	assert_string_equal(contents("file"), "old");

	assert_int_equal(write_new("file"), 0);
	assert_string_equal(contents("file"), "new text");
	assert_int_equal(stat("file", &about), 0);
	assert_int_equal(about.st_mode & 0777, 0640);
	assert_int_equal(files_here(), 1);
}

static void a_failed_write_loses_nothing(void **state)
{
	struct rlimit before, tiny;
	int err;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	tiny = (struct rlimit){ 4, before.rlim_max };
	setrlimit(RLIMIT_FSIZE, &tiny);
	err = write_new("file");
	setrlimit(RLIMIT_FSIZE, &before);
	assert_int_equal(err, -EFBIG);
	assert_string_equal(contents("file"), "old");
	assert_int_equal(files_here(), 1);
	assert_int_equal(write_new("/dev/full"), -ENOSPC);
}

static int append(const char *path, const char *text)
{
	struct pmc_output output;
	int err = pmc_output_open_end(&output, path, NULL, NULL);

	if (err)
		return err;
	fputs(text, output.file);
	return pmc_output_commit(&output, NULL);
}

static void a_report_is_appended_whole_or_not_at_all(void **state)
{
	struct pmc_output slow;
	struct rlimit before;
	int err;

	assert_int_equal(pmc_output_open_end(&slow, "new", NULL, NULL), 0);
	fputs("slow", slow.file);
	fflush(slow.file);
	assert_int_equal(files_here(), 1);
	assert_int_equal(append("new", "fast "), 0);
	assert_int_equal(pmc_output_commit(&slow, NULL), 0);
	assert_string_equal(contents("new"), "fast slow");
	assert_int_equal(pmc_output_open_end(&slow, "none/file", NULL, NULL), -ENOENT);

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 6, before.rlim_max });
	err = append("file", " and more");
	setrlimit(RLIMIT_FSIZE, &before);
	assert_int_equal(err, -EFBIG);
	assert_string_equal(contents("file"), "old");
}

static void a_bad_path_fails_on_opening(void **state)
{
	static const char *const paths[] = { "", ".", "none/", "none/file", "file/file", "loop" };
	struct pmc_output output;
	struct pmc_error error;

	assert_int_equal(symlink("loop", "loop"), 0);
	for (size_t i = 0; i < sizeof(paths) / sizeof(paths[0]); i++) {
		assert_true(pmc_output_open(&output, paths[i], NULL, &error) < 0);
		assert_has(error.cause, "cannot write");
	}
}

static void links_stay_links(void **state)
{
	assert_int_equal(mkdir("sub", 0700), 0);
	assert_int_equal(symlink("../file", "sub/link"), 0);
	assert_int_equal(symlink("later", "sub/dangling"), 0);
	assert_int_equal(write_new("sub/link"), 0);
	assert_int_equal(write_new("sub/dangling"), 0);
	assert_string_equal(contents("file"), "new text");
	assert_string_equal(contents("sub/later"), "new text");
}

static void an_open_descriptor_is_shared_not_replaced(void **state)
{
	int fd = open("file", O_WRONLY | O_APPEND);
	char path[32];

	snprintf(path, sizeof(path), "/dev/fd/%d", fd);
	assert_int_equal(write_new(path), 0);
	assert_int_equal(write(fd, "!", 1), 1);
	assert_string_equal(contents("file"), "oldnew text!");
	close(fd);
}

static void the_host_name_is_filled_in(void **state)
{
	struct utsname names;
	char path[128];

	uname(&names);
	snprintf(path, sizeof(path), "%s-%%h-5%%", names.nodename);
	assert_int_equal(write_new("%h-%%h-5%"), 0);
	assert_string_equal(contents(path), "new text");
}

#define IN_DIRECTORY(test) cmocka_unit_test_setup_teardown(test, enter_directory, leave_directory)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_DIRECTORY(the_old_file_stays_until_the_commit),
		IN_DIRECTORY(a_failed_write_loses_nothing),
		IN_DIRECTORY(a_report_is_appended_whole_or_not_at_all),
		IN_DIRECTORY(a_bad_path_fails_on_opening),
		IN_DIRECTORY(links_stay_links),
		IN_DIRECTORY(an_open_descriptor_is_shared_not_replaced),
		IN_DIRECTORY(the_host_name_is_filled_in),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
