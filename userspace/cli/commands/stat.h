/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What cache takes from stat. */
#ifndef PMC_CLI_COMMANDS_STAT_H
#define PMC_CLI_COMMANDS_STAT_H

#include "cli/options.h"

enum {
	PMC_KEY_STORES = PMC_KEYS_OWN,
	PMC_KEY_PER_PASS,
	PMC_KEY_DRY_RUN,
	PMC_KEY_USER,
	PMC_KEY_SUMMARY,
	PMC_KEY_NO_SUMMARY,
};

extern const struct pmc_option pmc_stat_options[];

/* With @cache, the events of the cache report are added, and that is what is shown. */
int pmc_run_stat(int argc, char **argv, bool cache);

#endif
