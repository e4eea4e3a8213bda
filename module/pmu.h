/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The architectural PMU of the calling CPU. Call everything here with interrupts off. */
#ifndef PMC_PMU_H
#define PMC_PMU_H

#include <linux/bits.h>
#include <linux/percpu.h>
#include <pmcctl/uapi.h>

#include "compat.h"

/* Sets of counters are laid out as in IA32_PERF_GLOBAL_CTRL. */
#define PMC_FIRST_FIXED 32
#define PMC_GENERAL_COUNTERS GENMASK_ULL(PMC_FIRST_FIXED - 1, 0)

struct pmc_pmu {
	u64 counters;
	u64 select_bits; /* what a request may set in a selector */
	u32 core_type;
	u8 version;
	u8 width; /* of the narrowest counter */
	bool full_width_writes;
};

/* Our bits of one register. */
struct pmc_edit {
	u64 mask;
	u64 value;
	u64 saved;
	u32 msr;
	bool counter; /* it changes by itself */
};

/* All that a program changes on one CPU, in the order of writing, and what was there before. */
struct pmc_edits {
	struct pmc_edit edit[3 + 2 * PMC_MAX_COUNTERS + 1];
	struct pmc_edit global;
	u64 saved_overflows;
	u64 reads[2];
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
void pmc_pmu_apply_shared(const struct pmc_edits *edits);
bool pmc_pmu_intact(const struct pmc_edits *edits);
void pmc_pmu_restore(struct pmc_edits *edits);
u32 pmc_pmu_prefetchers(void);

/*
 * The counters to read are packed one to a byte, eight to a word, up to the first zero byte.
 * A byte has PRESENT, the counter's index and, for a fixed counter, its sign bit: extending
 * that sign and masking gives rdpmc's operand with no table, and so with no load.
 */
#define PMC_READ_PRESENT 0x40
#define PMC_READ_FIXED 0x80
#define PMC_READ_OPERAND 0x4000001f

DECLARE_PER_CPU(u64, pmc_more_reads);

/* clang-format off */
#define PMC_READ_WORD(first)					\
	".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"			\
	"movsbl %b[reads], %%ecx\n"				\
	"andl %[operand], %%ecx\n"				\
	"rdpmc\n"						\
	"movl %%eax, 8 * (" #first " + \\n)(%[values])\n"	\
	"movl %%edx, 8 * (" #first " + \\n) + 4(%[values])\n"	\
	"shrq $8, %[reads]\n"					\
	".if \\n < 7\n"						\
	"jz 1f\n"						\
	".endif\n"						\
	".endr\n"

/*
 * Stores this CPU's counters, given their first word. The second is pmc_more_reads, and is
 * loaded only after eight. rdpmc does not wait for earlier loads or hold back later ones, hence
 * the fences.
 */
static __always_inline void pmc_pmu_snapshot(u64 *values, u64 reads)
{
	asm volatile("lfence\n"
		     PMC_READ_WORD(0)
		     "orq " __percpu_arg([more]) ", %[reads]\n"
		     "jz 1f\n"
		     PMC_READ_WORD(8)
		     "1: lfence\n"
		     : [reads] "+r" (reads)
		     : [values] "r" (values), [operand] "i" (PMC_READ_OPERAND),
		       [more] "m" (PMC_PER_CPU_OPERAND(pmc_more_reads))
		     : "rax", "rcx", "rdx", "cc", "memory");
}
/* clang-format on */

#endif
