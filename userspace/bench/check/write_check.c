// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The check as a table, CSV and JSON. Every figure is for one call of a pattern. */
#include <math.h>
#include <string.h>

#include "bench/write.h"

static enum pmc_status status_of(const struct pmc_check_row *row)
{
	if (!row->sample.measured)
		return PMC_NOT_MEASURED;
	return row->sample.disturbed ? PMC_INVALID : PMC_COUNTED;
}

static double seen(const struct pmc_check *check, const struct pmc_check_row *row, double per_step)
{
	return pmc_usable(status_of(row)) ? pmc_check_per_call(check, row, per_step) : NAN;
}

static double bound(const struct pmc_check *check, const struct pmc_check_row *row, double per_step)
{
	return row->sample.measured ? pmc_check_per_call(check, row, per_step) : NAN;
}

static void put_row(struct pmc_table *table, const struct pmc_check *check,
		    const struct pmc_check_row *row)
{
	static const char *const verdicts[] = { "not checked", "pass", "inconclusive", "FAIL" };
	const struct pmc_judgement *judgement = &row->judgement;
	char low[PMC_NUMBER_SIZE], high[PMC_NUMBER_SIZE];
	bool floor_only = isinf(judgement->high);

	pmc_table_row(table);
	pmc_table_text(table, "what", row->subject);
	pmc_table_text(table, "verdict", verdicts[judgement->verdict]);
	if (!check->cores[row->type].counted[row->pattern].pattern || row->sample.measured)
		pmc_table_text(table, "pattern", pmc_check_pattern_name(row->pattern));
	else if (!row->counter && judgement->verdict == PMC_NOT_CHECKED)
		pmc_table_text(table, "pattern", "no such event");
	if (!row->sample.measured)
		return;
	pmc_format_count(low, (uint64_t)bound(check, row, judgement->low));
	if (floor_only) {
		pmc_table_textf(table, "allowed", "%s or more", low);
	} else {
		pmc_format_count(high, (uint64_t)bound(check, row, judgement->high));
		pmc_cell_count(table, "expected", (uint64_t)bound(check, row, judgement->expected),
			       PMC_COUNTED);
		pmc_table_textf(table, "allowed", "%s-%s", low, high);
	}
	pmc_table_text(table, "tolerance", pmc_tolerance_name(judgement->tolerance));
	pmc_cell_count(table, "seen", (uint64_t)bound(check, row, row->sample.mean),
		       status_of(row));
}

static void put_core_type(FILE *out, const struct pmc_check *check, size_t type)
{
	static const struct pmc_table_column columns[] = {
		{ "what", "<what" },	       { "pattern", "<pattern" },
		{ "expected", ">expected" },   { "allowed", ">allowed" },
		{ "tolerance", "<tolerance" }, { "seen", ">seen" },
		{ "verdict", "<verdict" },     {},
	};
	struct pmc_table *table = pmc_table_open(out, columns, NULL);

	fputc('\n', out);
	pmc_put_cpu(out, check->cores[type].cpu, check->machine->types[type].name,
		    &check->cores[type].geometry);
	for (size_t i = 0; i < check->n_rows; i++)
		if (check->rows[i].type == type)
			put_row(table, check, &check->rows[i]);
	pmc_table_close(table);
}

static bool is_used(const struct pmc_check *check, enum pmc_tolerance tolerance)
{
	for (size_t i = 0; i < check->n_rows; i++)
		if (check->rows[i].sample.measured &&
		    check->rows[i].judgement.tolerance == tolerance)
			return true;
	return false;
}

static void put_tolerances(FILE *out, const struct pmc_check *check)
{
	fputs("\nCounts are the mean of a pattern's calls. The tolerances:\n", out);
	for (enum pmc_tolerance tolerance = 0; tolerance < PMC_TOLERANCES; tolerance++) {
		char lead[32];

		if (!is_used(check, tolerance))
			continue;
		snprintf(lead, sizeof(lead), "  %s: ", pmc_tolerance_name(tolerance));
		pmc_put_paragraph(out, lead, pmc_tolerance_reason(tolerance));
	}
}

void pmc_write_check(FILE *out, const struct pmc_check *check)
{
	static const char *const verdicts[] = {
		[PMC_NOT_CHECKED] = "nothing could be checked.",
		[PMC_PASS] = "pass. Everything that was checked counts what it should.",
		[PMC_INCONCLUSIVE] = "inconclusive. Nothing failed, but not all could be decided.",
		[PMC_FAIL] = "FAIL. Do not trust the events or counters named above.",
	};

	pmc_put_heading(out, check->record, "Counters against known answers");
	for (size_t type = 0; check->n_rows && type < PMC_MAX_TYPES; type++)
		if (check->checked[type])
			put_core_type(out, check, type);
	if (check->n_rows)
		put_tolerances(out, check);
	pmc_put_sentences(out, "warning: ", check->record->warnings);
	pmc_put_sentences(out, "", check->doubts);
	pmc_put_sentences(out, "FAIL: ", check->failures);
	fprintf(out, "\nVerdict: %s\n", verdicts[check->verdict]);
}

void pmc_check_csv(struct pmc_table *table, const struct pmc_check *check)
{
	size_t first = 0;

	for (const struct pmc_check_row *row = check->rows; row < check->rows + check->n_rows;
	     row++) {
		const struct pmc_judgement *judgement = &row->judgement;

		pmc_results_row(table, check->record, "check", check->cores[row->type].cpu,
				status_of(row));
		pmc_table_text(table, "name", pmc_check_pattern_name(row->pattern));
		pmc_table_text(table, "core_type", check->machine->types[row->type].name);
		pmc_table_text(table, "event", row->subject);
		pmc_table_real(table, "count", "%.0f", seen(check, row, row->sample.mean));
		pmc_table_real(table, "steps", "%.0f", bound(check, row, 1));
		pmc_table_real(table, "expected", "%.0f", bound(check, row, judgement->expected));
		pmc_table_real(table, "low", "%.0f", bound(check, row, judgement->low));
		pmc_table_real(table, "high", "%.0f", bound(check, row, judgement->high));
		pmc_table_text(table, "verdict", pmc_verdict_name(judgement->verdict));
		pmc_table_text(table, "note", judgement->why);
	}
	while (first + 1 < PMC_MAX_TYPES && !check->checked[first])
		first++;
	pmc_for_each(const char, failure, check->failures->lines) {
		pmc_results_row(table, check->record, "failure", check->cores[first].cpu,
				PMC_NOT_MEASURED);
		pmc_table_text(table, "verdict", pmc_verdict_name(PMC_FAIL));
		pmc_table_text(table, "note", failure);
	}
}

static json_t *row_json(const struct pmc_check *check, const struct pmc_check_row *row)
{
	const struct pmc_judgement *judgement = &row->judgement;

	/* clang-format off */
	return json_pack("{s:s, s:s, s:s?, s:s?, s:s, s:o, s:o, s:o, s:o, s:s, s:o, s:o, s:o, s:s, s:s?}",
			 "kind", row->counter ? "counter" : "event",
			 "what", row->subject,
			 "name", row->name,
			 "core_type", check->machine->types[row->type].name,
			 "pattern", pmc_check_pattern_name(row->pattern),
			 "steps", pmc_json_rounded(bound(check, row, 1)),
			 "expected", pmc_json_rounded(bound(check, row, judgement->expected)),
			 "low", pmc_json_rounded(bound(check, row, judgement->low)),
			 "high", pmc_json_rounded(bound(check, row, judgement->high)),
			 "tolerance", pmc_tolerance_name(judgement->tolerance),
			 "seen", pmc_json_rounded(seen(check, row, row->sample.mean)),
			 "min", pmc_json_rounded(seen(check, row, row->sample.min)),
			 "max", pmc_json_rounded(seen(check, row, row->sample.max)),
			 "verdict", pmc_verdict_name(judgement->verdict),
			 "why", judgement->why);
	/* clang-format on */
}

json_t *pmc_check_json(const struct pmc_check *check)
{
	json_t *object = json_object(), *cpus = json_array(), *rows = json_array();

	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		if (check->checked[type])
			json_array_append_new(cpus, pmc_cpu_json(check->cores[type].cpu,
								 check->machine->types[type].name,
								 &check->cores[type].geometry));
	for (size_t i = 0; i < check->n_rows; i++)
		json_array_append_new(rows, row_json(check, &check->rows[i]));
	pmc_json_set(object, "verdict", json_string(pmc_verdict_name(check->verdict)));
	pmc_json_set(object, "failures", pmc_json_texts(check->failures->lines));
	pmc_json_set(object, "doubts", pmc_json_texts(check->doubts->lines));
	pmc_json_set(object, "cpus", cpus);
	pmc_json_set(object, "rows", rows);
	return object;
}
