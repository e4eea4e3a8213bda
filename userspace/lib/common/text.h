/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Small helpers for the names of events and the sentences about them. */
#ifndef PMC_LIB_COMMON_TEXT_H
#define PMC_LIB_COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "lib/common/error.h"

#define PMC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Maps the spellings of a name to one: upper case, and '_' for each of ". : -". */
static inline char pmc_name_fold(char c)
{
	if (c >= 'a' && c <= 'z')
		return (char)(c - 'a' + 'A');
	return (char)(c == '.' || c == ':' || c == '-' ? '_' : c);
}

/* What follows @prefix in @name, comparing them folded; NULL if @name starts otherwise. */
const char *pmc_name_skip(const char *name, const char *prefix);
bool pmc_name_equal(const char *a, const char *b);
/* The fewest insertions, deletions and changes between two folded names, or @limit if more. */
unsigned int pmc_name_distance(const char *a, const char *b, unsigned int limit);

/* Appends to the string in @buffer, as far as there is room. */
void pmc_text_append(char *buffer, size_t size, const char *format, ...) PMC_PRINTF(3, 4);

#endif
