// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The options that say what to count, and the steps from them to an open session. */
#include <errno.h>
#include <string.h>

#include "cli/metric_options.h"
#include "cli/session_options.h"
#include "lib/vendor/identify.h"

enum {
	KEY_PROBE = PMC_KEYS_SESSION,
	KEY_NO_PREFETCH,
	KEY_FORCE,
	KEY_ALL_USER,
	KEY_ALL_KERNEL,
	KEY_MAX_REGIONS,
	KEY_MAX_TASKS,
	KEY_MAX_CALLS,
	KEY_HISTOGRAM,
	KEY_TREE,
	KEY_MAX_PATHS,
	KEY_MAX_ROWS,
	KEY_MAX_PARTS,
	KEY_MULTIPLEX,
	KEY_BY,
	KEY_PER_THREAD,
};

const struct pmc_option pmc_counting_options[] = {
	PMC_OPTION_METRICS,
	PMC_OPTION_METRIC,
	PMC_OPTION_TOPDOWN,
	{ "all-user", KEY_ALL_USER, NULL, "count every event in user mode only" },
	{ "all-kernel", KEY_ALL_KERNEL, NULL, "count every event in kernel mode only" },
	{ "probe", KEY_PROBE, "FUNC", "make regions of functions, or as in syscall:read" },
	{ "multiplex", KEY_MULTIPLEX, NULL, "let passes take turns in one run, for estimates" },
	{ "no-prefetch", KEY_NO_PREFETCH, NULL, "turn the hardware prefetchers off" },
	{ "force", KEY_FORCE, NULL, "take over counters that were left enabled" },
	{ "max-regions", KEY_MAX_REGIONS, "N",
	  "make room for N regions (1024; 100 with histograms)" },
	{ "max-tasks", KEY_MAX_TASKS, "N", "make room for N live tasks (8192)" },
	{ "max-calls", KEY_MAX_CALLS, "N", "make room for N open calls of each probe" },
	{ "max-parts", KEY_MAX_PARTS, "N", "make room for N parts on each CPU" },
	{},
};

const struct pmc_option pmc_session_options[] = {
	{ "by", KEY_BY, "KIND", "split by process, thread, comm or cgroup" },
	{ "per-thread", KEY_PER_THREAD, NULL, "the same as --by thread" },
	{ "histogram", KEY_HISTOGRAM, NULL, "keep each region's distribution and percentiles" },
	{ "tree", KEY_TREE, NULL, "keep calling paths and self counts" },
	{ "max-paths", KEY_MAX_PATHS, "N", "make room for N calling paths (1024)" },
	{ "max-rows", KEY_MAX_ROWS, "N", "make room for N single calls on each CPU (32768)" },
	{ .more = pmc_counting_options },
};

static void add_probe(GPtrArray *probes, char *name)
{
	if (!*name || strlen(name) >= PMC_NAME_SIZE)
		pmc_usage_error("--probe needs a name of 1 to %d characters", PMC_NAME_SIZE - 1);
	if (g_ptr_array_find_with_equal_func(probes, name, g_str_equal, NULL))
		return;
	if (probes->len == PMC_MAX_FUNCTIONS)
		pmc_usage_error("a session can have at most %d probes", PMC_MAX_FUNCTIONS);
	g_ptr_array_add(probes, name);
}

static const char *const by_names[] = {
	[PMC_BY_PROCESS] = "process",
	[PMC_BY_THREAD] = "thread",
	[PMC_BY_COMM] = "comm",
	[PMC_BY_CGROUP] = "cgroup",
};

void pmc_set_by(struct pmc_parts_wanted *parts, const char *name)
{
	enum pmc_by by = PMC_BY_PROCESS;

	while (by < G_N_ELEMENTS(by_names) && strcmp(by_names[by], name) != 0)
		by++;
	if (by == G_N_ELEMENTS(by_names))
		pmc_usage_error("--by takes process, thread, comm or cgroup, not '%s'", name);
	if (parts->by && parts->by != by)
		pmc_usage_error("counts can be split in only one way; give --by once");
	parts->by = by;
}

static void set_rings(struct pmc_plan_options *options, const char *rings)
{
	if (options->rings && strcmp(options->rings, rings))
		pmc_usage_error("give only one of --all-user and --all-kernel");
	options->rings = rings;
}

bool pmc_session_option(struct pmc_measurement *m, const char **cpus, int key)
{
	switch (key) {
	case 'e':
		g_ptr_array_add(m->event_texts, optarg);
		break;
	case 'C':
		if (*cpus)
			pmc_usage_error("give -C once, with all the CPUs in its list");
		*cpus = optarg;
		break;
	case KEY_ALL_USER:
		set_rings(&m->plan_options, "u");
		break;
	case KEY_ALL_KERNEL:
		set_rings(&m->plan_options, "k");
		break;
	case KEY_PROBE:
		add_probe(m->probes, optarg);
		break;
	case KEY_BY:
	case KEY_PER_THREAD:
		pmc_set_by(&m->parts, key == KEY_BY ? optarg : "thread");
		break;
	case KEY_MAX_PARTS:
		m->parts.max_parts = pmc_parse_number("--max-parts", optarg, 1, 1 << 20);
		break;
	case KEY_MULTIPLEX:
		m->multiplex = true;
		break;
	case KEY_NO_PREFETCH:
		m->no_prefetch = true;
		break;
	case KEY_FORCE:
		m->force = true;
		break;
	case KEY_MAX_REGIONS:
		m->limits.max_regions = pmc_parse_number("--max-regions", optarg, 1, 1 << 16);
		break;
	case KEY_MAX_TASKS:
		m->limits.max_tasks = pmc_parse_number("--max-tasks", optarg, 1, 1 << 20);
		break;
	case KEY_MAX_CALLS:
		m->limits.max_calls = pmc_parse_number("--max-calls", optarg, 1, 1 << 16);
		break;
	case KEY_HISTOGRAM:
		m->details.flags |= PMC_DETAIL_HISTOGRAM;
		break;
	case KEY_TREE:
		m->details.flags |= PMC_DETAIL_TREE;
		break;
	case KEY_MAX_PATHS:
		m->details.max_paths = pmc_parse_number("--max-paths", optarg, 1, 1 << 16);
		break;
	case KEY_MAX_ROWS:
		m->details.max_rows = pmc_parse_number("--max-rows", optarg, 1, 1 << 24);
		break;
	default:
		return pmc_metric_option(&m->metrics, key);
	}
	return true;
}

static void add_option(GPtrArray *words, const char *option, const char *value)
{
	g_ptr_array_add(words, g_strdup(option));
	if (value)
		g_ptr_array_add(words, g_strdup(value));
}

static void add_limit(GPtrArray *words, const char *option, unsigned int limit)
{
	g_autofree char *text = g_strdup_printf("%u", limit);

	if (limit)
		add_option(words, option, text);
}

/* The "stat" that would count the same. */
static void suggest_stat(const struct pmc_measurement *m, const char *cpus,
			 const struct pmc_output_options *output, struct pmc_error *error)
{
	const char *rings = m->plan_options.rings;
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *line = NULL;

	add_option(words, cpus ? "-C" : "-a", cpus);
	if (rings)
		add_option(words, *rings == 'u' ? "--all-user" : "--all-kernel", NULL);
	if (m->parts.by)
		add_option(words, "--by", by_names[m->parts.by]);
	if (m->no_prefetch)
		add_option(words, "--no-prefetch", NULL);
	if (m->force)
		add_option(words, "--force", NULL);
	if (m->details.flags & PMC_DETAIL_HISTOGRAM)
		add_option(words, "--histogram", NULL);
	if (m->details.flags & PMC_DETAIL_TREE)
		add_option(words, "--tree", NULL);
	if (output->calls)
		add_option(words, "--calls", output->calls);
	if (output->folded)
		add_option(words, "--folded", output->folded);
	add_limit(words, "--max-regions", m->limits.max_regions);
	add_limit(words, "--max-paths", m->details.max_paths);
	add_limit(words, "--max-parts", m->parts.max_parts);
	add_limit(words, "--max-rows", m->details.max_rows);
	pmc_for_each(const char, probe, m->probes)
		add_option(words, "--probe", probe);
	pmc_for_each(const char, text, m->event_texts)
		add_option(words, "-e", text);
	pmc_metric_words(&m->metrics, words);
	g_ptr_array_add(words, NULL);
	line = pmc_shell_line((char *const *)words->pdata);
	pmc_error_fix(error,
		      "%sadd --multiplex, or count them in passes: pmcctl stat --duration 1 %s",
		      m->pmu.enabled && !m->force ?
			      "--force takes over the counters that were left enabled; or " :
			      "",
		      strlen(line) < sizeof(error->fix) - 128 ? line : "-a -e EVENTS");
}

static bool fits_in_passes(const struct pmc_measurement *m, struct pmc_error *error)
{
	struct pmc_plan_options options = m->plan_options;
	struct pmc_plan plan = { 0 };

	options.single_pass = false;
	if (pmc_plan_make(&plan, &m->machine, &m->events, &options, error))
		return false;
	pmc_plan_free(&plan);
	return true;
}

static int refuse_plan(const struct pmc_measurement *m, const char *cpus,
		       const struct pmc_output_options *output, int err, struct pmc_error *error)
{
	if (err == -E2BIG && m->plan_options.single_pass && fits_in_passes(m, error))
		suggest_stat(m, cpus, output, error);
	return pmc_print_error(error,
			       err == -E2BIG || err == -EINVAL ? PMC_EXIT_USAGE : PMC_EXIT_FAILED);
}

int pmc_find_machine(struct pmc_measurement *m, const char *cpus)
{
	struct pmc_error error;

	if (pmc_machine_detect(&m->machine, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	if (cpus && pmc_cpu_list_parse(&m->cpus, cpus, &m->machine.online, &error))
		return pmc_print_error(&error, PMC_EXIT_USAGE);
	if (pmc_machine_check(&m->machine, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	return PMC_EXIT_OK;
}

int pmc_plan_session(struct pmc_measurement *m, const char *cpus,
		     const struct pmc_output_options *output)
{
	struct pmc_error error;
	int status = pmc_find_machine(m, cpus), err;

	if (status)
		return status;
	if (output->calls)
		m->details.flags |= PMC_DETAIL_CALLS;
	if (output->folded)
		m->details.flags |= PMC_DETAIL_TREE;
	err = pmc_measurement_plan(m, &error);
	return err ? refuse_plan(m, cpus, output, err, &error) : PMC_EXIT_OK;
}

int pmc_open_session(struct pmc_measurement *m, const char *cpus,
		     const struct pmc_output_options *output)
{
	struct pmc_error error;
	int err;

	if (pmc_measurement_open(m, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	err = m->pmu.enabled || m->pmu.dead ? pmc_measurement_place(m, &error) : 0;
	if (err) {
		refuse_plan(m, cpus, output, err, &error);
		return PMC_EXIT_FAILED;
	}
	pmc_print_plan_notes(m);
	pmc_measurement_new_record(m);
	pmc_add_wanted_places(m->record, output);
	return PMC_EXIT_OK;
}

void pmc_print_plan_notes(const struct pmc_measurement *m)
{
	for (size_t i = 0; i < m->events.notes.count; i++)
		pmc_note("%s", m->events.notes.lines[i]);
	for (size_t i = 0; i < m->plan.notes.count; i++)
		pmc_note("%s", m->plan.notes.lines[i]);
	/* A report says it in the metric's own row. */
	for (size_t i = 0; (!m->pmu.session.id || m->plan_options.single_pass) &&
			   i < json_array_size(m->formulas);
	     i++) {
		const json_t *row = json_array_get(m->formulas, i);
		const char *core_type = pmc_row_text(row, "core_type");

		if (pmc_row_text(row, "note"))
			pmc_note("%s has no value%s%s: %s", pmc_row_text(row, "name"),
				 core_type ? " on " : "", core_type ?: "",
				 pmc_row_text(row, "note"));
	}
}
