/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The options of perf stat that we do not have. */
#ifndef PMC_CLI_PERF_OPTIONS_H
#define PMC_CLI_PERF_OPTIONS_H

/* Exits, saying what to use, if @name (without dashes; or NULL) or @letter is one of them. */
void pmc_refuse_perf_option(const char *name, int letter);

#endif
