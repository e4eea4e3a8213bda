/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The operations on the PMU of the calling CPU. Nothing outside this folder touches an MSR, or
 * asks what kind of PMU it is. Call everything here with interrupts off.
 */
#ifndef PMC_PMU_H
#define PMC_PMU_H

#include <linux/bits.h>
#include <linux/percpu.h>
#include <pmcctl/uapi.h>

/* Sets of counters are laid out as in IA32_PERF_GLOBAL_CTRL. */
#define PMC_FIRST_FIXED 32
#define PMC_GENERAL_COUNTERS GENMASK_ULL(PMC_FIRST_FIXED - 1, 0)

/* The registers that CPUs may share: the prefetcher control, and the filters. */
enum pmc_shared_kind {
	PMC_PREFETCH,
	PMC_OFFCORE_0,
	PMC_OFFCORE_1,
	PMC_FRONTEND,
	PMC_OFF_MODULE,
	PMC_MOST_SHARED
};

/* The addresses by which the kernel's reservation knows the first general counter, and each next. */
struct pmc_reserved_as {
	u32 select, counter, stride;
};

/* An address is 0 where there is no such register. */
struct pmc_pmu {
	u64 counters;
	u64 missing; /* this model has them although CPUID omits them, but not this machine */
	u64 select_bits; /* what a request may set in a selector */
	u64 counter_2_bits; /* those of them that no other counter takes */
	u64 merge_event; /* for the odd counter of a pair */
	struct pmc_shared {
		u64 bits; /* what a request may set */
		u32 msr;
	} shared[PMC_MOST_SHARED];
	struct pmc_msrs {
		u32 select, counter, fixed; /* of the first; each next is @stride further */
		u32 stride;
		u32 fixed_ctrl, global_ctrl, global_status, status_reset;
	} msrs;
	struct pmc_reserved_as reserved_as;
	u32 core_type;
	u8 width; /* of the narrowest counter */
	u8 trial_event; /* branches, or else instructions */
	bool narrow_writes; /* a general counter takes 32 bits, and extends their sign */
	bool perf_ignores_reservation;
};

/* Our bits of one register. */
struct pmc_edit {
	u64 mask;
	u64 value;
	u64 saved;
	u32 msr;
	u8 read; /* for a counter, which changes by itself, its byte among the reads; else 0 */
};

/* All that a program changes on one CPU, in the order of writing, and what was there before. */
struct pmc_edits {
	struct pmc_edit edit[PMC_MOST_SHARED + 2 * PMC_MAX_COUNTERS + 1];
	struct pmc_edit global; /* without such a control, each selector starts its own counter */
	u64 saved_overflows;
	u64 reads[2];
	u32 status_reset;
	unsigned int count;
	unsigned int shared; /* the first ones are of registers that CPUs may share */
	unsigned int applied;
	bool touched;
};

static inline int pmc_fail(struct pmc_failure *failure, int error, enum pmc_reason reason)
{
	failure->reason = reason;
	return error;
}

int pmc_pmu_identify(struct pmc_pmu *pmu, struct pmc_failure *failure);
int pmc_pmu_enabled(const struct pmc_pmu *pmu, u64 *enabled, struct pmc_failure *failure);
int pmc_pmu_prepare(const struct pmc_pmu *pmu, const struct pmc_program *program, bool force,
		    struct pmc_edits *edits, struct pmc_failure *failure);
int pmc_pmu_apply(struct pmc_edits *edits, struct pmc_failure *failure);
void pmc_pmu_select(const struct pmc_pmu *pmu, const struct pmc_program *program,
		    struct pmc_edits *edits);
void pmc_pmu_apply_shared(const struct pmc_edits *edits);
bool pmc_pmu_intact(const struct pmc_edits *edits, bool with_shared);
void pmc_pmu_restore(struct pmc_edits *edits);
u32 pmc_pmu_prefetchers(const struct pmc_pmu *pmu);
bool pmc_pmu_can_read(u64 counters);
u64 pmc_pmu_unseen_counters(void);

/*
 * The counters to read are packed one to a byte, eight to a word, up to the first zero byte.
 * A byte has PRESENT, the counter's index and, for a fixed counter, its sign bit: extending
 * that sign and masking gives rdpmc's operand with no table, and so with no load.
 */
#define PMC_READ_PRESENT 0x40
#define PMC_READ_FIXED 0x80
#define PMC_READ_OPERAND 0x4000001f

DECLARE_PER_CPU(u64, pmc_more_reads);

static __always_inline u64 pmc_pmu_read(u64 reads)
{
	u64 low, high;

	asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"((s8)reads & PMC_READ_OPERAND));
	return high << 32 | low;
}

/* Moves on to the next counter, and returns whether there is one. */
static __always_inline bool pmc_pmu_next(u64 *reads)
{
	bool more;

	/* In assembly, so that the shift itself is the test, and none is done ahead of time. */
	asm volatile("shrq $8, %0" : "+r"(*reads), "=@ccnz"(more));
	return more;
}

static __always_inline bool pmc_pmu_read_next(u64 *value, u64 *reads)
{
	WRITE_ONCE(*value, pmc_pmu_read(*reads));
	return pmc_pmu_next(reads);
}

/* Returns whether the word was full. */
static __always_inline bool pmc_pmu_read_word(u64 *values, u64 reads)
{
	if (pmc_pmu_read_next(values, &reads) && pmc_pmu_read_next(values + 1, &reads) &&
	    pmc_pmu_read_next(values + 2, &reads) && pmc_pmu_read_next(values + 3, &reads) &&
	    pmc_pmu_read_next(values + 4, &reads) && pmc_pmu_read_next(values + 5, &reads) &&
	    pmc_pmu_read_next(values + 6, &reads))
		return !pmc_pmu_read_next(values + 7, &reads);
	return false;
}

/*
 * Stores this CPU's counters, given their first word. The second is pmc_more_reads, and is
 * loaded only after eight. rdpmc does not wait for earlier loads or hold back later ones, hence
 * the fences.
 */
static __always_inline void pmc_pmu_snapshot(u64 *values, u64 reads)
{
	asm volatile("lfence" : : : "memory");
	if (pmc_pmu_read_word(values, reads)) {
		reads = __this_cpu_read(pmc_more_reads);
		if (reads)
			pmc_pmu_read_word(values + 8, reads);
	}
	asm volatile("lfence" : : : "memory");
}

#endif
