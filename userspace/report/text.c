// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Numbers in one fixed notation, and other people's text made safe for each kind of output. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/page.h"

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

locale_t pmc_locale_enter(void)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);

	return plain ? uselocale(plain) : NULL;
}

void pmc_locale_leave(locale_t previous)
{
	if (previous)
		freelocale(uselocale(previous));
}

char *pmc_format_percent(char buffer[PMC_NUMBER_SIZE], double fraction)
{
	double percent = 100 * fraction, gap = fmin(fabs(percent), fabs(100 - percent));
	locale_t previous = pmc_locale_enter();
	int decimals = 2;

	while (gap > 0 && decimals < 12 && gap * pow(10, decimals) < 0.5)
		decimals++;
	snprintf(buffer, PMC_NUMBER_SIZE, "%.*f%%", decimals, percent);
	pmc_locale_leave(previous);
	return buffer;
}

/* The length of the character at @text, or 0 if it is not UTF-8 (RFC 3629). Needs no locale. */
static size_t decode(const char *text, uint32_t *point)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *p = (const unsigned char *)text;
	size_t length;

	*point = *p;
	if (*p < 0x80)
		return 1;
	if (*p < 0xc0 || *p > 0xf4)
		return 0;
	length = 2 + (*p >= 0xe0) + (*p >= 0xf0);
	*point &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((p[i] & 0xc0) != 0x80)
			return 0;
		*point = *point << 6 | (p[i] & 0x3f);
	}
	if (*point < smallest[length] || *point > 0x10ffff || (*point >> 11) == (0xd800 >> 11))
		return 0;
	return length;
}

/* Control characters, and those that break a line or reverse the text after them. */
static bool disturbs(uint32_t point)
{
	return point < 0x20 || (point >= 0x7f && point < 0xa0) ||
	       (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

/* The length of the harmless text at the start of @text, up to the first @separator. */
static size_t safe_length(const char *text, const char *separator)
{
	size_t n = 0, length;
	uint32_t point;

	while ((length = decode(text + n, &point)) && !disturbs(point) &&
	       !(separator && !strncmp(text + n, separator, strlen(separator))))
		n += length;
	return n;
}

void pmc_put_escaped(FILE *out, const char *text, const char *separator)
{
	for (;;) {
		size_t n = safe_length(text, separator);

		fwrite(text, 1, n, out);
		text += n;
		if (!*text)
			return;
		fprintf(out, "\\x%02x", (unsigned char)*text++);
	}
}

void pmc_put_text(FILE *out, const char *text)
{
	if (text)
		pmc_put_escaped(out, text, NULL);
}

char *pmc_terminal_text(const char *text)
{
	char *copy = NULL;
	size_t size;
	FILE *out;

	if (!text || !text[safe_length(text, NULL)])
		return strdup(text ? text : "");
	out = open_memstream(&copy, &size);
	if (!out)
		return NULL;
	pmc_put_text(out, text);
	if (fclose(out)) {
		free(copy);
		return NULL;
	}
	return copy;
}

bool pmc_looks_like_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

void pmc_put_csv(FILE *out, const char *text)
{
	bool quoted;

	if (!text)
		return;
	/* Where the decimal mark is a comma, spreadsheets split at semicolons. */
	quoted = strpbrk(text, ",;\"");
	if (quoted)
		fputc('"', out);
	if (pmc_looks_like_formula(text))
		fputc('\'', out);
	for (;;) {
		size_t n = safe_length(text, "\"");

		fwrite(text, 1, n, out);
		text += n;
		if (!*text)
			break;
		if (*text == '"')
			fputs("\"\"", out);
		else
			fprintf(out, "\\x%02x", (unsigned char)*text);
		text++;
	}
	if (quoted)
		fputc('"', out);
}

json_t *pmc_json_text(const char *text)
{
	json_t *json = text ? json_string(text) : json_null();
	char *copy, *end;
	uint32_t point;

	if (json || !text)
		return json;
	copy = malloc(3 * strlen(text) + 1);
	if (!copy)
		return NULL;
	for (end = copy; *text;) {
		size_t length = decode(text, &point);

		end = length ? mempcpy(end, text, length) : stpcpy(end, "\xef\xbf\xbd");
		text += length ? length : 1;
	}
	json = json_stringn(copy, end - copy);
	free(copy);
	return json;
}

int pmc_flush(FILE *out, struct pmc_error *error)
{
	int code;

	if (!fflush(out) && !ferror(out))
		return 0;
	code = errno ? errno : EIO;
	return pmc_fail(error, -code, "cannot write the report: %s", strerror(code));
}

int pmc_put_json(FILE *out, const json_t *json, struct pmc_error *error)
{
	/* All in ASCII, so that no control character reaches a terminal. */
	if (json_dumpf(json, out, PMC_JSON_STYLE) && !ferror(out))
		return pmc_fail(error, -ENOMEM, "out of memory while writing JSON");
	fputc('\n', out);
	return pmc_flush(out, error);
}
