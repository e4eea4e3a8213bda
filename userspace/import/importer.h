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
	bool certain; /* it is no program's output */
	bool summary; /* it may only sum up the run before it */
	char *command, *target; /* to g_free() */
	char *label; /* to g_free(); tells it from the file's other runs, as a region's name does */
	int repeats;
	double elapsed;
	unsigned int marks; /* the decimal marks that it used */
};

struct pmc_importer {
	struct pmc_span text; /* the whole file, with a NUL after the current line */
	size_t line; /* from 1 */
	size_t last_gap; /* the last line that no format read */
	size_t unread[10], n_unread; /* the first such lines that seem to hold a count */
	unsigned int decimal_mark; /* the user's, or 0 */
	struct pmc_error *error;
	GHashTable *names; /* for pmc_name_kind() */
	GPtrArray *records; /* those that are complete */
	char *cpu_name; /* to g_free(); holds for all the runs that follow it */
	struct pmc_run_info run_info;
	struct pmc_run *run; /* private to group_rows.c; NULL until the run has a row */
	void **format_states; /* private to import.c */
};

/* Takes @record, also on failure. */
int pmc_import_add_record(struct pmc_importer *importer, struct pmc_record *record);
/* The same for each of @records, whose elements become NULL. */
int pmc_import_add_records(struct pmc_importer *importer, GPtrArray *records);
/* Calls each format's end(), so that records keep the order of the file. */
int pmc_import_end_formats(struct pmc_importer *importer, bool end_of_file);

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

/* Keeps the number of the current line, which no format read, if it seems to hold a count. */
void pmc_unread_check(struct pmc_importer *importer, const char *line);
void pmc_unread_warn(const struct pmc_importer *importer, struct pmc_record *record);

#endif
