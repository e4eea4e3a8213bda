// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What all experiments share: their rows, the analysis of each, and the test of a prediction. */
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bench/experiment.h"
#include "bench/topology.h"
#include "lib/core/model.h"

const struct pmc_experiment *const pmc_experiments[] = {
	&pmc_sweep,	&pmc_width,  &pmc_compulsory, &pmc_fill_buffer, &pmc_stores,
	&pmc_odd_loads, &pmc_remote, &pmc_prefetch,   &pmc_overhead,	NULL,
};

struct pmc_bench_view pmc_experiment_view(const struct pmc_experiment *experiment,
					  const struct pmc_machine *machine)
{
	const struct pmc_bench_view *intel = &experiment->intel;
	struct pmc_bench_view view = pmc_is_zen(machine->types) ? experiment->amd : *intel;

	view.summary = view.summary ?: intel->summary;
	view.axis = view.axis ?: intel->axis;
	view.conclude = view.conclude ?: intel->conclude;
	if (!view.prediction[0])
		memcpy(view.prediction, intel->prediction, sizeof(view.prediction));
	return view;
}

struct pmc_bench *pmc_bench_new(const struct pmc_experiment *experiment,
				const struct pmc_bench_options *options)
{
	struct pmc_bench *bench = g_new0(struct pmc_bench, 1);

	bench->experiment = experiment;
	bench->options = *options;
	bench->setting = pmc_sentences_new();
	bench->findings = pmc_sentences_new();
	return bench;
}

static int set_up(struct pmc_bench *bench, const struct pmc_machine *machine,
		  struct pmc_error *error)
{
	const struct pmc_experiment *experiment = bench->experiment;
	const struct pmc_bench_options *options = &bench->options;
	int type = pmc_machine_type_of(machine, options->cpu), err;

	bench->view = pmc_experiment_view(experiment, machine);
	if (bench->view.why_not) {
		pmc_error_set(error, "on AMD, %s", bench->view.why_not);
		pmc_error_fix(error, "'pmcctl bench' shows which experiments run here");
		return -EOPNOTSUPP;
	}
	if (type < 0)
		return pmc_fail(error, -ENXIO, "CPU %u is not online", options->cpu);
	bench->core_type = machine->types[type].name;
	bench->core = pmc_core_bit(&machine->types[type]);
	bench->amd = pmc_is_zen(&machine->types[type]);
	bench->guest = pmc_is_guest(machine);
	bench->can_stop_prefetchers = !bench->amd || machine->types[type].prefetch_mask;
	bench->prediction = g_strjoinv(" ", (char **)bench->view.prediction);
	if (bench->guest && !bench->amd && experiment->events == PMC_EVENTS_STORES)
		pmc_say(bench->setting,
			"A virtual machine lacks the filters of the offcore-response events.");
	err = pmc_pin(options->cpu, error);
	err = err ?: pmc_geometry_read(&bench->geometry, &machine->types[type], error);
	return err ?: experiment->setup(bench, error);
}

static int run_pass(void *context, struct pmc_error *error)
{
	struct pmc_bench *bench = context;

	return bench->experiment->run(bench, error);
}

static void analyse_row(const struct pmc_bench *bench, struct pmc_bench_row *row)
{
	struct pmc_count_group group = { bench->core_type, PMC_MODE_USER };
	struct pmc_scope scope = PMC_SCOPE(group);

	scope.region = pmc_record_find_region(bench->record, "user", row->name);
	scope.subtract_overhead = true;
	g_free(row->analysis);
	row->analysis = pmc_analyse(
		scope.region && bench->experiment->events != PMC_EVENTS_COST ? bench->record : NULL,
		&scope);
}

static void report_identities(struct pmc_bench *bench, const struct pmc_bench_row *row)
{
	for (enum pmc_identity_id id = 0; id < PMC_IDENTITIES; id++)
		if (row->analysis->identities[id].verdict == PMC_IDENTITY_VIOLATED)
			pmc_say(bench->findings,
				"%s: the identity %s is violated by %.0f%%, so the rates that rest on it are not to be trusted.",
				row->label, pmc_equations[id].key,
				100 * fabs(row->analysis->identities[id].relative));
}

static void conclude(struct pmc_bench *bench)
{
	for (size_t i = 0; i < bench->n_rows; i++)
		analyse_row(bench, &bench->rows[i]);
	bench->view.conclude(bench);
	for (size_t i = 0; i < bench->n_rows; i++)
		report_identities(bench, &bench->rows[i]);
	if (pmc_bench_outcome(bench) == PMC_DIFFERS)
		pmc_say(bench->findings,
			"The measurement differs from the prediction. 'pmcctl check' tells a wrong counter from a busy machine.");
	else if (pmc_bench_outcome(bench) == PMC_UNTESTED)
		pmc_say(bench->findings, "Nothing that tests the prediction was measured.");
	else if (!bench->findings->lines->len)
		pmc_say(bench->findings, "What this core can count is as predicted.");
}

static int make_plan(struct pmc_measurement *m, enum pmc_bench_events kind, struct pmc_error *error)
{
	int err;

	m->cache = kind != PMC_EVENTS_COST;
	m->plan_options.stores = kind == PMC_EVENTS_STORES;
	m->plan_options.rings = "u";
	if (m->cache)
		return pmc_measurement_place(m, error);
	err = pmc_events_parse(&m->events, &m->machine, "cycles,instructions", error);
	if (err)
		return err;
	/* A core that is not known has no load event, and the other two will do. */
	err = pmc_events_add_role(&m->events, &m->machine,
				  pmc_scheme(pmc_is_zen(m->machine.types))->accesses, "", error);
	return err < 0 && err != -ENOENT ? err : pmc_measurement_place(m, error);
}

static int count(struct pmc_bench *bench, struct pmc_measurement *m, struct pmc_error *error)
{
	const struct pmc_experiment *experiment = bench->experiment;
	int err;

	m->no_prefetch = bench->options.no_prefetch;
	m->show_overhead = experiment->events == PMC_EVENTS_COST;
	err = pmc_open_on(m, &bench->options.cpu, 1, error) ?:
							      make_plan(m, experiment->events, error);
	if (err)
		return err;
	if (experiment->without_prefetchers && !m->no_prefetch)
		pmc_new_record_without_prefetchers(m);
	else
		pmc_measurement_new_record(m);
	m->record->target = pmc_record_textf(m->record, "the experiment %s", experiment->name);
	return pmc_measure_function(m, 0, run_pass, bench, error);
}

int pmc_bench_measure(struct pmc_bench *bench, struct pmc_measurement *m, struct pmc_error *error)
{
	int err = set_up(bench, &m->machine, error) ?: count(bench, m, error);

	bench->record = pmc_measurement_take_record(m);
	pmc_measurement_close(m);
	if (!err)
		conclude(bench);
	return err;
}

void pmc_bench_free(struct pmc_bench *bench)
{
	for (size_t i = 0; i < PMC_BENCH_LINES; i++)
		pmc_lines_unmap(&bench->lines[i]);
	for (size_t i = 0; i < bench->n_rows; i++)
		g_free(bench->rows[i].analysis);
	g_free(bench->own);
	g_free(bench->prediction);
	pmc_sentences_free(bench->setting);
	pmc_sentences_free(bench->findings);
	pmc_record_free(bench->record);
	g_free(bench);
}

enum pmc_outcome pmc_bench_outcome(const struct pmc_bench *bench)
{
	enum pmc_outcome outcome = PMC_UNTESTED;

	for (size_t i = 0; i < bench->n_tests; i++)
		outcome = MAX(outcome, bench->tests[i].outcome);
	return outcome;
}

const char *pmc_outcome_name(enum pmc_outcome outcome)
{
	static const char *const names[] = { "not_measured", "as_predicted", "differs" };

	return names[outcome];
}

struct pmc_bench_row *pmc_bench_add_row(struct pmc_bench *bench, const char *label,
					pmc_pattern *pattern, size_t steps, uint64_t units)
{
	struct pmc_bench_row *row = &bench->rows[bench->n_rows++];

	snprintf(row->label, sizeof(row->label), "%s", label);
	snprintf(row->name, sizeof(row->name), "%s/%s", bench->experiment->name, label);
	row->counted = (struct pmc_counted_pattern){
		{ .name = row->name }, pattern, &bench->lines[0], steps
	};
	row->units = units;
	return row;
}

int pmc_bench_link(struct pmc_bench *bench, size_t count, size_t stride, struct pmc_error *error)
{
	int err = pmc_lines_map(&bench->lines[0], count, stride, error);

	if (!err)
		pmc_lines_link(&bench->lines[0]);
	return err;
}

int pmc_bench_run_cold(struct pmc_bench *bench, struct pmc_error *error)
{
	for (size_t i = 0; i < bench->n_rows; i++) {
		pmc_lines_flush(&bench->lines[0], 1);
		pmc_count_call(&bench->rows[i].counted);
	}
	return 0;
}

double pmc_row_count(const struct pmc_bench_row *row, enum pmc_role role)
{
	const struct pmc_term *term = &row->analysis->terms[role];

	return pmc_usable(term->status) ? (double)term->count : NAN;
}

double pmc_row_per_unit(const struct pmc_bench_row *row, enum pmc_role role)
{
	return pmc_row_count(row, role) / (double)row->units;
}

double pmc_row_metric(const struct pmc_bench_row *row, enum pmc_metric_id id)
{
	const struct pmc_metric *metric = &row->analysis->metrics[id];

	return pmc_usable(metric->status) ? metric->value : NAN;
}

double pmc_row_served(const struct pmc_bench *bench, const struct pmc_bench_row *row,
		      enum pmc_depth level)
{
	static const enum pmc_role hits[][PMC_MEMORY] = {
		{ PMC_ROLE_L1_HIT, PMC_ROLE_L2_HIT, PMC_ROLE_L3_HIT },
		{ PMC_ROLE_NONE, PMC_ROLE_FROM_L2, PMC_ROLE_FROM_L3 },
	};
	double fills = pmc_row_count(row, PMC_ROLE_DEMAND_FILLS);
	/* Entering the loop fills a few lines too. */
	double loads = fmax((double)row->units, fills);

	if (level == PMC_MEMORY)
		return pmc_row_from_memory(bench, row) / loads;
	if (level == PMC_L1 && bench->amd)
		return 1 - fills / loads;
	return pmc_row_count(row, hits[bench->amd][level]) / loads;
}

double pmc_row_from_memory(const struct pmc_bench *bench, const struct pmc_bench_row *row)
{
	bool has_l3 = pmc_last_cache(&bench->geometry) == PMC_L3;

	if (bench->amd)
		return pmc_row_count(row, PMC_ROLE_FROM_NEAR_MEMORY) +
		       pmc_row_count(row, PMC_ROLE_FROM_FAR_MEMORY);
	return pmc_row_count(row, has_l3 ? PMC_ROLE_L3_MISS : PMC_ROLE_L2_MISS);
}

void pmc_bench_predict(struct pmc_bench *bench, double value, double low, double high,
		       const char *format, ...)
{
	struct pmc_test *test = &bench->tests[bench->n_tests++];
	va_list arguments;

	*test = (struct pmc_test){ .value = value, .low = low, .high = high };
	if (!isnan(value))
		test->outcome = value >= low && value <= high ? PMC_AS_PREDICTED : PMC_DIFFERS;
	va_start(arguments, format);
	vsnprintf(test->text, sizeof(test->text), format, arguments);
	va_end(arguments);
}
