// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The kinds of parts. */
#include "record/record.h"

static int core_of(const struct pmc_record *record, int cpu)
{
	const GArray *cores = record->machine.cores;
	int first_sibling = (guint)cpu < cores->len ? g_array_index(cores, int, cpu) : -1;

	return first_sibling < 0 ? cpu : first_sibling;
}

const struct pmc_part_traits pmc_parts[PMC_PART_KINDS] = {
	[PMC_WHOLE] = { "total", .limit = 1 },
	[PMC_PART_CPU] = { "cpu", "cpus", "CPU", "CPU", "CPU", PMC_RECORD_MAX_CPUS, "per_cpu",
			   "per_cpu_totals", "intervals_per_cpu" },
	[PMC_PART_OWNER] = { "part", .limit = INT_MAX },
	[PMC_PART_CORE] = { "core", "cores", "core", "Core", "CORE", PMC_RECORD_MAX_CPUS,
			    .made_of = PMC_PART_CPU, .holder = core_of },
};

struct pmc_part pmc_part_holding(const struct pmc_record *record, struct pmc_part stored,
				 enum pmc_part_kind kind)
{
	if (stored.kind != pmc_part_stored_as(kind))
		return (struct pmc_part){ PMC_WHOLE };
	if (stored.kind == kind)
		return stored;
	return (struct pmc_part){ kind, pmc_parts[kind].holder(record, stored.id) };
}

int pmc_part_compare(const void *left, const void *right)
{
	const struct pmc_part *a = left, *b = right;

	return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->id - b->id;
}
