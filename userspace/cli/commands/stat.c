// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl stat: count a command, a process, or CPUs for a time. */
#include "cli/job.h"

static int run(int argc, char **argv)
{
	struct pmc_job job = { .output_options.render.view = PMC_VIEW_COUNTS };

	return pmc_job_main(&job, argc, argv);
}

static const struct pmc_option options[] = { PMC_OPTION_EVENT, { .more = pmc_job_options } };

const struct pmc_command pmc_command_stat = {
	.name = "stat",
	.summary = "count a command, a process, or CPUs for a time",
	.usage = "[-e EVENTS] [OPTIONS] [-- COMMAND]",
	.details =
		"A command is counted with its threads and children, and the report goes to\n"
		"standard error. Without -e, the events are instructions, cycles, and L1 hits and\n"
		"misses. If they do not fit the counters, the command runs once for each pass.\n",
	.example = "pmcctl stat -e l1_hit,l1_miss -- ./my-program\n"
		   "pmcctl stat -a --duration 10 -I 1000",
	.options = options,
	.runs_command = true,
	.run = run,
};
