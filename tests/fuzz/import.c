// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any bytes as a file for `pmcctl report` and `compare`: refused, or rendered and read back. */
#include <stdint.h>
#include <stdlib.h>

#include "import/import.h"
#include "lib/vendor/identify.h"
#include "report/render.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int import(GPtrArray *list, const void *data, size_t size, char mark)
{
	static struct pmc_machine machine;
	struct pmc_import_options options = { mark, size % 3 ? NULL : &machine };
	FILE *file = fmemopen((void *)data, size, "r");
	struct pmc_error error = { 0 };
	int result;

	if (!file || (!machine.type_count && pmc_machine_by_name(&machine, "meteorlake", NULL)))
		abort();
	result = pmc_import_stream(list, file, "input", &options, &error);
	fclose(file);
	/* A failure has a cause and leaves nothing; a success has a record. */
	if (result ? !error.cause[0] || list->len : !list->len)
		abort();
	return result;
}

static char *render(const GPtrArray *list, enum pmc_format format, size_t *size)
{
	struct pmc_render_options options = { format, PMC_VIEW_FULL, ",", .by = PMC_PART_CPU,
					      .subtract_overhead = true };
	struct pmc_sample all = { (const struct pmc_record *const *)list->pdata, list->len };
	struct pmc_sample last = { all.records + all.n - 1, 1, true };
	struct pmc_comparison comparison;
	size_t end;
	char *text;
	FILE *out = open_memstream(&text, size);

	if (!out || pmc_render_records(out, list, &options, NULL))
		abort();
	end = *size;
	if (!pmc_compare(&comparison, all, last, NULL) &&
	    pmc_comparison_render(out, &comparison, 1, format, NULL))
		abort();
	pmc_comparison_free(&comparison);
	fclose(out);
	*size = end;
	return text;
}

static void check_same_counts(const struct pmc_record *a, const struct pmc_record *b)
{
	if (a->counts->len != b->counts->len)
		abort();
	for (size_t i = 0; i < a->counts->len; i++) {
		struct pmc_value x = pmc_count_total(pmc_record_count(a, i));
		struct pmc_value y = pmc_count_total(pmc_record_count(b, i));

		if (x.status != y.status || (pmc_usable(x.status) && x.count != y.count))
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) list = pmc_records_new();
	g_autoptr(GPtrArray) again = pmc_records_new();
	size_t length;
	char *json;

	if (!size || import(list, data, size, "\0\0.,"[size % 4]))
		return 0;
	free(render(list, PMC_FORMAT_TABLE, &length));
	free(render(list, size % 2 ? PMC_FORMAT_CSV : PMC_FORMAT_SEPARATED, &length));
	json = render(list, PMC_FORMAT_JSON, &length);
	/* A saved record keeps unknown keys, which our array may take past the limit on nesting. */
	if (import(again, json, length, 0) ? !((struct pmc_record *)list->pdata[0])->saved :
					     again->len != list->len)
		abort();
	for (size_t i = 0; i < again->len; i++)
		check_same_counts(list->pdata[i], again->pdata[i]);
	free(json);
	return 0;
}
