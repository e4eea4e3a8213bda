// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Small helpers for the names of events and the sentences about them. */
#include "lib/common/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *pmc_name_skip(const char *name, const char *prefix)
{
	for (; *prefix; name++, prefix++)
		if (pmc_name_fold(*name) != pmc_name_fold(*prefix))
			return NULL;
	return name;
}

bool pmc_name_equal(const char *a, const char *b)
{
	const char *rest = pmc_name_skip(a, b);

	return rest && !*rest;
}

unsigned int pmc_name_distance(const char *a, const char *b, unsigned int limit)
{
	size_t length = strlen(b);
	unsigned int row[128];

	if (length >= PMC_COUNT_OF(row) || labs((long)length - (long)strlen(a)) >= limit)
		return limit;
	for (unsigned int j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		unsigned int diagonal = row[0]++, least = row[0];

		for (size_t j = 1; j <= length; j++) {
			unsigned int changed = pmc_name_fold(*a) != pmc_name_fold(b[j - 1]);
			unsigned int gap = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;

			changed += diagonal;
			diagonal = row[j];
			row[j] = changed < gap ? changed : gap;
			least = row[j] < least ? row[j] : least;
		}
		if (least >= limit)
			return limit;
	}
	return row[length] < limit ? row[length] : limit;
}

void pmc_text_append(char *buffer, size_t size, const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list args;

	va_start(args, format);
	vsnprintf(buffer + used, size - used, format, args);
	va_end(args);
}
