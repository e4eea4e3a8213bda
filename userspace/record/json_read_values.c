// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading one event's values, by pass, run, part and interval, from a saved record. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "record/calls.h"
#include "record/histogram.h"
#include "record/json_read.h"

struct source {
	struct pmc_reader *reader;
	struct pmc_series *series;
	const struct pmc_count *count;
	const struct pmc_record_region *region;
};

static enum pmc_status read_status(const struct source *from, const json_t *object)
{
	const char *key = from->region ? "sum" : "count";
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

static void read_statistics(struct pmc_reader *reader, const json_t *object,
			    struct pmc_value *value)
{
	pmc_for_each_statistic(statistic) {
		const char *key = statistic->key;

		if (statistic->flags & PMC_STATISTIC_DERIVED)
			continue;
		if (statistic->flags & PMC_STATISTIC_REAL)
			PMC_REAL_STATISTIC_OF(value, statistic) =
				json_number_value(pmc_read_typed(reader, object, key, JSON_REAL));
		else if (statistic->flags & PMC_STATISTIC_REQUIRED)
			PMC_STATISTIC_OF(value, statistic) = pmc_read_whole(
				reader, json_object_get(object, key), key, INT64_MAX);
		else
			PMC_STATISTIC_OF(value, statistic) =
				pmc_read_optional(reader, object, key, INT64_MAX);
	}
	/* The first records have neither a spread nor an inner overhead. */
	value->overhead_unknown = !json_is_number(json_object_get(object, "overhead"));
	value->overhead_is_least = !json_object_get(object, "overhead_spread");
	value->inner_overhead_unknown = json_is_null(json_object_get(object, "inner_overhead"));
	value->has_self = json_is_number(json_object_get(object, "self"));
	if (fabs(value->overhead_rest) > 0.5 || pmc_overhead_of(value) < 0)
		pmc_read_check(reader, "overhead_rest", -ERANGE);
}

static struct pmc_value read_value(const struct source *from, const json_t *object,
				   enum pmc_status status)
{
	const char *key = from->region ? "sum" : "count";
	struct pmc_reader *reader = from->reader;
	struct pmc_value value = { .status = status };

	if (!pmc_usable(status))
		return value;
	value.count = pmc_read_whole(reader, json_object_get(object, key), key, INT64_MAX);
	if (from->region)
		read_statistics(reader, object, &value);
	value.range_unknown = from->region && from->region->is_path;
	return value;
}

/* A run, part or interval has no status of its own: it is null, or as good as the whole. */
static enum pmc_status share_status(const struct pmc_count *count, enum pmc_status whole,
				    const json_t *share)
{
	if (json_is_null(share))
		return whole == PMC_INVALID ? PMC_INVALID : PMC_NOT_MEASURED;
	if (pmc_usable(whole))
		return whole;
	return count->share > 0 && count->share < 1 ? PMC_ESTIMATED : PMC_COUNTED;
}

static struct pmc_value read_share(const struct source *from, const json_t *share, const char *key,
				   enum pmc_status whole)
{
	struct pmc_value value = { .status = share_status(from->count, whole, share) };

	if (from->region)
		return read_value(from, share, value.status);
	if (pmc_usable(value.status))
		value.count = pmc_read_whole(from->reader, share, key, INT64_MAX);
	return value;
}

static void read_runs(const struct source *from, const json_t *runs, int pass,
		      struct pmc_value whole)
{
	struct pmc_reader *reader = from->reader;
	struct pmc_value mean;
	json_t *share;
	size_t i;

	json_array_foreach(runs, i, share) {
		struct pmc_value value = read_share(from, share, "runs", whole.status);

		if (!reader->err)
			pmc_read_check(reader, "runs",
				       pmc_series_add_run(from->series, pass, (int)i, &value));
	}
	if (reader->err)
		return;
	if ((int)i > reader->record->n_runs)
		reader->record->n_runs = (int)i;
	mean = pmc_series_get(from->series, pmc_at(PMC_ALL, pass, PMC_ALL));
	if (mean.status != whole.status ||
	    (pmc_usable(mean.status) && llabs((long long)(mean.count - whole.count)) > 1))
		pmc_read_refuse(reader, "runs", "do not agree with their mean and status");
}

/* Whether @sum, with the totals of @saved, has the saved @mean. */
static bool read_totals(const struct source *from, const json_t *saved, const char *key,
			const struct pmc_value *mean, struct pmc_value *sum)
{
	struct pmc_value found;

	sum->count = pmc_read_whole(
		from->reader, from->region ? json_object_get(saved, "sum") : saved, key, INT64_MAX);
	pmc_for_each_statistic(statistic)
		if (from->region && statistic->combination == PMC_TOTAL)
			PMC_STATISTIC_OF(sum, statistic) =
				pmc_read_optional(from->reader, saved, statistic->key, INT64_MAX);
	found = pmc_value_mean(*sum);
	return found.count == mean->count && found.calls == mean->calls;
}

/* For a part whose totals were not saved, or do not fit its mean. */
static struct pmc_value times_runs(struct pmc_reader *reader, struct pmc_value mean, uint32_t runs,
				   const char *key)
{
	struct pmc_value sum = mean;

	pmc_for_each_statistic(statistic)
		if (statistic->combination == PMC_TOTAL &&
		    __builtin_mul_overflow(PMC_STATISTIC_OF(&mean, statistic), runs,
					   &PMC_STATISTIC_OF(&sum, statistic)))
			pmc_read_check(reader, key, -ERANGE);
	/* The calls were rounded, but their mean lay between the least and the most. */
	if (sum.calls && mean.max)
		sum.calls = (uint64_t)fmaxl(sum.calls, roundl((long double)sum.count / mean.max));
	if (sum.calls && mean.min && sum.count >= mean.min)
		sum.calls = (uint64_t)fminl(sum.calls, roundl((long double)sum.count / mean.min));
	return sum;
}

static void read_parts(const struct source *from, const json_t *object, int pass,
		       enum pmc_part_kind kind, enum pmc_status whole)
{
	const struct pmc_part_traits *traits = &pmc_parts[kind];
	struct pmc_reader *reader = from->reader;
	json_t *means = pmc_read_typed(reader, object, traits->means_key, JSON_OBJECT), *saved;
	json_t *totals = pmc_read_typed(reader, object, traits->totals_key, JSON_OBJECT);
	uint32_t runs = pmc_series_sum(from->series, pmc_at(PMC_ALL, pass, PMC_ALL)).runs;
	const char *id;

	if (whole == PMC_NOT_MEASURED)
		return;
	json_object_foreach(means, id, saved) {
		struct pmc_value mean = read_share(from, saved, traits->means_key, whole),
				 sum = mean;
		struct pmc_part part = pmc_read_part(reader, kind, id, traits->means_key);
		const json_t *total = json_object_get(totals, id);

		sum.runs = runs;
		if (runs > 1 && pmc_usable(mean.status) &&
		    !(total && read_totals(from, total, traits->totals_key, &mean, &sum)))
			sum = times_runs(reader, mean, runs, traits->means_key);
		if (reader->err)
			return;
		pmc_read_check(reader, traits->means_key,
			       pmc_series_add_part(from->series, pass, part, &sum));
	}
}

static void read_pass(const struct source *from, const json_t *object)
{
	struct pmc_reader *reader = from->reader;
	uint64_t number = pmc_read_optional(reader, object, "pass", PMC_RECORD_MAX_PASSES);
	json_t *runs = pmc_read_typed(reader, object, "runs", JSON_ARRAY);
	struct pmc_value whole = read_value(from, object, read_status(from, object));
	const GPtrArray *passes = from->series->passes;
	const struct pmc_pass_values *last = passes->len ? passes->pdata[passes->len - 1] : NULL;
	int pass = number ? (int)number - 1 : 0;

	if (last && pass <= last->pass)
		pmc_read_refuse(reader, "per_pass", "is not in ascending order");
	if (!reader->err && whole.status != PMC_NOT_MEASURED) {
		reader->n_cells++;
		reader->record->n_passes = MAX(reader->record->n_passes, pass + 1);
		if (json_array_size(runs))
			read_runs(from, runs, pass, whole);
		else
			pmc_read_check(reader, "count",
				       pmc_series_add_run(from->series, pass, 0, &whole));
	}
	pmc_for_each_stored_kind(kind)
		read_parts(from, object, pass, kind, whole.status);
}

void pmc_read_series(struct pmc_reader *reader, const json_t *object, const struct pmc_count *count,
		     struct pmc_series *series, const struct pmc_record_region *region)
{
	json_t *passes = pmc_read_typed(reader, object, "per_pass", JSON_ARRAY), *pass;
	const struct source from = { reader, series, count, region };
	struct pmc_value stated, found;
	size_t i;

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

static void read_owner_pass(const struct source *from, const json_t *object, struct pmc_part owner)
{
	struct pmc_reader *reader = from->reader;
	const GPtrArray *passes = from->series->passes;
	uint64_t number = pmc_read_optional(reader, object, "pass", PMC_RECORD_MAX_PASSES);
	const struct pmc_pass_values *first = passes->len ? passes->pdata[0] : NULL;
	struct pmc_where where = { PMC_ALL, number || !first ? (int)number - 1 : first->pass,
				   owner };
	json_t *runs = pmc_read_typed(reader, object, "runs", JSON_ARRAY), *share;
	struct pmc_value mean = read_value(from, object, read_status(from, object)), sum = mean;
	struct pmc_value known = pmc_series_sum(from->series, where);
	struct pmc_value whole = pmc_series_sum(from->series, pmc_at(PMC_ALL, where.pass, PMC_ALL));
	const json_t *total = json_object_get(object, "total");
	size_t i;

	if (json_is_false(pmc_read_typed(reader, object, "ran", JSON_TRUE)) ||
	    mean.status == PMC_NOT_MEASURED || whole.status == PMC_INVALID)
		return;
	if (whole.status == PMC_NOT_MEASURED)
		pmc_read_refuse(reader, "event", "has no count in the whole");
	else if (known.status != PMC_NOT_MEASURED && !known.absent)
		pmc_read_refuse(reader, "event", "is listed twice");
	/* Its mean may have been rounded either way. */
	if (whole.runs > 1 && pmc_usable(mean.status) && total) {
		read_totals(from, total, "total", &mean, &sum);
		if (sum.count / whole.runs > mean.count || sum.count / whole.runs + 1 < mean.count)
			pmc_read_refuse(reader, "total", "does not agree with its mean");
	} else if (whole.runs > 1 && pmc_usable(mean.status)) {
		sum = times_runs(reader, mean, whole.runs, "count");
	}
	sum.has_self = false;
	if (!reader->err)
		pmc_read_check(reader, "count",
			       pmc_series_add_part(from->series, where.pass, owner, &sum));
	if (json_array_size(runs) > (size_t)reader->record->n_runs)
		pmc_read_refuse(reader, "runs", "are more than the record has");
	json_array_foreach(runs, i, share) {
		struct pmc_value value = read_share(from, share, "runs", mean.status);

		where.run = (int)i;
		if (!reader->err)
			pmc_read_check(reader, "runs",
				       pmc_series_add_owner_run(from->series, where, &value));
	}
}

void pmc_read_owner_series(struct pmc_reader *reader, const json_t *object,
			   const struct pmc_count *count, struct pmc_series *series,
			   const struct pmc_record_region *region, struct pmc_part owner)
{
	json_t *passes = pmc_read_typed(reader, object, "per_pass", JSON_ARRAY);
	const struct source from = { reader, series, count, region };

	for (size_t i = 0; !reader->err && (!i || i < json_array_size(passes)); i++)
		read_owner_pass(&from, json_array_get(passes, i) ?: object, owner);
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
			 double time, const json_t *share, enum pmc_status whole)
{
	enum pmc_status status = share_status(count, whole, share);
	uint64_t value =
		pmc_usable(status) ? pmc_read_whole(reader, share, "intervals", INT64_MAX) : 0;

	if (!reader->err)
		pmc_read_check(reader, "intervals",
			       pmc_record_add_interval(count, where, time, value, status));
}

struct part_column {
	struct pmc_part part;
	const json_t *values;
};

static GArray *read_part_columns(struct pmc_reader *reader, const json_t *object, bool wanted,
				 json_t *parsed)
{
	GArray *columns = g_array_new(false, false, sizeof(struct part_column));

	pmc_for_each_stored_kind(kind) {
		const char *key = pmc_parts[kind].intervals_key, *id;
		json_t *parts = pmc_read_deferred(reader, object, key), *values;

		json_array_append_new(parsed, parts);
		if (!wanted)
			continue;
		json_object_foreach(parts, id, values) {
			struct part_column column = { .values = values };

			if (!json_is_array(values))
				pmc_read_refuse(reader, key, "must hold arrays");
			column.part = pmc_read_part(reader, kind, id, key);
			g_array_append_val(columns, column);
		}
	}
	return columns;
}

/* Replaces the rows from @first on, which are the parts of one interval, with their sum. */
static void sum_last_interval(struct pmc_count *count, guint first)
{
	struct pmc_interval sum = pmc_count_next_interval(count, &(size_t){ first });

	g_array_set_size(count->intervals, first);
	g_array_append_val(count->intervals, sum);
}

void pmc_read_intervals(struct pmc_reader *reader, const json_t *object, struct pmc_count *count)
{
	json_t *values = pmc_read_typed(reader, object, "intervals", JSON_ARRAY);
	size_t n = json_array_size(values);
	json_t *times = read_column(reader, object, "interval_times", n, true);
	json_t *runs = read_column(reader, object, "interval_runs", n, false);
	json_t *passes = read_column(reader, object, "interval_passes", n, false);
	g_autoptr(json_t) parsed = json_array();
	g_autoptr(GArray) columns = read_part_columns(reader, object, n, parsed);
	enum pmc_status whole = pmc_count_total(count).status;

	for (size_t i = 0; i < n && !reader->err; i++) {
		const json_t *time = json_array_get(times, i), *value = json_array_get(values, i);
		guint before = count->intervals->len, kept = 0;
		struct pmc_where where = {
			read_ordinal(reader, runs, i, "interval_runs", PMC_RECORD_MAX_RUNS),
			read_ordinal(reader, passes, i, "interval_passes", PMC_RECORD_MAX_PASSES),
		};

		if (!json_is_number(time))
			pmc_read_refuse(reader, "interval_times", "must hold numbers");
		/* A column that has ended is dropped, which keeps the work linear. */
		for (guint k = 0; k < columns->len; k++) {
			struct part_column column = g_array_index(columns, struct part_column, k);
			const json_t *share = json_array_get(column.values, i);

			if (!share)
				continue;
			g_array_index(columns, struct part_column, kept++) = column;
			if (!json_is_null(share) || json_is_null(value))
				add_interval(
					reader, count,
					(struct pmc_where){ where.run, where.pass, column.part },
					json_number_value(time), share, whole);
		}
		g_array_set_size(columns, kept);
		if (count->intervals->len == before)
			add_interval(reader, count, where, json_number_value(time), value, whole);
		else if (reader->summed)
			sum_last_interval(count, before);
	}
}

static void read_histogram(struct pmc_reader *reader, const json_t *object,
			   const struct pmc_series *series)
{
	json_t *bins = pmc_read_typed(reader, object, "histogram", JSON_ARRAY), *one;
	struct pmc_pass_values *first = series->passes->len ? series->passes->pdata[0] : NULL;
	uint64_t next = 0;
	size_t i;

	json_array_foreach(bins, i, one) {
		struct pmc_bin bin;
		char key[40];

		snprintf(key, sizeof(key), "histogram[%zu]", i);
		if (json_array_size(one) != 3)
			pmc_read_refuse(reader, key, "must be [low, high, calls]");
		bin.low = pmc_read_whole(reader, json_array_get(one, 0), key, INT64_MAX);
		bin.high = pmc_read_whole(reader, json_array_get(one, 1), key, INT64_MAX);
		bin.calls = pmc_read_whole(reader, json_array_get(one, 2), key, INT64_MAX);
		if (bin.high < bin.low)
			pmc_read_refuse(reader, key, "ends before it starts");
		if (bin.low < next)
			pmc_read_refuse(reader, key, "must start after the bin before it");
		if (reader->err || !first)
			return;
		next = bin.high + 1;
		pmc_read_check(reader, key, pmc_pass_add_bin(first, bin));
	}
}

/* Their columns by the keys of a region's count, such as "calls" for "interval_calls". */
static json_t *read_statistic_columns(struct pmc_reader *reader, const json_t *object, size_t n)
{
	json_t *columns = json_object();

	pmc_for_each_statistic(statistic) {
		g_autofree char *key = g_strconcat("interval_", statistic->key, NULL);

		if (statistic->flags & PMC_STATISTIC_INTERVAL)
			json_object_set(columns, statistic->key,
					read_column(reader, object, key, n,
						    statistic->flags & PMC_STATISTIC_REQUIRED));
	}
	return columns;
}

static void read_region_intervals(struct pmc_reader *reader, const json_t *object,
				  struct pmc_record_region *region, const struct pmc_count *count)
{
	json_t *sums = pmc_read_typed(reader, object, "intervals", JSON_ARRAY);
	size_t n = json_array_size(sums), outer = strlen(reader->place);
	json_t *times = read_column(reader, object, "interval_times", n, true);
	json_t *runs = read_column(reader, object, "interval_runs", n, false);
	json_t *passes = read_column(reader, object, "interval_passes", n, false);
	g_autoptr(json_t) columns = read_statistic_columns(reader, object, n);
	const struct source from = { reader, NULL, count, region };

	for (size_t i = 0; i < n && !reader->err; i++) {
		json_t *time = json_array_get(times, i), *sum = json_array_get(sums, i), *column;
		g_autoptr(json_t) one = json_pack("{s:O}", "sum", sum);
		struct pmc_where where = {
			read_ordinal(reader, runs, i, "interval_runs", PMC_RECORD_MAX_RUNS),
			read_ordinal(reader, passes, i, "interval_passes", PMC_RECORD_MAX_PASSES),
		};
		struct pmc_value value;
		const char *key;

		if (!json_is_number(time))
			pmc_read_refuse(reader, "interval_times", "must hold numbers");
		json_object_foreach(columns, key, column)
			json_object_set(one, key, json_array_get(column, i));
		snprintf(reader->place + outer, sizeof(reader->place) - outer, "intervals[%zu].",
			 i);
		value = read_value(&from, one, json_is_null(sum) ? PMC_INVALID : PMC_COUNTED);
		reader->place[outer] = '\0';
		pmc_read_check(reader, "intervals",
			       pmc_record_add_region_interval(region, count, where,
							      json_number_value(time), &value));
	}
}

void pmc_read_region_details(struct pmc_reader *reader, const json_t *object,
			     struct pmc_record_region *region, const struct pmc_count *count)
{
	read_histogram(reader, object, pmc_record_series(region, count));
	read_region_intervals(reader, object, region, count);
}
