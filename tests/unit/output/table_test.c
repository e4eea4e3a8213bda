// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One table in each format. */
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_table_is_written_in_every_format),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
