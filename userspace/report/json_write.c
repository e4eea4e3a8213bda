// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A record's measurements as JSON. docs/record.md lists the keys, which are forever. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "report/page.h"
#include "report/series.h"

void pmc_json_set(struct pmc_page *page, json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new_nocheck(object, key, value))
		page->out_of_memory = true;
}

void pmc_json_append(struct pmc_page *page, json_t *array, json_t *value)
{
	if (json_array_append_new(array, value))
		page->out_of_memory = true;
}

static json_t *integer_if(bool known, uint64_t number)
{
	return known ? json_integer((json_int_t)number) : json_null();
}

static json_t *real_if_set(double number)
{
	return number > 0 && isfinite(number) ? json_real(number) : json_null();
}

static json_t *tristate(enum pmc_tristate state)
{
	return state == PMC_UNKNOWN ? json_null() : json_boolean(state == PMC_YES);
}

json_t *pmc_json_stats(const struct pmc_stats *stats)
{
	return json_pack("{s:I, s:f, s:f, s:f, s:[f,f]}", "n", (json_int_t)stats->n, "mean",
			 stats->mean, "median", stats->median, "stddev", stats->deviation, "ci95",
			 stats->mean - stats->margin, stats->mean + stats->margin);
}

static void set_value(struct pmc_page *page, json_t *object, struct pmc_value value, bool in_region)
{
	bool usable = pmc_usable(value.status), called = usable && value.calls;

	if (!in_region) {
		pmc_json_set(page, object, "count", integer_if(usable, value.count));
		return;
	}
	pmc_json_set(page, object, "calls", integer_if(usable, value.calls));
	pmc_json_set(page, object, "sum", integer_if(usable, value.count));
	pmc_json_set(page, object, "mean", called ? json_real(value.mean) : json_null());
	pmc_json_set(page, object, "min", integer_if(called, value.min));
	pmc_json_set(page, object, "max", integer_if(called, value.max));
	pmc_json_set(page, object, "overhead",
		     integer_if(called && !value.overhead_unknown, value.overhead));
	if (called && value.overhead_rest != 0)
		pmc_json_set(page, object, "overhead_rest", json_real(value.overhead_rest));
	pmc_json_set(page, object, "overhead_spread",
		     integer_if(called && !value.overhead_unknown, value.overhead_spread));
	pmc_json_set(page, object, "inner_overhead",
		     integer_if(usable && !value.inner_overhead_unknown, value.inner_overhead));
}

/* The value of one CPU or run. */
static json_t *part_json(struct pmc_page *page, struct pmc_value value, bool in_region)
{
	json_t *object;

	if (!in_region || !pmc_usable(value.status))
		return integer_if(pmc_usable(value.status), value.count);
	object = json_object();
	set_value(page, object, value, true);
	return object;
}

static void set_by_cpu(struct pmc_page *page, json_t *object, int cpu, json_t *value)
{
	char key[16];

	snprintf(key, sizeof(key), "%d", cpu);
	pmc_json_set(page, object, key, value);
}

/* A CPU has no value for each run, so its rounded mean alone would lose the total. */
static json_t *cpu_totals_json(struct pmc_page *page, const struct pmc_series *series,
			       const struct pmc_tally *tally, int pass, bool in_region)
{
	json_t *cpus = json_object();

	for (size_t i = 0; i < tally->n_cpus; i++) {
		int cpu = tally->cpus[i].cpu;
		struct pmc_value sum = pmc_series_sum(series, PMC_AT(PMC_ALL, pass, cpu));

		if (!pmc_usable(sum.status))
			continue;
		set_by_cpu(page, cpus, cpu,
			   in_region ? json_pack("{s:I, s:I, s:I}", "calls", (json_int_t)sum.calls,
						 "sum", (json_int_t)sum.count, "inner_overhead",
						 (json_int_t)sum.inner_overhead) :
				       integer_if(true, sum.count));
	}
	return cpus;
}

static void set_pass(struct pmc_page *page, json_t *object, const struct pmc_series *series,
		     const struct pmc_tally *tally, int pass, bool in_region)
{
	struct pmc_value value = pmc_series_get(series, PMC_AT(PMC_ALL, pass, PMC_ALL));
	json_t *cpus = json_object(), *runs;

	pmc_json_set(page, object, "status", json_string(pmc_status_name(value.status)));
	set_value(page, object, value, in_region);
	for (size_t i = 0; tally && i < tally->n_cpus; i++) {
		int cpu = tally->cpus[i].cpu;

		value = pmc_series_get(series, PMC_AT(PMC_ALL, pass, cpu));
		if (value.status != PMC_NOT_MEASURED)
			set_by_cpu(page, cpus, cpu, part_json(page, value, in_region));
	}
	pmc_json_set(page, object, "per_cpu", cpus);
	if (page->record->n_runs < 2 || !tally)
		return;
	pmc_json_set(page, object, "per_cpu_totals",
		     cpu_totals_json(page, series, tally, pass, in_region));
	runs = json_array();
	for (int run = 0; run < page->record->n_runs; run++) {
		value = pmc_series_get(series, PMC_AT(run, pass, PMC_ALL));
		pmc_json_append(page, runs, part_json(page, value, in_region));
	}
	pmc_json_set(page, object, "runs", runs);
}

static void set_series(struct pmc_page *page, json_t *object,
		       const struct pmc_record_region *region, const struct pmc_count *count)
{
	const struct pmc_series *series = pmc_record_series(region, count);
	struct pmc_scope scope = { .region = region, .cpu = PMC_ALL, .run = PMC_ALL };
	json_t *passes;

	set_pass(page, object, series, series->n_passes ? series->passes : NULL, PMC_ALL, region);
	if (page->record->n_runs > 1 && pmc_usable(pmc_series_get(series, PMC_OVERALL).status)) {
		struct pmc_stats stats = pmc_count_stats(page->record, &scope, count);

		if (stats.n > 1)
			pmc_json_set(page, object, "stats", pmc_json_stats(&stats));
	}
	if (series->n_passes && page->record->n_passes > 1)
		pmc_json_set(page, object, "pass", json_integer(series->passes[0].pass + 1));
	if (series->n_passes < 2)
		return;
	passes = json_array();
	for (size_t i = 0; i < series->n_passes; i++) {
		const struct pmc_tally *tally = &series->passes[i];
		json_t *one = json_pack("{s:i}", "pass", tally->pass + 1);

		set_pass(page, one, series, tally, tally->pass, region);
		pmc_json_append(page, passes, one);
	}
	pmc_json_set(page, object, "per_pass", passes);
}

/* Pads @column with nulls up to @length values. */
static void pad(struct pmc_page *page, json_t *column, size_t length)
{
	while (json_array_size(column) < length && !page->out_of_memory)
		pmc_json_append(page, column, json_null());
}

static void add_cpu_interval(struct pmc_page *page, json_t *cpus, const struct pmc_interval *row,
			     size_t position)
{
	json_t *column;
	char key[16];

	if (row->cpu == PMC_ALL)
		return;
	snprintf(key, sizeof(key), "%d", row->cpu);
	if (!json_object_get(cpus, key))
		pmc_json_set(page, cpus, key, json_array());
	column = json_object_get(cpus, key);
	pad(page, column, position);
	if (json_array_size(column) == position)
		pmc_json_append(page, column, integer_if(pmc_usable(row->status), row->count));
}

/* Columns, since an object for each interval would take ten times the memory. */
static void set_intervals(struct pmc_page *page, json_t *object, const struct pmc_count *count)
{
	json_t *values = json_array(), *times = json_array(), *cpus = json_object();
	json_t *runs = json_array(), *passes = json_array();
	bool several = page->record->n_runs > 1 || page->record->n_passes > 1;

	for (size_t next = 0; next < count->n_intervals;) {
		size_t first = next;
		struct pmc_interval whole = pmc_count_next_interval(count, &next);

		for (size_t i = first; i < next; i++)
			add_cpu_interval(page, cpus, &count->intervals[i], json_array_size(values));
		pmc_json_append(page, values, integer_if(pmc_usable(whole.status), whole.count));
		pmc_json_append(page, times, json_real(whole.time));
		if (several) {
			pmc_json_append(page, runs, json_integer(whole.run + 1));
			pmc_json_append(page, passes, json_integer(whole.pass + 1));
		}
	}
	pmc_json_set(page, object, "intervals", values);
	pmc_json_set(page, object, "interval_times", times);
	if (several) {
		pmc_json_set(page, object, "interval_runs", json_incref(runs));
		pmc_json_set(page, object, "interval_passes", json_incref(passes));
	}
	if (json_object_size(cpus))
		pmc_json_set(page, object, "intervals_per_cpu", json_incref(cpus));
	json_decref(runs);
	json_decref(passes);
	json_decref(cpus);
}

static json_t *event_json(const struct pmc_count *count)
{
	return json_pack("{s:o, s:o, s:o}", "event", pmc_json_text(count->event), "name",
			 pmc_json_text(count->name), "core_type", pmc_json_text(count->core_type));
}

static json_t *count_json(struct pmc_page *page, const struct pmc_count *count)
{
	json_t *object = event_json(count);

	pmc_json_set(page, object, "role",
		     pmc_json_text(count->role ? pmc_role_id(count->role) : NULL));
	pmc_json_set(page, object, "ring", json_string(pmc_mode_name(count->mode)));
	pmc_json_set(page, object, "encoding", pmc_json_text(count->encoding));
	set_series(page, object, NULL, count);
	if (count->note)
		pmc_json_set(page, object, "note", pmc_json_text(count->note));
	if (count->share > 0)
		pmc_json_set(page, object, "share", real_if_set(count->share));
	if (count->spread > 0)
		pmc_json_set(page, object, "spread", real_if_set(count->spread));
	if (count->n_intervals)
		set_intervals(page, object, count);
	return object;
}

static void set_calls(struct pmc_page *page, json_t *object, const struct pmc_record_region *region,
		      int run)
{
	struct pmc_call_totals totals = pmc_record_calls(region, run);

	pmc_json_set(page, object, "calls", integer_if(!totals.invalid, totals.calls));
	pmc_json_set(page, object, "dropped", integer_if(!totals.invalid, totals.dropped));
	pmc_json_set(page, object, "missed", integer_if(!totals.invalid, totals.missed));
}

static json_t *region_json(struct pmc_page *page, const struct pmc_record_region *region)
{
	const struct pmc_record *record = page->record;
	json_t *object = json_pack("{s:o, s:o}", "source", pmc_json_text(region->source), "name",
				   pmc_json_text(region->name));
	json_t *list;

	set_calls(page, object, region, PMC_ALL);
	if (record->n_runs > 1) {
		list = json_array();
		for (int run = 0; run < record->n_runs; run++) {
			json_t *one = json_object();

			set_calls(page, one, region, run);
			pmc_json_append(page, list, one);
		}
		pmc_json_set(page, object, "runs", list);
	}
	list = json_array();
	for (size_t i = 0; i < record->n_counts; i++) {
		json_t *one = event_json(record->counts[i]);

		set_series(page, one, region, record->counts[i]);
		pmc_json_append(page, list, one);
	}
	pmc_json_set(page, object, "counts", list);
	return object;
}

static json_t *machine_json(struct pmc_page *page, const struct pmc_record_machine *machine)
{
	json_t *cores = json_object(), *values = json_array();
	bool known = machine->prefetchers_partly || machine->prefetchers != PMC_UNKNOWN;

	for (size_t cpu = 0; cpu < machine->n_cores; cpu++)
		if (machine->cores[cpu] >= 0)
			set_by_cpu(page, cores, (int)cpu, json_integer(machine->cores[cpu]));
	for (size_t i = 0; i < machine->n_prefetch_values; i++)
		pmc_json_append(page, values,
				json_pack("{s:o, s:I}", "core_type",
					  pmc_json_text(machine->prefetch_values[i].core_type),
					  "value", (json_int_t)machine->prefetch_values[i].value));
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "host",
			 pmc_json_text(machine->host), "cpu", pmc_json_text(machine->cpu), "model",
			 pmc_json_text(machine->model), "microcode",
			 pmc_json_text(machine->microcode), "kernel",
			 pmc_json_text(machine->kernel), "smt", tristate(machine->smt),
			 "prefetchers", tristate(machine->prefetchers), "prefetchers_partly",
			 known ? json_boolean(machine->prefetchers_partly) : json_null(),
			 "prefetch_values", values, "cores", cores);
}

static json_t *time_json(time_t seconds)
{
	struct tm parts;
	char text[64];

	if (!seconds || !gmtime_r(&seconds, &parts) ||
	    !strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts))
		return json_null();
	return json_string(text);
}

static json_t *invalid_runs_json(struct pmc_page *page)
{
	json_t *runs = json_array();

	for (int run = 0; run < page->record->n_runs; run++)
		if (pmc_record_run_invalid(page->record, run))
			pmc_json_append(page, runs, json_integer(run + 1));
	return runs;
}

static json_t *measurements_json(struct pmc_page *page)
{
	const struct pmc_record *record = page->record;
	json_t *object = json_object(), *counts = json_array(), *regions = json_array();
	const struct {
		const char *key;
		json_t *value;
	} fields[] = {
		{ "format", json_integer(PMC_RECORD_FORMAT) },
		{ "emulated", tristate(record->machine.emulated) },
		{ "version", pmc_json_text(record->version) },
		{ "tool", pmc_json_text(record->tool) },
		{ "label", pmc_json_text(record->label) },
		{ "invocation", pmc_json_text(record->invocation) },
		{ "command", pmc_json_text(record->command) },
		{ "target", pmc_json_text(record->target) },
		{ "machine", machine_json(page, &record->machine) },
		{ "started", time_json(record->started) },
		{ "elapsed", real_if_set(record->elapsed) },
		{ "passes", json_integer(record->n_passes ? record->n_passes : 1) },
		{ "pass_duration", real_if_set(record->pass_duration) },
		{ "runs", json_integer(record->n_runs ? record->n_runs : 1) },
		{ "invalid_runs", invalid_runs_json(page) },
		{ "warmups", json_integer(record->n_warmups) },
		{ "repeats", integer_if(record->repeats > 0, record->repeats) },
	};

	for (size_t i = 0; i < sizeof(fields) / sizeof(fields[0]); i++)
		pmc_json_set(page, object, fields[i].key, fields[i].value);
	for (size_t i = 0; i < record->n_counts; i++)
		pmc_json_append(page, counts, count_json(page, record->counts[i]));
	for (size_t i = 0; i < record->n_regions; i++)
		pmc_json_append(page, regions, region_json(page, record->regions[i]));
	pmc_json_set(page, object, "counts", counts);
	pmc_json_set(page, object, "regions", regions);
	return object;
}

/* A copy of a count's @saved values, with the means and statistics of @fresh. */
static json_t *refreshed(struct pmc_page *page, json_t *saved, const json_t *fresh)
{
	json_t *copy, *value;
	const char *key;
	size_t i;

	if (!fresh || !(json_is_object(saved) || json_is_array(saved)))
		return json_incref(saved);
	copy = json_copy(saved);
	json_array_foreach(saved, i, value)
		page->out_of_memory |= json_array_set_new(
			copy, i, refreshed(page, value, json_array_get(fresh, i)));
	json_object_foreach(saved, key, value)
		pmc_json_set(page, copy, key, refreshed(page, value, json_object_get(fresh, key)));
	if (!json_is_object(saved))
		return copy;
	if (json_object_get(fresh, "mean"))
		pmc_json_set(page, copy, "mean", json_incref(json_object_get(fresh, "mean")));
	if (json_object_get(fresh, "stats"))
		pmc_json_set(page, copy, "stats", json_incref(json_object_get(fresh, "stats")));
	else if (json_object_get(fresh, "status"))
		json_object_del(copy, "stats");
	return copy;
}

/* A copy of @saved, which is the record or its @region. */
static json_t *saved_part(struct pmc_page *page, json_t *saved,
			  const struct pmc_record_region *region)
{
	json_t *object = json_copy(saved), *counts = json_array(), *one;
	size_t i;

	json_array_foreach(json_object_get(saved, "counts"), i, one) {
		const struct pmc_count *count = pmc_record_match_count(
			page->record, json_string_value(json_object_get(one, "event")),
			json_string_value(json_object_get(one, "core_type")), i);
		json_t *fresh = json_object();

		if (count)
			set_series(page, fresh, region, count);
		pmc_json_append(page, counts, refreshed(page, one, fresh));
		json_decref(fresh);
	}
	pmc_json_set(page, object, "counts", counts);
	return object;
}

/* What was measured is written back as it was read. */
static json_t *saved_json(struct pmc_page *page)
{
	json_t *object = saved_part(page, page->record->saved, NULL);
	json_t *regions = json_array(), *region;
	size_t i;

	json_array_foreach(json_object_get(object, "regions"), i, region)
		pmc_json_append(page, regions, saved_part(page, region, page->record->regions[i]));
	pmc_json_set(page, object, "regions", regions);
	return object;
}

json_t *pmc_page_json(struct pmc_page *page)
{
	const struct pmc_record *record = page->record;
	json_t *object = record->saved ? saved_json(page) : measurements_json(page);
	json_t *regions = json_object_get(object, "regions"), *remarks = json_array();

	for (size_t i = 0; i < record->n_regions; i++)
		pmc_json_add_analysis(page, json_array_get(regions, i), record->regions[i]);
	pmc_json_add_analysis(page, object, NULL);
	pmc_json_set(page, object, "warnings", json_incref(page->warnings));
	for (size_t i = 0; i < record->n_remarks; i++)
		pmc_json_append(page, remarks, pmc_json_text(record->remarks[i]));
	pmc_json_set(page, object, "remarks", remarks);
	if (record->extra && json_object_update_missing(object, record->extra))
		page->out_of_memory = true;
	return object;
}
