// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A plan, for --dry-run. */
#include <inttypes.h>
#include <string.h>

#include "lib/intel/constraint.h"
#include "lib/intel/model.h"
#include "lib/core/selector.h"
#include "report/machine.h"

static void describe_event(FILE *out, const struct pmc_placement *placement, const char *text,
			   int width, const struct pmc_encoding *code)
{
	const char *name = *code->name ? code->name : "(not listed)";
	char counter[24] = "-", selector[24] = "-";

	if (placement->used)
		snprintf(counter, sizeof(counter), "%s %u", placement->fixed ? "fixed" : "counter",
			 placement->index);
	if (placement->used && !placement->fixed)
		snprintf(selector, sizeof(selector), "%#llx", placement->selector | PMC_SEL_ENABLE);
	if (!placement->used)
		name = code->present ? "(no such core is counted)" : "(not on this core)";
	fprintf(out, "  %-10s %-14s %-*s  %s", counter, selector, width, text, name);
	if (placement->paired)
		fprintf(out, ", merged with counter %u", placement->index + 1);
	if (placement->offcore)
		fprintf(out, ", filter %#" PRIx64 " in MSR %#x", placement->offcore,
			placement->offcore_msr);
	if (placement->frontend)
		fprintf(out, ", filter %#" PRIx64 " in MSR %#x", placement->frontend,
			PMC_FRONTEND_MSR);
	fputc('\n', out);
}

static void write_text(FILE *out, const struct pmc_plan *plan, const struct pmc_machine *machine,
		       const struct pmc_event_list *list)
{
	size_t width = 0;

	for (size_t i = 0; i < list->count; i++)
		if (strlen(list->events[i].text) > width)
			width = strlen(list->events[i].text);

	for (size_t i = 0; i < plan->count; i++) {
		const struct pmc_plan_pass *pass = &plan->passes[i];

		for (size_t type = 0; type < machine->type_count; type++) {
			fprintf(out, "pass %zu of %zu", i + 1, plan->count);
			if (machine->hybrid)
				fprintf(out, ", %s (%s)", machine->types[type].name,
					pmc_core_label(&machine->types[type]));
			fputs(":\n", out);
			for (size_t j = 0; j < pass->count; j++) {
				const struct pmc_event *event = &list->events[pass->events[j]];

				describe_event(out, &pass->on[type][j], event->text, (int)width,
					       &event->on[type]);
			}
		}
	}
}

static void write_json(FILE *out, const struct pmc_plan *plan, const struct pmc_event_list *list)
{
	json_t *passes = json_array();
	g_autoptr(json_t) whole = json_pack("{so}", "passes", passes);

	for (const struct pmc_plan_pass *pass = plan->passes; pass < plan->passes + plan->count;
	     pass++) {
		json_t *events = json_array();

		for (size_t i = 0; i < pass->count; i++)
			json_array_append_new(events,
					      pmc_json_text(list->events[pass->events[i]].text));
		json_array_append_new(passes, events);
	}
	pmc_put_json(out, whole, "\n");
}

static void write_table(FILE *out, const struct pmc_plan *plan, const struct pmc_event_list *list,
			enum pmc_format format)
{
	static const struct pmc_table_column columns[] = { { "pass", ">pass" },
							   { "event", "<event" },
							   {} };
	struct pmc_table *table = pmc_table_open(out, columns, &(struct pmc_table_style){ format });

	for (size_t number = 0; number < plan->count; number++) {
		const struct pmc_plan_pass *pass = &plan->passes[number];

		for (size_t i = 0; i < pass->count; i++) {
			pmc_table_row(table);
			pmc_table_count(table, "pass", number + 1);
			pmc_table_text(table, "event", list->events[pass->events[i]].text);
		}
	}
	pmc_table_close(table);
}

void pmc_write_plan(FILE *out, const struct pmc_plan *plan, const struct pmc_machine *machine,
		    const struct pmc_event_list *list, enum pmc_format format)
{
	if (format == PMC_FORMAT_JSON)
		write_json(out, plan, list);
	else if (format == PMC_FORMAT_CSV || pmc_is_markup(format))
		write_table(out, plan, list, format);
	else
		write_text(out, plan, machine, list);
}
