/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the files that collect regions share. Each step gives -ERANGE for a number that is too large. */
#ifndef PMC_MEASURE_DETAILS_H
#define PMC_MEASURE_DETAILS_H

#include "measure/collect.h"
#include "measure/overhead.h"

/* regions.c */
/* The count at @slot of a program's counts in a region: its counters, then any time. Or NULL. */
struct pmc_count *pmc_count_in_calls(const struct pmc_collection *c, size_t program, size_t slot);
/* NULL for a region that the record leaves out. */
struct pmc_record_region *pmc_collected_region(const struct pmc_collection *c,
					       const struct pmc_region_info *info);
enum pmc_status pmc_status_in_region(const struct pmc_collection *c,
				     const struct pmc_region_info *info);
int pmc_collect_regions(const struct pmc_collection *c);
int pmc_collect_region_intervals(const struct pmc_collection *c, struct pmc_interval_start *before);

/* details.c and paths.c, for a reading that has details. */
int pmc_collect_details(const struct pmc_collection *c);
int pmc_collect_paths(const struct pmc_collection *c);

#endif
