// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Offering each line of a file to the formats, and naming the records that come of it. */
#include <stdarg.h>
#include <stdlib.h>

#include "import/importer.h"
#include "import/decode.h"

/* From the strictest grammar to the loosest. */
static int (*const formats[])(struct pmc_importer *, const char *) = {
	pmc_perf_json_line, pmc_likwid_line, pmc_perf_csv_line, pmc_perf_text_line, pmc_list_line,
};

void pmc_import_blame(struct pmc_importer *importer, size_t line, const char *format, ...)
{
	char cause[sizeof(importer->error->cause)];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	pmc_error_set(importer->error, "line %zu: %s", line, cause);
}

int pmc_import_ambiguous(struct pmc_importer *importer, size_t line, struct pmc_span value)
{
	pmc_import_blame(importer, line,
			 "'%.*s' is ambiguous: its mark may group digits or start decimals",
			 pmc_span_quoted(value), value.at);
	pmc_error_fix(importer->error,
		      "say which mark starts decimals: --decimal-mark=. or --decimal-mark=,");
	return -EINVAL;
}

int pmc_import_not_a_count(struct pmc_importer *importer, struct pmc_span value,
			   struct pmc_span event)
{
	pmc_import_blame(importer, importer->line, "'%.*s' is not a count of %.*s",
			 pmc_span_quoted(value), value.at, pmc_span_quoted(event), event.at);
	pmc_error_fix(importer->error, "restore the whole number, or remove the line");
	return -EBADMSG;
}

void pmc_import_warn_gap(struct pmc_record *record, size_t line)
{
	pmc_record_warn(
		record,
		"the counts before and after line %zu were read as one run; if they come from different runs, put them in different files",
		line);
}

int pmc_import_deliver(struct pmc_importer *importer, struct pmc_record *record)
{
	if (importer->records.n == PMC_IMPORT_MAX_RECORDS) {
		pmc_record_free(record);
		return pmc_import_fail(importer, -E2BIG, "more than the limit of %d runs in a file",
				       PMC_IMPORT_MAX_RECORDS);
	}
	return pmc_records_add(&importer->records, record) ? pmc_import_no_memory(importer) : 0;
}

/* perf gives an event's further metrics lines of their own, which part no runs. */
static bool is_further_metric(const char *line)
{
	struct pmc_span word = pmc_span_word(line);

	return (pmc_is_digit(*line) && (pmc_span_has(word, '.') || pmc_span_has(word, ','))) ||
	       strstr(line, "  # ") || strstr(line, ",,,") || strstr(line, ";;;") ||
	       strstr(line, "\"metric-value\"");
}

static int read_line(struct pmc_importer *importer, const char *line)
{
	int damaged = 0;

	if (pmc_after(line, "scope,name,cpu,core_type,event,")) {
		pmc_import_blame(importer, importer->line,
				 "this is pmcctl's --csv output, which is not a whole record");
		pmc_error_fix(importer->error, "save the measurement with --json");
		return -EINVAL;
	}
	for (size_t i = 0; *line && i < PMC_COUNT_OF(formats); i++) {
		int result = formats[i](importer, line);

		if (result == -EBADMSG)
			damaged = result;
		else if (result)
			return result < 0 ? result : 0;
	}
	if (!is_further_metric(line))
		importer->last_gap = importer->line;
	return damaged ? damaged : pmc_unread_check(importer, line);
}

static int read_lines(struct pmc_importer *importer, char *text)
{
	int result;

	importer->text = pmc_span_of(text);
	for (char *line = text, *end; *line; line = end + 1) {
		const char *document_end = line;

		importer->line++;
		end = strchr(line, '\n');
		result = pmc_document_read(importer, line, &document_end);
		if (result < 0)
			return result;
		if (result) {
			for (; end < document_end; end = strchr(end + 1, '\n'))
				importer->line++;
			continue;
		}
		if ((size_t)(end - line) > PMC_IMPORT_MAX_LINE)
			return pmc_import_fail(importer, -E2BIG, "longer than the limit of %lu MiB",
					       PMC_IMPORT_MAX_LINE >> 20);
		*end = '\0';
		result = read_line(importer, line);
		*end = '\n';
		if (result)
			return result;
	}
	result = pmc_run_end(importer);
	return result ? result : pmc_list_end(importer, true);
}

static int nothing_found(struct pmc_importer *importer)
{
	struct pmc_error *error = importer->error;
	const char *text = importer->text.at;

	if (importer->n_unread) {
		pmc_import_blame(importer, importer->unread[0],
				 "it seems to hold a count, but cannot be read");
		pmc_error_fix(error,
			      "write it in ASCII, with no text or empty column in front, %s; %s",
			      "and '#' before any remark",
			      "if that text names hosts, make a file for each");
		return -EINVAL;
	}
	if (!text[strspn(text, "\n")])
		return pmc_fail(error, -EINVAL, "it is empty");
	pmc_error_set(error, "no counts found in it");
	pmc_error_fix(error, "give it a --json record, the output of perf stat (which goes to %s",
		      "standard error) or likwid-perfctr, or lines like 'EVENT: 123'");
	return -EINVAL;
}

/* Moves all of @found to @list, or none. */
static int hand_over(GPtrArray *list, struct pmc_records *found, const char *name)
{
	for (size_t i = 0; i < found->n; i++) {
		struct pmc_record *record = found->items[i];
		/* An importer's label names a part of the run. A saved label is kept. */
		const char *part = record->saved ? NULL : record->label;
		char number[32] = "";

		if (found->n > 1)
			snprintf(number, sizeof(number), " #%zu", i + 1);
		if (!record->saved || !record->label)
			record->label = pmc_record_textf(record, "%s%s%s%s", name, number,
							 part ? " " : "", part ? part : "");
		found->items[i] = NULL;
		g_ptr_array_add(list, record);
	}
	return 0;
}

int pmc_import_stream(GPtrArray *list, FILE *file, const char *name,
		      const struct pmc_import_options *options, struct pmc_error *error)
{
	struct pmc_error inner = { 0 };
	struct pmc_importer importer = {
		.decimal_mark = pmc_mark_of(options->decimal_mark),
		.error = &inner,
		.names = json_object(),
	};
	char *text = NULL;
	int result = pmc_text_read(file, &text, &inner);

	if (!result)
		result = read_lines(&importer, text);
	if (!result && !importer.records.n)
		result = nothing_found(&importer);
	for (size_t i = 0; !result && i < importer.records.n; i++)
		pmc_unread_warn(&importer, importer.records.items[i]);
	if (!result && hand_over(list, &importer.records, name))
		result = pmc_import_no_memory(&importer);
	if (result) {
		pmc_error_set(error, "%s: %s", name, inner.cause);
		pmc_error_fix(error, "%s", inner.fix);
	}
	pmc_run_free(&importer);
	pmc_list_free(&importer);
	pmc_likwid_free(&importer);
	pmc_records_free(&importer.records);
	json_decref(importer.names);
	free(text);
	return result == -EBADMSG ? -EINVAL : result;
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
