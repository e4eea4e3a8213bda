// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Placement, passes, the plan of the cache report, and errata. */
#include "lib/events.h"
#include "report/machine.h"

#include "lib/intel/model.h"

#define SIX_LOADS "l1_hit,l1_miss,l2_hit,l2_miss,l3_hit,l3_miss"

static struct pmc_machine machine;
static struct pmc_event_list list;
static struct pmc_plan plan;
static struct pmc_error error;

static int tidy(void **state)
{
	pmc_plan_free(&plan);
	pmc_events_free(&list);
	return 0;
}

/* With no @text, the plan of the cache report. */
static int plan_with(const char *text, struct pmc_plan_options options)
{
	tidy(NULL);
	if (!text)
		return pmc_plan_cache(&plan, &machine, &list, &options, &error);
	list = events_of(&machine, text);
	return pmc_plan_make(&plan, &machine, &list, &options, &error);
}

#define try_plan(text, ...) plan_with(text, (struct pmc_plan_options){ __VA_ARGS__ })
#define make_plan(text, ...) assert_int_equal(try_plan(text, __VA_ARGS__), 0)
#define SLOT(event) (plan.passes[0].on[0][event])

/* The texts of each pass, with '|' between passes. */
static void assert_passes(const char *expected)
{
	char text[1024] = "";

	for (size_t i = 0; i < plan.count; i++)
		for (size_t j = 0; j < plan.passes[i].count; j++)
			pmc_text_append(text, sizeof(text), "%s%s",
					j ? " " :
					i ? "|" :
					    "",
					list.events[plan.passes[i].events[j]].text);
	assert_string_equal(text, expected);
}

static void test_selectors(void **state)
{
	machine = machine_named("haswell");
	make_plan("0xd1:0x01,cycles:u,0xd1:0x08:k");
	assert_int_equal(SLOT(0).selector, 0x301d1);
	assert_int_equal(SLOT(0).index, 0);
	assert_true(SLOT(1).fixed);
	assert_int_equal(SLOT(1).index, 1);
	assert_int_equal(SLOT(1).selector, 0x10000);
	assert_int_equal(SLOT(2).selector, 0x208d1);
	assert_int_equal(SLOT(2).index, 1);
}

static void test_confined_event_typed_last(void **state)
{
	machine = machine_named("haswell");
	make_plan("l1_hit,l1_miss,l2_hit,l1d_pend_miss.pending", .single_pass = true);
	assert_int_equal(SLOT(3).index, 2);
	make_plan("l1d_pend_miss.pending,0x48:0x01:c=1");
	assert_int_equal(plan.count, 2);
}

static void test_broadwell_user_events(void **state)
{
	machine = machine_named("broadwell");
	machine.types[0].general = 0xff;
	make_plan("l1_fills,l2_all_rfo,llc_misses,llc_references,branches:u");
	assert_int_equal(plan.count, 1);
	assert_in_range(SLOT(4).index, 0, 3);
	assert_int_equal(SLOT(4).selector, 0x100c4);
	assert_true(mentions(&plan.notes, "counters 4 to 7"));
}

static void test_tsx_counter_is_avoided(void **state)
{
	machine = machine_named("skylakex");
	machine.types[0].general = 0x7;
	machine.types[0].avoided = 0x8;
	machine.types[0].avoided_why = "TSX";
	make_plan("l1_hit,l1_miss,l2_hit,l2_miss");
	assert_passes("l1_hit l1_miss l2_hit|l2_miss");
	assert_true(mentions(&plan.notes, "TSX"));
	assert_int_equal(try_plan("{l1_hit,l1_miss,l2_hit,l2_miss}"), -E2BIG);
	assert_explains(&error, "TSX");
	make_plan(NULL);
	assert_passes(
		"instructions l1_hit l1_miss fb_hit|instructions l1_miss l2_hit l2_miss|instructions all_loads l1_fills all_stores|instructions l2_miss l3_hit l3_miss");
}

static void test_held_counters(void **state)
{
	machine = machine_named("sapphirerapids");
	make_plan("l1_hit,l1_miss,l2_hit,l2_miss", .held_general = { 0x1 });
	assert_int_equal(plan.count, 2);
	assert_int_equal(try_plan("{l1_hit,l1_miss,l2_hit,l2_miss}", .held_general = { 0x1 }),
			 -EBUSY);
	assert_explains(&error, "general counters 1,2,3,4,5,6,7");

	make_plan("instructions,cycles,ref-cycles", .held_fixed = { 0x6 });
	assert_true(SLOT(0).fixed && !SLOT(1).fixed && !SLOT(2).fixed);
	assert_int_equal(SLOT(1).selector, 0x3003c);
	assert_int_equal(SLOT(2).selector, 0x3013c);
	/* Haswell's general event for reference cycles ticks at another rate. */
	machine = machine_named("haswell");
	assert_int_equal(try_plan("ref-cycles", .held_fixed = { 0x6 }), -EBUSY);
}

/* KVM offers no fourth fixed counter. Intel lists a4:01 as TOPDOWN.SLOTS_P from Ice Lake on. */
static void test_slots_without_their_fixed_counter(void **state)
{
	static const char *const cpus[] = { "icelakex", "sapphirerapids", "lunarlake_lioncove" };

	for (size_t i = 0; i < PMC_COUNT_OF(cpus); i++) {
		machine = machine_named(cpus[i]);
		make_plan("slots");
		assert_true(SLOT(0).fixed);
		assert_int_equal(SLOT(0).index, 3);
		assert_int_equal(list.events[0].on[0].config, 0x0400);
		make_plan("slots", .held_fixed = { 0x8 });
		assert_int_equal(SLOT(0).selector, 0x301a4);
		machine.types[0].fixed = 0x7;
		make_plan("slots:u");
		assert_false(SLOT(0).fixed);
		assert_int_equal(SLOT(0).selector, 0x101a4);
	}
}

static void test_slow_events(void **state)
{
	machine = machine_named("skylake");
	make_plan("l1_hit,0xd1:0x08,0x48:0x01:c=1,cycles,instructions");
	assert_true(plan.passes[0].slow_events);
	make_plan("{l1_hit,0x48:0x01},{l2_hit,l2_miss,l3_hit}");
	assert_false(plan.passes[0].slow_events);
	assert_true(plan.passes[1].slow_events);
	machine = machine_named("meteorlake");
	make_plan("slots,l3_miss");
	assert_true(plan.passes[0].slow_events);
	/* Only on the P-cores is this code known. */
	make_plan("0x51:0x01");
	assert_false(plan.passes[0].slow_events);
}

static void test_offcore_slots(void **state)
{
	static const struct {
		const char *cpu;
		uint64_t first, second;
	} cases[] = {
		{ "haswell", 0x01b7, 0x01bb },
		{ "sapphirerapids", 0x012a, 0x012b },
		{ "meteorlake_crestmont", 0x01b7, 0x02b7 },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		machine = machine_named(cases[i].cpu);
		make_plan("read_l3_hit:u,rfo_l3_miss,read_l3_hit:k,read_l3_miss");
		assert_passes("read_l3_hit:u rfo_l3_miss read_l3_hit:k|read_l3_miss");
		assert_int_equal(SLOT(0).selector, 0x10000 | cases[i].first);
		assert_int_equal(SLOT(1).selector, 0x30000 | cases[i].second);
		assert_int_equal(SLOT(1).offcore_slot, 1);
		assert_int_equal(SLOT(2).selector, 0x20000 | cases[i].first);
		assert_int_equal(SLOT(2).offcore, 0x3f803c0001);
	}
	machine = machine_named("haswell");
	make_plan("0xbb:0x01:offcore_rsp=0x10001,0xbb:0x01:offcore_rsp=0x10002");
	assert_int_equal(SLOT(0).offcore_slot, 1);
	assert_int_equal(SLOT(1).selector, 0x301b7);
	machine = machine_named("nehalemep");
	make_plan("read_l3_hit,read_l3_miss");
	assert_int_equal(plan.count, 2);
	assert_int_equal(SLOT(0).index, 2);
}

static void test_passes(void **state)
{
	machine = machine_named("haswell");
	make_plan("l1_fills,{l1_hit,l1_miss},{l2_hit,l2_miss},instructions",
		  .instructions_everywhere = true);
	assert_passes("l1_fills l1_hit l1_miss instructions|l2_hit l2_miss instructions");
	make_plan(SIX_LOADS ",cycles", .per_pass = 2);
	assert_passes("l1_hit l1_miss cycles|l2_hit l2_miss|l3_hit l3_miss");
	assert_int_equal(try_plan("{l1_hit,l1_miss}", .per_pass = 1), -E2BIG);
	assert_explains(&error, "--per-pass 1");
	assert_int_equal(try_plan("{" SIX_LOADS "," SIX_LOADS "," SIX_LOADS "}"), -E2BIG);
	assert_int_equal(try_plan("{l1_hit,l1_miss},l2_hit,l2_miss,l3_hit", .single_pass = true),
			 -E2BIG);
	assert_explains(&error, "need 2 passes");
	assert_string_equal(error.fix, "");
}

static void test_hybrid_passes(void **state)
{
	char *text;
	size_t size;
	FILE *out;

	machine = machine_named("meteorlake");
	make_plan(SIX_LOADS);
	assert_passes("l1_hit l1_miss l2_hit l2_miss|l3_hit l3_miss");
	assert_int_equal(plan.passes[0].on[0][1].selector, 0x308d1);
	assert_int_equal(plan.passes[0].on[1][1].selector, 0x340d1);
	assert_true(plan.passes[1].on[0][1].used && !plan.passes[1].on[1][1].used);
	out = open_memstream(&text, &size);
	pmc_write_plan(out, &plan, &machine, &list, PMC_FORMAT_TABLE);
	fclose(out);
	assert_non_null(strstr(text, "pass 2 of 2, atom"));
	assert_non_null(strstr(text, "0x4340d1"));
	free(text);
}

static void test_cache_plans(void **state)
{
	machine = machine_named("haswell");
	make_plan(NULL);
	assert_passes(
		"instructions l1_hit l1_miss fb_hit all_loads|instructions l1_miss l2_hit l2_miss l1_fills|instructions l2_miss l3_hit l3_miss all_stores");
	make_plan(NULL, .per_pass = 2, .rings = "u");
	assert_passes(
		"instructions:u l1_hit:u l1_miss:u|instructions:u l2_hit:u l2_miss:u|instructions:u l3_hit:u l3_miss:u");
	make_plan(NULL, .per_pass = 2, .held_fixed = { 0x1 });
	assert_passes("instructions|l1_hit l1_miss|l2_hit l2_miss|l3_hit l3_miss");
	make_plan(NULL, .stores = true);
	assert_int_equal(list.count, 19);
	assert_int_equal(plan.count, 5);
	machine.hypervisor = true;
	make_plan(NULL, .stores = true);
	assert_int_equal(list.count, 15);
	assert_true(mentions(&list.notes, "offcore"));
	assert_int_equal(try_plan(NULL, .held_general = { 0xf }), -EBUSY);
	pmc_model_apply(&machine.types[0], NULL);
	assert_int_equal(try_plan(NULL), -ENOENT);
}

/* What happens when a session finds counters held. */
static void test_cache_plan_made_again(void **state)
{
	struct pmc_plan_options options = { .held_general = { 0x8 }, .held_fixed = { 0x6 } };
	size_t events, passes;

	machine = machine_named("haswell");
	assert_int_equal(plan_with(NULL, options), 0);
	events = list.count;
	passes = plan.count;
	make_plan("{cycles,branches}");
	for (int i = 0; i < 3; i++) {
		pmc_plan_free(&plan);
		assert_int_equal(pmc_plan_cache(&plan, &machine, &list, i ? &options : NULL, NULL),
				 0);
		assert_int_equal(list.count, 2 + events);
	}
	assert_string_equal(list.events[1].text, "branches");
	assert_in_range(plan.count, passes, passes + 1);
}

static void assert_held_counters_are_left(const struct pmc_plan_options *options)
{
	for (const struct pmc_plan_pass *pass = plan.passes; pass < plan.passes + plan.count;
	     pass++) {
		for (size_t i = 0; i < pass->count; i++) {
			const struct pmc_placement *at = &pass->on[0][i];
			uint32_t left =
				at->fixed ? machine.types[0].fixed & ~options->held_fixed[0] :
					    machine.types[0].general & ~options->held_general[0];

			assert_true(at->used && left >> at->index & 1);
		}
	}
}

static void test_instructions_and_cycles_without_fixed_counters(void **state)
{
	for (size_t i = 0; i < pmc_model_count; i++) {
		machine = machine_named(pmc_models[i].table);
		for (uint32_t held = 1; held <= 3; held++) {
			struct pmc_plan_options options = { .held_fixed = { held } };

			assert_int_equal(plan_with("{instructions,cycles}", options), 0);
			assert_int_equal(SLOT(0).selector, held & 1 ? 0x300c0 : 0x30000);
			assert_int_equal(SLOT(1).selector, held & 2 ? 0x3003c : 0x30000);
			assert_held_counters_are_left(&options);
			options.held_general[0] = 0x1;
			assert_int_equal(
				plan_with("instructions,cycles,branches,llc_misses", options), 0);
			assert_held_counters_are_left(&options);
		}
	}
}

static bool share_a_pass(const char *first, const char *second)
{
	for (size_t i = 0; i < plan.count; i++) {
		int found = 0;

		for (size_t j = 0; j < plan.passes[i].count; j++) {
			const char *text = list.events[plan.passes[i].events[j]].text;

			found += !strcmp(text, first) || !strcmp(text, second);
		}
		if (found == 2)
			return true;
	}
	return false;
}

static void test_instructions_do_not_part_hits_from_misses(void **state)
{
	machine = machine_named("skylake");
	make_plan(NULL, .held_general = { 0xc }, .held_fixed = { 0x3 });
	assert_true(share_a_pass("l1_hit", "l1_miss"));
	assert_true(share_a_pass("l2_hit", "l2_miss"));
	assert_true(share_a_pass("l3_hit", "l3_miss"));
	machine = machine_named("silvermont");
	make_plan(NULL, .held_fixed = { 0x1 });
	assert_true(share_a_pass("l2_hit", "l2_miss"));
}

static void test_dead_counters_cannot_be_forced(void **state)
{
	static const char *const events[] = { "ref-cycles", NULL };

	machine = machine_named("haswell");
	for (size_t i = 0; i < PMC_COUNT_OF(events); i++) {
		struct pmc_plan_options options = { .held_general = { 0xf },
						    .held_fixed = { 0x4 } };

		assert_int_equal(plan_with(events[i], options), -EBUSY);
		assert_explains(&error, "--force");
		options.held_are_dead = true;
		assert_int_equal(plan_with(events[i], options), -EBUSY);
		assert_null(strstr(error.fix, "--force"));
		assert_null(strstr(error.cause, "firmware"));
	}
}

static void assert_all_are_counted(void)
{
	bool counted[PMC_ROLE_COUNT] = {};

	for (size_t i = 0; i < plan.count; i++)
		for (size_t j = 0; j < plan.passes[i].count; j++)
			counted[plan.passes[i].events[j]] = true;
	for (size_t i = 0; i < list.count; i++)
		assert_true(counted[i]);
}

static void test_cache_plan_of_every_core(void **state)
{
	for (size_t i = 0; i < pmc_model_count; i++) {
		machine = machine_named(pmc_models[i].table);
		/* Intel has published no load events for this one. */
		if (pmc_models[i].core == NVL_E)
			continue;
		for (unsigned int limit = 0; limit <= 4; limit++) {
			make_plan(NULL, .stores = true, .per_pass = limit);
			assert_all_are_counted();
			for (size_t pass = 0; pass < plan.count; pass++)
				assert_int_equal(plan.passes[pass].events[0], 0);
			assert_false(mentions(&plan.notes, "cut short"));
			make_plan(NULL, .per_pass = limit, .held_general = { 0x1 },
				  .held_fixed = { 0x1 });
			assert_all_are_counted();
		}
	}
}

static void test_errata(void **state)
{
	static const struct {
		const char *cpu, *events, *words;
		bool smt, leak;
	} cases[] = {
		{ "sandybridge", "l1_hit", "BJ122", true, true },
		{ "ivytown", "all_loads", "BV98", true, true },
		{ "haswell", "0xd1:0x01,0xd1:0x08", "HSD29", true, true },
		{ "haswellx", "0xd3:0x04", "turn SMT off", true, true },
		{ "haswell", "0xd1:0x01,0xd1:0x08,instructions", NULL, false },
		{ "haswell", "l1_fills,cycles", NULL, true },
		{ "skylake", SIX_LOADS ",instructions", NULL, true },
		{ "jaketown", "l3_miss", "undercount", false },
		{ "sandybridge", "l3_miss", NULL, false },
		{ "haswell", "0xd1:0x24", "HSD25", false },
		{ "broadwell", "l3_hit", "BDM100", true },
		{ "skylake", "cache-misses", "SKL057", true },
		{ "nehalemep", "l1_hit", "AAK100", true },
		{ "meteorlake", "branches", "MTL012", true },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		machine = machine_named(cases[i].cpu);
		machine.smt = cases[i].smt;
		make_plan(cases[i].events);
		if (mentions(&plan.warnings, cases[i].words ?: "") != !!cases[i].words)
			fail_msg("wrong warnings for %s on %s", cases[i].events, cases[i].cpu);
		assert_int_equal(plan.smt_leak, cases[i].leak);
	}
}

static void test_errata_in_the_background(void **state)
{
	static const struct {
		const char *cpu, *events, *id;
		bool warned;
		struct pmc_plan_options options;
	} cases[] = {
		/* Linux answers these with a least sampling period. */
		{ "haswell", "0xc0:0x00", "HSD11" },
		{ "haswell", "0xc0:0x00", "HSD140", true },
		{ "broadwell", "0xc0:0x01", "BDM55" },
		{ "haswell", NULL, "HSD25", true },
		{ "haswell", NULL, "HSD74" },
		{ "haswell", NULL, "HSD76" },
		{ "haswell", "l2_hit,l2_miss", "HSD76", true },
		{ "haswell", "l2_hit,l2_miss,l1_miss:u", "HSD76", true },
		{ "haswell", "0xd0:0x21,l2_miss,l1_miss", "HSD76", true },
		{ "broadwell", NULL, "BDM35" },
		{ "broadwell", NULL, "BDM100", true },
		{ "meteorlake", "branches", "MTL012", false, { .idle = { false, true } } },
		{ "meteorlake", "branches", "MTL012", true, { .idle = { true, false } } },
		/* An event has the errata of the counter that it is given. */
		{ "broadwell", "instructions", "BDM61", true, { .held_fixed = { 0x1 } } },
		{ "nehalemep", "cycles", "AAK100", true, { .held_fixed = { 0x2 } } },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		machine = machine_named(cases[i].cpu);
		assert_int_equal(plan_with(cases[i].events, cases[i].options), 0);
		if (mentions(&plan.warnings, cases[i].id) != cases[i].warned ||
		    mentions(&plan.background, cases[i].id) == cases[i].warned)
			fail_msg("%s is misplaced in case %zu", cases[i].id, i);
	}
}

/* Five events that any of Broadwell's eight counters can count, if kernel mode counts too. */
static void test_broadwell_rings_however_they_are_given(void **state)
{
	static const struct {
		const char *text;
		bool all_user; /* the option takes kernel mode from events that are already parsed */
	} cases[] = {
		{ "l1_fills:u,l2_all_rfo:u,llc_misses:u,llc_references:u,branches:u" },
		{ "{l1_fills,l2_all_rfo,llc_misses}:u,{llc_references,branches}:u" },
		{ "r410151,r41e224,r41412e,r414f2e,r4100c4" },
		{ "l1_fills,l2_all_rfo,llc_misses,llc_references,branches", true },
	};

	machine = machine_named("broadwell");
	machine.types[0].general = 0xff;
	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		tidy(NULL);
		list = events_of(&machine, cases[i].text);
		for (size_t j = 0; cases[i].all_user && j < list.count; j++)
			list.events[j].kernel = false;
		assert_int_equal(pmc_plan_make(&plan, &machine, &list, NULL, &error), 0);
		if (plan.count != 2)
			fail_msg("%s takes %zu passes", cases[i].text, plan.count);
		for (const struct pmc_plan_pass *pass = plan.passes; pass < plan.passes + 2; pass++)
			for (size_t j = 0; j < pass->count; j++) {
				assert_in_range(pass->on[0][j].index, 0, 3);
				assert_int_equal(pass->on[0][j].selector & 0x30000, 0x10000);
			}
	}
}

/* Intel's tables allow only counter 2 from Sandy Bridge to Broadwell. */
static void test_confined_event_in_any_position(void **state)
{
	static const char *const cpus[] = { "sandybridge", "ivybridge", "haswell", "broadwell" };
	static const char *const orders[] = {
		"l1d_pend_miss.pending,l1_hit,l2_hit,l1_fills",
		"l1_hit,l1d_pend_miss.pending,l2_hit,l1_fills",
		"l1_hit,l2_hit,0x48:0x01,l1_fills",
		"l1_hit,l2_hit,l1_fills,0x48:0x01",
	};

	for (size_t cpu = 0; cpu < PMC_COUNT_OF(cpus); cpu++) {
		machine = machine_named(cpus[cpu]);
		for (size_t i = 0; i < PMC_COUNT_OF(orders); i++) {
			make_plan(orders[i], .single_pass = true);
			assert_int_equal(SLOT(i).selector, 0x30148);
			assert_int_equal(SLOT(i).index, 2);
		}
	}
}

static void test_sandy_bridge_ep_is_not_cleared_by_identities(void **state)
{
	static const char *const events[] = { "l3_hit", "l3_miss", "0xd2:0x02", NULL };

	machine = machine_named("jaketown");
	machine.smt = false;
	for (size_t i = 0; i < PMC_COUNT_OF(events); i++) {
		make_plan(events[i]);
		assert_true(mentions(&plan.warnings, "BT241"));
		assert_true(mentions(&plan.warnings, "even while identities hold"));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_selectors),
		cmocka_unit_test(test_confined_event_typed_last),
		cmocka_unit_test(test_broadwell_user_events),
		cmocka_unit_test(test_tsx_counter_is_avoided),
		cmocka_unit_test(test_held_counters),
		cmocka_unit_test(test_slots_without_their_fixed_counter),
		cmocka_unit_test(test_slow_events),
		cmocka_unit_test(test_offcore_slots),
		cmocka_unit_test(test_passes),
		cmocka_unit_test(test_hybrid_passes),
		cmocka_unit_test(test_cache_plans),
		cmocka_unit_test(test_cache_plan_of_every_core),
		cmocka_unit_test(test_cache_plan_made_again),
		cmocka_unit_test(test_instructions_and_cycles_without_fixed_counters),
		cmocka_unit_test(test_instructions_do_not_part_hits_from_misses),
		cmocka_unit_test(test_dead_counters_cannot_be_forced),
		cmocka_unit_test(test_errata),
		cmocka_unit_test(test_errata_in_the_background),
		cmocka_unit_test(test_broadwell_rings_however_they_are_given),
		cmocka_unit_test(test_confined_event_in_any_position),
		cmocka_unit_test(test_sandy_bridge_ep_is_not_cleared_by_identities),
	};

	return cmocka_run_group_tests(tests, NULL, tidy);
}
