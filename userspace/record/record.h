/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The record: one measurement in memory, whoever made it. A producer assigns the descriptive
 * fields and adds values cell by cell; totals and means are worked out when they are asked for.
 */
#ifndef PMC_RECORD_RECORD_H
#define PMC_RECORD_RECORD_H

#include "lib/core/role.h"
#include "output/json.h"
#include "output/sentences.h"
#include "record/series.h"

#define PMC_RECORD_FORMAT 1
#define PMC_EMULATED_LABEL "emulated counters, not real hardware"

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

const char *pmc_mode_name(enum pmc_mode mode);

struct pmc_interval {
	double time; /* seconds from the start of its run to the end of the interval */
	uint64_t count; /* during the interval */
	struct pmc_part part;
	int32_t run;
	int16_t pass;
	enum pmc_status status : 8;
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
	GArray *intervals; /* of pmc_interval, in the order they were added */
	size_t index; /* in the record */
	size_t n_streamed; /* private: the intervals that were written as they came */
};

/* How the calls of a user region read the counters. Some may have done each. */
enum pmc_read_by {
	PMC_BY_RDPMC = 1,
	PMC_BY_IOCTL = 2,
};

/* "rdpmc", "ioctl" or "both"; NULL for 0. */
const char *pmc_read_by_name(unsigned int read_by);

struct pmc_record_region {
	const char *source; /* a module, "vmlinux", "user", or a kind of probe such as "syscall" */
	const char *name;
	struct pmc_series calls, dropped, missed; /* @missed: calls that a probe did not see */
	unsigned int read_by; /* of enum pmc_read_by; 0 for other sources, or if not known */
	bool is_path; /* it is a part of a pmc_path */
	GHashTable *counts; /* private: see pmc_record_series() */
	GHashTable *owners; /* private: see pmc_record_owners(); or NULL */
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
	GArray *holders[PMC_PART_KINDS]; /* see pmc_record_holder(); NULL for a stored kind */
	bool prefetchers_partly; /* some were on and some off; @prefetchers is then PMC_UNKNOWN */
	GArray *prefetch_values; /* of pmc_prefetch_value: by core type, then ascending */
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
	bool multiplexed; /* the passes took turns, and each was scaled to the whole run */
	int n_passes, n_runs; /* raised as values are added */
	int n_planned_runs; /* set before intervals are streamed, whose columns depend on it */
	int n_invalid_runs; /* of @n_runs; see pmc_record_invalidate_run() */
	int n_warmups;
	int repeats; /* runs that another tool averaged and did not keep; else 0 */
	double scale; /* by which a list's means were multiplied to make them whole; or 0 */
	GPtrArray *counts; /* of pmc_count, in the user's order */
	GPtrArray *regions; /* of pmc_record_region */
	GPtrArray *paths; /* of pmc_path, each after its parent; empty without --tree */
	bool keeps_calls; /* with --calls, though there may have been none */
	uint64_t missing_calls; /* that did not fit among the single calls */
	struct pmc_sentences *warnings;
	struct pmc_sentences
		*remarks; /* warnings that do not bear on these numbers: only in JSON */
	json_t *formulas; /* of -M and --metric, as they are saved; or NULL */
	GPtrArray *asked; /* what the analysis has made of those: see analysis/metrics/asked.h */
	json_t *extra; /* an object, whose keys become top-level keys: "check", "bench" */
	json_t *saved; /* what it was read from, so that unknown keys survive; or NULL */

	/* Private. */
	GHashTable *counts_by_name, *regions_by_name, *paths_by_name;
	struct pmc_single_calls *single_calls;
	GArray *invalid_runs; /* of bool, by run, up to the last invalid one */
	GArray *owners; /* of pmc_owner, by the id of their part */
	GHashTable *owners_of_totals; /* or NULL */
	GStringChunk *texts;
};

struct pmc_record *pmc_record_new(void);
/* Takes NULL. */
void pmc_record_free(struct pmc_record *record);
/* A list that owns its records. */
GPtrArray *pmc_records_new(void);

/* Copies that live as long as the record. NULL gives NULL. */
const char *pmc_record_text(struct pmc_record *record, const char *text);
const char *pmc_record_textf(struct pmc_record *record, const char *format, ...) PMC_PRINTF(2, 3);
#define pmc_record_warn(record, ...) pmc_say((record)->warnings, __VA_ARGS__)
#define pmc_record_remark(record, ...) pmc_say((record)->remarks, __VA_ARGS__)
/* The core, socket or node of @cpu, or -1. A core has the number of its first CPU. */
int pmc_record_holder(const struct pmc_record *record, enum pmc_part_kind kind, int cpu);
int pmc_record_set_holder(struct pmc_record *record, enum pmc_part_kind kind, int cpu, int id);
/* A value that @core_type already has is not repeated. -ERANGE beyond the limit, or INT64_MAX. */
int pmc_record_add_prefetch_value(struct pmc_record *record, const char *core_type, uint64_t value);

static inline struct pmc_count *pmc_record_count(const struct pmc_record *record, size_t index)
{
	return record->counts->pdata[index];
}

static inline struct pmc_record_region *pmc_record_region(const struct pmc_record *record,
							  size_t index)
{
	return record->regions->pdata[index];
}

/* Always appends. Both strings are copied; the count stays where it is. */
struct pmc_count *pmc_record_add_count(struct pmc_record *record, const char *event,
				       const char *core_type);
/* The first with this text and core type, or NULL; in constant time. */
struct pmc_count *pmc_record_find_count(const struct pmc_record *record, const char *event,
					const char *core_type);
/* The same, but the one at @position if that fits, since an event may have been typed twice. */
struct pmc_count *pmc_record_match_count(const struct pmc_record *record, const char *event,
					 const char *core_type, size_t position);
/* Whether it is one that the kernel counts, such as task-clock. No region or owner of ours has it. */
bool pmc_count_is_software(const struct pmc_count *count);
/* In constant time; or NULL. */
struct pmc_record_region *pmc_record_find_region(const struct pmc_record *record,
						 const char *source, const char *name);
/* Finds the region, or appends it. */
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
	return (guint)run < record->invalid_runs->len &&
	       g_array_index(record->invalid_runs, bool, run);
}

/*
 * These add to what is already at @where. They give -ERANGE for a place beyond the limits, or a
 * sum beyond INT64_MAX, which JSON readers could not hold. Add each value once: for its part or
 * for the whole, not both.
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
/* The same, to add to. */
struct pmc_series *pmc_record_open_series(struct pmc_record_region *region,
					  const struct pmc_count *count);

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

/* The units of work in the first pass, on all core types, as a mean over the runs; or 0. */
uint64_t pmc_record_units(const struct pmc_record *record, const struct pmc_record_region *region);

static inline const struct pmc_interval *pmc_count_interval(const struct pmc_count *count,
							    size_t row)
{
	return &g_array_index(count->intervals, struct pmc_interval, row);
}

/* Sums the rows of the interval that starts at row *@next, and moves *@next past them. */
struct pmc_interval pmc_count_next_interval(const struct pmc_count *count, size_t *next);
/* How long a pass counted, on average; 0 if that is not known. */
double pmc_record_pass_seconds(const struct pmc_record *record);
/* Whether any count or run is invalid, in a region or outside: exit status 3. */
bool pmc_record_has_invalid(const struct pmc_record *record);

#endif
