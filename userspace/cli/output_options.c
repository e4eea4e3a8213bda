// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options that say what a command writes, and where. */
#include <errno.h>
#include <string.h>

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
	case PMC_KEY_PLOT:
		options->plot = optarg;
		break;
	default:
		return false;
	}
	return true;
}

int pmc_refuse_plot(const struct pmc_output_options *options)
{
	struct pmc_error error;
	int err = options->plot ? pmc_plot_check(options->plot, &error) : 0;

	if (err == -EINVAL)
		pmc_usage_error("%s", error.cause);
	return err ? pmc_print_error(&error, PMC_EXIT_FAILED) : PMC_EXIT_OK;
}
