/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From plans and readings to a record. */
#ifndef PMC_MEASURE_COLLECT_H
#define PMC_MEASURE_COLLECT_H

#include "lib/device/pmu.h"
#include "measure/owners.h"

/* The count that each counter of each program feeds in one pass; NULL after a program's last. */
struct pmc_layout {
	struct pmc_count *counts[PMC_MAX_CORE_TYPES][PMC_MAX_COUNTERS];
	uint32_t prefetch_masks[PMC_MAX_CORE_TYPES]; /* as in struct pmc_core_type */
	bool hypervisor;
};

/* The host, the kernel, our version and command line, and the time. */
void pmc_describe_host(struct pmc_record *record, const char *invocation);
/* The machine, and its @cpus as the target. An empty list is every CPU. */
void pmc_describe_machine(struct pmc_record *record, const struct pmc_machine *machine,
			  const struct pmc_cpu_list *cpus);
/* Adds a count for each event and core type, and returns a layout for each pass, to g_free(). */
struct pmc_layout *pmc_describe_counts(struct pmc_record *record, const struct pmc_pmu *pmu,
				       const struct pmc_event_list *events,
				       const struct pmc_plan *plan);

/* One reading, and where in which record it belongs. */
struct pmc_collection {
	struct pmc_record *record;
	const struct pmc_layout *layout;
	const struct pmc_reading *reading;
	struct pmc_known_owners *owners; /* the record's */
	const struct pmc_cpu_list *cpus; /* the session's at its start, or NULL */
	int run, pass;
	size_t n_turns; /* above 1 if passes took turns: see turns.h */
	bool by_task, show_overhead;

	/* Set for the length of one step. */
	const struct pmc_overheads *overheads;
	enum pmc_status status; /* of regions */
	struct pmc_count *time; /* or NULL */
};

/* What a pass had counted when an interval began. All 0 for its first. */
struct pmc_interval_start {
	uint64_t elapsed_ns;
	struct pmc_cpu_counts *cpus;
	void *regions;
	size_t n_cpus, n_regions;
};

/* All but the regions. */
void pmc_interval_start_keep(struct pmc_interval_start *start, const struct pmc_reading *reading);
void pmc_interval_start_clear(struct pmc_interval_start *start);

/* Of two struct pmc_cpu_counts, by number. */
int pmc_compare_cpus(const void *a, const void *b);

/* Adds the totals, the regions, and a warning for whatever disturbed them. */
int pmc_collect_pass(struct pmc_collection *c, struct pmc_error *error);
/* Adds to the time series what was counted since @before, which then becomes the present. */
int pmc_collect_interval(struct pmc_collection *c, struct pmc_interval_start *before, bool per_cpu,
			 struct pmc_error *error);

#endif
