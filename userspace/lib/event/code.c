// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a code is called, with its modifiers, and what to say of one that has no name. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/amd/events.h"
#include "lib/common/text.h"
#include "lib/event/lookup.h"
#include "lib/event/pfm.h"
#include "lib/intel/model.h"
#include "lib/vendor/catalog.h"

static const struct {
	uint64_t bits;
	const char *name;
} modifiers[] = {
	{ PMC_SEL_CMASK, "cmask" }, { PMC_SEL_INVERT, "inv" },	{ PMC_SEL_EDGE, "edge" },
	{ PMC_SEL_EQUAL, "eq" },    { PMC_SEL_IN_TX, "in_tx" }, { PMC_SEL_IN_TX_CP, "in_tx_cp" },
};

static void name_modifiers(struct pmc_encoding *encoding, const struct pmc_core_type *type,
			   uint64_t config)
{
	config &= pmc_modifier_bits(type);
	for (size_t i = 0; i < PMC_COUNT_OF(modifiers); i++) {
		uint64_t value = (config & modifiers[i].bits) >> __builtin_ctzll(modifiers[i].bits);

		if (value)
			pmc_text_append(encoding->name, sizeof(encoding->name), ":%s=%" PRIu64,
					modifiers[i].name, value);
	}
}

int pmc_lookup_add_modifiers(struct pmc_lookup *lookup)
{
	struct pmc_encoding *encoding = lookup->encoding;
	const struct pmc_spec *spec = lookup->spec;

	for (size_t i = 0; i < PMC_COUNT_OF(modifiers); i++) {
		uint64_t bits = modifiers[i].bits & spec->given & pmc_modifier_bits(lookup->type);
		uint64_t own = encoding->config & bits;

		if (own && own != (spec->config & bits))
			return pmc_lookup_refuse(lookup, "%s has a %s of its own", encoding->name,
						 modifiers[i].name);
	}
	if (encoding->name[0])
		name_modifiers(encoding, lookup->type, spec->config & ~encoding->config);
	encoding->config |= spec->config;
	if (spec->has_offcore && encoding->offcore && encoding->offcore != spec->offcore)
		return pmc_lookup_refuse(lookup, "%s has a filter of its own", spec->name);
	if (spec->has_offcore)
		encoding->offcore = spec->offcore;
	if (spec->frontend && encoding->frontend && encoding->frontend != spec->frontend)
		return pmc_lookup_refuse(lookup, "%s has a filter of its own", spec->name);
	encoding->frontend |= spec->frontend;
	return 0;
}

/* How well a row of the table describes @encoding; 0 if it has another code. */
static int likeness(const struct pmc_core_type *type, const struct pmc_vendor_event *row,
		    const struct pmc_encoding *encoding)
{
	if ((row->config ^ encoding->config) & (pmc_code_bits(type) | PMC_SEL_ANY_THREAD))
		return 0;
	if (row->msr_value != (encoding->offcore | encoding->frontend) ||
	    (row->config != encoding->config && row->config & pmc_modifier_bits(type)))
		return 1;
	return 2 + !(row->flags & PMC_EVENT_DEPRECATED) + 2 * (row->config == encoding->config);
}

static int find_code(const struct pmc_core_type *type, const struct pmc_encoding *encoding,
		     const struct pmc_vendor_event **found, struct pmc_error *error)
{
	const struct pmc_vendor_event *events;
	size_t count;
	int best = 0, err = pmc_vendor_events(type, &events, &count, error);

	*found = NULL;
	for (size_t i = 0; i < count; i++) {
		int own = likeness(type, &events[i], encoding);

		if (own > best) {
			best = own;
			*found = &events[i];
		}
	}
	return err;
}

int pmc_lookup_code(struct pmc_lookup *lookup)
{
	if (lookup->listed || pmc_encoding_find(lookup->encoding, lookup->type))
		return 0;
	return find_code(lookup->type, lookup->encoding, &lookup->listed, lookup->error);
}

/* AMD lists the bits of a umask one by one, to be combined at will. */
static bool name_union(struct pmc_encoding *encoding, const struct pmc_core_type *type)
{
	uint64_t umask = encoding->config & PMC_SEL_UMASK, listed = 0;
	const struct pmc_vendor_event *events;
	const char *name = NULL;
	size_t count;

	if (!pmc_is_zen(type) || pmc_vendor_events(type, &events, &count, NULL))
		return false;
	for (const struct pmc_vendor_event *row = events; row < events + count; row++) {
		if ((row->config ^ encoding->config) & PMC_SEL_WIDE_EVENT ||
		    !strchr(row->name, '.') ||
		    __builtin_popcountll(row->config & PMC_SEL_UMASK) != 1)
			continue;
		listed |= row->config & PMC_SEL_UMASK;
		name = row->name;
	}
	if (!umask || !name || umask & ~listed)
		return false;
	snprintf(encoding->name, sizeof(encoding->name), "%.*s:umask=%#" PRIx64,
		 (int)strcspn(name, "."), name, umask >> 8);
	return true;
}

static bool decode(struct pmc_encoding *encoding, const struct pmc_core_type *type,
		   const struct pmc_vendor_event *listed)
{
	const struct pmc_builtin *known = pmc_encoding_find(encoding, type);
	uint64_t code = encoding->config & pmc_code_bits(type);
	struct pmc_pfm_event event;

	if (known) {
		pmc_encoding_name(encoding, known->name);
	} else if (listed && likeness(type, listed, encoding) > 1) {
		pmc_encoding_name(encoding, listed->name);
		if (listed->config == encoding->config)
			return true;
	} else if (encoding->frontend) {
		snprintf(encoding->name, sizeof(encoding->name), "r%" PRIx64 ":frontend=%#" PRIx64,
			 code, encoding->frontend);
	} else if (encoding->offcore) {
		snprintf(encoding->name, sizeof(encoding->name),
			 "OFFCORE_RESPONSE:offcore_rsp=%#" PRIx64, encoding->offcore);
	} else if (pmc_pfm_by_code(type, encoding->config, &event)) {
		pmc_encoding_name(encoding, event.name);
		return true;
	} else if (code != encoding->config && pmc_pfm_by_code(type, code, &event)) {
		pmc_encoding_name(encoding, event.name);
	} else if (!name_union(encoding, type)) {
		return false;
	}
	name_modifiers(encoding, type, encoding->config);
	return true;
}

bool pmc_lookup_decode(struct pmc_lookup *lookup)
{
	return decode(lookup->encoding, lookup->type, lookup->listed);
}

static bool decode_code(struct pmc_encoding *encoding, const struct pmc_core_type *type)
{
	const struct pmc_vendor_event *listed;

	return !find_code(type, encoding, &listed, NULL) && decode(encoding, type, listed);
}

/* AMD's counter would take it, and count something else. */
static int warn_intel_code(struct pmc_lookup *lookup, const struct pmc_builtin *intel)
{
	struct pmc_encoding own = { .config = lookup->encoding->config & PMC_SEL_EVENT };
	bool named = decode_code(&own, lookup->type);

	return pmc_notes_add(
		&lookup->list->warnings,
		"%s is Intel's code for %s, but this is an AMD CPU, where event 0x%02x is %s%s: count %s instead",
		lookup->spec->text, pmc_role_description(intel->role), (unsigned int)own.config,
		named ? own.name : "something else",
		own.config == 0xd1 ? " (conditional branches)" : "",
		pmc_amd_counterpart(intel->role));
}

int pmc_lookup_warn_unlisted(struct pmc_lookup *lookup)
{
	uint64_t code = lookup->encoding->config & pmc_code_bits(lookup->type);
	const struct pmc_builtin *intel = pmc_catalog_by_code(SKL, code, 0);
	unsigned int event = lookup->encoding->config & 0xff;
	unsigned int umask = (lookup->encoding->config >> 8) & 0xff;
	struct pmc_encoding swapped = { .config = PMC_CODE(umask, event) };
	struct pmc_notes *warnings = &lookup->list->warnings;
	const char *text = lookup->spec->text;

	if (pmc_is_zen(lookup->type) && intel && intel->role && event)
		return warn_intel_code(lookup, intel);
	if (!lookup->type->model && !pmc_vendor_knows(lookup->type))
		return pmc_notes_add(
			warnings,
			"%s is not listed for this CPU, a model that pmcctl does not know: its meaning and counter constraints are unchecked",
			text);
	if (umask && !(code & PMC_SEL_EVENT_HIGH) && decode_code(&swapped, lookup->type))
		return pmc_notes_add(
			warnings, "%s is not listed for %s, and looks swapped: 0x%02x:0x%02x is %s",
			text, lookup->label, umask, event, swapped.name);
	return pmc_notes_add(warnings, "%s is not listed for %s%s", text, lookup->label,
			     pmc_vendor_knows(lookup->type) || pmc_pfm_knows(lookup->type) ?
				     ", so its count may mean nothing" :
				     ", of which pmcctl knows only the cache events");
}
