// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Odd loads: which class each falls in, on lines that are all in L1. The answers are open. */
#include <math.h>

#include "bench/experiment.h"

#define OPERATIONS 20000
#define LINES 32
#define NOTABLE 0.05 /* for each operation */

enum {
	PLAIN,
	FORWARDED,
	SPLIT,
	PREFETCH,
	LOCKED,
	RDRAND
};

static int setup(struct pmc_bench *bench, struct pmc_error *error)
{
	pmc_bench_add_row(bench, "plain", pmc_scatter_load, OPERATIONS, OPERATIONS);
	pmc_bench_add_row(bench, "forwarded", pmc_scatter_forwarded, OPERATIONS, OPERATIONS);
	pmc_bench_add_row(bench, "split", pmc_scatter_split, OPERATIONS, OPERATIONS);
	pmc_bench_add_row(bench, "prefetch", pmc_scatter_prefetch, OPERATIONS, OPERATIONS);
	pmc_bench_add_row(bench, "locked", pmc_scatter_locked, OPERATIONS, OPERATIONS);
	pmc_bench_add_row(bench, "rdrand", pmc_rdrand(), OPERATIONS, OPERATIONS);
	if (!pmc_rdrand())
		pmc_say(bench->setting, "This CPU has no RDRAND.");
	return pmc_bench_link(bench, LINES, PMC_LINE, error);
}

static int run(struct pmc_bench *bench, struct pmc_error *error)
{
	for (size_t i = 0; i < bench->n_rows; i++) {
		pmc_scatter_split(&bench->lines[0], LINES);
		pmc_count_call(&bench->rows[i].counted);
	}
	return 0;
}

static void describe(struct pmc_bench *bench, const struct pmc_bench_row *row)
{
	static const struct {
		enum pmc_role role;
		const char *name;
	} classes[] = {
		{ PMC_ROLE_L1_HIT, "L1 hits" },
		{ PMC_ROLE_FB_HIT, "fill-buffer hits" },
		{ PMC_ROLE_L1_MISS, "L1 misses" },
	};
	const struct pmc_identity *identity = &row->analysis->identities[PMC_IDENTITY_LOADS];
	double residual = (double)identity->residual / OPERATIONS;
	g_autoptr(GString) text = g_string_new(NULL);

	if (isnan(pmc_row_count(row, PMC_ROLE_ALL_LOADS)))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
		if (pmc_row_per_unit(row, classes[i].role) > NOTABLE)
			g_string_append_printf(text, ", %.2f %s",
					       pmc_row_per_unit(row, classes[i].role),
					       classes[i].name);
	if (identity->verdict != PMC_IDENTITY_NOT_CHECKABLE && fabs(residual) > NOTABLE)
		g_string_append_printf(text, ", %.2f in %s", fabs(residual),
				       residual > 0 ? "no class" :
						      "a second class, or not as loads");
	pmc_say(bench->findings, "%s: each counts as %.2f loads%s.", row->label,
		pmc_row_per_unit(row, PMC_ROLE_ALL_LOADS), text->str);
}

static void conclude(struct pmc_bench *bench)
{
	static const int one_load[] = { PLAIN, FORWARDED, SPLIT, LOCKED };
	const struct pmc_bench_row *rdrand = &bench->rows[RDRAND];

	for (size_t i = 0; i < G_N_ELEMENTS(one_load); i++) {
		const struct pmc_bench_row *row = &bench->rows[one_load[i]];

		pmc_bench_predict(bench, pmc_row_per_unit(row, PMC_ROLE_ALL_LOADS), 0.98, 1.02,
				  "%s: loads per operation", row->label);
	}
	for (size_t i = 0; i < bench->n_rows; i++)
		describe(bench, &bench->rows[i]);
	if (pmc_row_per_unit(rdrand, PMC_ROLE_L1_MISS) > 0.5 &&
	    pmc_row_per_unit(rdrand, PMC_ROLE_L1_FILLS) < 0.1)
		pmc_say(bench->findings,
			"RDRAND counts as an L1 miss here without filling a line, so code that uses it has more L1 misses than line fills.");
	if (bench->record->machine.emulated == PMC_YES)
		pmc_say(bench->findings,
			"The emulator has no model of these cases: only real counters can say which class each falls in.");
}

static const struct pmc_bench_column columns[] = {
	{ PMC_COLUMN_UNITS },
	{ PMC_COLUMN_ROLE, PMC_ROLE_ALL_LOADS, "loads", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_HIT, "L1 hits", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_FB_HIT, "FB hits", true },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_MISS, "L1 misses", true },
	{ PMC_COLUMN_RESIDUAL, PMC_IDENTITY_LOADS, "in no class" },
	{ PMC_COLUMN_ROLE, PMC_ROLE_L1_FILLS, "fills" },
	{ PMC_COLUMN_END },
};

const struct pmc_experiment pmc_odd_loads = {
	.name = "odd-loads",
	.row_title = "operation",
	.unit = "times",
	.setup = setup,
	.run = run,
	.intel = {
		.summary = "how forwarded, split and locked loads, prefetches and RDRAND count",
		.prediction = {
			"A plain, store-forwarded, line-splitting or locked load counts as one load.",
			"Which class each falls in, and what a software prefetch or RDRAND counts as, depends on the core and is not predicted.",
		},
		.axis = "events",
		.columns = columns,
		.conclude = conclude,
	},
	.amd = {
		.why_not = "no event puts a retired load in a class",
	},
};
