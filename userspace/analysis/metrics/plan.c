// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The events that metrics need, and which of them had best share a pass. */
#include <errno.h>
#include <string.h>

#include "analysis/metrics/request.h"
#include "lib/intel/model.h"
#include "lib/plan/place.h"

struct planner {
	const struct pmc_machine *machine;
	const struct pmc_plan_options *options;
	struct pmc_event_list *events;
	GPtrArray *candidates; /* of pmc_event: what formulas name, counted or not */
	size_t n_types; /* in use */
};

static void free_candidate(void *event)
{
	g_free(((struct pmc_event *)event)->text);
	g_free(event);
}

/* "NAME" or "cpu/NAME/" for one core type of a hybrid. */
static char *confine(const char *text, const char *core_type)
{
	if (g_str_has_prefix(text, "cpu/"))
		return g_strdup_printf("cpu_%s%s", core_type, text + strlen("cpu"));
	return strpbrk(text, "/:") ? g_strdup(text) : g_strdup_printf("cpu_%s/%s/", core_type, text);
}

static const char *choose(struct planner *planner, const struct pmc_event *event, size_t type)
{
	struct pmc_event *copy;

	for (size_t i = 0; i < planner->events->count; i++)
		if (pmc_same_event(&planner->events->events[i], event, type))
			return planner->events->events[i].text;
	pmc_for_each(const struct pmc_event, candidate, planner->candidates)
		if (pmc_same_event(candidate, event, type))
			return candidate->text;
	copy = g_new(struct pmc_event, 1);
	*copy = *event;
	copy->text = g_strdup(event->text);
	g_ptr_array_add(planner->candidates, copy);
	return copy->text;
}

static int find(const struct pmc_binding *binding, const char *text, bool own, const char **event,
		struct pmc_error *error)
{
	struct planner *planner = binding->context;
	size_t type = binding->type - planner->machine->types;
	g_autofree char *typed =
		own && binding->core_type ? confine(text, binding->core_type) : g_strdup(text);
	struct pmc_event_list list = { .takes_software = true, .for_metrics = true };
	int err = pmc_events_parse(&list, planner->machine, typed, error);

	/* The kernel does not say on which core type its own events were. */
	if (!err && list.count + list.n_software > 1)
		err = pmc_fail(error, -EINVAL, "'%s' is more than one event", text);
	else if (!err && !list.count && (list.timed || planner->n_types == 1))
		*event = g_intern_string(text);
	else if (!err && list.count && list.events->on[type].present)
		*event = choose(planner, list.events, type);
	pmc_events_free(&list);
	return err;
}

/* The index of the event, or the count of events for one that needs no counter. */
static size_t index_of(const struct pmc_event_list *list, const char *text)
{
	size_t i = 0;

	while (i < list->count && strcmp(list->events[i].text, text) != 0)
		i++;
	return i;
}

static int add_event(struct planner *planner, const char *text, struct pmc_error *error)
{
	if (index_of(planner->events, text) < planner->events->count)
		return 0;
	return pmc_events_parse(planner->events, planner->machine, text, error);
}

static void wish(struct pmc_event_list *list, const struct pmc_recipe *recipe, unsigned int step)
{
	g_autofree bool *needed = g_new0(bool, step + 1);
	struct pmc_event_set set = { 0 };

	pmc_recipe_reach(recipe, step, needed);
	for (unsigned int i = 0; i <= step; i++) {
		const struct pmc_step *one = pmc_step_at(recipe, i);
		size_t event;

		if (!needed[i] || one->op != PMC_OP_NAME)
			continue;
		event = index_of(list, pmc_input_at(recipe, one->input)->event);
		if (event < list->count && !pmc_event_set_add(&set, event))
			return;
	}
	if (set.count > 1 && pmc_events_wish(list, &set))
		pmc_need(NULL);
}

static bool fits_one_pass(const struct planner *planner)
{
	struct pmc_problem problem = { planner->machine, planner->events, *planner->options };
	struct pmc_event_set all = { 0 };

	for (size_t i = 0; i < planner->events->count; i++)
		if (!pmc_event_set_add(&all, i))
			return false;
	return pmc_place(&problem, &all, NULL);
}

/* Where a whole formula fits no pass, each of its quotients may. */
static int adopt(const struct pmc_binding *binding, const struct pmc_recipe *recipe,
		 bool optional, struct pmc_error *error)
{
	struct planner *planner = binding->context;
	size_t before = planner->events->count, software = planner->events->n_software;
	bool timed = planner->events->timed;

	for (guint i = 0; i < recipe->inputs->len; i++) {
		int err = add_event(planner, pmc_input_at(recipe, i)->event, error);

		if (err)
			return err;
	}
	if (optional && planner->options->single_pass && !fits_one_pass(planner)) {
		pmc_events_truncate(planner->events, before);
		planner->events->n_software = software;
		planner->events->timed = timed;
		return -E2BIG;
	}
	for (guint i = 0; i < recipe->steps->len; i++)
		if (i + 1 == recipe->steps->len || pmc_step_divides(pmc_step_at(recipe, i)))
			wish(planner->events, recipe, i);
	return 0;
}

/* They show whether passes did the same work, and whether a region is mere overhead. */
static int add_instructions(struct planner *planner, struct pmc_error *error)
{
	const struct pmc_event_list *list = planner->events;

	for (size_t i = 0; i < list->count; i++)
		if (list->events[i].on[0].role == PMC_ROLE_INSTRUCTIONS)
			return 0;
	for (size_t i = 0; i < planner->machine->type_count; i++)
		if (!(planner->machine->types[i].fixed & 1))
			return 0;
	return add_event(planner, pmc_role_id(PMC_ROLE_INSTRUCTIONS), error);
}

int pmc_request_plan(const struct pmc_metric_request *request, const struct pmc_machine *machine,
		     const struct pmc_plan_options *options, struct pmc_event_list *events,
		     json_t **formulas, struct pmc_error *error)
{
	g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(free_candidate);
	struct planner planner = { machine, options, events, candidates };
	struct pmc_binding bindings[PMC_MAX_TYPES];
	int err;

	json_decref(*formulas);
	*formulas = NULL;
	if (pmc_request_is_empty(request))
		return 0;
	for (size_t i = 0; i < machine->type_count; i++) {
		const struct pmc_core_type *type = &machine->types[i];
		bool smt = machine->smt && !(pmc_core_bit(type) & E_CORES);

		if (!options->idle[i])
			bindings[planner.n_types++] = (struct pmc_binding){
				type->name, type, smt ? PMC_YES : PMC_NO, machine,
				"pmcctl cannot count on this core", find, adopt, &planner
			};
	}
	*formulas = json_array();
	events->for_metrics = true;
	err = add_instructions(&planner, error) ?:
		      pmc_request_bind(request, bindings, planner.n_types, *formulas, error);
	events->for_metrics = false;
	return err == -ENODATA ? -EINVAL : err;
}
