/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The area through which a thread counts its own regions with rdpmc, and makes no system call. It
 * starts with a struct pmc_thread_page. The pages from PMC_THREAD_FIRST_ROW on hold the thread's
 * rows, which the module collects, and those between are the program's own. If the pass keeps details,
 * the thread's store follows them all. The module checks all that it reads here, so a program can
 * spoil only the statistics of user regions.
 *
 * The process may use rdpmc for as long as any such area is mapped in it, even a dead one. In a
 * forked child every area is dead, and reads as zeros.
 */
#ifndef PMCCTL_THREAD_H
#define PMCCTL_THREAD_H

#include <pmcctl/store.h>

#define PMC_THREAD_PAGE_SIZE 4096
#define PMC_THREAD_FIRST_ROW 65
#define PMC_THREAD_PAGES 4096

/* A snapshot has fixed counter i at position i, and general counter i at PMC_THREAD_FIXED + i. */
#define PMC_THREAD_FIXED 3
#define PMC_THREAD_POSITIONS 11
#define PMC_THREAD_COLUMNS 28

/* The low bits of a stamp are the program that the thread runs under, or this. */
#define PMC_STAMP_OUTSIDE 7

/* What a call keeps from its beginning. */
struct pmc_thread_state {
	/* Grows at each switch, so all else holds while it stays the same. 0: the area is dead. */
	__aligned_u64 stamp;
	/* Calls that ended in this thread: of any kind, of probes, and of the program's own. */
	__aligned_u64 ended[PMC_CALL_KINDS];
	/*
	 * A program has a column for each of those, then one for each of its counters. The thread's
	 * own count is the column's offset, plus the present value while it runs under that program.
	 */
	__aligned_u64 offsets[PMC_THREAD_COLUMNS];
};

/* A row's statistics are those of one CPU, and its ranges those since one reset. */
union pmc_thread_place {
	struct {
		__u32 cpu; /* ~0 outside the session */
		__u32 epoch; /* never 0 */
	};
	__aligned_u64 both;
};

struct pmc_thread_page {
	struct pmc_thread_state state;
	union pmc_thread_place place;
	__aligned_u64 oldest; /* a call with an earlier stamp must be dropped */
	__aligned_u64 mask; /* of a counter's bits */
	__u32 positions; /* to read, a bit for each: of each kind of counter, the first few */
	__u32 nr_columns;
	__u32 nr_programs;
	__u32 size_bits; /* the area has 2^this bytes */
	struct pmc_thread_program {
		__u32 first_column;
		__u8 first_count, end_count; /* in a store's width */
		__u8 positions[PMC_THREAD_POSITIONS + 1]; /* 1 + that of each counter, up to a 0 */
	} programs[PMC_MAX_CORE_TYPES];
	struct pmc_store_shape details;
	/* With paths: the calls that the module has recorded for this thread, and their self counts. */
	struct pmc_thread_in_kernel {
		__aligned_u64 calls;
		__aligned_u64 counts[PMC_THREAD_COLUMNS];
	} in_kernel;
	/* The program writes the rest. */
	__u32 nr_rows; /* raised when a row has its name */
	__u32 nr_keys;
	__aligned_u64 calls_without_row;
	struct pmc_thread_in_kernel seen;
};

/* Rows only grow. The module keeps how much of each it has collected. */
struct pmc_thread_row {
	__aligned_u64 plain_place; /* @place, or 0 if there are details to keep */
	__aligned_u64 calls; /* raised last */
	__u8 positions[PMC_THREAD_POSITIONS +
		       1]; /* the program's own, as are the first and @next */
	__u32 next;
	struct pmc_thread_tally {
		/* The one at @calls % 2 holds, so a call that is half recorded does not show. */
		__aligned_u64 sums[2];
		__aligned_u64 min;
		__aligned_u64 span; /* how many values there are from @min to the greatest */
	} counts[PMC_THREAD_POSITIONS + 1]; /* the counters, then any time */
	union pmc_thread_place place;
	__aligned_u64 inner[PMC_CALL_KINDS]; /* what the state's @ended grew by during the calls */
	__aligned_u64 units, dropped, unplaced;
	__u32 key; /* in the store: the same for all rows of a region */
	__u8 program, first_count;
	__u16 flags; /* PMC_CALL_* */
	char name[PMC_NAME_SIZE]; /* of empty calls, "1" to "5"; a row with none is ignored */
};

#define PMC_THREAD_ROWS_PER_PAGE (PMC_THREAD_PAGE_SIZE / sizeof(struct pmc_thread_row))
#define PMC_THREAD_ROWS ((PMC_THREAD_PAGES - PMC_THREAD_FIRST_ROW) * PMC_THREAD_ROWS_PER_PAGE)

#endif
