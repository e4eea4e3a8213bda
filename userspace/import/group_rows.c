// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Deciding which rows are one run, and making records of them. */
#include <math.h>

#include "import/sum_rows.h"

/* A summary is this close to the sum of the rounded values that it sums up. */
#define SAME_TOTAL 0.001
/* Groups that all had counters ran for the same time, within this fraction. */
#define SAME_GROUP_TIME 0.0001

/* One event in one place, such as a CPU. */
struct placed_event {
	size_t interval; /* the last in which it had a row */
	size_t repeats; /* its rows in that interval, after the first */
	struct pmc_row_sum *sum; /* of the first */
	bool opened_run;
};

struct ambiguous_value {
	size_t line; /* 0 for none */
	char text[32];
};

struct pmc_run {
	const char *tool;
	double time; /* of the last row; negative without intervals */
	double first_time, longest; /* the end of the first interval; the longest after it */
	size_t interval; /* from 1 */
	size_t last_line, gap;
	double runtime, share; /* of the last row */
	double first_runtime;
	const struct placed_event *last_placed;
	bool last_absent, may_be_means;
	GHashTable *words; /* its events, as pmc_find_event() sees them */
	GPtrArray *records; /* one for each cgroup and label */
	GPtrArray *sums; /* of pmc_row_sum, one for each count of those records */
	GHashTable *records_by_cgroup, *sums_by_key, *placed_events;
	GArray *doubtful; /* of size_t: lines like "7 cycles", while no row is certain */
	GString *key; /* the last that key_of() made */
	struct ambiguous_value ambiguous[2]; /* the first "1.234" and the first "1,234" */
};

static struct pmc_run *new_run(const struct pmc_import_row *row, size_t line)
{
	struct pmc_run *run = g_new(struct pmc_run, 1);

	*run = (struct pmc_run){
		.tool = row->tool,
		.time = row->time,
		.first_time = row->time,
		.interval = 1,
		.last_line = line,
		.first_runtime = row->runtime,
		.may_be_means = row->may_be_mean,
		.words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.records = pmc_records_new(),
		.sums = g_ptr_array_new_with_free_func(g_free),
		.records_by_cgroup = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.sums_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.placed_events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
		.doubtful = g_array_new(false, false, sizeof(size_t)),
		.key = g_string_new(NULL),
	};
	return run;
}

void pmc_run_discard(struct pmc_importer *importer)
{
	struct pmc_run *run = g_steal_pointer(&importer->run);

	g_free(importer->run_info.command);
	g_free(importer->run_info.target);
	g_free(importer->run_info.label);
	importer->run_info = (struct pmc_run_info){ 0 };
	if (!run)
		return;
	g_ptr_array_unref(run->records);
	g_ptr_array_unref(run->sums);
	g_hash_table_unref(run->records_by_cgroup);
	g_hash_table_unref(run->sums_by_key);
	g_hash_table_unref(run->placed_events);
	g_hash_table_unref(run->words);
	g_array_unref(run->doubtful);
	g_string_free(run->key, true);
	g_free(run);
}

/*
 * These tools print whole counts, so the mark in "1,234" groups digits. That is safe only while
 * nothing in the run uses the same mark for decimals, or groups digits with the other one.
 * A table may hold means, so there some number must show it.
 */
static int check_ambiguous(struct pmc_importer *importer)
{
	const struct ambiguous_value *values = importer->run->ambiguous;
	unsigned int marks = importer->run_info.marks;

	for (unsigned int i = 0; i < 2 && !importer->decimal_mark; i++)
		if (values[i].line &&
		    (marks & (i + 1) ||
		     (!marks && (values[!i].line || importer->run->may_be_means))))
			return pmc_import_ambiguous(importer, values[i].line,
						    pmc_span_of(values[i].text));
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

static void apply_info(struct pmc_record *record, const struct pmc_run_info *info)
{
	if (info->command)
		record->command = pmc_record_text(record, info->command);
	if (info->target && !record->target)
		record->target = pmc_record_text(record, info->target);
	if (info->label)
		record->label = pmc_record_text(record, info->label);
	if (info->elapsed)
		record->elapsed = info->elapsed;
	record->repeats = info->repeats;
}

/*
 * perf's --summary and likwid's STAT table are the run before them once more. Our own
 * summary may go on with cgroups, which stay.
 */
static void absorb_summary(struct pmc_importer *importer)
{
	const struct pmc_run *run = importer->run;
	struct pmc_record *last;

	if (!importer->records->len || !run->records->len || run->time >= 0 ||
	    (run->records->len > 1 && ((struct pmc_record *)run->records->pdata[0])->label))
		return;
	last = importer->records->pdata[importer->records->len - 1];
	if (!sums_up(run->records->pdata[0], last) ||
	    !(importer->run_info.summary || pmc_record_count(last, 0)->intervals->len))
		return;
	apply_info(last, &importer->run_info);
	g_ptr_array_remove_index(run->records, 0);
}

static int add_records(struct pmc_importer *importer)
{
	struct pmc_run *run = importer->run;
	int result = check_ambiguous(importer);

	if (result)
		return result;
	pmc_row_sums_finish(run->sums);
	absorb_summary(importer);
	pmc_for_each(struct pmc_record, record, run->records) {
		/* A log that was pasted from its middle does not tell how long it covers. */
		record->elapsed = run->first_time < 2 * run->longest ? fmax(run->time, 0) : 0;
		record->machine.cpu = pmc_record_text(record, importer->cpu_name);
		apply_info(record, &importer->run_info);
		if (run->gap)
			pmc_import_warn_gap(record, run->gap);
	}
	return pmc_import_end_formats(importer) ?: pmc_import_add_records(importer, run->records);
}

int pmc_run_end(struct pmc_importer *importer)
{
	const struct pmc_run *run = importer->run;
	int result = run && importer->run_info.certain ? add_records(importer) : 0;

	for (guint i = 0; run && !importer->run_info.certain && i < run->doubtful->len; i++)
		pmc_unread_add(importer, g_array_index(run->doubtful, size_t, i));
	pmc_run_discard(importer);
	return result;
}

static bool fits(const struct pmc_run *run, const struct pmc_import_row *row)
{
	return !strcmp(run->tool, row->tool) && (run->time < 0) == (row->time < 0) &&
	       row->time >= run->time;
}

/* Whether an event that the run lacks follows @row before its own event comes back. */
static bool brings_new_event(const struct pmc_importer *importer, const struct pmc_import_row *row)
{
	/* Enough for the run's rows once more, with their further metrics. */
	size_t left = 4 * (size_t)g_hash_table_size(importer->run->placed_events);
	g_autofree char *event = pmc_span_dup(row->event);
	const char *cursor = importer->next;
	bool in_places = row->place.length;
	char line[1024];

	while (left-- && pmc_import_peek(&cursor, line, sizeof(line)) && *line) {
		g_autofree char *word = pmc_span_dup(pmc_find_event(importer->names, line));

		if (*word && !g_hash_table_contains(importer->run->words, word))
			return true;
		if (!strstr(line, event))
			in_places = false;
		else if (!in_places)
			break;
	}
	return false;
}

/* perf stat -M counts an event again in each group that needs it, over the same time. */
static bool is_further_group(const struct pmc_importer *importer, const struct pmc_import_row *row)
{
	const struct pmc_run *run = importer->run;
	double within = row->share < 1 ? PMC_SAME_RUNTIME : SAME_GROUP_TIME;

	if (!row->runtime || !row->share ||
	    fabs(row->runtime * run->share - run->runtime * row->share) >
		    within * row->runtime * run->share)
		return false;
	return (row->runtime == run->runtime && row->runtime != run->first_runtime) ||
	       brings_new_event(importer, row);
}

/*
 * An event may be listed twice in one run. Where no heading tells, it starts a new run if it is
 * the run's first event, or follows other text.
 */
static bool starts_again(const struct pmc_importer *importer, const struct pmc_import_row *row,
			 const struct placed_event *placed)
{
	const struct pmc_run *run = importer->run;
	bool after_gap = importer->last_gap > run->last_line;

	if (!placed || row->time != run->time || placed->interval != run->interval)
		return false;
	if (importer->run_info.has_heading || row->time >= 0)
		return after_gap && placed->opened_run;
	return after_gap || (placed->opened_run && !is_further_group(importer, row));
}

/* The row's cgroup and label; then, unless @last is NULL, its event and that. */
static const char *key_of(struct pmc_run *run, const struct pmc_import_row *row,
			  const struct pmc_span *last)
{
	const struct pmc_span *parts[] = { &row->cgroup, &row->label, &row->event, last };

	g_string_truncate(run->key, 0);
	for (size_t i = 0; i < (last ? 4 : 2); i++) {
		g_string_append_len(run->key, parts[i]->at, (gssize)parts[i]->length);
		g_string_append_c(run->key, '\n');
	}
	return run->key->str;
}

static struct pmc_record *record_for(struct pmc_run *run, const struct pmc_import_row *row)
{
	struct pmc_record *record =
		g_hash_table_lookup(run->records_by_cgroup, key_of(run, row, NULL));

	if (record)
		return record;
	record = pmc_record_new();
	record->tool = row->tool;
	if (row->cgroup.length)
		record->target = pmc_record_textf(record, "cgroup %.*s", (int)row->cgroup.length,
						  row->cgroup.at);
	record->label = record->target;
	if (row->label.length)
		record->label =
			pmc_record_textf(record, "%.*s%s%s", (int)row->label.length, row->label.at,
					 record->target ? " " : "", record->target ?: "");
	g_ptr_array_add(run->records, record);
	g_hash_table_insert(run->records_by_cgroup, g_strdup(run->key->str), record);
	return record;
}

/* Finds or makes the sum for the event's @nth listing, from 0. */
static int sum_for(struct pmc_importer *importer, const struct pmc_import_row *row, size_t nth,
		   struct pmc_row_sum **sum)
{
	g_autofree char *number = g_strdup_printf("%zu", nth);
	struct pmc_run *run = importer->run;
	struct pmc_span listing = pmc_span_of(number);
	struct pmc_record *record;

	*sum = g_hash_table_lookup(run->sums_by_key, key_of(run, row, &listing));
	if (*sum)
		return 0;
	record = record_for(run, row);
	if (run->records->len > PMC_IMPORT_MAX_RECORDS)
		return pmc_import_fail(importer, -E2BIG,
				       "more than the limit of %d cgroups or labels",
				       PMC_IMPORT_MAX_RECORDS);
	if (record->counts->len == PMC_IMPORT_MAX_EVENTS)
		return pmc_import_too_many_events(importer);
	*sum = pmc_row_sum_new(record, row);
	g_ptr_array_add(run->sums, *sum);
	g_hash_table_insert(run->sums_by_key, g_strdup(key_of(run, row, &listing)), *sum);
	g_hash_table_add(run->words,
			 pmc_span_dup(pmc_find_event(importer->names, importer->current)));
	if (nth)
		pmc_record_warn(record,
				"%s is listed more than once in one run; each is kept apart",
				(*sum)->count->event);
	return 0;
}

/* Opens a new run if @row needs one, and finds the sum that @row belongs to. */
static int place_row(struct pmc_importer *importer, const struct pmc_import_row *row,
		     struct pmc_row_sum **sum)
{
	struct pmc_run *run = importer->run;
	struct placed_event *placed =
		run ? g_hash_table_lookup(run->placed_events, key_of(run, row, &row->place)) : NULL;
	int result;

	if (placed && placed == run->last_placed && row->absent != run->last_absent &&
	    row->time == run->time) {
		*sum = placed->sum;
		return 0;
	}
	if (run && (!fits(run, row) || starts_again(importer, row, placed))) {
		result = pmc_run_end(importer);
		if (result)
			return result;
		run = NULL;
		placed = NULL;
	}
	if (!run) {
		run = new_run(row, importer->line);
		importer->run = run;
	}
	if (!placed) {
		placed = g_new0(struct placed_event, 1);
		placed->opened_run = !run->sums->len;
		g_hash_table_insert(run->placed_events, g_strdup(key_of(run, row, &row->place)),
				    placed);
		result = sum_for(importer, row, 0, &placed->sum);
		if (result)
			return result;
	}
	run->interval += row->time != run->time;
	run->longest = fmax(run->longest, row->time - run->time);
	run->time = row->time;
	placed->repeats = placed->interval == run->interval ? placed->repeats + 1 : 0;
	placed->interval = run->interval;
	run->last_placed = placed;
	run->last_absent = row->absent;
	*sum = placed->sum;
	return placed->repeats ? sum_for(importer, row, placed->repeats, sum) : 0;
}

/* Keeps what @row tells of its run as a whole. */
static void update_run(struct pmc_importer *importer, const struct pmc_import_row *row,
		       const struct pmc_number *number)
{
	struct pmc_run_info *info = &importer->run_info;
	struct pmc_run *run = importer->run;

	/* Rows that ran for the very same nanoseconds are of one run, whatever parts them. */
	if (importer->last_gap > run->last_line && !run->gap &&
	    !(row->runtime && row->runtime == run->runtime) && info->certain &&
	    !info->has_heading && row->time < 0)
		run->gap = importer->last_gap;
	run->last_line = importer->line;
	run->runtime = row->runtime;
	run->share = row->share;
	info->certain |= row->certain;
	if (!info->certain && pmc_name_kind(importer->names, row->event) >= PMC_NAME_COMMON)
		g_array_append_val(run->doubtful, importer->line);
	info->marks |= row->marks | number->decimal_mark;
	if (number->ambiguous_mark && !run->ambiguous[number->ambiguous_mark - 1].line) {
		struct ambiguous_value *value = &run->ambiguous[number->ambiguous_mark - 1];

		value->line = importer->line;
		snprintf(value->text, sizeof(value->text), "%.*s", pmc_span_quoted(row->value),
			 row->value.at);
	}
}

int pmc_run_add(struct pmc_importer *importer, const struct pmc_import_row *row)
{
	struct pmc_row_value value;
	struct pmc_row_sum *sum;
	int result;

	if (row->event.length > PMC_IMPORT_MAX_NAME || row->place.length > PMC_IMPORT_MAX_NAME ||
	    row->cgroup.length > PMC_IMPORT_MAX_NAME || row->label.length > PMC_IMPORT_MAX_NAME)
		return pmc_import_fail(importer, -E2BIG,
				       "a name is longer than the limit of %d bytes",
				       PMC_IMPORT_MAX_NAME);
	result = pmc_row_value_read(importer, row, &value);
	if (!row->certain && (result || (importer->run && !fits(importer->run, row))))
		return 0;
	if (!result)
		result = place_row(importer, row, &sum);
	if (result)
		return result;
	update_run(importer, row, &value.number);
	return pmc_row_sum_add(importer, sum, row, &value) ?: 1;
}
