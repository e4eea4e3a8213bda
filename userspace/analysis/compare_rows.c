// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Lining up the changes of several comparisons with one earlier measurement. */
#include <string.h>

#include "analysis/compare.h"

/* Regions, their owners, and each owner's counts and rates stay together. */
enum {
	BY_REGION,
	BY_OWNER,
	BY_KIND,
	LEVELS
};

struct ranked {
	size_t ranks[LEVELS + 1];
	struct pmc_compared_row *row;
};

/* The order in which @key was first seen. */
static size_t rank_of(GHashTable *seen, const char *key)
{
	if (!g_hash_table_contains(seen, key))
		g_hash_table_insert(seen, g_strdup(key), GSIZE_TO_POINTER(g_hash_table_size(seen)));
	return GPOINTER_TO_SIZE(g_hash_table_lookup(seen, key));
}

static void add_text(GString *key, const char *text)
{
	g_string_append_printf(key, " %zu:%s", text ? strlen(text) + 1 : 0, text ?: "");
}

/* @own has the keys of this comparison so far, since an event may be listed twice. */
static void rank(struct ranked *ranked, const struct pmc_change *change, GHashTable *sections,
		 GHashTable *rows, GHashTable *own)
{
	g_autoptr(GString) key = g_string_new(NULL);
	size_t repeats;

	g_string_printf(key, "%p", (const void *)change->region);
	ranked->ranks[BY_REGION] = rank_of(sections, key->str);
	g_string_append_printf(key, " %d", change->owner ? (int)change->owner->kind : -1);
	add_text(key, change->owner ? change->owner->name : NULL);
	ranked->ranks[BY_OWNER] = rank_of(sections, key->str);
	ranked->ranks[BY_KIND] = change->kind == PMC_CHANGE_METRIC;
	g_string_append_printf(key, " %d %d %d %d", change->kind, change->metric, change->per,
			       change->group.mode);
	add_text(key, change->event);
	add_text(key, change->group.core_type);
	repeats = GPOINTER_TO_SIZE(g_hash_table_lookup(own, key->str));
	g_hash_table_insert(own, g_strdup(key->str), GSIZE_TO_POINTER(repeats + 1));
	g_string_append_printf(key, " %zu", repeats);
	ranked->ranks[LEVELS] = rank_of(rows, key->str);
}

static int by_ranks(const void *one, const void *other)
{
	const struct ranked *a = one, *b = other;

	for (size_t i = 0; i <= LEVELS; i++)
		if (a->ranks[i] != b->ranks[i])
			return a->ranks[i] < b->ranks[i] ? -1 : 1;
	return 0;
}

static GHashTable *new_keys(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

GPtrArray *pmc_compared_rows(const struct pmc_comparison *comparisons, size_t n)
{
	g_autoptr(GHashTable) sections = new_keys(), keys = new_keys();
	g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct ranked));
	GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < n; i++) {
		g_autoptr(GHashTable) own = new_keys();

		pmc_for_each(const struct pmc_change, change, comparisons[i].changes) {
			struct ranked fresh = { 0 }, *ranked;

			if (pmc_change_is_sum(change))
				continue;
			rank(&fresh, change, sections, keys, own);
			if (fresh.ranks[LEVELS] == all->len) {
				fresh.row = g_malloc0(sizeof(*fresh.row) + n * sizeof(void *));
				g_array_append_val(all, fresh);
			}
			ranked = &g_array_index(all, struct ranked, fresh.ranks[LEVELS]);
			ranked->row->changes[i] = change;
			if (!ranked->row->first && !change->minor)
				ranked->row->first = change;
		}
	}
	g_array_sort(all, by_ranks);
	for (guint i = 0; i < all->len; i++) {
		struct pmc_compared_row *row = g_array_index(all, struct ranked, i).row;

		if (row->first)
			g_ptr_array_add(rows, row);
		else
			g_free(row);
	}
	return rows;
}
