// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl check: do this machine's counters tell the truth? */
#include "cli/commands/bench.h"

enum {
	KEY_DURATION = PMC_KEYS_OWN
};

static int run(int argc, char **argv)
{
	struct pmc_bench_request request = { .seconds = PMC_CHECK_SECONDS };
	struct pmc_output_options output = { 0 };
	const char *cpus = NULL;
	int key;

	while ((key = pmc_next_option(argc, argv)) >= 0) {
		if (key == 'C')
			cpus = optarg;
		else if (key == KEY_DURATION)
			request.seconds = pmc_parse_number("--duration", optarg, 0, 3600);
		else
			pmc_output_option(&output, key);
	}
	pmc_no_operands(argc, argv);
	return pmc_run_bench(&request, cpus, &output);
}

static const struct pmc_option options[] = {
	{ "cpu", 'C', "CPUS", "choose from these CPUs, one of each core type" },
	{ "duration", KEY_DURATION, "SECONDS", "repeat the patterns for about so long (10)" },
	PMC_OPTION_JSON,
	PMC_OPTION_CSV,
	PMC_OPTION_MARKDOWN,
	PMC_OPTION_LATEX,
	PMC_OPTION_OUTPUT,
	{ 0 },
};

const struct pmc_command pmc_command_check = {
	.name = "check",
	.summary = "test this machine's counters against known answers",
	.usage = "[OPTIONS]",
	.details =
		"Runs access patterns whose counts are known in advance, for every counter and\n"
		"every event of 'pmcctl cache --stores', once on each core type. The status is 3\n"
		"if one fails. A busy machine gives \"inconclusive\", and status 0.\n",
	.example = "sudo pmcctl check",
	.options = options,
	.run = run,
};
