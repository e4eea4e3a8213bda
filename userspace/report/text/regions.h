/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The tables for people that set a record's regions side by side. */
#ifndef PMC_REPORT_TEXT_REGIONS_H
#define PMC_REPORT_TEXT_REGIONS_H

#include "analysis/ranking.h"
#include "report/cells.h"
#include "report/page.h"

struct pmc_region_list {
	const struct pmc_page *page;
	struct pmc_sort_key key;
	GPtrArray *shown, *left_out; /* of pmc_record_region, in order */
	bool subtract_overhead;
	const char *callers; /* for the heading of what is not split: " of all callers", or "" */
};

/* region_list.c */
/* With @by_self, for the self counts of a profile: see pmc_record_is_profile(). */
void pmc_region_list_init(struct pmc_region_list *list, const struct pmc_page *page, bool by_self);
void pmc_region_list_clear(struct pmc_region_list *list);
struct pmc_scope pmc_region_scope(const struct pmc_region_list *list,
				  const struct pmc_record_region *region);
/* Writes @text as a line, with whether the overhead was @subtracted. */
void pmc_write_region_heading(const struct pmc_page *page, const char *text, bool subtracted);
/* What --top left out, with whatever is wrong in it. */
void pmc_write_left_out(const struct pmc_region_list *list);

/* region_table.c */
void pmc_write_region_table(const struct pmc_region_list *list);
/* This and the rest write nothing if the record lacks their data. */
void pmc_write_self_table(const struct pmc_region_list *list);

/* owner_table.c: with --by, the owners; else those of a region's callers that are not the target. */
void pmc_write_owners(const struct pmc_page *page, const struct pmc_scope *scope);
void pmc_write_owners_of_regions(const struct pmc_region_list *list);

/* histogram_table.c */
void pmc_write_histograms(const struct pmc_region_list *list);

/* path_table.c */
void pmc_write_paths(const struct pmc_region_list *list);

#endif
