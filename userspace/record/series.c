// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* One event's values by pass, run and part, and the sums and means over them. */
#include <errno.h>

#include "record/record.h"

static const struct pmc_value nothing = { .status = PMC_NOT_MEASURED };
static const struct pmc_value invalid = { .status = PMC_INVALID };

bool pmc_where_is_valid(struct pmc_where where)
{
	return where.run >= 0 && where.run < PMC_RECORD_MAX_RUNS && where.pass >= 0 &&
	       where.pass < PMC_RECORD_MAX_PASSES && where.part.id >= 0 &&
	       where.part.id < pmc_parts[where.part.kind].limit;
}

static void free_pass(void *pointer)
{
	struct pmc_pass_values *values = pointer;

	g_array_unref(values->runs);
	g_array_unref(values->parts);
	pmc_owner_values_free(values->owners);
	g_clear_pointer(&values->bins, g_array_unref);
	g_free(values);
}

void pmc_series_init(struct pmc_series *series, const struct pmc_record *record)
{
	*series = (struct pmc_series){ g_ptr_array_new_with_free_func(free_pass), record };
}

void pmc_series_clear(struct pmc_series *series)
{
	g_ptr_array_unref(series->passes);
	g_clear_pointer(&series->intervals, g_array_unref);
}

/* Sets *@at to where @key is among the @n sorted @items, or belongs, and returns whether it is. */
static bool locate(const void *key, const void *items, guint n, size_t size, GCompareFunc compare,
		   guint *at)
{
	for (*at = 0; *at < n;) {
		guint middle = (*at + n) / 2;
		int order = compare(key, (const char *)items + middle * size);

		if (!order) {
			*at = middle;
			return true;
		}
		if (order > 0)
			*at = middle + 1;
		else
			n = middle;
	}
	return false;
}

static int compare_pass(const void *pass, const void *item)
{
	return *(const int *)pass - (*(const struct pmc_pass_values *const *)item)->pass;
}

static bool locate_pass(const GPtrArray *passes, int pass, guint *at)
{
	return locate(&pass, passes->pdata, passes->len, sizeof(void *), compare_pass, at);
}

static bool locate_part(const GArray *parts, struct pmc_part part, guint *at)
{
	return locate(&part, parts->data, parts->len, sizeof(struct pmc_part_value),
		      pmc_part_compare, at);
}

struct pmc_pass_values *pmc_series_open_pass(struct pmc_series *series, int pass)
{
	guint at;

	if (!locate_pass(series->passes, pass, &at)) {
		struct pmc_pass_values *values = g_new0(struct pmc_pass_values, 1);

		values->pass = pass;
		values->status = PMC_NOT_MEASURED;
		values->runs = g_array_new(false, false, sizeof(struct pmc_value));
		values->parts = g_array_new(false, false, sizeof(struct pmc_part_value));
		g_ptr_array_insert(series->passes, (int)at, values);
	}
	return series->passes->pdata[at];
}

int pmc_series_add_run(struct pmc_series *series, int pass, int run, const struct pmc_value *value)
{
	struct pmc_pass_values *values;
	struct pmc_value *sum;
	bool fits;

	if (!pmc_where_is_valid((struct pmc_where){ run, pass }))
		return -ERANGE;
	values = pmc_series_open_pass(series, pass);
	if (pmc_record_run_invalid(series->record, run))
		return 0;
	while (values->runs->len <= (guint)run)
		g_array_append_val(values->runs, nothing);
	sum = &g_array_index(values->runs, struct pmc_value, run);
	if (sum->status == PMC_NOT_MEASURED && value->status != PMC_NOT_MEASURED)
		values->n_measured++;
	fits = pmc_value_add(sum, value);
	values->busy |= sum->count || sum->calls;
	if (values->status == PMC_NOT_MEASURED ||
	    (sum->status != PMC_NOT_MEASURED && sum->status > values->status))
		values->status = sum->status;
	return fits ? 0 : -ERANGE;
}

int pmc_series_add_part(struct pmc_series *series, int pass, struct pmc_part part,
			const struct pmc_value *value)
{
	GArray *parts;
	guint at;

	if (!pmc_where_is_valid((struct pmc_where){ 0, pass, part }))
		return -ERANGE;
	if (part.kind == PMC_PART_OWNER)
		return pmc_pass_add_owner(pmc_series_open_pass(series, pass), part.id, value);
	parts = pmc_series_open_pass(series, pass)->parts;
	if (!locate_part(parts, part, &at))
		g_array_insert_vals(parts, at, &(struct pmc_part_value){ part, nothing }, 1);
	if (!pmc_value_add(&g_array_index(parts, struct pmc_part_value, at).value, value))
		return -ERANGE;
	return 0;
}

static struct pmc_value one_run(const struct pmc_series *series,
				const struct pmc_pass_values *values, int run)
{
	struct pmc_value value = nothing;

	if (pmc_record_run_invalid(series->record, run))
		return invalid;
	if ((guint)run < values->runs->len)
		value = g_array_index(values->runs, struct pmc_value, run);
	if (value.status == PMC_NOT_MEASURED && series->idle_is_zero &&
	    run < series->record->n_runs)
		value.status = PMC_COUNTED;
	value.runs = 1;
	return value;
}

/* Returns whether @part has any values, which it adds to @sum. */
static bool add_up_part(const struct pmc_record *record, const GArray *parts, struct pmc_part part,
			struct pmc_value *sum)
{
	bool found = false;
	guint at;

	if (!pmc_parts[part.kind].made_of) {
		found = locate_part(parts, part, &at);
		if (found)
			*sum = g_array_index(parts, struct pmc_part_value, at).value;
		return found;
	}
	for (at = 0; at < parts->len; at++) {
		const struct pmc_part_value *one = &g_array_index(parts, struct pmc_part_value, at);
		struct pmc_part holder = pmc_part_holding(record, one->part, part.kind);

		if (pmc_part_compare(&holder, &part))
			continue;
		if (found)
			pmc_value_add(sum, &one->value);
		else
			*sum = one->value;
		found = true;
	}
	return found;
}

static uint32_t runs_of(const struct pmc_series *series, const struct pmc_pass_values *values)
{
	const struct pmc_record *record = series->record;

	return series->idle_is_zero ? (uint32_t)(record->n_runs - record->n_invalid_runs) :
				      (uint32_t)values->n_measured;
}

/* An owner has a value wherever the whole has one, and never a better one. */
static struct pmc_value owner_in_pass(const struct pmc_series *series,
				      const struct pmc_pass_values *values, struct pmc_where where)
{
	enum pmc_status whole = values->status;
	uint32_t runs = runs_of(series, values);
	struct pmc_value sum;

	if (whole == PMC_NOT_MEASURED && series->idle_is_zero)
		whole = PMC_COUNTED;
	if (where.run != PMC_ALL)
		whole = one_run(series, values, where.run).status;
	if (whole == PMC_INVALID || (!runs && series->record->n_invalid_runs))
		return invalid;
	/* What was not split at all, such as the time, is not known to be 0 for anyone. */
	if (whole == PMC_NOT_MEASURED || (values->busy && !values->owners))
		return nothing;
	sum = pmc_pass_owner_sum(values, where, runs);
	sum.status = MAX(sum.status, whole);
	return sum;
}

static struct pmc_value sum_in_pass(const struct pmc_series *series,
				    const struct pmc_pass_values *values, struct pmc_where where)
{
	const struct pmc_record *record = series->record;
	struct pmc_value sum = nothing;

	if (where.part.kind == PMC_PART_OWNER)
		return owner_in_pass(series, values, where);
	if (where.run != PMC_ALL)
		return where.part.kind ? nothing : one_run(series, values, where.run);
	if (where.part.kind && !add_up_part(record, values->parts, where.part, &sum))
		return nothing;
	for (guint run = 0; !where.part.kind && run < values->runs->len; run++)
		pmc_value_add(&sum, &g_array_index(values->runs, struct pmc_value, run));
	sum.runs = runs_of(series, values);
	if (!sum.runs && record->n_invalid_runs)
		return invalid;
	if (sum.status == PMC_NOT_MEASURED && series->idle_is_zero)
		sum.status = PMC_COUNTED;
	return sum;
}

struct pmc_value pmc_series_sum(const struct pmc_series *series, struct pmc_where where)
{
	struct pmc_value first = nothing;
	guint at;

	if (where.pass != PMC_ALL)
		return locate_pass(series->passes, where.pass, &at) ?
			       sum_in_pass(series, series->passes->pdata[at], where) :
			       nothing;
	pmc_for_each(const struct pmc_pass_values, values, series->passes) {
		struct pmc_value value = sum_in_pass(series, values, where);

		if (value.status == PMC_INVALID)
			return value;
		if (first.status == PMC_NOT_MEASURED)
			first = value;
	}
	return first;
}

struct pmc_value pmc_series_get(const struct pmc_series *series, struct pmc_where where)
{
	return pmc_value_mean(pmc_series_sum(series, where));
}
