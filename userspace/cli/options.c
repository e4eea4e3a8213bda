// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Parsing a command's options, and printing its help, from one table. */
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "cli/perf_options.h"

#define MAX_OPTIONS 96

static const struct pmc_option help_option = { "help", 'h', NULL, "show this text" };

/* NULL after the last. Every command has --help after its own options. */
static const struct pmc_option *option_at(const struct pmc_command *command, size_t index)
{
	static const struct pmc_option *list[MAX_OPTIONS + 1];
	static const struct pmc_command *listed;
	size_t n = 0;

	if (listed == command)
		return list[index];
	for (const struct pmc_option *option = command->options; option;) {
		assert(n < MAX_OPTIONS - 1);
		if (option->name)
			list[n++] = option++;
		else
			option = option->more;
	}
	list[n++] = &help_option;
	list[n] = NULL;
	listed = command;
	return list[index];
}

static bool has_letter(const struct pmc_option *option)
{
	return option->key < PMC_KEYS_OUTPUT;
}

void pmc_print_help(const struct pmc_command *command)
{
	const struct pmc_option *option;

	printf("Usage: pmcctl %s%s%s\n\n", command->name, *command->usage ? " " : "",
	       command->usage);
	printf("%c%s.\n", toupper((unsigned char)*command->summary), command->summary + 1);
	if (command->details)
		printf("\n%s", command->details);
	puts("\nOptions:");
	for (size_t i = 0; (option = option_at(command, i)); i++) {
		char letter[4] = "", name[64];

		if (has_letter(option))
			snprintf(letter, sizeof(letter), "-%c,", option->key);
		snprintf(name, sizeof(name), "--%s %s", option->name, option->argument ?: "");
		printf("  %-3s %-22s %s\n", letter, name, option->help);
	}
	fputs("\nExample:\n  ", stdout);
	for (const char *c = command->example; *c; c++) {
		putchar(*c);
		if (*c == '\n')
			fputs("  ", stdout);
	}
	putchar('\n');
}

static _Noreturn void refuse_long_option(const char *word)
{
	char *name = g_strndup(word + 2, strcspn(word + 2, "="));
	const struct pmc_option *option, *nearest = NULL;
	unsigned int least = 3;

	for (size_t i = 0; (option = option_at(pmc_command, i)); i++) {
		unsigned int distance = pmc_typing_distance(name, option->name);

		if (!distance)
			pmc_usage_error("--%s takes no value", name);
		if (!strncmp(name, option->name, strlen(name)))
			distance = 1;
		if (distance < least) {
			least = distance;
			nearest = option;
		}
	}
	if (pmc_command->runs_command)
		pmc_refuse_perf_option(name, 0);
	if (nearest)
		pmc_usage_error("unknown option '--%s'; did you mean --%s?", name, nearest->name);
	pmc_usage_error("unknown option '--%s'", name);
}

/* The word that getopt_long() has just taken a long option from. */
static const char *long_word(char **argv)
{
	return argv[optind - (optarg && optarg == argv[optind - 1] ? 2 : 1)];
}

int pmc_next_option(int argc, char **argv)
{
	struct option longs[MAX_OPTIONS + 1] = { 0 };
	char letters[2 * MAX_OPTIONS + 3] = "";
	char *end = stpcpy(letters, pmc_command->runs_command ? "+:" : ":");
	const struct pmc_option *option;
	int key, found = -1, before = optind;

	for (size_t i = 0; (option = option_at(pmc_command, i)); i++) {
		longs[i] = (struct option){ option->name, !!option->argument, NULL, option->key };
		if (!has_letter(option))
			continue;
		*end++ = (char)option->key;
		if (option->argument)
			*end++ = ':';
	}
	key = getopt_long(argc, argv, letters, longs, &found);
	if (key == ':')
		pmc_usage_error("%s needs a value", argv[optind - 1]);
	if (key == '?' && optind > before && !strncmp(argv[optind - 1], "--", 2))
		refuse_long_option(argv[optind - 1]);
	if (key == '?' && pmc_command->runs_command)
		pmc_refuse_perf_option(NULL, optopt);
	if (key == '?')
		pmc_usage_error("unknown option '-%c'", optopt);
	/* An abbreviation that works today would break when an option is added. */
	option = found >= 0 ? option_at(pmc_command, found) : NULL;
	if (option && strcspn(long_word(argv) + 2, "=") != strlen(option->name))
		refuse_long_option(long_word(argv));
	if (key == 'h') {
		pmc_print_help(pmc_command);
		exit(fflush(stdout) ? PMC_EXIT_FAILED : PMC_EXIT_OK);
	}
	return key;
}

unsigned long pmc_parse_number(const char *option, const char *text, unsigned long least,
			       unsigned long most)
{
	unsigned long value;
	char *end;

	errno = 0;
	value = strtoul(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most)
		pmc_usage_error("%s needs a whole number from %lu to %lu, not '%s'", option, least,
				most, text);
	return value;
}

void pmc_no_operands(int argc, char **argv)
{
	if (optind < argc)
		pmc_usage_error("unexpected argument '%s'", argv[optind]);
}

void pmc_usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	pmc_print_failure_v(format, args);
	va_end(args);
	if (pmc_command)
		fprintf(stderr, "  fix: see 'pmcctl %s --help'\n", pmc_command->name);
	else
		fputs("  fix: see 'pmcctl --help'\n", stderr);
	exit(PMC_EXIT_USAGE);
}
