/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Experiments: a prediction, the patterns that test it, and what their counts show. */
#ifndef PMC_BENCH_EXPERIMENT_H
#define PMC_BENCH_EXPERIMENT_H

#include "bench/counted_pattern.h"
#include "analysis/analysis.h"

#define PMC_BENCH_ROWS 24
#define PMC_BENCH_TESTS 8
#define PMC_BENCH_LINES 2
#define PMC_PREDICTION_SENTENCES 3

enum pmc_bench_column_kind {
	PMC_COLUMN_END,
	PMC_COLUMN_UNITS,
	PMC_COLUMN_ROLE,
	PMC_COLUMN_METRIC,
	PMC_COLUMN_RESIDUAL, /* of an identity */
	PMC_COLUMN_SERVED, /* see pmc_row_served() */
};

struct pmc_bench_column {
	enum pmc_bench_column_kind kind;
	int id; /* of the role, metric, identity or depth */
	const char *title;
	bool plotted;
};

struct pmc_bench_row {
	char label[32], name[64]; /* @name is the region's */
	struct pmc_counted_pattern counted;
	uint64_t units; /* what the pattern works on in one pass: lines, loads or objects */
	double x; /* in a sweep, the bytes */
	struct pmc_analysis *analysis;
};

enum pmc_outcome {
	PMC_UNTESTED,
	PMC_AS_PREDICTED,
	PMC_DIFFERS
};

/* One number that the prediction puts in a range. */
struct pmc_test {
	char text[96];
	double value; /* NaN if it was not measured */
	double low, high; /* @high may be infinite */
	enum pmc_outcome outcome;
};

struct pmc_bench_options {
	unsigned int cpu;
	const struct pmc_cpu_list *allowed; /* where helper threads may run */
	bool write, no_prefetch;
	size_t max_size; /* of a sweep, in bytes; 0: from the last cache */
};

struct pmc_bench;

/* What an experiment predicts and shows with one vendor's events. */
struct pmc_bench_view {
	const char *why_not; /* if it cannot run */
	const char *summary;
	const char *prediction[PMC_PREDICTION_SENTENCES + 1]; /* up to a NULL */
	const char *axis; /* what the plotted columns are */
	const struct pmc_bench_column *columns;
	void (*conclude)(struct pmc_bench *bench);
};

/* One run of an experiment. */
struct pmc_bench {
	const struct pmc_experiment *experiment;
	struct pmc_bench_view view;
	struct pmc_bench_options options;
	const char *core_type;
	uint64_t core; /* its bit */
	bool amd, guest, can_stop_prefetchers;
	char *prediction;
	struct pmc_geometry geometry;
	struct pmc_lines lines[PMC_BENCH_LINES];
	void *own; /* the experiment's, freed with the rest */
	struct pmc_bench_row rows[PMC_BENCH_ROWS];
	struct pmc_test tests[PMC_BENCH_TESTS];
	size_t n_rows, n_tests;
	struct pmc_sentences *setting; /* how it was run, where that depends on the machine */
	struct pmc_sentences *findings;
	struct pmc_record *record;
};

enum pmc_bench_events {
	PMC_EVENTS_LOADS, /* those of "pmcctl cache", in user mode */
	PMC_EVENTS_STORES, /* those of "pmcctl cache --stores", in user mode */
	PMC_EVENTS_COST, /* cycles, instructions and loads, in both modes */
};

struct pmc_experiment {
	const char *name, *row_title, *unit;
	enum pmc_bench_events events;
	bool without_prefetchers; /* wherever they can be turned off */
	int (*setup)(struct pmc_bench *bench, struct pmc_error *error);
	int (*run)(struct pmc_bench *bench, struct pmc_error *error); /* once in each pass */
	struct pmc_bench_view intel, amd; /* AMD's needs only columns, and what differs */
};

extern const struct pmc_experiment pmc_sweep, pmc_width, pmc_compulsory, pmc_fill_buffer,
	pmc_stores, pmc_odd_loads, pmc_remote, pmc_prefetch, pmc_overhead;
extern const struct pmc_experiment *const pmc_experiments[]; /* ends with NULL */

struct pmc_bench_view pmc_experiment_view(const struct pmc_experiment *experiment,
					  const struct pmc_machine *machine);
struct pmc_bench *pmc_bench_new(const struct pmc_experiment *experiment,
				const struct pmc_bench_options *options);
/* Pins the caller to the options' CPU, counts in a session of its own, and tests the prediction. */
int pmc_bench_measure(struct pmc_bench *bench, struct pmc_measurement *m, struct pmc_error *error);
void pmc_bench_free(struct pmc_bench *bench);
/* The worst outcome of its tests. */
enum pmc_outcome pmc_bench_outcome(const struct pmc_bench *bench);
const char *pmc_outcome_name(enum pmc_outcome outcome);

/* For the experiments themselves. What was not measured is NaN, which fails every comparison. */
struct pmc_bench_row *pmc_bench_add_row(struct pmc_bench *bench, const char *label,
					pmc_pattern *pattern, size_t steps, uint64_t units);
/* Maps and links the lines that rows work on. */
int pmc_bench_link(struct pmc_bench *bench, size_t count, size_t stride, struct pmc_error *error);
/* Counts each row once, after flushing those lines. */
int pmc_bench_run_cold(struct pmc_bench *bench, struct pmc_error *error);
double pmc_row_count(const struct pmc_bench_row *row, enum pmc_role role);
double pmc_row_per_unit(const struct pmc_bench_row *row, enum pmc_role role);
double pmc_row_metric(const struct pmc_bench_row *row, enum pmc_metric_id id);
/* The share of a chase's loads that @level served. On AMD, L1's is that with no demand fill. */
double pmc_row_served(const struct pmc_bench *bench, const struct pmc_bench_row *row,
		      enum pmc_depth level);
/* L1 misses that went on to memory. */
double pmc_row_from_memory(const struct pmc_bench *bench, const struct pmc_bench_row *row);
void pmc_bench_predict(struct pmc_bench *bench, double value, double low, double high,
		       const char *format, ...) PMC_PRINTF(5, 6);

#endif
