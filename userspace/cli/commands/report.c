// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl report: the analysis of saved records and of other tools' output. */
#include "cli/import_options.h"
#include "cli/metric_options.h"
#include "cli/side_files.h"
#include "record/histogram.h"
#include "report/calls.h"

enum {
	KEY_HISTOGRAM = PMC_KEYS_OWN,
	KEY_TREE,
};

struct wanted {
	struct pmc_output_options options;
	struct pmc_metric_request metrics;
	bool histogram, tree;
};

static bool has_histograms(const struct pmc_record *record)
{
	pmc_for_each(const struct pmc_record_region, region, record->regions)
		pmc_for_each(const struct pmc_count, count, record->counts)
			if (pmc_record_histogram(region, count))
				return true;
	return false;
}

static int refuse_lack(const struct pmc_record *record, const char *what, const char *option)
{
	struct pmc_error error;

	pmc_error_set(&error, "%s has no %s", record->label ?: "the record", what);
	pmc_error_fix(&error, "measure code that has regions, and give %s to start, stat or cache",
		      option);
	return pmc_print_error(&error, PMC_EXIT_FAILED);
}

static int check_records(const struct wanted *wanted, const GPtrArray *records)
{
	const struct pmc_output_options *options = &wanted->options;
	struct pmc_error error;

	pmc_for_each(const struct pmc_record, record, records) {
		if (wanted->histogram && !has_histograms(record))
			return refuse_lack(record, "valid histograms", "--histogram");
		if (wanted->tree && !record->paths->len)
			return refuse_lack(record, "calling paths", "--tree");
	}
	if ((options->calls && pmc_check_calls(records, &error)) ||
	    (options->folded && pmc_check_folded(records, &error)))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	return pmc_refuse_sort(options, (struct pmc_record **)records->pdata, records->len);
}

static int write_report(struct pmc_output *output, struct pmc_side_files *files,
			const struct pmc_output_options *options, const GPtrArray *records)
{
	struct pmc_error error;

	if (pmc_render_records(output->file, records, &options->render, &error) ||
	    pmc_output_commit(output, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	return pmc_side_files_write(files, options, records);
}

static void parse(struct wanted *wanted, struct pmc_import_options *import, int argc, char **argv)
{
	int key;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (key == KEY_HISTOGRAM)
			wanted->histogram = true;
		else if (key == KEY_TREE)
			wanted->tree = true;
		else if (!pmc_import_option(import, key) &&
			 !pmc_metric_option(&wanted->metrics, key))
			pmc_output_option(&wanted->options, key);
	}
	if (optind == argc)
		pmc_usage_error("report needs a FILE, or - for standard input");
	pmc_output_options_settle(&wanted->options);
	pmc_check_labels(&wanted->options, argc - optind);
	if (wanted->tree || wanted->histogram)
		wanted->options.figure.kind =
			wanted->tree ? PMC_FIGURE_FLAME : PMC_FIGURE_HISTOGRAM;
}

static int import_files(GPtrArray *records, char **paths, const struct pmc_import_options *import,
			const struct pmc_output_options *options)
{
	int status = PMC_EXIT_OK;
	struct pmc_error error;

	/* Every bad file is named, and none is quietly missing from a table. */
	for (size_t i = 0; paths[i]; i++) {
		guint first = records->len;

		if (pmc_import_file(records, paths[i], import, &error))
			status = pmc_print_error(&error, PMC_EXIT_FAILED);
		else
			pmc_label_input(options, i, paths[i],
					(struct pmc_record **)records->pdata + first,
					records->len - first);
	}
	return status;
}

static int run(int argc, char **argv)
{
	struct wanted wanted = { .options.render.view = PMC_VIEW_FULL };
	const struct pmc_output_options *options = &wanted.options;
	g_autoptr(GPtrArray) records = pmc_records_new();
	struct pmc_import_options import = { 0 };
	struct pmc_side_files files = { 0 };
	struct pmc_output output;
	struct pmc_error error;
	int status;

	parse(&wanted, &import, argc, argv);
	import.summed = !options->render.by && options->render.format != PMC_FORMAT_JSON;
	status = pmc_refuse_plot(options);
	if (status)
		return status;
	if (pmc_open_report(&output, options, stdout, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	status = pmc_side_files_open(&files, options);
	status = status ?: import_files(records, argv + optind, &import, options);
	status = status ?: pmc_apply_metrics(&wanted.metrics, records, import.machine);
	status = status ?: check_records(&wanted, records);
	status = status ?: write_report(&output, &files, options, records);
	for (size_t i = 0; i < records->len && !status; i++)
		if (pmc_record_has_invalid(records->pdata[i]))
			status = PMC_EXIT_INVALID;
	pmc_request_clear(&wanted.metrics);
	pmc_side_files_discard(&files);
	pmc_output_discard(&output);
	return status;
}

static const struct pmc_option options[] = PMC_COUNTS_OPTIONS(
	{ "histogram", KEY_HISTOGRAM, NULL, "require histograms, and have --plot draw them" },
	{ "tree", KEY_TREE, NULL, "require paths, and have --plot draw a flame graph" },
	PMC_OPTION_METRICS, PMC_OPTION_METRIC, PMC_OPTION_TOPDOWN, PMC_OPTION_LABEL,
	PMC_OPTION_DECIMAL_MARK, PMC_OPTION_CPU_MODEL, {});

const struct pmc_command pmc_command_report = {
	.name = "report",
	.summary = "analyse saved records or other tools' output",
	.usage = "[OPTIONS] FILE...",
	.details =
		"Reads records saved with --json, the output of perf stat (text, -x or -j), likwid,\n"
		"PCM, PAPI and Google Benchmark, tables with a heading, and lists of 'EVENT: value',\n"
		"also behind a host, rank or timestamp. FILE may be - for standard input.\n"
		"Each run is reported apart; several end with one table, a row for each.\n"
		"Needs neither root nor the module.\n",
	.example = "pmcctl report perf.txt\n"
		   "pmcctl report --plot lab.svg results/*.json",
	.options = options,
	.run = run,
};
