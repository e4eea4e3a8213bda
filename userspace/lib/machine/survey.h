/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds this machine's online CPUs, and the core type of each. */
#ifndef PMC_LIB_MACHINE_SURVEY_H
#define PMC_LIB_MACHINE_SURVEY_H

#include "lib/machine/cpuid.h"

#define PMC_PMU_DIRECTORY "/sys/bus/event_source/devices"

/* What only the folder of a CPU's maker knows. */
struct pmc_vendor {
	/* perf's names for the core types of a hybrid, in the order in which they are listed. */
	const char *type_names[PMC_MAX_TYPES];
	/* Describes the CPU that answers. */
	void (*describe)(struct pmc_core_type *type, const struct pmc_machine *machine,
			 pmc_cpuid_fn *cpuid);
	/* The same without running on such a CPU. False if the machine is not known to have one. */
	bool (*describe_by_name)(struct pmc_core_type *type, const struct pmc_machine *machine,
				 const char *name);
};

int pmc_machine_survey(struct pmc_machine *machine, const struct pmc_vendor *vendor,
		       struct pmc_error *error);

#endif
