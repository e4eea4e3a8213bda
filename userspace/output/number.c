// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Numbers for people. The tool never leaves the C locale. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "output/number.h"

/* Less than this is what rounding left of an exact result. */
#define LEAST_PERCENT 1e-12

char *pmc_format_count(char buffer[PMC_NUMBER_SIZE], uint64_t count)
{
	char *end = buffer + PMC_NUMBER_SIZE, *p = end;
	int digits = 0;

	*--p = '\0';
	do {
		if (digits && digits % 3 == 0)
			*--p = ',';
		*--p = (char)('0' + count % 10);
		digits++;
		count /= 10;
	} while (count);
	return memmove(buffer, p, end - p);
}

char *pmc_format_percent(char buffer[PMC_NUMBER_SIZE], double fraction)
{
	double percent = 100 * fraction, gap = fmin(fabs(percent), fabs(100 - percent));
	int decimals = 2;

	if (gap < LEAST_PERCENT)
		percent = fabs(round(percent));
	while (gap >= LEAST_PERCENT && gap * pow(10, decimals) < 0.5)
		decimals++;
	snprintf(buffer, PMC_NUMBER_SIZE, "%.*f%%", decimals, percent);
	return buffer;
}
