/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Running gnuplot on a script, and putting text into that script safely. */
#ifndef PMC_OUTPUT_GNUPLOT_H
#define PMC_OUTPUT_GNUPLOT_H

#include <stdbool.h>
#include <stdio.h>

#include "lib/common/error.h"

/* Call it before measuring. -EINVAL: a wrong ending. Others: no gnuplot, or no way to write. */
int pmc_plot_check(const char *path, struct pmc_error *error);

/* Starts a script for the format that @path asks for; the size is in pixels. NULL on failure. */
FILE *pmc_gnuplot_begin(const char *path, int width, int height, int *result,
			struct pmc_error *error);
/* Runs and closes @script. gnuplot never sees @path: it writes to a descriptor. */
int pmc_gnuplot_finish(FILE *script, const char *path, struct pmc_error *error);

/* Writes any text as a string constant, shortened in the middle to @most characters. */
void pmc_gnuplot_text(FILE *script, const char *text, size_t most);
/* The same for the label of a tic, which gnuplot takes as a format. */
void pmc_gnuplot_tic(FILE *script, const char *text, size_t most);

#endif
