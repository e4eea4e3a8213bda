// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Packs sets of events into the fewest passes. Filling passes in order usually meets a lower
 * bound; where it does not, a backtracking search looks for one pass fewer, and again.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/intel/offcore.h"
#include "lib/plan/place.h"

/* With groups this is bin packing, so the search must end somewhere: after well under a second. */
#define SEARCH_STEPS 500000

struct item {
	const struct pmc_event_set *set;
	bool twin; /* it could change places with the item before it */
	size_t pass;
};

struct packer {
	const struct pmc_problem *problem;
	const struct pmc_event_set *common;
	struct item *items;
	size_t count;
	struct pmc_event_set *passes;
	long steps;
};

static bool try_add(struct packer *packer, size_t pass, const struct pmc_event_set *set)
{
	struct pmc_event_set merged = packer->passes[pass];

	if (!pmc_event_set_merge(&merged, set) || !pmc_place(packer->problem, &merged, NULL))
		return false;
	packer->passes[pass] = merged;
	return true;
}

static size_t first_fit(struct packer *packer)
{
	size_t used = 0;

	for (size_t i = 0; i < packer->count; i++) {
		size_t pass = 0;

		packer->passes[used] = *packer->common;
		while (!try_add(packer, pass, packer->items[i].set) && pass < used)
			pass++;
		used += pass == used;
	}
	return used;
}

static size_t at_least(size_t bound, size_t events, size_t room)
{
	size_t passes = room ? (events + room - 1) / room : 0;

	return passes > bound ? passes : bound;
}

/* Events that are confined to some set of counters need that many turns on it. */
static size_t bound_for_counters(const struct pmc_problem *problem, size_t type, uint64_t counters)
{
	size_t room = (size_t)__builtin_popcount((uint32_t)counters), events = 0;

	if (problem->options.per_pass && problem->options.per_pass < room)
		room = problem->options.per_pass;
	for (size_t i = 0; i < problem->list->count; i++) {
		uint64_t choices = pmc_place_choices(problem, i, type);

		events += choices && !(choices & ~counters);
	}
	return at_least(0, events, room + (size_t)__builtin_popcountll(counters >> 32));
}

static size_t bound_for_type(const struct pmc_problem *problem, size_t type)
{
	const struct pmc_event *events = problem->list->events;
	size_t bound = 0, filters = 0, frontends = 0;
	uint64_t all = 0;

	for (size_t i = 0; i < problem->list->count; i++) {
		uint64_t choices = pmc_place_choices(problem, i, type);
		bool new_choices = true, new_filter = events[i].on[type].offcore;
		bool new_frontend = events[i].on[type].frontend;

		for (size_t j = 0; j < i && (new_choices || new_filter || new_frontend); j++) {
			new_choices &= pmc_place_choices(problem, j, type) != choices;
			new_filter &= events[j].on[type].offcore != events[i].on[type].offcore;
			new_frontend &= events[j].on[type].frontend != events[i].on[type].frontend;
		}
		if (new_choices)
			bound = at_least(bound, bound_for_counters(problem, type, choices), 1);
		filters += new_filter;
		frontends += new_frontend;
		all |= choices;
	}
	bound = at_least(bound, bound_for_counters(problem, type, all), 1);
	bound = at_least(bound, bound_for_counters(problem, type, (uint32_t)all), 1);
	bound = at_least(bound, frontends, 1);
	return at_least(bound, filters, pmc_offcore_slots(&problem->machine->types[type]) ?: 1);
}

static size_t lower_bound(const struct pmc_problem *problem)
{
	size_t bound = at_least(1, problem->list->count, PMC_PASS_EVENTS);

	for (size_t type = 0; type < problem->machine->type_count; type++)
		if (!problem->options.idle[type])
			bound = at_least(bound, bound_for_type(problem, type), 1);
	return bound;
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_filters(const struct pmc_encoding *a, const struct pmc_encoding *b)
{
	int order = compare(a->offcore, b->offcore) ?: compare(a->frontend, b->frontend);

	return order ?: compare(a->first_slot, b->first_slot);
}

/* Larger sets first, then events with fewer choices. 0 means that they need the same. */
static int compare_needs(const struct pmc_problem *problem, const struct pmc_event_set *a,
			 const struct pmc_event_set *b)
{
	const struct pmc_event *events = problem->list->events;
	int order = compare(b->count, a->count);

	for (size_t i = 0; !order && i < a->count; i++) {
		for (size_t type = 0; !order && type < problem->machine->type_count; type++) {
			uint64_t x = pmc_place_choices(problem, a->events[i], type);
			uint64_t y = pmc_place_choices(problem, b->events[i], type);

			order = compare_filters(&events[b->events[i]].on[type],
						&events[a->events[i]].on[type]);
			if (!order)
				order = __builtin_popcountll(x) - __builtin_popcountll(y);
			if (!order)
				order = compare(x, y);
		}
	}
	return order;
}

static int compare_items(const void *left, const void *right, void *data)
{
	const struct item *a = left, *b = right;
	const struct packer *packer = data;

	return compare_needs(packer->problem, a->set, b->set) ?:
		       compare((uintptr_t)a->set, (uintptr_t)b->set);
}

static void sort_items(struct packer *packer)
{
	struct item *items = packer->items;
	size_t events = 0;

	qsort_r(items, packer->count, sizeof(*items), compare_items, packer);
	for (size_t i = 0; i < packer->count; i++)
		events += items[i].set->count;
	/* Sets that share events with others are not interchangeable, whatever they need. */
	if (events + packer->common->count > packer->problem->list->count)
		return;
	for (size_t i = 1; i < packer->count; i++)
		items[i].twin = !compare_needs(packer->problem, items[i - 1].set, items[i].set);
}

/* The number of passes, at most @limit, that hold the items from @next on as well; or 0. */
static size_t search(struct packer *packer, size_t next, size_t used, size_t limit)
{
	struct item *item = &packer->items[next];

	if (next == packer->count)
		return used;
	if (used < limit)
		packer->passes[used] = *packer->common;
	for (item->pass = item->twin ? item[-1].pass : 0;
	     item->pass <= used && item->pass < limit && packer->steps-- > 0; item->pass++) {
		struct pmc_event_set before = packer->passes[item->pass];
		size_t found;

		if (!try_add(packer, item->pass, item->set))
			continue;
		found = search(packer, next + 1, used + (item->pass == used), limit);
		if (found)
			return found;
		packer->passes[item->pass] = before;
	}
	return 0;
}

static int compare_passes(const void *left, const void *right)
{
	const struct pmc_event_set *a = left, *b = right;
	int order = 0;

	for (size_t i = 0; !order && i < a->count && i < b->count; i++)
		order = compare(a->events[i], b->events[i]);
	return order ?: compare(a->count, b->count);
}

static void keep(struct pmc_plan *plan, struct packer *packer, size_t count)
{
	qsort(packer->passes, count, sizeof(*packer->passes), compare_passes);
	memset(plan->passes, 0, count * sizeof(*plan->passes));
	for (size_t i = 0; i < count; i++)
		pmc_place(packer->problem, &packer->passes[i], &plan->passes[i]);
	plan->count = count;
}

static int pack(struct pmc_plan *plan, struct packer *packer)
{
	size_t count = first_fit(packer), bound;

	plan->passes = calloc(count, sizeof(*plan->passes));
	if (!plan->passes)
		return -ENOMEM;
	keep(plan, packer, count);
	if (count == 1)
		return 0;

	bound = lower_bound(packer->problem);
	sort_items(packer);
	while (plan->count > bound && (count = search(packer, 0, 0, plan->count - 1)))
		keep(plan, packer, count);
	if (packer->steps >= 0)
		return 0;
	return pmc_notes_add(&plan->notes, "the search for fewer than %zu passes was cut short",
			     plan->count);
}

int pmc_pack(struct pmc_plan *plan, const struct pmc_problem *problem,
	     const struct pmc_event_set *sets, size_t count, const struct pmc_event_set *common)
{
	struct packer packer = {
		.problem = problem,
		.common = common,
		.items = calloc(count, sizeof(*packer.items)),
		.count = count,
		.passes = calloc(count, sizeof(*packer.passes)),
		.steps = SEARCH_STEPS,
	};
	int err = -ENOMEM;

	if (packer.items && packer.passes) {
		for (size_t i = 0; i < count; i++)
			packer.items[i].set = &sets[i];
		err = pack(plan, &packer);
	}
	free(packer.items);
	free(packer.passes);
	return err;
}
