// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Builds the machine from the plugin's arguments. A guest boots once, with nothing counted, and
 * is saved; every run resumes that copy. QEMU saves no plugin state, so save=FILE writes the
 * PMU's registers at exit and resume=FILE reads them back.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <qemu-plugin.h>

#include "vpmu.h"

#if QEMU_PLUGIN_VERSION < 7
#error "the emulated PMU needs version 7 of the plugin API (QEMU 11.1) to write registers"
#endif

QEMU_PLUGIN_EXPORT int qemu_plugin_version = QEMU_PLUGIN_VERSION;

struct machine pmc_machine = { .threads = 1, .sockets = 1 };

static const char *const fault_names[FAULTS] = {
	[FAST_WRAP] = "fast-wrap",
	[DEAD_COUNTER] = "dead-counter",
	[UNDERCOUNT] = "undercount",
	[MISATTRIBUTE] = "misattribute",
	[UNCLASSIFIED] = "unclassified",
	[NO_COUNT] = "no-count",
	[WRITE_FAULT] = "write-fault",
	[WRITE_IGNORED] = "write-ignored",
	[FIRMWARE] = "firmware",
	[TSX_ABORT] = "tsx-abort",
	[POWER_LOSS] = "power-loss",
	[NO_PREFETCH_MSR] = "no-prefetch-msr",
	[FEW_PREFETCH_BITS] = "few-prefetch-bits",
	[FULL_QUEUE] = "full-queue",
	[KVM_SHARED] = "kvm-shared",
	[KVM_NO_COUNT] = "kvm-no-count",
	[KVM_NARROW] = "kvm-narrow",
	[LEGACY_COUNTERS] = "legacy-counters",
};

static char *state_path;

static bool add_fault(const char *name)
{
	for (int fault = 0; fault < FAULTS; fault++) {
		if (!strcmp(name, fault_names[fault])) {
			pmc_machine.faults |= BIT(fault);
			return true;
		}
	}
	return false;
}

static bool parse(const char *argument)
{
	const char *value = strchr(argument, '=') + 1;

	if (g_str_has_prefix(argument, "fault="))
		return add_fault(value);
	if (g_str_has_prefix(argument, "cpu="))
		pmc_machine.model = pmc_model_find(value);
	else if (g_str_has_prefix(argument, "threads="))
		pmc_machine.threads = strtoul(value, NULL, 10);
	else if (g_str_has_prefix(argument, "sockets="))
		pmc_machine.sockets = strtoul(value, NULL, 10);
	else if (g_str_has_prefix(argument, "memory="))
		pmc_machine.no_memory = !strcmp(value, "off");
	else if (g_str_has_prefix(argument, "save=") || g_str_has_prefix(argument, "resume="))
		state_path = g_strdup(value);
	else
		return false;
	pmc_machine.up |= g_str_has_prefix(argument, "resume=");
	return true;
}

/* A hybrid's later cores are E-cores. */
static const struct core_type *type_of(unsigned int core, unsigned int cores)
{
	const struct model *model = pmc_machine.model;
	unsigned int p_cores = model->types[1] ? (cores + 1) / 2 : cores;

	if (model->last && core > p_cores && core == cores - 1)
		return model->last;
	return model->types[core >= p_cores];
}

/* QEMU numbers threads first, then cores, then sockets. */
static void lay_out_cpus(void)
{
	struct machine *m = &pmc_machine;
	unsigned int per_socket = m->nr_cpus / m->sockets, cores = m->nr_cpus / m->threads;

	while (BIT(m->socket_bits) < per_socket)
		m->socket_bits++;
	for (unsigned int n = 0; n < m->nr_cpus; n++) {
		struct cpu *cpu = &m->cpus[n];

		cpu->type = type_of(n / m->threads, cores);
		cpu->first = cpu - n % m->threads;
		cpu->sibling = m->threads == 2 ? &m->cpus[n ^ 1] : NULL;
		cpu->apic_id = n / per_socket << m->socket_bits | n % per_socket;
		pmc_cache_init(cpu, cpu - n % per_socket);
		if (cpu->type)
			pmc_pmu_reset(cpu);
	}
}

static void transfer_registers(void *unused)
{
	FILE *file = fopen(state_path, pmc_machine.up ? "r" : "w");
	size_t done = 0;

	for (unsigned int n = 0; file && n < pmc_machine.nr_cpus; n++) {
		struct pmu *pmu = &pmc_machine.cpus[n].pmu;

		done += pmc_machine.up ? fread(pmu, sizeof(*pmu), 1, file) :
					 fwrite(pmu, sizeof(*pmu), 1, file);
	}
	if (!file || fclose(file) || done != pmc_machine.nr_cpus) {
		perror(state_path);
		_Exit(EXIT_FAILURE);
	}
	for (unsigned int n = 0; n < pmc_machine.nr_cpus; n++)
		pmc_pmu_update(&pmc_machine.cpus[n]);
}

QEMU_PLUGIN_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const qemu_info_t *info, int argc,
					   char **argv)
{
	for (int i = 0; i < argc; i++) {
		if (!parse(argv[i])) {
			fprintf(stderr, "vpmu: unknown argument %s\n", argv[i]);
			return -1;
		}
	}
	pmc_machine.nr_cpus = info->system.max_vcpus;
	if (!pmc_machine.model || !state_path || pmc_machine.nr_cpus > MAX_CPUS) {
		fprintf(stderr, "vpmu: needs a known cpu=, save= or resume=, and at most %d CPUs\n",
			MAX_CPUS);
		return -1;
	}
	pmc_machine.amd = pmc_machine.model->max_extended_leaf;
	lay_out_cpus();
	if (pmc_machine.up)
		transfer_registers(NULL);
	else
		qemu_plugin_register_atexit_cb(id, transfer_registers, NULL);
	pmc_plugin_install(id);
	return 0;
}
