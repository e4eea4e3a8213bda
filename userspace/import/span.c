// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Cutting a line into words and cells. */
#include <limits.h>

#include "import/span.h"

#define LOOK_AHEAD 4
/* Between columns of words. PCM has bars in its heading, and PAPI programs bracket their titles. */
#define GAPS " \t|[]"

struct pmc_span pmc_span_trim(struct pmc_span span)
{
	while (span.length && pmc_is_blank(span.at[0])) {
		span.at++;
		span.length--;
	}
	while (span.length && pmc_is_blank(span.at[span.length - 1]))
		span.length--;
	return span;
}

struct pmc_span pmc_span_word(const char *at)
{
	at = pmc_skip_blanks(at);
	return (struct pmc_span){ at, strcspn(at, " \t") };
}

bool pmc_span_is_digits(struct pmc_span span)
{
	for (size_t i = 0; i < span.length; i++)
		if (!g_ascii_isdigit(span.at[i]))
			return false;
	return span.length;
}

int pmc_span_index(struct pmc_span span, const char *prefix)
{
	long long index = 0;

	if (!pmc_span_starts(span, prefix))
		return -1;
	span = pmc_span_trim(pmc_span_between(span.at + strlen(prefix), pmc_span_end(span)));
	if (!pmc_span_is_digits(span))
		return -1;
	for (size_t i = 0; i < span.length && index < INT_MAX; i++)
		index = index * 10 + (span.at[i] - '0');
	return (int)MIN(index, INT_MAX);
}

int pmc_power_of(char suffix)
{
	static const char suffixes[] = "KMGT";
	const char *found = suffix ? strchr(suffixes, suffix == 'k' ? 'K' : suffix) : NULL;

	return found ? 3 * (int)(found - suffixes + 1) : 0;
}

/* These two move *@cursor past the cell, or set it to NULL after the last. */
static struct pmc_span take_word(const char **cursor)
{
	const char *start = *cursor + strspn(*cursor, GAPS), *end = start + strcspn(start, GAPS);

	if (*end == ' ' && g_ascii_isdigit(end[-1]) && pmc_power_of(end[1]) && strchr(GAPS, end[2]))
		end += 2;
	*cursor = end[strspn(end, GAPS)] ? end : NULL;
	return pmc_span_between(start, end);
}

static struct pmc_span take_field(const char **cursor, const char *separator)
{
	const char *start = *cursor, *close = NULL, *end;

	while (*start == ' ' && *separator != ' ')
		start++;
	/* perf's "<not counted>" is one field even where spaces separate them. */
	if (*start == '"' || *start == '<')
		close = *start == '"' ? strchr(start + 1, '"') : pmc_after(start, "<not ");
	end = strstr(close ?: start, separator);
	*cursor = end ? end + strlen(separator) : NULL;
	end = end ?: start + strlen(start);
	if (close && *start == '"' && !pmc_span_trim(pmc_span_between(close + 1, end)).length)
		return pmc_span_trim(pmc_span_between(start + 1, close));
	return pmc_span_trim(pmc_span_between(start, end));
}

struct pmc_cells pmc_cut(GArray *room, const char *line, const char *separator, size_t max)
{
	struct pmc_span empty[LOOK_AHEAD] = { { "" }, { "" }, { "" }, { "" } };
	bool framed = *line == '|' && !strcmp(separator, "|");

	g_array_set_size(room, 0);
	for (line += framed; line && room->len < max && (*line || !framed);) {
		struct pmc_span cell = *separator ? take_field(&line, separator) : take_word(&line);

		g_array_append_val(room, cell);
	}
	g_array_append_vals(room, empty, LOOK_AHEAD);
	return (struct pmc_cells){ &g_array_index(room, struct pmc_span, 0), room->len - LOOK_AHEAD,
				   separator };
}
