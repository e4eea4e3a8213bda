/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the formats share. Each line is offered to one format after another. The tabular ones turn
 * it into a row; run.c decides which rows belong together and makes records of them.
 */
#ifndef PMC_IMPORT_IMPORTER_H
#define PMC_IMPORT_IMPORTER_H

#include <errno.h>

#include "import/grow.h"
#include "import/import.h"
#include "import/name.h"
#include "import/number.h"

/* One value of one event. Start from PMC_ROW(). */
struct pmc_input_row {
	const char *tool; /* a literal; rows of different tools never share a run */
	struct pmc_span event, value, unit;
	struct pmc_span place; /* the CPU, core, socket or thread; places are added up */
	struct pmc_span cgroup; /* each gets a record of its own, since they may nest */
	int cpu; /* or PMC_ALL */
	double time; /* the end of its interval; negative without one */
	double share; /* the fraction of the time that it ran */
	double spread; /* the standard error over repeats, as a fraction */
	double runtime; /* nanoseconds; 0 if not known */
	unsigned int marks; /* decimal marks seen elsewhere in the line */
	bool certain; /* no program's output would look like this */
	bool averaged; /* a fraction in @value is a mean, to be rounded */
	bool user_only; /* whatever the name says */
	bool filtered; /* by an option, so that it no longer counts what its name says */
	bool emulated, invalid; /* as our own -x remarks */
};

#define PMC_ROW(by)                               \
	((struct pmc_input_row){ .tool = (by),    \
				 .unit.at = "",   \
				 .place.at = "",  \
				 .cgroup.at = "", \
				 .cpu = PMC_ALL,  \
				 .time = -1,      \
				 .share = 1 })

/* What a heading or a footer says about the run that is being read. */
struct pmc_run_facts {
	bool framed; /* a heading opened it */
	bool certain; /* it is no program's output */
	bool summary; /* it may only sum up the run before it */
	char *command, *target, *part; /* allocated; @part tells it from others, as a region does */
	int repeats;
	double elapsed;
	unsigned int marks; /* the decimal marks that it used */
};

struct pmc_likwid {
	int *cpus; /* of the table's columns; NULL outside a table */
	size_t n_cpus;
	bool has_counter, is_stat, in_other_table;
	char *part, *cpu_name;
};

struct pmc_importer {
	struct pmc_span text; /* the whole file, with a NUL after the current line */
	size_t line; /* from 1 */
	size_t last_gap; /* the last line that no format read */
	size_t unread[10], n_unread; /* the first such lines that seem to hold a count */
	unsigned int decimal_mark; /* the user's, or 0 */
	struct pmc_error *error;
	json_t *names; /* for pmc_name_kind() */
	struct pmc_records records;
	struct pmc_run_facts facts;
	struct pmc_run *run;
	struct pmc_list *list;
	struct pmc_likwid likwid;
};

/*
 * Formats return 1 for a line that they read and 0 for one that is not theirs. -EBADMSG is for a
 * line that looks like a damaged one of theirs: it ends the import unless another format reads it.
 */
int pmc_perf_text_line(struct pmc_importer *importer, const char *line);
int pmc_perf_csv_line(struct pmc_importer *importer, const char *line);
int pmc_perf_json_line(struct pmc_importer *importer, const char *line);
int pmc_likwid_line(struct pmc_importer *importer, const char *line);
int pmc_list_line(struct pmc_importer *importer, const char *line);
/* JSON may go on for many lines. If it is read, *@end is where it stops. */
int pmc_document_read(struct pmc_importer *importer, const char *start, const char **end);

/* Keeps the number of the current line, which no format read, if it seems to hold a count. */
int pmc_unread_check(struct pmc_importer *importer, const char *line);
void pmc_unread_warn(const struct pmc_importer *importer, struct pmc_record *record);

/* Whether @line has a run time and a percentage where perf stat -x writes them. */
bool pmc_perf_csv_has_tail(const char *line);
int pmc_perf_json_object(struct pmc_importer *importer, const json_t *object);
/* The units that perf prints between a value and its event. */
bool pmc_perf_is_unit(struct pmc_span word);
/* Sets the row's place if @word names one, and tells whether a number of CPUs follows it. */
bool pmc_perf_place(struct pmc_span word, struct pmc_input_row *row, bool *has_size);

/* Returns 1, or 0 if the row is taken for a program's output. */
int pmc_run_add(struct pmc_importer *importer, const struct pmc_input_row *row);
/* Delivers the records of the run, if there is one, and forgets its facts. */
int pmc_run_end(struct pmc_importer *importer);
void pmc_run_free(struct pmc_importer *importer);
/* Whether @value stands for a count that was not taken. */
bool pmc_is_missing(struct pmc_span value);

/* Delivers the list that is being read, if there is one. @last: no line follows. */
int pmc_list_end(struct pmc_importer *importer, bool last);
void pmc_list_free(struct pmc_importer *importer);
void pmc_likwid_free(struct pmc_importer *importer);

/* Takes @record, also on failure. */
int pmc_import_deliver(struct pmc_importer *importer, struct pmc_record *record);
/* Sets the error to "line @line: ...". */
void pmc_import_blame(struct pmc_importer *importer, size_t line, const char *format, ...)
	PMC_PRINTF(3, 4);
#define pmc_import_fail(importer, code, ...) \
	(pmc_import_blame(importer, (importer)->line, __VA_ARGS__), (code))
#define pmc_import_no_memory(importer) pmc_fail((importer)->error, -ENOMEM, "out of memory")
int pmc_import_ambiguous(struct pmc_importer *importer, size_t line, struct pmc_span value);
int pmc_import_not_a_count(struct pmc_importer *importer, struct pmc_span value,
			   struct pmc_span event);
void pmc_import_warn_gap(struct pmc_record *record, size_t line);

#endif
