/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the text of an event means on one core type. */
#ifndef PMC_LIB_EVENT_RESOLVE_H
#define PMC_LIB_EVENT_RESOLVE_H

#include "lib/event/spec.h"

/*
 * -ENOENT: this core type lacks the event, though another may have it. -ESRCH: the name means
 * nothing here, and @error is untouched. -EINVAL: the event must not be
 * counted as written. -EBADMSG: a table cannot be read. Notes and warnings go to @list.
 */
int pmc_resolve(struct pmc_encoding *encoding, const struct pmc_spec *spec,
		const struct pmc_machine *machine, const struct pmc_core_type *type,
		struct pmc_event_list *list, struct pmc_error *error);

/* The PMC_SEL_USER and PMC_SEL_KERNEL bits that @spec asks for. */
uint64_t pmc_spec_rings(const struct pmc_spec *spec);

/* Explains a name that no core type of @machine has any idea of. */
void pmc_suggest(const struct pmc_spec *spec, const struct pmc_machine *machine,
		 struct pmc_error *error);
void pmc_refuse_on_unknown_model(const struct pmc_spec *spec, const struct pmc_core_type *type,
				 struct pmc_error *error);

#endif
