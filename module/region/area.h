/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The memory that a thread shares with us in order to use rdpmc (pmcctl/thread.h). */
#ifndef PMC_AREA_H
#define PMC_AREA_H

#include <linux/xarray.h>

#include "pass/thread.h"

/* More than one thread can count in years. Such a value was overwritten, and would overflow totals. */
#define PMC_IMPOSSIBLE_CALLS BIT_ULL(52)
#define PMC_IMPOSSIBLE_SUM BIT_ULL(62)

/* How much @now is above *@collected, which then becomes @now. Nothing true ever shrinks. */
static inline u64 pmc_news(u64 *collected, u64 now)
{
	u64 difference = now > *collected ? now - *collected : 0;

	*collected += difference;
	return difference;
}

/* A thread's store, and how much of it has been collected. All 0 without details. */
struct pmc_thread_store {
	void *memory;
	size_t size, cost;
	struct pmc_store parts;
	u64 *collected; /* for each word of its bins and paths */
	u32 *slots; /* by key: 1 + the slot, or 0 */
	u64 taken, missing; /* rows */
	u32 pid, tid;
};

/* How much of a row has been collected. */
struct pmc_collected {
	u64 ticket; /* 0 until the row's name has been read */
	u64 calls, units, dropped, unplaced;
	u64 inner[PMC_CALL_KINDS];
	u64 sums[PMC_THREAD_POSITIONS + 1];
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
	struct pmc_thread_store store;
	u32 size_bits;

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

int pmc_area_map(struct pmc_area **area, const struct pmc_store_shape *shape,
		 unsigned long *address);
void pmc_area_put(struct pmc_area *area);
bool pmc_area_is_unmapped(struct pmc_area *area);
struct mm_struct *pmc_areas_any_mm(void);
void pmc_areas_exit(void);

/* rdpmc.c. Takes a live @area out of its pass, with what it has counted. Needs the session lock. */
void pmc_rdpmc_remove(struct pmc_area *area);
int pmc_rdpmc_map(u64 session_id, u64 __user *address);
/* rows.c. Adds to the pass what is new in the rows of @area. Needs the session lock. */
void pmc_rows_collect(struct pmc_area *area);

/* store.c. Only collecting needs the session lock. */
struct pmc_store_shape pmc_thread_store_shape(const struct pmc_pass_state *pass);
int pmc_thread_store_make(struct pmc_thread_store *own, const struct pmc_store_shape *shape);
void pmc_thread_store_collect(struct pmc_pass_state *pass, struct pmc_thread_store *own,
			      u64 written);
void pmc_thread_store_free(struct pmc_thread_store *own);

#endif
