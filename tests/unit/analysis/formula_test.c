// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The language of formulas, the passes that they get, and top-down beside Intel's own formulas. */
#include <errno.h>
#include <string.h>

#include "analysis/metrics/request.h"
#include "lib/vendor/identify.h"
#include "lib/intel/model.h"
#include "lib/core/selector.h"
#include "lib/intel/events.h"
#include "lib/tables/metrics.h"
#include "records.h"

static struct pmc_error error;

/* The metric "m" of @definitions, which have ';' between them, over the counts of @words. */
static int work_out(const char *words, const char *definitions, struct pmc_metric *metric)
{
	struct pmc_record *record = pmc_test_record(words);
	g_auto(GStrv) texts = g_strsplit(definitions, ";", -1);
	struct pmc_metric_request request = { 0 };
	int err = 0;

	*metric = (struct pmc_metric){ .status = PMC_NOT_MEASURED };
	for (char **text = texts; *text && !err; text++)
		err = pmc_request_define(&request, *text, &error);
	err = err ?: pmc_request_apply(&request, record, NULL, &error);
	pmc_for_each(const struct pmc_asked, asked, record->asked) {
		g_autofree struct pmc_analysis *analysis =
			pmc_analyse(record, &PMC_SCOPE(asked->group));

		if (!strcmp(pmc_formula(asked->id)->key, "m"))
			*metric = analysis->metrics[asked->id];
	}
	pmc_request_clear(&request);
	pmc_record_free(record);
	return err;
}

static void operators_bind_as_in_perf(void **state)
{
	static const struct {
		const char *text;
		double value; /* NAN: none */
	} cases[] = {
		{ "1 + 2 * 3", 7 },
		{ "9 - 4 - 2", 3 },
		{ "24 / 4 / 2", 3 },
		{ "2 * 7.9 % 4", 3 },
		{ "-2 * -3 - -1", 7 },
		{ "1 + 1 < 3", 1 },
		{ "3 > 2 > 1", 0 },
		{ "4 & 2 > 1", 1 },
		{ "1 ^ 1 & 0", 1 },
		{ "1 | 1 ^ 1", 1 },
		{ "2 ^ 3", 0 },
		{ "1 + 1 if 0 | 0 else 5 if 1 else 6", 5 },
		{ "min(3, 2) + max(3, 2 * 4)", 10 },
		{ "d_ratio(1, 4) + d_ratio(1, 0)", 0.25 },
		{ "1e3 + 25e-2 + .5 + 2.", 1002.75 },
		{ "1 / 0", NAN },
		{ "1 % 0.5", NAN },
		{ "max(1 / 0, 2)", NAN },
		{ "1 if 1 / 0 else 2", NAN },
		{ "3 if 1 else 1 / 0", 3 },
		{ "NaN", NAN },
	};
	static const char *const forms[] = { "\\1", "(\\1 * cycles)" };
	g_autoptr(GRegex) numbers = g_regex_new("(?<![\\w.]|e-)(\\d+)(?![\\w.])", 0, 0, NULL);
	struct pmc_metric metric;

	/* Once as constants, and once so that each whole number rests on a count. */
	for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
		g_autofree char *text =
			g_regex_replace(numbers, cases[i / 2].text, -1, 0, forms[i % 2], 0, NULL);
		g_autofree char *definition = g_strconcat("m=", text, NULL);
		double wanted = cases[i / 2].value;

		assert_int_equal(work_out("cycles=1", definition, &metric), 0);
		if (pmc_usable(metric.status) ? metric.value != wanted : !isnan(wanted))
			fail_msg("%s gave %g", text, metric.value);
	}
}

static void names_are_events_metrics_and_functions(void **state)
{
	static const char counts[] = "cycles=300 cycles:k=30 instructions=100 l1_hit=6 l1_miss=2";
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "m=cpu\\-cycles / cpu@INST_RETIRED.ANY@", 3 },
		{ "m=cycles:k / cycles", 0.1 },
		{ "m=2 * cpi;cpi=cycles / instructions", 6 },
		{ "m=l1_miss_rate", 0.25 },
		{ "m=l2_miss if has_event(l2_miss) else l1_miss * source_count(l1_miss)", 2 },
		{ "m=l2_miss if #SMT_on else cycles;#smt_on=0", 300 },
		{ "m=instructions - cycles", -200 },
	};
	struct pmc_metric metric;

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		assert_int_equal(work_out(counts, cases[i].text, &metric), 0);
		assert_int_equal(metric.status, PMC_COUNTED);
		assert_near(metric.value, cases[i].value, 1e-12);
	}
	assert_int_equal(work_out(counts, "m=l2_miss / cycles", &metric), -ENODATA);
	assert_has(error.cause, "it needs l2_miss");
}

static void assert_refused(const char *definitions, const char *cause)
{
	struct pmc_metric metric;

	assert_int_equal(work_out("cycles=1", definitions, &metric), -EINVAL);
	assert_has(error.cause, cause);
}

static void a_bad_formula_is_refused_with_its_place(void **state)
{
	assert_refused("m=", "character 1, its end");
	assert_refused("m=1 +", "character 4, its end");
	assert_refused("m=(1 + 2", "character 7, its end: ')' is missing");
	assert_refused("m=1 + 2)", "character 6, ')'");
	assert_refused("m=cycles cycles", "character 8, 'cycles'");
	assert_refused("m=cycles $ 2", "character 8, '$ 2'");
	assert_refused("m=1 + * 2", "character 5, '* 2'");
	assert_refused("m=min(1 2)", "character 7, '2)': ',' is missing");
	assert_refused("m=2 * sqrt(4)", "character 5, 'sqrt(4)': there is no such function");
	assert_refused("m=1 if 2", "'else' is missing");
	assert_refused("m=1e999", "too large");
	assert_refused("m=1 + #nothing", "character 5, '#nothing': there is no such constant");
	assert_refused("m=1;m=2", "defined twice");
	assert_refused("=1", "NAME=FORMULA");
	assert_refused("a b=1", "NAME=FORMULA");
	assert_refused("m=a;a=b;b=1 + m", "formula of b: at character 5, 'm': m is defined by way");
}

static void size_has_limits(void **state)
{
	g_autofree char *opening = g_strnfill(5000, '(');
	g_autofree char *minus = g_strnfill(5000, '-');
	g_autoptr(GString) text = g_string_new(NULL);
	struct pmc_metric metric;

	g_string_printf(text, "m=%s1", opening);
	assert_refused(text->str, "nested more than 64 deep");
	g_string_printf(text, "m=%s1", minus);
	assert_refused(text->str, "nested more than 64 deep");
	g_string_assign(text, "m=1");
	for (int i = 0; i < 2000; i++)
		g_string_append(text, "+cycles");
	assert_refused(text->str, "operators deep");
	g_string_assign(text, "m=m1");
	for (int i = 1; i < 1000; i++)
		g_string_append_printf(text, ";m%d=m%d", i, i + 1);
	assert_refused(text->str, "operators deep");

	/* Written out, this would have 2^40 terms. */
	g_string_assign(text, "m=m40;m0=cycles");
	for (int i = 1; i <= 40; i++)
		g_string_append_printf(text, ";m%d=m%d + m%d", i, i - 1, i - 1);
	assert_int_equal(work_out("cycles=1", text->str, &metric), 0);
	assert_near(metric.value, 0x1p40, 0);
}

static void a_value_says_what_it_rests_on(void **state)
{
	struct pmc_metric metric;

	work_out("cycles=100 cycles=200p1 l1_miss=50p1", "m=l1_miss / cycles", &metric);
	assert_near(metric.value, 0.25, 0);
	assert_false(metric.cross_pass);
	work_out("cycles=100 l1_hit=10 cycles=200p1 l1_miss=50p1",
		 "m=l1_hit / cycles + l1_miss / cycles", &metric);
	assert_near(metric.value, 0.35, 1e-12);
	assert_true(metric.cross_pass && !metric.untrustworthy);
	work_out("instructions=100000 l1_hit=10 instructions=200000p1 l1_miss=50p1",
		 "m=l1_hit / l1_miss", &metric);
	assert_true(metric.cross_pass && metric.untrustworthy);
	work_out("cycles=100~ cycles:k=10", "m=cycles:k / cycles", &metric);
	assert_int_equal(metric.status, PMC_ESTIMATED);
	work_out("cycles=100 cycles:k=10!", "m=cycles:k / cycles", &metric);
	assert_int_equal(metric.status, PMC_INVALID);
}

struct planned {
	struct pmc_machine machine;
	struct pmc_event_list events;
	struct pmc_plan plan;
	json_t *formulas;
};

static int plan(struct planned *p, const char *model, bool smt, const char *names, bool single_pass)
{
	struct pmc_plan_options options = { .single_pass = single_pass };
	struct pmc_metric_request request = { 0 };
	int err;

	*p = (struct planned){ .events.takes_software = true };
	assert_int_equal(pmc_machine_by_name(&p->machine, model, NULL), 0);
	p->machine.smt = smt;
	err = pmc_request_names(&request, names, &error) ?:
		      pmc_request_plan(&request, &p->machine, &options, &p->events, &p->formulas, &error) ?:
		      pmc_plan_make(&p->plan, &p->machine, &p->events, &options, &error);
	pmc_request_clear(&request);
	return err;
}

static void forget(struct planned *p)
{
	pmc_plan_free(&p->plan);
	pmc_events_free(&p->events);
	pmc_machine_free(&p->machine);
	json_decref(p->formulas);
}

/* Any number will do that is well below the slots, and is the same on either kind of counter. */
static uint64_t count_for(const struct pmc_encoding *event)
{
	static const uint64_t general[] = { PMC_CODE(0x73, 0), PMC_CODE(0x9c, 1),
					    PMC_CODE(0xc2, 2) };
	uint64_t config = event->fixed >= 4 ? general[event->fixed - 4] : event->config;

	if (event->role == PMC_ROLE_INSTRUCTIONS)
		return 50000;
	if (event->role == PMC_ROLE_CYCLES || event->fixed == 3)
		return event->role ? 1000000 : 6000000;
	if (strstr(event->name, "DROPPING"))
		return 1000;
	/* More cycles execute one uop than two. */
	return (config == 0x10001b1 || config == 0x10002b1 ? 400000 : 100000) +
	       config * 2654435761U % 40009;
}

/* The record of a steady workload. */
static struct pmc_record *measure(const struct planned *p)
{
	struct pmc_record *record = pmc_record_new();

	for (size_t i = 0; i < p->events.count; i++)
		pmc_record_add_count(record, p->events.events[i].text, p->machine.types[0].name);
	for (size_t pass = 0; pass < p->plan.count; pass++) {
		for (size_t i = 0; i < p->plan.passes[pass].count; i++) {
			size_t event = p->plan.passes[pass].events[i];

			pmc_record_add(record, pmc_record_count(record, event),
				       pmc_at(0, (int)pass, PMC_ALL),
				       count_for(&p->events.events[event].on[0]), PMC_COUNTED);
		}
	}
	record->formulas = json_incref(p->formulas);
	assert_int_equal(pmc_asked_link(record, &error), 0);
	return record;
}

static struct pmc_metric metric_of(const struct pmc_record *record, const char *name)
{
	pmc_for_each(const struct pmc_asked, asked, record->asked) {
		if (!strcmp(pmc_formula(asked->id)->key, name)) {
			g_autofree struct pmc_analysis *analysis =
				pmc_analyse(record, &PMC_SCOPE(asked->group));

			return analysis->metrics[asked->id];
		}
	}
	return (struct pmc_metric){ .status = PMC_NOT_MEASURED };
}

static void a_formula_gets_one_pass_where_it_fits(void **state)
{
	struct pmc_record *record;
	struct planned p;

	/* Level 1 takes Skylake's four counters, and memory_bound needs five more. */
	assert_int_equal(plan(&p, "skylake", false, "tlb,topdown,branch", false), 0);
	record = measure(&p);
	assert_false(metric_of(record, "backend_bound").cross_pass);
	assert_false(metric_of(record, "dtlb_store_miss_rate").cross_pass);
	assert_false(metric_of(record, "branch_miss_rate").cross_pass);
	assert_true(metric_of(record, "memory_bound").cross_pass);
	assert_int_equal(metric_of(record, "retiring").status, PMC_COUNTED);
	pmc_record_free(record);
	forget(&p);

	assert_int_equal(plan(&p, "skylake", false, "topdown", true), 0);
	record = measure(&p);
	assert_int_equal(metric_of(record, "backend_bound").status, PMC_COUNTED);
	assert_has(pmc_test_render(record, (struct pmc_render_options){}), "do not fit");
	pmc_record_free(record);
	forget(&p);

	assert_int_equal(plan(&p, "skylake", false, "memory_bound", true), -E2BIG);
	forget(&p);
	assert_int_equal(plan(&p, "alderlake", false, "topdown_l1", false), 0);
	assert_int_equal(p.plan.count, 1);
	forget(&p);
}

static void siblings_make_old_topdown_an_estimate(void **state)
{
	struct pmc_record *record;
	struct planned p;

	assert_int_equal(plan(&p, "skylake", true, "retiring,tma_retiring", false), 0);
	record = measure(&p);
	assert_int_equal(metric_of(record, "retiring").status, PMC_ESTIMATED);
	assert_near(metric_of(record, "retiring").value, metric_of(record, "tma_retiring").value,
		    1e-12);
	pmc_record_free(record);
	forget(&p);
	assert_int_equal(plan(&p, "skylake", true, "tma_bad_speculation", false), -EINVAL);
	assert_has(error.cause, "it needs INT_MISC.RECOVERY_CYCLES_ANY");
	forget(&p);
}

static void topdown_events_have_intels_codes(void **state)
{
	size_t checked = 0;

	for (const struct pmc_model *model = pmc_models; model < pmc_models + pmc_model_count;
	     model++) {
		const struct pmc_builtin *row = pmc_intel_topdown;
		struct pmc_machine machine;

		assert_int_equal(pmc_machine_by_name(&machine, model->table, NULL), 0);
		for (; (row = pmc_builtin_first(row, model->core)); row++, checked++) {
			const struct pmc_vendor_event *listed;

			pmc_vendor_event_find(machine.types, row->name, &listed, NULL);
			if (!listed || listed->config != row->config)
				fail_msg("%s on %s", row->name, model->table);
		}
		pmc_machine_free(&machine);
	}
	assert_true(checked > 300);
}

static void topdown_is_intels_on_every_core(void **state)
{
	static const char *const names[] = {
		"frontend_bound",  "bad_speculation", "backend_bound",	    "retiring",
		"fetch_latency",   "fetch_bandwidth", "branch_mispredicts", "machine_clears",
		"memory_bound",	   "core_bound",      "resource_bound",	    "heavy_operations",
		"light_operations"
	};
	size_t compared = 0;

	for (size_t i = 0; i < pmc_model_count * G_N_ELEMENTS(names); i++) {
		const char *model = pmc_models[i / G_N_ELEMENTS(names)].table;
		const char *name = names[i % G_N_ELEMENTS(names)];
		g_autofree char *both = g_strdup_printf("%s,tma_%s", name, name);
		struct pmc_metric own, intels;
		struct pmc_record *record;
		struct planned p;

		if (!plan(&p, model, false, both, false)) {
			record = measure(&p);
			own = metric_of(record, name);
			intels = metric_of(record, strchr(both, ',') + 1);
			if (own.status || intels.status ||
			    fabs(own.value - fmax(intels.value, 0)) > 1e-9)
				fail_msg("%s on %s: %g, but %g", name, model, own.value,
					 intels.value);
			compared++;
			pmc_record_free(record);
		}
		forget(&p);
	}
	assert_true(compared > 300);
}

static void every_formula_of_the_vendor_is_read(void **state)
{
	size_t read = 0;

	for (size_t i = 0; i < pmc_model_count; i++) {
		const struct pmc_vendor_metric *metrics;
		struct pmc_machine machine;
		size_t n;

		assert_int_equal(pmc_machine_by_name(&machine, pmc_models[i].table, NULL), 0);
		assert_int_equal(pmc_vendor_metrics(machine.types, &metrics, &n, NULL), 0);
		for (; n--; read++) {
			g_autoptr(GArray) nodes = pmc_formula_parse(metrics[n].formula, &error);

			if (!nodes || !pmc_is_metric_name(metrics[n].name))
				fail_msg("%s: %s", metrics[n].name, error.cause);
		}
		pmc_machine_free(&machine);
	}
	assert_true(read > 5000);
}

static void the_cache_group_takes_one_pass_on_zen(void **state)
{
	struct planned p;
	uint32_t roles = 0;

	assert_int_equal(plan(&p, "zen2", true, "cache", true), 0);
	for (size_t i = 0; i < p.events.count; i++)
		roles |= 1U << p.events.events[i].on[0].role;
	assert_int_equal(roles, PMC_TERM(INSTRUCTIONS) | PMC_TERM(CYCLES) | PMC_TERM(L1_ACCESSES) |
					PMC_TERM(DEMAND_FILLS) | PMC_TERM(FROM_L2) |
					PMC_TERM(FROM_L3));
	forget(&p);
	assert_int_equal(plan(&p, "zen4", true, "served_l1", false), -EINVAL);
	forget(&p);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operators_bind_as_in_perf),
		cmocka_unit_test(names_are_events_metrics_and_functions),
		cmocka_unit_test(a_bad_formula_is_refused_with_its_place),
		cmocka_unit_test(size_has_limits),
		cmocka_unit_test(a_value_says_what_it_rests_on),
		cmocka_unit_test(a_formula_gets_one_pass_where_it_fits),
		cmocka_unit_test(the_cache_group_takes_one_pass_on_zen),
		cmocka_unit_test(siblings_make_old_topdown_an_estimate),
		cmocka_unit_test(topdown_events_have_intels_codes),
		cmocka_unit_test(topdown_is_intels_on_every_core),
		cmocka_unit_test(every_formula_of_the_vendor_is_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
