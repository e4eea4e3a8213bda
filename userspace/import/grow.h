/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Growing arrays, for the files that do not use GLib yet. */
#ifndef PMC_IMPORT_GROW_H
#define PMC_IMPORT_GROW_H

#include <stdlib.h>

#include "record/json.h"

struct pmc_records {
	struct pmc_record **items;
	size_t n;
};

static inline void *pmc_grow(void *items, size_t used, size_t wanted, size_t size)
{
	return used & (used - 1) ? items : reallocarray(items, 2 * wanted, size);
}

static inline int pmc_records_add(struct pmc_records *list, struct pmc_record *record)
{
	list->items = pmc_need(pmc_grow(list->items, list->n, list->n + 1, sizeof(void *)));
	list->items[list->n++] = record;
	return 0;
}

static inline void pmc_records_free(struct pmc_records *list)
{
	for (size_t i = 0; i < list->n; i++)
		pmc_record_free(list->items[i]);
	free(list->items);
}

#endif
