/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The parts into which a count is split, such as CPUs. Those of one kind add up to the whole. */
#ifndef PMC_RECORD_PART_H
#define PMC_RECORD_PART_H

#include <stdbool.h>

#define PMC_RECORD_MAX_CPUS 8192

struct pmc_record;

enum pmc_part_kind {
	PMC_WHOLE,
	PMC_PART_CPU,
	PMC_PART_OWNER, /* see owner.h */
	PMC_PART_CORE, /* from here on they are not stored */
	PMC_PART_KINDS
};

/* All zero is the whole. */
struct pmc_part {
	enum pmc_part_kind kind;
	int id;
};

/* The record, the analysis and every format go by these rows. */
struct pmc_part_traits {
	const char *key, *plural; /* in JSON and CSV */
	const char *word, *heading; /* for people: inside a line, and at its start */
	const char *tag; /* in -x */
	int limit; /* of the ids */

	const char *means_key, *totals_key, *intervals_key; /* in a saved record */
	/* A kind that is not stored, but summed from another. */
	enum pmc_part_kind made_of;
	int (*holder)(const struct pmc_record *record, int id);
};

extern const struct pmc_part_traits pmc_parts[PMC_PART_KINDS];

/* The stored kinds that a saved record keeps inside each count, by number. Owners have a list. */
#define pmc_for_each_stored_kind(kind) \
	for (enum pmc_part_kind kind = PMC_WHOLE + 1; pmc_parts[kind].means_key; kind++)

/* The kind whose values a record needs in order to show @kind. */
static inline enum pmc_part_kind pmc_part_stored_as(enum pmc_part_kind kind)
{
	return pmc_parts[kind].made_of ?: kind;
}

/* The part of @kind to which the @stored one belongs; the whole if there is none. */
struct pmc_part pmc_part_holding(const struct pmc_record *record, struct pmc_part stored,
				 enum pmc_part_kind kind);
/* By kind, then by id. */
int pmc_part_compare(const void *left, const void *right);

#endif
