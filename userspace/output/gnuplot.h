/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Running gnuplot on a script, and putting text into that script safely. */
#ifndef PMC_OUTPUT_GNUPLOT_H
#define PMC_OUTPUT_GNUPLOT_H

#include <stdbool.h>
#include <stdio.h>

#include "lib/common/error.h"

/* Call it before measuring. -EINVAL: a wrong ending. Others: no gnuplot, or no way to write. */
int pmc_plot_check(const char *path, struct pmc_error *error);

/* Sizes are in pixels, of which the type has 13. For print, that makes it 8 points. */
#define PMC_PIXELS_PER_INCH 117

/* Starts a script for the format that @path asks for. NULL on failure. */
FILE *pmc_gnuplot_begin(const char *path, double width, double height, bool for_print, int *result,
			struct pmc_error *error);
/* Runs @script, or for .gp saves it, and closes it. gnuplot writes to a descriptor, not to @path. */
int pmc_gnuplot_finish(FILE *script, const char *path, struct pmc_error *error);

/* Writes any text as a string constant, shortened in the middle to @most characters. */
void pmc_gnuplot_text(FILE *script, const char *text, size_t most);
/* The same for the label of a tic, which gnuplot takes as a format. */
void pmc_gnuplot_tic(FILE *script, const char *text, size_t most);

#endif
