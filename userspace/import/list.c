// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Lists of "NAME: value", as PAPI programs and nanoBench print them. A name that comes again starts
 * a new run. Values may be means for one iteration, so here "1.234" needs evidence.
 */
#include <math.h>
#include <stdlib.h>

#include "import/importer.h"

#define MAX_PLACES 9

struct entry {
	struct pmc_span name, value;
	struct pmc_number number;
	enum pmc_name_kind kind;
	size_t line;
};

struct pmc_list {
	struct entry entries[PMC_IMPORT_MAX_EVENTS];
	size_t n, gap;
	json_t *seen; /* the names in @entries */
	/* Lists of ordinary words like "cycles", which count only if the file has nothing else. */
	struct pmc_records weak;
	bool surveyed;
	unsigned int marks; /* once @surveyed: the decimal marks of all the file's lists */
};

/* Where the name ends and the value starts: at the last ':' or '=', else at the first gap. */
static bool split(struct pmc_span line, struct entry *entry, bool *punctuated)
{
	const char *end = line.at, *at = NULL;

	while (end < pmc_span_end(line) && *end != '#' && *end != '(')
		end++;
	for (const char *c = line.at; c < end; c++)
		if (*c == ':' || *c == '=')
			at = c;
	*punctuated = at && at + 1 < end && !pmc_is_letter(at[1]);
	if (!*punctuated) {
		at = line.at + strcspn(line.at, " \t,;\n");
		if (at >= end)
			return false;
	}
	if (end > at + 1 && (end[-1] == ',' || end[-1] == ';'))
		end--;
	entry->name = pmc_span_trim(pmc_span_between(line.at, at));
	entry->value = pmc_span_trim(pmc_span_between(at + 1, end));
	return true;
}

/* perf stat -v prints "EVENT: COUNT ENABLED RUNNING" before its real report. */
static bool is_perf_verbose(struct pmc_span value)
{
	const char *at = value.at;
	struct pmc_span word;

	for (int i = 0; i < 3; i++) {
		word.at = pmc_skip_blanks(at);
		word.length = strspn(word.at, "0123456789");
		if (!word.length)
			return false;
		at = pmc_span_end(word);
	}
	return at == pmc_span_end(value);
}

/* Returns 1 for an entry, 0 for other text, and -1 for an event whose value is no number. */
static int parse(struct pmc_importer *importer, struct pmc_span line, struct entry *entry)
{
	bool punctuated;

	if (!line.length || !pmc_is_letter(line.at[0]) || !split(line, entry, &punctuated) ||
	    !entry->value.length)
		return 0;
	entry->kind = pmc_name_kind(importer->names, entry->name);
	if (entry->kind < (punctuated ? PMC_NAME_SHAPED : PMC_NAME_EVENT))
		return 0;
	/* Programs print "max_size: 8". Events that we do not know come in capitals, or in parts. */
	if (entry->kind == PMC_NAME_SHAPED && entry->name.at[0] >= 'a' &&
	    !pmc_span_has(entry->name, '.') && !pmc_span_has(entry->name, ':'))
		return 0;
	if (pmc_number_read(entry->value, &entry->number) || pmc_is_missing(entry->value))
		return 1;
	if (entry->kind == PMC_NAME_EVENT && punctuated && pmc_is_digit(entry->value.at[0]) &&
	    !is_perf_verbose(entry->value))
		return -1;
	return 0;
}

/* The decimal mark of the file's lists, or 0 if they show none or both. */
static unsigned int decimal_mark(struct pmc_importer *importer)
{
	struct pmc_list *list = importer->list;
	const char *at = importer->text.at;

	if (importer->decimal_mark)
		return importer->decimal_mark;
	/* Each line ends in a newline, except that the current one may end in a NUL. */
	while (!list->surveyed && at < pmc_span_end(importer->text)) {
		struct pmc_span text = { at, strcspn(at, "\n") };
		struct entry entry;

		if (parse(importer, text, &entry) == 1 && entry.kind >= PMC_NAME_COMMON)
			list->marks |= entry.number.proves;
		at += text.length + 1;
	}
	list->surveyed = true;
	return list->marks == (PMC_MARK_POINT | PMC_MARK_COMMA) ? 0 : list->marks;
}

/* Settles the doubts of known events, and returns the decimal places that they need. */
static int settle(struct pmc_importer *importer, bool *means)
{
	struct pmc_list *list = importer->list;
	int places = 0;

	for (struct entry *entry = list->entries; entry < list->entries + list->n; entry++) {
		unsigned int mark = entry->number.doubt ? decimal_mark(importer) : 0;

		if (mark)
			pmc_number_settle(&entry->number, mark);
		if (entry->kind < PMC_NAME_COMMON)
			continue;
		if (entry->number.doubt)
			return pmc_import_ambiguous(importer, entry->line, entry->value);
		if (pmc_number_places(&entry->number) > places)
			places = pmc_number_places(&entry->number);
		*means |= entry->number.has_decimals && entry->number.exponent < 0;
	}
	return places < MAX_PLACES ? places : MAX_PLACES;
}

static int add_entry(struct pmc_importer *importer, struct pmc_record *record,
		     const struct entry *entry, int places, bool means)
{
	const struct pmc_number *number = &entry->number;
	enum pmc_status status = means || number->rounded ? PMC_ESTIMATED : PMC_COUNTED;
	char name[PMC_IMPORT_MAX_NAME + 1];
	struct pmc_count *count;
	uint64_t value;
	bool fits = pmc_number_scale(number, places, &value) && (means || !number->negative);

	/* Something like "TOTAL_TIME: 0.25" among the counts. */
	if (entry->kind < PMC_NAME_COMMON &&
	    (!fits || number->doubt || pmc_number_places(number) > places))
		return 0;
	if (!fits) {
		pmc_import_blame(importer, entry->line, "'%.*s' is %s to be a count",
				 pmc_span_quoted(entry->value), entry->value.at,
				 number->negative ? "too low" : "too large");
		return -EINVAL;
	}
	snprintf(name, sizeof(name), "%.*s", (int)entry->name.length, entry->name.at);
	count = pmc_name_add_count(record, name);
	if (count && number->negative)
		count->note = "below zero: lost in the noise of the tool's own overhead";
	if (number->negative || pmc_is_missing(entry->value))
		return count ? 0 : pmc_import_no_memory(importer);
	if (!count || pmc_record_add(record, count, pmc_at(0, 0, PMC_ALL), value, status))
		return pmc_import_no_memory(importer);
	return 0;
}

/*
 * Counts are whole, so means are multiplied by the least power of ten that makes them so. A larger
 * factor would pass off a value with two digits as one that is large enough to judge an identity.
 */
static int fill(struct pmc_importer *importer, struct pmc_record *record)
{
	struct pmc_list *list = importer->list;
	bool means = false;
	int places = settle(importer, &means), result = places < 0 ? places : 0;

	record->tool = "a list of counts";
	for (size_t i = 0; i < list->n && !result; i++)
		result = add_entry(importer, record, &list->entries[i], places, means);
	if (places > 0) {
		record->scale = pow(10, places);
		pmc_record_warn(
			record,
			"the values have decimals, as means for one iteration do; each count is its value times 1%0*d, and rates are not affected",
			places, 0);
	}
	if (list->gap)
		pmc_import_warn_gap(record, list->gap);
	return result;
}

static int end_run(struct pmc_importer *importer)
{
	enum pmc_name_kind best = PMC_NAME_NONE;
	struct pmc_list *list = importer->list;
	struct pmc_record *record = NULL;
	int result = 0;

	for (size_t i = 0; i < list->n; i++)
		if (list->entries[i].kind > best)
			best = list->entries[i].kind;
	if (best >= PMC_NAME_COMMON) {
		record = pmc_record_new();
		result = record ? fill(importer, record) : pmc_import_no_memory(importer);
	}
	list->n = 0;
	list->gap = 0;
	/* Clearing it would take as long as the longest list so far. */
	json_decref(list->seen);
	list->seen = json_object();
	if (!result && best == PMC_NAME_EVENT)
		return pmc_import_deliver(importer, record);
	if (!result && record && list->weak.n <= PMC_IMPORT_MAX_RECORDS)
		return pmc_records_add(&list->weak, record) ? pmc_import_no_memory(importer) : 0;
	pmc_record_free(record);
	return best == PMC_NAME_EVENT || result == -ENOMEM ? result : 0;
}

int pmc_list_end(struct pmc_importer *importer, bool last)
{
	struct pmc_list *list = importer->list;
	int result = list && list->n ? end_run(importer) : 0;

	if (!list || !last || importer->records.n)
		return result;
	for (size_t i = 0; i < list->weak.n && !result; i++) {
		result = pmc_import_deliver(importer, list->weak.items[i]);
		list->weak.items[i] = NULL;
	}
	return result;
}

void pmc_list_free(struct pmc_importer *importer)
{
	if (!importer->list)
		return;
	json_decref(importer->list->seen);
	pmc_records_free(&importer->list->weak);
	free(importer->list);
}

int pmc_list_line(struct pmc_importer *importer, const char *line)
{
	struct entry entry = { .line = importer->line };
	int result = parse(importer, pmc_span_of(line), &entry);
	char name[PMC_IMPORT_MAX_NAME + 1];
	struct pmc_list *list;

	if (result <= 0)
		return result ? pmc_import_not_a_count(importer, entry.value, entry.name) : 0;
	if (!importer->list) {
		importer->list = calloc(1, sizeof(*importer->list));
		if (!importer->list)
			return pmc_import_no_memory(importer);
		importer->list->seen = json_object();
	}
	list = importer->list;
	snprintf(name, sizeof(name), "%.*s", (int)entry.name.length, entry.name.at);
	result = json_object_get(list->seen, name) ? end_run(importer) : 0;
	if (result)
		return result;
	if (list->n == PMC_IMPORT_MAX_EVENTS)
		return pmc_import_fail(importer, -E2BIG,
				       "more than the limit of %d events in a run",
				       PMC_IMPORT_MAX_EVENTS);
	if (json_object_set_new_nocheck(list->seen, name, json_true()))
		return pmc_import_no_memory(importer);
	if (list->n && !list->gap && importer->last_gap > list->entries[list->n - 1].line)
		list->gap = importer->last_gap;
	list->entries[list->n++] = entry;
	return 1;
}
