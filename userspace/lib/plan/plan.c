// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Plans a list of events, and explains a list that does not fit. */
#include "lib/plan/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/intel/constraint.h"
#include "lib/intel/model.h"
#include "lib/plan/place.h"
#include "lib/common/text.h"

static void describe_counters(char *text, size_t size, uint32_t counters)
{
	*text = '\0';
	for (unsigned int i = 0; i < 32; i++)
		if (counters & 1U << i)
			pmc_text_append(text, size, "%s%u", *text ? "," : "", i);
}

/* The events from @first up to @end, as they could be typed again. */
static void describe_events(char *text, size_t size, const struct pmc_event_list *list,
			    size_t first, size_t end)
{
	*text = '\0';
	for (size_t i = first; i < end; i++) {
		unsigned int group = list->events[i].group;
		bool opens = group && (i == first || list->events[i - 1].group != group);
		bool closes = group && (i + 1 == end || list->events[i + 1].group != group);

		pmc_text_append(text, size, "%s%s%s%s", i > first ? "," : "", opens ? "{" : "",
				list->events[i].text, closes ? "}" : "");
	}
}

/* Adds to the cause which counters there are to share. */
static void explain_counters(const struct pmc_problem *problem, struct pmc_error *error)
{
	if (!error)
		return;
	for (size_t i = 0; i < problem->machine->type_count; i++) {
		const struct pmc_core_type *type = &problem->machine->types[i];
		char counters[96];

		describe_counters(counters, sizeof(counters),
				  type->general & ~problem->options.held_general[i]);
		pmc_text_append(error->cause, sizeof(error->cause), "; free on %s: %s%s",
				pmc_core_label(type), *counters ? "general counters " : "none",
				counters);
		if (type->avoided)
			pmc_text_append(error->cause, sizeof(error->cause), " (%s)",
					type->avoided_why);
	}
}

int pmc_plan_refuse_held(const struct pmc_problem *problem, const char *events,
			 struct pmc_error *error)
{
	bool dead = problem->options.held_are_dead;

	pmc_error_set(error, "%s needs a counter that %s", events,
		      dead ? "does not count here" : "firmware or another tool holds");
	explain_counters(problem, error);
	pmc_error_fix(error, "%s",
		      dead ? "split its group, or leave it out; 'pmcctl check' tries each counter" :
			     "stop that tool, or take its counters over with --force");
	return -EBUSY;
}

static bool has_two_frontends(const struct pmc_problem *problem, const struct pmc_event_set *set)
{
	for (size_t type = 0; type < problem->machine->type_count; type++) {
		uint64_t seen = 0;

		for (size_t i = 0; i < set->count; i++) {
			uint64_t filter = problem->list->events[set->events[i]].on[type].frontend;

			if (seen && filter && filter != seen)
				return true;
			seen |= filter;
		}
	}
	return false;
}

static int refuse_set(const struct pmc_problem *problem, const struct pmc_event_set *set,
		      size_t end, struct pmc_error *error)
{
	struct pmc_problem unheld = { problem->machine, problem->list };
	struct pmc_problem unlimited = *problem;
	bool whole = set->events[set->count - 1] + 1 == end;
	char events[240];

	unheld.options.per_pass = problem->options.per_pass;
	unlimited.options.per_pass = 0;
	describe_events(events, sizeof(events), problem->list, set->events[0], end);
	if (whole && pmc_place(&unheld, set, NULL))
		return pmc_plan_refuse_held(problem, events, error);
	if (whole && pmc_place(&unlimited, set, NULL)) {
		pmc_error_set(error, "the group %s needs more general counters than --per-pass %u",
			      events, problem->options.per_pass);
		pmc_error_fix(error, "split the group, or raise --per-pass");
		return -E2BIG;
	}
	pmc_error_set(error, "the group %s does not fit one pass%s", events,
		      has_two_frontends(problem, set) ? ", which has one front-end filter" : "");
	explain_counters(problem, error);
	pmc_error_fix(error, "split the group; 'pmcctl list EVENT' shows the counters it can use");
	return -E2BIG;
}

static bool is_covered(const struct pmc_event_set *set, const struct pmc_event_set *sets,
		       size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct pmc_event_set both = sets[i];

		if (pmc_event_set_merge(&both, set) && both.count == sets[i].count)
			return true;
	}
	return false;
}

int pmc_plan_sets(const struct pmc_problem *problem, size_t events, struct pmc_event_set *sets,
		  size_t *count, struct pmc_error *error)
{
	const struct pmc_event_set *wishes = problem->list->wishes;
	size_t first = *count, granted;

	for (size_t i = 0; i < problem->list->wish_count; i++)
		if (!is_covered(&wishes[i], sets + first, *count - first) &&
		    pmc_place(problem, &wishes[i], NULL))
			sets[(*count)++] = wishes[i];
	granted = *count - first;
	for (size_t i = 0; i < events;) {
		unsigned int group = problem->list->events[i].group;
		struct pmc_event_set *set = &sets[(*count)++];
		bool room;

		set->count = 0;
		do {
			room = pmc_event_set_add(set, i++);
		} while (group && i < events && problem->list->events[i].group == group);
		if (!room || !pmc_place(problem, set, NULL))
			return refuse_set(problem, set, i, error);
		*count -= is_covered(set, sets + first, granted);
	}
	return 0;
}

/* The fix is the caller's to give, who knows the CPUs and the options that were asked for. */
static int refuse_passes(const struct pmc_problem *problem, size_t passes, struct pmc_error *error)
{
	pmc_error_set(error,
		      "these %zu events do not fit the counters at once, but need %zu passes",
		      problem->list->count, passes);
	explain_counters(problem, error);
	return -E2BIG;
}

static int note_counters(struct pmc_plan *plan, const struct pmc_problem *problem)
{
	int err = 0;

	for (size_t i = 0; !err && i < problem->machine->type_count; i++) {
		const struct pmc_core_type *type = &problem->machine->types[i];
		const char *rings = pmc_constraint_rings_why(type);
		bool user_only = false;

		for (size_t j = 0; j < problem->list->count; j++)
			user_only |= !problem->list->events[j].kernel;
		if (type->avoided)
			err = pmc_notes_add(&plan->notes, "%s", type->avoided_why);
		if (!err && user_only && rings)
			err = pmc_notes_add(&plan->notes, "%s", rings);
	}
	return err;
}

int pmc_plan_complete(struct pmc_plan *plan, const struct pmc_problem *problem,
		      const struct pmc_event_set *sets, size_t count,
		      const struct pmc_event_set *common, struct pmc_error *error)
{
	int err = pmc_pack(plan, problem, sets, count, common);

	if (!err)
		err = note_counters(plan, problem);
	if (!err)
		err = pmc_plan_warn_of_errata(plan, problem);
	if (err)
		pmc_error_set(error, "out of memory");
	else if (problem->options.single_pass && plan->count > 1)
		err = refuse_passes(problem, plan->count, error);
	if (err)
		pmc_plan_free(plan);
	return err;
}

static void repeat_instructions(struct pmc_plan *plan, const struct pmc_problem *problem)
{
	const struct pmc_event_list *list = problem->list;
	size_t event = 0;

	while (event < list->count && list->events[event].on[0].role != PMC_ROLE_INSTRUCTIONS)
		event++;
	for (size_t i = 0; event < list->count && i < plan->count; i++) {
		struct pmc_event_set set = { plan->passes[i].count };

		memcpy(set.events, plan->passes[i].events, sizeof(set.events));
		if (pmc_event_set_add(&set, event) && pmc_place(problem, &set, NULL))
			pmc_place(problem, &set, &plan->passes[i]);
	}
}

int pmc_plan_make(struct pmc_plan *plan, const struct pmc_machine *machine,
		  const struct pmc_event_list *list, const struct pmc_plan_options *options,
		  struct pmc_error *error)
{
	struct pmc_problem problem = { machine, list };
	struct pmc_event_set *sets, none = {};
	size_t count = 0;
	int err;

	*plan = (struct pmc_plan){};
	if (options)
		problem.options = *options;
	if (!list->count && list->n_software) {
		plan->passes = calloc(1, sizeof(*plan->passes));
		plan->count = plan->passes != NULL;
		return plan->count ? 0 : pmc_fail(error, -ENOMEM, "out of memory");
	}
	if (!list->count)
		return pmc_fail(error, -EINVAL, "there are no events to count");
	sets = calloc(list->count + list->wish_count, sizeof(*sets));
	if (!sets)
		return pmc_fail(error, -ENOMEM, "out of memory");
	err = pmc_plan_sets(&problem, list->count, sets, &count, error);
	if (!err)
		err = pmc_plan_complete(plan, &problem, sets, count, &none, error);
	if (!err && problem.options.instructions_everywhere)
		repeat_instructions(plan, &problem);
	free(sets);
	return err;
}

void pmc_plan_free(struct pmc_plan *plan)
{
	free(plan->passes);
	pmc_notes_free(&plan->notes);
	pmc_notes_free(&plan->warnings);
	pmc_notes_free(&plan->background);
	*plan = (struct pmc_plan){};
}
