/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A command and the processes that descend from it, which share our process group. */
#ifndef PMC_MEASURE_DESCENDANTS_H
#define PMC_MEASURE_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

struct pmc_descendants {
	pid_t head;
	unsigned long long born; /* the head, in clock ticks */
	bool out_of_reach; /* the last signal was refused for a member */
};

/* @head is a child that was not waited for yet. Fails if /proc does not show our processes. */
bool pmc_descendants_find(struct pmc_descendants *descendants, pid_t head);
/*
 * Sends signal @number, which may be 0, to each member. Orphans are found only if we are their
 * subreaper. Returns whether any member is left to wait for.
 */
bool pmc_descendants_signal(struct pmc_descendants *descendants, int number);
/* The same, for the members that a signal has stopped. A debugger's are left to it. */
bool pmc_descendants_signal_stopped(struct pmc_descendants *descendants, int number);

#endif
