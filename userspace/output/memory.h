/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Memory in the tool: no allocation fails, since the program ends with a message instead. */
#ifndef PMC_OUTPUT_MEMORY_H
#define PMC_OUTPUT_MEMORY_H

#include <glib.h>

/* Makes that true of GLib and Jansson. */
void pmc_memory_init(void);
/* The same for what another library allocates: returns @pointer, unless that is NULL. */
void *pmc_need(void *pointer);

/* Declares @item, a pointer to @type, for each pointer in a GPtrArray that does not grow. */
#define pmc_for_each(type, item, array)                                                          \
	for (type(*item), **item##_at = (type **)(array)->pdata;                                 \
	     (gsize)(item##_at - (type **)(array)->pdata) < (array)->len && (item = *item##_at); \
	     item##_at++)

#endif
