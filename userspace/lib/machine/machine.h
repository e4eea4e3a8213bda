/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A description of a machine's CPUs and counters: this machine's, or any model's by name. */
#ifndef PMC_LIB_MACHINE_MACHINE_H
#define PMC_LIB_MACHINE_MACHINE_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/common/error.h"

#define PMC_MAX_TYPES 4

/* CPU numbers, ascending and without repeats. There may be holes. */
struct pmc_cpu_list {
	unsigned int *cpus;
	size_t count;
};

/* Parses "0,2-5". With @online, a CPU that is not in it is refused. -EINVAL for bad text. */
int pmc_cpu_list_parse(struct pmc_cpu_list *list, const char *text,
		       const struct pmc_cpu_list *online, struct pmc_error *error);
/* The position of @cpu in @list, or -1. */
long pmc_cpu_list_find(const struct pmc_cpu_list *list, unsigned int cpu);
/* "0,2-5" in a string to free(), or NULL without memory. */
char *pmc_cpu_list_format(const struct pmc_cpu_list *list);
void pmc_cpu_list_free(struct pmc_cpu_list *list);
/* This thread's affinity, of @size bytes, to CPU_FREE(); or NULL. */
cpu_set_t *pmc_get_affinity(size_t *size);

struct pmc_model;

/* Where a vendor's map of event files lists a type of core. */
struct pmc_signature {
	unsigned int family, model, stepping;
	const char *core_type; /* as perf has it on a hybrid, or NULL */
};

struct pmc_core_type {
	const char *name; /* "core", "atom" or "lowpower", as perf has them; NULL unless hybrid */
	uint32_t id; /* as the core_type of a struct pmc_program */
	const char *table; /* the name of its events' table, like "haswell"; NULL if not known */
	const struct pmc_model *model; /* NULL if only the event tables know it, or nothing does */
	struct pmc_signature signature;
	unsigned int version; /* of the PMU; 0 without one, and on AMD without PerfMonV2 */
	uint32_t general; /* a bit for each general counter that can be trusted */
	uint32_t fixed; /* likewise; 0 instructions, 1 cycles, 2 reference cycles, 3 slots */
	uint32_t avoided; /* general counters that exist but are left out of @general */
	const char *avoided_why; /* a sentence; NULL when none is avoided */
	unsigned int width, fixed_width; /* in bits */
	uint32_t absent; /* a bit for each architectural event that CPUID 0xa EBX denies */
	bool umask2, equal, tsx; /* selector bits 47:40, 36 and 33:32 exist */
	uint64_t prefetch_mask; /* the bits that stop prefetchers; 0 if not known */
	uint64_t prefetch_core_mask; /* those of them that are certain to exist */
};

struct pmc_machine {
	char vendor[13];
	char brand[49];
	unsigned int family, model, stepping;
	uint32_t microcode; /* 0 if not known */
	bool hypervisor;
	char hypervisor_name[13]; /* the signature of CPUID 0x40000000 */
	bool emulated; /* by QEMU's TCG */
	bool smt; /* some core has two threads online */
	bool hybrid; /* counts are kept apart by core type */
	struct pmc_cpu_list online; /* empty in a description by name */
	unsigned char *type_of; /* for each entry of @online, an index into @types */
	size_t type_count; /* at least 1; P-cores come first */
	struct pmc_core_type types[PMC_MAX_TYPES];
};

void pmc_machine_free(struct pmc_machine *machine);
/* The index in @machine->types of an online CPU, or -1. */
int pmc_machine_type_of(const struct pmc_machine *machine, unsigned int cpu);

/*
 * The core that a CPU of this machine belongs to, as the lowest number among its SMT siblings.
 * It reads a file on every call, which is why the description does not hold it.
 */
unsigned int pmc_cpu_core(unsigned int cpu);

#endif
