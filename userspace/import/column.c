// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* All the rows of one event in one run, on their way into a count. */
#include <math.h>

#include "import/column.h"

/* Events that ran throughout one run are started and stopped within this fraction of it. */
#define SAME_RUNTIME 0.02

bool pmc_is_missing(struct pmc_span value)
{
	return pmc_span_is(value, "<not counted>") || pmc_span_is(value, "<not supported>");
}

int pmc_reading_of(struct pmc_importer *importer, const struct pmc_input_row *row,
		   struct pmc_reading *reading)
{
	struct pmc_number *number = &reading->number;
	bool milliseconds;

	*reading = (struct pmc_reading){ .status = PMC_NOT_MEASURED };
	if (pmc_is_missing(row->value)) {
		reading->status = row->invalid ? PMC_INVALID : PMC_NOT_MEASURED;
		return 0;
	}
	if (!pmc_number_read(row->value, number))
		return pmc_import_not_a_count(importer, row->value, row->event);
	/* Before 4.19 the clocks came in milliseconds with no unit. */
	milliseconds = pmc_span_is(row->unit, "msec") ||
		       (!row->unit.length && pmc_name_is_clock(row->event) &&
			number->has_decimals && !row->averaged);
	reading->is_time = milliseconds || pmc_span_is(row->unit, "ns");
	reading->is_quantity = row->unit.length && !reading->is_time;
	if (reading->is_quantity)
		return 0;
	if (number->negative || (number->doubt && number->doubt == importer->decimal_mark) ||
	    (pmc_number_places(number) && !milliseconds && !row->averaged))
		return pmc_import_not_a_count(importer, row->value, row->event);
	if (!pmc_number_scale(number, milliseconds ? 6 : 0, &reading->count))
		return pmc_import_fail(importer, -EBADMSG, "'%.*s' is too large to be a count",
				       pmc_span_quoted(row->value), row->value.at);
	reading->status = row->share < 1 || number->rounded ? PMC_ESTIMATED : PMC_COUNTED;
	return 0;
}

int pmc_column_open(struct pmc_column *column, struct pmc_record *record, const char *event,
		    const struct pmc_input_row *row)
{
	*column = (struct pmc_column){ record, pmc_name_add_count(record, event) };
	if (!column->count)
		return -ENOMEM;
	if (row->user_only)
		column->count->mode = PMC_MODE_USER;
	if (row->filtered)
		column->count->role = PMC_ROLE_NONE;
	return 0;
}

static void describe(struct pmc_column *column, const struct pmc_input_row *row,
		     const struct pmc_reading *reading)
{
	struct pmc_count *count = column->count;

	if (row->emulated)
		column->record->machine.emulated = PMC_YES;
	if (reading->is_time)
		count->note = "a time, in nanoseconds";
	else if (reading->is_quantity && !column->rows)
		count->note = pmc_record_textf(column->record, "given in %.*s, which is no count",
					       pmc_span_quoted(row->unit), row->unit.at);
	else if (pmc_span_is(row->value, "<not supported>") && !count->note)
		count->note = "not supported on that machine";
	if (reading->number.rounded && !reading->is_quantity)
		pmc_record_warn(column->record, "%s was written with only its first digits",
				count->event);
	/* The error of a sum cannot be had from the errors of its parts. */
	count->spread = column->rows ? 0 : row->spread;
	column->runtime = column->rows || row->share < 1 ? 0 : row->runtime;
}

int pmc_column_add(struct pmc_importer *importer, struct pmc_column *column,
		   const struct pmc_input_row *row, const struct pmc_reading *reading)
{
	struct pmc_where where = pmc_at(0, 0, row->cpu);
	int result;

	if (row->cpu >= PMC_RECORD_MAX_CPUS)
		return pmc_import_fail(importer, -ERANGE, "CPU numbers go up to the limit of %d",
				       PMC_RECORD_MAX_CPUS - 1);
	describe(column, row, reading);
	column->rows++;
	if (pmc_usable(reading->status)) {
		column->counted++;
		column->shares += row->share;
		column->scaled |= row->share < 1;
	} else if (row->share < 1) {
		column->starved++;
	}
	result = pmc_record_add(column->record, column->count, where, reading->count,
				reading->status);
	if (!result && row->time >= 0)
		result = pmc_record_add_interval(column->count, where, row->time, reading->count,
						 reading->status);
	if (result == -ERANGE)
		return pmc_import_fail(importer, result, "the total of %s is too large",
				       column->count->event);
	return result ? pmc_import_no_memory(importer) : 0;
}

static void close_column(struct pmc_column *column)
{
	if (column->scaled)
		column->count->share = column->shares / (double)column->counted;
	if (!column->starved || !column->counted)
		return;
	pmc_record_add(column->record, column->count, pmc_at(0, 0, PMC_ALL), 0, PMC_ESTIMATED);
	pmc_record_warn(column->record,
			"%s got no counter in %zu of its %zu rows, so its total may be too low",
			column->count->event, column->starved, column->rows);
}

static void cross_check(const struct pmc_column *first, const struct pmc_column *other)
{
	if (first->rows != other->rows)
		pmc_record_warn(
			first->record,
			"%s has %zu rows and %s has %zu, so their totals do not cover the same work; is the file cut short?",
			first->count->event, first->rows, other->count->event, other->rows);
	else if (first->runtime && other->runtime &&
		 fabs(first->runtime - other->runtime) > SAME_RUNTIME * first->runtime)
		pmc_record_warn(
			first->record,
			"%s and %s ran for different times, so they may come from different runs",
			first->count->event, other->count->event);
}

void pmc_columns_close(struct pmc_column *columns, size_t n)
{
	const struct pmc_column *previous = NULL;

	for (struct pmc_column *column = columns; column < columns + n; column++) {
		close_column(column);
		/* On a hybrid, rows and times differ by core type. */
		if (column->count->role == PMC_ROLE_NONE || column->count->core_type ||
		    !column->counted)
			continue;
		if (previous && previous->record == column->record)
			cross_check(previous, column);
		previous = column;
	}
}
