// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The sweep: a random pointer chase over working sets from 4 KiB to beyond the last cache. */
#include <math.h>
#include <sys/param.h>
#include <unistd.h>

#include "bench/experiment.h"
#include "bench/cgroup_limit.h"

#define SMALLEST (4 * PMC_KIB)
/* Enough loads for the identities to be judged; of a larger set, this many are a fair sample. */
#define LEAST_LOADS 16384
#define MOST_LOADS 65536

static int setup(struct pmc_bench *bench, struct pmc_error *error)
{
	size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
	size_t allowed = pmc_cgroup_memory_limit("/proc/self/cgroup", "/proc/self/mounts");
	size_t cache = bench->geometry.size[pmc_last_cache(&bench->geometry)];
	/* Sizes double, so the last is at least three times the cache. */
	size_t limit = bench->options.max_size ?: 6 * cache - 1, bytes;
	char text[PMC_SIZE_TEXT];

	for (bytes = SMALLEST; bytes <= limit && bench->n_rows < PMC_BENCH_ROWS; bytes *= 2) {
		size_t loads = MIN(MAX(bytes / PMC_LINE, LEAST_LOADS), MOST_LOADS);
		struct pmc_bench_row *row;

		if (bytes > SMALLEST && bytes > MIN(memory, allowed) / 4) {
			pmc_say(bench->setting,
				"The sweep stops at %s: it takes at most a quarter of %s.",
				pmc_format_size(text, bytes / 2),
				allowed < memory ? "its cgroup's memory limit" : "memory");
			break;
		}
		row = pmc_bench_add_row(bench, pmc_format_size(text, bytes), pmc_chase, loads,
					loads);
		row->x = (double)bytes;
	}
	return pmc_lines_map(&bench->lines[0], bytes / 2 / PMC_LINE, PMC_LINE, error);
}

static int run(struct pmc_bench *bench, struct pmc_error *error)
{
	size_t cache = bench->geometry.size[pmc_last_cache(&bench->geometry)];
	struct pmc_lines *lines = &bench->lines[0];

	for (size_t i = 0; i < bench->n_rows; i++) {
		size_t bytes = (size_t)bench->rows[i].x;

		lines->count = bytes / PMC_LINE;
		pmc_lines_link(lines);
		/* Linking was one lap. More change nothing for a set that no cache holds. */
		if (bytes < 2 * cache)
			pmc_chase(lines, MAX(lines->count, LEAST_LOADS));
		pmc_count_call(&bench->rows[i].counted);
	}
	return 0;
}

/* The largest set that @level and the caches before it mostly serve, if a larger one was run. */
static double step_of(const struct pmc_bench *bench, enum pmc_depth level)
{
	double step = 0;

	for (size_t i = 0; i < bench->n_rows; i++) {
		double share = 0;

		for (enum pmc_depth nearer = PMC_L1; nearer <= level; nearer++)
			share += pmc_row_served(bench, &bench->rows[i], nearer);
		if (isnan(share))
			return NAN;
		if (share < 0.5)
			return step;
		step = bench->rows[i].x;
	}
	return step > 2 * (double)pmc_capacity(&bench->geometry, level) ? step : NAN;
}

static void conclude(struct pmc_bench *bench)
{
	for (enum pmc_depth level = PMC_L1; level <= pmc_last_cache(&bench->geometry); level++) {
		size_t size = pmc_capacity(&bench->geometry, level);
		double step = step_of(bench, level);
		char stated[PMC_SIZE_TEXT], found[PMC_SIZE_TEXT];

		/* Sizes double, and a set that just fits already loses lines to conflicts. */
		pmc_bench_predict(bench, step / (double)size, 0.25, 2,
				  "the step of %s, over its size", pmc_depth_name(level));
		if (step > 0)
			pmc_say(bench->findings,
				"Up to %s, most loads get no further than %s, whose size is given as %s.",
				pmc_format_size(found, (size_t)step), pmc_depth_name(level),
				pmc_format_size(stated, size));
	}
	if (bench->guest && pmc_bench_outcome(bench) == PMC_DIFFERS)
		pmc_say(bench->findings, PMC_GUEST_CACHES);
}

static const struct pmc_bench_column columns[] = {
	{ PMC_COLUMN_ROLE, PMC_ROLE_ALL_LOADS, "loads" },
	{ PMC_COLUMN_METRIC, PMC_SERVED_L1, "L1", true },
	{ PMC_COLUMN_METRIC, PMC_SERVED_FB, "fill buffer", true },
	{ PMC_COLUMN_METRIC, PMC_SERVED_L2, "L2", true },
	{ PMC_COLUMN_METRIC, PMC_SERVED_L3, "L3", true },
	{ PMC_COLUMN_METRIC, PMC_SERVED_MEMORY, "memory", true },
	{ PMC_COLUMN_METRIC, PMC_SERVED_UNCLASSIFIED, "unclassified" },
	{ PMC_COLUMN_END },
};

static const struct pmc_bench_column amd_columns[] = {
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_ACCESSES, "accesses" },
	{ PMC_COLUMN_SERVED, PMC_L1, "L1", true },
	{ PMC_COLUMN_SERVED, PMC_L2, "L2", true },
	{ PMC_COLUMN_SERVED, PMC_L3, "L3", true },
	{ PMC_COLUMN_SERVED, PMC_MEMORY, "memory", true },
	{ PMC_COLUMN_END },
};

#define PREDICTION \
	"A random pointer chase is served by the first cache that holds its working set, so the level changes at the cache sizes."

const struct pmc_experiment pmc_sweep = {
	.name = "sweep",
	.row_title = "working set",
	.unit = "loads",
	.setup = setup,
	.run = run,
	.intel = {
		.summary = "where loads are served, by the size of the working set",
		.prediction = {
			PREDICTION,
		},
		.axis = "share of loads served",
		.columns = columns,
		.conclude = conclude,
	},
	.amd = {
		.prediction = {
			PREDICTION,
			"A load that causes no demand fill is put down to L1, though a prefetcher may have brought its line.",
			"L3 is that of this CPU's core complex.",
		},
		.columns = amd_columns,
	},
};
