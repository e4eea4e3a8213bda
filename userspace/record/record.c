// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Building a record, and freeing it. */
#include <errno.h>
#include <string.h>

#include "lib/event/software.h"
#include "record/calls.h"
#include "record/owner.h"
#include "record/path.h"

const char *pmc_read_by_name(unsigned int read_by)
{
	static const char *const names[] = { NULL, "rdpmc", "ioctl", "both" };

	return names[read_by];
}

const char *pmc_mode_name(enum pmc_mode mode)
{
	static const char *const names[] = { "all", "user", "kernel" };

	return names[mode];
}

static void free_count(void *pointer)
{
	struct pmc_count *count = pointer;

	pmc_series_clear(&count->values);
	g_array_unref(count->intervals);
	g_free(count);
}

static void free_series(void *series)
{
	pmc_series_clear(series);
	g_free(series);
}

static void clear_region(struct pmc_record_region *region)
{
	pmc_series_clear(&region->calls);
	pmc_series_clear(&region->dropped);
	pmc_series_clear(&region->missed);
	g_hash_table_unref(region->counts);
	g_clear_pointer(&region->owners, g_hash_table_unref);
}

static void free_region(void *region)
{
	clear_region(region);
	g_free(region);
}

static void free_path(void *pointer)
{
	struct pmc_path *path = pointer;

	clear_region(&path->region);
	g_ptr_array_unref(path->children);
	g_free(path);
}

struct pmc_record *pmc_record_new(void)
{
	struct pmc_record *record = g_new0(struct pmc_record, 1);

	pmc_for_each_summed_kind(kind)
		record->machine.holders[kind] = g_array_new(false, false, sizeof(int));
	record->machine.prefetch_values =
		g_array_new(false, false, sizeof(struct pmc_prefetch_value));
	record->counts = g_ptr_array_new_with_free_func(free_count);
	record->regions = g_ptr_array_new_with_free_func(free_region);
	record->paths = g_ptr_array_new_with_free_func(free_path);
	record->single_calls = pmc_single_calls_new();
	record->warnings = pmc_sentences_new();
	record->remarks = pmc_sentences_new();
	record->asked = g_ptr_array_new();
	record->extra = json_object();
	record->counts_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	record->regions_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	record->paths_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	record->invalid_runs = g_array_new(false, true, sizeof(bool));
	record->owners = g_array_new(false, false, sizeof(struct pmc_owner));
	record->texts = g_string_chunk_new(128);
	return record;
}

void pmc_record_free(struct pmc_record *record)
{
	if (!record)
		return;
	pmc_for_each_summed_kind(kind)
		g_array_unref(record->machine.holders[kind]);
	g_array_unref(record->machine.prefetch_values);
	g_ptr_array_unref(record->counts);
	g_ptr_array_unref(record->regions);
	g_ptr_array_unref(record->paths);
	pmc_single_calls_free(record->single_calls);
	pmc_sentences_free(record->warnings);
	pmc_sentences_free(record->remarks);
	g_ptr_array_unref(record->asked);
	json_decref(record->formulas);
	json_decref(record->extra);
	json_decref(record->saved);
	g_hash_table_unref(record->counts_by_name);
	g_hash_table_unref(record->regions_by_name);
	g_hash_table_unref(record->paths_by_name);
	g_array_unref(record->invalid_runs);
	g_array_unref(record->owners);
	g_clear_pointer(&record->owners_of_totals, g_hash_table_unref);
	g_string_chunk_free(record->texts);
	g_free(record);
}

GPtrArray *pmc_records_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)pmc_record_free);
}

const char *pmc_record_text(struct pmc_record *record, const char *text)
{
	return text ? g_string_chunk_insert(record->texts, text) : NULL;
}

const char *pmc_record_textf(struct pmc_record *record, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	return pmc_record_text(record, text);
}

int pmc_record_add_prefetch_value(struct pmc_record *record, const char *core_type, uint64_t value)
{
	GArray *values = record->machine.prefetch_values;
	struct pmc_prefetch_value added = { .value = value };
	guint i;

	for (i = 0; i < values->len; i++) {
		const struct pmc_prefetch_value *known =
			&g_array_index(values, struct pmc_prefetch_value, i);
		int order = strcmp(known->core_type ?: "", core_type ?: "");

		if (!order && known->value == value)
			return 0;
		if (order > 0 || (!order && known->value > value))
			break;
	}
	if (values->len == PMC_RECORD_MAX_PREFETCH_VALUES || value > INT64_MAX)
		return -ERANGE;
	added.core_type = pmc_record_text(record, core_type);
	g_array_insert_val(values, i, added);
	return 0;
}

/* The length keeps ("ab", "c") apart from ("a", "bc"). */
static char *key_of(const char *first, const char *second)
{
	return g_strdup_printf("%zu:%s%s", strlen(first), first, second ?: "");
}

struct pmc_count *pmc_record_find_count(const struct pmc_record *record, const char *event,
					const char *core_type)
{
	g_autofree char *key = key_of(event, core_type);

	return g_hash_table_lookup(record->counts_by_name, key);
}

struct pmc_count *pmc_record_add_count(struct pmc_record *record, const char *event,
				       const char *core_type)
{
	struct pmc_count *count = g_new0(struct pmc_count, 1);

	count->event = pmc_record_text(record, event);
	count->core_type = pmc_record_text(record, core_type);
	count->intervals = g_array_new(false, false, sizeof(struct pmc_interval));
	count->index = record->counts->len;
	pmc_series_init(&count->values, record);
	g_ptr_array_add(record->counts, count);
	if (!pmc_record_find_count(record, event, core_type))
		g_hash_table_insert(record->counts_by_name, key_of(event, core_type), count);
	return count;
}

struct pmc_count *pmc_record_match_count(const struct pmc_record *record, const char *event,
					 const char *core_type, size_t position)
{
	struct pmc_count *count = pmc_record_find_count(record, event, core_type);
	struct pmc_count *placed =
		position < record->counts->len ? record->counts->pdata[position] : NULL;

	if (placed && pmc_record_find_count(record, placed->event, placed->core_type) == count)
		return placed;
	return count;
}

struct pmc_record_region *pmc_record_find_region(const struct pmc_record *record,
						 const char *source, const char *name)
{
	g_autofree char *key = key_of(source, name);

	return g_hash_table_lookup(record->regions_by_name, key);
}

static void init_region(struct pmc_record *record, struct pmc_record_region *region,
			const char *source, const char *name)
{
	region->source = pmc_record_text(record, source);
	region->name = pmc_record_text(record, name);
	pmc_series_init(&region->calls, record);
	pmc_series_init(&region->dropped, record);
	pmc_series_init(&region->missed, record);
	region->counts = g_hash_table_new_full(NULL, NULL, NULL, free_series);
}

struct pmc_record_region *pmc_record_get_region(struct pmc_record *record, const char *source,
						const char *name)
{
	struct pmc_record_region *region = pmc_record_find_region(record, source, name);

	if (region)
		return region;
	region = g_new0(struct pmc_record_region, 1);
	init_region(record, region, source, name);
	g_ptr_array_add(record->regions, region);
	g_hash_table_insert(record->regions_by_name, key_of(source, name), region);
	return region;
}

struct pmc_path *pmc_record_get_path(struct pmc_record *record, struct pmc_path *parent,
				     const char *source, const char *name)
{
	g_autofree char *key = g_strdup_printf("%p %zu:%s%s", parent, strlen(source), source, name);
	struct pmc_path *path = g_hash_table_lookup(record->paths_by_name, key);

	if (path)
		return path;
	path = g_new0(struct pmc_path, 1);
	init_region(record, &path->region, source, name);
	path->region.is_path = true;
	path->parent = parent;
	path->children = g_ptr_array_new();
	if (parent)
		g_ptr_array_add(parent->children, path);
	g_ptr_array_add(record->paths, path);
	g_hash_table_insert(record->paths_by_name, g_steal_pointer(&key), path);
	return path;
}

const struct pmc_series *pmc_record_series(const struct pmc_record_region *region,
					   const struct pmc_count *count)
{
	static GPtrArray no_passes;
	static const struct pmc_series empty = { &no_passes };
	const struct pmc_series *series =
		region ? g_hash_table_lookup(region->counts, count) : &count->values;

	return series ?: &empty;
}

struct pmc_series *pmc_record_open_series(struct pmc_record_region *region,
					  const struct pmc_count *count)
{
	struct pmc_series *series = g_hash_table_lookup(region->counts, count);

	if (!series) {
		series = g_new(struct pmc_series, 1);
		pmc_series_init(series, count->values.record);
		g_hash_table_insert(region->counts, (void *)count, series);
	}
	return series;
}

int pmc_record_invalidate_run(struct pmc_record *record, int run)
{
	if (run < 0 || run >= PMC_RECORD_MAX_RUNS)
		return -ERANGE;
	record->n_invalid_runs += !pmc_record_run_invalid(record, run);
	g_array_set_size(record->invalid_runs, MAX(record->invalid_runs->len, (guint)run + 1));
	g_array_index(record->invalid_runs, bool, run) = true;
	record->n_runs = MAX(record->n_runs, run + 1);
	return 0;
}

static int add_value(struct pmc_record *record, struct pmc_series *series, struct pmc_where where,
		     const struct pmc_value *value)
{
	struct pmc_value of_part = *value;
	int err;

	if (!pmc_where_is_valid(where))
		return -ERANGE;
	/* Self counts come from paths, which have no parts. */
	of_part.has_self = false;
	err = pmc_series_add_run(series, where.pass, where.run, value);
	if (!err && where.part.kind && !pmc_record_run_invalid(record, where.run))
		err = pmc_series_add_part(series, where.pass, where.part, &of_part);
	if (err)
		return err;
	record->n_passes = MAX(record->n_passes, where.pass + 1);
	record->n_runs = MAX(record->n_runs, where.run + 1);
	return 0;
}

int pmc_record_add(struct pmc_record *record, struct pmc_count *count, struct pmc_where where,
		   uint64_t value, enum pmc_status status)
{
	return add_value(record, &count->values, where, &(struct pmc_value){ value, status });
}

int pmc_record_add_calls(struct pmc_record *record, struct pmc_record_region *region,
			 struct pmc_where where, uint64_t calls, uint64_t dropped, uint64_t missed)
{
	struct pmc_series *const series[] = { &region->calls, &region->dropped, &region->missed };
	const uint64_t values[] = { calls, dropped, missed };
	int err = 0;

	where.part = (struct pmc_part){ PMC_WHOLE };
	for (size_t i = 0; !err && i < G_N_ELEMENTS(values); i++) {
		series[i]->idle_is_zero = true;
		err = add_value(record, series[i], where, &(struct pmc_value){ values[i] });
	}
	return err;
}

int pmc_record_add_in_region(struct pmc_record *record, struct pmc_record_region *region,
			     const struct pmc_count *count, struct pmc_where where,
			     const struct pmc_value *value)
{
	struct pmc_value kept = *value;
	struct pmc_series *series;

	if (value->status == PMC_NOT_MEASURED)
		return 0;
	if (region->is_path) {
		where.part = (struct pmc_part){ PMC_WHOLE };
		kept.range_unknown = true;
	}
	series = pmc_record_open_series(region, count);
	series->idle_is_zero = true;
	return add_value(record, series, where, &kept);
}

int pmc_record_add_interval(struct pmc_count *count, struct pmc_where where, double time,
			    uint64_t value, enum pmc_status status)
{
	struct pmc_interval row = {
		time, value, where.part, where.run, (int16_t)where.pass, status
	};

	if (!pmc_where_is_valid(where) || !(time >= 0 && time < 1e15) ||
	    (pmc_usable(status) && value > INT64_MAX))
		return -ERANGE;
	g_array_append_val(count->intervals, row);
	return 0;
}

int pmc_record_add_region_interval(struct pmc_record_region *region, const struct pmc_count *count,
				   struct pmc_where where, double time,
				   const struct pmc_value *value)
{
	struct pmc_region_interval row = { time, where.run, where.pass };
	struct pmc_series *series;

	if (value->status == PMC_NOT_MEASURED)
		return 0;
	if (!pmc_where_is_valid(where) || !(time >= 0 && time < 1e15) ||
	    !pmc_value_add(&row.value, value))
		return -ERANGE;
	/* Only what a saved record holds of an interval. */
	row.value.range_unknown = true;
	row.value.has_self = false;
	series = pmc_record_open_series(region, count);
	if (!series->intervals)
		series->intervals = g_array_new(false, false, sizeof(row));
	g_array_append_val(series->intervals, row);
	return 0;
}

struct pmc_interval pmc_count_next_interval(const struct pmc_count *count, size_t *next)
{
	struct pmc_interval whole = *pmc_count_interval(count, *next);
	struct pmc_value sum = { .status = PMC_NOT_MEASURED };

	for (; *next < count->intervals->len; ++*next) {
		const struct pmc_interval *row = pmc_count_interval(count, *next);

		if (row->time != whole.time || row->run != whole.run || row->pass != whole.pass)
			break;
		pmc_value_add(&sum, &(struct pmc_value){ row->count, row->status });
	}
	whole.part = (struct pmc_part){ PMC_WHOLE };
	whole.count = sum.count;
	whole.status = sum.status;
	return whole;
}

static uint64_t worst_pass(const struct pmc_series *series, int run)
{
	uint64_t worst = 0;

	pmc_for_each(const struct pmc_pass_values, values, series->passes) {
		struct pmc_value sum = pmc_series_sum(series, pmc_at(run, values->pass, PMC_ALL));
		uint64_t n = pmc_value_mean(sum).count ?: sum.count != 0;

		worst = MAX(worst, n);
	}
	return worst;
}

struct pmc_call_totals pmc_record_calls(const struct pmc_record_region *region, int run)
{
	struct pmc_value calls = pmc_series_get(&region->calls, pmc_at(run, PMC_ALL, PMC_ALL));

	return (struct pmc_call_totals){
		.invalid = calls.status == PMC_INVALID,
		.calls = calls.count ?: worst_pass(&region->calls, run),
		.dropped = worst_pass(&region->dropped, run),
		.missed = worst_pass(&region->missed, run),
	};
}

uint64_t pmc_record_units(const struct pmc_record *record, const struct pmc_record_region *region)
{
	g_autoptr(GHashTable) core_types = g_hash_table_new(g_str_hash, g_str_equal);
	struct pmc_value sum = {};

	/* All the events of a core type and a pass saw the same calls. */
	for (int pass = 0; pass < record->n_passes && !sum.calls; pass++) {
		g_hash_table_remove_all(core_types);
		pmc_for_each(const struct pmc_count, count, record->counts) {
			struct pmc_value value = pmc_series_sum(pmc_record_series(region, count),
								pmc_at(PMC_ALL, pass, PMC_ALL));

			if (value.status == PMC_INVALID)
				return 0;
			if (!count->core_type && value.calls)
				return pmc_value_mean(value).units;
			if (value.calls && g_hash_table_add(core_types, (void *)count->core_type))
				pmc_value_add(&sum, &value);
		}
	}
	return pmc_usable(sum.status) ? pmc_value_mean(sum).units : 0;
}

bool pmc_count_is_software(const struct pmc_count *count)
{
	struct pmc_software_event event;

	return pmc_software_parse(&event, count->event) && event.kind->config != PMC_BY_MODULE;
}

double pmc_record_pass_seconds(const struct pmc_record *record)
{
	/* The elapsed time includes that of invalid runs. */
	if (record->n_invalid_runs || !record->elapsed)
		return record->pass_duration;
	return record->elapsed / (record->n_runs ?: 1) /
	       (record->multiplexed ? 1 :
		record->n_passes    ?:
				      1);
}

bool pmc_record_has_invalid(const struct pmc_record *record)
{
	pmc_for_each(const struct pmc_count, count, record->counts) {
		if (pmc_count_total(count).status == PMC_INVALID)
			return true;
		pmc_for_each(const struct pmc_record_region, region, record->regions)
			if (pmc_series_get(pmc_record_series(region, count), PMC_OVERALL).status ==
			    PMC_INVALID)
				return true;
	}
	return record->n_invalid_runs;
}
