// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Words of a command line: quoting them, and judging how near two are. */
#include <glib.h>
#include <string.h>

#include "output/words.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"
#define LONGEST_WORD 128

char *pmc_shell_line(char *const *words)
{
	GString *line = g_string_new(NULL);

	for (size_t i = 0; words[i]; i++) {
		g_autofree char *quoted = g_shell_quote(words[i]);
		gboolean plain = *words[i] && !words[i][strspn(words[i], PLAIN)];

		g_string_append_printf(line, "%s%s", i ? " " : "", plain ? words[i] : quoted);
	}
	return g_string_free(line, FALSE);
}

unsigned int pmc_typing_distance(const char *a, const char *b)
{
	size_t rows = strlen(a), columns = strlen(b);
	unsigned int cost[3][LONGEST_WORD + 1] = { 0 };

	if (rows > LONGEST_WORD || columns > LONGEST_WORD)
		return LONGEST_WORD;
	for (size_t j = 0; j <= columns; j++)
		cost[0][j] = j;
	for (size_t i = 1; i <= rows; i++) {
		unsigned int *row = cost[i % 3], *above = cost[(i - 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= columns; j++) {
			row[j] = MIN(row[j - 1], above[j]) + 1;
			row[j] = MIN(row[j], above[j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], cost[(i - 2) % 3][j - 2] + 1);
		}
	}
	return cost[rows % 3][columns];
}
