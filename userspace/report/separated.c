// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * -x: the columns of perf-stat(1), "CSV FORMAT". What they have no place for (emulated, invalid,
 * a region's calls) goes in the last one, the metric's unit, which is free text in perf too.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/page.h"

/* Each is in every row of the output, or in none. */
enum {
	TIME_COLUMN = 1,
	CPU_COLUMN = 2, /* if the options ask for it */
	SPREAD_COLUMN = 4,
};

static bool has_cpus(const struct pmc_series *series)
{
	for (size_t i = 0; i < series->n_passes; i++)
		if (series->passes[i].n_cpus)
			return true;
	return false;
}

unsigned int pmc_separated_columns(const struct pmc_record *record, bool streamed)
{
	unsigned int columns = streamed ? TIME_COLUMN | CPU_COLUMN : 0;

	if (record->n_runs > 1 || record->n_planned_runs > 1 || record->repeats > 1)
		columns |= SPREAD_COLUMN;
	if (!record->tool)
		columns |= CPU_COLUMN;
	for (size_t i = 0; i < record->n_counts; i++) {
		columns |= record->counts[i]->n_intervals ? TIME_COLUMN : 0;
		columns |= has_cpus(&record->counts[i]->values) ? CPU_COLUMN : 0;
	}
	return columns;
}

static bool by_cpu(const struct pmc_page *page)
{
	return page->columns & CPU_COLUMN && (page->options->per_cpu || page->options->per_core);
}

static const char *separator_of(const struct pmc_page *page)
{
	const char *separator = page->options->separator;

	return separator && *separator ? separator : ",";
}

static void put_event(struct pmc_page *page, const struct pmc_row *row)
{
	const struct pmc_record_region *region = row->scope->region;
	const char *separator = separator_of(page), *core_type = row->count->core_type;
	const char *event = row->count->event;
	FILE *out = page->out;

	/* An imported event may already be written as PMU/NAME/. */
	if (core_type && strchr(event, '/'))
		core_type = NULL;
	if (region) {
		fputs("region/", out);
		pmc_put_escaped(out, region->source, separator);
		fputc('/', out);
		pmc_put_escaped(out, region->name, separator);
		fputc('/', out);
	} else if (pmc_looks_like_formula(core_type ? core_type : event) || event[0] == '"') {
		fputc('\'', out);
	}
	if (core_type) {
		pmc_put_escaped(out, core_type, separator);
		fputc('/', out);
	}
	pmc_put_escaped(out, event, separator);
	if (core_type)
		fputc('/', out);
}

static void put_remarks(struct pmc_page *page, const struct pmc_row *row)
{
	const char *separator = separator_of(page);
	char remarks[PMC_REMARKS_SIZE] = "", calls[64] = "", runs[32] = "";
	const char *const words[] = {
		row->level ? pmc_metric_key(row->level->rate) : "",
		row->level ? pmc_metric_remarks(remarks, &row->rate) : "",
		row->value.status && !strstr(remarks, pmc_status_name(row->value.status)) ?
			pmc_status_name(row->value.status) :
			"",
		calls,
		runs,
		row->scope->subtract_overhead && !row->value.overhead_unknown ?
			"overhead_subtracted" :
			"",
		page->record->machine.emulated == PMC_YES ? "emulated" : "",
	};
	const char *gap = "";

	if (row->scope->region && pmc_usable(row->value.status))
		snprintf(calls, sizeof(calls), "calls=%" PRIu64 " dropped=%" PRIu64,
			 row->value.calls, pmc_record_calls(row->scope->region, PMC_ALL).dropped);
	if (page->record->n_invalid_runs && !row->interval)
		snprintf(runs, sizeof(runs), "runs=%d/%d",
			 page->record->n_runs - page->record->n_invalid_runs, page->record->n_runs);
	for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++) {
		if (!*words[i])
			continue;
		pmc_put_escaped(page->out, gap, separator);
		pmc_put_escaped(page->out, words[i], separator);
		gap = " ";
	}
}

static void write_row(struct pmc_page *page, const struct pmc_row *row, void *context)
{
	const struct pmc_record *record = page->record;
	const char *separator = separator_of(page);
	double seconds = pmc_record_pass_seconds(record);
	double share = row->count->share > 0 ? row->count->share : 1;
	FILE *out = page->out;

	if (row->interval)
		fprintf(out, "%.9f%s", row->interval->time, separator);
	else if (page->columns & TIME_COLUMN)
		fprintf(out, "summary%s", separator);
	if (row->scope->cpu != PMC_ALL)
		fprintf(out, "%s%d%s", row->scope->whole_core ? "CORE" : "CPU", row->scope->cpu,
			separator);
	else if (by_cpu(page))
		fprintf(out, "all%s", separator);
	if (pmc_usable(row->value.status))
		fprintf(out, "%" PRIu64, row->value.count);
	else
		fputs("<not counted>", out);
	fprintf(out, "%s%s", separator, separator);
	put_event(page, row);
	fputs(separator, out);
	if (page->columns & SPREAD_COLUMN) {
		/* As in perf: the standard error of the mean, relative to it. */
		if (row->stats.n > 1 && row->stats.mean > 0)
			fprintf(out, "%.2f%%",
				100 * row->stats.deviation / sqrt((double)row->stats.n) /
					row->stats.mean);
		else if (row->stats.n > 1 || (record->repeats > 1 && !row->interval))
			fprintf(out, "%.2f%%", 100 * row->count->spread);
		fputs(separator, out);
	}
	if (seconds > 0 && !row->interval && !row->scope->region)
		fprintf(out, "%.0f", 1e9 * share * seconds);
	fprintf(out, "%s%.2f%s", separator, pmc_usable(row->value.status) ? 100 * share : 0,
		separator);
	if (row->level)
		fprintf(out, "%.6g", row->rate.value);
	fputs(separator, out);
	put_remarks(page, row);
	fputc('\n', out);
}

static void write_head(struct pmc_page *page, bool first_record)
{
	if (first_record)
		return;
	fputs("\n# ", page->out);
	pmc_put_escaped(page->out, page->record->label ? page->record->label : "next record",
			separator_of(page));
	fputc('\n', page->out);
}

static void write_intervals(struct pmc_page *page)
{
	pmc_each_interval_row(page, write_row, NULL);
}

/* The rows of CPUs replace a total, unless it has none or they would hide that it is invalid. */
static void write_total(struct pmc_page *page, const struct pmc_row *row, void *context)
{
	const struct pmc_series *series = pmc_record_series(row->scope->region, row->count);
	bool shown = false;

	for (size_t p = 0; by_cpu(page) && p < series->n_passes; p++) {
		for (size_t i = 0; i < series->passes[p].n_cpus; i++) {
			const struct pmc_value *part = &series->passes[p].cpus[i].value;

			shown |= row->value.status == PMC_INVALID ?
					 part->status == PMC_INVALID :
					 !row->scope->region || part->calls;
		}
	}
	if (!shown)
		write_row(page, row, NULL);
}

static void write_body(struct pmc_page *page)
{
	const struct pmc_record *record = page->record;
	json_t *warning;
	size_t i;

	for (i = 0; i <= record->n_regions; i++) {
		struct pmc_scope scope = pmc_page_scope(page, i ? record->regions[i - 1] : NULL);

		if (by_cpu(page))
			pmc_each_cpu_row(page, &scope, write_row, NULL);
		pmc_each_row(page, &scope, write_total, NULL);
	}
	json_array_foreach(page->warnings, i, warning) {
		fputs("# warning: ", page->out);
		pmc_put_escaped(page->out, json_string_value(warning),
				/* Only a separator before a formula would do harm here. */
				strpbrk(json_string_value(warning), "=+@") ? separator_of(page) :
									     NULL);
		fputc('\n', page->out);
	}
}

const struct pmc_renderer pmc_separated_renderer = { write_head, write_intervals, write_body };
