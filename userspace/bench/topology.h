/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where patterns run: the CPUs that this process may use, and how far apart they are. */
#ifndef PMC_BENCH_TOPOLOGY_H
#define PMC_BENCH_TOPOLOGY_H

#include "lib/machine/machine.h"

struct pmc_place {
	unsigned int cpu;
	unsigned int core; /* the same for SMT siblings */
	int node, package; /* -1 if the kernel does not say */
};

/* The online CPUs in the caller's affinity mask. */
int pmc_allowed_cpus(struct pmc_cpu_list *allowed, const struct pmc_machine *machine,
		     struct pmc_error *error);
/* Moves the calling thread to @cpu, and keeps it there. */
int pmc_pin(unsigned int cpu, struct pmc_error *error);
/*
 * The last of @cpus with this core type, since CPU 0 takes the most interrupts, and one that has
 * an L3 if any does; or -1. It may leave the caller pinned to any of them.
 */
int pmc_choose_cpu(const struct pmc_machine *machine, const struct pmc_cpu_list *cpus, size_t type);

struct pmc_place pmc_place_of(unsigned int cpu);
/*
 * Keeps, at the start of @places, those that are on one node as far from @home as can be: in
 * another package, else another node, else the other cores of the same node. Returns how many.
 */
size_t pmc_keep_furthest(struct pmc_place *places, size_t count, const struct pmc_place *home);

#endif
