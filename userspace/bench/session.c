// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What "check" and "bench" share: a session on the CPUs where their patterns run. */
#include <stdlib.h>

#include "bench/topology.h"
#include "bench/session.h"
#include "lib/intel/identify.h"

static void release(struct pmc_proof *proof)
{
	pmc_output_discard(&proof->output);
	pmc_cpu_list_free(&proof->chosen);
	pmc_cpu_list_free(&proof->allowed);
	pmc_machine_free(&proof->machine);
}

static int refuse(struct pmc_proof *proof, const struct pmc_error *error, int status)
{
	release(proof);
	return pmc_print_error(error, status);
}

int pmc_proof_begin(struct pmc_proof *proof, const char *cpus,
		    const struct pmc_output_options *output)
{
	struct pmc_machine *machine = &proof->machine;
	struct pmc_error error;

	*proof = (struct pmc_proof){ .format = output->render.format };
	if (pmc_machine_detect(machine, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	if (cpus && pmc_cpu_list_parse(&proof->chosen, cpus, &machine->online, &error))
		return refuse(proof, &error, PMC_EXIT_USAGE);
	if (pmc_meter_check(machine, &proof->options, &error) ||
	    pmc_allowed_cpus(&proof->allowed, machine, &error) ||
	    (!cpus && pmc_allowed_cpus(&proof->chosen, machine, &error)) ||
	    pmc_output_open(&proof->output, output->path, stdout, &error))
		return refuse(proof, &error, PMC_EXIT_FAILED);
	return PMC_EXIT_OK;
}

int pmc_proof_end(struct pmc_proof *proof, const struct pmc_results *results, int status)
{
	struct pmc_error error;

	pmc_progress_clear();
	if (results && (pmc_show_results(proof->output.file, results, proof->format, &error) ||
			pmc_output_commit(&proof->output, &error)))
		return refuse(proof, &error, PMC_EXIT_FAILED);
	release(proof);
	return status;
}

static int ascending(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int pmc_proof_open(struct pmc_proof *proof, size_t count, struct pmc_error *error)
{
	qsort(proof->cpus, count, sizeof(proof->cpus[0]), ascending);
	proof->options.cpus = (struct pmc_cpu_list){ proof->cpus, count };
	return pmc_meter_open(&proof->meter, &proof->machine, &proof->options, error);
}

void pmc_proof_close(struct pmc_proof *proof)
{
	pmc_meter_close(proof->meter);
	proof->meter = NULL;
}

/* A hypervisor can refuse the register whatever the model, and that shows only in a pass. */
static int try_without_prefetchers(struct pmc_meter *meter, const struct pmc_event_list *events,
				   const struct pmc_plan *plan, struct pmc_error *error)
{
	int err = pmc_meter_set_no_prefetch(meter, true, error) ?:
			  pmc_meter_prepare(meter, events, plan, error);

	if (err)
		return err;
	err = pmc_meter_begin(meter, 0, PMC_METER_CPUS, 0, error);
	pmc_record_free(pmc_meter_take(meter));
	return err;
}

int pmc_proof_prepare(struct pmc_proof *proof, const struct pmc_event_list *events,
		      const struct pmc_plan *plan, enum pmc_prefetchers prefetchers,
		      struct pmc_error *error)
{
	struct pmc_error why;
	bool refused = prefetchers == PMC_PREFETCHERS_OFF_IF_POSSIBLE &&
		       try_without_prefetchers(proof->meter, events, plan, &why);
	bool off = prefetchers != PMC_PREFETCHERS_LEFT && !refused;
	int err = pmc_meter_set_no_prefetch(proof->meter, off, error) ?:
			  pmc_meter_prepare(proof->meter, events, plan, error);

	if (!err && refused)
		pmc_record_warn(pmc_meter_record(proof->meter),
				"the prefetchers were left as they are: %s", why.cause);
	return err;
}
