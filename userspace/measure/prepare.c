// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From what is wanted to a plan. Whatever can be refused is, before the machine is touched. */
#include <errno.h>

#include "lib/core/model.h"
#include "lib/vendor/identify.h"
#include "measure/measurement.h"
#include "measure/probes.h"

/* What each -d adds in perf stat. */
static const char *const detailed_events[] = {
	"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
	"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
	"L1-dcache-prefetches,L1-dcache-prefetch-misses",
};

static int add_default_events(struct pmc_measurement *m, struct pmc_error *error)
{
	static const enum pmc_role of_vendor[2][6] = {
		{ PMC_ROLE_INSTRUCTIONS, PMC_ROLE_CYCLES, PMC_ROLE_L1_HIT, PMC_ROLE_L1_MISS,
		  PMC_ROLE_L3_HIT, PMC_ROLE_L3_MISS },
		{ PMC_ROLE_INSTRUCTIONS, PMC_ROLE_CYCLES, PMC_ROLE_L1_ACCESSES,
		  PMC_ROLE_DEMAND_FILLS, PMC_ROLE_FROM_L2, PMC_ROLE_FROM_L3 },
	};
	const enum pmc_role *roles = of_vendor[pmc_is_zen(m->machine.types)];

	for (size_t i = 0; i < G_N_ELEMENTS(*of_vendor) - (m->with_last_level ? 0 : 2); i++) {
		int err = pmc_events_add_role(&m->events, &m->machine, roles[i],
					      m->plan_options.rings ?: "", error);

		if (err < 0 && err != -ENOENT)
			return err;
		if (err < 0 &&
		    pmc_notes_add(&m->events.warnings,
				  "%s is not measured: this CPU's event for it is not known",
				  pmc_role_id(roles[i])))
			pmc_need(NULL);
	}
	return 0;
}

static int narrow(const char *text, bool *user, bool *kernel, char ring, struct pmc_error *error)
{
	*user = *user && ring == 'u';
	*kernel = *kernel && ring == 'k';
	if (*user || *kernel)
		return 0;
	return pmc_fail(error, -EINVAL, "'%s' would count nothing with %s", text,
			ring == 'u' ? "--all-user" : "--all-kernel");
}

static int narrow_rings(struct pmc_event_list *list, const char *rings, struct pmc_error *error)
{
	int err = 0;

	for (size_t i = 0; !err && rings && i < list->count; i++) {
		struct pmc_event *event = &list->events[i];

		err = narrow(event->text, &event->user, &event->kernel, *rings, error);
	}
	for (size_t i = 0; !err && rings && i < list->n_software; i++) {
		struct pmc_software_event *event = &list->software[i];

		if (event->kind->has_rings)
			err = narrow(event->text, &event->user, &event->kernel, *rings, error);
	}
	return err;
}

static bool wants_software_alone(const struct pmc_measurement *m)
{
	return m->events.n_software > m->events.timed && !m->probes->len && !m->parts.by &&
	       !m->plan_options.single_pass && !m->multiplex;
}

/* The one that a plan repeats in each pass, or the length of the list. */
static size_t find_instructions(const struct pmc_event_list *list)
{
	size_t event = 0;

	while (event < list->count && list->events[event].on[0].role != PMC_ROLE_INSTRUCTIONS)
		event++;
	return event;
}

/* In the modes that the other events count, so that no other work weighs on their estimates. */
static int add_instructions(struct pmc_measurement *m, struct pmc_error *error)
{
	struct pmc_event_list *list = &m->events;
	bool user = false, kernel = false;
	const char *text;

	if (!list->count || find_instructions(list) < list->count)
		return 0;
	for (size_t i = 0; i < list->count; i++) {
		user |= list->events[i].user;
		kernel |= list->events[i].kernel;
	}
	text = user ? "instructions:u" : "instructions:k";
	return pmc_events_parse(list, &m->machine, user && kernel ? "instructions" : text, error);
}

static int read_events(struct pmc_measurement *m, struct pmc_error *error)
{
	struct pmc_event_list *events = &m->events;
	int err = 0;

	events->takes_software = true;
	for (size_t i = 0; !err && i < m->event_texts->len; i++)
		err = pmc_events_parse(events, &m->machine, m->event_texts->pdata[i], error);
	if (!err)
		err = pmc_request_plan(&m->metrics, &m->machine, &m->plan_options, events,
				       &m->formulas, error);
	/* Regions are recorded only where some counter runs. */
	if (!err && !events->count && !m->cache && !wants_software_alone(m))
		err = add_default_events(m, error);
	for (size_t i = 0; !err && i < MIN(m->detailed, G_N_ELEMENTS(detailed_events)); i++)
		err = pmc_events_parse(events, &m->machine, detailed_events[i], error);
	if (!err && m->multiplex && !m->cache)
		err = add_instructions(m, error);
	return err ?: narrow_rings(events, m->plan_options.rings, error);
}

static bool is_in_pass(const struct pmc_plan_pass *pass, size_t event)
{
	for (size_t i = 0; i < pass->count; i++)
		if (pass->events[i] == event)
			return true;
	return false;
}

static int check_turns(const struct pmc_measurement *m, struct pmc_error *error)
{
	const struct pmc_event_list *list = &m->events;
	size_t measure = find_instructions(list), most = PMC_MAX_PROGRAMS / m->machine.type_count;

	if (m->details.flags)
		return pmc_fail(
			error, -EINVAL,
			"--multiplex cuts calls into turns, so it cannot go with --histogram, --tree, --folded or --calls");
	if (m->plan.count > most)
		return pmc_fail(error, -EINVAL,
				"these events need %zu passes, and %zu can take turns",
				m->plan.count, most);
	for (size_t i = 0; i < m->plan.count; i++)
		if (!is_in_pass(&m->plan.passes[i], measure))
			return pmc_fail(
				error, -EINVAL,
				"--multiplex scales by instructions, and pass %zu has no counter left for them",
				i + 1);
	for (const struct pmc_event *event = list->events; event < list->events + list->count;
	     event++) {
		if (event->user <= list->events[measure].user &&
		    event->kernel <= list->events[measure].kernel)
			continue;
		pmc_error_set(
			error,
			"--multiplex scales by '%s', which leaves out a mode that '%s' counts",
			list->events[measure].text, event->text);
		pmc_error_fix(error, "list 'instructions' before it");
		return -EINVAL;
	}
	return 0;
}

int pmc_measurement_place(struct pmc_measurement *m, struct pmc_error *error)
{
	int err;

	pmc_plan_free(&m->plan);
	if (m->cache)
		err = pmc_plan_cache(&m->plan, &m->machine, &m->events, &m->plan_options, error);
	else
		err = pmc_plan_make(&m->plan, &m->machine, &m->events, &m->plan_options, error);
	return err || !m->multiplex || m->plan.count == 1 ? err : check_turns(m, error);
}

int pmc_measurement_plan(struct pmc_measurement *m, struct pmc_error *error)
{
	bool in_use[PMC_MAX_TYPES];
	int err;

	if (m->multiplex) {
		m->plan_options.single_pass = false;
		m->plan_options.instructions_everywhere = true;
	}
	pmc_types_in_use(&m->machine, &m->cpus, in_use);
	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		m->plan_options.idle[type] = !in_use[type];
	err = read_events(m, error) ?: pmc_measurement_place(m, error);
	if (!m->with_last_level || (err != -E2BIG && !m->events.warnings.count))
		return err;
	m->with_last_level = false;
	pmc_events_free(&m->events);
	return read_events(m, error) ?: pmc_measurement_place(m, error);
}

static int check_prefetchers(const struct pmc_machine *machine, const struct pmc_cpu_list *cpus,
			     struct pmc_error *error)
{
	bool in_use[PMC_MAX_TYPES];

	pmc_types_in_use(machine, cpus, in_use);
	for (size_t type = 0; type < machine->type_count; type++) {
		if (!in_use[type] || machine->types[type].prefetch_mask)
			continue;
		pmc_error_set(
			error,
			pmc_is_zen(&machine->types[type]) ?
				"this CPU (family %u, model %#x) has no register that stops its prefetchers, as its CPUID shows" :
				"the prefetcher bits of this CPU (family %u, model %#x) are not known",
			machine->family, machine->model);
		pmc_error_fix(error,
			      "leave out --no-prefetch; the firmware's set-up may have a switch");
		return -EOPNOTSUPP;
	}
	return 0;
}

int pmc_measurement_check(struct pmc_measurement *m, struct pmc_error *error)
{
	int err = pmc_machine_check(&m->machine, error);

	if (!err && m->no_prefetch)
		err = check_prefetchers(&m->machine, &m->cpus, error);
	if (!err && m->parts.by == PMC_BY_CGROUP) {
		g_autofree char *root = pmc_cgroup_root(error);

		err = root ? 0 : -ENOENT;
	}
	return err ?: pmc_probes_find(m->found_probes, m->probes, m->warnings, error);
}
