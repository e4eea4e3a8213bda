// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Checks the values that an event puts in the offcore and front-end filter registers. */
#include <inttypes.h>

#include "lib/event/lookup.h"
#include "lib/intel/constraint.h"
#include "lib/intel/offcore.h"
#include "lib/core/selector.h"

/* On a model that pmcctl does not know, only the table can tell. */
static bool listed_with(const struct pmc_lookup *lookup, uint32_t msr)
{
	return !lookup->type->model && lookup->listed && lookup->listed->msr == msr;
}

static int check_offcore(struct pmc_lookup *lookup)
{
	struct pmc_encoding *encoding = lookup->encoding;
	bool filtered = encoding->offcore || lookup->spec->has_offcore;
	uint64_t code = pmc_offcore_code(lookup->type, 0);
	char words[160];
	const char *why;

	if (lookup->vouched && encoding->offcore && !lookup->spec->has_offcore)
		return 0;
	if (listed_with(lookup, PMC_OFFCORE_MSR(0))) {
		encoding->first_slot = true;
		if (encoding->offcore)
			return 0;
		filtered = false;
	} else if (pmc_offcore_slot_of(lookup->type, encoding->config) < 0) {
		if (!filtered)
			return 0;
		if (!code)
			return pmc_lookup_lacks(lookup, "pmcctl knows no offcore filter on %s",
						lookup->label);
		return pmc_lookup_lacks(lookup, "on %s offcore_rsp belongs to event 0x%02x:0x01",
					lookup->label, (unsigned int)(code & PMC_SEL_EVENT));
	}
	if (!filtered) {
		pmc_lookup_refuse(
			lookup,
			"on %s this is an offcore-response event, which counts nothing without a filter",
			lookup->label);
		return pmc_spec_advise(
			lookup->error,
			"add one, like :offcore_rsp=0x10001, or use a name like read_l3_miss");
	}
	pmc_offcore_describe(lookup->type, encoding->offcore, words, sizeof(words));
	why = pmc_offcore_refusal(lookup->type, encoding->offcore);
	if (why) {
		pmc_lookup_refuse(lookup, "the filter %#" PRIx64 " is of no use on %s: %s",
				  encoding->offcore, lookup->label, why);
		return pmc_spec_advise(
			lookup->error,
			"look for a lost digit; 'pmcctl list demand' shows filters that work");
	}
	if (!lookup->spec->has_offcore)
		return 0;
	return pmc_notes_add(&lookup->list->notes, "on %s the filter %#" PRIx64 " selects %s",
			     lookup->label, encoding->offcore, words);
}

static int check_frontend(struct pmc_lookup *lookup)
{
	uint64_t filter = lookup->encoding->frontend;
	bool needed = pmc_constraint_frontend(lookup->type, lookup->encoding->config) ||
		      listed_with(lookup, PMC_FRONTEND_MSR);

	if (filter & ~PMC_FRONTEND_BITS)
		return pmc_lookup_refuse(
			lookup, "the front-end filter %#" PRIx64 " has reserved bits", filter);
	if (needed == !!filter || (lookup->vouched && !lookup->spec->frontend))
		return 0;
	if (filter)
		return pmc_lookup_lacks(lookup, "on %s this event has no front-end filter",
					lookup->label);
	pmc_lookup_refuse(lookup, "on %s it counts nothing without a front-end filter (MSR 0x3f7)",
			  lookup->label);
	if (pmc_vendor_knows(lookup->type))
		return pmc_spec_advise(
			lookup->error,
			"add one, like :frontend=0x11, or use a name from 'pmcctl list'");
	return pmc_spec_advise(lookup->error, "add one, like :frontend=0x11, or " PMC_GET_TABLES);
}

int pmc_lookup_check_filters(struct pmc_lookup *lookup)
{
	return check_offcore(lookup) ?: check_frontend(lookup);
}
