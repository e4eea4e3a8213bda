/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Sentences that the library leaves for the tool to show. */
#ifndef PMC_LIB_COMMON_NOTES_H
#define PMC_LIB_COMMON_NOTES_H

#include <stddef.h>

#include "lib/common/error.h"

/* Starts zeroed. Each line is one line of text with no newline and no "warning:" before it. */
struct pmc_notes {
	char **lines;
	size_t count;
};

/* Adds a line unless it is there already. Returns 0 or -ENOMEM. */
int pmc_notes_add(struct pmc_notes *notes, const char *format, ...) PMC_PRINTF(2, 3);
/* Keeps only the first @count lines. */
void pmc_notes_truncate(struct pmc_notes *notes, size_t count);
void pmc_notes_free(struct pmc_notes *notes);

#endif
