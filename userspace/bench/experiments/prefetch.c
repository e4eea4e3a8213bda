// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prefetchers: the same cold lines in ascending and in random order. */
#include <math.h>

#include "bench/experiment.h"

/* Many pages, since a prefetcher can make guesses within the few that it tracks. */
#define LINES 65536

enum {
	SCAN,
	CHASE
};

static int setup(struct pmc_bench *bench, struct pmc_error *error)
{
	pmc_bench_add_row(bench, "ascending", pmc_scan_load, LINES, LINES);
	pmc_bench_add_row(bench, "random", pmc_chase, LINES, LINES);
	return pmc_bench_link(bench, LINES, PMC_LINE, error);
}

static void conclude(struct pmc_bench *bench)
{
	const struct pmc_bench_row *scan = &bench->rows[SCAN], *chase = &bench->rows[CHASE];
	double waited = pmc_row_from_memory(bench, scan) / LINES;
	/* Where --no-prefetch can stop only some, they include those that follow a scan. */
	bool off = bench->options.no_prefetch || bench->record->machine.prefetchers == PMC_NO;
	const char *advice = bench->can_stop_prefetchers ?
				     " Compare --no-prefetch." :
				     " This CPU cannot turn its prefetchers off.";
	double low = off ? 0.85 : 0, high = off ? 1.05 : 0.6;

	if (bench->amd) {
		pmc_bench_predict(bench, waited, low, high,
				  "ascending: demand fills from memory per line");
		pmc_bench_predict(bench, pmc_row_per_unit(chase, PMC_ROLE_DEMAND_FILLS), 0.85, 1.15,
				  "random: demand fills per line");
	} else {
		pmc_bench_predict(bench, pmc_row_per_unit(scan, PMC_ROLE_L1_FILLS), 0.85, 1.5,
				  "ascending: line fills per line");
		pmc_bench_predict(bench, waited, low, high,
				  "ascending: last-level load misses per line");
		pmc_bench_predict(bench, pmc_row_per_unit(chase, PMC_ROLE_L1_MISS), 0.85, 1.05,
				  "random: L1 misses per line");
	}
	if (isnan(waited))
		return;
	if (waited < 0.85)
		pmc_say(bench->findings,
			"Every line came from memory, yet only %.1f%% of the scan's loads count as going there: a prefetched line is no demand miss.%s",
			100 * waited, off ? " Some prefetcher is still on." : advice);
	else
		pmc_say(bench->findings,
			"Each line of the scan is a demand miss: nothing prefetched it.%s",
			off ? "" : " The firmware may have turned the prefetchers off.");
}

static const struct pmc_bench_column columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_ALL_LOADS, "loads" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_FILLS, "line fills", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FB_HIT, "fill-buffer hits" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_MISS, "L1 misses", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L2_MISS, "L2 misses", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L3_MISS, "L3 misses", true },
	{ PMC_COLUMN_END },
};

static const struct pmc_bench_column amd_columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_ACCESSES, "accesses" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_DEMAND_FILLS, "demand fills", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_L2, "from L2", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_L3, "from L3", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_NEAR_MEMORY, "from near memory", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_FAR_MEMORY, "from far memory", true },
	{ PMC_COLUMN_END },
};

const struct pmc_experiment pmc_prefetch = {
	.name = "prefetch",
	.row_title = "order",
	.unit = "lines",
	.setup = setup,
	.run = pmc_bench_run_cold,
	.intel = {
		.summary = "how prefetchers turn load misses into line fills",
		.prediction = {
			"Each cold line is filled once, in any order.",
			"With prefetchers on, few loads of an ascending scan miss the last cache; with --no-prefetch, all do.",
			"A random chase misses L1 either way.",
		},
		.axis = "events",
		.columns = columns,
		.conclude = conclude,
	},
	.amd = {
		.summary = "how prefetchers hide lines from the demand fills",
		.prediction = {
			"A line that is prefetched into L1 is no demand fill, and one that is prefetched into L2 is a fill from L2.",
			"With prefetchers on, few lines of an ascending scan are demand fills from memory; with --no-prefetch, all are.",
			"A random chase fills each line on demand either way.",
		},
		.columns = amd_columns,
	},
};
