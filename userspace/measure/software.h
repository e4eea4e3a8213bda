/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The events that the kernel counts for us beside each pass, such as task-clock. */
#ifndef PMC_MEASURE_SOFTWARE_H
#define PMC_MEASURE_SOFTWARE_H

#include <sys/types.h>

#include "lib/device/pmu.h"
#include "measure/targets.h"
#include "record/owner.h"

struct pmc_software;

/*
 * For the counts that @record has of @events, on @targets if there are any. NULL if there is
 * nothing to count; the functions below then do nothing. What the kernel refuses stays not
 * measured, and the record says why.
 */
struct pmc_software *pmc_software_new(struct pmc_record *record,
				      const struct pmc_event_list *events,
				      const struct pmc_targets *targets,
				      const struct pmc_cpu_list *cpus);
void pmc_software_free(struct pmc_software *software);

/* Before a pass. Without targets it counts @child from its exec, or with 0 the CPUs. */
void pmc_software_open(struct pmc_software *software, pid_t child);
/* Counts from zero. */
void pmc_software_reset(struct pmc_software *software);
void pmc_software_read(struct pmc_software *software);
/* Takes the module's @reading of the same moment, for what spoils ours. A @final one ends them. */
void pmc_software_settle(struct pmc_software *software, const struct pmc_reading *reading,
			 bool final);

/* These follow pmc_pass_add_interval(), pmc_pass_end() and pmc_measurement_add_run(). */
int pmc_software_add_interval(struct pmc_software *software, int run, int pass, double time,
			      bool per_cpu, struct pmc_error *error);
void pmc_software_end_pass(struct pmc_software *software, size_t pass);
int pmc_software_add_run(struct pmc_software *software, int run, struct pmc_error *error);

#endif
