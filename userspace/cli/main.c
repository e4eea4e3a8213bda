// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* pmcctl: finding the command that was asked for. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/options.h"

const struct pmc_command *pmc_command;
const char *pmc_invocation;

static const struct pmc_command *const commands[] = {
	/* Counting. */
	&pmc_command_start,
	&pmc_command_read,
	&pmc_command_stop,
	&pmc_command_stat,
	&pmc_command_cache,
	&pmc_command_top,
	/* Saved results. */
	&pmc_command_report,
	&pmc_command_compare,
	/* Events. */
	&pmc_command_list,
	/* Known answers. */
	&pmc_command_check,
	&pmc_command_bench,
	/* The machine and the module. */
	&pmc_command_info,
	&pmc_command_load,
	&pmc_command_unload,
	/* The end. */
	NULL,
};

static void print_overview(FILE *out)
{
	fputs("Usage: pmcctl COMMAND [OPTIONS]\n\n"
	      "Count cache hits, misses and other events with the CPU's performance counters.\n\n"
	      "Commands:\n",
	      out);
	for (size_t i = 0; commands[i]; i++)
		fprintf(out, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\n'pmcctl COMMAND --help' describes a command; 'pmcctl --version' gives the version.\n"
	      "\nExample:\n  pmcctl cache -- ./my-program\n",
	      out);
}

static const struct pmc_command *find_command(const char *name)
{
	const struct pmc_command *nearest = NULL;
	unsigned int least = 3;

	for (size_t i = 0; commands[i]; i++) {
		unsigned int distance;

		if (!strcmp(name, commands[i]->name))
			return commands[i];
		distance = pmc_typing_distance(name, commands[i]->name);
		if (distance < least) {
			least = distance;
			nearest = commands[i];
		}
	}
	if (nearest)
		pmc_usage_error("unknown command '%s'; did you mean '%s'?", name, nearest->name);
	pmc_usage_error("unknown %s '%s'", *name == '-' ? "option" : "command", name);
}

/* Otherwise the device could take the place of a closed stream, and be sent a report. */
static void reserve_standard_streams(void)
{
	int fd;

	do
		fd = open("/", O_PATH | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static int dispatch(int argc, char **argv)
{
	const char *name = argv[1];

	if (!strcmp(name, "--version") || !strcmp(name, "-V")) {
		puts("pmcctl " PMC_VERSION);
		return PMC_EXIT_OK;
	}
	if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
		if (argc > 2)
			pmc_print_help(find_command(argv[2]));
		else
			print_overview(stdout);
		return PMC_EXIT_OK;
	}
	pmc_command = find_command(name);
	pmc_invocation = pmc_shell_line(argv);
	return pmc_command->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	static char buffer[BUFSIZ];
	int status;

	reserve_standard_streams();
	pmc_memory_init();
	/* Reports go there too, and a write for each character would be slow and interleave. */
	setvbuf(stderr, buffer, _IOLBF, sizeof(buffer));
	if (argc < 2) {
		print_overview(stderr);
		return PMC_EXIT_USAGE;
	}
	status = dispatch(argc, argv);
	pmc_progress_clear();
	if ((fflush(stdout) || ferror(stdout)) && !status)
		return pmc_print_failure("cannot write to standard output: %s", strerror(errno));
	return status;
}
