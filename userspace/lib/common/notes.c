// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Sentences that the library leaves for the tool to show. */
#include "lib/common/notes.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int pmc_notes_add(struct pmc_notes *notes, const char *format, ...)
{
	char *line, **lines;
	va_list args;
	int length;

	va_start(args, format);
	length = vasprintf(&line, format, args);
	va_end(args);
	if (length < 0)
		return -ENOMEM;
	for (size_t i = 0; i < notes->count; i++) {
		if (!strcmp(notes->lines[i], line)) {
			free(line);
			return 0;
		}
	}
	lines = reallocarray(notes->lines, notes->count + 1, sizeof(*lines));
	if (!lines) {
		free(line);
		return -ENOMEM;
	}
	notes->lines = lines;
	lines[notes->count++] = line;
	return 0;
}

void pmc_notes_truncate(struct pmc_notes *notes, size_t count)
{
	while (notes->count > count)
		free(notes->lines[--notes->count]);
}

void pmc_notes_free(struct pmc_notes *notes)
{
	pmc_notes_truncate(notes, 0);
	free(notes->lines);
	notes->lines = NULL;
}
