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
	PMC_OWNER_KINDS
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

/* Stands for a target that made no call of a region. */
#define PMC_NO_OWNER ((struct pmc_part){ PMC_PART_OWNER, -1 })

/* As in JSON. */
const char *pmc_owner_kind_name(enum pmc_owner_kind kind);
bool pmc_owner_has_id(const struct pmc_owner *owner);
/* Good until the next owner is added. */
const struct pmc_owner *pmc_record_owner(const struct pmc_record *record, struct pmc_part part);

/* Makes @part one of the owners of @region or of the totals, as adding a value to it does. */
void pmc_record_list_owner(struct pmc_record *record, struct pmc_record_region *region,
			   struct pmc_part part);
/* Their pmc_parts, in the order in which they were added to the record. */
GArray *pmc_record_owners(const struct pmc_record *record, const struct pmc_record_region *region);

/* Whether the totals have owners, as with --by. */
static inline bool pmc_record_is_split(const struct pmc_record *record)
{
	return record->owners_of_totals;
}

/* What --by named, for such a record. */
enum pmc_owner_kind pmc_record_split_by(const struct pmc_record *record);
/* Whether a region has owners other than the target, so that what is not split mixes them. */
bool pmc_record_mixes_callers(const struct pmc_record *record);
/* Whether the totals or any region has owners. */
bool pmc_record_has_owners(const struct pmc_record *record);
/* Whether @region is split into the target's calls and the rest. Takes NULL. */
bool pmc_region_has_target(const struct pmc_record *record, const struct pmc_record_region *region);
/*
 * The calls that stand for @region: the target's, if it is split so and others called it too.
 * Otherwise the whole, of which more is known.
 */
struct pmc_part pmc_region_lead(const struct pmc_record *record,
				const struct pmc_record_region *region);
/* An owner's @calls in the pass that gives the region's: in one run, or summed over PMC_ALL. */
struct pmc_value pmc_owner_calls(const struct pmc_record_region *region, struct pmc_part part,
				 int run);

#endif
