/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Plans: which events are counted in which pass, and on which counter of each core type. */
#ifndef PMC_LIB_PLAN_PLAN_H
#define PMC_LIB_PLAN_PLAN_H

#include "lib/event/event.h"

/* Where one event of a pass is counted on one core type. */
struct pmc_placement {
	bool used; /* false where the core type lacks the event */
	bool fixed;
	bool paired; /* the next counter is taken too, for the merge event */
	unsigned int index; /* of the general or fixed counter */
	uint64_t selector; /* with USR and OS, without EN; a fixed counter has only those two */
	uint64_t offcore; /* the filter, or 0 */
	unsigned int offcore_slot; /* 0 or 1; @selector has its code */
	uint32_t offcore_msr; /* that slot's register */
	uint64_t frontend; /* the filter for MSR 0x3f7, or 0 */
};

/* Every CPU of a core type gets the same placement, so SMT siblings always agree. */
struct pmc_plan_pass {
	size_t count;
	size_t events[PMC_PASS_EVENTS]; /* indexes into the event list, ascending */
	struct pmc_placement on[PMC_MAX_TYPES][PMC_PASS_EVENTS]; /* [core type][as in @events] */
	bool slow_events; /* none adds over about 12 a cycle, as the length of a queue could */
};

struct pmc_plan {
	struct pmc_plan_pass *passes;
	size_t count;
	struct pmc_notes notes; /* like why a counter is left out */
	struct pmc_notes warnings; /* errata that can change these counts; for the record too */
	struct pmc_notes background; /* errata of these events that need no warning, and why not */
	bool smt_leak; /* counts leak between siblings, so only sums per core mean anything */
};

/* All zero, or a NULL pointer, asks for nothing special. */
struct pmc_plan_options {
	unsigned int per_pass; /* the most general counters that a pass may use */
	uint32_t held_general[PMC_MAX_TYPES]; /* counters that firmware or another tool holds */
	uint32_t held_fixed[PMC_MAX_TYPES];
	bool held_are_dead; /* none of those counts, so --force would not help */
	bool idle[PMC_MAX_TYPES]; /* core types with no CPU in the session */
	bool single_pass; /* for "start": -E2BIG if one pass is too few; the caller gives the fix */
	bool instructions_everywhere; /* repeat a listed "instructions" in each pass with room */
	bool stores; /* pmc_plan_cache(): add the store estimates and the LLC split */
	const char *rings; /* pmc_plan_cache(): "u", "k", or NULL for both */
};

/* Plans the fewest passes. -E2BIG if a group fits no pass, -EBUSY if held counters are why. */
int pmc_plan_make(struct pmc_plan *plan, const struct pmc_machine *machine,
		  const struct pmc_event_list *list, const struct pmc_plan_options *options,
		  struct pmc_error *error);

/*
 * Appends the events of the cache report to @list, each once, and plans them, along with any that
 * were there; those that an earlier call appended are replaced. An event can be in several passes,
 * so that an identity is checked within one. Instructions are counted in every pass that has room,
 * and not at all if only they would need a second.
 * -ENOENT if the core has no known load events.
 */
int pmc_plan_cache(struct pmc_plan *plan, const struct pmc_machine *machine,
		   struct pmc_event_list *list, const struct pmc_plan_options *options,
		   struct pmc_error *error);

void pmc_plan_free(struct pmc_plan *plan);

#endif
