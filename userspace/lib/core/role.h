/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What an event means to the analysis, whatever a core calls it and however it is encoded. */
#ifndef PMC_LIB_CORE_ROLE_H
#define PMC_LIB_CORE_ROLE_H

#include <stdbool.h>

/* Each comment is the role's id, which records store and users may type as an event. */
enum pmc_role {
	PMC_ROLE_NONE, /* "none" */
	PMC_ROLE_INSTRUCTIONS, /* "instructions" */
	PMC_ROLE_CYCLES, /* "cycles" */
	PMC_ROLE_REF_CYCLES, /* "ref_cycles" */
	PMC_ROLE_L1_HIT, /* "l1_hit" */
	PMC_ROLE_L1_MISS, /* "l1_miss" */
	PMC_ROLE_FB_HIT, /* "fb_hit" */
	PMC_ROLE_L2_HIT, /* "l2_hit" */
	PMC_ROLE_L2_MISS, /* "l2_miss" */
	PMC_ROLE_L3_HIT, /* "l3_hit" */
	PMC_ROLE_L3_MISS, /* "l3_miss" */
	PMC_ROLE_ALL_LOADS, /* "all_loads" */
	PMC_ROLE_ALL_STORES, /* "all_stores" */
	PMC_ROLE_L1_FILLS, /* "l1_fills" */
	PMC_ROLE_L2_ALL_RFO, /* "l2_all_rfo" */
	PMC_ROLE_L2_TRANS_RFO, /* "l2_trans_rfo" */
	PMC_ROLE_LLC_REFERENCES, /* "llc_references" */
	PMC_ROLE_LLC_MISSES, /* "llc_misses" */
	PMC_ROLE_READ_L3_HIT, /* "read_l3_hit": these four are offcore demand requests */
	PMC_ROLE_READ_L3_MISS, /* "read_l3_miss" */
	PMC_ROLE_RFO_L3_HIT, /* "rfo_l3_hit" */
	PMC_ROLE_RFO_L3_MISS, /* "rfo_l3_miss" */
	/* AMD's, which are of loads and stores alike, and need not have retired. */
	PMC_ROLE_L1_ACCESSES, /* "l1_accesses" */
	PMC_ROLE_DEMAND_FILLS, /* "demand_fills": the sum of the rest */
	PMC_ROLE_FROM_L2, /* "fills_from_l2" */
	PMC_ROLE_FROM_L3, /* "fills_from_l3" */
	PMC_ROLE_FROM_NEAR_MEMORY, /* "fills_from_near_memory" */
	PMC_ROLE_FROM_FAR_MEMORY, /* "fills_from_far_memory" */
	PMC_ROLE_FROM_ELSEWHERE, /* "fills_from_elsewhere" */
	PMC_ROLE_COUNT
};

const char *pmc_role_id(enum pmc_role role);
/* PMC_ROLE_NONE for an id that is not known. */
enum pmc_role pmc_role_from_id(const char *id);
/* A few words on what the role counts. */
const char *pmc_role_description(enum pmc_role role);

/*
 * The role of an event that another tool named, on a CPU that is not known. Takes any case, any of
 * ". _ : -" between words, a PMU around or before the name ("cpu_core/NAME/u", "hsw::NAME") and
 * ring or precision suffixes (":u", ":upp", "_PS"). Raw codes have no role without a CPU. Of perf's
 * generic names only instructions, cycles, ref-cycles, cache-references and cache-misses have one.
 */
enum pmc_role pmc_role_from_name(const char *text);
/* Stricter: only a bare name that may stand for any core's event of the role. */
enum pmc_role pmc_role_from_synonym(const char *name);

/* Whether @text, as another tool wrote it, is one of the @events with one of the @umasks ("A|B"). */
bool pmc_name_is(const char *text, const char *events, const char *umasks);

/* A role that other tools count in parts, for pmc_name_is(). The list ends with an empty row. */
#define PMC_MOST_ADDENDS 4
struct pmc_role_sum {
	enum pmc_role role;
	const char *event, *umasks[PMC_MOST_ADDENDS];
};

extern const struct pmc_role_sum pmc_role_sums[];

/* What a generic cache name of perf really counts on AMD or on Intel, as a phrase; or NULL. */
const char *pmc_generic_meaning(const char *text, bool amd);

#endif
