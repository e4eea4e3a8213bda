/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the markers count, from the empty calls of one pass. */
#ifndef PMC_MEASURE_OVERHEAD_H
#define PMC_MEASURE_OVERHEAD_H

#include "lib/device/device.h"
#include "record/record.h"

/* The counts of one call, so that they add up as any call's do. */
struct pmc_typical_call {
	bool known;
	uint64_t probes; /* calls of probed functions that ended inside it */
	uint64_t counts[PMC_MAX_COUNTERS];
	uint64_t spread[PMC_MAX_COUNTERS]; /* three calls in four are this near */
};

struct pmc_overheads {
	struct pmc_typical_call empty[PMC_REGION_OUTER_OF_RDPMC + 1][PMC_MAX_CORE_TYPES];
};

void pmc_overheads_find(struct pmc_overheads *overheads, const struct pmc_reading *reading);
/*
 * Sets the overhead fields of @value: count @slot of calls of a region of @kind, which had @inner
 * calls inside them. That is NULL if it is not known.
 */
void pmc_overheads_apply(const struct pmc_overheads *overheads, uint32_t kind, size_t program,
			 size_t slot, const struct pmc_inner_calls *inner, struct pmc_value *value);
/* After that, sets its self_overhead, given the calls that were directly inside. */
void pmc_overheads_apply_to_self(const struct pmc_overheads *overheads, uint32_t kind,
				 size_t program, size_t slot,
				 const struct pmc_inner_calls *children, struct pmc_value *value);

#endif
