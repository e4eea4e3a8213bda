// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* --calls: one CSV row for each call. */
#include <errno.h>
#include <string.h>

#include "output/file.h"
#include "output/table.h"
#include "record/calls.h"
#include "report/calls.h"

static const struct pmc_table_column fixed_columns[] = { { "source" }, { "name" }, { "time_ns" },
							 { "cpu" },    { "pid" },  { "tid" },
							 { "units" },  {} };

/* An event on all core types. One that was typed twice has two. */
struct column {
	char key[16]; /* not the event, which may be spelt like any other column */
	const char *event;
	uint64_t sum; /* in the row that is being written */
};

struct sheet {
	struct pmc_table *table;
	GPtrArray *columns;
	GHashTable *by_count;
};

int pmc_check_calls(const GPtrArray *records, struct pmc_error *error)
{
	pmc_for_each(const struct pmc_record, record, records) {
		if (record->keeps_calls)
			continue;
		pmc_error_set(error, "%s has no single calls", record->label ?: "the record");
		pmc_error_fix(error, "measure with --calls");
		return -EINVAL;
	}
	return 0;
}

static struct column *open_column(struct sheet *sheet, const struct pmc_record *record,
				  const struct pmc_count *count)
{
	struct column *added;
	size_t repeats = 0;

	for (size_t i = 0; i < count->index; i++)
		repeats += !strcmp(pmc_record_count(record, i)->event, count->event) &&
			   !g_strcmp0(pmc_record_count(record, i)->core_type, count->core_type);
	pmc_for_each(struct column, column, sheet->columns)
		if (!strcmp(column->event, count->event) && !repeats--)
			return column;
	added = g_new0(struct column, 1);
	added->event = count->event;
	snprintf(added->key, sizeof(added->key), "%u", sheet->columns->len);
	g_ptr_array_add(sheet->columns, added);
	pmc_table_add_column(sheet->table, added->key, NULL);
	return added;
}

/* As a row, since events are the user's text and need quoting. */
static void write_heading(const struct sheet *sheet)
{
	pmc_table_row(sheet->table);
	for (const struct pmc_table_column *column = fixed_columns; column->key; column++)
		pmc_table_text(sheet->table, column->key, column->key);
	pmc_for_each(const struct column, column, sheet->columns)
		pmc_table_text(sheet->table, column->key, column->event);
}

static void write_call(const struct pmc_single_call *call, const GArray *counts, void *context)
{
	struct sheet *sheet = context;
	struct pmc_table *table = sheet->table;

	pmc_table_row(table);
	pmc_table_text(table, "source", call->region->source);
	pmc_table_text(table, "name", call->region->name);
	pmc_table_count(table, "time_ns", call->time_ns);
	pmc_table_count(table, "cpu", call->cpu);
	pmc_table_count(table, "pid", call->pid);
	pmc_table_count(table, "tid", call->tid);
	pmc_table_count(table, "units", call->units);
	pmc_for_each(struct column, column, sheet->columns)
		column->sum = 0;
	for (guint i = 0; i < counts->len; i++) {
		const struct pmc_call_count *one = &g_array_index(counts, struct pmc_call_count, i);
		struct column *column = g_hash_table_lookup(sheet->by_count, one->count);

		column->sum += one->value;
		pmc_table_count(table, column->key, column->sum);
	}
}

int pmc_write_calls(FILE *out, const GPtrArray *records, struct pmc_error *error)
{
	const struct pmc_table_style style = { PMC_FORMAT_CSV, .continued = true };
	g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) by_count = g_hash_table_new(NULL, NULL);
	struct sheet sheet = { NULL, columns, by_count };
	int err = pmc_check_calls(records, error);

	if (err)
		return err;
	sheet.table = pmc_table_open(out, fixed_columns, &style);
	pmc_for_each(const struct pmc_record, record, records)
		pmc_for_each(struct pmc_count, count, record->counts)
			g_hash_table_insert(by_count, count, open_column(&sheet, record, count));
	write_heading(&sheet);
	pmc_for_each(const struct pmc_record, record, records)
		pmc_record_each_call(record, write_call, &sheet);
	pmc_table_close(sheet.table);
	return pmc_flush(out, error);
}
