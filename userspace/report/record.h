/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The record: one measurement in memory, whoever made it. A producer assigns the descriptive
 * fields and adds values cell by cell; totals and means are worked out when they are asked for.
 */
#ifndef PMC_REPORT_RECORD_H
#define PMC_REPORT_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <jansson.h>

#include "lib/error.h"
#include "lib/role.h"

#define PMC_RECORD_FORMAT 1
#define PMC_RECORD_MAX_CPUS 8192
#define PMC_RECORD_MAX_PASSES 4096
#define PMC_RECORD_MAX_RUNS 1000000

/* From the most trustworthy to the least: a sum has the larger status of its terms. */
enum pmc_status {
	PMC_COUNTED,
	PMC_DERIVED,
	PMC_ESTIMATED, /* scaled by another tool */
	PMC_INVALID,
	PMC_NOT_MEASURED, /* never spoils a sum: it is left out */
};

enum pmc_tristate {
	PMC_UNKNOWN,
	PMC_NO,
	PMC_YES
};

enum pmc_mode {
	PMC_MODE_ALL,
	PMC_MODE_USER,
	PMC_MODE_KERNEL
}; /* the rings that were counted */

#define PMC_ALL (-1)

/*
 * Runs and passes are numbered from 0. When adding, only @cpu may be PMC_ALL: the CPU is unknown.
 * When asking, PMC_ALL means the rounded mean of the runs, the first pass that has the event,
 * and the sum of the CPUs. One CPU's value is kept only as a mean, not for each run.
 */
struct pmc_where {
	int run, pass, cpu;
};

#define PMC_AT(run, pass, cpu) ((struct pmc_where){ run, pass, cpu })
#define PMC_OVERALL PMC_AT(PMC_ALL, PMC_ALL, PMC_ALL)

struct pmc_value {
	uint64_t count; /* in a region, the raw sum; meaningless unless pmc_usable() */
	enum pmc_status status;
	uint64_t calls, min, max, overhead; /* in a region only; the last three are for one call */
	uint64_t overhead_spread; /* how far empty calls differ from @overhead */
	uint64_t inner_overhead; /* the part of @count that is the markers of inner regions */
	bool overhead_unknown; /* no empty region was measured; @overhead is then 0 */
	bool inner_overhead_unknown; /* there were inner calls whose cost was not measured */

	/* A producer leaves the rest 0. */
	bool overhead_is_least; /* saved as each event's own minimum, with no spread */
	bool range_unknown; /* @min and @max mean nothing */
	uint32_t runs; /* how many runs are behind it */
	double overhead_rest; /* what rounding took from @overhead, which is a mean over calls */
	double mean; /* of one call, from the totals, since @count and @calls are rounded */
};

static inline bool pmc_usable(enum pmc_status status)
{
	return status < PMC_INVALID;
}

struct pmc_cpu_value {
	int cpu;
	struct pmc_value value;
};

/* One event in one pass. Read it through pmc_series_get(): these are sums, not means. */
struct pmc_tally {
	int pass;
	struct pmc_value *runs; /* by run; summed over CPUs */
	struct pmc_cpu_value *cpus; /* ascending; summed over runs */
	size_t n_runs, n_cpus;
	size_t n_measured; /* runs that have a value */
};

struct pmc_series {
	struct pmc_tally *passes; /* ascending */
	size_t n_passes;
	const struct pmc_record *record;
	bool idle_is_zero; /* a run without a value counted 0, as an idle region does */
};

struct pmc_interval {
	double time; /* seconds from the start of its run to the end of the interval */
	uint64_t count; /* during the interval */
	int32_t run;
	int16_t pass;
	int16_t cpu; /* or PMC_ALL */
	enum pmc_status status;
};

/* One event on one core type. Every string is a literal or comes from pmc_record_text(). */
struct pmc_count {
	const char *event; /* the user's own text */
	const char *core_type; /* NULL unless the CPU is a hybrid */
	const char *name; /* decoded, or NULL */
	const char *encoding; /* e.g. "0x01d1" or "0x01b7,offcore_rsp=0x10001"; or NULL */
	const char *note; /* what it really counts, or why it is not measured or invalid; or NULL */
	enum pmc_role role;
	enum pmc_mode mode;
	double share; /* the fraction of the time that a multiplexed event ran; else 0 */
	double spread; /* another tool's "+- x%" over runs that it did not keep, as a fraction */
	struct pmc_series values; /* with none, the count is "not measured" */
	struct pmc_interval *intervals; /* in the order they were added */
	size_t n_intervals;
	size_t index; /* in the record */
	size_t n_streamed; /* private: the intervals that were written as they came */
};

struct pmc_record_region {
	const char *source; /* a module, "probe" or "user" */
	const char *name;
	struct pmc_series calls, dropped, missed; /* @missed: calls that a probe did not see */
	struct pmc_series *counts; /* by pmc_count.index; see pmc_record_series() */
	size_t n_counts;
};

#define PMC_RECORD_MAX_PREFETCH_VALUES 64

/* What the prefetchers' control register held on some CPU of a core type. */
struct pmc_prefetch_value {
	const char *core_type; /* NULL unless the CPU is a hybrid */
	uint64_t value;
};

/* Any string may be NULL: not known. */
struct pmc_record_machine {
	const char *host;
	const char *cpu; /* the brand string */
	const char *model; /* the core's name, e.g. "haswell" */
	const char *microcode;
	const char *kernel;
	enum pmc_tristate smt, prefetchers, emulated;
	int *cores; /* by CPU: its lowest-numbered sibling, or -1; see pmc_record_set_core() */
	size_t n_cores;
	bool prefetchers_partly; /* some were on and some off; @prefetchers is then PMC_UNKNOWN */
	struct pmc_prefetch_value *prefetch_values; /* by core type, then ascending */
	size_t n_prefetch_values;
};

struct pmc_record {
	struct pmc_record_machine machine;
	const char *version; /* of pmcctl; NULL for an import */
	const char *tool; /* what made an import, e.g. "perf stat"; NULL for our own */
	const char *label; /* names it among several, e.g. "a.txt #2" */
	const char *invocation; /* pmcctl's own command line */
	const char *command; /* the measured command line, or NULL */
	const char *target; /* completes "Counts for ...", e.g. "CPUs 0-3" or "process 17" */
	int64_t started; /* seconds since the epoch; 0 if not known */
	double elapsed; /* seconds of counting, over all passes and runs; 0 if not known */
	double pass_duration; /* seconds, if the passes ran one after another for a time; else 0 */
	int n_passes, n_runs; /* raised as values are added */
	int n_planned_runs; /* set before intervals are streamed, whose columns depend on it */
	int n_invalid_runs; /* of @n_runs; see pmc_record_invalidate_run() */
	int n_warmups;
	int repeats; /* runs that another tool averaged and did not keep; else 0 */
	struct pmc_count **counts; /* in the user's order */
	struct pmc_record_region **regions;
	const char **warnings, **remarks;
	size_t n_counts, n_regions, n_warnings, n_remarks;
	json_t *extra; /* an object, whose keys become top-level keys: "check", "bench" */

	/* Private. */
	json_t *saved; /* what it was read from, so that unknown keys survive */
	json_t *index; /* finds counts, regions and warnings by name */
	bool *invalid_runs; /* by run, up to the last invalid one */
	size_t invalid_runs_length;
	char **texts;
	size_t n_texts;
	bool out_of_memory; /* some text or warning was lost, so rendering fails */
};

struct pmc_records {
	struct pmc_record **items;
	size_t n;
};

/* Constructors return NULL, and the others -ENOMEM, when memory runs out. */
struct pmc_record *pmc_record_new(void);
void pmc_record_free(struct pmc_record *record);
/* Takes @record, also on failure. A list starts zeroed. */
int pmc_records_add(struct pmc_records *list, struct pmc_record *record);
void pmc_records_free(struct pmc_records *list);

/* Copies that live as long as the record. NULL gives NULL. The result need not be checked. */
const char *pmc_record_text(struct pmc_record *record, const char *text);
const char *pmc_record_textf(struct pmc_record *record, const char *format, ...) PMC_PRINTF(2, 3);
/* A warning that is already there is not repeated. */
void pmc_record_warn(struct pmc_record *record, const char *format, ...) PMC_PRINTF(2, 3);
/* A warning that does not bear on these numbers: only JSON has it, under its own key. */
void pmc_record_remark(struct pmc_record *record, const char *format, ...) PMC_PRINTF(2, 3);
int pmc_record_set_core(struct pmc_record *record, int cpu, int first_sibling);
/* A value that @core_type already has is not repeated. -ERANGE beyond the limit, or INT64_MAX. */
int pmc_record_add_prefetch_value(struct pmc_record *record, const char *core_type, uint64_t value);

/* Always appends. Both strings are copied; the count stays where it is. */
struct pmc_count *pmc_record_add_count(struct pmc_record *record, const char *event,
				       const char *core_type);
/* The first with this text and core type, or NULL; in constant time. */
struct pmc_count *pmc_record_find_count(const struct pmc_record *record, const char *event,
					const char *core_type);
/* The same, but the one at @position if that fits, since an event may have been typed twice. */
struct pmc_count *pmc_record_match_count(const struct pmc_record *record, const char *event,
					 const char *core_type, size_t position);
/* Finds the region in constant time, or appends it. */
struct pmc_record_region *pmc_record_get_region(struct pmc_record *record, const char *source,
						const char *name);

/*
 * Leaves @run out of every mean, spread and rate, which the other runs still give; if there are
 * none, the counts are invalid. Every format says so, and the caller warns of the cause. Call it
 * before adding any of the run's values, and then add them as usual: whatever their status, they
 * read as invalid. Intervals are not affected. A value that is added as PMC_INVALID to any other
 * run makes its count invalid as a whole.
 */
int pmc_record_invalidate_run(struct pmc_record *record, int run);

static inline bool pmc_record_run_invalid(const struct pmc_record *record, int run)
{
	return (size_t)run < record->invalid_runs_length && record->invalid_runs[run];
}

/*
 * These add to what is already at @where. They give -ERANGE for a place beyond the limits above,
 * or a sum beyond INT64_MAX, which JSON readers could not hold. Add each value once: for its CPU
 * or for PMC_ALL, not both.
 */
int pmc_record_add(struct pmc_record *record, struct pmc_count *count, struct pmc_where where,
		   uint64_t value, enum pmc_status status);
int pmc_record_add_calls(struct pmc_record *record, struct pmc_record_region *region,
			 struct pmc_where where, uint64_t calls, uint64_t dropped, uint64_t missed);
int pmc_record_add_in_region(struct pmc_record *record, struct pmc_record_region *region,
			     const struct pmc_count *count, struct pmc_where where,
			     const struct pmc_value *value);
/*
 * Appends to the time series only: the total still comes from pmc_record_add(). Rows of one count
 * with the same time, run and pass must be added one after another.
 */
int pmc_record_add_interval(struct pmc_count *count, struct pmc_where where, double time,
			    uint64_t value, enum pmc_status status);

/* The values of @count in @region, or in the whole record if that is NULL. Never NULL. */
const struct pmc_series *pmc_record_series(const struct pmc_record_region *region,
					   const struct pmc_count *count);
/* Invalid if any part of it is; with .pass = PMC_ALL, if that is so in any pass. */
struct pmc_value pmc_series_get(const struct pmc_series *series, struct pmc_where where);

static inline struct pmc_value pmc_count_total(const struct pmc_count *count)
{
	return pmc_series_get(&count->values, PMC_OVERALL);
}

struct pmc_call_totals {
	uint64_t calls; /* in the first pass */
	uint64_t dropped, missed; /* in the worst pass, and never rounded down to 0 */
	bool invalid; /* the run is, or all are; the rest is then 0 */
};

/* For one run, or with PMC_ALL their mean. */
struct pmc_call_totals pmc_record_calls(const struct pmc_record_region *region, int run);

/* Sums the rows of the interval that starts at row *@next, and moves *@next past them. */
struct pmc_interval pmc_count_next_interval(const struct pmc_count *count, size_t *next);
/* How long a pass counted, on average; 0 if that is not known. */
double pmc_record_pass_seconds(const struct pmc_record *record);
/* Whether any count or run is invalid, in a region or outside: exit status 3. */
bool pmc_record_has_invalid(const struct pmc_record *record);
const char *pmc_status_name(enum pmc_status status);

/* A new reference, or NULL when memory runs out. */
json_t *pmc_record_to_json(const struct pmc_record *record);
/* A JSON string of any bytes: what is not UTF-8 becomes U+FFFD. NULL gives null. */
json_t *pmc_json_text(const char *text);
/* Appends the record, or the array of records, in @text to @list. -EINVAL if it is neither. */
int pmc_records_parse(struct pmc_records *list, const char *text, size_t length,
		      struct pmc_error *error);

#endif
