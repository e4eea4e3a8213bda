// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libFuzzer target: any text is refused with a cause, or gives events that are safe to program. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/vendor/identify.h"
#include "lib/plan/plan.h"
#include "lib/core/model.h"

/* Longer lists only make the search for passes slow. */
#define MOST_PLANNED 12

static void check_plan(const struct pmc_machine *machine, const struct pmc_event_list *list)
{
	uint64_t rings = PMC_SEL_USER | PMC_SEL_KERNEL;
	struct pmc_error error;
	struct pmc_plan plan;

	if (pmc_plan_make(&plan, machine, list, NULL, &error))
		return;
	for (const struct pmc_plan_pass *pass = plan.passes; pass < plan.passes + plan.count;
	     pass++) {
		for (size_t type = 0; type < machine->type_count; type++) {
			const struct pmc_core_type *core = &machine->types[type];

			for (size_t i = 0; i < pass->count; i++) {
				const struct pmc_placement *place = &pass->on[type][i];

				if (!place->used)
					continue;
				assert((place->fixed ? core->fixed : core->general) >>
					       place->index &
				       1);
				assert(place->selector & rings);
				assert(!(place->selector &
					 ~(pmc_code_bits(core) | pmc_modifier_bits(core) | rings)));
				assert(place->fixed == pmc_is_fixed_code(core, place->selector));
				assert(!place->paired || !(place->index % 2));
			}
		}
	}
	pmc_plan_free(&plan);
}

static void parse(const char *model, const char *text)
{
	struct pmc_event_list list = {};
	struct pmc_error error = {};
	struct pmc_machine machine;
	int err = pmc_machine_by_name(&machine, model, NULL);

	assert(!err);
	err = pmc_events_parse(&list, &machine, text, &error);
	assert(err ? err == -EINVAL && error.cause[0] && !list.count : list.count > 0);
	if (!err && list.count <= MOST_PLANNED)
		check_plan(&machine, &list);
	pmc_events_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct pmc_cpu_list cpus;

	/* "@FILE" would have the fuzzer open whatever it likes. */
	if (*text != '@') {
		parse("haswell", text);
		parse("arrowlake", text);
		parse("zen4", text);
	}
	pmc_role_from_name(text);
	pmc_generic_meaning(text, false);
	if (!pmc_cpu_list_parse(&cpus, text, NULL, NULL))
		pmc_cpu_list_free(&cpus);
	free(text);
	return 0;
}
