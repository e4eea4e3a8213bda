/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A preallocated table keyed by an address, which the scheduler's hook can use: it takes no lock and
 * allocates nothing. Callers see to it that one key is not added or removed twice at once.
 *
 * Each home slot remembers how far from it an entry was ever put. A search therefore needs no
 * end marker, so a removal just clears the key, and most misses cost one load.
 */
#ifndef PMC_TABLE_H
#define PMC_TABLE_H

#include <linux/errno.h>
#include <linux/hash.h>
#include <linux/kernel.h>

struct pmc_table {
	u8 *reach;
	const void **keys;
	void *values;
	u32 homes;
	u32 value_size;
};

size_t pmc_table_size(u32 capacity, u32 value_size);
void pmc_table_init(struct pmc_table *table, void *zeroed, u32 capacity, u32 value_size);
int pmc_table_add(struct pmc_table *table, const void *key);

static inline u32 pmc_table_home(const struct pmc_table *table, const void *key)
{
	return reciprocal_scale(hash_ptr(key, 32), table->homes);
}

/* Returns the slot of @key, or -ENOENT. */
static inline int pmc_table_find(const struct pmc_table *table, const void *key)
{
	u32 home = pmc_table_home(table, key);
	u32 end = home + READ_ONCE(table->reach[home]);

	for (u32 slot = home; slot < end; slot++)
		if (READ_ONCE(table->keys[slot]) == key)
			return slot;
	return -ENOENT;
}

static inline void *pmc_table_value(const struct pmc_table *table, int slot)
{
	return table->values + (size_t)slot * table->value_size;
}

static inline int pmc_table_slot(const struct pmc_table *table, const void *value)
{
	return (value - table->values) / table->value_size;
}

static inline void pmc_table_remove(struct pmc_table *table, int slot)
{
	/* The value's last use comes before its next owner's cmpxchg in pmc_table_add(). */
	smp_store_release(&table->keys[slot], NULL);
}

#endif
