// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options of the commands that read saved results. */
#include <string.h>

#include "cli/import_options.h"

bool pmc_import_option(struct pmc_import_options *options, int key)
{
	if (key != PMC_KEY_DECIMAL_MARK)
		return false;
	if (strcmp(optarg, ".") && strcmp(optarg, ","))
		pmc_usage_error("--decimal-mark is '.' or ',', not '%s'", optarg);
	options->decimal_mark = optarg[0];
	return true;
}
