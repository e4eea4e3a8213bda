// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl report: the analysis of saved records and of other tools' output. */
#include "cli/import_options.h"
#include "report/plot/plot.h"

static int write_report(struct pmc_output *output, const struct pmc_output_options *options,
			const GPtrArray *records, struct pmc_error *error)
{
	int err = pmc_render_records(output->file, records, &options->render, error) ?:
			  pmc_output_commit(output, error);

	if (!err && options->plot)
		err = pmc_plot_records(options->plot, records, options->render.subtract_overhead,
				       error);
	return err;
}

static int run(int argc, char **argv)
{
	struct pmc_output_options options = { .render.view = PMC_VIEW_FULL };
	g_autoptr(GPtrArray) records = pmc_records_new();
	struct pmc_import_options import = { 0 };
	struct pmc_output output;
	struct pmc_error error;
	int key, status;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (!pmc_import_option(&import, key))
			pmc_output_option(&options, key);
	}
	if (optind == argc)
		pmc_usage_error("report needs a FILE, or - for standard input");
	status = pmc_refuse_plot(&options);
	if (status)
		return status;
	if (pmc_output_open(&output, options.path, stdout, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	/* Every bad file is named, and none is quietly missing from a table. */
	for (int i = optind; i < argc; i++)
		if (pmc_import_file(records, argv[i], &import, &error))
			status = pmc_print_error(&error, PMC_EXIT_FAILED);
	if (!status && write_report(&output, &options, records, &error))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	for (size_t i = 0; i < records->len && !status; i++)
		if (pmc_record_has_invalid(records->pdata[i]))
			status = PMC_EXIT_INVALID;
	pmc_output_discard(&output);
	return status;
}

static const struct pmc_option options[] = {
	PMC_OPTION_JSON,    PMC_OPTION_CSV,	     PMC_OPTION_OUTPUT,
	PMC_OPTION_PLOT,    PMC_OPTION_DECIMAL_MARK, PMC_OPTION_SEPARATOR,
	PMC_OPTION_PER_CPU, PMC_OPTION_PER_CORE,     PMC_OPTION_SUBTRACT_OVERHEAD,
	{ NULL },
};

const struct pmc_command pmc_command_report = {
	.name = "report",
	.summary = "analyse saved records or other tools' output",
	.usage = "[OPTIONS] FILE...",
	.details =
		"Reads records saved with --json, the output of perf stat (text, -x or -j) and of\n"
		"likwid-perfctr, and lists of 'EVENT: value'. FILE may be - for standard input.\n"
		"Each run is reported apart; several end with one table, a row for each.\n"
		"Needs neither root nor the module.\n",
	.example = "pmcctl report perf.txt\n"
		   "pmcctl report --plot lab.svg results/*.json",
	.options = options,
	.run = run,
};
