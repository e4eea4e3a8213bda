// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Offering each line of a file to the formats, and naming the records that come of it. */
#include "analysis/metrics/asked.h"
#include "import/amd_names.h"
#include "import/decode.h"
#include "import/formats/formats.h"
#include "import/streams.h"

/* Each line is offered to them in this order, from the strictest grammar to the loosest. */
static const struct pmc_import_format *const formats[] = {
	&pmc_json_document_format, &pmc_perf_json_format, &pmc_likwid_format,	  &pmc_table_format,
	&pmc_perf_csv_format,	   &pmc_perf_text_format, &pmc_name_value_format,
};

#define NOT_UTF8                                                                          \
	"line %zu is not UTF-8, and may hide a count: if the file has another encoding, " \
	"convert it with iconv -f ENCODING -t UTF-8"

int pmc_import_end_formats(struct pmc_importer *importer)
{
	int result = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(formats) && !result; i++)
		if (formats[i]->end)
			result = formats[i]->end(importer, importer->format_states[i]);
	return result;
}

/* perf gives an event's further metrics lines of their own, which part no runs. */
static bool is_further_metric(const char *line)
{
	struct pmc_span word = pmc_span_word(line);

	return (g_ascii_isdigit(*line) && (pmc_span_has(word, '.') || pmc_span_has(word, ','))) ||
	       strstr(line, "  # ") || strstr(line, "%)") || strstr(line, "% )") ||
	       strstr(line, ",,,") || strstr(line, ";;;") || strstr(line, "\"metric-value\"");
}

static int read_line(struct pmc_importer *importer, const char *line)
{
	int damaged = 0;

	if (pmc_after(line, "scope,name,cpu,core_type,event,")) {
		pmc_import_error(importer, importer->line,
				 "this is pmcctl's --csv output, which is not a whole record");
		pmc_error_fix(importer->error, "save the measurement with --json");
		return -EINVAL;
	}
	for (size_t i = 0; *line && i < G_N_ELEMENTS(formats); i++) {
		int result = 0;

		importer->rest = "";
		if (formats[i]->read_line)
			result = formats[i]->read_line(importer, importer->format_states[i], line);
		if (result > 0)
			pmc_unread_check(importer, importer->rest, false);
		if (result == -EBADMSG)
			damaged = result;
		else if (result)
			return result < 0 ? result : 0;
	}
	if (!is_further_metric(line))
		importer->last_gap = importer->line;
	pmc_unread_check(importer, line, true);
	return damaged;
}

static int read_block(struct pmc_importer *importer, const char *start, const char **last)
{
	int result = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(formats) && !result; i++)
		if (formats[i]->read_block)
			result = formats[i]->read_block(importer, start, last);
	return result;
}

static int read_lines(struct pmc_importer *importer, const struct pmc_tagged_stream *stream)
{
	int result = 0;
	guint index = 0;

	for (char *line = stream->text->str, *end; *line && result >= 0; line = end + 1) {
		const char *last = line;

		importer->line = pmc_stream_line(stream, index++);
		end = strchr(line, '\n');
		importer->current = "";
		importer->next = end + 1;
		result = read_block(importer, line, &last);
		if (!result && (size_t)(end - line) > PMC_IMPORT_MAX_LINE)
			return pmc_import_fail(importer, -E2BIG, "longer than the limit of %lu MiB",
					       PMC_IMPORT_MAX_LINE >> 20);
		if (!result) {
			*end = '\0';
			importer->current = line;
			result = read_line(importer, line);
			*end = '\n';
			last = importer->next - 1;
		}
		for (; end < last; end = strchr(end + 1, '\n'))
			index++;
	}
	return result < 0 ? result : pmc_run_end(importer) ?: pmc_import_end_formats(importer);
}

/* A format's label tells the file's runs apart, and follows @name. A saved label is kept. */
static void label_record(struct pmc_record *record, const char *name, guint index, guint n)
{
	g_autoptr(GString) label = g_string_new(name);

	if (record->saved && record->label)
		return;
	if (n > 1)
		g_string_append_printf(label, " #%u", index + 1);
	if (record->label)
		g_string_append_printf(label, " %s", record->label);
	record->label = pmc_record_text(record, label->str);
}

static int read_stream(struct pmc_importer *importer, const struct pmc_tagged_stream *stream)
{
	void *states[G_N_ELEMENTS(formats)];
	int result;

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		states[i] = formats[i]->new_state ? formats[i]->new_state() : NULL;
	importer->format_states = states;
	importer->source = stream->name;
	importer->text = (struct pmc_span){ stream->text->str, stream->text->len };
	importer->claimed = importer->text.at;
	importer->last_gap = 0;
	importer->overlap = 0;

	result = read_lines(importer, stream);

	pmc_run_discard(importer);
	g_clear_pointer(&importer->cpu_name, g_free);
	importer->source = NULL;
	importer->format_states = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (formats[i]->free_state)
			formats[i]->free_state(states[i]);
	return result == -EBADMSG ? -EINVAL : result;
}

static int read_streams(struct pmc_importer *importer, const GPtrArray *streams)
{
	int result = 0;

	importer->n_unread = 0;
	for (guint i = 0; i < streams->len && !result; i++)
		result = read_stream(importer, streams->pdata[i]);
	return result;
}

/* Takes @text. */
static int read_text(struct pmc_importer *importer, GString *text)
{
	g_autoptr(GPtrArray) streams = NULL;
	int result;

	pmc_unread_survey(importer, text->str);
	streams = pmc_split_streams(importer->names, text);
	result = read_streams(importer, streams);
	importer->takes_words = !result && !importer->records->len && importer->n_unread;
	if (importer->takes_words)
		result = read_streams(importer, streams);
	return result ?: importer->records->len ? 0 : pmc_unread_refuse(importer);
}

int pmc_import_stream(GPtrArray *list, FILE *file, const char *name,
		      const struct pmc_import_options *options, struct pmc_error *error)
{
	g_autoptr(GPtrArray) records = pmc_records_new();
	g_autoptr(GArray) cells = g_array_new(false, false, sizeof(struct pmc_span));
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct pmc_error inner = { 0 };
	struct pmc_importer importer = {
		.decimal_mark = pmc_mark_of(options->decimal_mark),
		.summed = options->summed,
		.error = &inner,
		.names = names,
		.records = records,
		.cells = cells,
	};
	GString *text;
	size_t not_utf8 = 0;
	int result = pmc_decode_file(file, &text, &not_utf8, &inner);
	bool emulated = !result && strstr(text->str, PMC_EMULATED_LABEL);

	if (!result)
		result = read_text(&importer, text);
	for (guint i = 0; !result && i < records->len; i++)
		result = pmc_asked_link(records->pdata[i], &inner);
	if (result) {
		pmc_error_set(error, "%s: %s", name, inner.cause);
		if (not_utf8 && result == -EINVAL)
			pmc_error_fix(error, NOT_UTF8 "%s%s", not_utf8,
				      *inner.fix ? "; otherwise " : "", inner.fix);
		else
			pmc_error_fix(error, "%s", inner.fix);
		return result;
	}
	pmc_for_each(struct pmc_record, record, records)
		if (!record->saved)
			pmc_names_complete(record, options->machine);
	pmc_amd_names_complete(records, options->machine);
	for (guint i = 0; i < records->len; i++) {
		struct pmc_record *record = g_steal_pointer(&records->pdata[i]);

		if (!record->saved && emulated)
			record->machine.emulated = PMC_YES;
		if (not_utf8)
			pmc_record_warn(record, NOT_UTF8, not_utf8);
		pmc_unread_warn(&importer, record);
		label_record(record, name, i, records->len);
		g_ptr_array_add(list, record);
	}
	return 0;
}

int pmc_import_file(GPtrArray *list, const char *path, const struct pmc_import_options *options,
		    struct pmc_error *error)
{
	FILE *file;
	int result;

	if (!strcmp(path, "-"))
		return pmc_import_stream(list, stdin, "standard input", options, error);
	file = fopen(path, "re");
	if (!file) {
		result = errno;
		return pmc_fail(error, -result, "%s: %s", path, strerror(result));
	}
	result = pmc_import_stream(list, file, path, options, error);
	fclose(file);
	return result;
}
