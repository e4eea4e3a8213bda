// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Puts the events of one pass on counters: a bipartite matching for each core type. */
#include "lib/plan/place.h"

#include <string.h>

#include "lib/intel/constraint.h"
#include "lib/intel/offcore.h"
#include "lib/core/model.h"

#define FIRST_FIXED 32

struct matching {
	uint64_t choices[PMC_PASS_EVENTS];
	unsigned int counter_of[PMC_PASS_EVENTS];
	unsigned char event_on[64];
	uint64_t taken;
};

/* What the filter registers hold so far; 0 is free. */
struct filters {
	uint64_t offcore[2], frontend;
};

bool pmc_event_set_has(const struct pmc_event_set *set, size_t event)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->events[i] == event)
			return true;
	return false;
}

bool pmc_event_set_add(struct pmc_event_set *set, size_t event)
{
	size_t i = set->count;

	if (pmc_event_set_has(set, event))
		return true;
	if (i == PMC_PASS_EVENTS)
		return false;
	for (; i && set->events[i - 1] > event; i--)
		set->events[i] = set->events[i - 1];
	set->events[i] = event;
	set->count++;
	return true;
}

bool pmc_event_set_merge(struct pmc_event_set *set, const struct pmc_event_set *more)
{
	for (size_t i = 0; i < more->count; i++)
		if (!pmc_event_set_add(set, more->events[i]))
			return false;
	return true;
}

uint64_t pmc_place_choices(const struct pmc_problem *problem, size_t event, size_t type)
{
	const struct pmc_encoding *encoding = &problem->list->events[event].on[type];
	uint32_t general = encoding->counters & ~problem->options.held_general[type];
	uint32_t fixed = encoding->fixed < 0 ? 0 : 1U << encoding->fixed;

	if (!encoding->present)
		return 0;
	if (encoding->paired)
		general &= ~problem->options.held_general[type] >> 1;
	/* --all-user takes kernel mode from an event after it was encoded. */
	general &= pmc_constraint_rings(&problem->machine->types[type],
					problem->list->events[event].kernel);
	return (uint64_t)(fixed & ~problem->options.held_fixed[type]) << FIRST_FIXED | general;
}

static void assign(struct matching *matching, size_t event, unsigned int counter)
{
	matching->counter_of[event] = counter;
	matching->event_on[counter] = (unsigned char)event;
	matching->taken |= 1ULL << counter;
}

/* Finds @event a counter, moving others along if need be. A taken counter stays taken. */
static bool augment(struct matching *matching, size_t event, uint64_t *tried)
{
	uint64_t open = matching->choices[event] & ~matching->taken;

	if (open) {
		assign(matching, event, (unsigned int)__builtin_ctzll(open));
		return true;
	}
	while ((open = matching->choices[event] & ~*tried)) {
		unsigned int counter = (unsigned int)__builtin_ctzll(open);

		*tried |= 1ULL << counter;
		if (augment(matching, matching->event_on[counter], tried)) {
			assign(matching, event, counter);
			return true;
		}
	}
	return false;
}

/* Any pair is as good as the next, since the other events of such a core can use any counter. */
static bool take_pair(struct matching *matching, size_t event)
{
	uint64_t open = matching->choices[event];
	uint64_t pair = 3 * (open & -open);

	if (!open)
		return false;
	assign(matching, event, (unsigned int)__builtin_ctzll(open));
	matching->taken |= pair;
	for (size_t i = 0; i < PMC_PASS_EVENTS; i++)
		matching->choices[i] &= ~pair;
	return true;
}

/* Fixed counters are handed out first, so no placement uses fewer general ones. */
static bool match(struct matching *matching, size_t count, uint32_t waiting)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t fixed = (matching->choices[i] & ~matching->taken) >> FIRST_FIXED;

		if (fixed) {
			assign(matching, i, FIRST_FIXED + (unsigned int)__builtin_ctzll(fixed));
			waiting &= ~(1U << i);
		}
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t tried = 0;

		if (waiting & 1U << i && !augment(matching, i, &tried))
			return false;
	}
	return true;
}

static bool claim(uint64_t *filter, uint64_t value)
{
	if (*filter && *filter != value)
		return false;
	*filter = value;
	return true;
}

/* The slot that holds the filter of @encoding, by preference the one its code asks for; or -1. */
static int claim_filter(uint64_t filters[2], const struct pmc_core_type *type,
			const struct pmc_encoding *encoding)
{
	int slot = pmc_offcore_slot_of(type, encoding->config);

	if (encoding->first_slot)
		return claim(&filters[0], encoding->offcore) ? 0 : -1;
	if (filters[!slot] == encoding->offcore)
		return !slot;
	if (filters[slot] && filters[slot] != encoding->offcore)
		slot = !slot;
	if ((unsigned int)slot >= pmc_offcore_slots(type) ||
	    !claim(&filters[slot], encoding->offcore))
		return -1;
	return slot;
}

static bool fill(struct pmc_placement *placement, const struct pmc_event *event,
		 const struct pmc_encoding *encoding, const struct pmc_core_type *type,
		 struct filters *filters)
{
	uint64_t config = encoding->config;

	placement->frontend = encoding->frontend;
	if (encoding->frontend && !claim(&filters->frontend, encoding->frontend))
		return false;
	if (placement->fixed) {
		config = 0;
	} else if (encoding->offcore) {
		int slot = claim_filter(filters->offcore, type, encoding);

		if (slot < 0)
			return false;
		placement->offcore = encoding->offcore;
		placement->offcore_slot = (unsigned int)slot;
		placement->offcore_msr = pmc_offcore_msr(type) + placement->offcore_slot;
		if (!encoding->first_slot)
			config = (config & ~PMC_SEL_CODE) |
				 pmc_offcore_code(type, placement->offcore_slot);
	} else if (pmc_is_fixed_code(type, config)) {
		config = pmc_constraint_general_code(type, (int)(config >> 8) - 1);
	}
	placement->selector =
		config | (event->user ? PMC_SEL_USER : 0) | (event->kernel ? PMC_SEL_KERNEL : 0);
	return true;
}

static bool place_on_type(const struct pmc_problem *problem, const struct pmc_event_set *set,
			  size_t type, struct pmc_placement *placements)
{
	const struct pmc_event *events = problem->list->events;
	unsigned int limit = problem->options.per_pass;
	struct matching matching = {};
	struct filters filters = {};
	uint32_t present = 0, paired = 0;

	for (size_t i = 0; i < set->count; i++) {
		const struct pmc_encoding *encoding = &events[set->events[i]].on[type];

		matching.choices[i] = pmc_place_choices(problem, set->events[i], type);
		present |= (uint32_t)encoding->present << i;
		paired |= (uint32_t)encoding->paired << i;
		/* Before the filters that could do with either register. */
		if (encoding->first_slot)
			filters.offcore[0] = encoding->offcore;
	}
	for (size_t i = 0; i < set->count; i++)
		if (paired & 1U << i && !take_pair(&matching, i))
			return false;
	if (!match(&matching, set->count, present & ~paired))
		return false;
	if (limit && (unsigned int)__builtin_popcount((uint32_t)matching.taken) > limit)
		return false;
	/* KVM gives the merge event a counter, and its host then pairs the even one again. */
	if (paired && problem->machine->hypervisor &&
	    __builtin_popcountll(matching.taken) + __builtin_popcount(paired) >
		    __builtin_popcount(problem->machine->types[type].general &
				       ~problem->options.held_general[type]))
		return false;

	for (size_t i = 0; i < set->count; i++) {
		const struct pmc_event *event = &events[set->events[i]];

		placements[i] = (struct pmc_placement){
			.used = present & 1U << i,
			.paired = paired & 1U << i,
			.fixed = matching.counter_of[i] >= FIRST_FIXED,
			.index = matching.counter_of[i] % FIRST_FIXED,
		};
		if (placements[i].used && !fill(&placements[i], event, &event->on[type],
						&problem->machine->types[type], &filters))
			return false;
	}
	return true;
}

static bool is_slow(const struct pmc_problem *problem, const struct pmc_plan_pass *pass)
{
	for (size_t type = 0; type < problem->machine->type_count; type++) {
		for (size_t i = 0; i < pass->count; i++) {
			const struct pmc_placement *at = &pass->on[type][i];

			if (at->used && !at->fixed && !(at->selector & PMC_SEL_CMASK) &&
			    !problem->list->events[pass->events[i]].on[type].role)
				return false;
		}
	}
	return true;
}

bool pmc_place(const struct pmc_problem *problem, const struct pmc_event_set *set,
	       struct pmc_plan_pass *pass)
{
	struct pmc_placement scratch[PMC_PASS_EVENTS];

	for (size_t type = 0; type < problem->machine->type_count; type++) {
		struct pmc_placement *placements = pass ? pass->on[type] : scratch;

		if (place_on_type(problem, set, type, placements))
			continue;
		/* A core type with no CPU in the session must not limit the others. */
		if (!problem->options.idle[type])
			return false;
		memset(placements, 0, sizeof(scratch));
	}
	if (pass) {
		pass->count = set->count;
		memcpy(pass->events, set->events, sizeof(pass->events));
		pass->slow_events = is_slow(problem, pass);
	}
	return true;
}
