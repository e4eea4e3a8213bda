/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Pieces of a line, so that one grammar after another can try it without changing it. */
#ifndef PMC_IMPORT_SPAN_H
#define PMC_IMPORT_SPAN_H

#include <glib.h>
#include <stdbool.h>
#include <string.h>

struct pmc_span {
	const char *at;
	size_t length;
};

/* The precision for "%.*s": messages quote at most this much of the input. */
static inline int pmc_span_quoted(struct pmc_span span)
{
	return (int)MIN(span.length, 80);
}

static inline bool pmc_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* ASCII's "substitute" stands for a NUL. Dropping that would join the digits on its two sides. */
#define PMC_SUB 0x1a

/* What means nothing at either end of a line. */
static inline bool pmc_is_padding(char c)
{
	return pmc_is_blank(c) || c == PMC_SUB || c == '`';
}

static inline const char *pmc_skip_blanks(const char *at)
{
	while (pmc_is_blank(*at))
		at++;
	return at;
}

/* What follows @prefix in @text, or NULL if @text does not start with it. */
static inline const char *pmc_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) ? NULL : text + length;
}

static inline struct pmc_span pmc_span_between(const char *start, const char *end)
{
	return (struct pmc_span){ start, (size_t)(end - start) };
}

static inline struct pmc_span pmc_span_of(const char *text)
{
	return (struct pmc_span){ text, strlen(text) };
}

static inline const char *pmc_span_end(struct pmc_span span)
{
	return span.at + span.length;
}

static inline bool pmc_span_is(struct pmc_span span, const char *text)
{
	return span.length == strlen(text) && !memcmp(span.at, text, span.length);
}

static inline bool pmc_span_starts(struct pmc_span span, const char *prefix)
{
	return span.length >= strlen(prefix) && !memcmp(span.at, prefix, strlen(prefix));
}

static inline bool pmc_span_has(struct pmc_span span, char c)
{
	return span.length && memchr(span.at, c, span.length);
}

/* To g_free(). */
static inline char *pmc_span_dup(struct pmc_span span)
{
	return g_strndup(span.at, span.length);
}

struct pmc_span pmc_span_trim(struct pmc_span span);
/* The word that starts at @at, after any blanks; empty at the end of the line. */
struct pmc_span pmc_span_word(const char *at);
/* Whether @span is digits and nothing else. */
bool pmc_span_is_digits(struct pmc_span span);
/* The number in "CPU12" for the prefix "CPU", up to INT_MAX; -1 for anything else. */
int pmc_span_index(struct pmc_span span, const char *prefix);
/* The power of ten of a suffix such as the K of "524 K", or 0. */
int pmc_power_of(char suffix);

/* A line's cells, trimmed and without their quotes. */
struct pmc_cells {
	const struct pmc_span *at; /* a few empty ones follow, so that looking ahead is safe */
	size_t n;
	const char *separator; /* "" for columns of words */
};

/* Cuts at most @max cells, which last until @room, an array of spans, is used again. */
struct pmc_cells pmc_cut(GArray *room, const char *line, const char *separator, size_t max);

#endif
