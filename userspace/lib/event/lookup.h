/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One event being looked up on one core type. */
#ifndef PMC_LIB_EVENT_LOOKUP_H
#define PMC_LIB_EVENT_LOOKUP_H

#include <errno.h>

#include "lib/event/spec.h"
#include "lib/tables/tables.h"

struct pmc_lookup {
	struct pmc_encoding *encoding;
	const struct pmc_spec *spec;
	const struct pmc_machine *machine;
	const struct pmc_core_type *type;
	struct pmc_event_list *list;
	struct pmc_error *error;
	uint64_t core;
	const char *label; /* of the core */
	bool by_role; /* or by a generic name, so that either kind of counter will do */
	bool generic; /* a core that lacks it is no reason to refuse the list */
	bool vouched; /* the code and its filter are the vendor's or Linux's own */
	bool needs_msr; /* libpfm4 gave a value for an MSR that is no filter of ours */
	const struct pmc_vendor_event *listed; /* the table's row for the name or the code */
};

#define pmc_lookup_refuse(lookup, ...) pmc_spec_refuse((lookup)->spec, (lookup)->error, __VA_ARGS__)
#define pmc_lookup_lacks(lookup, ...) (pmc_lookup_refuse(lookup, __VA_ARGS__), -ENOENT)

/* Adds what the text sets, to the code and to the name. */
int pmc_lookup_add_modifiers(struct pmc_lookup *lookup);
/* Finds the table's row for a code that is not built in: its name, counters and registers. */
int pmc_lookup_code(struct pmc_lookup *lookup);
/* Names a code that has no name yet, and returns whether it could. */
bool pmc_lookup_decode(struct pmc_lookup *lookup);
int pmc_lookup_warn_unlisted(struct pmc_lookup *lookup);
/* An event has an offcore or a front-end filter, and one of some use, exactly if it needs one. */
int pmc_lookup_check_filters(struct pmc_lookup *lookup);

#endif
