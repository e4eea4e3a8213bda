// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl compare: what changed between two measurements. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "analysis/compare.h"
#include "cli/import_options.h"
#include "import/span.h"
#include "report/plot/plot.h"

enum {
	KEY_POOL = PMC_KEYS_OWN
};

struct side {
	char *path;
	int number; /* of the run that FILE#N picks; negative for none */
	GPtrArray *records;
	struct pmc_sample sample;
};

static void parse_operand(struct side *side, const char *operand)
{
	const char *hash = strrchr(operand, '#');

	side->records = pmc_records_new();
	side->number = hash && access(operand, F_OK) ? pmc_span_index(pmc_span_of(hash), "#") : -1;
	side->path =
		side->number < 0 ? g_strdup(operand) : g_strndup(operand, (size_t)(hash - operand));
}

static int pick_runs(struct side *side, const GPtrArray *records, bool pool,
		     struct pmc_error *error)
{
	side->sample.records = (const struct pmc_record *const *)records->pdata;
	side->sample.n = records->len;
	if (side->number >= 0) {
		if (!side->number || (size_t)side->number > records->len)
			return pmc_fail(error, -EINVAL,
					"%s has no run %d: its runs go from 1 to %u", side->path,
					side->number, records->len);
		side->sample.records += side->number - 1;
		side->sample.n = 1;
	} else if (records->len > 1 && !pool) {
		pmc_error_set(error, "%s holds %u runs", side->path, records->len);
		pmc_error_fix(error, "pick one, as in '%s#1', or use --pool if they are repeats",
			      side->path);
		return -EINVAL;
	}
	return 0;
}

static int load(struct side sides[2], const struct pmc_import_options *import, bool pool,
		struct pmc_error *error)
{
	/* Standard input can be read only once. */
	bool same = !strcmp(sides[0].path, sides[1].path);
	int result = 0;

	for (int i = 0; i < 2 && !result; i++) {
		if (!i || !same)
			result = pmc_import_file(sides[i].records, sides[i].path, import, error);
		if (!result)
			result = pick_runs(&sides[i], sides[same ? 0 : i].records, pool, error);
	}
	return result;
}

static int write_comparison(struct pmc_output *output, const struct pmc_output_options *options,
			    const struct pmc_comparison *comparison, struct pmc_error *error)
{
	enum pmc_format format = options->render.format;
	int result = pmc_comparison_render(output->file, comparison, format, error);

	for (size_t i = 0; format == PMC_FORMAT_CSV && i < comparison->warnings->lines->len; i++)
		pmc_warn("%s", (char *)comparison->warnings->lines->pdata[i]);
	if (!result)
		result = pmc_output_commit(output, error);
	if (!result && options->plot)
		result = pmc_plot_comparison(options->plot, comparison, error);
	return result;
}

static int run(int argc, char **argv)
{
	struct pmc_comparison comparison = { 0 };
	struct pmc_output_options options = { 0 };
	struct pmc_import_options import = { .summed = true };
	struct pmc_output output;
	struct side sides[2] = { 0 };
	struct pmc_error error;
	bool pool = false;
	int key, status;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (key == KEY_POOL)
			pool = true;
		else if (!pmc_import_option(&import, key))
			pmc_output_option(&options, key);
	}
	if (argc - optind != 2)
		pmc_usage_error("compare needs two files, BEFORE and AFTER");
	status = pmc_refuse_plot(&options);
	if (status)
		return status;
	for (int i = 0; i < 2; i++) {
		parse_operand(&sides[i], argv[optind + i]);
		sides[i].sample.subtract_overhead = options.render.subtract_overhead;
	}
	if (pmc_output_open(&output, options.path, stdout, &error) ||
	    load(sides, &import, pool, &error) ||
	    pmc_compare(&comparison, sides[0].sample, sides[1].sample, &error) ||
	    write_comparison(&output, &options, &comparison, &error))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	else
		status = comparison.invalid ? PMC_EXIT_INVALID : PMC_EXIT_OK;
	pmc_output_discard(&output);
	pmc_comparison_free(&comparison);
	for (int i = 0; i < 2; i++) {
		g_ptr_array_unref(sides[i].records);
		g_free(sides[i].path);
	}
	return status;
}

static const struct pmc_option options[] = {
	{ "pool", KEY_POOL, NULL, "take the runs in each file as repeats of one measurement" },
	PMC_OPTION_SUBTRACT_OVERHEAD,
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	PMC_OPTION_OUTPUT,
	PMC_OPTION_PLOT,
	PMC_OPTION_DECIMAL_MARK,
	PMC_OPTION_CPU_MODEL,
	{ NULL },
};

const struct pmc_command pmc_command_compare = {
	.name = "compare",
	.summary = "show how each count and rate changed",
	.usage = "[OPTIONS] BEFORE AFTER",
	.details =
		"BEFORE and AFTER are any files that 'pmcctl report' reads; FILE#2 is the second\n"
		"run in FILE. If both were measured with repeats (-r), each change comes with its\n"
		"95% interval, and is 'no clear difference' when that includes 0.\n"
		"Regions are compared by the call.\n",
	.example = "pmcctl compare before.json after.json\n"
		   "pmcctl compare --plot change.pdf 'perf.txt#1' 'perf.txt#2'",
	.options = options,
	.run = run,
};
