/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A list of sentences, in which none is repeated. */
#ifndef PMC_OUTPUT_SENTENCES_H
#define PMC_OUTPUT_SENTENCES_H

#include <stdarg.h>
#include <stdbool.h>

#include "lib/common/notes.h"
#include "output/memory.h"

struct pmc_sentences {
	GPtrArray *lines;
	GHashTable *seen; /* private */
};

struct pmc_sentences *pmc_sentences_new(void);
/* Takes NULL. */
void pmc_sentences_free(struct pmc_sentences *sentences);
void pmc_say(struct pmc_sentences *to, const char *format, ...) PMC_PRINTF(2, 3);
void pmc_say_v(struct pmc_sentences *to, const char *format, va_list args) PMC_PRINTF(2, 0);
bool pmc_has_said(const struct pmc_sentences *sentences, const char *sentence);
/* Adds those that the library has left. */
void pmc_say_notes(struct pmc_sentences *to, const struct pmc_notes *notes);

#endif
