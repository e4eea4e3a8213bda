/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the formats lend to each other. */
#ifndef PMC_IMPORT_FORMATS_PERF_H
#define PMC_IMPORT_FORMATS_PERF_H

#include "import/formats/formats.h"

#define PMC_PERF_HEADING "Performance counter stats for "
#define PMC_PCM_HEADING "Core (SKT)"
#define PMC_SEPARATOR_SIZE 16

/* Whether @word is a thread as perf names it: "name-1234". */
bool pmc_perf_is_thread(struct pmc_span word);
/* The units that perf prints between a value and its event. */
bool pmc_perf_is_unit(struct pmc_span word);
/* Sets the row's place if @word names one, and tells whether a number of CPUs follows it. */
bool pmc_perf_place(struct pmc_span word, struct pmc_import_row *row, bool *has_size);
/* Whether @line ends as the row of a scaled count does: "(49.80%)". */
bool pmc_perf_is_share(const char *line);
/* Finds what stands on both sides of a run time and a share of perf stat -x. */
bool pmc_perf_separator(const char *line, char separator[PMC_SEPARATOR_SIZE]);
/* Our own -x has these in the last column, where perf has a metric's unit, and -j under a key. */
void pmc_perf_read_remarks(struct pmc_span remarks, struct pmc_import_row *row);
/* Reads one object of perf stat -j. Returns as pmc_run_add() does. */
int pmc_perf_json_object(struct pmc_importer *importer, const json_t *object);
/* Adds the record of PAPI's or Google Benchmark's JSON. */
int pmc_region_json(struct pmc_importer *importer, json_t *json);

#endif
