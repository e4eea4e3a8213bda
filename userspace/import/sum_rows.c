// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Adding up the rows of one event in one run, into a count. */
#include <math.h>

#include "import/sum_rows.h"

struct pmc_span pmc_cell_value(struct pmc_span cell)
{
	static const char *const none[] = { "", "-", "n/a", "na", "nan", "-nan" };

	for (size_t i = 0; i < G_N_ELEMENTS(none); i++)
		if (cell.length == strlen(none[i]) &&
		    !g_ascii_strncasecmp(cell.at, none[i], cell.length))
			return pmc_span_of("<not counted>");
	return cell;
}

int pmc_row_value_read(struct pmc_importer *importer, const struct pmc_import_row *row,
		       struct pmc_row_value *value)
{
	struct pmc_number *number = &value->number;
	bool milliseconds;

	*value = (struct pmc_row_value){ .status = PMC_NOT_MEASURED };
	if (pmc_is_missing(row->value)) {
		value->status = row->invalid ? PMC_INVALID : PMC_NOT_MEASURED;
		return 0;
	}
	if (!pmc_number_read(row->value, number))
		return pmc_import_not_a_count(importer, row->value, row->event);
	/* Before 4.19 the clocks came in milliseconds with no unit. */
	milliseconds = pmc_span_is(row->unit, "msec") ||
		       (!row->unit.length && pmc_name_is_clock(row->event) &&
			number->has_decimals && !row->averaged);
	value->is_time = milliseconds || pmc_span_is(row->unit, "ns");
	value->is_quantity = row->unit.length && !value->is_time;
	if (value->is_quantity)
		return 0;
	if (number->negative ||
	    (number->ambiguous_mark && number->ambiguous_mark == importer->decimal_mark) ||
	    (pmc_number_places(number) && !milliseconds && !row->averaged))
		return pmc_import_not_a_count(importer, row->value, row->event);
	if (!pmc_number_scale(number, milliseconds ? 6 : 0, &value->count))
		return pmc_import_fail(importer, -EBADMSG, "'%.*s' is too large to be a count",
				       pmc_span_quoted(row->value), row->value.at);
	value->status =
		row->share < 1 || number->rounded || row->estimated ? PMC_ESTIMATED : PMC_COUNTED;
	return 0;
}

struct pmc_row_sum *pmc_row_sum_new(struct pmc_record *record, const struct pmc_import_row *row)
{
	struct pmc_row_sum *sum = g_new0(struct pmc_row_sum, 1);
	g_autofree char *event = pmc_span_dup(row->event);

	sum->record = record;
	sum->count = pmc_name_add_count(record, event);
	if (row->user_only)
		sum->count->mode = PMC_MODE_USER;
	if (row->filtered)
		sum->count->role = PMC_ROLE_NONE;
	return sum;
}

static void describe(struct pmc_row_sum *sum, const struct pmc_import_row *row,
		     const struct pmc_row_value *value)
{
	struct pmc_count *count = sum->count;

	if (row->emulated)
		sum->record->machine.emulated = PMC_YES;
	if (row->odd_time && !sum->rows)
		pmc_record_warn(
			sum->record,
			"the numbers in front were read as times, and their rows added up; if they are labels, put a letter before them");
	if (value->is_time)
		count->note = "a time, in nanoseconds";
	else if (value->is_quantity && !sum->rows)
		count->note = pmc_record_textf(sum->record, "given in %.*s, which is no count",
					       pmc_span_quoted(row->unit), row->unit.at);
	else if (pmc_span_is(row->value, "<not supported>") && !count->note)
		count->note = "not supported on that machine";
	if (value->number.rounded && !value->is_quantity)
		pmc_record_warn(sum->record, "%s was written with only its first digits",
				count->event);
	/* The error of a sum cannot be had from the errors of its parts. */
	count->spread = sum->rows ? 0 : row->spread;
	sum->runtime = sum->rows || row->share < 1 ? 0 : row->runtime;
}

int pmc_row_sum_add(struct pmc_importer *importer, struct pmc_row_sum *sum,
		    const struct pmc_import_row *row, const struct pmc_row_value *value)
{
	struct pmc_where where = pmc_at(0, 0, row->cpu);
	int result;

	if (row->cpu >= PMC_RECORD_MAX_CPUS)
		return pmc_import_fail(importer, -ERANGE, "CPU numbers go up to the limit of %d",
				       PMC_RECORD_MAX_CPUS - 1);
	if (row->owned && sum->has_places)
		return 0;
	sum->has_places |= !row->owned;
	describe(sum, row, value);
	sum->rows++;
	if (pmc_usable(value->status)) {
		sum->counted++;
		sum->shares += row->share;
		sum->scaled |= row->share < 1;
	} else if (row->share < 1) {
		sum->unscheduled++;
	}
	result = pmc_record_add(sum->record, sum->count, where, value->count, value->status);
	if (!result && row->time >= 0)
		result = pmc_record_add_interval(sum->count, where, row->time, value->count,
						 value->status);
	if (result)
		return pmc_import_fail(importer, result, "the total of %s is too large",
				       sum->count->event);
	return 0;
}

static void finish(struct pmc_row_sum *sum)
{
	if (sum->scaled)
		sum->count->share = sum->shares / (double)sum->counted;
	if (!sum->unscheduled || !sum->counted)
		return;
	pmc_record_add(sum->record, sum->count, pmc_at(0, 0, PMC_ALL), 0, PMC_ESTIMATED);
	pmc_record_warn(sum->record,
			"%s got no counter in %zu of its %zu rows, so its total may be too low",
			sum->count->event, sum->unscheduled, sum->rows);
}

static void cross_check(const struct pmc_row_sum *first, const struct pmc_row_sum *other)
{
	if (first->rows != other->rows)
		pmc_record_warn(
			first->record,
			"%s has %zu rows and %s has %zu, so their totals do not cover the same work; is the file cut short?",
			first->count->event, first->rows, other->count->event, other->rows);
	else if (first->runtime && other->runtime &&
		 fabs(first->runtime - other->runtime) > PMC_SAME_RUNTIME * first->runtime)
		pmc_record_warn(
			first->record,
			"%s and %s ran for different times, so they may come from different runs",
			first->count->event, other->count->event);
}

void pmc_row_sums_finish(const GPtrArray *sums)
{
	const struct pmc_row_sum *previous = NULL;

	pmc_for_each(struct pmc_row_sum, sum, sums) {
		finish(sum);
		/* On a hybrid, rows and times differ by core type. */
		if (sum->count->role == PMC_ROLE_NONE || sum->count->core_type || !sum->counted)
			continue;
		if (previous && previous->record == sum->record)
			cross_check(previous, sum);
		previous = sum;
	}
}
