// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The cost of a region. Its window, between the two readings of the counters, is what it adds to
 * its own counts. The whole of begin and end is what it adds to the code around it.
 */
#include <math.h>

#include "bench/experiment.h"

#define PAIRS 16
#define CALLS 64

enum {
	KERNEL_WINDOW,
	KERNEL_WHOLE,
	USER_WINDOW,
	USER_WHOLE
};

static DEFINE_PMC_REGION(empty);

static void empty_regions(struct pmc_lines *lines, size_t n)
{
	struct pmc_mark mark;

	while (n--) {
		pmc_region_begin(&empty, &mark);
		pmc_region_end(&empty, &mark);
	}
}

static int setup(struct pmc_bench *bench, struct pmc_error *error)
{
	pmc_bench_add_row(bench, "kernel, window", NULL, 0, 1);
	pmc_bench_add_row(bench, "kernel, whole", NULL, 0, 1);
	pmc_bench_add_row(bench, "user, window", NULL, 0, 1);
	pmc_bench_add_row(bench, "user, whole", empty_regions, PAIRS, 1);
	return 0;
}

static int run(struct pmc_bench *bench, struct pmc_error *error)
{
	for (int call = 0; call < CALLS; call++)
		pmc_count_call(&bench->rows[USER_WHOLE].counted);
	return 0;
}

/* From the least call, which no interrupt has added to. */
static void take_least(struct pmc_bench *bench, struct pmc_bench_row *row, const char *source,
		       const char *name)
{
	const struct pmc_record_region *region =
		pmc_record_find_region(bench->record, source, name);

	for (enum pmc_role role = PMC_ROLE_NONE + 1; region && role < PMC_ROLE_COUNT; role++) {
		const struct pmc_count *count =
			pmc_planned_count(bench->record, bench->core_type, role);
		struct pmc_value value;

		if (!count)
			continue;
		value = pmc_series_get(pmc_record_series(region, count), PMC_OVERALL);
		if (row->counted.steps && value.min >= value.overhead)
			value.min = (value.min - value.overhead) / row->counted.steps;
		row->analysis->terms[role] = (struct pmc_term){ value.min, value.status };
	}
}

/* The module counts a region around an empty one. Less its own window, that is the whole. */
static void find_kernel_whole(struct pmc_bench *bench)
{
	const struct pmc_term *window = bench->rows[KERNEL_WINDOW].analysis->terms;
	struct pmc_term *whole = bench->rows[KERNEL_WHOLE].analysis->terms;

	take_least(bench, &bench->rows[KERNEL_WHOLE], "overhead", "outer");
	for (enum pmc_role role = PMC_ROLE_NONE + 1; role < PMC_ROLE_COUNT; role++) {
		if (whole[role].count >= window[role].count)
			whole[role].count -= window[role].count;
		else
			whole[role].status = PMC_NOT_MEASURED;
	}
}

static void conclude(struct pmc_bench *bench)
{
	struct pmc_bench_row *rows = bench->rows;
	double kernel, kernel_whole, user, whole;

	take_least(bench, &rows[KERNEL_WINDOW], "overhead", "kernel");
	find_kernel_whole(bench);
	take_least(bench, &rows[USER_WINDOW], "overhead", "user");
	take_least(bench, &rows[USER_WHOLE], "user", rows[USER_WHOLE].name);
	kernel = pmc_row_count(&rows[KERNEL_WINDOW], PMC_ROLE_CYCLES);
	kernel_whole = pmc_row_count(&rows[KERNEL_WHOLE], PMC_ROLE_CYCLES);
	user = pmc_row_count(&rows[USER_WINDOW], PMC_ROLE_CYCLES);
	whole = pmc_row_count(&rows[USER_WHOLE], PMC_ROLE_CYCLES);
	pmc_bench_predict(bench, user / kernel, 0.5, INFINITY, "cycles, user over kernel window");
	pmc_bench_predict(bench, whole / user, 1, INFINITY, "cycles, user whole over window");
	if (!isnan(kernel + kernel_whole + user + whole))
		pmc_say(bench->findings,
			"A kernel region adds %.0f cycles to its own count, and a user region %.0f. In all, begin and end take %.0f in the kernel and %.0f in a program.",
			kernel, user, kernel_whole, whole);
	if (bench->record->machine.emulated == PMC_YES)
		pmc_say(bench->findings, "Emulated cycles say nothing about time.");
}

static const struct pmc_bench_column columns[] = {
	{ PMC_COLUMN_ROLE, PMC_ROLE_CYCLES, "cycles", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_INSTRUCTIONS, "instructions", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_ALL_LOADS, "loads", true },
	{ PMC_COLUMN_END },
};

static const struct pmc_bench_column amd_columns[] = {
	{ PMC_COLUMN_ROLE, PMC_ROLE_CYCLES, "cycles", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_INSTRUCTIONS, "instructions", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_ACCESSES, "loads and stores", true },
	{ PMC_COLUMN_END },
};

const struct pmc_experiment pmc_overhead = {
	.name = "overhead",
	.row_title = "region",
	.unit = "calls",
	.events = PMC_EVENTS_COST,
	.setup = setup,
	.run = run,
	.intel = {
		.summary = "what an empty kernel region and an empty user region cost",
		.prediction = {
			"An empty region counts its window: what runs between its two readings of the counters.",
			"A user region reads the same counters, so its window is about a kernel region's, or longer if it needs system calls; it is shorter than the whole of begin and end.",
		},
		.axis = "events in one call",
		.columns = columns,
		.conclude = conclude,
	},
	.amd = {
		.columns = amd_columns,
	},
};
