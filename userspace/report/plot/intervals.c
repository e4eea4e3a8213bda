// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Time series: each event's counts, and the miss rates, interval by interval. */
#include <math.h>
#include <string.h>

#include "report/cells.h"
#include "report/plot/panel.h"

/* Counts this many times apart get a logarithmic axis. */
#define WIDE_RANGE 300

struct curve {
	double x[PMC_DRAFT_POINTS], y[PMC_DRAFT_POINTS];
	size_t n, merged; /* each point is the mean of @merged intervals */
	int pass;
	bool estimated, untrustworthy;
};

/* Time starts again with each run and pass, so only the event's first can be drawn. */
static bool next_interval(const struct pmc_count *count, size_t *next, struct pmc_interval *one)
{
	if (*next >= count->intervals->len)
		return false;
	*one = pmc_count_next_interval(count, next);
	return one->run == pmc_count_interval(count, 0)->run &&
	       one->pass == pmc_count_interval(count, 0)->pass;
}

static void trace(const struct pmc_count *count, struct curve *curve)
{
	size_t next = 0, total = 0, seen = 0, usable = 0;
	struct pmc_interval one;
	double sum = 0;

	while (next_interval(count, &next, &one))
		total++;
	curve->n = 0;
	curve->merged = (total + PMC_DRAFT_POINTS - 1) / PMC_DRAFT_POINTS;
	curve->estimated = curve->untrustworthy = false;
	for (next = 0; curve->merged && next_interval(count, &next, &one);) {
		curve->pass = one.pass;
		curve->estimated |= one.status == PMC_ESTIMATED;
		if (pmc_usable(one.status)) {
			sum += (double)one.count;
			usable++;
		}
		seen++;
		if (seen % curve->merged && seen < total)
			continue;
		curve->x[curve->n] = one.time;
		curve->y[curve->n++] = usable ? sum / (double)usable : NAN;
		sum = 0;
		usable = 0;
	}
}

static void add_curve(struct pmc_draft *draft, const char *name, const char *core_type,
		      const struct curve *curve)
{
	struct pmc_draft_chart *data = &draft->data[draft->n_charts];
	size_t s = draft->charts[draft->n_charts].n_series;
	struct pmc_estimate caveats = { .status = curve->estimated ? PMC_ESTIMATED : PMC_COUNTED,
					.untrustworthy = curve->untrustworthy };
	char signs[PMC_MARKS_SIZE] = "";
	bool any = false;

	for (size_t i = 0; i < curve->n; i++)
		any |= isfinite(curve->y[i]);
	if (!any || !pmc_draft_series(draft, ""))
		return;
	pmc_draft_mark(draft, &caveats, signs);
	snprintf(data->names[s], sizeof(data->names[s]), "%.200s%s%.20s%s%s", name,
		 core_type ? ", " : "", core_type ?: "", *signs ? " " : "", signs);
	data->series[s].n_points = curve->n;
	for (size_t i = 0; i < curve->n; i++) {
		data->x[s][i] = curve->x[i];
		data->y[s][i] = curve->y[i];
	}
}

static struct pmc_chart *begin(struct pmc_draft *draft, const char *what, const char *of)
{
	char title[PMC_DRAFT_TEXT];
	struct pmc_chart *chart;

	snprintf(title, sizeof(title), "%s over time%s%.200s", what, of ? ": " : "", of ? of : "");
	chart = pmc_draft_chart(draft, PMC_CHART_LINES, title);
	chart->x_label = "seconds";
	return chart;
}

static void add_counts(struct pmc_draft *draft, const struct pmc_record *record, const char *of)
{
	struct pmc_chart *chart = begin(draft, "Counts", of);
	double least = INFINITY, most = 0;
	struct curve curve;

	chart->y_label = "count in an interval";
	pmc_for_each(const struct pmc_count, count, record->counts) {
		trace(count, &curve);
		if (!curve.n || !pmc_usable(pmc_count_total(count).status) ||
		    !pmc_event_chosen(draft->options, count->event))
			continue;
		add_curve(draft, count->event, count->core_type, &curve);
		if (curve.merged > 1)
			chart->y_label = "mean count in an interval";
		for (size_t j = 0; j < curve.n; j++) {
			least = fmin(least, curve.y[j]);
			most = fmax(most, curve.y[j]);
		}
	}
	/* A logarithmic axis would hide a count of 0. */
	chart->y_log = least > 0 && most > WIDE_RANGE * least;
	pmc_draft_end_chart(draft);
}

static bool same_times(const struct curve *a, const struct curve *b)
{
	return a->n && a->n == b->n && a->pass == b->pass &&
	       !memcmp(a->x, b->x, a->n * sizeof(*a->x));
}

/* Turns @misses into the miss rate, if the hits were counted over the same intervals. */
static bool divide(struct curve *misses, const struct curve *hits)
{
	if (!same_times(hits, misses))
		return false;
	for (size_t i = 0; i < hits->n; i++) {
		double loads = hits->y[i] + misses->y[i];

		misses->y[i] = loads > 0 ? misses->y[i] / loads : NAN;
	}
	misses->estimated |= hits->estimated;
	return true;
}

/* Turns the @curve of a level's lead into its rate, by the analysis of each point. */
static void analyse_points(const struct pmc_record *record, struct pmc_scope scope,
			   enum pmc_metric_id id, struct curve *curve)
{
	size_t n = record->counts->len;
	g_autofree struct pmc_value *values = g_new(struct pmc_value, n * curve->n);
	struct curve other;

	for (size_t i = 0; i < n * curve->n; i++)
		values[i] = (struct pmc_value){ .status = PMC_NOT_MEASURED };
	for (enum pmc_role role = PMC_ROLE_L1_ACCESSES; role < PMC_ROLE_COUNT; role++) {
		const struct pmc_count *count = pmc_group_count(record, scope.group, role);

		if (count)
			trace(count, &other);
		for (size_t i = 0; count && same_times(curve, &other) && i < other.n; i++)
			if (isfinite(other.y[i]))
				values[i * n + count->index] = (struct pmc_value){
					pmc_rounded(other.y[i] * (double)other.merged),
					other.estimated ? PMC_ESTIMATED : PMC_COUNTED
				};
	}
	for (size_t i = 0; i < curve->n; i++) {
		g_autofree struct pmc_analysis *analysis = NULL;

		scope.interval = values + i * n;
		analysis = pmc_analyse(record, &scope);
		curve->y[i] = pmc_usable(analysis->metrics[id].status) ?
				      analysis->metrics[id].value :
				      NAN;
		curve->estimated |= analysis->metrics[id].scaled;
	}
}

/* False if the record's intervals do not give the rate. */
static bool trace_rate(const struct pmc_record *record, const struct pmc_analysis *analysis,
		       const struct pmc_level *level, struct curve *curve)
{
	const struct pmc_count *lead = pmc_group_count(record, analysis->scope.group, level->lead);
	const struct pmc_count *hit = pmc_group_count(record, analysis->scope.group, level->hit);
	struct curve hits;

	if (!lead)
		return false;
	trace(lead, curve);
	if (analysis->scheme->of_fills) {
		analyse_points(record, analysis->scope, level->rate, curve);
		return pmc_usable(analysis->metrics[level->rate].status);
	}
	if (hit)
		trace(hit, &hits);
	return hit && divide(curve, &hits);
}

static void add_rates(struct pmc_draft *draft, const struct pmc_record *record,
		      struct pmc_count_group group)
{
	g_autofree struct pmc_analysis *analysis = pmc_analyse(record, &PMC_SCOPE(group));
	struct curve rate;

	pmc_for_each_level(level, analysis->scheme) {
		char name[32];

		if (!trace_rate(record, analysis, level, &rate) ||
		    !pmc_metric_chosen(draft->options, level->rate))
			continue;
		snprintf(name, sizeof(name), "%s%s", level->name,
			 group.mode == PMC_MODE_KERNEL ? " kernel" :
			 group.mode == PMC_MODE_USER   ? " user" :
							 "");
		rate.untrustworthy = analysis->metrics[level->rate].untrustworthy;
		add_curve(draft, name, group.core_type, &rate);
	}
}

void pmc_draft_intervals(struct pmc_draft *draft, const struct pmc_record *record, const char *of)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n_groups = pmc_record_groups(record, groups), rows = 0;
	struct pmc_chart *chart;

	for (size_t i = 0; i < record->counts->len; i++)
		rows += pmc_record_count(record, i)->intervals->len;
	if (!rows)
		return;
	add_counts(draft, record, of);
	chart = begin(draft, "Miss rates", of);
	chart->y_label = "misses / (hits + misses)";
	chart->y_percent = true;
	for (size_t i = 0; i < n_groups; i++)
		add_rates(draft, record, groups[i]);
	pmc_draft_end_chart(draft);
}
