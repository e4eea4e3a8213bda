/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From the owners that each CPU saw to a record's, which stay the same through passes and runs. */
#ifndef PMC_MEASURE_OWNERS_H
#define PMC_MEASURE_OWNERS_H

#include "lib/device/device.h"
#include "record/owner.h"

/* Those of one record. */
struct pmc_known_owners;

struct pmc_known_owners *pmc_known_owners_new(struct pmc_record *record);
void pmc_known_owners_free(struct pmc_known_owners *known);

/*
 * A command that is repeated makes new tasks each time. Those born from @since_ns on are then known
 * by their names and their order.
 */
void pmc_known_owners_repeat(struct pmc_known_owners *known, int64_t since_ns);
/* Notes the paths of the cgroups that there are now, for those that are gone when they are read. */
void pmc_known_owners_list_cgroups(struct pmc_known_owners *known);
/* Makes @reading the one that pmc_known_owner() is asked about. */
void pmc_known_owners_read(struct pmc_known_owners *known, const struct pmc_reading *reading);
/* @owner is as in struct pmc_region_counts. The record gets it at its first use. */
struct pmc_part pmc_known_owner(struct pmc_known_owners *known, uint32_t owner);

#endif
