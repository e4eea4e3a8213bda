/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading records from files: our own JSON, and the output of other tools. */
#ifndef PMC_IMPORT_IMPORT_H
#define PMC_IMPORT_IMPORT_H

#include "lib/machine/machine.h"
#include "record/record.h"

/* docs/report.md states these. */
#define PMC_IMPORT_MAX_BYTES (1024UL << 20) /* neither of these two holds for our own records */
#define PMC_IMPORT_MAX_JSON_BYTES (256UL << 20)
#define PMC_IMPORT_MAX_LINE (1UL << 20)
#define PMC_IMPORT_MAX_DEPTH 32
#define PMC_IMPORT_MAX_RECORDS 100000
#define PMC_IMPORT_MAX_EVENTS 4096
#define PMC_IMPORT_MAX_NAME 512

struct pmc_import_options {
	char decimal_mark; /* '.' or ','; 0 to take it from the file */
	const struct pmc_machine *machine; /* on which raw codes were counted, or NULL */
	bool summed; /* nobody will ask for the intervals of each CPU */
};

/*
 * Appends a record for each run in the file, at least one; on failure, none. "-" is standard
 * input. Each record is labelled with the file's name, and its number if there are several.
 */
int pmc_import_file(GPtrArray *list, const char *path, const struct pmc_import_options *options,
		    struct pmc_error *error);
/* The same for a file that is open, and that messages call @name. */
int pmc_import_stream(GPtrArray *list, FILE *file, const char *name,
		      const struct pmc_import_options *options, struct pmc_error *error);

#endif
