/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a format does. A new one is a file in this folder, a name below and a row in import.c. */
#ifndef PMC_IMPORT_FORMATS_FORMATS_H
#define PMC_IMPORT_FORMATS_FORMATS_H

#include "import/row.h"

/* Any of these may be NULL. Most formats need only @read_line, and pmc_run_add() within it. */
struct pmc_import_format {
	/*
	 * Returns 1 for a line that it read, 0 for one that is not its own, or a negative errno.
	 * -EBADMSG, for a damaged line of its own, ends the import only if no other format reads it.
	 */
	int (*read_line)(struct pmc_importer *importer, void *state, const char *line);
	/*
	 * For text of many lines; tried before any @read_line. @start is the rest of the file. With
	 * a result of 1, *@last is the last character that it read.
	 */
	int (*read_block)(struct pmc_importer *importer, const char *start, const char **last);
	/* Adds the records that it has held back, since the stream ends or another's record follows. */
	int (*end)(struct pmc_importer *importer, void *state);
	/* What it remembers from line to line, for one stream. */
	void *(*new_state)(void);
	void (*free_state)(void *state);
};

extern const struct pmc_import_format pmc_json_document_format, pmc_likwid_format,
	pmc_name_value_format, pmc_perf_csv_format, pmc_perf_json_format, pmc_perf_text_format,
	pmc_table_format;

#endif
