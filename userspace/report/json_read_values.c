// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading one event's values, by pass, run, CPU and interval, from a saved record. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/json_read.h"

struct source {
	struct pmc_reader *reader;
	struct pmc_series *series;
	const struct pmc_count *count;
	bool in_region;
};

static enum pmc_status read_status(const struct source *from, const json_t *object)
{
	const char *key = from->in_region ? "sum" : "count";
	const char *name =
		json_string_value(pmc_read_typed(from->reader, object, "status", JSON_STRING));

	if (!name)
		return json_is_null(json_object_get(object, key)) ? PMC_NOT_MEASURED : PMC_COUNTED;
	for (enum pmc_status status = PMC_COUNTED; status <= PMC_NOT_MEASURED; status++)
		if (!strcmp(name, pmc_status_name(status)))
			return status;
	pmc_read_refuse(from->reader, "status", "is not a known status");
	return PMC_INVALID;
}

static struct pmc_value read_value(const struct source *from, const json_t *object,
				   enum pmc_status status)
{
	const char *key = from->in_region ? "sum" : "count";
	struct pmc_reader *reader = from->reader;
	struct pmc_value value = { .status = status };

	if (!pmc_usable(status))
		return value;
	value.count = pmc_read_whole(reader, json_object_get(object, key), key, INT64_MAX);
	if (from->in_region) {
		value.calls = pmc_read_whole(reader, json_object_get(object, "calls"), "calls",
					     INT64_MAX);
		value.min = pmc_read_optional(reader, object, "min", INT64_MAX);
		value.max = pmc_read_optional(reader, object, "max", INT64_MAX);
		value.overhead = pmc_read_optional(reader, object, "overhead", INT64_MAX);
		value.overhead_unknown = !json_is_number(json_object_get(object, "overhead"));
		value.overhead_rest = json_number_value(
			pmc_read_typed(reader, object, "overhead_rest", JSON_REAL));
		if (fabs(value.overhead_rest) > 0.5 || pmc_overhead_of(&value) < 0)
			pmc_read_check(reader, "overhead_rest", -ERANGE);
		value.overhead_is_least = !json_object_get(object, "overhead_spread");
		value.overhead_spread =
			pmc_read_optional(reader, object, "overhead_spread", INT64_MAX);
		value.inner_overhead =
			pmc_read_optional(reader, object, "inner_overhead", INT64_MAX);
		value.inner_overhead_unknown =
			json_is_null(json_object_get(object, "inner_overhead"));
	}
	return value;
}

/* A part of a count that has no status of its own: null, or as good as the whole. */
static enum pmc_status part_status(const struct pmc_count *count, enum pmc_status whole,
				   const json_t *part)
{
	if (json_is_null(part))
		return whole == PMC_INVALID ? PMC_INVALID : PMC_NOT_MEASURED;
	if (pmc_usable(whole))
		return whole;
	return count->share > 0 && count->share < 1 ? PMC_ESTIMATED : PMC_COUNTED;
}

static struct pmc_value read_part(const struct source *from, const json_t *part, const char *key,
				  enum pmc_status whole)
{
	struct pmc_value value = { .status = part_status(from->count, whole, part) };

	if (from->in_region)
		return read_value(from, part, value.status);
	if (pmc_usable(value.status))
		value.count = pmc_read_whole(from->reader, part, key, INT64_MAX);
	return value;
}

static void read_runs(const struct source *from, const json_t *runs, int pass,
		      struct pmc_value whole)
{
	struct pmc_reader *reader = from->reader;
	struct pmc_value mean;
	json_t *part;
	size_t i;

	json_array_foreach(runs, i, part) {
		struct pmc_value value = read_part(from, part, "runs", whole.status);

		if (!reader->err)
			pmc_read_check(reader, "runs",
				       pmc_series_add_run(from->series, pass, (int)i, &value));
	}
	if (reader->err)
		return;
	if ((int)i > reader->record->n_runs)
		reader->record->n_runs = (int)i;
	mean = pmc_series_get(from->series, PMC_AT(PMC_ALL, pass, PMC_ALL));
	if (mean.status != whole.status ||
	    (pmc_usable(mean.status) && llabs((long long)(mean.count - whole.count)) > 1))
		pmc_read_refuse(reader, "runs", "do not agree with their mean and status");
}

/* Turns a CPU's saved @mean into its sum over @runs: @total, unless the mean says otherwise. */
static struct pmc_value sum_of_runs(const struct source *from, struct pmc_value mean,
				    const json_t *total, uint32_t runs)
{
	static const char key[] = "per_cpu_totals";
	struct pmc_reader *reader = from->reader;
	struct pmc_value sum = mean, found;

	if (runs < 2 || !pmc_usable(mean.status))
		return mean;
	if (total) {
		sum.runs = runs;
		sum.count = pmc_read_whole(reader,
					   from->in_region ? json_object_get(total, "sum") : total,
					   key, INT64_MAX);
		sum.calls = pmc_read_optional(reader, total, "calls", INT64_MAX);
		sum.inner_overhead = pmc_read_optional(reader, total, "inner_overhead", INT64_MAX);
		found = pmc_value_mean(sum);
		if (found.count == mean.count && found.calls == mean.calls)
			return sum;
	}
	if (__builtin_mul_overflow(mean.count, runs, &sum.count) ||
	    __builtin_mul_overflow(mean.calls, runs, &sum.calls) ||
	    __builtin_mul_overflow(mean.inner_overhead, runs, &sum.inner_overhead))
		pmc_read_check(reader, "per_cpu", -ERANGE);
	/* The calls were rounded, but their mean lay between the least and the most. */
	if (sum.calls && mean.max)
		sum.calls = (uint64_t)fmaxl(sum.calls, roundl((long double)sum.count / mean.max));
	if (sum.calls && mean.min && sum.count >= mean.min)
		sum.calls = (uint64_t)fminl(sum.calls, roundl((long double)sum.count / mean.min));
	return sum;
}

static void read_pass(const struct source *from, const json_t *object)
{
	struct pmc_reader *reader = from->reader;
	uint64_t number = pmc_read_optional(reader, object, "pass", PMC_RECORD_MAX_PASSES);
	json_t *runs = pmc_read_typed(reader, object, "runs", JSON_ARRAY);
	json_t *cpus = pmc_read_typed(reader, object, "per_cpu", JSON_OBJECT), *part;
	json_t *totals = pmc_read_typed(reader, object, "per_cpu_totals", JSON_OBJECT);
	struct pmc_value whole = read_value(from, object, read_status(from, object));
	int pass = number ? (int)number - 1 : 0;
	uint32_t n_runs;
	const char *key;

	if (from->series->n_passes && pass <= from->series->passes[from->series->n_passes - 1].pass)
		pmc_read_refuse(reader, "per_pass", "is not in ascending order");
	if (reader->err || whole.status == PMC_NOT_MEASURED)
		return;
	reader->n_tallies++;
	if (pass >= reader->record->n_passes)
		reader->record->n_passes = pass + 1;
	if (json_array_size(runs))
		read_runs(from, runs, pass, whole);
	else
		pmc_read_check(reader, "count", pmc_series_add_run(from->series, pass, 0, &whole));
	n_runs = pmc_series_sum(from->series, PMC_AT(PMC_ALL, pass, PMC_ALL)).runs;

	json_object_foreach(cpus, key, part) {
		struct pmc_value value = read_part(from, part, "per_cpu", whole.status);
		int cpu = pmc_read_cpu(reader, key, "per_cpu");

		value = sum_of_runs(from, value, json_object_get(totals, key), n_runs);
		if (reader->err)
			return;
		pmc_read_check(reader, "per_cpu",
			       pmc_series_add_cpu(from->series, pass, cpu, &value));
	}
}

void pmc_read_series(struct pmc_reader *reader, const json_t *object, const struct pmc_count *count,
		     struct pmc_series *series, bool in_region)
{
	json_t *passes = pmc_read_typed(reader, object, "per_pass", JSON_ARRAY), *pass;
	const struct source from = { reader, series, count, in_region };
	struct pmc_value stated, found;
	size_t i;

	series->record = reader->record;
	if (!json_array_size(passes)) {
		read_pass(&from, object);
		return;
	}
	json_array_foreach(passes, i, pass)
		read_pass(&from, pass);
	stated = read_value(&from, object, read_status(&from, object));
	found = pmc_series_get(series, PMC_OVERALL);
	if (found.status != stated.status ||
	    (pmc_usable(found.status) && found.count != stated.count))
		pmc_read_refuse(reader, "per_pass", "does not agree with the count and its status");
}

/* A column beside "intervals", which it must match in length. */
static json_t *read_column(struct pmc_reader *reader, const json_t *object, const char *key,
			   size_t length, bool required)
{
	json_t *column = pmc_read_typed(reader, object, key, JSON_ARRAY);

	if ((column || required) && json_array_size(column) != length)
		pmc_read_refuse(reader, key, "must have one value for each interval");
	return column;
}

static int read_ordinal(struct pmc_reader *reader, const json_t *column, size_t i, const char *key,
			uint64_t max)
{
	return column ? (int)pmc_read_whole(reader, json_array_get(column, i), key, max) - 1 : 0;
}

static void add_interval(struct pmc_reader *reader, struct pmc_count *count, struct pmc_where where,
			 double time, const json_t *part, enum pmc_status whole)
{
	enum pmc_status status = part_status(count, whole, part);
	uint64_t value =
		pmc_usable(status) ? pmc_read_whole(reader, part, "intervals", INT64_MAX) : 0;

	if (!reader->err)
		pmc_read_check(reader, "intervals",
			       pmc_record_add_interval(count, where, time, value, status));
}

struct cpu_column {
	int cpu;
	const json_t *values;
};

static size_t read_cpu_columns(struct pmc_reader *reader, json_t *cpus, struct cpu_column *columns)
{
	const char *key;
	json_t *values;
	size_t n = 0;

	json_object_foreach(cpus, key, values) {
		if (!json_is_array(values))
			pmc_read_refuse(reader, "intervals_per_cpu", "must hold arrays");
		columns[n++] = (struct cpu_column){ pmc_read_cpu(reader, key, "intervals_per_cpu"),
						    values };
	}
	return n;
}

void pmc_read_intervals(struct pmc_reader *reader, const json_t *object, struct pmc_count *count)
{
	json_t *values = pmc_read_typed(reader, object, "intervals", JSON_ARRAY);
	size_t n = json_array_size(values), n_columns;
	json_t *times = read_column(reader, object, "interval_times", n, true);
	json_t *runs = read_column(reader, object, "interval_runs", n, false);
	json_t *passes = read_column(reader, object, "interval_passes", n, false);
	json_t *cpus = pmc_read_typed(reader, object, "intervals_per_cpu", JSON_OBJECT);
	enum pmc_status whole = pmc_count_total(count).status;
	struct cpu_column *columns;

	if (!n)
		return;
	columns = calloc(json_object_size(cpus) + 1, sizeof(*columns));
	if (!columns) {
		pmc_read_check(reader, "intervals", -ENOMEM);
		return;
	}
	n_columns = read_cpu_columns(reader, cpus, columns);
	for (size_t i = 0; i < n && !reader->err; i++) {
		const json_t *time = json_array_get(times, i), *value = json_array_get(values, i);
		size_t before = count->n_intervals, kept = 0;
		struct pmc_where where = {
			read_ordinal(reader, runs, i, "interval_runs", PMC_RECORD_MAX_RUNS),
			read_ordinal(reader, passes, i, "interval_passes", PMC_RECORD_MAX_PASSES),
		};

		if (!json_is_number(time))
			pmc_read_refuse(reader, "interval_times", "must hold numbers");
		/* A column that has ended is dropped, which keeps the work linear. */
		for (size_t k = 0; k < n_columns; k++) {
			const json_t *part = json_array_get(columns[k].values, i);

			if (!part)
				continue;
			where.cpu = columns[k].cpu;
			columns[kept++] = columns[k];
			if (!json_is_null(part) || json_is_null(value))
				add_interval(reader, count, where, json_number_value(time), part,
					     whole);
		}
		n_columns = kept;
		where.cpu = PMC_ALL;
		if (count->n_intervals == before)
			add_interval(reader, count, where, json_number_value(time), value, whole);
	}
	free(columns);
}
