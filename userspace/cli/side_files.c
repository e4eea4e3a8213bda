// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The files that are written beside a report: --calls, --folded and --plot. */
#include "cli/side_files.h"
#include "report/calls.h"

static int open_file(struct pmc_output *output, const char *path)
{
	struct pmc_error error;

	if (path && !output->file && pmc_output_open(output, path, NULL, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	return PMC_EXIT_OK;
}

int pmc_side_files_open(struct pmc_side_files *files, const struct pmc_output_options *options)
{
	int status = open_file(&files->calls, options->calls);

	return open_file(&files->folded, options->folded) ?: status;
}

int pmc_side_files_write(struct pmc_side_files *files, const struct pmc_output_options *options,
			 const GPtrArray *records)
{
	bool net = options->render.subtract_overhead;
	int status = PMC_EXIT_OK;
	struct pmc_error error;

	if (files->calls.file && (pmc_write_calls(files->calls.file, records, &error) ||
				  pmc_output_commit(&files->calls, &error)))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	if (files->folded.file && (pmc_write_folded(files->folded.file, records, net, &error) ||
				   pmc_output_commit(&files->folded, &error)))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	if (options->figure.path &&
	    pmc_plot(&options->figure, (const struct pmc_record *const *)records->pdata,
		     records->len, net, &error))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	return status;
}

int pmc_side_files_write_one(struct pmc_side_files *files, const struct pmc_output_options *options,
			     struct pmc_record *record)
{
	g_autoptr(GPtrArray) records = g_ptr_array_new();

	g_ptr_array_add(records, record);
	return pmc_side_files_write(files, options, records);
}

void pmc_side_files_discard(struct pmc_side_files *files)
{
	pmc_output_discard(&files->calls);
	pmc_output_discard(&files->folded);
}
