// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options that say what stat and cache run, for how long and how often. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/workload_options.h"

#define MILLISECOND 1000000
#define YEAR 3.2e16

static int64_t parse_duration(const char *text)
{
	static const struct {
		const char *suffix;
		double nanoseconds;
	} units[] = { { "", 1e9 }, { "s", 1e9 }, { "ms", 1e6 }, { "m", 60e9 }, { "h", 3600e9 } };
	char *end;
	double value = strtod(text, &end);

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
		double time = value * units[i].nanoseconds;

		if (end == text + strspn(text, "0123456789.") && !strcmp(end, units[i].suffix) &&
		    time >= MILLISECOND && time <= YEAR)
			return (int64_t)time;
	}
	pmc_usage_error("--duration needs a time from 1ms to a year, such as 2 or 200ms, not '%s'",
			text);
}

bool pmc_workload_option(struct pmc_workload *workload, int key)
{
	switch (key) {
	case 'p':
		if (workload->pid)
			pmc_usage_error("-p takes one process");
		workload->pid = (pid_t)pmc_parse_number("-p", optarg, 1, INT_MAX);
		break;
	case 'a':
		workload->all_cpus = true;
		break;
	case PMC_KEY_DURATION:
		workload->duration = parse_duration(optarg);
		break;
	case 'I':
		workload->interval =
			(int64_t)pmc_parse_number("-I", optarg, 1, INT_MAX) * MILLISECOND;
		break;
	case 'r':
		workload->runs = (int)pmc_parse_number("-r", optarg, 1, PMC_RECORD_MAX_RUNS);
		break;
	case PMC_KEY_WARMUP:
		workload->warmups =
			(int)pmc_parse_number("--warmup", optarg, 0, PMC_RECORD_MAX_RUNS);
		break;
	default:
		return false;
	}
	return true;
}

void pmc_workload_settle(struct pmc_workload *workload, bool dry_run)
{
	if (workload->pid && workload->all_cpus)
		pmc_usage_error("-p counts a process and -a or -C counts CPUs; give only one");
	if (workload->command || dry_run)
		return;
	if (!workload->pid && !workload->all_cpus && !workload->duration)
		pmc_usage_error("nothing to count: give a command, -p PID, -a or -C CPUS");
	if (workload->warmups)
		pmc_usage_error("--warmup needs a command to run");
	if (workload->runs > 1 && !workload->duration)
		pmc_usage_error("-r needs a command to repeat, or --duration");
	workload->all_cpus = !workload->pid;
}
