// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Records that are split by owner, in every format and after saving. */
#include <string.h>

#include "analysis/compare.h"
#include "record/path.h"
#include "records.h"

#define OPTIONS(...) ((struct pmc_render_options){ __VA_ARGS__ })
#define OWNER(record, kind, ...) \
	pmc_record_add_owner(record, (struct pmc_owner){ PMC_OWNER_IS_##kind, __VA_ARGS__ })

static struct pmc_record *new_record(const char *events)
{
	struct pmc_record *record = pmc_record_new();
	g_auto(GStrv) words = g_strsplit(events, " ", 0);

	record->command = "./work";
	for (char **word = words; *word; word++) {
		g_auto(GStrv) halves = g_strsplit(*word, "@", 2);

		pmc_record_add_count(record, halves[0], halves[1])->role =
			pmc_role_from_id(halves[0]);
	}
	return record;
}

static void add(struct pmc_record *record, size_t event, struct pmc_where where, uint64_t n)
{
	struct pmc_count *count = pmc_record_count(record, event);

	assert_int_equal(
		pmc_record_add_to_owner(record, NULL, count, where, &(struct pmc_value){ n }), 0);
	assert_int_equal(
		pmc_record_add(record, count, pmc_at(where.run, where.pass, 0), n, PMC_COUNTED), 0);
}

static void add_loads(struct pmc_record *record, struct pmc_part owner, int run, uint64_t hits,
		      uint64_t misses)
{
	add(record, 0, (struct pmc_where){ run, 0, owner }, hits);
	add(record, 1, (struct pmc_where){ run, 0, owner }, misses);
}

/* Each of the @calls counts @hits and @misses. */
static void call(struct pmc_record *record, const char *name, struct pmc_part owner, int run,
		 uint64_t calls, uint64_t hits, uint64_t misses)
{
	struct pmc_record_region *region = pmc_record_get_region(record, "probe", name);
	struct pmc_where own = { run, 0, owner }, whole = pmc_at(run, 0, 0);

	assert_int_equal(pmc_record_add_calls(record, region, whole, calls, 0, 0), 0);
	assert_true(!owner.kind || !pmc_record_add_owner_calls(record, region, own, calls));
	for (size_t i = 0; i < 2; i++) {
		uint64_t each = i ? misses : hits;
		struct pmc_value value = { calls * each, PMC_COUNTED, calls, each, each };
		struct pmc_count *count = pmc_record_count(record, i);

		assert_int_equal(pmc_record_add(record, count, whole, 0, PMC_COUNTED), 0);
		assert_int_equal(pmc_record_add_in_region(record, region, count, whole, &value), 0);
		assert_true(!owner.kind ||
			    !pmc_record_add_to_owner(record, region, count, own, &value));
	}
}

/* With single blanks. It lasts until the next call. */
static const char *table(const struct pmc_record *record, struct pmc_render_options options)
{
	static char *text;
	g_autoptr(GRegex) blanks = g_regex_new(" +", 0, 0, NULL);

	g_free(text);
	text = g_regex_replace_literal(blanks, pmc_test_render(record, options), -1, 0, " ", 0,
				       NULL);
	return text;
}

static uint64_t number_at(json_t *json, const char *path)
{
	assert_true(json_is_integer(pmc_test_at(json, path)));
	return (uint64_t)json_integer_value(pmc_test_at(json, path));
}

static void assert_adds_up(json_t *whole, const char *path, uint64_t wanted)
{
	uint64_t sum = 0;
	json_t *part;
	size_t i;

	json_array_foreach(json_object_get(whole, "parts"), i, part)
		sum += number_at(part, path);
	assert_int_equal(number_at(whole, path), wanted);
	assert_int_equal(sum, wanted);
}

/* Frees @record. */
static void assert_survives_saving(struct pmc_record *record)
{
	g_autofree char *saved = g_strdup(pmc_test_render(record, OPTIONS(PMC_FORMAT_JSON)));
	g_autoptr(GPtrArray) copies = pmc_records_new();
	struct pmc_error error = {};

	pmc_records_parse(copies, saved, strlen(saved), &error);
	assert_string_equal(error.cause, "");
	for (int i = 0; i < 4 * 3 * 4; i++) {
		struct pmc_render_options options = { i % 4, i / 4 % 3, .verbose = i / 12 & 1,
						      .subtract_overhead = i / 24 };
		g_autofree char *first = g_strdup(pmc_test_render(record, options));

		assert_string_equal(pmc_test_render(copies->pdata[0], options), first);
	}
	pmc_record_free(record);
}

static struct pmc_record *by_process(void)
{
	struct pmc_record *record = new_record("l1_hit l1_miss");
	struct pmc_part idle = OWNER(record, IDLE), sh = OWNER(record, PROCESS, 7, "sh");
	struct pmc_part nginx = OWNER(record, PROCESS, 412, "nginx");

	add_loads(record, sh, 0, 100, 300);
	add_loads(record, nginx, 0, 9000, 1000);
	add_loads(record, idle, 0, 90, 10);
	add_loads(record, OWNER(record, PROCESS, 7, "=a,\n\xc3"), 0, 410, 90);
	call(record, "vfs_read", nginx, 0, 10, 30, 10);
	call(record, "vfs_read", sh, 0, 2, 10, 90);
	call(record, "vfs_read", OWNER(record, INTERRUPTS), 0, 1, 4, 1);
	return record;
}

/* The target makes @calls of vfs_read in each run, of @misses and then one more in each. */
static struct pmc_record *by_target(uint64_t calls, uint64_t misses, int runs)
{
	struct pmc_record *record = new_record("l1_hit l1_miss");
	struct pmc_part other = OWNER(record, OTHER), target = OWNER(record, TARGET);

	for (int run = 0; run < runs; run++) {
		call(record, "vfs_read", target, run, calls, 30, misses + run);
		call(record, "vfs_read", other, run, 5, 50, 50);
		call(record, "tcp_rcv", other, run, 1000, 10, 90);
		call(record, "do_exit", target, run, 1, 600, 200);
	}
	return record;
}

static void owners_are_ranked_and_the_rest_is_summed(void **state)
{
	struct pmc_record *record = by_process();

	assert_has(table(record, OPTIONS(0)), " process 412 nginx 9,000 1,000 10.00%\n"
					      " process 7 sh 100 300 75.00%\n"
					      " process 7 =a,\\x0a\\xc3 410 90 18.00%\n"
					      " idle 90 10 10.00%\n");
	assert_has(table(record, OPTIONS(.top = 1)),
		   " process 412 nginx 9,000 1,000 10.00%\n 3 more 600 400 40.00%\n");
	assert_has(table(record, OPTIONS(.top = 1, .sort = "l1_miss_rate")),
		   " process 7 sh 100 300 75.00%\n 3 more 9,500 1,100 10.38%\n");
	assert_has(table(record, OPTIONS(.top = 1)),
		   " vfs_read probe process 7 sh 2 20 180 90.00%\n"
		   " vfs_read probe 2 more 11 304 101 24.94%\n");
	assert_has(table(record, OPTIONS(.top = 1, .sort = "calls", .verbose = true)),
		   " process 412 nginx 10 300 100 25.00%\n 2 more 3 24 181 88.29%\n");
	assert_has(table(record, OPTIONS(.view = PMC_VIEW_CACHE)), "412 nginx 9,000 1,000");
	assert_has(table(record, OPTIONS(.by = PMC_PART_CPU)), "412 nginx 9,000 1,000");
	assert_has(table(record, OPTIONS(.by = PMC_PART_CPU)), "CPU 0 9,600 l1_hit");
	assert_survives_saving(record);
}

static void rounded_means_add_up(void **state)
{
	struct pmc_record *record = new_record("l1_hit l1_miss");
	g_autoptr(json_t) json = NULL;

	/* Each ran in one of three runs: alone, its means would round to 0, 1 and 0. */
	for (int i = 0; i < 30; i++) {
		struct pmc_part owner = OWNER(record, THREAD, i + 1, "short");

		add_loads(record, owner, i % 3, 1, 2);
		call(record, "f", owner, i % 3, 1, 4, 5);
	}
	json = pmc_test_json(record);
	assert_adds_up(json, "counts.0.count", 10);
	assert_adds_up(json, "counts.1.count", 20);
	assert_adds_up(pmc_test_at(json, "regions.0"), "calls", 10);
	assert_adds_up(pmc_test_at(json, "regions.0"), "counts.1.calls", 10);
	assert_adds_up(pmc_test_at(json, "regions.0"), "counts.1.sum", 50);
	assert_int_equal(number_at(json, "regions.0.parts.29.counts.1.max"), 5);
	assert_has(table(record, OPTIONS(.top = 2)), " thread 1 short 1 1 66.67%\n"
						     " thread 2 short 1 1 66.67%\n"
						     " 28 more 8 18 66.67%\n");
	assert_survives_saving(record);
}

static void an_invalid_run_is_in_no_part(void **state)
{
	struct pmc_record *record = new_record("l1_hit l1_miss");
	struct pmc_part owner = OWNER(record, COMM, 0, "make");
	g_autoptr(json_t) json = NULL;

	pmc_record_invalidate_run(record, 1);
	add_loads(record, owner, 0, 10, 10);
	add_loads(record, owner, 1, 9999, 9999);
	add_loads(record, owner, 2, 20, 10);
	pmc_record_add(record, pmc_record_count(record, 1), pmc_at(2, 0, 1), 0, PMC_INVALID);
	json = pmc_test_json(record);
	assert_adds_up(json, "counts.0.count", 15);
	assert_has(table(record, OPTIONS(0)), " comm make 15 invalid invalid\n");
	assert_survives_saving(record);
}

static void a_pass_without_the_owner_gives_no_rate(void **state)
{
	struct pmc_record *record = new_record("l1_hit l1_miss instructions duration_time");
	struct pmc_part both = OWNER(record, PROCESS, 1, "both");
	struct pmc_part late = OWNER(record, PROCESS, 2, "late");
	g_autoptr(json_t) json = NULL;

	add(record, 0, (struct pmc_where){ 0, 0, both }, 900);
	add(record, 2, (struct pmc_where){ 0, 0, both }, 5000);
	add(record, 1, (struct pmc_where){ 0, 1, both }, 100);
	add(record, 2, (struct pmc_where){ 0, 1, both }, 5000);
	add(record, 1, (struct pmc_where){ 0, 1, late }, 4);
	add(record, 2, (struct pmc_where){ 0, 1, late }, 20);
	pmc_record_add(record, pmc_record_count(record, 3), pmc_at(0, 0, PMC_ALL), 77, PMC_COUNTED);
	json = pmc_test_json(record);
	assert_adds_up(json, "counts.0.count", 900);
	assert_adds_up(json, "counts.1.count", 104);
	assert_adds_up(json, "counts.2.count", 5000);
	assert_adds_up(json, "counts.2.per_pass.1.count", 5020);
	assert_near(json_real_value(pmc_test_at(json, "parts.0.metrics.l1_miss_rate")), 0.1, 1e-9);
	assert_true(json_is_null(pmc_test_at(json, "parts.1.metrics.l1_miss_rate")));
	assert_near(json_real_value(pmc_test_at(json, "parts.1.metrics.l1_mpki")), 200, 1e-9);
	assert_true(json_is_null(pmc_test_at(json, "parts.0.counts.3.count")));
	assert_has(table(record, OPTIONS(0)), " process 2 late - 4 -\n");
	assert_survives_saving(record);
}

static void core_types_are_kept_apart(void **state)
{
	struct pmc_record *record = new_record("l1_hit@big l1_miss@big l1_hit@small l1_miss@small");
	struct pmc_where moved = { 0, 0, OWNER(record, CGROUP, 99, "/a b") };

	add_loads(record, moved.part, 0, 90, 10);
	add(record, 2, moved, 5);
	add(record, 3, moved, 15);
	add_loads(record, OWNER(record, OTHER), 0, 1, 1);
	assert_has(table(record, OPTIONS(0)), " cgroup 99 /a b big 90 10 10.00%\n"
					      " cgroup 99 /a b small 5 15 75.00%\n"
					      " other big 1 1 50.00%\n");
	assert_has(pmc_test_render(record, OPTIONS(PMC_FORMAT_SEPARATED)),
		   "\n15,,cpu_small/l1_miss/,/a b,,100.00,0.75,l1_miss_rate part=cgroup\n");
	assert_survives_saving(record);
}

static void regions_lead_with_the_target(void **state)
{
	struct pmc_record *record = by_target(10, 10, 1);

	assert_has(table(record, OPTIONS(0)), "the mean of a call by the target");
	assert_has(table(record, OPTIONS(0)), " do_exit probe 1 600.00 200.00 25.00%\n"
					      " vfs_read probe 10 30.00 10.00 25.00%\n"
					      " tcp_rcv probe 0 - -\n");
	assert_has(table(record, OPTIONS(0)), " vfs_read probe other 5 50.00 50.00 50.00%\n"
					      " tcp_rcv probe other 1,000 10.00 90.00 90.00%\n");
	assert_has(table(record, OPTIONS(.verbose = true)),
		   "vfs_read (probe): 10 calls by the target");
	assert_has(table(record, OPTIONS(.verbose = true)),
		   "tcp_rcv (probe): 0 calls by the target");
	assert_has(table(record, OPTIONS(.by = PMC_PART_CPU)), "By CPU, of all callers");
	assert_survives_saving(record);
	assert_survives_saving(by_target(10, 10, 3));
}

static void a_lone_target_looks_like_no_split(void **state)
{
	struct pmc_record *split = new_record("l1_hit l1_miss"),
			  *plain = new_record("l1_hit l1_miss");

	call(split, "f", OWNER(split, TARGET), 0, 3, 30, 10);
	call(plain, "f", (struct pmc_part){}, 0, 3, 30, 10);
	for (int i = 0; i < 4; i++) {
		struct pmc_render_options options = { i & 1 ? PMC_FORMAT_SEPARATED :
							      PMC_FORMAT_TABLE,
						      .verbose = i & 2 };
		g_autofree char *wanted = g_strdup(pmc_test_render(plain, options));

		assert_string_equal(pmc_test_render(split, options), wanted);
	}
	assert_lacks(pmc_test_render(plain, OPTIONS(PMC_FORMAT_CSV)), "part_kind");
	pmc_record_free(split);
	pmc_record_free(plain);
}

static void rows_of_owners_are_marked(void **state)
{
	struct pmc_record *record = by_process(), *target = by_target(10, 10, 1);
	const char *text = pmc_test_render(record, OPTIONS(PMC_FORMAT_CSV));

	assert_has(text, ",overhead_share,part_kind,part_id,part_name\ntotal,,,,l1_hit,9600,");
	assert_has(text, "\npart,,,,l1_miss,1000,counted,");
	assert_has(text, ",process,7,\"'=a,\\x0a\\xc3\"\n");
	text = pmc_test_render(target, OPTIONS(PMC_FORMAT_CSV));
	assert_has(text, "\nregion,vfs_read,,,l1_miss,350,");
	assert_has(text, "\nregion_part,vfs_read,,,l1_miss,100,");
	assert_lacks(text, "\nregion,vfs_read,,,l1_miss,100,");
	text = pmc_test_render(record, OPTIONS(PMC_FORMAT_SEPARATED));
	assert_has(text, "\nnginx-412,1000,,l1_miss,,100.00,0.1,l1_miss_rate part=process\n");
	assert_has(text, "\nsh-7,180,,region/probe/vfs_read/l1_miss,");
	assert_lacks(text, "all,");
	text = pmc_test_render(target, OPTIONS(PMC_FORMAT_SEPARATED));
	assert_has(text, "\n350,,region/probe/vfs_read/l1_miss,");
	assert_lacks(text, "part=");
	pmc_record_free(record);
	pmc_record_free(target);
}

static void streamed_rows_leave_room_for_owners(void **state)
{
	static const char *const wanted[][2] = {
		{ ",p999,part_kind,part_id,part_name\n", ",process,412,nginx\n" },
		{ "1.000000000,all,5,,l1_hit,", "\nsummary,nginx-412,9000,,l1_hit," },
	};

	for (int i = 0; i < 2; i++) {
		struct pmc_render_options options = { i ? PMC_FORMAT_SEPARATED : PMC_FORMAT_CSV,
						      .streams_owners = true,
						      .streamed_by = PMC_OWNER_IS_PROCESS };
		struct pmc_record *record = new_record("l1_hit l1_miss");
		struct pmc_stream stream = {};
		g_autofree char *text = NULL;
		size_t length;
		FILE *out = open_memstream(&text, &length);

		pmc_record_add_interval(pmc_record_count(record, 0), pmc_at(0, 0, PMC_ALL), 1, 5,
					PMC_COUNTED);
		assert_int_equal(pmc_render_interval(out, record, &options, &stream, NULL), 0);
		add_loads(record, OWNER(record, PROCESS, 412, "nginx"), 0, 9000, 1000);
		assert_int_equal(pmc_render_rest(out, record, &options, &stream, NULL), 0);
		fclose(out);
		assert_has(text, wanted[i][0]);
		assert_has(text, wanted[i][1]);
		pmc_record_free(record);
	}
}

static void a_ranking_is_a_table_alone(void **state)
{
	struct pmc_record *record = by_process();
	g_autoptr(GPtrArray) keys = pmc_sort_keys(record, PMC_RANK_REGIONS);
	g_autofree char *text = NULL, *joined = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	pmc_render_ranking(out, record, PMC_RANK_OWNERS,
			   &OPTIONS(.sort = "l1_miss_rate", .top = 1));
	pmc_render_ranking(out, record, PMC_RANK_REGIONS, &OPTIONS(0));
	fclose(out);
	assert_string_equal(text, "part     id  name  l1_hit  l1_miss  l1_miss_rate\n"
				  "process   7  sh       100      300        75.00%\n"
				  "3 more    -  -      9,500    1,100        10.38%\n"
				  "region    source  calls  l1_hit  l1_miss  l1_miss_rate\n"
				  "vfs_read  probe      13     324      281        46.45%\n");
	g_ptr_array_add(keys, NULL);
	joined = g_strjoinv(" ", (char **)keys->pdata);
	assert_string_equal(joined, "name calls l1_hit l1_miss l1_miss_rate");
	pmc_record_free(record);
}

static void add_function(struct pmc_record *record, struct pmc_path *path, struct pmc_value value)
{
	struct pmc_record_region *const both[] = {
		pmc_record_get_region(record, path->region.source, path->region.name), &path->region
	};
	struct pmc_count *count = pmc_record_count(record, 0);

	value.has_self = true;
	pmc_record_add(record, count, pmc_at(0, 0, 0), value.self, PMC_COUNTED);
	for (size_t i = 0; i < 2; i++) {
		pmc_record_add_calls(record, both[i], pmc_at(0, 0, 0), value.calls, 0, 0);
		pmc_record_add_in_region(record, both[i], count, pmc_at(0, 0, 0), &value);
	}
}

static void probes_are_ranked_by_self_without_their_cost(void **state)
{
	struct pmc_record *record = new_record("l1_miss");
	struct pmc_path *outer = pmc_record_get_path(record, NULL, "probe", "outer");

	/* Of the 500 that outer seems to count itself, 400 are the probes of its 100 calls. */
	add_function(record, outer,
		     (struct pmc_value){ 800, .calls = 1, .inner_overhead = 400, .self = 500,
					 .self_overhead = 400 });
	add_function(record, pmc_record_get_path(record, outer, "probe", "inner"),
		     (struct pmc_value){ 300, .calls = 100, .self = 300 });
	assert_has(table(record, OPTIONS(0)), "sorted by l1_miss (overhead subtracted)\n\n"
					      " region source calls l1_miss\n"
					      " inner probe 100 300\n outer probe 1 100\n");
	assert_has(table(record, OPTIONS(0)), " outer probe 1 400 100 25.00% 100.00%\n");
	assert_survives_saving(record);
}

static void parts_that_do_not_add_up_are_warned_of(void **state)
{
	struct pmc_record *record = by_process();

	assert_lacks(table(record, OPTIONS(0)), "warning");
	pmc_record_add(record, pmc_record_count(record, 1), pmc_at(0, 0, 0), 1, PMC_COUNTED);
	assert_has(table(record, OPTIONS(0)), "warning: the parts of l1_miss do not add up");
	assert_survives_saving(record);
}

static void bad_parts_are_refused_with_the_place(void **state)
{
	static const char *const cases[][2] = {
		{ "7", "parts must be an array" },
		{ "[7]", "parts[0].kind is missing" },
		{ "[{'kind':'user'}]", "parts[0].kind is not a known kind" },
		{ "[{'kind':'target'},{'kind':'target'}]", "parts[1].kind is that of a second" },
		{ "[{'kind':'process','id':-1}]", "parts[0].id must be a whole number" },
		{ "[{'kind':'comm','name_hex':'c'}]", "parts[0].name_hex must be" },
		{ "[{'kind':'idle','counts':[{'event':'b','count':1}]}]",
		  "counts[0].event is not one" },
		{ "[{'kind':'idle','counts':[{'event':'a','count':1,'pass':2}]}]",
		  "has no count in" },
		{ "[{'kind':'idle','counts':[{'event':'a','count':1},{'event':'a','count':1}]}]",
		  "parts[0].counts[1].event is listed twice" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *text = g_strdup_printf(
			"{'format':1,'counts':[{'event':'a','count':1}],'parts':%s}", cases[i][0]);
		g_autoptr(GPtrArray) records = pmc_records_new();
		struct pmc_error error;

		g_strdelimit(text, "'", '"');
		assert_true(pmc_records_parse(records, text, strlen(text), &error) < 0);
		assert_has(error.cause, cases[i][1]);
	}
}

static void thousands_of_owners_come_in_any_order(void **state)
{
	struct pmc_record *record = new_record("l1_hit l1_miss");
	const int n = 30000;
	char name[16];

	for (int i = 0; i < n; i++)
		OWNER(record, PROCESS, i + 1, "p");
	for (int i = 0; i < n; i++) {
		struct pmc_part owner = { PMC_PART_OWNER, i * 7919 % n };

		add_loads(record, owner, i % 2, 6, 2 * owner.id);
		snprintf(name, sizeof(name), "f%d", i % 1024);
		call(record, name, owner, i % 2, 1, 1, 1);
	}
	/* The 20 that are shown have 29,980 to 29,999, so the rest have 0 to 29,979. */
	assert_has(pmc_test_render(record, OPTIONS(0)), "89,940  449,385,210");
	pmc_record_free(record);
}

/* Frees @record. */
static struct pmc_record *saved_copy(struct pmc_record *record)
{
	const char *saved = pmc_test_render(record, OPTIONS(PMC_FORMAT_JSON));
	g_autoptr(GPtrArray) copies = g_ptr_array_new();

	assert_int_equal(pmc_records_parse(copies, saved, strlen(saved), NULL), 0);
	pmc_record_free(record);
	return copies->pdata[0];
}

/* Frees both. The text lasts until the next call. */
static const char *compared(struct pmc_record *before, struct pmc_record *after,
			    enum pmc_format format)
{
	const struct pmc_record *const records[] = { before = saved_copy(before),
						     after = saved_copy(after) };
	g_autoptr(GRegex) blanks = g_regex_new(" +", 0, 0, NULL);
	struct pmc_comparison comparison;
	g_autofree char *written = NULL;
	static char *text;
	size_t length;
	FILE *out = open_memstream(&written, &length);

	assert_int_equal(pmc_compare(&comparison, (struct pmc_sample){ records, 1 },
				     (struct pmc_sample){ records + 1, 1 }, NULL),
			 0);
	assert_int_equal(pmc_comparison_render(out, &comparison, 1, format, NULL), 0);
	fclose(out);
	pmc_comparison_free(&comparison);
	pmc_record_free(before);
	pmc_record_free(after);
	g_free(text);
	text = g_regex_replace_literal(blanks, written, -1, 0, " ", 0, NULL);
	return text;
}

static void owners_are_compared_by_name(void **state)
{
	struct pmc_record *after = new_record("l1_hit l1_miss");
	const char *text;

	add_loads(after, OWNER(after, PROCESS, 7, "nginx"), 0, 4000, 1500);
	add_loads(after, OWNER(after, PROCESS, 8, "nginx"), 0, 4000, 500);
	add_loads(after, OWNER(after, PROCESS, 412, "new"), 0, 1, 5000);
	text = compared(by_process(), after, PMC_FORMAT_TABLE);
	assert_has(text, "\nPart: process nginx\n\n event before after change\n"
			 " l1_hit 9,000 8,000 -11.11%\n l1_miss 1,000 2,000 +100.00%\n");
	assert_has(text, " 10.00% 20.00% +10.00 pp\n");
	assert_has(text, " l1_miss not measured 5,000\n");
	assert_true(strstr(text, "process new") < strstr(text, "process nginx"));
	assert_has(compared(by_process(), by_target(1, 1, 1), PMC_FORMAT_TABLE),
		   "are not split alike");
}

static void the_calls_of_the_target_are_compared(void **state)
{
	const char *text = compared(by_target(10, 9, 3), by_target(20, 39, 3), PMC_FORMAT_TABLE);
	g_autoptr(json_t) json = NULL;

	assert_has(text, "Region vfs_read (probe), the target's calls\n");
	assert_has(text, " calls 10 20 +100.00%");
	/* Both deviate by 1 in three runs: 30 +- 2.776 * sqrt(2 / 3). */
	assert_has(text, " l1_miss per call 10 40 +300.00% +277.33 to +322.67 higher\n");
	assert_has(text, " calls 0 0 ");
	assert_lacks(text, " calls 15 25 ");
	text = compared(by_target(10, 9, 1), by_target(20, 39, 1), PMC_FORMAT_CSV);
	assert_has(text, "\nprobe,vfs_read,,all,,calls,15,25,");
	assert_has(text,
		   ",calls,10,20,10,1,,,no_repeats,counted,counted,false,,part,false,target,\n");
	assert_has(text, ",l1_miss,,9,39,30,");
	assert_has(text, ",part_call,false,target,\n");
	json = json_loads(compared(by_target(10, 9, 1), by_target(20, 39, 1), PMC_FORMAT_JSON), 0,
			  NULL);
	assert_int_equal(number_at(json, "part_changes.1.before"), 90);
	assert_null(strstr(text = json_dumps(json_object_get(json, "changes"), 0), "target"));
	free((char *)text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(owners_are_ranked_and_the_rest_is_summed),
		cmocka_unit_test(rounded_means_add_up),
		cmocka_unit_test(an_invalid_run_is_in_no_part),
		cmocka_unit_test(a_pass_without_the_owner_gives_no_rate),
		cmocka_unit_test(core_types_are_kept_apart),
		cmocka_unit_test(regions_lead_with_the_target),
		cmocka_unit_test(a_lone_target_looks_like_no_split),
		cmocka_unit_test(rows_of_owners_are_marked),
		cmocka_unit_test(streamed_rows_leave_room_for_owners),
		cmocka_unit_test(a_ranking_is_a_table_alone),
		cmocka_unit_test(probes_are_ranked_by_self_without_their_cost),
		cmocka_unit_test(parts_that_do_not_add_up_are_warned_of),
		cmocka_unit_test(bad_parts_are_refused_with_the_place),
		cmocka_unit_test(thousands_of_owners_come_in_any_order),
		cmocka_unit_test(owners_are_compared_by_name),
		cmocka_unit_test(the_calls_of_the_target_are_compared),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
