// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Comparisons with one earlier measurement, as a table, as JSON and as CSV. */
#include <math.h>

#include "output/file.h"
#include "output/markup.h"
#include "report/cells.h"
#include "report/page.h"

static const struct {
	const char *key, *words;
} verdicts[] = {
	[PMC_CHANGE_NOT_COMPARABLE] = { "not_comparable", NULL },
	[PMC_CHANGE_NO_REPEATS] = { "no_repeats", NULL },
	[PMC_CHANGE_UNRESOLVED] = { "within_resolution", "within resolution" },
	[PMC_CHANGE_MOVED] = { "moved", "moved" },
	[PMC_CHANGE_UNCLEAR] = { "no_clear_difference", "no clear difference" },
	[PMC_CHANGE_LOWER] = { "lower", "lower" },
	[PMC_CHANGE_HIGHER] = { "higher", "higher" },
};

static bool is_untrustworthy(const struct pmc_change *change)
{
	return change->before.untrustworthy || change->after.untrustworthy;
}

static void put_value(struct pmc_table *table, const char *key, const struct pmc_change *change,
		      const struct pmc_estimate *estimate)
{
	struct pmc_metric metric = { .value = estimate->value, .status = estimate->status };
	bool usable = pmc_usable(estimate->status);

	if (change->kind == PMC_CHANGE_METRIC &&
	    (!change->per || change->metric >= PMC_STANDARD_METRICS))
		pmc_cell_metric(table, key, change->metric, &metric);
	else if (usable && estimate->value < 100 && estimate->value != floor(estimate->value))
		pmc_table_textf(table, key, "%.4g", estimate->value);
	else
		pmc_cell_count(table, key, usable ? (uint64_t)round(estimate->value) : 0,
			       estimate->status);
}

/* Two places, or more where a change would otherwise read as none. */
static int places_for(double value)
{
	return value && fabs(value) < 0.01 ? (int)fmin(1 - floor(log10(fabs(value))), 9) : 2;
}

/* Rates change by percentage points; the rest by a share of what they were, unless that was 0. */
static void put_change(struct pmc_table *table, const struct pmc_change *change)
{
	double factor = 1, value, low, high;
	const char *unit = "";
	int places;

	if (pmc_change_is_fraction(change)) {
		factor = 100;
		unit = " pp";
	} else if (!isnan(change->relative)) {
		factor = 100 / fabs(change->before.value);
		unit = "%";
	}
	value = change->difference * factor;
	low = change->low * factor;
	high = change->high * factor;
	places = places_for(fmax(fabs(value), (high - low) / 2));
	if (pmc_change_is_percentile(change) && fabs(value) >= 1)
		places = 0;
	pmc_table_textf(table, "change", "%+.*f%s", places, value, unit);
	if (!isnan(low))
		pmc_table_textf(table, "interval", "%+.*f to %+.*f", places, low, places, high);
}

static void put_remarks(struct pmc_table *table, const struct pmc_estimate *a,
			const struct pmc_estimate *b)
{
	char remarks[PMC_REMARKS_SIZE];
	struct pmc_metric worst = {
		.status = a->status == PMC_DERIVED || b->status == PMC_DERIVED ? PMC_DERIVED :
										 PMC_COUNTED,
		.scaled = a->status == PMC_ESTIMATED || b->status == PMC_ESTIMATED,
		.untrustworthy = a->untrustworthy || b->untrustworthy,
		.overhead = fmax(a->overhead, b->overhead),
	};

	pmc_table_text(table, "remarks", pmc_metric_remarks(remarks, &worst));
}

static void put_after(struct pmc_table *table, const char *key, const struct pmc_change *change)
{
	put_value(table, key, change, &change->after);
	if (!isnan(change->difference))
		put_change(table, change);
	pmc_table_text(table, "verdict", verdicts[change->verdict].words);
	put_remarks(table, &change->before, &change->after);
}

static const char *label_of(const struct pmc_sample *sample)
{
	return sample->records[0]->label ? sample->records[0]->label : "";
}

/* Two inputs share a line. More have a line each, so that any number of them fits. */
static void put_row(struct pmc_table *table, const struct pmc_comparison *comparisons, size_t n,
		    const struct pmc_compared_row *row)
{
	const struct pmc_change *first = row->first;
	char name[512];

	pmc_change_name(first, name, sizeof(name));
	pmc_table_row(table);
	pmc_table_text(table, "name", name);
	put_value(table, n > 1 ? "value" : "before", first, &first->before);
	if (n == 1) {
		put_after(table, "after", first);
		return;
	}
	pmc_table_text(table, "input", label_of(&comparisons->before));
	put_remarks(table, &first->before, &first->before);
	for (size_t i = 0; i < n; i++) {
		pmc_table_row(table);
		pmc_table_text(table, "input", label_of(&comparisons[i].after));
		if (row->changes[i])
			put_after(table, "value", row->changes[i]);
		else
			pmc_table_text(table, "value", "not compared");
	}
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

static bool same_scope(const struct pmc_change *a, const struct pmc_change *b)
{
	if (a->region != b->region || !a->owner || !b->owner)
		return a->region == b->region && a->owner == b->owner;
	return a->owner->kind == b->owner->kind && !g_strcmp0(a->owner->name, b->owner->name);
}

static void put_heading(FILE *out, const struct pmc_comparison *comparison,
			const struct pmc_change *change)
{
	const struct pmc_owner *owner = change->owner;

	if (change->region)
		pmc_put_region(out, change->region);
	if (change->all_callers)
		fputs(", the calls of all callers", out);
	if (owner && owner->kind == PMC_OWNER_IS_TARGET) {
		fputs(", the target's calls", out);
	} else if (owner) {
		fprintf(out, "%s%s%s",
			change->region ? ", part: " : "\nPart: ", pmc_owner_kind_name(owner->kind),
			owner->name ? " " : "");
		pmc_put_text(out, owner->name);
	}
	if (change->region && comparison->before.subtract_overhead)
		fputs("; overhead subtracted", out);
	fputs(change->region || owner ? "\n" : "", out);
}

static struct pmc_table *open_section(FILE *out, bool rates)
{
	const struct pmc_table_column columns[] = { { "name", rates ? "<rate" : "<event" },
						    { "input", "<input" },
						    { "value", ">value" },
						    { "before", ">before" },
						    { "after", ">after" },
						    { "change", ">change" },
						    { "interval", ">95% interval" },
						    { "verdict", "<" },
						    { "remarks", "<" },
						    {} };

	return pmc_table_open(out, columns, NULL);
}

/* One table for the counts and one for the rates: of the whole, of each region and of their parts. */
static void put_sections(FILE *out, const struct pmc_comparison *comparisons, size_t n)
{
	g_autoptr(GPtrArray) rows = pmc_compared_rows(comparisons, n);
	const struct pmc_change *last = NULL;
	struct pmc_table *table = NULL;
	size_t minor_parts = 0;

	pmc_for_each(const struct pmc_compared_row, row, rows) {
		const struct pmc_change *change = row->first;
		bool rates = change->kind == PMC_CHANGE_METRIC;
		bool headed = last && same_scope(last, change);

		if (!headed || rates != (last->kind == PMC_CHANGE_METRIC)) {
			g_clear_pointer(&table, pmc_table_close);
			if (!headed)
				put_heading(out, comparisons, change);
			table = open_section(out, rates);
		}
		put_row(table, comparisons, n, row);
		last = change;
	}
	g_clear_pointer(&table, pmc_table_close);
	for (size_t i = 0; i < n; i++)
		minor_parts = MAX(minor_parts, comparisons[i].minor_parts);
	if (minor_parts)
		fprintf(out, "\nLesser parts, which --json and --csv show: %s%s\n",
			n > 1 ? "up to " : "", PMC_COUNT_TEXT(minor_parts));
}

struct pmc_sentences *pmc_comparison_warnings(const struct pmc_comparison *comparisons, size_t n)
{
	struct pmc_sentences *all = pmc_sentences_new();

	for (size_t i = 0; i < n; i++) {
		pmc_for_each(const char, warning, comparisons[i].warnings->lines) {
			size_t sharing = 0;

			while (sharing < n && pmc_has_said(comparisons[sharing].warnings, warning))
				sharing++;
			if (sharing == n)
				pmc_say(all, "%s", warning);
			else
				pmc_say(all, "%s: %s", label_of(&comparisons[i].after), warning);
		}
	}
	return all;
}

static void write_table(FILE *out, const struct pmc_comparison *comparisons, size_t n,
			const struct pmc_sentences *warnings)
{
	bool judged = true, points = false, percentiles = false, by_owner = false;
	bool fills = pmc_record_counts_fills(comparisons->before.records[0]);

	put_side(out, "Before: ", &comparisons->before);
	for (size_t i = 0; i < n; i++) {
		bool repeated = false;

		put_side(out, "After:  ", &comparisons[i].after);
		pmc_for_each(const struct pmc_change, change, comparisons[i].changes) {
			repeated |= change->verdict >= PMC_CHANGE_UNCLEAR;
			by_owner |= change->owner && change->owner->kind != PMC_OWNER_IS_TARGET &&
				    change->verdict == PMC_CHANGE_NO_REPEATS;
			percentiles |= pmc_change_is_percentile(change);
			points |= pmc_change_is_fraction(change);
		}
		judged &= repeated;
		fills |= pmc_record_counts_fills(comparisons[i].after.records[0]);
	}
	put_sections(out, comparisons, n);
	if (points || percentiles || !judged || warnings->lines->len)
		fputc('\n', out);
	if (points)
		fputs("A miss rate is misses / (hits + misses). pp: percentage points.\n", out);
	if (points && fills)
		pmc_put_paragraph(out, "", PMC_FILLS_EXPLAINED);
	if (percentiles)
		fputs("Percentiles are of all runs together, within 1/16 of the raw count. A move may be noise.\n",
		      out);
	if (!judged)
		fputs("Without repeats (-r) on both sides, any of these changes may be noise.\n",
		      out);
	else if (by_owner)
		fputs("Parts are kept as means over the runs, so their changes may be noise.\n",
		      out);
	pmc_for_each(const char, warning, warnings->lines)
		pmc_put_paragraph(out, "warning: ", warning);
}

/* A whole count stays an integer. */
static json_t *amount(const struct pmc_change *change, double value)
{
	if (change->kind != PMC_CHANGE_METRIC && fabs(value) <= 0x1p53 && value == floor(value))
		return json_integer((json_int_t)value);
	return pmc_json_real(value);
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
		return pmc_formula(change->metric)->key;
	return change->kind == PMC_CHANGE_CALLS ? "calls" : NULL;
}

/* A script that picks the whole's rows by this key must not get those of the parts too. */
static json_t *per_json(const struct pmc_change *change)
{
	if (change->owner)
		return json_string(change->per ? "part_call" : "part");
	return pmc_json_text(pmc_per_key(change->per));
}

static bool has_parts(const struct pmc_comparison *comparison)
{
	pmc_for_each(const struct pmc_change, change, comparison->changes)
		if (change->owner)
			return true;
	return false;
}

static void add_listed(struct pmc_table *table, const struct pmc_comparison *comparison,
		       const struct pmc_change *change, bool parts, bool several)
{
	const struct pmc_record_region *region = change->region;
	const struct {
		const char *key;
		json_t *value;
	} cells[] = {
		{ "source", pmc_json_text(region ? region->source : NULL) },
		{ "region", pmc_json_text(region ? region->name : NULL) },
		{ "core_type", pmc_json_text(change->group.core_type) },
		{ "ring", json_string(pmc_mode_name(change->group.mode)) },
		{ "event", pmc_json_text(change->event) },
		{ "metric", pmc_json_text(metric_key(change)) },
		{ "before", amount(change, change->before.value) },
		{ "after", amount(change, change->after.value) },
		{ "change", amount(change, change->difference) },
		{ "relative", pmc_json_real(change->relative) },
		{ "low", pmc_json_real(change->low) },
		{ "high", pmc_json_real(change->high) },
		{ "verdict", json_string(verdicts[change->verdict].key) },
		{ "before_status", json_string(pmc_status_name(change->before.status)) },
		{ "after_status", json_string(pmc_status_name(change->after.status)) },
		{ "untrustworthy", json_boolean(is_untrustworthy(change)) },
		{ "emulated", emulated_json(comparison) },
		{ "per", per_json(change) },
		{ "overhead_subtracted",
		  json_boolean(region && comparison->before.subtract_overhead) },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		pmc_table_add_column(table, cells[i].key, NULL);
	if (parts) {
		pmc_table_add_column(table, "part_kind", NULL);
		pmc_table_add_column(table, "part_name", NULL);
	}
	if (several)
		pmc_table_add_column(table, "input", NULL);
	pmc_table_row(table);
	if (several)
		pmc_table_text(table, "input", label_of(&comparison->after));
	for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
		pmc_table_value(table, cells[i].key, cells[i].value);
	if (change->owner) {
		pmc_table_text(table, "part_kind", pmc_owner_kind_name(change->owner->kind));
		pmc_table_text(table, "part_name", change->owner->name);
	}
}

/* The changes of the wholes, or those of the @parts. */
static json_t *changes_json(const struct pmc_comparison *comparison, bool parts)
{
	struct pmc_table *table =
		pmc_table_open(NULL, NULL, &(struct pmc_table_style){ PMC_FORMAT_JSON });

	pmc_for_each(const struct pmc_change, change, comparison->changes)
		if (parts == (change->owner != NULL))
			add_listed(table, comparison, change, parts, false);
	return pmc_table_take(table);
}

static json_t *comparison_json(const struct pmc_comparison *comparison)
{
	json_t *object = json_object();

	pmc_json_set(object, "before", pmc_json_text(label_of(&comparison->before)));
	pmc_json_set(object, "after", pmc_json_text(label_of(&comparison->after)));
	pmc_json_set(object, "emulated", emulated_json(comparison));
	if (pmc_record_counts_fills(comparison->before.records[0]) &&
	    pmc_record_counts_fills(comparison->after.records[0]))
		pmc_json_set(object, "rates_of", json_string(PMC_OF_FILLS));
	pmc_json_set(object, "changes", changes_json(comparison, false));
	if (has_parts(comparison))
		pmc_json_set(object, "part_changes", changes_json(comparison, true));
	pmc_json_set(object, "warnings", pmc_json_texts(comparison->warnings->lines));
	return object;
}

static void write_json(FILE *out, const struct pmc_comparison *comparisons, size_t n)
{
	g_autoptr(json_t) all = json_array();

	for (size_t i = 0; i < n; i++)
		json_array_append_new(all, comparison_json(&comparisons[i]));
	pmc_put_json(out, n > 1 ? all : json_array_get(all, 0), "\n");
}

static void write_csv(FILE *out, const struct pmc_comparison *comparisons, size_t n)
{
	struct pmc_table *table =
		pmc_table_open(out, NULL, &(struct pmc_table_style){ PMC_FORMAT_CSV });
	bool parts = false;

	for (size_t i = 0; i < n; i++)
		parts |= has_parts(&comparisons[i]);
	for (size_t i = 0; i < n; i++)
		pmc_for_each(const struct pmc_change, change, comparisons[i].changes)
			add_listed(table, &comparisons[i], change, parts, n > 1);
	pmc_table_close(table);
}

int pmc_comparison_render(FILE *out, const struct pmc_comparison *comparisons, size_t n,
			  enum pmc_format format, struct pmc_error *error)
{
	struct pmc_sentences *warnings = pmc_comparison_warnings(comparisons, n);
	FILE *document = pmc_document_open(out, format);

	if (format == PMC_FORMAT_JSON)
		write_json(out, comparisons, n);
	else if (format == PMC_FORMAT_CSV)
		write_csv(out, comparisons, n);
	else
		write_table(document, comparisons, n, warnings);
	pmc_document_close(document);
	pmc_sentences_free(warnings);
	return pmc_flush(out, error);
}
