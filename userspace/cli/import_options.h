/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options of the commands that read saved results. */
#ifndef PMC_CLI_IMPORT_OPTIONS_H
#define PMC_CLI_IMPORT_OPTIONS_H

#include "cli/output_options.h"
#include "import/import.h"

enum {
	PMC_KEY_DECIMAL_MARK = PMC_KEYS_IMPORT,
	PMC_KEY_CPU_MODEL
};

/* clang-format off */
#define PMC_OPTION_DECIMAL_MARK \
	{ "decimal-mark", PMC_KEY_DECIMAL_MARK, "MARK", "'.' or ',', for numbers like 1.234" }
#define PMC_OPTION_CPU_MODEL \
	{ "cpu", PMC_KEY_CPU_MODEL, "MODEL", "where it was counted, for raw codes and metrics" }
/* clang-format on */

/* Returns whether @key was one of them. Exits on wrong usage. */
bool pmc_import_option(struct pmc_import_options *options, int key);

#endif
