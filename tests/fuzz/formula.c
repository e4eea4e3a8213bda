// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any lines as arguments of --metric: refused with a cause, or worked out, written and read back. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/metrics/request.h"
#include "record/json.h"
#include "report/render.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct pmc_record *make_record(void)
{
	static const enum pmc_role roles[] = { PMC_ROLE_CYCLES, PMC_ROLE_INSTRUCTIONS,
					       PMC_ROLE_L1_HIT, PMC_ROLE_L1_MISS, PMC_ROLE_NONE };
	struct pmc_record *record = pmc_record_new();

	for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
		struct pmc_count *count = pmc_record_add_count(
			record, roles[i] ? pmc_role_id(roles[i]) : "branch-misses", NULL);

		count->role = roles[i];
		pmc_record_add(record, count, pmc_at(0, (int)i % 2, PMC_ALL), 1000 * i, PMC_COUNTED);
	}
	return record;
}

static void check(struct pmc_record *record)
{
	g_autofree struct pmc_analysis *analysis =
		pmc_analyse(record, &(struct pmc_scope){ .run = PMC_ALL });
	g_autoptr(GPtrArray) again = pmc_records_new();
	g_autoptr(json_t) json = pmc_record_json(record);
	g_autofree char *text = json_dumps(json, 0);
	struct pmc_error error;

	pmc_for_each(const struct pmc_asked, asked, record->asked)
		if (!isfinite(analysis->metrics[asked->id].value))
			abort();
	if (pmc_records_parse(again, text, strlen(text), &error))
		abort();
	record = again->pdata[0];
	if (pmc_asked_link(record, &error))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
	g_auto(GStrv) lines = g_strsplit(text, "\n", 4);
	struct pmc_metric_request request = { 0 };
	struct pmc_record *record = make_record();
	struct pmc_error error = { 0 };
	int err = 0;

	/* The lines define a, b, c and d. */
	for (size_t i = 0; lines[i] && !err; i++) {
		g_autofree char *definition = g_strdup_printf("%c=%s", "abcd"[i], lines[i]);

		err = pmc_request_define(&request, definition, &error);
	}
	err = err ?: pmc_request_apply(&request, record, NULL, &error);
	if (err && !*error.cause)
		abort();
	if (!err)
		check(record);
	pmc_request_clear(&request);
	pmc_record_free(record);
	return 0;
}
