// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Numbers as any locale writes them, read exactly and without regard to our own locale. */
#include <math.h>

#include "import/locale_number.h"

#define MAX_GROUPS 16
#define MAX_EXPONENT 99

/* Runs of digits, and the mark before each but the first. */
struct groups {
	struct pmc_span digits[MAX_GROUPS];
	char marks[MAX_GROUPS];
	size_t n;
};

/* The marks of glibc's locales, each as the ASCII character that does its job. */
static char take_mark(const char **at, const char *end)
{
	static const struct {
		const char *bytes;
		char mark;
	} marks[] = {
		{ ",", ',' },	    { ".", '.' },      { " ", ' ' },	  { "'", '\'' },
		{ "\u2019", '\'' }, { "\u00a0", ' ' }, { "\u202f", ' ' }, { "\u2009", ' ' },
		{ "\u066c", '\'' }, { "\u066b", '.' },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
		if (pmc_span_starts(pmc_span_between(*at, end), marks[i].bytes)) {
			*at += strlen(marks[i].bytes);
			return marks[i].mark;
		}
	}
	return 0;
}

/* Returns where the groups end, or NULL. */
static const char *split(const char *at, const char *end, struct groups *groups)
{
	char mark = 0;

	groups->n = 0;
	do {
		const char *start = at;

		while (at < end && g_ascii_isdigit(*at))
			at++;
		if (at == start || groups->n == MAX_GROUPS)
			return NULL;
		groups->marks[groups->n] = mark;
		groups->digits[groups->n++] = pmc_span_between(start, at);
		mark = 0;
		if (at < end)
			mark = take_mark(&at, end);
	} while (mark);
	return at;
}

/* Whether the first @n groups are threes, fours (Taiwan), or twos and a last three (India). */
static bool well_grouped(const struct groups *groups, size_t n)
{
	size_t last = groups->digits[n - 1].length, inner;

	if (n == 1)
		return true;
	inner = n > 2 ? groups->digits[1].length : last;
	if (!(last == 3 && (inner == 3 || inner == 2)) &&
	    !(last == 4 && inner == 4 && groups->marks[1] == ','))
		return false;
	for (size_t i = 1; i < n; i++)
		if (groups->marks[i] != groups->marks[1] ||
		    (i < n - 1 && groups->digits[i].length != inner))
			return false;
	return groups->digits[0].length <= inner && groups->digits[0].at[0] != '0';
}

static bool read_exponent(struct pmc_span text, int *exponent)
{
	bool negative = text.length > 1 && text.at[1] == '-';
	size_t skip = 1 + (negative || (text.length > 1 && text.at[1] == '+'));
	struct pmc_span digits = { text.at + skip, text.length - skip };

	if ((text.at[0] != 'e' && text.at[0] != 'E') || !pmc_span_is_digits(digits))
		return false;
	*exponent = pmc_span_index(digits, "");
	if (*exponent > MAX_EXPONENT)
		return false;
	if (negative)
		*exponent = -*exponent;
	return true;
}

/* Digits past the 19th change only the magnitude. */
static void gather(const struct groups *groups, size_t whole, struct pmc_number *number)
{
	for (size_t i = 0; i < groups->n; i++) {
		for (size_t j = 0; j < groups->digits[i].length; j++) {
			if (number->digits < UINT64_MAX / 10) {
				number->digits *= 10;
				number->digits += (uint64_t)(groups->digits[i].at[j] - '0');
				number->exponent -= i >= whole;
			} else {
				number->exponent += i < whole;
			}
		}
	}
}

bool pmc_number_read(struct pmc_span text, struct pmc_number *number)
{
	const char *at = text.at, *end = pmc_span_end(text);
	struct groups groups;
	size_t whole;

	*number = (struct pmc_number){ .negative = text.length && *at == '-' };
	at = split(at + number->negative, end, &groups);
	if (!at || (at < end && !read_exponent(pmc_span_between(at, end), &number->exponent)))
		return false;
	whole = groups.n;
	if (groups.n > 1 && (at < end || !well_grouped(&groups, groups.n))) {
		whole--;
		number->has_decimals = true;
		number->decimal_mark = pmc_mark_of(groups.marks[whole]);
		if (!number->decimal_mark || !well_grouped(&groups, whole) ||
		    (whole > 1 && groups.marks[1] == groups.marks[whole]))
			return false;
	} else if (groups.n == 2) {
		number->ambiguous_mark = pmc_mark_of(groups.marks[1]);
		number->digits_after_mark = (int)groups.digits[1].length;
	} else if (groups.n > 2 && pmc_mark_of(groups.marks[1])) {
		number->decimal_mark =
			(PMC_MARK_POINT | PMC_MARK_COMMA) ^ pmc_mark_of(groups.marks[1]);
	}
	gather(&groups, whole, number);
	number->rounded = number->exponent > 0 && number->digits && number->digits < 1000000;
	number->negative &= number->digits != 0;
	return true;
}

void pmc_number_settle(struct pmc_number *number, unsigned int mark)
{
	if (number->ambiguous_mark && number->ambiguous_mark == mark) {
		number->exponent -= number->digits_after_mark;
		number->has_decimals = true;
	}
	number->ambiguous_mark = 0;
}

int pmc_number_places(const struct pmc_number *number)
{
	uint64_t digits = number->digits;
	int places = -number->exponent;

	for (; digits && places > 0 && digits % 10 == 0; digits /= 10)
		places--;
	return digits && places > 0 ? places : 0;
}

bool pmc_number_scale(const struct pmc_number *number, int power, uint64_t *value)
{
	uint64_t digits = number->digits;

	for (power += number->exponent; power < 0 && digits; power++)
		digits = digits / 10 + (power == -1 && digits % 10 >= 5);
	for (; power > 0 && digits; power--) {
		if (digits > INT64_MAX / 10)
			return false;
		digits *= 10;
	}
	*value = digits;
	return digits <= INT64_MAX;
}

bool pmc_number_read_real(struct pmc_span text, double *value, unsigned int *marks)
{
	struct pmc_number number;

	if (!pmc_number_read(text, &number) || number.negative)
		return false;
	if (marks)
		*marks |= number.decimal_mark;
	pmc_number_settle(&number, number.ambiguous_mark);
	/* Dividing by an exact power of ten gives the nearest double; multiplying would not. */
	*value = (double)number.digits / pow(10, -number.exponent);
	return isfinite(*value);
}
