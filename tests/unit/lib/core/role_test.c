// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Roles of the names that other tools print. */
#include "lib/events.h"

static void test_ids_read_back(void **state)
{
	for (int role = 0; role < PMC_ROLE_COUNT; role++)
		assert_int_equal(pmc_role_from_id(pmc_role_id(role)), role);
}

static void test_names(void **state)
{
	static const struct {
		const char *name, *id;
	} cases[] = {
		{ "mem_load_retired.l1_hit", "l1_hit" },
		{ "mem_load_uops_retired_hit_lfb:u", "fb_hit" },
		{ "MEM_LOAD_RETIRED.L2_MISS_PS", "l2_miss" },
		{ "skx::MEM_LOAD_RETIRED:L3_MISS:k=0:u=1:c=0", "l3_miss" },
		{ "cpu_atom/mem_load_uops_retired.l2_hit/upp", "l2_hit" },
		{ "cpu_core/instructions:u/", "instructions" },
		{ "cpu-cycles", "cycles" },
		{ "ref-cycles:k", "ref_cycles" },
		{ "INSTR_RETIRED_ANY", "instructions" },
		{ "MEM_UOPS_RETIRED_LOADS_ALL", "all_loads" },
		{ "L1D_REPLACEMENT", "l1_fills" },
		{ "cache-misses", "llc_misses" },
		{ "offcore_response.demand_rfo.llc_miss.any_response", "rfo_l3_miss" },
		{ "OCR.DEMAND_DATA_RD.L3_HIT", "read_l3_hit" },
		{ "OCR.DEMAND_DATA_RD.L3_HIT.SNOOP_HITM", "none" },
		{ "MEM_LOAD_RETIRED.L1_HIT_L0", "none" },
		{ "MEM_LOAD_RETIRED.L1_MISS:c=1", "none" },
		{ "cpu/mem_load_retired.l1_miss,cmask=1/", "none" },
		{ "L1-dcache-loads", "none" },
		{ "L1-dcache-load-misses", "none" },
		{ "LLC-load-misses", "none" },
		{ "r01d1", "none" },
		{ "", "none" },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		if (strcmp(pmc_role_id(pmc_role_from_name(cases[i].name)), cases[i].id))
			fail_msg("%s is not %s", cases[i].name, cases[i].id);
	}
}

static void test_generic_names(void **state)
{
	assert_non_null(
		strstr(pmc_generic_meaning("cpu_core/L1-dcache-load-misses/u", false), "stores"));
	assert_non_null(strstr(pmc_generic_meaning("LLC-load-misses:u", false), "demand"));
	assert_null(pmc_generic_meaning("mem_load_retired.l1_miss", false));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_ids_read_back),
		cmocka_unit_test(test_names),
		cmocka_unit_test(test_generic_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
