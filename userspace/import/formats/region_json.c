// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The JSON of PAPI's high-level API (papi_hl.c), with an object for each call of a region, and of
 * Google Benchmark (json_reporter.cc), with the mean of an iteration for each repetition.
 */
#include <math.h>

#include "import/formats/perf.h"

/* Calls of one region. */
struct calls {
	const char *source, *name;
	int run;
	uint64_t n;
	bool outermost;
	struct pmc_record_region *region; /* set by add_calls() */
};

static const char *text_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static int damaged(struct pmc_importer *importer, const struct calls *calls, const char *key)
{
	return pmc_import_fail(
		importer, -EINVAL,
		"in the JSON that starts here, %.80s of %.80s is missing or out of range", key,
		calls->name ?: "a region");
}

static int add_calls(struct pmc_importer *importer, struct pmc_record *record, struct calls *calls)
{
	if (!calls->name)
		return damaged(importer, calls, "the name");
	calls->region = pmc_record_get_region(record, calls->source, calls->name);
	if (!calls->n || pmc_record_add_calls(record, calls->region, pmc_at(calls->run, 0, PMC_ALL),
					      calls->n, 0, 0))
		return damaged(importer, calls, "the number of calls");
	return 0;
}

static int add_value(struct pmc_importer *importer, struct pmc_record *record,
		     const struct calls *calls, const char *event, uint64_t sum)
{
	struct pmc_count *count = pmc_record_find_count(record, event, NULL);
	struct pmc_value value = { sum,
				   .calls = calls->n,
				   .min = sum,
				   .max = sum,
				   .range_unknown = calls->n > 1,
				   .overhead_unknown = true };
	struct pmc_where where = pmc_at(calls->run, 0, PMC_ALL);

	if (!count) {
		if (record->counts->len == PMC_IMPORT_MAX_EVENTS)
			return pmc_import_too_many_events(importer);
		count = pmc_name_add_count(record, event);
		/* PAPI counts user mode unless the name asks for more; Google Benchmark always does. */
		if (strcmp(record->tool, "PAPI") || !strstr(event, ":k"))
			count->mode = PMC_MODE_USER;
	}
	if (pmc_record_add_in_region(record, calls->region, count, where, &value) ||
	    (calls->outermost && pmc_record_add(record, count, where, sum, PMC_COUNTED)))
		return damaged(importer, calls, event);
	return 0;
}

static int read_papi_call(struct pmc_importer *importer, struct pmc_record *record,
			  json_t *definitions, const json_t *call)
{
	struct calls calls = { "PAPI", text_at(call, "name"), 0, 1,
			       !g_strcmp0(text_at(call, "parent_region_id") ?: "-1", "-1") };
	int result = add_calls(importer, record, &calls);
	const char *event;
	json_t *definition;

	/* The call's own "cycles" is no event, but the time stamp counter. */
	json_object_foreach(definitions, event, definition) {
		const json_t *value = json_object_get(call, event);
		const char *text = text_at(value, "region_value") ?: json_string_value(value);
		guint64 sum;

		if (result)
			break;
		if (!g_strcmp0(text_at(definition, "type"), "instant"))
			pmc_record_warn(record,
					"%s is an instant reading, not a count, and is left out",
					event);
		else if (text && g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, &sum, NULL))
			result = add_value(importer, record, &calls, event, sum);
		else
			result = damaged(importer, &calls, event);
	}
	return result;
}

static int read_papi(struct pmc_importer *importer, struct pmc_record *record, json_t *json)
{
	json_t *definitions = json_object_get(json, "event_definitions"), *thread, *call;
	const char *thread_id, *call_id;
	int result = 0;

	record->tool = "PAPI";
	record->target = "its outermost regions";
	record->machine.cpu = pmc_record_text(record, text_at(json, "cpu_info"));
	json_object_foreach(json_object_get(json, "threads"), thread_id, thread)
		json_object_foreach(json_object_get(thread, "regions"), call_id, call)
			result = result ?: read_papi_call(importer, record, definitions, call);
	return result;
}

static int read_benchmark(struct pmc_importer *importer, struct pmc_record *record, json_t *run)
{
	double iterations = json_number_value(json_object_get(run, "iterations"));
	double repetition = json_number_value(json_object_get(run, "repetition_index"));
	struct calls calls = { "benchmark", text_at(run, "name"),
			       (int)CLAMP(repetition, 0, INT_MAX),
			       iterations >= 1 && iterations < 0x1p63 ? (uint64_t)iterations : 0,
			       true };
	const char *key;
	json_t *mean;
	int result;

	if (!g_strcmp0(text_at(run, "run_type"), "aggregate"))
		return 0;
	if (json_is_true(json_object_get(run, "error_occurred")) ||
	    json_is_true(json_object_get(run, "skipped"))) {
		pmc_record_warn(record, "%s failed or was skipped, and is left out",
				calls.name ?: "a benchmark");
		return 0;
	}
	/* No repetition comes before those with lower numbers. */
	if (calls.run > record->n_runs)
		return damaged(importer, &calls, "repetition_index");
	result = add_calls(importer, record, &calls);
	json_object_foreach(run, key, mean) {
		enum pmc_name_kind kind = pmc_name_kind(importer->names, pmc_span_of(key));
		double sum = round(json_number_value(mean) * iterations);

		/* The benchmark's own counters may be totals or rates. */
		if (result || kind < (strpbrk(key, ":.") ? PMC_NAME_SHAPED : PMC_NAME_COMMON))
			continue;
		if (json_is_number(mean) && sum >= 0 && sum < 0x1p63)
			result = add_value(importer, record, &calls, key, (uint64_t)sum);
		else
			result = damaged(importer, &calls, key);
	}
	return result;
}

static int read_benchmarks(struct pmc_importer *importer, struct pmc_record *record, json_t *json)
{
	const json_t *context = json_object_get(json, "context");
	int result = 0;
	json_t *run;
	size_t i;

	record->tool = "Google Benchmark";
	record->target = "all its benchmarks";
	record->machine.host = pmc_record_text(record, text_at(context, "host_name"));
	json_array_foreach(json_object_get(json, "benchmarks"), i, run)
		result = result ?: read_benchmark(importer, record, run);
	return result;
}

int pmc_region_json(struct pmc_importer *importer, json_t *json)
{
	bool is_papi = json_object_get(json, "event_definitions");
	struct pmc_record *record = pmc_record_new();
	int result = (is_papi ? read_papi : read_benchmarks)(importer, record, json);

	if (!result && record->counts->len)
		return pmc_import_add_record(importer, record);
	if (!result) {
		importer->foreign = is_papi ? "PAPI's JSON without counts" :
					      "Google Benchmark's JSON without each run's counts";
		importer->foreign_fix =
			is_papi ?
				"name events in PAPI_EVENTS" :
				"use --benchmark_perf_counters, and do not report aggregates only";
	}
	pmc_record_free(record);
	return result;
}
