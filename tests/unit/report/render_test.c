// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What each format shows, and what it does with awkward text. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"

#define OPTIONS(...) ((struct pmc_render_options){ __VA_ARGS__ })
#define CACHE OPTIONS(.view = PMC_VIEW_CACHE)
#define CSV OPTIONS(.format = PMC_FORMAT_CSV)
#define SEPARATED OPTIONS(.format = PMC_FORMAT_SEPARATED)

static const struct pmc_render_options every_format[] = {
	{ .view = PMC_VIEW_COUNTS },  { .view = PMC_VIEW_CACHE },
	{ .view = PMC_VIEW_FULL },    { .format = PMC_FORMAT_JSON },
	{ .format = PMC_FORMAT_CSV }, { .format = PMC_FORMAT_SEPARATED },
};

#define FORMATS (sizeof(every_format) / sizeof(every_format[0]))

static const char *render(const char *words, struct pmc_render_options options)
{
	struct pmc_record *record = pmc_test_record(words);
	const char *text = pmc_test_render(record, options);

	pmc_record_free(record);
	return text;
}

static size_t occurrences(const char *text, const char *part)
{
	size_t n = 0;

	for (text = strstr(text, part); text; text = strstr(text + 1, part))
		n++;
	return n;
}

static void every_format_says_what_cannot_be_trusted(void **state)
{
	static const char *const emulated[FORMATS] = {
		"(emulated",	      "(emulated",    "(emulated",
		"\"emulated\": true", "counted,true", "emulated\n",
	};
	struct pmc_record *record = pmc_test_record("l1_hit=9 l1_miss=1");

	pmc_record_warn(record, "mind the erratum");
	for (size_t i = 0; i < FORMATS; i++) {
		const struct pmc_render_options options = every_format[i];

		record->machine.emulated = PMC_YES;
		assert_has(pmc_test_render(record, options), emulated[i]);
		record->machine.emulated = PMC_NO;
		assert_lacks(pmc_test_render(record, options), emulated[i]);
		assert_has(pmc_test_render(record, options), "mind the erratum");
		assert_has(render("l1_hit=9 l1_miss=777!", options), "invalid");
		assert_lacks(render("l1_hit=9 l1_miss=777!", options), "777");
		assert_true(occurrences(render("l1_hit=9~ l1_miss=1", options), "estimated") >
			    occurrences(render("l1_hit=9 l1_miss=1", options), "estimated"));
		assert_has(render("all_loads=50000 l1_hit=9 fb_hit=0 l1_miss=1", options),
			   "rest on them are untrustworthy");
	}
	pmc_record_free(record);
}

static void what_was_not_measured_is_never_0(void **state)
{
	assert_has(render("l1_hit=9 l1_miss", OPTIONS()), "not measured  l1_miss");
	assert_lacks(render("l1_hit=9 l1_miss", OPTIONS()), "miss rate");
	assert_has(render("l1_hit=9 l1_miss", CSV), "total,,,,l1_miss,,not_measured,");
	assert_has(render("l1_hit=9 l1_miss", SEPARATED), "<not counted>,,l1_miss,");
}

static void the_table_names_the_rate_and_its_denominator(void **state)
{
	assert_has(render("l1_hit=1234567 l1_miss=0", OPTIONS()), "1,234,567  l1_hit");
	assert_has(render("l1_hit=75 l1_miss=25", OPTIONS()),
		   "L1 miss rate  25.00%  L1 misses / (L1 hits + misses)\n");
	assert_has(render("rfo_l3_hit=3 rfo_l3_miss=1", OPTIONS()), "25.00%  1 of 4 demand RFOs");
	assert_has(render("l1_hit=75 l1_miss=25p1", OPTIONS()), "across passes");
	assert_has(render("l1_hit=75 fb_hit=0 all_loads=100", OPTIONS()), "derived");
}

static void core_types_are_never_added(void **state)
{
	const char *words = "l1_hit@p=90 l1_miss@p=10 l1_hit@e=50 l1_miss@e=50";

	for (size_t i = 0; i < 3; i++) {
		assert_has(render(words, every_format[i]), "10.00%");
		assert_has(render(words, every_format[i]), "50.00%");
		assert_lacks(render(words, every_format[i]), "30.00%");
	}
	assert_has(render(words, SEPARATED), "50,,cpu_e/l1_miss/,");
}

static void sentences_appear_only_where_they_apply(void **state)
{
	static const char *const cases[][2] = {
		{ "l1_hit=990000 l1_miss=10000 l2_hit=5000 l2_miss=5000", "first touches" },
		{ "all_loads=40000 l1_hit=0 fb_hit=30000 l1_miss=10000",
		  "75.00% of the loads were" },
		{ "all_loads=40000 l1_hit=0 l1_miss=10000", "probably" },
		{ "l1_miss=1000 l1_fills=90000", "fetched 90,000 lines" },
		{ "l1_miss=90000 l1_fills=1000", "fetched only 1,000" },
		{ "all_loads=40000 l1_hit=0 fb_hit=0 l1_miss=10000",
		  "75.00% of the loads fall in" },
		{ "all_loads=10000 l1_hit=0 fb_hit=0 l1_miss=15000", "50.00% more" },
		{ "l1_hit=1 l2_all_rfo=9000 l2_trans_rfo=20000", "smaller (9,000)" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		assert_has(render(cases[i][0], CACHE), cases[i][1]);
		assert_int_equal(occurrences(render(cases[i][0], CACHE), "  * "), 1);
	}
	assert_lacks(render("all_loads=50000 l1_hit=0 fb_hit=0 l1_miss=50000 l1_fills=50000\n"
			    "l2_hit=50000 l2_miss=0",
			    CACHE),
		     "  * ");
}

static void the_cache_report_fits_a_screen(void **state)
{
	struct pmc_record *record = pmc_test_full_record();
	const char *text, *region;
	size_t lines = 0;

	for (size_t i = 0; i < record->counts->len; i++)
		pmc_record_count(record, i)->intervals->len = 0;
	text = pmc_test_render(record, CACHE);
	assert_has(text, "\nRegions: the mean of a call, sorted by total 0xd1:0x08");
	assert_lacks(text, "\nRegion rx_poll");
	text = pmc_test_render(record, OPTIONS(.view = PMC_VIEW_CACHE, .verbose = true));
	region = strstr(text, "\nRegion rx_poll (mydriver): 500 calls, 2 dropped\n");
	assert_non_null(region);
	assert_has(text, "88.00%  +- 0.00%  ##########################\n");
	assert_has(text, "Same work in every pass: yes");
	assert_has(region, "Overhead of each call: 30 instructions, 0 loads (included)");
	for (; text < region; text = strchr(text, '\n') + 1, lines++)
		assert_in_range(strcspn(text, "\n"), 0, 80);
	assert_in_range(lines, 20, 30);
	pmc_record_free(record);
}

static void the_cache_report_lists_the_events_that_it_does_not_use(void **state)
{
	const char *text =
		render("l1_hit=9 l1_miss=1 instructions=77 branches=1234 llc_misses=55", CACHE);

	assert_has(text, "1,234  branches");
	assert_has(text, "55  llc_misses");
	assert_lacks(text, "77  instructions");
}

static void cpus_cores_and_overhead_are_on_request(void **state)
{
	struct pmc_record *record = pmc_test_full_record();
	struct pmc_render_options all = { .by = PMC_PART_CPU, .subtract_overhead = true };

	assert_lacks(pmc_test_render(record, OPTIONS()), "CPU 2");
	assert_lacks(pmc_test_render(record, OPTIONS()), "1,985,000");
	assert_has(pmc_test_render(record, all), "CPU 2  1,600,000  instructions");
	assert_has(pmc_test_render(record, OPTIONS(.by = PMC_PART_CORE)),
		   "core 0  8,000,000  instructions");
	assert_has(pmc_test_render(record, OPTIONS(.by = PMC_PART_CORE)),
		   "core 0          6,000,000  instructions");
	assert_has(pmc_test_render(record, all), "overhead subtracted");
	assert_has(pmc_test_render(record, all), "1,985,000");
	all.format = PMC_FORMAT_CSV;
	assert_has(pmc_test_render(record, all), "\ncpu,,2,,instructions,1600000,counted,");
	assert_has(pmc_test_render(record, all),
		   "\nregion,rx_poll,,,instructions,1985000,counted,");
	g_array_set_size(record->machine.holders[PMC_PART_CORE], 0);
	all.by = PMC_PART_CORE;
	assert_int_equal(pmc_render(stdout, record, &all, NULL), -EINVAL);
	pmc_record_free(record);
}

static void every_csv_row_has_every_column(void **state)
{
	struct pmc_record *record = pmc_test_full_record();
	char *text = strdup(pmc_test_render(record, OPTIONS(PMC_FORMAT_CSV, .by = PMC_PART_CPU)));
	char *rest = text, *line = strsep(&rest, "\n");
	size_t commas = occurrences(line, ",");

	assert_memory_equal(line, "scope,name,cpu,core_type,event,count,status,", 44);
	while (*rest)
		assert_int_equal(occurrences(strsep(&rest, "\n"), ","), commas);
	assert_int_equal(occurrences(render("l1_hit=9 l1_miss=1", CSV), "\n"), 3);
	free(text);
	pmc_record_free(record);
}

static void separated_output_has_the_columns_of_perf(void **state)
{
	struct pmc_record *record = pmc_test_record("l1_hit=75c1 l1_miss=25c1");

	record->elapsed = 2;
	assert_string_equal(
		pmc_test_render(record, OPTIONS(PMC_FORMAT_SEPARATED, .separator = ";")),
		"75;;l1_hit;2000000000;100.00;;\n"
		"25;;l1_miss;2000000000;100.00;0.25;l1_miss_rate\n");
	assert_has(pmc_test_render(record, OPTIONS(PMC_FORMAT_SEPARATED, .by = PMC_PART_CPU)),
		   "CPU1,75,,l1_hit,");
	assert_has(render("cycles=90r0 cycles=110r1", SEPARATED), "100,,cycles,10.00%,");
	pmc_record_free(record);
}

static void text_from_users_stays_text(void **state)
{
	const char *awkward = "=cmd(\"a,b\")\033[2J\n\xff\xc2\x9b\xc3\xa9";
	struct pmc_record *record = pmc_record_new();
	struct pmc_count *count = pmc_record_add_count(record, awkward, NULL);
	struct pmc_record_region *region = pmc_record_get_region(record, awkward, awkward);
	json_t *json;

	record->command = record->label = count->name = count->note = awkward;
	pmc_record_warn(record, "%s", awkward);
	pmc_record_add(record, count, pmc_at(0, 0, 0), 1, PMC_COUNTED);
	pmc_record_add_interval(count, pmc_at(0, 0, 0), 1, 1, PMC_COUNTED);
	pmc_record_add_in_region(record, region, count, pmc_at(0, 0, 0), &(struct pmc_value){ 1 });
	for (size_t i = 0; i < FORMATS; i++) {
		assert_null(strpbrk(pmc_test_render(record, every_format[i]), "\033\xff\x9b"));
		assert_lacks(pmc_test_render(record, every_format[i]), "J\n");
	}
	assert_has(pmc_test_render(record, CSV),
		   ",\"'=cmd(\"\"a,b\"\")\\x1b[2J\\x0a\\xff\\xc2\\x9b\xc3\xa9\",1,");
	assert_has(pmc_test_render(record, SEPARATED), ",'=cmd(\"a\\x2cb\")");
	json = json_loads(pmc_test_render(record, OPTIONS(PMC_FORMAT_JSON)), 0, NULL);
	assert_string_equal(json_string_value(pmc_test_at(json, "command")),
			    "=cmd(\"a,b\")\033[2J\n\xef\xbf\xbd\xc2\x9b\xc3\xa9");
	json_decref(json);
	pmc_record_free(record);
}

static void a_rare_miss_is_not_rounded_to_none(void **state)
{
	char text[PMC_NUMBER_SIZE];

	assert_string_equal(pmc_format_percent(text, 0.0000031), "0.0003%");
	assert_string_equal(pmc_format_percent(text, 0.99999), "99.999%");
	assert_string_equal(pmc_format_percent(text, 1), "100.00%");
	assert_string_equal(pmc_format_percent(text, 0.3 - (0.1 + 0.2)), "0.00%");
	assert_string_equal(pmc_format_count(text, UINT64_MAX), "18,446,744,073,709,551,615");
}

static void intervals_are_written_once_as_they_come(void **state)
{
	for (size_t i = 0; i < FORMATS; i++) {
		struct pmc_record *record = pmc_test_record("l1_hit=1333 l1_miss=7");
		struct pmc_stream stream = { 0 };
		size_t length;
		char *text;
		FILE *out = open_memstream(&text, &length);

		for (int second = 1; second <= 2; second++) {
			pmc_record_add_interval(pmc_record_count(record, 0), pmc_at(0, 0, PMC_ALL),
						second, second == 1 ? 456 : 877, PMC_COUNTED);
			assert_int_equal(
				pmc_render_interval(out, record, &every_format[i], &stream, NULL),
				0);
			if (every_format[i].format == PMC_FORMAT_JSON)
				fflush(out);
			assert_int_equal(occurrences(text, "456"),
					 every_format[i].format != PMC_FORMAT_JSON);
		}
		assert_int_equal(pmc_render_rest(out, record, &every_format[i], &stream, NULL), 0);
		assert_int_equal(occurrences(text, "456"), 1);
		assert_int_equal(occurrences(text, "877"), 1);
		assert_true(strstr(text, "1333") || strstr(text, "1,333"));
		assert_in_range(occurrences(text, "scope,name"), 0, 1);
		fclose(out);
		free(text);
		pmc_record_free(record);
	}
}

static void several_records_end_with_a_summary(void **state)
{
	g_autoptr(GPtrArray) list = pmc_records_new();
	size_t length;
	char *text;
	FILE *out = open_memstream(&text, &length);

	g_ptr_array_add(list, pmc_test_record("l1_hit=9 l1_miss=1"));
	g_ptr_array_add(list, pmc_test_record("l2_hit=1~ l2_miss=3"));
	((struct pmc_record *)list->pdata[0])->machine.emulated = PMC_YES;
	assert_int_equal(pmc_render_records(out, list, &every_format[2], NULL), 0);
	assert_has(text, "  #1      10.00%       -   -  not checkable  emulated\n"
			 "  #2           -  75.00%   -  not checkable  estimated\n");
	fclose(out);
	free(text);
}

static void a_full_disk_is_an_error(void **state)
{
	struct pmc_record *record = pmc_test_full_record();

	for (size_t i = 0; i < FORMATS; i++) {
		FILE *full = fopen("/dev/full", "w");

		assert_int_equal(pmc_render(full, record, &every_format[i], NULL), -ENOSPC);
		fclose(full);
	}
	pmc_record_free(record);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_format_says_what_cannot_be_trusted),
		cmocka_unit_test(what_was_not_measured_is_never_0),
		cmocka_unit_test(the_table_names_the_rate_and_its_denominator),
		cmocka_unit_test(core_types_are_never_added),
		cmocka_unit_test(sentences_appear_only_where_they_apply),
		cmocka_unit_test(the_cache_report_fits_a_screen),
		cmocka_unit_test(the_cache_report_lists_the_events_that_it_does_not_use),
		cmocka_unit_test(cpus_cores_and_overhead_are_on_request),
		cmocka_unit_test(every_csv_row_has_every_column),
		cmocka_unit_test(separated_output_has_the_columns_of_perf),
		cmocka_unit_test(text_from_users_stays_text),
		cmocka_unit_test(a_rare_miss_is_not_rounded_to_none),
		cmocka_unit_test(intervals_are_written_once_as_they_come),
		cmocka_unit_test(several_records_end_with_a_summary),
		cmocka_unit_test(a_full_disk_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
