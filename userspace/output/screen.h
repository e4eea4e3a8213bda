/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The whole of the terminal on standard output, which is put back however the program ends. */
#ifndef PMC_OUTPUT_SCREEN_H
#define PMC_OUTPUT_SCREEN_H

#include <stdbool.h>

/* False, with nothing changed, unless that is a terminal on which the cursor can be placed. */
bool pmc_screen_open(void);
void pmc_screen_close(void);
int pmc_screen_lines(void);
/* Replaces what it shows by the lines of @text, each cut to its width. */
void pmc_screen_show(const char *text);
/* A character that has been typed, or 0. The left and right arrows are '<' and '>'. */
int pmc_screen_key(void);

#endif
