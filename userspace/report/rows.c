// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Walking a record as rows of counts, in the order that every format shows them. */
#include "report/page.h"

bool pmc_page_scope(const struct pmc_page *page, size_t position, struct pmc_scope *scope)
{
	if (position > page->record->regions->len)
		return false;
	*scope = (struct pmc_scope){
		.region = position ? page->record->regions->pdata[position - 1] : NULL,
		.run = PMC_ALL,
		.subtract_overhead = position && page->options->subtract_overhead,
	};
	return true;
}

const struct pmc_level *pmc_level_led_by(const struct pmc_count *count)
{
	pmc_for_each_level(level, pmc_scheme(count->role >= PMC_ROLE_L1_ACCESSES))
		if (count->role == level->lead)
			return level;
	return NULL;
}

bool pmc_row_is_of_fills(const struct pmc_record *record, const struct pmc_row *row)
{
	if (row->asked)
		return row->asked->id < PMC_STANDARD_METRICS && row->asked->id != PMC_IPC &&
		       pmc_record_counts_fills(record);
	return row->level && !row->level->miss;
}

/* @analyses are those of the groups that have been needed so far. */
static const struct pmc_analysis *analysis_of(const struct pmc_record *record,
					      const struct pmc_row *row, GPtrArray *analyses)
{
	struct pmc_scope scope = *row->scope;

	pmc_for_each(const struct pmc_analysis, analysis, analyses)
		if (pmc_count_in_group(row->count, &analysis->scope.group))
			return analysis;
	if (analyses->len == PMC_MAX_COUNT_GROUPS)
		return NULL;
	scope.group = (struct pmc_count_group){ row->count->core_type, row->count->mode };
	g_ptr_array_add(analyses, pmc_analyse(record, &scope));
	return analyses->pdata[analyses->len - 1];
}

static void add_rate(const struct pmc_record *record, struct pmc_row *row, GPtrArray *analyses)
{
	const struct pmc_level *level = pmc_level_led_by(row->count);
	const struct pmc_analysis *analysis = level ? analysis_of(record, row, analyses) : NULL;

	if (analysis && analysis->scheme->of_fills == !level->miss &&
	    pmc_usable(analysis->metrics[level->rate].status)) {
		row->rate = analysis->metrics[level->rate];
		row->level = level;
	}
}

void pmc_each_row(struct pmc_page *page, const struct pmc_scope *scope, pmc_row_writer *write,
		  struct pmc_table *table)
{
	g_autoptr(GPtrArray) analyses = g_ptr_array_new_with_free_func(g_free);
	const struct pmc_record *record = page->record;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct pmc_row row = { scope, count, pmc_scope_value(scope, count, PMC_ALL) };

		/* The record's own totals already say which events were not measured. */
		if (row.value.status == PMC_NOT_MEASURED && (scope->region || scope->part.kind))
			continue;
		if (pmc_usable(row.value.status)) {
			if (record->n_runs > 1)
				row.stats = pmc_count_stats(record, scope, count);
			add_rate(record, &row, analyses);
		}
		write(page, &row, table);
	}
}

void pmc_each_part_row(struct pmc_page *page, const struct pmc_scope *whole,
		       enum pmc_part_kind kind, pmc_row_writer *write, struct pmc_table *table)
{
	g_autoptr(GArray) parts = pmc_scope_parts(page->record, whole, kind);
	struct pmc_scope scope = *whole;

	for (guint i = 0; i < parts->len; i++) {
		scope.part = g_array_index(parts, struct pmc_part, i);
		pmc_each_row(page, &scope, write, table);
	}
}
