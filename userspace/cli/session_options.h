/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options that say what to count, and the steps from them to an open session. */
#ifndef PMC_CLI_SESSION_OPTIONS_H
#define PMC_CLI_SESSION_OPTIONS_H

#include "cli/output_options.h"
#include "measure/measurement.h"

/* clang-format off */
#define PMC_OPTION_EVENT { "event", 'e', "EVENTS", "count these: a,b or {a,b} or @FILE" }
#define PMC_OPTION_CPUS { "cpu", 'C', "CPUS", "count everything on these CPUs, such as 0,2-3" }
/* clang-format on */

/* The second has the first, and the parts and details that only a whole report shows. */
extern const struct pmc_option pmc_counting_options[], pmc_session_options[];

/* Takes any option above, and returns whether @key was one. The text of -C goes to @cpus. */
bool pmc_session_option(struct pmc_measurement *m, const char **cpus, int key);
/* Takes the argument of --by, or exits. */
void pmc_set_by(struct pmc_parts_wanted *parts, const char *name);

/* These print their errors, and return an exit status. @cpus may be NULL. */
/* Detects the machine and reads @cpus. */
int pmc_find_machine(struct pmc_measurement *m, const char *cpus);
/* The same, and plans the events and what the files of @output need. Changes nothing. */
int pmc_plan_session(struct pmc_measurement *m, const char *cpus,
		     const struct pmc_output_options *output);
/* Takes the PMU, plans again if some counters cannot be used, and starts the record. */
int pmc_open_session(struct pmc_measurement *m, const char *cpus,
		     const struct pmc_output_options *output);

/* How the events were read and placed, where that is worth knowing. */
void pmc_print_plan_notes(const struct pmc_measurement *m);

#endif
