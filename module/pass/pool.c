// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The regions that a pass has seen. A region is known by its name, not its address, so the
 * results of a module outlive it, and all processes that run one program share their regions.
 */
#include <linux/ktime.h>
#include <linux/overflow.h>
#include <linux/random.h>
#include <linux/string.h>

#include "pass/pool.h"

/* Under the session lock. */
static u64 next_ticket;

struct pmc_pool *pmc_pool_new(struct pmc_pass_state *pass)
{
	u32 nr_slots = pass->nr_slots;
	struct pmc_pool *pool;

	pool = pmc_pass_alloc(pass, struct_size(pool, slots, nr_slots) + nr_slots * sizeof(u32));
	if (!pool)
		return NULL;
	pool->nr_slots = nr_slots;
	pool->order = (u32 *)&pool->slots[nr_slots];
	/* From the clock, since built-in code and programs keep their tickets while we are reloaded. */
	pool->first_ticket = max(next_ticket, ktime_get_boottime_ns());
	next_ticket = pool->first_ticket + nr_slots + 1;
	get_random_bytes(&pool->secret, sizeof(pool->secret));
	for (u32 kind = 0; kind < PMC_KINDS; kind++)
		for (u32 i = 0; i < PMC_SAMPLES; i++)
			pool->empty[kind][i] = pmc_pool_claim(pool, kind | PMC_REGION_EMPTY, "",
							      (char[]){ '1' + i, 0 });
	return pool;
}

/*
 * Comparing 64 secret bits instead of the names lets a claimer use a slot that another is still
 * filling in, so nobody waits, not even an NMI that interrupted the other.
 */
static u64 key_of(const struct pmc_pool *pool, u32 kind, const char *source, const char *name)
{
	u64 key = siphash_3u64(kind, siphash(source, strlen(source), &pool->secret),
			       siphash(name, strlen(name), &pool->secret), &pool->secret);

	return key ?: 1;
}

/* Returns the ticket of this region, which is added if it is new. */
u64 pmc_pool_claim(struct pmc_pool *pool, u32 kind, const char *source, const char *name)
{
	u64 key = key_of(pool, kind, source, name);
	u32 n = key % pool->nr_slots;

	for (u32 tried = 0; tried < pool->nr_slots; tried++, n = (n + 1) % pool->nr_slots) {
		struct pmc_slot *slot = &pool->slots[n];
		u64 found = READ_ONCE(slot->key) ?: cmpxchg(&slot->key, 0, key);

		if (!found) {
			slot->kind = kind;
			slot->for_programs = (kind & ~PMC_REGION_EMPTY) == PMC_REGION_USER ||
					     (kind & ~PMC_REGION_EMPTY) == PMC_REGION_OUTER_OF_USER;
			strscpy(slot->name, name, sizeof(slot->name));
			strscpy(slot->source, source, sizeof(slot->source));
			WRITE_ONCE(slot->place, atomic_inc_return(&pool->nr_claimed));
			/* Pairs with pmc_pool_length(). */
			smp_store_release(&pool->order[slot->place - 1], n + 1);
		}
		if (!found || found == key)
			return pool->first_ticket + n;
	}
	return pool->first_ticket + pool->nr_slots;
}

/* How many entries of @order, and their slots, may be read. */
u32 pmc_pool_length(struct pmc_pool *pool)
{
	u32 length = 0;

	/* Pairs with pmc_pool_claim(). */
	while (length < pool->nr_slots && smp_load_acquire(&pool->order[length]))
		length++;
	return length;
}
