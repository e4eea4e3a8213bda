// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The table of rates and identities. The identities and the store-miss estimates are those that
 * John McCalpin gives on Intel's performance-monitoring forum.
 */
#include <glib.h>

#include "analysis/formulas.h"

#define T PMC_TERM
#define OWN_PLACE PMC_NOT_LISTED
#define LOAD_SOURCES (T(L1_HIT) | T(FB_HIT) | T(L2_HIT) | T(L3_HIT) | T(L3_MISS))

/* clang-format off */
static const struct pmc_formula built_in[] = {
	[PMC_L1_MISS_RATE] = { "l1_miss_rate", "L1 miss rate",
		T(L1_MISS), 0, T(L1_HIT) | T(L1_MISS), 0,
		"L1 misses / (L1 hits + misses)", OWN_PLACE },
	[PMC_L2_MISS_RATE] = { "l2_miss_rate", "L2 miss rate",
		T(L2_MISS), 0, T(L2_HIT) | T(L2_MISS), 0,
		"L2 misses / (L2 hits + misses)", OWN_PLACE },
	[PMC_L3_MISS_RATE] = { "l3_miss_rate", "L3 miss rate",
		T(L3_MISS), 0, T(L3_HIT) | T(L3_MISS), 0,
		"L3 misses / (L3 hits + misses)", OWN_PLACE },
	[PMC_L1_MISSES_PER_LOAD] = { "l1_misses_per_load", "L1 misses per load",
		T(L1_MISS), 0, T(ALL_LOADS), 0, "L1 misses / all loads", OWN_PLACE },
	[PMC_L1_MPKI] = { "l1_mpki", "L1 MPKI",
		T(L1_MISS), 0, T(INSTRUCTIONS), 1000,
		"L1 misses per 1,000 instructions", OWN_PLACE },
	[PMC_L2_MPKI] = { "l2_mpki", "L2 MPKI",
		T(L2_MISS), 0, T(INSTRUCTIONS), 1000,
		"L2 misses per 1,000 instructions", OWN_PLACE },
	[PMC_L3_MPKI] = { "l3_mpki", "L3 MPKI",
		T(L3_MISS), 0, T(INSTRUCTIONS), 1000,
		"L3 misses per 1,000 instructions", OWN_PLACE },
	[PMC_SERVED_L1] = { "served_l1", "Served by L1",
		T(L1_HIT), 0, T(ALL_LOADS), 0, "L1", OWN_PLACE },
	[PMC_SERVED_FB] = { "served_fill_buffer", "Served by a fill buffer",
		T(FB_HIT), 0, T(ALL_LOADS), 0, "fill buffer", OWN_PLACE },
	[PMC_SERVED_L2] = { "served_l2", "Served by L2",
		T(L2_HIT), 0, T(ALL_LOADS), 0, "L2", OWN_PLACE },
	[PMC_SERVED_L3] = { "served_l3", "Served by L3",
		T(L3_HIT), 0, T(ALL_LOADS), 0, "L3", OWN_PLACE },
	[PMC_SERVED_MEMORY] = { "served_memory", "Served by memory",
		T(L3_MISS), 0, T(ALL_LOADS), 0, "memory", OWN_PLACE },
	[PMC_SERVED_UNCLASSIFIED] = { "served_unclassified", "Unclassified loads",
		T(ALL_LOADS), LOAD_SOURCES, T(ALL_LOADS), 0, "unclassified", OWN_PLACE },
	[PMC_IPC] = { "ipc", "IPC",
		T(INSTRUCTIONS), 0, T(CYCLES), 1, "instructions / cycles" },
	[PMC_FILLS_PER_L1_MISS] = { "fills_per_l1_miss", "Line fills per L1 miss",
		T(L1_FILLS), 0, T(L1_MISS), 1, "L1 line fills / L1 misses" },
	[PMC_ACCESSES_PER_FILL] = { "accesses_per_fill", "Accesses per line fetched",
		T(ALL_LOADS) | T(ALL_STORES), 0, T(L1_FILLS), 1,
		"(loads + stores) / L1 line fills" },
	[PMC_STORE_MISSES_BY_FILLS] = { "store_misses_by_fills", "L1 store misses, by fills",
		T(L1_FILLS), T(L1_MISS), 0, 1, "estimate: fills - L1 misses, with prefetches" },
	[PMC_STORE_MISSES_BY_RFO] = { "store_misses_by_rfo", "L1 store misses, by RFOs",
		T(L2_ALL_RFO), 0, 0, 1, "estimate: L2_RQSTS.ALL_RFO" },
	[PMC_STORE_MISSES_BY_TRANS] = { "store_misses_by_trans", "L1 store misses, by L2_TRANS",
		T(L2_TRANS_RFO), 0, 0, 1, "estimate: L2_TRANS.RFO" },
	[PMC_LLC_MISS_RATE] = { "llc_miss_rate", "LLC miss rate",
		T(LLC_MISSES), 0, T(LLC_REFERENCES), 0,
		"references, prefetches too", PMC_LISTED_WITH_TERMS },
	[PMC_LLC_LOAD_MISS_RATE] = { "llc_load_miss_rate", "LLC load miss rate",
		T(READ_L3_MISS), 0, T(READ_L3_HIT) | T(READ_L3_MISS), 0,
		"demand reads", PMC_LISTED_WITH_TERMS },
	[PMC_LLC_STORE_MISS_RATE] = { "llc_store_miss_rate", "LLC store miss rate",
		T(RFO_L3_MISS), 0, T(RFO_L3_HIT) | T(RFO_L3_MISS), 0,
		"demand RFOs", PMC_LISTED_WITH_TERMS },
};

const struct pmc_equation pmc_equations[PMC_IDENTITIES] = {
	[PMC_IDENTITY_LOADS] = { "loads", PMC_ROLE_ALL_LOADS,
		T(L1_HIT) | T(FB_HIT) | T(L1_MISS), "loads = L1 hit + FB hit + L1 miss" },
	[PMC_IDENTITY_L1_MISS] = { "l1_miss", PMC_ROLE_L1_MISS,
		T(L2_HIT) | T(L2_MISS), "L1 miss = L2 hit + L2 miss" },
	[PMC_IDENTITY_L2_MISS] = { "l2_miss", PMC_ROLE_L2_MISS,
		T(L3_HIT) | T(L3_MISS), "L2 miss = L3 hit + L3 miss" },
	[PMC_IDENTITY_L1_MISS_SOURCES] = { "l1_miss_sources", PMC_ROLE_L1_MISS,
		T(L2_HIT) | T(L3_HIT) | T(L3_MISS), "L1 miss = L2 + L3 + memory" },
	[PMC_IDENTITY_LOAD_SOURCES] = { "load_sources", PMC_ROLE_ALL_LOADS,
		LOAD_SOURCES, "loads = L1 + FB + L2 + L3 + memory" },
};
/* clang-format on */

const struct pmc_level pmc_levels[PMC_LEVELS] = {
	{ "L1", PMC_ROLE_L1_HIT, PMC_ROLE_L1_MISS, PMC_L1_MISS_RATE, PMC_L1_MPKI },
	{ "L2", PMC_ROLE_L2_HIT, PMC_ROLE_L2_MISS, PMC_L2_MISS_RATE, PMC_L2_MPKI },
	{ "L3", PMC_ROLE_L3_HIT, PMC_ROLE_L3_MISS, PMC_L3_MISS_RATE, PMC_L3_MPKI },
};

static GPtrArray *formulas(void)
{
	static GPtrArray *list;

	if (!list) {
		list = g_ptr_array_new();
		for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
			g_ptr_array_add(list, (void *)&built_in[i]);
	}
	return list;
}

enum pmc_metric_id pmc_metric_add(const struct pmc_formula *formula)
{
	g_ptr_array_add(formulas(), (void *)formula);
	return formulas()->len - 1;
}

size_t pmc_metric_count(void)
{
	return formulas()->len;
}

const struct pmc_formula *pmc_formula(enum pmc_metric_id id)
{
	return formulas()->pdata[id];
}
