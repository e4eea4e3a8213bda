// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Lists of CPUs, and machines described from real CPUID values (InstLatx64's dumps). */
#include "lib/events.h"

#include <unistd.h>

#include "lib/machine/cpuid.h"

#define HYBRID (1U << 15)
#define FORCE_ABORT (1U << 13)
#define ALWAYS_ABORT (1U << 11)

static struct dump {
	const char *vendor, *hypervisor;
	uint32_t highest, signature, leaf7_edx, type;
	struct pmc_cpuid pmu, counters;
	uint32_t extension, leaf7_ebx;
} dump;

static struct pmc_cpuid words(uint32_t eax, const char *text, bool vendor_order)
{
	uint32_t parts[3] = {};

	memcpy(parts, text, strlen(text));
	return (struct pmc_cpuid){ eax, parts[0], parts[vendor_order ? 2 : 1],
				   parts[vendor_order ? 1 : 2] };
}

static struct pmc_cpuid answer(uint32_t leaf, uint32_t subleaf)
{
	uint32_t highest = dump.highest ?: 0x23;

	if (leaf > highest && leaf < 0x40000000)
		fail_msg("leaf %#x is past the highest", leaf);
	switch (leaf) {
	case 0:
		return words(highest, dump.vendor ?: "GenuineIntel", true);
	case 1:
		return (struct pmc_cpuid){ dump.signature, 0, dump.hypervisor ? 1U << 31 : 0 };
	case 7:
		if (subleaf)
			return (struct pmc_cpuid){ dump.counters.eax ? 1U << 8 : 0 };
		return (struct pmc_cpuid){ 1, dump.leaf7_ebx, 0, dump.leaf7_edx };
	case 0xa:
		return dump.pmu;
	case 0x1a:
		return (struct pmc_cpuid){ dump.type };
	case 0x23:
		return subleaf ? dump.counters : (struct pmc_cpuid){ 3, dump.extension };
	case 0x40000000:
		return words(0, dump.hypervisor, false);
	default:
		return (struct pmc_cpuid){};
	}
}

static struct pmc_machine describe(struct dump values)
{
	struct pmc_machine machine;

	dump = values;
	pmc_cpuid_machine(&machine, answer);
	pmc_cpuid_core_type(&machine.types[0], &machine, answer);
	machine.type_count = 1;
	return machine;
}

#define V3 { 0x07300403, 0, 0, 0x603 }
#define V4 { 0x07300404, 0, 0, 0x603 }
#define V5 { 0x08300805, 0, 0xf, 0x8604 }
#define V5_COMMON { 0x07300805, 0, 0x7, 0x8603 }
#define V5_SIX { 0x07300605, 0, 0x7, 0x8603 }
#define V6 { 0x0d300806, 0, 0x7, 0x8603 }

static void test_dumps(void **state)
{
	static const struct {
		struct dump dump;
		const char *table, *name;
		uint32_t general, fixed;
		unsigned int width;
	} cases[] = {
		{ { .highest = 0xa, 0x6f6, .pmu = { 0x07280202, 0, 0, 0x503 } },
		  "",
		  "",
		  0x3,
		  0x7,
		  40 },
		{ { .highest = 0xd, 0x306c3, .pmu = V3 }, "haswell", "", 0xf, 0x7, 48 },
		{ { .highest = 0xd, 0x206a7, .pmu = { 0x07300803, 0, 0, 0x603 } },
		  "sandybridge",
		  "",
		  0xff,
		  0x7,
		  48 },
		{ { .signature = 0x50654, .pmu = V4 }, "skylakex", "", 0xf, 0x7, 48 },
		{ { .signature = 0x50657, .pmu = V4 }, "cascadelakex", "", 0xf, 0x7, 48 },
		{ { .signature = 0x50654, FORCE_ABORT, .pmu = V4 }, "skylakex", "", 0x7, 0x7, 48 },
		{ { .signature = 0x506e3, FORCE_ABORT | ALWAYS_ABORT, .pmu = V4 },
		  "skylake",
		  "",
		  0xf,
		  0x7,
		  48 },
		{ { .signature = 0x806f8, .pmu = V5 }, "sapphirerapids", "", 0xff, 0xf, 48 },
		{ { .signature = 0x90672, .pmu = V5 }, "alderlake_goldencove", "", 0xff, 0xf, 48 },
		{ { .signature = 0x90672, HYBRID, 0x20000001, { 0x07300605, 0, 0x7, 0x8603 } },
		  "alderlake_gracemont",
		  "atom",
		  0x3f,
		  0x7,
		  48 },
		{ { .signature = 0xc0652, HYBRID, 0x40000003, V5_COMMON, { 0x3ff, 0xf } },
		  "arrowlake_lioncove",
		  "core",
		  0x3ff,
		  0xf,
		  48 },
		{ { .signature = 0xc0652, HYBRID, 0x20000003, V5_COMMON, { 0xff, 0x77 } },
		  "arrowlake_skymont",
		  "atom",
		  0xff,
		  0x77,
		  48 },
		{ { .signature = 0xc0652, HYBRID, 0x20000002, V5_COMMON, { 0xff, 0x7 } },
		  "arrowlake_crestmont",
		  "lowpower",
		  0xff,
		  0x7,
		  48 },
		{ { .signature = 0x300f10, HYBRID, 0x40000005, V6 },
		  "novalake_coyotecove",
		  "core",
		  0xff,
		  0x7,
		  48 },
		/* Diamond Rapids has no offcore filters, and Intel lists no events for it. */
		{ { .signature = 0x400f10, .pmu = V6 }, "", "", 0xff, 0x7, 48 },
		/* A known model number does not vouch for a core that is not known. */
		{ { .signature = 0xb06d1, HYBRID, 0x20000009, V6 }, "", "atom", 0xff, 0x7, 48 },
		{ { .signature = 0xf06f0, .pmu = { 0x0d300c09, 0, 0x7, 0x8603 } },
		  "",
		  "",
		  0xfff,
		  0x7,
		  48 },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = describe(cases[i].dump);
		const struct pmc_core_type *type = &machine.types[0];

		assert_string_equal(type->table ?: "", cases[i].table);
		assert_string_equal(type->name ?: "", cases[i].name);
		assert_int_equal(type->general, cases[i].general);
		assert_int_equal(type->fixed, cases[i].fixed);
		assert_int_equal(type->width, cases[i].width);
		assert_int_equal(pmc_machine_check(&machine, NULL), 0);
	}
}

static void test_counters_that_cpuid_does_not_list(void **state)
{
	static const struct {
		struct dump dump;
		uint32_t general, fixed;
	} cases[] = {
		/* A hypervisor's word is final. */
		{ { NULL, "KVMKVMKVM", 0xa, 0x6f6, .pmu = { 0x07280202 } }, 0x3, 0 },
		/* Only a hybrid's leaf 0xa leaves counters out. */
		{ { NULL, "KVMKVMKVM", 0x20, 0x90672, 0, 0x40000001, V5_SIX }, 0x3f, 0x7 },
		/* Leaf 0x23 is exact. */
		{ { .signature = 0xb0671, HYBRID, 0x40000001, V5_SIX, { 0x3f, 0x7 } }, 0x3f, 0x7 },
		{ { .signature = 0xa06a4, HYBRID, 0x40000002, V5_SIX }, 0x3f, 0x7 },
		/* Two more would pass eight. */
		{ { .signature = 0x90672, HYBRID, 0x40000001, V5_COMMON }, 0xff, 0x7 },
		{ { .signature = 0x90672, HYBRID, 0x40000001 }, 0, 0 },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = describe(cases[i].dump);

		assert_int_equal(machine.types[0].general, cases[i].general);
		assert_int_equal(machine.types[0].fixed, cases[i].fixed);
	}
}

static void test_prefetcher_bits(void **state)
{
	static const struct {
		const char *cpu;
		uint64_t all, certain;
	} cases[] = {
		{ "skylake", 0xf, 0xf },
		{ "emeraldrapids", 0x2f, 0x2f },
		{ "meteorlake_redwoodcove", 0xef, 0x2f },
		{ "graniterapids", 0xef, 0x2f },
		{ "lunarlake_lioncove", 0xef, 0x2f },
		{ "arrowlake_lioncove", 0xef, 0x2f },
		{ "pantherlake_cougarcove", 0xef, 0x2f },
		{ "meteorlake_crestmont", 0x1ff, 0x1ff },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = machine_named(cases[i].cpu);

		assert_int_equal(machine.types[0].prefetch_mask, cases[i].all);
		assert_int_equal(machine.types[0].prefetch_core_mask, cases[i].certain);
	}
}

static void test_second_umask_follows_cpuid(void **state)
{
	struct dump lunar = { .signature = 0xb06d1, HYBRID, 0x40000003, V6, { 0x3ff, 0xf }, 1 };
	struct pmc_machine machine = describe(lunar);
	struct pmc_encoding encoding;

	assert_true(pmc_role_encode(&machine.types[0], PMC_ROLE_L1_HIT, &encoding));
	assert_int_equal(encoding.config, 0x100000001d1);
	lunar.extension = 0;
	machine = describe(lunar);
	assert_false(pmc_role_encode(&machine.types[0], PMC_ROLE_L1_HIT, &encoding));
}

static void test_absent_architectural_event(void **state)
{
	struct dump guest = { .signature = 0x306c3, .pmu = { 0x07300402, 1U << 4, 0, 0x603 } };
	struct pmc_machine machine = describe(guest);
	struct pmc_encoding encoding;

	assert_false(pmc_role_encode(&machine.types[0], PMC_ROLE_LLC_MISSES, &encoding));
	assert_true(pmc_role_encode(&machine.types[0], PMC_ROLE_LLC_REFERENCES, &encoding));
}

static void test_refusals(void **state)
{
	static const struct {
		struct dump dump;
		const char *words;
	} cases[] = {
		{ { "AuthenticAMD", .signature = 0x306c3, .pmu = V3 }, "older than Zen" },
		{ { "CentaurHauls", .signature = 0x306c3, .pmu = V3 }, "CentaurHauls" },
		{ { .hypervisor = "VBoxVBoxVBox", .signature = 0x306c3 },
		  "virtual machine has no PMU" },
		{ { .signature = 0x6e8, .pmu = { 0x07280201 } }, "version 2" },
		{ { .highest = 5, .signature = 0xf43 }, "version 2" },
	};

	for (size_t i = 0; i < PMC_COUNT_OF(cases); i++) {
		struct pmc_machine machine = describe(cases[i].dump);
		struct pmc_error error;

		assert_int_equal(pmc_machine_check(&machine, &error), -ENODEV);
		assert_explains(&error, cases[i].words);
		assert_true(error.fix[0]);
	}
}

static void test_only_tcg_is_emulated(void **state)
{
	assert_true(describe((struct dump){ .hypervisor = "TCGTCGTCGTCG" }).emulated);
	assert_false(describe((struct dump){ .hypervisor = "KVMKVMKVM" }).emulated);
	assert_false(describe((struct dump){}).hypervisor);
}

static void test_this_machine(void **state)
{
	struct pmc_machine machine;

	assert_int_equal(pmc_machine_detect(&machine, NULL), 0);
	assert_int_equal(machine.online.count, sysconf(_SC_NPROCESSORS_ONLN));
	for (size_t i = 0; i < machine.online.count; i++) {
		unsigned int cpu = machine.online.cpus[i];

		assert_in_range(pmc_machine_type_of(&machine, cpu), 0, machine.type_count - 1);
		assert_true(pmc_cpu_core(cpu) <= cpu);
	}
	assert_int_equal(pmc_machine_type_of(&machine, 1U << 30), -1);
	pmc_machine_free(&machine);
}

static void test_by_name(void **state)
{
	struct pmc_machine machine = machine_named("arrowlake");
	struct pmc_error error;

	assert_int_equal(machine.type_count, 3);
	assert_string_equal(machine.types[2].name, "lowpower");
	machine = machine_named("arrowlake_skymont");
	assert_false(machine.hybrid);
	assert_int_equal(machine_named("Skylake").type_count, 1);
	assert_int_equal(pmc_machine_by_name(&machine, "", &error), -EINVAL);
	assert_int_equal(pmc_machine_by_name(&machine, "haswel", &error), -EINVAL);
	assert_explains(&error, "nearest is haswell");
}

static void test_cpu_lists(void **state)
{
	static const char *const good[][2] = {
		{ "3", "3" },
		{ "5,0-2,1,4", "0-2,4-5" },
		{ "7,3,1-9", "1-9" },
		{ "8191-8193,70000", "8191-8193,70000" },
	};
	static const char *const bad[] = { "",
					   ",",
					   "1,",
					   "1,,2",
					   "3-1",
					   "-1",
					   "1-",
					   "a",
					   "1 2",
					   "0x1",
					   "0-99999999999999999999",
					   "4294967296" };
	struct pmc_cpu_list list, online;
	struct pmc_error error;

	for (size_t i = 0; i < PMC_COUNT_OF(good); i++) {
		char *text;

		assert_int_equal(pmc_cpu_list_parse(&list, good[i][0], NULL, &error), 0);
		text = pmc_cpu_list_format(&list);
		assert_string_equal(text, good[i][1]);
		free(text);
		pmc_cpu_list_free(&list);
	}
	for (size_t i = 0; i < PMC_COUNT_OF(bad); i++)
		assert_int_equal(pmc_cpu_list_parse(&list, bad[i], NULL, &error), -EINVAL);

	assert_int_equal(pmc_cpu_list_parse(&online, "0,2-3", NULL, &error), 0);
	assert_int_equal(pmc_cpu_list_find(&online, 3), 2);
	assert_int_equal(pmc_cpu_list_parse(&list, "0-2", &online, &error), -EINVAL);
	assert_explains(&error, "CPU 1 is offline");
	assert_explains(&error, "0,2-3");
	pmc_cpu_list_free(&online);
}

static void test_raw_event_on_any_version_and_model(void **state)
{
	static const uint32_t signatures[] = { 0x6f6, 0xf06f0, 0x500f00 };

	for (size_t i = 0; i < PMC_COUNT_OF(signatures); i++) {
		for (uint32_t version = 2; version <= 255; version++) {
			struct pmc_machine machine = describe((struct dump){
				.signature = signatures[i],
				.pmu = { 0x07300400 | version, 0, 0, 0x603 },
			});
			struct pmc_event_list list = events_of(&machine, "0xd1:0x08:u");
			struct pmc_plan plan;

			assert_int_equal(pmc_machine_check(&machine, NULL), 0);
			assert_int_equal(pmc_plan_make(&plan, &machine, &list, NULL, NULL), 0);
			assert_int_equal(plan.passes[0].on[0][0].selector, 0x108d1);
			pmc_plan_free(&plan);
			pmc_events_free(&list);
		}
	}
}

/* Haswell was sold with and without TSX, so the model does not tell. HLE is bit 4, RTM bit 11. */
static void test_tsx_bits_follow_cpuid(void **state)
{
	static const char *const texts[] = { "r10000003c", "cpu/event=0x3c,in_tx=1/",
					     "r20000003c" };
	static const uint32_t features[] = { 0, 1U << 4, 1U << 11 };

	for (size_t i = 0; i < PMC_COUNT_OF(features); i++) {
		struct pmc_machine machine = describe(
			(struct dump){ .signature = 0x306c3, .pmu = V3, .leaf7_ebx = features[i] });

		for (size_t j = 0; j < PMC_COUNT_OF(texts); j++) {
			struct pmc_event_list list = {};

			assert_int_equal(pmc_events_parse(&list, &machine, texts[j], NULL),
					 features[i] ? 0 : -EINVAL);
			pmc_events_free(&list);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_dumps),
		cmocka_unit_test(test_counters_that_cpuid_does_not_list),
		cmocka_unit_test(test_prefetcher_bits),
		cmocka_unit_test(test_second_umask_follows_cpuid),
		cmocka_unit_test(test_absent_architectural_event),
		cmocka_unit_test(test_refusals),
		cmocka_unit_test(test_only_tcg_is_emulated),
		cmocka_unit_test(test_this_machine),
		cmocka_unit_test(test_by_name),
		cmocka_unit_test(test_cpu_lists),
		cmocka_unit_test(test_raw_event_on_any_version_and_model),
		cmocka_unit_test(test_tsx_bits_follow_cpuid),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
