// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What each owner counted of one event in one pass, and means of that which add up. */
#include <errno.h>

#include "record/series.h"

struct owned {
	int id;
	struct pmc_value sum; /* over the runs */
	GArray *runs; /* of pmc_value, by run; or NULL */
};

struct pmc_owner_values {
	GHashTable *by_id; /* of struct owned, which starts with its key */
	uint32_t apportioned_over; /* the number of runs; 0 after a change */
};

static void free_owned(void *pointer)
{
	struct owned *owned = pointer;

	g_clear_pointer(&owned->runs, g_array_unref);
	g_free(owned);
}

void pmc_owner_values_free(struct pmc_owner_values *owners)
{
	if (owners)
		g_hash_table_unref(owners->by_id);
	g_free(owners);
}

static struct owned *find(const struct pmc_pass_values *values, int id)
{
	return values->owners ? g_hash_table_lookup(values->owners->by_id, &id) : NULL;
}

int pmc_pass_add_owner(struct pmc_pass_values *values, int id, const struct pmc_value *value)
{
	struct owned *owned = find(values, id);

	if (!values->owners) {
		values->owners = g_new(struct pmc_owner_values, 1);
		values->owners->by_id =
			g_hash_table_new_full(g_int_hash, g_int_equal, free_owned, NULL);
	}
	if (!owned) {
		owned = g_new0(struct owned, 1);
		owned->id = id;
		g_hash_table_add(values->owners->by_id, owned);
	}
	values->owners->apportioned_over = 0;
	return pmc_value_add(&owned->sum, value) ? 0 : -ERANGE;
}

int pmc_series_add_owner_run(struct pmc_series *series, struct pmc_where where,
			     const struct pmc_value *value)
{
	struct owned *owned = find(pmc_series_open_pass(series, where.pass), where.part.id);

	if (!owned || !pmc_where_is_valid(where))
		return -ERANGE;
	if (!owned->runs)
		owned->runs = g_array_new(false, true, sizeof(struct pmc_value));
	g_array_set_size(owned->runs, MAX(owned->runs->len, (guint)where.run + 1));
	if (!pmc_value_add(&g_array_index(owned->runs, struct pmc_value, where.run), value))
		return -ERANGE;
	return 0;
}

struct remainder {
	uint32_t left;
	struct owned *of;
};

static int largest_first(const void *left, const void *right)
{
	const struct remainder *a = left, *b = right;

	return a->left != b->left ? (a->left < b->left ? 1 : -1) : a->of->id - b->of->id;
}

/* By largest remainder, so that the means add up to that of the sum, as pmc_value_mean() has it. */
static void apportion(GHashTable *owners, const struct pmc_statistic *statistic, uint32_t runs)
{
	g_autoptr(GArray) remainders = g_array_new(false, false, sizeof(struct remainder));
	uint16_t bit = (uint16_t)(1U << (statistic - pmc_statistics));
	bool never_0 = statistic->field == offsetof(struct pmc_value, calls) ||
		       statistic->field == offsetof(struct pmc_value, units);
	uint64_t left = 0, ups;
	GHashTableIter each;
	struct owned *owned;

	g_hash_table_iter_init(&each, owners);
	while (g_hash_table_iter_next(&each, (void **)&owned, NULL)) {
		uint64_t total = PMC_STATISTIC_OF(&owned->sum, statistic);
		struct remainder one = { (uint32_t)(total % runs), owned };

		owned->sum.rounds_up &= (uint16_t)~bit;
		never_0 &= total < runs;
		left += one.left;
		if (one.left)
			g_array_append_val(remainders, one);
	}
	g_array_sort(remainders, largest_first);
	ups = MAX((left + runs / 2) / runs, never_0 && left);
	for (guint i = 0; i < ups; i++)
		g_array_index(remainders, struct remainder, i).of->sum.rounds_up |= bit;
}

static struct pmc_value in_one_run(const struct owned *owned, int run)
{
	struct pmc_value value = { .status = PMC_COUNTED };

	if (owned && !owned->runs)
		return (struct pmc_value){ .status = PMC_NOT_MEASURED };
	if (owned && (guint)run < owned->runs->len)
		value = g_array_index(owned->runs, struct pmc_value, run);
	value.absent = !value.calls && !value.count;
	value.runs = 1;
	return value;
}

struct pmc_value pmc_pass_owner_sum(const struct pmc_pass_values *values, struct pmc_where where,
				    uint32_t runs)
{
	const struct owned *owned = find(values, where.part.id);
	struct pmc_value sum;

	if (where.run != PMC_ALL)
		return in_one_run(owned, where.run);
	if (!owned)
		return (struct pmc_value){ .absent = true, .runs = runs };
	if (runs > 1 && values->owners->apportioned_over != runs) {
		pmc_for_each_statistic(statistic)
			if (statistic->combination == PMC_TOTAL)
				apportion(values->owners->by_id, statistic, runs);
		values->owners->apportioned_over = runs;
	}
	sum = owned->sum;
	sum.apportioned = true;
	sum.runs = runs;
	return sum;
}
