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
	PMC_KEY_SUBTRACT_OVERHEAD,
	PMC_KEY_PLOT,
	PMC_KEY_CALLS,
	PMC_KEY_FOLDED,
	PMC_KEY_SORT,
	PMC_KEY_TOP,
};

/* clang-format off */
#define PMC_OPTION_JSON { "json", PMC_KEY_JSON, NULL, "write JSON" }
#define PMC_OPTION_CSV { "csv", PMC_KEY_CSV, NULL, "write CSV" }
#define PMC_OPTION_OUTPUT { "output", 'o', "FILE", "write to FILE; %h is the host name" }
#define PMC_OPTION_SEPARATOR { "field-separator", 'x', "SEP", "write the columns of perf stat -x" }
#define PMC_OPTION_PER_CPU { "per-cpu", PMC_KEY_PER_CPU, NULL, "show each CPU" }
#define PMC_OPTION_PER_CORE { "per-core", PMC_KEY_PER_CORE, NULL, "show sums of SMT siblings" }
#define PMC_OPTION_SUBTRACT_OVERHEAD \
	{ "subtract-overhead", PMC_KEY_SUBTRACT_OVERHEAD, NULL, "take the overhead off regions" }
#define PMC_OPTION_CALLS { "calls", PMC_KEY_CALLS, "FILE", "write each call of a region, as CSV" }
#define PMC_OPTION_FOLDED \
	{ "folded", PMC_KEY_FOLDED, "FILE", "write the calling paths as folded stacks" }
#define PMC_OPTION_PLOT \
	{ "plot", PMC_KEY_PLOT, "FILE", "draw a figure: FILE.svg, FILE.pdf or FILE.png" }
/* A table of the options that show a session's counts, which ends with the given entries. */
#define PMC_COUNTS_OPTIONS(...) \
	{ { "sort", PMC_KEY_SORT, "KEY", "order regions and parts by an event, a rate, calls or name" }, \
	  { "top", PMC_KEY_TOP, "N", "show only the first N regions and parts" }, \
	  { "verbose", 'v', NULL, "show each region in full" }, \
	  PMC_OPTION_PER_CPU, PMC_OPTION_PER_CORE, PMC_OPTION_SUBTRACT_OVERHEAD, PMC_OPTION_JSON, \
	  PMC_OPTION_CSV, PMC_OPTION_SEPARATOR, PMC_OPTION_OUTPUT, PMC_OPTION_CALLS, \
	  PMC_OPTION_FOLDED, PMC_OPTION_PLOT, __VA_ARGS__ }
/* clang-format on */

/* Starts zeroed: a table, on the command's usual stream. */
struct pmc_output_options {
	struct pmc_render_options render;
	const char *path, *plot, *calls, *folded;
	enum pmc_figure_kind figure;
};

/* Takes any option above, and returns whether @key was one. Exits on a conflict. */
bool pmc_output_option(struct pmc_output_options *options, int key);
/* After the last option: exits if some do not go together. */
void pmc_output_options_settle(const struct pmc_output_options *options);
/* Refuses a --sort that none of the @n @records has a key for. Returns an exit status. */
int pmc_refuse_sort(const struct pmc_output_options *options, struct pmc_record *const *records,
		    size_t n);
/* Refuses a --plot that could not be drawn. Returns an exit status, or exits on wrong usage. */
int pmc_refuse_plot(const struct pmc_output_options *options);

#endif
