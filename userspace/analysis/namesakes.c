// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The owners of one kind and name, by which records are matched, since their ids differ. */
#include "analysis/namesakes.h"

GHashTable *pmc_namesakes_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_array_unref);
}

static char *key_of(const void *whole, const struct pmc_owner *owner)
{
	return g_strdup_printf("%p %d %s", whole, owner->kind, owner->name ?: "");
}

static void learn(GHashTable *index, const struct pmc_record *record,
		  const struct pmc_record_region *region, const void *whole)
{
	g_autofree char *known = g_strdup_printf("%p", whole);
	GArray *owners;

	if (g_hash_table_contains(index, known))
		return;
	owners = pmc_record_owners(record, region);
	g_hash_table_insert(index, g_steal_pointer(&known), owners);
	for (guint i = 0; i < owners->len; i++) {
		struct pmc_part part = g_array_index(owners, struct pmc_part, i);
		g_autofree char *key = key_of(whole, pmc_record_owner(record, part));
		GArray *namesakes = g_hash_table_lookup(index, key);

		if (!namesakes) {
			namesakes = g_array_new(false, false, sizeof(part));
			g_hash_table_insert(index, g_steal_pointer(&key), namesakes);
		}
		g_array_append_val(namesakes, part);
	}
}

bool pmc_scope_of_namesakes(GHashTable *index, const struct pmc_record *record,
			    const struct pmc_owner *owner, struct pmc_scope *scope)
{
	const void *whole = scope->region ? (const void *)scope->region : record;
	g_autofree char *key = key_of(whole, owner);

	if (owner->kind == PMC_OWNER_IS_TARGET) {
		scope->part = pmc_region_lead(record, scope->region);
		scope->owners = NULL;
		return pmc_region_has_target(record, scope->region);
	}
	learn(index, record, scope->region, whole);
	scope->owners = g_hash_table_lookup(index, key);
	if (scope->owners)
		scope->part = g_array_index(scope->owners, struct pmc_part, 0);
	return scope->owners;
}
