/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The state of one file's import, and what every format may do with it. */
#ifndef PMC_IMPORT_IMPORTER_H
#define PMC_IMPORT_IMPORTER_H

#include <errno.h>

#include "import/event_name.h"
#include "import/import.h"
#include "import/locale_number.h"

/* What headings, footers and rows have told of the run that is being read. */
struct pmc_run_info {
	bool has_heading;
	bool is_open; /* perf has headed it, and will end it with a footer */
	bool certain; /* it is no program's output */
	bool summary; /* it may only sum up the run before it */
	char *command, *target; /* to g_free() */
	char *label; /* to g_free(); tells it from the file's other runs, as a region's name does */
	int repeats;
	double elapsed;
	unsigned int marks; /* the decimal marks that it used */
};

struct pmc_importer {
	const char *source; /* the stream's host, rank or file; or NULL */
	struct pmc_span text; /* the whole stream, with a NUL after the current line */
	const char *current; /* that line, or "" in a block */
	const char *next; /* the line after it; a format that also reads that one moves this on */
	const char *rest; /* set by a format to what it leaves unread of its line */
	const char *claimed; /* the lines before it gave their shares to the row above them */
	size_t line; /* in the file, from 1 */
	size_t last_gap; /* the last line that no format read */
	size_t unread[10], n_unread; /* the first such lines that seem to hold a count */
	size_t overlap; /* the last heading that came before the footer of the run above it */
	const char *foreign, *foreign_fix; /* an output in the file that is not read; or NULL */
	bool is_empty, has_percentages;
	unsigned int decimal_mark; /* the user's, or 0 */
	bool summed; /* as in the options */
	struct pmc_error *error;
	GHashTable *names; /* for pmc_name_kind() */
	GPtrArray *records; /* those that are complete */
	GArray *cells; /* for pmc_cut() */
	bool takes_words; /* the file has nothing surer than lists like "cycles: 7" */
	char *cpu_name; /* to g_free(); holds for all the runs that follow it */
	struct pmc_run_info run_info;
	struct pmc_run *run; /* private to group_rows.c; NULL until the run has a row */
	void **format_states; /* private to import.c */
};

/* Labels @record with its stream, and takes it, also on failure. */
int pmc_import_add_record(struct pmc_importer *importer, struct pmc_record *record);
/* The same for each of @records, whose elements become NULL. */
int pmc_import_add_records(struct pmc_importer *importer, GPtrArray *records);
/* Calls each format's end(), so that records keep the order of the file. */
int pmc_import_end_formats(struct pmc_importer *importer);

/* Sets the error to "line @line: ...". */
void pmc_import_error(struct pmc_importer *importer, size_t line, const char *format, ...)
	PMC_PRINTF(3, 4);
#define pmc_import_fail(importer, code, ...) \
	(pmc_import_error(importer, (importer)->line, __VA_ARGS__), (code))
int pmc_import_ambiguous(struct pmc_importer *importer, size_t line, struct pmc_span value);
int pmc_import_not_a_count(struct pmc_importer *importer, struct pmc_span value,
			   struct pmc_span event);
int pmc_import_too_many_events(struct pmc_importer *importer);
void pmc_import_warn_gap(struct pmc_record *record, size_t line);

/* Copies the line at *@cursor, as far as it fits, and moves on. False at the end of the text. */
bool pmc_import_peek(const char **cursor, char *line, size_t size);

/* How the warnings in our own -x start. */
#define PMC_OWN_WARNING "warning: "

/* The first word of @line that is surely an event, unless that is in a command line; or "". */
struct pmc_span pmc_find_event(GHashTable *names, const char *line);
/* If @line has an event and a count: where the first of them is. Otherwise NULL. */
const char *pmc_find_count(GHashTable *names, const char *line);

/* Keeps the number of a line in which a count was not read. */
void pmc_unread_add(struct pmc_importer *importer, size_t line);
/* Does so for the current line if @text, which no format read, seems to hold one. */
void pmc_unread_check(struct pmc_importer *importer, const char *text, bool whole_line);
/* Notes what the file's @text holds in place of counts. */
void pmc_unread_survey(struct pmc_importer *importer, const char *text);
/* Sets the error for a file that gave no record. */
int pmc_unread_refuse(struct pmc_importer *importer);
void pmc_unread_warn(const struct pmc_importer *importer, struct pmc_record *record);

#endif
