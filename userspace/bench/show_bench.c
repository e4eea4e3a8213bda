// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* An experiment as a table, CSV, JSON and a figure. */
#include <math.h>
#include <stdlib.h>

#include "bench/show.h"
#include "bench/grid.h"
#include "report/plot/plot.h"

#define MAX_COLUMNS 16
#define TITLE_SIZE 48

struct cell {
	double value; /* NaN unless the status is usable */
	enum pmc_status status;
};

static struct cell cell_of(const struct pmc_bench_row *row, const struct pmc_column *column)
{
	const struct pmc_analysis *analysis = row->analysis;

	switch (column->kind) {
	case PMC_COLUMN_ROLE:
		return (struct cell){ pmc_row_count(row, column->id),
				      analysis->terms[column->id].status };
	case PMC_COLUMN_METRIC:
		return (struct cell){ pmc_row_metric(row, column->id),
				      analysis->metrics[column->id].status };
	case PMC_COLUMN_RESIDUAL:
		if (analysis->identities[column->id].verdict == PMC_IDENTITY_NOT_CHECKABLE)
			return (struct cell){ NAN, PMC_NOT_MEASURED };
		return (struct cell){ (double)analysis->identities[column->id].residual };
	default:
		return (struct cell){ (double)row->units };
	}
}

static bool is_fraction(const struct pmc_column *column)
{
	return column->kind == PMC_COLUMN_METRIC && pmc_metric_is_fraction(column->id);
}

static size_t count_columns(const struct pmc_experiment *experiment)
{
	size_t count = 0;

	while (experiment->columns[count].kind != PMC_COLUMN_END)
		count++;
	return count;
}

static const char *column_title(const struct pmc_experiment *experiment, size_t column)
{
	return experiment->columns[column].title ?: experiment->unit;
}

static void put_cell(struct pmc_grid *grid, int at, const struct pmc_bench_row *row,
		     const struct pmc_column *column)
{
	struct cell cell = cell_of(row, column);
	char number[PMC_NUMBER_SIZE];

	if (!pmc_usable(cell.status)) {
		pmc_grid_count(grid, at, 0, cell.status);
		return;
	}
	if (is_fraction(column))
		pmc_format_percent(number, cell.value);
	else
		pmc_format_count(number, (uint64_t)fabs(cell.value));
	pmc_grid_textf(grid, at, "%s%s%s", cell.value < 0 && !is_fraction(column) ? "-" : "",
		       number, cell.status == PMC_DERIVED ? " (derived)" : "");
}

/* One or two trials go side by side, and more go one to a line. */
static void put_measurement(struct pmc_page *page, const struct pmc_bench *bench)
{
	const struct pmc_experiment *experiment = bench->experiment;
	bool turned = bench->n_rows <= 2;
	size_t across = turned ? bench->n_rows : count_columns(experiment);
	size_t down = turned ? count_columns(experiment) : bench->n_rows;
	char texts[PMC_GRID_COLUMNS][TITLE_SIZE];
	const char *titles[PMC_GRID_COLUMNS + 1] = { texts[0] };
	struct pmc_grid grid;

	snprintf(texts[0], TITLE_SIZE, "<%s", experiment->row_title);
	for (size_t x = 0; x < across; x++) {
		snprintf(texts[x + 1], TITLE_SIZE, ">%s",
			 turned ? bench->rows[x].label : column_title(experiment, x));
		titles[x + 1] = texts[x + 1];
	}
	pmc_grid_open(&grid, page, titles);
	for (size_t y = 0; y < down; y++) {
		pmc_grid_row(&grid);
		pmc_grid_text(&grid, 0,
			      turned ? column_title(experiment, y) : bench->rows[y].label);
		for (size_t x = 0; x < across; x++)
			put_cell(&grid, (int)x + 1, &bench->rows[turned ? x : y],
				 &experiment->columns[turned ? y : x]);
	}
	pmc_grid_close(&grid);
}

static void put_claims(struct pmc_page *page, const struct pmc_bench *bench)
{
	static const char *const titles[] = { "<test", ">predicted", ">measured", "<", NULL };
	static const char *const outcomes[] = { "", "ok", "DIFFERS" };
	struct pmc_grid grid;

	pmc_grid_open(&grid, page, titles);
	for (size_t i = 0; i < bench->n_claims; i++) {
		const struct pmc_claim *claim = &bench->claims[i];

		pmc_grid_row(&grid);
		pmc_grid_text(&grid, 0, claim->text);
		if (isinf(claim->high))
			pmc_grid_textf(&grid, 1, "%g or more", claim->low);
		else
			pmc_grid_textf(&grid, 1, "%g to %g", claim->low, claim->high);
		if (claim->outcome == PMC_UNTESTED)
			pmc_grid_text(&grid, 2, "not measured");
		else
			pmc_grid_textf(&grid, 2, "%.3f", claim->value);
		pmc_grid_text(&grid, 3, outcomes[claim->outcome]);
	}
	pmc_grid_close(&grid);
}

void pmc_show_bench_table(struct pmc_page *page, const struct pmc_bench *bench)
{
	char title[TITLE_SIZE];

	snprintf(title, sizeof(title), "Experiment %s", bench->experiment->name);
	pmc_show_heading(page, title);
	pmc_show_cpu(page, bench->options.cpu, bench->core_type, &bench->geometry);
	pmc_show_notes(page, "", &bench->setting);
	fputc('\n', page->out);
	pmc_put_paragraph(page->out, "Prediction: ", bench->prediction);
	fputs("\nMeasurement:\n", page->out);
	put_measurement(page, bench);
	put_claims(page, bench);
	fputs("\nWhat it shows:\n", page->out);
	for (size_t i = 0; i < bench->findings.count; i++)
		pmc_put_paragraph(page->out, "  ", bench->findings.lines[i]);
	pmc_show_warnings(page);
}

static bool was_asked_for(const struct pmc_bench *bench, const struct pmc_bench_row *row,
			  enum pmc_role role)
{
	return pmc_find_role(bench->record, bench->core_type, role) ||
	       row->analysis->terms[role].status != PMC_NOT_MEASURED;
}

void pmc_show_bench_csv(struct pmc_page *page, const struct pmc_bench *bench)
{
	struct pmc_csv_line line = {
		.scope = "bench",
		.cpu = bench->options.cpu,
		.core_type = bench->core_type,
		.expected = NAN,
		.low = NAN,
		.high = NAN,
		.verdict = pmc_outcome_name(pmc_bench_outcome(bench)),
		.note = bench->prediction,
	};

	for (size_t i = 0; i < bench->n_rows; i++) {
		const struct pmc_bench_row *row = &bench->rows[i];

		for (enum pmc_role role = PMC_ROLE_NONE + 1; role < PMC_ROLE_COUNT; role++) {
			if (!was_asked_for(bench, row, role))
				continue;
			line.name = row->name;
			line.event = pmc_role_id(role);
			line.status = row->analysis->terms[role].status;
			line.count = pmc_row_count(row, role);
			line.steps = (double)row->units;
			pmc_show_csv_line(page, &line);
			line.note = NULL;
		}
	}
}

static json_t *row_json(struct pmc_page *page, const struct pmc_bench *bench,
			const struct pmc_bench_row *row)
{
	json_t *counts = json_object(), *status = json_object(), *metrics = json_object();
	json_t *checks = json_array();

	for (enum pmc_role role = PMC_ROLE_NONE + 1; role < PMC_ROLE_COUNT; role++) {
		enum pmc_status state = row->analysis->terms[role].status;

		if (!was_asked_for(bench, row, role))
			continue;
		pmc_json_set(counts, pmc_role_id(role), pmc_show_integer(pmc_row_count(row, role)));
		if (state != PMC_COUNTED)
			pmc_json_set(status, pmc_role_id(role),
				     json_string(pmc_status_name(state)));
	}
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++)
		pmc_json_set(metrics, pmc_formula(id)->key, pmc_show_real(pmc_row_metric(row, id)));
	for (enum pmc_identity_id id = 0; id < PMC_IDENTITIES; id++) {
		const struct pmc_column residual = { PMC_COLUMN_RESIDUAL, id };
		enum pmc_identity_verdict verdict = row->analysis->identities[id].verdict;

		json_array_append_new(checks,
				      json_pack("{s:s, s:o, s:s}", "id", pmc_equations[id].key,
						"residual",
						pmc_show_integer(cell_of(row, &residual).value),
						"verdict", pmc_identity_verdict_name(verdict)));
	}
	return json_pack("{s:s, s:I, s:o, s:o, s:o, s:o}", "name", row->label, "steps",
			 (json_int_t)row->units, "counts", counts, "status", status, "metrics",
			 metrics, "checks", checks);
}

json_t *pmc_show_bench_json(struct pmc_page *page, const struct pmc_bench *bench)
{
	json_t *object = pmc_show_cpu_json(bench->options.cpu, bench->core_type, &bench->geometry);
	json_t *rows = json_array(), *tests = json_array(), *warnings = json_array();
	const struct pmc_record *record = bench->record;

	for (size_t i = 0; i < bench->n_rows; i++)
		json_array_append_new(rows, row_json(page, bench, &bench->rows[i]));
	for (size_t i = 0; i < bench->n_claims; i++) {
		const struct pmc_claim *claim = &bench->claims[i];

		json_array_append_new(tests,
				      json_pack("{s:s, s:o, s:o, s:o, s:s}", "test", claim->text,
						"low", pmc_show_real(claim->low), "high",
						pmc_show_real(claim->high), "measured",
						pmc_show_real(claim->value), "verdict",
						pmc_outcome_name(claim->outcome)));
	}
	for (size_t i = 0; i < record->warnings->lines->len; i++)
		json_array_append_new(
			warnings, pmc_json_text((const char *)record->warnings->lines->pdata[i]));
	pmc_json_set(object, "experiment", json_string(bench->experiment->name));
	pmc_json_set(object, "prefetchers",
		     record->machine.prefetchers == PMC_UNKNOWN ?
			     json_null() :
			     json_boolean(record->machine.prefetchers == PMC_YES));
	pmc_json_set(object, "setting", pmc_show_notes_json(page, &bench->setting));
	pmc_json_set(object, "prediction", json_string(bench->prediction));
	pmc_json_set(object, "rows", rows);
	pmc_json_set(object, "tests", tests);
	pmc_json_set(object, "verdict", json_string(pmc_outcome_name(pmc_bench_outcome(bench))));
	pmc_json_set(object, "findings", pmc_show_notes_json(page, &bench->findings));
	pmc_json_set(object, "warnings", warnings);
	return object;
}

int pmc_plot_bench(const char *path, const struct pmc_bench *bench, struct pmc_error *error)
{
	const struct pmc_experiment *experiment = bench->experiment;
	double x[PMC_BENCH_ROWS], y[MAX_COLUMNS][PMC_BENCH_ROWS];
	struct pmc_chart_series series[MAX_COLUMNS] = { 0 };
	struct pmc_chart_mark marks[PMC_MEMORY];
	const char *labels[PMC_BENCH_ROWS];
	bool by_size = bench->rows[0].x > 0;
	struct pmc_chart chart = {
		.kind = by_size ? PMC_CHART_LINES : PMC_CHART_BARS,
		.x_label = experiment->row_title,
		.y_label = experiment->axis,
		.n_points = bench->n_rows,
		.categories = labels,
		.x = x,
		.series = series,
		.marks = marks,
		.x_bytes = by_size,
	};
	char title[128];
	struct pmc_figure figure = {
		.title = title,
		.note = bench->record->machine.cpu,
		.emulated = bench->record->machine.emulated == PMC_YES,
		.charts = &chart,
		.n_charts = 1,
	};

	snprintf(title, sizeof(title), "%s: %s%s", experiment->name, experiment->summary,
		 bench->record->machine.prefetchers == PMC_NO ? " (prefetchers off)" : "");
	for (size_t i = 0; i < bench->n_rows; i++) {
		labels[i] = bench->rows[i].label;
		x[i] = bench->rows[i].x;
	}
	for (const struct pmc_column *column = experiment->columns; column->kind; column++) {
		if (!column->plotted)
			continue;
		for (size_t i = 0; i < bench->n_rows; i++)
			y[chart.n_series][i] = cell_of(&bench->rows[i], column).value;
		series[chart.n_series].name = column->title;
		series[chart.n_series].y = y[chart.n_series];
		chart.n_series++;
		chart.y_percent = is_fraction(column);
	}
	for (enum pmc_depth level = 0; by_size && level <= pmc_last_cache(&bench->geometry);
	     level++)
		marks[chart.n_marks++] =
			(struct pmc_chart_mark){ pmc_depth_name(level),
						 (double)pmc_capacity(&bench->geometry, level) };
	return pmc_plot_figure(path, &figure, error);
}
