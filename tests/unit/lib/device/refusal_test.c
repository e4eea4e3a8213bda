// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The advice for a watchdog that cannot be paused. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/events.h"
#include "lib/device/device.h"
#include "lib/common/sysfs.h"

static const char *enforce; /* NULL without SELinux */
static uid_t user;

/* These two take the place of the libraries' own. */
bool pmc_read_line(const char *path, char *line, size_t size)
{
	bool found = enforce && !strcmp(path, "/sys/fs/selinux/enforce");

	snprintf(line, size, "%s", found ? enforce : "");
	return found;
}

uid_t geteuid(void)
{
	return user;
}

static struct pmc_error refuse(int code, const char *selinux, uid_t uid)
{
	struct pmc_failure failure = { .reason = PMC_REASON_WATCHDOG };
	struct pmc_error error;

	enforce = selinux;
	user = uid;
	assert_int_equal(pmc_explain_refusal(NULL, code, &failure, NULL, &error), code);
	return error;
}

static void test_selinux_is_named_when_it_enforces(void **state)
{
	struct pmc_error error = refuse(-EACCES, "1", 1000);

	assert_non_null(strstr(error.cause, "SELinux"));
	assert_non_null(strstr(error.fix, "run as root"));
	assert_non_null(strstr(error.fix, "kernel.nmi_watchdog=0"));
}

static void test_confined_root_is_not_told_to_be_root(void **state)
{
	struct pmc_error error = refuse(-EACCES, "1", 0);

	assert_non_null(strstr(error.cause, "SELinux"));
	assert_null(strstr(error.fix, "run as root"));
	assert_non_null(strstr(error.fix, "kernel.nmi_watchdog=0"));
}

static void test_selinux_is_not_blamed_otherwise(void **state)
{
	assert_null(strstr(refuse(-EACCES, "0", 1000).cause, "SELinux"));
	assert_null(strstr(refuse(-EACCES, NULL, 1000).cause, "SELinux"));
	assert_null(strstr(refuse(-EINVAL, "1", 1000).cause, "SELinux"));
}

static void test_a_container_is_sent_outside(void **state)
{
	struct pmc_error error = refuse(-EROFS, "1", 0);

	assert_non_null(strstr(error.cause, "/proc/sys is read-only"));
	assert_non_null(strstr(error.fix, "outside the container"));
	assert_non_null(strstr(error.fix, "kernel.nmi_watchdog=0"));
}

static void test_a_chroot_is_told_to_mount_proc(void **state)
{
	assert_non_null(strstr(refuse(-ENOENT, NULL, 0).fix, "mount proc"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_selinux_is_named_when_it_enforces),
		cmocka_unit_test(test_confined_root_is_not_told_to_be_root),
		cmocka_unit_test(test_selinux_is_not_blamed_otherwise),
		cmocka_unit_test(test_a_container_is_sent_outside),
		cmocka_unit_test(test_a_chroot_is_told_to_mount_proc),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
