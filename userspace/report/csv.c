// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* CSV: a header, then one row for each count. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/page.h"

static void write_head(struct pmc_page *page, bool first_record)
{
	static const char *const columns[] = {
		"scope,name,cpu,core_type,event,count,status,emulated,decoded,ring,",
		"source,calls,dropped,missed,min,max,overhead,overhead_subtracted,",
		"time,run,pass,runs,median,margin95,miss_rate,miss_rate_status,",
		"record,host,note,warnings,mean,invalid_runs\n",
	};

	for (size_t i = 0; first_record && i < sizeof(columns) / sizeof(columns[0]); i++)
		fputs(columns[i], page->out);
}

static void put_text(FILE *out, const char *text)
{
	fputc(',', out);
	pmc_put_csv(out, text);
}

static void put_number(FILE *out, bool known, uint64_t number)
{
	fputc(',', out);
	if (known)
		fprintf(out, "%" PRIu64, number);
}

static const char *scope_name(const struct pmc_row *row)
{
	static const char *const names[][3] = {
		{ "total", "cpu", "core" },
		{ "region", "region_cpu", "region_core" },
		{ "interval", "interval_cpu", "interval_core" },
	};
	const struct pmc_scope *scope = row->scope;

	return names[row->interval ? 2 : !!scope->region]
		    [scope->cpu == PMC_ALL ? 0 : 1 + scope->whole_core];
}

static void put_region_columns(FILE *out, const struct pmc_row *row)
{
	const struct pmc_value *value = &row->value;
	bool usable = pmc_usable(value->status);
	struct pmc_call_totals totals;

	if (!row->scope->region) {
		fputs(",,,,,,,,", out);
		return;
	}
	totals = pmc_record_calls(row->scope->region, PMC_ALL);
	put_text(out, row->scope->region->source);
	put_number(out, usable, value->calls);
	put_number(out, row->scope->cpu == PMC_ALL && !totals.invalid, totals.dropped);
	put_number(out, row->scope->cpu == PMC_ALL && !totals.invalid, totals.missed);
	put_number(out, usable && value->calls && !value->range_unknown, value->min);
	put_number(out, usable && value->calls && !value->range_unknown, value->max);
	put_number(out, usable && value->calls && !value->overhead_unknown, value->overhead);
	put_text(out, row->scope->subtract_overhead && !value->overhead_unknown ? "true" : "false");
}

static void put_warnings(struct pmc_page *page)
{
	char *joined = NULL;
	json_t *warning;
	size_t i, size;
	FILE *text = open_memstream(&joined, &size);

	if (!text) {
		page->out_of_memory = true;
		return;
	}
	json_array_foreach(page->warnings, i, warning)
		fprintf(text, "%s%s", i ? " | " : "", json_string_value(warning));
	if (fclose(text))
		page->out_of_memory = true;
	else
		pmc_put_csv(page->out, joined);
	free(joined);
}

/* @context, if not NULL, says whether a row has carried the warnings yet. */
static void write_row(struct pmc_page *page, const struct pmc_row *row, void *context)
{
	static const char *const answers[] = { [PMC_NO] = "false", [PMC_YES] = "true" };
	const struct pmc_record *record = page->record;
	const struct pmc_count *count = row->count;
	char remarks[PMC_REMARKS_SIZE];
	bool *warned = context;
	FILE *out = page->out;

	fputs(scope_name(row), out);
	put_text(out, row->scope->region ? row->scope->region->name : NULL);
	put_number(out, row->scope->cpu != PMC_ALL, row->scope->cpu);
	put_text(out, count->core_type);
	put_text(out, count->event);
	put_number(out, pmc_usable(row->value.status), row->value.count);
	put_text(out, pmc_status_name(row->value.status));
	put_text(out, answers[record->machine.emulated]);
	put_text(out, count->name);
	put_text(out, pmc_mode_name(count->mode));
	put_region_columns(out, row);
	if (row->interval)
		fprintf(out, ",%.9f,%d,%d", row->interval->time, row->interval->run + 1,
			row->interval->pass + 1);
	else
		fputs(",,,", out);
	if (row->stats.n > 1)
		fprintf(out, ",%zu,%.1f,%.1f", row->stats.n, row->stats.median, row->stats.margin);
	else if (row->stats.n)
		fputs(",1,,", out);
	else
		fputs(",,,", out);
	if (row->level)
		fprintf(out, ",%.9g,%s", row->rate.value,
			*pmc_metric_remarks(remarks, &row->rate) ? remarks : "counted");
	else
		fputs(",,", out);
	put_text(out, record->label);
	put_text(out, record->machine.host);
	put_text(out, row->interval ? NULL : count->note);
	fputc(',', out);
	if (warned && !*warned) {
		put_warnings(page);
		*warned = true;
	}
	fputc(',', out);
	if (pmc_usable(row->value.status) && row->value.calls)
		fprintf(out, "%.16g", row->value.mean);
	put_number(out, !row->interval, record->n_invalid_runs);
	fputc('\n', out);
}

static void write_intervals(struct pmc_page *page)
{
	pmc_each_interval_row(page, write_row, NULL);
}

static void write_body(struct pmc_page *page)
{
	const struct pmc_record *record = page->record;
	bool warned = false;

	for (size_t i = 0; i <= record->n_regions; i++) {
		struct pmc_scope scope = pmc_page_scope(page, i ? record->regions[i - 1] : NULL);

		pmc_each_row(page, &scope, write_row, &warned);
		pmc_each_cpu_row(page, &scope, write_row, &warned);
	}
}

const struct pmc_renderer pmc_csv_renderer = { write_head, write_intervals, write_body };
