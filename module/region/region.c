// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The two ends of a region, less their snapshots, which are in the public header. Begin runs before
 * the first snapshot and end after the second, so a call does not count its own bookkeeping.
 *
 * Interrupts are off here. An NMI can still come, so its calls change nothing but the count of
 * begun calls, which they put back, and those of dropped ones.
 */
#include <linux/export.h>
#include <linux/hardirq.h>
#include <linux/jiffies.h>
#include <pmcctl/thread.h>

#include "region/pool.h"
#include "region/region.h"
#include "task/task.h"

struct pmc_keys pmc_keys_v2;
EXPORT_SYMBOL_GPL(pmc_keys_v2);

struct static_key_false pmc_regions_on = STATIC_KEY_FALSE_INIT;
EXPORT_SYMBOL_GPL(pmc_regions_on);

DEFINE_STATIC_KEY_FALSE(pmc_by_list);
DEFINE_STATIC_KEY_FALSE(pmc_begins_in_full);

struct pmc_pass_state __rcu *pmc_region_pass;

static noinline void begin_in_full(struct pmc_start *start)
{
	u64 reads = __this_cpu_read(pmc_cpu.region_reads);

	start->ended[PMC_REGION_PROBE] = __this_cpu_read(pmc_cpu.ended[PMC_REGION_PROBE]);
	if (static_branch_unlikely(&pmc_by_list) && reads)
		pmc_pmu_snapshot(start->values, reads);
}

void pmc_region_begin_v2(struct pmc_mark *mark)
{
	struct pmc_start *start = (struct pmc_start *)mark;

	start->token = __this_cpu_read(pmc_cpu.token);
	start->began = jiffies;
	__this_cpu_inc(pmc_cpu.begun);
	if (static_branch_unlikely(&pmc_begins_in_full))
		begin_in_full(start);
}
EXPORT_SYMBOL_GPL(pmc_region_begin_v2);

static void record(struct pmc_tally *tally, u64 count)
{
	tally->sum += count;
	pmc_tally_widen(tally, count, count);
}

struct ended_call {
	const struct pmc_start *start;
	const struct pmc_stretch *stretch; /* NULL if it was not switched out */
	const u64 *now; /* by position or, if it was read by list, by slot */
	bool by_list;
};

/* Only where calls of a kind can end inside a region does its mark say how many had before. */
static bool knows_inner(const struct pmc_pass_state *pass, u32 slot, enum pmc_region_kind kind)
{
	if (kind == PMC_REGION_USER)
		return pass->pool->slots[slot].for_programs;
	return kind == PMC_REGION_KERNEL || pass->nr_probes;
}

/* What @call counted in one @column of @program, given the CPUs' values at its two ends. */
static u64 counted(const struct pmc_cpu *cpu, const struct ended_call *call, u32 program,
		   u32 column, u64 at_begin, u64 at_end)
{
	const struct pmc_stretch *stretch = call->stretch;
	u64 count = stretch ? cpu->parked->offsets[column] - stretch->offsets[column] : 0;

	if (program == cpu->program)
		count += at_end;
	if (program == (stretch ? stretch->program : cpu->program))
		count -= at_begin;
	return count & cpu->mask;
}

/* Records a call in a part for each program that it ran under. */
static void record_parts(const struct pmc_cpu *cpu, u32 slot, const struct ended_call *call)
{
	const struct pmc_layout *layout = &cpu->pass->layout;

	for (u32 program = 0; program < layout->nr_programs; program++) {
		struct pmc_part *part = pmc_part_at(layout, cpu->share->blocks, slot, program);
		const struct pmc_part_layout *shape = &layout->parts[program];
		u64 counts[PMC_MAX_COUNTERS] PMC_UNINITIALIZED;
		bool ran = program == cpu->program ||
			   (call->stretch && program == call->stretch->program);

		for (u32 i = 0; i < shape->nr_counters; i++) {
			u32 position = shape->positions[i] - 1;

			counts[i] = counted(cpu, call, program,
					    shape->first_column + PMC_CALL_KINDS + i,
					    call->start->values[position],
					    call->now[call->by_list ? i : position]);
			ran |= counts[i] != 0;
		}
		if (!ran)
			continue;
		part->calls++;
		for (u32 i = 0; i < PMC_CALL_KINDS; i++)
			if (knows_inner(cpu->pass, slot, i))
				part->inner[i] +=
					counted(cpu, call, program, shape->first_column + i,
						call->start->ended[i], cpu->ended[i]);
		for (u32 i = 0; i < shape->nr_counters; i++)
			record(&part->counts[i], counts[i]);
	}
}

/* A longer call could have wrapped a counter, and two readings cannot show that. */
static __always_inline bool is_too_long(const struct pmc_cpu *cpu, const struct pmc_start *start)
{
	return jiffies - start->began > cpu->longest_call;
}

/* With no @call, it is dropped. */
static void record_or_drop(struct pmc_pool *pool, struct pmc_region *region,
			   const struct ended_call *call)
{
	u64 ticket = READ_ONCE(region->ticket);
	u32 slot;

	if (!pmc_pool_issued(pool, ticket)) {
		/* Only a kernel region carries its name; the others come with their tickets. */
		if (!region->name)
			return;
		ticket = pmc_pool_claim(pool, PMC_REGION_KERNEL, region->source, region->name);
		WRITE_ONCE(region->ticket, ticket);
	}
	slot = ticket - pool->first_ticket;
	if (slot == pool->nr_slots)
		atomic64_inc(&pool->calls_without_slot);
	else if (call)
		record_parts(this_cpu_ptr(&pmc_cpu), slot, call);
	else
		atomic64_inc(&pool->slots[slot].dropped);
}

static __always_inline void count_as_ended(struct pmc_cpu *cpu, struct pmc_start *start)
{
	start->token = 0;
	cpu->token++;
	if (unlikely(cpu->page))
		cpu->page->state.ended[PMC_REGION_KERNEL]++;
}

/* With no @by_list, the call site's snapshot is used, unless a switch may have come after it. */
static noinline void end_slowly(struct pmc_region *region, struct pmc_start *start,
				const u64 *by_list)
{
	struct pmc_pass_state *pass = rcu_dereference_sched(pmc_region_pass);
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	bool unbroken =
		cpu->region_reads && cpu->first_token <= start->token && start->token <= cpu->token;
	bool elsewhere = !cpu->region_reads && (!start->token || start->token == PMC_TOKEN_OUTSIDE);
	u64 now[PMC_MAX_COUNTERS] PMC_UNINITIALIZED;
	struct pmc_stretch **link;
	struct ended_call call;

	if (!by_list && !unbroken && cpu->region_reads) {
		pmc_pmu_snapshot(now, cpu->region_reads);
		by_list = now;
	}
	link = in_nmi() ? NULL : pmc_task_find_stretch(cpu, start->token);
	call = (struct ended_call){ start, link ? *link : NULL, by_list ?: start->at_end, by_list };
	if (pass && !elsewhere) {
		bool good = (unbroken || link) && !in_nmi() && !is_too_long(cpu, start);

		record_or_drop(pass->pool, region, good ? &call : NULL);
	}
	if (cpu->region_reads && !in_nmi()) {
		cpu->begun += !unbroken;
		count_as_ended(cpu, start);
	} else {
		__this_cpu_sub(pmc_cpu.begun, unbroken);
		start->token = 0;
	}
	if (link)
		pmc_task_call_ended(cpu, link);
}

static noinline void end_by_list(struct pmc_region *region, struct pmc_start *start)
{
	u64 reads = __this_cpu_read(pmc_cpu.region_reads);
	u64 now[PMC_MAX_COUNTERS] PMC_UNINITIALIZED;

	if (reads)
		pmc_pmu_snapshot(now, reads);
	end_slowly(region, start, now);
}

/* For the counters from @first on, of which the first has had its unmasked count added. */
static noinline void record_rest(struct pmc_part *part, const struct pmc_start *start, u32 first)
{
	const struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	const u8 *positions = cpu->pass->layout.parts[cpu->program].positions;

	for (u32 i = first; positions[i]; i++) {
		u64 count = start->at_end[positions[i] - 1] - start->values[positions[i] - 1];

		if (i == first)
			part->counts[i].sum -= count;
		record(&part->counts[i], count & cpu->mask);
	}
}

static __always_inline void record_unbroken(struct pmc_cpu *cpu, struct pmc_part *part,
					    struct pmc_start *start)
{
	const u64 *at_begin = start->values, *at_end = start->at_end;
	s64 position = cpu->steps[0];

	count_as_ended(cpu, start);
	part->calls++;
#pragma GCC unroll 16
	for (u32 i = 0; i < ARRAY_SIZE(start->at_end); i++) {
		struct pmc_tally *tally = &part->counts[i];
		u64 count = at_end[position] - at_begin[position];

		tally->sum += count;
		/* One test finds a new least, a new greatest, and a counter that wrapped. */
		if (unlikely(count - tally->min >= tally->span)) {
			record_rest(part, start, i);
			return;
		}
		position += cpu->steps[i + 1];
		if (position < 0)
			return;
	}
}

/* Most such calls have only had inner ones. */
static noinline void end_unusually(struct pmc_region *region, struct pmc_start *start)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	u64 slot = READ_ONCE(region->ticket) - cpu->first_ticket;
	struct pmc_part *part;

	if (start->token - cpu->first_token > cpu->token - cpu->first_token ||
	    slot >= cpu->nr_slots || in_nmi() || is_too_long(cpu, start)) {
		end_slowly(region, start, NULL);
		return;
	}
	part = cpu->parts + slot * cpu->block_size;
	for (u32 i = 0; i < PMC_CALL_KINDS; i++)
		if (knows_inner(cpu->pass, slot, i))
			part->inner[i] += (cpu->ended[i] - start->ended[i]) & cpu->mask;
	record_unbroken(cpu, part, start);
}

void pmc_region_end_v2(struct pmc_region *region, struct pmc_mark *mark)
{
	struct pmc_start *start = (struct pmc_start *)mark;
	struct pmc_cpu *cpu;
	u64 slot;

	if (static_branch_unlikely(&pmc_by_list)) {
		end_by_list(region, start);
		return;
	}
	cpu = __this_cpu_read(pmc_cpu.self);
	slot = READ_ONCE(region->ticket) - cpu->first_ticket;
	if (unlikely(start->token != cpu->token || slot >= cpu->nr_slots || in_nmi() ||
		     is_too_long(cpu, start)))
		end_unusually(region, start);
	else
		record_unbroken(cpu, cpu->parts + slot * cpu->block_size, start);
}
EXPORT_SYMBOL_GPL(pmc_region_end_v2);

void pmc_region_begin_v1(struct pmc_mark *mark)
{
	pmc_begin_call(mark);
}
EXPORT_SYMBOL_GPL(pmc_region_begin_v1);

void pmc_region_end_v1(struct pmc_region *region, struct pmc_mark *mark)
{
	pmc_end_call(region, mark);
}
EXPORT_SYMBOL_GPL(pmc_region_end_v1);
