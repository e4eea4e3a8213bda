// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A thread's rows: one for each region, CPU and program that it has had a call with. */
#include <string.h>

#include "lib/region/region.h"

#define NO_CPU UINT32_MAX

static struct pmc_thread_row *row_at(uint32_t offset)
{
	return (struct pmc_thread_row *)((char *)pmc_self.page + offset);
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

static uint32_t add_row(const struct pmc_region *region, uint32_t cpu, uint32_t program)
{
	struct pmc_thread_page *page = pmc_self.page;
	uint32_t n = page->nr_rows, offset;
	struct pmc_thread_row *row;

	if (n >= PMC_THREAD_ROWS)
		return 0;
	offset = (PMC_THREAD_FIRST_ROW + n / PMC_THREAD_ROWS_PER_PAGE) * PMC_THREAD_PAGE_SIZE +
		 n % PMC_THREAD_ROWS_PER_PAGE * sizeof(*row);
	row = row_at(offset);
	row->place.cpu = cpu;
	row->program = program;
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
		offset = add_row(region, cpu, program);
	if (!offset) {
		pmc_self.page->calls_without_row++;
		return NULL;
	}
	row_at(offset)->next = *latest;
	*latest = offset;
	return row_at(offset);
}

static void widen(struct pmc_thread_tally *tally, uint64_t count)
{
	uint64_t least = count, most = count;

	if (tally->span && tally->min < least)
		least = tally->min;
	if (tally->span && tally->min + tally->span - 1 > most)
		most = tally->min + tally->span - 1;
	tally->min = least;
	tally->span = most - least + 1;
}

/* @counts has the kinds of inner calls, then the counters. */
static void record(struct pmc_region *region, union pmc_thread_place place, uint32_t program,
		   const uint64_t *counts)
{
	struct pmc_thread_row *row = row_for(region, place.cpu, program);

	if (!row)
		return;
	for (int i = 0; i < PMC_CALL_KINDS; i++)
		row->inner[i] += *counts++;
	for (int i = 0; row->positions[i]; i++) {
		struct pmc_thread_tally *tally = &row->counts[i];

		if (row->place.epoch != place.epoch)
			tally->span = 0;
		tally->sums[!(row->calls % 2)] = tally->sums[row->calls % 2] + counts[i];
		widen(tally, counts[i]);
	}
	row->place.epoch = place.epoch;
	__atomic_store_n(&row->calls, row->calls + 1, __ATOMIC_RELEASE);
}

void pmc_record_unbroken(struct pmc_region *region, const union pmc_open_call *call,
			 union pmc_thread_place place)
{
	const struct pmc_thread_page *page = pmc_self.page;
	uint64_t counts[PMC_CALL_KINDS + PMC_THREAD_POSITIONS] = { 0 }, *next = counts;
	uint32_t program = call->stamp & PMC_STAMP_OUTSIDE;

	if (program == PMC_STAMP_OUTSIDE || !page->programs[program].positions[0])
		return;
	for (int i = 0; i < PMC_CALL_KINDS; i++)
		*next++ = page->state.ended[i] - call->state.ended[i];
	for (const uint8_t *position = page->programs[program].positions; *position; position++)
		*next++ =
			(pmc_self.values[*position - 1] - call->values[*position - 1]) & page->mask;
	record(region, place, program, counts);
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

void pmc_record_slowly(struct pmc_region *region, const union pmc_open_call *call,
		       const struct pmc_thread_state *now, union pmc_thread_place place)
{
	uint32_t first = call->stamp & PMC_STAMP_OUTSIDE, last = now->stamp & PMC_STAMP_OUTSIDE;
	const struct pmc_thread_page *page = pmc_self.page;

	if (first == PMC_STAMP_OUTSIDE && last == PMC_STAMP_OUTSIDE)
		return;
	if (first == PMC_STAMP_OUTSIDE || last == PMC_STAMP_OUTSIDE || call->stamp < page->oldest) {
		struct pmc_thread_row *row = row_for(region, NO_CPU, 0);

		if (row)
			row->dropped++;
		return;
	}
	/* The program that it ended under comes last, so that its row is the latest. */
	for (uint32_t n = 1; n <= page->nr_programs; n++) {
		uint64_t counts[PMC_CALL_KINDS + PMC_THREAD_POSITIONS] = { 0 };
		uint32_t program = (last + n) % page->nr_programs;
		bool ran = program == first || program == last;

		add_columns(counts, program, now, pmc_self.values, 1);
		add_columns(counts, program, &call->state, call->values, -1);
		for (size_t i = PMC_CALL_KINDS; i < sizeof(counts) / sizeof(*counts); i++) {
			counts[i] &= page->mask;
			ran |= counts[i] != 0;
		}
		if (ran)
			record(region, place, program, counts);
	}
}
