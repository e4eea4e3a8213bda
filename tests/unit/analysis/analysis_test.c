// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Rates, identities, derived terms and statistics, against figures worked out by hand. */
#include <errno.h>

#include "records.h"
#include "record/stats.h"

#define WHOLE                                                                               \
	"instructions=4000000 cycles=2000000 all_loads=1000000 l1_hit=880000 fb_hit=80000 " \
	"l1_miss=40000 l2_hit=20000 l2_miss=20000 l3_hit=15000 l3_miss=5000"

#define assert_metric(analysis, id, wanted)                                \
	do {                                                               \
		assert_true(pmc_usable((analysis)->metrics[id].status));   \
		assert_near((analysis)->metrics[id].value, wanted, 1e-12); \
	} while (0)

static void every_rate_follows_its_formula(void **state)
{
	static const double wanted[] = {
		[PMC_L1_MISS_RATE] = 40.0 / 920,
		[PMC_L2_MISS_RATE] = 0.5,
		[PMC_L3_MISS_RATE] = 0.25,
		[PMC_L1_MISSES_PER_LOAD] = 0.04,
		[PMC_L1_MPKI] = 10,
		[PMC_L2_MPKI] = 5,
		[PMC_L3_MPKI] = 1.25,
		[PMC_SERVED_L1] = 0.88,
		[PMC_SERVED_FB] = 0.08,
		[PMC_SERVED_L2] = 0.02,
		[PMC_SERVED_L3] = 0.015,
		[PMC_SERVED_MEMORY] = 0.005,
		[PMC_SERVED_UNCLASSIFIED] = 0,
		[PMC_IPC] = 2,
		[PMC_FILLS_PER_L1_MISS] = 2.5,
		[PMC_ACCESSES_PER_FILL] = 15,
		[PMC_STORE_MISSES_BY_FILLS] = 60000,
		[PMC_STORE_MISSES_BY_RFO] = 50000,
		[PMC_STORE_MISSES_BY_TRANS] = 70000,
		[PMC_LLC_MISS_RATE] = 0.1,
		[PMC_LLC_LOAD_MISS_RATE] = 0.2,
		[PMC_LLC_STORE_MISS_RATE] = 0.75,
	};
	const struct pmc_analysis *a = pmc_test_analyse(
		WHOLE " all_stores=500000 l1_fills=100000 l2_all_rfo=50000 l2_trans_rfo=70000\n"
		      "llc_references=100 llc_misses=10 read_l3_hit=8 read_l3_miss=2\n"
		      "rfo_l3_hit=1 rfo_l3_miss=3");

	for (size_t id = 0; id < pmc_metric_count(); id++)
		assert_int_equal(!!pmc_formula_in(a->scheme, id), id < G_N_ELEMENTS(wanted));
	for (size_t id = 0; id < G_N_ELEMENTS(wanted); id++)
		assert_metric(a, id, wanted[id]);
	for (size_t id = 0; id <= PMC_IDENTITY_LOAD_SOURCES; id++)
		assert_int_equal(a->identities[id].verdict, PMC_IDENTITY_HOLDS);
}

static void each_identity_has_its_own_terms(void **state)
{
	const struct pmc_analysis *a =
		pmc_test_analyse("all_loads=10000000 l1_hit=1 fb_hit=10 l1_miss=100\n"
				 "l2_hit=1000 l2_miss=10000 l3_hit=100000\n"
				 "l3_miss=1000000");

	assert_int_equal(a->identities[PMC_IDENTITY_LOADS].residual, 10000000 - 111);
	assert_int_equal(a->identities[PMC_IDENTITY_L1_MISS].residual, 100 - 11000);
	assert_int_equal(a->identities[PMC_IDENTITY_L2_MISS].residual, 10000 - 1100000);
	assert_int_equal(a->identities[PMC_IDENTITY_L1_MISS_SOURCES].residual, 100 - 1101000);
	assert_int_equal(a->identities[PMC_IDENTITY_LOAD_SOURCES].residual, 10000000 - 1101011);
}

static void verdicts_change_at_the_stated_limits(void **state)
{
	static const struct {
		const char *words;
		const char *verdict;
	} cases[] = {
		{ "l1_miss=9999 l2_hit=9999 l2_miss=0", "inconclusive" },
		{ "l1_miss=9999 l2_hit=0 l2_miss=0", "inconclusive" },
		{ "l1_miss=0 l2_hit=10000 l2_miss=0", "violated" },
		{ "l1_miss=10000 l2_hit=9900 l2_miss=0", "holds" },
		{ "l1_miss=10000 l2_hit=9899 l2_miss=0", "inconclusive" },
		{ "l1_miss=10000 l2_hit=9500 l2_miss=0", "inconclusive" },
		{ "l1_miss=10000 l2_hit=9499 l2_miss=0", "violated" },
		{ "l1_miss=10000~ l2_hit=5000 l2_miss=0", "inconclusive" },
		{ "l1_miss=10000~ l2_hit=4999 l2_miss=0", "violated" },
		{ "l1_miss=10000p1 l2_hit=5000 l2_miss=0", "inconclusive" },
		{ "l1_miss=10000p1 l2_hit=4999 l2_miss=0", "violated" },
		{ "l1_miss=10000 l2_hit=10000", "not_checkable" },
		{ "l1_miss=10000 l2_hit=10000 l2_miss=0!", "not_checkable" },
		{ "l1_miss=10000 l2_hit=10000 l2_miss:u=0", "not_checkable" },
		{ "l1_miss=10000 l2_hit=10000 l2_miss@cpu_atom=0", "not_checkable" },
		{ "instructions=90000 instructions=20000p1 l1_miss=10000p1 l2_hit=1 l2_miss=0",
		  "inconclusive" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		const struct pmc_analysis *a = pmc_test_analyse(cases[i].words);
		enum pmc_identity_verdict verdict = a->identities[PMC_IDENTITY_L1_MISS].verdict;

		assert_string_equal(pmc_identity_verdict_name(verdict), cases[i].verdict);
	}
}

static void no_rate_from_a_missing_or_invalid_term(void **state)
{
	const struct pmc_analysis *a =
		pmc_test_analyse("l1_hit=5 l1_miss l2_hit=5 l2_miss=5c0 l2_miss=5!c1");

	assert_int_equal(a->metrics[PMC_L1_MISS_RATE].status, PMC_NOT_MEASURED);
	assert_int_equal(a->metrics[PMC_L2_MISS_RATE].status, PMC_INVALID);
	a = pmc_test_analyse("l1_hit=0 l1_miss=0");
	assert_false(pmc_usable(a->metrics[PMC_L1_MISS_RATE].status));
	a = pmc_test_analyse("l1_fills=10 l1_miss=11");
	assert_false(pmc_usable(a->metrics[PMC_STORE_MISSES_BY_FILLS].status));
}

static void a_violation_marks_only_the_rates_that_rest_on_it(void **state)
{
	const struct pmc_analysis *a =
		pmc_test_analyse("all_loads=100000 l1_hit=100 fb_hit=50 l1_miss=50\n"
				 "l3_hit=1 l3_miss=1");

	assert_true(a->metrics[PMC_L1_MISS_RATE].untrustworthy);
	assert_false(a->metrics[PMC_L3_MISS_RATE].untrustworthy);
	assert_metric(a, PMC_SERVED_UNCLASSIFIED, 0.998);
}

static void one_missing_term_is_derived(void **state)
{
	const struct pmc_analysis *a =
		pmc_test_analyse("all_loads=100000 l1_hit=70000 fb_hit=20000");

	assert_int_equal(a->terms[PMC_ROLE_L1_MISS].count, 10000);
	assert_int_equal(a->metrics[PMC_L1_MISS_RATE].status, PMC_DERIVED);
	assert_metric(a, PMC_L1_MISS_RATE, 0.125);
	assert_int_equal(a->identities[PMC_IDENTITY_LOADS].verdict, PMC_IDENTITY_NOT_CHECKABLE);
	assert_false(pmc_usable(a->metrics[PMC_SERVED_UNCLASSIFIED].status));
}

static void doubtful_terms_are_not_derived(void **state)
{
	static const char *const cases[] = {
		"all_loads=100 l1_hit=90 fb_hit=20",
		"all_loads=100 l1_hit=90",
		"all_loads=100 l1_hit=70 fb_hit=20 l1_miss=0!",
		"all_loads=1000~ l1_hit=970~ fb_hit=20~",
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++)
		assert_false(
			pmc_usable(pmc_test_analyse(cases[i])->terms[PMC_ROLE_L1_MISS].status));
}

static void an_identity_uses_the_pass_that_holds_it(void **state)
{
	const struct pmc_analysis *a =
		pmc_test_analyse("l1_hit=60000 l1_miss=40000 l1_miss=41000p1 l2_hit=1000p1\n"
				 "l2_miss=40000p1");

	assert_metric(a, PMC_L1_MISS_RATE, 0.4);
	assert_int_equal(a->identities[PMC_IDENTITY_L1_MISS].residual, 0);
	assert_false(a->identities[PMC_IDENTITY_L1_MISS].cross_pass);
	assert_int_equal(a->same_work, PMC_IDENTITY_INCONCLUSIVE);
	assert_int_equal(a->pass_witness, PMC_ROLE_L1_MISS);
}

static void unlike_passes_spoil_only_what_mixes_them(void **state)
{
	const struct pmc_analysis *a = pmc_test_analyse("instructions=100000 instructions=50000p1\n"
							"all_loads=9000 l2_hit=30p1 l2_miss=10p1");

	assert_int_equal(a->same_work, PMC_IDENTITY_VIOLATED);
	assert_near(a->pass_spread, 0.5, 0);
	assert_true(a->metrics[PMC_SERVED_L2].untrustworthy);
	assert_false(a->metrics[PMC_L2_MISS_RATE].untrustworthy);
	assert_metric(a, PMC_L2_MPKI, 0.2);

	a = pmc_test_analyse(
		"instructions=100000 instructions=100500p1 cycles=90000 cycles=20000p1");
	assert_int_equal(a->same_work, PMC_IDENTITY_HOLDS);
	assert_int_equal(pmc_test_analyse(WHOLE)->same_work, PMC_IDENTITY_NOT_CHECKABLE);
}

static void a_cold_first_pass_is_told_from_varying_work(void **state)
{
#define I(counts) "instructions=" counts " "
	static const struct {
		const char *words;
		bool cold;
	} cases[] = {
		{ I("90000") I("50000p1") I("50100p2"), true },
		{ I("20000") I("50000p1") I("50100p2"), true },
		{ I("90000") I("50000p1"), true },
		{ I("50000") I("90000p1"), false },
		{ I("90000") I("50000p1") I("70000p2"), false },
		{ I("100000") I("97500p1") I("94500p2"), false },
		{ I("50900") I("50000p1") I("50100p2"), false },
		{ I("900") I("500p1") I("500p2"), false },
		{ I("90000"), false },
		{ I("90000!") I("50000p1") I("50000p2"), false },
		{ I("50000") I("50000p1") "l1_miss=30000 l1_miss=11000p1", true },
		{ I("90000") I("50000p1") "l2_miss=30000p1 l2_miss=11000p2", false },
		{ "cycles=90000 cycles=50000p1", false },
		{ "instructions@p=90000 instructions@p=0p1 instructions@e=0 instructions@e=90000p1",
		  false },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		struct pmc_record *record = pmc_test_record(cases[i].words);

		if (pmc_record_first_pass_cold(record) != cases[i].cold)
			fail_msg("%s", cases[i].words);
		pmc_record_free(record);
	}
}

static void no_group_stands_for_two_busy_core_types(void **state)
{
	struct pmc_record *both = pmc_test_record("l1_hit@p=9 l1_miss@p=1 l1_hit@e=5");
	struct pmc_record *one = pmc_test_record("l1_hit@e=0 l1_miss@e=0 l1_hit@p=9 l1_miss@p=1");
	struct pmc_record *stray = pmc_test_record("l1_fills=3 l1_hit:u=9 l1_miss:u=1");
	struct pmc_count_group group;

	assert_false(pmc_record_main_group(both, &group));
	assert_true(pmc_record_main_group(one, &group));
	assert_string_equal(group.core_type, "p");
	assert_true(pmc_record_main_group(stray, &group));
	assert_int_equal(group.mode, PMC_MODE_USER);
	pmc_record_free(both);
	pmc_record_free(one);
	pmc_record_free(stray);
}

static void scopes_select_cpus_cores_runs_and_regions(void **state)
{
	struct pmc_record *record = pmc_test_full_record();
	struct pmc_scope scope = { .part = { PMC_PART_CPU, 2 }, .run = PMC_ALL };
	const struct pmc_count *instructions = pmc_record_count(record, 0);

	assert_int_equal(pmc_scope_value(&scope, instructions, PMC_ALL).count, 1600000);
	scope.part = pmc_part_holding(record, scope.part, PMC_PART_CORE);
	assert_int_equal(pmc_scope_value(&scope, instructions, PMC_ALL).count, 8000000);
	scope = (struct pmc_scope){ .run = 1 };
	assert_int_equal(pmc_scope_value(&scope, instructions, 2).count, 10000000);
	scope.region = pmc_record_region(record, 0);
	assert_int_equal(pmc_scope_value(&scope, instructions, PMC_ALL).count, 2000000);
	scope.subtract_overhead = true;
	assert_int_equal(pmc_scope_value(&scope, instructions, PMC_ALL).count, 2000000 - 30 * 500);
	pmc_record_free(record);
}

static void a_region_counts_0_in_runs_that_never_enter_it(void **state)
{
	struct pmc_record *record = pmc_test_record("cycles=1r0 cycles=1r1 cycles=1r2 cycles=1r3");
	struct pmc_record_region *region = pmc_record_get_region(record, "user", "rare");
	struct pmc_value value = { .count = 400, .calls = 8 };

	pmc_record_add_in_region(record, region, pmc_record_count(record, 0), pmc_at(1, 0, 0),
				 &value);
	pmc_record_add_calls(record, region, pmc_at(1, 0, 0), 8, 1, 0);
	value = pmc_series_get(pmc_record_series(region, pmc_record_count(record, 0)), PMC_OVERALL);
	assert_int_equal(value.count, 100);
	assert_int_equal(pmc_record_calls(region, PMC_ALL).calls, 2);
	assert_int_equal(pmc_record_calls(region, PMC_ALL).dropped, 1);
	pmc_record_free(record);
}

static void a_sum_never_wraps(void **state)
{
	struct pmc_record *record = pmc_test_record("cycles=9223372036854775807c0");

	assert_int_equal(pmc_record_add(record, pmc_record_count(record, 0), pmc_at(0, 0, 1), 1,
					PMC_COUNTED),
			 -ERANGE);
	assert_true(pmc_record_has_invalid(record));
	pmc_record_free(record);
}

/* NIST/SEMATECH's table of critical values of Student's t, for 0.975. */
static void t_matches_the_table(void **state)
{
	static const double table[][2] = {
		{ 1, 12.706 }, { 2, 4.303 },   { 4, 2.776 },   { 9, 2.262 },
		{ 30, 2.042 }, { 100, 1.984 }, { 1e9, 1.960 },
	};

	for (size_t i = 0; i < sizeof(table) / sizeof(table[0]); i++)
		assert_near(pmc_stats_t95(table[i][0]), table[i][1], 0.0005);
}

static void runs_give_mean_median_and_interval(void **state)
{
	struct pmc_record *record =
		pmc_test_record("l1_miss=10r0 l1_miss=2r1 l1_miss=4r2 l1_miss=7r3\n"
				"l1_hit=10r0 l1_hit=6r1 l1_hit=12r2 l1_hit=7r3");
	struct pmc_scope scope = { .run = PMC_ALL };
	struct pmc_stats stats = pmc_count_stats(record, &scope, pmc_record_count(record, 0));
	g_autofree struct pmc_stats *rates = pmc_metric_stats(record, &scope);

	assert_int_equal(pmc_count_total(pmc_record_count(record, 0)).count, 6);
	assert_near(stats.mean, 5.75, 0);
	assert_near(stats.median, 5.5, 0);
	assert_near(stats.margin, 3.182 * 3.5 / 2, 0.001);
	assert_near(rates[PMC_L1_MISS_RATE].mean, 0.375, 0);
	assert_int_equal(rates[PMC_L2_MISS_RATE].n, 0);
	pmc_record_free(record);
}

static void amd_has_its_own_rates_and_identities(void **state)
{
	const struct pmc_analysis *analysis = pmc_test_analyse(
		"l1_accesses=800000 demand_fills=80000 fills_from_l2=60000 fills_from_l3=15000\n"
		"fills_from_near_memory=3000 fills_from_far_memory=1000 llc_references=9 llc_misses=3");

	assert_near(analysis->metrics[PMC_L1_MISS_RATE].value, 0.1, 0);
	assert_near(analysis->metrics[PMC_L2_MISS_RATE].value, 0.25, 0);
	assert_near(analysis->metrics[PMC_L3_MISS_RATE].value, 0.25, 0);
	assert_near(analysis->metrics[PMC_FROM_ELSEWHERE].value, 0.0125, 0);
	assert_int_equal(analysis->metrics[PMC_FROM_ELSEWHERE].status, PMC_DERIVED);
	assert_int_equal(analysis->metrics[PMC_LLC_MISS_RATE].status, PMC_NOT_MEASURED);
	assert_int_equal(analysis->identities[PMC_IDENTITY_FILL_PARTS].verdict, PMC_IDENTITY_HOLDS);

	analysis = pmc_test_analyse("l1_accesses=800000 demand_fills=80000 fills_from_l2=5!");
	assert_int_equal(analysis->metrics[PMC_L1_MISS_RATE].status, PMC_COUNTED);
	assert_int_equal(analysis->metrics[PMC_L2_MISS_RATE].status, PMC_INVALID);

	/* A dead counter of all fills would read as a perfect cache. */
	analysis = pmc_test_analyse("l1_accesses=800000 demand_fills=0 fills_from_l2=60000");
	assert_true(analysis->metrics[PMC_L1_MISS_RATE].untrustworthy);

	/* Between scaled counts, a small remainder is their error. */
	analysis =
		pmc_test_analyse("demand_fills=80000~ fills_from_l2=60000~ fills_from_l3=15000~\n"
				 "fills_from_near_memory=3000~ fills_from_far_memory=1000~");
	assert_int_equal(analysis->metrics[PMC_L2_MISS_RATE].status, PMC_ESTIMATED);
	assert_int_equal(analysis->metrics[PMC_FROM_ELSEWHERE].status, PMC_NOT_MEASURED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_rate_follows_its_formula),
		cmocka_unit_test(each_identity_has_its_own_terms),
		cmocka_unit_test(verdicts_change_at_the_stated_limits),
		cmocka_unit_test(no_rate_from_a_missing_or_invalid_term),
		cmocka_unit_test(a_violation_marks_only_the_rates_that_rest_on_it),
		cmocka_unit_test(one_missing_term_is_derived),
		cmocka_unit_test(doubtful_terms_are_not_derived),
		cmocka_unit_test(an_identity_uses_the_pass_that_holds_it),
		cmocka_unit_test(unlike_passes_spoil_only_what_mixes_them),
		cmocka_unit_test(a_cold_first_pass_is_told_from_varying_work),
		cmocka_unit_test(no_group_stands_for_two_busy_core_types),
		cmocka_unit_test(scopes_select_cpus_cores_runs_and_regions),
		cmocka_unit_test(a_region_counts_0_in_runs_that_never_enter_it),
		cmocka_unit_test(a_sum_never_wraps),
		cmocka_unit_test(amd_has_its_own_rates_and_identities),
		cmocka_unit_test(t_matches_the_table),
		cmocka_unit_test(runs_give_mean_median_and_interval),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
