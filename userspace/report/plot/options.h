/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the user asks of a figure, of whatever kind. */
#ifndef PMC_REPORT_PLOT_OPTIONS_H
#define PMC_REPORT_PLOT_OPTIONS_H

#include "output/gnuplot.h"
#include "record/record.h"

enum pmc_figure_kind {
	PMC_FIGURE_ANY, /* a flame graph if there are paths; else histograms; else rates or counts */
	PMC_FIGURE_HISTOGRAM,
	PMC_FIGURE_FLAME,
};

/* All but @path may be zero. */
struct pmc_figure_options {
	const char *path, *title;
	enum pmc_figure_kind kind;
	double width, height; /* on paper, in pixels of PMC_PIXELS_PER_INCH */
	GPtrArray *metrics, *regions; /* choices */
	bool labelled; /* the records' labels are the user's words, and not files' names */
};

int pmc_figure_parse_size(struct pmc_figure_options *options, const char *text,
			  struct pmc_error *error);

/* A choice is a list of patterns, and remembers which have matched. This adds "a,b*,c\,d". */
int pmc_choice_add(GPtrArray *choice, const char *list, struct pmc_error *error);
/* Whether a pattern matches @name, which is then to be drawn. A NULL @choice takes everything. */
bool pmc_chosen(const GPtrArray *choice, const char *name);
/* The same, but only to ask. A NULL @choice has nothing. */
bool pmc_choice_has(const GPtrArray *choice, const char *name);
/* Fails if a pattern has matched nothing, since the figure would silently lack it. */
int pmc_check_choices(const struct pmc_figure_options *options, struct pmc_error *error);

/* What a figure calls @records[@i]: its label, without a directory that it can do without. Or NULL. */
const char *pmc_figure_label(const struct pmc_figure_options *options,
			     const struct pmc_record *const *records, size_t n, size_t i);

#endif
