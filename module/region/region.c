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

#include "pass/pool.h"
#include "region/details.h"
#include "region/usual.h"
#include "task/task.h"

struct pmc_keys pmc_keys_v2;
EXPORT_SYMBOL_GPL(pmc_keys_v2);

struct static_key_false pmc_regions_on = STATIC_KEY_FALSE_INIT;
EXPORT_SYMBOL_GPL(pmc_regions_on);

DEFINE_STATIC_KEY_FALSE(pmc_by_list);
DEFINE_STATIC_KEY_FALSE(pmc_begins_in_full);
DEFINE_STATIC_KEY_FALSE(pmc_ends_in_full);
DEFINE_STATIC_KEY_FALSE(pmc_with_time);
DEFINE_STATIC_KEY_FALSE(pmc_with_paths);
DEFINE_STATIC_KEY_FALSE(pmc_only_paths);
DEFINE_STATIC_KEY_FALSE(pmc_only_rows);
DEFINE_STATIC_KEY_FALSE(pmc_only_bins);
DEFINE_STATIC_KEY_FALSE(pmc_with_parts);
DEFINE_STATIC_KEY_FALSE(pmc_only_parts);

struct pmc_pass_state __rcu *pmc_region_pass;
struct pmc_region pmc_region_in_mark;

static noinline void begin_by_list(struct pmc_start *start)
{
	u64 reads = __this_cpu_read(pmc_cpu.region_reads);

	if (reads)
		pmc_pmu_snapshot(start->values, reads);
}

static __always_inline void finish_begin(struct pmc_start *start)
{
	start->ended[PMC_REGION_PROBE] = __this_cpu_read(pmc_cpu.ended[PMC_REGION_PROBE]);
	if (static_branch_unlikely(&pmc_with_time))
		start->began_ticks = pmc_ticks();
	if (static_branch_unlikely(&pmc_by_list))
		begin_by_list(start);
}

static noinline void begin_on_path_slowly(struct pmc_region *region, struct pmc_start *start)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);

	if (cpu->store && !in_nmi())
		pmc_details_open(cpu, region, start);
	finish_begin(start);
}

/* No latest call has the context of an NMI. */
static __always_inline void begin_on_path(struct pmc_region *region, struct pmc_start *start)
{
	struct pmc_cpu *cpu = __this_cpu_read(pmc_cpu.self);
	struct pmc_origin origin = { READ_ONCE(region->ticket) - cpu->first_ticket,
				     (uintptr_t)start, current_stack_pointer,
				     pmc_kernel_context() };

	if (likely(origin.key < cpu->nr_slots && pmc_store_open_again(cpu->store, origin, true)))
		finish_begin(start);
	else
		begin_on_path_slowly(region, start);
}

static noinline void begin_in_full(struct pmc_region *region, struct pmc_start *start)
{
	if (static_branch_unlikely(&pmc_with_paths))
		begin_on_path(region, start);
	else
		finish_begin(start);
}

void pmc_region_begin_v2(struct pmc_region *region, struct pmc_mark *mark)
{
	struct pmc_start *start = (struct pmc_start *)mark;

	pmc_count_as_begun(start);
	if (static_branch_unlikely(&pmc_begins_in_full))
		begin_in_full(region, start);
}
EXPORT_SYMBOL_GPL(pmc_region_begin_v2);

static void record(struct pmc_tally *tally, u64 count)
{
	tally->sum += count;
	pmc_tally_widen(tally, count, count);
}

static __always_inline u64 owner_of_call(const struct pmc_cpu *cpu)
{
	return pmc_kernel_context() ? PMC_OWNER_INTERRUPTS : cpu->owner;
}

static void *block_of_call(struct pmc_cpu *cpu, u32 slot)
{
	return pmc_split_block(cpu->pass, &cpu->share->split, owner_of_call(cpu), slot,
			       cpu->share->result.cpu);
}

/* Finds the part of that block for this CPU's program, if no search is needed. */
static __always_inline bool guess_part(const struct pmc_cpu *cpu, u64 slot, struct pmc_part **part)
{
	u64 owner = static_branch_unlikely(&pmc_with_parts) ? owner_of_call(cpu) : PMC_OWNER_OTHER;

	if (owner != PMC_OWNER_OTHER) {
		u64 key = owner << 32 | slot;
		struct pmc_calls_row *row = pmc_rows_guess(&cpu->calls, key);

		*part = (void *)row + cpu->part_offset;
		return row->head.key[0] == key;
	}
	*part = cpu->parts + slot * cpu->block_size;
	return true;
}

struct ended_call {
	const struct pmc_start *start;
	const struct pmc_stretch *stretch; /* NULL if it was not switched out */
	const u64 *now; /* by position or, if it was read by list, by slot */
	bool by_list;
	u64 units;
};

static __always_inline u64 duration_of(const struct pmc_cpu *cpu, const struct pmc_start *start)
{
	return pmc_ticks_to_ns(&cpu->store->shape, start->began_ticks, pmc_ticks()) & cpu->mask;
}

/* Only where calls of a kind can end inside a region does its mark say how many had before. */
static bool knows_inner(const struct pmc_pass_state *pass, u32 slot, enum pmc_region_kind kind)
{
	if (kind == PMC_REGION_USER)
		return pass->pool->slots[slot].for_programs;
	return kind == PMC_REGION_KERNEL || pass->probes_functions;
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

/* Records what @call counted under @program, in @counts too. Returns whether it ran under that. */
static bool record_part(struct pmc_cpu *cpu, u32 slot, void *block, const struct ended_call *call,
			u32 program, u64 *counts)
{
	const struct pmc_layout *layout = &cpu->pass->layout;
	struct pmc_part *part = pmc_part_at(layout, block, 0, program);
	const struct pmc_part_layout *shape = &layout->parts[program];
	bool last = program == cpu->program;
	bool ran = last || (call->stretch && program == call->stretch->program);
	u32 flags = cpu->details & PMC_DETAIL_HISTOGRAM;
	struct pmc_entry entry;

	/* Its time and its units go to the program that it ended under. */
	if (shape->nr_counts > shape->nr_counters)
		counts[shape->nr_counters] = last ? duration_of(cpu, call->start) : 0;
	for (u32 i = 0; i < shape->nr_counters; i++) {
		u32 position = shape->positions[i] - 1;

		counts[i] = counted(cpu, call, program, shape->first_column + PMC_CALL_KINDS + i,
				    call->start->values[position],
				    call->now[call->by_list ? i : position]);
		ran |= counts[i] != 0;
	}
	if (!ran)
		return false;
	part->calls++;
	part->passed += !last;
	part->units += last ? call->units : 0;
	for (u32 i = 0; i < PMC_CALL_KINDS; i++)
		if (knows_inner(cpu->pass, slot, i))
			part->inner[i] += counted(cpu, call, program, shape->first_column + i,
						  call->start->ended[i], cpu->ended[i]);
	entry = pmc_store_enter(cpu->store, flags, slot, program, shape->first_count);
	for (u32 i = 0; i < (last ? shape->nr_counts : shape->nr_counters); i++) {
		record(&part->counts[i], counts[i]);
		pmc_entry_add(&entry, flags, i, counts[i]);
	}
	return true;
}

static void record_parts(struct pmc_cpu *cpu, u32 slot, const struct ended_call *call)
{
	u64 counts[PMC_MAX_CORE_TYPES * PMC_MAX_COUNTERS] PMC_UNINITIALIZED;
	const struct pmc_layout *layout = &cpu->pass->layout;
	void *block = block_of_call(cpu, slot);
	u32 programs = 0;

	/* Only details need the counts afterwards, and with those there are no turns. */
	for (u32 n = 0; n < layout->nr_programs; n++) {
		u64 *own = cpu->store ? counts + layout->parts[n].first_count : counts;

		programs |= (u32)record_part(cpu, slot, block, call, n, own) << n;
	}
	if (cpu->store)
		pmc_details_record_parts(cpu, slot, call->start, programs, call->units, counts);
}

/* With no @call, it is dropped. */
static void record_or_drop(struct pmc_pool *pool, struct pmc_region *region,
			   const struct ended_call *call)
{
	u64 slot = pmc_pool_slot_of(pool, region);

	if (slot > pool->nr_slots)
		return;
	if (slot == pool->nr_slots)
		atomic64_inc(&pool->calls_without_slot);
	else if (call)
		record_parts(this_cpu_ptr(&pmc_cpu), slot, call);
	else
		atomic64_inc(&pool->slots[slot].dropped);
}

/* With no @by_list, the call site's snapshot is used, unless a switch may have come after it. */
static noinline void end_slowly(struct pmc_region *region, struct pmc_start *start,
				const u64 *by_list, u64 units)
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
	call.units = units;
	if (pass && !elsewhere) {
		bool good = (unbroken || link) && !in_nmi() && !pmc_is_too_long(cpu, start);

		record_or_drop(pass->pool, region, good ? &call : NULL);
		if (!good && cpu->store && !in_nmi())
			pmc_details_forget(cpu, start);
	}
	if (cpu->region_reads && !in_nmi()) {
		cpu->begun += !unbroken;
		pmc_count_as_ended(cpu, start);
	} else {
		__this_cpu_sub(pmc_cpu.begun, unbroken);
		start->token = 0;
	}
	if (link)
		pmc_task_call_ended(cpu, link);
}

static noinline void end_by_list(struct pmc_region *region, struct pmc_start *start, u64 units)
{
	u64 reads = __this_cpu_read(pmc_cpu.region_reads);
	u64 now[PMC_MAX_COUNTERS] PMC_UNINITIALIZED;

	if (reads)
		pmc_pmu_snapshot(now, reads);
	end_slowly(region, start, now, units);
}

/* For the counters from @first on, of which the first has had its unmasked count added. */
noinline void pmc_record_rest(struct pmc_part *part, const struct pmc_start *start, u32 first)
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

static __always_inline bool is_plain(const struct pmc_cpu *cpu, const struct pmc_start *start,
				     u64 slot)
{
	return slot < cpu->nr_slots && !in_nmi() && !pmc_is_too_long(cpu, start);
}

static __always_inline bool is_unbroken(const struct pmc_cpu *cpu, const struct pmc_start *start)
{
	return start->token - cpu->first_token <= cpu->token - cpu->first_token;
}

static __always_inline void add_inner(const struct pmc_cpu *cpu, struct pmc_part *part, u64 slot,
				      const struct pmc_start *start)
{
	for (u32 i = 0; i < PMC_CALL_KINDS; i++)
		if (knows_inner(cpu->pass, slot, i))
			part->inner[i] += (cpu->ended[i] - start->ended[i]) & cpu->mask;
}

/* Most such calls have only had inner ones. */
static noinline void end_unusually(struct pmc_region *region, struct pmc_start *start)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	u64 slot = READ_ONCE(region->ticket) - cpu->first_ticket;
	struct pmc_part *part;

	if (!is_unbroken(cpu, start) || !is_plain(cpu, start, slot)) {
		end_slowly(region, start, NULL, 0);
		return;
	}
	part = cpu->parts + slot * cpu->block_size;
	add_inner(cpu, part, slot, start);
	pmc_record_unbroken(cpu, part, start);
}

/* As pmc_record_unbroken(), with the details in @flags. Self counts are added to any @for_thread. */
static __always_inline void record_in_detail(struct pmc_cpu *cpu, struct pmc_start *start, u64 slot,
					     struct pmc_part *part, u64 units, u32 flags,
					     u64 *for_thread)
{
	struct pmc_store *store = cpu->store;
	struct pmc_entry entry;
	s64 position;

	entry = pmc_store_enter(store, flags, slot, cpu->program, cpu->first_count);
	if (flags & PMC_DETAIL_TIME) {
		u64 time = duration_of(cpu, start);

		record(&part->counts[cpu->nr_counters], time);
		time = pmc_entry_add(&entry, flags, cpu->nr_counters, time);
		if (for_thread)
			for_thread[cpu->first_count + cpu->nr_counters] += time;
	}
	/* No read can come before the counts are there too. */
	if (flags & PMC_DETAIL_CALLS) {
		pmc_details_head_row(store, slot, cpu->program_bit, units);
		pmc_store_commit_row(store);
	}
	pmc_count_as_ended(cpu, start);
	part->calls++;
	part->units += units;
	position = cpu->steps[0];
#pragma GCC unroll 16
	for (u32 i = 0; i < ARRAY_SIZE(start->at_end); i++) {
		struct pmc_tally *tally = &part->counts[i];
		u64 count = start->at_end[position] - start->values[position];

		if (unlikely(count - tally->min >= tally->span)) {
			/* Keeps what this needs out of registers. */
			barrier();
			count &= cpu->mask;
			pmc_tally_widen(tally, count, count);
		}
		tally->sum += count;
		count = pmc_entry_add(&entry, flags, i, count);
		if (for_thread)
			for_thread[cpu->first_count + i] += count;
		position += cpu->steps[i + 1];
		if (position < 0)
			return;
	}
}

void pmc_region_end_units_v2(struct pmc_region *region, struct pmc_mark *mark, u64 units)
{
	struct pmc_start *start = (struct pmc_start *)mark;
	struct pmc_part *part;
	struct pmc_cpu *cpu;
	u64 slot;
	u32 flags;

	if (static_branch_unlikely(&pmc_by_list)) {
		end_by_list(region, start, pmc_units(units));
		return;
	}
	cpu = __this_cpu_read(pmc_cpu.self);
	slot = READ_ONCE(region->ticket) - cpu->first_ticket;
	if (unlikely(!is_plain(cpu, start, slot) || !is_unbroken(cpu, start))) {
		end_slowly(region, start, NULL, pmc_units(units));
		return;
	}
	if (unlikely(!guess_part(cpu, slot, &part)))
		part = pmc_part_at(&cpu->pass->layout, block_of_call(cpu, slot), 0, cpu->program);
	if (start->token != cpu->token)
		add_inner(cpu, part, slot, start);
	if (!cpu->store) {
		record_in_detail(cpu, start, slot, part, pmc_units(units), 0, NULL);
		return;
	}
	flags = pmc_details_of_call(cpu, slot, start);
	record_in_detail(cpu, start, slot, part, pmc_units(units), flags,
			 pmc_details_for_thread(cpu, flags));
}
EXPORT_SYMBOL_GPL(pmc_region_end_units_v2);

static __always_inline bool is_usual(const struct pmc_cpu *cpu, const struct pmc_start *start,
				     u64 slot, u32 flags)
{
	if (flags & PMC_DETAIL_CALLS)
		return pmc_store_has_room(cpu->store);
	if (flags & PMC_DETAIL_TREE)
		return cpu->store->top->mark == (uintptr_t)start &&
		       cpu->store->top->on.key == (u32)slot && !cpu->page;
	return true;
}

/* The usual call of a pass that keeps only the details in @flags. @inner: it has had inner calls. */
static __always_inline void end_with(struct pmc_region *region, struct pmc_start *start, u32 flags,
				     bool inner)
{
	struct pmc_cpu *cpu = __this_cpu_read(pmc_cpu.self);
	u64 slot = READ_ONCE(region->ticket) - cpu->first_ticket;
	struct pmc_part *part;

	if (unlikely(!is_plain(cpu, start, slot) || (inner && !is_unbroken(cpu, start)) ||
		     !is_usual(cpu, start, slot, flags) || !guess_part(cpu, slot, &part))) {
		pmc_region_end_units_v2(region, (struct pmc_mark *)start, 0);
		return;
	}
	if (inner)
		add_inner(cpu, part, slot, start);
	if (flags)
		record_in_detail(cpu, start, slot, part, 0, flags | (inner ? PMC_WITH_CHILDREN : 0),
				 NULL);
	else
		pmc_record_unbroken(cpu, part, start);
}

#define DEFINE_END(name, flags)                                                                   \
	static noinline void name##_and_inner(struct pmc_region *region, struct pmc_start *start) \
	{                                                                                         \
		end_with(region, start, flags, true);                                             \
	}                                                                                         \
	static noinline void name(struct pmc_region *region, struct pmc_start *start)             \
	{                                                                                         \
		if (likely(start->token == __this_cpu_read(pmc_cpu.token)))                       \
			end_with(region, start, flags, false);                                    \
		else                                                                              \
			name##_and_inner(region, start);                                          \
	}

DEFINE_END(end_with_paths, PMC_DETAIL_TREE)
DEFINE_END(end_with_rows, PMC_DETAIL_CALLS)
DEFINE_END(end_with_bins, PMC_DETAIL_HISTOGRAM)
DEFINE_END(end_with_parts, 0)

void pmc_region_end_v2(struct pmc_region *region, struct pmc_mark *mark)
{
	struct pmc_start *start = (struct pmc_start *)mark;
	struct pmc_cpu *cpu;
	u64 slot;

	if (static_branch_unlikely(&pmc_ends_in_full)) {
		if (static_branch_unlikely(&pmc_only_paths))
			end_with_paths(region, start);
		else if (static_branch_unlikely(&pmc_only_rows))
			end_with_rows(region, start);
		else if (static_branch_unlikely(&pmc_only_bins))
			end_with_bins(region, start);
		else if (static_branch_unlikely(&pmc_only_parts))
			end_with_parts(region, start);
		else
			pmc_region_end_units_v2(region, mark, 0);
		return;
	}
	cpu = __this_cpu_read(pmc_cpu.self);
	slot = READ_ONCE(region->ticket) - cpu->first_ticket;
	if (unlikely(start->token != cpu->token || !is_plain(cpu, start, slot)))
		end_unusually(region, start);
	else
		pmc_record_unbroken(cpu, cpu->parts + slot * cpu->block_size, start);
}
EXPORT_SYMBOL_GPL(pmc_region_end_v2);

void pmc_call_begin(struct pmc_region *region, struct pmc_start *start)
{
	pmc_begin_call(region, (struct pmc_mark *)start);
}

void pmc_call_end_units(struct pmc_region *region, struct pmc_start *start, u64 units)
{
	pmc_end_call(region, (struct pmc_mark *)start, true, units);
}

void pmc_region_begin_v1(struct pmc_mark *mark)
{
	/* The module area is too small for two sites to agree in these bits. */
	if (static_branch_unlikely(&pmc_with_paths))
		((struct pmc_start *)mark)->key = (u32)_RET_IP_ | PMC_SITE_KEY;
	pmc_begin_call(&pmc_region_in_mark, mark);
}
EXPORT_SYMBOL_GPL(pmc_region_begin_v1);

void pmc_region_end_v1(struct pmc_region *region, struct pmc_mark *mark)
{
	pmc_end_call(region, mark, false, 0);
}
EXPORT_SYMBOL_GPL(pmc_region_end_v1);
