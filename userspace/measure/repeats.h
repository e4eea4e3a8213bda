/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Measuring a command, a process or CPUs: warm-ups, runs, and the passes of each. */
#ifndef PMC_MEASURE_REPEATS_H
#define PMC_MEASURE_REPEATS_H

#include "measure/command.h"
#include "measure/measurement.h"

struct pmc_workload {
	char **command; /* or NULL */
	bool all_cpus; /* unless the measurement has targets */
	int64_t duration, interval; /* in nanoseconds, or 0 */
	int runs, warmups;
	bool intervals_per_cpu;
	/* Called when an interval has been added. False if it could not be written. */
	bool (*show_interval)(const struct pmc_record *record, void *context);
	void *context;
};

/* Starts zeroed. */
struct pmc_ending {
	int command_status; /* the first that was not 0, as a shell would give it */
	bool incomplete; /* for another reason than a signal to us or to the command */
};

/* Fails only if @m->record has nothing to report. */
int pmc_measure_workload(struct pmc_measurement *m, const struct pmc_workload *workload,
			 struct pmc_watch *watch, struct pmc_ending *ending,
			 struct pmc_error *error);

#endif
