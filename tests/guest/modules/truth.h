/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The emulator's own totals for the calling CPU, for test modules and programs alike. */
#ifndef PMC_TEST_TRUTH_H
#define PMC_TEST_TRUTH_H

enum truth {
	TRUE_INSTRUCTIONS,
	TRUE_LOADS,
	TRUE_STORES,
	TRUE_MSR_ACCESSES,
	TRUE_RDPMCS,
	TRUE_L1_FILLS
};

static __always_inline unsigned long truth(enum truth what)
{
	unsigned int low = 0x4f000000, subleaf = what, high;

	asm volatile("cpuid" : "+a"(low), "+c"(subleaf), "=d"(high) : : "rbx", "memory");
	return (unsigned long)high << 32 | low;
}

/* Four times the largest L1. */
#define SWEEP_BYTES (192 * 1024)

/* After this, the lines that an operation touches are those that it fills. */
static __always_inline void sweep_l1(void)
{
	static char lines[SWEEP_BYTES] = { 1 };

	for (unsigned int i = 0; i < SWEEP_BYTES; i += 64)
		asm volatile("cmpb $0, %0" : : "m"(lines[i]) : "cc");
}

/* The least of many tries is the one that met no interrupt. Nothing of ours stays in a register. */
#define LEAST(what, tries, operation)                            \
	({                                                       \
		static unsigned long least, before, left;        \
		for (least = ~0UL, left = tries; left; left--) { \
			if ((what) == TRUE_L1_FILLS)             \
				sweep_l1();                      \
			before = truth(what);                    \
			asm volatile("" : : : "memory");         \
			operation;                               \
			asm volatile("" : : : "memory");         \
			before = truth(what) - before;           \
			least = before < least ? before : least; \
		}                                                \
		least;                                           \
	})

#define COST(what, operation) ((long)(LEAST(what, 200, operation) - LEAST(what, 200, (void)0)))
/* Prints a line of instructions, loads and cache lines. */
#define SHOW_COSTS(operation, print, file)                               \
	print(file, "%ld %ld %ld\n", COST(TRUE_INSTRUCTIONS, operation), \
	      COST(TRUE_LOADS, operation), COST(TRUE_L1_FILLS, operation))

#endif
