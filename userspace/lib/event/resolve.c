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

struct job {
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

#define refuse(job, ...) pmc_spec_refuse((job)->spec, (job)->error, __VA_ARGS__)
#define lacks(job, ...) (refuse(job, __VA_ARGS__), -ENOENT)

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

static void take_known(struct pmc_encoding *encoding, const struct pmc_core_type *type,
		       const struct pmc_known *known)
{
	encoding->config = known->offcore ? pmc_offcore_code(type, 0) : known->config;
	encoding->offcore = known->offcore;
}

static const struct pmc_known *find_known(const struct pmc_encoding *encoding, uint64_t core)
{
	uint64_t code = encoding->offcore ? 0 : encoding->config & PMC_SEL_CODE;

	return pmc_catalog_by_code(core, code, encoding->offcore);
}

/* Gives the code in @encoding its role and its counters. False if there is no counter for it. */
static bool complete(struct pmc_encoding *encoding, const struct pmc_core_type *type, bool by_role,
		     bool kernel)
{
	const struct pmc_known *known = find_known(encoding, pmc_core_bit(type));
	bool modified = encoding->config & PMC_SEL_MODIFIERS;
	uint64_t general = encoding->config;

	encoding->role = known && !modified ? known->role : PMC_ROLE_NONE;
	encoding->fixed = -1;
	if (!(encoding->config & PMC_SEL_EVENT)) {
		int fixed = (int)((encoding->config & PMC_SEL_UMASK) >> 8) - 1;

		if (known && !modified && type->fixed & 1U << fixed)
			encoding->fixed = fixed;
		general = by_role ? pmc_constraint_general_code(type, fixed) : 0;
		if (general)
			general |= encoding->config & PMC_SEL_MODIFIERS;
		/* As in perf, reference cycles and slots keep the code of their fixed counter. */
		if (general && (fixed < 2 || modified))
			encoding->config = general;
	}
	encoding->counters = pmc_constraint_counters(type, general, kernel);
	encoding->present = encoding->counters || encoding->fixed >= 0;
	return encoding->present;
}

bool pmc_role_encode(const struct pmc_core_type *type, enum pmc_role role,
		     struct pmc_encoding *encoding)
{
	const struct pmc_known *known = pmc_catalog_by_role(pmc_core_bit(type), role);

	*encoding = (struct pmc_encoding){ .fixed = -1 };
	if (!known)
		return false;
	take_known(encoding, type, known);
	set_name(encoding, known->name);
	return complete(encoding, type, true, true);
}

static int look_up_role(struct job *job, enum pmc_role role)
{
	const struct pmc_known *known = pmc_catalog_by_role(job->core, role);

	if (!known && !job->type->model) {
		refuse(job, "pmcctl does not know this CPU model, and guesses no names");
		pmc_error_fix(job->error, "give a raw code, like 0xd1:0x01, from Intel's tables");
		return -ENOENT;
	}
	if (!known) {
		refuse(job, "%s has no event for %s", job->label, pmc_role_description(role));
		pmc_error_fix(job->error, "'pmcctl list' shows the events that it has");
		return -ENOENT;
	}
	take_known(job->encoding, job->type, known);
	set_name(job->encoding, known->name);
	job->by_role = true;
	if (pmc_role_from_id(job->spec->name))
		return 0;
	return pmc_notes_add(&job->list->notes, "%s is counted as %s on %s", job->spec->name,
			     known->name, job->label);
}

static int look_up_libpfm(struct job *job)
{
	struct pmc_encoding *encoding = job->encoding;
	struct pmc_pfm_event event;

	if (!pmc_pfm_by_name(job->type, job->spec->name, &event))
		return -ESRCH;
	encoding->config = event.config;
	set_name(encoding, event.name);
	if (pmc_offcore_slot_of(job->type, event.config) >= 0)
		encoding->offcore = event.extra;
	else
		job->needs_msr = event.extra;
	return 0;
}

/* The slot that a name with no filter of its own stands for, or -1. */
static int bare_offcore(const char *name)
{
	if (!*name || pmc_name_equal(name, "OCR") || pmc_name_equal(name, "OFFCORE_RESPONSE") ||
	    pmc_name_equal(name, "OFFCORE_RESPONSE_0"))
		return 0;
	return pmc_name_equal(name, "OFFCORE_RESPONSE_1") ? 1 : -1;
}

/* -ESRCH if the name means nothing. */
static int look_up(struct job *job)
{
	const char *name = job->spec->name;
	const struct pmc_known *known = pmc_catalog_by_name(job->core, name);
	int slot = bare_offcore(name);
	enum pmc_role role;

	if (known) {
		take_known(job->encoding, job->type, known);
		set_name(job->encoding, known->name);
		return 0;
	}
	known = pmc_generic_by_name(job->core, name);
	if (known) {
		const char *meaning = pmc_generic_meaning(name);

		take_known(job->encoding, job->type,
			   pmc_catalog_by_role(job->core, known->role) ?: known);
		job->by_role = true;
		if (!meaning)
			return 0;
		return pmc_notes_add(&job->list->notes, "%s counts %s", known->name, meaning);
	}
	if (pmc_generic_by_name(EVERY_CORE, name))
		return lacks(job, "pmcctl has no event for this generic name on %s", job->label);
	role = pmc_role_from_synonym(name);
	if (role)
		return look_up_role(job, role);
	if (slot < 0)
		return look_up_libpfm(job);
	if ((unsigned int)slot >= pmc_offcore_slots(job->type))
		return lacks(job, "pmcctl knows no such offcore-response event on %s", job->label);
	job->encoding->config = pmc_offcore_code(job->type, (unsigned int)slot);
	return 0;
}

static int add_modifiers(struct job *job)
{
	struct pmc_encoding *encoding = job->encoding;
	const struct pmc_spec *spec = job->spec;

	for (size_t i = 0; i < PMC_COUNT_OF(modifiers); i++) {
		uint64_t bits = modifiers[i].bits & spec->given, own = encoding->config & bits;

		if (own && own != (spec->config & bits))
			return refuse(job, "%s has a %s of its own", encoding->name,
				      modifiers[i].name);
	}
	if (encoding->name[0])
		name_modifiers(encoding, spec->config & ~encoding->config);
	encoding->config |= spec->config;
	if (spec->has_offcore && encoding->offcore && encoding->offcore != spec->offcore)
		return refuse(job, "%s has a filter of its own", spec->name);
	if (spec->has_offcore)
		encoding->offcore = spec->offcore;
	return 0;
}

static int check_bits(struct job *job)
{
	uint64_t config = job->encoding->config;
	const char *why = pmc_constraint_refusal(job->type, config);

	if (config & PMC_SEL_ANY_THREAD) {
		refuse(job,
		       "AnyThread is not supported: it counts a core twice when CPUs are added");
		return pmc_spec_advise(job->error,
				       "count without it, and add the siblings' counts");
	}
	if (config & ~(PMC_SEL_CODE | PMC_SEL_MODIFIERS))
		return refuse(job, "selector bits %#llx are not supported",
			      config & ~(PMC_SEL_CODE | PMC_SEL_MODIFIERS));
	if (config & PMC_SEL_UMASK2 && !job->type->umask2)
		return lacks(job,
			     "the umask is too wide: %s has no second umask, so the most is 0xff",
			     job->label);
	if (config & PMC_SEL_EQUAL && !job->type->equal)
		return lacks(job, "%s has no eq bit", job->label);
	if (config & (PMC_SEL_IN_TX | PMC_SEL_IN_TX_CP) && !job->type->tsx)
		return lacks(job, "in_tx and in_tx_cp need TSX, which %s lacks", job->label);
	if (why || job->needs_msr) {
		refuse(job, "on %s it %s, which pmcctl does not support", job->label,
		       why ?: "needs an extra MSR");
		return pmc_spec_advise(job->error, "use perf for this event");
	}
	return 0;
}

static int check_offcore(struct job *job)
{
	const struct pmc_encoding *encoding = job->encoding;
	bool filtered = encoding->offcore || job->spec->has_offcore;
	uint64_t code = pmc_offcore_code(job->type, 0);
	char words[160];
	const char *why;

	if (pmc_offcore_slot_of(job->type, encoding->config) < 0) {
		if (!filtered)
			return 0;
		if (!code)
			return lacks(job, "pmcctl knows no offcore filter on %s", job->label);
		return lacks(job, "on %s offcore_rsp belongs to event 0x%02x:0x01", job->label,
			     (unsigned int)(code & PMC_SEL_EVENT));
	}
	if (!filtered) {
		refuse(job,
		       "on %s this is an offcore-response event, which counts nothing without a filter",
		       job->label);
		return pmc_spec_advise(
			job->error,
			"add one, like :offcore_rsp=0x10001, or use a name like read_l3_miss");
	}
	pmc_offcore_describe(job->type, encoding->offcore, words, sizeof(words));
	why = pmc_offcore_refusal(job->type, encoding->offcore);
	if (why) {
		refuse(job, "the filter %#" PRIx64 " is of no use on %s: %s", encoding->offcore,
		       job->label, why);
		return pmc_spec_advise(
			job->error,
			"look for a lost digit; 'pmcctl list demand' shows filters that work");
	}
	if (!job->spec->has_offcore)
		return 0;
	return pmc_notes_add(&job->list->notes, "on %s the filter %#" PRIx64 " selects %s",
			     job->label, encoding->offcore, words);
}

/* Names a code that has no name yet. */
static bool decode(struct pmc_encoding *encoding, const struct pmc_core_type *type)
{
	const struct pmc_known *known = find_known(encoding, pmc_core_bit(type));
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

static int warn_unlisted(struct job *job)
{
	unsigned int event = job->encoding->config & 0xff;
	unsigned int umask = (job->encoding->config >> 8) & 0xff;
	struct pmc_encoding swapped = { .config = PMC_CODE(umask, event) };
	struct pmc_notes *warnings = &job->list->warnings;
	const char *text = job->spec->text;

	if (!job->type->model)
		return pmc_notes_add(
			warnings,
			"%s is not listed for this CPU, a model that pmcctl does not know: its meaning and counter constraints are unchecked",
			text);
	if (umask && decode(&swapped, job->type))
		return pmc_notes_add(
			warnings, "%s is not listed for %s, and looks swapped: 0x%02x:0x%02x is %s",
			text, job->label, umask, event, swapped.name);
	return pmc_notes_add(warnings, "%s is not listed for %s%s", text, job->label,
			     pmc_pfm_knows(job->type) ?
				     ", so its count may mean nothing" :
				     ", of which pmcctl knows only the cache events");
}

static int finish(struct job *job)
{
	struct pmc_encoding *encoding = job->encoding;
	bool kernel = pmc_spec_rings(job->spec) & PMC_SEL_KERNEL;
	bool fixed_only = !(encoding->config & PMC_SEL_EVENT);
	bool named = encoding->name[0] || decode(encoding, job->type);

	if (complete(encoding, job->type, job->by_role, kernel))
		return named || job->spec->name[0] ? 0 : warn_unlisted(job);
	if (fixed_only && encoding->config & PMC_SEL_MODIFIERS)
		return refuse(job, "a fixed counter takes no modifiers but :u and :k");
	return lacks(job, "%s has no counter that can count it", job->label);
}

int pmc_resolve(struct pmc_encoding *encoding, const struct pmc_spec *spec,
		const struct pmc_core_type *type, struct pmc_event_list *list,
		struct pmc_error *error)
{
	const char *pfm = type->model ? type->model->pfm : NULL;
	struct job job = { encoding, spec, type, list, error };
	int err = 0;

	job.core = pmc_core_bit(type);
	job.label = pmc_core_label(type);
	*encoding = (struct pmc_encoding){};
	if (spec->pfm[0] && (!pfm || strcasecmp(spec->pfm, pfm)))
		err = lacks(&job, "%s is not libpfm4's name for %s", spec->pfm, job.label);
	else if (spec->name[0] || !(spec->given & PMC_SEL_EVENT))
		err = look_up(&job);
	if (!err)
		err = add_modifiers(&job)	  ?:
			      check_bits(&job)	  ?:
			      check_offcore(&job) ?:
						    finish(&job);
	if (err)
		*encoding = (struct pmc_encoding){ .fixed = -1 };
	return err;
}
