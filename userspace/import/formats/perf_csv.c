// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * perf stat -x, with the columns of perf-stat(1), "CSV FORMAT":
 * [LABEL] [TIME] [PLACE [CPUS]] VALUE UNIT EVENT [CGROUP] [SPREAD%] RUNTIME SHARE [METRIC UNIT]
 * Early versions lack the unit and all that follows the event. perf quotes nothing, so with -x, an
 * event's terms and a locale's decimals spill into further fields.
 */
#include "import/formats/perf.h"

#define DIGITS "0123456789"
#define MAX_FIELDS 32
#define LAST_EVENT_FIELD 10
/* For rows that do not show their separator, as those without a share do not. */
#define SEPARATORS ";\t|,@!~^& "

static bool is_number(struct pmc_span field)
{
	struct pmc_number number;

	return pmc_number_read(field, &number) || pmc_is_missing(field);
}

static struct pmc_span join(const struct pmc_cells *fields, size_t first, size_t last)
{
	return pmc_span_between(fields->at[first].at, pmc_span_end(fields->at[last]));
}

/* Whether fields @i and @i + 1 are one number with @places decimals, cut at its comma. */
static bool is_cut(const struct pmc_cells *fields, size_t i, size_t places)
{
	struct pmc_span decimals = fields->at[i + 1];

	if (decimals.length && decimals.at[decimals.length - 1] == '%')
		decimals.length--;
	return strchr(",.", *fields->separator) && pmc_span_is_digits(fields->at[i]) &&
	       decimals.length == places && pmc_span_is_digits(decimals) &&
	       decimals.at == pmc_span_end(fields->at[i]) + 1;
}

/* The last field of the event that starts at @first, as in "cpu/event=0xd1,umask=1/u". */
static size_t event_end(GHashTable *names, const struct pmc_cells *fields, size_t first)
{
	struct pmc_span event = fields->at[first];
	const char *slash = memchr(event.at, '/', event.length);
	size_t last = first, known = 0;

	/* With -x: and its like, the name is as long as it is known, and a cgroup may follow. */
	if (strchr(":.-_/=", *fields->separator) && !fields->separator[1]) {
		for (;; last++) {
			if (pmc_name_kind(names, join(fields, first, last)) >= PMC_NAME_COMMON)
				known = last;
			if (!g_ascii_isalpha(*fields->at[last + 1].at) ||
			    !fields->at[last + 1].length)
				return known ?: last;
		}
	}
	if (!slash || pmc_span_has(pmc_span_between(slash + 1, pmc_span_end(event)), '/'))
		return first;
	for (size_t i = first + 1; i < fields->n && g_ascii_isalpha(fields->at[i].at[0]); i++)
		if (pmc_span_has(fields->at[i], '/'))
			return i;
	return first;
}

static bool read_percent(const struct pmc_cells *fields, size_t *i, bool with_sign,
			 double *fraction, unsigned int *marks)
{
	size_t last = *i + is_cut(fields, *i, 2);
	struct pmc_span text = join(fields, *i, last);
	bool has_sign = text.length && text.at[text.length - 1] == '%';
	double percent;

	text.length -= has_sign;
	if (has_sign != with_sign || !pmc_number_read_real(text, &percent, marks))
		return false;
	*fraction = percent / 100;
	*i = last + 1;
	return true;
}

/* Whether field @i is a cgroup. One of digits is told from a run time by what follows it. */
static bool is_cgroup(const struct pmc_cells *fields, size_t i)
{
	const struct pmc_span *at = &fields->at[i];
	int after = pmc_span_index(at[1], "");

	if (!at->length)
		return at[1].length && at[2].length;
	if (!is_number(*at))
		return !pmc_span_has(*at, '%') || !g_ascii_isdigit(*at->at);
	if (is_cut(fields, i, 2) && pmc_span_has(at[1], '%'))
		return false;
	return pmc_span_has(at[1], '%') || (is_cut(fields, i + 1, 2) && pmc_span_has(at[2], '%')) ||
	       ((!after || after > 100) && !is_cut(fields, i + 1, 2) && is_number(at[2]));
}

/* Returns 1 if the run time and the share are there, 0 if they are left out, else -1. */
static int read_tail(const struct pmc_cells *fields, size_t i, struct pmc_import_row *row)
{
	struct pmc_span next = fields->at[i];
	struct pmc_number runtime;
	uint64_t nanoseconds;

	/* Our own -x leaves the run time out where it is not known. */
	if (!next.length && (pmc_span_has(fields->at[i + 1], '.') || *fields->separator == '.') &&
	    read_percent(fields, &(size_t){ i + 1 }, false, &row->share, &row->marks))
		return row->share > 1 ? -1 : 1;
	if (is_cgroup(fields, i)) {
		row->cgroup = next;
		i++;
	}
	read_percent(fields, &i, true, &row->spread, &row->marks);
	if (i >= fields->n || (!fields->at[i].length && !fields->at[i + 1].length))
		return 0;
	if (!pmc_number_read(fields->at[i++], &runtime))
		return -1;
	if (!read_percent(fields, &i, false, &row->share, &row->marks) || row->share > 1)
		return -1;
	if (pmc_number_scale(&runtime, 0, &nanoseconds))
		row->runtime = (double)nanoseconds;
	/* Some versions put the spread here, as their manual says. */
	if (i < fields->n)
		read_percent(fields, &i, true, &row->spread, &row->marks);
	return 1;
}

/* A socket or a node has its size after it, and "N100" alone is somebody's label. */
static bool read_place(const struct pmc_cells *fields, size_t *i, size_t n,
		       struct pmc_import_row *row)
{
	struct pmc_span place = fields->at[*i], size = fields->at[*i + 1];
	bool has_size = false, sized = *i + 1 < n && (!size.length || pmc_span_is_digits(size));
	struct pmc_import_row placed = *row;

	if (!pmc_span_is(place, "all") && (!pmc_perf_place(place, &placed, &has_size) ||
					   (has_size && !sized && !pmc_span_has(place, '-'))))
		return false;
	/* Our own rows of threads and totals leave that column empty. */
	*i += 1 + (sized && (!size.length || has_size));
	*row = placed;
	return true;
}

/* Sets the label to the fields from *@i that are no number or place, which a script put there. */
static void read_label(const struct pmc_cells *fields, size_t *i, size_t n,
		       struct pmc_import_row *row)
{
	size_t first = *i;

	while (*i < n && fields->at[*i].length && !is_number(fields->at[*i]) &&
	       !read_place(fields, &(size_t){ *i }, n, &PMC_ROW("")))
		++*i;
	if (*i > first)
		row->label = join(fields, first, *i - 1);
}

/* Whether the @n fields before the value are a label, a time and a place, or less. */
static bool read_head(const struct pmc_cells *fields, size_t n, struct pmc_import_row *row)
{
	size_t i = pmc_span_is(fields->at[0], "summary");

	read_label(fields, &i, n, row);
	if (i < n && (pmc_span_has(fields->at[i], '.') || pmc_span_has(fields->at[i], ',')) &&
	    pmc_number_read_real(fields->at[i], &row->time, NULL)) {
		row->odd_time = fields->at[i].length < strlen("0.000000000");
		i++;
	}
	if (!row->label.length)
		read_label(fields, &i, n, row);
	if (i < n)
		read_place(fields, &i, n, row);
	return i == n;
}

void pmc_perf_read_remarks(struct pmc_span remarks, struct pmc_import_row *row)
{
	row->emulated = memmem(remarks.at, remarks.length, "emulated", 8);
	row->invalid = memmem(remarks.at, remarks.length, "invalid", 7);
	row->estimated = memmem(remarks.at, remarks.length, "estimated", 9);
	row->absent = memmem(remarks.at, remarks.length, "not_measured", 12) &&
		      pmc_span_starts(row->event, "cpu_");
	row->owned = memmem(remarks.at, remarks.length, "part=", 5);
	if (row->absent)
		row->share = 1;
	/* A region's counts are not the record's. */
	row->filtered = pmc_span_starts(row->event, "region/");
}

/* Our own -x writes a name's separators as "\x2c", and a quote before what looks like a formula. */
static struct pmc_span unescape(struct pmc_span name, char *buffer)
{
	size_t n = 0, i = name.length > 1 && name.at[0] == '\'' && strchr("=+-@\"", name.at[1]);

	if (name.length > PMC_IMPORT_MAX_NAME || !(i || pmc_span_has(name, '\\')))
		return name;
	for (; i < name.length; i++) {
		const char *at = name.at + i;
		bool coded = i + 3 < name.length && pmc_after(at, "\\x") && at[2] >= '2' &&
			     at[2] <= '7' && g_ascii_isxdigit(at[3]);

		buffer[n++] =
			(char)(coded ? 16 * (at[2] - '0') + g_ascii_xdigit_value(at[3]) : *at);
		i += coded ? 3 : 0;
	}
	buffer[n] = '\0';
	return pmc_span_of(buffer);
}

static int read_row(struct pmc_importer *importer, const struct pmc_cells *fields, size_t event,
		    bool has_unit)
{
	size_t last = event_end(importer->names, fields, event), value = event - 1 - has_unit;
	struct pmc_import_row row = PMC_ROW("perf stat -x");
	enum pmc_name_kind kind;
	char name[PMC_IMPORT_MAX_NAME + 1], cgroup[PMC_IMPORT_MAX_NAME + 1];
	int tail;

	row.event = unescape(join(fields, event, last), name);
	row.value = fields->at[value];
	if (has_unit)
		row.unit = fields->at[event - 1];
	kind = pmc_name_kind(importer->names, row.event);
	tail = read_tail(fields, last + 1, &row);
	/* With name= an event may be called anything; then all else must be as perf writes it. */
	if (kind < PMC_NAME_COMMON && !is_number(row.value))
		return 0;
	if (*fields->separator == ' ' &&
	    (kind == PMC_NAME_NONE || (row.unit.length && !pmc_perf_is_unit(row.unit))))
		return 0;
	/* Blanks also pad perf's text, so with them only the full set of columns will do. */
	if (tail < 1 && (kind < PMC_NAME_COMMON || pmc_is_blank(*fields->separator)))
		return 0;
	if (!has_unit && (tail || row.cgroup.length || !row.value.length ||
			  !(g_ascii_isdigit(row.value.at[0]) || pmc_is_missing(row.value))))
		return 0;
	if (tail < 0)
		return pmc_import_fail(importer, -EBADMSG,
				       "%.*s is not followed by its run time and a percentage",
				       pmc_span_quoted(row.event), row.event.at);
	pmc_perf_read_remarks(fields->at[fields->n - 1], &row);
	if (row.owned)
		row.cgroup = unescape(row.cgroup, cgroup);
	/* A summary repeats the intervals, which in our own -x are not split by cgroup. */
	if (pmc_span_is(fields->at[0], "summary") && !(row.owned && row.cgroup.length))
		return 1;
	if (value && (row.unit.length || pmc_name_is_clock(row.event)) &&
	    (is_cut(fields, value - 1, 2) || is_cut(fields, value - 1, 6))) {
		value--;
		row.value = join(fields, value, value + 1);
	}
	if (!read_head(fields, value, &row) || (row.label.length && !tail))
		return pmc_import_not_a_count(importer, join(fields, 0, event - 1 - has_unit),
					      row.event);
	if (last + 3 < fields->n)
		importer->rest = fields->at[last + 3].at;
	row.certain = true;
	return pmc_run_add(importer, &row);
}

/* The event is the first field that is no number, and follows a value and a unit. */
static int read_fields(struct pmc_importer *importer, const struct pmc_cells *fields)
{
	const struct pmc_span *at = fields->at;

	for (size_t i = 2; i < fields->n && i <= LAST_EVENT_FIELD; i++) {
		if (!at[i].length || pmc_perf_is_unit(at[i]) || is_number(at[i]))
			continue;
		if (!at[i - 1].length || pmc_perf_is_unit(at[i - 1]) ||
		    (is_number(at[i - 2]) && g_ascii_isalpha(at[i - 1].at[0]) &&
		     !g_ascii_isdigit(pmc_span_end(at[i - 1])[-1])))
			return read_row(importer, fields, i, true);
	}
	for (size_t i = 1; i < fields->n && i <= LAST_EVENT_FIELD; i++)
		if (at[i].length && g_ascii_isalpha(at[i].at[0]) &&
		    pmc_span_index(at[i], "CPU") < 0)
			return read_row(importer, fields, i, false);
	return 0;
}

/* Whether the @length bytes before @end also stand before @earlier and, if there is room, at @after. */
static bool repeats(const char *line, const char *end, size_t length, const char *earlier,
		    const char *after)
{
	const char *text = end - length;

	return length && length < PMC_SEPARATOR_SIZE && (size_t)(earlier - line) > length &&
	       !memcmp(earlier - length, text, length) &&
	       !strncmp(after, text, strnlen(after, length));
}

bool pmc_perf_separator(const char *line, char separator[PMC_SEPARATOR_SIZE])
{
	const char *last = line, *last_end = line; /* the digits before those at @at */

	for (const char *at = line, *end; (at = strpbrk(at, DIGITS));
	     last = at, last_end = at = end) {
		size_t gap = (size_t)(at - last_end), length = gap;

		end = at + strspn(at, DIGITS);
		if (end - at > 3 || !pmc_mark_of(*end) || strspn(end + 1, DIGITS) != 2)
			continue;
		/* Our own -x may leave the run time out. */
		if (!repeats(line, at, gap, last, end + 3))
			for (length = MIN(gap / 2, PMC_SEPARATOR_SIZE); length; length--)
				if (strspn(at - length, " \t") < length &&
				    repeats(line, at, length, at - length, end + 3))
					break;
		if (length) {
			g_strlcpy(separator, at - length, length + 1);
			return true;
		}
	}
	return false;
}

static int read_line(struct pmc_importer *importer, void *state, const char *line)
{
	char separator[PMC_SEPARATOR_SIZE] = "";
	const char *usual = SEPARATORS;
	int damaged = 0;

	pmc_perf_separator(line, separator);
	do {
		int result = 0;

		if (*separator && strstr(line, separator)) {
			struct pmc_cells fields =
				pmc_cut(importer->cells, line, separator, MAX_FIELDS);

			result = read_fields(importer, &fields);
		}
		if (result == -EBADMSG)
			damaged = result;
		else if (result)
			return result;
		g_strlcpy(separator, usual, 2);
	} while (*usual++);
	return damaged;
}

const struct pmc_import_format pmc_perf_csv_format = { .read_line = read_line };
