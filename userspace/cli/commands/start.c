// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl start: a session that outlives the command. */
#include <stdlib.h>
#include <unistd.h>

#include "bench/grid.h"
#include "measure/prepare.h"

/* A record with no values yet, so that a script can see how its events were understood. */
static int announce(const struct pmc_setup *setup, const struct pmc_render_options *render,
		    struct pmc_error *error)
{
	const struct pmc_record *record = pmc_meter_record(setup->meter);

	if (render->format != PMC_FORMAT_TABLE)
		return pmc_render(stdout, record, render, error);
	fprintf(stderr, "Counting on %s%s until 'pmcctl stop':\n", record->target,
		setup->machine.emulated ? " (emulated)" : "");
	pmc_for_each(const struct pmc_count, count, record->counts) {
		char *event = pmc_need(pmc_terminal_text(count->event));

		fprintf(stderr, "  %-20s %s", event,
			count->name		?:
				count->encoding ?:
						  "not measured");
		if (count->core_type)
			fprintf(stderr, " (%s)", count->core_type);
		fputc('\n', stderr);
		free(event);
	}
	for (size_t i = 0; i < record->warnings->lines->len; i++)
		pmc_warn("%s", (const char *)record->warnings->lines->pdata[i]);
	return 0;
}

static int start(struct pmc_setup *setup, const struct pmc_render_options *render)
{
	int status = pmc_setup_plan(setup) ?: pmc_setup_open(setup);
	struct pmc_error error;

	if (status)
		return status;
	pmc_meter_record(setup->meter)->target = pmc_setup_cpu_text(setup);
	/* Detaching comes last, so that no failure leaves a session behind. */
	if (pmc_meter_begin(setup->meter, 0, PMC_METER_CPUS, 0, &error) ||
	    announce(setup, render, &error) || pmc_meter_detach(setup->meter, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	return PMC_EXIT_OK;
}

static int run(int argc, char **argv)
{
	struct pmc_setup setup = { .plan_options.single_pass = true };
	struct pmc_output_options output = { 0 };
	int key, status;

	while ((key = pmc_next_option(argc, argv)) != -1) {
		if (!pmc_setup_option(&setup, key))
			pmc_output_option(&output, key);
	}
	for (int i = optind; i < argc; i++)
		pmc_setup_add_events(&setup, argv[i]);
	if (!setup.n_event_texts)
		pmc_usage_error("name the events to count; 'pmcctl list' shows them");
	status = start(&setup, &output.render);
	pmc_setup_free(&setup);
	return status;
}

static const struct pmc_option options[] = {
	PMC_OPTION_EVENT,
	PMC_OPTION_CPUS,
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	{ .more = pmc_setup_options },
};

const struct pmc_command pmc_command_start = {
	.name = "start",
	.summary = "program the counters on each CPU, and leave them counting",
	.usage = "[-C CPUS] [--probe FUNC]... [OPTIONS] EVENT...",
	.details =
		"Everything on the CPUs is counted until 'pmcctl stop'. The events must fit the\n"
		"counters together.\n",
	.example = "pmcctl start 0xd1:0x01 0xd1:0x08\n"
		   "pmcctl start -C 0-3 --probe vfs_read l1_hit l1_miss instructions",
	.options = options,
	.run = run,
};
