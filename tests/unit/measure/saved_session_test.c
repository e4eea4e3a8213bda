// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The files that "start" leaves with a session, with a stand-in for the module. */
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "measure/collect.h"
#include "measure/saved_session.h"
#include "records.h"

static char note[PMC_MAX_NOTE];
static uint32_t note_size;

int ioctl(int fd, unsigned long command, ...)
{
	struct pmc_note *request;
	va_list args;

	va_start(args, command);
	request = va_arg(args, struct pmc_note *);
	va_end(args);
	if (command == PMC_IOCTL_DETACH) {
		note_size = request->size;
		memcpy(note, (void *)(uintptr_t)request->address, note_size);
	} else {
		assert_int_equal(command, PMC_IOCTL_NOTE);
		memcpy((void *)(uintptr_t)request->address, note, note_size);
	}
	return 0;
}

static struct pmc_saved_session start_and_peek(const char *calls, const char *folded, uid_t owner)
{
	struct pmc_layout layout = { 0 };
	struct pmc_measurement m = { .record = pmc_test_record("l1_miss=1"), .layouts = &layout };
	struct pmc_session_info session = { .id = 1, .uid = owner };
	struct pmc_error error;

	assert_int_equal(pmc_saved_session_detach(&m, calls, folded, &error), 0);
	pmc_record_free(m.record);
	session.note_size = note_size;
	return pmc_saved_session_peek(&m.pmu.device, &session);
}

static void files_are_kept_by_their_whole_paths(void **state)
{
	g_autofree char *before = g_get_current_dir();
	char directory[] = "/tmp/pmcctl-%h-XXXXXX", wanted[64];
	struct pmc_saved_session saved;

	assert_non_null(mkdtemp(directory));
	assert_int_equal(chdir(directory), 0);
	saved = start_and_peek("%h\\\xff.csv", "/var/stacks", geteuid());
	assert_int_equal(chdir(before), 0);
	assert_int_equal(rmdir(directory), 0);
	/* Only the %h that was typed stands for the host. */
	snprintf(wanted, sizeof(wanted), "/tmp/pmcctl-%%%%h-%s/%%h\\\xff.csv",
		 strrchr(directory, '-') + 1);
	assert_string_equal(saved.calls, wanted);
	assert_string_equal(saved.folded, "/var/stacks");
	pmc_saved_session_clear(&saved);

	saved = start_and_peek(NULL, "-", geteuid());
	assert_null(saved.calls);
	assert_string_equal(saved.folded, "-");
	pmc_saved_session_clear(&saved);
}

static void another_user_names_no_files(void **state)
{
	struct pmc_saved_session saved = start_and_peek("/var/calls", "/var/stacks", geteuid() + 1);

	assert_non_null(saved.record);
	assert_null(saved.calls);
	assert_null(saved.folded);
	assert_true(saved.files_withheld);
	pmc_saved_session_clear(&saved);

	saved = start_and_peek(NULL, NULL, geteuid() + 1);
	assert_false(saved.files_withheld);
	pmc_saved_session_clear(&saved);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_are_kept_by_their_whole_paths),
		cmocka_unit_test(another_user_names_no_files),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
