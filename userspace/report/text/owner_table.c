// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The tables of owners: whose work the totals and the regions' calls were. */
#include "report/text/regions.h"
#include "report/text/sheet.h"

/* Without --top. */
#define SHOWN_OWNERS 20
#define SHOWN_OWNERS_OF_A_REGION 5

/* The totals have no calls to go by. */
static struct pmc_sort_key find_key(const struct pmc_record *record, const char *text,
				    bool in_region)
{
	struct pmc_sort_key key;

	pmc_sort_key_find(record, text, &key);
	if (key.kind == PMC_SORT_CALLS && !in_region)
		pmc_sort_key_find(record, NULL, &key);
	return key;
}

static void add_other_callers(struct pmc_sheet *sheet, const struct pmc_record *record,
			      struct pmc_scope scope)
{
	g_autoptr(GArray) owners = pmc_record_owners(record, scope.region);

	for (guint i = 0; i < owners->len; i++) {
		scope.part = g_array_index(owners, struct pmc_part, i);
		if (pmc_record_owner(record, scope.part)->kind != PMC_OWNER_IS_TARGET)
			pmc_sheet_add(sheet, &scope);
	}
}

static bool has_rows(const struct pmc_record *record, const struct pmc_record_region *region)
{
	if (pmc_record_is_split(record))
		return !region || region->owners;
	return pmc_region_lead(record, region).kind;
}

static struct pmc_sheet *open_sheet(const struct pmc_page *page, const struct pmc_sort_key *key,
				    bool in_region, unsigned int flags)
{
	bool split = pmc_record_is_split(page->record);
	g_autofree char *heading =
		split ? g_strdup_printf("%s %s%s, sorted by %s", flags ? "Regions by" : "By",
					pmc_owner_kind_name(pmc_record_split_by(page->record)),
					in_region ? ": the sum of the calls" : "", key->name) :
			g_strdup("Calls that were not the target's: the mean of a call");

	if (in_region) {
		pmc_write_region_heading(page, heading, page->options->subtract_overhead);
	} else {
		fputc('\n', page->out);
		pmc_put_text(page->out, heading);
		fputc('\n', page->out);
	}
	return pmc_sheet_open(page->out, page->record, key,
			      flags | PMC_SHEET_OWNERS | (split ? PMC_SHEET_TOTALS : 0));
}

static void add_rows(struct pmc_sheet *sheet, const struct pmc_page *page,
		     const struct pmc_scope *scope, guint usual_limit)
{
	if (pmc_record_is_split(page->record))
		pmc_sheet_add_owners(sheet, scope, page->options->top ?: usual_limit);
	else
		add_other_callers(sheet, page->record, *scope);
}

void pmc_write_owners(const struct pmc_page *page, const struct pmc_scope *scope)
{
	struct pmc_sort_key key = find_key(page->record, page->options->sort, scope->region);
	struct pmc_sheet *sheet;

	if (!has_rows(page->record, scope->region))
		return;
	sheet = open_sheet(page, &key, scope->region, 0);
	add_rows(sheet, page, scope, SHOWN_OWNERS);
	pmc_sheet_close(sheet);
}

void pmc_write_owners_of_regions(const struct pmc_region_list *list)
{
	struct pmc_sheet *sheet = NULL;

	pmc_for_each(const struct pmc_record_region, region, list->shown) {
		struct pmc_scope scope = pmc_region_scope(list, region);

		if (!has_rows(list->page->record, region))
			continue;
		sheet = sheet ?: open_sheet(list->page, &list->key, true, PMC_SHEET_REGIONS);
		add_rows(sheet, list->page, &scope, SHOWN_OWNERS_OF_A_REGION);
	}
	if (sheet)
		pmc_sheet_close(sheet);
}

void pmc_render_ranking(FILE *out, const struct pmc_record *record, enum pmc_ranking what,
			const struct pmc_render_options *options)
{
	bool of_regions = what == PMC_RANK_REGIONS;
	struct pmc_sort_key key = find_key(record, options->sort, of_regions);
	struct pmc_sheet *sheet =
		pmc_sheet_open(out, record, &key,
			       PMC_SHEET_BARE | PMC_SHEET_TOTALS |
				       (of_regions ? PMC_SHEET_REGIONS : PMC_SHEET_OWNERS));
	struct pmc_scope scope = { .run = PMC_ALL };
	guint limit = options->top ?: G_MAXUINT;

	if (of_regions) {
		g_autoptr(GPtrArray) regions =
			pmc_rank_regions(record, &key, options->subtract_overhead);

		scope.subtract_overhead = options->subtract_overhead;
		for (guint i = 0; i < MIN(regions->len, limit); i++) {
			scope.region = regions->pdata[i];
			scope.part = pmc_region_lead(record, scope.region);
			pmc_sheet_add(sheet, &scope);
		}
	} else {
		pmc_sheet_add_owners(sheet, &scope, limit);
	}
	pmc_sheet_close(sheet);
}

GPtrArray *pmc_sort_keys(const struct pmc_record *record, enum pmc_ranking what)
{
	GPtrArray *keys = g_ptr_array_new();
	struct pmc_sort_key key;

	g_ptr_array_add(keys, "name");
	if (what == PMC_RANK_REGIONS)
		g_ptr_array_add(keys, "calls");
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (!g_ptr_array_find_with_equal_func(keys, count->event, g_str_equal, NULL))
			g_ptr_array_add(keys, (char *)count->event);
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++)
		if (pmc_sheet_shows_rate(record, id) &&
		    pmc_sort_key_find(record, pmc_formula(id)->key, &key) &&
		    key.kind == PMC_SORT_RATE && key.rate == id)
			g_ptr_array_add(keys, (char *)pmc_formula(id)->key);
	return keys;
}
