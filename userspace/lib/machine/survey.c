// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finds this machine's online CPUs in sysfs, and runs on each of a hybrid's to learn its type. */
#include "lib/machine/survey.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/common/sysfs.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu"
#define SYSFS_SIZE 4097

static unsigned int type_rank(const struct pmc_vendor *vendor, const struct pmc_core_type *type)
{
	unsigned int rank = 0;

	while (rank < PMC_MAX_TYPES && vendor->type_names[rank] &&
	       strcmp(type->name, vendor->type_names[rank]))
		rank++;
	return rank;
}

/* Records the type of the online CPU at @position, keeping the types in order of rank. */
static int set_type(struct pmc_machine *machine, const struct pmc_vendor *vendor, size_t position,
		    const struct pmc_core_type *type)
{
	size_t index = 0;

	while (index < machine->type_count && machine->types[index].id != type->id)
		index++;
	if (index == PMC_MAX_TYPES)
		return -E2BIG;
	if (index == machine->type_count) {
		for (; index &&
		       type_rank(vendor, &machine->types[index - 1]) > type_rank(vendor, type);
		     index--)
			machine->types[index] = machine->types[index - 1];
		machine->types[index] = *type;
		machine->type_count++;
		for (size_t i = 0; i < position; i++)
			machine->type_of[i] += machine->type_of[i] >= index;
	}
	machine->type_of[position] = (unsigned char)index;
	return 0;
}

/* For a CPU outside our cpuset, where we cannot run CPUID: perf's sysfs files name its type. */
static bool ask_kernel(struct pmc_core_type *type, const struct pmc_machine *machine,
		       const struct pmc_vendor *vendor, unsigned int cpu)
{
	for (size_t i = 0; i < PMC_MAX_TYPES && vendor->type_names[i]; i++) {
		char path[64], line[SYSFS_SIZE];
		struct pmc_cpu_list cpus;
		bool found;

		snprintf(path, sizeof(path), PMC_PMU_DIRECTORY "/cpu_%s/cpus",
			 vendor->type_names[i]);
		if (!pmc_read_line(path, line, sizeof(line)) ||
		    pmc_cpu_list_parse(&cpus, line, NULL, NULL))
			continue;
		found = pmc_cpu_list_find(&cpus, cpu) >= 0;
		pmc_cpu_list_free(&cpus);
		if (found && vendor->describe_by_name(type, machine, vendor->type_names[i]))
			return true;
	}
	return false;
}

/* Reading this waits for a hotplug that is under way. */
static bool is_offline(unsigned int cpu)
{
	char path[64];

	snprintf(path, sizeof(path), CPU_DIRECTORY "/cpu%u/online", cpu);
	return pmc_file_says(path, "0");
}

/* -ENODEV for a CPU that is offline, and -EPERM for one outside our cpuset. */
static int move_to(unsigned int cpu, cpu_set_t *set, size_t size)
{
	CPU_ZERO_S(size, set);
	CPU_SET_S(cpu, size, set);
	/* The kernel refuses both alike, and the CPU may be back by the time that we ask. */
	for (int attempt = 0; attempt < 2; attempt++) {
		if (!sched_setaffinity(0, size, set))
			return 0;
		if (is_offline(cpu))
			return -ENODEV;
	}
	return -EPERM;
}

static int visit_cpus(struct pmc_machine *machine, const struct pmc_vendor *vendor, cpu_set_t *set,
		      size_t size, struct pmc_error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < machine->online.count; i++) {
		unsigned int cpu = machine->online.cpus[i];
		int err = move_to(cpu, set, size);
		struct pmc_core_type type;

		if (err == -ENODEV)
			continue;
		if (!err) {
			vendor->describe(&type, machine, pmc_cpuid_native);
		} else if (!ask_kernel(&type, machine, vendor, cpu)) {
			pmc_error_set(error, "cannot run on CPU %u to find its core type", cpu);
			pmc_error_fix(error, "run pmcctl outside this cpuset");
			return -EPERM;
		}
		if (set_type(machine, vendor, kept, &type))
			return pmc_fail(error, -E2BIG, "this CPU has more than %d core types",
					PMC_MAX_TYPES);
		machine->online.cpus[kept++] = cpu;
	}
	machine->online.count = kept;
	return kept ? 0 : pmc_fail(error, -ENODEV, "sysfs lists no CPU that is online");
}

/* The kernel refuses a mask that is shorter than its own, and does not say how long that is. */
cpu_set_t *pmc_get_affinity(size_t *size)
{
	for (size_t cpus = CPU_SETSIZE; cpus <= 1 << 20; cpus *= 2) {
		cpu_set_t *set = CPU_ALLOC(cpus);

		*size = CPU_ALLOC_SIZE(cpus);
		if (!set || !sched_getaffinity(0, *size, set))
			return set;
		CPU_FREE(set);
	}
	return NULL;
}

static int detect_hybrid(struct pmc_machine *machine, const struct pmc_vendor *vendor,
			 struct pmc_error *error)
{
	size_t size;
	cpu_set_t *original = pmc_get_affinity(&size), *one = original ? malloc(size) : NULL;
	int err;

	if (!one) {
		CPU_FREE(original);
		return pmc_fail(error, -ENOMEM, "cannot read this process's CPU affinity");
	}
	err = visit_cpus(machine, vendor, one, size, error);
	if (sched_setaffinity(0, size, original) && !err)
		err = pmc_fail(error, -EIO, "cannot restore this process's CPU affinity");
	free(one);
	CPU_FREE(original);
	return err;
}

static int detect_types(struct pmc_machine *machine, const struct pmc_vendor *vendor,
			struct pmc_error *error)
{
	machine->type_of = calloc(machine->online.count, sizeof(*machine->type_of));
	if (!machine->type_of)
		return pmc_fail(error, -ENOMEM, "out of memory");
	if (machine->hybrid)
		return detect_hybrid(machine, vendor, error);
	machine->type_count = 1;
	vendor->describe(&machine->types[0], machine, pmc_cpuid_native);
	return 0;
}

int pmc_machine_survey(struct pmc_machine *machine, const struct pmc_vendor *vendor,
		       struct pmc_error *error)
{
	char line[SYSFS_SIZE];
	int err;

	pmc_cpuid_machine(machine, pmc_cpuid_native);
	if (pmc_read_line(CPU_DIRECTORY "/cpu0/microcode/version", line, sizeof(line)))
		machine->microcode = (uint32_t)strtoul(line, NULL, 16);
	machine->smt = pmc_file_says(CPU_DIRECTORY "/smt/active", "1");

	if (!pmc_read_line(CPU_DIRECTORY "/online", line, sizeof(line))) {
		err = -errno;
		pmc_error_set(error, "cannot read " CPU_DIRECTORY "/online: %s", strerror(-err));
		pmc_error_fix(error, "mount sysfs on /sys");
		return err;
	}
	err = pmc_cpu_list_parse(&machine->online, line, NULL, error);
	if (!err)
		err = detect_types(machine, vendor, error);
	if (err)
		pmc_machine_free(machine);
	return err;
}

void pmc_machine_free(struct pmc_machine *machine)
{
	pmc_cpu_list_free(&machine->online);
	free(machine->type_of);
	machine->type_of = NULL;
}

int pmc_machine_type_of(const struct pmc_machine *machine, unsigned int cpu)
{
	long position = pmc_cpu_list_find(&machine->online, cpu);

	return position < 0 ? -1 : machine->type_of[position];
}

unsigned int pmc_cpu_core(unsigned int cpu)
{
	char path[96], line[SYSFS_SIZE];

	snprintf(path, sizeof(path), CPU_DIRECTORY "/cpu%u/topology/thread_siblings_list", cpu);
	return pmc_read_line(path, line, sizeof(line)) ? (unsigned int)strtoul(line, NULL, 10) :
							 cpu;
}
