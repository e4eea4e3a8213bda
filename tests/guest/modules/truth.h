/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The emulator's own totals for the calling CPU, for test modules and programs alike. */
#ifndef PMC_TEST_TRUTH_H
#define PMC_TEST_TRUTH_H

enum truth {
	TRUE_INSTRUCTIONS,
	TRUE_LOADS,
	TRUE_STORES,
	TRUE_MSR_ACCESSES,
	TRUE_RDPMCS
};

static __always_inline unsigned long truth(enum truth what)
{
	unsigned int low = 0x4f000000, subleaf = what, high;

	asm volatile("cpuid" : "+a"(low), "+c"(subleaf), "=d"(high) : : "rbx", "memory");
	return (unsigned long)high << 32 | low;
}

#endif
