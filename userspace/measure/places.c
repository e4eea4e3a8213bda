// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The sockets and NUMA nodes of this machine's CPUs. */
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/common/sysfs.h"
#include "measure/places.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu/cpu%u/"

int pmc_cpu_socket(unsigned int cpu)
{
	char path[96], text[16];

	snprintf(path, sizeof(path), CPU_DIRECTORY "topology/physical_package_id", cpu);
	return pmc_read_line(path, text, sizeof(text)) ? (int)strtol(text, NULL, 10) : -1;
}

int pmc_cpu_node(unsigned int cpu)
{
	char pattern[64];
	int length = snprintf(pattern, sizeof(pattern), CPU_DIRECTORY "node", cpu), node;
	glob_t found;

	snprintf(pattern + length, sizeof(pattern) - length, "[0-9]*");
	/* To a kernel without NUMA, all is one node. */
	if (glob(pattern, 0, NULL, &found))
		return access("/sys/devices/system/node", F_OK) ? 0 : -1;
	node = (int)strtol(found.gl_pathv[0] + length, NULL, 10);
	globfree(&found);
	return node;
}

void pmc_describe_places(struct pmc_record *record)
{
	for (unsigned int cpu = 0; cpu < record->machine.holders[PMC_PART_CORE]->len; cpu++) {
		if (pmc_record_holder(record, PMC_PART_CORE, (int)cpu) < 0)
			continue;
		pmc_record_set_holder(record, PMC_PART_SOCKET, (int)cpu, pmc_cpu_socket(cpu));
		pmc_record_set_holder(record, PMC_PART_NODE, (int)cpu, pmc_cpu_node(cpu));
	}
}
