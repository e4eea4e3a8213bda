/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the files that write a record as JSON share. */
#ifndef PMC_RECORD_JSON_WRITE_H
#define PMC_RECORD_JSON_WRITE_H

#include "record/json.h"

/* json_write.c */
/* The keys that name @count. */
json_t *pmc_event_json(const struct pmc_count *count);
void pmc_set_value(json_t *object, struct pmc_value value, bool in_region);
json_t *pmc_share_json(struct pmc_value value, bool in_region);
/* A @sum over the runs, which its rounded mean would lose. */
json_t *pmc_totals_json(struct pmc_value sum, bool in_region);

/* json_owners.c: sets "parts", if @region or else the totals have owners. */
void pmc_set_owners(json_t *object, const struct pmc_record *record,
		    const struct pmc_record_region *region);

#endif
