// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any bytes as a file for `pmcctl report` and `compare`: refused, or rendered and read back. */
#include <stdint.h>
#include <stdlib.h>

#include "report/compare.h"
#include "report/import/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int import(struct pmc_records *list, const void *data, size_t size, char mark)
{
	struct pmc_import_options options = { mark };
	FILE *file = fmemopen((void *)data, size, "r");
	struct pmc_error error = { 0 };
	int result;

	if (!file)
		abort();
	result = pmc_import_stream(list, file, "input", &options, &error);
	fclose(file);
	/* A failure has a cause and leaves nothing; a success has a record. */
	if (result ? !error.cause[0] || list->n : !list->n)
		abort();
	return result;
}

static char *render(const struct pmc_records *list, enum pmc_format format, size_t *size)
{
	struct pmc_render_options options = { format, PMC_VIEW_FULL, ",", .per_cpu = true,
					      .subtract_overhead = true };
	struct pmc_sample all = { (const struct pmc_record *const *)list->items, list->n };
	struct pmc_sample last = { all.records + all.n - 1, 1, true };
	struct pmc_comparison comparison;
	size_t end;
	char *text;
	FILE *out = open_memstream(&text, size);

	if (!out || pmc_render_records(out, list, &options, NULL))
		abort();
	end = *size;
	if (!pmc_compare(&comparison, all, last, NULL) &&
	    pmc_comparison_render(out, &comparison, format, NULL))
		abort();
	pmc_comparison_free(&comparison);
	fclose(out);
	*size = end;
	return text;
}

static void check_same_counts(const struct pmc_record *a, const struct pmc_record *b)
{
	if (a->n_counts != b->n_counts)
		abort();
	for (size_t i = 0; i < a->n_counts; i++) {
		struct pmc_value x = pmc_count_total(a->counts[i]);
		struct pmc_value y = pmc_count_total(b->counts[i]);

		if (x.status != y.status || (pmc_usable(x.status) && x.count != y.count))
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct pmc_records list = { 0 }, again = { 0 };
	size_t length;
	char *json;

	if (!size || import(&list, data, size, "\0\0.,"[size % 4]))
		return 0;
	free(render(&list, PMC_FORMAT_TABLE, &length));
	free(render(&list, size % 2 ? PMC_FORMAT_CSV : PMC_FORMAT_SEPARATED, &length));
	json = render(&list, PMC_FORMAT_JSON, &length);
	/* A saved record keeps unknown keys, which our array may take past the limit on nesting. */
	if (import(&again, json, length, 0) ? !list.items[0]->saved : again.n != list.n)
		abort();
	for (size_t i = 0; i < again.n; i++)
		check_same_counts(list.items[i], again.items[i]);
	free(json);
	pmc_records_free(&again);
	pmc_records_free(&list);
	return 0;
}
