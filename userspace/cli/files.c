// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the commands that read saved results share: their options, and where their output goes. */
#include <errno.h>
#include <getopt.h>
#include <string.h>

#include "cli/files.h"
#include "report/plot/plot.h"

void pmc_files_option(struct pmc_files *files, int key)
{
	if (key == PMC_KEY_FILES_PLOT) {
		files->plot = optarg;
	} else if (key == PMC_KEY_FILES_DECIMAL_MARK) {
		if (strcmp(optarg, ".") && strcmp(optarg, ","))
			pmc_usage_error("--decimal-mark is '.' or ',', not '%s'", optarg);
		files->import.decimal_mark = optarg[0];
	} else {
		pmc_output_option(&files->options, key);
	}
}

int pmc_files_open(struct pmc_files *files, struct pmc_error *error)
{
	int result = files->plot ? pmc_plot_check(files->plot, error) : 0;

	if (result == -EINVAL)
		pmc_usage_error("%s", error->cause);
	return result ? result :
			pmc_output_open(&files->output, files->options.path, stdout, error);
}
