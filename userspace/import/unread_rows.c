// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Telling a row that no format could read from a program's own output, so that it is reported. */
#include "import/formats/perf.h"

/* What parts the words or the fields of any format, and quotes. */
#define BREAKS " \t,;|@!~^&\""

static struct pmc_span next_word(const char *at)
{
	at += strspn(at, BREAKS);
	return (struct pmc_span){ at, strcspn(at, BREAKS) };
}

static bool is_number(struct pmc_span word, bool whole)
{
	struct pmc_number number;

	return pmc_number_read(word, &number) && !(whole && number.has_decimals);
}

/* VALUE [UNIT] EVENT. In a command line, such as "-r 5 -e EVENT", an option stands between. */
static bool has_value_and_event(GHashTable *names, const char *line, enum pmc_name_kind least)
{
	struct pmc_span word = next_word(line), last = pmc_span_of(""), earlier = last;

	for (; word.length; earlier = last, last = word, word = next_word(pmc_span_end(word))) {
		bool valued =
			is_number(last, true) ||
			(is_number(earlier, false) && !is_number(last, false) && last.at[0] != '-');

		if (valued && pmc_name_kind(names, word) >= least)
			return true;
	}
	return false;
}

/* As in a list, or in likwid's tables. */
static bool starts_with_event(GHashTable *names, const char *line)
{
	struct pmc_span name = next_word(line);
	const char *rest = pmc_span_end(name);

	if (name.length && (rest[-1] == ':' || rest[-1] == '='))
		name.length--;
	return pmc_name_kind(names, name) >= PMC_NAME_COMMON && strpbrk(rest, "0123456789");
}

/* Whatever its event is called: the columns of perf stat -x, or a line under perf's heading. */
static bool has_row_shape(const struct pmc_importer *importer, const char *line)
{
	if (!g_ascii_isdigit(*line))
		return false;
	return importer->run_info.has_heading || pmc_perf_csv_has_tail(line);
}

static bool names_a_count(GHashTable *names, const char *line, enum pmc_name_kind least)
{
	return strstr(line, "\"counter-value\"") || has_value_and_event(names, line, least);
}

static bool holds_count(const struct pmc_importer *importer, const char *line)
{
	g_autofree char *valid = NULL;
	g_autofree char *ascii = NULL;

	/* The formats have judged its shape, and know the lines of perf stat -v for no rows. */
	if (g_str_is_ascii(line))
		return names_a_count(importer->names, line, PMC_NAME_EVENT);
	valid = g_utf8_make_valid(line, -1);
	ascii = g_str_to_ascii(valid, "C");
	return names_a_count(importer->names, ascii, PMC_NAME_COMMON) ||
	       starts_with_event(importer->names, ascii) || has_row_shape(importer, ascii);
}

void pmc_unread_check(struct pmc_importer *importer, const char *line)
{
	if (importer->n_unread < G_N_ELEMENTS(importer->unread) && holds_count(importer, line))
		importer->unread[importer->n_unread++] = importer->line;
}

void pmc_unread_warn(const struct pmc_importer *importer, struct pmc_record *record)
{
	for (size_t i = 0; i < importer->n_unread; i++)
		pmc_record_warn(record, "line %zu seems to hold a count, but was not read%s",
				importer->unread[i],
				i + 1 == G_N_ELEMENTS(importer->unread) ?
					"; later such lines are not listed" :
					"");
}
