/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The files that are written beside a report: --calls, --folded and --plot. */
#ifndef PMC_CLI_SIDE_FILES_H
#define PMC_CLI_SIDE_FILES_H

#include "cli/output_options.h"

/* Starts zeroed. */
struct pmc_side_files {
	struct pmc_output calls, folded;
};

/* These go on after a failure. They print their errors, and return an exit status. */
/* Opens those that are asked for and not yet open. Call it before measuring. */
int pmc_side_files_open(struct pmc_side_files *files, const struct pmc_output_options *options);
/* Writes those that are open, and the figure. */
int pmc_side_files_write(struct pmc_side_files *files, const struct pmc_output_options *options,
			 const GPtrArray *records);
int pmc_side_files_write_one(struct pmc_side_files *files, const struct pmc_output_options *options,
			     struct pmc_record *record);

void pmc_side_files_discard(struct pmc_side_files *files);

#endif
