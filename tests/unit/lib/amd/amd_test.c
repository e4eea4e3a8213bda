// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* AMD's codes, names and plans. Expected codes are those of Linux's amd/core.c and pmu-events. */
#include "lib/events.h"

#include "lib/amd/events.h"
#include "lib/amd/model.h"
#include "lib/tables/tables.h"

static uint64_t code_of(const char *model, const char *text)
{
	struct pmc_machine machine = machine_named(model);
	struct pmc_event_list list = events_of(&machine, text);
	uint64_t config = list.events[0].on[0].config;

	assert_int_equal(list.count, 1);
	assert_true(list.events[0].on[0].present);
	pmc_events_free(&list);
	return config;
}

static void assert_refused(const char *model, const char *text, const char *words)
{
	struct pmc_machine machine = machine_named(model);
	struct pmc_event_list list = {};
	struct pmc_error error;

	assert_int_equal(pmc_events_parse(&list, &machine, text, &error), -EINVAL);
	assert_explains(&error, words);
	pmc_events_free(&list);
}

/* With a @words of NULL, that there is no warning. */
static void assert_warned(const char *model, const char *text, const char *words)
{
	struct pmc_machine machine = machine_named(model);
	struct pmc_event_list list = events_of(&machine, text);

	if (words ? !mentions(&list.warnings, words) : list.warnings.count)
		fail_msg("%s: %s", text,
			 list.warnings.count ? list.warnings.lines[0] : "no warning");
	pmc_events_free(&list);
}

static void every_spelling_takes_12_bits(void **state)
{
	static const char *const spellings[] = {
		"0x1a0:0x1e",
		"1a0:1e",
		"1A0H_1EH",
		"1A0.1E",
		"r100001ea0",
		"r100431ea0",
		"cpu/event=0x1a0,umask=0x1e/",
		"event=416,umask=30",
		"cpu/config=0x100001ea0/u",
		"PMCx1A0:0x1e",
		"pmcx1a0:1e:u",
		"de_no_dispatch_per_slot.backend_stalls",
	};
	char path[] = "/tmp/pmcctl-events-XXXXXX", argument[sizeof(path) + 1];
	int file = mkstemp(path);

	for (size_t i = 0; i < PMC_COUNT_OF(spellings); i++)
		assert_int_equal(code_of("zen4", spellings[i]), 0x100001ea0);
	assert_int_equal(code_of("zen4", "PMCx1C2:k"), 0x1000000c2);
	assert_int_equal(code_of("zen4", "0x1a0:0x01:cmask=6"), 0x1060001a0);
	assert_int_equal(code_of("zen2", "0x000:0x0f"), 0x0f00);

	assert_true(dprintf(file, "# nanoBench\r\n1A0.1E Backend stalls\r\n") > 0);
	snprintf(argument, sizeof(argument), "@%s", path);
	assert_int_equal(code_of("zen4", argument), 0x100001ea0);
	remove(path);
}

static void bits_of_the_other_vendor_are_refused(void **state)
{
	assert_refused("zen4", "0x1000:0x01", "the most is 0xfff");
	assert_refused("zen4", "0x43:0x101", "the most is 0xff");
	assert_refused("zen4", "0x1a0", "ambiguous");
	assert_refused("zen4", "cycles:in_tx=1", "Intel's");
	assert_refused("zen4", "cpu/event=0x76,umask2=1/", "Intel's");
	assert_refused("zen4", "r20000000076", "0x20000000000");
	assert_refused("zen4", "0x76:0x00:any=1", "AnyThread");
	assert_refused("zen4", "0x43:0x01:offcore_rsp=0x10001", "no offcore filter");
	assert_refused("zen4", "amd_l3/event=0x4,umask=0xff/", "cores' own");
	assert_refused("zen4", "MEM_LOAD_RETIRED.L1_MISS", "demand_fills");
	assert_refused("zen3", "ref_cycles", "no event");
	assert_refused("skylake", "0x1a0:0x01", "the most is 0xff");
	assert_refused("skylake", "demand_fills", "no event");
}

static void an_intel_code_gets_a_warning_that_names_what_to_use(void **state)
{
	for (size_t i = 0; i < pmc_zen_model_count; i++) {
		const char *model = pmc_zen_models[i].table;

		assert_warned(model, "0xd1:0x01", "Intel's code for loads that hit L1");
		assert_warned(model, "r08d1:u", "count demand_fills instead");
		assert_warned(model, "0x3c:0x00", "count cycles instead");
		assert_warned(model, "0xd1:0x00,0xc0:0x00,0x29:0x03", NULL);
	}
	assert_warned("zen4", "0x43:0x48", NULL);
	assert_warned("zen3", "0x43:0x80", "not listed");
	assert_warned("zen3", "ls_alloc_mab_count", "divided by 4");
	assert_warned("zen4", "ls_alloc_mab_count", NULL);
}

static void generic_names_are_linuxs_and_say_what_they_count(void **state)
{
	static const struct {
		const char *model, *name;
		uint64_t code;
	} cases[] = {
		{ "zen1", "cycles", 0x76 },
		{ "zen1", "instructions", 0xc0 },
		{ "zen1", "stalled-cycles-frontend", 0x0287 },
		{ "zen2", "stalled-cycles-frontend", 0xa9 },
		{ "zen2", "branches", 0xc2 },
		{ "zen2", "branch-misses", 0xc3 },
		{ "zen3", "cache-references", 0xff60 },
		{ "zen3", "cache-misses", 0x0964 },
		{ "zen4", "ref-cycles", 0x100000120 },
		{ "zen4", "L1-dcache-loads", 0x40 },
		{ "zen5", "L1-dcache-load-misses", 0xc860 },
		{ "zen5", "dTLB-load-misses", 0xf045 },
	};
	struct pmc_machine machine = machine_named("zen4");
	struct pmc_event_list list = events_of(&machine, "cache-misses,LLC-loads,L1-dcache-stores");

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++)
		assert_int_equal(code_of(cases[i].model, cases[i].name), cases[i].code);
	assert_true(mentions(&list.notes, "missed L2, not the last level"));
	assert_int_equal(list.events[0].on[0].role, PMC_ROLE_NONE);
	assert_false(list.events[1].on[0].present || list.events[2].on[0].present);
	pmc_events_free(&list);
}

/* Returns how many of the rows the vendor's table has. */
static size_t compare_with_table(const struct pmc_builtin *row, const struct pmc_core_type *type)
{
	size_t compared = 0;

	for (; (row = pmc_builtin_first(row, pmc_core_bit(type))); row++) {
		const struct pmc_vendor_event *listed;

		assert_int_equal(pmc_vendor_event_find(type, row->name, &listed, NULL), 0);
		if (listed ? listed->config != row->config :
			     !pmc_role_from_id(row->name) && pmc_core_bit(type) != ZEN1)
			fail_msg("%s on %s", row->name, type->table);
		compared += !!listed;
	}
	return compared;
}

static void built_in_events_are_the_vendors(void **state)
{
	for (size_t i = 0; i < pmc_zen_model_count; i++) {
		struct pmc_machine machine = machine_named(pmc_zen_models[i].table);

		assert_true(compare_with_table(pmc_amd_catalog, machine.types) >= 9);
		assert_int_equal(compare_with_table(pmc_amd_topdown, machine.types), i < 3 ? 0 : 9);
	}
}

static void the_sources_of_fills_are_apart_and_cover_all_that_are_listed(void **state)
{
	for (size_t i = 0; i < pmc_zen_model_count; i++) {
		const char *model = pmc_zen_models[i].table;
		struct pmc_machine machine = machine_named(model);
		uint64_t all = code_of(model, "demand_fills"), sources = 0x43;
		const struct pmc_vendor_event *events;
		size_t count;

		for (enum pmc_role role = PMC_ROLE_FROM_L2; role <= PMC_ROLE_FROM_ELSEWHERE;
		     role++) {
			assert_int_equal(code_of(model, pmc_role_id(role)) & sources, 0x43);
			sources |= code_of(model, pmc_role_id(role));
		}
		assert_int_equal(sources & ~all, 0);
		assert_int_equal(pmc_vendor_events(machine.types, &events, &count, NULL), 0);
		for (size_t k = 0; k < count; k++)
			if (PMC_WIDE_EVENT(events[k].config) == 0x43 && events[k].config != all)
				assert_int_equal(events[k].config & ~sources, 0);
	}
}

static void libpfm4s_names_have_the_vendors_codes(void **state)
{
	assert_int_equal(code_of("zen2", "amd64_fam17h_zen2::RETIRED_FUSED_INSTRUCTIONS"),
			 code_of("zen2", "ex_ret_fus_brnch_inst"));
	assert_int_equal(code_of("zen3", "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:LCL_L2"), 0x0143);
}

static struct pmc_plan plan_of(const char *text, struct pmc_plan_options options)
{
	struct pmc_machine machine = machine_named("zen4");
	struct pmc_event_list list = events_of(&machine, text);
	struct pmc_plan plan;

	assert_int_equal(pmc_plan_make(&plan, &machine, &list, &options, NULL), 0);
	pmc_events_free(&list);
	return plan;
}

static void flops_take_an_even_counter_and_the_next(void **state)
{
	struct pmc_plan plan =
		plan_of("cycles,0x03:0x01,instructions,0x03:0x02", (struct pmc_plan_options){});
	const unsigned int counters[] = { 4, 0, 5, 2 };

	assert_int_equal(plan.count, 1);
	for (size_t i = 0; i < PMC_COUNT_OF(counters); i++) {
		assert_int_equal(plan.passes[0].on[0][i].index, counters[i]);
		assert_int_equal(plan.passes[0].on[0][i].paired, i % 2);
	}
	pmc_plan_free(&plan);

	plan = plan_of("0x03:0x01,0x03:0x02,0x03:0x04,cycles", (struct pmc_plan_options){});
	assert_int_equal(plan.count, 2);
	pmc_plan_free(&plan);

	plan = plan_of("0x03:0x01", (struct pmc_plan_options){ .held_general = { 0x6 } });
	assert_int_equal(plan.passes[0].on[0][0].index, 4);
	pmc_plan_free(&plan);
}

static void a_guests_pair_leaves_its_host_another_counter(void **state)
{
	struct pmc_machine machine = machine_named("zen4");
	struct pmc_event_list list =
		events_of(&machine, "0x03:0x01,cycles,instructions,branches,branch-misses");
	struct pmc_plan plan;

	for (size_t passes = 1; passes <= 2; passes++) {
		machine.hypervisor = passes == 2;
		assert_int_equal(pmc_plan_make(&plan, &machine, &list, NULL, NULL), 0);
		assert_int_equal(plan.count, passes);
		pmc_plan_free(&plan);
	}
	pmc_events_free(&list);
}

/* The roles that share a pass with @role, over all passes. */
static uint32_t roles_beside(const struct pmc_plan *plan, const struct pmc_event_list *list,
			     enum pmc_role role)
{
	uint32_t all = 0;

	for (const struct pmc_plan_pass *pass = plan->passes; pass < plan->passes + plan->count;
	     pass++) {
		uint32_t roles = 0;

		for (size_t i = 0; i < pass->count; i++)
			roles |= 1U << list->events[pass->events[i]].on[0].role;
		all |= roles & 1U << role ? roles : 0;
	}
	return all;
}

static void the_cache_report_takes_one_pass_of_six_counters(void **state)
{
	static const char *const models[] = { "zen1", "zen2", "zen3", "zen4", "zen5", "zen6" };
	const uint32_t six = (1U << PMC_ROLE_FROM_ELSEWHERE) - (1U << PMC_ROLE_L1_ACCESSES);

	for (size_t i = 0; i < PMC_COUNT_OF(models); i++) {
		struct pmc_machine machine = machine_named(models[i]);
		struct pmc_plan_options fewer = { .held_general = { 0x8 } };
		struct pmc_event_list list = {};
		struct pmc_plan plan;

		assert_int_equal(pmc_plan_cache(&plan, &machine, &list, NULL, NULL), 0);
		assert_int_equal(plan.count, 1);
		assert_int_equal(roles_beside(&plan, &list, PMC_ROLE_L1_ACCESSES), six);
		pmc_plan_free(&plan);

		assert_int_equal(pmc_plan_cache(&plan, &machine, &list, &fewer, NULL), 0);
		assert_int_equal(plan.count, 2);
		assert_int_equal(roles_beside(&plan, &list, PMC_ROLE_DEMAND_FILLS),
				 six | 1U << PMC_ROLE_INSTRUCTIONS);
		assert_true(roles_beside(&plan, &list, PMC_ROLE_L1_ACCESSES) &
			    1U << PMC_ROLE_FROM_L3);
		pmc_plan_free(&plan);
		pmc_events_free(&list);
	}
}

static void instructions_that_are_asked_for_serve_every_pass(void **state)
{
	struct pmc_machine machine = machine_named("zen4");
	struct pmc_event_list list = events_of(&machine, "instructions");
	struct pmc_plan plan;

	assert_int_equal(pmc_plan_cache(&plan, &machine, &list, NULL, NULL), 0);
	assert_int_equal(list.count, 7);
	assert_int_equal(plan.count, 2);
	assert_int_equal(plan.passes[0].events[0], 0);
	assert_int_equal(plan.passes[1].events[0], 0);
	pmc_plan_free(&plan);
	pmc_events_free(&list);
}

static uint32_t features, perfmon;

static struct pmc_cpuid answer(uint32_t leaf, uint32_t subleaf)
{
	if (leaf == 0x80000022)
		return (struct pmc_cpuid){ !!perfmon, perfmon };
	return (struct pmc_cpuid){ leaf == 0x80000000 ? 0x80000022 : features, .ecx = 1U << 23 };
}

static struct pmc_machine machine_of(unsigned int family, unsigned int model)
{
	struct pmc_machine machine = { "AuthenticAMD", .family = family, .model = model,
				       .type_count = 1 };

	pmc_cpuid_core_type(machine.types, &machine, answer);
	return machine;
}

static void cpuid_decides_on_counters_and_prefetchers(void **state)
{
	assert_int_equal(machine_of(0x19, 0x21).types[0].prefetch_mask, 0);
	features = 1U << 13;
	assert_int_equal(machine_of(0x19, 0x01).types[0].prefetch_mask, 0x2f);
	perfmon = 4;
	assert_int_equal(machine_of(0x19, 0x11).types[0].general, 0xf);
	perfmon = 12;
	assert_int_equal(machine_of(0x19, 0x11).types[0].general, 0x3f);
}

static void a_later_zen_has_the_usual_events_and_whatever_a_table_adds(void **state)
{
	struct pmc_machine listed = machine_of(0x1a, 0x50), unlisted = machine_of(0x1b, 0);
	struct pmc_event_list list = events_of(&listed, "demand_fills");

	assert_int_equal(list.events[0].on[0].config, 0xdf43);
	pmc_events_free(&list);
	assert_int_equal(pmc_machine_check(&unlisted, NULL), 0);
	list = events_of(&unlisted, "cycles,0xd1:0x01");
	assert_int_equal(list.events[0].on[0].config, 0x76);
	assert_true(mentions(&list.warnings, "Intel's code"));
	assert_int_equal(pmc_events_parse(&list, &unlisted, "demand_fills", NULL), -EINVAL);
	pmc_events_free(&list);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_takes_12_bits),
		cmocka_unit_test(bits_of_the_other_vendor_are_refused),
		cmocka_unit_test(an_intel_code_gets_a_warning_that_names_what_to_use),
		cmocka_unit_test(generic_names_are_linuxs_and_say_what_they_count),
		cmocka_unit_test(built_in_events_are_the_vendors),
		cmocka_unit_test(the_sources_of_fills_are_apart_and_cover_all_that_are_listed),
		cmocka_unit_test(libpfm4s_names_have_the_vendors_codes),
		cmocka_unit_test(flops_take_an_even_counter_and_the_next),
		cmocka_unit_test(a_guests_pair_leaves_its_host_another_counter),
		cmocka_unit_test(the_cache_report_takes_one_pass_of_six_counters),
		cmocka_unit_test(instructions_that_are_asked_for_serve_every_pass),
		cmocka_unit_test(cpuid_decides_on_counters_and_prefetchers),
		cmocka_unit_test(a_later_zen_has_the_usual_events_and_whatever_a_table_adds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
