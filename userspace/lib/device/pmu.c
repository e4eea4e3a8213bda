// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Taking the PMU, and turning a pass of a plan into the module's programs. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/device/pmu.h"
#include "lib/device/sections.h"
#include "lib/intel/offcore.h"
#include "lib/common/text.h"

#define FIRST_FIXED 32
#define MSR_PREFETCH 0x1a4

_Static_assert(PMC_MAX_TYPES <= PMC_MAX_CORE_TYPES, "each core type needs a program");
_Static_assert(PMC_PASS_EVENTS <= PMC_MAX_COUNTERS, "a pass must fit a program");

void pmc_types_in_use(const struct pmc_machine *machine, const struct pmc_cpu_list *cpus,
		      bool in_use[PMC_MAX_TYPES])
{
	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		in_use[type] = !cpus->count && type < machine->type_count;
	for (size_t i = 0; i < cpus->count; i++) {
		int type = pmc_machine_type_of(machine, cpus->cpus[i]);

		if (type >= 0)
			in_use[type] = true;
	}
}

static int open_session(struct pmc_pmu *pmu, struct pmc_open *request)
{
	struct pmc_sections *results = NULL;
	const struct pmc_crowded *crowded;
	int err;

	do {
		err = pmu->device.abi_revision >= 1 ? pmc_sections_make_room(&results) : 0;
		request->results = (uintptr_t)results;
		if (!err && ioctl(pmu->device.fd, PMC_IOCTL_OPEN, request))
			err = -errno;
	} while (err == -ENOSPC && results && results->length > results->capacity);
	crowded = err ? NULL : pmc_sections_find(results, PMC_RESULT_CROWDED, sizeof(*crowded));
	pmu->crowded = crowded ? crowded->counters : 0;
	free(results);
	return err;
}

int pmc_pmu_take(struct pmc_pmu *pmu, const struct pmc_machine *machine,
		 const struct pmc_cpu_list *cpus, bool force, struct pmc_error *error)
{
	struct pmc_open request = { .flags = force ? PMC_OPEN_FORCE : 0 };
	unsigned char *bitmap = NULL;
	int err;

	if (cpus->count) {
		request.cpus_size = cpus->cpus[cpus->count - 1] / 8 + 1;
		bitmap = calloc(request.cpus_size, 1);
		if (!bitmap)
			return pmc_fail(error, -ENOMEM, "out of memory");
		for (size_t i = 0; i < cpus->count; i++)
			bitmap[cpus->cpus[i] / 8] |= 1U << cpus->cpus[i] % 8;
		request.cpus = (uintptr_t)bitmap;
	}
	err = open_session(pmu, &request);
	free(bitmap);
	if (err)
		return pmc_explain_refusal(&pmu->device, err, &request.failure, NULL, error);

	pmu->machine = machine;
	pmu->session = request.session;
	pmu->taker = getpid();
	pmu->force = force;
	pmu->enabled = request.enabled;
	pmu->dead = request.dead;
	pmc_types_in_use(machine, cpus, pmu->in_use);
	return 0;
}

void pmc_pmu_release(struct pmc_pmu *pmu)
{
	/* Closing alone would end the session too, but need not wait for the watchdog. */
	if (pmu->session.id && pmu->taker == getpid())
		pmc_device_stop(&pmu->device, &pmu->session, NULL);
	pmu->session.id = 0;
	pmc_device_close(&pmu->device);
}

int pmc_pmu_invite(struct pmc_pmu *pmu, bool all, pid_t pid, struct pmc_error *error)
{
	struct pmc_invitation invitation = { all ? PMC_INVITE_ALL : 0, all ? 0 : pid };
	struct pmc_failure none = { 0 };

	if (pmu->device.abi_revision < 2 || !ioctl(pmu->device.fd, PMC_IOCTL_INVITE, &invitation))
		return 0;
	return pmc_explain_refusal(&pmu->device, -errno, &none, NULL, error);
}

static int refuse_old_module(struct pmc_pmu *pmu, struct pmc_error *error)
{
	const struct pmc_failure unknown = { PMC_REASON_OPTION_UNKNOWN };

	return pmc_explain_refusal(&pmu->device, -EOPNOTSUPP, &unknown, NULL, error);
}

static const struct pmc_probe_spec *probes_of(const struct pmc_attachment *attachment)
{
	return (const struct pmc_probe_spec *)(uintptr_t)attachment->probes;
}

int pmc_pmu_attach(struct pmc_pmu *pmu, struct pmc_attachment *attachment, struct pmc_error *error)
{
	const struct pmc_probe_spec *probes = probes_of(attachment);

	if (pmu->device.abi_revision >= 2) {
		if (!ioctl(pmu->device.fd, PMC_IOCTL_ATTACH, attachment))
			return 0;
		return pmc_explain_refusal(&pmu->device, -errno, &attachment->failure, probes,
					   error);
	}
	for (uint32_t i = 0; i < attachment->nr_probes; i++)
		if (i == PMC_MAX_PROBES || probes[i].kind != PMC_PROBE_FUNCTION || probes[i].flags)
			return refuse_old_module(pmu, error);
	attachment->done = attachment->nr_probes;
	pmu->of_each_pass = *attachment;
	return 0;
}

void pmc_pmu_hold(const struct pmc_pmu *pmu, struct pmc_plan_options *options)
{
	uint64_t held = pmu->dead | (pmu->force ? 0 : pmu->enabled);

	options->held_are_dead = held == pmu->dead;
	for (size_t type = 0; type < PMC_MAX_TYPES; type++) {
		options->held_general[type] |= (uint32_t)held;
		options->held_fixed[type] |= (uint32_t)(held >> FIRST_FIXED);
	}
}

static uint64_t counters_of(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	uint64_t used = 0;

	for (const struct pmc_plan_pass *pass = plan->passes; pass < plan->passes + plan->count;
	     pass++) {
		for (size_t type = 0; type < PMC_MAX_TYPES; type++) {
			for (size_t i = 0; pmu->in_use[type] && i < pass->count; i++) {
				const struct pmc_placement *at = &pass->on[type][i];

				if (at->used)
					used |= (at->paired ? 3ULL : 1)
						<< (at->index + (at->fixed ? FIRST_FIXED : 0));
			}
		}
	}
	return used;
}

static int warn_of_counters(struct pmc_notes *warnings, const char *what, uint64_t counters)
{
	char names[512] = "";

	for (unsigned int bit = 0; bit < 64; bit++) {
		if (counters >> bit & 1)
			pmc_text_append(names, sizeof(names), "%s%scounter %u", *names ? ", " : "",
					bit >= FIRST_FIXED ? "fixed " : "", bit % FIRST_FIXED);
	}
	return counters ? pmc_notes_add(warnings, "%s: %s", what, names) : 0;
}

int pmc_pmu_warnings(const struct pmc_pmu *pmu, const struct pmc_plan *plan,
		     struct pmc_notes *warnings)
{
	uint64_t taken = pmu->enabled & counters_of(pmu, plan);

	if (warn_of_counters(warnings, "enabled by firmware or another tool, and left alone",
			     pmu->enabled & ~taken) ||
	    warn_of_counters(warnings, "enabled by firmware or another tool, and taken over",
			     taken) ||
	    warn_of_counters(warnings, "this machine runs only so many at once, so plans leave out",
			     pmu->crowded) ||
	    warn_of_counters(warnings, "counted nothing when tried", pmu->dead & ~pmu->crowded))
		return -ENOMEM;
	if (!(pmu->session.flags & PMC_SESSION_PERF_NOT_EXCLUDED))
		return 0;
	return pmc_notes_add(
		warnings,
		"perf cannot be locked out on this PMU; using it during the session spoils the counts");
}

static void make_program(struct pmc_program *program, const struct pmc_placement *placements,
			 size_t count)
{
	for (const struct pmc_placement *at = placements; at < placements + count; at++) {
		if (!at->used)
			continue;
		program->counters[program->nr_counters++] = (struct pmc_counter){
			.select = at->selector | (at->paired ? PMC_SELECT_PAIRED : 0),
			.index = at->index,
			.fixed = at->fixed,
		};
		if (at->offcore_msr == PMC_OFF_MODULE_MSR)
			program->off_module = at->offcore;
		else if (at->offcore)
			program->offcore[at->offcore_slot] = at->offcore;
		if (at->frontend)
			program->frontend = at->frontend;
	}
}

static int make_options(struct pmc_sections **options, const struct pmc_pmu *pmu,
			const struct pmc_plan_pass *pass)
{
	const struct pmc_rate fastest = { PMC_RATE_FASTEST };
	const struct pmc_turns turns = { pmu->n_turns, pmu->machine->type_count };
	bool slow_events = pass->slow_events;
	int err = 0;

	for (uint32_t turn = 1; turn < pmu->n_turns; turn++)
		slow_events = slow_events && pass[turn].slow_events;
	if (!slow_events && pmu->device.abi_revision >= 1)
		err = pmc_sections_add(options, PMC_OPTION_RATE, &fastest, sizeof(fastest));
	if (!err && pmu->details.flags)
		err = pmc_sections_add(options, PMC_OPTION_DETAILS, &pmu->details,
				       sizeof(pmu->details));
	if (!err && pmu->parts.by && pmu->device.abi_revision >= 2)
		err = pmc_sections_add(options, PMC_OPTION_PARTS, &pmu->parts, sizeof(pmu->parts));
	if (!err && pmu->n_turns > 1)
		err = pmc_sections_add(options, PMC_OPTION_TURNS, &turns, sizeof(turns));
	if (!err && pmu->targets.count)
		err = pmc_sections_add(options, PMC_OPTION_TARGETS, &pmu->targets,
				       sizeof(pmu->targets));
	return err;
}

int pmc_pmu_begin(struct pmc_pmu *pmu, const struct pmc_plan_pass *pass, bool no_prefetch,
		  struct pmc_pass_request request, struct pmc_error *error)
{
	size_t types = pmu->machine->type_count, count = types * (pmu->n_turns ?: 1);
	struct pmc_program programs[PMC_MAX_PROGRAMS];
	const struct pmc_probe_spec *probes = probes_of(&pmu->of_each_pass);
	struct pmc_sections *options = NULL;
	char(*names)[PMC_NAME_SIZE] = NULL;
	int err;

	if (pmu->device.abi_revision < 2 && (pmu->details.flags || pmu->targets.count ||
					     pmu->n_turns > 1 || pmu->parts.by > PMC_BY_TARGET))
		return refuse_old_module(pmu, error);
	request.nr_probes = pmu->of_each_pass.nr_probes;
	for (size_t i = 0; i < count; i++) {
		const struct pmc_core_type *type = &pmu->machine->types[i % types];

		programs[i] = (struct pmc_program){ type->id };
		if (!pmu->in_use[i % types])
			continue;
		make_program(&programs[i], pass[i / types].on[i % types], pass[i / types].count);
		if (no_prefetch)
			programs[i].prefetch_disable = type->prefetch_mask;
	}
	if (request.nr_probes) {
		names = calloc(request.nr_probes, sizeof(*names));
		if (!names)
			return pmc_fail(error, -ENOMEM, "out of memory");
	}
	for (size_t i = 0; i < request.nr_probes; i++)
		snprintf(names[i], sizeof(names[i]), "%s", probes[i].name);
	if (make_options(&options, pmu, pass)) {
		free(options);
		free(names);
		return pmc_fail(error, -ENOMEM, "out of memory");
	}
	request.options = (uintptr_t)options;
	request.nr_programs = pmu->machine->type_count;
	request.programs = (uintptr_t)programs;
	request.probes = (uintptr_t)names;
	err = ioctl(pmu->device.fd, PMC_IOCTL_PASS, &request) ? -errno : 0;
	/* Not every core has the newest prefetchers' bits. The record shows what was left on. */
	if (err == -EIO && request.failure.msr == MSR_PREFETCH) {
		for (size_t i = 0; i < count; i++)
			programs[i].prefetch_disable &=
				pmu->machine->types[i % types].prefetch_core_mask;
		err = ioctl(pmu->device.fd, PMC_IOCTL_PASS, &request) ? -errno : 0;
	}
	free(options);
	free(names);
	return err ? pmc_explain_refusal(&pmu->device, err, &request.failure, probes, error) : 0;
}
