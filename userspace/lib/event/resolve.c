// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the text of an event means on one core type. */
#include "lib/event/resolve.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/intel/catalog.h"
#include "lib/intel/constraint.h"
#include "lib/intel/model.h"
#include "lib/intel/offcore.h"
#include "lib/event/pfm.h"
#include "lib/intel/selector.h"
#include "lib/common/text.h"

/* One event being looked up on one core type. */
struct lookup {
	struct pmc_encoding *encoding;
	const struct pmc_spec *spec;
	const struct pmc_core_type *type;
	struct pmc_event_list *list;
	struct pmc_error *error;
	uint64_t core;
	const char *label; /* of the core */
	bool by_role; /* or by a generic name, so that either kind of counter will do */
	bool needs_msr; /* libpfm4 gave a value for an MSR that is no offcore filter */
};

#define refuse(lookup, ...) pmc_spec_refuse((lookup)->spec, (lookup)->error, __VA_ARGS__)
#define lacks(lookup, ...) (refuse(lookup, __VA_ARGS__), -ENOENT)

static const struct {
	uint64_t bits;
	const char *name;
} modifiers[] = {
	{ PMC_SEL_CMASK, "cmask" }, { PMC_SEL_INVERT, "inv" },	{ PMC_SEL_EDGE, "edge" },
	{ PMC_SEL_EQUAL, "eq" },    { PMC_SEL_IN_TX, "in_tx" }, { PMC_SEL_IN_TX_CP, "in_tx_cp" },
};

uint64_t pmc_spec_rings(const struct pmc_spec *spec)
{
	return spec->rings_on ?: (PMC_SEL_USER | PMC_SEL_KERNEL) & ~spec->rings_off;
}

static void set_name(struct pmc_encoding *encoding, const char *name)
{
	snprintf(encoding->name, sizeof(encoding->name), "%s", name);
}

static void name_modifiers(struct pmc_encoding *encoding, uint64_t config)
{
	for (size_t i = 0; i < PMC_COUNT_OF(modifiers); i++) {
		uint64_t value = (config & modifiers[i].bits) >> __builtin_ctzll(modifiers[i].bits);

		if (value)
			pmc_text_append(encoding->name, sizeof(encoding->name), ":%s=%" PRIu64,
					modifiers[i].name, value);
	}
}

static int look_up_role(struct lookup *lookup, enum pmc_role role)
{
	const struct pmc_builtin *known = pmc_catalog_by_role(lookup->core, role);

	if (!known && !lookup->type->model) {
		refuse(lookup, "pmcctl does not know this CPU model, and guesses no names");
		pmc_error_fix(lookup->error,
			      "give a raw code, like 0xd1:0x01, from Intel's tables");
		return -ENOENT;
	}
	if (!known) {
		refuse(lookup, "%s has no event for %s", lookup->label, pmc_role_description(role));
		pmc_error_fix(lookup->error, "'pmcctl list' shows the events that it has");
		return -ENOENT;
	}
	pmc_encoding_set(lookup->encoding, lookup->type, known);
	set_name(lookup->encoding, known->name);
	lookup->by_role = true;
	if (pmc_role_from_id(lookup->spec->name))
		return 0;
	return pmc_notes_add(&lookup->list->notes, "%s is counted as %s on %s", lookup->spec->name,
			     known->name, lookup->label);
}

static int look_up_libpfm(struct lookup *lookup)
{
	struct pmc_encoding *encoding = lookup->encoding;
	struct pmc_pfm_event event;

	if (!pmc_pfm_by_name(lookup->type, lookup->spec->name, &event))
		return -ESRCH;
	encoding->config = event.config;
	set_name(encoding, event.name);
	if (pmc_offcore_slot_of(lookup->type, event.config) >= 0)
		encoding->offcore = event.extra;
	else
		lookup->needs_msr = event.extra;
	return 0;
}

/* -ESRCH if the name means nothing. */
static int look_up(struct lookup *lookup)
{
	const char *name = lookup->spec->name;
	const struct pmc_builtin *known = pmc_catalog_by_name(lookup->core, name);
	int slot = pmc_offcore_slot_named(name);
	enum pmc_role role;

	if (known) {
		pmc_encoding_set(lookup->encoding, lookup->type, known);
		set_name(lookup->encoding, known->name);
		return 0;
	}
	known = pmc_generic_by_name(lookup->core, name);
	if (known) {
		const char *meaning = pmc_generic_meaning(name);

		pmc_encoding_set(lookup->encoding, lookup->type,
				 pmc_catalog_by_role(lookup->core, known->role) ?: known);
		lookup->by_role = true;
		if (!meaning)
			return 0;
		return pmc_notes_add(&lookup->list->notes, "%s counts %s", known->name, meaning);
	}
	if (pmc_generic_by_name(EVERY_CORE, name))
		return lacks(lookup, "pmcctl has no event for this generic name on %s",
			     lookup->label);
	role = pmc_role_from_synonym(name);
	if (role)
		return look_up_role(lookup, role);
	if (slot < 0)
		return look_up_libpfm(lookup);
	if ((unsigned int)slot >= pmc_offcore_slots(lookup->type))
		return lacks(lookup, "pmcctl knows no such offcore-response event on %s",
			     lookup->label);
	lookup->encoding->config = pmc_offcore_code(lookup->type, (unsigned int)slot);
	return 0;
}

static int add_modifiers(struct lookup *lookup)
{
	struct pmc_encoding *encoding = lookup->encoding;
	const struct pmc_spec *spec = lookup->spec;

	for (size_t i = 0; i < PMC_COUNT_OF(modifiers); i++) {
		uint64_t bits = modifiers[i].bits & spec->given, own = encoding->config & bits;

		if (own && own != (spec->config & bits))
			return refuse(lookup, "%s has a %s of its own", encoding->name,
				      modifiers[i].name);
	}
	if (encoding->name[0])
		name_modifiers(encoding, spec->config & ~encoding->config);
	encoding->config |= spec->config;
	if (spec->has_offcore && encoding->offcore && encoding->offcore != spec->offcore)
		return refuse(lookup, "%s has a filter of its own", spec->name);
	if (spec->has_offcore)
		encoding->offcore = spec->offcore;
	return 0;
}

static int check_bits(struct lookup *lookup)
{
	uint64_t config = lookup->encoding->config;
	const char *why = pmc_constraint_refusal(lookup->type, config);

	if (config & PMC_SEL_ANY_THREAD) {
		refuse(lookup,
		       "AnyThread is not supported: it counts a core twice when CPUs are added");
		return pmc_spec_advise(lookup->error,
				       "count without it, and add the siblings' counts");
	}
	if (config & ~(PMC_SEL_CODE | PMC_SEL_MODIFIERS))
		return refuse(lookup, "selector bits %#llx are not supported",
			      config & ~(PMC_SEL_CODE | PMC_SEL_MODIFIERS));
	if (config & PMC_SEL_UMASK2 && !lookup->type->umask2)
		return lacks(lookup,
			     "the umask is too wide: %s has no second umask, so the most is 0xff",
			     lookup->label);
	if (config & PMC_SEL_EQUAL && !lookup->type->equal)
		return lacks(lookup, "%s has no eq bit", lookup->label);
	if (config & (PMC_SEL_IN_TX | PMC_SEL_IN_TX_CP) && !lookup->type->tsx)
		return lacks(lookup, "in_tx and in_tx_cp need TSX, which %s lacks", lookup->label);
	if (why || lookup->needs_msr) {
		refuse(lookup, "on %s it %s, which pmcctl does not support", lookup->label,
		       why ?: "needs an extra MSR");
		return pmc_spec_advise(lookup->error, "use perf for this event");
	}
	return 0;
}

static int check_offcore(struct lookup *lookup)
{
	const struct pmc_encoding *encoding = lookup->encoding;
	bool filtered = encoding->offcore || lookup->spec->has_offcore;
	uint64_t code = pmc_offcore_code(lookup->type, 0);
	char words[160];
	const char *why;

	if (pmc_offcore_slot_of(lookup->type, encoding->config) < 0) {
		if (!filtered)
			return 0;
		if (!code)
			return lacks(lookup, "pmcctl knows no offcore filter on %s", lookup->label);
		return lacks(lookup, "on %s offcore_rsp belongs to event 0x%02x:0x01",
			     lookup->label, (unsigned int)(code & PMC_SEL_EVENT));
	}
	if (!filtered) {
		refuse(lookup,
		       "on %s this is an offcore-response event, which counts nothing without a filter",
		       lookup->label);
		return pmc_spec_advise(
			lookup->error,
			"add one, like :offcore_rsp=0x10001, or use a name like read_l3_miss");
	}
	pmc_offcore_describe(lookup->type, encoding->offcore, words, sizeof(words));
	why = pmc_offcore_refusal(lookup->type, encoding->offcore);
	if (why) {
		refuse(lookup, "the filter %#" PRIx64 " is of no use on %s: %s", encoding->offcore,
		       lookup->label, why);
		return pmc_spec_advise(
			lookup->error,
			"look for a lost digit; 'pmcctl list demand' shows filters that work");
	}
	if (!lookup->spec->has_offcore)
		return 0;
	return pmc_notes_add(&lookup->list->notes, "on %s the filter %#" PRIx64 " selects %s",
			     lookup->label, encoding->offcore, words);
}

/* Names a code that has no name yet. */
static bool decode(struct pmc_encoding *encoding, const struct pmc_core_type *type)
{
	const struct pmc_builtin *known = pmc_encoding_find(encoding, type);
	uint64_t code = encoding->config & PMC_SEL_CODE;
	struct pmc_pfm_event event;

	if (known) {
		set_name(encoding, known->name);
	} else if (encoding->offcore) {
		snprintf(encoding->name, sizeof(encoding->name),
			 "OFFCORE_RESPONSE:offcore_rsp=%#" PRIx64, encoding->offcore);
	} else if (pmc_pfm_by_code(type, encoding->config, &event)) {
		set_name(encoding, event.name);
		return true;
	} else if (code != encoding->config && pmc_pfm_by_code(type, code, &event)) {
		set_name(encoding, event.name);
	} else {
		return false;
	}
	name_modifiers(encoding, encoding->config);
	return true;
}

static int warn_unlisted(struct lookup *lookup)
{
	unsigned int event = lookup->encoding->config & 0xff;
	unsigned int umask = (lookup->encoding->config >> 8) & 0xff;
	struct pmc_encoding swapped = { .config = PMC_CODE(umask, event) };
	struct pmc_notes *warnings = &lookup->list->warnings;
	const char *text = lookup->spec->text;

	if (!lookup->type->model)
		return pmc_notes_add(
			warnings,
			"%s is not listed for this CPU, a model that pmcctl does not know: its meaning and counter constraints are unchecked",
			text);
	if (umask && decode(&swapped, lookup->type))
		return pmc_notes_add(
			warnings, "%s is not listed for %s, and looks swapped: 0x%02x:0x%02x is %s",
			text, lookup->label, umask, event, swapped.name);
	return pmc_notes_add(warnings, "%s is not listed for %s%s", text, lookup->label,
			     pmc_pfm_knows(lookup->type) ?
				     ", so its count may mean nothing" :
				     ", of which pmcctl knows only the cache events");
}

static int finish(struct lookup *lookup)
{
	struct pmc_encoding *encoding = lookup->encoding;
	bool kernel = pmc_spec_rings(lookup->spec) & PMC_SEL_KERNEL;
	bool fixed_only = !(encoding->config & PMC_SEL_EVENT);
	bool named = encoding->name[0] || decode(encoding, lookup->type);

	if (pmc_encoding_complete(encoding, lookup->type, lookup->by_role, kernel))
		return named || lookup->spec->name[0] ? 0 : warn_unlisted(lookup);
	if (fixed_only && encoding->config & PMC_SEL_MODIFIERS)
		return refuse(lookup, "a fixed counter takes no modifiers but :u and :k");
	return lacks(lookup, "%s has no counter that can count it", lookup->label);
}

int pmc_resolve(struct pmc_encoding *encoding, const struct pmc_spec *spec,
		const struct pmc_core_type *type, struct pmc_event_list *list,
		struct pmc_error *error)
{
	const char *pfm = type->model ? type->model->pfm : NULL;
	struct lookup lookup = { encoding, spec, type, list, error };
	int err = 0;

	lookup.core = pmc_core_bit(type);
	lookup.label = pmc_core_label(type);
	*encoding = (struct pmc_encoding){};
	if (spec->pfm[0] && (!pfm || strcasecmp(spec->pfm, pfm)))
		err = lacks(&lookup, "%s is not libpfm4's name for %s", spec->pfm, lookup.label);
	else if (spec->name[0] || !(spec->given & PMC_SEL_EVENT))
		err = look_up(&lookup);
	if (!err)
		err = add_modifiers(&lookup)	     ?:
			      check_bits(&lookup)    ?:
			      check_offcore(&lookup) ?:
						       finish(&lookup);
	if (err)
		*encoding = (struct pmc_encoding){ .fixed = -1 };
	return err;
}
