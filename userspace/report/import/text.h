/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From a file's bytes to plain lines. */
#ifndef PMC_REPORT_IMPORT_TEXT_H
#define PMC_REPORT_IMPORT_TEXT_H

#include <stdio.h>

#include "lib/error.h"

/*
 * Reads all of @file into a string to free(). Its lines end in '\n', and have lost what terminals,
 * editors and pasting add: escape sequences, padding, and comment or quote marks at the start.
 */
int pmc_text_read(FILE *file, char **text, struct pmc_error *error);

#endif
