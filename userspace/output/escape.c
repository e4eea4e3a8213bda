// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Other people's text, made safe for each kind of output. */
#include <string.h>

#include "output/escape.h"

#define SCREEN_WIDTH 80

/* What is not UTF-8, control characters, and those that break a line or reverse later text. */
static bool disturbs(gunichar point)
{
	return point < 0x20 || (point >= 0x7f && point < 0xa0) || point > 0x10ffff ||
	       (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

/* The length of the harmless text at the start of @text, up to the first @separator. */
static size_t safe_length(const char *text, const char *separator)
{
	const char *end = text;

	while (!disturbs(*end & 0x80 ? g_utf8_get_char_validated(end, -1) : (gunichar)*end) &&
	       !(separator && g_str_has_prefix(end, separator)))
		end = g_utf8_next_char(end);
	return end - text;
}

/* @replacement stands for the first byte of @separator, or else its code does. */
static void append(GString *to, const char *text, const char *separator, const char *replacement)
{
	for (;; text++) {
		size_t length = safe_length(text, separator);

		g_string_append_len(to, text, (gssize)length);
		text += length;
		if (!*text)
			return;
		if (replacement && *text == *separator)
			g_string_append(to, replacement);
		else
			g_string_append_printf(to, "\\x%02x", (unsigned char)*text);
	}
}

void pmc_append_escaped(GString *to, const char *text, const char *separator)
{
	append(to, text, separator, NULL);
}

char *pmc_terminal_text(const char *text)
{
	GString *safe = g_string_new(NULL);

	pmc_append_escaped(safe, text ?: "", NULL);
	return g_string_free(safe, false);
}

void pmc_put_text(FILE *out, const char *text)
{
	g_autofree char *safe = pmc_terminal_text(text);

	fputs(safe, out);
}

void pmc_put_paragraph(FILE *out, const char *lead, const char *text)
{
	g_autofree char *safe = pmc_terminal_text(text);
	size_t column = strlen(lead);
	bool first = true;

	fputs(lead, out);
	for (const char *word = safe; *word; first = false) {
		size_t length = strcspn(word, " ");

		if (!first && column + 1 + length > SCREEN_WIDTH) {
			fputs("\n   ", out);
			column = 3;
		}
		if (!first)
			fputc(' ', out);
		fwrite(word, 1, length, out);
		column += length + !first;
		word += length + strspn(word + length, " ");
	}
	fputc('\n', out);
}

bool pmc_looks_like_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

void pmc_append_csv(GString *to, const char *text)
{
	/* Where the decimal mark is a comma, spreadsheets split at semicolons. */
	bool quoted = strpbrk(text, ",;\"");

	if (quoted)
		g_string_append_c(to, '"');
	if (pmc_looks_like_formula(text))
		g_string_append_c(to, '\'');
	append(to, text, "\"", "\"\"");
	if (quoted)
		g_string_append_c(to, '"');
}
