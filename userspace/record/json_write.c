// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Writing what a record measured as JSON. */
#include <math.h>
#include <time.h>

#include "record/calls.h"
#include "record/histogram.h"
#include "record/json.h"
#include "record/json_write.h"
#include "record/path.h"
#include "record/stats.h"

static json_t *real_if_set(double number)
{
	return number > 0 && isfinite(number) ? json_real(number) : json_null();
}

static json_t *tristate(enum pmc_tristate state)
{
	return state == PMC_UNKNOWN ? json_null() : json_boolean(state == PMC_YES);
}

static json_t *statistic_json(const struct pmc_statistic *statistic, const struct pmc_value *value)
{
	if (!pmc_statistic_known(statistic, value))
		return json_null();
	if (statistic->flags & PMC_STATISTIC_REAL)
		return json_real(PMC_REAL_STATISTIC_OF(value, statistic));
	return json_integer((json_int_t)PMC_STATISTIC_OF(value, statistic));
}

void pmc_set_value(json_t *object, struct pmc_value value, bool in_region)
{
	if (!in_region) {
		pmc_json_set(object, "count",
			     pmc_json_count_if(pmc_usable(value.status), value.count));
		return;
	}
	pmc_for_each_statistic(statistic) {
		g_autoptr(json_t) json = statistic_json(statistic, &value);

		if (!pmc_statistic_applies(statistic, &value))
			continue;
		if (!(statistic->flags & PMC_STATISTIC_RARE &&
		      statistic->flags & PMC_STATISTIC_REAL) ||
		    json_real_value(json))
			pmc_json_set(object, statistic->key, json_incref(json));
	}
}

/* The value of one part or run. */
json_t *pmc_share_json(struct pmc_value value, bool in_region)
{
	json_t *object;

	if (!in_region || !pmc_usable(value.status))
		return pmc_json_count_if(pmc_usable(value.status), value.count);
	object = json_object();
	pmc_set_value(object, value, true);
	return object;
}

json_t *pmc_totals_json(struct pmc_value sum, bool in_region)
{
	json_t *object;

	if (!in_region)
		return json_integer((json_int_t)sum.count);
	object = json_object();
	pmc_for_each_statistic(statistic)
		if (statistic->combination == PMC_TOTAL && pmc_statistic_applies(statistic, &sum))
			pmc_json_set(object, statistic->key,
				     json_integer((json_int_t)PMC_STATISTIC_OF(&sum, statistic)));
	return object;
}

/* A part has no value for each run, so its rounded mean alone would lose the total. */
static void set_parts(json_t *object, const struct pmc_series *series, const GArray *parts,
		      struct pmc_where where, bool in_region)
{
	const struct pmc_part_traits *traits = &pmc_parts[where.part.kind];
	g_autoptr(json_t) totals = json_object();
	json_t *means = json_object();

	for (guint i = 0; parts && i < parts->len; i++) {
		struct pmc_part part = g_array_index(parts, struct pmc_part_value, i).part;
		struct pmc_value sum;

		if (part.kind != where.part.kind)
			continue;
		where.part = part;
		sum = pmc_series_sum(series, where);
		if (sum.status != PMC_NOT_MEASURED)
			pmc_json_set_by_id(means, part.id,
					   pmc_share_json(pmc_value_mean(sum), in_region));
		if (pmc_usable(sum.status) && series->record->n_runs > 1)
			pmc_json_set_by_id(totals, part.id, pmc_totals_json(sum, in_region));
	}
	pmc_json_set(object, traits->means_key, means);
	if (parts && series->record->n_runs > 1)
		pmc_json_set(object, traits->totals_key, json_incref(totals));
}

/* @values are those of @pass, or for PMC_ALL of the first, if there is one. */
static void set_pass(json_t *object, const struct pmc_series *series,
		     const struct pmc_pass_values *values, int pass,
		     const struct pmc_record_region *region)
{
	struct pmc_value value = pmc_series_get(series, pmc_at(PMC_ALL, pass, PMC_ALL));
	json_t *runs;

	pmc_json_set(object, "status", json_string(pmc_status_name(value.status)));
	pmc_set_value(object, value, region);
	pmc_for_each_stored_kind(kind)
		if (!region || !region->is_path)
			set_parts(object, series, values ? values->parts : NULL,
				  (struct pmc_where){ PMC_ALL, pass, { kind } }, region);
	if (!values || series->record->n_runs < 2)
		return;
	runs = json_array();
	for (int run = 0; run < series->record->n_runs; run++)
		json_array_append_new(
			runs,
			pmc_share_json(pmc_series_get(series, pmc_at(run, pass, PMC_ALL)), region));
	pmc_json_set(object, "runs", runs);
}

static void set_stats(json_t *object, const struct pmc_series *series)
{
	g_autofree double *counts = g_new(double, series->record->n_runs);
	struct pmc_stats stats;
	size_t n = 0;

	for (int run = 0; run < series->record->n_runs; run++) {
		struct pmc_value value = pmc_series_get(series, pmc_at(run, PMC_ALL, PMC_ALL));

		if (pmc_usable(value.status))
			counts[n++] = (double)value.count;
	}
	stats = pmc_stats_of(counts, n);
	if (n > 1)
		pmc_json_set(object, "stats", pmc_stats_json(&stats));
}

static void set_histogram(json_t *object, const GArray *bins, struct pmc_value total)
{
	json_t *list = json_array();

	for (size_t i = 0; i < PMC_PERCENTILE_KEYS; i++)
		pmc_json_set(object, pmc_percentile_keys[i].key,
			     json_integer((json_int_t)pmc_percentile(
				     bins, &total, pmc_percentile_keys[i].per_mille)));
	for (guint i = 0; i < bins->len; i++) {
		struct pmc_bin bin = g_array_index(bins, struct pmc_bin, i);

		json_array_append_new(list, json_pack("[I, I, I]", (json_int_t)bin.low,
						      (json_int_t)bin.high, (json_int_t)bin.calls));
	}
	pmc_json_set(object, "histogram", list);
}

static void set_series(json_t *object, const struct pmc_record_region *region,
		       const struct pmc_count *count)
{
	const struct pmc_series *series = pmc_record_series(region, count);
	const struct pmc_pass_values *first = series->passes->len ? series->passes->pdata[0] : NULL;
	const GArray *bins = pmc_record_histogram(region, count);
	json_t *passes;

	set_pass(object, series, first, PMC_ALL, region);
	if (bins)
		set_histogram(object, bins, pmc_series_get(series, PMC_OVERALL));
	if (pmc_usable(pmc_series_get(series, PMC_OVERALL).status))
		set_stats(object, series);
	if (first && series->record->n_passes > 1)
		pmc_json_set(object, "pass", json_integer(first->pass + 1));
	if (series->passes->len < 2)
		return;
	passes = json_array();
	pmc_for_each(const struct pmc_pass_values, values, series->passes) {
		json_t *one = json_pack("{s:i}", "pass", values->pass + 1);

		set_pass(one, series, values, values->pass, region);
		json_array_append_new(passes, one);
	}
	pmc_json_set(object, "per_pass", passes);
}

static void add_part_interval(json_t *object, const struct pmc_interval *row, size_t position)
{
	const char *key = pmc_parts[row->part.kind].intervals_key;
	json_t *parts, *column;
	char id[16];

	if (!json_object_get(object, key))
		pmc_json_set(object, key, json_object());
	parts = json_object_get(object, key);
	snprintf(id, sizeof(id), "%d", row->part.id);
	if (!json_object_get(parts, id))
		pmc_json_set(parts, id, json_array());
	column = json_object_get(parts, id);
	while (json_array_size(column) < position)
		json_array_append_new(column, json_null());
	if (json_array_size(column) == position)
		json_array_append_new(column,
				      pmc_json_count_if(pmc_usable(row->status), row->count));
}

static json_t *add_column(json_t *object, const char *key)
{
	pmc_json_set(object, key, json_array());
	return json_object_get(object, key);
}

/* Columns, since an object for each interval would take ten times the memory. */
static void set_intervals(json_t *object, const struct pmc_count *count)
{
	bool several = count->values.record->n_runs > 1 || count->values.record->n_passes > 1;
	json_t *values = add_column(object, "intervals");
	json_t *times = add_column(object, "interval_times");
	json_t *runs = several ? add_column(object, "interval_runs") : NULL;
	json_t *passes = several ? add_column(object, "interval_passes") : NULL;

	for (size_t next = 0; next < count->intervals->len;) {
		size_t first = next;
		struct pmc_interval whole = pmc_count_next_interval(count, &next);

		for (size_t i = first; i < next; i++)
			if (pmc_count_interval(count, i)->part.kind)
				add_part_interval(object, pmc_count_interval(count, i),
						  json_array_size(values));
		json_array_append_new(values,
				      pmc_json_count_if(pmc_usable(whole.status), whole.count));
		json_array_append_new(times, json_real(whole.time));
		if (several) {
			json_array_append_new(runs, json_integer(whole.run + 1));
			json_array_append_new(passes, json_integer(whole.pass + 1));
		}
	}
}

static void set_interval_column(json_t *object, const GArray *rows,
				const struct pmc_statistic *statistic)
{
	g_autofree char *key = g_strconcat("interval_", statistic->key, NULL);
	bool needed = !(statistic->flags & (PMC_STATISTIC_RARE | PMC_STATISTIC_UNITS));
	g_autoptr(json_t) column = json_array();

	for (guint i = 0; i < rows->len; i++) {
		const struct pmc_value *value =
			&g_array_index(rows, struct pmc_region_interval, i).value;
		json_t *json = statistic_json(statistic, value);

		needed |=
			json_number_value(json) != 0 || (json_is_null(json) && statistic->unknown);
		json_array_append_new(column, json);
	}
	if (needed)
		json_object_set(object, key, column);
}

static void set_region_intervals(json_t *object, const struct pmc_series *series)
{
	bool several = series->record->n_runs > 1 || series->record->n_passes > 1;
	json_t *sums = add_column(object, "intervals");
	json_t *times = add_column(object, "interval_times");
	json_t *runs = several ? add_column(object, "interval_runs") : NULL;
	json_t *passes = several ? add_column(object, "interval_passes") : NULL;

	for (guint i = 0; i < series->intervals->len; i++) {
		const struct pmc_region_interval *row =
			&g_array_index(series->intervals, struct pmc_region_interval, i);

		json_array_append_new(
			sums, pmc_json_count_if(pmc_usable(row->value.status), row->value.count));
		json_array_append_new(times, json_real(row->time));
		if (several) {
			json_array_append_new(runs, json_integer(row->run + 1));
			json_array_append_new(passes, json_integer(row->pass + 1));
		}
	}
	pmc_for_each_statistic(statistic)
		if (statistic->flags & PMC_STATISTIC_INTERVAL)
			set_interval_column(object, series->intervals, statistic);
}

json_t *pmc_event_json(const struct pmc_count *count)
{
	return json_pack("{s:o, s:o, s:o}", "event", pmc_json_text(count->event), "name",
			 pmc_json_text(count->name), "core_type", pmc_json_text(count->core_type));
}

static json_t *count_json(const struct pmc_count *count)
{
	json_t *object = pmc_event_json(count);

	pmc_json_set(object, "role", pmc_json_text(count->role ? pmc_role_id(count->role) : NULL));
	pmc_json_set(object, "ring", json_string(pmc_mode_name(count->mode)));
	pmc_json_set(object, "encoding", pmc_json_text(count->encoding));
	set_series(object, NULL, count);
	if (count->note)
		pmc_json_set(object, "note", pmc_json_text(count->note));
	if (count->share > 0)
		pmc_json_set(object, "share", real_if_set(count->share));
	if (count->spread > 0)
		pmc_json_set(object, "spread", real_if_set(count->spread));
	if (count->intervals->len)
		set_intervals(object, count);
	return object;
}

static void set_calls(json_t *object, const struct pmc_record_region *region, int run)
{
	struct pmc_call_totals totals = pmc_record_calls(region, run);

	pmc_json_set(object, "calls", pmc_json_count_if(!totals.invalid, totals.calls));
	if (region->is_path)
		return;
	pmc_json_set(object, "dropped", pmc_json_count_if(!totals.invalid, totals.dropped));
	pmc_json_set(object, "missed", pmc_json_count_if(!totals.invalid, totals.missed));
}

/* Adds to the @object that names a region or a path, and returns it. */
static json_t *with_values(json_t *object, const struct pmc_record *record,
			   const struct pmc_record_region *region)
{
	uint64_t units = pmc_record_units(record, region);
	json_t *list;

	set_calls(object, region, PMC_ALL);
	if (units)
		pmc_json_set(object, "units", json_integer((json_int_t)units));
	if (region->read_by)
		pmc_json_set(object, "read_by", json_string(pmc_read_by_name(region->read_by)));
	if (record->n_runs > 1) {
		list = json_array();
		for (int run = 0; run < record->n_runs; run++) {
			json_t *one = json_object();

			set_calls(one, region, run);
			json_array_append_new(list, one);
		}
		pmc_json_set(object, "runs", list);
	}
	list = json_array();
	pmc_for_each(const struct pmc_count, count, record->counts) {
		json_t *one = pmc_event_json(count);

		set_series(one, region, count);
		if (pmc_record_series(region, count)->intervals)
			set_region_intervals(one, pmc_record_series(region, count));
		json_array_append_new(list, one);
	}
	pmc_json_set(object, "counts", list);
	return object;
}

static json_t *region_json(const struct pmc_record *record, const struct pmc_record_region *region)
{
	json_t *object = json_pack("{s:o, s:o}", "source", pmc_json_text(region->source), "name",
				   pmc_json_text(region->name));

	pmc_set_owners(with_values(object, record, region), record, region);
	return object;
}

static json_t *path_json(const struct pmc_record *record, const struct pmc_path *path)
{
	json_t *names = json_array(), *sources = json_array();
	const struct pmc_path *step = path;

	do {
		json_array_insert_new(names, 0, pmc_json_text(step->region.name));
		json_array_insert_new(sources, 0, pmc_json_text(step->region.source));
		step = step->parent;
	} while (step);
	return with_values(json_pack("{s:o, s:o}", "path", names, "sources", sources), record,
			   &path->region);
}

static json_t *holders_json(const GArray *holders)
{
	json_t *object = json_object();

	for (int cpu = 0; (guint)cpu < holders->len; cpu++)
		if (g_array_index(holders, int, cpu) >= 0)
			pmc_json_set_by_id(object, cpu,
					   json_integer(g_array_index(holders, int, cpu)));
	return object;
}

static json_t *machine_json(const struct pmc_record_machine *machine)
{
	json_t *values = json_array(), *object;
	bool known = machine->prefetchers_partly || machine->prefetchers != PMC_UNKNOWN;

	for (guint i = 0; i < machine->prefetch_values->len; i++) {
		struct pmc_prefetch_value one =
			g_array_index(machine->prefetch_values, struct pmc_prefetch_value, i);

		json_array_append_new(values, json_pack("{s:o, s:I}", "core_type",
							pmc_json_text(one.core_type), "value",
							(json_int_t)one.value));
	}
	object = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "host",
			   pmc_json_text(machine->host), "cpu", pmc_json_text(machine->cpu),
			   "model", pmc_json_text(machine->model), "microcode",
			   pmc_json_text(machine->microcode), "kernel",
			   pmc_json_text(machine->kernel), "smt", tristate(machine->smt),
			   "prefetchers", tristate(machine->prefetchers), "prefetchers_partly",
			   known ? json_boolean(machine->prefetchers_partly) : json_null(),
			   "prefetch_values", values);
	pmc_for_each_summed_kind(kind)
		if (kind == PMC_PART_CORE || machine->holders[kind]->len)
			pmc_json_set(object, pmc_parts[kind].plural,
				     holders_json(machine->holders[kind]));
	return object;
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

static json_t *invalid_runs_json(const struct pmc_record *record)
{
	json_t *runs = json_array();

	for (int run = 0; run < record->n_runs; run++)
		if (pmc_record_run_invalid(record, run))
			json_array_append_new(runs, json_integer(run + 1));
	return runs;
}

static json_t *measurements_json(const struct pmc_record *record)
{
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
		{ "machine", machine_json(&record->machine) },
		{ "started", time_json(record->started) },
		{ "elapsed", real_if_set(record->elapsed) },
		{ "passes", json_integer(record->n_passes ? record->n_passes : 1) },
		{ "multiplexed", record->multiplexed ? json_true() : NULL },
		{ "pass_duration", real_if_set(record->pass_duration) },
		{ "runs", json_integer(record->n_runs ? record->n_runs : 1) },
		{ "invalid_runs", invalid_runs_json(record) },
		{ "warmups", json_integer(record->n_warmups) },
		{ "repeats", pmc_json_count_if(record->repeats > 0, record->repeats) },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		pmc_json_set(object, fields[i].key, fields[i].value);
	pmc_for_each(const struct pmc_count, count, record->counts)
		json_array_append_new(counts, count_json(count));
	pmc_for_each(const struct pmc_record_region, region, record->regions)
		json_array_append_new(regions, region_json(record, region));
	pmc_json_set(object, "counts", counts);
	pmc_set_owners(object, record, NULL);
	pmc_json_set(object, "regions", regions);
	if (record->paths->len)
		pmc_json_set(object, "paths", json_array());
	pmc_for_each(const struct pmc_path, path, record->paths)
		json_array_append_new(json_object_get(object, "paths"), path_json(record, path));
	pmc_set_single_calls(object, record);
	return object;
}

/* Gives @object the @key of @fresh, or takes it away if that has none. */
static void refresh(json_t *object, const json_t *fresh, const char *key)
{
	if (json_object_get(fresh, key))
		json_object_set(object, key, json_object_get(fresh, key));
	else
		json_object_del(object, key);
}

/* A copy of a count's @saved values, with the means and statistics of @fresh. */
static json_t *refreshed(json_t *saved, const json_t *fresh)
{
	json_t *copy, *value;
	const char *key;
	size_t i;

	if (!fresh || !(json_is_object(saved) || json_is_array(saved)))
		return json_incref(saved);
	copy = json_copy(saved);
	json_array_foreach(saved, i, value)
		json_array_set_new(copy, i, refreshed(value, json_array_get(fresh, i)));
	json_object_foreach(saved, key, value)
		pmc_json_set(copy, key, refreshed(value, json_object_get(fresh, key)));
	if (!json_is_object(saved))
		return copy;
	if (json_object_get(fresh, "mean"))
		pmc_json_set(copy, "mean", json_incref(json_object_get(fresh, "mean")));
	if (json_object_get(fresh, "status"))
		refresh(copy, fresh, "stats");
	/* The rest is in regions only. */
	if (!json_object_get(fresh, "mean"))
		return copy;
	refresh(copy, fresh, "per_unit");
	for (i = 0; i < PMC_PERCENTILE_KEYS; i++)
		refresh(copy, fresh, pmc_percentile_keys[i].key);
	return copy;
}

/* A copy of @saved, which is the record or its @region. */
static json_t *saved_scope(const struct pmc_record *record, json_t *saved,
			   const struct pmc_record_region *region)
{
	const char *per_cpu = pmc_parts[PMC_PART_CPU].intervals_key;
	json_t *object = json_copy(saved), *counts = json_array(), *one;
	size_t i;

	json_array_foreach(json_object_get(saved, "counts"), i, one) {
		const struct pmc_count *count = pmc_record_match_count(
			record, json_string_value(json_object_get(one, "event")),
			json_string_value(json_object_get(one, "core_type")), i);
		g_autoptr(json_t) fresh = json_object();

		if (count)
			set_series(fresh, region, count);
		json_array_append_new(counts, refreshed(one, fresh));
		/* The reader left a number in the place of a long series. */
		if (count && json_is_integer(json_object_get(one, per_cpu)) && !region) {
			set_intervals(fresh, count);
			refresh(json_array_get(counts, i), fresh, per_cpu);
		}
	}
	pmc_json_set(object, "counts", counts);
	if (json_array_size(json_object_get(saved, "parts")) && !(region && region->is_path)) {
		json_t *parts = json_array();

		json_array_foreach(json_object_get(saved, "parts"), i, one)
			json_array_append_new(parts, json_copy(one));
		pmc_json_set(object, "parts", parts);
	}
	return object;
}

/* What was measured is written back as it was read. */
static json_t *saved_json(const struct pmc_record *record)
{
	json_t *object = saved_scope(record, record->saved, NULL);
	json_t *regions = json_array(), *paths = json_array(), *region;
	size_t i;

	json_array_foreach(json_object_get(object, "regions"), i, region)
		json_array_append_new(regions,
				      saved_scope(record, region, record->regions->pdata[i]));
	pmc_json_set(object, "regions", regions);
	json_array_foreach(json_object_get(object, "paths"), i, region) {
		const struct pmc_path *path = record->paths->pdata[i];

		json_array_append_new(paths, saved_scope(record, region, &path->region));
	}
	if (record->paths->len)
		json_object_set(object, "paths", paths);
	json_decref(paths);
	return object;
}

json_t *pmc_record_json(const struct pmc_record *record)
{
	json_t *object = record->saved ? saved_json(record) : measurements_json(record);

	if (record->formulas)
		json_object_set(object, "formulas", record->formulas);
	return object;
}
