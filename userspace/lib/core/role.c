// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Roles, and the names that the vendors and other tools have given their events. */
#include "lib/core/role.h"

#include <string.h>

#include "lib/common/text.h"

static const struct {
	const char *id, *description;
} roles[PMC_ROLE_COUNT] = {
	[PMC_ROLE_NONE] = { "none", "" },
	[PMC_ROLE_INSTRUCTIONS] = { "instructions", "instructions retired" },
	[PMC_ROLE_CYCLES] = { "cycles", "core cycles while not halted" },
	[PMC_ROLE_REF_CYCLES] = { "ref_cycles", "cycles at the TSC's rate while not halted" },
	[PMC_ROLE_L1_HIT] = { "l1_hit", "loads that hit L1" },
	[PMC_ROLE_L1_MISS] = { "l1_miss", "loads that were first to miss a line in L1" },
	[PMC_ROLE_FB_HIT] = { "fb_hit", "loads of a line that was on its way to L1" },
	[PMC_ROLE_L2_HIT] = { "l2_hit", "loads that hit L2" },
	[PMC_ROLE_L2_MISS] = { "l2_miss", "loads that missed L2" },
	[PMC_ROLE_L3_HIT] = { "l3_hit", "loads that hit L3" },
	[PMC_ROLE_L3_MISS] = { "l3_miss", "loads that missed L3" },
	[PMC_ROLE_ALL_LOADS] = { "all_loads", "loads retired" },
	[PMC_ROLE_ALL_STORES] = { "all_stores", "stores retired" },
	[PMC_ROLE_L1_FILLS] = { "l1_fills", "lines brought into L1 for any reason" },
	[PMC_ROLE_L2_ALL_RFO] = { "l2_all_rfo", "requests to L2 for lines to write" },
	[PMC_ROLE_L2_TRANS_RFO] = { "l2_trans_rfo", "L2 transactions for lines to write" },
	[PMC_ROLE_LLC_REFERENCES] = { "llc_references", "requests of all kinds to the last level" },
	[PMC_ROLE_LLC_MISSES] = { "llc_misses",
				  "requests of all kinds that missed the last level" },
	[PMC_ROLE_READ_L3_HIT] = { "read_l3_hit", "demand reads that hit L3 (no prefetches)" },
	[PMC_ROLE_READ_L3_MISS] = { "read_l3_miss", "demand reads that missed L3 (no prefetches)" },
	[PMC_ROLE_RFO_L3_HIT] = { "rfo_l3_hit", "demand writes that hit L3 (no prefetches)" },
	[PMC_ROLE_RFO_L3_MISS] = { "rfo_l3_miss", "demand writes that missed L3 (no prefetches)" },
	[PMC_ROLE_L1_ACCESSES] = { "l1_accesses", "loads and stores dispatched" },
	[PMC_ROLE_DEMAND_FILLS] = { "demand_fills", "lines that loads and stores brought into L1" },
	[PMC_ROLE_FROM_L2] = { "fills_from_l2", "lines fetched from the core's own L2" },
	[PMC_ROLE_FROM_L3] = { "fills_from_l3", "lines fetched from L3, or an L2 that shares it" },
	[PMC_ROLE_FROM_NEAR_MEMORY] = { "fills_from_near_memory",
					"lines fetched from this node's memory or I/O" },
	[PMC_ROLE_FROM_FAR_MEMORY] = { "fills_from_far_memory",
				       "lines fetched from another node's memory or I/O" },
	[PMC_ROLE_FROM_ELSEWHERE] = { "fills_from_elsewhere",
				      "lines fetched from another core complex, or extension memory" },
};

/*
 * A name is a row of words, with '|' between the choices for a word. A loose name is close enough
 * to analyse another tool's count, but typing it does not ask for every core's event of that role.
 */
#define LOADS "MEM_LOAD_RETIRED|MEM_LOAD_UOPS_RETIRED"
#define ACCESSES "MEM_INST_RETIRED|MEM_UOPS_RETIRED|MEM_UOP_RETIRED"
#define OFFCORE "OCR|OFFCORE_RESPONSE|OFFCORE_RESPONSE_0|OFFCORE_RESPONSE_1"
#define L3_HIT "L3_HIT|LLC_HIT"
#define L3_MISS "L3_MISS|LLC_MISS"
#define FILLS "LS_DMND_FILLS_FROM_SYS|LS_REFILLS_FROM_SYS"
/* Event 0x43 in likwid, up to Zen 3 and after it, and in libpfm. Event 0x44 has prefetches too. */
#define LIKWID_OLD_FILLS "DATA_CACHE_REFILLS"
#define LIKWID_FILLS LIKWID_OLD_FILLS "|DEMAND_DATA_CACHE_FILLS"
#define PFM_FILLS "DATA_CACHE_REFILLS_FROM_SYSTEM|DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM"
#define ANY_FILLS FILLS "|" LIKWID_FILLS "|" PFM_FILLS
#define DISPATCHED "LD_DISPATCH|STORE_DISPATCH|LD_ST_DISPATCH"
#define EXTENSION "ALTERNATE_MEMORIES|ALTERNATE_MEMORIES_NEAR_FAR|ALT_MEM|ALT_MEM_NEAR_FAR"
#define ANY_SNOOP "ANY|ANY_RESPONSE|ANY_SNOOP"

static const struct spelling {
	enum pmc_role role;
	const char *words[4];
	bool loose;
} spellings[] = {
	{ PMC_ROLE_INSTRUCTIONS, { "INSTR_RETIRED_ANY|INSTRUCTIONS_RETIRED|INSTRUCTION_RETIRED" } },
	{ PMC_ROLE_INSTRUCTIONS, { "INST_RETIRED", "ANY|ANY_P" }, true },
	{ PMC_ROLE_INSTRUCTIONS, { "PAPI_TOT_INS" } },
	{ PMC_ROLE_CYCLES, { "CPU_CYCLES|UNHALTED_CORE_CYCLES|PAPI_TOT_CYC" } },
	{ PMC_ROLE_CYCLES, { "CPU_CLK_UNHALTED", "THREAD|CORE|THREAD_P|CORE_P" } },
	{ PMC_ROLE_REF_CYCLES, { "UNHALTED_REFERENCE_CYCLES|PAPI_REF_CYC" } },
	{ PMC_ROLE_REF_CYCLES, { "CPU_CLK_UNHALTED", "REF|REF_TSC" }, true },
	{ PMC_ROLE_L1_HIT, { LOADS, "L1_HIT|L1D_HIT" } },
	{ PMC_ROLE_L1_MISS, { LOADS, "L1_MISS" } },
	{ PMC_ROLE_FB_HIT, { LOADS, "FB_HIT|HIT_LFB|LFB_HIT|WCB_HIT" } },
	{ PMC_ROLE_FB_HIT, { "HIT_LFB|LFB_HIT" } },
	{ PMC_ROLE_L2_HIT, { LOADS, "L2_HIT" } },
	{ PMC_ROLE_L2_MISS, { LOADS, "L2_MISS" } },
	{ PMC_ROLE_L3_HIT, { LOADS, L3_HIT } },
	{ PMC_ROLE_L3_MISS, { LOADS, L3_MISS } },
	{ PMC_ROLE_L3_MISS, { "MEM_LOAD_UOPS_MISC_RETIRED", "LLC_MISS" } },
	{ PMC_ROLE_L1_MISS, { "MEM_UOPS_RETIRED", "L1_MISS_LOADS" }, true },
	{ PMC_ROLE_L2_HIT, { "MEM_UOPS_RETIRED", "L2_HIT_LOADS" }, true },
	{ PMC_ROLE_L2_MISS, { "MEM_UOPS_RETIRED", "L2_MISS_LOADS" }, true },
	{ PMC_ROLE_L2_HIT, { LOADS, "L2_HIT_LOCAL" }, true },
	{ PMC_ROLE_L3_HIT, { LOADS, "LLC_UNSHARED_HIT|L3_UNSHARED_HIT" }, true },
	{ PMC_ROLE_L3_MISS, { LOADS, "DRAM_HIT" }, true },
	{ PMC_ROLE_ALL_LOADS, { ACCESSES, "ALL_LOADS|LOADS|LOADS_ALL" } },
	{ PMC_ROLE_ALL_STORES, { ACCESSES, "ALL_STORES|STORES|STORES_ALL" } },
	{ PMC_ROLE_L1_FILLS, { "L1D", "REPLACEMENT|REPL|L1_REPLACEMENT" } },
	{ PMC_ROLE_L2_ALL_RFO, { "L2_RQSTS", "ALL_RFO|RFOS" } },
	{ PMC_ROLE_L2_TRANS_RFO, { "L2_TRANS|L2_TRANSACTIONS", "RFO" } },
	{ PMC_ROLE_LLC_REFERENCES, { "LONGEST_LAT_CACHE", "REFERENCE" } },
	{ PMC_ROLE_LLC_REFERENCES, { "CACHE_REFERENCES|LAST_LEVEL_CACHE_REFERENCES" } },
	{ PMC_ROLE_LLC_MISSES, { "LONGEST_LAT_CACHE", "MISS" } },
	{ PMC_ROLE_LLC_MISSES, { "CACHE_MISSES|LAST_LEVEL_CACHE_MISSES" } },
	{ PMC_ROLE_READ_L3_HIT, { OFFCORE, "DEMAND_DATA_RD", L3_HIT } },
	{ PMC_ROLE_READ_L3_HIT, { OFFCORE, "DEMAND_DATA_RD", L3_HIT, ANY_SNOOP } },
	{ PMC_ROLE_READ_L3_MISS, { OFFCORE, "DEMAND_DATA_RD", L3_MISS } },
	{ PMC_ROLE_READ_L3_MISS, { OFFCORE, "DEMAND_DATA_RD", L3_MISS, ANY_SNOOP } },
	{ PMC_ROLE_RFO_L3_HIT, { OFFCORE, "DEMAND_RFO", L3_HIT } },
	{ PMC_ROLE_RFO_L3_HIT, { OFFCORE, "DEMAND_RFO", L3_HIT, ANY_SNOOP } },
	{ PMC_ROLE_RFO_L3_MISS, { OFFCORE, "DEMAND_RFO", L3_MISS } },
	{ PMC_ROLE_RFO_L3_MISS, { OFFCORE, "DEMAND_RFO", L3_MISS, ANY_SNOOP } },

	{ PMC_ROLE_INSTRUCTIONS, { "EX_RET_INSTR|RETIRED_INSTRUCTIONS" } },
	{ PMC_ROLE_CYCLES, { "LS_NOT_HALTED_CYC|CYCLES_NOT_IN_HALT" } },
	{ PMC_ROLE_REF_CYCLES, { "LS_NOT_HALTED_P0_CYC", "P0_FREQ_CYC" } },
	{ PMC_ROLE_L1_ACCESSES, { "ALL_DC_ACCESSES|ALL_DATA_CACHE_ACCESSES|LS_DISPATCH_ALL" } },
	{ PMC_ROLE_DEMAND_FILLS, { FILLS, "ALL" } },
	{ PMC_ROLE_FROM_L2, { FILLS, "LOCAL_L2|LCL_L2|LS_MABRESP_LCL_L2" } },
	{ PMC_ROLE_FROM_L3, { FILLS, "LOCAL_CCX|INT_CACHE|LS_MABRESP_LCL_CACHE" } },
	{ PMC_ROLE_FROM_NEAR_MEMORY, { FILLS, "DRAM_IO_NEAR|MEM_IO_LOCAL|LS_MABRESP_LCL_DRAM" } },
	{ PMC_ROLE_FROM_FAR_MEMORY, { FILLS, "DRAM_IO_FAR|MEM_IO_REMOTE|LS_MABRESP_RMT_DRAM" } },
	{ PMC_ROLE_FROM_ELSEWHERE, { FILLS, "LS_MABRESP_RMT_CACHE" } },
	{ PMC_ROLE_CYCLES, { "CPU_CLOCKS_UNHALTED" }, true },
	{ PMC_ROLE_REF_CYCLES, { "P0_FREQ_CYCLES_UNHALTED" }, true },
	{ PMC_ROLE_L1_ACCESSES, { "LS_DISPATCH_ANY|LS_DC_ACCESSES|DATA_CACHE_ACCESSES" }, true },
	{ PMC_ROLE_L1_ACCESSES, { "LS_DISPATCH", DISPATCHED, DISPATCHED, DISPATCHED }, true },
	{ PMC_ROLE_DEMAND_FILLS, { LIKWID_FILLS, "ALL" }, true },
	{ PMC_ROLE_FROM_L2, { ANY_FILLS, "LOCAL_L2|LCL_L2|MABRESP_LCL_L2" }, true },
	{ PMC_ROLE_FROM_L3,
	  { ANY_FILLS, "LOCAL_CACHE|LOCAL_CCX|INT_CACHE|LS_MABRESP_LCL_CACHE" },
	  true },
	{ PMC_ROLE_FROM_NEAR_MEMORY,
	  { ANY_FILLS, "LOCAL_DRAM|DRAM_IO_NEAR|MEM_IO_LCL|LS_MABRESP_LCL_DRAM" },
	  true },
	{ PMC_ROLE_FROM_FAR_MEMORY,
	  { ANY_FILLS, "REMOTE_DRAM|DRAM_IO_FAR|MEM_IO_RMT|LS_MABRESP_RMT_DRAM" },
	  true },
	{ PMC_ROLE_FROM_ELSEWHERE, { PFM_FILLS, "LS_MABRESP_RMT_CACHE" }, true },
	{ PMC_ROLE_FROM_ELSEWHERE,
	  { LIKWID_OLD_FILLS, "REMOTE_CACHE|FROM_EXTERNAL_CCX_CACHE" },
	  true },
};

/* clang-format off */
const struct pmc_role_sum pmc_role_sums[] = {
	{ PMC_ROLE_L1_ACCESSES, "LS_DISPATCH",
	  { "LD_DISPATCH|LOADS|PURE_LD", "STORE_DISPATCH|STORES|PURE_ST",
	    "LD_ST_DISPATCH|LOAD_OP_STORES|LD_ST" } },
	/* Zen 3. likwid keeps these names for Zen 4, which has extension memory besides. */
	{ PMC_ROLE_FROM_ELSEWHERE, FILLS "|" LIKWID_OLD_FILLS "|" PFM_FILLS,
	  { "EXT_CACHE_LOCAL|EXT_CACHE_LCL", "EXT_CACHE_REMOTE|EXT_CACHE_RMT|EXT_REMOTE_CACHE" } },
	{ PMC_ROLE_FROM_ELSEWHERE, ANY_FILLS,
	  { "NEAR_CACHE|NEAR_CACHE_NEAR_FAR|EXT_CACHE_LOCAL",
	    "FAR_CACHE|FAR_CACHE_NEAR_FAR|EXT_CACHE_REMOTE", EXTENSION } },
	{ PMC_ROLE_FROM_ELSEWHERE, FILLS, { "REMOTE_CACHE", EXTENSION } },
	/* The analysis itself adds up the five sources. */
	{ PMC_ROLE_DEMAND_FILLS, FILLS, { "LOCAL_ALL", "REMOTE_CACHE", "DRAM_IO_ALL", EXTENSION } },
	{ PMC_ROLE_DEMAND_FILLS, LIKWID_FILLS, { "LOCAL_ALL", "REMOTE_ALL" } },
	{}
};
/* clang-format on */

#define PREFETCHES "without prefetched lines (up to Ivy Bridge, with prefetches into L3)"

/* From the cache tables in Linux's arch/x86/events/intel/core.c and amd/core.c. */
static const struct {
	const char *name, *on_intel, *on_amd;
} generics[] = {
	{ "L1-dcache-loads", "all retired loads",
	  "accesses to L1 by loads and stores, speculative ones too" },
	{ "L1-dcache-stores", "all retired stores" },
	{ "L1-dcache-load-misses",
	  "lines brought into L1 by loads, stores and prefetches (from Golden Cove on, demand reads that reach L2), not loads that missed",
	  "L1's requests to L2 for loads, stores and prefetches, not loads that missed" },
	{ "L1-dcache-prefetches", NULL, "lines that the hardware prefetchers brought into L1" },
	{ "LLC-loads", "demand reads that left the core, without prefetched lines" },
	{ "LLC-load-misses", "demand reads that missed L3, " PREFETCHES },
	{ "LLC-stores", "demand reads for ownership that left the core, without prefetched lines" },
	{ "LLC-store-misses", "demand reads for ownership that missed L3, " PREFETCHES },
	{ "cache-references",
	  "loads, stores, code fetches and some prefetches that reached the last-level cache",
	  "requests to L2, not to the last level, for data, code and prefetches" },
	{ "cache-misses",
	  "loads, stores, code fetches and some prefetches that missed the last-level cache",
	  "requests for data and code that missed L2, not the last level" },
	{ "dTLB-loads", NULL, "loads and stores that missed the first-level TLB, not all loads" },
	{ "dTLB-load-misses", NULL, "page walks for loads and stores alike" },
	{ "iTLB-loads", NULL,
	  "fetches that missed the first-level TLB and hit the second, not all fetches" },
};

const char *pmc_role_id(enum pmc_role role)
{
	return roles[role].id;
}

const char *pmc_role_description(enum pmc_role role)
{
	return roles[role].description;
}

enum pmc_role pmc_role_from_id(const char *id)
{
	for (int role = 0; role < PMC_ROLE_COUNT; role++)
		if (pmc_name_equal(id, roles[role].id))
			return role;
	return PMC_ROLE_NONE;
}

static bool matches(const char *name, const char *const *words, size_t left)
{
	for (const char *choice = *words; *choice; choice += *choice == '|') {
		const char *rest = name;

		for (; *choice && *choice != '|' && pmc_name_fold(*rest) == *choice; choice++)
			rest++;
		if (*choice && *choice != '|') {
			choice = strchrnul(choice, '|');
		} else if (left == 1 || !words[1]) {
			if (!*rest)
				return true;
		} else if (pmc_name_fold(*rest) == '_' && matches(rest + 1, words + 1, left - 1)) {
			return true;
		}
	}
	return false;
}

static enum pmc_role find_role(const char *name, bool loose)
{
	enum pmc_role role = pmc_role_from_id(name);

	for (size_t i = 0; !role && i < PMC_COUNT_OF(spellings); i++) {
		const struct spelling *row = &spellings[i];

		if ((loose || !row->loose) && matches(name, row->words, PMC_COUNT_OF(row->words)))
			role = row->role;
	}
	return role;
}

enum pmc_role pmc_role_from_synonym(const char *name)
{
	return find_role(name, false);
}

/* Rings, precision and scheduling hints of perf and libpfm: none changes what an event is. */
static bool is_neutral(const char *modifier)
{
	size_t length = strlen(modifier);

	if (length > 2 && !strcmp(modifier + length - 2, "=0"))
		return true;
	return strspn(modifier, "ukhpPGHSDWX") == length || !strcmp(modifier, "u=1") ||
	       !strcmp(modifier, "k=1");
}

/* Copies the bare name out of @text. False if it is too long to be one of ours. */
static bool strip(const char *text, char *name, size_t size)
{
	const char *pmu = strstr(text, "::"), *slash = strchr(text, '/');
	size_t length;
	char *last;

	if (pmu)
		text = pmu + 2 + (pmu[2] == ':');
	else if (slash && !strncmp(text, "cpu", 3) && (text[3] == '/' || text[3] == '_'))
		text = slash + 1;
	length = strlen(text);
	if (length >= size)
		return false;
	memcpy(name, text, length + 1);
	while ((last = strrchr(name, '/')) && is_neutral(last + 1 + (last[1] == ':')))
		*last = '\0';
	while ((last = strrchr(name, ':')) && is_neutral(last + 1))
		*last = '\0';
	length = strlen(name);
	if (length > 3 && pmc_name_equal(name + length - 3, "_PS"))
		name[length - 3] = '\0';
	return true;
}

enum pmc_role pmc_role_from_name(const char *text)
{
	char name[192];

	return strip(text, name, sizeof(name)) ? find_role(name, true) : PMC_ROLE_NONE;
}

bool pmc_name_is(const char *text, const char *events, const char *umasks)
{
	const char *const words[] = { events, umasks };
	char name[192];

	return strip(text, name, sizeof(name)) && matches(name, words, PMC_COUNT_OF(words));
}

const char *pmc_generic_meaning(const char *text, bool amd)
{
	char name[64];

	if (!strip(text, name, sizeof(name)))
		return NULL;
	for (size_t i = 0; i < PMC_COUNT_OF(generics); i++)
		if (pmc_name_equal(name, generics[i].name))
			return amd ? generics[i].on_amd : generics[i].on_intel;
	return NULL;
}
