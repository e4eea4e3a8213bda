// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What needs the tables of "make events" and more than "pmcctl list" can show. */
#include "lib/events.h"

#include "lib/core/selector.h"
#include "lib/tables/metrics.h"

static struct pmc_plan plan_of(const struct pmc_machine *machine, const char *text)
{
	struct pmc_event_list list = events_of(machine, text);
	struct pmc_error error;
	struct pmc_plan plan;

	if (pmc_plan_make(&plan, machine, &list, NULL, &error))
		fail_msg("%s", error.cause);
	pmc_events_free(&list);
	return plan;
}

static void built_in_names_read_no_table(void **state)
{
	struct pmc_machine machine = machine_named("skylake");
	struct pmc_event_list list;

	setenv("PMCCTL_EVENTS", "/dev/null", 1);
	list = events_of(&machine, "instructions,cycles,l1_hit,branches,0xd1:0x08,LLC-loads");
	assert_int_equal(pmc_events_parse(&list, &machine, "uops_issued.any", NULL), -EBADMSG);
	unsetenv("PMCCTL_EVENTS");
	pmc_events_free(&list);
}

static void a_pass_has_one_front_end_filter(void **state)
{
	struct pmc_machine machine = machine_named("icelake");
	struct pmc_plan plan =
		plan_of(&machine,
			"frontend_retired.dsb_miss,frontend_retired.l1i_miss,r1c6:frontend=0x11:u");

	assert_int_equal(plan.count, 2);
	assert_int_equal(plan.passes[0].count, 2);
	assert_int_equal(plan.passes[0].on[0][1].frontend, 0x11);
	assert_int_equal(plan.passes[1].on[0][0].frontend, 0x12);
	pmc_plan_free(&plan);
}

/* Intel gives the second of these MSR 0x1a6 alone. */
static void a_filter_for_the_first_register_gets_it(void **state)
{
	struct pmc_machine machine = machine_named("goldmont");
	struct pmc_plan plan = plan_of(
		&machine, "{offcore_rsp=0x10002,offcore_response.demand_data_rd.outstanding}");

	assert_int_equal(plan.passes[0].on[0][0].offcore_slot, 1);
	assert_int_equal(plan.passes[0].on[0][0].selector & PMC_SEL_CODE, 0x02b7);
	assert_int_equal(plan.passes[0].on[0][1].offcore_slot, 0);
	assert_int_equal(plan.passes[0].on[0][1].selector & PMC_SEL_CODE, 0x01b7);
	pmc_plan_free(&plan);
}

static void a_pass_has_one_off_module_filter(void **state)
{
	struct pmc_machine machine = machine_named("novalake_coyotecove");
	struct pmc_plan plan = plan_of(
		&machine, "mem_load_l2_miss_retired.l3_miss,r1d6:offcore_rsp=0xed000400000001");
	const uint64_t filters[] = { 0xff03f000000001, 0xed000400000001 };

	assert_int_equal(plan.count, 2);
	for (size_t pass = 0; pass < plan.count; pass++) {
		const struct pmc_placement *placement = plan.passes[pass].on[0];

		assert_int_equal(placement->offcore_msr, 0x3e0);
		assert_in_range(placement->index, 0, 3);
		assert_int_equal(placement->selector & PMC_SEL_CODE, 0x01d6);
		assert_int_equal(placement->offcore, filters[pass]);
	}
	pmc_plan_free(&plan);
}

static void any_thread_is_dropped_only_where_no_thread_shares_the_core(void **state)
{
	const char *name = "int_misc.recovery_cycles_any";
	struct pmc_machine machine = machine_named("skylake");
	struct pmc_event_list list = {};

	assert_int_equal(pmc_events_parse(&list, &machine, name, NULL), -EINVAL);
	machine.smt = false;
	list = events_of(&machine, name);
	assert_int_equal(list.events[0].on[0].config, 0x010d);
	assert_true(mentions(&list.notes, "SMT is off"));
	assert_int_equal(pmc_events_parse(&list, &machine, "0x0d:0x01:any=1", NULL), -EINVAL);
	machine.hypervisor = true;
	assert_int_equal(pmc_events_parse(&list, &machine, name, NULL), -EINVAL);
	pmc_events_free(&list);
}

static struct pmc_cpuid two_counters(uint32_t leaf, uint32_t subleaf)
{
	return (struct pmc_cpuid){ .eax = leaf == 0xa ? 0x07280203 : leaf ? 0 : 0xd };
}

/* Knights Landing, which no code of ours knows. */
static void cpuid_finds_the_table_of_an_unknown_model(void **state)
{
	struct pmc_machine machine = { "GenuineIntel", .family = 6, .model = 0x57,
				       .type_count = 1 };
	struct pmc_plan plan;

	pmc_cpuid_core_type(&machine.types[0], &machine, two_counters);
	assert_null(machine.types[0].model);
	plan = plan_of(&machine, "offcore_response.any_rfo.any_response,r1b7:offcore_rsp=0x10002");
	assert_int_equal(plan.count, 2);
	assert_int_equal(plan.passes[1].on[0][0].selector & PMC_SEL_CODE, 0x01b7);
	assert_int_equal(plan.passes[1].on[0][0].offcore, 0x10002);
	pmc_plan_free(&plan);
}

static void a_metric_is_found_by_name_and_group(void **state)
{
	struct pmc_machine machine = machine_named("skylake");
	const struct pmc_vendor_metric *metric;

	assert_int_equal(pmc_vendor_metric_find(machine.types, "TMA_Retiring", &metric, NULL), 0);
	assert_string_equal(metric->name, "tma_retiring");
	assert_true(pmc_vendor_metric_in_group(metric, "topdownl1"));
	assert_false(pmc_vendor_metric_in_group(metric, "TopdownL"));
	assert_false(pmc_vendor_metric_in_group(metric, "TopdownL11"));
	assert_int_equal(pmc_vendor_metric_find(machine.types, "tma_retirin", &metric, NULL), 0);
	assert_null(metric);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(built_in_names_read_no_table),
		cmocka_unit_test(a_pass_has_one_front_end_filter),
		cmocka_unit_test(a_filter_for_the_first_register_gets_it),
		cmocka_unit_test(a_pass_has_one_off_module_filter),
		cmocka_unit_test(any_thread_is_dropped_only_where_no_thread_shares_the_core),
		cmocka_unit_test(cpuid_finds_the_table_of_an_unknown_model),
		cmocka_unit_test(a_metric_is_found_by_name_and_group),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
