/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The table with a row for each region or owner: its calls, its counts and its rates. */
#ifndef PMC_REPORT_TEXT_SHEET_H
#define PMC_REPORT_TEXT_SHEET_H

#include "analysis/ranking.h"
#include "report/cells.h"

enum pmc_sheet_flag {
	PMC_SHEET_TOTALS = 1, /* not the mean of a call */
	PMC_SHEET_SELVES = 2, /* self counts, in place of all else */
	PMC_SHEET_REGIONS = 4, /* a row names its region */
	PMC_SHEET_OWNERS = 8, /* a row names its owner, or says for how many it stands */
	PMC_SHEET_BARE = 16, /* from the margin, never cut, and without a legend */
};

struct pmc_sheet;

/* Whether a sheet has a column for the rate, whatever it is sorted by. */
bool pmc_sheet_shows_rate(const struct pmc_record *record, enum pmc_metric_id id);
/* @key must outlive the sheet. */
struct pmc_sheet *pmc_sheet_open(FILE *out, const struct pmc_record *record,
				 const struct pmc_sort_key *key, unsigned int flags);
void pmc_sheet_add(struct pmc_sheet *sheet, const struct pmc_scope *scope);
/* The first @limit owners of @whole in order, and then a row for all the rest. */
void pmc_sheet_add_owners(struct pmc_sheet *sheet, const struct pmc_scope *whole, guint limit);
void pmc_sheet_close(struct pmc_sheet *sheet);

#endif
