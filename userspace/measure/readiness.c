// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* This machine, the session, and what is in the way of a measurement. */
#include <errno.h>
#include <string.h>
#include <time.h>

#include "lib/device/device.h"
#include "lib/vendor/identify.h"
#include "loader/installed.h"
#include "measure/readiness.h"
#include "output/escape.h"
#include "output/memory.h"
#include "report/machine.h"

static const struct {
	const char *id;
	int (*check)(const struct pmc_installed *installed, struct pmc_error *error);
} diagnoses[] = {
	{ "module_missing", pmc_diagnose_missing },
	{ "wrong_kernel", pmc_diagnose_kernel },
	{ "version_mismatch", pmc_diagnose_version },
	{ "signature", pmc_diagnose_signature },
	{ "loading_disabled", pmc_diagnose_disabled },
	{ "permission", pmc_diagnose_privilege },
	{ "no_device", pmc_diagnose_node },
};

/* Null for no text. Process and key names are any bytes, and JSON is UTF-8. */
static json_t *text(const char *value)
{
	g_autofree char *safe = pmc_terminal_text(value);

	return *safe ? json_string(safe) : json_null();
}

static void add_obstacle(json_t *obstacles, const char *id, const struct pmc_error *error)
{
	json_array_append_new(obstacles, json_pack("{s:s, s:o, s:o}", "id", id, "cause",
						   text(error->cause), "fix", text(error->fix)));
}

static json_t *describe_type(const struct pmc_machine *machine, size_t index)
{
	const struct pmc_core_type *type = &machine->types[index];
	struct pmc_cpu_list list = { 0 };
	g_autofree char *cpus = NULL;

	list.cpus = g_new(unsigned int, machine->online.count);
	for (size_t i = 0; i < machine->online.count; i++)
		if (machine->type_of[i] == index)
			list.cpus[list.count++] = machine->online.cpus[i];
	cpus = pmc_need(pmc_cpu_list_format(&list));
	g_free(list.cpus);
	return json_pack("{s:o, s:s, s:o, s:i, s:i, s:i, s:i, s:o, s:o}", "core_type",
			 text(type->name), "cpus", cpus, "events", text(type->table), "version",
			 type->version, "general_counters", __builtin_popcount(type->general),
			 "fixed_counters", __builtin_popcount(type->fixed), "width", type->width,
			 "note", text(type->avoided_why), "errata", pmc_errata_json(type, NULL));
}

static json_t *describe_cpu(const struct pmc_machine *machine)
{
	char microcode[16] = "";

	if (machine->microcode)
		snprintf(microcode, sizeof(microcode), "%#x", machine->microcode);
	return json_pack("{s:o, s:o, s:i, s:i, s:i, s:o, s:i, s:b, s:o}", "vendor",
			 text(machine->vendor), "brand", text(machine->brand), "family",
			 machine->family, "model", machine->model, "stepping", machine->stepping,
			 "microcode", text(microcode), "online", (int)machine->online.count, "smt",
			 machine->smt, "hypervisor", text(machine->hypervisor_name));
}

static json_t *describe_kernel(const struct pmc_installed *installed, const json_t *session)
{
	bool on, paused = json_is_true(json_object_get(session, "watchdog_paused"));
	char watchdog[8];

	pmc_read_line("/proc/sys/kernel/nmi_watchdog", watchdog, sizeof(watchdog));
	on = !strcmp(watchdog, "1");
	return json_pack("{s:s, s:b, s:b, s:b, s:o, s:b, s:b}", "release", installed->kernel,
			 "headers", installed->headers, "nmi_watchdog", on, "secure_boot",
			 installed->secure_boot, "lockdown", text(installed->lockdown),
			 "signatures_enforced", installed->signatures_enforced,
			 "sessions_pause_watchdog", on || paused);
}

static json_t *describe_module(const struct pmc_installed *installed)
{
	return json_pack("{s:b, s:o, s:o, s:o, s:o}", "loaded", installed->loaded, "loaded_version",
			 text(installed->loaded_version), "path", text(installed->path), "version",
			 text(installed->version), "signer", text(installed->signer));
}

static json_t *describe_session(const struct pmc_session_info *session)
{
	time_t seconds = (time_t)(session->started_ns / 1000000000);
	char started[32] = "", owner[256];
	struct tm utc;

	if (!session->id)
		return json_pack("{s:s}", "state", "none");
	if (gmtime_r(&seconds, &utc))
		strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%SZ", &utc);
	pmc_describe_owner(session, owner, sizeof(owner));
	return json_pack("{s:s, s:I, s:s, s:o, s:b}", "state",
			 session->flags & PMC_SESSION_LIVE ? "live" : "stopped", "uid",
			 (json_int_t)session->uid, "started", started, "owner", text(owner),
			 "watchdog_paused",
			 (session->flags & PMC_SESSION_LIVE) &&
				 (session->flags & PMC_SESSION_WATCHDOG_PAUSED));
}

/* Only taking the PMU would prove that perf has it, and that would disturb the machine. */
static void look_for_perf(json_t *obstacles)
{
	struct pmc_error error;
	char user[256];

	if (!pmc_find_perf_user(user, sizeof(user)))
		return;
	pmc_error_set(&error, "%s has perf events open; if any is a hardware event, %s", user,
		      "perf holds the PMU");
	pmc_error_fix(&error, "wait for that process, or end it");
	add_obstacle(obstacles, "perf", &error);
}

/* Describes the session, and adds whoever holds the PMU to @obstacles. */
static json_t *find_session(const struct pmc_installed *installed, bool countable,
			    json_t *obstacles)
{
	struct pmc_device device = { .fd = -1 };
	struct pmc_error error;
	char owner[256];
	int result = installed->loaded ? pmc_device_open(&device, &error) : 0;

	pmc_device_close(&device);
	if (result == -EPROTO && !pmc_diagnose_version(installed, NULL))
		add_obstacle(obstacles, "version_mismatch", &error);
	else if (result == -EACCES || result == -EPERM)
		add_obstacle(obstacles, "permission", &error);
	else if (result && result != -EPROTO && result != -ENOENT)
		add_obstacle(obstacles, "no_device", &error);

	if (!result && device.live.id) {
		pmc_describe_owner(&device.live, owner, sizeof(owner));
		pmc_error_set(&error, "the PMU is held by the session of %s", owner);
		pmc_error_fix(&error, "%s", pmc_stop_advice(&device.live));
		add_obstacle(obstacles, "session", &error);
		return describe_session(&device.live);
	}
	if (countable)
		look_for_perf(obstacles);
	return result ? json_pack("{s:s}", "state", "unknown") : describe_session(&device.stopped);
}

json_t *pmc_readiness(const struct pmc_machine *machine)
{
	json_t *obstacles = json_array(), *pmus = json_array(), *session;
	struct pmc_installed installed;
	struct pmc_error error;
	bool countable = !pmc_machine_check(machine, &error);

	if (!countable)
		add_obstacle(obstacles, "no_pmu", &error);
	for (size_t i = 0; countable && i < machine->type_count; i++)
		json_array_append_new(pmus, describe_type(machine, i));
	pmc_installed_find(&installed);
	for (size_t i = 0; i < G_N_ELEMENTS(diagnoses); i++)
		if (diagnoses[i].check(&installed, &error))
			add_obstacle(obstacles, diagnoses[i].id, &error);
	session = find_session(&installed, countable, obstacles);
	return json_pack("{s:i, s:s, s:b, s:o, s:o, s:o, s:o, s:o, s:o}", "format", 1, "version",
			 PMC_VERSION, "emulated", machine->emulated, "cpu", describe_cpu(machine),
			 "pmu", pmus, "kernel", describe_kernel(&installed, session), "module",
			 describe_module(&installed), "session", session, "obstacles", obstacles);
}
