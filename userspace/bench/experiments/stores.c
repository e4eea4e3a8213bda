// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Store misses, which have no event: each estimate of them, on loads alone and on stores alone. */
#include <math.h>

#include "bench/experiment.h"

#define LINES 4096

enum {
	LOADS,
	STORES
};

static int setup(struct pmc_bench *bench, struct pmc_error *error)
{
	pmc_bench_add_row(bench, "loads", pmc_scatter_load, LINES, LINES);
	/* A store that waits in a queue may have its line prefetched, which is no demand fill. */
	pmc_bench_add_row(bench, "stores", bench->amd ? pmc_scatter_fenced : pmc_scatter_store,
			  LINES, LINES);
	return pmc_bench_link(bench, LINES, PMC_SPARSE, error);
}

static void conclude(struct pmc_bench *bench)
{
	const struct pmc_bench_row *loads = &bench->rows[LOADS], *stores = &bench->rows[STORES];
	double requests = pmc_row_count(stores, PMC_ROLE_L2_ALL_RFO);
	double transactions = pmc_row_count(stores, PMC_ROLE_L2_TRANS_RFO);

	pmc_bench_predict(bench, pmc_row_per_unit(stores, PMC_ROLE_L1_MISS), 0, 0.1,
			  "stores: L1 load misses per line");
	pmc_bench_predict(bench, pmc_row_metric(stores, PMC_STORE_MISSES_BY_FILLS) / LINES, 0.75,
			  2.5, "stores: fills less load misses, per line");
	pmc_bench_predict(bench, fmin(requests, transactions) / LINES, 0.75, 1.25,
			  "stores: the smaller RFO count, per line");
	pmc_bench_predict(bench, pmc_row_per_unit(loads, PMC_ROLE_L2_ALL_RFO), 0, 0.1,
			  "loads: RFO requests per line");
	pmc_bench_predict(bench, pmc_row_per_unit(loads, PMC_ROLE_READ_L3_MISS), 0.75, 1.25,
			  "loads: offcore read misses per line");
	pmc_bench_predict(bench, pmc_row_per_unit(stores, PMC_ROLE_RFO_L3_MISS), 0.75, 1.25,
			  "stores: offcore RFO misses per line");
	pmc_bench_predict(bench, pmc_row_per_unit(loads, PMC_ROLE_LLC_MISSES), 0.75, INFINITY,
			  "loads: LLC misses per line");
	pmc_bench_predict(bench, pmc_row_per_unit(stores, PMC_ROLE_LLC_MISSES), 0.75, INFINITY,
			  "stores: LLC misses per line");
	if (pmc_row_per_unit(stores, PMC_ROLE_LLC_MISSES) >= 0.75 &&
	    pmc_row_per_unit(stores, PMC_ROLE_L1_MISS) <= 0.1)
		pmc_say(bench->findings,
			"The stores fetched their lines from memory, and the load events saw none of that. The architectural LLC event counts both kinds, and only the offcore events tell them apart.");
	if (fabs(requests - transactions) > 0.1 * LINES)
		pmc_say(bench->findings,
			"The two RFO counts differ by %.0f. The smaller is the traffic; the excess may be retries.",
			fabs(requests - transactions));
}

static const struct pmc_bench_column columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_ALL_LOADS, "loads" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_ALL_STORES, "stores" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_MISS, "L1 load misses", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_FILLS, "L1 line fills", true },
	{ PMC_COLUMN_METRIC, PMC_STORE_MISSES_BY_FILLS, "estimate: fills - load misses" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L2_ALL_RFO, "estimate: L2 RFO requests", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L2_TRANS_RFO, "estimate: L2 RFO transactions" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_READ_L3_HIT, "offcore reads, L3 hit" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_READ_L3_MISS, "offcore reads, L3 miss", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_RFO_L3_HIT, "offcore RFOs, L3 hit" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_RFO_L3_MISS, "offcore RFOs, L3 miss", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_LLC_REFERENCES, "LLC references" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_LLC_MISSES, "LLC misses", true },
	{ PMC_COLUMN_END },
};

static void conclude_on_amd(struct pmc_bench *bench)
{
	for (const struct pmc_bench_row *row = bench->rows; row <= &bench->rows[STORES]; row++) {
		pmc_bench_predict(bench, pmc_row_per_unit(row, PMC_ROLE_DEMAND_FILLS), 0.75, 1.25,
				  "%s: demand fills per line", row->label);
		pmc_bench_predict(bench, pmc_row_from_memory(bench, row) / LINES, 0.75, 1.25,
				  "%s: fills from memory per line", row->label);
	}
	if (pmc_bench_outcome(bench) == PMC_AS_PREDICTED)
		pmc_say(bench->findings,
			"The fills do not tell stores from loads: there are no store misses to estimate, and no load misses on their own.");
}

static const struct pmc_bench_column amd_columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_DEMAND_FILLS, "demand fills", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_L2, "from L2", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_L3, "from L3", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_NEAR_MEMORY, "from near memory", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_FAR_MEMORY, "from far memory", true },
	{ PMC_COLUMN_END },
};

const struct pmc_experiment pmc_stores = {
	.name = "stores",
	.row_title = "to cold lines",
	.unit = "lines",
	.events = PMC_EVENTS_STORES,
	.setup = setup,
	.run = pmc_bench_run_cold,
	.intel = {
		.summary = "the estimates of store misses, side by side",
		.prediction = {
			"A store to a cold line fetches it but is no load miss.",
			"Each estimate gives one miss per line for stores and none for loads; the offcore events tell the two apart, and the architectural LLC event counts both.",
		},
		.axis = "events",
		.columns = columns,
		.conclude = conclude,
	},
	.amd = {
		.summary = "stores fill lines just as loads do",
		.prediction = {
			"A store to a cold line fetches it just as a load does, so each makes one demand fill from memory.",
			"AMD's miss rates therefore include stores, and Intel's do not.",
		},
		.columns = amd_columns,
		.conclude = conclude_on_amd,
	},
};
