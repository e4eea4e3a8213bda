// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Compulsory misses: a buffer that fits L1 is put out of it, and then read many times. */
#include "bench/experiment.h"

#define LAPS 100
#define CALLS 32

enum {
	FLUSHED,
	HALF_FLUSHED
};
enum {
	BUFFER,
	EVICTOR
};

static int setup(struct pmc_bench *bench, struct pmc_error *error)
{
	size_t count = bench->geometry.size[PMC_L1] / PMC_LINE / 4;
	size_t l1_lines = pmc_capacity(&bench->geometry, PMC_L1) / PMC_LINE;
	int err = pmc_lines_map(&bench->lines[BUFFER], count, PMC_SPARSE, error) ?:
			  pmc_lines_map(&bench->lines[EVICTOR], 2 * l1_lines, PMC_LINE, error);

	if (err)
		return err;
	pmc_lines_link(&bench->lines[BUFFER]);
	pmc_lines_link(&bench->lines[EVICTOR]);
	pmc_bench_add_row(bench, "flushed", pmc_chase, LAPS * count, CALLS * count);
	pmc_bench_add_row(bench, "half left in L2", pmc_chase, LAPS * count, CALLS * count);
	return 0;
}

static int run(struct pmc_bench *bench, struct pmc_error *error)
{
	struct pmc_lines *buffer = &bench->lines[BUFFER], *evictor = &bench->lines[EVICTOR];

	for (int call = 0; call < CALLS; call++) {
		pmc_lines_flush(buffer, 1);
		pmc_count_call(&bench->rows[FLUSHED].counted);
		pmc_chase(evictor, 2 * evictor->count);
		pmc_lines_flush(buffer, 2);
		pmc_count_call(&bench->rows[HALF_FLUSHED].counted);
	}
	return 0;
}

static void conclude(struct pmc_bench *bench)
{
	const struct pmc_bench_row *all = &bench->rows[FLUSHED], *half = &bench->rows[HALF_FLUSHED];
	double l1 = pmc_row_metric(all, PMC_L1_MISS_RATE);
	double l2 = pmc_row_metric(all, PMC_L2_MISS_RATE);

	pmc_bench_predict(bench, l1, 0.8 / LAPS, 1.5 / LAPS, "flushed: L1 miss rate");
	pmc_bench_predict(bench, l2, 0.8, 1, "flushed: L2 miss rate");
	pmc_bench_predict(bench, pmc_row_metric(all, PMC_L3_MISS_RATE), 0.8, 1,
			  "flushed: L3 miss rate");
	pmc_bench_predict(bench, pmc_row_metric(half, PMC_L1_MISS_RATE), 0.8 / LAPS, 1.5 / LAPS,
			  "half left in L2: L1 miss rate");
	pmc_bench_predict(bench, pmc_row_metric(half, PMC_L2_MISS_RATE), 0.35, 0.65,
			  "half left in L2: L2 miss rate");
	if (l2 > 10 * l1)
		pmc_say(bench->findings,
			"%.1f%% of loads miss L1, and %.0f%% of those miss L2. L1 absorbs every repeat, so L2 sees only first touches: its rate has another denominator, and is no sign of a cache that works badly.",
			100 * l1, 100 * l2);
}

static const struct pmc_bench_column columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_HIT, "L1 hits" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_MISS, "L1 misses" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L2_HIT, "L2 hits" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L2_MISS, "L2 misses" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L3_HIT, "L3 hits" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L3_MISS, "L3 misses" },
	{ PMC_COLUMN_METRIC, PMC_L1_MISS_RATE, "L1 misses / (hits + misses)", true },
	{ PMC_COLUMN_METRIC, PMC_L2_MISS_RATE, "L2 misses / (hits + misses)", true },
	{ PMC_COLUMN_METRIC, PMC_L3_MISS_RATE, "L3 misses / (hits + misses)", true },
	{ PMC_COLUMN_END },
};

static const struct pmc_bench_column amd_columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_ACCESSES, "accesses" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_DEMAND_FILLS, "demand fills" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_L2, "from L2" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_L3, "from L3" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_NEAR_MEMORY, "from near memory" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FROM_FAR_MEMORY, "from far memory" },
	{ PMC_COLUMN_METRIC, PMC_L1_MISS_RATE, "L1: fills / accesses", true },
	{ PMC_COLUMN_METRIC, PMC_L2_MISS_RATE, "L2: from beyond L2 / fills", true },
	{ PMC_COLUMN_METRIC, PMC_L3_MISS_RATE, "L3: from beyond L3 / beyond L2", true },
	{ PMC_COLUMN_END },
};

const struct pmc_experiment pmc_compulsory = {
	.name = "compulsory",
	.row_title = "buffer",
	.unit = "lines",
	.setup = setup,
	.run = run,
	.intel = {
		.summary = "a tiny L1 miss rate beside large ones in L2 and L3",
		.prediction = {
			"A flushed buffer that fits L1 is read 100 times.",
			"Only the first lap misses, so the L1 miss rate is 1%, and those of L2 and L3 are near 100%.",
			"With half of the lines left in L2, L1's is still 1% and L2's is 50%.",
		},
		.axis = "miss rate",
		.columns = columns,
		.conclude = conclude,
	},
	.amd = {
		.columns = amd_columns,
	},
};
