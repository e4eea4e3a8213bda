// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Cutting a line into words and fields. */
#include <limits.h>

#include "import/span.h"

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

struct pmc_span pmc_span_field(const char **cursor, const char *separator)
{
	const char *start = *cursor, *close = NULL, *end;

	while (*start == ' ' && *separator != ' ')
		start++;
	/* perf's "<not counted>" is one field even where spaces separate them. */
	if (*start == '"' || *start == '<')
		close = strchr(start + 1, *start == '"' ? '"' : '>');
	end = strstr(close ?: start, separator);
	*cursor = end ? end + strlen(separator) : NULL;
	end = end ?: start + strlen(start);
	if (close && *start == '"' && !pmc_span_trim(pmc_span_between(close + 1, end)).length)
		return pmc_span_trim(pmc_span_between(start + 1, close));
	return pmc_span_trim(pmc_span_between(start, end));
}
