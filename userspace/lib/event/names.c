// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* All the event names of a machine. */
#include "lib/event/names.h"

#include <errno.h>

#include "lib/vendor/catalog.h"
#include "lib/intel/model.h"
#include "lib/event/pfm.h"
#include "lib/common/text.h"
#include "lib/tables/tables.h"

/* libpfm4 joins with '_' some words that Intel joins with '.'. */
static int add_name(const char *name, void *data)
{
	struct pmc_notes *names = data;

	for (size_t i = 0; i < names->count; i++)
		if (pmc_name_equal(name, names->lines[i]))
			return 0;
	return pmc_notes_add(names, "%s", name);
}

static int add_names_of(struct pmc_notes *names, const struct pmc_core_type *type,
			struct pmc_error *error)
{
	const struct pmc_vendor_event *events;
	size_t count;
	int err = pmc_vendor_events(type, &events, &count, error);

	for (size_t i = 0; !err && i < count; i++)
		if (!(events[i].flags & PMC_EVENT_DEPRECATED))
			err = pmc_notes_add(names, "%s", events[i].name);
	return err || count ? err : pmc_pfm_each_name(type, add_name, names);
}

int pmc_event_names(struct pmc_notes *names, const struct pmc_machine *machine,
		    struct pmc_error *error)
{
	const struct pmc_builtin *known = NULL;
	uint64_t cores = 0;
	int err = 0;

	for (size_t i = 0; i < machine->type_count; i++)
		cores |= pmc_core_bit(&machine->types[i]);
	while (!err && (known = pmc_catalog_next(cores, known)))
		err = pmc_notes_add(names, "%s", known->name);
	for (size_t i = 0; !err && i < machine->type_count; i++)
		err = add_names_of(names, &machine->types[i], error);
	return err == -ENOMEM ? pmc_fail(error, err, "out of memory") : err;
}
