/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What stat and cache share: a target, counted in passes and runs, and its report. */
#ifndef PMC_CLI_JOB_H
#define PMC_CLI_JOB_H

#include "measure/command.h"
#include "measure/prepare.h"
#include "output/file.h"

enum {
	PMC_KEY_DURATION = PMC_KEY_OWN,
	PMC_KEY_WARMUP,
	PMC_KEY_PER_PASS,
	PMC_KEY_DRY_RUN,
	PMC_KEY_STORES,
	PMC_KEY_PLOT,
};

extern const struct pmc_option pmc_job_options[];

struct pmc_job {
	struct pmc_setup setup;
	struct pmc_output_options output_options;
	char **command; /* or NULL */
	pid_t pid; /* or 0 */
	bool all_cpus, dry_run;
	int64_t duration, interval; /* in nanoseconds, or 0 */
	int runs, warmups;
	const char *plot;

	struct pmc_output output;
	struct pmc_stream stream;
	bool write_failed;
	struct pmc_error write_error;
	struct pmc_watch watch;
	int command_status; /* the first that was not 0, as a shell would give it */
	bool incomplete; /* for another reason than a signal to us or to the command */
};

/* Parses the options into a zeroed @job, measures and reports. Returns the exit status. */
int pmc_job_main(struct pmc_job *job, int argc, char **argv);
/* Runs every pass of every run. Returns 0 if there is a record to report, else an exit status. */
int pmc_job_measure(struct pmc_job *job);

#endif
