/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The memory that a thread shares with us in order to use rdpmc (pmcctl/thread.h). */
#ifndef PMC_AREA_H
#define PMC_AREA_H

#include <linux/xarray.h>

#include "pass/thread.h"

/* How much of a row has been collected. */
struct pmc_collected {
	u64 ticket; /* 0 until the row's name has been read */
	u64 calls, dropped;
	u64 inner[PMC_CALL_KINDS];
	u64 sums[PMC_THREAD_POSITIONS];
};

struct pmc_area_page {
	struct page *page;
	struct pmc_collected rows[]; /* if it holds rows */
};

/*
 * An area lasts until a grace period after it was unmapped, which may be long after its pass.
 * Pages are added as the program touches them, and stay.
 */
struct pmc_area {
	struct pmc_thread thread;
	struct xarray pages; /* of struct pmc_area_page */

	/* Under pmc_areas_lock. */
	struct list_head link;
	struct mm_struct *mm; /* NULL unless it is mapped */
	bool refreshed; /* every CPU knows of its grant */
	bool held; /* its maker still uses it */

	/* Under the session lock. */
	struct pmc_pass_state *pass; /* NULL once it is dead */
	struct list_head in_pass;
	u64 calls_without_row;
};

int pmc_area_map(struct pmc_area **area, unsigned long *address);
void pmc_area_put(struct pmc_area *area);
bool pmc_area_is_unmapped(struct pmc_area *area);
struct mm_struct *pmc_areas_any_mm(void);
void pmc_areas_exit(void);

/* rdpmc.c. Takes a live @area out of its pass, with what it has counted. Needs the session lock. */
void pmc_rdpmc_remove(struct pmc_area *area);
int pmc_rdpmc_map(u64 session_id, u64 __user *address);
/* rows.c. Adds to the pass what is new in the rows of @area. Needs the session lock. */
void pmc_rows_collect(struct pmc_area *area);

#endif
