/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Puts the events of one pass on counters, and packs sets of events into passes. */
#ifndef PMC_LIB_PLAN_PLACE_H
#define PMC_LIB_PLAN_PLACE_H

#include "lib/plan/plan.h"

struct pmc_problem {
	const struct pmc_machine *machine;
	const struct pmc_event_list *list;
	struct pmc_plan_options options;
};

/* Adds @event unless it is there. False if there is no room. */
bool pmc_event_set_add(struct pmc_event_set *set, size_t event);
bool pmc_event_set_has(const struct pmc_event_set *set, size_t event);
bool pmc_event_set_merge(struct pmc_event_set *set, const struct pmc_event_set *more);

/* The free counters for an event: bit i for general counter i, bit 32 + i for fixed counter i. */
uint64_t pmc_place_choices(const struct pmc_problem *problem, size_t event, size_t type);
/* Whether any placement exists on every core type; if so it is put in @pass, which may be NULL. */
bool pmc_place(const struct pmc_problem *problem, const struct pmc_event_set *set,
	       struct pmc_plan_pass *pass);

/*
 * Fills the passes of @plan with @sets, each of which must fit a pass beside @common, which is
 * in every pass. Sets may share events. Returns 0 or -ENOMEM.
 */
int pmc_pack(struct pmc_plan *plan, const struct pmc_problem *problem,
	     const struct pmc_event_set *sets, size_t count, const struct pmc_event_set *common);

/* Explains that @events need a held counter, and returns -EBUSY. */
int pmc_plan_refuse_held(const struct pmc_problem *problem, const char *events,
			 struct pmc_error *error);
/* Appends a set for each wish that fits, and each other group or event of the first @events. */
int pmc_plan_sets(const struct pmc_problem *problem, size_t events, struct pmc_event_set *sets,
		  size_t *count, struct pmc_error *error);
/* Adds each erratum that touches the passes of @plan to its warnings, notes or background. */
int pmc_plan_warn_of_errata(struct pmc_plan *plan, const struct pmc_problem *problem);
/* Packs, then adds notes and warnings. Leaves @plan empty on failure. */
int pmc_plan_complete(struct pmc_plan *plan, const struct pmc_problem *problem,
		      const struct pmc_event_set *sets, size_t count,
		      const struct pmc_event_set *common, struct pmc_error *error);

#endif
