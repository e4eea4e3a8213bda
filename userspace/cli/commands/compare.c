// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl compare: what changed from one measurement to each of the others. */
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
	struct pmc_record labelled;
	const struct pmc_record **list; /* of the sample, once that starts with @labelled */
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

/* Standard input can be read only once, so a file that is named again is not. */
static int read_side(struct side *sides, size_t i, const struct pmc_import_options *import,
		     bool pool, struct pmc_error *error)
{
	size_t first = 0;
	int result = 0;

	while (strcmp(sides[first].path, sides[i].path) != 0)
		first++;
	if (first == i)
		result = pmc_import_file(sides[i].records, sides[i].path, import, error);
	return result ?: pick_runs(&sides[i], sides[first].records, pool, error);
}

/* In a shallow copy, since another side may have the same record under another label. */
static void label_side(struct side *side, const char *label)
{
	side->list = g_new(const struct pmc_record *, side->sample.n);
	memcpy(side->list, side->sample.records, side->sample.n * sizeof(void *));
	side->labelled = *side->list[0];
	side->labelled.label = label;
	side->list[0] = &side->labelled;
	side->sample.records = side->list;
}

static int compare_sides(struct pmc_comparison *comparisons, const struct side *sides, size_t n,
			 struct pmc_error *error)
{
	for (size_t i = 0; i < n; i++) {
		int result =
			pmc_compare(&comparisons[i], sides->sample, sides[i + 1].sample, error);
		g_autofree char *cause = result ? g_strdup(error->cause) : NULL;

		if (result && n > 1)
			pmc_error_set(error, "%s: %s", sides[i + 1].path, cause);
		if (result)
			return result;
	}
	return 0;
}

static int write_comparisons(struct pmc_output *output, const struct pmc_output_options *options,
			     const struct pmc_comparison *comparisons, size_t n,
			     struct pmc_error *error)
{
	enum pmc_format format = options->render.format;
	int result = pmc_comparison_render(output->file, comparisons, n, format, error);

	if (format == PMC_FORMAT_CSV) {
		struct pmc_sentences *warnings = pmc_comparison_warnings(comparisons, n);

		pmc_for_each(const char, warning, warnings->lines)
			pmc_warn("%s", warning);
		pmc_sentences_free(warnings);
	}
	if (!result)
		result = pmc_output_commit(output, error);
	if (!result && options->figure.path)
		result = pmc_plot_comparison(&options->figure, comparisons, n, error);
	return result;
}

static int compare(char **operands, size_t n, const struct pmc_output_options *options,
		   const struct pmc_import_options *import, bool pool)
{
	g_autofree struct pmc_comparison *comparisons = g_new0(struct pmc_comparison, n);
	g_autofree struct side *sides = g_new0(struct side, n);
	struct pmc_output output;
	struct pmc_error error;
	int status = PMC_EXIT_OK, result = pmc_output_open(&output, options->path, stdout, &error);

	for (size_t i = 0; i < n; i++) {
		parse_operand(&sides[i], operands[i]);
		sides[i].sample.subtract_overhead = options->render.subtract_overhead;
		result = result ?: read_side(sides, i, import, pool, &error);
		if (!result && options->labels)
			label_side(&sides[i], options->labels->pdata[i]);
	}
	result = result ?: compare_sides(comparisons, sides, n - 1, &error);
	result = result ?: write_comparisons(&output, options, comparisons, n - 1, &error);
	pmc_output_discard(&output);
	for (size_t i = 0; i < n; i++) {
		status = comparisons[i].invalid ? PMC_EXIT_INVALID : status;
		pmc_comparison_free(&comparisons[i]);
		g_ptr_array_unref(sides[i].records);
		g_free(sides[i].list);
		g_free(sides[i].path);
	}
	return result ? pmc_print_error(&error, PMC_EXIT_FAILED) : status;
}

static int run(int argc, char **argv)
{
	struct pmc_output_options options = { 0 };
	struct pmc_import_options import = { .summed = true };
	bool pool = false;
	int key;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (key == KEY_POOL)
			pool = true;
		else if (!pmc_import_option(&import, key))
			pmc_output_option(&options, key);
	}
	if (argc - optind < 2)
		pmc_usage_error("compare needs two files, BEFORE and AFTER, or more");
	pmc_output_options_settle(&options);
	pmc_check_labels(&options, argc - optind);
	return pmc_refuse_plot(&options) ?:
		       compare(argv + optind, argc - optind, &options, &import, pool);
}

static const struct pmc_option options[] = {
	{ "pool", KEY_POOL, NULL, "take the runs in each file as repeats of one measurement" },
	PMC_OPTION_SUBTRACT_OVERHEAD,
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	PMC_OPTION_MARKDOWN,
	PMC_OPTION_LATEX,
	PMC_OPTION_OUTPUT,
	PMC_OPTION_LABEL,
	PMC_OPTION_PLOT,
	PMC_OPTION_TITLE,
	PMC_OPTION_SIZE,
	PMC_OPTION_PLOT_METRICS,
	PMC_OPTION_PLOT_REGIONS,
	PMC_OPTION_DECIMAL_MARK,
	PMC_OPTION_CPU_MODEL,
	{ NULL },
};

const struct pmc_command pmc_command_compare = {
	.name = "compare",
	.summary = "show how each count and rate changed",
	.usage = "[OPTIONS] BEFORE AFTER...",
	.details =
		"BEFORE and AFTER are any files that 'pmcctl report' reads; FILE#2 is the second\n"
		"run in FILE. If both were measured with repeats (-r), each change comes with its\n"
		"95% interval, and is 'no clear difference' when that includes 0.\n"
		"Regions are compared by the call. Each AFTER is compared with BEFORE.\n",
	.example = "pmcctl compare before.json after.json\n"
		   "pmcctl compare --plot change.pdf 'perf.txt#1' 'perf.txt#2'",
	.options = options,
	.run = run,
};
