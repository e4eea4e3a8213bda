// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl start: a session that outlives the command. */
#include <string.h>

#include "cli/output_options.h"
#include "cli/session_options.h"
#include "cli/side_files.h"
#include "measure/saved_session.h"
#include "output/escape.h"

/* A record with no values yet, so that a script can see how its events were understood. */
static int announce(const struct pmc_record *record, const struct pmc_render_options *render,
		    struct pmc_error *error)
{
	if (render->format != PMC_FORMAT_TABLE)
		return pmc_render(stdout, record, render, error);
	fprintf(stderr, "Counting on %s%s until 'pmcctl stop':\n", record->target,
		record->machine.emulated == PMC_YES ? " (emulated)" : "");
	pmc_for_each(const struct pmc_count, count, record->counts) {
		g_autofree char *event = pmc_terminal_text(count->event);
		const char *meaning = count->name ?: count->encoding;

		if (!strcmp(count->event, PMC_DURATION_TIME))
			meaning = count->note;
		fprintf(stderr, "  %-20s %s", event, meaning ?: "not measured");
		if (!meaning && count->note)
			fprintf(stderr, ": %s", count->note);
		if (count->core_type)
			fprintf(stderr, " (%s)", count->core_type);
		fputc('\n', stderr);
	}
	pmc_for_each(const char, warning, record->warnings->lines)
		pmc_warn("%s", warning);
	return 0;
}

static int refuse_files(const struct pmc_output_options *output)
{
	struct pmc_side_files files = { 0 };
	int status = pmc_side_files_open(&files, output);

	pmc_side_files_discard(&files);
	return status;
}

static int run(int argc, char **argv)
{
	struct pmc_output_options output = { 0 };
	struct pmc_measurement m;
	struct pmc_error error;
	const char *cpus = NULL;
	int key, status;

	pmc_measurement_init(&m, pmc_invocation);
	m.plan_options.single_pass = true;
	m.invites_all = true;
	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (!pmc_session_option(&m, &cpus, key))
			pmc_output_option(&output, key);
	}
	for (int i = optind; i < argc; i++)
		g_ptr_array_add(m.event_texts, argv[i]);
	if (!m.event_texts->len && pmc_request_is_empty(&m.metrics))
		pmc_usage_error("name the events to count; 'pmcctl list' shows them");
	pmc_output_options_settle(&output);
	status = refuse_files(&output) ?: pmc_plan_session(&m, cpus, &output);
	status = status ?: pmc_open_session(&m, cpus, &output);
	/* Detaching comes last, so that no failure leaves a session behind. */
	if (!status &&
	    (pmc_pass_begin(&m, 0, 0, &error) || announce(m.record, &output.render, &error) ||
	     pmc_saved_session_detach(&m, output.calls, output.folded, &error)))
		status = pmc_print_error(&error, PMC_EXIT_FAILED);
	pmc_measurement_clear(&m);
	return status;
}

static const struct pmc_option options[] = {
	PMC_OPTION_EVENT,
	PMC_OPTION_CPUS,
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	PMC_OPTION_CALLS,
	PMC_OPTION_FOLDED,
	{ .more = pmc_session_options },
};

const struct pmc_command pmc_command_start = {
	.name = "start",
	.summary = "program the counters on each CPU, and leave them counting",
	.usage = "[-C CPUS] [--probe FUNC]... [OPTIONS] EVENT...",
	.details =
		"Everything on the CPUs is counted until 'pmcctl stop'. The events must fit the\n"
		"counters together. 'pmcctl read' and 'pmcctl stop' write the files of --calls\n"
		"and --folded.\n",
	.example = "pmcctl start 0xd1:0x01 0xd1:0x08\n"
		   "pmcctl start -C 0-3 --probe vfs_read l1_hit l1_miss instructions",
	.options = options,
	.run = run,
};
