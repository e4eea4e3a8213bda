// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl load and pmcctl unload. */
#include "cli/options.h"
#include "loader/kmod.h"

static int run(int argc, char **argv, int (*action)(struct pmc_error *error))
{
	struct pmc_error error;

	/* There are no options, so this either exits or finds none. */
	pmc_next_option(argc, argv);
	pmc_no_operands(argc, argv);
	return action(&error) ? pmc_print_error(&error, PMC_EXIT_FAILED) : PMC_EXIT_OK;
}

static int run_load(int argc, char **argv)
{
	return run(argc, argv, pmc_module_load);
}

static int run_unload(int argc, char **argv)
{
	return run(argc, argv, pmc_module_unload);
}

const struct pmc_command pmc_command_load = {
	.name = "load",
	.summary = "load the kernel module",
	.usage = "",
	.details = "Commands that count do this themselves. Loading does not touch the counters.\n",
	.example = "sudo pmcctl load",
	.run = run_load,
};

const struct pmc_command pmc_command_unload = {
	.name = "unload",
	.summary = "unload the kernel module",
	.usage = "",
	.details = "Refused during a session. The totals of a stopped session are lost.\n",
	.example = "sudo pmcctl unload",
	.run = run_unload,
};
