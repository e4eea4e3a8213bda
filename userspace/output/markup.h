/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Markdown and LaTeX: any text as text, and the sentences around a report's tables as paragraphs. */
#ifndef PMC_OUTPUT_MARKUP_H
#define PMC_OUTPUT_MARKUP_H

#include "output/table.h"

/* @text is safe for a terminal already. Its leading spaces are kept. */
void pmc_put_marked_up(FILE *out, enum pmc_format format, const char *text);

/*
 * Returns a stream for a report for people, on which lines become paragraphs and tables take
 * @format. That is @out itself unless @format is a markup. One can be open at a time.
 */
FILE *pmc_document_open(FILE *out, enum pmc_format format);
/* Takes whatever that returned. A failure shows on the stream below. */
void pmc_document_close(FILE *stream);
/* For table.c: if @out is a document, ends its paragraph and gives its format and real stream. */
FILE *pmc_document_below(FILE *out, enum pmc_format *format);

#endif
