// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The kinds of parts. */
#include <errno.h>

#include "record/record.h"

const struct pmc_part_traits pmc_parts[PMC_PART_KINDS] = {
	[PMC_WHOLE] = { "total", .limit = 1 },
	[PMC_PART_CPU] = { "cpu", "cpus", "CPU", "CPU", "CPU", PMC_RECORD_MAX_CPUS, "per_cpu",
			   "per_cpu_totals", "intervals_per_cpu" },
	[PMC_PART_OWNER] = { "part", .limit = INT_MAX },
	[PMC_PART_CORE] = { "core", "cores", "core", "Core", "CORE", PMC_RECORD_MAX_CPUS,
			    .made_of = PMC_PART_CPU, .may_be_alone = true },
	[PMC_PART_SOCKET] = { "socket", "sockets", "socket", "Socket", "S", PMC_RECORD_MAX_CPUS,
			      .made_of = PMC_PART_CPU },
	[PMC_PART_NODE] = { "node", "nodes", "node", "Node", "N", PMC_RECORD_MAX_CPUS,
			    .made_of = PMC_PART_CPU },
};

int pmc_record_holder(const struct pmc_record *record, enum pmc_part_kind kind, int cpu)
{
	const GArray *holders = record->machine.holders[kind];

	return (guint)cpu < holders->len ? g_array_index(holders, int, cpu) : -1;
}

int pmc_record_set_holder(struct pmc_record *record, enum pmc_part_kind kind, int cpu, int id)
{
	static const int unknown = -1;
	GArray *holders = record->machine.holders[kind];

	if (cpu < 0 || cpu >= PMC_RECORD_MAX_CPUS || id < 0 || id >= pmc_parts[kind].limit)
		return -ERANGE;
	while (holders->len <= (guint)cpu)
		g_array_append_val(holders, unknown);
	g_array_index(holders, int, cpu) = id;
	return 0;
}

struct pmc_part pmc_part_holding(const struct pmc_record *record, struct pmc_part stored,
				 enum pmc_part_kind kind)
{
	int id;

	if (stored.kind != pmc_part_stored_as(kind))
		return (struct pmc_part){ PMC_WHOLE };
	if (stored.kind == kind)
		return stored;
	id = pmc_record_holder(record, kind, stored.id);
	if (id < 0 && !pmc_parts[kind].may_be_alone)
		return (struct pmc_part){ PMC_WHOLE };
	return (struct pmc_part){ kind, id < 0 ? stored.id : id };
}

int pmc_part_compare(const void *left, const void *right)
{
	const struct pmc_part *a = left, *b = right;

	return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->id - b->id;
}
