/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sockets and NUMA nodes of this machine's CPUs. */
#ifndef PMC_MEASURE_PLACES_H
#define PMC_MEASURE_PLACES_H

#include "record/record.h"

/* -1 if it is not known, as the socket of an offline CPU is not. */
int pmc_cpu_socket(unsigned int cpu);
int pmc_cpu_node(unsigned int cpu);

/* Adds both for the CPUs that @record describes. It takes two look-ups for each. */
void pmc_describe_places(struct pmc_record *record);

#endif
