/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What start, stat and cache share: from their options to a meter that is ready to count. */
#ifndef PMC_MEASURE_PREPARE_H
#define PMC_MEASURE_PREPARE_H

#include "cli/cli.h"
#include "measure/measurement.h"

/* clang-format off */
#define PMC_OPTION_EVENT { "event", 'e', "EVENTS", "count these: a,b or {a,b} or @FILE" }
#define PMC_OPTION_CPUS { "cpu", 'C', "CPUS", "count everything on these CPUs, such as 0,2-3" }
/* clang-format on */

extern const struct pmc_option pmc_setup_options[];

/* Starts zeroed. */
struct pmc_setup {
	const char **event_texts; /* with none, a default set is counted */
	size_t n_event_texts;
	const char *cpu_text;
	bool cache; /* add the events of the cache report */
	struct pmc_meter_options meter_options;
	struct pmc_plan_options plan_options;

	struct pmc_machine machine;
	struct pmc_event_list events;
	struct pmc_plan plan;
	struct pmc_meter *meter;
};

/* Takes either option above or any in the table, and returns whether @key was one. */
bool pmc_setup_option(struct pmc_setup *setup, int key);
void pmc_setup_add_events(struct pmc_setup *setup, const char *text);

/* Both return an exit status, and have printed the error if that is not 0. */
/* Describes the machine, reads the events and plans them. Changes nothing. */
int pmc_setup_plan(struct pmc_setup *setup);
/* Takes the PMU, plans again if some counters cannot be used, and prepares the record. */
int pmc_setup_open(struct pmc_setup *setup);

/* Prints how the events were read and placed, where that is worth knowing. */
void pmc_setup_print_notes(const struct pmc_setup *setup);
/* "all CPUs" or "CPUs 0-1", as a text of the meter's record. */
const char *pmc_setup_cpu_text(const struct pmc_setup *setup);
void pmc_setup_free(struct pmc_setup *setup);

#endif
