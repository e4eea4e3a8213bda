// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Accounting for what no format read: a line with an event's name and a count is reported. */
#include "import/formats/perf.h"

/* What parts the words or the fields of any format. Names may have the last two within them. */
#define BREAKS " \t\n,;|@!~^&\"'()[]{}<>*"
#define ALL_BREAKS BREAKS ":="

/* Outputs that are not read, each with a text that only it has. */
static const struct {
	const char *sign, *name, *fix;
} foreign[] = {
	{ " #/op", "JMH's output", "run the benchmark under perf stat" },
	{ "\"primaryMetric\"", "JMH's JSON", "run the benchmark under perf stat" },
	{ "CpuCount", "likwid's timeline", "run likwid-perfctr without -t, or perf stat with -I" },
	{ "\"cpu in mhz\"", "the JSON of PAPI 6.0", "measure with PAPI 7 or later" },
	{ "L3MISS,", "PCM's CSV", "run pcm without -csv" },
	{ "L3MISS;", "PCM's CSV", "run pcm without -csv" },
};

static struct pmc_span next_word(const char *at, const char *breaks)
{
	struct pmc_span word = { at + strspn(at, breaks) };

	word.length = strcspn(word.at, breaks);
	while (g_ascii_isdigit(*word.at) && word.at[word.length] == ',' &&
	       g_ascii_isdigit(word.at[word.length + 1]))
		word.length += 1 + strspn(word.at + word.length + 1, "0123456789.%");
	return word;
}

static enum pmc_name_kind kind_of(GHashTable *names, struct pmc_span word)
{
	while (word.length && strchr(":=.", pmc_span_end(word)[-1]))
		word.length--;
	return g_ascii_isalpha(*word.at) ? pmc_name_kind(names, word) : PMC_NAME_NONE;
}

/* What follows these is a command line's list of events. */
static bool is_event_option(struct pmc_span word)
{
	return pmc_span_is(word, "-e") || pmc_span_starts(word, "--event") ||
	       pmc_span_is(word, "-g") || pmc_span_is(word, "-M");
}

struct pmc_span pmc_find_event(GHashTable *names, const char *line)
{
	for (int pass = 0; pass < 2; pass++) {
		const char *breaks = pass ? ALL_BREAKS : BREAKS;
		struct pmc_span word = next_word(line, breaks);

		for (; word.length && !is_event_option(word);
		     word = next_word(pmc_span_end(word), breaks))
			if (kind_of(names, word) == PMC_NAME_EVENT)
				return word;
	}
	return pmc_span_of("");
}

/* Beside an ordinary word like "cycles" only a whole number is a count, and not a metric. */
static bool is_count(struct pmc_span word, bool whole)
{
	struct pmc_number number;

	whole &= !word.length || !strchr("kKMG", pmc_span_end(word)[-1]);
	word.length -= word.length && strchr(".kKMG", pmc_span_end(word)[-1]);
	if (pmc_number_read(word, &number))
		return !whole || !number.has_decimals;
	return !whole && word.length && g_ascii_isdigit(*word.at) &&
	       strspn(word.at, "0123456789.,") >= word.length;
}

const char *pmc_find_count(GHashTable *names, const char *line)
{
	struct pmc_span last = pmc_span_of(""), word = next_word(line, ALL_BREAKS), event;
	const char *first = NULL;

	for (; word.length && !is_event_option(word);
	     last = word, word = next_word(pmc_span_end(word), ALL_BREAKS)) {
		if (!first && is_count(word, false))
			first = word.at;
		if ((is_count(last, true) && kind_of(names, word) >= PMC_NAME_COMMON) ||
		    (is_count(word, true) && kind_of(names, last) >= PMC_NAME_COMMON))
			return first;
	}
	if (!first)
		return NULL;
	event = pmc_find_event(names, line);
	return event.length ? MIN(first, event.at) : NULL;
}

static bool holds_count(const struct pmc_importer *importer, const char *text, bool whole_line)
{
	char separator[PMC_SEPARATOR_SIZE];
	g_autofree char *ascii = NULL;

	if (pmc_after(text, PMC_OWN_WARNING))
		return false;
	/* Without its share, a scaled count would pass for an exact one. */
	if (whole_line && text >= importer->claimed && pmc_perf_is_share(text))
		return true;
	if (!g_str_is_ascii(text)) {
		g_autofree char *valid = g_utf8_make_valid(text, -1);

		ascii = g_str_to_ascii(valid, "C");
		text = ascii;
		/* Under perf's heading, whatever its event is called. */
		if (whole_line && g_ascii_isdigit(*text) && importer->run_info.has_heading)
			return true;
	}
	return strstr(text, "\"counter-value\"") || pmc_find_count(importer->names, text) ||
	       (ascii && whole_line && pmc_perf_separator(text, separator));
}

void pmc_unread_add(struct pmc_importer *importer, size_t line)
{
	size_t *lines = importer->unread, at = 0;

	while (at < importer->n_unread && lines[at] < line)
		at++;
	if (at == G_N_ELEMENTS(importer->unread) || (at < importer->n_unread && lines[at] == line))
		return;
	importer->n_unread = MIN(importer->n_unread + 1, G_N_ELEMENTS(importer->unread));
	memmove(&lines[at + 1], &lines[at], (importer->n_unread - at - 1) * sizeof(*lines));
	lines[at] = line;
}

void pmc_unread_check(struct pmc_importer *importer, const char *text, bool whole_line)
{
	if (*text && importer->n_unread < G_N_ELEMENTS(importer->unread) &&
	    holds_count(importer, text, whole_line))
		pmc_unread_add(importer, importer->line);
}

void pmc_unread_survey(struct pmc_importer *importer, const char *text)
{
	const char *sign = text;

	for (size_t i = 0; i < G_N_ELEMENTS(foreign) && !importer->foreign; i++) {
		if (strstr(text, foreign[i].sign)) {
			importer->foreign = foreign[i].name;
			importer->foreign_fix = foreign[i].fix;
		}
	}
	importer->is_empty = !text[strspn(text, "\n")];
	while (!importer->has_percentages && (sign = strchr(sign, '%'))) {
		importer->has_percentages =
			sign > text && (g_ascii_isdigit(sign[-1]) || sign[-1] == ' ');
		sign++;
	}
}

int pmc_unread_refuse(struct pmc_importer *importer)
{
	struct pmc_error *error = importer->error;

	if (importer->is_empty)
		return pmc_fail(error, -EINVAL, "it is empty");
	if (importer->foreign) {
		pmc_error_set(error, "this is %s, which pmcctl does not read", importer->foreign);
		pmc_error_fix(error, "%s", importer->foreign_fix);
	} else if (importer->n_unread) {
		pmc_import_error(importer, importer->unread[0],
				 "it seems to hold a count, but cannot be read");
		pmc_error_fix(error,
			      "write it in ASCII as 'EVENT: 123', with '#' before any remark");
	} else if (importer->has_percentages) {
		pmc_error_set(error, "it has percentages, but not the counts behind them");
		pmc_error_fix(error,
			      "give it the counts, as perf stat prints them without --metric-only");
	} else {
		pmc_error_set(error, "no counts found in it");
		pmc_error_fix(error,
			      "give it a --json record, the output of perf stat (which goes to %s",
			      "standard error) or likwid-perfctr, or lines like 'EVENT: 123'");
	}
	return -EINVAL;
}

void pmc_unread_warn(const struct pmc_importer *importer, struct pmc_record *record)
{
	if (importer->foreign && !record->saved)
		pmc_record_warn(record, "the file also holds %s, which is not read",
				importer->foreign);
	for (size_t i = 0; i < importer->n_unread; i++)
		pmc_record_warn(record, "line %zu seems to hold a count, but was not read%s",
				importer->unread[i],
				i + 1 == G_N_ELEMENTS(importer->unread) ?
					"; later such lines are not listed" :
					"");
}
