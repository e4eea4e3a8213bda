// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Collecting a file's records, and the messages that several formats give. */
#include "import/importer.h"

bool pmc_import_peek(const char **cursor, char *line, size_t size)
{
	const char *end = strchr(*cursor, '\n');

	if (!end)
		return false;
	*(char *)mempcpy(line, *cursor, MIN((size_t)(end - *cursor), size - 1)) = '\0';
	*cursor = end + 1;
	return true;
}

int pmc_import_add_record(struct pmc_importer *importer, struct pmc_record *record)
{
	if (importer->source && record->label)
		record->label = pmc_record_textf(record, "%s %s", importer->source, record->label);
	else if (importer->source)
		record->label = pmc_record_text(record, importer->source);
	g_ptr_array_add(importer->records, record);
	if (importer->records->len > PMC_IMPORT_MAX_RECORDS)
		return pmc_import_fail(importer, -E2BIG, "more than the limit of %d runs in a file",
				       PMC_IMPORT_MAX_RECORDS);
	return 0;
}

int pmc_import_add_records(struct pmc_importer *importer, GPtrArray *records)
{
	int result = 0;

	for (guint i = 0; i < records->len && !result; i++)
		result = pmc_import_add_record(importer, g_steal_pointer(&records->pdata[i]));
	return result;
}

void pmc_import_error(struct pmc_importer *importer, size_t line, const char *format, ...)
{
	g_autofree char *cause = NULL;
	va_list args;

	va_start(args, format);
	cause = g_strdup_vprintf(format, args);
	va_end(args);
	pmc_error_set(importer->error, "line %zu: %s", line, cause);
}

int pmc_import_ambiguous(struct pmc_importer *importer, size_t line, struct pmc_span value)
{
	pmc_import_error(importer, line,
			 "'%.*s' is ambiguous: its mark may group digits or start decimals",
			 pmc_span_quoted(value), value.at);
	pmc_error_fix(importer->error,
		      "say which mark starts decimals: --decimal-mark=. or --decimal-mark=,");
	return -EINVAL;
}

int pmc_import_not_a_count(struct pmc_importer *importer, struct pmc_span value,
			   struct pmc_span event)
{
	pmc_import_error(importer, importer->line, "'%.*s' is %snot a count of %.*s",
			 pmc_span_quoted(value), value.at,
			 pmc_span_has(value, '%') ? "a percentage, " : "", pmc_span_quoted(event),
			 event.at);
	pmc_error_fix(importer->error, "restore the whole number, or remove the line");
	return -EBADMSG;
}

int pmc_import_too_many_events(struct pmc_importer *importer)
{
	return pmc_import_fail(importer, -E2BIG, "more than the limit of %d events in a run",
			       PMC_IMPORT_MAX_EVENTS);
}

void pmc_import_warn_gap(struct pmc_record *record, size_t line)
{
	pmc_record_warn(
		record,
		"the counts before and after line %zu were read as one run; if they come from different runs, put them in different files",
		line);
}
