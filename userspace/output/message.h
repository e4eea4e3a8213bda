/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Everything that the tool says on standard error, and its exit statuses. */
#ifndef PMC_OUTPUT_MESSAGE_H
#define PMC_OUTPUT_MESSAGE_H

#include <stdarg.h>
#include <stdbool.h>

#include "lib/common/error.h"

enum pmc_exit {
	PMC_EXIT_OK,
	PMC_EXIT_FAILED, /* could not measure */
	PMC_EXIT_USAGE,
	PMC_EXIT_INVALID, /* a count is invalid, or a check failed */
};

/* Prints the cause and the fix, and returns @status. */
int pmc_print_error(const struct pmc_error *error, int status);
/* These print a cause, and return PMC_EXIT_FAILED. */
int pmc_print_failure(const char *format, ...) PMC_PRINTF(1, 2);
int pmc_print_failure_v(const char *format, va_list args) PMC_PRINTF(1, 0);

/* One line, unless pmc_quiet is set, as it is while JSON goes there. */
extern bool pmc_quiet;
void pmc_note(const char *format, ...) PMC_PRINTF(1, 2);
void pmc_warn(const char *format, ...) PMC_PRINTF(1, 2);
/* A line that the next replaces, shown only on a terminal. Any other message clears it. */
void pmc_progress(const char *format, ...) PMC_PRINTF(1, 2);
void pmc_progress_clear(void);

#endif
