// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The two ends of a call in a user program.
 *
 * Whatever runs between the two snapshots is counted with the region, so begin does its bookkeeping
 * first and end does it last. What it must load there is begin's check that the thread was not
 * switched out, its return address, the address of end, and the place and value of the thread's state.
 */
#include <stddef.h>
#include <string.h>

#include "lib/region/details.h"

/* The first call runs cold, and an interrupt may land in another; the typical one is used. */
#define EMPTY_CALLS 5

#define barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define NOINLINE __attribute__((noinline))
#define SLOW __attribute__((cold, noinline))

typedef uint32_t __attribute__((may_alias)) half;

__thread struct pmc_own_thread pmc_self PMC_INITIAL_EXEC;

/*
 * Gives the state as it was, and returns whether that was ready. One instruction, so that no signal
 * comes between reading and writing.
 */
static inline ALWAYS_INLINE bool enter(uint32_t *state)
{
	bool ready;

	*state = PMC_STATE_BUSY;
	asm volatile("xaddl %0, %1"
		     : "+r"(*state), "+m"(pmc_self.state), "=@cco"(ready)
		     :
		     : "memory");
	return ready;
}

static inline ALWAYS_INLINE void leave(uint32_t state)
{
	barrier();
	ONCE(pmc_self.state) = state;
}

static inline ALWAYS_INLINE bool read_counter(uint64_t *values, uint32_t state,
					      unsigned int position, uint32_t operand)
{
	half *halves = (half *)values;
	uint32_t low, high;

	if (!(state & 1U << position))
		return false;
	/* Two half stores take fewer instructions than joining the halves. */
	asm volatile("rdpmc; movl %%eax, %2; movl %%edx, %3"
		     : "=&a"(low), "=&d"(high), "=m"(halves[2 * position]),
		       "=m"(halves[2 * position + 1])
		     : "c"(operand));
	return true;
}

#define FIXED(n) read_counter(values, state, n, 1U << 30 | (n))
#define GENERAL(n) read_counter(values, state, PMC_THREAD_FIXED + (n), n)

/* rdpmc does not wait for earlier loads or hold back later ones, hence the fences. */
static inline ALWAYS_INLINE void snapshot(uint64_t *values, uint32_t state)
{
	asm volatile("lfence" : : : "memory");
	(void)(FIXED(0) && FIXED(1) && FIXED(2));
	(void)(GENERAL(0) && GENERAL(1) && GENERAL(2) && GENERAL(3) && GENERAL(4) && GENERAL(5) &&
	       GENERAL(6) && GENERAL(7));
	asm volatile("lfence" : : : "memory");
}

/* Takes a snapshot with the page as it was then. False if the area is dead. */
static inline ALWAYS_INLINE bool read_all(struct pmc_thread_state *to, uint64_t *values,
					  uint32_t state, bool many_columns)
{
	const struct pmc_thread_state *from = &pmc_self.page->state;
	const size_t few = offsetof(struct pmc_thread_state, offsets[PMC_FEW_COLUMNS]);
	uint64_t stamp;

	do {
		stamp = ONCE(from->stamp);
		if (unlikely(!stamp))
			return false;
		barrier();
		memcpy(to, from, few);
		if (many_columns)
			memcpy((char *)to + few, (const char *)from + few, sizeof(*to) - few);
		snapshot(values, state);
	} while (unlikely(from->stamp != stamp));
	return true;
}

/* NOLINTBEGIN(misc-no-recursion): these calls find the thread ready, and so go no deeper. */
static void measure_overhead(void)
{
	static struct pmc_region inner = { .name = "", .flags = PMC_CALL_EMPTY };
	static struct pmc_region regions[2][EMPTY_CALLS] = {
#define FIVE(flags)                                                                         \
	{                                                                                   \
		{ 0, "1", flags }, { 0, "2", flags }, { 0, "3", flags }, { 0, "4", flags }, \
		{                                                                           \
			0, "5", flags                                                       \
		}                                                                           \
	}
		FIVE(PMC_CALL_EMPTY),
		FIVE(PMC_CALL_EMPTY | PMC_CALL_OUTER),
	};
	struct pmc_mark mark, outer_mark;

	pmc_region_begin(&inner, &mark);
	pmc_region_end(&inner, &mark);
	for (int i = 0; i < EMPTY_CALLS; i++) {
		pmc_region_begin(&regions[0][i], &mark);
		pmc_region_end(&regions[0][i], &mark);
	}
	for (int i = 0; i < EMPTY_CALLS; i++) {
		pmc_region_begin(&regions[1][i], &outer_mark);
		pmc_region_begin(&inner, &mark);
		pmc_region_end(&inner, &mark);
		pmc_region_end(&regions[1][i], &outer_mark);
	}
}

/* There the module gives each empty call the region after that of its ticket. */
static void measure_overhead_of_ioctls(void)
{
	struct pmc_region empty = { .name = "", .flags = PMC_CALL_EMPTY };
	struct pmc_region outer = { .name = "", .flags = PMC_CALL_EMPTY | PMC_CALL_OUTER };
	struct pmc_mark mark, outer_mark;

	for (int i = 0; i < EMPTY_CALLS; i++) {
		pmc_region_begin(&empty, &mark);
		pmc_region_end(&empty, &mark);
	}
	/* With its ticket and no flag, an inner call takes the very path of a program's own. */
	empty.flags = 0;
	for (int i = 0; i < EMPTY_CALLS; i++) {
		pmc_region_begin(&outer, &outer_mark);
		pmc_region_begin(&empty, &mark);
		pmc_region_end(&empty, &mark);
		pmc_region_end(&outer, &outer_mark);
	}
}

static void begin_by_ioctl(struct pmc_region *region, union pmc_open_call *own)
{
	if (pmc_ioctls_are_new())
		measure_overhead_of_ioctls();
	own->call.name = (uintptr_t)region->name;
	own->call.ticket = __atomic_load_n(&region->ticket, __ATOMIC_RELAXED);
	own->call.flags = ONCE(region->flags) & (PMC_CALL_EMPTY | PMC_CALL_OUTER);
	own->call.padding = 0;
	own->stamp = PMC_MARK_BY_IOCTL;
	if (pmc_handle_request(PMC_IOCTL_BEGIN, &own->call))
		own->stamp = PMC_MARK_INERT;
}

/* Replaces a dead area or none, if a session wants our calls, and leaves. True if there is a new one. */
static bool renew_area(void)
{
	uint64_t session = pmc_inviting_session();
	uint32_t state = 0;

	pmc_area_unmap();
	if (session && pmc_self.refused_rdpmc != session && !pmc_area_map()) {
		state = PMC_STATE_READY | pmc_self.page->positions;
		if (pmc_self.page->nr_columns > PMC_FEW_COLUMNS)
			state |= PMC_STATE_MANY_COLUMNS;
		if (pmc_self.page->details.flags & PMC_DETAIL_TIME)
			state |= PMC_STATE_TIME;
		if (pmc_self.page->details.flags & PMC_DETAIL_TREE)
			state |= PMC_STATE_PATHS;
		pmc_details_start();
	}
	leave(state);
	if (state)
		measure_overhead();
	return state;
}

/* The thread has no area, or a dead one, or is in a signal handler that has interrupted us. */
static SLOW void begin_otherwise(struct pmc_region *region, union pmc_open_call *own,
				 uint32_t state)
{
	uint64_t session = pmc_inviting_session();
	bool interrupting = pmc_state_is_busy(state);

	own->stamp = PMC_MARK_INERT;
	if (interrupting || !(state || session)) {
		leave(state);
	} else if (renew_area()) {
		pmc_region_begin(region, (struct pmc_mark *)own);
		return;
	}
	if (session && (interrupting || pmc_self.refused_rdpmc == session))
		begin_by_ioctl(region, own);
}

static inline ALWAYS_INLINE void finish_begin(struct pmc_region *region, union pmc_open_call *own,
					      uint32_t state, bool many_columns)
{
	if (likely(read_all(&own->state, own->values, state, many_columns)))
		leave(state);
	else
		begin_otherwise(region, own, state);
}

/* Functions of their own, so that what came before adds nothing after the snapshot. */
static NOINLINE void begin_with_few(struct pmc_region *region, union pmc_open_call *own,
				    uint32_t state)
{
	finish_begin(region, own, state, false);
}

static NOINLINE void begin_with_many(struct pmc_region *region, union pmc_open_call *own,
				     uint32_t state)
{
	finish_begin(region, own, state, true);
}

static NOINLINE void begin_in_full(struct pmc_region *region, union pmc_open_call *own,
				   uint32_t state)
{
	if (state & PMC_STATE_PATHS)
		pmc_details_open(region, own);
	if (state & PMC_STATE_TIME)
		own->began_ticks = pmc_ticks();
	if (state & PMC_STATE_MANY_COLUMNS)
		begin_with_many(region, own, state);
	else
		begin_with_few(region, own, state);
}

static inline ALWAYS_INLINE bool open_quickly(struct pmc_region *region, union pmc_open_call *own)
{
	struct pmc_thread_page *page = pmc_self.page;
	uint32_t offset = pmc_latest_row_of(page, region);

	return likely(offset && !pmc_kernel_has_news(page)) &&
	       pmc_store_open_again(&pmc_self.store, pmc_origin_of(pmc_row_at(page, offset), own),
				    false);
}

static NOINLINE void begin_with_most(struct pmc_region *region, union pmc_open_call *own,
				     uint32_t state)
{
	if (state & PMC_STATE_TIME || (state & PMC_STATE_PATHS && !open_quickly(region, own)))
		begin_in_full(region, own, state);
	else
		begin_with_many(region, own, state);
}

static NOINLINE void begin_with_more(struct pmc_region *region, union pmc_open_call *own,
				     uint32_t state)
{
	if (state & (PMC_STATE_TIME | PMC_STATE_MANY_COLUMNS))
		begin_with_most(region, own, state);
	else if (likely(open_quickly(region, own)))
		begin_with_few(region, own, state);
	else
		begin_in_full(region, own, state);
}

/* Never inlined, so that the empty calls cost what a program's calls do. */
NOINLINE void pmc_region_begin(struct pmc_region *region, struct pmc_mark *mark)
{
	union pmc_open_call *own = (union pmc_open_call *)mark;
	uint32_t state;

	if (unlikely(!enter(&state)))
		begin_otherwise(region, own, state);
	else if (unlikely(state & (PMC_STATE_MANY_COLUMNS | PMC_STATE_TIME | PMC_STATE_PATHS)))
		begin_with_more(region, own, state);
	else
		finish_begin(region, own, state, false);
}

static void end_by_ioctl(struct pmc_region *region, union pmc_open_call *own, uint64_t units)
{
	if (units) {
		own->call.flags |= PMC_CALL_UNITS;
		own->call.mark[PMC_MARK_WORDS - 1] = units;
	}
	pmc_handle_request(PMC_IOCTL_END, &own->call);
	own->stamp = PMC_MARK_INERT;
	/* Threads share the region, so its line is written only when there is news. */
	if (__atomic_load_n(&region->ticket, __ATOMIC_RELAXED) != own->call.ticket)
		__atomic_store_n(&region->ticket, own->call.ticket, __ATOMIC_RELAXED);
}

static SLOW void end_otherwise(struct pmc_region *region, union pmc_open_call *own, uint32_t state,
			       uint64_t units)
{
	struct pmc_ended_call ending = { region, own, .units = units };
	struct pmc_thread_page *page = pmc_self.page;
	struct pmc_thread_state now;

	if (own->stamp == PMC_MARK_BY_IOCTL) {
		leave(state);
		end_by_ioctl(region, own, units);
		return;
	}
	/* It began in an earlier pass, and the one that runs now must hear that it is dropped. */
	if (own->stamp != PMC_MARK_INERT && !pmc_state_is_busy(state) &&
	    !(state && ONCE(page->state.stamp))) {
		if (renew_area())
			pmc_region_end(region, (struct pmc_mark *)own);
		own->stamp = PMC_MARK_INERT;
		return;
	}
	while (own->stamp != PMC_MARK_INERT && pmc_state_is_ready(state) &&
	       read_all(&now, pmc_self.values, state, state & PMC_STATE_MANY_COLUMNS)) {
		ending.place.both = ONCE(page->place.both);
		if (ONCE(page->state.stamp) != now.stamp)
			continue;
		pmc_record_slowly(&ending, &now);
		pmc_count_as_ended(page, own);
	}
	own->stamp = PMC_MARK_INERT;
	leave(state);
}

/* A count outside the range is found before the call has changed anything that holds. */
static inline ALWAYS_INLINE bool record(struct pmc_thread_row *row, const union pmc_open_call *own,
					size_t old)
{
	size_t next = row->positions[0];

#pragma GCC unroll 16
	for (int i = 0; i < PMC_THREAD_POSITIONS; i++) {
		struct pmc_thread_tally *tally = &row->counts[i];
		uint64_t count = pmc_self.values[next - 1] - own->values[next - 1];

		tally->sums[!old] = tally->sums[old] + count;
		/* One test finds a new least, a new greatest, and a counter that wrapped. */
		if (unlikely(count - tally->min >= tally->span))
			return false;
		next = row->positions[i + 1];
		if (!next)
			break;
	}
	return true;
}

static inline ALWAYS_INLINE void end(struct pmc_region *region, union pmc_open_call *own,
				     bool has_units, uint64_t units)
{
	struct pmc_thread_page *page;
	struct pmc_thread_row *row;
	uint32_t state, offset;
	uint64_t place;

	if (unlikely(!enter(&state))) {
		end_otherwise(region, own, state, units);
		return;
	}
	snapshot(pmc_self.values, state);
	page = pmc_self.page;
	place = ONCE(page->place.both);
	if (unlikely(ONCE(page->state.stamp) != own->stamp)) {
		end_otherwise(region, own, state, units);
		return;
	}
	offset = has_units ? 0 : pmc_latest_row_of(page, region);
	row = pmc_row_at(page, offset);
	if (likely(offset) && unlikely(row->plain_place != place)) {
		if (likely(row->place.both == place))
			pmc_self.end(row, own);
		else
			pmc_end_unbroken(region, own, place, units);
		return;
	}
	if (unlikely(!offset ||
		     page->state.ended[PMC_REGION_KERNEL] != own->state.ended[PMC_REGION_KERNEL] ||
		     !(row->calls % 2 ? record(row, own, 1) : record(row, own, 0)))) {
		pmc_end_unbroken(region, own, place, units);
		return;
	}
	barrier();
	row->calls++;
	pmc_count_as_ended(page, own);
	leave(state);
}

NOINLINE void pmc_region_end(struct pmc_region *region, struct pmc_mark *mark)
{
	end(region, (union pmc_open_call *)mark, false, 0);
}

NOINLINE void pmc_region_end_units(struct pmc_region *region, struct pmc_mark *mark, uint64_t units)
{
	end(region, (union pmc_open_call *)mark, true, pmc_units(units));
}

/* NOLINTEND(misc-no-recursion) */
