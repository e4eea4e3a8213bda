/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Calling paths: the calls of a region that were made inside the same chain of others. */
#ifndef PMC_RECORD_PATH_H
#define PMC_RECORD_PATH_H

#include "record/record.h"

struct pmc_path {
	/*
	 * The innermost region's source and name, with the calls and values of this path alone. It
	 * is added to and read like a region, and has neither parts nor ranges.
	 */
	struct pmc_record_region region;
	struct pmc_path *parent; /* NULL for a root */
	GPtrArray *children; /* of pmc_path */
};

/* Finds the path, or appends it to the record's @paths and its parent's children. */
struct pmc_path *pmc_record_get_path(struct pmc_record *record, struct pmc_path *parent,
				     const char *source, const char *name);

#endif
