/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The program that a CPU counts regions under, which changes if programs take turns. */
#ifndef PMC_TURNS_H
#define PMC_TURNS_H

#include "pass/cpu.h"

void pmc_turns_init(void);

/* These act on the calling CPU, which is armed, and need interrupts off. */
/* Tells regions of the CPU's program, and begins a stretch. */
void pmc_regions_follow_program(struct pmc_cpu *cpu);
/* Takes the turn that the clock says, and then each next. Does nothing in a pass with one turn. */
void pmc_turns_start(struct pmc_cpu *cpu);
/* Out of order: until the next is due. */
void pmc_turn_take(struct pmc_cpu *cpu, u32 turn);

#endif
