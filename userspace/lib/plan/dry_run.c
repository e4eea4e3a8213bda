// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A plan in words, for --dry-run. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/intel/model.h"
#include "lib/intel/offcore.h"
#include "lib/plan/plan.h"
#include "lib/intel/selector.h"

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
	if (placement->offcore)
		fprintf(out, ", filter %#" PRIx64 " in MSR %#x", placement->offcore,
			PMC_OFFCORE_MSR(placement->offcore_slot));
	fputc('\n', out);
}

char *pmc_plan_describe(const struct pmc_plan *plan, const struct pmc_machine *machine,
			const struct pmc_event_list *list)
{
	size_t size, width = 0;
	char *text = NULL;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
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
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}
