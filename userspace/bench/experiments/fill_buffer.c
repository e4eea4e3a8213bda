// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Fill-buffer hits: more loads from a line that is still on its way. */
#include "bench/experiment.h"

#define LINES 4096

enum {
	ONE_WORD,
	FOUR_WORDS
};

static int setup(struct pmc_bench *bench, struct pmc_error *error)
{
	pmc_bench_add_row(bench, "one word", pmc_chase, LINES, LINES);
	pmc_bench_add_row(bench, "four words", pmc_chase_four_words, LINES, LINES);
	return pmc_bench_link(bench, LINES, PMC_SPARSE, error);
}

static void conclude(struct pmc_bench *bench)
{
	const struct pmc_bench_row *one = &bench->rows[ONE_WORD], *four = &bench->rows[FOUR_WORDS];
	double in_flight = pmc_row_metric(four, PMC_SERVED_FB);

	pmc_bench_predict(bench, pmc_row_per_unit(one, PMC_ROLE_FB_HIT), 0, 0.15,
			  "one word: fill-buffer hits per line");
	pmc_bench_predict(bench, pmc_row_per_unit(four, PMC_ROLE_L1_MISS), 0.85, 1.15,
			  "four words: L1 misses per line");
	pmc_bench_predict(bench, pmc_row_per_unit(four, PMC_ROLE_FB_HIT), 1, 3.15,
			  "four words: fill-buffer hits per line");
	if (in_flight > 0.1)
		pmc_say(bench->findings,
			"%.0f%% of the loads waited for memory in a fill buffer, and count neither as L1 hits nor as L1 misses. A rate from those two events leaves them out.",
			100 * in_flight);
}

static const struct pmc_bench_column columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_ALL_LOADS, "loads" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_HIT, "L1 hits", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FB_HIT, "fill-buffer hits", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_MISS, "L1 misses", true },
	{ PMC_COLUMN_RESIDUAL, PMC_IDENTITY_LOADS, "in no class" },
	{ PMC_COLUMN_END },
};

const struct pmc_experiment pmc_fill_buffer = {
	.name = "fill-buffer",
	.row_title = "from each line",
	.unit = "lines",
	.setup = setup,
	.run = pmc_bench_run_cold,
	.intel = {
		.summary = "loads that are neither L1 hits nor L1 misses",
		.prediction = {
			"Of four loads from a random cold line, the first misses L1, and up to three find the line on its way and count as fill-buffer hits.",
		},
		.axis = "loads",
		.columns = columns,
		.conclude = conclude,
	},
	.amd = {
		.why_not = "no event counts loads that wait for a line on its way",
	},
};
