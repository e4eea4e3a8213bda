// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Repeated runs: exact means, runs that are invalid, and the columns of -x and CSV. */
#include <stdlib.h>
#include <string.h>

#include "records.h"

#define OPTIONS(...) ((struct pmc_render_options){ __VA_ARGS__ })

/* Takes @record. */
static struct pmc_record *save_and_read(struct pmc_record *record)
{
	const char *text = pmc_test_render(record, OPTIONS(PMC_FORMAT_JSON));
	g_autoptr(GPtrArray) list = pmc_records_new();
	struct pmc_error error;

	if (pmc_records_parse(list, text, strlen(text), &error))
		fail_msg("%s", error.cause);
	pmc_record_free(record);
	return g_ptr_array_steal_index(list, 0);
}

static void add_calls(struct pmc_record *record, struct pmc_where where, uint64_t calls,
		      uint64_t each)
{
	struct pmc_record_region *region = pmc_record_get_region(record, "user", "r");
	struct pmc_value value = { calls * each, .calls = calls, .min = each, .max = each };

	assert_int_equal(pmc_record_add_calls(record, region, where, calls, 0, 0), 0);
	assert_int_equal(pmc_record_add_in_region(record, region, pmc_record_count(record, 0),
						  where, &value),
			 0);
}

static double mean_in_region(const struct pmc_record *record, enum pmc_part_kind kind, int id)
{
	struct pmc_scope scope = { .region = pmc_record_region(record, 0), { kind, id }, PMC_ALL };

	return pmc_scope_value(&scope, pmc_record_count(record, 0), PMC_ALL).mean;
}

static void means_come_from_exact_totals(void **state)
{
	struct pmc_record *record = pmc_test_record("all_loads=1r0 all_loads=1r1 all_loads=1r2");

	pmc_record_set_core(record, 0, 0);
	pmc_record_set_core(record, 1, 0);
	add_calls(record, pmc_at(0, 0, 0), 1, 3003);
	add_calls(record, pmc_at(1, 0, 0), 1, 3003);
	add_calls(record, pmc_at(2, 0, 0), 2, 3003);
	add_calls(record, pmc_at(0, 0, 1), 1, 10);
	add_calls(record, pmc_at(2, 0, 1), 1, 31);
	for (int i = 0; i < 2; i++, record = save_and_read(record)) {
		assert_near(mean_in_region(record, PMC_PART_CPU, 0), 3003, 0);
		assert_near(mean_in_region(record, PMC_PART_CPU, 1), 20.5, 0);
		assert_near(mean_in_region(record, PMC_PART_CORE, 0), (4 * 3003 + 41) / 6.0, 0);
		assert_near(mean_in_region(record, PMC_WHOLE, 0), (4 * 3003 + 41) / 6.0, 0);
		assert_has(pmc_test_render(record, OPTIONS(.by = PMC_PART_CPU)), "3003.00");
		assert_has(pmc_test_render(record, OPTIONS(PMC_FORMAT_CSV, .by = PMC_PART_CPU)),
			   ",20.5,0,\n");
	}
	pmc_record_free(record);
}

/* Each run misses 10%, apart from an invalid one, which is ten times as long and misses 50%. */
static struct pmc_record *record_with_invalid(int runs, int bad, enum pmc_status status)
{
	struct pmc_record *record = pmc_test_record("l1_hit l1_miss");

	for (int run = 0; run < runs; run++) {
		struct pmc_where where = pmc_at(run, 0, 1);
		uint64_t misses = run == bad ? 77777 : 100 + 10 * run;

		if (run == bad)
			assert_int_equal(pmc_record_invalidate_run(record, run), 0);
		pmc_record_add(record, pmc_record_count(record, 0), where,
			       run == bad ? misses : 9 * misses, run == bad ? status : PMC_COUNTED);
		pmc_record_add(record, pmc_record_count(record, 1), where, misses, PMC_COUNTED);
		add_calls(record, where, run == bad ? 100 : 4, run == bad ? 77777 : 50);
	}
	return record;
}

static void an_invalid_run_is_in_no_figure(void **state)
{
	for (int i = 0; i < 4; i++) {
		struct pmc_record *record =
			record_with_invalid(3, 1, i % 2 ? PMC_INVALID : PMC_COUNTED);
		struct pmc_render_options options = { .by = PMC_PART_CPU };
		json_t *json;

		record = i < 2 ? record : save_and_read(record);
		json = pmc_test_json(record);
		assert_int_equal(json_integer_value(pmc_test_at(json, "counts.1.count")), 110);
		assert_int_equal(json_integer_value(pmc_test_at(json, "counts.1.stats.n")), 2);
		assert_int_equal(json_integer_value(pmc_test_at(json, "regions.0.calls")), 4);
		assert_int_equal(json_integer_value(pmc_test_at(json, "invalid_runs.0")), 2);
		assert_true(json_is_null(pmc_test_at(json, "counts.1.runs.1")));
		assert_true(json_is_null(pmc_test_at(json, "regions.0.runs.1.calls")));
		assert_near(json_real_value(pmc_test_at(json, "metrics.l1_miss_rate")), 0.1, 1e-12);
		assert_near(json_real_value(pmc_test_at(json, "metric_stats.l1_miss_rate.stddev")),
			    0, 1e-12);
		assert_true(pmc_record_has_invalid(record));
		assert_has(pmc_test_render(record, options), "mean of 2 runs, without 1 invalid");
		assert_has(pmc_test_render(record, options), "4 calls");
		options.format = PMC_FORMAT_SEPARATED;
		assert_has(pmc_test_render(record, options), "CPU1,110,,l1_miss,");
		assert_has(pmc_test_render(record, options), "CPU1,200,,region/");
		assert_has(pmc_test_render(record, options), "l1_miss_rate runs=2/3\n");
		assert_has(pmc_test_render(record, OPTIONS(PMC_FORMAT_CSV)), ",2,110.0,");
		assert_has(pmc_test_render(record, OPTIONS(PMC_FORMAT_CSV)), ",,1,\n");
		json_decref(json);
		pmc_record_free(record);
	}
}

static void without_a_valid_run_the_counts_are_invalid(void **state)
{
	struct pmc_record *record = record_with_invalid(1, 0, PMC_COUNTED);

	for (int i = 0; i < 2; i++, record = save_and_read(record)) {
		assert_int_equal(pmc_count_total(pmc_record_count(record, 0)).status, PMC_INVALID);
		assert_has(pmc_test_render(record, OPTIONS(.verbose = true)),
			   "Region r (user): invalid");
		assert_has(pmc_test_render(record, OPTIONS()),
			   "  r       user    invalid  invalid");
		for (enum pmc_format format = 0; format <= PMC_FORMAT_SEPARATED; format++) {
			assert_lacks(pmc_test_render(record, OPTIONS(format, .by = PMC_PART_CPU)),
				     "777");
			assert_has(pmc_test_render(record, OPTIONS(format, .by = PMC_PART_CPU)),
				   "invalid");
		}
	}
	pmc_record_free(record);
}

/* Frees @text. */
static void assert_constant_columns(char *text)
{
	int first = -1, rows = 0;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		bool quoted = false;
		int commas = 0;

		if (!*line || *line == '#')
			continue;
		for (const char *c = line; *c; c++) {
			quoted ^= *c == '"';
			commas += *c == ',' && !quoted;
		}
		first = rows++ ? first : commas;
		if (commas != first)
			fail_msg("%d separators, not %d, in: %s", commas, first, line);
	}
	assert_true(rows > 2);
	free(text);
}

/* As stat does it: a run's intervals go out before its totals are added. */
static void measure(FILE *out, struct pmc_render_options options, int runs, bool intervals)
{
	struct pmc_record *record = pmc_test_record("l1_hit l1_miss lacking");
	struct pmc_record_region *idle = pmc_record_get_region(record, "probe", "idle");
	int cpu = options.by ? 1 : PMC_ALL;
	struct pmc_stream stream = { 0 };

	record->n_planned_runs = runs;
	pmc_record_set_core(record, 1, 0);
	for (int run = 0; run < runs; run++) {
		for (int i = 0; i < 2 && intervals; i++) {
			pmc_record_add_interval(pmc_record_count(record, i), pmc_at(run, 0, cpu), 1,
						5, 0);
			assert_int_equal(pmc_render_interval(out, record, &options, &stream, NULL),
					 0);
		}
		for (int i = 0; i < 2; i++)
			pmc_record_add(record, pmc_record_count(record, i), pmc_at(run, 0, 1), 5,
				       0);
		add_calls(record, pmc_at(run, 0, 1), 2, 7);
		pmc_record_add_in_region(record, idle, pmc_record_count(record, 0),
					 pmc_at(run, 0, 1), &(struct pmc_value){ 0 });
	}
	assert_int_equal(pmc_render_rest(out, record, &options, &stream, NULL), 0);
	pmc_record_free(record);
}

static void the_columns_are_constant(void **state)
{
	static const enum pmc_part_kind kinds[] = { PMC_WHOLE, PMC_PART_CPU, PMC_PART_CORE };

	for (int i = 0; i < 24; i++) {
		enum pmc_format format = i & 1 ? PMC_FORMAT_CSV : PMC_FORMAT_SEPARATED;
		size_t length;
		char *text;
		FILE *out = open_memstream(&text, &length);

		measure(out, OPTIONS(format, .by = kinds[i / 8]), i & 2 ? 2 : 1, i & 4);
		fclose(out);
		assert_has(text, "lacking");
		assert_constant_columns(text);
	}
}

static void unlike_records_share_their_columns(void **state)
{
	g_autoptr(GPtrArray) list = pmc_records_new();
	size_t length;
	char *text;
	FILE *out = open_memstream(&text, &length);

	g_ptr_array_add(list, pmc_test_record("cycles=1"));
	g_ptr_array_add(list, pmc_test_full_record());
	assert_int_equal(pmc_render_records(out, list,
					    &OPTIONS(PMC_FORMAT_SEPARATED, .by = PMC_PART_CPU),
					    NULL),
			 0);
	fclose(out);
	assert_constant_columns(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(means_come_from_exact_totals),
		cmocka_unit_test(an_invalid_run_is_in_no_figure),
		cmocka_unit_test(without_a_valid_run_the_counts_are_invalid),
		cmocka_unit_test(the_columns_are_constant),
		cmocka_unit_test(unlike_records_share_their_columns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
