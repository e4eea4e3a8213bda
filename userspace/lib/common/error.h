/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How a failure is explained: one line of cause and, where there is one, a line with the fix. */
#ifndef PMC_LIB_COMMON_ERROR_H
#define PMC_LIB_COMMON_ERROR_H

#define PMC_PRINTF(text, first) __attribute__((format(printf, text, first)))

struct pmc_error {
	char cause[512];
	char fix[512]; /* empty when there is none */
};

void pmc_error_set(struct pmc_error *error, const char *format, ...) PMC_PRINTF(2, 3);
void pmc_error_fix(struct pmc_error *error, const char *format, ...) PMC_PRINTF(2, 3);

/* Sets the cause, clears the fix and yields @code, a negative errno. @error may be NULL. */
#define pmc_fail(error, code, ...) (pmc_error_set(error, __VA_ARGS__), (code))

#endif
