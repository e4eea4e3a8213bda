/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options that say what a command writes, and where. */
#ifndef PMC_CLI_OUTPUT_OPTIONS_H
#define PMC_CLI_OUTPUT_OPTIONS_H

#include "cli/options.h"
#include "output/file.h"
#include "report/plot/plot.h"
#include "report/render.h"

enum {
	PMC_KEY_JSON = PMC_KEYS_OUTPUT,
	PMC_KEY_CSV,
	PMC_KEY_PER_CPU,
	PMC_KEY_PER_CORE,
	PMC_KEY_PER_SOCKET,
	PMC_KEY_PER_NODE,
	PMC_KEY_APPEND,
	PMC_KEY_SUBTRACT_OVERHEAD,
	PMC_KEY_PLOT,
	PMC_KEY_CALLS,
	PMC_KEY_FOLDED,
	PMC_KEY_SORT,
	PMC_KEY_TOP,
	PMC_KEY_MARKDOWN,
	PMC_KEY_LATEX,
	PMC_KEY_TITLE,
	PMC_KEY_SIZE,
	PMC_KEY_LABEL,
	PMC_KEY_PLOT_METRICS,
	PMC_KEY_PLOT_REGIONS,
};

/* clang-format off */
#define PMC_OPTION_JSON { "json", PMC_KEY_JSON, NULL, "write JSON" }
#define PMC_OPTION_CSV { "csv", PMC_KEY_CSV, NULL, "write CSV" }
#define PMC_OPTION_OUTPUT { "output", 'o', "FILE", "write to FILE; %h is the host name" }
#define PMC_OPTION_SEPARATOR { "field-separator", 'x', "SEP", "write the columns of perf stat -x" }
#define PMC_OPTION_SUBTRACT_OVERHEAD \
	{ "subtract-overhead", PMC_KEY_SUBTRACT_OVERHEAD, NULL, "take the overhead off regions" }
#define PMC_OPTION_CALLS { "calls", PMC_KEY_CALLS, "FILE", "write each call of a region, as CSV" }
#define PMC_OPTION_FOLDED \
	{ "folded", PMC_KEY_FOLDED, "FILE", "write the calling paths as folded stacks" }
#define PMC_OPTION_MARKDOWN { "markdown", PMC_KEY_MARKDOWN, NULL, "write the tables as Markdown" }
#define PMC_OPTION_LATEX { "latex", PMC_KEY_LATEX, NULL, "write the tables as LaTeX" }
#define PMC_OPTION_PLOT \
	{ "plot", PMC_KEY_PLOT, "FILE", "draw a figure: .svg, .pdf, .png, or a .gp script" }
#define PMC_OPTION_TITLE { "title", PMC_KEY_TITLE, "TEXT", "the figure's title; '' for none" }
#define PMC_OPTION_SIZE \
	{ "size", PMC_KEY_SIZE, "SIZE", "its size: column, page, or such as 12cm or 7x3in" }
#define PMC_OPTION_PLOT_METRICS \
	{ "plot-metrics", PMC_KEY_PLOT_METRICS, "NAMES", "draw only these metrics or events" }
#define PMC_OPTION_PLOT_REGIONS \
	{ "plot-regions", PMC_KEY_PLOT_REGIONS, "REGIONS", "draw only these regions" }
#define PMC_OPTION_LABEL { "label", PMC_KEY_LABEL, "TEXT", "name an input; give one for each, in order" }
/* A table of the options that show a session's counts, which ends with the given entries. */
#define PMC_COUNTS_OPTIONS(...) \
	{ { "sort", PMC_KEY_SORT, "KEY", "order regions and parts by an event, a rate, calls or name" }, \
	  { "top", PMC_KEY_TOP, "N", "show only the first N regions and parts" }, \
	  { "verbose", 'v', NULL, "show each region in full" }, \
	  { "per-cpu", PMC_KEY_PER_CPU, NULL, "show each CPU" }, \
	  { "no-aggr", 'A', NULL, "the same as --per-cpu" }, \
	  { "per-core", PMC_KEY_PER_CORE, NULL, "show sums of SMT siblings" }, \
	  { "per-socket", PMC_KEY_PER_SOCKET, NULL, "show each socket" }, \
	  { "per-node", PMC_KEY_PER_NODE, NULL, "show each NUMA node" }, \
	  PMC_OPTION_SUBTRACT_OVERHEAD, PMC_OPTION_JSON, PMC_OPTION_CSV, PMC_OPTION_SEPARATOR, \
	  { "json-output", 'j', NULL, "write the lines of perf stat -j" }, \
	  PMC_OPTION_MARKDOWN, PMC_OPTION_LATEX, PMC_OPTION_OUTPUT, \
	  { "append", PMC_KEY_APPEND, NULL, "add to the file of -o" }, \
	  PMC_OPTION_CALLS, PMC_OPTION_FOLDED, PMC_OPTION_PLOT, PMC_OPTION_TITLE, \
	  PMC_OPTION_SIZE, PMC_OPTION_PLOT_METRICS, PMC_OPTION_PLOT_REGIONS, __VA_ARGS__ }
/* clang-format on */

/* Starts zeroed: a table, on the command's usual stream. */
struct pmc_output_options {
	struct pmc_render_options render;
	const char *path, *calls, *folded;
	struct pmc_figure_options figure;
	GPtrArray *labels; /* or NULL */
	bool append;
};

/* Takes any option above, and returns whether @key was one. Exits on a conflict. */
bool pmc_output_option(struct pmc_output_options *options, int key);
/* After the last option: exits if some do not go together. */
void pmc_output_options_settle(const struct pmc_output_options *options);
/* Exits unless --label was given for each of @n inputs, or for none. */
void pmc_check_labels(const struct pmc_output_options *options, size_t n);
/* Gives that of an @input, if there is one, to the @n @records from its file. */
void pmc_label_input(const struct pmc_output_options *options, size_t input, const char *path,
		     struct pmc_record *const *records, size_t n);
/* Opens the file of -o, or takes @fallback. */
int pmc_open_report(struct pmc_output *output, const struct pmc_output_options *options,
		    FILE *fallback, struct pmc_error *error);
/* Adds this machine's sockets and nodes to @record, if it is to show them or to be saved. */
void pmc_add_wanted_places(struct pmc_record *record, const struct pmc_output_options *options);
/* Refuses a --sort that none of the @n @records has a key for. Returns an exit status. */
int pmc_refuse_sort(const struct pmc_output_options *options, struct pmc_record *const *records,
		    size_t n);
/* Refuses a --plot that could not be drawn. Returns an exit status, or exits on wrong usage. */
int pmc_refuse_plot(const struct pmc_output_options *options);

#endif
