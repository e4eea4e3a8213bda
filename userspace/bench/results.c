// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running the check and the experiments. */
#include "bench/results.h"
#include "bench/topology.h"
#include "output/message.h"

static int run_experiment(struct pmc_results *results, struct pmc_measurement *m,
			  const struct pmc_experiment *experiment,
			  const struct pmc_bench_options *options, struct pmc_error *error)
{
	struct pmc_bench *bench = pmc_bench_new(experiment, options);
	int err;

	pmc_progress("running %s", experiment->name);
	err = pmc_bench_measure(bench, m, error);
	if (err)
		pmc_bench_free(bench);
	else
		g_ptr_array_add(results->benches, bench);
	return err;
}

/* An experiment that cannot run here leaves a warning, and must not cost the others' results. */
static void try_experiment(struct pmc_results *results, struct pmc_measurement *m,
			   const struct pmc_experiment *experiment,
			   const struct pmc_bench_options *options)
{
	g_autofree char *warning = NULL;
	struct pmc_error error;

	if (!run_experiment(results, m, experiment, options, &error))
		return;
	warning = g_strdup_printf("%s%s did not run: %s", experiment->name,
				  options->no_prefetch ? " --no-prefetch" : "", error.cause);
	pmc_warn("%s", warning);
	pmc_record_warn(results->check->record, "%s", warning);
}

static void run_every_experiment(struct pmc_results *results, struct pmc_measurement *m,
				 const struct pmc_bench_options *options)
{
	for (const struct pmc_experiment *const *one = pmc_experiments; *one; one++) {
		struct pmc_bench_options variant = *options;

		try_experiment(results, m, *one, options);
		if (*one == &pmc_remote)
			variant.write = true;
		else if (*one == &pmc_prefetch && !options->no_prefetch)
			variant.no_prefetch = true;
		else
			continue;
		try_experiment(results, m, *one, &variant);
	}
}

static int run(struct pmc_results *results, struct pmc_measurement *m,
	       const struct pmc_bench_request *request, const struct pmc_cpu_list *allowed,
	       struct pmc_error *error)
{
	const struct pmc_cpu_list *chosen = m->cpus.count ? &m->cpus : allowed;
	struct pmc_bench_options options = request->options;
	int cpu = -1, err;

	for (size_t type = 0; cpu < 0 && type < m->machine.type_count; type++)
		cpu = pmc_choose_cpu(&m->machine, chosen, type);
	options.cpu = cpu;
	options.allowed = allowed;
	if (request->experiment)
		return run_experiment(results, m, request->experiment, &options, error);
	m->no_prefetch = options.no_prefetch;
	results->check = pmc_check_new(&m->machine);
	err = pmc_check_choose_cpus(results->check, chosen, error) ?:
		      pmc_check_measure(results->check, m, request->seconds, error);
	/* A check with no rows found that nothing counts. */
	if (!err && request->all && results->check->n_rows)
		run_every_experiment(results, m, &options);
	return err;
}

int pmc_results_measure(struct pmc_results *results, struct pmc_measurement *m,
			const struct pmc_bench_request *request, struct pmc_error *error)
{
	struct pmc_cpu_list allowed = { 0 };
	int err;

	results->check = NULL;
	results->benches = g_ptr_array_new_with_free_func((GDestroyNotify)pmc_bench_free);
	err = pmc_allowed_cpus(&allowed, &m->machine, error) ?:
		      run(results, m, request, &allowed, error);
	pmc_cpu_list_free(&allowed);
	pmc_progress_clear();
	return err;
}

void pmc_results_clear(struct pmc_results *results)
{
	g_clear_pointer(&results->check, pmc_check_free);
	g_clear_pointer(&results->benches, g_ptr_array_unref);
}

bool pmc_results_invalid(const struct pmc_results *results)
{
	const struct pmc_check *check = results->check;

	pmc_for_each(const struct pmc_bench, bench, results->benches)
		if (pmc_record_has_invalid(bench->record))
			return true;
	return check && (check->verdict == PMC_FAIL || pmc_record_has_invalid(check->record));
}
