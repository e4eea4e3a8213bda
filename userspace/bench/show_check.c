// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The check as a table, CSV and JSON. Every figure is for one call of a pattern. */
#include <math.h>
#include <string.h>

#include "bench/show.h"
#include "bench/grid.h"

enum {
	SUBJECT,
	PATTERN,
	EXPECTED,
	ALLOWED,
	TOLERANCE,
	SEEN,
	VERDICT
};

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

static void put_row(struct pmc_grid *grid, const struct pmc_check *check,
		    const struct pmc_check_row *row)
{
	static const char *const verdicts[] = { "not checked", "pass", "inconclusive", "FAIL" };
	const struct pmc_judgement *judgement = &row->judgement;
	char low[PMC_NUMBER_SIZE], high[PMC_NUMBER_SIZE];
	bool floor_only = isinf(judgement->high);

	pmc_grid_row(grid);
	pmc_grid_text(grid, SUBJECT, row->subject);
	pmc_grid_text(grid, VERDICT, verdicts[judgement->verdict]);
	if (!check->cores[row->type].trials[row->pattern].pattern || row->sample.measured)
		pmc_grid_text(grid, PATTERN, pmc_known_name(row->pattern));
	else if (!row->counter && judgement->verdict == PMC_NOT_CHECKED)
		pmc_grid_text(grid, PATTERN, "no such event");
	if (!row->sample.measured)
		return;
	pmc_format_count(low, (uint64_t)bound(check, row, judgement->low));
	if (floor_only) {
		pmc_grid_textf(grid, ALLOWED, "%s or more", low);
	} else {
		pmc_format_count(high, (uint64_t)bound(check, row, judgement->high));
		pmc_grid_count(grid, EXPECTED, (uint64_t)bound(check, row, judgement->expected),
			       PMC_COUNTED);
		pmc_grid_textf(grid, ALLOWED, "%s-%s", low, high);
	}
	pmc_grid_text(grid, TOLERANCE, pmc_tolerance_name(judgement->tolerance));
	pmc_grid_count(grid, SEEN, (uint64_t)bound(check, row, row->sample.mean), status_of(row));
}

static void put_core_type(struct pmc_page *page, const struct pmc_check *check, size_t type)
{
	static const char *const titles[] = { "<what",	    "<pattern", ">expected", ">allowed",
					      "<tolerance", ">seen",	"<verdict",  NULL };
	struct pmc_grid grid;

	fputc('\n', page->out);
	pmc_show_cpu(page, check->cores[type].cpu, check->machine->types[type].name,
		     &check->cores[type].geometry);
	pmc_grid_open(&grid, page, titles);
	for (size_t i = 0; i < check->n_rows; i++)
		if (check->rows[i].type == type)
			put_row(&grid, check, &check->rows[i]);
	pmc_grid_close(&grid);
}

static bool is_used(const struct pmc_check *check, enum pmc_tolerance tolerance)
{
	for (size_t i = 0; i < check->n_rows; i++)
		if (check->rows[i].sample.measured &&
		    check->rows[i].judgement.tolerance == tolerance)
			return true;
	return false;
}

static void put_tolerances(struct pmc_page *page, const struct pmc_check *check)
{
	fputs("\nCounts are the mean of a pattern's calls. The tolerances:\n", page->out);
	for (enum pmc_tolerance tolerance = 0; tolerance < PMC_TOLERANCES; tolerance++) {
		char lead[32];

		if (!is_used(check, tolerance))
			continue;
		snprintf(lead, sizeof(lead), "  %s: ", pmc_tolerance_name(tolerance));
		pmc_put_paragraph(page->out, lead, pmc_tolerance_reason(tolerance));
	}
}

void pmc_show_check_table(struct pmc_page *page, const struct pmc_check *check)
{
	static const char *const verdicts[] = {
		[PMC_NOT_CHECKED] = "nothing could be checked.",
		[PMC_PASS] = "pass. Everything that was checked counts what it should.",
		[PMC_INCONCLUSIVE] = "inconclusive. Nothing failed, but not all could be decided.",
		[PMC_FAIL] = "FAIL. Do not trust the events or counters named above.",
	};

	pmc_show_heading(page, "Counters against known answers");
	for (size_t type = 0; check->n_rows && type < PMC_MAX_TYPES; type++)
		if (check->checked[type])
			put_core_type(page, check, type);
	if (check->n_rows)
		put_tolerances(page, check);
	pmc_show_warnings(page);
	pmc_show_notes(page, "", &check->doubts);
	pmc_show_notes(page, "FAIL: ", &check->failures);
	fprintf(page->out, "\nVerdict: %s\n", verdicts[check->verdict]);
}

void pmc_show_check_csv(struct pmc_page *page, const struct pmc_check *check)
{
	struct pmc_csv_line line = { .scope = "check" };
	size_t first = 0;

	for (size_t i = 0; i < check->n_rows; i++) {
		const struct pmc_check_row *row = &check->rows[i];

		line.name = pmc_known_name(row->pattern);
		line.cpu = check->cores[row->type].cpu;
		line.core_type = check->machine->types[row->type].name;
		line.event = row->subject;
		line.status = status_of(row);
		line.count = seen(check, row, row->sample.mean);
		line.steps = bound(check, row, 1);
		line.expected = bound(check, row, row->judgement.expected);
		line.low = bound(check, row, row->judgement.low);
		line.high = bound(check, row, row->judgement.high);
		line.verdict = pmc_verdict_name(row->judgement.verdict);
		line.note = row->judgement.why;
		pmc_show_csv_line(page, &line);
	}
	while (first + 1 < PMC_MAX_TYPES && !check->checked[first])
		first++;
	line = (struct pmc_csv_line){ .scope = "failure", .cpu = check->cores[first].cpu };
	line.status = PMC_NOT_MEASURED;
	line.steps = line.expected = line.low = line.high = NAN;
	line.verdict = pmc_verdict_name(PMC_FAIL);
	for (size_t i = 0; i < check->failures.count; i++) {
		line.note = check->failures.lines[i];
		pmc_show_csv_line(page, &line);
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
			 "pattern", pmc_known_name(row->pattern),
			 "steps", pmc_show_integer(bound(check, row, 1)),
			 "expected", pmc_show_integer(bound(check, row, judgement->expected)),
			 "low", pmc_show_integer(bound(check, row, judgement->low)),
			 "high", pmc_show_integer(bound(check, row, judgement->high)),
			 "tolerance", pmc_tolerance_name(judgement->tolerance),
			 "seen", pmc_show_integer(seen(check, row, row->sample.mean)),
			 "min", pmc_show_integer(seen(check, row, row->sample.min)),
			 "max", pmc_show_integer(seen(check, row, row->sample.max)),
			 "verdict", pmc_verdict_name(judgement->verdict),
			 "why", judgement->why);
	/* clang-format on */
}

json_t *pmc_show_check_json(struct pmc_page *page, const struct pmc_check *check)
{
	json_t *object = json_object(), *cpus = json_array(), *rows = json_array();

	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		if (check->checked[type])
			json_array_append_new(cpus,
					      pmc_show_cpu_json(check->cores[type].cpu,
								check->machine->types[type].name,
								&check->cores[type].geometry));
	for (size_t i = 0; i < check->n_rows; i++)
		json_array_append_new(rows, row_json(check, &check->rows[i]));
	pmc_json_set(object, "verdict", json_string(pmc_verdict_name(check->verdict)));
	pmc_json_set(object, "failures", pmc_show_notes_json(page, &check->failures));
	pmc_json_set(object, "doubts", pmc_show_notes_json(page, &check->doubts));
	pmc_json_set(object, "cpus", cpus);
	pmc_json_set(object, "rows", rows);
	return object;
}
