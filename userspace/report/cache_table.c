// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The one-screen cache report, and the short list of rates that goes under plain counts. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/grid.h"

#define BAR "##############################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)

struct view {
	struct pmc_page *page;
	struct pmc_analysis analysis;
	struct pmc_stats stats[PMC_METRICS]; /* all 0 unless there are several runs */
};

static void prepare(struct view *view, struct pmc_page *page, const struct pmc_scope *scope)
{
	*view = (struct view){ .page = page };
	pmc_analyse(page->record, scope, &view->analysis);
	if (page->record->n_runs > 1 && scope->cpu == PMC_ALL)
		pmc_metric_stats(page->record, scope, view->stats);
}

/* Fills two cells: the value, and its 95% margin. */
static void fill_value(struct pmc_grid *grid, int column, const struct view *view,
		       enum pmc_metric_id id)
{
	const struct pmc_stats *stats = &view->stats[id];
	char number[PMC_NUMBER_SIZE];

	pmc_grid_metric(grid, column, id, &view->analysis.metrics[id]);
	if (stats->n < 2 || !pmc_usable(view->analysis.metrics[id].status))
		return;
	if (pmc_metric_is_fraction(id))
		pmc_grid_textf(grid, column + 1, "+- %s",
			       pmc_format_percent(number, stats->margin));
	else
		pmc_grid_textf(grid, column + 1, "+- %.*f", pmc_formulas[id].over ? 2 : 0,
			       stats->margin);
}

static void fill_remarks(struct pmc_grid *grid, int column, const struct pmc_metric *metric)
{
	char remarks[PMC_REMARKS_SIZE];

	pmc_metric_remarks(remarks, metric);
	pmc_grid_textf(grid, column, "%s%s%s", remarks, *remarks && metric->cross_pass ? " " : "",
		       metric->cross_pass ? "across passes" : "");
}

static void add_metric_row(struct pmc_grid *grid, const struct view *view, enum pmc_metric_id id,
			   const char *group)
{
	const struct pmc_metric *metric = &view->analysis.metrics[id];
	char number[PMC_NUMBER_SIZE], whole[PMC_NUMBER_SIZE];

	if (!pmc_usable(metric->status) && !metric->withheld)
		return;
	pmc_grid_row(grid);
	pmc_grid_text(grid, 0, group);
	pmc_grid_text(grid, 1, pmc_metric_title(id));
	fill_value(grid, 2, view, id);
	if (id >= PMC_LLC_MISS_RATE)
		pmc_grid_textf(
			grid, 4, "%s of %s %s",
			pmc_format_count(number, (uint64_t)fmin(round(metric->numerator), 1e19)),
			pmc_format_count(whole, (uint64_t)fmin(round(metric->denominator), 1e19)),
			pmc_formulas[id].meaning);
	else
		pmc_grid_text(grid, 4, pmc_formulas[id].meaning);
	fill_remarks(grid, 5, metric);
}

static const char *const metric_titles[] = { "<", "<", ">", "<", "<", "<", NULL };

void pmc_write_rates(struct pmc_page *page, const struct pmc_scope *scope)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(page->record, groups);
	struct pmc_scope each = *scope;
	struct pmc_grid grid;
	struct view view;

	pmc_grid_open(&grid, page, metric_titles);
	for (size_t i = 0; i < n; i++) {
		char name[PMC_GROUP_NAME_SIZE] = "";

		each.group = groups[i];
		prepare(&view, page, &each);
		if (n > 1 && !*pmc_group_name(name, &groups[i]))
			snprintf(name, sizeof(name), "both modes");
		for (size_t level = 0; level < PMC_LEVELS; level++)
			add_metric_row(&grid, &view, pmc_levels[level].rate, name);
		for (enum pmc_metric_id id = PMC_IPC; id < PMC_METRICS; id++)
			add_metric_row(&grid, &view, id, name);
	}
	pmc_grid_close(&grid);
}

static bool has_term(const struct view *view, enum pmc_role role)
{
	return view->analysis.terms[role].status != PMC_NOT_MEASURED;
}

static void write_levels(const struct view *view)
{
	enum {
		LEVEL,
		HITS,
		MISSES,
		RATE,
		MARGIN,
		OVER,
		MPKI,
		REMARKS
	};
	static const char *const titles[] = {
		"<", ">load hits", ">misses", ">miss rate", "<", "<of", ">per 1k instr", "<", NULL,
	};
	const struct pmc_analysis *analysis = &view->analysis;
	struct pmc_grid grid;

	pmc_grid_open(&grid, view->page, titles);
	for (const struct pmc_level *level = pmc_levels; level < pmc_levels + PMC_LEVELS; level++) {
		struct pmc_term hits = analysis->terms[level->hit];
		struct pmc_term misses = analysis->terms[level->miss];
		struct pmc_metric rate = analysis->metrics[level->rate];

		if (pmc_usable(rate.status)) {
			/* Show the counts of the pass that gave the rate. */
			if (rate.denominator < 0x1p53) {
				misses.count = (uint64_t)round(rate.numerator);
				hits.count = (uint64_t)round(rate.denominator - rate.numerator);
			}
		} else {
			rate.scaled =
				hits.status == PMC_ESTIMATED || misses.status == PMC_ESTIMATED;
			if (hits.status == PMC_DERIVED || misses.status == PMC_DERIVED)
				rate.status = PMC_DERIVED;
		}
		pmc_grid_row(&grid);
		pmc_grid_text(&grid, LEVEL, level->name);
		pmc_grid_count(&grid, HITS, hits.count, hits.status);
		pmc_grid_count(&grid, MISSES, misses.count, misses.status);
		fill_value(&grid, RATE, view, level->rate);
		if (pmc_usable(analysis->metrics[level->rate].status))
			pmc_grid_textf(&grid, OVER, "%s hits + misses", level->name);
		if (has_term(view, PMC_ROLE_INSTRUCTIONS))
			pmc_grid_metric(&grid, MPKI, level->mpki, &analysis->metrics[level->mpki]);
		fill_remarks(&grid, REMARKS, &rate);
	}
	pmc_grid_close(&grid);
}

static void add_share(struct pmc_grid *grid, const struct view *view, enum pmc_metric_id id,
		      const char *name)
{
	const struct pmc_metric *share = &view->analysis.metrics[id];
	char remarks[PMC_REMARKS_SIZE], number[PMC_NUMBER_SIZE];

	pmc_grid_row(grid);
	pmc_grid_text(grid, 0, name);
	if (!pmc_usable(share->status) && !share->withheld) {
		pmc_grid_count(grid, 1, 0, share->status);
		return;
	}
	pmc_grid_textf(
		grid, 1, "%s%s", share->numerator <= -0.5 ? "-" : "",
		pmc_format_count(number, (uint64_t)fmin(round(fabs(share->numerator)), 1e19)));
	fill_value(grid, 2, view, id);
	pmc_grid_text(grid, 4, pmc_metric_remarks(remarks, share));
	if (share->withheld)
		return;
	pmc_grid_textf(grid, 5, "%.*s", (int)round(fmin(fmax(share->value, 0), 1) * BAR_WIDTH),
		       BAR);
}

static void write_shares(const struct view *view)
{
	const struct pmc_term *loads = &view->analysis.terms[PMC_ROLE_ALL_LOADS];
	const struct pmc_metric *metrics = view->analysis.metrics;
	const char *const titles[] = { "<served by", ">loads", ">of all", "<", "<", "<", NULL };
	bool deep = false, any = false;
	struct pmc_grid grid;

	for (enum pmc_metric_id id = PMC_SERVED_L1; id <= PMC_SERVED_MEMORY; id++) {
		bool counted = pmc_usable(metrics[id].status) || metrics[id].withheld;

		any |= counted;
		deep |= id >= PMC_SERVED_L2 && counted;
	}
	if (!any || !loads->count || view->analysis.too_short)
		return;
	pmc_grid_open(&grid, view->page, titles);
	for (enum pmc_metric_id id = PMC_SERVED_L1; id <= PMC_SERVED_UNCLASSIFIED; id++) {
		if (deep || id < PMC_SERVED_L2 || id > PMC_SERVED_MEMORY)
			add_share(&grid, view, id, pmc_formulas[id].meaning);
		else if (id == PMC_SERVED_L2)
			add_share(&grid, view, PMC_L1_MISSES_PER_LOAD, "beyond L1");
	}
	pmc_grid_close(&grid);
}

static void write_other_metrics(const struct view *view)
{
	struct pmc_grid grid;

	pmc_grid_open(&grid, view->page, metric_titles);
	for (enum pmc_metric_id id = PMC_IPC; id < PMC_METRICS; id++) {
		const struct pmc_term *fills = &view->analysis.terms[PMC_ROLE_L1_FILLS];

		if (id == PMC_FILLS_PER_L1_MISS && has_term(view, PMC_ROLE_L1_FILLS)) {
			pmc_grid_row(&grid);
			pmc_grid_text(&grid, 1, "L1 line fills");
			pmc_grid_count(&grid, 2, fills->count, fills->status);
			pmc_grid_text(&grid, 4, "for loads, stores and prefetches");
			pmc_grid_text(&grid, 5,
				      fills->status == PMC_ESTIMATED ? "estimated" : NULL);
		} else if (id != PMC_STORE_MISSES_BY_FILLS || has_term(view, PMC_ROLE_ALL_STORES)) {
			add_metric_row(&grid, view, id, NULL);
		}
	}
	pmc_grid_close(&grid);
}

static const char *reason_for(const struct pmc_identity *identity)
{
	if (identity->verdict != PMC_IDENTITY_INCONCLUSIVE)
		return "";
	if (identity->too_few)
		return ": few counts";
	if (identity->scaled)
		return ": scaled";
	return identity->cross_pass ? ": across passes" : "";
}

static void write_identities(const struct view *view)
{
	static const char *const titles[] = { "<identity", ">residual", ">", "<verdict", NULL };
	struct pmc_grid grid;

	pmc_grid_open(&grid, view->page, titles);
	for (size_t id = 0; id < PMC_IDENTITIES; id++) {
		const struct pmc_identity *identity = &view->analysis.identities[id];
		uint64_t size = identity->residual;
		char number[PMC_NUMBER_SIZE];

		pmc_grid_row(&grid);
		pmc_grid_text(&grid, 0, pmc_equations[id].text);
		if (identity->verdict == PMC_IDENTITY_NOT_CHECKABLE) {
			pmc_grid_text(&grid, 3, "not checkable");
			continue;
		}
		if (identity->too_short && identity->verdict != PMC_IDENTITY_VIOLATED) {
			pmc_grid_text(&grid, 3, "inconclusive: too short");
			continue;
		}
		pmc_grid_textf(&grid, 1, "%s%s", identity->residual < 0 ? "-" : "",
			       pmc_format_count(number, identity->residual < 0 ? -size : size));
		pmc_grid_text(&grid, 2, pmc_format_percent(number, identity->relative));
		pmc_grid_textf(&grid, 3, "%s%s", pmc_identity_verdict_name(identity->verdict),
			       reason_for(identity));
	}
	pmc_grid_close(&grid);
}

static void write_same_work(const struct view *view)
{
	static const char *const answers[] = {
		[PMC_IDENTITY_HOLDS] = "yes",
		[PMC_IDENTITY_INCONCLUSIVE] = "not quite",
		[PMC_IDENTITY_VIOLATED] = "no",
	};
	const struct pmc_analysis *analysis = &view->analysis;
	char number[PMC_NUMBER_SIZE];
	FILE *out = view->page->out;

	if (view->page->record->n_passes < 2)
		return;
	if (analysis->least_calls != analysis->most_calls)
		fprintf(out, "  Calls in a pass: %.9g to %.9g; all counts are scaled to %.9g\n",
			analysis->least_calls, analysis->most_calls, analysis->calls);
	fprintf(out, "  Same work in every %s: ",
		pmc_calls_differ(analysis) ? "pass, by the call" : "pass");
	if (analysis->same_work == PMC_IDENTITY_NOT_CHECKABLE)
		fputs("unknown (no event was counted in two passes)\n", out);
	else
		fprintf(out, "%s (largest difference %s, in %s)\n", answers[analysis->same_work],
			pmc_format_percent(number, analysis->pass_spread),
			pmc_role_id(analysis->pass_witness));
}

static void write_overhead(const struct view *view)
{
	const struct pmc_record *record = view->page->record;
	const struct pmc_scope *scope = &view->analysis.scope;
	bool any = false;

	for (size_t i = 0; scope->region && i < record->n_counts; i++) {
		const struct pmc_count *count = record->counts[i];
		struct pmc_value value = pmc_scope_value(record, scope, count, PMC_ALL);

		if (!pmc_count_in_group(count, &scope->group) || !pmc_usable(value.status) ||
		    !value.calls || value.overhead_unknown ||
		    (count->role != PMC_ROLE_INSTRUCTIONS && count->role != PMC_ROLE_ALL_LOADS))
			continue;
		fprintf(view->page->out, "%s%" PRIu64 " %s",
			any ? ", " : "  Overhead of each call: ", value.overhead,
			count->role == PMC_ROLE_ALL_LOADS ? "loads" : "instructions");
		any = true;
	}
	if (any)
		fputs(scope->subtract_overhead ? " (subtracted)\n" : " (included)\n",
		      view->page->out);
}

static void write_sentences(const struct view *view)
{
	json_t *sentences = pmc_explain(view->page->record, &view->analysis), *sentence;
	size_t i;

	if (!sentences)
		view->page->out_of_memory = true;
	json_array_foreach(sentences, i, sentence) {
		if (!i)
			fputc('\n', view->page->out);
		pmc_put_paragraph(view->page, "  * ", json_string_value(sentence));
	}
	json_decref(sentences);
}

static bool has_load_events(const struct view *view)
{
	for (enum pmc_role role = PMC_ROLE_L1_HIT; role <= PMC_ROLE_L3_MISS; role++)
		if (has_term(view, role))
			return true;
	return false;
}

bool pmc_write_cache_report(struct pmc_page *page, const struct pmc_scope *scope)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(page->record, groups);
	struct pmc_scope each = *scope;
	bool written = false;
	struct view view;

	for (size_t i = 0; i < n; i++) {
		char name[PMC_GROUP_NAME_SIZE];
		bool idle;

		each.group = groups[i];
		if (!pmc_scope_has_cache_events(page->record, &each, false))
			continue;
		prepare(&view, page, &each);
		if (!has_load_events(&view))
			continue;
		written = true;
		idle = groups[i].core_type &&
		       !pmc_scope_has_cache_events(page->record, &each, true);
		if (*pmc_group_name(name, &groups[i]) || n > 1) {
			fputs("\n  [", page->out);
			pmc_put_text(page->out, *name ? name : "both modes");
			fputs(idle ? "] counted no loads\n" : "]\n", page->out);
		}
		if (idle)
			continue;
		write_levels(&view);
		write_shares(&view);
		write_other_metrics(&view);
		write_identities(&view);
		write_same_work(&view);
		write_overhead(&view);
		write_sentences(&view);
	}
	return written;
}

bool pmc_cache_report_covers(const struct pmc_record *record, const struct pmc_row *row)
{
	enum pmc_role role = row->count->role;
	struct pmc_scope scope = *row->scope;
	struct view view = { 0 };

	if (!role)
		return false;
	/* A missing term shows as "not measured" or "invalid" wherever it was needed. */
	if (!pmc_usable(row->value.status))
		return true;
	scope.group = (struct pmc_count_group){ row->count->core_type, row->count->mode };
	pmc_analyse(record, &scope, &view.analysis);
	if (!has_load_events(&view))
		return false;
	if (role >= PMC_ROLE_L1_HIT && role <= PMC_ROLE_L3_MISS)
		return true;
	for (size_t id = 0; id < PMC_METRICS; id++) {
		const struct pmc_formula *formula = &pmc_formulas[id];

		if (((formula->plus | formula->minus | formula->over) >> role & 1) &&
		    (pmc_usable(view.analysis.metrics[id].status) || !row->value.count))
			return true;
	}
	return role == PMC_ROLE_L1_FILLS;
}
