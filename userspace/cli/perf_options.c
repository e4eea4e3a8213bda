// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options of perf stat that we do not have, and what to use in the place of each. */
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "cli/perf_options.h"

#define NEEDS_PERF "use perf for that, while no session is running"
#define PLANNED "leave it out: a metric's events share a pass where they fit, as --dry-run shows"
#define OTHER_SUMS "use --per-core, --per-socket or --per-node, or sum the rows of --per-cpu"
#define ONE_TYPE "write the events as cpu_core/EVENT/ or cpu_atom/EVENT/"

/* stat_options in tools/perf/builtin-stat.c, of Linux 5.10 to 7.3. */
static const struct {
	const char *name;
	int letter;
	const char *fix;
} options[] = {
	{ "affinity", 0, "leave it out: each CPU is read in an interrupt" },
	{ "bpf-attr-map", 0, "leave it out: there is one session at a time" },
	{ "bpf-counters", 0, "leave it out; -a --by cgroup counts many cgroups at once" },
	{ "bpf-prog", 'b', "use --probe on the kernel function that runs the program" },
	{ "control", 0, "mark a region in the code, or use 'pmcctl start' and 'pmcctl stop'" },
	{ "cputype", 0, ONE_TYPE },
	{ "filter", 0, "tracepoints are not counted; --probe counts calls, as of syscall:read" },
	{ "for-each-cgroup", 0, "use -a --by cgroup, or -G for one" },
	{ "group", 'g', "put the events in braces, as in -e '{cycles,instructions}'" },
	{ "hide-zero-events", 0, "leave it out, and filter the rows of -x or --csv" },
	{ "hybrid-merge", 0, "add the rows of -x yourself: the core types' events differ" },
	{ "interval-clear", 0, "use 'pmcctl top'" },
	{ "iostat", 0, NEEDS_PERF },
	{ "log-fd", 0, "use -o /dev/fd/N" },
	{ "metric-no-group", 0, PLANNED },
	{ "metric-no-merge", 0, PLANNED },
	{ "metric-no-threshold", 0, "leave it out: no events are added for thresholds" },
	{ "metric-only", 0, "take the metrics from --json" },
	{ "no-affinity", 0, "leave it out: each CPU is read in an interrupt" },
	{ "no-big-num", 0, "use -x or --csv, whose numbers have no separators" },
	{ "no-csv-summary", 0, "use --no-summary, or cut the first column off" },
	{ "no-inherit", 'i', "use --by process or --by thread, and take the command's own row" },
	{ "no-merge", 0, "leave it out, as core types are never merged; -A shows each CPU" },
	{ "no-scale", 0, "leave it out: events that do not fit are counted in passes" },
	{ "null", 'n', "use -e duration_time" },
	{ "per-cache", 0, OTHER_SUMS },
	{ "per-cluster", 0, OTHER_SUMS },
	{ "per-die", 0, OTHER_SUMS },
	{ "percore-show-thread", 0, "use --per-core or --per-cpu" },
	{ "pfm-events", 0, "give the same names to -e" },
	{ "pmu-filter", 0, ONE_TYPE },
	{ "quiet", 0, "use -o /dev/null" },
	{ "record-tpebs", 0, NEEDS_PERF },
	{ "scale", 0, "use --multiplex; without it, events that do not fit are counted in passes" },
	{ "smi-cost", 0, NEEDS_PERF },
	{ "sync", 'S', "use --pre sync" },
	{ "table", 0, "use -r with -e duration_time and --json, which has every run" },
	{ "td-level", 0, "use --topdown, or -M TopdownL3 and its like" },
	{ "tpebs-mode", 0, NEEDS_PERF },
	{ "transaction", 'T', "use -M transaction" },
};

void pmc_refuse_perf_option(const char *name, int letter)
{
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		char both[8] = "";
		struct pmc_error error;

		if (name ? strcmp(name, options[i].name) != 0 : letter != options[i].letter)
			continue;
		if (options[i].letter)
			snprintf(both, sizeof(both), " (-%c)", options[i].letter);
		pmc_error_set(&error, "perf stat's --%s%s is not supported", options[i].name, both);
		pmc_error_fix(&error, "%s", options[i].fix);
		exit(pmc_print_error(&error, PMC_EXIT_USAGE));
	}
}
