// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which counts may be combined, and their values on one CPU, core, run or region. */
#include <math.h>
#include <string.h>

#include "report/formulas.h"
#include "report/scope.h"
#include "report/series.h"

const char *pmc_mode_name(enum pmc_mode mode)
{
	static const char *const names[] = { "all", "user", "kernel" };

	return names[mode];
}

static bool same_core_type(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

bool pmc_count_in_group(const struct pmc_count *count, const struct pmc_count_group *group)
{
	return count->mode == group->mode && same_core_type(count->core_type, group->core_type);
}

size_t pmc_record_groups(const struct pmc_record *record,
			 struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS])
{
	size_t n = 0;

	for (size_t i = 0; i < record->n_counts && n < PMC_MAX_COUNT_GROUPS; i++) {
		const struct pmc_count *count = record->counts[i];
		size_t known = 0;

		if (count->role == PMC_ROLE_NONE)
			continue;
		while (known < n && !pmc_count_in_group(count, &groups[known]))
			known++;
		if (known == n)
			groups[n++] = (struct pmc_count_group){ count->core_type, count->mode };
	}
	return n;
}

int pmc_record_core(const struct pmc_record *record, int cpu)
{
	const struct pmc_record_machine *machine = &record->machine;

	return (size_t)cpu < machine->n_cores && machine->cores[cpu] >= 0 ? machine->cores[cpu] :
									    cpu;
}

struct pmc_value pmc_scope_sum(const struct pmc_record *record, const struct pmc_scope *scope,
			       const struct pmc_count *count, int pass)
{
	const struct pmc_series *series = pmc_record_series(scope->region, count);
	struct pmc_value sum = pmc_series_sum(series, PMC_AT(scope->run, pass, scope->cpu));

	if (scope->whole_core && scope->cpu != PMC_ALL) {
		int core = pmc_record_core(record, scope->cpu);

		for (int cpu = 0; (size_t)cpu < record->machine.n_cores; cpu++) {
			struct pmc_value sibling;

			if (cpu == scope->cpu || record->machine.cores[cpu] != core)
				continue;
			sibling = pmc_series_sum(series, PMC_AT(scope->run, pass, cpu));
			pmc_value_add(&sum, &sibling);
		}
	}
	return sum;
}

static uint64_t less(uint64_t count, long double part)
{
	return (uint64_t)roundl(fmaxl(count - part, 0));
}

struct pmc_value pmc_scope_net(const struct pmc_scope *scope, struct pmc_value sum)
{
	long double each = pmc_overhead_of(&sum), inner = sum.inner_overhead;

	if (!scope->subtract_overhead || !sum.calls || sum.overhead_unknown)
		return sum;
	sum.count = less(sum.count, each * sum.calls + inner);
	/* Which calls the inner regions were in is not known. */
	sum.range_unknown = sum.inner_overhead && sum.min != sum.max;
	sum.min = less(sum.min, each + inner / sum.calls);
	sum.max = less(sum.max, each + inner / sum.calls);
	return sum;
}

struct pmc_value pmc_scope_value(const struct pmc_record *record, const struct pmc_scope *scope,
				 const struct pmc_count *count, int pass)
{
	return pmc_value_mean(pmc_scope_net(scope, pmc_scope_sum(record, scope, count, pass)));
}

bool pmc_scope_has_cache_events(const struct pmc_record *record, const struct pmc_scope *scope,
				bool busy)
{
	for (size_t i = 0; i < record->n_counts; i++) {
		const struct pmc_count *count = record->counts[i];
		struct pmc_value value;

		if (!pmc_is_cache_role(count->role) || !pmc_count_in_group(count, &scope->group))
			continue;
		value = pmc_scope_sum(record, scope, count, PMC_ALL);
		if (value.status == PMC_INVALID ||
		    (pmc_usable(value.status) && (value.count || !busy)))
			return true;
	}
	return false;
}

static bool has_miss_rate(const struct pmc_record *record, const struct pmc_scope *scope)
{
	struct pmc_analysis analysis;

	pmc_analyse(record, scope, &analysis);
	for (size_t i = 0; i < PMC_LEVELS; i++)
		if (pmc_usable(analysis.metrics[pmc_levels[i].rate].status))
			return true;
	return false;
}

bool pmc_scope_pick_group(const struct pmc_record *record, struct pmc_scope *scope)
{
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS], busy[PMC_MAX_COUNT_GROUPS];
	size_t n = pmc_record_groups(record, groups), n_busy = 0, n_rated = 0;
	struct pmc_scope each = *scope;

	scope->group = n ? groups[0] : (struct pmc_count_group){ 0 };
	if (n < 2)
		return true;
	for (size_t i = 0; i < n; i++) {
		each.group = groups[i];
		if (pmc_scope_has_cache_events(record, &each, true))
			busy[n_busy++] = groups[i];
	}
	if (!n_busy)
		return false;
	scope->group = busy[0];
	if (n_busy == 1)
		return true;
	/* A stray event in other rings takes nothing from the rates; another core type does. */
	for (size_t i = 0; i < n_busy; i++) {
		each.group = busy[i];
		if (!same_core_type(busy[i].core_type, busy[0].core_type))
			return false;
		if (has_miss_rate(record, &each)) {
			scope->group = busy[i];
			n_rated++;
		}
	}
	return n_rated == 1;
}

bool pmc_record_main_group(const struct pmc_record *record, struct pmc_count_group *group)
{
	struct pmc_scope scope = { .cpu = PMC_ALL, .run = PMC_ALL };
	bool found = pmc_scope_pick_group(record, &scope);

	*group = scope.group;
	return found;
}

void pmc_scope_mark_cpus(const struct pmc_record *record, const struct pmc_scope *scope,
			 struct pmc_cpu_marks *marks)
{
	memset(marks, 0, sizeof(*marks));
	for (size_t i = 0; i < record->n_counts; i++) {
		const struct pmc_series *series =
			pmc_record_series(scope->region, record->counts[i]);

		for (size_t p = 0; p < series->n_passes; p++) {
			const struct pmc_tally *tally = &series->passes[p];

			for (size_t k = 0; k < tally->n_cpus; k++) {
				const struct pmc_value *value = &tally->cpus[k].value;
				int cpu = tally->cpus[k].cpu;

				if (scope->region && !value->calls && value->status != PMC_INVALID)
					continue;
				if (scope->whole_core)
					cpu = pmc_record_core(record, cpu);
				marks->words[cpu / 64] |= 1ULL << cpu % 64;
			}
		}
	}
}

bool pmc_scope_next_cpu(struct pmc_scope *scope, const struct pmc_cpu_marks *marks)
{
	for (int cpu = scope->cpu + 1; cpu < PMC_RECORD_MAX_CPUS; cpu = (cpu | 63) + 1) {
		uint64_t rest = marks->words[cpu / 64] >> cpu % 64;

		if (rest) {
			scope->cpu = cpu + __builtin_ctzll(rest);
			return true;
		}
	}
	return false;
}
