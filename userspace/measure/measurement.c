// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running the passes of a plan, and keeping the record of what they counted. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"
#include "lib/intel/identify.h"
#include "measure/collect.h"
#include "measure/measurement.h"
#include "loader/kmod.h"
#include "measure/kallsyms.h"
#include "lib/device/handle.h"

struct pmc_meter {
	struct pmc_meter_options options;
	struct pmc_pmu pmu;
	struct pmc_notes warnings; /* for every record */
	struct pmc_reading reading;
	struct pmc_reading before; /* its CPUs at the end of the previous interval */
	bool by_task, stopped;

	struct pmc_record *record;
	const struct pmc_plan *plan;
	struct pmc_layout *layouts; /* by pass */
	struct pmc_reading *ended; /* by pass; without CPUs until the pass has ended */
	size_t n_passes, pass;
};

static int check_prefetchers(const struct pmc_machine *machine, const struct pmc_cpu_list *cpus,
			     struct pmc_error *error)
{
	bool in_use[PMC_MAX_TYPES];

	pmc_types_in_use(machine, cpus, in_use);
	for (size_t type = 0; type < machine->type_count; type++) {
		if (!in_use[type] || machine->types[type].prefetch_mask)
			continue;
		pmc_error_set(
			error,
			"the prefetcher bits of this CPU (family %u, model %#x) are not known",
			machine->family, machine->model);
		pmc_error_fix(error,
			      "leave out --no-prefetch; the firmware's set-up may have a switch");
		return -EOPNOTSUPP;
	}
	return 0;
}

static int check(const struct pmc_machine *machine, const struct pmc_meter_options *options,
		 struct pmc_notes *warnings, struct pmc_error *error)
{
	int err = pmc_machine_check(machine, error);

	if (!err && options->no_prefetch)
		err = check_prefetchers(machine, &options->cpus, error);
	return err ?: pmc_probes_check(options->probes, options->n_probes, warnings, error);
}

int pmc_meter_check(const struct pmc_machine *machine, const struct pmc_meter_options *options,
		    struct pmc_error *error)
{
	struct pmc_notes warnings = { 0 };
	int err = check(machine, options, &warnings, error);

	pmc_notes_free(&warnings);
	return err;
}

static int open_device(struct pmc_device *device, struct pmc_error *error)
{
	int err = pmc_device_open(device, error);

	if (err != -ENOENT)
		return err;
	return pmc_module_load(error) ?: pmc_device_open(device, error);
}

int pmc_meter_open(struct pmc_meter **result, const struct pmc_machine *machine,
		   const struct pmc_meter_options *options, struct pmc_error *error)
{
	struct pmc_meter *meter = pmc_need(calloc(1, sizeof(*meter)));
	int err;

	*result = NULL;
	meter->options = *options;
	meter->pmu.device.fd = -1;
	err = check(machine, options, &meter->warnings, error);
	if (!err)
		err = open_device(&meter->pmu.device, error);
	if (!err)
		err = pmc_pmu_take(&meter->pmu, machine, &options->cpus, options->force, error);
	if (err) {
		pmc_meter_close(meter);
		return err;
	}
	*result = meter;
	return 0;
}

struct pmc_record *pmc_meter_take(struct pmc_meter *meter)
{
	struct pmc_record *record = meter->record;

	for (size_t i = 0; i < meter->n_passes; i++)
		pmc_reading_free(&meter->ended[i]);
	free(meter->ended);
	free(meter->layouts);
	meter->ended = NULL;
	meter->layouts = NULL;
	meter->n_passes = 0;
	meter->record = NULL;
	return record;
}

static void discard_record(struct pmc_meter *meter)
{
	if (meter->record)
		pmc_record_free(pmc_meter_take(meter));
}

void pmc_meter_close(struct pmc_meter *meter)
{
	if (!meter)
		return;
	pmc_pmu_release(&meter->pmu);
	discard_record(meter);
	pmc_reading_free(&meter->reading);
	pmc_reading_free(&meter->before);
	pmc_notes_free(&meter->warnings);
	free(meter);
}

void pmc_meter_hold(const struct pmc_meter *meter, struct pmc_plan_options *options)
{
	pmc_pmu_hold(&meter->pmu, options);
}

uint64_t pmc_meter_enabled(const struct pmc_meter *meter)
{
	return meter->pmu.enabled;
}

uint64_t pmc_meter_dead(const struct pmc_meter *meter)
{
	return meter->pmu.dead;
}

uint64_t pmc_meter_crowded(const struct pmc_meter *meter)
{
	return meter->pmu.crowded;
}

int pmc_meter_set_no_prefetch(struct pmc_meter *meter, bool no_prefetch, struct pmc_error *error)
{
	int err = 0;

	if (no_prefetch)
		err = check_prefetchers(meter->pmu.machine, &meter->options.cpus, error);
	if (!err)
		meter->options.no_prefetch = no_prefetch;
	return err;
}

void pmc_meter_describe(struct pmc_record *record, const struct pmc_machine *machine)
{
	pmc_describe_host(record);
	pmc_describe_machine(record, machine, &machine->online);
}

int pmc_meter_prepare(struct pmc_meter *meter, const struct pmc_event_list *events,
		      const struct pmc_plan *plan, struct pmc_error *error)
{
	struct pmc_notes warnings = { 0 };
	struct pmc_record *record;
	int err;

	discard_record(meter);
	record = pmc_need(pmc_record_new());
	pmc_describe_host(record);
	pmc_describe_machine(record, meter->pmu.machine, &meter->options.cpus);
	record->machine.prefetchers = meter->options.no_prefetch ? PMC_NO : PMC_UNKNOWN;
	meter->record = record;
	meter->plan = plan;
	meter->layouts = pmc_describe_counts(record, &meter->pmu, events, plan);
	meter->ended = pmc_need(calloc(plan->count + 1, sizeof(*meter->ended)));
	meter->n_passes = plan->count;

	err = pmc_pmu_warnings(&meter->pmu, plan, &warnings);
	pmc_describe_warnings(record, &events->warnings);
	pmc_describe_warnings(record, &plan->warnings);
	pmc_describe_warnings(record, &warnings);
	pmc_describe_warnings(record, &meter->warnings);
	for (size_t i = 0; i < plan->background.count; i++)
		pmc_record_remark(record, "%s", plan->background.lines[i]);
	if (meter->pmu.session.flags & PMC_SESSION_WATCHDOG_PAUSED)
		pmc_record_remark(record, "the NMI watchdog was paused for the session");
	pmc_notes_free(&warnings);
	return err ? pmc_fail(error, err, "out of memory") : 0;
}

struct pmc_record *pmc_meter_record(const struct pmc_meter *meter)
{
	return meter->record;
}

int pmc_meter_begin(struct pmc_meter *meter, size_t pass, enum pmc_meter_target target, pid_t pid,
		    struct pmc_error *error)
{
	static const enum pmc_target targets[] = {
		[PMC_METER_CPUS] = PMC_TARGET_CPUS,
		[PMC_METER_PROCESS] = PMC_TARGET_PROCESS,
		[PMC_METER_EXEC] = PMC_TARGET_EXEC,
	};
	const struct pmc_meter_options *options = &meter->options;
	struct pmc_pass_request request = {
		.target = targets[target],
		.pid = target == PMC_METER_CPUS ? 0 : pid,
		.nr_probes = options->n_probes,
		.max_regions = options->max_regions,
		.max_tasks = options->max_tasks,
		.max_calls = options->max_calls,
	};

	meter->pass = pass;
	meter->by_task = target != PMC_METER_CPUS;
	meter->before.head.cpus.length = 0;
	return pmc_pmu_begin(&meter->pmu, &meter->plan->passes[pass], options->no_prefetch,
			     options->probes, request, error);
}

int pmc_meter_read(struct pmc_meter *meter, struct pmc_error *error)
{
	int err = pmc_device_read(&meter->pmu.device, meter->pmu.session.id, false, &meter->reading,
				  error);

	if (!err && meter->reading.head.session.flags & PMC_SESSION_INTERRUPTED)
		meter->stopped = true;
	return err;
}

int64_t pmc_meter_elapsed(const struct pmc_meter *meter)
{
	return (int64_t)meter->reading.head.elapsed_ns;
}

bool pmc_meter_suspended(const struct pmc_meter *meter)
{
	return meter->reading.head.suspends;
}

bool pmc_meter_stopped(const struct pmc_meter *meter)
{
	return meter->stopped;
}

static struct pmc_fill fill_of(const struct pmc_meter *meter, const struct pmc_reading *reading,
			       int run, size_t pass)
{
	return (struct pmc_fill){
		.record = meter->record,
		.layout = &meter->layouts[pass],
		.reading = reading,
		.cpus = meter->options.cpus.count ? &meter->options.cpus :
						    &meter->pmu.machine->online,
		.run = run,
		.pass = (int)pass,
		.by_task = meter->by_task,
		.show_overhead = meter->options.show_overhead,
	};
}

int pmc_meter_add_interval(struct pmc_meter *meter, int run, bool per_cpu, struct pmc_error *error)
{
	struct pmc_fill fill = fill_of(meter, &meter->reading, run, meter->pass);
	size_t length = meter->reading.head.cpus.length;
	struct pmc_reading *before = &meter->before;
	int err = pmc_fill_interval(&fill, before, per_cpu, error);

	before->cpus = pmc_need(reallocarray(before->cpus, length + 1, sizeof(*before->cpus)));
	memcpy(before->cpus, meter->reading.cpus, length * sizeof(*before->cpus));
	before->head.cpus.length = length;
	return err;
}

void pmc_meter_end_pass(struct pmc_meter *meter)
{
	struct pmc_reading spare = meter->ended[meter->pass];

	meter->ended[meter->pass] = meter->reading;
	meter->reading = spare;
}

int pmc_meter_add_run(struct pmc_meter *meter, int run, struct pmc_error *error)
{
	int err = 0;

	for (size_t pass = 0; pass < meter->n_passes; pass++) {
		struct pmc_fill fill = fill_of(meter, &meter->ended[pass], run, pass);

		if (!err && meter->ended[pass].head.cpus.length)
			err = pmc_fill_pass(&fill, error);
		meter->ended[pass].head.cpus.length = 0;
	}
	return err;
}

struct pmc_record *pmc_meter_preview(const struct pmc_meter *meter,
				     const struct pmc_event_list *events)
{
	struct pmc_record *record = pmc_need(pmc_record_new());
	struct pmc_layout *layouts = pmc_describe_counts(record, &meter->pmu, events, meter->plan);
	struct pmc_error error;
	int err = 0;

	for (size_t pass = 0; !err && pass < meter->n_passes; pass++) {
		struct pmc_fill fill = fill_of(meter, &meter->ended[pass], 0, pass);

		fill.record = record;
		fill.layout = &layouts[pass];
		if (meter->ended[pass].head.cpus.length)
			err = pmc_fill_pass(&fill, &error);
	}
	free(layouts);
	if (!err)
		return record;
	pmc_record_free(record);
	return NULL;
}

int pmc_meter_handle(struct pmc_meter *meter, struct pmc_error *error)
{
	int fd = ioctl(meter->pmu.device.fd, PMC_IOCTL_HANDLE, 0);
	struct pmc_failure none = { 0 };

	return fd >= 0 ? fd : pmc_explain_refusal(&meter->pmu.device, -errno, &none, NULL, error);
}

int pmc_meter_call(struct pmc_meter *meter, enum pmc_meter_target target, int run,
		   int (*work)(void *context, struct pmc_error *error), void *context,
		   struct pmc_error *error)
{
	int handle = pmc_meter_handle(meter, error);
	int err = 0;

	if (handle < 0)
		return handle;
	for (size_t pass = 0; pass < meter->n_passes; pass++) {
		err = pmc_meter_begin(meter, pass, target, getpid(), error);
		if (err)
			break;
		pmc_handle_use(handle);
		err = work(context, error) ?: pmc_meter_read(meter, error);
		pmc_handle_use(-1);
		if (!err && meter->stopped)
			err = pmc_fail(error, -ESHUTDOWN, "the session was ended by 'pmcctl stop'");
		if (err)
			break;
		pmc_meter_end_pass(meter);
	}
	close(handle);
	return err ?: pmc_meter_add_run(meter, run, error);
}

int pmc_meter_detach(struct pmc_meter *meter, struct pmc_error *error)
{
	char *text = pmc_note_write(meter->record, &meter->layouts[meter->pass]);
	struct pmc_note note = { meter->pmu.session.id, (uintptr_t)text, strlen(text) };
	struct pmc_failure none = { 0 };
	int err = 0;

	if (note.size > PMC_MAX_NOTE)
		err = pmc_fail(error, -E2BIG,
			       "the command line is too long to keep with the session");
	else if (ioctl(meter->pmu.device.fd, PMC_IOCTL_DETACH, &note))
		err = pmc_explain_refusal(&meter->pmu.device, -errno, &none, NULL, error);
	else
		meter->pmu.session.id = 0;
	free(text);
	return err;
}
