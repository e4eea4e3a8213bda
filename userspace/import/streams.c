// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Taking off what stands in front of lines, and parting the hosts, ranks or files that it names.
 * "NAME:" is a prefix only if some line has counts behind it, since lists and programs write it too.
 */
#include "import/streams.h"

#include "import/formats/perf.h"

/* Such as grep's file and line, before a CI log's job, before a rank. */
#define MAX_PREFIXES 4
#define MAX_PREFIX 300

#define CLOCK "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?"
#define ISO_TIME "\\d{4}-\\d\\d-\\d\\d[T ]" CLOCK "(?:Z|[-+]\\d\\d:?\\d\\d)?"
#define C_TIME "(?:[A-Z][a-z][a-z] +){1,2}\\d\\d? " CLOCK "(?: \\d{4})?"
#define FULL_TIME "[A-Z][a-z][a-z] " ISO_TIME " [-+A-Z\\d]+"
/* CI logs, the journal, ts and mpirun --timestamp-output; then the kernel's log. */
#define TIMESTAMP                                             \
	"\\[?(?:" ISO_TIME "|" C_TIME "|" FULL_TIME "|" CLOCK \
	")\\]?:?(?: |$|(?=[[<\t]))|\\[ *\\d+\\.\\d{3,}\\] "
#define WORD "[^\\s:,;|\"{<]+"

/* The first group is a rank, and the second any other name. */
static const char *const tag_forms[] = {
	"\\[(?:[^],]*,)?(\\d+)\\](?:<std\\w+>:| |$)", /* Open MPI; MPICH and Intel MPI */
	"()\\[([^] ]+)\\](?:<std\\w+>:| |$)",
	"(\\d+):", /* srun -l, grep -n */
	"()([^\t]+\t[^\t]+)\t(?=" ISO_TIME ")", /* gh run view --log: a job and its step */
	"()((?=[A-Za-z]|\\S+ \\S+\\]:)" WORD " +" WORD "):(?= |$)", /* the journal: host, program */
	"()(" WORD "):", /* pdsh, grep */
	NULL,
};

enum evidence {
	NO_COUNTS,
	MAYBE_THREAD, /* as in "tmux: server-17" and "kworker/0:1-9" */
	COUNTS,
};

struct line {
	const char *start; /* after any timestamp */
	const char *rest; /* after the tag, or NULL without one */
	char tag[MAX_PREFIX + sizeof("rank ")];
	int rank; /* or -1 */
	bool may_be_number; /* of the line, in place of a rank */
};

struct splitter {
	GHashTable *names;
	GRegex *timestamp, *tag;
	GPtrArray *streams;
};

/* What a first reading shows of one stream's prefixes. */
struct survey {
	GHashTable *tags; /* their evidence */
	bool bare, removed,
		added; /* counts stand behind no tag, behind a diff's '-', and its '+' */
	int last_rank; /* while they only rise from 1, as grep -n's lines do; then INT_MAX */
};

static const char *skip_marks(const char *at)
{
	for (;;) {
		size_t run = strspn(at, "-+;%!*");

		/* These are marks only before a blank: they also start numbers and empty fields. */
		if (run && pmc_is_blank(at[run]))
			at += run;
		else if (pmc_is_padding(*at) || *at == '#' || *at == '>')
			at++;
		else if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
			at += strspn(at, "/*!");
		else
			return at;
	}
}

/* Where the match at the start of @at ends, or NULL. Sets the first two @groups. */
static const char *match(const GRegex *regex, const char *at, struct pmc_span *groups)
{
	gssize length = (gssize)strnlen(at, MAX_PREFIX);
	g_autoptr(GMatchInfo) info = NULL;
	int start, end;

	if (!g_regex_match_full(regex, at, length, 0, 0, &info, NULL))
		return NULL;
	for (int i = 0; groups && i < 2; i++)
		if (g_match_info_fetch_pos(info, i + 1, &start, &end) && start >= 0)
			groups[i] = pmc_span_between(at + start, at + end);
	g_match_info_fetch_pos(info, 0, &start, &end);
	return at + end;
}

/* Whether the colon before @rest is within an event's name, or within a row of -x. */
static bool belongs_to_row(GHashTable *names, const char *at, const char *rest)
{
	struct pmc_span word = { at + (*at == '['), strcspn(at + (*at == '['), " \t,;=]") };
	char separator[PMC_SEPARATOR_SIZE];

	while (word.length && pmc_name_kind(names, word) < PMC_NAME_COMMON) {
		const char *colon = memrchr(word.at, ':', word.length);

		word.length = colon ? (size_t)(colon - word.at) : 0;
	}
	if (word.length || rest[-1] != ':' || !pmc_perf_separator(at, separator))
		return word.length;
	if (strchr(separator, ':'))
		return *rest != ' ' || strstr(separator, ": ");
	return strstr(at, separator) < rest && (g_ascii_isdigit(*at) || pmc_after(at, "CPU"));
}

static void parse(const struct splitter *splitter, const char *text, struct line *line)
{
	const char *at = skip_marks(text), *rest;
	struct pmc_span groups[2] = { { "" }, { "" } };

	line->start = text;
	line->rest = NULL;
	if (*at == '"' || *at == '{' || (*at != '[' && !strchr(at, ':')))
		return;
	rest = match(splitter->timestamp, at, NULL);
	if (rest) {
		line->start = rest;
		at = skip_marks(rest);
	}
	rest = match(splitter->tag, at, groups);
	if (!rest || pmc_after(at, PMC_OWN_WARNING) || belongs_to_row(splitter->names, at, rest))
		return;
	line->rest = rest + (*rest == ' ');
	line->rank = pmc_span_index(groups[0], "");
	if (line->rank >= 0)
		snprintf(line->tag, sizeof(line->tag), "rank %d", line->rank);
	else
		snprintf(line->tag, sizeof(line->tag), "%.*s", (int)groups[1].length, groups[1].at);
	g_strdelimit(line->tag, "\t", ' ');
	line->may_be_number = line->rank >= 0 && *at != '[';
}

static enum evidence evidence_in(GHashTable *names, const char *text)
{
	struct pmc_span first = { skip_marks(text), strcspn(skip_marks(text), " \t,;|") };
	char separator[PMC_SEPARATOR_SIZE];

	if (!strstr(text, PMC_PERF_HEADING) && !strstr(text, PMC_PCM_HEADING) &&
	    !pmc_perf_separator(text, separator) && !pmc_find_event(names, text).length &&
	    !pmc_find_count(names, text))
		return NO_COUNTS;
	return pmc_perf_is_thread(first) ? MAYBE_THREAD : COUNTS;
}

static void survey_line(GHashTable *names, const struct line *line, struct survey *survey)
{
	bool *found = *line->start == '-' ? &survey->removed :
		      *line->start == '+' ? &survey->added :
					    &survey->bare;
	enum evidence known, evidence;

	if (!line->rest) {
		*found = *found || evidence_in(names, line->start + (found != &survey->bare));
		return;
	}
	if (line->may_be_number)
		survey->last_rank = line->rank > survey->last_rank ? line->rank : INT_MAX;
	known = GPOINTER_TO_INT(g_hash_table_lookup(survey->tags, line->tag));
	evidence = known == COUNTS ? known : evidence_in(names, line->rest);
	if (evidence > known && g_hash_table_size(survey->tags) < PMC_IMPORT_MAX_RECORDS)
		g_hash_table_insert(survey->tags, g_strdup(line->tag), GINT_TO_POINTER(evidence));
}

/* The streams that get the line: none if it stays. Moves its start past their prefix. */
static size_t route(const struct survey *survey, struct line *line, const char *tags[2])
{
	enum evidence least = survey->bare ? COUNTS : MAYBE_THREAD;
	bool numbered = line->rest && line->may_be_number && survey->last_rank < INT_MAX;
	size_t n = 0;

	if (line->rest && g_hash_table_size(survey->tags) &&
	    (numbered || GPOINTER_TO_UINT(g_hash_table_lookup(survey->tags, line->tag)) >= least)) {
		line->start = line->rest;
		tags[n++] = numbered ? "" : line->tag;
	} else if (survey->removed && survey->added) {
		if (*line->start != '+')
			tags[n++] = "before";
		if (*line->start != '-')
			tags[n++] = "after";
		line->start += n == 1;
	}
	return n;
}

static void free_stream(void *data)
{
	struct pmc_tagged_stream *stream = data;

	g_free(stream->name);
	g_string_free(stream->text, true);
	if (stream->numbers)
		g_array_unref(stream->numbers);
	g_free(stream);
}

static struct pmc_tagged_stream *new_stream(const char *outer, const char *tag)
{
	struct pmc_tagged_stream *stream = g_new(struct pmc_tagged_stream, 1);

	stream->name =
		outer && *tag ? g_strjoin(" ", outer, tag, NULL) : g_strdup(*tag ? tag : outer);
	stream->text = g_string_new(NULL);
	stream->numbers = g_array_new(false, false, sizeof(guint));
	return stream;
}

static void append_line(struct pmc_tagged_stream *stream, const char *line, guint number)
{
	g_string_append_c(g_string_append(stream->text, line), '\n');
	g_array_append_val(stream->numbers, number);
}

/* Moves lines with a prefix to the streams that it appends to @inner, and trims the others. */
static void deal_lines(const struct splitter *splitter, struct pmc_tagged_stream *stream,
		       const struct survey *survey, GPtrArray *inner)
{
	g_autoptr(GHashTable) by_tag = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) kept = g_array_new(false, false, sizeof(guint));
	bool splits = g_hash_table_size(survey->tags) || (survey->removed && survey->added);
	struct pmc_tagged_stream *to = NULL;
	char *out = stream->text->str;
	guint index = 0;

	for (char *at = out, *end; (end = strchr(at, '\n')); at = end + 1) {
		guint number = pmc_stream_line(stream, index++);
		const char *tags[2];
		struct line line;
		size_t n;

		*end = '\0';
		parse(splitter, at, &line);
		n = route(survey, &line, tags);
		/* What mail has wrapped, or grep -A adds, does not repeat the prefix. */
		if (!n && to && pmc_perf_is_share(at) && !evidence_in(splitter->names, at)) {
			append_line(to, at, number);
			continue;
		}
		to = NULL;
		for (size_t i = 0; i < n; i++) {
			to = g_hash_table_lookup(by_tag, tags[i]);
			if (!to) {
				to = new_stream(stream->name, tags[i]);
				g_hash_table_insert(by_tag, g_strdup(tags[i]), to);
				g_ptr_array_add(inner, to);
			}
			append_line(to, line.start, number);
		}
		if (n)
			continue;
		line.start = skip_marks(line.start);
		memmove(out, line.start, (size_t)(end - line.start));
		out += end - line.start;
		*out++ = '\n';
		if (splits)
			g_array_append_val(kept, number);
	}
	g_string_truncate(stream->text, (gsize)(out - stream->text->str));
	if (splits) {
		g_clear_pointer(&stream->numbers, g_array_unref);
		stream->numbers = g_steal_pointer(&kept);
	}
}

static void split(const struct splitter *splitter, struct pmc_tagged_stream *stream, int depth)
{
	g_autoptr(GHashTable) tags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) inner = g_ptr_array_new();
	struct survey survey = { tags };
	struct line line;

	for (char *at = stream->text->str, *end; depth && (end = strchr(at, '\n')); at = end + 1) {
		*end = '\0';
		parse(splitter, at, &line);
		survey_line(splitter->names, &line, &survey);
		*end = '\n';
	}
	deal_lines(splitter, stream, &survey, inner);
	g_ptr_array_add(splitter->streams, stream);
	pmc_for_each(struct pmc_tagged_stream, one, inner)
		split(splitter, one, depth - 1);
}

GPtrArray *pmc_split_streams(GHashTable *names, GString *text)
{
	g_autoptr(GRegex) timestamp =
		g_regex_new(TIMESTAMP, G_REGEX_RAW, G_REGEX_MATCH_ANCHORED, NULL);
	g_autofree char *forms = g_strjoinv("|", (char **)tag_forms);
	g_autofree char *any_form = g_strconcat("(?|", forms, ")", NULL);
	g_autoptr(GRegex) tag = g_regex_new(any_form, G_REGEX_RAW, G_REGEX_MATCH_ANCHORED, NULL);
	struct splitter splitter = { names, timestamp, tag,
				     g_ptr_array_new_with_free_func(free_stream) };
	struct pmc_tagged_stream *whole = g_new0(struct pmc_tagged_stream, 1);

	whole->text = text;
	split(&splitter, whole, MAX_PREFIXES);
	return splitter.streams;
}
