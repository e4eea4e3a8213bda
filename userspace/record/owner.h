/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whose work a count is: the parts of kind PMC_PART_OWNER, which a saved record lists as "parts". */
#ifndef PMC_RECORD_OWNER_H
#define PMC_RECORD_OWNER_H

#include "record/record.h"

enum pmc_owner_kind {
	PMC_OWNER_IS_TARGET,
	PMC_OWNER_IS_PROCESS,
	PMC_OWNER_IS_THREAD,
	PMC_OWNER_IS_COMM,
	PMC_OWNER_IS_CGROUP,
	PMC_OWNER_IS_IDLE,
	PMC_OWNER_IS_INTERRUPTS,
	PMC_OWNER_IS_OTHER, /* not the target's, or did not fit in a table */
};

struct pmc_owner {
	enum pmc_owner_kind kind;
	uint64_t id; /* of a process, thread or cgroup; otherwise 0. Two processes may share one. */
	const char *name; /* a command's name or a cgroup's path, as any bytes; or NULL */
};

/* Always appends, with a copy of the name. Returns the part that stands for it. */
struct pmc_part pmc_record_add_owner(struct pmc_record *record, struct pmc_owner owner);

/*
 * These add to the owner in @where.part alone, so the caller adds the same to the whole, and sees to
 * it that owners add up to that. A NULL @region is the record's totals. An owner with no value in a
 * pass did not run in it.
 */
int pmc_record_add_to_owner(struct pmc_record *record, struct pmc_record_region *region,
			    const struct pmc_count *count, struct pmc_where where,
			    const struct pmc_value *value);
int pmc_record_add_owner_calls(struct pmc_record *record, struct pmc_record_region *region,
			       struct pmc_where where, uint64_t calls);

#endif
