// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* An experiment as a table, CSV, JSON and a figure. */
#include <math.h>
#include <stdlib.h>

#include "bench/write.h"
#include "report/plot/plot.h"

#define MAX_COLUMNS 16

struct cell {
	double value; /* NaN unless the status is usable */
	enum pmc_status status;
};

static struct cell served_cell(const struct pmc_bench *bench, const struct pmc_bench_row *row,
			       enum pmc_depth level)
{
	enum pmc_status status = row->analysis->terms[PMC_ROLE_DEMAND_FILLS].status;
	double share = pmc_row_served(bench, row, level);

	return (struct cell){ share,
			      isnan(share) && pmc_usable(status) ? PMC_NOT_MEASURED : status };
}

static struct cell cell_of(const struct pmc_bench *bench, const struct pmc_bench_row *row,
			   const struct pmc_bench_column *column)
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
	case PMC_COLUMN_SERVED:
		return served_cell(bench, row, column->id);
	default:
		return (struct cell){ (double)row->units };
	}
}

static bool is_fraction(const struct pmc_bench_column *column)
{
	return column->kind == PMC_COLUMN_SERVED ||
	       (column->kind == PMC_COLUMN_METRIC && pmc_metric_is_fraction(column->id));
}

static size_t count_columns(const struct pmc_bench *bench)
{
	size_t count = 0;

	while (bench->view.columns[count].kind != PMC_COLUMN_END)
		count++;
	return count;
}

static const char *column_title(const struct pmc_bench *bench, size_t column)
{
	return bench->view.columns[column].title ?: bench->experiment->unit;
}

static void put_cell(struct pmc_table *table, const char *key, const struct pmc_bench *bench,
		     const struct pmc_bench_row *row, const struct pmc_bench_column *column)
{
	struct cell cell = cell_of(bench, row, column);
	char number[PMC_NUMBER_SIZE];

	if (!pmc_usable(cell.status)) {
		pmc_cell_count(table, key, 0, cell.status);
		return;
	}
	if (is_fraction(column))
		pmc_format_percent(number, cell.value);
	else
		pmc_format_count(number, (uint64_t)fabs(cell.value));
	pmc_table_textf(table, key, "%s%s%s", cell.value < 0 && !is_fraction(column) ? "-" : "",
			number, cell.status == PMC_DERIVED ? " (derived)" : "");
}

/* One or two rows go side by side, and more go one to a line. */
static void put_measurement(FILE *out, const struct pmc_bench *bench)
{
	bool turned = bench->n_rows <= 2;
	size_t across = turned ? bench->n_rows : count_columns(bench);
	size_t down = turned ? count_columns(bench) : bench->n_rows;
	g_autofree char *first = g_strconcat("<", bench->experiment->row_title, NULL);
	struct pmc_table *table = pmc_table_open(out, NULL, NULL);
	const char *keys[MAX_COLUMNS];

	pmc_table_add_column(table, "", first);
	for (size_t x = 0; x < across; x++) {
		g_autofree char *title = NULL;

		keys[x] = turned ? bench->rows[x].label : column_title(bench, x);
		title = g_strconcat(">", keys[x], NULL);
		pmc_table_add_column(table, keys[x], title);
	}
	for (size_t y = 0; y < down; y++) {
		pmc_table_row(table);
		pmc_table_text(table, "", turned ? column_title(bench, y) : bench->rows[y].label);
		for (size_t x = 0; x < across; x++)
			put_cell(table, keys[x], bench, &bench->rows[turned ? x : y],
				 &bench->view.columns[turned ? y : x]);
	}
	pmc_table_close(table);
}

static void put_tests(FILE *out, const struct pmc_bench *bench)
{
	static const struct pmc_table_column columns[] = {
		{ "test", "<test" },
		{ "predicted", ">predicted" },
		{ "measured", ">measured" },
		{ "outcome", "<" },
		{},
	};
	static const char *const outcomes[] = { "", "ok", "DIFFERS" };
	struct pmc_table *table = pmc_table_open(out, columns, NULL);

	for (size_t i = 0; i < bench->n_tests; i++) {
		const struct pmc_test *test = &bench->tests[i];

		pmc_table_row(table);
		pmc_table_text(table, "test", test->text);
		if (isinf(test->high))
			pmc_table_textf(table, "predicted", "%g or more", test->low);
		else
			pmc_table_textf(table, "predicted", "%g to %g", test->low, test->high);
		if (test->outcome == PMC_UNTESTED)
			pmc_table_text(table, "measured", "not measured");
		else
			pmc_table_textf(table, "measured", "%.3f", test->value);
		pmc_table_text(table, "outcome", outcomes[test->outcome]);
	}
	pmc_table_close(table);
}

void pmc_write_bench(FILE *out, const struct pmc_bench *bench)
{
	g_autofree char *title = g_strconcat("Experiment ", bench->experiment->name, NULL);

	pmc_put_heading(out, bench->record, title);
	pmc_put_cpu(out, bench->options.cpu, bench->core_type, &bench->geometry);
	pmc_put_sentences(out, "", bench->setting);
	fputc('\n', out);
	pmc_put_paragraph(out, "Prediction: ", bench->prediction);
	fputs("\nMeasurement:\n", out);
	put_measurement(out, bench);
	put_tests(out, bench);
	fputs("\nWhat it shows:\n", out);
	pmc_for_each(const char, finding, bench->findings->lines)
		pmc_put_paragraph(out, "  ", finding);
	pmc_put_sentences(out, "warning: ", bench->record->warnings);
}

static bool was_asked_for(const struct pmc_bench *bench, const struct pmc_bench_row *row,
			  enum pmc_role role)
{
	return pmc_planned_count(bench->record, bench->core_type, role) ||
	       row->analysis->terms[role].status != PMC_NOT_MEASURED;
}

void pmc_bench_csv(struct pmc_table *table, const struct pmc_bench *bench)
{
	const char *note = bench->prediction;

	for (size_t i = 0; i < bench->n_rows; i++) {
		const struct pmc_bench_row *row = &bench->rows[i];

		for (enum pmc_role role = PMC_ROLE_NONE + 1; role < PMC_ROLE_COUNT; role++) {
			if (!was_asked_for(bench, row, role))
				continue;
			pmc_results_row(table, bench->record, "bench", bench->options.cpu,
					row->analysis->terms[role].status);
			pmc_table_text(table, "name", row->name);
			pmc_table_text(table, "core_type", bench->core_type);
			pmc_table_text(table, "event", pmc_role_id(role));
			pmc_table_real(table, "count", "%.0f", pmc_row_count(row, role));
			pmc_table_count(table, "steps", row->units);
			pmc_table_text(table, "verdict",
				       pmc_outcome_name(pmc_bench_outcome(bench)));
			pmc_table_text(table, "note", g_steal_pointer(&note));
		}
	}
}

static json_t *row_json(const struct pmc_bench *bench, const struct pmc_bench_row *row)
{
	json_t *counts = json_object(), *status = json_object(), *metrics = json_object();
	json_t *checks = json_array();

	for (enum pmc_role role = PMC_ROLE_NONE + 1; role < PMC_ROLE_COUNT; role++) {
		enum pmc_status state = row->analysis->terms[role].status;

		if (!was_asked_for(bench, row, role))
			continue;
		pmc_json_set(counts, pmc_role_id(role), pmc_json_rounded(pmc_row_count(row, role)));
		if (state != PMC_COUNTED)
			pmc_json_set(status, pmc_role_id(role),
				     json_string(pmc_status_name(state)));
	}
	for (enum pmc_metric_id id = 0; id < PMC_STANDARD_METRICS; id++)
		if (pmc_formula_in(pmc_record_scheme(bench->record), id))
			pmc_json_set(metrics, pmc_formula(id)->key,
				     pmc_json_real(pmc_row_metric(row, id)));
	pmc_for_each_identity(id, pmc_record_scheme(bench->record)) {
		const struct pmc_bench_column residual = { PMC_COLUMN_RESIDUAL, id };
		enum pmc_identity_verdict verdict = row->analysis->identities[id].verdict;

		json_array_append_new(
			checks,
			json_pack("{s:s, s:o, s:s}", "id", pmc_equations[id].key, "residual",
				  pmc_json_rounded(cell_of(bench, row, &residual).value), "verdict",
				  pmc_identity_verdict_name(verdict)));
	}
	return json_pack("{s:s, s:I, s:o, s:o, s:o, s:o}", "name", row->label, "steps",
			 (json_int_t)row->units, "counts", counts, "status", status, "metrics",
			 metrics, "checks", checks);
}

json_t *pmc_bench_json(const struct pmc_bench *bench)
{
	json_t *object = pmc_cpu_json(bench->options.cpu, bench->core_type, &bench->geometry);
	json_t *rows = json_array(), *tests = json_array();
	const struct pmc_record *record = bench->record;

	for (size_t i = 0; i < bench->n_rows; i++)
		json_array_append_new(rows, row_json(bench, &bench->rows[i]));
	for (size_t i = 0; i < bench->n_tests; i++) {
		const struct pmc_test *test = &bench->tests[i];

		json_array_append_new(tests, json_pack("{s:s, s:o, s:o, s:o, s:s}", "test",
						       test->text, "low", pmc_json_real(test->low),
						       "high", pmc_json_real(test->high),
						       "measured", pmc_json_real(test->value),
						       "verdict", pmc_outcome_name(test->outcome)));
	}
	pmc_json_set(object, "experiment", json_string(bench->experiment->name));
	pmc_json_set(object, "prefetchers",
		     record->machine.prefetchers == PMC_UNKNOWN ?
			     json_null() :
			     json_boolean(record->machine.prefetchers == PMC_YES));
	pmc_json_set(object, "setting", pmc_json_texts(bench->setting->lines));
	pmc_json_set(object, "prediction", json_string(bench->prediction));
	pmc_json_set(object, "rows", rows);
	pmc_json_set(object, "tests", tests);
	pmc_json_set(object, "verdict", json_string(pmc_outcome_name(pmc_bench_outcome(bench))));
	pmc_json_set(object, "findings", pmc_json_texts(bench->findings->lines));
	pmc_json_set(object, "warnings", pmc_json_texts(record->warnings->lines));
	return object;
}

/* A column is chosen by its title, or by the name of its metric. */
static bool is_plotted(const struct pmc_figure_options *options,
		       const struct pmc_bench_column *column)
{
	bool by_key = column->plotted && column->kind == PMC_COLUMN_METRIC &&
		      pmc_chosen(options->metrics, pmc_formula(column->id)->key);

	return column->plotted && (pmc_chosen(options->metrics, column->title) || by_key);
}

int pmc_plot_bench(const struct pmc_figure_options *options, const struct pmc_bench *bench,
		   struct pmc_error *error)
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
		.y_label = bench->view.axis,
		.n_points = bench->n_rows,
		.categories = labels,
		.x = x,
		.series = series,
		.marks = marks,
		.x_bytes = by_size,
	};
	char title[128], note[256];
	struct pmc_figure figure = {
		.options = options,
		.title = title,
		.note = note,
		.emulated = bench->record->machine.emulated == PMC_YES,
		.charts = &chart,
		.n_charts = 1,
	};

	snprintf(title, sizeof(title), "%s: %s", experiment->name, bench->view.summary);
	snprintf(note, sizeof(note), "%s%s", bench->record->machine.cpu ?: "",
		 bench->record->machine.prefetchers == PMC_NO ? " (prefetchers off)" : "");
	for (size_t i = 0; i < bench->n_rows; i++) {
		labels[i] = bench->rows[i].label;
		x[i] = bench->rows[i].x;
	}
	for (const struct pmc_bench_column *column = bench->view.columns; column->kind; column++) {
		if (!is_plotted(options, column))
			continue;
		for (size_t i = 0; i < bench->n_rows; i++)
			y[chart.n_series][i] = cell_of(bench, &bench->rows[i], column).value;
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
	return pmc_plot_figure(&figure, error);
}
