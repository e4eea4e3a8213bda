// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Where patterns run: the CPUs that this process may use, and how far apart they are. */
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/geometry.h"
#include "bench/topology.h"
#include "measure/places.h"
#include "output/memory.h"

int pmc_allowed_cpus(struct pmc_cpu_list *allowed, const struct pmc_machine *machine,
		     struct pmc_error *error)
{
	size_t size;
	cpu_set_t *set = pmc_get_affinity(&size);

	if (!set)
		return pmc_fail(error, -EIO, "cannot read the affinity mask: %s", strerror(errno));
	allowed->count = 0;
	allowed->cpus = g_new(unsigned int, machine->online.count);
	for (size_t i = 0; i < machine->online.count; i++)
		if (CPU_ISSET_S(machine->online.cpus[i], size, set))
			allowed->cpus[allowed->count++] = machine->online.cpus[i];
	CPU_FREE(set);
	return 0;
}

int pmc_pin(unsigned int cpu, struct pmc_error *error)
{
	size_t size = CPU_ALLOC_SIZE(cpu + 1);
	cpu_set_t *set = pmc_need(CPU_ALLOC(cpu + 1));
	int reason;

	CPU_ZERO_S(size, set);
	CPU_SET_S(cpu, size, set);
	reason = sched_setaffinity(0, size, set) ? errno : 0;
	CPU_FREE(set);
	if (!reason)
		return 0;
	pmc_error_set(error, "cannot run on CPU %u: %s", cpu, strerror(reason));
	pmc_error_fix(error, "choose, with -C, a CPU that is online and in this process's cpuset");
	return -ENXIO;
}

static bool has_l3(unsigned int cpu, const struct pmc_core_type *type)
{
	struct pmc_geometry geometry;

	return !pmc_pin(cpu, NULL) && !pmc_geometry_read(&geometry, type, NULL) &&
	       geometry.size[PMC_L3];
}

/* Meteor Lake's two cores without an L3 come last, and have the type of the other E-cores. */
int pmc_choose_cpu(const struct pmc_machine *machine, const struct pmc_cpu_list *cpus, size_t type)
{
	int last = -1;

	for (size_t i = cpus->count; i--;) {
		if (pmc_machine_type_of(machine, cpus->cpus[i]) != (int)type)
			continue;
		if (has_l3(cpus->cpus[i], &machine->types[type]))
			return (int)cpus->cpus[i];
		if (last < 0)
			last = (int)cpus->cpus[i];
	}
	return last;
}

struct pmc_place pmc_place_of(unsigned int cpu)
{
	return (struct pmc_place){ cpu, pmc_cpu_core(cpu), pmc_cpu_node(cpu), pmc_cpu_socket(cpu) };
}

static int distance(const struct pmc_place *a, const struct pmc_place *b)
{
	if (a->core == b->core)
		return 0;
	return 1 + (a->node != b->node) + 2 * (a->package != b->package);
}

size_t pmc_keep_furthest(struct pmc_place *places, size_t count, const struct pmc_place *home)
{
	int furthest = 0, node = -1;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (distance(&places[i], home) > furthest) {
			furthest = distance(&places[i], home);
			node = places[i].node;
		}
	}
	for (size_t i = 0; furthest && i < count; i++)
		if (distance(&places[i], home) == furthest && places[i].node == node)
			places[kept++] = places[i];
	return kept;
}
