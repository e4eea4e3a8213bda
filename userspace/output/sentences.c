// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A list of sentences, in which none is repeated. */
#include "output/sentences.h"

struct pmc_sentences *pmc_sentences_new(void)
{
	struct pmc_sentences *sentences = g_new(struct pmc_sentences, 1);

	sentences->lines = g_ptr_array_new_with_free_func(g_free);
	sentences->seen = g_hash_table_new(g_str_hash, g_str_equal);
	return sentences;
}

void pmc_sentences_free(struct pmc_sentences *sentences)
{
	if (!sentences)
		return;
	g_hash_table_unref(sentences->seen);
	g_ptr_array_unref(sentences->lines);
	g_free(sentences);
}

void pmc_say_v(struct pmc_sentences *to, const char *format, va_list args)
{
	char *text = g_strdup_vprintf(format, args);

	if (g_hash_table_contains(to->seen, text)) {
		g_free(text);
		return;
	}
	g_hash_table_add(to->seen, text);
	g_ptr_array_add(to->lines, text);
}

void pmc_say(struct pmc_sentences *to, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	pmc_say_v(to, format, args);
	va_end(args);
}

void pmc_say_notes(struct pmc_sentences *to, const struct pmc_notes *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		pmc_say(to, "%s", notes->lines[i]);
}

bool pmc_has_said(const struct pmc_sentences *sentences, const char *sentence)
{
	return g_hash_table_contains(sentences->seen, sentence);
}
