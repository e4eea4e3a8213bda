// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Deciding which rows are one run, and making records of them. */
#include <math.h>
#include <stdlib.h>

#include "import/column.h"
#include "record/series.h"

/* An event, a cgroup, a place and two separators; or the first two and a number. */
#define KEY_SIZE (3 * PMC_IMPORT_MAX_NAME + 32)

/* A summary is this close to the sum of the rounded values that it sums up. */
#define SAME_TOTAL 0.001

/* One event in one place. */
struct slot {
	size_t interval; /* the last in which it had a row */
	size_t seen; /* rows in that interval */
	size_t column; /* of the first of them */
};

struct doubt {
	size_t line; /* 0 for none */
	char value[32];
};

struct pmc_run {
	const char *tool;
	double time; /* of the last row; negative without intervals */
	double first_time, longest; /* the end of the first interval; the longest after it */
	size_t interval; /* from 1 */
	size_t last_line, gap;
	double runtime; /* of the last row */
	json_t *slot_index, *column_index, *record_index; /* keys to positions */
	struct slot *slots;
	struct pmc_column *columns;
	struct pmc_records records; /* one for each cgroup */
	size_t n_slots, n_columns;
	struct doubt doubts[2]; /* the first "1.234" and the first "1,234" */
};

static long find(const json_t *index, const char *key)
{
	json_t *position = json_object_get(index, key);

	return position ? (long)json_integer_value(position) : -1;
}

static int remember(json_t *index, const char *key, size_t position)
{
	return json_object_set_new_nocheck(index, key, json_integer((json_int_t)position));
}

static void make_key(char key[KEY_SIZE], const struct pmc_input_row *row, struct pmc_span last)
{
	key = mempcpy(key, row->event.at, row->event.length);
	*key++ = '\n';
	key = mempcpy(key, row->cgroup.at, row->cgroup.length);
	*key++ = '\n';
	*(char *)mempcpy(key, last.at, last.length) = '\0';
}

void pmc_run_free(struct pmc_importer *importer)
{
	struct pmc_run *run = importer->run;

	free(importer->facts.command);
	free(importer->facts.target);
	free(importer->facts.part);
	importer->facts = (struct pmc_run_facts){ 0 };
	importer->run = NULL;
	if (!run)
		return;
	json_decref(run->slot_index);
	json_decref(run->column_index);
	json_decref(run->record_index);
	pmc_records_free(&run->records);
	free(run->slots);
	free(run->columns);
	free(run);
}

/*
 * These tools print whole counts, so the mark in "1,234" groups digits. That is safe only while
 * nothing in the run uses the same mark for decimals, or groups digits with the other one.
 */
static int check_doubts(struct pmc_importer *importer)
{
	const struct doubt *doubts = importer->run->doubts;
	unsigned int marks = importer->facts.marks;

	for (unsigned int i = 0; i < 2 && !importer->decimal_mark; i++)
		if (doubts[i].line && (marks & (i + 1) || (!marks && doubts[!i].line)))
			return pmc_import_ambiguous(importer, doubts[i].line,
						    pmc_span_of(doubts[i].value));
	return 0;
}

static bool sums_up(const struct pmc_record *summary, const struct pmc_record *record)
{
	if (record->saved || summary->counts->len != record->counts->len)
		return false;
	pmc_for_each(const struct pmc_count, count, record->counts) {
		double a = (double)pmc_count_total(count).count;
		double b = (double)pmc_count_total(pmc_record_count(summary, count->index)).count;

		if (strcmp(count->event, pmc_record_count(summary, count->index)->event))
			return false;
		if (fabs(a - b) > SAME_TOTAL * a && !pmc_name_is_clock(pmc_span_of(count->event)))
			return false;
	}
	return true;
}

static void apply_facts(struct pmc_record *record, const struct pmc_run_facts *facts)
{
	if (facts->command)
		record->command = pmc_record_text(record, facts->command);
	if (facts->target && !record->target)
		record->target = pmc_record_text(record, facts->target);
	if (facts->part)
		record->label = pmc_record_text(record, facts->part);
	if (facts->elapsed)
		record->elapsed = facts->elapsed;
	record->repeats = facts->repeats;
}

/* perf's --summary and likwid's STAT table are the run before them once more. */
static bool absorb_summary(struct pmc_importer *importer)
{
	const struct pmc_run *run = importer->run;
	struct pmc_record *last;

	if (!importer->records.n || run->records.n != 1 || run->time >= 0)
		return false;
	last = importer->records.items[importer->records.n - 1];
	if (!sums_up(run->records.items[0], last) ||
	    !(importer->facts.summary || pmc_record_count(last, 0)->intervals->len))
		return false;
	apply_facts(last, &importer->facts);
	return true;
}

static int deliver(struct pmc_importer *importer)
{
	struct pmc_run *run = importer->run;
	int result = check_doubts(importer);

	if (result || absorb_summary(importer))
		return result;
	result = pmc_list_end(importer, false);
	pmc_columns_close(run->columns, run->n_columns);
	for (size_t i = 0; i < run->records.n && !result; i++) {
		struct pmc_record *record = run->records.items[i];

		/* A log that was pasted from its middle does not tell how long it covers. */
		record->elapsed = run->first_time < 2 * run->longest ? fmax(run->time, 0) : 0;
		record->machine.cpu = pmc_record_text(record, importer->likwid.cpu_name);
		apply_facts(record, &importer->facts);
		if (run->gap)
			pmc_import_warn_gap(record, run->gap);
		run->records.items[i] = NULL;
		result = pmc_import_deliver(importer, record);
	}
	return result;
}

int pmc_run_end(struct pmc_importer *importer)
{
	int result = importer->run && importer->facts.certain ? deliver(importer) : 0;

	pmc_run_free(importer);
	return result;
}

static struct pmc_run *begin(struct pmc_importer *importer, const struct pmc_input_row *row)
{
	struct pmc_run *run = malloc(sizeof(*run));

	if (!run)
		return NULL;
	*run = (struct pmc_run){
		.tool = row->tool,
		.time = row->time,
		.first_time = row->time,
		.interval = 1,
		.last_line = importer->line,
		.slot_index = json_object(),
		.column_index = json_object(),
		.record_index = json_object(),
	};
	importer->run = run;
	return run;
}

static bool fits(const struct pmc_run *run, const struct pmc_input_row *row)
{
	return !strcmp(run->tool, row->tool) && (run->time < 0) == (row->time < 0) &&
	       row->time >= run->time;
}

/*
 * An event may be listed twice in one run. Where no heading tells, it starts a new run if it is
 * the run's first event, or follows other text.
 */
static bool starts_again(const struct pmc_importer *importer, const struct pmc_input_row *row,
			 long slot)
{
	const struct pmc_run *run = importer->run;
	bool after_gap = importer->last_gap > run->last_line;

	if (slot < 0 || row->time != run->time || run->slots[slot].interval != run->interval)
		return false;
	if (importer->facts.framed || row->time >= 0)
		return after_gap && slot == 0;
	return after_gap || slot == 0;
}

static struct pmc_record *record_for(struct pmc_run *run, const struct pmc_input_row *row)
{
	char cgroup[PMC_IMPORT_MAX_NAME + 1];
	struct pmc_record *record;
	long position;

	snprintf(cgroup, sizeof(cgroup), "%.*s", (int)row->cgroup.length, row->cgroup.at);
	position = find(run->record_index, cgroup);
	if (position >= 0 && run->records.items)
		return run->records.items[position];
	record = pmc_record_new();
	if (!record || pmc_records_add(&run->records, record) ||
	    remember(run->record_index, cgroup, run->records.n - 1))
		return NULL;
	record->tool = row->tool;
	if (*cgroup) {
		record->target = pmc_record_textf(record, "cgroup %s", cgroup);
		record->label = record->target;
	}
	return record;
}

/* The position of the column for the event's @nth listing, or a negative errno. */
static long column_for(struct pmc_importer *importer, const struct pmc_input_row *row, size_t nth)
{
	char key[KEY_SIZE], number[24];
	struct pmc_run *run = importer->run;
	struct pmc_column *columns;
	struct pmc_record *record;
	long position;

	snprintf(number, sizeof(number), "%zu", nth);
	make_key(key, row, pmc_span_of(number));
	position = find(run->column_index, key);
	if (position >= 0)
		return position;
	record = record_for(run, row);
	if (run->records.n > PMC_IMPORT_MAX_RECORDS)
		return pmc_import_fail(importer, -E2BIG, "more than the limit of %d cgroups",
				       PMC_IMPORT_MAX_RECORDS);
	if (record && record->counts->len == PMC_IMPORT_MAX_EVENTS)
		return pmc_import_fail(importer, -E2BIG,
				       "more than the limit of %d events in a run",
				       PMC_IMPORT_MAX_EVENTS);
	columns = pmc_grow(run->columns, run->n_columns, run->n_columns + 1, sizeof(*columns));
	if (columns)
		run->columns = columns;
	if (!record || !columns || remember(run->column_index, key, run->n_columns))
		return pmc_import_no_memory(importer);
	key[row->event.length] = '\0';
	if (pmc_column_open(&columns[run->n_columns], record, key, row))
		return pmc_import_no_memory(importer);
	if (nth)
		pmc_record_warn(record,
				"%s is listed more than once in one run; each is kept apart", key);
	return (long)run->n_columns++;
}

static long add_slot(struct pmc_importer *importer, const struct pmc_input_row *row,
		     const char *key)
{
	struct pmc_run *run = importer->run;
	long column = column_for(importer, row, 0);
	struct slot *slots;

	if (column < 0)
		return column;
	slots = pmc_grow(run->slots, run->n_slots, run->n_slots + 1, sizeof(*slots));
	if (slots)
		run->slots = slots;
	if (!slots || remember(run->slot_index, key, run->n_slots))
		return pmc_import_no_memory(importer);
	slots[run->n_slots] = (struct slot){ .column = (size_t)column };
	return (long)run->n_slots++;
}

/* Opens a new run if @row needs one. Returns the position of its column, or a negative errno. */
static long place_row(struct pmc_importer *importer, const struct pmc_input_row *row)
{
	struct pmc_run *run = importer->run;
	long position = -1, result = 0;
	char key[KEY_SIZE];
	struct slot *slot;

	make_key(key, row, row->place);
	if (run)
		position = find(run->slot_index, key);
	if (run && (!fits(run, row) || starts_again(importer, row, position))) {
		result = pmc_run_end(importer);
		position = -1;
	}
	if (result)
		return result;
	run = importer->run ? importer->run : begin(importer, row);
	if (!run)
		return pmc_import_no_memory(importer);
	if (position < 0)
		position = add_slot(importer, row, key);
	if (position < 0)
		return position;
	run->interval += row->time != run->time;
	run->longest = fmax(run->longest, row->time - run->time);
	run->time = row->time;
	slot = &run->slots[position];
	slot->seen = slot->interval == run->interval ? slot->seen + 1 : 0;
	slot->interval = run->interval;
	return slot->seen ? column_for(importer, row, slot->seen) : (long)slot->column;
}

static void take_note(struct pmc_importer *importer, const struct pmc_input_row *row,
		      const struct pmc_number *number)
{
	struct pmc_run *run = importer->run;

	/* Rows that ran for the very same nanoseconds are of one run, whatever parts them. */
	if (importer->last_gap > run->last_line && !run->gap &&
	    !(row->runtime && row->runtime == run->runtime) && importer->facts.certain &&
	    !importer->facts.framed && row->time < 0)
		run->gap = importer->last_gap;
	run->last_line = importer->line;
	run->runtime = row->runtime;
	importer->facts.certain |= row->certain;
	importer->facts.marks |= row->marks | number->proves;
	if (number->doubt && !run->doubts[number->doubt - 1].line) {
		struct doubt *doubt = &run->doubts[number->doubt - 1];

		doubt->line = importer->line;
		snprintf(doubt->value, sizeof(doubt->value), "%.*s", pmc_span_quoted(row->value),
			 row->value.at);
	}
}

int pmc_run_add(struct pmc_importer *importer, const struct pmc_input_row *row)
{
	struct pmc_reading reading;
	long column;
	int result;

	if (row->event.length > PMC_IMPORT_MAX_NAME || row->place.length > PMC_IMPORT_MAX_NAME ||
	    row->cgroup.length > PMC_IMPORT_MAX_NAME)
		return pmc_import_fail(importer, -E2BIG,
				       "a name is longer than the limit of %d bytes",
				       PMC_IMPORT_MAX_NAME);
	result = pmc_reading_of(importer, row, &reading);
	if (!row->certain && (result || (importer->run && !fits(importer->run, row))))
		return 0;
	if (result)
		return result;
	column = place_row(importer, row);
	if (column < 0 || !importer->run)
		return (int)column;
	take_note(importer, row, &reading.number);
	result = pmc_column_add(importer, &importer->run->columns[column], row, &reading);
	return result ? result : 1;
}
