// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The saved record: its fixed keys, reading it back whole, and refusing what is not one. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"

/* Users keep records for years. This file is never edited or made again. */
#define FORMAT_1 "tests/unit/data/format-1.json"

#define assert_int_at(json, path, wanted) \
	assert_int_equal(json_integer_value(pmc_test_at(json, path)), wanted)
#define assert_real_at(json, path, wanted) \
	assert_near(json_number_value(pmc_test_at(json, path)), wanted, 1e-12)
#define assert_text_at(json, path, wanted) \
	assert_string_equal(json_string_value(pmc_test_at(json, path)), wanted)
#define assert_null_at(json, path) assert_true(json_is_null(pmc_test_at(json, path)))

static struct pmc_record *parse(const char *text)
{
	g_autoptr(GPtrArray) list = pmc_records_new();
	struct pmc_error error;

	if (pmc_records_parse(list, text, strlen(text), &error))
		fail_msg("%s", error.cause);
	assert_int_equal(list->len, 1);
	return g_ptr_array_steal_index(list, 0);
}

static json_t *json_of(const char *words)
{
	struct pmc_record *record = pmc_test_record(words);
	json_t *json = pmc_test_json(record);

	pmc_record_free(record);
	return json;
}

static void the_fixed_keys_are_there(void **state)
{
	struct pmc_record *record = pmc_test_full_record();
	struct pmc_render_options options = { PMC_FORMAT_JSON, .subtract_overhead = true };
	json_t *json = json_loads(pmc_test_render(record, options), 0, NULL);

	assert_int_at(json, "format", 1);
	assert_true(json_is_true(pmc_test_at(json, "emulated")));
	assert_text_at(json, "counts.2.event", "0xd1:0x01");
	assert_text_at(json, "counts.2.name", "MEM_LOAD_UOPS_RETIRED.L1_HIT");
	assert_null_at(json, "counts.2.core_type");
	assert_text_at(json, "counts.2.status", "counted");
	assert_int_at(json, "counts.2.count", 880 * 500 * 4);
	assert_int_at(json, "counts.2.per_cpu.2", 880 * 100 * 4);
	assert_int_at(json, "counts.2.runs.1", 880 * 500 * 5);
	assert_int_at(json, "counts.2.intervals.0", 880 * 500 * 3);
	assert_text_at(json, "regions.0.source", "mydriver");
	assert_text_at(json, "regions.0.name", "rx_poll");
	assert_int_at(json, "regions.0.calls", 500);
	assert_int_at(json, "regions.0.dropped", 2);
	assert_int_at(json, "regions.0.counts.0.calls", 500);
	assert_int_at(json, "regions.0.counts.0.sum", 4000 * 500);
	assert_int_at(json, "regions.0.counts.0.min", 3999);
	assert_int_at(json, "regions.0.counts.0.max", 4001);
	assert_int_at(json, "regions.0.counts.0.overhead", 30);
	assert_int_at(json, "regions.0.overhead_subtracted.counts.0.sum", 3970 * 500);
	assert_real_at(json, "regions.0.metrics.l2_miss_rate", 0.5);
	assert_real_at(json, "metrics.l3_miss_rate", 0.25);
	assert_text_at(json, "checks.0.id", "loads");
	assert_int_at(json, "checks.0.residual", 0);
	assert_text_at(json, "checks.0.verdict", "holds");
	assert_text_at(json, "warnings.0", "these counts are made up");
	json_decref(json);
	pmc_record_free(record);
}

static void what_is_not_known_is_null(void **state)
{
	json_t *json = json_of("l1_hit=70c0 l1_hit=5!c1 l1_miss l2_miss=40 l3_hit=30");

	assert_null_at(json, "emulated");
	assert_null_at(json, "counts.0.count");
	assert_int_at(json, "counts.0.per_cpu.0", 70);
	assert_null_at(json, "counts.0.per_cpu.1");
	assert_null_at(json, "counts.1.count");
	assert_null_at(json, "metrics.l1_miss_rate");
	assert_null_at(json, "metrics.l3_miss_rate");
	assert_real_at(json, "derived.l3_miss_rate", 0.25);
	assert_null_at(json, "checks.2.residual");
	json_decref(json);
}

static void each_core_type_has_its_own_rates(void **state)
{
	json_t *json = json_of("l1_hit@p=90 l1_miss@p=10 l1_hit@e=50 l1_miss@e=50");

	assert_null_at(json, "metrics.l1_miss_rate");
	assert_real_at(json, "groups.0.metrics.l1_miss_rate", 0.1);
	assert_real_at(json, "groups.1.metrics.l1_miss_rate", 0.5);
	assert_text_at(json, "checks.5.core_type", "e");
	json_decref(json);
}

/* The copy of @record must look the same in every format, not only in the JSON it kept. */
static void assert_same_copy(const struct pmc_record *record, enum pmc_part_kind by)
{
	struct pmc_render_options options = { PMC_FORMAT_JSON };
	struct pmc_record *copy = parse(pmc_test_render(record, options));

	options.subtract_overhead = true;
	options.by = by;
	for (options.format = 0; options.format <= PMC_FORMAT_SEPARATED; options.format++) {
		char *before = strdup(pmc_test_render(record, options));
		const char *after = pmc_test_render(copy, options);
		json_t *a = json_loads(before, 0, NULL), *b = json_loads(after, 0, NULL);

		if (options.format == PMC_FORMAT_JSON)
			assert_true(json_equal(a, b));
		else
			assert_string_equal(after, before);
		json_decref(a);
		json_decref(b);
		free(before);
	}
	pmc_record_free(copy);
}

/* Takes @record. */
static void assert_round_trip(struct pmc_record *record)
{
	assert_same_copy(record, PMC_PART_CPU);
	if (record->machine.holders[PMC_PART_CORE]->len)
		assert_same_copy(record, PMC_PART_CORE);
	pmc_record_free(record);
}

static void records_read_back_the_same(void **state)
{
	assert_round_trip(pmc_test_full_record());
	assert_round_trip(
		pmc_test_record("l1_hit=70c0 l1_hit=5!c1 l1_miss l2_hit:u=1~ l2_miss:u=4~"));
	assert_round_trip(pmc_test_record("l1_hit@p=90 l1_miss@p=10 l1_hit@e=50 l1_miss@e=50"));
	assert_round_trip(pmc_test_record("cycles=5r0c0 cycles=9r2c1 l1_hit=3r0 l1_hit=3!r1p1"));
	assert_round_trip(pmc_test_record("all_loads=50000 l1_hit=9 fb_hit=0 l1_miss=1"));
	assert_round_trip(pmc_test_record("cycles=9223372036854775807"));
}

static void the_cost_of_markers_is_saved(void **state)
{
	struct pmc_record *record = pmc_test_record("cycles=1r0 cycles=1r1 l1_hit=1r0 l1_hit=1r1");
	struct pmc_record_region *region = pmc_record_get_region(record, "user", "outer");
	struct pmc_value value = { 900, .calls = 3, .overhead = 20, .overhead_spread = 4 };
	struct pmc_record *copy;
	json_t *json;

	for (int i = 0; i < 4; i++) {
		value.inner_overhead = 10 * (i + 1);
		value.inner_overhead_unknown = false;
		pmc_record_add_in_region(record, region, pmc_record_count(record, 0),
					 pmc_at(i / 2, 0, i % 2), &value);
		value.inner_overhead_unknown = i == 2;
		pmc_record_add_in_region(record, region, pmc_record_count(record, 1),
					 pmc_at(i / 2, 0, i % 2), &value);
	}
	json = pmc_test_json(record);
	assert_int_at(json, "regions.0.counts.0.overhead_spread", 4);
	assert_int_at(json, "regions.0.counts.0.inner_overhead", 50);
	assert_int_at(json, "regions.0.counts.0.runs.1.inner_overhead", 70);
	assert_int_at(json, "regions.0.counts.0.per_cpu.1.inner_overhead", 30);
	assert_null_at(json, "regions.0.counts.1.inner_overhead");
	copy = parse(pmc_test_render(record, (struct pmc_render_options){ PMC_FORMAT_JSON }));
	value = pmc_series_get(
		pmc_record_series(pmc_record_region(copy, 0), pmc_record_count(copy, 0)),
		pmc_at(PMC_ALL, 0, 1));
	assert_int_equal(value.overhead_spread, 4);
	assert_int_equal(value.inner_overhead, 30);
	assert_false(value.inner_overhead_unknown);
	assert_true(pmc_series_get(pmc_record_series(pmc_record_region(copy, 0),
						     pmc_record_count(copy, 1)),
				   PMC_OVERALL)
			    .inner_overhead_unknown);
	json_decref(json);
	pmc_record_free(copy);
	pmc_record_free(record);
}

static void remarks_are_no_warnings(void **state)
{
	struct pmc_record *record = pmc_test_record("cycles=1");
	struct pmc_render_options options = { 0 };
	json_t *json;

	pmc_record_remark(record, "by the %s", "way");
	pmc_record_warn(record, "look out");
	json = pmc_test_json(record);
	assert_int_equal(json_array_size(json_object_get(json, "warnings")), 1);
	assert_text_at(json, "warnings.0", "look out");
	assert_text_at(json, "remarks.0", "by the way");
	assert_lacks(pmc_test_render(record, options), "by the way");
	options.format = PMC_FORMAT_SEPARATED;
	assert_lacks(pmc_test_render(record, options), "by the way");
	options.format = PMC_FORMAT_CSV;
	assert_lacks(pmc_test_render(record, options), "by the way");
	json_decref(json);
	assert_round_trip(record);
}

static void prefetchers_may_be_partly_off(void **state)
{
	struct pmc_render_options options = { PMC_FORMAT_JSON };
	struct pmc_record *record = pmc_test_record("cycles=1"), *copy;
	json_t *json;

	record->machine.prefetchers_partly = true;
	pmc_record_add_prefetch_value(record, "cpu_core", 0x20);
	pmc_record_add_prefetch_value(record, "cpu_atom", 4);
	pmc_record_add_prefetch_value(record, "cpu_core", 0);
	pmc_record_add_prefetch_value(record, "cpu_core", 0x20);
	json = pmc_test_json(record);
	assert_null_at(json, "machine.prefetchers");
	assert_text_at(json, "machine.prefetch_values.0.core_type", "cpu_atom");
	assert_int_at(json, "machine.prefetch_values.2.value", 0x20);
	copy = parse(pmc_test_render(record, options));
	assert_int_equal(copy->machine.prefetch_values->len, 3);
	options.format = PMC_FORMAT_TABLE;
	assert_has(pmc_test_render(copy, options), "prefetchers partly off");
	json_decref(json);
	pmc_record_free(copy);
	pmc_record_free(record);
}

/* Whether all of @part is in @whole, which may have gained keys. */
static bool includes(json_t *whole, json_t *part)
{
	const char *key;
	json_t *value;
	size_t i;

	json_object_foreach(part, key, value)
		if (strcmp(key, "notes") != 0 && !includes(json_object_get(whole, key), value))
			return false;
	json_array_foreach(part, i, value)
		if (!includes(json_array_get(whole, i), value))
			return false;
	if (json_is_number(part))
		return json_is_number(whole) &&
		       fabs(json_number_value(part) - json_number_value(whole)) < 1e-6;
	if (json_is_object(part) || json_is_array(part))
		return whole && json_typeof(whole) == json_typeof(part);
	return json_equal(whole, part);
}

static void format_1_opens_whole(void **state)
{
	json_t *saved = json_load_file(FORMAT_1, 0, NULL), *again;
	char *text = json_dumps(saved, 0);
	struct pmc_record *record = parse(text);
	const struct pmc_count *misses = pmc_record_count(record, 4);
	struct pmc_value value;

	assert_string_equal(record->machine.microcode, "0x28");
	assert_int_equal(record->machine.prefetchers, PMC_NO);
	assert_int_equal(g_array_index(record->machine.holders[PMC_PART_CORE], int, 2), 0);
	assert_int_equal(record->started, 1700000000);
	assert_int_equal(record->n_passes, 3);
	assert_int_equal(misses->role, PMC_ROLE_L1_MISS);
	assert_int_equal(pmc_series_get(&misses->values, pmc_at(1, 1, PMC_ALL)).count, 100000);
	assert_int_equal(pmc_series_get(&misses->values, pmc_at(PMC_ALL, 1, 2)).count, 16000);
	assert_int_equal(misses->intervals->len, 8);
	value = pmc_series_get(pmc_record_series(pmc_record_region(record, 0), misses),
			       PMC_OVERALL);
	assert_int_equal(value.count, 20000);
	assert_int_equal(value.max, 41);
	assert_non_null(json_object_get(record->saved, "check"));
	again = pmc_test_json(record);
	assert_true(includes(again, saved));
	json_decref(again);
	json_decref(saved);
	free(text);
	pmc_record_free(record);
}

static void only_the_fixed_keys_are_needed_and_others_survive(void **state)
{
	struct pmc_record *record = parse(
		"[{\"format\":1,\"lab\":[1],\"counts\":[\n"
		"{\"event\":\"a\",\"name\":\"MEM_LOAD_RETIRED.L1_HIT\",\"count\":3,\"x\":2},\n"
		"{\"event\":\"b\",\"name\":\"MEM_LOAD_RETIRED.L1_MISS\",\"count\":1e0}],\n"
		"\"regions\":[{\"source\":\"m\",\"name\":\"r\",\"y\":3,\"counts\":\n"
		"[{\"event\":\"b\",\"calls\":1,\"sum\":2,\"z\":4}]}],\n"
		"\"metrics\":{\"l1_miss_rate\":0.9,\"mine\":5},\n"
		"\"checks\":[{\"id\":\"later\",\"v\":6},{\"id\":\"loads\",\"w\":7}]}]");
	json_t *json = pmc_test_json(record);

	assert_real_at(json, "metrics.l1_miss_rate", 0.25);
	assert_int_at(json, "lab.0", 1);
	assert_int_at(json, "counts.0.x", 2);
	assert_int_at(json, "regions.0.y", 3);
	assert_int_at(json, "regions.0.counts.0.z", 4);
	assert_int_at(json, "metrics.mine", 5);
	assert_int_at(json, "checks.5.v", 6);
	assert_int_at(json, "checks.0.w", 7);
	json_decref(json);
	pmc_record_free(record);
}

#define COUNT(keys) "{\"format\":1,\"counts\":[{\"event\":\"a\"," keys "}]}"

static void bad_records_are_refused_with_the_place(void **state)
{
	static const char *const cases[][2] = {
		{ "{\"format\":1,\n", "line 2" },
		{ "[]", "no records" },
		{ "[[]]", "must be an object" },
		{ "{}", "format is missing" },
		{ "{\"format\":2,\"counts\":7}", "format 2" },
		{ "{\"format\":\"1\"}", "format must be" },
		{ "{\"format\":1,\"format\":1}", "duplicate" },
		{ "[{\"format\":1,\"counts\":[]},{\"format\":1}]", "counts is missing" },
		{ "{\"format\":1,\"counts\":[3]}", "counts[0].event is missing" },
		{ "{\"format\":1,\"counts\":[],\"emulated\":1}", "emulated must be" },
		{ COUNT("\"count\":-1"), "counts[0].count must be" },
		{ COUNT("\"count\":1.5"), "counts[0].count must be" },
		{ COUNT("\"count\":18446744073709551616"), "too big" },
		{ COUNT("\"count\":null,\"status\":\"counted\""), "count must be" },
		{ COUNT("\"count\":1,\"status\":\"fine\""), "status is not" },
		{ COUNT("\"count\":1,\"per_cpu\":{\"99999999999\":1}"), "not a CPU number" },
		{ COUNT("\"count\":1,\"pass\":5000"), "pass is too large" },
		{ COUNT("\"count\":100,\"runs\":[1,2]"), "runs do not agree" },
		{ COUNT("\"count\":1,\"per_pass\":[{\"count\":2}]"), "per_pass does not agree" },
		{ COUNT("\"count\":1,\"intervals\":[1]"), "interval_times must" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		g_autoptr(GPtrArray) list = pmc_records_new();
		struct pmc_error error;

		assert_int_equal(pmc_records_parse(list, cases[i][0], strlen(cases[i][0]), &error),
				 -EINVAL);
		assert_has(error.cause, cases[i][1]);
		assert_int_equal(list->len, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_fixed_keys_are_there),
		cmocka_unit_test(what_is_not_known_is_null),
		cmocka_unit_test(each_core_type_has_its_own_rates),
		cmocka_unit_test(records_read_back_the_same),
		cmocka_unit_test(the_cost_of_markers_is_saved),
		cmocka_unit_test(remarks_are_no_warnings),
		cmocka_unit_test(prefetchers_may_be_partly_off),
		cmocka_unit_test(format_1_opens_whole),
		cmocka_unit_test(only_the_fixed_keys_are_needed_and_others_survive),
		cmocka_unit_test(bad_records_are_refused_with_the_place),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
