// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Telling a row that no format could read from a program's own output, so that it is reported. */
#include <stdlib.h>

#include "import/importer.h"

/* What parts the words or the fields of any format, and quotes. */
#define BREAKS " \t,;|@!~^&\""

/* Turns U+FF01 to U+FF5E into the ASCII that they stand for. Returns whether it was ASCII before. */
static bool narrow(char *text)
{
	bool ascii = true;

	for (const unsigned char *in = (unsigned char *)text; *in; text++) {
		int code = 0;

		ascii = ascii && *in < 0x80;
		if (in[0] == 0xef && (in[1] & 0xfe) == 0xbc && (in[2] & 0xc0) == 0x80)
			code = (in[1] & 1) << 6 | (in[2] & 0x3f);
		if (code && code <= '~' - ' ') {
			*text = (char)(' ' + code);
			in += 3;
		} else {
			*text = (char)*in++;
		}
	}
	*text = '\0';
	return ascii;
}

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
static bool has_value_and_event(json_t *names, const char *line, enum pmc_name_kind least)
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
static bool starts_with_event(json_t *names, const char *line)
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
	if (!pmc_is_digit(*line))
		return false;
	return importer->facts.framed || pmc_perf_csv_has_tail(line);
}

static bool holds_count(const struct pmc_importer *importer, char *line)
{
	bool ascii = narrow(line);

	if (strstr(line, "\"counter-value\"") ||
	    has_value_and_event(importer->names, line, ascii ? PMC_NAME_EVENT : PMC_NAME_COMMON))
		return true;
	/* The formats have judged such lines in ASCII, and know those of perf stat -v for no rows. */
	return !ascii &&
	       (starts_with_event(importer->names, line) || has_row_shape(importer, line));
}

int pmc_unread_check(struct pmc_importer *importer, const char *line)
{
	char *copy;

	if (!*line || importer->n_unread == PMC_COUNT_OF(importer->unread))
		return 0;
	copy = strdup(line);
	if (!copy)
		return pmc_import_no_memory(importer);
	if (holds_count(importer, copy))
		importer->unread[importer->n_unread++] = importer->line;
	free(copy);
	return 0;
}

void pmc_unread_warn(const struct pmc_importer *importer, struct pmc_record *record)
{
	for (size_t i = 0; i < importer->n_unread; i++)
		pmc_record_warn(record, "line %zu seems to hold a count, but was not read%s",
				importer->unread[i],
				i + 1 == PMC_COUNT_OF(importer->unread) ?
					"; later such lines are not listed" :
					"");
}
