/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From a file's bytes to plain lines. */
#ifndef PMC_IMPORT_DECODE_H
#define PMC_IMPORT_DECODE_H

#include <stdio.h>

#include "lib/common/error.h"

/*
 * Reads all of @file into a string to free(). Its lines end in '\n', and have lost what terminals,
 * editors and pasting add: escape sequences, padding, and comment or quote marks at the start.
 */
int pmc_text_read(FILE *file, char **text, struct pmc_error *error);

#endif
