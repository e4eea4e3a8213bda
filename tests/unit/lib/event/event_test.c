// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From the text of an event to its encoding. Expected codes are those of Intel's tables. */
#include "lib/events.h"

#include <unistd.h>

#include "lib/intel/model.h"

#define L1_MISS "MEM_LOAD_UOPS_RETIRED.L1_MISS"

static void test_accepted(void **state)
{
	static const struct {
		const char *cpu, *text;
		uint64_t config;
		const char *rings, *name;
		uint64_t offcore;
	} cases[] = {
		{ "haswell", "0xD1:0x8", 0x08d1, "uk", L1_MISS },
		{ "haswell", "0x00d1:0x0008:u", 0x08d1, "u", L1_MISS },
		{ "haswell", "d1:40:k", 0x40d1, "k" },
		{ "haswell", "24:e2", 0xe224, "uk", "L2_RQSTS.ALL_RFO" },
		{ "haswell", "3:2", 0x0203, "uk", "LD_BLOCKS.STORE_FORWARD" },
		{ "haswell", "51H_01H", 0x0151, "uk" },
		{ "haswell", "51.01", 0x0151, "uk" },
		{ "haswell", "0E.01.CMSK=1.INV", 0x0180010e, "uk" },
		{ "haswell", "r8d1:ku", 0x08d1, "uk" },
		{ "haswell", "r5108d1", 0x08d1, "u", L1_MISS },
		{ "haswell", "cpu/config=0x4208d1/", 0x08d1, "k" },
		{ "haswell", "cpu/r08d1/u", 0x08d1, "u" },
		{ "haswell", "cpu/event=209,umask=16/", 0x10d1, "uk" },
		{ "haswell", "event=0xd1, umask=0x08:u", 0x08d1, "u" },
		{ "haswell", "event=0xd1,umask=8,cmask=2,inv,edge", 0x028408d1, "uk",
		  L1_MISS ":cmask=2:inv=1:edge=1" },
		{ "haswell", "cpu/l1_miss,cmask=2/k", 0x020008d1, "k", L1_MISS ":cmask=2" },
		{ "haswell", "l1_miss/edge,cmask=1/", 0x010408d1, "uk" },
		{ "haswell", "hsw::L1D_PEND_MISS:PENDING:c=3:k=0", 0x03000148, "u" },
		{ "haswell", "dtlb_load_misses_walk_completed", 0x0e08, "uk" },
		{ "haswell", "cpu/event=0x3c,in_tx=1/", 0x10000003c, "uk" },
		{ "haswell", "instructions:u", 0x00c0, "u", "INST_RETIRED.ANY" },
		{ "haswell", "ref-cycles", 0x0300, "uk" },
		{ "haswell", "branch-misses", 0x00c5, "uk", "BR_MISP_RETIRED.ALL_BRANCHES" },
		{ "nehalemep", "l1_hit", 0x01cb, "uk" },
		{ "sandybridge", "MEM_LOAD_RETIRED.L3_MISS", 0x02d4, "uk" },
		{ "icelake", "topdown.backend_bound_slots", 0x02a4, "uk" },
		{ "lunarlake_lioncove", "0xd1:0x01", 0x01d1, "uk", "MEM_LOAD_RETIRED.L1_HIT_L0" },
		{ "lunarlake_lioncove", "cpu_core/event=0xd1,umask=0x101/", 0x100000001d1, "uk" },
		{ "grandridge", "fb_hit", 0x20d1, "uk" },

		{ "haswell", "rfo_l3_miss", 0x01b7, "uk", NULL, 0x3fffc00002 },
		{ "haswell", "0xbb:0x01:offcore_rsp=0x10001", 0x01bb, "uk", NULL, 0x10001 },
		{ "haswell", "B7.01.MSR_RSP0=0x10002", 0x01b7, "uk", NULL, 0x10002 },
		{ "haswell", "OFFCORE_RESPONSE_1:DMND_RFO:ANY_RESPONSE", 0x01bb, "uk", NULL,
		  0x10002 },
		{ "skylake", "LLC-load-misses", 0x01b7, "uk", NULL, 0x3ffc020001 },
		{ "sapphirerapids", "ocr.demand_rfo.l3_miss", 0x012a, "uk", NULL, 0x3f3fc00002 },
		{ "sapphirerapids", "ocr.demand_data_rd.l3_hit.snoop_hitm", 0x012a, "uk", NULL,
		  0x10003c0001 },
		{ "sapphirerapids", "cpu/offcore_rsp=0x3f803c0001/u", 0x012a, "u",
		  "OCR.DEMAND_DATA_RD.L3_HIT", 0x3f803c0001 },
		{ "sierraforest", "event=0xb7,umask=2,config1=0x10001", 0x02b7, "uk", NULL,
		  0x10001 },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = machine_named(cases[i].cpu);
		struct pmc_event_list list = events_of(&machine, cases[i].text);
		const struct pmc_event *event = list.events;

		assert_int_equal(list.count, 1);
		assert_string_equal(event->text, cases[i].text);
		if (event->on[0].config != cases[i].config ||
		    event->on[0].offcore != cases[i].offcore ||
		    event->user != !!strchr(cases[i].rings, 'u') ||
		    event->kernel != !!strchr(cases[i].rings, 'k') || list.warnings.count)
			fail_msg("%s is %#jx", cases[i].text, (uintmax_t)event->on[0].config);
		if (cases[i].name)
			assert_string_equal(event->on[0].name, cases[i].name);
		pmc_events_free(&list);
	}
}

static void test_refused(void **state)
{
	static const struct {
		const char *cpu, *text, *words;
	} cases[] = {
		{ "haswell", "24:41", "as hex it is 0x24:0x41, as decimal 0x18:0x29" },
		{ "haswell", "0xd1:10", "as decimal 0xd1:0x0a" },
		{ "haswell", "event=0xd1,umask=010", "0x10 or 0xa" },
		{ "haswell", "0x412e", "0x41:0x2e" },
		{ "haswell", "0x412e", "0x2e:0x41" },
		{ "haswell", "0xd1", "no umask" },
		{ "haswell", "0x1d1:0x01", "too wide" },
		{ "haswell", "0xd1:0x101", "too wide" },
		{ "lunarlake", "0xd1:0x10001", "too wide" },
		{ "haswell", "0xd1:0x100000000000000001", "too wide" },
		{ "haswell", "r100000000000001d1", "too wide" },
		{ "haswell", "l1_hit:cmask=256", "too wide" },
		{ "haswell", "L1D:0x101", "no such event" },
		{ "haswell", "r4000001d1", "bits 0x400000000 " },
		{ "haswell", "r801d1", "bits 0x80000" },
		{ "haswell", "cpu/event=0x3c,any=1/", "AnyThread" },
		{ "haswell", "uops_retired.core_stall_cycles", "AnyThread" },
		{ "ivybridge", "cpu/event=0x3c,in_tx=1/", "TSX" },
		{ "haswell", "l1_hit:h", "modifier 'h'" },
		{ "haswell", "l1_hit:uD", "modifier 'uD'" },
		{ "haswell", "0xd1:0x01:0x02", "modifier '0x02'" },
		{ "haswell", "cpu/event=0xd1,mask=1/", "unknown term" },
		{ "haswell", "cpu/event=0xd1,event=0xd0/", "two different values" },
		{ "haswell", "cpu/l1_hit,umask=8/", "both a name and a code" },
		{ "haswell", "0x48:0x01,cmask=1", "no event code" },
		{ "haswell", "l1d_pend_miss.pending_cycles:c=2", "cmask of its own" },
		{ "haswell", "r5101d1:k", "both on and off" },
		{ "haswell", "l1_hit:u=0:k=0", "neither" },
		{ "haswell", "ref-cycles:cmask=1", "fixed counter" },
		{ "haswell", "0x00:0x09", "no counter" },
		{ "haswell", "skl::L1D:REPLACEMENT", "not libpfm4's name" },
		{ "haswell", "cpu_atom/l1_hit/", "no cores of type atom" },
		{ "haswell", "uncore_imc/event=4/", "cores' own" },
		{ "haswell", "task-clock", "software" },
		{ "haswell", "l1_mis", "did you mean l1_miss?" },
		{ "haswell", "mem_load_retired.l2_mis", "MEM_LOAD_UOPS_RETIRED.L2_MISS?" },
		{ "haswell", "icache.mises", "did you mean ICACHE.MISSES?" },
		{ "haswell", "MEM_UOPS_RETIRED", "no such event" },
		{ "haswell", "L2_RQSTS:RFO_HIT:RFO_MISS", "no such event" },
		{ "skylake", "mem_store_retired.l3_miss", "demand RFO" },
		{ "jaketown", "l2_miss", "jaketown has no event" },
		{ "haswell", "slots", "no event for this generic name" },
		{ "haswell", "dTLB-load-mises", "did you mean dTLB-load-misses?" },
		{ "haswell", "dtlb_stores", "no such event" },

		{ "haswell", "0xbb:0x01", "without a filter" },
		{ "haswell", "OFFCORE_RESPONSE_0", "without a filter" },
		{ "sapphirerapids", "r012b", "without a filter" },
		{ "haswell", "offcore_rsp=0", "no type of request" },
		{ "haswell", "offcore_rsp=0x1", "no response" },
		{ "haswell", "offcore_rsp=0x3f803c0000", "no type of request" },
		{ "haswell", "offcore_rsp=0x3c0001", "no snoop" },
		{ "haswell", "offcore_rsp=0x3f80000001", "no supplier" },
		{ "haswell", "offcore_rsp=0x3f803c001", "lost digit" },
		{ "haswell", "read_l3_hit:offcore_rsp=0x10001", "filter of its own" },
		{ "haswell", "l1_hit:offcore_rsp=0x10001", "belongs to event 0xb7" },
		{ "sapphirerapids", "0xb7:0x01:offcore_rsp=0x10001", "belongs to event 0x2a" },
		{ "nehalemep", "OFFCORE_RESPONSE_1:offcore_rsp=0x701", "no such offcore" },
		{ "skylake", "0xc6:0x01", "0x3f7" },
		{ "skylake", "cpu/event=0xc6,umask=1,frontend=0x20/", "reserved bits" },
		{ "skylake", "l1_hit:frontend=0x11", "has no front-end filter" },
		{ "haswell", "0xc6:0x01:frontend=0x11", "has no front-end filter" },
		{ "sapphirerapids", "0xc2:0x04", "0x3f7" },
		{ "haswell", "mem_trans_retired.load_latency", "0x3f6" },
		{ "meteorlake", "0xd0:0x05", "0x3f6" },

		{ "haswell", "", "is empty" },
		{ "haswell", "l1_hit,", "empty event" },
		{ "haswell", "l1_hit,,l1_miss", "empty event" },
		{ "haswell", "l1_hit:", "empty" },
		{ "haswell", "{l1_hit,l1_miss", "closing brace" },
		{ "haswell", "{l1_hit,{l1_miss}}", "brace" },
		{ "haswell", "l1_hit}", "brace" },
		{ "haswell", "{}", "empty group" },
		{ "haswell", "{l1_hit}u", "brace" },
		{ "haswell", "cpu/event=0xd1", "closing '/'" },
		{ "haswell", "cpu/l1_hit,name=\033[2J/", "control character" },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = machine_named(cases[i].cpu);
		struct pmc_event_list list = events_of(&machine, "cycles");
		struct pmc_error error;

		if (pmc_events_parse(&list, &machine, cases[i].text, &error) != -EINVAL)
			fail_msg("%s was not refused", cases[i].text);
		assert_explains(&error, cases[i].words);
		assert_int_equal(list.count, 1);
		pmc_events_free(&list);
	}
}

static void test_what_is_said(void **state)
{
	static const struct {
		const char *cpu, *text, *words;
		bool warning;
	} cases[] = {
		{ "skylake", "MEM_LOAD_UOPS_RETIRED.HIT_LFB", "as MEM_LOAD_RETIRED.FB_HIT" },
		{ "skylake", "l1_hit:p", "no effect" },
		{ "skylake", "cpu/l1_hit,period=1000/", "no effect" },
		{ "skylake", "L1-dcache-load-misses", "stores and prefetches" },
		{ "skylake", "LLC-load-misses", "without prefetched lines" },
		{ "skylake", "r5208d1", "kernel mode only" },
		{ "haswell", "offcore_rsp=0x10003c0003",
		  "demand data reads + demand RFOs, supplier bits 0x3c0000 (L3 hit)" },
		{ "meteorlake", "l3_miss", "not measured on meteorlake_crestmont" },
		{ "haswell", "0x08:0xd1", "0xd1:0x08 is " L1_MISS, true },
		{ "haswell", "r2e41", "looks swapped", true },
		{ "haswell", "0xfe:0x7f", "not listed for haswell", true },
		{ "meteorlake", "0xd1:0x40", "not one event on every core type", true },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = machine_named(cases[i].cpu);
		struct pmc_event_list list = events_of(&machine, cases[i].text);
		const char *words = cases[i].words;

		if (!mentions(&list.warnings, words) && !mentions(&list.notes, words))
			fail_msg("%s does not say '%s'", cases[i].text, words);
		assert_int_equal(list.warnings.count, cases[i].warning);
		pmc_events_free(&list);
	}
}

static void test_lists(void **state)
{
	static const struct {
		const char *text;
		unsigned int group;
	} expected[] = {
		{ "cpu/event=0xd1,umask=0x20,name='a,b/c'/u" },
		{ "umask=1,event=0xd1" },
		{ "umask=8,event=0xd1" },
		{ "l2_hit:k", 1 },
		{ "cpu/l2_miss/:k", 1 },
		{ "cycles", 2 },
		{ "cycles" },
	};
	struct pmc_machine machine = machine_named("haswell");
	struct pmc_event_list list = events_of(
		&machine,
		"cpu/event=0xd1,umask=0x20,name='a,b/c'/u,umask=1,event=0xd1,umask=8,event=0xd1, { l2_hit, cpu/l2_miss/ }:k,{cycles} cycles");

	assert_int_equal(list.count, PMC_COUNT_OF(expected));
	for (size_t i = 0; i < list.count; i++) {
		assert_string_equal(list.events[i].text, expected[i].text);
		assert_int_equal(list.events[i].group, expected[i].group);
	}
	assert_string_equal(list.events[0].label, "a,b/c");
	assert_int_equal(list.events[2].on[0].role, PMC_ROLE_L1_MISS);
	assert_false(list.events[4].user);
	pmc_events_free(&list);
}

static int parse_file(struct pmc_event_list *list, const char *text, struct pmc_error *error)
{
	struct pmc_machine machine = machine_named("haswell");
	char argument[] = "@/tmp/pmcctl-events-XXXXXX";
	int fd = mkstemp(argument + 1), err;

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	close(fd);
	err = pmc_events_parse(list, &machine, argument, error);
	unlink(argument + 1);
	return err;
}

static void test_files(void **state)
{
	struct pmc_machine machine = machine_named("haswell");
	struct pmc_event_list list = {};
	struct pmc_error error;

	assert_int_equal(
		parse_file(
			&list,
			"\xef\xbb\xbf# L1\r\n{l1_hit, l1_miss}, # both\r\n\r\nD1.10 MEM_LOAD_RETIRED.L2_MISS\ncycles",
			&error),
		0);
	assert_int_equal(list.count, 4);
	assert_int_equal(list.events[2].on[0].config, 0x10d1);
	assert_string_equal(list.events[2].label, "MEM_LOAD_RETIRED.L2_MISS");

	assert_int_equal(parse_file(&list, "l2_hit\nl2_mis\n", &error), -EINVAL);
	assert_explains(&error, ":2: event 'l2_mis'");
	assert_explains(&error, "l2_miss?");
	assert_int_equal(parse_file(&list, "# nothing\n", &error), -EINVAL);
	assert_int_equal(pmc_events_parse(&list, &machine, "@/dev/zero", &error), -EINVAL);
	assert_int_equal(pmc_events_parse(&list, &machine, "@/", &error), -EISDIR);
	assert_int_equal(pmc_events_parse(&list, &machine, "@/no/such", &error), -ENOENT);
	assert_int_equal(list.count, 4);
	pmc_events_free(&list);
}

static void test_hybrid(void **state)
{
	struct pmc_machine machine = machine_named("meteorlake");
	struct pmc_event_list list =
		events_of(&machine, "l1_miss,0xd1:0x40,cpu_atom/l1_hit/,l1_fills");
	const struct pmc_event *events = list.events;

	assert_int_equal(events[0].on[0].config, 0x08d1);
	assert_int_equal(events[0].on[1].config, 0x40d1);
	assert_string_equal(events[1].on[0].name, "MEM_LOAD_RETIRED.FB_HIT");
	assert_string_equal(events[1].on[1].name, L1_MISS);
	assert_int_equal(events[1].on[1].role, PMC_ROLE_L1_MISS);
	assert_true(!events[2].on[0].present && events[2].on[1].present);
	assert_true(events[3].on[0].present && !events[3].on[1].present);
	assert_int_equal(pmc_events_add_role(&list, &machine, PMC_ROLE_L2_TRANS_RFO, "", NULL),
			 -ENOENT);
	assert_int_equal(pmc_events_add_role(&list, &machine, PMC_ROLE_L2_HIT, "u", NULL), 4);
	assert_string_equal(list.events[4].text, "l2_hit:u");
	pmc_events_free(&list);
}

static void test_unknown_model(void **state)
{
	static const char *const names[] = { "l1_miss", "mem_load_retired.l1_miss",
					     "icache.misses" };
	struct pmc_machine machine = machine_named("sapphirerapids");
	struct pmc_event_list list;
	struct pmc_error error;

	pmc_model_apply(&machine.types[0], NULL);
	list = events_of(&machine, "instructions,cycles,ref-cycles,cache-misses,branches");
	assert_int_equal(list.warnings.count, 0);
	assert_int_equal(pmc_events_parse(&list, &machine, "0xd1:0x08", &error), 0);
	assert_string_equal(list.events[5].on[0].name, "");
	assert_int_equal(list.events[5].on[0].role, PMC_ROLE_NONE);
	assert_true(mentions(&list.warnings, "does not know"));
	for (size_t i = 0; i < PMC_COUNT_OF(names); i++) {
		assert_int_equal(pmc_events_parse(&list, &machine, names[i], &error), -EINVAL);
		assert_explains(&error, "guesses no names");
	}
	pmc_events_free(&list);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_accepted),      cmocka_unit_test(test_refused),
		cmocka_unit_test(test_what_is_said),  cmocka_unit_test(test_lists),
		cmocka_unit_test(test_files),	      cmocka_unit_test(test_hybrid),
		cmocka_unit_test(test_unknown_model),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
