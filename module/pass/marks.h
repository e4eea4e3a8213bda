/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Marks for the calls of probes, which have no stack frame of their own to keep one in. A CPU has a
 * list of them: from its bottom up to its top those of the running task's open calls, with any
 * interrupt's last, and above the top some free ones. A task takes its own along when it is switched
 * out. Call everything here with interrupts off, and not in an NMI.
 */
#ifndef PMC_MARKS_H
#define PMC_MARKS_H

#include <pmcctl/region.h>

#include "pass/cpu.h"

struct pmc_probe_mark {
	struct pmc_link link;
	struct pmc_region region; /* only its ticket */
	struct pmc_mark mark;
};

static __always_inline struct pmc_probe_mark *pmc_mark_of(struct pmc_link *link)
{
	return container_of(link, struct pmc_probe_mark, link);
}

static __always_inline bool pmc_has_open_marks(const struct pmc_cpu *cpu)
{
	return cpu->top != &cpu->bottom;
}

int pmc_marks_prepare(struct pmc_pass_state *pass);
/* Puts a free one above the top, where there is none. Returns whether there was room. */
bool pmc_marks_grow(struct pmc_cpu *cpu);
/* Makes an open one the top. */
void pmc_marks_raise(struct pmc_cpu *cpu, struct pmc_link *link);
/* Counts its call as dropped. */
void pmc_mark_drop(struct pmc_pass_state *pass, struct pmc_link *link);

/* Takes the open ones off the CPU, and returns their top, or NULL. The other two take that. */
struct pmc_link *pmc_marks_park(struct pmc_cpu *cpu);
void pmc_marks_unpark(struct pmc_cpu *cpu, struct pmc_link *top);
void pmc_marks_free(struct pmc_pass_state *pass, struct pmc_link *top, bool dropped);
/* Frees all that the CPU has. */
void pmc_marks_clear(struct pmc_cpu *cpu);

#endif
