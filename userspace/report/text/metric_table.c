// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table of the metrics that were asked for. */
#include "report/cells.h"
#include "report/page.h"

#define MEANING_WIDTH 56

static void put_meaning(struct pmc_table *table, const char *meaning)
{
	bool cut = g_utf8_strlen(meaning, -1) > MEANING_WIDTH;
	g_autofree char *start =
		cut ? g_utf8_substring(meaning, 0, MEANING_WIDTH - 3) : g_strdup(meaning);

	pmc_table_textf(table, "meaning", "%s%s", start, cut ? "..." : "");
}

static void add_row(struct pmc_page *page, const struct pmc_row *row, struct pmc_table *table)
{
	const struct pmc_asked *asked = row->asked;
	char text[PMC_GROUP_NAME_SIZE], remarks[PMC_ROW_REMARKS_SIZE];
	struct pmc_part part = row->scope->part;
	bool listed = part.kind && part.kind != PMC_PART_OWNER;

	pmc_table_row(table);
	if (listed)
		pmc_table_textf(table, "part", "%s %d", pmc_parts[part.kind].word, part.id);
	pmc_table_text(table, "group", pmc_group_name(text, &asked->group));
	pmc_table_text(table, "metric", row->count->event);
	pmc_cell_metric(table, "value", asked->id, &row->rate);
	if (row->stats.n > 1)
		pmc_table_textf(table, "margin", "+- %s",
				pmc_format_metric(text, asked->id, row->stats.margin));
	if (row->count->note && !row->rate.withheld)
		pmc_table_textf(table, "meaning", "no value: %s", row->count->note);
	else if (!listed)
		put_meaning(table, asked->meaning);
	pmc_table_text(table, "remarks", pmc_metric_row_remarks(remarks, row));
}

void pmc_write_asked(struct pmc_page *page, const struct pmc_scope *scope, enum pmc_part_kind by)
{
	static const struct pmc_table_column columns[] = {
		{ "part", "<" },   { "group", "<" },   { "metric", "<" },  { "value", ">" },
		{ "margin", "<" }, { "remarks", "<" }, { "meaning", "<" }, {}
	};
	struct pmc_table *table;

	if (!page->record->asked->len)
		return;
	table = pmc_table_open(page->out, columns, NULL);
	if (by)
		pmc_each_part_metric_row(page, scope, by, add_row, table);
	else
		pmc_each_metric_row(page, scope, NULL, add_row, table);
	pmc_table_close(table);
}
