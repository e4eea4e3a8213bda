// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The report for people: its heading, the counts, regions, intervals and warnings. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "report/grid.h"
#include "report/series.h"

/* A saved series can have millions of rows, which belong in CSV or a figure. */
#define MAX_LISTED_INTERVALS 200
#define FEW_CALLS 100

enum {
	PLACE,
	COUNT,
	MARGIN,
	MEDIAN,
	CALLS,
	MEAN,
	MIN,
	MAX,
	OVERHEAD,
	INNER,
	CORE_TYPE,
	EVENT,
	REMARK
};

static void write_conditions(struct pmc_page *page)
{
	const struct pmc_record *record = page->record;
	const struct pmc_record_machine *machine = &record->machine;
	char passes[64] = "", runs[64] = "", elapsed[48] = "";
	const char *const parts[] = {
		record->label,
		record->tool,
		machine->model ? machine->model : machine->cpu,
		machine->smt == PMC_YES ? "SMT on" : NULL,
		machine->prefetchers == PMC_NO ? "prefetchers off" : NULL,
		machine->prefetchers_partly ? "prefetchers partly off" : NULL,
		passes,
		runs,
		elapsed,
	};
	int good = record->n_runs - record->n_invalid_runs;
	bool any = false;

	if (record->n_passes > 1 && record->pass_duration > 0)
		snprintf(passes, sizeof(passes), "%d passes of %g s each, in turn",
			 record->n_passes, record->pass_duration);
	else if (record->n_passes > 1)
		snprintf(passes, sizeof(passes), "%d passes", record->n_passes);
	if (record->n_invalid_runs && !good)
		snprintf(runs, sizeof(runs), "no valid run");
	else if (record->n_invalid_runs)
		snprintf(runs, sizeof(runs), "mean of %d run%s, without %d invalid", good,
			 good == 1 ? "" : "s", record->n_invalid_runs);
	else if (record->n_runs > 1 || record->repeats > 1)
		snprintf(runs, sizeof(runs), "mean of %d runs",
			 record->n_runs > 1 ? record->n_runs : record->repeats);
	/* A heading above streamed intervals is written before the time is known. */
	if (record->elapsed > 0 && !page->streamed)
		snprintf(elapsed, sizeof(elapsed), "%.*f s", record->elapsed < 0.01 ? 6 : 3,
			 record->elapsed);
	for (size_t i = 0; i < sizeof(parts) / sizeof(parts[0]); i++) {
		if (!parts[i] || !*parts[i])
			continue;
		fputs(any ? "; " : "  ", page->out);
		pmc_put_text(page->out, parts[i]);
		any = true;
	}
	if (any)
		fputc('\n', page->out);
}

static void write_head(struct pmc_page *page, bool first_record)
{
	const struct pmc_record *record = page->record;
	FILE *out = page->out;

	if (!first_record)
		fputc('\n', out);
	fputs(page->options->view == PMC_VIEW_CACHE ? "Cache report" : "Counts", out);
	if (record->target || record->command) {
		fputs(record->target ? " for " : " for '", out);
		pmc_put_text(out, record->target ? record->target : record->command);
		fputs(record->target ? "" : "'", out);
	}
	if (record->machine.emulated == PMC_YES)
		fputs(" (" PMC_EMULATED_LABEL ")", out);
	fputc('\n', out);
	write_conditions(page);
}

/* Intervals are written as they come, so their columns cannot wait for the widest cell. */
static void write_interval(struct pmc_page *page, const struct pmc_row *row, void *context)
{
	char number[PMC_NUMBER_SIZE], remarks[PMC_REMARKS_SIZE];
	enum pmc_status status = row->value.status;
	FILE *out = page->out;

	fprintf(out, "  %10.3f s", row->interval->time);
	if (page->record->n_runs > 1 || page->record->n_planned_runs > 1 || row->interval->run)
		fprintf(out, "  run %d", row->interval->run + 1);
	if (page->record->n_passes > 1 || row->interval->pass)
		fprintf(out, "  pass %d", row->interval->pass + 1);
	if (row->scope->cpu != PMC_ALL)
		fprintf(out, "  %s %-3d", row->scope->whole_core ? "core" : "CPU", row->scope->cpu);
	if (pmc_usable(status))
		fprintf(out, "  %15s  ", pmc_format_count(number, row->value.count));
	else
		fprintf(out, "  %15s  ", status == PMC_INVALID ? "invalid" : "not measured");
	pmc_put_text(out, row->count->event);
	if (row->count->core_type) {
		fputs("  ", out);
		pmc_put_text(out, row->count->core_type);
	}
	if (row->level)
		fprintf(out, "  %s %s", pmc_metric_title(row->level->rate),
			pmc_format_percent(number, row->rate.value));
	if (row->level && *pmc_metric_remarks(remarks, &row->rate))
		fprintf(out, "  %s", remarks);
	else if (status != PMC_COUNTED && pmc_usable(status))
		fprintf(out, "  %s", pmc_status_name(status));
	fputc('\n', out);
}

static void write_intervals(struct pmc_page *page)
{
	const struct pmc_record *record = page->record;
	size_t rows = 0, longest = 0;

	for (size_t i = 0; i < record->n_counts && !page->streamed; i++) {
		size_t n = 0;

		for (size_t next = 0; next < record->counts[i]->n_intervals; n++)
			pmc_count_next_interval(record->counts[i], &next);
		rows += n;
		longest = n > longest ? n : longest;
	}
	if (rows > MAX_LISTED_INTERVALS && page->options->view == PMC_VIEW_FULL) {
		fprintf(page->out, "  %zu intervals, which --csv, --json and --plot show\n",
			longest);
		return;
	}
	if (rows)
		fputc('\n', page->out);
	pmc_each_interval_row(page, write_interval, NULL);
}

static void fill_remark(struct pmc_grid *grid, const struct pmc_row *row)
{
	const struct pmc_count *count = row->count;
	char number[PMC_NUMBER_SIZE], remarks[PMC_REMARKS_SIZE], status[96] = "";
	const char *name = count->name && strcasecmp(count->name, count->event) ? count->name : "";
	bool total = row->scope->cpu == PMC_ALL;

	if (!total && row->level)
		snprintf(status, sizeof(status), "%s %s %s", pmc_metric_title(row->level->rate),
			 pmc_format_percent(number, row->rate.value),
			 pmc_metric_remarks(remarks, &row->rate));
	else if (row->value.status == PMC_ESTIMATED && count->share > 0 && total)
		snprintf(status, sizeof(status), "estimated from %s of the time",
			 pmc_format_percent(number, count->share));
	else if (row->value.status != PMC_COUNTED && pmc_usable(row->value.status))
		snprintf(status, sizeof(status), "%s", pmc_status_name(row->value.status));
	/* The record's totals have given the decoded name. */
	if (!total || (row->scope->region && grid->page->options->view != PMC_VIEW_CACHE))
		name = "";
	pmc_grid_textf(grid, REMARK, "%s%s%s", name, *name && *status ? "  " : "", status);
}

static void fill_region_cells(struct pmc_grid *grid, const struct pmc_row *row)
{
	const struct pmc_value *value = &row->value;

	if (!pmc_usable(value->status))
		return;
	if (row->scope->cpu != PMC_ALL ||
	    value->calls != pmc_record_calls(row->scope->region, PMC_ALL).calls)
		pmc_grid_count(grid, CALLS, value->calls, PMC_COUNTED);
	if (!value->calls)
		return;
	pmc_grid_textf(grid, MEAN, "%.2f", value->mean);
	if (!value->range_unknown) {
		pmc_grid_count(grid, MIN, value->min, PMC_COUNTED);
		pmc_grid_count(grid, MAX, value->max, PMC_COUNTED);
	}
	pmc_grid_count(grid, OVERHEAD, value->overhead,
		       value->overhead_unknown ? PMC_NOT_MEASURED : PMC_COUNTED);
	if (value->inner_overhead || value->inner_overhead_unknown)
		pmc_grid_count(grid, INNER, value->inner_overhead,
			       value->inner_overhead_unknown ? PMC_NOT_MEASURED : PMC_COUNTED);
}

static void add_row(struct pmc_page *page, const struct pmc_row *row, void *context)
{
	struct pmc_grid *grid = context;
	char number[PMC_NUMBER_SIZE];

	pmc_grid_row(grid);
	if (row->scope->cpu != PMC_ALL)
		pmc_grid_textf(grid, PLACE, "%s %d", row->scope->whole_core ? "core" : "CPU",
			       row->scope->cpu);
	pmc_grid_count(grid, COUNT, row->value.count, row->value.status);
	if (row->stats.n > 1) {
		pmc_grid_textf(
			grid, MARGIN, "+- %s",
			pmc_format_count(number, (uint64_t)fmin(ceil(row->stats.margin), 1e19)));
		pmc_grid_count(grid, MEDIAN, (uint64_t)round(row->stats.median), PMC_COUNTED);
	} else if (row->count->spread > 0 && row->scope->cpu == PMC_ALL && !row->scope->region) {
		pmc_grid_textf(grid, MARGIN, "+- %s",
			       pmc_format_percent(number, row->count->spread));
	}
	if (row->scope->region)
		fill_region_cells(grid, row);
	pmc_grid_text(grid, CORE_TYPE, row->count->core_type);
	pmc_grid_text(grid, EVENT, row->count->event);
	fill_remark(grid, row);
}

static void add_other_row(struct pmc_page *page, const struct pmc_row *row, void *context)
{
	if (!pmc_cache_report_covers(page->record, row))
		add_row(page, row, context);
}

enum listing {
	TOTALS,
	BY_CPU,
	BEYOND_CACHE_REPORT
};

static void write_counts(struct pmc_page *page, const struct pmc_scope *scope, enum listing listing)
{
	bool repeated = page->record->n_runs > 1;
	const char *const titles[] = {
		[PLACE] = "<",
		[COUNT] = scope->region ? ">sum" : ">count",
		[MARGIN] = repeated ? ">95% interval" : ">std. error",
		[MEDIAN] = ">median",
		[CALLS] = ">calls",
		[MEAN] = ">mean",
		[MIN] = ">min",
		[MAX] = ">max",
		[OVERHEAD] = ">overhead",
		[INNER] = ">inner markers",
		[CORE_TYPE] = "<core type",
		[EVENT] = "<event",
		[REMARK] = "<",
		NULL,
	};
	struct pmc_grid grid;

	pmc_grid_open(&grid, page, titles);
	if (listing == BY_CPU)
		pmc_each_cpu_row(page, scope, add_row, &grid);
	else
		pmc_each_row(page, scope, listing == TOTALS ? add_row : add_other_row, &grid);
	pmc_grid_close(&grid);
}

/* With @all false, only those that say why a count is missing. */
static void write_notes(struct pmc_page *page, bool all)
{
	json_t *written = json_object();
	bool any = false;

	for (size_t i = 0; i < page->record->n_counts; i++) {
		const struct pmc_count *count = page->record->counts[i];
		enum pmc_status status = pmc_count_total(count).status;
		char text[1024];

		if (all ? !count->note : status != PMC_INVALID)
			continue;
		snprintf(text, sizeof(text), "%.200s%s%.64s: %s", count->event,
			 count->core_type ? " on " : "", count->core_type ? count->core_type : "",
			 count->note ? count->note : "invalid");
		/* An event may be listed more than once. */
		if (json_object_get(written, text))
			continue;
		if (json_object_set_new_nocheck(written, text, json_true()))
			page->out_of_memory = true;
		if (!any)
			fputc('\n', page->out);
		any = true;
		pmc_put_paragraph(page, "  ", text);
	}
	json_decref(written);
}

static void write_region_head(struct pmc_page *page, const struct pmc_scope *scope)
{
	struct pmc_call_totals totals = pmc_record_calls(scope->region, PMC_ALL);
	struct pmc_value calls = pmc_series_sum(&scope->region->calls, PMC_OVERALL);
	char number[PMC_NUMBER_SIZE];
	FILE *out = page->out;

	fputs("\nRegion ", out);
	pmc_put_text(out, scope->region->name);
	fputs(" (", out);
	pmc_put_text(out, scope->region->source);
	if (totals.invalid) {
		fputs("): invalid\n", out);
		return;
	}
	/* Rounded, a few calls would not fit their sum and mean. */
	if (totals.calls < FEW_CALLS && calls.runs > 1 && calls.count % calls.runs)
		fprintf(out, "): %.3g calls", (double)calls.count / calls.runs);
	else
		fprintf(out, "): %s call%s", pmc_format_count(number, totals.calls),
			totals.calls == 1 ? "" : "s");
	fprintf(out, ", %s dropped", pmc_format_count(number, totals.dropped));
	if (totals.missed)
		fprintf(out, ", %s missed by the probe", pmc_format_count(number, totals.missed));
	fputs(scope->subtract_overhead ? "; overhead subtracted\n" : "\n", out);
}

static void write_cpu_cache_report(struct pmc_page *page, const struct pmc_scope *scope,
				   void *context)
{
	fprintf(page->out, "\n%s %d", scope->whole_core ? "Core" : "CPU", scope->cpu);
	if (scope->region) {
		fputs(", region ", page->out);
		pmc_put_text(page->out, scope->region->name);
	}
	fputc('\n', page->out);
	if (!pmc_write_cache_report(page, scope))
		fputs("  no cache events were counted here\n", page->out);
	write_counts(page, scope, BEYOND_CACHE_REPORT);
}

static void write_scope(struct pmc_page *page, const struct pmc_scope *scope)
{
	const struct pmc_render_options *options = page->options;

	if (options->view == PMC_VIEW_CACHE && pmc_write_cache_report(page, scope)) {
		write_counts(page, scope, BEYOND_CACHE_REPORT);
		if (!scope->region)
			write_notes(page, false);
		if (options->per_cpu)
			pmc_each_cpu(page, scope, false, write_cpu_cache_report, NULL);
		if (options->per_core)
			pmc_each_cpu(page, scope, true, write_cpu_cache_report, NULL);
		return;
	}
	write_counts(page, scope, TOTALS);
	if (!scope->region)
		write_notes(page, true);
	if (options->view != PMC_VIEW_FULL || !pmc_write_cache_report(page, scope))
		pmc_write_rates(page, scope);
	if (options->per_cpu || options->per_core)
		write_counts(page, scope, BY_CPU);
}

static void write_body(struct pmc_page *page)
{
	const struct pmc_record *record = page->record;
	json_t *warning;
	size_t i;

	if (page->streamed) {
		page->streamed = false;
		fputs("\nIn total\n", page->out);
		write_conditions(page);
	}
	for (i = 0; i <= record->n_regions; i++) {
		struct pmc_scope scope = pmc_page_scope(page, i ? record->regions[i - 1] : NULL);

		if (scope.region)
			write_region_head(page, &scope);
		write_scope(page, &scope);
	}
	json_array_foreach(page->warnings, i, warning) {
		/* Each stays on one line, so that it can be found in a log. */
		fputs(i ? "warning: " : "\nwarning: ", page->out);
		pmc_put_text(page->out, json_string_value(warning));
		fputc('\n', page->out);
	}
}

const struct pmc_renderer pmc_table_renderer = { write_head, write_intervals, write_body };
