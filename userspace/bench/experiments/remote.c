// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Remote lines: reading objects that threads on another NUMA node have just read or written. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "bench/experiment.h"
#include "bench/topology.h"

#define OBJECTS 100000
#define THREADS 5

struct visitor {
	pthread_t thread;
	unsigned int cpu;
	pmc_pattern *pattern;
	struct pmc_lines *objects;
	struct pmc_error error;
	int err;
};

static void describe_places(struct pmc_bench *bench, const struct pmc_place *home,
			    const struct pmc_place *away)
{
	const char *verb = bench->options.write ? "write" : "read";

	if (away->node != home->node)
		pmc_say(bench->setting,
			"CPU %u is on node %d; five threads on node %d %s the objects.", home->cpu,
			home->node, away->node, verb);
	else
		pmc_say(bench->setting,
			"The CPUs that this process may use are on one NUMA node, so five threads %s the objects from another core: CPU %u, or those after it.",
			verb, away->cpu);
}

static int place_visitors(struct pmc_bench *bench, struct visitor *visitors,
			  struct pmc_error *error)
{
	const struct pmc_cpu_list *allowed = bench->options.allowed;
	g_autofree struct pmc_place *places = g_new(struct pmc_place, allowed->count);
	struct pmc_place home = pmc_place_of(bench->options.cpu);
	size_t count;

	for (size_t i = 0; i < allowed->count; i++)
		places[i] = pmc_place_of(allowed->cpus[i]);
	count = pmc_keep_furthest(places, allowed->count, &home);
	for (size_t i = 0; count && i < THREADS; i++)
		visitors[i] = (struct visitor){
			.cpu = places[i % count].cpu,
			.pattern = bench->options.write ? pmc_scan_store : pmc_scan_load,
			.objects = &bench->lines[0],
		};
	if (count) {
		describe_places(bench, &home, places);
		return 0;
	}
	pmc_error_set(error, "remote needs a second core, and this process may use only CPU %u's",
		      home.cpu);
	pmc_error_fix(error, "run it with a wider affinity mask, or on a machine with more cores");
	return -ENXIO;
}

static int setup(struct pmc_bench *bench, struct pmc_error *error)
{
	struct pmc_lines *objects = &bench->lines[0];
	int err;

	bench->own = g_new0(struct visitor, THREADS);
	err = place_visitors(bench, bench->own, error) ?:
		      pmc_lines_map(objects, OBJECTS, PMC_LINE, error);
	if (err)
		return err;
	pmc_lines_keep_in_place(objects);
	/* A scan would be prefetched where that cannot be stopped, and AMD counts only demand. */
	if (bench->amd)
		pmc_lines_link(objects);
	pmc_bench_add_row(bench, bench->options.write ? "written" : "read",
			  bench->amd ? pmc_chase : pmc_scan_load, OBJECTS, OBJECTS);
	return 0;
}

static void *visit(void *context)
{
	struct visitor *visitor = context;

	visitor->err = pmc_pin(visitor->cpu, &visitor->error);
	if (!visitor->err)
		visitor->pattern(visitor->objects, OBJECTS);
	return NULL;
}

static int run(struct pmc_bench *bench, struct pmc_error *error)
{
	struct visitor *visitors = bench->own;
	size_t started;
	int err = 0;

	pmc_scan_store(&bench->lines[0], OBJECTS);
	pmc_lines_flush(&bench->lines[0], 1);
	for (started = 0; started < THREADS; started++) {
		err = -pthread_create(&visitors[started].thread, NULL, visit, &visitors[started]);
		if (err) {
			pmc_error_set(error, "cannot start a thread: %s", strerror(-err));
			break;
		}
	}
	for (size_t i = 0; i < started; i++) {
		pthread_join(visitors[i].thread, NULL);
		if (visitors[i].err) {
			err = visitors[i].err;
			*error = visitors[i].error;
		}
	}
	if (!err)
		pmc_count_call(&bench->rows[0].counted);
	return err;
}

static void conclude(struct pmc_bench *bench)
{
	const struct pmc_bench_row *row = &bench->rows[0];
	const struct pmc_identity *loads = &row->analysis->identities[PMC_IDENTITY_LOADS];
	double fills = pmc_row_per_unit(row, PMC_ROLE_L1_FILLS);

	pmc_bench_predict(bench, pmc_row_per_unit(row, PMC_ROLE_ALL_LOADS), 0.98, 1.02,
			  "loads per object");
	pmc_bench_predict(bench, fills, 0.75, 2.5, "line fills per object");
	if (loads->verdict == PMC_IDENTITY_VIOLATED && loads->residual > 0)
		pmc_say(bench->findings,
			"%.0f%% of the loads are in no class%s. A two-socket Skylake has shown the same; the cause is not known.",
			100 * loads->relative,
			fills >= 0.75 ? ", though their lines were filled" : "");
	else if (loads->verdict == PMC_IDENTITY_HOLDS)
		pmc_say(bench->findings,
			"Every load is in a class, and %.0f%% are L1 misses: the missing loads of the two-socket Skylake do not show here.",
			100 * pmc_row_per_unit(row, PMC_ROLE_L1_MISS));
	if (bench->record->machine.emulated == PMC_YES)
		pmc_say(bench->findings,
			"The emulator has no model of remote nodes: only real counters can answer this question.");
}

static const struct pmc_bench_column columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_ALL_LOADS, "loads", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_FILLS, "line fills", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_HIT, "L1 hits", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FB_HIT, "fill-buffer hits", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_MISS, "L1 misses", true },
	{ PMC_COLUMN_RESIDUAL, PMC_IDENTITY_LOADS, "in no class", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L3_HIT, "L3 hits" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L3_MISS, "L3 misses" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_READ_L3_MISS, "offcore reads, L3 miss" },
	{ PMC_COLUMN_END },
};

static void conclude_on_amd(struct pmc_bench *bench)
{
	const struct pmc_bench_row *row = &bench->rows[0];
	double elsewhere = pmc_row_metric(row, PMC_FROM_ELSEWHERE);
	double memory = pmc_row_metric(row, PMC_FROM_NEAR_MEMORY) +
			pmc_row_metric(row, PMC_FROM_FAR_MEMORY);

	pmc_bench_predict(bench, pmc_row_per_unit(row, PMC_ROLE_L1_ACCESSES), 0.98, 1.25,
			  "accesses per object");
	pmc_bench_predict(bench, pmc_row_per_unit(row, PMC_ROLE_DEMAND_FILLS), 0.75, 1.25,
			  "demand fills per object");
	if (!isnan(elsewhere + memory))
		pmc_say(bench->findings,
			"%.0f%% of the lines came from the cache of another core complex, and %.0f%% from memory. Both count as L3 misses.",
			100 * elsewhere, 100 * memory);
	if (bench->record->machine.emulated == PMC_YES)
		pmc_say(bench->findings,
			"The emulator takes no line from another node's cache: only real counters can answer this question.");
}

static const struct pmc_bench_column amd_columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_ACCESSES, "accesses", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_DEMAND_FILLS, "demand fills", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_L2, "from L2", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_L3, "from L3", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_NEAR_MEMORY, "from near memory", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_FAR_MEMORY, "from far memory", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_ELSEWHERE, "from elsewhere", true },
	{ PMC_COLUMN_END },
};

#define VISITED \
	"100,000 objects of 64 bytes are written and flushed, and visited by five other threads."

const struct pmc_experiment pmc_remote = {
	.name = "remote",
	.row_title = "objects remotely",
	.unit = "objects",
	.events = PMC_EVENTS_STORES,
	.without_prefetchers = true,
	.setup = setup,
	.run = run,
	.intel = {
		.summary = "lines that another NUMA node has read or written",
		.prediction = {
			VISITED,
			"Reading each once then makes one load and one line fill.",
			"Whether those loads count as L1 misses is not predicted: on a two-socket Skylake nearly none did after remote reads, and nearly all after writes.",
		},
		.axis = "events",
		.columns = columns,
		.conclude = conclude,
	},
	.amd = {
		.prediction = {
			VISITED,
			"Reading each once, in random order, then makes one access and one demand fill.",
			"Where the lines come from is not predicted: another core complex's cache counts as elsewhere, and the objects' memory is near.",
		},
		.columns = amd_columns,
		.conclude = conclude_on_amd,
	},
};
