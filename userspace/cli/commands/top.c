// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl top: who, or which region, misses the most just now. Each interval is a record of its own. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "analysis/ranking.h"
#include "cli/session_options.h"
#include "cli/workload_options.h"
#include "output/escape.h"
#include "output/screen.h"

#define DEFAULT_INTERVAL 1000000000
#define DEFAULT_ROWS 20
/* Two of heading, the titles, and the row that sums the rest. */
#define OTHER_LINES 4
#define OF_FILLS "AMD's rates are of lines filled for loads and stores, not of retired loads.\n"

struct top {
	struct pmc_measurement measurement;
	struct pmc_workload workload;
	struct pmc_output_options options;
	const char *cpus;
	enum pmc_ranking what;
	char *sort; /* that was chosen by key */
	struct pmc_watch watch;
	bool on_screen, has_counts;
};

enum {
	KEY_BY = PMC_KEYS_OWN
};

static void parse(struct top *top, int argc, char **argv)
{
	struct pmc_measurement *m = &top->measurement;
	int key;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (key == KEY_BY && !strcmp(optarg, "region"))
			top->what = PMC_RANK_REGIONS;
		else if (key == KEY_BY)
			pmc_set_by(&m->parts, optarg);
		else if (!pmc_workload_option(&top->workload, &m->targets, key) &&
			 !pmc_session_option(m, &top->cpus, key))
			pmc_output_option(&top->options, key);
	}
	pmc_no_operands(argc, argv);
	if (m->probes->len && !m->parts.by)
		top->what = PMC_RANK_REGIONS;
	if (m->parts.by && (m->probes->len || top->what == PMC_RANK_REGIONS))
		pmc_usage_error("top shows regions or their callers; 'pmcctl stat' shows both");
	if (top->what == PMC_RANK_OWNERS && !m->parts.by)
		m->parts.by = PMC_BY_PROCESS;
	top->workload.all_cpus = top->cpus || !m->targets.kind;
	top->workload.interval = top->workload.interval ?: DEFAULT_INTERVAL;
	pmc_workload_settle(&top->workload, &m->targets, false);
	m->invites_all = top->what == PMC_RANK_REGIONS && !m->targets.kind;
	m->plan_options.single_pass = true;
	m->with_last_level = true;
}

/* The index of the one in use among @keys. */
static guint sort_column(const struct top *top, GPtrArray *keys)
{
	struct pmc_sort_key key;
	guint column = 0;

	pmc_sort_key_find(top->measurement.record, top->options.render.sort, &key);
	g_ptr_array_find_with_equal_func(keys, key.name, g_str_equal, &column);
	return column;
}

static void write_block(FILE *out, const struct top *top, unsigned int rows)
{
	const struct pmc_record *record = top->measurement.record;
	struct pmc_render_options render = top->options.render;
	g_autofree char *target = pmc_terminal_text(record->target);
	g_autofree char *order = NULL;
	struct pmc_sort_key key;

	pmc_sort_key_find(record, render.sort, &key);
	order = pmc_terminal_text(key.name);
	fprintf(out, "Counts for %s in %.1f s, by %s%s\n", target, record->elapsed, order,
		record->machine.emulated == PMC_YES ? " (" PMC_EMULATED_LABEL ")" : "");
	if (top->on_screen)
		fputs("Keys: < and > sort, q quits\n", out);
	if (pmc_record_counts_fills(record))
		fputs(OF_FILLS, out);
	pmc_for_each(const char, warning, record->warnings->lines) {
		g_autofree char *text = pmc_terminal_text(warning);

		fprintf(out, "warning: %s\n", text);
	}
	render.top = render.top ?: rows;
	pmc_render_ranking(out, record, top->what, &render);
	if (top->what == PMC_RANK_REGIONS && !record->regions->len)
		fputs("No region was called.\n", out);
}

/* False if it could not be written. */
static bool show(const struct top *top)
{
	const struct pmc_record *record = top->measurement.record;
	int taken =
		OTHER_LINES + pmc_record_counts_fills(record) + (int)record->warnings->lines->len;
	char *text;
	size_t size;
	FILE *out;

	if (!top->on_screen) {
		write_block(stdout, top, DEFAULT_ROWS);
		return putchar('\n') != EOF && !fflush(stdout);
	}
	out = pmc_need(open_memstream(&text, &size));
	write_block(out, top, MAX(1, pmc_screen_lines() - taken));
	fclose(out);
	pmc_screen_show(text);
	free(text);
	return true;
}

/* Returns whether to go on. */
static bool take_keys(struct top *top)
{
	g_autoptr(GPtrArray) keys = pmc_sort_keys(top->measurement.record, top->what);
	int key;

	while ((key = pmc_screen_key())) {
		guint step = key == '<' ? keys->len - 1 : 1;
		char *next;

		if (key == 'q')
			return false;
		if ((key != '<' && key != '>') || !top->has_counts || !keys->len)
			continue;
		next = g_strdup(keys->pdata[(sort_column(top, keys) + step) % keys->len]);
		g_free(top->sort);
		top->options.render.sort = top->sort = next;
	}
	return true;
}

static int watch_and_show(struct top *top, struct pmc_error *error)
{
	struct pmc_measurement *m = &top->measurement;
	int64_t step = top->workload.interval, tick = pmc_now() + step;
	int64_t end = top->workload.duration ? pmc_now() + top->workload.duration : PMC_NEVER;
	enum pmc_wake wake;

	do {
		wake = pmc_watch_wait(&top->watch, MIN(tick, end));
		if (wake == PMC_WAKE_INTERRUPT || (top->on_screen && !take_keys(top)))
			return 0;
		if (wake != PMC_WAKE_INPUT) {
			int err = pmc_pass_take(m, error);

			if (err)
				return err;
			top->has_counts = true;
			tick += ((pmc_now() - tick) / step + 1) * step;
		}
		if (pmc_measurement_stopped(m))
			return pmc_fail(error, -ESHUTDOWN,
					"the session was ended by 'pmcctl stop'");
		if (top->has_counts && !show(top))
			return errno == EPIPE ?
				       0 :
				       pmc_fail(error, -EIO, "cannot write to standard output: %s",
						strerror(errno));
	} while (wake == PMC_WAKE_INPUT || (wake == PMC_WAKE_TIME && pmc_now() < end));
	return 0;
}

static int count_and_show(struct top *top)
{
	struct pmc_measurement *m = &top->measurement;
	struct pmc_error error;
	int status, err;

	if (pmc_watch_open(&top->watch, &m->targets, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	status = pmc_open_session(m, top->cpus, &top->options) ?:
			 pmc_refuse_sort(&top->options, &m->record, 1);
	if (status)
		return status;
	err = pmc_pass_begin(m, 0, 0, &error);
	top->on_screen = !err && pmc_screen_open();
	if (top->on_screen)
		pmc_screen_show("Counting...");
	if (top->on_screen && isatty(STDIN_FILENO))
		top->watch.input = STDIN_FILENO;
	err = err ?: watch_and_show(top, &error);
	pmc_screen_close();
	if (err)
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	return pmc_record_has_invalid(m->record) ? PMC_EXIT_INVALID : PMC_EXIT_OK;
}

static int run(int argc, char **argv)
{
	struct top top = { .workload.runs = 1, .watch.signals = -1 };
	int status;

	pmc_measurement_init(&top.measurement, pmc_invocation);
	parse(&top, argc, argv);
	status = pmc_plan_session(&top.measurement, top.cpus, &top.options) ?: count_and_show(&top);
	pmc_measurement_clear(&top.measurement);
	pmc_watch_close(&top.watch);
	g_free(top.sort);
	/* Ctrl-C is the usual way to end it. */
	return top.watch.interrupt && top.watch.interrupt != SIGINT ? 128 + top.watch.interrupt :
								      status;
}

static const struct pmc_option options[] = {
	{ "by", KEY_BY, "KIND", "list by process, thread, comm, cgroup or region" },
	PMC_OPTION_EVENT,
	PMC_OPTION_PIDS,
	PMC_OPTION_TIDS,
	PMC_OPTION_CGROUP,
	PMC_OPTION_CPUS,
	{ "interval-print", 'I', "MS", "show a new list every MS milliseconds (1000)" },
	{ "duration", PMC_KEY_DURATION, "TIME", "end after TIME: 2, 1.5s, 200ms, 1m" },
	{ "sort", PMC_KEY_SORT, "KEY", "order by an event, a rate, calls or name" },
	{ "top", PMC_KEY_TOP, "N", "show only the first N" },
	PMC_OPTION_SUBTRACT_OVERHEAD,
	{ .more = pmc_counting_options },
};

const struct pmc_command pmc_command_top = {
	.name = "top",
	.summary = "show the processes, cgroups or regions with the most misses, live",
	.usage = "[--by KIND] [-e EVENTS] [OPTIONS]",
	.details = "It lists processes or, with --probe, regions. Keys < and > sort, and q quits.\n"
		   "Unless its output is a terminal, it prints a block for each interval.\n",
	.example = "pmcctl top\n"
		   "pmcctl top -p 412 --probe 'syscall:*'",
	.options = options,
	.run = run,
};
