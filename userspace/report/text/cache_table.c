// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The one-screen cache report, and the short list of rates that goes under plain counts. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/cells.h"
#include "report/page.h"

#define BAR "##############################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)

struct view {
	struct pmc_page *page;
	struct pmc_analysis *analysis;
	struct pmc_stats *stats; /* by metric */
};

static void close_view(struct view *view)
{
	g_free(view->analysis);
	g_free(view->stats);
}

static struct view open_view(struct pmc_page *page, const struct pmc_scope *whole,
			     struct pmc_count_group group)
{
	struct pmc_scope scope = *whole;

	scope.group = group;
	return (struct view){ page, pmc_analyse(page->record, &scope),
			      pmc_metric_stats(page->record, &scope) };
}

/* Fills the cells "value" and "margin". */
static void put_value(struct pmc_table *table, const struct view *view, enum pmc_metric_id id)
{
	const struct pmc_stats *stats = &view->stats[id];

	pmc_cell_metric(table, "value", id, &view->analysis->metrics[id]);
	if (stats->n < 2 || !pmc_usable(view->analysis->metrics[id].status))
		return;
	if (pmc_metric_is_fraction(id))
		pmc_table_textf(table, "margin", "+- %s", PMC_PERCENT_TEXT(stats->margin));
	else
		pmc_table_textf(table, "margin", "+- %.*f", pmc_formula(id)->is_count ? 0 : 2,
				stats->margin);
}

static void put_remarks(struct pmc_table *table, const struct pmc_metric *metric)
{
	char remarks[PMC_REMARKS_SIZE];

	pmc_metric_remarks(remarks, metric);
	pmc_table_textf(table, "remarks", "%s%s%s", remarks,
			*remarks && metric->cross_pass ? " " : "",
			metric->cross_pass ? "across passes" : "");
}

static void add_metric_row(struct pmc_table *table, const struct view *view, enum pmc_metric_id id,
			   const char *group)
{
	const struct pmc_formula *formula = pmc_formula_in(view->analysis->scheme, id);
	const struct pmc_metric *metric = &view->analysis->metrics[id];

	/* What was asked for has a table of its own. */
	if ((!pmc_usable(metric->status) && !metric->withheld) ||
	    pmc_asked_find(view->page->record, id, &view->analysis->scope.group))
		return;
	pmc_table_row(table);
	pmc_table_text(table, "group", group);
	pmc_table_text(table, "title", formula->title);
	put_value(table, view, id);
	if (formula->listing == PMC_LISTED_WITH_TERMS)
		pmc_table_textf(table, "meaning", "%s of %s %s",
				PMC_COUNT_TEXT(pmc_rounded(metric->numerator)),
				PMC_COUNT_TEXT(pmc_rounded(metric->denominator)), formula->meaning);
	else
		pmc_table_text(table, "meaning", formula->meaning);
	put_remarks(table, metric);
}

static const struct pmc_table_column metric_columns[] = { { "group", "<" },
							  { "title", "<" },
							  { "value", ">" },
							  { "margin", "<" },
							  { "meaning", "<" },
							  { "remarks", "<" },
							  {} };

void pmc_write_rates(struct pmc_page *page, const struct pmc_scope *scope)
{
	struct pmc_table *table = pmc_table_open(page->out, metric_columns, NULL);
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(page->record, groups);

	for (size_t i = 0; i < n; i++) {
		struct view view = open_view(page, scope, groups[i]);
		char name[PMC_GROUP_NAME_SIZE] = "";

		if (n > 1 && !*pmc_group_name(name, &groups[i]))
			snprintf(name, sizeof(name), "both modes");
		pmc_for_each_level(level, view.analysis->scheme)
			add_metric_row(table, &view, level->rate, name);
		for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++)
			if (pmc_formula(id)->listing != PMC_NOT_LISTED)
				add_metric_row(table, &view, id, name);
		close_view(&view);
	}
	pmc_table_close(table);
}

static bool has_term(const struct view *view, enum pmc_role role)
{
	return view->analysis->terms[role].status != PMC_NOT_MEASURED;
}

/* Fills the cells "hits" and "misses", and returns the rate with their remarks. */
static struct pmc_metric put_loads(struct pmc_table *table, const struct pmc_analysis *analysis,
				   const struct pmc_level *level)
{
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
		rate.scaled = hits.status == PMC_ESTIMATED || misses.status == PMC_ESTIMATED;
		if (hits.status == PMC_DERIVED || misses.status == PMC_DERIVED)
			rate.status = PMC_DERIVED;
	}
	pmc_cell_count(table, "hits", hits.count, hits.status);
	pmc_cell_count(table, "misses", misses.count, misses.status);
	return rate;
}

/* The same for "requests" and "misses". The @misses of one level are the requests of the next. */
static struct pmc_metric put_fills(struct pmc_table *table, const struct pmc_analysis *analysis,
				   const struct pmc_level *level, struct pmc_term *misses)
{
	bool first = level->lead == PMC_ROLE_L1_ACCESSES;
	struct pmc_term lead = analysis->terms[level->lead], requests = first ? lead : *misses;
	struct pmc_metric rate = analysis->metrics[level->rate];

	if (first)
		*misses = analysis->terms[PMC_ROLE_DEMAND_FILLS];
	else
		*misses = (struct pmc_term){ requests.count - MIN(lead.count, requests.count),
					     MAX(requests.status, lead.status) };
	if (pmc_usable(rate.status)) {
		requests.count = pmc_rounded(rate.denominator);
		misses->count = pmc_rounded(rate.numerator);
	} else {
		rate.scaled = requests.status == PMC_ESTIMATED || misses->status == PMC_ESTIMATED;
		if (requests.status == PMC_DERIVED || misses->status == PMC_DERIVED) {
			rate.status = PMC_DERIVED;
			/* The fills were added up from their sources. */
			rate.scaled |= analysis->metrics[PMC_FROM_L2].scaled;
		}
	}
	pmc_cell_count(table, "requests", requests.count, requests.status);
	pmc_cell_count(table, "misses", misses->count, misses->status);
	return rate;
}

static void write_levels(const struct view *view)
{
	static const struct pmc_table_column columns[] = { { "level", "<" },
							   { "hits", ">load hits" },
							   { "requests", ">requests" },
							   { "misses", ">misses" },
							   { "value", ">miss rate" },
							   { "margin", "<" },
							   { "over", "<of" },
							   { "mpki", ">per 1k instr" },
							   { "remarks", "<" },
							   {} };
	struct pmc_table *table = pmc_table_open(view->page->out, columns, NULL);
	const struct pmc_analysis *analysis = view->analysis;
	struct pmc_term misses = { 0 };

	pmc_for_each_level(level, analysis->scheme) {
		struct pmc_metric rate;

		pmc_table_row(table);
		pmc_table_text(table, "level", level->name);
		rate = analysis->scheme->of_fills ? put_fills(table, analysis, level, &misses) :
						    put_loads(table, analysis, level);
		put_value(table, view, level->rate);
		if (pmc_usable(analysis->metrics[level->rate].status))
			pmc_table_text(table, "over", level->of);
		if (has_term(view, PMC_ROLE_INSTRUCTIONS))
			pmc_cell_metric(table, "mpki", level->mpki,
					&analysis->metrics[level->mpki]);
		put_remarks(table, &rate);
	}
	pmc_table_close(table);
}

static void add_share(struct pmc_table *table, const struct view *view, enum pmc_metric_id id,
		      const char *name)
{
	const struct pmc_metric *share = &view->analysis->metrics[id];
	char remarks[PMC_REMARKS_SIZE];

	pmc_table_row(table);
	pmc_table_text(table, "source", name);
	if (!pmc_usable(share->status) && !share->withheld) {
		pmc_cell_count(table, "count", 0, share->status);
		return;
	}
	pmc_table_textf(table, "count", "%s%s", share->numerator <= -0.5 ? "-" : "",
			PMC_COUNT_TEXT(pmc_rounded(fabs(share->numerator))));
	put_value(table, view, id);
	pmc_table_text(table, "remarks", pmc_metric_remarks(remarks, share));
	if (share->withheld)
		return;
	pmc_table_textf(table, "bar", "%.*s",
			(int)round(fmin(fmax(share->value, 0), 1) * BAR_WIDTH), BAR);
}

static struct pmc_table *open_shares(const struct view *view, const char *source, const char *count)
{
	const struct pmc_table_column columns[] = { { "source", source },
						    { "count", count },
						    { "value", ">of all" },
						    { "margin", "<" },
						    { "remarks", "<" },
						    { "bar", "#" },
						    {} };

	return pmc_table_open(view->page->out, columns, NULL);
}

static bool has_sources(const struct pmc_analysis *analysis)
{
	for (enum pmc_metric_id id = PMC_FROM_L2; id <= PMC_FROM_ELSEWHERE; id++)
		if (pmc_usable(analysis->metrics[id].status) || analysis->metrics[id].withheld)
			return !analysis->too_short;
	return false;
}

static void write_sources(const struct view *view)
{
	struct pmc_table *table;

	if (!has_sources(view->analysis))
		return;
	table = open_shares(view, "<came from", ">lines");
	for (enum pmc_metric_id id = PMC_FROM_L2; id <= PMC_FROM_ELSEWHERE; id++)
		add_share(table, view, id, pmc_formula(id)->meaning);
	pmc_table_close(table);
}

static void write_shares(const struct view *view)
{
	const struct pmc_term *loads = &view->analysis->terms[PMC_ROLE_ALL_LOADS];
	const struct pmc_metric *metrics = view->analysis->metrics;
	bool deep = false, any = false;
	struct pmc_table *table;

	for (enum pmc_metric_id id = PMC_SERVED_L1; id <= PMC_SERVED_MEMORY; id++) {
		bool counted = pmc_usable(metrics[id].status) || metrics[id].withheld;

		any |= counted;
		deep |= id >= PMC_SERVED_L2 && counted;
	}
	if (!any || !loads->count || view->analysis->too_short)
		return;
	table = open_shares(view, "<served by", ">loads");
	for (enum pmc_metric_id id = PMC_SERVED_L1; id <= PMC_SERVED_UNCLASSIFIED; id++) {
		if (deep || id < PMC_SERVED_L2 || id > PMC_SERVED_MEMORY)
			add_share(table, view, id, pmc_formula(id)->meaning);
		else if (id == PMC_SERVED_L2)
			add_share(table, view, PMC_L1_MISSES_PER_LOAD, "beyond L1");
	}
	pmc_table_close(table);
}

static void write_other_metrics(const struct view *view)
{
	struct pmc_table *table = pmc_table_open(view->page->out, metric_columns, NULL);

	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++) {
		const struct pmc_term *fills = &view->analysis->terms[PMC_ROLE_L1_FILLS];

		if (pmc_formula(id)->listing == PMC_NOT_LISTED)
			continue;
		if (id == PMC_FILLS_PER_L1_MISS && has_term(view, PMC_ROLE_L1_FILLS)) {
			pmc_table_row(table);
			pmc_table_text(table, "title", "L1 line fills");
			pmc_cell_count(table, "value", fills->count, fills->status);
			pmc_table_text(table, "meaning", "for loads, stores and prefetches");
			pmc_table_text(table, "remarks",
				       fills->status == PMC_ESTIMATED ? "estimated" : NULL);
		} else if (id != PMC_STORE_MISSES_BY_FILLS || has_term(view, PMC_ROLE_ALL_STORES)) {
			add_metric_row(table, view, id, NULL);
		}
	}
	pmc_table_close(table);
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
	static const struct pmc_table_column columns[] = { { "identity", "<identity" },
							   { "residual", ">residual" },
							   { "relative", ">" },
							   { "verdict", "<verdict" },
							   {} };
	struct pmc_table *table = pmc_table_open(view->page->out, columns, NULL);

	pmc_for_each_identity(id, view->analysis->scheme) {
		const struct pmc_identity *identity = &view->analysis->identities[id];
		uint64_t size = identity->residual;

		pmc_table_row(table);
		pmc_table_text(table, "identity", pmc_equations[id].text);
		if (identity->verdict == PMC_IDENTITY_NOT_CHECKABLE) {
			pmc_table_text(table, "verdict", "not checkable");
			continue;
		}
		if (identity->too_short && identity->verdict != PMC_IDENTITY_VIOLATED) {
			pmc_table_text(table, "verdict", "inconclusive: too short");
			continue;
		}
		pmc_table_textf(table, "residual", "%s%s", identity->residual < 0 ? "-" : "",
				PMC_COUNT_TEXT(identity->residual < 0 ? -size : size));
		pmc_table_text(table, "relative", PMC_PERCENT_TEXT(identity->relative));
		pmc_table_textf(table, "verdict", "%s%s",
				pmc_identity_verdict_name(identity->verdict), reason_for(identity));
	}
	pmc_table_close(table);
}

static void write_same_work(const struct view *view)
{
	static const char *const answers[] = {
		[PMC_IDENTITY_HOLDS] = "yes",
		[PMC_IDENTITY_INCONCLUSIVE] = "not quite",
		[PMC_IDENTITY_VIOLATED] = "no",
	};
	const struct pmc_analysis *analysis = view->analysis;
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
			PMC_PERCENT_TEXT(analysis->pass_spread),
			pmc_role_id(analysis->pass_witness));
}

static void write_overhead(const struct view *view)
{
	const struct pmc_record *record = view->page->record;
	const struct pmc_scope *scope = &view->analysis->scope;
	const struct pmc_scheme *scheme = view->analysis->scheme;
	const char *accesses = scheme->of_fills ? "loads and stores" : "loads";
	bool any = false;

	if (!scope->region)
		return;
	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct pmc_value value = pmc_scope_value(scope, count, PMC_ALL);

		if (!pmc_count_in_group(count, &scope->group) || !pmc_usable(value.status) ||
		    !value.calls || value.overhead_unknown ||
		    (count->role != PMC_ROLE_INSTRUCTIONS && count->role != scheme->accesses))
			continue;
		fprintf(view->page->out, "%s%" PRIu64 " %s",
			any ? ", " : "  Overhead of each call: ", value.overhead,
			count->role == scheme->accesses ? accesses : "instructions");
		any = true;
	}
	if (any)
		fputs(scope->subtract_overhead ? " (subtracted)\n" : " (included)\n",
		      view->page->out);
}

static void write_sentences(const struct view *view)
{
	struct pmc_sentences *sentences = pmc_explain(view->analysis);

	fputs(sentences->lines->len ? "\n" : "", view->page->out);
	pmc_for_each(const char, sentence, sentences->lines)
		pmc_put_paragraph(view->page->out, "  * ", sentence);
	pmc_sentences_free(sentences);
}

static bool has_level_events(const struct pmc_analysis *analysis)
{
	if (analysis->scheme->of_fills)
		return analysis->terms[PMC_ROLE_DEMAND_FILLS].status != PMC_NOT_MEASURED;
	for (enum pmc_role role = PMC_ROLE_L1_HIT; role <= PMC_ROLE_L3_MISS; role++)
		if (analysis->terms[role].status != PMC_NOT_MEASURED)
			return true;
	return false;
}

static void write_group(const struct view *view, bool several)
{
	const struct pmc_scope *scope = &view->analysis->scope;
	bool idle = scope->group.core_type &&
		    !pmc_scope_has_cache_events(view->page->record, scope, true);
	char name[PMC_GROUP_NAME_SIZE];
	FILE *out = view->page->out;

	if (*pmc_group_name(name, &scope->group) || several) {
		fputs("\n  [", out);
		pmc_put_text(out, *name ? name : "both modes");
		fputs(idle ? "] counted no loads\n" : "]\n", out);
	}
	if (idle)
		return;
	write_levels(view);
	write_shares(view);
	write_sources(view);
	write_other_metrics(view);
	write_identities(view);
	write_same_work(view);
	write_overhead(view);
	write_sentences(view);
}

bool pmc_write_cache_report(struct pmc_page *page, const struct pmc_scope *scope)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(page->record, groups);
	bool written = false;

	for (size_t i = 0; i < n; i++) {
		struct view view = open_view(page, scope, groups[i]);

		if (pmc_scope_has_cache_events(page->record, &view.analysis->scope, false) &&
		    has_level_events(view.analysis)) {
			write_group(&view, n > 1);
			written = true;
		}
		close_view(&view);
	}
	return written;
}

bool pmc_cache_report_covers(const struct pmc_record *record, const struct pmc_row *row)
{
	enum pmc_role role = row->count->role;
	struct pmc_scope scope = *row->scope;
	g_autofree struct pmc_analysis *analysis = NULL;

	if (!role)
		return false;
	/* A missing term shows as "not measured" or "invalid" wherever it was needed. */
	if (!pmc_usable(row->value.status))
		return true;
	scope.group = (struct pmc_count_group){ row->count->core_type, row->count->mode };
	analysis = pmc_analyse(record, &scope);
	if (!has_level_events(analysis))
		return false;
	if (role >= PMC_ROLE_L1_HIT && role <= PMC_ROLE_L3_MISS)
		return true;
	if (analysis->scheme->of_fills && role >= PMC_ROLE_L1_ACCESSES)
		return role <= PMC_ROLE_DEMAND_FILLS || has_sources(analysis) || !row->value.count;
	for (size_t id = 0; id < pmc_metric_count(); id++) {
		const struct pmc_formula *formula = pmc_formula_in(analysis->scheme, id);

		if (formula && (formula->roles >> role & 1) &&
		    (pmc_usable(analysis->metrics[id].status) || !row->value.count))
			return true;
	}
	return role == PMC_ROLE_L1_FILLS;
}
