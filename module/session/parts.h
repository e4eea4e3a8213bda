/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading the parts of a pass's counts. All but delivering needs the session lock. */
#ifndef PMC_SESSION_PARTS_H
#define PMC_SESSION_PARTS_H

#include "pass/pass.h"
#include "session/sections.h"

/* A copy of a struct pmc_calls_row. */
struct pmc_taken_calls {
	u32 region, owner; /* as in struct pmc_region_counts */
	u32 row; /* of its CPU, in the readout */
	u64 block[];
};

/* All zero takes nothing. */
struct pmc_part_readout {
	struct pmc_parts_summary summary;
	u32 nr_regions;
	u32 owner_room, call_room, call_size;
	atomic_t nr_owners, nr_calls; /* may pass the room */
	struct pmc_owner_counts *owners;
	void *calls;
};

void pmc_parts_reserve(struct pmc_part_readout *out, struct pmc_pass_state *pass,
		       struct pmc_results *results);
int pmc_parts_make_room(struct pmc_part_readout *out);
void pmc_parts_collect(struct pmc_part_readout *out, struct pmc_pass_state *pass,
		       struct pmc_share *share, bool reset);
int pmc_parts_deliver(const struct pmc_part_readout *out, struct pmc_results *results);
void pmc_part_readout_free(struct pmc_part_readout *out);

static inline u32 pmc_parts_nr_owners(const struct pmc_part_readout *out)
{
	return min_t(u32, atomic_read(&out->nr_owners), out->owner_room);
}

static inline u32 pmc_parts_nr_calls(const struct pmc_part_readout *out)
{
	return min_t(u32, atomic_read(&out->nr_calls), out->call_room);
}

static inline struct pmc_taken_calls *pmc_parts_calls(const struct pmc_part_readout *out, u32 n)
{
	return out->calls + (size_t)n * out->call_size;
}

#endif
