// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The tables with a row for each region. */
#include "report/text/regions.h"
#include "report/text/sheet.h"

static void write_sheet(const struct pmc_region_list *list, const char *heading, unsigned int flags)
{
	const struct pmc_page *page = list->page;
	struct pmc_sheet *sheet;

	pmc_write_region_heading(page, heading, list->subtract_overhead);
	sheet = pmc_sheet_open(page->out, page->record, &list->key, flags | PMC_SHEET_REGIONS);
	pmc_for_each(const struct pmc_record_region, region, list->shown) {
		struct pmc_scope scope = pmc_region_scope(list, region);

		if (!(flags & PMC_SHEET_SELVES))
			scope.part = pmc_region_lead(page->record, region);
		pmc_sheet_add(sheet, &scope);
	}
	pmc_sheet_close(sheet);
}

static void write_slow_readers(const struct pmc_region_list *list)
{
	g_autoptr(GString) text = g_string_new(NULL);

	pmc_for_each(const struct pmc_record_region, region, list->shown)
		if (region->read_by & PMC_BY_IOCTL)
			g_string_append_printf(
				text, "%s%s%s",
				text->len ? ", " : "Read by system call: ", region->name,
				region->read_by & PMC_BY_RDPMC ? " (partly)" : "");
	if (!text->len)
		return;
	fputc('\n', list->page->out);
	pmc_put_paragraph(list->page->out, "  ", text->str);
}

static void write_lost_calls(const struct pmc_region_list *list)
{
	pmc_for_each(const struct pmc_record_region, region, list->shown) {
		struct pmc_call_totals totals = pmc_record_calls(region, PMC_ALL);

		if ((totals.dropped || totals.missed) &&
		    pmc_region_lead(list->page->record, region).kind) {
			fputs("\n  Dropped and missed calls are of all callers.\n",
			      list->page->out);
			return;
		}
	}
}

void pmc_write_region_table(const struct pmc_region_list *list)
{
	bool of_target = *list->callers && !pmc_record_is_split(list->page->record);
	g_autofree char *heading = g_strdup_printf(
		"Regions: the mean of a call%s, sorted by %s%s", of_target ? " by the target" : "",
		list->key.kind == PMC_SORT_EVENT ? "total " : "", list->key.name);

	if (!list->shown->len)
		return;
	write_sheet(list, heading, 0);
	write_lost_calls(list);
	write_slow_readers(list);
	pmc_write_owners_of_regions(list);
}

void pmc_write_self_table(const struct pmc_region_list *list)
{
	g_autofree char *heading =
		list->key.self ?
			g_strdup_printf("Self counts%s: the sum of the calls, sorted by %s",
					list->callers, list->key.name) :
			g_strdup_printf("Self counts%s: the mean of a call, without inner regions",
					list->callers);

	if (list->page->record->paths->len && list->shown->len)
		write_sheet(list, heading,
			    PMC_SHEET_SELVES | (list->key.self ? PMC_SHEET_TOTALS : 0));
}
