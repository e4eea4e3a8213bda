/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What all commands share: their description, option parsing, messages and exit statuses. */
#ifndef PMC_CLI_CLI_H
#define PMC_CLI_CLI_H

#include <stdbool.h>

#include "output/memory.h"
#include "output/message.h"
#include "output/words.h"
#include "report/render.h"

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
	bool runs_command; /* options end at the first operand */
	int (*run)(int argc, char **argv); /* argv[0] is @name; returns the exit status */
};

extern const struct pmc_command pmc_command_start, pmc_command_read, pmc_command_stop,
	pmc_command_stat, pmc_command_cache, pmc_command_report, pmc_command_compare,
	pmc_command_list, pmc_command_info, pmc_command_check, pmc_command_bench, pmc_command_load,
	pmc_command_unload;

/* The command that is running, and the whole command line as a shell would need it. */
extern const struct pmc_command *pmc_command;
extern const char *pmc_invocation;

enum pmc_key {
	PMC_KEY_JSON = 256,
	PMC_KEY_CSV,
	PMC_KEY_PER_CPU,
	PMC_KEY_PER_CORE,
	PMC_KEY_SUBTRACT_OVERHEAD,
	PMC_KEY_SESSION = 384, /* and up: see setup.c */
	PMC_KEY_OWN = 512, /* and up: a command's own options */
};

/* clang-format off */
#define PMC_OPTION_JSON { "json", PMC_KEY_JSON, NULL, "write JSON" }
#define PMC_OPTION_CSV { "csv", PMC_KEY_CSV, NULL, "write CSV" }
#define PMC_OPTION_OUTPUT { "output", 'o', "FILE", "write to FILE; %h is the host name" }
#define PMC_OPTION_SEPARATOR { "field-separator", 'x', "SEP", "write the columns of perf stat -x" }
#define PMC_OPTION_PER_CPU { "per-cpu", PMC_KEY_PER_CPU, NULL, "show each CPU" }
#define PMC_OPTION_PER_CORE { "per-core", PMC_KEY_PER_CORE, NULL, "show sums of SMT siblings" }
#define PMC_OPTION_SUBTRACT_OVERHEAD \
	{ "subtract-overhead", PMC_KEY_SUBTRACT_OVERHEAD, NULL, "take the overhead off regions" }
/* A table of the options that show a session's counts, which ends with the given entries. */
#define PMC_COUNTS_OPTIONS(...) \
	{ PMC_OPTION_PER_CPU, PMC_OPTION_PER_CORE, PMC_OPTION_SUBTRACT_OVERHEAD, PMC_OPTION_JSON, \
	  PMC_OPTION_CSV, PMC_OPTION_SEPARATOR, PMC_OPTION_OUTPUT, __VA_ARGS__ }
/* clang-format on */

/* Starts zeroed: a table, on the command's usual stream. */
struct pmc_output_options {
	struct pmc_render_options render;
	const char *path;
};

/*
 * The key of the running command's next option, with its argument in optarg; -1 after the last,
 * when the operands start at argv[optind]. Exits after --help, and on wrong usage.
 */
int pmc_next_option(int argc, char **argv);
/* Takes any of the PMC_OPTION_* above, and returns whether @key was one. Exits on a conflict. */
bool pmc_output_option(struct pmc_output_options *options, int key);
/* These exit with a usage error that names @option, such as "--repeat". */
unsigned long pmc_parse_number(const char *option, const char *text, unsigned long least,
			       unsigned long most);
void pmc_no_operands(int argc, char **argv);

void pmc_print_help(const struct pmc_command *command);

/* Prints the cause, points to --help, and exits with PMC_EXIT_USAGE. */
_Noreturn void pmc_usage_error(const char *format, ...) PMC_PRINTF(1, 2);

#endif
