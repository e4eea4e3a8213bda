// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Everything that the tool says on standard error. */
#include <stdio.h>
#include <unistd.h>

#include "output/message.h"

bool pmc_quiet;
static bool progress_shown;

void pmc_progress_clear(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

/* Messages quote what users typed, which must not be able to drive the terminal. */
static void say(const char *prefix, const char *text)
{
	pmc_progress_clear();
	fputs(prefix, stderr);
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c < ' ' || *c == 0x7f)
			fprintf(stderr, "\\x%02x", *c);
		else
			fputc(*c, stderr);
	}
	fputc('\n', stderr);
}

static PMC_PRINTF(2, 0) void say_formatted(const char *prefix, const char *format, va_list args)
{
	char text[2048];

	vsnprintf(text, sizeof(text), format, args);
	say(prefix, text);
}

int pmc_print_error(const struct pmc_error *error, int status)
{
	say("pmcctl: ", error->cause);
	if (error->fix[0])
		say("  fix: ", error->fix);
	return status;
}

int pmc_print_failure_v(const char *format, va_list args)
{
	say_formatted("pmcctl: ", format, args);
	return PMC_EXIT_FAILED;
}

int pmc_print_failure(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	pmc_print_failure_v(format, args);
	va_end(args);
	return PMC_EXIT_FAILED;
}

void pmc_note(const char *format, ...)
{
	va_list args;

	if (pmc_quiet)
		return;
	va_start(args, format);
	say_formatted("note: ", format, args);
	va_end(args);
}

void pmc_warn(const char *format, ...)
{
	va_list args;

	if (pmc_quiet)
		return;
	va_start(args, format);
	say_formatted("warning: ", format, args);
	va_end(args);
}

void pmc_progress(const char *format, ...)
{
	va_list args;

	if (pmc_quiet || !isatty(STDERR_FILENO))
		return;
	pmc_progress_clear();
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	/* Back to the margin, so that a measured command's own output overwrites the line. */
	fputc('\r', stderr);
	fflush(stderr);
	progress_shown = true;
}
