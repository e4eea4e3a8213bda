// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A comparison as a table, as JSON and as CSV. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "lib/text.h"
#include "report/compare.h"
#include "report/grid.h"

enum {
	NAME,
	BEFORE,
	AFTER,
	CHANGE,
	INTERVAL,
	VERDICT,
	REMARKS
};

static const struct {
	const char *key, *words;
} verdicts[] = {
	[PMC_CHANGE_NOT_COMPARABLE] = { "not_comparable", NULL },
	[PMC_CHANGE_NO_REPEATS] = { "no_repeats", NULL },
	[PMC_CHANGE_UNCLEAR] = { "no_clear_difference", "no clear difference" },
	[PMC_CHANGE_LOWER] = { "lower", "lower" },
	[PMC_CHANGE_HIGHER] = { "higher", "higher" },
};

void pmc_change_name(const struct pmc_change *change, char *buffer, size_t size)
{
	struct pmc_count_group group = change->group;
	char name[PMC_GROUP_NAME_SIZE];

	if (change->event) {
		group.mode = PMC_MODE_ALL;
		if (group.core_type && strstr(change->event, group.core_type))
			group.core_type = NULL;
	}
	if (change->kind == PMC_CHANGE_METRIC)
		snprintf(buffer, size, "%s", pmc_metric_title(change->metric));
	else
		snprintf(buffer, size, "%s", change->event ?: "calls");
	if (change->per_call)
		pmc_text_append(buffer, size, " per call");
	if (*pmc_group_name(name, &group))
		pmc_text_append(buffer, size, " (%s)", name);
}

static bool is_untrustworthy(const struct pmc_change *change)
{
	return change->before.untrustworthy || change->after.untrustworthy;
}

static void put_value(struct pmc_grid *grid, int column, const struct pmc_change *change,
		      const struct pmc_estimate *estimate)
{
	struct pmc_metric metric = { .value = estimate->value, .status = estimate->status };
	bool usable = pmc_usable(estimate->status);

	if (change->kind == PMC_CHANGE_METRIC && !change->per_call)
		pmc_grid_metric(grid, column, change->metric, &metric);
	else if (usable && estimate->value < 100 && estimate->value != floor(estimate->value))
		pmc_grid_textf(grid, column, "%.4g", estimate->value);
	else
		pmc_grid_count(grid, column, usable ? (uint64_t)round(estimate->value) : 0,
			       estimate->status);
}

/* Two places, or more where a change would otherwise read as none. */
static int places_for(double value)
{
	return value && fabs(value) < 0.01 ? (int)fmin(1 - floor(log10(fabs(value))), 9) : 2;
}

/* Rates change by percentage points; the rest by a share of what they were, unless that was 0. */
static void put_change(struct pmc_grid *grid, const struct pmc_change *change)
{
	double factor = 1, value, low, high;
	const char *unit = "";
	int places;

	if (pmc_change_is_fraction(change)) {
		factor = 100;
		unit = " pp";
	} else if (!isnan(change->relative)) {
		factor = 100 / change->before.value;
		unit = "%";
	}
	value = change->difference * factor;
	low = change->low * factor;
	high = change->high * factor;
	places = places_for(fmax(fabs(value), (high - low) / 2));
	pmc_grid_textf(grid, CHANGE, "%+.*f%s", places, value, unit);
	if (!isnan(low))
		pmc_grid_textf(grid, INTERVAL, "%+.*f to %+.*f", places, low, places, high);
}

static void put_row(struct pmc_grid *grid, const struct pmc_change *change)
{
	enum pmc_status before = change->before.status, after = change->after.status;
	char name[512], remarks[PMC_REMARKS_SIZE];
	struct pmc_metric worst = {
		.status = before == PMC_DERIVED || after == PMC_DERIVED ? PMC_DERIVED : PMC_COUNTED,
		.scaled = before == PMC_ESTIMATED || after == PMC_ESTIMATED,
		.untrustworthy = is_untrustworthy(change),
	};

	pmc_change_name(change, name, sizeof(name));
	pmc_grid_row(grid);
	pmc_grid_text(grid, NAME, name);
	put_value(grid, BEFORE, change, &change->before);
	put_value(grid, AFTER, change, &change->after);
	if (change->verdict != PMC_CHANGE_NOT_COMPARABLE)
		put_change(grid, change);
	pmc_grid_text(grid, VERDICT, verdicts[change->verdict].words);
	pmc_grid_text(grid, REMARKS, pmc_metric_remarks(remarks, &worst));
}

static const char *label_of(const struct pmc_sample *sample)
{
	return sample->records[0]->label ? sample->records[0]->label : "";
}

static size_t runs_of(const struct pmc_sample *sample)
{
	const struct pmc_record *record = sample->records[0];

	if (sample->n > 1)
		return sample->n;
	return (size_t)fmax(fmax(record->n_runs - record->n_invalid_runs, record->repeats), 1);
}

static void put_side(FILE *out, const char *lead, const struct pmc_sample *sample)
{
	const struct pmc_record *record = sample->records[0];
	const char *what = record->command ? record->command : record->target;

	fputs(lead, out);
	pmc_put_text(out, label_of(sample));
	if (sample->n > 1)
		fputs(" and those after it", out);
	if (what) {
		fputs(": ", out);
		pmc_put_text(out, what);
	}
	if (runs_of(sample) > 1)
		fprintf(out, " (%zu runs)", runs_of(sample));
	fprintf(out, "%s\n",
		record->machine.emulated == PMC_YES ? " [" PMC_EMULATED_LABEL "]" : "");
}

/* One table for the counts and one for the rates, of the whole and of each region. */
static size_t put_section(struct pmc_page *page, const struct pmc_comparison *comparison, size_t i)
{
	const struct pmc_change *first = &comparison->changes[i];
	bool rates = first->kind == PMC_CHANGE_METRIC;
	const char *const titles[] = { rates ? "<rate" : "<event",
				       ">before",
				       ">after",
				       ">change",
				       ">95% interval",
				       "<",
				       "<",
				       NULL };
	struct pmc_grid grid;

	if (first->region && (!i || first[-1].region != first->region)) {
		fputs("\nRegion ", page->out);
		pmc_put_text(page->out, first->region->name);
		fputs(" (", page->out);
		pmc_put_text(page->out, first->region->source);
		fputs(comparison->before.subtract_overhead ? "); overhead subtracted\n" : ")\n",
		      page->out);
	}
	pmc_grid_open(&grid, page, titles);
	for (; i < comparison->n_changes && comparison->changes[i].region == first->region &&
	       (comparison->changes[i].kind == PMC_CHANGE_METRIC) == rates;
	     i++)
		if (!pmc_change_is_sum(&comparison->changes[i]))
			put_row(&grid, &comparison->changes[i]);
	pmc_grid_close(&grid);
	return i;
}

static void write_table(struct pmc_page *page, const struct pmc_comparison *comparison)
{
	bool judged = false, points = false;

	put_side(page->out, "Before: ", &comparison->before);
	put_side(page->out, "After:  ", &comparison->after);
	for (size_t i = 0; i < comparison->n_changes;)
		i = put_section(page, comparison, i);
	for (size_t i = 0; i < comparison->n_changes; i++) {
		const struct pmc_change *change = &comparison->changes[i];

		judged |= change->verdict > PMC_CHANGE_NO_REPEATS;
		points |= pmc_change_is_fraction(change);
	}
	if (points || !judged || comparison->warnings.count)
		fputc('\n', page->out);
	if (points)
		fputs("A miss rate is misses / (hits + misses). pp: percentage points.\n",
		      page->out);
	if (!judged)
		fputs("Without repeats (-r) on both sides, any of these changes may be noise.\n",
		      page->out);
	for (size_t i = 0; i < comparison->warnings.count; i++)
		pmc_put_paragraph(page, "warning: ", comparison->warnings.lines[i]);
}

static json_t *real_or_null(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

/* A whole count stays an integer. */
static json_t *amount(const struct pmc_change *change, double value)
{
	if (change->kind != PMC_CHANGE_METRIC && fabs(value) <= 0x1p53 && value == floor(value))
		return json_integer((json_int_t)value);
	return real_or_null(value);
}

/* As in a record: null where only another tool could know. */
static json_t *emulated_json(const struct pmc_comparison *comparison)
{
	if (comparison->emulated)
		return json_true();
	return comparison->before.records[0]->machine.emulated == PMC_NO &&
			       comparison->after.records[0]->machine.emulated == PMC_NO ?
		       json_false() :
		       json_null();
}

static const char *metric_key(const struct pmc_change *change)
{
	if (change->kind == PMC_CHANGE_METRIC)
		return pmc_metric_key(change->metric);
	return change->kind == PMC_CHANGE_CALLS ? "calls" : NULL;
}

/* CSV has the same keys as columns, in this order. */
static json_t *change_json(struct pmc_page *page, const struct pmc_comparison *comparison,
			   const struct pmc_change *change)
{
	const struct pmc_record_region *region = change->region;
	const struct {
		const char *key;
		json_t *value;
	} members[] = {
		{ "source", pmc_json_text(region ? region->source : NULL) },
		{ "region", pmc_json_text(region ? region->name : NULL) },
		{ "core_type", pmc_json_text(change->group.core_type) },
		{ "ring", json_string(pmc_mode_name(change->group.mode)) },
		{ "event", pmc_json_text(change->event) },
		{ "metric", pmc_json_text(metric_key(change)) },
		{ "before", amount(change, change->before.value) },
		{ "after", amount(change, change->after.value) },
		{ "change", amount(change, change->difference) },
		{ "relative", real_or_null(change->relative) },
		{ "low", real_or_null(change->low) },
		{ "high", real_or_null(change->high) },
		{ "verdict", json_string(verdicts[change->verdict].key) },
		{ "before_status", json_string(pmc_status_name(change->before.status)) },
		{ "after_status", json_string(pmc_status_name(change->after.status)) },
		{ "untrustworthy", json_boolean(is_untrustworthy(change)) },
		{ "emulated", emulated_json(comparison) },
		{ "per", pmc_json_text(change->per_call ? "call" : NULL) },
		{ "overhead_subtracted",
		  json_boolean(region && comparison->before.subtract_overhead) },
	};
	json_t *object = json_object();

	for (size_t i = 0; i < PMC_COUNT_OF(members); i++)
		pmc_json_set(page, object, members[i].key, members[i].value);
	return object;
}

static int write_json(struct pmc_page *page, const struct pmc_comparison *comparison,
		      struct pmc_error *error)
{
	json_t *object = json_object(), *changes = json_array(), *warnings = json_array();
	int result = 0;

	for (size_t i = 0; i < comparison->n_changes; i++)
		pmc_json_append(page, changes,
				change_json(page, comparison, &comparison->changes[i]));
	for (size_t i = 0; i < comparison->warnings.count; i++)
		pmc_json_append(page, warnings, pmc_json_text(comparison->warnings.lines[i]));
	pmc_json_set(page, object, "before", pmc_json_text(label_of(&comparison->before)));
	pmc_json_set(page, object, "after", pmc_json_text(label_of(&comparison->after)));
	pmc_json_set(page, object, "emulated", emulated_json(comparison));
	pmc_json_set(page, object, "changes", changes);
	pmc_json_set(page, object, "warnings", warnings);
	if (!page->out_of_memory)
		result = pmc_put_json(page->out, object, error);
	json_decref(object);
	return result;
}

static void put_field(FILE *out, const json_t *value)
{
	if (json_is_string(value))
		pmc_put_csv(out, json_string_value(value));
	else if (json_is_number(value))
		fprintf(out, "%.16g", json_number_value(value));
	else if (json_is_boolean(value))
		fputs(json_is_true(value) ? "true" : "false", out);
}

static void write_csv(struct pmc_page *page, const struct pmc_comparison *comparison)
{
	for (size_t i = 0; i < comparison->n_changes; i++) {
		json_t *object = change_json(page, comparison, &comparison->changes[i]), *value;
		size_t column = 0, n = json_object_size(object);
		const char *key;

		if (!i)
			json_object_foreach(object, key, value)
				fprintf(page->out, "%s%c", key, ++column % n ? ',' : '\n');
		json_object_foreach(object, key, value) {
			put_field(page->out, value);
			fputc(++column % n ? ',' : '\n', page->out);
		}
		json_decref(object);
	}
}

int pmc_comparison_render(FILE *out, const struct pmc_comparison *comparison,
			  enum pmc_format format, struct pmc_error *error)
{
	locale_t previous = pmc_locale_enter();
	struct pmc_page page = { .out = out };
	int result = 0;

	if (format == PMC_FORMAT_JSON)
		result = write_json(&page, comparison, error);
	else if (format == PMC_FORMAT_CSV)
		write_csv(&page, comparison);
	else
		write_table(&page, comparison);
	pmc_locale_leave(previous);
	if (page.out_of_memory)
		return pmc_fail(error, -ENOMEM, "out of memory");
	return result ? result : pmc_flush(out, error);
}
