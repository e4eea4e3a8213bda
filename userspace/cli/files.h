/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the commands that read saved results share: their options, and where their output goes. */
#ifndef PMC_CLI_FILES_H
#define PMC_CLI_FILES_H

#include "cli/cli.h"
#include "import/import.h"
#include "output/file.h"

enum {
	PMC_KEY_FILES_PLOT = PMC_KEY_OWN,
	PMC_KEY_FILES_DECIMAL_MARK,
	PMC_KEY_FILES_OWN, /* and up: a command's own options */
};

/* clang-format off */
#define PMC_OPTION_FILES_PLOT \
	{ "plot", PMC_KEY_FILES_PLOT, "FILE", "draw a figure: FILE.svg, FILE.pdf or FILE.png" }
#define PMC_OPTION_DECIMAL_MARK \
	{ "decimal-mark", PMC_KEY_FILES_DECIMAL_MARK, "MARK", "'.' or ',', for numbers like 1.234" }
/* clang-format on */

/* Starts zeroed. */
struct pmc_files {
	struct pmc_output_options options;
	struct pmc_import_options import;
	const char *plot;
	struct pmc_output output;
};

/* Takes any PMC_OPTION_*, of this file or of cli.h. Exits on wrong usage. */
void pmc_files_option(struct pmc_files *files, int key);
/* Opens the output and checks that a figure can be drawn. Exits on wrong usage. */
int pmc_files_open(struct pmc_files *files, struct pmc_error *error);

#endif
