/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From a file's bytes to plain lines. */
#ifndef PMC_IMPORT_DECODE_H
#define PMC_IMPORT_DECODE_H

#include <glib.h>
#include <stdio.h>

#include "lib/common/error.h"

/*
 * Reads all of @file into a new string. A byte-order mark names its encoding; without one
 * it is UTF-8. Its lines end in '\n', and have lost what terminals, editors and pasting add: escape
 * sequences, padding at the end, and Markdown's emphasis.
 *
 * Bytes that are not UTF-8 stay, since a program's own output may hold any. *@not_utf8 is the first
 * line in which they may hide a count, or 0.
 */
int pmc_decode_file(FILE *file, GString **text, size_t *not_utf8, struct pmc_error *error);

#endif
