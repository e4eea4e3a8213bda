// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One table in each format, and a metric that is added while the program runs. */
#include <stdlib.h>

#include "records.h"

static void assert_written(struct pmc_table_style style, const char *wanted)
{
	static const struct pmc_table_column columns[] = {
		{ "name", "<what" }, { "count", ">n" }, { "share" }, { "none", "<none" }, {}
	};
	g_autofree char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);
	struct pmc_table *table = pmc_table_open(out, columns, &style);

	pmc_table_row(table);
	pmc_table_count(table, "count", 1234);
	pmc_table_text(table, "name", "=a,\"b\"\n");
	pmc_table_real(table, "share", "%.1f", -0.25);
	pmc_table_row(table);
	pmc_table_value(table, "name", json_pack("[i, i]", 1, 2));
	pmc_table_real(table, "share", "%.1f", NAN);
	pmc_table_close(table);
	fclose(out);
	if (style.format == PMC_FORMAT_JSON) {
		g_autoptr(json_t) got = json_loads(text, 0, NULL);
		g_autoptr(json_t) expected = json_loads(wanted, 0, NULL);

		assert_true(json_equal(got, expected));
	} else {
		assert_string_equal(text, wanted);
	}
}

static void one_table_is_written_in_every_format(void **state)
{
	assert_written((struct pmc_table_style){},
		       "\n  what            n\n  =a,\"b\"\\x0a  1,234\n  1,2\n");
	assert_written((struct pmc_table_style){ .alone = true },
		       "what            n\n=a,\"b\"\\x0a  1,234\n1,2             -\n");
	assert_written((struct pmc_table_style){ PMC_FORMAT_CSV },
		       "name,count,share,none\n\"'=a,\"\"b\"\"\\x0a\",1234,-0.2,\n\"1,2\",,,\n");
	assert_written((struct pmc_table_style){ PMC_FORMAT_SEPARATED, .separator = "," },
		       "=a\\x2c\"b\"\\x0a,1234,-0.2,\n1\\x2c2,,,\n");
	assert_written(
		(struct pmc_table_style){ PMC_FORMAT_JSON },
		"[{\"name\": \"=a,\\\"b\\\"\\n\", \"count\": 1234, \"share\": -0.25, \"none\": null}, {\"name\": [1, 2], \"count\": null, \"share\": null, \"none\": null}]");
}

static void a_formula_is_one_more_row(void **state)
{
	static const struct pmc_formula cpi = {
		"cpi", "CPI", PMC_TERM(CYCLES), 0, PMC_TERM(INSTRUCTIONS), 1, "cycles for each",
	};
	struct pmc_record *before = pmc_test_record("cycles=300 instructions=100");
	const struct pmc_record *sides[] = { before, before };
	enum pmc_metric_id id = pmc_metric_add(&cpi);
	g_autoptr(json_t) json = pmc_test_json(before);
	struct pmc_comparison comparison;
	const struct pmc_change *last;

	assert_near(json_real_value(pmc_test_at(json, "metrics.cpi")), 3, 0);
	assert_has(pmc_test_render(before, (struct pmc_render_options){}),
		   "CPI  3.00  cycles for each");
	assert_int_equal(pmc_compare(&comparison, (struct pmc_sample){ sides, 1 },
				     (struct pmc_sample){ sides + 1, 1 }, NULL),
			 0);
	last = comparison.changes->pdata[comparison.changes->len - 1];
	assert_int_equal(last->metric, id);
	assert_near(last->after.value, 3, 0);
	pmc_comparison_free(&comparison);
	pmc_record_free(before);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_table_is_written_in_every_format),
		cmocka_unit_test(a_formula_is_one_more_row),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
