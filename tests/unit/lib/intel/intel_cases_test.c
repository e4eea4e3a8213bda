// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A few events and models for each way in which cores differ. The codes, counters and errata are
 * Intel's, from github.com/intel/perfmon at commit 6dadedf.
 */
#include "lib/events.h"

#include <inttypes.h>

#include "lib/intel/errata.h"
#include "lib/intel/model.h"

static const struct event {
	const char *table, *name;
	uint64_t config;
	uint32_t counters; /* with SMT on */
	uint64_t filter;
	const char *erratum;
} events[] = {
	/* The same meaning under other codes, and the same code with other meanings. */
	{ "nehalemep", "MEM_LOAD_RETIRED.HIT_LFB", 0x40cb, 0xf },
	{ "sandybridge", "MEM_LOAD_UOPS_RETIRED.HIT_LFB", 0x40d1, 0xf },
	{ "ivybridge", "MEM_LOAD_UOPS_RETIRED.LLC_HIT", 0x04d1, 0xf },
	{ "haswell", "MEM_LOAD_UOPS_RETIRED.L1_MISS", 0x08d1, 0xf, 0, "HSM30" },
	{ "haswell", "MEM_LOAD_UOPS_RETIRED.L2_MISS", 0x10d1, 0xf, 0, "HSD29" },
	{ "skylake", "MEM_LOAD_RETIRED.FB_HIT", 0x40d1, 0xf },
	{ "goldmont", "MEM_LOAD_UOPS_RETIRED.L2_MISS", 0x10d1, 0xf },
	{ "elkhartlake", "MEM_LOAD_UOPS_RETIRED.L1_MISS", 0x08d1, 0xf },
	{ "alderlake_gracemont", "MEM_LOAD_UOPS_RETIRED.L1_MISS", 0x08d1, 0x3f },
	{ "meteorlake_crestmont", "MEM_LOAD_UOPS_RETIRED.L1_MISS", 0x40d1, 0xff },
	{ "lunarlake_skymont", "MEM_LOAD_UOPS_RETIRED.L2_MISS", 0x80d1, 0xff },
	{ "graniterapids", "L1D.REPLACEMENT", 0x0151, 0xf },
	{ "lunarlake_lioncove", "L1D.REPLACEMENT", 0x0551, 0x3ff },
	/* Only some of the counters. */
	{ "haswell", "L1D_PEND_MISS.PENDING", 0x0148, 0x4 },
	{ "broadwell", "L1D_PEND_MISS.PENDING_CYCLES", 0x01000148, 0x4 },
	{ "skylake", "L1D_PEND_MISS.PENDING", 0x0148, 0xf },
	{ "skylake", "INST_RETIRED.PREC_DIST", 0x01c0, 0x2, 0, "SKL091" },
	{ "icelake", "MEM_LOAD_RETIRED.L1_MISS", 0x08d1, 0xf },
	{ "lunarlake_lioncove", "MEM_LOAD_RETIRED.L1_MISS", 0x08d1, 0xf },
	/* A threshold with inversion or an edge. The names come from libpfm4. */
	{ "ivybridge", "UOPS_ISSUED.STALL_CYCLES", 0x0180010e, 0xf },
	{ "haswell", "MACHINE_CLEARS.COUNT", 0x010401c3, 0xf },
	{ "icelake", "UOPS_ISSUED.STALL_CYCLES", 0x0180010e, 0xff },
	{ "sapphirerapids", "MACHINE_CLEARS.COUNT", 0x010401c3, 0xff },
	/* Offcore responses. */
	{ "icelake", "OCR.DEMAND_DATA_RD.L3_MISS", 0x01b7, 0xf, 0x3fffc00001 },
	{ "sapphirerapids", "OCR.DEMAND_DATA_RD.L3_MISS", 0x012a, 0xf, 0x3fbfc00001 },
	{ "alderlake_gracemont", "OCR.DEMAND_DATA_RD.L3_MISS", 0x01b7, 0x3f, 0x3f84400001 },
	{ "lunarlake_lioncove", "OCR.DEMAND_DATA_RD.L3_MISS", 0x012a, 0x3ff, 0x9e7fa000001 },
};

static void check_event(const struct event *event, const char *text)
{
	struct pmc_machine machine = machine_named(event->table);
	struct pmc_event_list list = events_of(&machine, text);
	const struct pmc_encoding *ours = &list.events[0].on[0];
	struct pmc_notes ids = {};

	if (ours->config != event->config || ours->offcore != event->filter ||
	    ours->counters != event->counters)
		fail_msg("%s on %s is %#" PRIx64 " with filter %#" PRIx64 " on counters %#x", text,
			 event->table, ours->config, ours->offcore, ours->counters);
	assert_int_equal(pmc_errata_ids(&ids, &machine.types[0], ours, true), 0);
	if (event->erratum && !mentions(&ids, event->erratum))
		fail_msg("%s on %s lacks erratum %s", text, event->table, event->erratum);
	pmc_notes_free(&ids);
	pmc_events_free(&list);
}

static void each_event_is_accepted_by_name_and_by_code(void **state)
{
	for (const struct event *event = events; event < events + PMC_COUNT_OF(events); event++) {
		char code[64];

		snprintf(code, sizeof(code), "r%" PRIx64, event->config);
		if (event->filter)
			pmc_text_append(code, sizeof(code), ":offcore_rsp=%#" PRIx64,
					event->filter);
		check_event(event, event->name);
		check_event(event, code);
	}
}

static void what_needs_more_than_a_counter_is_refused_for_that(void **state)
{
	static const struct {
		const char *table, *text, *cause;
	} cases[] = {
		{ "skylake", "r01c6", "0x3f7" },
		{ "graniterapids", "r03c6", "0x3f7" },
		{ "haswell", "r01cd", "0x3f6" },
		{ "lunarlake_lioncove", "r01cd", "0x3f6" },
		{ "sapphirerapids", "MEM_TRANS_RETIRED.STORE_SAMPLE", "PEBS" },
		{ "lunarlake_lioncove", "r02cd", "PEBS" },
		{ "sandybridge", "INST_RETIRED.PREC_DIST", "idle" },
		{ "sandybridge", "UOPS_DISPATCHED_PORT.PORT_5_CORE", "AnyThread" },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = machine_named(cases[i].table);
		struct pmc_event_list list = {};
		struct pmc_error error;

		if (!pmc_events_parse(&list, &machine, cases[i].text, &error))
			fail_msg("%s on %s is accepted", cases[i].text, cases[i].table);
		assert_explains(&error, cases[i].cause);
		pmc_events_free(&list);
	}
}

static void a_model_has_its_table_by_stepping_and_core(void **state)
{
	static const struct {
		unsigned int model, stepping;
		uint32_t core; /* EAX of CPUID leaf 0x1a */
		const char *table;
	} cases[] = {
		{ 0x1a, 5, 0, "nehalemep" },
		{ 0x2a, 7, 0, "sandybridge" },
		{ 0x3c, 3, 0, "haswell" },
		{ 0x55, 4, 0, "skylakex" },
		{ 0x55, 5, 0, "cascadelakex" },
		{ 0x5c, 9, 0, "goldmont" },
		{ 0x8f, 8, 0, "sapphirerapids" },
		{ 0x97, 2, 0x20000001, "alderlake_gracemont" },
		{ 0x97, 2, 0x40000001, "alderlake_goldencove" },
		{ 0xaa, 4, 0x20000002, "meteorlake_crestmont" },
		{ 0xaa, 4, 0x40000002, "meteorlake_redwoodcove" },
		{ 0xbd, 1, 0x20000003, "lunarlake_skymont" },
		{ 0xbd, 1, 0x40000003, "lunarlake_lioncove" },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = { .family = 6,
					       .model = cases[i].model,
					       .stepping = cases[i].stepping };
		const struct pmc_model *model = pmc_model_find(&machine, cases[i].core);

		assert_string_equal(model ? model->table : "", cases[i].table);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_event_is_accepted_by_name_and_by_code),
		cmocka_unit_test(what_needs_more_than_a_counter_is_refused_for_that),
		cmocka_unit_test(a_model_has_its_table_by_stepping_and_core),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
