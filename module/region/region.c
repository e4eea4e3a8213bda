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
 * nothing but the depth, which they put back, and the counts of ended and of dropped calls.
 */
#include <linux/export.h>
#include <linux/hardirq.h>
#include <linux/jiffies.h>

#include "region/pool.h"
#include "region/region.h"
#include "task/task.h"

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

void pmc_region_begin_v1(struct pmc_mark *mark)
{
	struct pmc_start *start = (struct pmc_start *)mark;
	unsigned long flags;
	u64 reads;

	flags = mask_interrupts();
	start->token = __this_cpu_read(pmc_cpu.token);
	start->began = jiffies;
	start->ended[PMC_REGION_KERNEL] = __this_cpu_read(pmc_cpu.ended[PMC_REGION_KERNEL]);
	start->ended[PMC_REGION_PROBE] = __this_cpu_read(pmc_cpu.ended[PMC_REGION_PROBE]);
	start->ended[PMC_REGION_USER] = __this_cpu_read(pmc_cpu.ended[PMC_REGION_USER]);
	__this_cpu_inc(pmc_cpu.depth);
	reads = __this_cpu_read(pmc_cpu.region_reads);
	if (likely(reads))
		pmc_pmu_snapshot(start->values, reads);
	unmask_interrupts(flags);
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

struct ended_call {
	const struct pmc_start *start;
	const struct pmc_stretch *stretch; /* NULL if it was not switched out */
	const u64 *now;
};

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
			counts[i] = counted(cpu, call, program,
					    shape->first_column + PMC_CALL_KINDS + i,
					    call->start->values[i], call->now[i]);
			ran |= counts[i] != 0;
		}
		if (!ran)
			continue;
		part->calls++;
		for (u32 i = 0; i < PMC_CALL_KINDS; i++)
			part->inner[i] += counted(cpu, call, program, shape->first_column + i,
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

static noinline void end_slowly(struct pmc_region *region, struct pmc_start *start, const u64 *now,
				unsigned long flags)
{
	struct pmc_pass_state *pass = rcu_dereference_sched(pmc_region_pass);
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	struct pmc_stretch **link = in_nmi() ? NULL : pmc_task_find_stretch(cpu, start->token);
	bool unbroken = cpu->region_reads && start->token == cpu->token;
	bool elsewhere = !cpu->region_reads && (!start->token || start->token == PMC_TOKEN_OUTSIDE);
	bool good = (unbroken || link) && !in_nmi() && !is_too_long(cpu, start);
	struct ended_call call = { start, link ? *link : NULL, now };

	if (pass && !elsewhere)
		record_or_drop(pass->pool, region, good ? &call : NULL);
	start->token = 0;
	__this_cpu_inc(pmc_cpu.ended[PMC_REGION_KERNEL]);
	if (unbroken)
		__this_cpu_dec(pmc_cpu.depth);
	if (link)
		pmc_task_call_ended(cpu, link);
	unmask_interrupts(flags);
}

static noinline void close_call(struct pmc_region *region, struct pmc_start *start, const u64 *now,
				unsigned long flags)
{
	struct pmc_cpu *cpu = this_cpu_ptr(&pmc_cpu);
	u64 slot = READ_ONCE(region->ticket) - cpu->first_ticket, mask, nr_counters;
	struct pmc_part *part;

	if (unlikely(start->token != cpu->token || slot >= cpu->nr_slots || in_nmi() ||
		     is_too_long(cpu, start))) {
		end_slowly(region, start, now, flags);
		return;
	}
	start->token = 0;
	cpu->depth--;
	part = cpu->parts + slot * cpu->block_size;
	part->calls++;
	if (unlikely(cpu->ended[PMC_REGION_KERNEL] != start->ended[PMC_REGION_KERNEL]))
		for (u32 i = 0; i < PMC_CALL_KINDS; i++)
			part->inner[i] += (cpu->ended[i] - start->ended[i]) & cpu->mask;
	__this_cpu_inc(pmc_cpu.ended[PMC_REGION_KERNEL]);
	mask = cpu->mask;
	nr_counters = cpu->nr_counters;
#pragma GCC unroll 16
	for (u32 i = 0; i < PMC_MAX_COUNTERS; i++) {
		record(&part->counts[i], (now[i] - start->values[i]) & mask);
		if (i + 1 == nr_counters)
			break;
	}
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
	close_call(region, (struct pmc_start *)mark, now, flags);
}
EXPORT_SYMBOL_GPL(pmc_region_end_v1);
