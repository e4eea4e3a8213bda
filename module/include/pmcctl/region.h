/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Counting a region of kernel code with the events of whatever pmcctl session is running. A module
 * that uses this depends on pmcctl.ko. Code that is built into the kernel needs only this file.
 * Define PMCCTL_DISABLE to compile regions out.
 */
#ifndef PMCCTL_REGION_H
#define PMCCTL_REGION_H

#include <linux/build_bug.h>
#include <linux/compiler.h>
#include <linux/irqflags.h>
#include <linux/jump_label.h>
#include <linux/tracepoint.h>
#include <linux/types.h>
#include <asm/asm.h>

#ifndef MODULE
#define PMC_BUILT_IN
#endif

#ifdef PMC_BUILT_IN
#define PMC_SOURCE "vmlinux"
#else
#define PMC_SOURCE KBUILD_MODNAME
#endif

/* The members of both types are private to pmcctl. */
struct pmc_region {
	u64 ticket;
	const char *name;
	const char *source;
};

struct pmc_mark {
#ifndef PMCCTL_DISABLE
	u64 token;
	u64 began;
	u64 program;
	u64 values[32];
#endif
};

/**
 * DEFINE_PMC_REGION() - define a region, at file scope
 * @region: its C identifier and its name in reports. May be preceded by static.
 */
#define DEFINE_PMC_REGION(region)                                                                 \
	struct pmc_region region __maybe_unused = { .ticket = BUILD_BUG_ON_ZERO(sizeof(#region) > \
										128),             \
						    .name = #region,                              \
						    .source = PMC_SOURCE }

/**
 * DECLARE_PMC_REGION() - use a region that another file defines
 * @region: its identifier
 */
#define DECLARE_PMC_REGION(region) extern struct pmc_region region

#ifndef PMCCTL_DISABLE
/*
 * All from here to pmc_region_begin() is private to pmcctl. It is compiled into other people's code,
 * so a change needs names with a new version.
 *
 * Whatever runs between a call's two snapshots is counted with it. So both are inline, and static
 * keys choose their counters, which takes no load.
 */
#define PMC_KEYED_FIXED 3
#define PMC_KEYED_GENERAL 8
/* Where in a mark's values each snapshot starts: with the fixed counters, then the general. */
#define PMC_MARK_BEGIN 2
#define PMC_MARK_END 18

struct pmc_keys {
	struct static_key_false on;
	/* Of each kind, the counters up to the first key that is off are read. */
	struct static_key_false counters[PMC_KEYED_FIXED + PMC_KEYED_GENERAL];
};

/* What a kernel with built-in regions has, for pmcctl.ko to find among its tracepoints. */
struct pmc_built_in {
	struct tracepoint tracepoint; /* only its name is used */
	struct pmc_keys keys;
	/* These stay valid while interrupts are off. */
	void (*begin)(struct pmc_region *region, struct pmc_mark *mark);
	void (*end)(struct pmc_region *region, struct pmc_mark *mark);
	void (*end_units)(struct pmc_region *region, struct pmc_mark *mark, u64 units);
};

#define PMC_BUILT_IN_NAME "pmc_regions_v2"

#ifdef PMC_BUILT_IN
/* Every file defines it, and the linker keeps one. */
extern struct pmc_built_in __tracepoint_pmc_regions_v2;
struct pmc_built_in __tracepoint_pmc_regions_v2 __weak = { .tracepoint.name = PMC_BUILT_IN_NAME };
__TRACEPOINT_ENTRY(pmc_regions_v2);

#define PMC_KEYS __tracepoint_pmc_regions_v2.keys
#define PMC_CALL(name, ...)                                          \
	do {                                                         \
		typeof(__tracepoint_pmc_regions_v2.name) function =  \
			READ_ONCE(__tracepoint_pmc_regions_v2.name); \
		if (likely(function))                                \
			function(__VA_ARGS__);                       \
		else                                                 \
			mark->token = 0;                             \
	} while (0)
#else
extern struct pmc_keys pmc_keys_v2;
void pmc_region_begin_v2(struct pmc_region *region, struct pmc_mark *mark);
void pmc_region_end_v2(struct pmc_region *region, struct pmc_mark *mark);
void pmc_region_end_units_v2(struct pmc_region *region, struct pmc_mark *mark, u64 units);

#define PMC_KEYS pmc_keys_v2
#define PMC_CALL(name, ...) pmc_region_##name##_v2(__VA_ARGS__)
#endif

/*
 * The kernel's forms leave room for a paravirtual call, as padding that would be counted. Only
 * Xen PV needs that call, and no session starts there. A kernel that traces interrupt state
 * must see these.
 */
static __always_inline unsigned long pmc_mask_interrupts(void)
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

static __always_inline void pmc_unmask_interrupts(unsigned long flags)
{
	if (IS_ENABLED(CONFIG_TRACE_IRQFLAGS))
		local_irq_restore(flags);
	else if (likely(flags & X86_EFLAGS_IF))
		native_irq_enable();
}

/* A CPU that came online later may lack the counter, whose value is then not used. */
static __always_inline bool pmc_read_counter(u64 *value, u32 operand)
{
	u32 low, high;

	asm volatile("1: rdpmc\n2:\n" _ASM_EXTABLE(1b, 2b) : "=a"(low), "=d"(high) : "c"(operand));
	/* Two half stores take fewer instructions than joining the halves. */
	asm volatile("movl %2, %0; movl %3, %1"
		     : "=m"(((u32 *)value)[0]), "=m"(((u32 *)value)[1])
		     : "r"(low), "r"(high));
	return true;
}

#define PMC_READ_AT(values, position, operand)                 \
	(static_branch_likely(&PMC_KEYS.counters[position]) && \
	 pmc_read_counter((values) + (position), operand))
#define PMC_FIXED(values, n) PMC_READ_AT(values, n, 1U << 30 | (n))
#define PMC_GENERAL(values, n) PMC_READ_AT(values, PMC_KEYED_FIXED + (n), n)

/* rdpmc does not wait for earlier loads or hold back later ones, hence the fences. */
static __always_inline void pmc_snapshot(u64 *to)
{
	asm volatile("lfence" : : : "memory");
	(void)(PMC_FIXED(to, 0) && PMC_FIXED(to, 1) && PMC_FIXED(to, 2));
	(void)(PMC_GENERAL(to, 0) && PMC_GENERAL(to, 1) && PMC_GENERAL(to, 2) &&
	       PMC_GENERAL(to, 3) && PMC_GENERAL(to, 4) && PMC_GENERAL(to, 5) &&
	       PMC_GENERAL(to, 6) && PMC_GENERAL(to, 7));
	asm volatile("lfence" : : : "memory");
}

static __always_inline void pmc_begin_call(struct pmc_region *region, struct pmc_mark *mark)
{
	unsigned long flags = pmc_mask_interrupts();

	PMC_CALL(begin, region, mark);
	pmc_snapshot(mark->values + PMC_MARK_BEGIN);
	pmc_unmask_interrupts(flags);
}

/* If the task is switched out before interrupts are off, pmcctl reads the counters again. */
static __always_inline void pmc_end_call(struct pmc_region *region, struct pmc_mark *mark,
					 bool has_units, u64 units)
{
	unsigned long flags;

	pmc_snapshot(mark->values + PMC_MARK_END);
	flags = pmc_mask_interrupts();
	if (has_units)
		PMC_CALL(end_units, region, mark, units);
	else
		PMC_CALL(end, region, mark);
	pmc_unmask_interrupts(flags);
}
#endif

/**
 * pmc_region_begin() - start a call of a region
 * @region: the region
 * @mark: the call's own storage, usually on the stack. Nothing keeps a pointer to it, so it is
 *        harmless never to end the call.
 *
 * Context: Any. Takes no lock and does not sleep. The code that follows may sleep and migrate.
 */
static __always_inline void pmc_region_begin(struct pmc_region *region, struct pmc_mark *mark)
{
#ifndef PMCCTL_DISABLE
	if (static_branch_unlikely(&PMC_KEYS.on))
		pmc_begin_call(region, mark);
	else
		mark->token = 0;
#endif
}

/**
 * pmc_region_end() - end a call, and add its counts to the region's statistics
 * @region: the region
 * @mark: what the same task, or the same interrupt, gave to pmc_region_begin()
 *
 * Context: Any. Takes no lock and does not sleep. A call in an NMI is counted as dropped.
 */
static __always_inline void pmc_region_end(struct pmc_region *region, struct pmc_mark *mark)
{
#ifndef PMCCTL_DISABLE
	if (static_branch_unlikely(&PMC_KEYS.on))
		pmc_end_call(region, mark, false, 0);
#endif
}

/**
 * pmc_region_end_units() - end a call that did some units of work, to get counts per unit
 * @region: the region
 * @mark: as for pmc_region_end()
 * @units: how many packets, rows or bytes it dealt with
 *
 * Context: As pmc_region_end().
 */
static __always_inline void pmc_region_end_units(struct pmc_region *region, struct pmc_mark *mark,
						 u64 units)
{
#ifndef PMCCTL_DISABLE
	if (static_branch_unlikely(&PMC_KEYS.on))
		pmc_end_call(region, mark, true, units);
#endif
}

/* A mark needs no initial value, and kernels that zero the stack would spend time on one. */
#if __has_attribute(__uninitialized__)
#define PMC_UNINITIALIZED __attribute__((__uninitialized__))
#else
#define PMC_UNINITIALIZED
#endif

struct pmc_scope {
	struct pmc_region *region;
	struct pmc_mark *mark;
};

static __always_inline struct pmc_scope pmc_scope_enter(struct pmc_region *region,
							struct pmc_mark *mark)
{
	pmc_region_begin(region, mark);
	return (struct pmc_scope){ region, mark };
}

static __always_inline void pmc_scope_leave(struct pmc_scope *scope)
{
	pmc_region_end(scope->region, scope->mark);
}

/**
 * PMC_REGION_SCOPE() - count from here to wherever the enclosing block is left
 * @region: the region's identifier
 *
 * This is a declaration.
 *
 * Context: As pmc_region_begin().
 */
#define PMC_REGION_SCOPE(region)                                \
	struct pmc_mark pmc_mark_##region PMC_UNINITIALIZED;    \
	struct pmc_scope pmc_scope_##region __maybe_unused      \
		__attribute__((__cleanup__(pmc_scope_leave))) = \
			pmc_scope_enter(&(region), &pmc_mark_##region)

#endif
