/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Numbers for people, in one notation whatever the locale. */
#ifndef PMC_OUTPUT_NUMBER_H
#define PMC_OUTPUT_NUMBER_H

#include <stdint.h>

#define PMC_NUMBER_SIZE 32

/* "1,234,567". Returns @buffer. */
char *pmc_format_count(char buffer[PMC_NUMBER_SIZE], uint64_t count);
/* A fraction as "12.34%", with more digits where it would otherwise read as 0% or 100%. */
char *pmc_format_percent(char buffer[PMC_NUMBER_SIZE], double fraction);

/* The same, in a buffer that lasts to the end of the block. */
/* clang-format off */
#define PMC_COUNT_TEXT(count) pmc_format_count((char[PMC_NUMBER_SIZE]) { 0 }, count)
#define PMC_PERCENT_TEXT(fraction) pmc_format_percent((char[PMC_NUMBER_SIZE]) { 0 }, fraction)
/* clang-format on */

#endif
