// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Choosing the kind of figure for some records. */
#include <errno.h>

#include "analysis/ranking.h"
#include "record/histogram.h"
#include "report/plot/kinds.h"
#include "report/plot/panel.h"

static const char *title_of(const struct pmc_figure_options *options,
			    const struct pmc_record *record)
{
	const char *label = pmc_figure_label(options, &record, 1, 0);

	return options->labelled ? label : record->command ?: record->target ?: label;
}

static bool allows(const struct pmc_record *record, enum pmc_figure_kind kind)
{
	if (kind == PMC_FIGURE_FLAME)
		return record->paths->len && record->counts->len;
	pmc_for_each(const struct pmc_record_region, region, record->regions)
		pmc_for_each(const struct pmc_count, count, record->counts)
			if (pmc_record_histogram(region, count))
				return true;
	return false;
}

static bool any_allows(const struct pmc_sample *all, enum pmc_figure_kind kind)
{
	for (size_t i = 0; i < all->n; i++)
		if (allows(all->records[i], kind))
			return true;
	return false;
}

static int plot_calls(const struct pmc_figure_options *options, enum pmc_figure_kind kind,
		      const struct pmc_sample *all, struct pmc_error *error)
{
	g_autofree const struct pmc_record **records = g_new(const struct pmc_record *, all->n);
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	struct pmc_sample drawn = { records, 0, all->subtract_overhead };
	struct pmc_figure figure = { options, .notes = notes };
	bool flame = kind == PMC_FIGURE_FLAME;
	bool mixed = false, profiles = true;
	const char *what = flame ? "calling paths" : "histograms";

	for (size_t i = 0; i < all->n; i++) {
		const struct pmc_record *record = all->records[i];

		if (!allows(record, kind))
			continue;
		records[drawn.n++] = record;
		mixed |= pmc_record_mixes_callers(record);
		profiles &= pmc_record_is_profile(record);
		figure.emulated |= record->machine.emulated == PMC_YES;
		if (record->n_invalid_runs || (!flame && pmc_record_has_invalid(record)))
			figure.note = "What is invalid is left out.";
	}
	if (!drawn.n) {
		pmc_error_set(error, "there are no %s to plot", what);
		pmc_error_fix(error, "measure with %s, while regions are called",
			      flame ? "--tree" : "--histogram");
		return -ENODATA;
	}
	drawn.subtract_overhead |= flame && profiles;
	if (mixed)
		pmc_figure_note(&figure, "These are the calls of all callers.");
	if (drawn.n == 1)
		figure.title = all->n == 1 ? title_of(options, records[0]) : records[0]->label;
	if (drawn.n < all->n)
		pmc_figure_note(&figure, "Left out: %zu of %zu records, for lack of %s.",
				all->n - drawn.n, all->n, what);
	return (flame ? pmc_plot_flames : pmc_plot_distributions)(&drawn, &figure, error);
}

/* Calls are drawn for events, so only a choice of something else asks for bars. */
static bool asks_for_bars(const struct pmc_figure_options *options)
{
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++)
		if (pmc_metric_is_named(options, id))
			return true;
	return pmc_choice_has(options->metrics, PMC_ALL_COUNTS);
}

int pmc_plot(const struct pmc_figure_options *options, const struct pmc_record *const *records,
	     size_t n, bool subtract_overhead, struct pmc_error *error)
{
	struct pmc_sample all = { records, n, subtract_overhead };
	enum pmc_figure_kind kind = options->kind;

	if (kind == PMC_FIGURE_ANY && any_allows(&all, PMC_FIGURE_FLAME))
		kind = PMC_FIGURE_FLAME;
	if (kind == PMC_FIGURE_ANY && any_allows(&all, PMC_FIGURE_HISTOGRAM))
		kind = PMC_FIGURE_HISTOGRAM;
	if (kind != PMC_FIGURE_ANY && !asks_for_bars(options))
		return plot_calls(options, kind, &all, error);
	return pmc_plot_rates(options, &all, n == 1 ? title_of(options, records[0]) : NULL, error);
}
