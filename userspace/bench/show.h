/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The check and the experiments as tables, CSV, JSON and figures. */
#ifndef PMC_BENCH_SHOW_H
#define PMC_BENCH_SHOW_H

#include "bench/check.h"
#include "bench/experiment.h"
#include "report/page.h"

/* What one command measured: a check, experiments, or both. */
struct pmc_results {
	const struct pmc_check *check; /* or NULL */
	const struct pmc_bench *benches;
	size_t n_benches;
};

/* In JSON it is one record: the check's, or else the first experiment's, with keys added. */
int pmc_show_results(FILE *out, const struct pmc_results *results, enum pmc_format format,
		     struct pmc_error *error);
int pmc_plot_bench(const char *path, const struct pmc_bench *bench, struct pmc_error *error);

/* The parts of those. Each takes its record from @page. */
void pmc_show_check_table(struct pmc_page *page, const struct pmc_check *check);
void pmc_show_check_csv(struct pmc_page *page, const struct pmc_check *check);
json_t *pmc_show_check_json(struct pmc_page *page, const struct pmc_check *check);
void pmc_show_bench_table(struct pmc_page *page, const struct pmc_bench *bench);
void pmc_show_bench_csv(struct pmc_page *page, const struct pmc_bench *bench);
json_t *pmc_show_bench_json(struct pmc_page *page, const struct pmc_bench *bench);

struct pmc_csv_line {
	const char *scope, *name, *core_type, *event;
	unsigned int cpu;
	enum pmc_status status;
	double count, steps, expected, low, high; /* empty unless finite */
	const char *verdict, *note;
};

void pmc_show_csv_line(struct pmc_page *page, const struct pmc_csv_line *line);
/* Two lines: @title with the machine, then its settings. */
void pmc_show_heading(struct pmc_page *page, const char *title);
void pmc_show_cpu(struct pmc_page *page, unsigned int cpu, const char *core_type,
		  const struct pmc_geometry *geometry);
/* After an empty line, unless there are none. */
void pmc_show_notes(struct pmc_page *page, const char *lead, const struct pmc_notes *notes);
void pmc_show_warnings(struct pmc_page *page);
json_t *pmc_show_notes_json(struct pmc_page *page, const struct pmc_notes *notes);
json_t *pmc_show_cpu_json(unsigned int cpu, const char *core_type,
			  const struct pmc_geometry *geometry);
/* These give null for what is not finite. */
json_t *pmc_show_real(double value);
json_t *pmc_show_integer(double value);

#endif
