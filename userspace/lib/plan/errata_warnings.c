// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Says which errata touch the events of a plan, on the counters that they were given. */
#include <stdio.h>

#include "lib/common/text.h"
#include "lib/intel/errata.h"
#include "lib/intel/model.h"
#include "lib/plan/place.h"

#define MOST_NAMES 3

/* An event has the errata of the counter that it was given, which may not be its first choice. */
static bool touches_event(const struct pmc_erratum *erratum, const struct pmc_plan *plan,
			  const struct pmc_machine *machine, size_t event, size_t type)
{
	for (const struct pmc_plan_pass *pass = plan->passes; pass < plan->passes + plan->count;
	     pass++) {
		for (size_t i = 0; i < pass->count; i++) {
			const struct pmc_placement *at = &pass->on[type][i];

			if (pass->events[i] == event && at->used &&
			    pmc_erratum_touches(erratum, &machine->types[type], at->selector,
						at->fixed ? (int)at->index : -1))
				return true;
		}
	}
	return false;
}

static bool is_counted_beside(const struct pmc_event_list *list, const struct pmc_event *event,
			      size_t type, enum pmc_role role)
{
	for (const struct pmc_event *other = list->events; other < list->events + list->count;
	     other++)
		if (other->on[type].role == role && other->user == event->user &&
		    other->kernel == event->kernel)
			return true;
	return false;
}

/* Why @erratum needs no warning for an event that it touches, or NULL. */
static const char *excuse(const struct pmc_erratum *erratum, const struct pmc_problem *problem,
			  const struct pmc_event *event, size_t type)
{
	if (problem->options.idle[type])
		return "only on a type of core that is not counted";
	if (erratum->kind == ERRATUM_SAMPLING)
		return "only when sampled, which pmcctl does not do";
	if (erratum->kind == ERRATUM_COVERED)
		return "as another warning says";
	if (erratum->kind == ERRATUM_L2_IDENTITY && event->on[type].role == PMC_ROLE_L2_HIT &&
	    is_counted_beside(problem->list, event, type, PMC_ROLE_L1_MISS) &&
	    is_counted_beside(problem->list, event, type, PMC_ROLE_L2_MISS))
		return "which the identity 'L1 miss = L2 hit + L2 miss' would show";
	return NULL;
}

struct finding {
	size_t count;
	char events[256]; /* the first few */
	const char *excuse; /* NULL unless every event has one */
};

static struct finding find(const struct pmc_erratum *erratum, const struct pmc_plan *plan,
			   const struct pmc_problem *problem)
{
	struct finding found = {};
	bool excused = true;

	for (size_t i = 0; i < problem->list->count; i++) {
		const struct pmc_event *event = &problem->list->events[i];
		bool touched = false;

		for (size_t type = 0; type < problem->machine->type_count; type++) {
			if (!(erratum->cores & pmc_core_bit(&problem->machine->types[type])) ||
			    !touches_event(erratum, plan, problem->machine, i, type))
				continue;
			touched = true;
			found.excuse = excused ? excuse(erratum, problem, event, type) : NULL;
			excused = found.excuse;
		}
		if (touched && ++found.count <= MOST_NAMES)
			pmc_text_append(found.events, sizeof(found.events), "%s%s",
					*found.events ? ", " : "", event->text);
	}
	if (found.count > MOST_NAMES)
		pmc_text_append(found.events, sizeof(found.events), " and %zu more",
				found.count - MOST_NAMES);
	return found;
}

static int warn(struct pmc_plan *plan, const struct pmc_erratum *erratum,
		const struct finding *found)
{
	const char *events = found->events, *effect = erratum->effect ?: "may be miscounted";
	char ids[32];

	if (erratum->kind == ERRATUM_CAVEAT)
		return pmc_notes_add(&plan->notes, "on this core %s %s", events, effect);
	snprintf(ids, sizeof(ids), "%s%s%s", erratum->ids[0], erratum->ids[1] ? "/" : "",
		 erratum->ids[1] ?: "");
	if (found->excuse)
		return pmc_notes_add(&plan->background, "erratum %s: %s %s, %s", ids, events,
				     effect, found->excuse);
	if (erratum->kind != ERRATUM_SMT_LEAK)
		return pmc_notes_add(&plan->warnings, "erratum %s: %s %s", ids, events, effect);
	plan->smt_leak = true;
	return pmc_notes_add(
		&plan->warnings,
		"erratum %s: with SMT on, %s leak counts to the sibling thread, so counts per task, region or CPU can be too low or too high; turn SMT off (echo off > /sys/devices/system/cpu/smt/control), or add up both siblings (-a --per-core)",
		ids, events);
}

int pmc_plan_warn_of_errata(struct pmc_plan *plan, const struct pmc_problem *problem)
{
	int err = 0;

	for (const struct pmc_erratum *row = pmc_errata;
	     !err && row < pmc_errata + pmc_errata_count; row++) {
		struct finding found;

		if (row->kind == ERRATUM_LISTED ||
		    (row->kind == ERRATUM_SMT_LEAK && !problem->machine->smt))
			continue;
		found = find(row, plan, problem);
		if (found.count)
			err = warn(plan, row, &found);
	}
	return err;
}
