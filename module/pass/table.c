// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A preallocated table keyed by an address. */
#include <linux/atomic.h>

#include "pass/table.h"

/* At most two thirds full, where a run of U8_MAX taken slots is all but impossible. */
static u32 homes_for(u32 capacity)
{
	return capacity + capacity / 2;
}

/* Searches do not wrap around, so the last home has its full reach behind it. */
static size_t slots_for(u32 capacity)
{
	return homes_for(capacity) + min_t(u32, capacity, U8_MAX);
}

size_t pmc_table_size(u32 capacity, u32 value_size)
{
	return slots_for(capacity) * (sizeof(void *) + value_size) + homes_for(capacity);
}

void pmc_table_init(struct pmc_table *table, void *zeroed, u32 capacity, u32 value_size)
{
	table->homes = homes_for(capacity);
	table->value_size = value_size;
	table->keys = zeroed;
	table->values = table->keys + slots_for(capacity);
	table->reach = table->values + slots_for(capacity) * value_size;
}

/* Returns the slot, whose value is not cleared, or -ENOSPC. */
int pmc_table_add(struct pmc_table *table, const void *key)
{
	u32 slots = (const void **)table->values - table->keys;
	u32 home = pmc_table_home(table, key);
	u32 end = min(home + U8_MAX, slots);

	for (u32 slot = home; slot < end; slot++) {
		u8 needed = slot - home + 1, reach;

		if (READ_ONCE(table->keys[slot]) || cmpxchg(&table->keys[slot], NULL, key))
			continue;
		do {
			reach = READ_ONCE(table->reach[home]);
		} while (reach < needed && cmpxchg(&table->reach[home], reach, needed) != reach);
		return slot;
	}
	return -ENOSPC;
}
