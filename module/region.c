// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The two ends of a region.
 *
 * Whatever runs between the snapshot in begin and the one in end is counted with the region. So
 * begin does its bookkeeping first and end does it last, in a function of its own, and neither
 * has a register to restore in between. Three loads remain: begin's return address, end's
 * interrupt flag, and the list of counters.
 *
 * Interrupts are off while a CPU's state is used. An NMI can still come, so its calls change
 * nothing but the depth, which they put back, and an atomic count of dropped calls.
 */
#include <linux/export.h>
#include <linux/hardirq.h>
#include <linux/jiffies.h>

#include "pool.h"
#include "region.h"
#include "task.h"

struct static_key_false pmc_regions_on = STATIC_KEY_FALSE_INIT;
EXPORT_SYMBOL_GPL(pmc_regions_on);

struct pmc_pass_state __rcu *pmc_region_pass;

/*
 * The kernel's forms leave room for a paravirtual call, as padding that would be counted. Only
 * Xen PV needs that call, and no session starts there. A kernel that traces interrupt state
 * must see these.
 */
static __always_inline unsigned long mask_interrupts(void)
{
	unsigned long flags;

	if (IS_ENABLED(CONFIG_TRACE_IRQFLAGS)) {
		local_irq_save(flags);
	} else {
		flags = native_save_fl();
		native_irq_disable();
	}
	return flags;
}

static __always_inline void unmask_interrupts(unsigned long flags)
{
	if (IS_ENABLED(CONFIG_TRACE_IRQFLAGS))
		local_irq_restore(flags);
	else if (flags & X86_EFLAGS_IF)
		native_irq_enable();
}

/* A mark's values are the counters and, at the far end, a tracked task's offsets. */
static u64 *offsets_in(struct pmc_mark *mark, const struct pmc_layout *layout)
{
	return mark->values + ARRAY_SIZE(mark->values) - layout->nr_columns;
}

/* Only a hybrid CPU can have more columns than fit. */
static bool offsets_fit(const struct pmc_cpu *cpu)
{
	return cpu->nr_counters + cpu->pass->layout.nr_columns <=
	       sizeof_field(struct pmc_mark, values) / sizeof(u64);
}

static __always_inline void open_call(struct pmc_mark *mark, unsigned long flags)
{
	__this_cpu_inc(pmc_cpu.depth);
	pmc_pmu_snapshot(mark->values, __this_cpu_read(pmc_cpu.region_reads));
	unmask_interrupts(flags);
}

static noinline void open_tracked_call(struct pmc_mark *mark, unsigned long flags)
{
	open_call(mark, flags);
}

static noinline void begin_slowly(struct pmc_mark *mark, unsigned long flags)
{
	const struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	const struct pmc_parked *parked = READ_ONCE(cpu->parked);

	if (parked && !in_nmi() && offsets_fit(cpu)) {
		const struct pmc_layout *layout = &cpu->pass->layout;
		u64 *offsets = offsets_in(mark, layout);

		for (unsigned int i = 0; i < layout->nr_columns; i++)
			offsets[i] = parked->offsets[i];
		mark->program = cpu->program;
		open_tracked_call(mark, flags);
		return;
	}
	if (mark->token != PMC_TOKEN_OUTSIDE)
		mark->token = PMC_TOKEN_FLAGS; /* no CPU's, so the call is dropped */
	unmask_interrupts(flags);
}

void pmc_region_begin_v1(struct pmc_mark *mark)
{
	unsigned long flags;
	u64 token;

	flags = mask_interrupts();
	token = __this_cpu_read(pmc_cpu.token);
	mark->token = token;
	mark->began = jiffies;
	if (unlikely(token & PMC_TOKEN_FLAGS))
		begin_slowly(mark, flags);
	else
		open_call(mark, flags);
}
EXPORT_SYMBOL_GPL(pmc_region_begin_v1);

/* The least count is kept inverted, so that zeroed memory is a part with no calls. */
static __always_inline void record(struct pmc_statistics *statistics, u64 count)
{
	statistics->sum += count;
	if (unlikely(count > statistics->max))
		statistics->max = count;
	if (unlikely(~count > statistics->min))
		statistics->min = ~count;
}

/* Records a call that may have been switched out, in a part for each program that it ran under. */
static void record_parts(const struct pmc_cpu *cpu, u32 slot, struct pmc_mark *mark, const u64 *now)
{
	const struct pmc_layout *layout = &cpu->pass->layout;
	const struct pmc_parked *parked = cpu->parked;
	bool has_offsets = mark->token & PMC_TOKEN_TRACKED;
	u64 began_under = cpu->program;

	if (parked)
		began_under = has_offsets ? mark->program : parked->first_program;

	for (u32 program = 0; program < layout->nr_programs; program++) {
		struct pmc_part *part = pmc_part_at(layout, cpu->share->blocks, slot, program);
		const struct pmc_part_layout *shape = &layout->parts[program];
		u64 counts[PMC_MAX_COUNTERS] PMC_UNINITIALIZED;
		bool ran = program == cpu->program || program == began_under;

		for (u32 i = 0; i < shape->nr_counters; i++) {
			u64 count = parked ? parked->offsets[shape->first_column + i] : 0;

			if (has_offsets)
				count -= offsets_in(mark, layout)[shape->first_column + i];
			if (program == cpu->program)
				count += now[i];
			if (program == began_under)
				count -= mark->values[i];
			counts[i] = count & cpu->mask;
			ran |= counts[i] != 0;
		}
		if (!ran)
			continue;
		part->calls++;
		for (u32 i = 0; i < shape->nr_counters; i++)
			record(&part->counts[i], counts[i]);
	}
}

/* The token may come from user memory, and so claim offsets that no begin could have stored. */
static bool is_open_here(const struct pmc_cpu *cpu, u64 token)
{
	if (token & PMC_TOKEN_OUTSIDE || !cpu->depth)
		return false;
	if (token & PMC_TOKEN_TRACKED)
		return token == cpu->token && !in_nmi() && offsets_fit(cpu);
	return token == (cpu->token & ~PMC_TOKEN_TRACKED);
}

/* A longer call could have wrapped a counter, and two readings cannot show that. */
static __always_inline bool is_too_long(const struct pmc_cpu *cpu, const struct pmc_mark *mark)
{
	return jiffies - mark->began > cpu->longest_call;
}

static void record_or_drop(struct pmc_pool *pool, struct pmc_region *region, struct pmc_mark *mark,
			   const u64 *now, bool good)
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
	else if (good)
		record_parts(this_cpu_ptr(&pmc_cpu), slot, mark, now);
	else
		atomic64_inc(&pool->slots[slot].dropped);
}

static noinline void end_slowly(struct pmc_region *region, struct pmc_mark *mark, const u64 *now,
				unsigned long flags)
{
	struct pmc_pass_state *pass = rcu_dereference_sched(pmc_region_pass);
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	bool open = is_open_here(cpu, mark->token);
	bool elsewhere = !cpu->region_reads && (!mark->token || mark->token == PMC_TOKEN_OUTSIDE);

	if (pass && !elsewhere)
		record_or_drop(pass->pool, region, mark, now,
			       open && !in_nmi() && !is_too_long(cpu, mark));
	mark->token = 0;
	if (open && !--cpu->depth && cpu->parked && !in_nmi()) {
		pmc_task_forget(cpu);
		pmc_cpu_new_token(cpu);
	}
	unmask_interrupts(flags);
}

static noinline void close_call(struct pmc_region *region, struct pmc_mark *mark, const u64 *now,
				unsigned long flags)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	u64 slot = READ_ONCE(region->ticket) - cpu->first_ticket;
	u64 token = mark->token, mask, i;
	struct pmc_part *part;

	if (unlikely(token != cpu->token || token & PMC_TOKEN_FLAGS || slot >= cpu->nr_slots ||
		     in_nmi() || is_too_long(cpu, mark))) {
		end_slowly(region, mark, now, flags);
		return;
	}
	mark->token = 0;
	cpu->depth--;
	part = cpu->parts + slot * cpu->block_size;
	part->calls++;
	mask = cpu->mask;
	i = cpu->nr_counters;
	do {
		record(&part->counts[i - 1], (now[i - 1] - mark->values[i - 1]) & mask);
	} while (--i);
	unmask_interrupts(flags);
}

void pmc_region_end_v1(struct pmc_region *region, struct pmc_mark *mark)
{
	u64 now[PMC_MAX_COUNTERS] PMC_UNINITIALIZED;
	unsigned long flags;
	u64 reads;

	flags = mask_interrupts();
	reads = __this_cpu_read(pmc_cpu.region_reads);
	if (likely(reads))
		pmc_pmu_snapshot(now, reads);
	close_call(region, mark, now, flags);
}
EXPORT_SYMBOL_GPL(pmc_region_end_v1);
