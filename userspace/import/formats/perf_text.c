// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * perf stat's text, as tools/perf/util/stat-display.c writes it:
 * [TIME] [PLACE [CPUS]] VALUE [UNIT] EVENT [CGROUP] [# METRIC] [( +- SPREAD% )] [(SHARE%)]
 */
#include "import/formats/perf.h"

/* A thread's name has at most 15 characters, and may have spaces. */
#define MAX_THREAD_WORDS 8
/* Between a value and its event: the empty column of the unit, and a blank on each side. */
#define PERF_GAP 6
/* Lines of further metrics under one event. */
#define MAX_METRICS 256
#define FOOTER " seconds time elapsed"

bool pmc_perf_is_unit(struct pmc_span word)
{
	static const char *const units[] = { "msec", "ns", "us",    "ms",    "Joules", "MiB", "MB",
					     "KiB",  "GB", "Bytes", "bytes", "'C",     "C",   "W" };

	for (size_t i = 0; word.length <= 6 && i < G_N_ELEMENTS(units); i++)
		if (pmc_span_is(word, units[i]))
			return true;
	return false;
}

/* A socket, die, cluster, cache, core or node: "S0", "S0-D0-C3", "S0-D0-L3-ID0", "N1". */
static bool is_aggregate(struct pmc_span word)
{
	return word.length >= 2 && (word.at[0] == 'S' || word.at[0] == 'N') &&
	       g_ascii_isdigit(word.at[1]) && g_ascii_isdigit(word.at[word.length - 1]) &&
	       strspn(word.at + 1, "0123456789-DCLSI") >= word.length - 1;
}

bool pmc_perf_is_thread(struct pmc_span word)
{
	const char *dash = word.length ? memrchr(word.at, '-', word.length) : NULL;

	return dash && dash > word.at &&
	       pmc_span_is_digits(pmc_span_between(dash + 1, pmc_span_end(word)));
}

bool pmc_perf_place(struct pmc_span word, struct pmc_import_row *row, bool *has_size)
{
	int cpu = pmc_span_index(word, pmc_span_starts(word, "CORE") ? "CORE" : "CPU");

	*has_size = is_aggregate(word);
	if (cpu < 0 && !*has_size && !pmc_perf_is_thread(word))
		return false;
	row->place = word;
	row->cpu = cpu < 0 ? PMC_ALL : cpu;
	return true;
}

/* "'./a.out' (5 runs):", "'system wide':", "'CPU(s) 0-3':" or "process id '17':" */
static int read_heading(struct pmc_importer *importer, const char *rest)
{
	const char *open = strchr(rest, '\''), *close = strrchr(rest, '\'');
	struct pmc_run_info *info = &importer->run_info;
	const char *runs;
	int result, length;

	if (info->is_open)
		importer->overlap = importer->line;
	result = pmc_run_end(importer);
	info->has_heading = true;
	info->is_open = true;
	if (result || close == open)
		return result ?: 1;
	runs = pmc_after(pmc_skip_blanks(close + 1), "(");
	if (runs)
		info->repeats = pmc_span_index(pmc_span_word(runs), "");
	if (info->repeats < 2 || info->repeats > PMC_RECORD_MAX_RUNS)
		info->repeats = 0;
	length = (int)(close - open - 1);
	if (pmc_after(open, "'system wide'"))
		info->target = g_strdup("all CPUs");
	else if (open == rest && !pmc_after(open, "'CPU(s) "))
		info->command = g_strndup(open + 1, (size_t)length);
	else
		info->target =
			g_strdup_printf("%.*s%.*s", (int)(open - rest), rest, length, open + 1);
	return 1;
}

/* "1.5 seconds time elapsed", or with repeats "1.5 +- 0.1 seconds time elapsed" */
static int read_footer(struct pmc_importer *importer, const char *line)
{
	struct pmc_run_info *info = &importer->run_info;

	if (!pmc_number_read_real(pmc_span_word(line), &info->elapsed, &info->marks))
		return 0;
	/* A paste may leave footers out, but one that comes late shows that runs were mixed. */
	if (!info->is_open && importer->overlap) {
		pmc_import_error(importer, importer->overlap,
				 "a run starts inside another, so their rows cannot be told apart");
		pmc_error_fix(importer->error, "label the lines (mpirun --tag-output, srun -l), %s",
			      "or give each rank its own file with perf stat -o");
		return -EINVAL;
	}
	info->certain = true;
	return pmc_run_end(importer) ?: 1;
}

/* A word, or several where spaces group the digits or perf says "<not counted>". */
static struct pmc_span take_value(const char *at)
{
	struct pmc_span value = pmc_span_word(at);
	const char *end = pmc_span_end(value);

	if (pmc_span_is(value, "<not"))
		end = pmc_span_end(pmc_span_word(end));
	while (end > value.at && g_ascii_isdigit(end[-1]) && end[0] == ' ' &&
	       g_ascii_isdigit(end[1]) && g_ascii_isdigit(end[2]) && g_ascii_isdigit(end[3]) &&
	       !g_ascii_isalpha(end[4]))
		end = pmc_span_end(pmc_span_word(end));
	return pmc_span_between(value.at, end);
}

static bool starts_value(struct pmc_span word)
{
	size_t sign = pmc_span_starts(word, "-");

	return (word.length > sign && g_ascii_isdigit(word.at[sign])) || pmc_is_missing(word);
}

static const char *take_time(const char *at, struct pmc_import_row *row)
{
	struct pmc_span word = pmc_span_word(at);
	size_t whole = strspn(word.at, "0123456789");

	/* Nine decimals, and a point in every locale. No value has more than six. */
	if (!whole || word.length != whole + 10 || word.at[whole] != '.' ||
	    !pmc_span_is_digits((struct pmc_span){ word.at + whole + 1, 9 }) ||
	    !pmc_number_read_real(word, &row->time, NULL))
		return at;
	return pmc_skip_blanks(pmc_span_end(word));
}

static const char *take_place(const char *at, struct pmc_import_row *row)
{
	const char *end = at;
	bool has_size;

	for (int i = 0; i < MAX_THREAD_WORDS && *end; i++) {
		end = pmc_span_end(pmc_span_word(end));
		if (pmc_perf_place(pmc_span_between(at, end), row, &has_size)) {
			struct pmc_span size = pmc_span_word(end);

			/* Events with the percore term name a core, but not its size. */
			if (has_size && pmc_span_is_digits(size) &&
			    !g_ascii_isalpha(*pmc_skip_blanks(pmc_span_end(size))))
				return pmc_span_end(size);
			return end;
		}
		if (g_ascii_isdigit(*at) || *at == '<')
			break;
	}
	return at;
}

static struct pmc_span take_head(const char *line, struct pmc_import_row *row)
{
	return take_value(take_place(take_time(line, row), row));
}

/* With its '#' gone, a line with a further metric looks much like a row. */
static bool is_metric(struct pmc_span value)
{
	struct pmc_span word = pmc_span_word(pmc_span_end(value));
	struct pmc_number number;

	if (pmc_span_has(value, '%') || pmc_span_is(word, "%") || pmc_span_is(word, "GHz") ||
	    pmc_span_is(word, "CPUs") || memmem(word.at, word.length, "/sec", 4))
		return true;
	return pmc_number_read(value, &number) && number.has_decimals && !number.rounded &&
	       !pmc_perf_is_unit(word);
}

/* Reads "(12.34%)", "( +- 0.5% )", and the older "[12.34%]" and "(scaled from 12.34%)". */
static bool read_brackets(const char *at, const char *end, struct pmc_import_row *row)
{
	bool found = false;

	while ((at = strpbrk(at, "([")) && (!end || at < end)) {
		const char *start = pmc_skip_blanks(++at), *spread = pmc_after(start, "+-");
		const char *scaled = pmc_after(start, "scaled from");
		struct pmc_span number;
		double percent;

		number.at = pmc_skip_blanks(spread ? spread : scaled ? scaled : start);
		number.length = strspn(number.at, "0123456789.,");
		if (number.at[number.length] != '%' ||
		    !pmc_number_read_real(number, &percent, &row->marks))
			continue;
		if (spread)
			row->spread = percent / 100;
		else if (percent <= 100)
			row->share = percent / 100;
		found = true;
	}
	return found;
}

bool pmc_perf_is_share(const char *line)
{
	const char *open = strrchr(line, '('), *sign = strrchr(line, '%');
	struct pmc_import_row row = PMC_ROW("");

	return open && sign && sign > open + 3 && pmc_mark_of(sign[-3]) && !strcmp(sign, "%)") &&
	       read_brackets(open, NULL, &row) && row.share < 1;
}

/*
 * perf prints an event's spread and share after its last metric, which may be lines later, and mail
 * wraps long rows. So the row goes on up to whatever else has a count.
 */
static void read_later_brackets(struct pmc_importer *importer, const char *tail,
				struct pmc_import_row *row)
{
	const char *cursor = importer->next;
	g_autoptr(GString) joined = NULL;
	char line[512];

	for (int i = 0; i < MAX_METRICS && pmc_import_peek(&cursor, line, sizeof(line)); i++) {
		struct pmc_span value = take_head(line, &PMC_ROW(""));
		const char *sign;

		if ((starts_value(value) && !is_metric(value) && *pmc_span_end(value)) ||
		    strstr(line, FOOTER) || strstr(line, PMC_PERF_HEADING) ||
		    pmc_find_event(importer->names, line).length)
			break;
		joined = joined ?: g_string_new(tail);
		g_string_append_printf(joined, " %s", line);
		/* Other text may have percentages too, but perf's have two decimals. */
		sign = strrchr(line, '%');
		if (sign && sign > line + 3 && pmc_mark_of(sign[-3]))
			read_brackets(joined->str, NULL, row);
		importer->claimed = cursor;
		if (row->share < 1)
			break;
	}
}

/* Whether the one word after an event can be a cgroup, and is no metric or arrow. */
static bool is_cgroup(struct pmc_span word)
{
	struct pmc_number number;

	if (pmc_number_read(word, &number))
		return pmc_span_is_digits(word);
	return !strchr("<|", word.at[0]) && !pmc_span_has(word, '%') &&
	       !pmc_span_starts(word, "←") &&
	       (pmc_span_is(word, "/") || strspn(word.at, "/-+*!?=>") < word.length);
}

/* What follows the event. Returns false if perf did not write it. */
static bool read_tail(const char *at, struct pmc_import_row *row, bool aligned, bool in_report)
{
	struct pmc_span word = pmc_span_word(at);

	if (pmc_span_is(word, "(msec)")) {
		row->unit = pmc_span_of("msec");
		word = pmc_span_word(pmc_span_end(word));
	} else if (word.at == at + 1 && word.at[0] == '[' && g_ascii_isalpha(word.at[1])) {
		/* The PMU, with --no-merge. */
		row->event = pmc_span_between(row->event.at, pmc_span_end(word));
		word = pmc_span_word(pmc_span_end(word));
	}
	if (!word.length || strchr("#([", word.at[0]))
		return true;
	at = pmc_skip_blanks(pmc_span_end(word));
	/* Outside perf's report, a plain word is somebody's remark. */
	if (!aligned || (*at && !strchr("#([", *at)) || !is_cgroup(word) ||
	    !(in_report || strcspn(word.at, "0123456789/.") < word.length))
		return false;
	row->cgroup = word;
	return true;
}

/*
 * Whether the line goes on as a sentence does: "12 cache-misses avoided". In a row, the event is
 * followed by a gap, a comment's mark, an arrow, or one of perf's numbers.
 */
static bool goes_on(const char *tail)
{
	static const char *const marks[] = {
		"#",   "//",   "<-",	       "<=",	 "<<",	    "←",
		"(+-", "( +-", "(scaled from", "(msec)", "(events",
	};
	struct pmc_span word = pmc_span_word(tail);
	struct pmc_number number;

	if (!word.length || word.at != tail + 1 || *tail != ' ')
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		if (pmc_after(word.at, marks[i]))
			return false;
	/* A share, or the PMU of --no-merge. */
	if (strchr("([", word.at[0])) {
		const char *at = pmc_skip_blanks(word.at + 1);

		at += strspn(at, "0123456789.,");
		return !pmc_after(at, "%)") && !pmc_after(at, "%]") &&
		       !(word.at[0] == '[' && pmc_span_end(word)[-1] == ']');
	}
	/* A metric that has lost its '#'. */
	word.length -= pmc_span_end(word)[-1] == '%';
	return !pmc_number_read(word, &number) || !(number.has_decimals || number.ambiguous_mark);
}

/* Then a word behind the event is a cgroup or a remark, since nobody writes a sentence so. */
static bool is_laid_out(const struct pmc_import_row *row)
{
	return row->time >= 0 || pmc_is_missing(row->value) || pmc_span_is(row->unit, "msec") ||
	       row->event.at - pmc_span_end(row->value) >= PERF_GAP;
}

static int read_row(struct pmc_importer *importer, const char *line)
{
	struct pmc_import_row row = PMC_ROW("perf stat");
	bool aligned, in_report, as_perf, bracketed;
	enum pmc_name_kind kind;
	const char *tail, *beside;

	row.value = take_head(line, &row);
	if (!starts_value(row.value))
		return 0;
	row.event = pmc_span_word(pmc_span_end(row.value));
	aligned = row.event.at - pmc_span_end(row.value) > 1;
	if (pmc_perf_is_unit(row.event)) {
		row.unit = row.event;
		row.event = pmc_span_word(pmc_span_end(row.unit));
	}
	kind = pmc_name_kind(importer->names, row.event);
	if (kind == PMC_NAME_NONE)
		return 0;
	tail = pmc_span_end(row.event);
	if (goes_on(tail) && !is_laid_out(&row))
		return 0;
	in_report = importer->run_info.has_heading || row.time >= 0;
	/* Another run may have been pasted beside this one. */
	beside = *tail ? pmc_find_count(importer->names, tail) : NULL;
	bracketed = read_brackets(tail, beside, &row);
	as_perf = read_tail(tail, &row, aligned || row.unit.length, in_report || bracketed);
	/* People write remarks beside the counts that they paste. */
	if (!as_perf && kind != PMC_NAME_EVENT && !(kind == PMC_NAME_COMMON && aligned))
		return 0;
	row.certain = kind == PMC_NAME_EVENT || pmc_is_missing(row.value) ||
		      (kind == PMC_NAME_COMMON && (aligned || in_report || strchr(tail, '#')));
	if (!row.certain) {
		struct pmc_number number;

		if (!pmc_number_read(row.value, &number) || is_metric(row.value))
			return 0;
		row.certain = bracketed || row.time >= 0 ||
			      (aligned && (in_report || *pmc_skip_blanks(tail) == '#'));
	}
	if (!row.certain && kind <= PMC_NAME_WORD)
		return 0;
	if (beside)
		pmc_unread_add(importer, importer->line);
	if (row.share == 1)
		read_later_brackets(importer, beside ? "" : tail, &row);
	return pmc_run_add(importer, &row);
}

/* Mail may break a row between its count and a long name. */
static int read_broken_row(struct pmc_importer *importer, const char *line)
{
	struct pmc_import_row row = PMC_ROW("");
	struct pmc_span value = take_head(line, &row), word;
	const char *cursor = importer->next;
	g_autofree char *joined = NULL;
	char next[1024];

	if (!starts_value(value) || *pmc_span_end(value) ||
	    !pmc_import_peek(&cursor, next, sizeof(next)))
		return 0;
	word = pmc_span_word(next);
	if (pmc_name_kind(importer->names, word) != PMC_NAME_EVENT ||
	    !strchr("#([", *pmc_skip_blanks(pmc_span_end(word))))
		return 0;
	/* Elsewhere the name may as well belong to the number below it. */
	if (!importer->run_info.has_heading && row.time < 0) {
		pmc_unread_add(importer, importer->line);
		return 0;
	}
	joined = g_strdup_printf("%s%*s%s", line, PERF_GAP, "", next);
	importer->next = cursor;
	return read_row(importer, joined);
}

static int read_line(struct pmc_importer *importer, void *state, const char *line)
{
	const char *heading = strstr(line, PMC_PERF_HEADING);
	int result;

	if (heading)
		return read_heading(importer, heading + strlen(PMC_PERF_HEADING));
	if (strstr(line, FOOTER))
		return read_footer(importer, line);
	if (!pmc_after(line, "started on "))
		return read_row(importer, line) ?: read_broken_row(importer, line);
	/* -o writes this before each run, in every format. */
	result = pmc_run_end(importer);
	importer->run_info.has_heading = true;
	return result ?: 1;
}

const struct pmc_import_format pmc_perf_text_format = { .read_line = read_line };
