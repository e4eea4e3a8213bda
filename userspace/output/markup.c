// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Markdown and LaTeX: any text as text, and the sentences around a report's tables as paragraphs. */
#include <string.h>

#include "output/markup.h"
#include "output/memory.h"

/* How pmc_put_paragraph() indents all lines but the first. */
#define CONTINUATION 4

static struct {
	FILE *stream, *below;
	enum pmc_format format;
	GString *line;
	bool in_paragraph;
} document;

/* In commands that need no package. [ and * could be taken for arguments of the \\ before them. */
static const char *const in_latex[128] = {
	['\\'] = "\\textbackslash{}",
	['^'] = "\\textasciicircum{}",
	['~'] = "\\textasciitilde{}",
	['<'] = "\\textless{}",
	['>'] = "\\textgreater{}",
	['|'] = "\\textbar{}",
	['`'] = "\\textasciigrave{}",
	['\''] = "\\textquotesingle{}",
	['"'] = "\\texttt{\\char34}",
	['['] = "{[}",
	['*'] = "{*}",
};

static void put_latex(FILE *out, const char *text)
{
	for (const char *at = text; *at; at++) {
		if (!(*at & 0x80) && in_latex[(int)*at])
			fputs(in_latex[(int)*at], out);
		else
			fprintf(out, "%s%c", strchr("{}$&#_%", *at) ? "\\" : "", *at);
		/* These would join into a dash or a quotation mark. */
		if (strchr("-,", *at) && at[1] == *at)
			fputs("{}", out);
	}
}

static bool is_markdown(const char *text, const char *at)
{
	if (*at == '_')
		return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
	return strchr("\\`*[]<>|&~$#", *at);
}

static void put_markdown(FILE *out, const char *text)
{
	for (const char *at = text; *at; at++)
		fprintf(out, "%s%c", is_markdown(text, at) ? "\\" : "", *at);
}

void pmc_put_marked_up(FILE *out, enum pmc_format format, const char *text)
{
	for (; *text == ' '; text++)
		fputs(format == PMC_FORMAT_LATEX ? "~" : "&nbsp;", out);
	(format == PMC_FORMAT_LATEX ? put_latex : put_markdown)(out, text);
}

static void end_paragraph(void)
{
	if (document.in_paragraph)
		fputc('\n', document.below);
	document.in_paragraph = false;
}

/* Returns the rest of a @line whose start Markdown would take for a list, a rule or a heading. */
static const char *disarm(const char *line)
{
	int digits = (int)strspn(line, "0123456789");

	if (!line[digits] || !strchr(digits ? ".)" : "-+=:", line[digits]))
		return line;
	fprintf(document.below, "%.*s\\%c", digits, line, line[digits]);
	for (line += digits + 1; *line == ' '; line++)
		fputc(' ', document.below);
	return line;
}

static void end_line(void)
{
	size_t indent = strspn(document.line->str, " ");
	const char *line = document.line->str + indent;

	if (indent != CONTINUATION || !*line)
		end_paragraph();
	if (*line) {
		if (document.format == PMC_FORMAT_MARKDOWN)
			line = disarm(line);
		else if (!document.in_paragraph)
			fputs("\\noindent ", document.below);
		pmc_put_marked_up(document.below, document.format, line);
		fputc('\n', document.below);
		document.in_paragraph = true;
	}
	g_string_truncate(document.line, 0);
}

static ssize_t take(void *cookie, const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (bytes[i] == '\n')
			end_line();
		else
			g_string_append_c(document.line, bytes[i]);
	}
	return (ssize_t)size;
}

FILE *pmc_document_open(FILE *out, enum pmc_format format)
{
	if (!pmc_is_markup(format))
		return out;
	g_assert(!document.stream);
	document.below = out;
	document.format = format;
	document.line = g_string_new(NULL);
	document.stream =
		pmc_need(fopencookie(NULL, "w", (cookie_io_functions_t){ .write = take }));
	return document.stream;
}

FILE *pmc_document_below(FILE *out, enum pmc_format *format)
{
	if (!out || out != document.stream)
		return out;
	fflush(out);
	end_line();
	end_paragraph();
	*format = document.format;
	return document.below;
}

void pmc_document_close(FILE *stream)
{
	enum pmc_format format;

	if (pmc_document_below(stream, &format) == stream)
		return;
	fclose(stream);
	g_string_free(document.line, true);
	document.stream = NULL;
}
