// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Walking the metrics that were asked for, as rows. */
#include "report/page.h"

struct analysed {
	struct pmc_analysis *analysis;
	struct pmc_stats *stats; /* or NULL */
};

static void free_analysed(void *pointer)
{
	struct analysed *analysed = pointer;

	g_free(analysed->analysis);
	g_free(analysed->stats);
	g_free(analysed);
}

/* @done are those of the groups that have been needed so far. */
static const struct analysed *analyse(const struct pmc_record *record, struct pmc_scope scope,
				      struct pmc_count_group group, GPtrArray *done)
{
	struct analysed *fresh;

	pmc_for_each(const struct analysed, one, done)
		if (pmc_same_group(&one->analysis->scope.group, &group))
			return one;
	scope.group = group;
	fresh = g_new0(struct analysed, 1);
	fresh->analysis = pmc_analyse(record, &scope);
	if (record->n_runs > 1 && !scope.interval)
		fresh->stats = pmc_metric_stats(record, &scope);
	g_ptr_array_add(done, fresh);
	return fresh;
}

void pmc_each_metric_row(struct pmc_page *page, const struct pmc_scope *scope,
			 const struct pmc_interval *interval, pmc_row_writer *write,
			 struct pmc_table *table)
{
	g_autoptr(GPtrArray) done = g_ptr_array_new_with_free_func(free_analysed);
	bool total = !scope->region && !scope->part.kind && !interval;

	pmc_for_each(const struct pmc_asked, asked, page->record->asked) {
		const struct analysed *analysed = analyse(page->record, *scope, asked->group, done);
		struct pmc_count named = { pmc_formula(asked->id)->key, asked->group.core_type,
					   .note = asked->note, .mode = asked->group.mode };
		struct pmc_row row = { scope, &named, .interval = interval, .asked = asked,
				       .rate = analysed->analysis->metrics[asked->id] };

		row.value.status = row.rate.status;
		row.value.overhead_unknown = row.rate.unsubtracted;
		row.value.calls = (uint64_t)analysed->analysis->calls;
		if (analysed->stats && pmc_usable(row.rate.status))
			row.stats = analysed->stats[asked->id];
		if (row.rate.status != PMC_NOT_MEASURED)
			named.note = NULL;
		else if (row.rate.withheld == PMC_WITHHELD_TOO_SHORT)
			named.note = "it cannot be told from the overhead";
		else if (row.rate.withheld)
			named.note = "it would be above 100%";
		/* The record's own totals already say which have no value. */
		else if (!total)
			continue;
		else if (!named.note)
			named.note = "it divides by zero or lacks a count";
		write(page, &row, table);
	}
}

void pmc_each_part_metric_row(struct pmc_page *page, const struct pmc_scope *whole,
			      enum pmc_part_kind kind, pmc_row_writer *write,
			      struct pmc_table *table)
{
	g_autoptr(GArray) parts =
		page->record->asked->len ? pmc_scope_parts(page->record, whole, kind) : NULL;
	struct pmc_scope scope = *whole;

	for (guint i = 0; parts && i < parts->len; i++) {
		scope.part = g_array_index(parts, struct pmc_part, i);
		pmc_each_metric_row(page, &scope, NULL, write, table);
	}
}

char *pmc_metric_row_remarks(char buffer[PMC_ROW_REMARKS_SIZE], const struct pmc_row *row)
{
	pmc_metric_remarks(buffer, &row->rate);
	if (row->rate.cross_pass && pmc_usable(row->rate.status))
		g_strlcat(buffer, *buffer ? " across passes" : "across passes",
			  PMC_ROW_REMARKS_SIZE);
	return buffer;
}
