// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From options to a meter. Whatever can be refused is refused before the machine is touched. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/intel/identify.h"
#include "measure/prepare.h"
#include "lib/device/device.h"
#include "lib/device/pmu.h"
#include "lib/common/text.h"

enum {
	KEY_PROBE = PMC_KEY_SESSION,
	KEY_NO_PREFETCH,
	KEY_FORCE,
	KEY_ALL_USER,
	KEY_ALL_KERNEL,
	KEY_MAX_REGIONS,
	KEY_MAX_TASKS,
	KEY_MAX_CALLS,
};

const struct pmc_option pmc_setup_options[] = {
	{ "all-user", KEY_ALL_USER, NULL, "count every event in user mode only" },
	{ "all-kernel", KEY_ALL_KERNEL, NULL, "count every event in kernel mode only" },
	{ "probe", KEY_PROBE, "FUNC", "make a region of a kernel function" },
	{ "no-prefetch", KEY_NO_PREFETCH, NULL, "turn the hardware prefetchers off" },
	{ "force", KEY_FORCE, NULL, "take over counters that were left enabled" },
	{ "max-regions", KEY_MAX_REGIONS, "N", "make room for N regions (1024)" },
	{ "max-tasks", KEY_MAX_TASKS, "N", "make room for N live tasks (8192)" },
	{ "max-calls", KEY_MAX_CALLS, "N", "make room for N open calls of each probe" },
	{},
};

static void append(const char ***list, size_t *count, const char *text)
{
	*list = (const char **)pmc_need(reallocarray((void *)*list, *count + 1, sizeof(**list)));
	(*list)[(*count)++] = text;
}

void pmc_setup_add_events(struct pmc_setup *setup, const char *text)
{
	append(&setup->event_texts, &setup->n_event_texts, text);
}

static void add_probe(struct pmc_meter_options *options, const char *name)
{
	if (!*name || strlen(name) >= PMC_NAME_SIZE)
		pmc_usage_error("--probe needs a name of 1 to %d characters", PMC_NAME_SIZE - 1);
	for (size_t i = 0; i < options->n_probes; i++) {
		if (!strcmp(options->probes[i], name))
			return;
	}
	if (options->n_probes == PMC_MAX_PROBES)
		pmc_usage_error("a session can have at most %d probes", PMC_MAX_PROBES);
	append(&options->probes, &options->n_probes, name);
}

static void set_rings(struct pmc_plan_options *options, const char *rings)
{
	if (options->rings && strcmp(options->rings, rings))
		pmc_usage_error("give only one of --all-user and --all-kernel");
	options->rings = rings;
}

bool pmc_setup_option(struct pmc_setup *setup, int key)
{
	struct pmc_meter_options *options = &setup->meter_options;

	switch (key) {
	case 'e':
		pmc_setup_add_events(setup, optarg);
		break;
	case 'C':
		if (setup->cpu_text)
			pmc_usage_error("give -C once, with all the CPUs in its list");
		setup->cpu_text = optarg;
		break;
	case KEY_ALL_USER:
		set_rings(&setup->plan_options, "u");
		break;
	case KEY_ALL_KERNEL:
		set_rings(&setup->plan_options, "k");
		break;
	case KEY_PROBE:
		add_probe(options, optarg);
		break;
	case KEY_NO_PREFETCH:
		options->no_prefetch = true;
		break;
	case KEY_FORCE:
		options->force = true;
		break;
	case KEY_MAX_REGIONS:
		options->max_regions = pmc_parse_number("--max-regions", optarg, 1, 1 << 16);
		break;
	case KEY_MAX_TASKS:
		options->max_tasks = pmc_parse_number("--max-tasks", optarg, 1, 1 << 20);
		break;
	case KEY_MAX_CALLS:
		options->max_calls = pmc_parse_number("--max-calls", optarg, 1, 1 << 16);
		break;
	default:
		return false;
	}
	return true;
}

static int add_default_events(struct pmc_setup *setup, struct pmc_error *error)
{
	static const enum pmc_role roles[] = { PMC_ROLE_INSTRUCTIONS, PMC_ROLE_CYCLES,
					       PMC_ROLE_L1_HIT, PMC_ROLE_L1_MISS };

	for (size_t i = 0; i < PMC_COUNT_OF(roles); i++) {
		int err = pmc_events_add_role(&setup->events, &setup->machine, roles[i],
					      setup->plan_options.rings ?: "", error);

		if (err == -ENOENT)
			err = pmc_notes_add(
				&setup->events.warnings,
				"%s is not measured: this CPU's event for it is not known",
				pmc_role_id(roles[i]));
		if (err < 0)
			return err;
	}
	return 0;
}

static int narrow_rings(struct pmc_event_list *list, const char *rings, struct pmc_error *error)
{
	for (size_t i = 0; rings && i < list->count; i++) {
		struct pmc_event *event = &list->events[i];

		event->user = event->user && *rings == 'u';
		event->kernel = event->kernel && *rings == 'k';
		if (!event->user && !event->kernel)
			return pmc_fail(error, -EINVAL, "'%s' would count nothing with %s",
					event->text, *rings == 'u' ? "--all-user" : "--all-kernel");
	}
	return 0;
}

static int read_events(struct pmc_setup *setup, struct pmc_error *error)
{
	struct pmc_event_list *events = &setup->events;
	int err = 0;

	if (!setup->n_event_texts && !setup->cache)
		err = add_default_events(setup, error);
	for (size_t i = 0; !err && i < setup->n_event_texts; i++)
		err = pmc_events_parse(events, &setup->machine, setup->event_texts[i], error);
	return err ?: narrow_rings(events, setup->plan_options.rings, error);
}

static int place_events(struct pmc_setup *setup, struct pmc_error *error)
{
	struct pmc_event_list *events = &setup->events;

	pmc_plan_free(&setup->plan);
	if (setup->cache)
		return pmc_plan_cache(&setup->plan, &setup->machine, events, &setup->plan_options,
				      error);
	return pmc_plan_make(&setup->plan, &setup->machine, events, &setup->plan_options, error);
}

/* The "stat" that would count the same. */
static void suggest_stat(const struct pmc_setup *setup, struct pmc_error *error)
{
	const struct pmc_meter_options *options = &setup->meter_options;
	bool could_force = setup->meter && pmc_meter_enabled(setup->meter) && !options->force;
	const char *rings = setup->plan_options.rings;
	const char **words = NULL;
	size_t count = 0;
	char *line;

	append(&words, &count, setup->cpu_text ? "-C" : "-a");
	if (setup->cpu_text)
		append(&words, &count, setup->cpu_text);
	if (rings)
		append(&words, &count, *rings == 'u' ? "--all-user" : "--all-kernel");
	if (options->no_prefetch)
		append(&words, &count, "--no-prefetch");
	if (options->force)
		append(&words, &count, "--force");
	for (size_t i = 0; i < options->n_probes; i++) {
		append(&words, &count, "--probe");
		append(&words, &count, options->probes[i]);
	}
	for (size_t i = 0; i < setup->n_event_texts; i++) {
		append(&words, &count, "-e");
		append(&words, &count, setup->event_texts[i]);
	}
	append(&words, &count, NULL);
	line = pmc_shell_line((char *const *)words);
	pmc_error_fix(error, "%scount them in passes: pmcctl stat --duration 1 %s",
		      could_force ? "--force takes over the counters that were left enabled; or " :
				    "",
		      strlen(line) < sizeof(error->fix) - 128 ? line : "-a -e EVENTS");
	free(line);
	free((void *)words);
}

static bool fits_in_passes(const struct pmc_setup *setup, struct pmc_error *error)
{
	struct pmc_plan_options options = setup->plan_options;
	struct pmc_plan plan = { 0 };

	options.single_pass = false;
	if (pmc_plan_make(&plan, &setup->machine, &setup->events, &options, error))
		return false;
	pmc_plan_free(&plan);
	return true;
}

static int refuse_plan(const struct pmc_setup *setup, int err, struct pmc_error *error)
{
	if (err == -E2BIG && setup->plan_options.single_pass && fits_in_passes(setup, error))
		suggest_stat(setup, error);
	return pmc_print_error(error,
			       err == -E2BIG || err == -EINVAL ? PMC_EXIT_USAGE : PMC_EXIT_FAILED);
}

static void mark_idle_types(struct pmc_setup *setup)
{
	bool in_use[PMC_MAX_TYPES];

	pmc_types_in_use(&setup->machine, &setup->meter_options.cpus, in_use);
	for (size_t type = 0; type < PMC_MAX_TYPES; type++)
		setup->plan_options.idle[type] = !in_use[type];
}

int pmc_setup_plan(struct pmc_setup *setup)
{
	struct pmc_error error = { "out of memory" };
	int err;

	if (pmc_machine_detect(&setup->machine, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	if (setup->cpu_text && pmc_cpu_list_parse(&setup->meter_options.cpus, setup->cpu_text,
						  &setup->machine.online, &error))
		return pmc_print_error(&error, PMC_EXIT_USAGE);
	if (pmc_machine_check(&setup->machine, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	mark_idle_types(setup);
	err = read_events(setup, &error) ?: place_events(setup, &error);
	return err ? refuse_plan(setup, err, &error) : PMC_EXIT_OK;
}

static int plan_again(struct pmc_setup *setup)
{
	struct pmc_error error;
	int err;

	pmc_meter_hold(setup->meter, &setup->plan_options);
	err = place_events(setup, &error);
	return err ? refuse_plan(setup, err, &error) : PMC_EXIT_OK;
}

int pmc_setup_open(struct pmc_setup *setup)
{
	struct pmc_error error;

	if (pmc_meter_open(&setup->meter, &setup->machine, &setup->meter_options, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	if ((pmc_meter_enabled(setup->meter) || pmc_meter_dead(setup->meter)) && plan_again(setup))
		return PMC_EXIT_FAILED;
	pmc_setup_print_notes(setup);
	if (pmc_meter_prepare(setup->meter, &setup->events, &setup->plan, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	return PMC_EXIT_OK;
}

void pmc_setup_print_notes(const struct pmc_setup *setup)
{
	for (size_t i = 0; i < setup->events.notes.count; i++)
		pmc_note("%s", setup->events.notes.lines[i]);
	for (size_t i = 0; i < setup->plan.notes.count; i++)
		pmc_note("%s", setup->plan.notes.lines[i]);
}

const char *pmc_setup_cpu_text(const struct pmc_setup *setup)
{
	const struct pmc_cpu_list *cpus = &setup->meter_options.cpus;
	const char *text;
	char *list;

	if (!cpus->count)
		return "all CPUs";
	list = pmc_need(pmc_cpu_list_format(cpus));
	text = pmc_record_textf(pmc_meter_record(setup->meter), "CPU%s %s",
				cpus->count > 1 ? "s" : "", list);
	free(list);
	return text;
}

void pmc_setup_free(struct pmc_setup *setup)
{
	pmc_meter_close(setup->meter);
	pmc_plan_free(&setup->plan);
	pmc_events_free(&setup->events);
	pmc_cpu_list_free(&setup->meter_options.cpus);
	pmc_machine_free(&setup->machine);
	free((void *)setup->meter_options.probes);
	free((void *)setup->event_texts);
}
