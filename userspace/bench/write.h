/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the outputs of the check and of the experiments share. */
#ifndef PMC_BENCH_WRITE_H
#define PMC_BENCH_WRITE_H

#include "bench/results.h"
#include "report/cells.h"

void pmc_write_check(FILE *out, const struct pmc_check *check);
void pmc_check_csv(struct pmc_table *table, const struct pmc_check *check);
json_t *pmc_check_json(const struct pmc_check *check);
void pmc_write_bench(FILE *out, const struct pmc_bench *bench);
void pmc_bench_csv(struct pmc_table *table, const struct pmc_bench *bench);
json_t *pmc_bench_json(const struct pmc_bench *bench);

/* Starts a row of CSV with the cells that every row has. */
void pmc_results_row(struct pmc_table *table, const struct pmc_record *record, const char *scope,
		     unsigned int cpu, enum pmc_status status);
/* Two lines: @title with the machine, then its settings. */
void pmc_put_heading(FILE *out, const struct pmc_record *record, const char *title);
void pmc_put_cpu(FILE *out, unsigned int cpu, const char *core_type,
		 const struct pmc_geometry *geometry);
/* After an empty line, unless there are none. */
void pmc_put_sentences(FILE *out, const char *lead, const struct pmc_sentences *sentences);
json_t *pmc_cpu_json(unsigned int cpu, const char *core_type, const struct pmc_geometry *geometry);
/* null unless it is finite. */
json_t *pmc_json_rounded(double value);

#endif
