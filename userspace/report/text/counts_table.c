// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The report for people: its heading, the counts, regions, intervals and warnings. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "report/text/regions.h"

/* A saved series can have millions of rows, which belong in CSV or a figure. */
#define MAX_LISTED_INTERVALS 200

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
		snprintf(passes, sizeof(passes), "%d passes%s", record->n_passes,
			 record->multiplexed ? " in turns" : "");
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
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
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

static void finish_metric_interval(FILE *out, const struct pmc_row *row)
{
	const struct pmc_record_region *region = row->scope->region;
	char text[PMC_NUMBER_SIZE], remarks[PMC_ROW_REMARKS_SIZE];
	const char *unit = pmc_formula(row->asked->id)->unit;
	const char *const words[] = { row->count->event, row->count->core_type, unit,
				      row->count->note, pmc_metric_row_remarks(remarks, row) };
	bool net = row->scope->subtract_overhead && !row->rate.unsubtracted;
	enum pmc_status status = row->rate.status;

	fprintf(out, "  %15s",
		pmc_usable(status)    ? pmc_format_metric(text, row->asked->id, row->rate.value) :
		status == PMC_INVALID ? "invalid" :
					"no value");
	if (region) {
		g_autofree char *place =
			g_strdup_printf("  region %s (%s)%s:", region->name, region->source,
					net ? ", overhead subtracted" : "");

		pmc_put_text(out, place);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		if (words[i] && *words[i]) {
			fputs(region && !i ? " " : "  ", out);
			pmc_put_text(out, words[i]);
		}
	}
	fputc('\n', out);
}

/* Intervals are written as they come, so their columns cannot wait for the widest cell. */
static void write_interval(struct pmc_page *page, const struct pmc_row *row,
			   struct pmc_table *table)
{
	char remarks[PMC_REMARKS_SIZE];
	enum pmc_status status = row->value.status;
	FILE *out = page->out;

	fprintf(out, "  %10.3f s", row->interval->time);
	if (page->record->n_runs > 1 || page->record->n_planned_runs > 1 || row->interval->run)
		fprintf(out, "  run %d", row->interval->run + 1);
	if (page->record->n_passes > 1 || row->interval->pass)
		fprintf(out, "  pass %d", row->interval->pass + 1);
	if (row->scope->part.kind)
		fprintf(out, "  %s %-3d", pmc_parts[row->scope->part.kind].word,
			row->scope->part.id);
	if (row->asked) {
		finish_metric_interval(out, row);
		return;
	}
	if (pmc_usable(status))
		fprintf(out, "  %15s  ", PMC_COUNT_TEXT(row->value.count));
	else
		fprintf(out, "  %15s  ", status == PMC_INVALID ? "invalid" : "not measured");
	pmc_put_text(out, row->count->event);
	if (row->count->core_type) {
		fputs("  ", out);
		pmc_put_text(out, row->count->core_type);
	}
	if (row->level)
		fprintf(out, "  %s %s", pmc_formula(row->level->rate)->title,
			PMC_PERCENT_TEXT(row->rate.value));
	if (row->level && *pmc_metric_remarks(remarks, &row->rate))
		fprintf(out, "  %s", remarks);
	else if (status != PMC_COUNTED && pmc_usable(status))
		fprintf(out, "  %s", pmc_status_name(status));
	fputc('\n', out);
}

static void write_intervals(struct pmc_page *page)
{
	size_t rows = 0, longest = 0;

	pmc_for_each(const struct pmc_count, count, page->record->counts) {
		size_t n = 0;

		for (size_t next = 0; !page->streamed && next < count->intervals->len; n++)
			pmc_count_next_interval(count, &next);
		rows += n;
		longest = MAX(longest, n);
		pmc_for_each(const struct pmc_record_region, region, page->record->regions) {
			const GArray *own = pmc_record_series(region, count)->intervals;

			n = own && !page->streamed ? own->len : 0;
			rows += n;
			longest = MAX(longest, n);
		}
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

/* Of a CPU or a core, among those of the others. */
static bool is_listed_part(const struct pmc_scope *scope)
{
	return scope->part.kind && scope->part.kind != PMC_PART_OWNER;
}

static uint64_t calls_in_heading(const struct pmc_scope *scope)
{
	uint64_t calls = pmc_record_calls(scope->region, PMC_ALL).calls;

	if (scope->part.kind)
		pmc_scope_owner_calls(scope, &calls);
	return calls;
}

static void put_remark(struct pmc_table *table, const struct pmc_row *row, enum pmc_view view)
{
	const struct pmc_count *count = row->count;
	char remarks[PMC_REMARKS_SIZE], status[96] = "";
	const char *name = count->name && strcasecmp(count->name, count->event) ? count->name : "";
	bool total = !is_listed_part(row->scope);

	if (!total && row->level)
		snprintf(status, sizeof(status), "%s %s %s", pmc_formula(row->level->rate)->title,
			 PMC_PERCENT_TEXT(row->rate.value),
			 pmc_metric_remarks(remarks, &row->rate));
	else if (row->value.status == PMC_ESTIMATED && count->share > 0 && total)
		snprintf(status, sizeof(status), "estimated from %s of the %s",
			 PMC_PERCENT_TEXT(count->share),
			 count->values.record->multiplexed ? "run" : "time");
	else if (row->value.status != PMC_COUNTED && pmc_usable(row->value.status))
		snprintf(status, sizeof(status), "%s", pmc_status_name(row->value.status));
	/* The record's totals have given the decoded name. */
	if (!total || (row->scope->region && view != PMC_VIEW_CACHE))
		name = "";
	pmc_table_textf(table, "remark", "%s%s%s", name, *name && *status ? "  " : "", status);
}

static void put_statistics(struct pmc_table *table, const struct pmc_row *row)
{
	const struct pmc_value *value = &row->value;
	bool as_in_heading =
		!is_listed_part(row->scope) && value->calls == calls_in_heading(row->scope);

	pmc_for_each_statistic(statistic) {
		bool known = pmc_statistic_known(statistic, value);
		bool calls = statistic->field == offsetof(struct pmc_value, calls);

		if (!statistic->title || (calls ? as_in_heading : !value->calls && !value->seldom))
			continue;
		if (!known && statistic->flags & PMC_STATISTIC_MEASURED)
			pmc_cell_count(table, statistic->key, 0, PMC_NOT_MEASURED);
		else if (!(statistic->flags & PMC_STATISTIC_RARE) ||
			 PMC_STATISTIC_OF(value, statistic))
			pmc_cell_statistic(table, statistic, value, "%.2f");
	}
}

static void add_row(struct pmc_page *page, const struct pmc_row *row, struct pmc_table *table)
{
	pmc_table_row(table);
	if (is_listed_part(row->scope))
		pmc_table_textf(table, "part", "%s %d", pmc_parts[row->scope->part.kind].word,
				row->scope->part.id);
	pmc_cell_count(table, "count", row->value.count, row->value.status);
	if (row->stats.n > 1) {
		pmc_table_textf(table, "margin", "+- %s",
				PMC_COUNT_TEXT((uint64_t)fmin(ceil(row->stats.margin), 1e19)));
		pmc_table_count(table, "median", (uint64_t)round(row->stats.median));
	} else if (row->count->spread > 0 && !row->scope->part.kind && !row->scope->region) {
		pmc_table_textf(table, "margin", "+- %s", PMC_PERCENT_TEXT(row->count->spread));
	}
	if (row->scope->region && pmc_usable(row->value.status))
		put_statistics(table, row);
	pmc_table_text(table, "core_type", row->count->core_type);
	pmc_table_text(table, "event", row->count->event);
	put_remark(table, row, page->options->view);
}

static void add_other_row(struct pmc_page *page, const struct pmc_row *row, struct pmc_table *table)
{
	if (!pmc_cache_report_covers(page->record, row))
		add_row(page, row, table);
}

enum listing {
	TOTALS,
	BY_PART,
	BEYOND_CACHE_REPORT
};

static void write_counts(struct pmc_page *page, const struct pmc_scope *scope, enum listing listing)
{
	const struct pmc_table_column columns[] = {
		{ "part", "<" },
		{ "count", scope->region ? ">sum" : ">count" },
		{ "margin", page->record->n_runs > 1 ? ">95% interval" : ">std. error" },
		{ "median", ">median" },
		{},
	};
	struct pmc_table *table = pmc_table_open(page->out, columns, NULL);

	pmc_for_each_statistic(statistic)
		pmc_table_add_column(table, statistic->key, statistic->title);
	pmc_table_add_column(table, "core_type", "<core type");
	pmc_table_add_column(table, "event", "<event");
	pmc_table_add_column(table, "remark", "<");
	if (listing == BY_PART)
		pmc_each_part_row(page, scope, page->options->by, add_row, table);
	else
		pmc_each_row(page, scope, listing == TOTALS ? add_row : add_other_row, table);
	pmc_table_close(table);
}

/* With @all false, only those that say why a count is missing. */
static void write_notes(struct pmc_page *page, bool all)
{
	struct pmc_sentences *notes = pmc_sentences_new();

	pmc_for_each(const struct pmc_count, count, page->record->counts)
		if (all ? count->note != NULL : pmc_count_total(count).status == PMC_INVALID)
			pmc_say(notes, "%.200s%s%.64s: %.750s", count->event,
				count->core_type ? " on " : "", count->core_type ?: "",
				count->note ?: "invalid");
	fputs(notes->lines->len ? "\n" : "", page->out);
	pmc_for_each(const char, note, notes->lines)
		pmc_put_paragraph(page->out, "  ", note);
	pmc_sentences_free(notes);
}

static void write_region_head(struct pmc_page *page, const struct pmc_scope *scope)
{
	struct pmc_call_totals totals = pmc_record_calls(scope->region, PMC_ALL);
	struct pmc_value own = pmc_owner_calls(scope->region, scope->part, PMC_ALL);
	const char *calls =
		scope->part.kind ? PMC_CALLS_TEXT(&own) : PMC_REGION_CALLS_TEXT(scope->region);
	FILE *out = page->out;

	pmc_put_region(out, scope->region);
	if (totals.invalid) {
		fputs(": invalid\n", out);
		return;
	}
	fprintf(out, ": %s call%s", calls, strcmp(calls, "1") ? "s" : "");
	fprintf(out, "%s%s dropped", scope->part.kind ? " by the target; of all callers, " : ", ",
		PMC_COUNT_TEXT(totals.dropped));
	if (totals.missed)
		fprintf(out, ", %s missed by the probe", PMC_COUNT_TEXT(totals.missed));
	if (scope->region->read_by & PMC_BY_IOCTL)
		fprintf(out, "; %sread by system call",
			scope->region->read_by & PMC_BY_RDPMC ? "partly " : "");
	fputs(scope->subtract_overhead ? "; overhead subtracted\n" : "\n", out);
}

static void write_cache_reports_of_parts(struct pmc_page *page, const struct pmc_scope *whole)
{
	g_autoptr(GArray) parts = pmc_scope_parts(page->record, whole, page->options->by);
	struct pmc_scope scope = *whole;

	for (guint i = 0; i < parts->len; i++) {
		scope.part = g_array_index(parts, struct pmc_part, i);
		fprintf(page->out, "\n%s %d", pmc_parts[scope.part.kind].heading, scope.part.id);
		if (scope.region) {
			fputs(", region ", page->out);
			pmc_put_text(page->out, scope.region->name);
			fputs(whole->part.kind ? ", of all callers" : "", page->out);
		}
		fputc('\n', page->out);
		if (!pmc_write_cache_report(page, &scope))
			fputs("  no cache events were counted here\n", page->out);
		write_counts(page, &scope, BEYOND_CACHE_REPORT);
		pmc_write_asked(page, &scope, PMC_WHOLE);
	}
}

static void write_scope(struct pmc_page *page, const struct pmc_scope *scope)
{
	const struct pmc_render_options *options = page->options;
	bool called = pmc_part_compare(&scope->part, &PMC_NO_OWNER);

	if (called && options->view == PMC_VIEW_CACHE && pmc_write_cache_report(page, scope)) {
		write_counts(page, scope, BEYOND_CACHE_REPORT);
		if (!scope->region)
			write_notes(page, false);
		pmc_write_asked(page, scope, PMC_WHOLE);
		write_cache_reports_of_parts(page, scope);
		return;
	}
	if (called)
		write_counts(page, scope, TOTALS);
	if (!scope->region)
		write_notes(page, true);
	if (called && (options->view != PMC_VIEW_FULL || !pmc_write_cache_report(page, scope)))
		pmc_write_rates(page, scope);
	if (called)
		pmc_write_asked(page, scope, PMC_WHOLE);
	if (options->by && scope->part.kind)
		fprintf(page->out, "\nBy %s, of all callers\n", pmc_parts[options->by].word);
	if (options->by) {
		write_counts(page, scope, BY_PART);
		pmc_write_asked(page, scope, options->by);
	}
}

static bool has_region_intervals(const struct pmc_record *record)
{
	pmc_for_each(const struct pmc_record_region, region, record->regions)
		pmc_for_each(const struct pmc_count, count, record->counts)
			if (pmc_record_series(region, count)->intervals)
				return true;
	return false;
}

static void write_regions(struct pmc_page *page)
{
	bool profile = pmc_record_is_profile(page->record);
	struct pmc_region_list list, selves;

	pmc_region_list_init(&list, page, false);
	pmc_region_list_init(&selves, page, profile);
	if (profile) {
		pmc_write_self_table(&selves);
		pmc_write_left_out(&selves);
	}
	if (page->options->verbose || page->options->by) {
		pmc_for_each(const struct pmc_record_region, region, list.shown) {
			struct pmc_scope scope = pmc_region_scope(&list, region);

			scope.part = pmc_region_lead(page->record, region);
			write_region_head(page, &scope);
			write_scope(page, &scope);
			pmc_write_owners(page, &scope);
		}
	} else {
		pmc_write_region_table(&list);
	}
	pmc_write_left_out(&list);
	pmc_write_histograms(&list);
	if (!profile)
		pmc_write_self_table(&selves);
	pmc_write_paths(&selves);
	if (*list.callers && has_region_intervals(page->record))
		fputs("\n  The intervals of regions are of all callers.\n", page->out);
	pmc_region_list_clear(&selves);
	pmc_region_list_clear(&list);
}

static void write_body(struct pmc_page *page)
{
	if (page->streamed) {
		page->streamed = false;
		fputs("\nIn total\n", page->out);
		write_conditions(page);
	}
	write_scope(page, &(struct pmc_scope){ .run = PMC_ALL });
	pmc_write_owners(page, &(struct pmc_scope){ .run = PMC_ALL });
	if (page->record->regions->len || page->record->paths->len)
		write_regions(page);
	if (pmc_record_counts_fills(page->record)) {
		fputc('\n', page->out);
		pmc_put_paragraph(page->out, "  ", PMC_FILLS_EXPLAINED);
	}
}

static void write_warnings(struct pmc_page *page)
{
	fputs(page->warnings->lines->len ? "\n" : "", page->out);
	pmc_for_each(const char, warning, page->warnings->lines) {
		/* Each stays on one line, so that it can be found in a log. */
		fputs("warning: ", page->out);
		pmc_put_text(page->out, warning);
		fputc('\n', page->out);
	}
}

const struct pmc_renderer pmc_table_renderer = { write_head, write_intervals, write_body,
						 write_warnings };
