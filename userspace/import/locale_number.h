/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Numbers as any locale writes them, read exactly and without regard to our own locale. */
#ifndef PMC_IMPORT_LOCALE_NUMBER_H
#define PMC_IMPORT_LOCALE_NUMBER_H

#include <stdint.h>

#include "import/span.h"

/* Sets of decimal marks. */
#define PMC_MARK_POINT 1U
#define PMC_MARK_COMMA 2U

static inline unsigned int pmc_mark_of(char c)
{
	return c == '.' ? PMC_MARK_POINT : c == ',' ? PMC_MARK_COMMA : 0;
}

/* The value is @digits * 10^@exponent. */
struct pmc_number {
	uint64_t digits;
	int exponent;
	bool negative;
	bool has_decimals; /* even if they are all 0 */
	bool rounded; /* like 1.2e9: fewer than seven digits of a longer number */
	unsigned int decimal_mark; /* the one that its shape shows, or 0 */
	/* For "1,234", whose mark may be either kind: that mark. It was read as a group mark. */
	unsigned int ambiguous_mark;
	int digits_after_mark;
};

/* False unless all of @text is one number, in groups that some locale uses. */
bool pmc_number_read(struct pmc_span text, struct pmc_number *number);
/* Decides what its ambiguous mark is, if it has one, given the decimal mark. */
void pmc_number_settle(struct pmc_number *number, unsigned int mark);
/* The decimal places that it needs: 0 for a whole number. */
int pmc_number_places(const struct pmc_number *number);
/* Its magnitude times 10^@power, rounded. False beyond INT64_MAX. */
bool pmc_number_scale(const struct pmc_number *number, int power, uint64_t *value);
/*
 * Reads a time or a percentage, whose only mark is a decimal mark, and adds that to *@marks unless
 * this is NULL. Negative numbers are refused.
 */
bool pmc_number_read_real(struct pmc_span text, double *value, unsigned int *marks);

#endif
