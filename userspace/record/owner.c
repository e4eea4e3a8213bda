// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whose work a count is. */
#include <errno.h>

#include "record/owner.h"

const char *pmc_owner_kind_name(enum pmc_owner_kind kind)
{
	static const char *const names[PMC_OWNER_KINDS] = {
		"target", "process", "thread", "comm", "cgroup", "idle", "interrupts", "other",
	};

	return names[kind];
}

bool pmc_owner_has_id(const struct pmc_owner *owner)
{
	return owner->kind == PMC_OWNER_IS_PROCESS || owner->kind == PMC_OWNER_IS_THREAD ||
	       owner->kind == PMC_OWNER_IS_CGROUP;
}

struct pmc_part pmc_record_add_owner(struct pmc_record *record, struct pmc_owner owner)
{
	owner.name = pmc_record_text(record, owner.name);
	g_array_append_val(record->owners, owner);
	return (struct pmc_part){ PMC_PART_OWNER, (int)record->owners->len - 1 };
}

const struct pmc_owner *pmc_record_owner(const struct pmc_record *record, struct pmc_part part)
{
	static const struct pmc_owner target = { PMC_OWNER_IS_TARGET };

	return part.id < 0 ? &target : &g_array_index(record->owners, struct pmc_owner, part.id);
}

void pmc_record_list_owner(struct pmc_record *record, struct pmc_record_region *region,
			   struct pmc_part part)
{
	GHashTable **owners = region ? &region->owners : &record->owners_of_totals;

	if (!*owners)
		*owners = g_hash_table_new(NULL, NULL);
	g_hash_table_add(*owners, GINT_TO_POINTER(part.id));
}

GArray *pmc_record_owners(const struct pmc_record *record, const struct pmc_record_region *region)
{
	GHashTable *owners = region ? region->owners : record->owners_of_totals;
	GArray *parts = g_array_new(false, false, sizeof(struct pmc_part));
	GHashTableIter each;
	void *id;

	if (!owners)
		return parts;
	g_hash_table_iter_init(&each, owners);
	while (g_hash_table_iter_next(&each, &id, NULL))
		g_array_append_vals(parts,
				    &(struct pmc_part){ PMC_PART_OWNER, GPOINTER_TO_INT(id) }, 1);
	g_array_sort(parts, pmc_part_compare);
	return parts;
}

static int add(struct pmc_record *record, struct pmc_record_region *region,
	       struct pmc_series *series, struct pmc_where where, const struct pmc_value *value)
{
	int err;

	if (where.part.kind != PMC_PART_OWNER || !pmc_where_is_valid(where) ||
	    (guint)where.part.id >= record->owners->len)
		return -ERANGE;
	if (pmc_record_run_invalid(record, where.run))
		return 0;
	series->idle_is_zero |= region != NULL;
	pmc_record_list_owner(record, region, where.part);
	err = pmc_series_add_part(series, where.pass, where.part, value);
	/* There is one target, so its runs take little room, and they give its intervals. */
	if (!err && pmc_record_owner(record, where.part)->kind == PMC_OWNER_IS_TARGET)
		err = pmc_series_add_owner_run(series, where, value);
	return err;
}

int pmc_record_add_to_owner(struct pmc_record *record, struct pmc_record_region *region,
			    const struct pmc_count *count, struct pmc_where where,
			    const struct pmc_value *value)
{
	struct pmc_value kept = *value;

	if (value->status == PMC_NOT_MEASURED)
		return 0;
	/* Self counts come from paths, which have no parts. */
	kept.has_self = false;
	kept.self = kept.self_overhead = 0;
	return add(record, region,
		   region ? pmc_record_open_series(region, count) :
			    &pmc_record_count(record, count->index)->values,
		   where, &kept);
}

int pmc_record_add_owner_calls(struct pmc_record *record, struct pmc_record_region *region,
			       struct pmc_where where, uint64_t calls)
{
	if (!region)
		return -ERANGE;
	return add(record, region, &region->calls, where, &(struct pmc_value){ .calls = calls });
}

bool pmc_record_has_owners(const struct pmc_record *record)
{
	pmc_for_each(const struct pmc_record_region, region, record->regions)
		if (region->owners)
			return true;
	return pmc_record_is_split(record);
}

bool pmc_region_has_target(const struct pmc_record *record, const struct pmc_record_region *region)
{
	return region && region->owners && !pmc_record_is_split(record);
}

struct pmc_part pmc_region_lead(const struct pmc_record *record,
				const struct pmc_record_region *region)
{
	static const struct pmc_part whole = { PMC_WHOLE };
	g_autoptr(GArray) owners = NULL;

	if (!pmc_region_has_target(record, region))
		return whole;
	owners = pmc_record_owners(record, region);
	for (guint i = 0; i < owners->len; i++) {
		struct pmc_part part = g_array_index(owners, struct pmc_part, i);

		if (pmc_record_owner(record, part)->kind == PMC_OWNER_IS_TARGET)
			return owners->len == 1 ? whole : part;
	}
	return PMC_NO_OWNER;
}

enum pmc_owner_kind pmc_record_split_by(const struct pmc_record *record)
{
	for (guint i = 0; i < record->owners->len; i++) {
		enum pmc_owner_kind kind = g_array_index(record->owners, struct pmc_owner, i).kind;

		if (kind >= PMC_OWNER_IS_PROCESS && kind <= PMC_OWNER_IS_CGROUP)
			return kind;
	}
	return PMC_OWNER_IS_PROCESS;
}

bool pmc_record_mixes_callers(const struct pmc_record *record)
{
	pmc_for_each(const struct pmc_record_region, region, record->regions)
		if (region->owners &&
		    (pmc_record_is_split(record) || pmc_region_lead(record, region).kind))
			return true;
	return false;
}

/* As in pmc_record_calls(): the first, or the one with the most if that has none. */
static int pass_of_calls(const struct pmc_series *calls, int run)
{
	uint64_t most = 0;
	int pass = PMC_ALL;

	if (calls->passes->len < 2 || pmc_series_get(calls, pmc_at(run, PMC_ALL, PMC_ALL)).count)
		return pass;
	pmc_for_each(const struct pmc_pass_values, values, calls->passes) {
		uint64_t n = pmc_series_sum(calls, pmc_at(run, values->pass, PMC_ALL)).count;

		if (n > most)
			pass = values->pass;
		most = MAX(most, n);
	}
	return pass;
}

struct pmc_value pmc_owner_calls(const struct pmc_record_region *region, struct pmc_part part,
				 int run)
{
	return pmc_series_sum(&region->calls,
			      (struct pmc_where){ run, pass_of_calls(&region->calls, run), part });
}
