// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The parts of a record that are known before anything is counted. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "measure/collect.h"

void pmc_describe_host(struct pmc_record *record, const char *invocation)
{
	struct utsname system;

	if (!uname(&system)) {
		record->machine.host = pmc_record_text(record, system.nodename);
		record->machine.kernel = pmc_record_text(record, system.release);
	}
	record->version = PMC_VERSION;
	record->invocation = pmc_record_text(record, invocation);
	record->started = time(NULL);
}

void pmc_describe_machine(struct pmc_record *record, const struct pmc_machine *machine,
			  const struct pmc_cpu_list *cpus)
{
	g_autoptr(GString) model = g_string_new(NULL);
	g_autofree char *list = pmc_need(pmc_cpu_list_format(cpus));

	for (size_t type = 0; type < machine->type_count; type++) {
		if (machine->types[type].table)
			g_string_append_printf(model, "%s%s", model->len ? " + " : "",
					       machine->types[type].table);
	}
	if (!model->len)
		g_string_printf(model, "family %u model %#x", machine->family, machine->model);
	record->machine.model = pmc_record_text(record, model->str);
	record->machine.cpu = pmc_record_text(record, machine->brand);
	if (machine->microcode)
		record->machine.microcode = pmc_record_textf(record, "%#x", machine->microcode);
	record->machine.smt = machine->smt ? PMC_YES : PMC_NO;
	record->machine.emulated = machine->emulated ? PMC_YES : PMC_NO;

	record->target = pmc_record_textf(record, "CPU%s %s", cpus->count > 1 ? "s" : "", list);
	if (!cpus->count) {
		record->target = "all CPUs";
		cpus = &machine->online;
	}
	for (size_t i = 0; i < cpus->count; i++) {
		unsigned int cpu = cpus->cpus[i];

		pmc_record_set_holder(record, PMC_PART_CORE, (int)cpu,
				      (int)(machine->smt ? pmc_cpu_core(cpu) : cpu));
	}
}

static struct pmc_count *add_count(struct pmc_record *record, const struct pmc_event *event,
				   const struct pmc_machine *machine, size_t type)
{
	const struct pmc_encoding *code = &event->on[type];
	struct pmc_count *count =
		pmc_record_add_count(record, event->text, machine->types[type].name);

	if (event->user != event->kernel)
		count->mode = event->user ? PMC_MODE_USER : PMC_MODE_KERNEL;
	if (!code->present) {
		count->note = code->absence ?: "this core type has no such event";
		return count;
	}
	if (event->label)
		count->note = pmc_record_text(record, event->label);
	if (*code->name)
		count->name = pmc_record_text(record, code->name);
	count->role = code->role;
	if (code->offcore)
		count->encoding = pmc_record_textf(record, "0x%04" PRIx64 ",offcore_rsp=%#" PRIx64,
						   code->config, code->offcore);
	else if (code->frontend)
		count->encoding = pmc_record_textf(record, "0x%04" PRIx64 ",frontend=%#" PRIx64,
						   code->config, code->frontend);
	else
		count->encoding = pmc_record_textf(record, "0x%04" PRIx64, code->config);
	return count;
}

/* Whoever then counts it with pmc_software_new() replaces the note. */
static void add_software_count(struct pmc_record *record, const struct pmc_software_event *event)
{
	struct pmc_count *count = pmc_record_add_count(record, event->text, NULL);

	if (event->user != event->kernel)
		count->mode = event->user ? PMC_MODE_USER : PMC_MODE_KERNEL;
	count->note = event->kind->config == PMC_BY_MODULE ?
			      "nanoseconds" :
			      "only stat and cache count software events";
}

struct pmc_layout *pmc_describe_counts(struct pmc_record *record, const struct pmc_pmu *pmu,
				       const struct pmc_event_list *events,
				       const struct pmc_plan *plan)
{
	struct pmc_count *(*counts)[PMC_MAX_TYPES] = g_malloc0_n(events->count, sizeof(*counts));
	struct pmc_layout *layouts = g_new0(struct pmc_layout, plan->count);

	for (size_t i = 0; i <= events->count; i++) {
		for (size_t j = 0; j < events->n_software; j++)
			if (events->software[j].place == i)
				add_software_count(record, &events->software[j]);
		for (size_t type = 0; i < events->count && type < PMC_MAX_TYPES; type++) {
			if (pmu->in_use[type] &&
			    (events->events[i].on[type].present || !events->events[i].for_metric))
				counts[i][type] =
					add_count(record, &events->events[i], pmu->machine, type);
		}
	}
	for (size_t number = 0; number < plan->count; number++) {
		const struct pmc_plan_pass *pass = &plan->passes[number];

		layouts[number].hypervisor = pmu->machine->hypervisor;
		for (size_t type = 0; type < PMC_MAX_TYPES; type++) {
			struct pmc_count **slot = layouts[number].counts[type];

			layouts[number].prefetch_masks[type] =
				pmu->machine->types[type].prefetch_mask;
			for (size_t i = 0; pmu->in_use[type] && i < pass->count; i++) {
				if (pass->on[type][i].used)
					*slot++ = counts[pass->events[i]][type];
			}
		}
	}
	g_free((void *)counts);
	return layouts;
}
