/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What can be told from an event's name alone. */
#ifndef PMC_IMPORT_EVENT_NAME_H
#define PMC_IMPORT_EVENT_NAME_H

#include "import/span.h"
#include "lib/machine/machine.h"
#include "record/record.h"

/* How sure we are that a word is an event and not a program's output, in rising order. */
enum pmc_name_kind {
	PMC_NAME_NONE, /* no event is spelled so */
	PMC_NAME_WORD, /* "items" */
	PMC_NAME_SHAPED, /* "CAS_COUNT_RD", but also "max_size" */
	PMC_NAME_COMMON, /* "cycles": an event, and an ordinary word */
	PMC_NAME_EVENT,
};

/* @cache remembers the answers, under strings that it has to g_free(). */
enum pmc_name_kind pmc_name_kind(GHashTable *cache, struct pmc_span name);
/* Programs print "max_size: 8". Events that we do not know come in capitals, in parts or as codes. */
bool pmc_name_may_be_event(struct pmc_span name, enum pmc_name_kind kind);
/* Appends a count with the role, rings, core type and note that @name implies. */
struct pmc_count *pmc_name_add_count(struct pmc_record *record, const char *name);
/*
 * Gives raw codes their meaning on @machine, or without one says how to. Adds the hits that
 * likwid's _ALL events imply.
 */
void pmc_names_complete(struct pmc_record *record, const struct pmc_machine *machine);
/* Whether it is one of perf's software clocks, whose value is a time. */
bool pmc_name_is_clock(struct pmc_span name);

#endif
