// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Building a record, and freeing it. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/series.h"

enum index_kind {
	COUNT = 'c',
	REGION = 'r',
	WARNING = 'w',
	REMARK = 'm'
};

const char *pmc_status_name(enum pmc_status status)
{
	static const char *const names[] = {
		[PMC_COUNTED] = "counted",	     [PMC_DERIVED] = "derived",
		[PMC_ESTIMATED] = "estimated",	     [PMC_INVALID] = "invalid",
		[PMC_NOT_MEASURED] = "not_measured",
	};

	return names[status];
}

struct pmc_record *pmc_record_new(void)
{
	struct pmc_record *record = calloc(1, sizeof(*record));

	if (!record)
		return NULL;
	record->index = json_object();
	if (!record->index) {
		free(record);
		return NULL;
	}
	return record;
}

static void free_region(struct pmc_record_region *region)
{
	for (size_t i = 0; i < region->n_counts; i++)
		pmc_series_free(&region->counts[i]);
	pmc_series_free(&region->calls);
	pmc_series_free(&region->dropped);
	pmc_series_free(&region->missed);
	free(region->counts);
	free(region);
}

void pmc_record_free(struct pmc_record *record)
{
	if (!record)
		return;
	for (size_t i = 0; i < record->n_counts; i++) {
		pmc_series_free(&record->counts[i]->values);
		free(record->counts[i]->intervals);
		free(record->counts[i]);
	}
	for (size_t i = 0; i < record->n_regions; i++)
		free_region(record->regions[i]);
	for (size_t i = 0; i < record->n_texts; i++)
		free(record->texts[i]);
	free(record->counts);
	free(record->regions);
	free(record->warnings);
	free(record->remarks);
	free(record->texts);
	free(record->invalid_runs);
	free(record->machine.cores);
	free(record->machine.prefetch_values);
	json_decref(record->extra);
	json_decref(record->saved);
	json_decref(record->index);
	free(record);
}

int pmc_records_add(struct pmc_records *list, struct pmc_record *record)
{
	struct pmc_record **items = pmc_grow(list->items, list->n, list->n + 1, sizeof(void *));

	if (!items) {
		pmc_record_free(record);
		return -ENOMEM;
	}
	list->items = items;
	items[list->n++] = record;
	return 0;
}

void pmc_records_free(struct pmc_records *list)
{
	for (size_t i = 0; i < list->n; i++)
		pmc_record_free(list->items[i]);
	free(list->items);
	*list = (struct pmc_records){ 0 };
}

/* Takes @text, which is NULL if it could not be allocated. */
static const char *keep_text(struct pmc_record *record, char *text)
{
	size_t n = record->n_texts;
	char **texts = text ? pmc_grow(record->texts, n, n + 1, sizeof(void *)) : NULL;

	if (!texts) {
		free(text);
		record->out_of_memory = true;
		return "";
	}
	record->texts = texts;
	texts[record->n_texts++] = text;
	return text;
}

const char *pmc_record_text(struct pmc_record *record, const char *text)
{
	return text ? keep_text(record, strdup(text)) : NULL;
}

/* NULL if memory ran out. */
static PMC_PRINTF(1, 0) char *format_text(const char *format, va_list args)
{
	char *text;

	return vasprintf(&text, format, args) < 0 ? NULL : text;
}

const char *pmc_record_textf(struct pmc_record *record, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = format_text(format, args);
	va_end(args);
	return keep_text(record, text);
}

/* The length keeps ("ab", "c") apart from ("a", "bc"). */
static char *index_key(enum index_kind kind, const char *first, const char *second)
{
	char *key;

	if (asprintf(&key, "%c%zu:%s%s", kind, strlen(first), first, second ? second : "") < 0)
		return NULL;
	return key;
}

static ssize_t index_find(const struct pmc_record *record, enum index_kind kind, const char *first,
			  const char *second)
{
	char *key = index_key(kind, first, second);
	const json_t *position = json_object_get(record->index, key);

	free(key);
	return position ? json_integer_value(position) : -1;
}

static void index_add(struct pmc_record *record, enum index_kind kind, const char *first,
		      const char *second, size_t position)
{
	char *key = index_key(kind, first, second);

	if (!json_object_get(record->index, key) &&
	    json_object_set_new_nocheck(record->index, key, json_integer((json_int_t)position)))
		record->out_of_memory = true;
	free(key);
}

/* Takes @text, and appends it to the @n of @list unless it is there. */
static void add_sentence(struct pmc_record *record, enum index_kind kind, const char ***list,
			 size_t *n, char *text)
{
	const char **grown;

	if (text && index_find(record, kind, text, NULL) >= 0) {
		free(text);
		return;
	}
	grown = pmc_grow(*list, *n, *n + 1, sizeof(void *));
	if (!grown) {
		free(text);
		record->out_of_memory = true;
		return;
	}
	*list = grown;
	grown[*n] = keep_text(record, text);
	index_add(record, kind, grown[*n], NULL, *n);
	++*n;
}

void pmc_record_warn(struct pmc_record *record, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_sentence(record, WARNING, &record->warnings, &record->n_warnings,
		     format_text(format, args));
	va_end(args);
}

void pmc_record_remark(struct pmc_record *record, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add_sentence(record, REMARK, &record->remarks, &record->n_remarks,
		     format_text(format, args));
	va_end(args);
}

int pmc_record_add_prefetch_value(struct pmc_record *record, const char *core_type, uint64_t value)
{
	struct pmc_prefetch_value *values = record->machine.prefetch_values;
	size_t i, n = record->machine.n_prefetch_values;

	for (i = 0; i < n; i++) {
		int order = strcmp(values[i].core_type ?: "", core_type ?: "");

		if (!order && values[i].value == value)
			return 0;
		if (order > 0 || (!order && values[i].value > value))
			break;
	}
	if (n == PMC_RECORD_MAX_PREFETCH_VALUES || value > INT64_MAX)
		return -ERANGE;
	values = pmc_grow(values, n, n + 1, sizeof(*values));
	if (!values)
		return -ENOMEM;
	memmove(values + i + 1, values + i, (n - i) * sizeof(*values));
	values[i] = (struct pmc_prefetch_value){ pmc_record_text(record, core_type), value };
	record->machine.prefetch_values = values;
	record->machine.n_prefetch_values++;
	return 0;
}

int pmc_record_set_core(struct pmc_record *record, int cpu, int first_sibling)
{
	struct pmc_record_machine *machine = &record->machine;
	int *cores;

	if (cpu < 0 || cpu >= PMC_RECORD_MAX_CPUS || first_sibling < 0 ||
	    first_sibling >= PMC_RECORD_MAX_CPUS)
		return -ERANGE;
	cores = pmc_grow(machine->cores, machine->n_cores, (size_t)cpu + 1, sizeof(*cores));
	if (!cores)
		return -ENOMEM;
	machine->cores = cores;
	while (machine->n_cores <= (size_t)cpu)
		cores[machine->n_cores++] = -1;
	cores[cpu] = first_sibling;
	return 0;
}

struct pmc_count *pmc_record_add_count(struct pmc_record *record, const char *event,
				       const char *core_type)
{
	size_t n = record->n_counts;
	struct pmc_count *count = calloc(1, sizeof(*count));
	struct pmc_count **counts =
		count ? pmc_grow(record->counts, n, n + 1, sizeof(void *)) : NULL;

	if (!counts) {
		free(count);
		return NULL;
	}
	count->event = pmc_record_text(record, event);
	count->core_type = pmc_record_text(record, core_type);
	count->index = n;
	record->counts = counts;
	counts[record->n_counts++] = count;
	index_add(record, COUNT, event, core_type, n);
	return count;
}

struct pmc_count *pmc_record_find_count(const struct pmc_record *record, const char *event,
					const char *core_type)
{
	ssize_t i = index_find(record, COUNT, event, core_type);

	return i < 0 ? NULL : record->counts[i];
}

struct pmc_count *pmc_record_match_count(const struct pmc_record *record, const char *event,
					 const char *core_type, size_t position)
{
	struct pmc_count *count = pmc_record_find_count(record, event, core_type);
	struct pmc_count *placed = position < record->n_counts ? record->counts[position] : NULL;

	if (placed && pmc_record_find_count(record, placed->event, placed->core_type) == count)
		return placed;
	return count;
}

struct pmc_record_region *pmc_record_get_region(struct pmc_record *record, const char *source,
						const char *name)
{
	ssize_t known = index_find(record, REGION, source, name);
	struct pmc_record_region *region, **regions;
	size_t n = record->n_regions;

	if (known >= 0)
		return record->regions[known];
	region = calloc(1, sizeof(*region));
	regions = region ? pmc_grow(record->regions, n, n + 1, sizeof(void *)) : NULL;
	if (!regions) {
		free(region);
		return NULL;
	}
	region->source = pmc_record_text(record, source);
	region->name = pmc_record_text(record, name);
	record->regions = regions;
	regions[record->n_regions++] = region;
	index_add(record, REGION, source, name, n);
	return region;
}

int pmc_record_invalidate_run(struct pmc_record *record, int run)
{
	bool *runs;

	if (run < 0 || run >= PMC_RECORD_MAX_RUNS)
		return -ERANGE;
	runs = pmc_grow(record->invalid_runs, record->invalid_runs_length, (size_t)run + 1,
			sizeof(*runs));
	if (!runs)
		return -ENOMEM;
	record->invalid_runs = runs;
	while (record->invalid_runs_length <= (size_t)run)
		runs[record->invalid_runs_length++] = false;
	record->n_invalid_runs += !runs[run];
	runs[run] = true;
	if (run >= record->n_runs)
		record->n_runs = run + 1;
	return 0;
}

static int add_value(struct pmc_record *record, struct pmc_series *series, struct pmc_where where,
		     const struct pmc_value *value)
{
	int err;

	if (where.cpu < PMC_ALL || where.cpu >= PMC_RECORD_MAX_CPUS)
		return -ERANGE;
	series->record = record;
	err = pmc_series_add_run(series, where.pass, where.run, value);
	if (!err && where.cpu != PMC_ALL && !pmc_record_run_invalid(record, where.run))
		err = pmc_series_add_cpu(series, where.pass, where.cpu, value);
	if (err)
		return err;
	if (where.pass >= record->n_passes)
		record->n_passes = where.pass + 1;
	if (where.run >= record->n_runs)
		record->n_runs = where.run + 1;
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

	where.cpu = PMC_ALL;
	for (size_t i = 0; !err && i < sizeof(values) / sizeof(values[0]); i++) {
		series[i]->idle_is_zero = true;
		err = add_value(record, series[i], where, &(struct pmc_value){ values[i] });
	}
	return err;
}

int pmc_record_add_in_region(struct pmc_record *record, struct pmc_record_region *region,
			     const struct pmc_count *count, struct pmc_where where,
			     const struct pmc_value *value)
{
	struct pmc_series *series;

	if (value->status == PMC_NOT_MEASURED)
		return 0;
	series = pmc_record_open_series(region, count);
	if (!series)
		return -ENOMEM;
	series->idle_is_zero = true;
	return add_value(record, series, where, value);
}

int pmc_record_add_interval(struct pmc_count *count, struct pmc_where where, double time,
			    uint64_t value, enum pmc_status status)
{
	size_t n = count->n_intervals;
	struct pmc_interval *rows;

	if (where.run < 0 || where.run >= PMC_RECORD_MAX_RUNS || where.pass < 0 ||
	    where.pass >= PMC_RECORD_MAX_PASSES || where.cpu < PMC_ALL ||
	    where.cpu >= PMC_RECORD_MAX_CPUS || !(time >= 0 && time < 1e15) ||
	    (pmc_usable(status) && value > INT64_MAX))
		return -ERANGE;
	rows = pmc_grow(count->intervals, n, n + 1, sizeof(*rows));
	if (!rows)
		return -ENOMEM;
	count->intervals = rows;
	rows[count->n_intervals++] = (struct pmc_interval){
		.time = time,
		.count = value,
		.run = where.run,
		.pass = (int16_t)where.pass,
		.cpu = (int16_t)where.cpu,
		.status = status,
	};
	return 0;
}

struct pmc_interval pmc_count_next_interval(const struct pmc_count *count, size_t *next)
{
	struct pmc_interval whole = count->intervals[*next];
	struct pmc_value sum = { .status = PMC_NOT_MEASURED };

	for (; *next < count->n_intervals; ++*next) {
		const struct pmc_interval *row = &count->intervals[*next];

		if (row->time != whole.time || row->run != whole.run || row->pass != whole.pass)
			break;
		pmc_value_add(&sum, &(struct pmc_value){ row->count, row->status });
	}
	whole.cpu = PMC_ALL;
	whole.count = sum.count;
	whole.status = sum.status;
	return whole;
}

double pmc_record_pass_seconds(const struct pmc_record *record)
{
	/* The elapsed time includes that of invalid runs. */
	if (record->n_invalid_runs || !record->elapsed)
		return record->pass_duration;
	return record->elapsed / (record->n_runs ?: 1) / (record->n_passes ?: 1);
}

bool pmc_record_has_invalid(const struct pmc_record *record)
{
	for (size_t i = 0; i < record->n_counts; i++)
		if (pmc_count_total(record->counts[i]).status == PMC_INVALID)
			return true;
	for (size_t i = 0; i < record->n_regions; i++) {
		const struct pmc_record_region *region = record->regions[i];

		for (size_t k = 0; k < region->n_counts; k++)
			if (pmc_series_get(&region->counts[k], PMC_OVERALL).status == PMC_INVALID)
				return true;
	}
	return record->n_invalid_runs;
}
