// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which parts of two measurements are compared, and in what order. */
#include "analysis/compare.h"
#include "analysis/namesakes.h"
#include "analysis/ranking.h"

struct side {
	const struct pmc_sample *sample;
	const struct pmc_record_region *region; /* of its first record */
};

struct candidate {
	long double weight;
	const struct pmc_owner *owner;
};

static const struct pmc_record_region *like_in(const struct pmc_record *record,
					       const struct pmc_record_region *region)
{
	return pmc_record_find_region(record, region->source, region->name);
}

static void add_target(GPtrArray *parts, struct pmc_comparison *comparison,
		       const struct side sides[2])
{
	bool all_split = true, mixed = false;

	for (const struct side *side = sides; side < sides + 2; side++) {
		for (size_t i = 0; i < side->sample->n; i++) {
			const struct pmc_record *record = side->sample->records[i];
			const struct pmc_record_region *region = like_in(record, side->region);

			all_split &= !region || pmc_region_has_target(record, region);
			mixed |= pmc_region_lead(record, region).kind != PMC_WHOLE;
		}
	}
	if (mixed && all_split)
		g_ptr_array_add(parts, (void *)pmc_record_owner(NULL, PMC_NO_OWNER));
	else if (mixed)
		pmc_say(comparison->warnings,
			"region %s is compared over all callers, as only some records tell the target's calls apart",
			sides->region->name);
}

/* Below 0 if @side has no such owner. */
static long double weight_on(const struct side *side, const struct pmc_owner *owner, bool *found)
{
	const struct pmc_record *record = side->sample->records[0];
	struct pmc_scope scope = { .region = side->region, .run = PMC_ALL };
	struct pmc_sort_key key;

	*found = pmc_scope_of_namesakes(side->sample->namesakes, record, owner, &scope);
	pmc_sort_key_find(record, NULL, &key);
	return *found ? pmc_rank_weight(record, &scope, &key) : -1;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return (int)a->owner->kind - (int)b->owner->kind ?:
							   g_strcmp0(a->owner->name, b->owner->name);
}

/* The first of each name on @side, unless the side before it has that name. */
static void add_candidates(GArray *list, const struct side *side, const struct side *other)
{
	const struct pmc_record *record = side->sample->records[0];
	g_autoptr(GArray) owners = pmc_record_owners(record, side->region);

	for (guint i = 0; i < owners->len; i++) {
		long double own;
		struct pmc_part part = g_array_index(owners, struct pmc_part, i);
		struct candidate one = { .owner = pmc_record_owner(record, part) };
		struct pmc_scope scope = { .region = side->region };
		bool found;

		if (!pmc_scope_of_namesakes(side->sample->namesakes, record, one.owner, &scope) ||
		    scope.part.id != part.id)
			continue;
		own = weight_on(side, one.owner, &found);
		one.weight = weight_on(other, one.owner, &found);
		one.weight = MAX(one.weight, own);
		if (side < other || !found)
			g_array_append_val(list, one);
	}
}

GPtrArray *pmc_compared_parts(struct pmc_comparison *comparison,
			      const struct pmc_record_region *region)
{
	const struct pmc_record *a = comparison->before.records[0],
				*b = comparison->after.records[0];
	const struct side sides[] = { { &comparison->before, region },
				      { &comparison->after, region ? like_in(b, region) : NULL } };
	g_autoptr(GArray) list = g_array_new(false, false, sizeof(struct candidate));
	GPtrArray *parts = g_ptr_array_new();

	if (pmc_record_is_split(a) != pmc_record_is_split(b) ||
	    (pmc_record_is_split(a) && pmc_record_split_by(a) != pmc_record_split_by(b))) {
		pmc_say(comparison->warnings,
			"the measurements are not split alike, so only the work of all tasks is compared");
	} else if (pmc_record_is_split(a)) {
		add_candidates(list, &sides[0], &sides[1]);
		add_candidates(list, &sides[1], &sides[0]);
	} else if (region) {
		add_target(parts, comparison, sides);
	}
	g_array_sort(list, heaviest_first);
	for (guint i = 0; i < list->len; i++)
		g_ptr_array_add(parts, (void *)g_array_index(list, struct candidate, i).owner);
	return parts;
}
