// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The memory limit, from files laid out as each version of cgroups has them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>
#include <ftw.h>

#include "bench/cgroup_limit.h"

static char directory[32];

static void put(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	assert_non_null(file);
	fputs(text, file);
	fclose(file);
}

static int enter(void **state)
{
	static const char *const groups[] = { "v 2", "v 2/a", "v 2/a/b:c", "v1", "v1/a", "v1/a/b" };
	int err;

	strcpy(directory, "/tmp/pmcctl-XXXXXX");
	err = !mkdtemp(directory) || chdir(directory);
	for (size_t i = 0; !err && i < sizeof(groups) / sizeof(groups[0]); i++)
		err = mkdir(groups[i], 0700);
	if (!err)
		put("mounts", "proc /proc proc rw 0 0\nnone v\\0402 cgroup2 rw 0 0\n"
			      "none v1 cgroup rw,cpu,memory 0 0\n");
	return err;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static int leave(void **state)
{
	return nftw(directory, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static size_t limit(void)
{
	return pmc_cgroup_memory_limit("cgroup", "mounts");
}

static void version_2_takes_the_lowest_up_the_hierarchy(void **state)
{
	put("cgroup", "1:name=systemd:/x\n0::/a/b:c\n");
	put("v 2/a/b:c/memory.max", "max\n");
	assert_int_equal(limit(), SIZE_MAX);
	put("v 2/a/memory.max", "8589934592\n");
	assert_int_equal(limit(), 8589934592);
	put("v 2/a/b:c/memory.max", "17179869184\n");
	assert_int_equal(limit(), 8589934592);
	put("v 2/a/b:c/memory.high", "4096000\n");
	assert_int_equal(limit(), 4096000);
}

static void version_1_follows_the_memory_controller(void **state)
{
	put("cgroup", "5:pids:/\n4:cpu,memory:/a/b\n0::/\n");
	put("v1/a/b/memory.limit_in_bytes", "9223372036854771712\n");
	put("v1/a/memory.limit_in_bytes", "4096000\n");
	assert_int_equal(limit(), 4096000);
}

static void a_container_has_its_group_at_the_top(void **state)
{
	put("cgroup", "4:memory:/docker/0123\n");
	put("v1/memory.limit_in_bytes", "8192000\n");
	assert_int_equal(limit(), 8192000);
	put("cgroup", "0::/\n");
	put("v 2/memory.max", "4096000\n");
	assert_int_equal(limit(), 4096000);
}

static void without_cgroups_there_is_no_limit(void **state)
{
	put("v 2/memory.max", "4096000\n");
	assert_int_equal(limit(), SIZE_MAX);
	put("cgroup", "\n0\n0:\n");
	assert_int_equal(limit(), SIZE_MAX);
	assert_int_equal(pmc_cgroup_memory_limit("cgroup", "absent"), SIZE_MAX);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter, leave)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(version_2_takes_the_lowest_up_the_hierarchy),
		TEST(version_1_follows_the_memory_controller),
		TEST(a_container_has_its_group_at_the_top),
		TEST(without_cgroups_there_is_no_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
