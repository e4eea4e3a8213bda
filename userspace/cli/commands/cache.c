// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl cache: stat with this core's cache events, and the report that explains them. */
#include "cli/commands/stat.h"

static int run(int argc, char **argv)
{
	return pmc_run_stat(argc, argv, true);
}

static const struct pmc_option options[] = {
	{ "stores", PMC_KEY_STORES, NULL, "add store misses, and the LLC load/store split" },
	{ "event", 'e', "EVENTS", "count these too" },
	{ .more = pmc_stat_options },
};

const struct pmc_command pmc_command_cache = {
	.name = "cache",
	.summary = "report hits, misses and miss rates at every cache level",
	.usage = "[OPTIONS] [-- COMMAND]",
	.details =
		"It takes the same targets as stat. The events usually need several passes, so the\n"
		"command runs several times; without one, each pass lasts for --duration.\n"
		"If the first pass ran cold, the command runs once more, in its place.\n",
	.example = "pmcctl cache -- ./my-program\n"
		   "pmcctl cache -a --duration 2 --probe vfs_read",
	.options = options,
	.runs_command = true,
	.run = run,
};
