// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options of the commands that read saved results. */
#include <stdlib.h>
#include <string.h>

#include "cli/import_options.h"
#include "lib/vendor/identify.h"

bool pmc_import_option(struct pmc_import_options *options, int key)
{
	static struct pmc_machine machine;
	struct pmc_error error;

	if (key == PMC_KEY_CPU_MODEL) {
		pmc_machine_free(&machine);
		if (pmc_machine_by_name(&machine, optarg, &error))
			exit(pmc_print_error(&error, PMC_EXIT_USAGE));
		options->machine = &machine;
		return true;
	}
	if (key != PMC_KEY_DECIMAL_MARK)
		return false;
	if (strcmp(optarg, ".") && strcmp(optarg, ","))
		pmc_usage_error("--decimal-mark is '.' or ',', not '%s'", optarg);
	options->decimal_mark = optarg[0];
	return true;
}
