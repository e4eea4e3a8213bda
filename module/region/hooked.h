/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The two ends of a call that begins and ends in hooks. An end finds its mark by the key that its
 * begin gave: a kernel address for a function, and a number below those for a pair of tracepoints.
 * An end that has none does nothing. Any context.
 */
#ifndef PMC_HOOKED_H
#define PMC_HOOKED_H

#include <linux/types.h>

/* Returns what a probe's entry handler does: 0 if the call's end is wanted. */
int pmc_hooked_begin(u64 ticket, unsigned long key);
/* Returns 0, as a kretprobe's handler must. */
int pmc_function_end(unsigned long key);
void pmc_tracepoint_end(unsigned long key);

/* Whether calling @function brings a call to pmc_hooked_begin(). It is not counted. */
bool pmc_hooked_fires(void (*function)(void));

#endif
