// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Describes the machine that we run on, from CPUID and sysfs. */
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/machine/cpuid.h"
#include "lib/intel/model.h"
#include "lib/common/sysfs.h"
#include "lib/common/text.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu"
#define PMU_DIRECTORY "/sys/bus/event_source/devices"
#define SYSFS_SIZE 4097

static const char *const type_names[] = { "core", "atom", "lowpower" };

static struct pmc_cpuid native_cpuid(uint32_t leaf, uint32_t subleaf)
{
	struct pmc_cpuid answer;

	__cpuid_count(leaf, subleaf, answer.eax, answer.ebx, answer.ecx, answer.edx);
	return answer;
}

static int read_line(const char *path, char line[static SYSFS_SIZE])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	line[0] = '\0';
	if (fd < 0)
		return -errno;
	length = read(fd, line, SYSFS_SIZE - 1);
	close(fd);
	if (length <= 0)
		return -EIO;
	line[length - (line[length - 1] == '\n')] = '\0';
	return 0;
}

static unsigned int type_rank(const struct pmc_core_type *type)
{
	unsigned int rank = 0;

	while (rank < PMC_COUNT_OF(type_names) && strcmp(type->name, type_names[rank]))
		rank++;
	return rank;
}

/* Records the type of the online CPU at @position, keeping the types in order of rank. */
static int set_type(struct pmc_machine *machine, size_t position, const struct pmc_core_type *type)
{
	size_t index = 0;

	while (index < machine->type_count && machine->types[index].id != type->id)
		index++;
	if (index == PMC_MAX_TYPES)
		return -E2BIG;
	if (index == machine->type_count) {
		for (; index && type_rank(&machine->types[index - 1]) > type_rank(type); index--)
			machine->types[index] = machine->types[index - 1];
		machine->types[index] = *type;
		machine->type_count++;
		for (size_t i = 0; i < position; i++)
			machine->type_of[i] += machine->type_of[i] >= index;
	}
	machine->type_of[position] = (unsigned char)index;
	return 0;
}

/* Leaf 0xa holds what all the core types of a hybrid have in common. */
static struct pmc_cpuid common_cpuid(uint32_t leaf, uint32_t subleaf)
{
	return leaf == 0x23 ? (struct pmc_cpuid){} : native_cpuid(leaf, subleaf);
}

/* For a CPU outside our cpuset, where we cannot run CPUID: perf's sysfs files name its type. */
static int ask_kernel(struct pmc_core_type *type, const struct pmc_machine *machine,
		      unsigned int cpu)
{
	for (size_t i = 0; i < PMC_COUNT_OF(type_names); i++) {
		uint32_t id = pmc_model_type_id(machine, type_names[i]);
		char path[64], line[SYSFS_SIZE];
		struct pmc_cpu_list cpus;
		bool found;

		snprintf(path, sizeof(path), PMU_DIRECTORY "/cpu_%s/cpus", type_names[i]);
		if (!id || read_line(path, line) || pmc_cpu_list_parse(&cpus, line, NULL, NULL))
			continue;
		found = pmc_cpu_list_find(&cpus, cpu) >= 0;
		pmc_cpu_list_free(&cpus);
		if (!found)
			continue;
		pmc_cpuid_core_type(type, machine, common_cpuid);
		pmc_model_apply(type, pmc_model_find(machine, id));
		type->id = id;
		type->name = type_names[i];
		return 0;
	}
	return -EPERM;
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

static int visit_cpus(struct pmc_machine *machine, cpu_set_t *set, size_t size,
		      struct pmc_error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < machine->online.count; i++) {
		unsigned int cpu = machine->online.cpus[i];
		int err = move_to(cpu, set, size);
		struct pmc_core_type type;

		if (err == -ENODEV)
			continue;
		if (!err) {
			pmc_cpuid_core_type(&type, machine, native_cpuid);
		} else if (ask_kernel(&type, machine, cpu)) {
			pmc_error_set(error, "cannot run on CPU %u to find its core type", cpu);
			pmc_error_fix(error, "run pmcctl outside this cpuset");
			return -EPERM;
		}
		if (set_type(machine, kept, &type))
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

static int detect_hybrid(struct pmc_machine *machine, struct pmc_error *error)
{
	size_t size;
	cpu_set_t *original = pmc_get_affinity(&size), *one = original ? malloc(size) : NULL;
	int err;

	if (!one) {
		CPU_FREE(original);
		return pmc_fail(error, -ENOMEM, "cannot read this process's CPU affinity");
	}
	err = visit_cpus(machine, one, size, error);
	if (sched_setaffinity(0, size, original) && !err)
		err = pmc_fail(error, -EIO, "cannot restore this process's CPU affinity");
	free(one);
	CPU_FREE(original);
	return err;
}

static int detect_types(struct pmc_machine *machine, struct pmc_error *error)
{
	machine->type_of = calloc(machine->online.count, sizeof(*machine->type_of));
	if (!machine->type_of)
		return pmc_fail(error, -ENOMEM, "out of memory");
	if (machine->hybrid)
		return detect_hybrid(machine, error);
	machine->type_count = 1;
	pmc_cpuid_core_type(&machine->types[0], machine, native_cpuid);
	return 0;
}

int pmc_machine_detect(struct pmc_machine *machine, struct pmc_error *error)
{
	char line[SYSFS_SIZE];
	int err;

	pmc_cpuid_machine(machine, native_cpuid);
	if (!read_line(CPU_DIRECTORY "/cpu0/microcode/version", line))
		machine->microcode = (uint32_t)strtoul(line, NULL, 16);
	machine->smt = !read_line(CPU_DIRECTORY "/smt/active", line) && line[0] == '1';

	err = read_line(CPU_DIRECTORY "/online", line);
	if (err) {
		pmc_error_set(error, "cannot read " CPU_DIRECTORY "/online: %s", strerror(-err));
		pmc_error_fix(error, "mount sysfs on /sys");
		return err;
	}
	err = pmc_cpu_list_parse(&machine->online, line, NULL, error);
	if (!err)
		err = detect_types(machine, error);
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
	return read_line(path, line) ? cpu : (unsigned int)strtoul(line, NULL, 10);
}
