// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The constants of perf's formulas, such as #SMT_on. */
#include <math.h>
#include <unistd.h>

#include "analysis/metrics/request.h"

/* How many different values the online CPUs have in a file of their topology. */
static double count_different(const struct pmc_machine *machine, const char *file)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; i < machine->online.count; i++) {
		g_autofree char *path = g_strdup_printf("/sys/devices/system/cpu/cpu%u/topology/%s",
							machine->online.cpus[i], file);
		char *text;

		if (!g_file_get_contents(path, &text, NULL, NULL))
			return NAN;
		g_hash_table_add(seen, text);
	}
	return g_hash_table_size(seen);
}

bool pmc_binding_constant(const struct pmc_binding *binding, const char *name, double *value)
{
	const struct pmc_machine *machine = binding->machine;
	double smt = binding->smt == PMC_UNKNOWN ? NAN : binding->smt == PMC_YES ? 1.0 : 0.0;
	const struct {
		const char *name;
		double value;
		const char *file;
	} constants[] = {
		{ "#smt_on", smt },
		/* Regions, tasks and CPUs are each counted apart from their siblings. */
		{ "#core_wide", 1 - smt },
		{ "#num_cpus", NAN },
		{ "#num_cpus_online", machine ? (double)machine->online.count : NAN },
		{ "#num_cores", NAN, "thread_siblings_list" },
		{ "#num_dies", NAN, "die_cpus_list" },
		{ "#num_packages", NAN, "core_siblings_list" },
		{ "#has_pmem", NAN },
		{ "#system_tsc_freq", NAN },
		{ "#target_cpu", NAN },
		{ "#slots", NAN },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(constants); i++) {
		if (g_ascii_strcasecmp(name, constants[i].name))
			continue;
		*value = constants[i].value;
		if (machine && constants[i].file)
			*value = count_different(machine, constants[i].file);
		else if (machine && !strcmp(constants[i].name, "#num_cpus"))
			*value = (double)sysconf(_SC_NPROCESSORS_CONF);
		else if (machine && !strcmp(constants[i].name, "#has_pmem"))
			*value = !access("/sys/firmware/acpi/tables/NFIT", F_OK);
		return true;
	}
	return false;
}
