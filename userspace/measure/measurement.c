// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running the passes of a plan, and keeping the record of what they counted. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/device/handle.h"
#include "loader/kmod.h"
#include "measure/measurement.h"
#include "measure/probes.h"
#include "measure/turns.h"

void pmc_measurement_init(struct pmc_measurement *m, const char *invocation)
{
	*m = (struct pmc_measurement){
		.invocation = invocation,
		.event_texts = g_ptr_array_new(),
		.probes = g_ptr_array_new(),
		.found_probes = g_array_new(false, false, sizeof(struct pmc_probe_spec)),
		.pmu.device.fd = -1,
		.warnings = pmc_sentences_new(),
	};
}

void pmc_measurement_clear(struct pmc_measurement *m)
{
	pmc_measurement_close(m);
	pmc_sentences_free(m->warnings);
	pmc_machine_free(&m->machine);
	pmc_cpu_list_free(&m->cpus);
	pmc_targets_close(&m->targets);
	g_array_unref(m->found_probes);
	g_ptr_array_unref(m->probes);
	g_ptr_array_unref(m->event_texts);
	pmc_request_clear(&m->metrics);
	json_decref(m->formulas);
}

static int open_device(struct pmc_device *device, struct pmc_error *error)
{
	int err = pmc_device_open(device, error);

	if (err != -ENOENT)
		return err;
	return pmc_module_load(error) ?: pmc_device_open(device, error);
}

/* Who is in a cgroup changes, so every program is told, and the module lets in those that are. */
static int invite(struct pmc_measurement *m, struct pmc_error *error)
{
	const struct pmc_targets *targets = &m->targets;
	int err = 0;

	if (!pmc_targets_can_end(targets))
		return pmc_pmu_invite(&m->pmu, m->invites_all || targets->cgroup, 0, error);
	for (unsigned int i = 0; !err && i < targets->count; i++)
		err = pmc_pmu_invite(&m->pmu, false, targets->ids[i], error);
	return err;
}

int pmc_measurement_open(struct pmc_measurement *m, struct pmc_error *error)
{
	int err = pmc_measurement_check(m, error);

	err = err ?: open_device(&m->pmu.device, error);
	err = err ?: pmc_pmu_take(&m->pmu, &m->machine, &m->cpus, m->force, error);
	err = err   ?:
		      pmc_probes_attach(&m->pmu, m->found_probes, m->limits.max_calls, m->warnings,
					error);
	err = err ?: invite(m, error);
	if (!err)
		pmc_pmu_hold(&m->pmu, &m->plan_options);
	return err;
}

void pmc_measurement_close(struct pmc_measurement *m)
{
	pmc_pmu_release(&m->pmu);
	pmc_record_free(pmc_measurement_take_record(m));
	pmc_reading_free(&m->reading);
	pmc_interval_start_clear(&m->before);
	pmc_plan_free(&m->plan);
	pmc_events_free(&m->events);
}

static void describe_targets(struct pmc_record *record, const struct pmc_measurement *m)
{
	g_autofree char *name = pmc_targets_name(&m->targets);

	record->target = m->cpus.count ?
				 pmc_record_textf(record, "%s on %s", name, record->target) :
				 pmc_record_text(record, name);
}

void pmc_measurement_new_record(struct pmc_measurement *m)
{
	struct pmc_record *record = pmc_record_new();
	struct pmc_notes of_session = { 0 };

	pmc_record_free(pmc_measurement_take_record(m));
	pmc_describe_host(record, m->invocation);
	pmc_describe_machine(record, &m->machine, &m->cpus);
	record->machine.prefetchers = m->no_prefetch ? PMC_NO : PMC_UNKNOWN;
	if (m->targets.kind)
		describe_targets(record, m);
	m->record = record;
	m->owners = pmc_known_owners_new(record);
	if (m->parts.by == PMC_BY_CGROUP)
		pmc_known_owners_list_cgroups(m->owners);
	m->layouts = pmc_describe_counts(record, &m->pmu, &m->events, &m->plan);
	record->formulas = json_incref(m->formulas);
	/* Planning has tried these formulas. */
	pmc_asked_link(record, &(struct pmc_error){ 0 });
	m->n_passes = pmc_measurement_passes(m);
	m->ended = g_new0(struct pmc_reading, m->n_passes);

	if (pmc_pmu_warnings(&m->pmu, &m->plan, &of_session))
		pmc_need(NULL);
	pmc_say_notes(record->warnings, &m->events.warnings);
	pmc_say_notes(record->warnings, &m->plan.warnings);
	pmc_say_notes(record->warnings, &of_session);
	pmc_notes_free(&of_session);
	pmc_for_each(const char, warning, m->warnings->lines)
		pmc_record_warn(record, "%s", warning);
	pmc_say_notes(record->remarks, &m->plan.background);
	if (m->pmu.session.flags & PMC_SESSION_WATCHDOG_PAUSED)
		pmc_record_remark(record, "the NMI watchdog was paused for the session");
}

struct pmc_record *pmc_measurement_take_record(struct pmc_measurement *m)
{
	while (m->n_passes)
		pmc_reading_free(&m->ended[--m->n_passes]);
	g_clear_pointer(&m->software, pmc_software_free);
	g_clear_pointer(&m->ended, g_free);
	g_clear_pointer(&m->layouts, g_free);
	g_clear_pointer(&m->owners, pmc_known_owners_free);
	return g_steal_pointer(&m->record);
}

static void set_target(struct pmc_measurement *m, pid_t child, struct pmc_pass_request *request)
{
	const struct pmc_targets *targets = &m->targets;
	bool is_plain = targets->kind == PMC_TARGET_PROCESS && targets->count == 1;

	request->target = targets->kind ?: (child ? PMC_TARGET_EXEC : PMC_TARGET_CPUS);
	request->pid = targets->kind ? (is_plain ? targets->ids[0] : 0) : child;
	m->pmu.targets =
		(struct pmc_target_list){ (uintptr_t)targets->ids, is_plain ? 0 : targets->count };
	m->by_task = request->target != PMC_TARGET_CPUS;
	m->pmu.parts = m->parts;
	if (m->by_task && !m->parts.by)
		m->pmu.parts.by = PMC_BY_TARGET;
}

int pmc_pass_begin(struct pmc_measurement *m, size_t pass, pid_t child, struct pmc_error *error)
{
	struct pmc_pass_request request = m->limits;
	int err;

	set_target(m, child, &request);
	m->pass = pass;
	m->pmu.details = m->details;
	m->pmu.n_turns = m->multiplex ? m->plan.count : 1;
	if (m->events.timed && m->pmu.n_turns == 1)
		m->pmu.details.flags |= PMC_DETAIL_TIME;
	pmc_interval_start_clear(&m->before);
	pmc_software_open(m->software, child);
	err = pmc_pmu_begin(&m->pmu, &m->plan.passes[pass], m->no_prefetch, request, error);
	pmc_software_reset(m->software);
	return err;
}

int pmc_pass_reset(struct pmc_measurement *m, struct pmc_error *error)
{
	m->reading.without_details = true;
	pmc_software_reset(m->software);
	return pmc_device_read(&m->pmu.device, m->pmu.session.id, true, &m->reading, error);
}

int pmc_pass_read(struct pmc_measurement *m, bool final, struct pmc_error *error)
{
	int err;

	m->reading.without_details = !final;
	pmc_software_read(m->software);
	err = pmc_device_read(&m->pmu.device, m->pmu.session.id, false, &m->reading, error);
	pmc_software_settle(m->software, &m->reading, final);
	return err;
}

static struct pmc_collection collection_of(const struct pmc_measurement *m,
					   const struct pmc_reading *reading, int run, size_t pass)
{
	return (struct pmc_collection){
		.record = m->record,
		.layout = &m->layouts[pass],
		.reading = reading,
		.owners = m->owners,
		.cpus = m->cpus.count ? &m->cpus : &m->machine.online,
		.run = run,
		.pass = (int)pass,
		.n_turns = m->pmu.n_turns,
		.by_task = m->by_task,
		.show_overhead = m->show_overhead,
	};
}

int pmc_pass_add_interval(struct pmc_measurement *m, int run, bool per_cpu, struct pmc_error *error)
{
	struct pmc_collection collection = collection_of(m, &m->reading, run, m->pass);

	return pmc_collect_any_interval(&collection, &m->before, per_cpu, error) ?:
		       pmc_software_add_interval(m->software, run, (int)m->pass,
						 (double)m->reading.head.elapsed_ns / 1e9, per_cpu,
						 error);
}

int pmc_pass_take(struct pmc_measurement *m, struct pmc_error *error)
{
	struct pmc_collection collection;
	int err = pmc_device_read(&m->pmu.device, m->pmu.session.id, true, &m->reading, error);

	if (err)
		return err;
	pmc_measurement_new_record(m);
	collection = collection_of(m, &m->reading, 0, m->pass);
	return pmc_collect_reading(&collection, error);
}

void pmc_pass_end(struct pmc_measurement *m)
{
	struct pmc_reading spare = m->ended[m->pass];

	m->ended[m->pass] = m->reading;
	m->reading = spare;
	pmc_software_end_pass(m->software, m->pass);
}

static int collect_ended(const struct pmc_measurement *m, int run, struct pmc_error *error)
{
	int err = 0;

	for (size_t pass = 0; !err && pass < m->n_passes; pass++) {
		struct pmc_collection collection = collection_of(m, &m->ended[pass], run, pass);

		if (m->ended[pass].head.cpus.length)
			err = pmc_collect_reading(&collection, error);
	}
	return err;
}

int pmc_measurement_add_run(struct pmc_measurement *m, int run, struct pmc_error *error)
{
	int err = collect_ended(m, run, error) ?: pmc_software_add_run(m->software, run, error);

	for (size_t pass = 0; pass < m->n_passes; pass++)
		m->ended[pass].head.cpus.length = 0;
	return err;
}

struct pmc_record *pmc_measurement_preview(const struct pmc_measurement *m)
{
	struct pmc_measurement copy = *m;

	copy.record = pmc_record_new();
	copy.layouts = pmc_describe_counts(copy.record, &m->pmu, &m->events, &m->plan);
	copy.owners = pmc_known_owners_new(copy.record);
	if (collect_ended(&copy, 0, NULL))
		g_clear_pointer(&copy.record, pmc_record_free);
	pmc_known_owners_free(copy.owners);
	g_free(copy.layouts);
	return copy.record;
}

int pmc_measurement_handle(struct pmc_measurement *m, struct pmc_error *error)
{
	int fd = ioctl(m->pmu.device.fd, PMC_IOCTL_HANDLE, 0);
	struct pmc_failure none = { 0 };

	return fd >= 0 ? fd : pmc_explain_refusal(&m->pmu.device, -errno, &none, NULL, error);
}

int pmc_measure_function(struct pmc_measurement *m, int run,
			 int (*work)(void *context, struct pmc_error *error), void *context,
			 struct pmc_error *error)
{
	int handle = pmc_measurement_handle(m, error);
	int err = 0;

	if (handle < 0)
		return handle;
	for (size_t pass = 0; pass < m->n_passes; pass++) {
		err = pmc_pass_begin(m, pass, 0, error);
		if (err)
			break;
		pmc_handle_use(handle);
		err = work(context, error) ?: pmc_pass_read(m, true, error);
		pmc_handle_use(-1);
		if (!err && pmc_measurement_stopped(m))
			err = pmc_fail(error, -ESHUTDOWN, "the session was ended by 'pmcctl stop'");
		if (err)
			break;
		pmc_pass_end(m);
	}
	close(handle);
	return err ?: pmc_measurement_add_run(m, run, error);
}
