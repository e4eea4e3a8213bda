// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl info: this machine, the session, and what is in the way. It loads and changes nothing. */
#include "cli/output_options.h"
#include "lib/vendor/identify.h"
#include "measure/readiness.h"
#include "report/machine.h"

static int run(int argc, char **argv)
{
	struct pmc_output_options output = { 0 };
	struct pmc_machine machine;
	struct pmc_error error;
	g_autoptr(json_t) info = NULL;
	int key;

	while ((key = pmc_next_option(argc, argv)) != -1)
		pmc_output_option(&output, key);
	pmc_no_operands(argc, argv);
	if (pmc_machine_detect(&machine, &error))
		return pmc_print_error(&error, PMC_EXIT_FAILED);
	info = pmc_readiness(&machine);
	pmc_write_readiness(stdout, info, output.render.format);
	pmc_machine_free(&machine);
	return pmc_flush(stdout, &error) ? pmc_print_error(&error, PMC_EXIT_FAILED) : PMC_EXIT_OK;
}

static const struct pmc_option options[] = {
	PMC_OPTION_JSON, PMC_OPTION_CSV, PMC_OPTION_MARKDOWN, PMC_OPTION_LATEX, { NULL }
};

const struct pmc_command pmc_command_info = {
	.name = "info",
	.summary = "describe this machine, the session, and what is in the way",
	.usage = "[--json | --csv | --markdown | --latex]",
	.details = "Needs neither root nor the module, and changes nothing. Root sees more: the\n"
		   "session, other users' perf events, and which keys the kernel trusts.\n",
	.example = "pmcctl info\npmcctl info --json | jq .obstacles",
	.options = options,
	.run = run,
};
