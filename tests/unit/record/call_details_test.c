// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Histograms, paths, units, single calls and regions' intervals, as measured and as saved. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "import/import.h"
#include "record/calls.h"
#include "record/histogram.h"
#include "record/path.h"
#include "records.h"
#include "report/calls.h"

#define OPTIONS(...) ((struct pmc_render_options){ __VA_ARGS__ })
#define BIN(...) ((struct pmc_bin){ __VA_ARGS__ })
#define VALUE(...) (&(struct pmc_value){ __VA_ARGS__ })
#define OK(call) assert_int_equal(call, 0)
#define assert_at(json, path, wanted) \
	assert_near(json_number_value(pmc_test_at(json, path)), wanted, 0)

static struct pmc_record *saved_copy(const struct pmc_record *record)
{
	const char *text = pmc_test_render(record, OPTIONS(PMC_FORMAT_JSON));
	g_autoptr(GPtrArray) list = pmc_records_new();
	struct pmc_error error;

	if (pmc_records_parse(list, text, strlen(text), &error))
		fail_msg("%s", error.cause);
	return g_ptr_array_steal_index(list, 0);
}

enum side_file {
	CALLS,
	FOLDED,
	NET_FOLDED
};

/* To free(). */
static char *side_file(struct pmc_record *record, enum side_file kind)
{
	g_autoptr(GPtrArray) list = g_ptr_array_new();
	size_t length;
	char *text;
	FILE *out = open_memstream(&text, &length);

	g_ptr_array_add(list, record);
	OK(kind == CALLS ? pmc_write_calls(out, list, NULL) :
			   pmc_write_folded(out, list, kind == NET_FOLDED, NULL));
	fclose(out);
	return text;
}

static void percentiles_go_by_the_nearest_rank(void **state)
{
	const struct pmc_bin bins[] = { { 5, 5, 900 }, { 96, 103, 99 }, { 1024, 1151, 1 } };
	g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct pmc_bin));

	g_array_append_vals(all, bins, 3);
	assert_int_equal(pmc_percentile(all, NULL, 900), 5);
	assert_int_equal(pmc_percentile(all, NULL, 901), 99);
	assert_int_equal(pmc_percentile(all, NULL, 999), 99);
	assert_int_equal(pmc_percentile(all, NULL, 1000), 1087);
	assert_int_equal(pmc_percentile(all, VALUE(.min = 5, .max = 1030), 1000), 1030);
	/* 99.9% of 1,001 calls is 999.999, and so the rank is 1,000. */
	g_array_index(all, struct pmc_bin, 2).calls = 2;
	assert_int_equal(pmc_percentile(all, NULL, 999), 1087);
	g_array_remove_index(all, 0);
	assert_int_equal(pmc_percentile(all, VALUE(.min = 102, .max = 1030), 500), 102);
	for (guint i = 0; i < 2; i++)
		g_array_index(all, struct pmc_bin, i).calls = INT64_MAX;
	assert_int_equal(pmc_percentile(all, NULL, 500), 99);
	assert_int_equal(pmc_percentile(all, NULL, 501), 1087);
}

static void bins_are_of_the_first_pass_and_valid_runs(void **state)
{
	struct pmc_record *record = pmc_test_record("l1_miss=1");
	struct pmc_record_region *region = pmc_record_get_region(record, "user", "r");
	struct pmc_count *count = pmc_record_count(record, 0);
	const struct pmc_bin wanted[] = { { 3, 3, 2 }, { 16, 17, 10 } };
	g_autoptr(GArray) sum = g_array_new(false, false, sizeof(struct pmc_bin));
	const struct {
		int run, pass, result;
		struct pmc_bin bin;
	} steps[] = {
		{ 0, 1, 0, { 7, 7, 1 } },
		{ 0, 0, 0, { 16, 17, 4 } },
		{ 1, 0, 0, { 16, 17, 100 } },
		{ 2, 0, 0, { 16, 17, 1 } },
		{ 2, 0, 0, { 3, 3, 1 } },
		{ 2, 0, 0, { 9, 9, 0 } },
		{ 2, 0, -EINVAL, { 15, 16, 1 } },
		{ 2, 0, -EINVAL, { 17, 17, 1 } },
		{ 2, 0, -ERANGE, { 3, 3, INT64_MAX } },
	};

	OK(pmc_record_invalidate_run(record, 1));
	OK(pmc_record_add_in_region(record, region, count, pmc_at(0, 0, 0), VALUE(1, .calls = 6)));
	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
		assert_int_equal(pmc_record_add_bin(record, region, count,
						    pmc_at(steps[i].run, steps[i].pass, 0),
						    steps[i].bin),
				 steps[i].result);
	for (int i = 0; i < 2; i++)
		assert_true(pmc_histogram_add(sum, pmc_record_histogram(region, count)));
	assert_int_equal(sum->len, 2);
	assert_memory_equal(sum->data, wanted, sizeof(wanted));
	OK(pmc_record_add_in_region(record, region, count, pmc_at(2, 0, 0), VALUE(0, PMC_INVALID)));
	assert_null(pmc_record_histogram(region, count));
	pmc_record_free(record);
}

static void the_self_of_some_calls_is_not_that_of_all(void **state)
{
	const struct pmc_value with = { 9, .calls = 1, .self = 4, .has_self = true };
	struct pmc_value sum = {};

	pmc_value_add(&sum, &with);
	pmc_value_add(&sum, VALUE(0));
	assert_true(sum.has_self);
	pmc_value_add(&sum, VALUE(9, .calls = 1));
	pmc_value_add(&sum, &with);
	assert_false(sum.has_self);
}

/* Two calls that each count @each, of which a quarter is their own. */
static void add_two_calls(struct pmc_record *record, struct pmc_count *count,
			  struct pmc_where where, uint64_t each)
{
	struct pmc_record_region *region = pmc_record_get_region(record, "drv", "rx");
	struct pmc_path *open = pmc_record_get_path(record, NULL, "user", "main");
	struct pmc_path *path = pmc_record_get_path(record, open, "drv", "rx");
	struct pmc_value value = {
		2 * each,	  .calls = 2,	      .min = each,
		.max = each,	  .overhead = 3,      .units = 5 + where.run,
		.self = each / 2, .self_overhead = 6, .has_self = true,
	};
	struct pmc_single_call call = { region, 10 + where.run, 3, where.part.id, 7, 8, where.run };

	OK(pmc_record_add(record, count, where, 1000, PMC_COUNTED));
	OK(pmc_record_add_interval(count, where, 0.5, 1000, PMC_COUNTED));
	OK(pmc_record_add_calls(record, region, where, 2, 0, 0));
	OK(pmc_record_add_calls(record, &path->region, where, 2, 0, 0));
	OK(pmc_record_add_in_region(record, region, count, where, &value));
	OK(pmc_record_add_in_region(record, &path->region, count, where, &value));
	OK(pmc_record_add_bin(record, region, count, where, BIN(each, each + 3, 2)));
	OK(pmc_record_add_call(record, &call, &count, &each, 1));
	OK(pmc_record_add_region_interval(region, count, pmc_at(where.run, 0, PMC_ALL), 0.5,
					  &value));
}

/* Four runs on a hybrid. The third is invalid, and the region is idle in the last. */
static struct pmc_record *hybrid_record(void)
{
	struct pmc_record *record = pmc_test_record("l1_miss@cpu_core l1_miss@cpu_atom");

	OK(pmc_record_invalidate_run(record, 2));
	for (int run = 0; run < 3; run++) {
		add_two_calls(record, pmc_record_count(record, 0), pmc_at(run, 0, 0),
			      run ? 60 : 32);
		add_two_calls(record, pmc_record_count(record, 1), pmc_at(run, 0, 4), 48);
	}
	for (int i = 0; i < 2; i++)
		OK(pmc_record_add(record, pmc_record_count(record, i), pmc_at(3, 0, 4 * i), 1000,
				  0));
	record->missing_calls = 12;
	return record;
}

static void the_keys_hold_what_was_added(void **state)
{
	struct pmc_record *record = hybrid_record();
	g_autoptr(json_t) json = pmc_test_json(record);
	g_autofree char *folded = side_file(record, FOLDED), *net = side_file(record, NET_FOLDED);

	assert_at(json, "regions.0.counts.0.p50", 33);
	assert_at(json, "regions.0.counts.0.p90", 60);
	assert_at(json, "regions.0.counts.0.histogram.1.1", 63);
	assert_at(json, "regions.0.counts.0.histogram.1.2", 2);
	assert_at(json, "regions.0.counts.0.self", 15); /* (16 + 30) / 3 */
	assert_at(json, "regions.0.counts.0.per_unit", (64 + 120) / 11.0);
	assert_at(json, "regions.0.units", 7); /* 2 * 11 / 3 */
	assert_at(json, "regions.0.counts.0.intervals.1", 120);
	assert_at(json, "regions.0.counts.0.interval_units.1", 6);
	assert_at(json, "paths.0.calls", 0);
	assert_at(json, "paths.1.calls", 3); /* 8 / 3 */
	assert_at(json, "paths.1.counts.1.self", 16);
	assert_true(json_is_null(pmc_test_at(json, "paths.1.counts.1.min")));
	assert_string_equal(json_string_value(pmc_test_at(json, "paths.1.path.0")), "main");
	assert_string_equal(json_string_value(pmc_test_at(json, "paths.1.sources.1")), "drv");
	assert_at(json, "missing_calls", 12);
	assert_string_equal(folded, "main 0\nmain;rx 31\n");
	assert_string_equal(net, "main 0\nmain;rx 23\n");
	pmc_record_free(record);
}

static void a_saved_record_gives_the_same_output(void **state)
{
	struct pmc_record *record = hybrid_record(), *copy = saved_copy(record);

	for (int i = 0; i < 16; i++) {
		struct pmc_render_options options = { i % 4, .by = i & 4 ? PMC_PART_CPU : PMC_WHOLE,
						      .subtract_overhead = i & 8 };
		g_autofree char *first = NULL;

		/* JSON keeps the order of the keys that were saved. */
		if (options.format == PMC_FORMAT_JSON && i > 4)
			continue;
		first = g_strdup(pmc_test_render(record, options));
		assert_string_equal(pmc_test_render(copy, options), first);
	}
	for (enum side_file kind = CALLS; kind <= NET_FOLDED; kind++) {
		g_autofree char *first = side_file(record, kind), *second = side_file(copy, kind);

		assert_string_equal(first, second);
	}
	assert_int_equal(copy->missing_calls, 12);
	pmc_record_free(copy);
	pmc_record_free(record);
}

static void a_row_sums_core_types_and_leaves_the_unknown_empty(void **state)
{
	struct pmc_record *record = pmc_test_record("cpu@cpu_core cpu@cpu_atom a,b");
	struct pmc_count *again = pmc_record_add_count(record, "a,b", NULL);
	struct pmc_count *const *counts = (struct pmc_count **)record->counts->pdata;
	struct pmc_single_call call = {
		pmc_record_get_region(record, "user", "=x\n"), 5, 4, 3, 2, 1
	};
	const uint64_t values[] = { 10, 20, 0 };
	struct pmc_record *copy;
	g_autofree char *text = NULL;

	OK(pmc_record_add_call(record, &call, counts, values, 3));
	OK(pmc_record_add_call(record, &call, &again, values, 1));
	call.status = PMC_INVALID;
	OK(pmc_record_add_call(record, &call, counts, values, 3));
	copy = saved_copy(record);
	text = side_file(copy, CALLS);
	assert_string_equal(text, "source,name,time_ns,cpu,pid,tid,units,cpu,\"a,b\",\"a,b\"\n"
				  "user,'=x\\x0a,5,3,2,1,4,30,0,\n"
				  "user,'=x\\x0a,5,3,2,1,4,,,10\n"
				  "user,'=x\\x0a,5,3,2,1,4,,,\n");
	pmc_record_free(copy);
	pmc_record_free(record);
}

static void many_calls_are_saved_compactly_and_in_order(void **state)
{
	struct pmc_record *record = pmc_test_record("l1_miss=1");
	struct pmc_single_call call = { pmc_record_get_region(record, "user", "r") };
	g_autoptr(GString) wanted = g_string_new("source,name,time_ns,cpu,pid,tid,units,l1_miss\n");
	struct pmc_count *count = pmc_record_count(record, 0);
	g_autoptr(GPtrArray) list = pmc_records_new();
	g_autofree char *text = NULL;
	const char *json;
	FILE *file;

	for (int i = 0; i < 20000; i++) {
		call.time_ns = i;
		OK(pmc_record_add_call(record, &call, &count, &call.time_ns, 1));
		g_string_append_printf(wanted, "user,r,%d,0,0,0,0,%d\n", i, i);
	}
	json = pmc_test_render(record, OPTIONS(PMC_FORMAT_JSON));
	assert_true(strlen(json) < 20000 * 30);
	file = fmemopen((void *)json, strlen(json), "r");
	OK(pmc_import_stream(list, file, "saved", &(struct pmc_import_options){}, NULL));
	fclose(file);
	text = side_file(list->pdata[0], CALLS);
	assert_true(!strcmp(text, wanted->str));
	pmc_record_free(record);
}

/* As stat does it. The region first runs in the second interval. */
static char *stream(struct pmc_record *record, struct pmc_render_options options)
{
	struct pmc_count *count = pmc_record_count(record, 0);
	struct pmc_where where = pmc_at(0, 0, PMC_ALL);
	struct pmc_stream state = {};
	size_t length;
	char *text;
	FILE *out = open_memstream(&text, &length);

	for (int second = 1; second <= 3; second++) {
		OK(pmc_record_add_interval(count, where, second, 1000, PMC_COUNTED));
		if (second > 1)
			OK(pmc_record_add_region_interval(
				pmc_record_get_region(record, "user", "r"), count, where, second,
				VALUE(100 * second, .calls = 2, .units = 8, .overhead = 10)));
		OK(pmc_render_interval(out, record, &options, &state, NULL));
	}
	fclose(out);
	return g_steal_pointer(&text);
}

static void intervals_of_regions_are_streamed_once_after_the_totals(void **state)
{
	const char *const wanted[] = {
		[PMC_FORMAT_TABLE] =
			"1,000  l1_miss\n       3.000 s              280  region r (user), 2 calls, 8 units, overhead subtracted: l1_miss\n",
		[PMC_FORMAT_CSV] =
			"\nregion_interval,r,,,l1_miss,280,counted,,,all,user,2,,,,,10,true,3.000000000,1,1,,,,,,,,,,140,,,,8,35,,,,\n",
		[PMC_FORMAT_SEPARATED] =
			"3.000000000,1000,,l1_miss,1000000000,100.00,,\n"
			"3.000000000,280,,region/user/r/l1_miss,,100.00,,calls=2 overhead_subtracted\n",
	};

	for (enum pmc_format format = 0; format < G_N_ELEMENTS(wanted); format++) {
		struct pmc_render_options options = { format, .subtract_overhead = true };
		struct pmc_record *record, *copy;
		g_autofree char *text = NULL;

		if (!wanted[format])
			continue;
		record = pmc_test_record("l1_miss=3000");
		text = stream(record, options);
		assert_true(g_str_has_suffix(text, wanted[format]));
		assert_has(text, "180");
		assert_lacks(strstr(text, "180") + 1, "180");
		copy = saved_copy(record);
		assert_has(pmc_test_render(copy, options), format ? text : wanted[format]);
		pmc_record_free(copy);
		pmc_record_free(record);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_go_by_the_nearest_rank),
		cmocka_unit_test(bins_are_of_the_first_pass_and_valid_runs),
		cmocka_unit_test(the_self_of_some_calls_is_not_that_of_all),
		cmocka_unit_test(the_keys_hold_what_was_added),
		cmocka_unit_test(a_saved_record_gives_the_same_output),
		cmocka_unit_test(a_row_sums_core_types_and_leaves_the_unknown_empty),
		cmocka_unit_test(many_calls_are_saved_compactly_and_in_order),
		cmocka_unit_test(intervals_of_regions_are_streamed_once_after_the_totals),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
