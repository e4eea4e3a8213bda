// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Lists of "NAME: value", as PAPI programs and nanoBench print them. A name that comes again starts
 * a new run. Values may be means for one iteration, so here "1.234" needs evidence.
 */
#include <math.h>

#include "import/formats/formats.h"

#define MAX_PLACES 9

struct entry {
	struct pmc_span name, value;
	struct pmc_number number;
	enum pmc_name_kind kind;
	size_t line;
};

struct list {
	GPtrArray *entries; /* of the run that is being read */
	GHashTable *seen; /* their names */
	size_t gap; /* the first line of other text among them, or 0 */
	bool marks_known;
	unsigned int marks; /* the decimal marks of all the file's lists */
};

static void *new_state(void)
{
	struct list *list = g_new0(struct list, 1);

	list->entries = g_ptr_array_new_with_free_func(g_free);
	list->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return list;
}

static void free_state(void *state)
{
	struct list *list = state;

	g_ptr_array_unref(list->entries);
	g_hash_table_unref(list->seen);
	g_free(list);
}

/* Where the name ends and the value starts: at the last ':' or '=', else at the first gap. */
static bool split(struct pmc_span line, struct entry *entry, bool *punctuated)
{
	const char *end = line.at, *at = NULL;

	while (end < pmc_span_end(line) && *end != '#' && *end != '(')
		end++;
	for (const char *c = line.at; c < end; c++)
		if (*c == ':' || *c == '=')
			at = c;
	*punctuated = at && at + 1 < end && !g_ascii_isalpha(at[1]);
	if (!*punctuated) {
		at = line.at + strcspn(line.at, " \t,;\n");
		if (at >= end)
			return false;
	}
	if (end > at + 1 && (end[-1] == ',' || end[-1] == ';'))
		end--;
	/* These are columns, and no decimal comma. */
	if (*at == ',' && pmc_span_has(pmc_span_between(at + 1, end), ','))
		return false;
	entry->name = pmc_span_trim(pmc_span_between(line.at, at));
	entry->value = pmc_span_trim(pmc_span_between(at + 1, end));
	return true;
}

/* perf stat -v prints "EVENT: [CPU:] COUNT ENABLED RUNNING" before its real report. */
static bool is_perf_verbose(const char *line)
{
	const char *at = strrchr(line, ':');
	struct pmc_span word;

	if (!at)
		return false;
	at++;
	for (int i = 0; i < 3; i++) {
		word.at = pmc_skip_blanks(at);
		word.length = strspn(word.at, "0123456789");
		if (!word.length)
			return false;
		at = pmc_span_end(word);
	}
	return !*at;
}

/* Returns 1 for an entry, 0 for other text, and -1 for an event whose value is no number. */
static int parse(struct pmc_importer *importer, struct pmc_span line, struct entry *entry)
{
	bool punctuated;

	if (!line.length || !g_ascii_isalpha(line.at[0]) || !split(line, entry, &punctuated) ||
	    !entry->value.length)
		return 0;
	entry->kind = pmc_name_kind(importer->names, entry->name);
	if (entry->kind < (punctuated ? PMC_NAME_SHAPED : PMC_NAME_EVENT))
		return 0;
	if (!pmc_name_may_be_event(entry->name, entry->kind))
		return 0;
	if (pmc_number_read(entry->value, &entry->number) || pmc_is_missing(entry->value))
		return 1;
	if (entry->kind == PMC_NAME_EVENT && punctuated && g_ascii_isdigit(entry->value.at[0]))
		return -1;
	return 0;
}

/* The decimal mark of the file's lists, or 0 if they show none or both. */
static unsigned int decimal_mark(struct pmc_importer *importer, struct list *list)
{
	const char *at = importer->text.at;

	if (importer->decimal_mark)
		return importer->decimal_mark;
	/* Each line ends in a newline, except that the current one may end in a NUL. */
	while (!list->marks_known && at < pmc_span_end(importer->text)) {
		struct pmc_span text = { at, strcspn(at, "\n") };
		struct entry entry;

		if (parse(importer, text, &entry) == 1 && entry.kind >= PMC_NAME_COMMON)
			list->marks |= entry.number.decimal_mark;
		at += text.length + 1;
	}
	list->marks_known = true;
	return list->marks == (PMC_MARK_POINT | PMC_MARK_COMMA) ? 0 : list->marks;
}

/* Settles ambiguous marks, and returns the decimal places that the known events need. */
static int settle(struct pmc_importer *importer, struct list *list, bool *means)
{
	int places = 0;

	pmc_for_each(struct entry, entry, list->entries) {
		unsigned int mark = entry->number.ambiguous_mark ? decimal_mark(importer, list) : 0;

		if (mark)
			pmc_number_settle(&entry->number, mark);
		if (entry->kind < PMC_NAME_COMMON)
			continue;
		if (entry->number.ambiguous_mark)
			return pmc_import_ambiguous(importer, entry->line, entry->value);
		places = MAX(places, pmc_number_places(&entry->number));
		*means |= entry->number.has_decimals && entry->number.exponent < 0;
	}
	return MIN(places, MAX_PLACES);
}

static int add_entry(struct pmc_importer *importer, struct pmc_record *record,
		     const struct entry *entry, int places, bool means)
{
	const struct pmc_number *number = &entry->number;
	enum pmc_status status = means || number->rounded ? PMC_ESTIMATED : PMC_COUNTED;
	g_autofree char *name = pmc_span_dup(entry->name);
	struct pmc_count *count;
	uint64_t value;
	bool fits = pmc_number_scale(number, places, &value) && (means || !number->negative);

	/* Something like "TOTAL_TIME: 0.25" among the counts. */
	if (entry->kind < PMC_NAME_COMMON &&
	    (!fits || number->ambiguous_mark || pmc_number_places(number) > places))
		return 0;
	if (!fits) {
		pmc_import_error(importer, entry->line, "'%.*s' is %s to be a count",
				 pmc_span_quoted(entry->value), entry->value.at,
				 number->negative ? "too low" : "too large");
		return -EINVAL;
	}
	count = pmc_name_add_count(record, name);
	if (number->negative)
		count->note = "below zero: lost in the noise of the tool's own overhead";
	else if (!pmc_is_missing(entry->value))
		pmc_record_add(record, count, pmc_at(0, 0, PMC_ALL), value, status);
	return 0;
}

/*
 * Counts are whole, so means are multiplied by the least power of ten that makes them so. A larger
 * factor would pass off a value with two digits as one that is large enough to judge an identity.
 */
static int add_entries(struct pmc_importer *importer, struct list *list, struct pmc_record *record)
{
	bool means = false;
	int places = settle(importer, list, &means), result = MIN(places, 0);

	record->tool = "a list of counts";
	for (size_t i = 0; i < list->entries->len && !result; i++)
		result = add_entry(importer, record, list->entries->pdata[i], places, means);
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

static int end_run(struct pmc_importer *importer, void *state)
{
	enum pmc_name_kind needed = importer->takes_words ? PMC_NAME_COMMON : PMC_NAME_EVENT;
	enum pmc_name_kind best = PMC_NAME_NONE;
	struct list *list = state;
	int result = 0;

	pmc_for_each(const struct entry, entry, list->entries)
		best = MAX(best, entry->kind);
	if (best >= needed) {
		struct pmc_record *record = pmc_record_new();

		result = pmc_import_add_record(importer, record) ?:
				 add_entries(importer, list, record);
	}
	pmc_for_each(const struct entry, entry, list->entries)
		if (best < needed && entry->kind == PMC_NAME_COMMON)
			pmc_unread_add(importer, entry->line);
	g_ptr_array_set_size(list->entries, 0);
	g_hash_table_remove_all(list->seen);
	list->gap = 0;
	return result;
}

static int read_line(struct pmc_importer *importer, void *state, const char *line)
{
	struct entry entry = { .line = importer->line }, *added;
	int result = parse(importer, pmc_span_of(line), &entry);
	g_autofree char *name = NULL;
	struct list *list = state;

	if (result <= 0 && is_perf_verbose(line))
		return 1;
	if (result <= 0)
		return result ? pmc_import_not_a_count(importer, entry.value, entry.name) : 0;
	importer->rest = pmc_span_end(entry.value);
	name = pmc_span_dup(entry.name);
	result = g_hash_table_contains(list->seen, name) ? end_run(importer, list) : 0;
	if (result)
		return result;
	if (list->entries->len == PMC_IMPORT_MAX_EVENTS)
		return pmc_import_too_many_events(importer);
	if (list->entries->len && !list->gap) {
		const struct entry *previous = list->entries->pdata[list->entries->len - 1];

		if (importer->last_gap > previous->line)
			list->gap = importer->last_gap;
	}
	added = g_new(struct entry, 1);
	*added = entry;
	g_ptr_array_add(list->entries, added);
	g_hash_table_add(list->seen, g_steal_pointer(&name));
	return 1;
}

const struct pmc_import_format pmc_name_value_format = {
	.read_line = read_line,
	.end = end_run,
	.new_state = new_state,
	.free_state = free_state,
};
