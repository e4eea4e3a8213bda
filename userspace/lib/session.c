// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The public session: one pass, for a program that counts for itself. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <pmcctl/pmcctl.h>

#include "lib/device/pmu.h"
#include "lib/common/text.h"
#include "lib/vendor/identify.h"

struct row {
	struct pmc_result result;
	size_t type;
	int slot; /* in its type's program, or -1 */
};

struct region_row {
	struct pmc_region_result region;
	struct pmc_result result;
};

struct pmc_session {
	struct pmc_machine machine;
	struct pmc_event_list events;
	struct pmc_pmu pmu;
	struct pmc_reading reading;
	struct row *rows;
	size_t n_rows;
	struct region_row *regions; /* @n_rows for each; their names are in @reading */
	size_t n_regions;
	struct pmc_notes warnings;
	struct pmc_error error;
};

struct pmc_session *pmc_session_new(void)
{
	struct pmc_session *session = calloc(1, sizeof(*session));

	if (session)
		session->pmu.device.fd = -1;
	return session;
}

static bool is_counting(const struct pmc_session *session)
{
	return session->pmu.session.id;
}

/* Every public function returns through here, so that the error is one line. */
static int finish(struct pmc_session *session, int err)
{
	struct pmc_error *error = &session->error;

	if (err && error->fix[0])
		pmc_text_append(error->cause, sizeof(error->cause), "; %s", error->fix);
	error->fix[0] = '\0';
	return err;
}

static void forget_results(struct pmc_session *session)
{
	free(session->rows);
	session->rows = NULL;
	session->n_rows = 0;
	session->n_regions = 0;
	pmc_notes_free(&session->warnings);
	session->warnings = (struct pmc_notes){ 0 };
}

int pmc_session_add(struct pmc_session *session, const char *events)
{
	struct pmc_error *error = &session->error;
	int err = 0;

	if (is_counting(session))
		return pmc_fail(error, -EBUSY, "events cannot be added while the session counts");
	forget_results(session);
	if (!session->machine.online.count)
		err = pmc_machine_detect(&session->machine, error);
	if (!err)
		err = pmc_machine_check(&session->machine, error);
	if (!err)
		err = pmc_events_parse(&session->events, &session->machine, events, error);
	return finish(session, err);
}

static int make_rows(struct pmc_session *session, const struct pmc_plan_pass *pass)
{
	const struct pmc_machine *machine = &session->machine;
	int slots[PMC_MAX_TYPES] = { 0 };

	session->rows = calloc(session->events.count * machine->type_count, sizeof(*session->rows));
	if (!session->rows)
		return -ENOMEM;
	for (size_t i = 0; i < pass->count; i++) {
		const struct pmc_event *event = &session->events.events[pass->events[i]];

		for (size_t type = 0; type < machine->type_count; type++) {
			const char *name = event->on[type].name;

			if (!session->pmu.in_use[type])
				continue;
			session->rows[session->n_rows++] = (struct row){
				.result = { event->text, *name ? name : NULL,
					    machine->types[type].name },
				.type = type,
				.slot = pass->on[type][i].used ? slots[type]++ : -1,
			};
		}
	}
	return 0;
}

static int copy_notes(struct pmc_notes *to, const struct pmc_notes *from)
{
	for (size_t i = 0; i < from->count; i++) {
		if (pmc_notes_add(to, "%s", from->lines[i]))
			return -ENOMEM;
	}
	return 0;
}

static int prepare_results(struct pmc_session *session, const struct pmc_plan *plan)
{
	struct pmc_notes *warnings = &session->warnings;

	if (make_rows(session, &plan->passes[0]) ||
	    copy_notes(warnings, &session->events.warnings) ||
	    copy_notes(warnings, &plan->warnings) || copy_notes(warnings, &plan->background) ||
	    pmc_pmu_warnings(&session->pmu, plan, warnings) ||
	    (session->machine.emulated && pmc_notes_add(warnings, "these counts are emulated")))
		return pmc_fail(&session->error, -ENOMEM, "out of memory");
	return 0;
}

static int begin(struct pmc_session *session, const struct pmc_cpu_list *cpus)
{
	struct pmc_pass_request request = { .target = PMC_TARGET_CPUS };
	struct pmc_plan_options options = { .single_pass = true };
	struct pmc_error *error = &session->error;
	struct pmc_plan plan;
	int err;

	err = pmc_device_open(&session->pmu.device, error);
	if (!err)
		err = pmc_pmu_take(&session->pmu, &session->machine, cpus, false, error);
	if (!err)
		err = pmc_pmu_invite(&session->pmu, false, getpid(), error);
	if (err)
		return err;
	pmc_pmu_hold(&session->pmu, &options);
	err = pmc_plan_make(&plan, &session->machine, &session->events, &options, error);
	if (err == -E2BIG && !error->fix[0])
		pmc_error_fix(
			error,
			"count fewer at once, and repeat the work in another session for the rest");
	if (err)
		return err;
	if (!cpus->count) {
		request.target = PMC_TARGET_PROCESS;
		request.pid = getpid();
	}
	err = prepare_results(session, &plan);
	if (!err)
		err = pmc_pmu_begin(&session->pmu, &plan.passes[0], false, request, error);
	pmc_plan_free(&plan);
	return err;
}

int pmc_session_start(struct pmc_session *session, const char *cpus)
{
	struct pmc_cpu_list list = { 0 };
	int err = 0;

	if (is_counting(session))
		return pmc_fail(&session->error, -EBUSY, "the session is already counting");
	if (!session->events.count)
		return pmc_fail(&session->error, -EINVAL, "the session has no events");
	forget_results(session);
	if (cpus)
		err = pmc_cpu_list_parse(&list, cpus, &session->machine.online, &session->error);
	if (err)
		return finish(session, err);
	err = begin(session, &list);
	pmc_cpu_list_free(&list);
	if (err) {
		pmc_pmu_release(&session->pmu);
		forget_results(session);
	}
	return finish(session, err);
}

static int warn_of_reading(struct pmc_session *session, bool *valid)
{
	const struct pmc_reading *reading = &session->reading;
	struct pmc_notes *warnings = &session->warnings;
	bool failed = false;

	*valid = !reading->head.tasks_lost;
	if (reading->head.tasks_lost)
		failed |= pmc_notes_add(warnings, "there were too many tasks to count") != 0;
	if (reading->head.calls_without_region)
		failed |= pmc_notes_add(warnings, "there were too many regions to count") != 0;
	if (reading->head.suspends)
		failed |= pmc_notes_add(warnings, "nothing was counted during a suspend") != 0;
	for (size_t i = 0; i < reading->head.cpus.length; i++) {
		const struct pmc_cpu_counts *cpu = &reading->cpus[i];
		const char *trouble = pmc_cpu_trouble(cpu->flags);

		if (trouble)
			*valid = false;
		else if (cpu->flags & PMC_CPU_HOTPLUGGED)
			trouble = "offline for a part of the time";
		if (trouble)
			failed |= pmc_notes_add(warnings, "CPU %u: %s", cpu->cpu, trouble) != 0;
	}
	return failed ? pmc_fail(&session->error, -ENOMEM, "out of memory") : 0;
}

/* A region is in a reading once for each way in which its calls read the counters. */
static struct region_row *rows_of_region(struct pmc_session *session, const char *name)
{
	struct region_row *rows = session->regions;

	for (; rows < session->regions + session->n_regions * session->n_rows;
	     rows += session->n_rows)
		if (rows->region.region && !strcmp(rows->region.region, name))
			return rows;
	session->n_regions++;
	for (size_t i = 0; i < session->n_rows; i++) {
		rows[i] = (struct region_row){ { name, &rows[i].result }, session->rows[i].result };
		rows[i].result.count = 0;
	}
	return rows;
}

static void add_calls(struct region_row *row, uint64_t calls, const struct pmc_statistics *counts)
{
	if (!row->region.calls || counts->min < row->region.min)
		row->region.min = counts->min;
	if (counts->max > row->region.max)
		row->region.max = counts->max;
	row->region.calls += calls;
	row->result.count += counts->sum;
}

static int sum_regions(struct pmc_session *session)
{
	const struct pmc_reading *reading = &session->reading;
	const struct pmc_region_counts *counts = reading->region_counts;
	const struct pmc_region_counts *end = counts + reading->head.region_counts.length;

	free(session->regions);
	session->regions = calloc(reading->head.regions.length * session->n_rows + 1,
				  sizeof(*session->regions));
	if (!session->regions)
		return pmc_fail(&session->error, -ENOMEM, "out of memory");
	for (uint32_t n = 0; n < reading->head.regions.length; n++) {
		const struct pmc_region_info *info = &reading->regions[n];
		bool own = info->kind == PMC_REGION_USER || info->kind == PMC_REGION_RDPMC;
		struct region_row *rows = own ? rows_of_region(session, info->name) : NULL;

		for (size_t i = 0; rows && i < session->n_rows; i++)
			rows[i].region.dropped += info->dropped;
		for (; counts < end && counts->region == n; counts++)
			for (size_t i = 0; rows && i < session->n_rows; i++)
				if (session->rows[i].type == counts->program &&
				    session->rows[i].slot >= 0)
					add_calls(&rows[i], counts->calls,
						  &counts->counts[session->rows[i].slot]);
	}
	return 0;
}

int pmc_session_read(struct pmc_session *session)
{
	struct pmc_reading *reading = &session->reading;
	struct pmc_error *error = &session->error;
	bool valid = false;
	int err;

	if (!is_counting(session))
		return pmc_fail(error, -EINVAL, "the session is not counting");
	session->n_regions = 0;
	err = pmc_device_read(&session->pmu.device, session->pmu.session.id, false, reading, error);
	if (!err && reading->head.session.flags & PMC_SESSION_INTERRUPTED)
		err = pmc_fail(error, -ESHUTDOWN, "the session was ended by 'pmcctl stop'");
	if (!err)
		err = warn_of_reading(session, &valid);
	for (struct row *row = session->rows; row < session->rows + session->n_rows; row++) {
		if (row->slot < 0)
			continue;
		row->result.status = valid ? PMC_RESULT_COUNTED : PMC_RESULT_INVALID;
		row->result.count = 0;
		for (size_t i = 0; valid && i < reading->head.cpus.length; i++) {
			if (reading->cpus[i].program == row->type)
				row->result.count += reading->cpus[i].counts[row->slot];
		}
	}
	return finish(session, err ?: sum_regions(session));
}

int pmc_session_stop(struct pmc_session *session)
{
	int err = pmc_session_read(session);

	pmc_pmu_release(&session->pmu);
	return err;
}

const struct pmc_result *pmc_session_result(const struct pmc_session *session, size_t index)
{
	return index < session->n_rows ? &session->rows[index].result : NULL;
}

const struct pmc_region_result *pmc_session_region(const struct pmc_session *session, size_t index)
{
	return index < session->n_regions * session->n_rows ? &session->regions[index].region :
							      NULL;
}

const char *pmc_session_warning(const struct pmc_session *session, size_t index)
{
	return index < session->warnings.count ? session->warnings.lines[index] : NULL;
}

const char *pmc_session_error(const struct pmc_session *session)
{
	return session->error.cause;
}

void pmc_session_free(struct pmc_session *session)
{
	if (!session)
		return;
	pmc_pmu_release(&session->pmu);
	forget_results(session);
	free(session->regions);
	pmc_reading_free(&session->reading);
	pmc_events_free(&session->events);
	pmc_machine_free(&session->machine);
	free(session);
}
