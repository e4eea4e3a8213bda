// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Lists of options and results, against the layout that uapi.h gives them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "lib/device/sections.h"

static void a_result_is_found_after_one_that_is_unknown(void **state)
{
	const uint32_t words[] = { 64, 40, 999, 16, 1, 2, 3, 4, PMC_RESULT_CROWDED, 8, 5, 0 };
	const struct pmc_sections *list = (const void *)words;

	assert_ptr_equal(pmc_sections_find(list, PMC_RESULT_CROWDED, 8), &words[10]);
	assert_null(pmc_sections_find(list, PMC_RESULT_CROWDED, 16));
	assert_null(pmc_sections_find(list, PMC_RESULT_INNER_CALLS, 8));
	assert_null(pmc_sections_find(NULL, PMC_RESULT_CROWDED, 8));
}

static void options_follow_each_other_with_no_gap(void **state)
{
	const uint32_t first[] = { PMC_OPTION_RATE, 8, 512, 0, 77, 1024 };
	struct pmc_sections *list = NULL;
	const uint64_t rate = 512, large[128] = { [127] = 9 };

	assert_int_equal(pmc_sections_add(&list, PMC_OPTION_RATE, &rate, sizeof(rate)), 0);
	assert_int_equal(pmc_sections_add(&list, 77, large, sizeof(large)), 0);
	assert_int_equal(list->length, sizeof(first) + sizeof(large));
	assert_true(list->capacity >= list->length);
	assert_memory_equal(list + 1, first, sizeof(first));
	assert_memory_equal((char *)(list + 1) + sizeof(first), large, sizeof(large));
	free(list);
}

static void room_is_made_for_what_the_module_asks(void **state)
{
	struct pmc_sections *list = NULL;

	assert_int_equal(pmc_sections_make_room(&list), 0);
	list->length = 100000;
	assert_int_equal(pmc_sections_make_room(&list), 0);
	assert_true(list->capacity >= 100000);
	free(list);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_result_is_found_after_one_that_is_unknown),
		cmocka_unit_test(options_follow_each_other_with_no_gap),
		cmocka_unit_test(room_is_made_for_what_the_module_asks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
