/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The owners of one kind and name, by which records are matched, since their ids differ. */
#ifndef PMC_ANALYSIS_NAMESAKES_H
#define PMC_ANALYSIS_NAMESAKES_H

#include "analysis/scope.h"

/* Keeps each search below from going through all the owners. To g_hash_table_unref(). */
GHashTable *pmc_namesakes_new(void);
/*
 * Narrows @scope, which has its region, to the namesakes of @owner; false if it has none. The
 * target's are the calls that stand for a region that is split by target. @index holds the list.
 */
bool pmc_scope_of_namesakes(GHashTable *index, const struct pmc_record *record,
			    const struct pmc_owner *owner, struct pmc_scope *scope);

#endif
