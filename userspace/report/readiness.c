// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The text and CSV forms of pmcctl info. */
#include <string.h>

#include "report/machine.h"

#define IDS_PER_LINE 9

static const char *string(const json_t *object, const char *key, const char *fallback)
{
	const char *value = json_string_value(json_object_get(object, key));

	return value ? value : fallback;
}

static int number(const json_t *object, const char *key)
{
	return (int)json_integer_value(json_object_get(object, key));
}

static bool flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

static void print_cpu(FILE *out, const json_t *cpu, bool emulated)
{
	const char *hypervisor = string(cpu, "hypervisor", NULL);

	fprintf(out, "CPU       %s\n", string(cpu, "brand", string(cpu, "vendor", "unknown")));
	fprintf(out, "          family %d, model %#x, stepping %d, microcode %s\n",
		number(cpu, "family"), number(cpu, "model"), number(cpu, "stepping"),
		string(cpu, "microcode", "unknown"));
	fprintf(out, "          %d online, SMT %s", number(cpu, "online"),
		flag(cpu, "smt") ? "on" : "off");
	if (emulated)
		fputs(", emulated by QEMU", out);
	else if (hypervisor)
		fprintf(out, ", in a virtual machine (%s)", hypervisor);
	fputc('\n', out);
}

static void print_errata(FILE *out, const json_t *errata)
{
	const json_t *id;
	size_t i;

	if (!json_array_size(errata))
		return;
	fputs("          errata ('pmcctl list' shows their events):", out);
	json_array_foreach(errata, i, id)
		fprintf(out, "%s%s", i % IDS_PER_LINE ? " " : "\n            ",
			json_string_value(id));
	fputc('\n', out);
}

static void print_pmu(FILE *out, const json_t *pmu)
{
	const char *type = string(pmu, "core_type", NULL), *events = string(pmu, "events", NULL);
	const char *note = string(pmu, "note", NULL);

	fputs("PMU       ", out);
	if (type)
		fprintf(out, "%s (CPUs %s): ", type, string(pmu, "cpus", ""));
	/* AMD's has none before PerfMonV2. */
	if (number(pmu, "version"))
		fprintf(out, "version %d, ", number(pmu, "version"));
	fprintf(out, "%d general and %d fixed counters, %d bits\n", number(pmu, "general_counters"),
		number(pmu, "fixed_counters"), number(pmu, "width"));
	if (events)
		fprintf(out, "          events of %s\n", events);
	else
		fputs("          an unknown model: raw and architectural events only\n", out);
	if (note)
		fprintf(out, "          %s\n", note);
	print_errata(out, json_object_get(pmu, "errata"));
}

static void print_kernel(FILE *out, const json_t *kernel, const json_t *session)
{
	const char *lockdown = string(kernel, "lockdown", "none");
	const char *watchdog = flag(session, "watchdog_paused") ? "paused by the session" : "off";

	fprintf(out, "Kernel    %s, %s", string(kernel, "release", ""),
		flag(kernel, "headers") ? "headers installed" : "no headers");
	if (flag(kernel, "secure_boot"))
		fputs(", Secure Boot", out);
	if (strcmp(lockdown, "none"))
		fprintf(out, ", lockdown (%s)", lockdown);
	if (flag(kernel, "signatures_enforced"))
		fputs(", signed modules only", out);
	fprintf(out, "\nWatchdog  %s\n",
		flag(kernel, "nmi_watchdog") ? "on; a session pauses it" : watchdog);
}

static void print_module(FILE *out, const json_t *module)
{
	const char *path = string(module, "path", NULL), *signer = string(module, "signer", NULL);

	if (flag(module, "loaded"))
		fprintf(out, "Module    %s, loaded\n", string(module, "loaded_version", "unknown"));
	else if (path)
		fprintf(out, "Module    %s, not loaded\n", string(module, "version", "unknown"));
	else
		fputs("Module    not installed\n", out);
	if (path)
		fprintf(out, "          %s\n", path);
	if (signer)
		fprintf(out, "          signed by %s\n", signer);
}

static void print_text(FILE *out, const json_t *info)
{
	const json_t *pmus = json_object_get(info, "pmu");
	const json_t *session = json_object_get(info, "session");
	const json_t *obstacles = json_object_get(info, "obstacles");
	const char *owner = string(session, "owner", NULL);
	const json_t *item;
	size_t i;

	print_cpu(out, json_object_get(info, "cpu"), flag(info, "emulated"));
	json_array_foreach(pmus, i, item)
		print_pmu(out, item);
	if (!json_array_size(pmus))
		fputs("PMU       none that pmcctl can use\n", out);
	print_kernel(out, json_object_get(info, "kernel"), session);
	fprintf(out, "Tool      %s\n", string(info, "version", ""));
	print_module(out, json_object_get(info, "module"));
	fprintf(out, "Session   %s%s%s\n\n", string(session, "state", ""), owner ? ": " : "",
		owner ? owner : "");

	fputs(json_array_size(obstacles) ? "In the way:\n" : "Nothing is in the way.\n", out);
	json_array_foreach(obstacles, i, item)
		fprintf(out, "  - %s\n    fix: %s\n", string(item, "cause", ""),
			string(item, "fix", "none"));
}

/* A row for each value below @json, keyed by its path, as in pmu.0.width. */
static void add_rows(struct pmc_table *table, const char *path, json_t *json)
{
	const char *key;
	json_t *member;
	char inner[128];
	size_t i;

	if (json_is_object(json)) {
		json_object_foreach(json, key, member) {
			snprintf(inner, sizeof(inner), "%s%s%s", path, path[0] ? "." : "", key);
			add_rows(table, inner, member);
		}
	} else if (json_is_array(json)) {
		json_array_foreach(json, i, member) {
			snprintf(inner, sizeof(inner), "%s.%zu", path, i);
			add_rows(table, inner, member);
		}
	} else {
		pmc_table_row(table);
		pmc_table_text(table, "key", path);
		pmc_table_value(table, "value", json_incref(json));
	}
}

void pmc_write_readiness(FILE *out, json_t *info, enum pmc_format format)
{
	static const struct pmc_table_column columns[] = { { "key", "<key" },
							   { "value", "<value" },
							   {} };

	if (format == PMC_FORMAT_JSON) {
		pmc_put_json(out, info, "\n");
	} else if (format != PMC_FORMAT_TABLE) {
		struct pmc_table *table =
			pmc_table_open(out, columns, &(struct pmc_table_style){ format });

		add_rows(table, "", info);
		pmc_table_close(table);
	} else {
		print_text(out, info);
	}
}
