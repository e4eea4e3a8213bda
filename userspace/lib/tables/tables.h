/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The vendor's events, from the tables that "make events" writes. What these functions give lasts
 * as long as the process. Where there is no table they give no rows, and succeed; a table that
 * cannot be read gives -EBADMSG.
 */
#ifndef PMC_LIB_TABLES_TABLES_H
#define PMC_LIB_TABLES_TABLES_H

#include "lib/machine/machine.h"
#include "lib/tables/format.h"

#define PMC_GET_TABLES "get the event tables with 'make events && sudo make install'"

/* A row of the index: the table of one core type of one model. */
struct pmc_vendor_core {
	const char *table;
	struct pmc_signature signature; /* with the first of its steppings */
	uint32_t steppings, general, fixed; /* a bit for each */
};

struct pmc_vendor_event {
	const char *name, *description;
	const char *errata; /* IDs with commas between them, or "" */
	uint64_t config; /* as in struct pmc_encoding */
	uint32_t counters; /* the general ones; every bit is set where any will do */
	uint32_t msr; /* the first register that can hold @msr_value, or 0 */
	uint64_t msr_value;
	unsigned int flags; /* PMC_EVENT_* */
};

/* $PMCCTL_EVENTS, or else where the tables are installed. NULL if there are none. */
const char *pmc_tables_directory(void);

int pmc_vendor_cores(const struct pmc_vendor_core **cores, size_t *count, struct pmc_error *error);
int pmc_vendor_events(const struct pmc_core_type *type, const struct pmc_vendor_event **events,
		      size_t *count, struct pmc_error *error);
/* Sets @found, to NULL if there is none. Takes any case and any of ". _ : -" between words. */
int pmc_vendor_event_find(const struct pmc_core_type *type, const char *name,
			  const struct pmc_vendor_event **found, struct pmc_error *error);
/* Whether @type has a table that can be read. */
bool pmc_vendor_knows(const struct pmc_core_type *type);

#endif
