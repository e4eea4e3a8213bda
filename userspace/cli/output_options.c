// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options that say what a command writes, and where. */
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "analysis/ranking.h"
#include "cli/output_options.h"
#include "output/gnuplot.h"

static void set_format(struct pmc_render_options *render, enum pmc_format format)
{
	if (render->format != PMC_FORMAT_TABLE && render->format != format)
		pmc_usage_error("give only one of --json, --csv and -x");
	render->format = format;
}

static const char *file_name(const char *option)
{
	if (!*optarg)
		pmc_usage_error("the file name of %s is empty", option);
	return optarg;
}

bool pmc_output_option(struct pmc_output_options *options, int key)
{
	struct pmc_render_options *render = &options->render;

	switch (key) {
	case PMC_KEY_JSON:
		set_format(render, PMC_FORMAT_JSON);
		break;
	case PMC_KEY_CSV:
		set_format(render, PMC_FORMAT_CSV);
		break;
	case 'x':
		if (!*optarg)
			pmc_usage_error("the separator of -x is empty");
		set_format(render, PMC_FORMAT_SEPARATED);
		render->separator = strcmp(optarg, "\\t") ? optarg : "\t";
		break;
	case 'o':
		options->path = file_name("-o");
		break;
	case PMC_KEY_CALLS:
		options->calls = file_name("--calls");
		break;
	case PMC_KEY_FOLDED:
		options->folded = file_name("--folded");
		break;
	case PMC_KEY_PER_CPU:
	case PMC_KEY_PER_CORE:
		if (render->by &&
		    render->by != (key == PMC_KEY_PER_CPU ? PMC_PART_CPU : PMC_PART_CORE))
			pmc_usage_error("give only one of --per-cpu and --per-core");
		render->by = key == PMC_KEY_PER_CPU ? PMC_PART_CPU : PMC_PART_CORE;
		break;
	case PMC_KEY_SUBTRACT_OVERHEAD:
		render->subtract_overhead = true;
		break;
	case 'v':
		render->verbose = true;
		break;
	case PMC_KEY_SORT:
		render->sort = optarg;
		break;
	case PMC_KEY_TOP:
		render->top = pmc_parse_number("--top", optarg, 1, INT_MAX);
		break;
	case PMC_KEY_PLOT:
		options->plot = optarg;
		break;
	default:
		return false;
	}
	return true;
}

void pmc_output_options_settle(const struct pmc_output_options *options)
{
	const char *const paths[] = { options->path, options->calls, options->folded,
				      options->plot };
	const struct pmc_render_options *render = &options->render;

	if (render->format != PMC_FORMAT_TABLE && (render->sort || render->top))
		pmc_usage_error(
			"--sort and --top are for tables; --json, --csv and -x have every region and part");
	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
		/* A stream loses nothing by being written twice. */
		if (!paths[i] || !strcmp(paths[i], "-") || g_str_has_prefix(paths[i], "/dev/"))
			continue;
		for (size_t j = 0; j < i; j++)
			if (!g_strcmp0(paths[i], paths[j]))
				pmc_usage_error("'%s' is named for two outputs", paths[i]);
	}
}

int pmc_refuse_sort(const struct pmc_output_options *options, struct pmc_record *const *records,
		    size_t n)
{
	const char *text = options->render.sort;
	g_autofree char *choices = NULL;
	struct pmc_sort_key key;
	struct pmc_error error;

	if (!text || !n)
		return PMC_EXIT_OK;
	for (size_t i = 0; i < n; i++)
		if (pmc_sort_key_find(records[i], text, &key))
			return PMC_EXIT_OK;
	choices = pmc_sort_choices(records[0]);
	pmc_error_set(&error, "cannot sort by '%s', which is no event or rate of this measurement",
		      text);
	pmc_error_fix(&error, "use one of %s", choices);
	return pmc_print_error(&error, PMC_EXIT_USAGE);
}

int pmc_refuse_plot(const struct pmc_output_options *options)
{
	struct pmc_error error;
	int err = options->plot ? pmc_plot_check(options->plot, &error) : 0;

	if (err == -EINVAL)
		pmc_usage_error("%s", error.cause);
	return err ? pmc_print_error(&error, PMC_EXIT_FAILED) : PMC_EXIT_OK;
}
