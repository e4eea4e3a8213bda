// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A thread's rows: one for each region, CPU and program that it has had a call with. */
#include <string.h>

#include "lib/region/details.h"

#define NO_CPU UINT32_MAX

static struct pmc_thread_row *row_at(uint32_t offset)
{
	return pmc_row_at(pmc_self.page, offset);
}

/* Returns 0 once the numbers have run out. */
static uint32_t number_of(struct pmc_region *region)
{
	static uint64_t last;
	uint32_t flags = __atomic_load_n(&region->flags, __ATOMIC_RELAXED);
	uint64_t number;

	if (flags >> PMC_REGION_NUMBER_SHIFT)
		return flags >> PMC_REGION_NUMBER_SHIFT;
	number = __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
	if (number >= PMC_REGION_NUMBERS)
		return 0;
	/* Another thread may be first. */
	__atomic_compare_exchange_n(&region->flags, &flags,
				    flags | number << PMC_REGION_NUMBER_SHIFT, false,
				    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	return __atomic_load_n(&region->flags, __ATOMIC_RELAXED) >> PMC_REGION_NUMBER_SHIFT;
}

/* @earlier is another row of the region, or 0. */
static uint32_t add_row(const struct pmc_region *region, uint32_t earlier, uint32_t cpu,
			uint32_t program)
{
	struct pmc_thread_page *page = pmc_self.page;
	uint32_t key = earlier ? row_at(earlier)->key : page->nr_keys;
	uint32_t n = page->nr_rows, offset;
	struct pmc_thread_row *row;

	if (n >= PMC_THREAD_ROWS ||
	    (pmc_self.store.shape.flags && key >= pmc_self.store.shape.nr_keys))
		return 0;
	page->nr_keys += !earlier;
	offset = (PMC_THREAD_FIRST_ROW + n / PMC_THREAD_ROWS_PER_PAGE) * PMC_THREAD_PAGE_SIZE +
		 n % PMC_THREAD_ROWS_PER_PAGE * sizeof(*row);
	row = row_at(offset);
	row->place.cpu = cpu;
	row->program = program;
	row->key = key;
	row->first_count = page->programs[program].first_count;
	row->flags = region->flags & (PMC_CALL_EMPTY | PMC_CALL_OUTER);
	memcpy(row->positions, page->programs[program].positions, sizeof(row->positions));
	/* By hand, since the first use of strncpy() could run the dynamic linker in an enclosing region. */
	for (size_t i = 0; i < sizeof(row->name) - 1 && region->name[i]; i++)
		((volatile char *)row->name)[i] = region->name[i];
	__atomic_store_n(&page->nr_rows, n + 1, __ATOMIC_RELEASE);
	return offset;
}

/* Finds or adds the row, and makes it the region's latest. NULL if there is no room. */
static struct pmc_thread_row *row_for(struct pmc_region *region, uint32_t cpu, uint32_t program)
{
	uint32_t number = number_of(region), *latest = &pmc_latest_rows(pmc_self.page)[number];
	uint32_t *link = latest, offset;

	while (*link && (row_at(*link)->place.cpu != cpu || row_at(*link)->program != program))
		link = &row_at(*link)->next;
	offset = *link;
	if (offset)
		*link = row_at(offset)->next;
	else if (number)
		offset = add_row(region, *latest, cpu, program);
	if (!offset)
		return NULL;
	row_at(offset)->next = *latest;
	*latest = offset;
	return row_at(offset);
}

struct pmc_thread_row *pmc_first_row(struct pmc_region *region)
{
	uint32_t program = ONCE(pmc_self.page->state.stamp) & PMC_STAMP_OUTSIDE;

	if (program == PMC_STAMP_OUTSIDE)
		return row_for(region, NO_CPU, 0);
	return row_for(region, ONCE(pmc_self.page->place.cpu), program);
}

/* The row to record a call in, with ranges that are of this epoch. */
static __attribute__((noinline)) struct pmc_thread_row *
row_to_record(struct pmc_region *region, union pmc_thread_place place, uint32_t program)
{
	struct pmc_thread_row *row = row_for(region, place.cpu, program);

	if (!row) {
		pmc_self.page->calls_without_row++;
		return NULL;
	}
	for (int i = 0; row->place.epoch != place.epoch && i <= PMC_THREAD_POSITIONS; i++)
		row->counts[i].span = 0;
	row->place.epoch = place.epoch;
	row->plain_place = pmc_self.store.shape.flags ? 0 : place.both;
	return row;
}

static inline ALWAYS_INLINE void widen(struct pmc_thread_tally *tally, uint64_t count)
{
	uint64_t least = count, most = count;

	if (tally->span && tally->min < least)
		least = tally->min;
	if (tally->span && tally->min + tally->span - 1 > most)
		most = tally->min + tally->span - 1;
	tally->min = least;
	tally->span = most - least + 1;
}

/* Gives @count without the bits that its counter lacks. @old is the row's calls % 2. */
static inline ALWAYS_INLINE uint64_t record(struct pmc_thread_tally *tally, size_t old,
					    uint64_t count)
{
	if (unlikely(count - tally->min >= tally->span)) {
		/* Keeps what this needs out of registers. */
		asm volatile("" : : : "memory");
		count &= pmc_self.page->mask;
		widen(tally, count);
	}
	tally->sums[!old] = tally->sums[old] + count;
	return count;
}

static inline ALWAYS_INLINE uint64_t duration_of(const union pmc_open_call *own)
{
	return pmc_ticks_to_ns(&pmc_self.store.shape, own->began_ticks, pmc_ticks()) &
	       pmc_self.page->mask;
}

static inline ALWAYS_INLINE void record_counters(struct pmc_thread_row *row, size_t old,
						 const union pmc_open_call *own,
						 const struct pmc_entry *entry, uint32_t flags)
{
	size_t next = row->positions[0];

	/* Keeps the first range out of registers. */
	asm volatile("" : : : "memory");
#pragma GCC unroll 16
	for (size_t i = 0; i < PMC_THREAD_POSITIONS; i++) {
		uint64_t count = pmc_self.values[next - 1] - own->values[next - 1];

		pmc_entry_add(entry, flags, i, record(&row->counts[i], old, count));
		next = row->positions[i + 1];
		if (!next)
			break;
	}
}

/* With the details in @flags. */
static inline ALWAYS_INLINE void record_unbroken(struct pmc_thread_row *row,
						 const union pmc_open_call *own, uint64_t units,
						 uint32_t flags)
{
	struct pmc_entry entry =
		pmc_store_enter(&pmc_self.store, flags, row->key, row->program, row->first_count);

	if (flags & PMC_DETAIL_TIME) {
		size_t n = pmc_self.page->programs[row->program].end_count - row->first_count - 1;

		/* Only in a child that a signal handler has just forked, whose area is all zeros. */
		if (likely(n <= PMC_THREAD_POSITIONS))
			pmc_entry_add(&entry, flags, n,
				      record(&row->counts[n], row->calls % 2, duration_of(own)));
	}
	if (flags & PMC_DETAIL_CALLS)
		pmc_details_head_row(row, 1U << row->program, units);
	row->units += units;
	if (row->calls % 2)
		record_counters(row, 1, own, &entry, flags);
	else
		record_counters(row, 0, own, &entry, flags);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	row->calls++;
	if (flags & PMC_DETAIL_CALLS)
		pmc_store_commit_row(&pmc_self.store);
}

static inline ALWAYS_INLINE bool has_inner(const union pmc_open_call *own)
{
	return pmc_self.page->state.ended[PMC_REGION_KERNEL] != own->state.ended[PMC_REGION_KERNEL];
}

static inline ALWAYS_INLINE void add_inner(struct pmc_thread_row *row,
					   const union pmc_open_call *own)
{
#pragma GCC unroll 3
	for (int i = 0; i < PMC_CALL_KINDS; i++)
		row->inner[i] += pmc_self.page->state.ended[i] - own->state.ended[i];
}

/* Leaves the library. A signal handler that has come meanwhile has put the state back. */
static inline ALWAYS_INLINE void finish(union pmc_open_call *own)
{
	pmc_count_as_ended(pmc_self.page, own);
	asm volatile("subl %1, %0" : "+m"(pmc_self.state) : "i"(PMC_STATE_BUSY) : "memory", "cc");
}

static __attribute__((noinline)) void end_in_row(struct pmc_thread_row *row,
						 union pmc_open_call *own, uint64_t units)
{
	if (has_inner(own))
		add_inner(row, own);
	if (pmc_self.store.shape.flags)
		record_unbroken(row, own, units, pmc_details_of_call(row, own));
	else
		record_unbroken(row, own, units, 0);
	finish(own);
}

void pmc_end_unbroken(struct pmc_region *region, union pmc_open_call *own, uint64_t place,
		      uint64_t units)
{
	uint32_t offset = pmc_latest_row_of(pmc_self.page, region);
	struct pmc_thread_row *row = row_at(offset);

	if (unlikely(!offset || row->place.both != place)) {
		uint32_t program = own->stamp & PMC_STAMP_OUTSIDE;

		row = NULL;
		if (program != PMC_STAMP_OUTSIDE && pmc_self.page->programs[program].positions[0])
			row = row_to_record(region, (union pmc_thread_place){ .both = place },
					    program);
	}
	if (likely(row)) {
		end_in_row(row, own, units);
		return;
	}
	pmc_details_forget(own);
	finish(own);
}

static inline ALWAYS_INLINE bool is_usual(const struct pmc_thread_row *row,
					  const union pmc_open_call *own, uint32_t flags)
{
	const struct pmc_store *store = &pmc_self.store;

	if (flags & PMC_DETAIL_CALLS)
		return pmc_store_has_room(store);
	if (flags & PMC_DETAIL_TREE)
		return store->top->mark == (uintptr_t)own && store->top->on.key == row->key &&
		       !(flags & PMC_WITH_CHILDREN && pmc_kernel_has_news(pmc_self.page));
	return true;
}

/* The usual call of a thread that keeps only the details in @flags. */
static inline ALWAYS_INLINE void end_with(struct pmc_thread_row *row, union pmc_open_call *own,
					  uint32_t flags)
{
	if (unlikely(!is_usual(row, own, flags))) {
		end_in_row(row, own, 0);
		return;
	}
	if (flags & PMC_WITH_CHILDREN)
		add_inner(row, own);
	record_unbroken(row, own, 0, flags);
	finish(own);
}

#define DEFINE_END(name, flags)                                                            \
	static __attribute__((noinline)) void name##_and_inner(struct pmc_thread_row *row, \
							       union pmc_open_call *own)   \
	{                                                                                  \
		end_with(row, own, (flags) | PMC_WITH_CHILDREN);                           \
	}                                                                                  \
	static void name(struct pmc_thread_row *row, union pmc_open_call *own)             \
	{                                                                                  \
		if (unlikely(has_inner(own)))                                              \
			name##_and_inner(row, own);                                        \
		else                                                                       \
			end_with(row, own, flags);                                         \
	}

DEFINE_END(end_with_paths, PMC_DETAIL_TREE)
DEFINE_END(end_with_rows, PMC_DETAIL_CALLS)
DEFINE_END(end_with_bins, PMC_DETAIL_HISTOGRAM)

static void end_with_any(struct pmc_thread_row *row, union pmc_open_call *own)
{
	end_in_row(row, own, 0);
}

pmc_end_function *pmc_end_function_for(uint32_t details)
{
	switch (details) {
	case PMC_DETAIL_TREE:
		return end_with_paths;
	case PMC_DETAIL_CALLS:
		return end_with_rows;
	case PMC_DETAIL_HISTOGRAM:
		return end_with_bins;
	default:
		return end_with_any;
	}
}

/* The thread's own counts in the columns of @program, times @sign, are added to @counts. */
static void add_columns(uint64_t *counts, uint32_t program, const struct pmc_thread_state *state,
			const uint64_t *values, uint64_t sign)
{
	const struct pmc_thread_program *shape = &pmc_self.page->programs[program];
	const __u64 *offset = &state->offsets[shape->first_column];
	bool running = (state->stamp & PMC_STAMP_OUTSIDE) == program;

	for (int i = 0; i < PMC_CALL_KINDS; i++)
		*counts++ += sign * (*offset++ + (running ? state->ended[i] : 0));
	for (const uint8_t *position = shape->positions; *position; position++)
		*counts++ += sign * (*offset++ + (running ? values[*position - 1] : 0));
}

/*
 * Records what the call counted under @program, in @counts too, if it ran under that. Its time and
 * its units go to the program that it ended under.
 */
static struct pmc_thread_row *record_part(const struct pmc_ended_call *ending,
					  const struct pmc_thread_state *now, uint32_t program,
					  uint64_t *all_counts)
{
	const struct pmc_thread_program *shape = &pmc_self.page->programs[program];
	uint64_t columns[PMC_CALL_KINDS + PMC_THREAD_POSITIONS] = { 0 };
	uint32_t flags = pmc_self.store.shape.flags & PMC_DETAIL_HISTOGRAM;
	bool last = program == (now->stamp & PMC_STAMP_OUTSIDE);
	bool ran = last || program == (ending->call->stamp & PMC_STAMP_OUTSIDE);
	uint64_t *counts = all_counts + shape->first_count;
	struct pmc_thread_row *row;
	struct pmc_entry entry;
	size_t n, old;

	add_columns(columns, program, now, pmc_self.values, 1);
	add_columns(columns, program, &ending->call->state, ending->call->values, -1);
	for (n = 0; shape->positions[n]; n++) {
		counts[n] = columns[PMC_CALL_KINDS + n] & pmc_self.page->mask;
		ran |= counts[n] != 0;
	}
	row = ran ? row_to_record(ending->region, ending->place, program) : NULL;
	if (!row)
		return NULL;
	old = row->calls % 2;
	row->counts[n].sums[!old] = row->counts[n].sums[old];
	if (last && pmc_self.store.shape.flags & PMC_DETAIL_TIME)
		counts[n++] = duration_of(ending->call);
	for (int i = 0; i < PMC_CALL_KINDS; i++)
		row->inner[i] += columns[i];
	row->units += last ? ending->units : 0;
	entry = pmc_store_enter(&pmc_self.store, flags, row->key, program, shape->first_count);
	for (size_t i = 0; i < n; i++)
		pmc_entry_add(&entry, flags, i, record(&row->counts[i], old, counts[i]));
	__atomic_store_n(&row->calls, row->calls + 1, __ATOMIC_RELEASE);
	return row;
}

/* Returns whether there was room. */
static bool record_parts(const struct pmc_ended_call *ending, const struct pmc_thread_state *now)
{
	uint32_t last = now->stamp & PMC_STAMP_OUTSIDE, programs = 1U << last;
	uint64_t counts[PMC_THREAD_COLUMNS] = { 0 };
	struct pmc_thread_row *row;

	for (uint32_t program = 0; program < pmc_self.page->nr_programs; program++)
		if (program != last && record_part(ending, now, program, counts))
			programs |= 1U << program;
	/* Last, so that its row is the latest. */
	row = record_part(ending, now, last, counts);
	if (row && pmc_self.store.shape.flags)
		pmc_details_record_parts(row, ending, programs, counts);
	return row;
}

void pmc_record_slowly(const struct pmc_ended_call *ending, const struct pmc_thread_state *now)
{
	bool began_outside = (ending->call->stamp & PMC_STAMP_OUTSIDE) == PMC_STAMP_OUTSIDE;
	bool ends_outside = (now->stamp & PMC_STAMP_OUTSIDE) == PMC_STAMP_OUTSIDE;

	if (!began_outside && !ends_outside && ending->call->stamp >= pmc_self.page->oldest) {
		if (record_parts(ending, now))
			return;
	} else if (!began_outside || !ends_outside) {
		struct pmc_thread_row *row = row_for(ending->region, NO_CPU, 0);

		if (row)
			row->dropped++;
		else
			pmc_self.page->calls_without_row++;
	}
	pmc_details_forget(ending->call);
}
