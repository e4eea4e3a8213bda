/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the readers of perf stat's formats lend to others. */
#ifndef PMC_IMPORT_FORMATS_PERF_H
#define PMC_IMPORT_FORMATS_PERF_H

#include "import/formats/formats.h"

/* The units that perf prints between a value and its event. */
bool pmc_perf_is_unit(struct pmc_span word);
/* Sets the row's place if @word names one, and tells whether a number of CPUs follows it. */
bool pmc_perf_place(struct pmc_span word, struct pmc_stdin_replay_row *row, bool *has_size);
/* Whether @line has a run time and a percentage where perf stat -x writes them. */
bool pmc_perf_csv_has_tail(const char *line);
/* Reads one object of perf stat -j. Returns as pmc_run_add() does. */
int pmc_perf_json_object(struct pmc_importer *importer, const json_t *object);

#endif
