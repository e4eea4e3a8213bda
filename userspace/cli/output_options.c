// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options that say what a command writes, and where. */
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "analysis/ranking.h"
#include "cli/output_options.h"
#include "measure/places.h"
#include "output/gnuplot.h"

static void set_format(struct pmc_render_options *render, enum pmc_format format)
{
	enum pmc_format last = MAX(format, render->format);

	if (render->format != PMC_FORMAT_TABLE && render->format != format)
		pmc_usage_error("give only one of --json, --csv and -x%s",
				pmc_is_markup(last)	      ? ", or -j, --markdown or --latex" :
				last == PMC_FORMAT_JSON_LINES ? ", or -j" :
								"");
	render->format = format;
}

static void set_parts(struct pmc_render_options *render, enum pmc_part_kind by)
{
	if (render->by && render->by != by)
		pmc_usage_error("give only one of --per-%s and --per-%s",
				pmc_parts[MIN(by, render->by)].key,
				pmc_parts[MAX(by, render->by)].key);
	render->by = by;
}

static const char *file_name(const char *option)
{
	if (!*optarg)
		pmc_usage_error("the file name of %s is empty", option);
	return optarg;
}

/* Options last as long as the program, and so do their lists. */
static GPtrArray *list_at(GPtrArray **list)
{
	static GPtrArray *all;

	if (!*list) {
		all = all ?: g_ptr_array_new();
		*list = g_ptr_array_new();
		g_ptr_array_add(all, *list);
	}
	return *list;
}

static bool figure_option(struct pmc_figure_options *figure, int key)
{
	struct pmc_error error;
	int err = 0;

	if (key == PMC_KEY_PLOT)
		figure->path = optarg;
	else if (key == PMC_KEY_TITLE)
		figure->title = optarg;
	else if (key == PMC_KEY_SIZE)
		err = pmc_figure_parse_size(figure, optarg, &error);
	else if (key == PMC_KEY_PLOT_METRICS)
		err = pmc_choice_add(list_at(&figure->metrics), optarg, &error);
	else if (key == PMC_KEY_PLOT_REGIONS)
		err = pmc_choice_add(list_at(&figure->regions), optarg, &error);
	else
		return false;
	if (err)
		pmc_usage_error("%s", error.cause);
	return true;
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
	case 'j':
		set_format(render, PMC_FORMAT_JSON_LINES);
		break;
	case PMC_KEY_MARKDOWN:
		set_format(render, PMC_FORMAT_MARKDOWN);
		break;
	case PMC_KEY_LATEX:
		set_format(render, PMC_FORMAT_LATEX);
		break;
	case PMC_KEY_APPEND:
		options->append = true;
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
	case 'A':
	case PMC_KEY_PER_CPU:
		set_parts(render, PMC_PART_CPU);
		break;
	case PMC_KEY_PER_CORE:
		set_parts(render, PMC_PART_CORE);
		break;
	case PMC_KEY_PER_SOCKET:
		set_parts(render, PMC_PART_SOCKET);
		break;
	case PMC_KEY_PER_NODE:
		set_parts(render, PMC_PART_NODE);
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
	case PMC_KEY_LABEL:
		if (!*optarg)
			pmc_usage_error("the text of --label is empty");
		g_ptr_array_add(list_at(&options->labels), optarg);
		options->figure.labelled = true;
		break;
	default:
		return figure_option(&options->figure, key);
	}
	return true;
}

void pmc_output_options_settle(const struct pmc_output_options *options)
{
	const struct pmc_figure_options *figure = &options->figure;
	const char *const paths[] = { options->path ?: "-", options->calls, options->folded,
				      figure->path };
	const struct pmc_render_options *render = &options->render;

	if (!pmc_is_for_people(render->format) && (render->sort || render->top))
		pmc_usage_error(
			"--sort and --top are for tables; --json, --csv and -x have every region and part");
	if (!figure->path && (figure->title || figure->width || figure->metrics || figure->regions))
		pmc_usage_error("--title, --size, --plot-metrics and --plot-regions need --plot");
	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
		for (size_t j = 0; paths[i] && j < i; j++)
			if (paths[j] && pmc_outputs_collide(paths[i], paths[j]))
				pmc_usage_error("'%s' is named for two outputs", paths[i]);
}

void pmc_check_labels(const struct pmc_output_options *options, size_t n)
{
	if (options->labels && options->labels->len != n)
		pmc_usage_error("give --label once for each input: %zu, not %u", n,
				options->labels->len);
}

void pmc_label_input(const struct pmc_output_options *options, size_t input, const char *path,
		     struct pmc_record *const *records, size_t n)
{
	for (size_t i = 0; options->labels && i < n; i++) {
		g_autoptr(GString) label = g_string_new(options->labels->pdata[input]);
		const char *own = records[i]->label ?: "";

		/* What follows the file's name, such as a host, tells its records apart. */
		if (n > 1 && g_str_has_prefix(own, path) && own[strlen(path)] == ' ')
			g_string_append(label, own + strlen(path));
		else if (n > 1)
			g_string_append_printf(label, " #%zu", i + 1);
		records[i]->label = pmc_record_text(records[i], label->str);
		if (records[i]->saved)
			pmc_json_set(records[i]->saved, "label", pmc_json_text(label->str));
	}
}

int pmc_open_report(struct pmc_output *output, const struct pmc_output_options *options,
		    FILE *fallback, struct pmc_error *error)
{
	if (options->append)
		return pmc_output_open_end(output, options->path, fallback, error);
	return pmc_output_open(output, options->path, fallback, error);
}

void pmc_add_wanted_places(struct pmc_record *record, const struct pmc_output_options *options)
{
	const struct pmc_render_options *render = &options->render;

	if (render->format == PMC_FORMAT_JSON || render->by > PMC_PART_CORE)
		pmc_describe_places(record);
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
	int err = options->figure.path ? pmc_plot_check(options->figure.path, &error) : 0;

	if (err == -EINVAL)
		pmc_usage_error("%s", error.cause);
	return err ? pmc_print_error(&error, PMC_EXIT_FAILED) : PMC_EXIT_OK;
}
