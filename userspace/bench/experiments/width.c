// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Load width: the same cold lines, read with loads of 1 to 32 bytes. */
#include <math.h>
#include <stdio.h>

#include "bench/experiment.h"
#include "lib/amd/model.h"

#define LINES 4096
#define WIDEST 32

static int setup(struct pmc_bench *bench, struct pmc_error *error)
{
	for (unsigned int width = 1; width <= WIDEST; width *= 2) {
		char label[16];

		snprintf(label, sizeof(label), "%u-byte", width);
		pmc_bench_add_row(bench, label, pmc_scatter_read(width), LINES, LINES);
	}
	if (!pmc_scatter_read(WIDEST))
		pmc_say(bench->setting, "Without AVX there are no 32-byte loads.");
	return pmc_bench_link(bench, LINES, PMC_SPARSE, error);
}

static void conclude(struct pmc_bench *bench)
{
	enum pmc_metric_id per_load = bench->amd ? PMC_L1_MISS_RATE : PMC_L1_MISSES_PER_LOAD;
	enum pmc_role misses = bench->amd ? PMC_ROLE_DEMAND_FILLS : PMC_ROLE_L1_MISS;
	size_t last = bench->n_rows - (bench->rows[bench->n_rows - 1].counted.pattern ? 1 : 2);
	const struct pmc_bench_row *narrow = &bench->rows[0], *wide = &bench->rows[last];
	double factor = MIN(1 << last, bench->core & ZEN1 ? WIDEST / 2 : WIDEST);
	double fewest = NAN, most = NAN;
	double change = pmc_row_metric(wide, per_load) / pmc_row_metric(narrow, per_load);

	for (size_t i = 0; i <= last; i++) {
		fewest = fmin(fewest, pmc_row_per_unit(&bench->rows[i], misses));
		most = fmax(most, pmc_row_per_unit(&bench->rows[i], misses));
	}
	pmc_bench_predict(bench, fewest, 0.85, 1.15, "L1 misses per line, at the least");
	pmc_bench_predict(bench, most, 0.85, 1.15, "L1 misses per line, at the most");
	pmc_bench_predict(bench, change, 0.8 * factor, 1.25 * factor,
			  "L1 misses per load, %s over %s", wide->label, narrow->label);
	if (pmc_bench_outcome(bench) == PMC_AS_PREDICTED && !isnan(change))
		pmc_say(bench->findings,
			"The same lines missed every time, yet misses per load changed %.0f-fold. An L1 rate says as much about the width of a program's loads as about its locality.",
			change);
	if (!bench->amd && pmc_row_per_unit(wide, misses) < 0.5 &&
	    pmc_row_per_unit(narrow, misses) > 0.85)
		pmc_say(bench->findings,
			"The %s loads fetch the same lines but are not counted as misses. Intel documents that for 32-byte loads on Broadwell.",
			wide->label);
}

static const struct pmc_bench_column columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_ALL_LOADS, "loads" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_HIT, "L1 hits" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FB_HIT, "fill-buffer hits" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_MISS, "L1 misses" },
	{ PMC_COLUMN_METRIC, PMC_L1_MISSES_PER_LOAD, "misses per load", true },
	{ PMC_COLUMN_END },
};

static const struct pmc_bench_column amd_columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_ACCESSES, "accesses" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_DEMAND_FILLS, "demand fills" },
	{ PMC_COLUMN_METRIC, PMC_L1_MISS_RATE, "misses per load", true },
	{ PMC_COLUMN_END },
};

const struct pmc_experiment pmc_width = {
	.name = "width",
	.row_title = "load",
	.unit = "lines",
	.setup = setup,
	.run = pmc_bench_run_cold,
	.intel = {
		.summary = "the same bytes, read with loads of 1 to 32 bytes",
		.prediction = {
			"Each flushed line misses L1 once, however it is read.",
			"From 1-byte to 32-byte loads the misses stay the same, and misses per load rise 32-fold.",
		},
		.axis = "L1 misses / all loads",
		.columns = columns,
		.conclude = conclude,
	},
	.amd = {
		.prediction = {
			"Each flushed line is filled once, however it is read.",
			"From 1-byte to 32-byte loads the fills stay the same, and the L1 miss rate rises 32-fold; 16-fold on Zen 1, which splits a 32-byte load in two.",
		},
		.axis = "demand fills / accesses",
		.columns = amd_columns,
	},
};
