/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Choosing the counts, and the CPUs, that one analysis covers. */
#ifndef PMC_REPORT_SCOPE_H
#define PMC_REPORT_SCOPE_H

#include "report/analysis.h"

struct pmc_cpu_marks {
	uint64_t words[PMC_RECORD_MAX_CPUS / 64];
};

bool pmc_count_in_group(const struct pmc_count *count, const struct pmc_count_group *group);
/* As pmc_scope_value(), but summed over the runs, and with the overhead still in it. */
struct pmc_value pmc_scope_sum(const struct pmc_record *record, const struct pmc_scope *scope,
			       const struct pmc_count *count, int pass);
/* @sum less its own and its inner regions' markers, if @scope asks for that. */
struct pmc_value pmc_scope_net(const struct pmc_scope *scope, struct pmc_value sum);
/* Whether any cache event of @scope has a value; with @busy, one above 0. */
bool pmc_scope_has_cache_events(const struct pmc_record *record, const struct pmc_scope *scope,
				bool busy);
/* As pmc_record_main_group(), within @scope, whose group it sets. */
bool pmc_scope_pick_group(const struct pmc_record *record, struct pmc_scope *scope);

/* The core of @cpu, named by its first sibling. */
int pmc_record_core(const struct pmc_record *record, int cpu);
/* Marks the CPUs that have values in @scope's region, or with its whole_core their cores. */
void pmc_scope_mark_cpus(const struct pmc_record *record, const struct pmc_scope *scope,
			 struct pmc_cpu_marks *marks);
/* Moves @scope to the next marked CPU, starting from PMC_ALL. False after the last. */
bool pmc_scope_next_cpu(struct pmc_scope *scope, const struct pmc_cpu_marks *marks);

const char *pmc_mode_name(enum pmc_mode mode);

#endif
