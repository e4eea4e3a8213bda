/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A format turns a line into rows. group_rows.c makes runs of them, and a record of each run. */
#ifndef PMC_IMPORT_ROW_H
#define PMC_IMPORT_ROW_H

#include "import/importer.h"

/* One value of one event. Start from PMC_ROW(). */
struct pmc_import_row {
	const char *tool; /* a literal; rows of different tools never share a run */
	struct pmc_span event, value, unit;
	struct pmc_span place; /* the CPU, core, socket or thread; places are added up */
	struct pmc_span cgroup; /* each gets a record of its own, since they may nest */
	struct pmc_span label; /* so does each of these, from a column in front */
	int cpu; /* or PMC_ALL */
	double time; /* the end of its interval; negative without one */
	double share; /* the fraction of the time that it ran */
	double spread; /* the standard error over repeats, as a fraction */
	double runtime; /* nanoseconds; 0 if not known */
	unsigned int marks; /* decimal marks seen elsewhere in the line */
	bool certain; /* no program's output would look like this */
	bool odd_time; /* shorter than perf writes one, so that it may be a label */
	bool averaged; /* a fraction in @value is a mean, to be rounded */
	bool may_be_mean; /* so that "1.234" needs evidence */
	bool estimated; /* whatever its share */
	bool user_only; /* whatever the name says */
	bool filtered; /* by an option, so that it no longer counts what its name says */
	bool emulated, invalid; /* as our own -x remarks */
	bool owned; /* by a thread, in our own -x: its CPUs' rows may have counted the same */
	bool absent; /* our own -x gave it a second row, for the core type that lacks it */
};

#define PMC_ROW(by)                                \
	((struct pmc_import_row){ .tool = (by),    \
				  .unit.at = "",   \
				  .place.at = "",  \
				  .cgroup.at = "", \
				  .label.at = "",  \
				  .cpu = PMC_ALL,  \
				  .time = -1,      \
				  .share = 1 })

/* Whether @value stands for a count that was not taken. */
static inline bool pmc_is_missing(struct pmc_span value)
{
	return pmc_span_is(value, "<not counted>") || pmc_span_is(value, "<not supported>");
}

/* A table's cell as a row's value: tables have more ways to say that there is none. */
struct pmc_span pmc_cell_value(struct pmc_span cell);

/* Returns 1, 0 if the row is taken for a program's output, or a negative errno. */
int pmc_run_add(struct pmc_importer *importer, const struct pmc_import_row *row);
/* Adds the records of the run, if there is one, and clears the importer's @run_info. */
int pmc_run_end(struct pmc_importer *importer);
void pmc_run_discard(struct pmc_importer *importer);

#endif
