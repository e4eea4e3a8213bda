// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options that ask for metrics. */
#include <errno.h>
#include <stdlib.h>

#include "cli/metric_options.h"

bool pmc_metric_option(struct pmc_metric_request *request, int key)
{
	struct pmc_error error;
	int err;

	if (key == PMC_KEY_METRIC)
		err = pmc_request_define(request, optarg, &error);
	else if (key == 'M' || key == PMC_KEY_TOPDOWN)
		err = pmc_request_names(request, key == 'M' ? optarg : "topdown", &error);
	else
		return false;
	if (err)
		exit(pmc_print_error(&error, PMC_EXIT_USAGE));
	return true;
}

void pmc_metric_words(const struct pmc_metric_request *request, GPtrArray *words)
{
	const char *name;
	json_t *text;

	for (guint i = 0; request->names && i < request->names->len; i++) {
		g_ptr_array_add(words, g_strdup("-M"));
		g_ptr_array_add(words, g_strdup(request->names->pdata[i]));
	}
	json_object_foreach(request->definitions, name, text) {
		g_ptr_array_add(words, g_strdup("--metric"));
		g_ptr_array_add(words, g_strconcat(name, "=", json_string_value(text), NULL));
	}
}

int pmc_apply_metrics(const struct pmc_metric_request *request, const GPtrArray *records,
		      const struct pmc_machine *cpu)
{
	struct pmc_error error;
	bool any = false;

	if (pmc_request_is_empty(request))
		return PMC_EXIT_OK;
	pmc_for_each(struct pmc_record, record, records) {
		int err = pmc_request_apply(request, record, cpu, &error);

		if (err && err != -ENODATA)
			return pmc_print_error(&error,
					       err == -EINVAL ? PMC_EXIT_USAGE : PMC_EXIT_FAILED);
		any |= !err;
	}
	return any ? PMC_EXIT_OK : pmc_print_error(&error, PMC_EXIT_FAILED);
}
