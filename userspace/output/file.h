/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where a report goes: a file that is replaced only by a complete new one. */
#ifndef PMC_OUTPUT_FILE_H
#define PMC_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "lib/common/error.h"

struct pmc_output {
	FILE *file; /* write here; closed on exec */

	/* Private. */
	char *path, *temporary;
	char *text; /* to be appended */
	size_t size;
	bool borrowed, unnamed, appends, through_link;
};

/*
 * Call it before measuring, so that a bad path fails early. In @path, %h is the host name and %% a
 * percent sign. A NULL @path gives @fallback, and "-" standard output. Pipes and devices are
 * written directly. Under sudo, a new file belongs to whoever ran it.
 */
int pmc_output_open(struct pmc_output *output, const char *path, FILE *fallback,
		    struct pmc_error *error);
/* The same, but the commit adds to the file's end, in one piece. @output must stay where it is. */
int pmc_output_open_end(struct pmc_output *output, const char *path, FILE *fallback,
			struct pmc_error *error);
/* Puts the file in place and closes it. On failure an earlier file is still there. */
int pmc_output_commit(struct pmc_output *output, struct pmc_error *error);
/* Drops what was written. Harmless after a commit, a failed open, or on a zeroed @output. */
void pmc_output_discard(struct pmc_output *output);

/* @pattern with its %h and %% replaced, to g_free(). */
char *pmc_output_name(const char *pattern);
/* Whether writing one would lose the other, however they are spelled. Streams can be shared. */
bool pmc_outputs_collide(const char *one, const char *other);

/* Fails if anything could not be written to @out. */
int pmc_flush(FILE *out, struct pmc_error *error);

#endif
