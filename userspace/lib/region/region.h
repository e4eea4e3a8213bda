/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the parts of user regions share. A thread reads the counters itself where it can, and
 * otherwise has the module do it through a file, the handle. All of this may run in a signal handler.
 */
#ifndef PMC_LIB_REGION_REGION_H
#define PMC_LIB_REGION_REGION_H

#include <stdbool.h>
#include <stddef.h>

#include <pmcctl/region.h>
#include <pmcctl/thread.h>

#pragma GCC visibility push(hidden)

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ONCE(object) (*(volatile typeof(object) *)&(object))
#define ALWAYS_INLINE __attribute__((always_inline))

/* A region's flags are PMC_CALL_*, and above them a number that it gets at its first call. */
#define PMC_REGION_NUMBER_SHIFT 8
#define PMC_REGION_NUMBERS ((PMC_THREAD_FIRST_ROW - 1) * PMC_THREAD_PAGE_SIZE / sizeof(uint32_t))

/* In place of a mark's stamp. No page has these. */
enum {
	PMC_MARK_INERT = 1,
	PMC_MARK_BY_IOCTL
};

/* What a struct pmc_mark holds. */
union __attribute__((may_alias)) pmc_open_call {
	struct {
		struct pmc_thread_state state;
		uint64_t values[PMC_THREAD_POSITIONS];
		uint64_t began_ticks; /* if time is counted */
	};
	struct {
		uint64_t stamp;
		struct pmc_call call;
	};
};

_Static_assert(sizeof(union pmc_open_call) <= sizeof(struct pmc_mark),
	       "the public mark must have room");

/* A thread's state is 0 without an area, and otherwise READY with its page's positions and these. */
#define PMC_STATE_MANY_COLUMNS (1U << PMC_THREAD_POSITIONS)
#define PMC_STATE_TIME (PMC_STATE_MANY_COLUMNS << 1)
#define PMC_STATE_PATHS (PMC_STATE_TIME << 1)
/* Added while the library runs. A signal handler's call then leaves the area alone. */
#define PMC_STATE_BUSY (PMC_STATE_PATHS << 1)
/* Such that adding BUSY overflows for these states and no others. */
#define PMC_STATE_READY (0x80000000U - PMC_STATE_BUSY)

static inline bool pmc_state_is_ready(uint32_t state)
{
	return state - PMC_STATE_READY < PMC_STATE_BUSY;
}

static inline bool pmc_state_is_busy(uint32_t state)
{
	return state && !pmc_state_is_ready(state);
}

/* How many columns of a page every call copies. */
#define PMC_FEW_COLUMNS 8

/* Records a call during which the thread was not switched out, and leaves the library. */
typedef void pmc_end_function(struct pmc_thread_row *row, union pmc_open_call *own);

struct pmc_own_thread {
	uint32_t state;
	struct pmc_thread_page *page;
	uint64_t values[PMC_THREAD_POSITIONS]; /* at the end of a call */
	uint64_t refused_rdpmc; /* the session, as its beacon has it */
	void **listed; /* its place in the list of areas */
	struct pmc_store store;
	pmc_end_function *end; /* for the details that it keeps */
};

/* The other models would call into the dynamic linker between two snapshots. */
#define PMC_INITIAL_EXEC __attribute__((tls_model("initial-exec")))

extern __thread struct pmc_own_thread pmc_self PMC_INITIAL_EXEC;

/* For each region's number, where in the area its latest row is; or 0. */
static inline uint32_t *pmc_latest_rows(struct pmc_thread_page *page)
{
	return (uint32_t *)((char *)page + PMC_THREAD_PAGE_SIZE);
}

static inline struct pmc_thread_row *pmc_row_at(struct pmc_thread_page *page, uint32_t offset)
{
	return (struct pmc_thread_row *)((char *)page + offset);
}

static inline uint32_t pmc_latest_row_of(struct pmc_thread_page *page, struct pmc_region *region)
{
	return pmc_latest_rows(page)[ONCE(region->flags) >> PMC_REGION_NUMBER_SHIFT];
}

/* A call that is ending, up to the thread's values. They were read with the page at @place. */
struct pmc_ended_call {
	struct pmc_region *region;
	const union pmc_open_call *call;
	union pmc_thread_place place;
	uint64_t units;
};

/* join.c */
/* Names the session that may want our calls, or is 0. Makes no system call. */
uint64_t pmc_inviting_session(void);
/* These give 0 or a negative errno, and leave errno alone. */
/* Sends BEGIN or END, and gets a handle first if need be. */
long pmc_handle_request(unsigned long command, struct pmc_call *call);
/* Gives the thread an area. */
long pmc_area_map(void);
void pmc_area_unmap(void);
/* Whether the process is yet to measure the overhead of calls by ioctl. True once for each session. */
bool pmc_ioctls_are_new(void);

/* rows.c */
/* Gives a row of a region that has none yet, or NULL if there is no room. */
struct pmc_thread_row *pmc_first_row(struct pmc_region *region);
/* Records a call during which the page changed. It is now as @now. */
void pmc_record_slowly(const struct pmc_ended_call *ending, const struct pmc_thread_state *now);
/* As a pmc_end_function, for any such call. The page was at @place. */
void pmc_end_unbroken(struct pmc_region *region, union pmc_open_call *own, uint64_t place,
		      uint64_t units);
pmc_end_function *pmc_end_function_for(uint32_t details);

/* The module adds to the first too, from an interrupt. */
static inline ALWAYS_INLINE void pmc_count_as_ended(struct pmc_thread_page *page,
						    union pmc_open_call *own)
{
	own->stamp = PMC_MARK_INERT;
#ifdef __x86_64__
	asm volatile("incq %0" : "+m"(page->state.ended[PMC_REGION_KERNEL]));
#endif
	page->state.ended[PMC_REGION_USER]++;
}

#pragma GCC visibility pop

#endif
