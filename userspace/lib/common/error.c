// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Filling in the explanation of a failure. */
#include <stdarg.h>
#include <stdio.h>

#include "lib/common/error.h"

void pmc_error_set(struct pmc_error *error, const char *format, ...)
{
	va_list args;

	if (!error)
		return;
	va_start(args, format);
	vsnprintf(error->cause, sizeof(error->cause), format, args);
	va_end(args);
	error->fix[0] = '\0';
}

void pmc_error_fix(struct pmc_error *error, const char *format, ...)
{
	va_list args;

	if (!error)
		return;
	va_start(args, format);
	vsnprintf(error->fix, sizeof(error->fix), format, args);
	va_end(args);
}
