// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Filters and constraints that Linux 7.3 has in arch/x86/events/intel/core.c, and Intel does not. */
#include "lib/events.h"

#include <inttypes.h>

#include "lib/intel/model.h"

static struct pmc_encoding encode(const struct pmc_machine *machine, const char *text)
{
	struct pmc_event_list list = events_of(machine, text);
	struct pmc_encoding encoding = list.events[0].on[0];

	pmc_events_free(&list);
	return encoding;
}

/* The tables named *_hw_cache_extra_regs. */
static void test_llc_names(void **state)
{
	static const char *const names[] = { "LLC-loads", "LLC-load-misses", "LLC-stores",
					     "LLC-store-misses" };
	static const struct {
		uint64_t cores, filters[4];
	} cases[] = {
		{ HASWELL, { 0x10001, 0x3fb8400001, 0x10002, 0x3fb8400002 } },
		{ ICX | SPR | EMR | GNR, { 0x10001, 0x3fbfc00001, 0x3f3ffc0002, 0x3f3fc00002 } },
		{ ADL_P | MTL_P | CRESTMONT, { 0x10001, 0x3fbfc00001, 0x10002, 0x3fbfc00002 } },
		{ ARL_P, { 0x10001, 0xfe7f8000001, 0x10002, 0xfe7f8000002 } },
		{ LNL_P | PTL_P, { 0x10001, 0x9e7fa000001, 0x10002, 0x9e7fa000002 } },
		{ ADL_E, { 0x10001, 0x3f84400001, 0x10002, 0x3f84400002 } },
		{ SKYMONT | PTL_E, { 0x10001, 0x13fbfc00001, 0x10002, 0x13fbfc00002 } },
		{ CWF, { 0x10001, 0x33fbfc00001, 0x10002, 0x33fbfc00002 } },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		for (size_t model = 0; model < pmc_model_count; model++) {
			struct pmc_machine machine = machine_named(pmc_models[model].table);

			for (size_t j = 0; pmc_models[model].core & cases[i].cores && j < 4; j++) {
				uint64_t filter = encode(&machine, names[j]).offcore;

				if (filter != cases[i].filters[j])
					fail_msg("%s on %s has %#" PRIx64, names[j], machine.brand,
						 filter);
			}
		}
	}
}

/* The tables named *_hw_cache_event_ids, and what intel_pmu_init() changes in them. */
static void test_generic_names(void **state)
{
	static const struct {
		const char *cpu, *name;
		uint64_t config, offcore; /* 0 where Linux has 0 or -1 */
	} cases[] = {
		{ "nehalemep", "dTLB-loads", 0x0f40 },
		{ "nehalemep", "branch-load-misses", 0x03e8 },
		{ "westmereex", "LLC-prefetch-misses", 0x01b7, 0xf030 },
		{ "sandybridge", "stalled-cycles-backend", 0x18001b1 },
		{ "ivybridge", "idle-cycles-frontend", 0x180010e },
		{ "ivybridge", "stalled-cycles-backend" },
		{ "ivybridge", "dTLB-load-misses", 0x8108 },
		{ "ivytown", "L1-dcache-store-misses", 0x0851 },
		{ "haswell", "iTLB-loads", 0x6085 },
		{ "broadwellx", "node-loads", 0x01b7, 0x1f84000001 },
		{ "skylake", "L1-icache-load-misses", 0x0283 },
		{ "skylake", "dTLB-store-misses", 0x0e49 },
		{ "skylake", "dTLB-misses", 0x0e08 },
		{ "skylake", "l1d-read-miss", 0x0151 },
		{ "skylake", "dTLB-prefetch-misses" },
		{ "skylake", "L1-icache-loads" },
		{ "icelake", "iTLB-loads" },
		{ "icelakex", "node-store-misses", 0x01b7, 0x730000002 },
		{ "sapphirerapids", "branch-loads", 0x04c4 },
		{ "sapphirerapids", "node-load-misses", 0x012a, 0x730000001 },
		{ "sapphirerapids", "node-stores" },
		{ "alderlake_goldencove", "node-loads" },
		{ "lunarlake_lioncove", "iTLB-load-misses", 0x0e11 },
		{ "silvermont", "iTLB-load-misses", 0x40205 },
		{ "goldmont", "dTLB-load-misses" },
		{ "elkhartlake", "LLC-load-misses", 0x01b7, 0x3f04000001 },
		{ "sierraforest", "L1-icache-loads", 0x0380 },
		{ "sierraforest", "L1-dcache-load-misses" },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = machine_named(cases[i].cpu);
		struct pmc_encoding ours = encode(&machine, cases[i].name);

		if (ours.config != cases[i].config || ours.offcore != cases[i].offcore ||
		    ours.present != !!cases[i].config || ours.present == !!ours.absence)
			fail_msg("%s on %s is %#" PRIx64, cases[i].name, cases[i].cpu, ours.config);
	}
}

static void test_llc_names_in_kvm(void **state)
{
	struct pmc_machine machine = machine_named("skylakex");

	snprintf(machine.hypervisor_name, sizeof(machine.hypervisor_name), "KVMKVMKVM");
	assert_non_null(strstr(encode(&machine, "LLC-loads").absence, "KVM"));
	assert_true(encode(&machine, "dTLB-loads").present);
}

/* Bit 7 of Linux's filter for these cores adds the prefetches into L3. */
static void test_llc_misses_that_include_prefetches(void **state)
{
	struct pmc_machine machine = machine_named("ivytown");
	struct pmc_event_list list = events_of(&machine, "LLC-load-misses");

	assert_true(list.events[0].on[0].offcore & 0x80);
	assert_true(mentions(&list.notes, "prefetches into L3"));
	pmc_events_free(&list);
}

/* The tables named intel_*_event_constraints. */
static void test_constraints(void **state)
{
	static const struct {
		const char *cpu, *code;
		uint32_t counters;
	} cases[] = {
		{ "broadwell", "0xa3:0x09", 0x4 },
		{ "broadwellx", "0xa3:0x1c", 0x4 },
		{ "broadwell", "0xa3:0x01", 0xf },
		{ "icelake", "0xa3:0x03", 0xf },
		{ "icelakex", "0xa3:0x24", 0xf },
		{ "icelake", "0xa3:0x00", 0xf },
		{ "icelake", "0xa3:0x04", 0xff },
		{ "icelake", "0xa3:0x10", 0xff },
		{ "icelake", "0xa3:0x14", 0xff },
		{ "tigerlake", "0xa9:0x01", 0xf },
		{ "rocketlake", "0xaa:0x01", 0xf },
		{ "lunarlake_lioncove", "0xa3:0x08", 0x4 },
		{ "arrowlake_lioncove", "0xa3:0x0c", 0x4 },
		{ "lunarlake_lioncove", "0xa3:0x04", 0x3ff },
		{ "lunarlake_lioncove", "0xd5:0x01", 0xf },
		{ "pantherlake_cougarcove", "0xdf:0x01", 0xf },
		{ "novalake_coyotecove", "0x20:0x01", 0xf },
		{ "novalake_coyotecove", "0x47:0x08", 0xf },
		{ "novalake_coyotecove", "0x76:0x01", 0xf },
		{ "novalake_coyotecove", "0x79:0x08", 0xf },
		{ "novalake_coyotecove", "0xb2:0x02", 0xf },
		{ "novalake_coyotecove", "0xce:0x01", 0x1 },
		{ "novalake_coyotecove", "0xdf:0x01", 0xf },
		{ "novalake_arcticwolf", "0x75:0x01", 0x1 },
		{ "novalake_arcticwolf", "0x75:0x02", 0x2 },
		{ "novalake_arcticwolf", "0xd3:0x22", 0x1 },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = machine_named(cases[i].cpu);
		uint32_t counters = encode(&machine, cases[i].code).counters;

		if (counters != cases[i].counters)
			fail_msg("%s on %s may use %#x", cases[i].code, cases[i].cpu, counters);
	}
}

static void assert_refused(const struct pmc_machine *machine, const char *text, const char *words)
{
	struct pmc_event_list list = {};
	struct pmc_error error;

	if (!pmc_events_parse(&list, machine, text, &error))
		fail_msg("%s is accepted on %s", text, machine->brand);
	assert_explains(&error, words);
	pmc_events_free(&list);
}

/* The tables named intel_*_extra_regs. */
static void test_extra_registers(void **state)
{
	struct pmc_machine machine = machine_named("novalake_coyotecove");

	assert_refused(&machine, "0x4f:0x01", "off-module");
	assert_refused(&machine, "0xd6:0x02", "off-module");
	assert_refused(&machine, "0xd6:0x03", "off-module");
	assert_refused(&machine, "0xd6:0x01", "without a filter");
	machine = machine_named("novalake_arcticwolf");
	assert_refused(&machine, "0xd0:0x05", "load-latency");
	assert_refused(&machine, "0x27:0x01", "snoop");
	/* Intel's OCR.FULL_STREAMING_WR.ANY_RESPONSE. */
	machine = machine_named("alderlake_gracemont");
	assert_int_equal(encode(&machine, "offcore_rsp=0x800000010000").offcore, 0x800000010000);
	assert_refused(&machine, "offcore_rsp=0x4000000010000", "reserved");
}

/* Its L3 events need registers that pmcctl does not drive, and Intel lists no events for it. */
static void test_diamond_rapids(void **state)
{
	static const char *const confined[] = { "0x20:0x01", "0xd1:0x01", "0xd6:0x10",
						"0xdf:0x01" };
	struct pmc_machine machine = machine_named("novalake_coyotecove");
	struct pmc_event_list list = {};
	struct pmc_plan plan;

	machine.family = 19;
	machine.model = 1;
	pmc_model_apply(&machine.types[0], pmc_model_find(&machine, 0));
	assert_refused(&machine, "l1_miss", "guesses no names");
	assert_false(encode(&machine, "LLC-load-misses").present);
	assert_refused(&machine, "0x2a:0x01:offcore_rsp=0x10001", "no offcore filter");
	assert_int_equal(pmc_plan_cache(&plan, &machine, &list, NULL, NULL), -ENOENT);
	assert_int_equal(machine.types[0].prefetch_mask, 0);
	for (size_t i = 0; i < PMC_COUNT_OF(confined); i++) {
		list = events_of(&machine, confined[i]);
		assert_int_equal(list.events[0].on[0].counters, 0xf);
		assert_true(mentions(&list.warnings, "does not know"));
		pmc_events_free(&list);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_llc_names),
		cmocka_unit_test(test_generic_names),
		cmocka_unit_test(test_llc_names_in_kvm),
		cmocka_unit_test(test_llc_misses_that_include_prefetches),
		cmocka_unit_test(test_constraints),
		cmocka_unit_test(test_extra_registers),
		cmocka_unit_test(test_diamond_rapids),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
