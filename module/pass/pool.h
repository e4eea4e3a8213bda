/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The regions that a pass has seen. Claiming a slot takes no lock, and works in any context. */
#ifndef PMC_POOL_H
#define PMC_POOL_H

#include <linux/siphash.h>
#include <pmcctl/region.h>

#include "pass/pass.h"

struct pmc_slot {
	u64 key; /* a hash of kind, source and name; 0 while the slot is free */
	atomic64_t dropped, missed;
	atomic64_t unplaced; /* not 0 if calls are in no path */
	u32 kind;
	u32 flags; /* as in struct pmc_region_info; under the session lock */
	u32 place; /* 1 + its index in the pool's @order, once it is there */
	bool for_programs;
	bool has_parts;
	char name[PMC_NAME_SIZE];
	char source[PMC_SOURCE_SIZE];
};

/*
 * A ticket is @first_ticket plus a slot's number, or plus @nr_slots for "the pool is full".
 * No two pools share a ticket, so a region's stale one is recognised.
 */
struct pmc_pool {
	u64 first_ticket;
	u32 nr_slots;
	atomic_t nr_claimed;
	atomic64_t calls_without_slot;
	siphash_key_t secret;
	u64 empty[PMC_KINDS][PMC_SAMPLES]; /* tickets */
	u32 *order; /* 1 + the slot of each claim, once that slot is filled in */
	struct pmc_slot slots[];
};

struct pmc_pool *pmc_pool_new(struct pmc_pass_state *pass);
u64 pmc_pool_claim(struct pmc_pool *pool, u32 kind, const char *source, const char *name);
u32 pmc_pool_length(struct pmc_pool *pool);

static inline bool pmc_pool_issued(const struct pmc_pool *pool, u64 ticket)
{
	return ticket - pool->first_ticket <= pool->nr_slots;
}

/* NULL if @ticket is stale, or says that the pool is full. */
static inline struct pmc_slot *pmc_pool_slot(struct pmc_pool *pool, u64 ticket)
{
	u64 slot = ticket - pool->first_ticket;

	return slot < pool->nr_slots ? &pool->slots[slot] : NULL;
}

/* Claims a slot if need be. Gives @nr_slots if the pool is full, and more for no region. */
static inline u64 pmc_pool_slot_of(struct pmc_pool *pool, struct pmc_region *region)
{
	u64 ticket = READ_ONCE(region->ticket);

	/* Only a kernel region carries its name; the others come with their tickets. */
	if (!pmc_pool_issued(pool, ticket) && region->name) {
		ticket = pmc_pool_claim(pool, PMC_REGION_KERNEL, region->source, region->name);
		WRITE_ONCE(region->ticket, ticket);
	}
	return ticket - pool->first_ticket;
}

/* The ticket for the empty call of @kind after the one that had @ticket, or for the first. */
static inline u64 pmc_pool_next_empty(const struct pmc_pool *pool, enum pmc_region_kind kind,
				      u64 ticket)
{
	for (u32 i = 1; i < PMC_SAMPLES; i++)
		if (pool->empty[kind][i - 1] == ticket)
			return pool->empty[kind][i];
	return pool->empty[kind][0];
}

#endif
