// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The tables of rates and identities. Intel's identities and the store-miss estimates are those
 * that John McCalpin gives on Intel's performance-monitoring forum.
 */
#include <string.h>

#include "analysis/formulas.h"

#define T PMC_TERM
#define OWN_PLACE PMC_NOT_LISTED
#define SHARE .percent = true, .bounded = true
#define LOAD_SOURCES (T(L1_HIT) | T(FB_HIT) | T(L2_HIT) | T(L3_HIT) | T(L3_MISS))
#define FILL_SOURCES \
	(T(FROM_L2) | T(FROM_L3) | T(FROM_NEAR_MEMORY) | T(FROM_FAR_MEMORY) | T(FROM_ELSEWHERE))
/* The counters are read one after another, so a part may come out a little above the whole. */
#define BEYOND_L2 "max(demand_fills - fills_from_l2, 0)"
#define BEYOND_L3 "max(demand_fills - fills_from_l2 - fills_from_l3, 0)"

/* clang-format off */
static struct pmc_formula on_intel[PMC_STANDARD_METRICS] = {
	[PMC_L1_MISS_RATE] = { "l1_miss_rate", "L1 miss rate",
		"l1_miss / (l1_hit + l1_miss)", "cache",
		"L1 misses / (L1 hits + misses)", OWN_PLACE, SHARE },
	[PMC_L2_MISS_RATE] = { "l2_miss_rate", "L2 miss rate",
		"l2_miss / (l2_hit + l2_miss)", "cache",
		"L2 misses / (L2 hits + misses)", OWN_PLACE, SHARE },
	[PMC_L3_MISS_RATE] = { "l3_miss_rate", "L3 miss rate",
		"l3_miss / (l3_hit + l3_miss)", "cache",
		"L3 misses / (L3 hits + misses)", OWN_PLACE, SHARE },
	[PMC_L1_MISSES_PER_LOAD] = { "l1_misses_per_load", "L1 misses per load",
		"l1_miss / all_loads", "loads", "L1 misses / all loads", OWN_PLACE, SHARE },
	[PMC_L1_MPKI] = { "l1_mpki", "L1 MPKI",
		"1000 * l1_miss / instructions", "cache",
		"L1 misses per 1,000 instructions", OWN_PLACE },
	[PMC_L2_MPKI] = { "l2_mpki", "L2 MPKI",
		"1000 * l2_miss / instructions", "cache",
		"L2 misses per 1,000 instructions", OWN_PLACE },
	[PMC_L3_MPKI] = { "l3_mpki", "L3 MPKI",
		"1000 * l3_miss / instructions", "cache",
		"L3 misses per 1,000 instructions", OWN_PLACE },
	[PMC_SERVED_L1] = { "served_l1", "Served by L1",
		"l1_hit / all_loads", "loads", "L1", OWN_PLACE, SHARE },
	[PMC_SERVED_FB] = { "served_fill_buffer", "Served by a fill buffer",
		"fb_hit / all_loads", "loads", "fill buffer", OWN_PLACE, SHARE },
	[PMC_SERVED_L2] = { "served_l2", "Served by L2",
		"l2_hit / all_loads", "loads", "L2", OWN_PLACE, SHARE },
	[PMC_SERVED_L3] = { "served_l3", "Served by L3",
		"l3_hit / all_loads", "loads", "L3", OWN_PLACE, SHARE },
	[PMC_SERVED_MEMORY] = { "served_memory", "Served by memory",
		"l3_miss / all_loads", "loads", "memory", OWN_PLACE, SHARE },
	[PMC_SERVED_UNCLASSIFIED] = { "served_unclassified", "Unclassified loads",
		"(all_loads - (l1_hit + fb_hit + l2_hit + l3_hit + l3_miss)) / all_loads", "loads",
		"unclassified", OWN_PLACE, SHARE },
	[PMC_IPC] = { "ipc", "IPC", "instructions / cycles", "cache", "instructions / cycles" },
	[PMC_FILLS_PER_L1_MISS] = { "fills_per_l1_miss", "Line fills per L1 miss",
		"l1_fills / l1_miss", "stores", "L1 line fills / L1 misses" },
	[PMC_ACCESSES_PER_FILL] = { "accesses_per_fill", "Accesses per line fetched",
		"(all_loads + all_stores) / l1_fills", "stores",
		"(loads + stores) / L1 line fills" },
	[PMC_STORE_MISSES_BY_FILLS] = { "store_misses_by_fills", "L1 store misses, by fills",
		"NaN if l1_miss > l1_fills else l1_fills - l1_miss", "stores",
		"estimate: fills - L1 misses, with prefetches" },
	[PMC_STORE_MISSES_BY_RFO] = { "store_misses_by_rfo", "L1 store misses, by RFOs",
		"l2_all_rfo", "stores", "estimate: L2_RQSTS.ALL_RFO" },
	[PMC_STORE_MISSES_BY_TRANS] = { "store_misses_by_trans", "L1 store misses, by L2_TRANS",
		"l2_trans_rfo", "stores", "estimate: L2_TRANS.RFO" },
	[PMC_LLC_MISS_RATE] = { "llc_miss_rate", "LLC miss rate",
		"llc_misses / llc_references", "llc",
		"references, prefetches too", PMC_LISTED_WITH_TERMS, SHARE },
	[PMC_LLC_LOAD_MISS_RATE] = { "llc_load_miss_rate", "LLC load miss rate",
		"read_l3_miss / (read_l3_hit + read_l3_miss)", "llc",
		"demand reads", PMC_LISTED_WITH_TERMS, SHARE },
	[PMC_LLC_STORE_MISS_RATE] = { "llc_store_miss_rate", "LLC store miss rate",
		"rfo_l3_miss / (rfo_l3_hit + rfo_l3_miss)", "llc",
		"demand RFOs", PMC_LISTED_WITH_TERMS, SHARE },
};

static struct pmc_formula on_amd[PMC_STANDARD_METRICS] = {
	[PMC_L1_MISS_RATE] = { "l1_miss_rate", "L1 miss rate",
		"demand_fills / l1_accesses", "cache",
		"lines filled / loads and stores", OWN_PLACE, SHARE },
	[PMC_L2_MISS_RATE] = { "l2_miss_rate", "L2 miss rate",
		BEYOND_L2 " / demand_fills", "cache",
		"lines from beyond L2 / lines filled", OWN_PLACE, SHARE },
	[PMC_L3_MISS_RATE] = { "l3_miss_rate", "L3 miss rate",
		BEYOND_L3 " / " BEYOND_L2, "cache",
		"lines from beyond L3 / from beyond L2", OWN_PLACE, SHARE },
	[PMC_L1_MPKI] = { "l1_mpki", "L1 MPKI",
		"1000 * demand_fills / instructions", "cache",
		"lines filled per 1,000 instructions", OWN_PLACE },
	[PMC_L2_MPKI] = { "l2_mpki", "L2 MPKI",
		"1000 * " BEYOND_L2 " / instructions", "cache",
		"lines from beyond L2 per 1,000 instructions", OWN_PLACE },
	[PMC_L3_MPKI] = { "l3_mpki", "L3 MPKI",
		"1000 * " BEYOND_L3 " / instructions", "cache",
		"lines from beyond L3 per 1,000 instructions", OWN_PLACE },
	[PMC_IPC] = { "ipc", "IPC", "instructions / cycles", "cache", "instructions / cycles" },
	[PMC_FROM_L2] = { "from_l2", "Lines from L2",
		"fills_from_l2 / demand_fills", "fills", "L2", OWN_PLACE, SHARE },
	[PMC_FROM_L3] = { "from_l3", "Lines from L3",
		"fills_from_l3 / demand_fills", "fills", "L3", OWN_PLACE, SHARE },
	[PMC_FROM_NEAR_MEMORY] = { "from_near_memory", "Lines from near memory",
		"fills_from_near_memory / demand_fills", "fills", "near memory", OWN_PLACE, SHARE },
	[PMC_FROM_FAR_MEMORY] = { "from_far_memory", "Lines from far memory",
		"fills_from_far_memory / demand_fills", "fills", "far memory", OWN_PLACE, SHARE },
	[PMC_FROM_ELSEWHERE] = { "from_elsewhere", "Lines from elsewhere",
		"fills_from_elsewhere / demand_fills", "fills", "elsewhere", OWN_PLACE, SHARE },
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
	[PMC_IDENTITY_FILL_PARTS] = { "fill_parts", PMC_ROLE_DEMAND_FILLS,
		FILL_SOURCES, "lines >= those of the sources counted", .at_least = true },
	[PMC_IDENTITY_FILL_SOURCES] = { "fill_sources", PMC_ROLE_DEMAND_FILLS,
		FILL_SOURCES, "lines = L2 + L3 + near + far + elsewhere" },
};

static const struct pmc_scheme intel = {
	on_intel,
	{ { "L1", PMC_L1_MISS_RATE, PMC_L1_MPKI, PMC_ROLE_L1_MISS, "L1 hits + misses",
	    PMC_ROLE_L1_HIT, PMC_ROLE_L1_MISS },
	  { "L2", PMC_L2_MISS_RATE, PMC_L2_MPKI, PMC_ROLE_L2_MISS, "L2 hits + misses",
	    PMC_ROLE_L2_HIT, PMC_ROLE_L2_MISS },
	  { "L3", PMC_L3_MISS_RATE, PMC_L3_MPKI, PMC_ROLE_L3_MISS, "L3 hits + misses",
	    PMC_ROLE_L3_HIT, PMC_ROLE_L3_MISS } },
	PMC_IDENTITY_LOADS, PMC_IDENTITY_FILL_PARTS, PMC_ROLE_ALL_LOADS,
};

static const struct pmc_scheme amd = {
	on_amd,
	{ { "L1", PMC_L1_MISS_RATE, PMC_L1_MPKI, PMC_ROLE_L1_ACCESSES, "loads and stores" },
	  { "L2", PMC_L2_MISS_RATE, PMC_L2_MPKI, PMC_ROLE_FROM_L2, "L1 misses" },
	  { "L3", PMC_L3_MISS_RATE, PMC_L3_MPKI, PMC_ROLE_FROM_L3, "L2 misses" } },
	PMC_IDENTITY_FILL_PARTS, PMC_IDENTITIES, PMC_ROLE_L1_ACCESSES, .of_fills = true,
};
/* clang-format on */

static int resolve_role(void *context, const struct pmc_source *within, const char *name,
			struct pmc_meaning *meaning, struct pmc_error *error)
{
	*meaning = (struct pmc_meaning){ PMC_MEANS_EVENT,
					 .event = pmc_role_id(pmc_role_from_id(name)) };
	return 0;
}

static struct pmc_formula *link_standard(struct pmc_formula *formula)
{
	struct pmc_source source = { formula->key, formula->text, formula };
	struct pmc_error error;
	struct pmc_recipe *recipe = pmc_recipe_link(&source, resolve_role, NULL, &error);

	formula->roles = 0;
	for (guint i = 0; i < recipe->inputs->len; i++) {
		struct pmc_input *input = pmc_input_at(recipe, i);

		input->role = pmc_role_from_id(input->event);
		formula->roles |= 1U << input->role;
	}
	formula->is_count = pmc_recipe_counts(recipe);
	formula->recipe = recipe;
	return formula;
}

static GPtrArray *formulas(void)
{
	static GPtrArray *list;

	if (!list) {
		list = g_ptr_array_new();
		for (size_t i = 0; i < PMC_STANDARD_METRICS; i++) {
			struct pmc_formula *own = on_amd[i].key ? link_standard(&on_amd[i]) : NULL;

			g_ptr_array_add(list, on_intel[i].key ? link_standard(&on_intel[i]) : own);
		}
	}
	return list;
}

const struct pmc_scheme *pmc_scheme(bool is_amd)
{
	return is_amd ? &amd : &intel;
}

const struct pmc_scheme *pmc_record_scheme(const struct pmc_record *record)
{
	return pmc_scheme(record && pmc_record_vendor(record) == PMC_FROM_AMD);
}

const struct pmc_formula *pmc_formula_in(const struct pmc_scheme *scheme, enum pmc_metric_id id)
{
	const struct pmc_formula *any = pmc_formula(id);

	if (id >= PMC_STANDARD_METRICS)
		return any;
	return scheme->formulas[id].key ? &scheme->formulas[id] : NULL;
}

const struct pmc_formula *pmc_unclassified_at_l1(void)
{
	static struct pmc_formula formula;

	if (!formula.recipe) {
		formula = *pmc_formula(PMC_SERVED_UNCLASSIFIED);
		formula.text = "(all_loads - (l1_hit + l1_miss + fb_hit)) / all_loads";
		link_standard(&formula);
	}
	return &formula;
}

int pmc_standard_metric(const char *key)
{
	for (int id = 0; id < PMC_STANDARD_METRICS; id++)
		if (!strcmp(pmc_formula(id)->key, key))
			return id;
	return -1;
}

bool pmc_is_metric_name(const char *name)
{
	size_t length = 0;

	while (g_ascii_isalnum(name[length]) || (name[length] && strchr("_.-%", name[length])))
		length++;
	return !name[length] && length <= PMC_MAX_METRIC_NAME &&
	       (g_ascii_isalpha(*name) || *name == '_');
}

int pmc_metric_add(const struct pmc_formula *formula)
{
	GPtrArray *list = formulas();
	struct pmc_formula *copy;

	for (guint id = PMC_STANDARD_METRICS; id < list->len; id++) {
		const struct pmc_formula *known = list->pdata[id];

		if (!strcmp(known->key, formula->key) && !g_strcmp0(known->text, formula->text) &&
		    !g_strcmp0(known->unit, formula->unit) && known->percent == formula->percent &&
		    known->bounded == formula->bounded && known->is_count == formula->is_count)
			return (int)id;
	}
	if (list->len == PMC_MAX_METRICS)
		return -1;
	copy = g_new(struct pmc_formula, 1);
	*copy = *formula;
	copy->title = copy->key = g_strdup(formula->key);
	copy->text = g_strdup(formula->text);
	copy->unit = g_strdup(formula->unit);
	copy->listing = PMC_NOT_LISTED;
	g_ptr_array_add(list, copy);
	return (int)list->len - 1;
}

size_t pmc_metric_count(void)
{
	return formulas()->len;
}

const struct pmc_formula *pmc_formula(enum pmc_metric_id id)
{
	return formulas()->pdata[id];
}
