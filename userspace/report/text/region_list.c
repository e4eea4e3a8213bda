// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which regions the tables show, and in what order. */
#include "report/text/regions.h"

void pmc_region_list_init(struct pmc_region_list *list, const struct pmc_page *page, bool by_self)
{
	const struct pmc_render_options *options = page->options;
	g_autoptr(GPtrArray) ranked = NULL;

	*list = (struct pmc_region_list){ page, .shown = g_ptr_array_new(),
					  .left_out = g_ptr_array_new(),
					  .subtract_overhead =
						  options->subtract_overhead || by_self };
	list->callers = pmc_record_mixes_callers(page->record) ? " of all callers" : "";
	pmc_sort_key_find(page->record, options->sort, &list->key);
	list->key.self = by_self;
	ranked = pmc_rank_regions(page->record, &list->key, list->subtract_overhead);
	for (guint i = 0; i < ranked->len; i++)
		g_ptr_array_add(options->top && i >= options->top ? list->left_out : list->shown,
				ranked->pdata[i]);
}

void pmc_region_list_clear(struct pmc_region_list *list)
{
	g_ptr_array_unref(list->shown);
	g_ptr_array_unref(list->left_out);
}

struct pmc_scope pmc_region_scope(const struct pmc_region_list *list,
				  const struct pmc_record_region *region)
{
	return (struct pmc_scope){ .region = region,
				   .run = PMC_ALL,
				   .subtract_overhead = list->subtract_overhead };
}

void pmc_write_region_heading(const struct pmc_page *page, const char *text, bool subtracted)
{
	fputc('\n', page->out);
	pmc_put_text(page->out, text);
	fprintf(page->out, " (overhead %s)\n", subtracted ? "subtracted" : "included");
}

static bool is_invalid(const struct pmc_record *record, const struct pmc_record_region *region)
{
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (pmc_series_sum(pmc_record_series(region, count), PMC_OVERALL).status ==
		    PMC_INVALID)
			return true;
	return pmc_record_calls(region, PMC_ALL).invalid;
}

void pmc_write_left_out(const struct pmc_region_list *list)
{
	guint n = list->left_out->len, invalid = 0;
	double dropped = 0, missed = 0;
	FILE *out = list->page->out;

	if (!n)
		return;
	pmc_for_each(const struct pmc_record_region, region, list->left_out) {
		struct pmc_call_totals totals = pmc_record_calls(region, PMC_ALL);

		dropped += (double)totals.dropped;
		missed += (double)totals.missed;
		invalid += is_invalid(list->page->record, region);
	}
	fprintf(out, "\n  --top left out %s region%s", PMC_COUNT_TEXT(n), n == 1 ? "" : "s");
	if (invalid)
		fprintf(out, "; invalid: %s", PMC_COUNT_TEXT(invalid));
	if (dropped > 0)
		fprintf(out, "; calls dropped: %s", PMC_COUNT_TEXT(pmc_rounded(dropped)));
	if (missed > 0)
		fprintf(out, "; calls missed: %s", PMC_COUNT_TEXT(pmc_rounded(missed)));
	fputc('\n', out);
}
