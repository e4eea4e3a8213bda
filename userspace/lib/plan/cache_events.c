// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Chooses the events of the cache report, and which of them share a pass. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/intel/model.h"
#include "lib/plan/place.h"
#include "lib/common/text.h"

enum need {
	ALWAYS,
	BEYOND_PAIRS,
	FOR_STORES,
	FOR_OFFCORE
};

/*
 * Each row would best be counted in one pass. Where that cannot be, roles leave it from the end,
 * so a level's hits and misses stay together longest. The first three rows are the identities.
 */
static const struct wish {
	enum need need;
	enum pmc_role roles[4];
} wishes[] = {
	{ ALWAYS, { PMC_ROLE_L1_HIT, PMC_ROLE_L1_MISS, PMC_ROLE_FB_HIT, PMC_ROLE_ALL_LOADS } },
	{ ALWAYS, { PMC_ROLE_L2_HIT, PMC_ROLE_L2_MISS, PMC_ROLE_L1_MISS } },
	{ ALWAYS, { PMC_ROLE_L3_HIT, PMC_ROLE_L3_MISS, PMC_ROLE_L2_MISS } },
	{ BEYOND_PAIRS, { PMC_ROLE_L1_FILLS } },
	{ BEYOND_PAIRS, { PMC_ROLE_ALL_STORES } },
	{ FOR_STORES, { PMC_ROLE_L2_ALL_RFO, PMC_ROLE_L2_TRANS_RFO } },
	{ FOR_STORES, { PMC_ROLE_LLC_REFERENCES, PMC_ROLE_LLC_MISSES } },
	{ FOR_OFFCORE, { PMC_ROLE_READ_L3_HIT, PMC_ROLE_READ_L3_MISS } },
	{ FOR_OFFCORE, { PMC_ROLE_RFO_L3_HIT, PMC_ROLE_RFO_L3_MISS } },
	/* AMD's, which together fill its six counters. The last two rows matter only with fewer. */
	{ ALWAYS,
	  { PMC_ROLE_L1_ACCESSES, PMC_ROLE_DEMAND_FILLS, PMC_ROLE_FROM_L2, PMC_ROLE_FROM_L3 } },
	{ ALWAYS, { PMC_ROLE_FROM_NEAR_MEMORY, PMC_ROLE_FROM_FAR_MEMORY, PMC_ROLE_DEMAND_FILLS } },
	{ ALWAYS, { PMC_ROLE_FROM_L2, PMC_ROLE_DEMAND_FILLS, PMC_ROLE_FROM_L3 } },
	{ ALWAYS, { PMC_ROLE_FROM_L3, PMC_ROLE_DEMAND_FILLS } },
};

#define AMD_EVENTS 6

struct chooser {
	struct pmc_problem problem;
	struct pmc_event_list *list;
	struct pmc_event_set common, *sets;
	size_t count;
	bool pairs; /* the manual method: only one level's hits and misses at a time */
	bool offcore;
	bool asked[PMC_ROLE_COUNT];
	int event_of[PMC_ROLE_COUNT]; /* negative for a role that is not counted */
};

static bool is_wanted(const struct chooser *chooser, enum need need)
{
	bool stores = chooser->problem.options.stores;

	if (need == BEYOND_PAIRS)
		return stores || !chooser->pairs;
	return need == ALWAYS || (stores && (need == FOR_STORES || chooser->offcore));
}

static bool fits(const struct chooser *chooser, const struct pmc_event_set *set)
{
	struct pmc_event_set pass = chooser->common;

	return pmc_event_set_merge(&pass, set) && pmc_place(&chooser->problem, &pass, NULL);
}

/*
 * The index of the role's event, if a metric has asked for it already; or -1. On AMD, which has no
 * counter to spare for a second copy, the user's own will do too.
 */
static int shared_event(const struct chooser *chooser, enum pmc_role role)
{
	const char *rings = chooser->problem.options.rings ?: "";

	for (size_t i = 0; i < chooser->list->count; i++) {
		const struct pmc_event *event = &chooser->list->events[i];

		if ((event->for_metric || pmc_is_zen(chooser->problem.machine->types)) &&
		    !strcmp(event->text, pmc_role_id(role)) && event->user == (*rings != 'k') &&
		    event->kernel == (*rings != 'u'))
			return (int)i;
	}
	return -1;
}

/* Returns the index of the role's event, which is added on first use, or a negative errno. */
static int event_for(struct chooser *chooser, enum pmc_role role)
{
	int event;

	if (chooser->asked[role])
		return chooser->event_of[role];
	event = shared_event(chooser, role);
	if (event < 0) {
		event = pmc_events_add_role(chooser->list, chooser->problem.machine, role,
					    chooser->problem.options.rings, NULL);
		if (event >= 0)
			chooser->list->events[event].for_cache = true;
	}
	chooser->asked[role] = true;
	chooser->event_of[role] = event;
	return event;
}

static int grant(struct chooser *chooser, const struct wish *wish)
{
	size_t length = chooser->pairs ? 2 : PMC_COUNT_OF(wish->roles);
	struct pmc_event_set set = {};

	for (size_t i = 0; i < length && wish->roles[i]; i++) {
		int event = event_for(chooser, wish->roles[i]);
		struct pmc_event_set larger = set;

		if (event < 0 && event != -ENOENT)
			return event;
		if (event >= 0 && pmc_event_set_add(&larger, (size_t)event) &&
		    fits(chooser, &larger))
			set = larger;
	}
	if (set.count)
		chooser->sets[chooser->count++] = set;
	return 0;
}

/* Gives each event that has no place yet a set of its own. */
static int add_leftovers(struct chooser *chooser, size_t first, struct pmc_error *error)
{
	for (size_t event = first; event < chooser->list->count; event++) {
		struct pmc_event_set alone = { 1, { event } };
		bool placed = pmc_event_set_has(&chooser->common, event);

		for (size_t i = 0; i < chooser->count; i++)
			placed |= pmc_event_set_has(&chooser->sets[i], event);
		if (placed)
			continue;
		if (!pmc_place(&chooser->problem, &alone, NULL))
			return pmc_plan_refuse_held(&chooser->problem,
						    chooser->list->events[event].text, error);
		chooser->sets[chooser->count++] = alone;
	}
	return 0;
}

static bool all_fit(const struct chooser *chooser)
{
	for (size_t i = 0; i < chooser->count; i++)
		if (!fits(chooser, &chooser->sets[i]))
			return false;
	return true;
}

/* Without their fixed counter, instructions could push a level's misses away from its hits. */
static bool leaves_a_pair(const struct chooser *chooser, size_t instructions)
{
	const struct pmc_problem *problem = &chooser->problem;

	for (size_t type = 0; type < problem->machine->type_count; type++) {
		uint32_t general = problem->machine->types[type].general &
				   ~problem->options.held_general[type];

		if (!(pmc_place_choices(problem, instructions, type) >> 32) &&
		    (chooser->pairs || __builtin_popcount(general) <= 2))
			return false;
	}
	return true;
}

/* Instructions show whether passes did the same work, so they are not worth a second pass. */
static bool fills_one_pass(const struct chooser *chooser)
{
	const struct pmc_problem *problem = &chooser->problem;
	const struct pmc_core_type *type = problem->machine->types;

	return pmc_is_zen(type) && !chooser->list->count &&
	       __builtin_popcount(type->general & ~problem->options.held_general[0]) ==
		       AMD_EVENTS &&
	       (problem->options.per_pass ?: AMD_EVENTS) >= AMD_EVENTS;
}

static int choose(struct chooser *chooser, struct pmc_error *error)
{
	const struct pmc_problem *problem = &chooser->problem;
	size_t first = chooser->list->count;
	int instructions =
		fills_one_pass(chooser) ? -ENOENT : event_for(chooser, PMC_ROLE_INSTRUCTIONS);
	int err = instructions < 0 && instructions != -ENOENT ? instructions : 0;

	if (instructions >= 0 && leaves_a_pair(chooser, (size_t)instructions))
		pmc_event_set_add(&chooser->common, (size_t)instructions);

	for (size_t i = 0; !err && i < PMC_COUNT_OF(wishes); i++)
		if (is_wanted(chooser, wishes[i].need))
			err = grant(chooser, &wishes[i]);
	if (err)
		return pmc_fail(error, err, "cannot add the events of the cache report");
	err = pmc_plan_sets(problem, first, chooser->sets, &chooser->count, error);
	if (!err)
		err = add_leftovers(chooser, first, error);
	if (err || all_fit(chooser))
		return err;
	chooser->common.count = 0;
	return add_leftovers(chooser, first, error);
}

static int check_core(const struct pmc_machine *machine, struct pmc_error *error)
{
	struct pmc_encoding encoding;

	for (size_t i = 0; i < machine->type_count; i++)
		if (pmc_role_encode(&machine->types[i], PMC_ROLE_L2_HIT, &encoding) ||
		    pmc_role_encode(&machine->types[i], PMC_ROLE_FROM_L2, &encoding))
			return 0;
	pmc_error_set(error,
		      "pmcctl does not know the load events of this CPU (family %u, model %#x)",
		      machine->family, machine->model);
	pmc_error_fix(
		error,
		"take their codes from %s's tables, and count them with 'pmcctl stat -e EVENT:UMASK,...'",
		pmc_core_vendor(machine->types));
	return -ENOENT;
}

static const char *what_stores_lack(const struct chooser *chooser)
{
	if (!chooser->problem.options.stores)
		return NULL;
	if (pmc_is_zen(chooser->problem.machine->types))
		return "--stores adds nothing on AMD, whose fills are those of loads and stores alike";
	if (!chooser->offcore)
		return "the split of L3 traffic into loads and stores is left out: virtual machines lack offcore-response filters";
	return NULL;
}

int pmc_plan_cache(struct pmc_plan *plan, const struct pmc_machine *machine,
		   struct pmc_event_list *list, const struct pmc_plan_options *options,
		   struct pmc_error *error)
{
	struct chooser chooser = { .problem = { machine, list }, .list = list };
	int err = check_core(machine, error);
	const char *lack;

	*plan = (struct pmc_plan){};
	if (err)
		return err;
	while (list->count && list->events[list->count - 1].for_cache)
		pmc_events_truncate(list, list->count - 1);
	if (options)
		chooser.problem.options = *options;
	chooser.pairs = chooser.problem.options.per_pass && chooser.problem.options.per_pass <= 2;
	/* KVM does not give its guests the filter registers. */
	chooser.offcore = !machine->hypervisor || machine->emulated;
	chooser.sets =
		calloc(list->count + list->wish_count + PMC_COUNT_OF(wishes) + PMC_ROLE_COUNT,
		       sizeof(*chooser.sets));
	lack = what_stores_lack(&chooser);
	if (!chooser.sets || (lack && pmc_notes_add(&list->notes, "%s", lack)))
		err = pmc_fail(error, -ENOMEM, "out of memory");
	if (!err)
		err = choose(&chooser, error);
	if (!err)
		err = pmc_plan_complete(plan, &chooser.problem, chooser.sets, chooser.count,
					&chooser.common, error);
	free(chooser.sets);
	return err;
}
