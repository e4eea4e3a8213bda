/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Commands, and the one table from which the options of each are parsed and described. */
#ifndef PMC_CLI_OPTIONS_H
#define PMC_CLI_OPTIONS_H

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>

#include "output/memory.h"
#include "output/message.h"
#include "output/words.h"

struct pmc_option {
	const char *name; /* without the dashes; NULL ends a table */
	int key; /* its letter, or a PMC_KEY_* if it has none */
	const char *argument; /* as help shows it, or NULL if it takes none */
	const char *help;
	const struct pmc_option *more; /* at the end of a table: another that continues it */
};

struct pmc_command {
	const char *name;
	const char *summary; /* a phrase, for the list of commands */
	const char *usage; /* what follows "pmcctl NAME" */
	const char *details; /* whole lines of at most 80 columns, or NULL */
	const char *example; /* one or more command lines, without a final newline */
	const struct pmc_option *options; /* or NULL */
	bool runs_command; /* as perf stat does: options end at the first operand */
	int (*run)(int argc, char **argv); /* argv[0] is @name; returns the exit status */
};

extern const struct pmc_command pmc_command_start, pmc_command_read, pmc_command_stop,
	pmc_command_stat, pmc_command_cache, pmc_command_top, pmc_command_report,
	pmc_command_compare, pmc_command_list, pmc_command_info, pmc_command_check,
	pmc_command_bench, pmc_command_load, pmc_command_unload;

/* The command that is running, and the whole command line as a shell would need it. */
extern const struct pmc_command *pmc_command;
extern const char *pmc_invocation;

/* Where the keys of each group of options without a letter start. */
enum {
	PMC_KEYS_OUTPUT = 0x100,
	PMC_KEYS_IMPORT = 0x200,
	PMC_KEYS_SESSION = 0x300,
	PMC_KEYS_WORKLOAD = 0x400,
	PMC_KEYS_METRIC = 0x500,
	PMC_KEYS_OWN = 0x600, /* those of one command */
};

/*
 * The key of the running command's next option, with its argument in optarg; -1 after the last,
 * when the operands start at argv[optind]. Exits after --help, and on wrong usage.
 */
int pmc_next_option(int argc, char **argv);
/* These exit with a usage error that names @option, such as "--repeat". */
unsigned long pmc_parse_number(const char *option, const char *text, unsigned long least,
			       unsigned long most);
void pmc_no_operands(int argc, char **argv);

void pmc_print_help(const struct pmc_command *command);

/* Prints the cause, points to --help, and exits with PMC_EXIT_USAGE. */
_Noreturn void pmc_usage_error(const char *format, ...) PMC_PRINTF(1, 2);

#endif
