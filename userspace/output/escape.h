/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Other people's text, made safe for each kind of output. */
#ifndef PMC_OUTPUT_ESCAPE_H
#define PMC_OUTPUT_ESCAPE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Control characters, bytes that are not UTF-8, and @separator unless it is NULL, become \xNN. */
void pmc_append_escaped(GString *to, const char *text, const char *separator);
/* The same as a copy, to g_free(). NULL gives "". */
char *pmc_terminal_text(const char *text);
/* Writes it. Takes NULL. */
void pmc_put_text(FILE *out, const char *text);
/* Writes it after @lead, wrapped to a terminal's usual width. */
void pmc_put_paragraph(FILE *out, const char *lead, const char *text);

/* One CSV field: quoted as needed, and with ' before what a spreadsheet would run. */
void pmc_append_csv(GString *to, const char *text);
bool pmc_looks_like_formula(const char *text);

#endif
