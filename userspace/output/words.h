/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Words of a command line: quoting them, and judging how near two are. */
#ifndef PMC_OUTPUT_WORDS_H
#define PMC_OUTPUT_WORDS_H

/* @words, up to a NULL, as one line that a shell would split into the same words. To g_free(). */
char *pmc_shell_line(char *const *words);
/* Edits needed to turn one word into the other, where swapping two neighbours is one. */
unsigned int pmc_typing_distance(const char *a, const char *b);

#endif
