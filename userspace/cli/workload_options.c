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

static void set_kind(struct pmc_targets *targets, enum pmc_target kind)
{
	if (targets->kind && targets->kind != kind)
		pmc_usage_error("give only one of -p, -t and -G");
	targets->kind = kind;
}

static void add_tasks(struct pmc_targets *targets, enum pmc_target kind, const char *option)
{
	set_kind(targets, kind);
	for (char *rest = optarg; rest;) {
		int32_t id = (int32_t)pmc_parse_number(option, strsep(&rest, ","), 1, INT_MAX);
		bool is_new = true;

		for (unsigned int i = 0; i < targets->count; i++)
			is_new = is_new && targets->ids[i] != id;
		if (is_new && targets->count == PMC_MOST_TASKS)
			pmc_usage_error("%s takes at most %d; count their cgroup with -G", option,
					PMC_MOST_TASKS);
		if (is_new)
			targets->ids[targets->count++] = id;
	}
}

/* perf takes a list, with a cgroup for each event. */
static void set_cgroup(struct pmc_targets *targets)
{
	set_kind(targets, PMC_TARGET_CGROUP);
	for (char *rest = optarg; rest;) {
		const char *name = strsep(&rest, ",");

		if (!*name || (targets->cgroup && strcmp(targets->cgroup, name) != 0))
			pmc_usage_error(
				"-G takes one cgroup for all events; -a --by cgroup counts each of them");
		targets->cgroup = name;
	}
}

bool pmc_workload_option(struct pmc_workload *workload, struct pmc_targets *targets, int key)
{
	switch (key) {
	case 'p':
		add_tasks(targets, PMC_TARGET_PROCESS, "-p");
		break;
	case 't':
		add_tasks(targets, PMC_TARGET_THREADS, "-t");
		break;
	case 'G':
		set_cgroup(targets);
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

void pmc_workload_settle(struct pmc_workload *workload, const struct pmc_targets *targets,
			 bool dry_run)
{
	if (pmc_targets_can_end(targets) && workload->all_cpus)
		pmc_usage_error("%s and -a or -C counts CPUs; give only one",
				targets->kind == PMC_TARGET_PROCESS ? "-p counts a process" :
								      "-t counts a thread");
	if (workload->command || dry_run)
		return;
	if (!targets->kind && !workload->all_cpus && !workload->duration)
		pmc_usage_error(
			"nothing to count: give a command, -p PID, -G CGROUP, -a or -C CPUS");
	if (workload->warmups)
		pmc_usage_error("--warmup needs a command to run");
	if (workload->runs > 1 && !workload->duration)
		pmc_usage_error("-r needs a command to repeat, or --duration");
	workload->all_cpus = !targets->kind;
}
