// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the text of an event means on one core type. */
#include "lib/event/resolve.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/vendor/catalog.h"
#include "lib/intel/constraint.h"
#include "lib/vendor/generic.h"
#include "lib/intel/model.h"
#include "lib/intel/offcore.h"
#include "lib/event/lookup.h"
#include "lib/event/pfm.h"
#include "lib/core/selector.h"
#include "lib/common/text.h"
#include "lib/amd/events.h"

uint64_t pmc_spec_rings(const struct pmc_spec *spec)
{
	return spec->rings_on ?: (PMC_SEL_USER | PMC_SEL_KERNEL) & ~spec->rings_off;
}

static int take_listed(struct pmc_lookup *lookup)
{
	const struct pmc_machine *machine = lookup->machine;
	struct pmc_encoding *encoding = lookup->encoding;
	/* A guest cannot see what shares its core. */
	bool alone = !machine->smt && (!machine->hypervisor || machine->emulated);

	pmc_encoding_set_listed(encoding, lookup->type, lookup->listed);
	lookup->vouched = true;
	if (!(encoding->config & PMC_SEL_ANY_THREAD) || !alone)
		return 0;
	encoding->config &= ~PMC_SEL_ANY_THREAD;
	return pmc_notes_add(&lookup->list->notes,
			     "%s is counted without AnyThread, which is the same while SMT is off",
			     encoding->name);
}

static int lack_role(struct pmc_lookup *lookup, enum pmc_role role)
{
	if (!lookup->type->model && !pmc_vendor_knows(lookup->type)) {
		pmc_refuse_on_unknown_model(lookup->spec, lookup->type, lookup->error);
		return -ENOENT;
	}
	pmc_lookup_refuse(lookup, "%s has no event for %s", lookup->label,
			  pmc_role_description(role));
	if (pmc_is_zen(lookup->type) && role >= PMC_ROLE_L1_HIT && role < PMC_ROLE_L1_ACCESSES)
		pmc_error_fix(lookup->error, "on AMD, count %s", pmc_amd_counterpart(role));
	else
		pmc_error_fix(lookup->error, "'pmcctl list' shows the events that it has");
	return -ENOENT;
}

static int look_up_role(struct pmc_lookup *lookup, enum pmc_role role)
{
	const struct pmc_builtin *known = pmc_catalog_by_role(lookup->core, role);
	int err = 0;

	if (known) {
		pmc_encoding_set(lookup->encoding, lookup->type, known);
		pmc_encoding_name(lookup->encoding, known->name);
	} else {
		err = pmc_role_listed(lookup->type, role, &lookup->listed, lookup->error);
		if (!err)
			err = lookup->listed ? take_listed(lookup) : lack_role(lookup, role);
	}
	lookup->by_role = true;
	if (err || pmc_role_from_id(lookup->spec->name))
		return err;
	return pmc_notes_add(&lookup->list->notes, "%s is counted as %s on %s", lookup->spec->name,
			     lookup->encoding->name, lookup->label);
}

static int look_up_generic(struct pmc_lookup *lookup, const char *name)
{
	const struct pmc_builtin *known = pmc_generic_by_name(lookup->core, name);
	const char *meaning = pmc_generic_meaning(name, pmc_is_zen(lookup->type));

	/* That one is a PMU's own, and perf too refuses it where it is missing. */
	lookup->generic = !!strcmp(name, "slots");
	if (!known) {
		lookup->encoding->absence = pmc_generic_absence(lookup->core, name);
		return pmc_lookup_lacks(lookup, "pmcctl has no event for this generic name on %s",
					lookup->label);
	}
	pmc_encoding_set(lookup->encoding, lookup->type,
			 pmc_catalog_by_role(lookup->core, known->role) ?: known);
	if (lookup->encoding->offcore && !strcmp(lookup->machine->hypervisor_name, "KVMKVMKVM")) {
		lookup->encoding->absence = "it needs an offcore filter, which KVM guests lack";
		return pmc_lookup_lacks(lookup, "%s", lookup->encoding->absence);
	}
	lookup->by_role = true;
	lookup->vouched = true;
	return meaning ? pmc_notes_add(&lookup->list->notes, "%s counts %s", name, meaning) : 0;
}

static int look_up_libpfm(struct pmc_lookup *lookup)
{
	struct pmc_encoding *encoding = lookup->encoding;
	struct pmc_pfm_event event;

	if (!pmc_pfm_by_name(lookup->type, lookup->spec->name, &event))
		return -ESRCH;
	if (pmc_constraint_frontend(lookup->type, event.config)) {
		if (pmc_vendor_knows(lookup->type))
			return -ESRCH;
		pmc_lookup_refuse(lookup,
				  "only Intel's tables have its front-end filter (MSR 0x3f7)");
		return pmc_spec_advise(lookup->error, PMC_GET_TABLES);
	}
	encoding->config = event.config;
	pmc_encoding_name(encoding, event.name);
	if (pmc_offcore_slot_of(lookup->type, event.config) >= 0)
		encoding->offcore = event.extra;
	else
		lookup->needs_msr = event.extra;
	return 0;
}

static int find_name(struct pmc_lookup *lookup, const char *name)
{
	const char *rest = pmc_name_skip(name, "OFFCORE_RESPONSE_0.");
	char plain[PMC_EVENT_NAME_MAX];

	/* Intel numbers these where there is only one filter register, and Linux does not. */
	if (rest && pmc_offcore_slots(lookup->type) == 1) {
		snprintf(plain, sizeof(plain), "OFFCORE_RESPONSE.%s", rest);
		name = plain;
	}
	return pmc_vendor_event_find(lookup->type, name, &lookup->listed, lookup->error);
}

/* -ESRCH if the name means nothing. The table is read only for a name that is not built in. */
static int look_up(struct pmc_lookup *lookup)
{
	const char *name = lookup->spec->name;
	const struct pmc_builtin *known = pmc_catalog_by_name(lookup->core, name);
	int slot = pmc_offcore_slot_named(name);
	enum pmc_role role = pmc_role_from_id(name);
	char generic[PMC_GENERIC_NAME_MAX];
	int err;

	if (!known && lookup->list->for_metrics)
		known = pmc_topdown_by_name(lookup->core, name);
	if (known) {
		pmc_encoding_set(lookup->encoding, lookup->type, known);
		pmc_encoding_name(lookup->encoding, known->name);
		return 0;
	}
	if (role)
		return look_up_role(lookup, role);
	if (pmc_generic_spell(generic, name))
		return look_up_generic(lookup, generic);
	err = slot < 0 ? find_name(lookup, name) : 0;
	if (err || lookup->listed)
		return err ?: take_listed(lookup);
	role = pmc_role_from_synonym(name);
	if (role)
		return look_up_role(lookup, role);
	if (slot < 0)
		return look_up_libpfm(lookup);
	if ((unsigned int)slot >= pmc_offcore_slots(lookup->type))
		return pmc_lookup_lacks(lookup, "pmcctl knows no such offcore-response event on %s",
					lookup->label);
	lookup->encoding->config = pmc_offcore_code(lookup->type, (unsigned int)slot);
	return 0;
}

static int check_bits(struct pmc_lookup *lookup)
{
	uint64_t config = lookup->encoding->config;
	uint64_t unknown =
		config & ~(pmc_code_bits(lookup->type) | pmc_modifier_bits(lookup->type));
	const char *why = pmc_constraint_refusal(lookup->type, config);

	if (!why && lookup->listed && (lookup->vouched || !lookup->type->model))
		why = pmc_constraint_listed_refusal(lookup->type, lookup->listed);
	if (config & PMC_SEL_ANY_THREAD) {
		pmc_lookup_refuse(
			lookup,
			"AnyThread is not supported: it counts a core twice when CPUs are added");
		return pmc_spec_advise(lookup->error,
				       "count without it, and add the siblings' counts");
	}
	if (unknown)
		return pmc_lookup_refuse(lookup, "selector bits %#" PRIx64 " are not supported",
					 unknown);
	if (config & PMC_SEL_UMASK2 && !lookup->type->umask2)
		return pmc_lookup_lacks(
			lookup,
			"the umask is too wide: %s has no second umask, so the most is 0xff",
			lookup->label);
	if (config & PMC_SEL_EQUAL && !lookup->type->equal)
		return pmc_lookup_lacks(lookup, "%s has no eq bit", lookup->label);
	if (config & pmc_modifier_bits(lookup->type) & (PMC_SEL_IN_TX | PMC_SEL_IN_TX_CP) &&
	    !lookup->type->tsx)
		return pmc_lookup_lacks(lookup, "in_tx and in_tx_cp need TSX, which %s lacks",
					lookup->label);
	if (why || lookup->needs_msr) {
		pmc_lookup_refuse(lookup, "on %s it %s, which pmcctl does not support",
				  lookup->label, why ?: "needs an extra MSR");
		return pmc_spec_advise(lookup->error, "use perf for this event");
	}
	return 0;
}

/* The errata of Intel's known models are in errata.c, with what is known of their effects. */
static int warn_of_flaws(struct pmc_lookup *lookup)
{
	const char *caveat = pmc_amd_caveat(lookup->core, lookup->encoding->config);

	if (caveat)
		return pmc_notes_add(&lookup->list->warnings, "on %s %s %s", lookup->label,
				     lookup->spec->text, caveat);
	if (lookup->type->model || !lookup->listed || !*lookup->listed->errata)
		return 0;
	return pmc_notes_add(&lookup->list->warnings, "Intel lists errata for %s: %s",
			     lookup->listed->name, lookup->listed->errata);
}

static int finish(struct pmc_lookup *lookup)
{
	struct pmc_encoding *encoding = lookup->encoding;
	bool kernel = pmc_spec_rings(lookup->spec) & PMC_SEL_KERNEL;
	bool fixed_only = pmc_is_fixed_code(lookup->type, encoding->config);
	bool named = encoding->name[0] || pmc_lookup_decode(lookup);

	if (pmc_encoding_complete(encoding, lookup->type, lookup->listed, lookup->by_role, kernel))
		return named || lookup->spec->name[0] ? warn_of_flaws(lookup) :
							pmc_lookup_warn_unlisted(lookup);
	if (fixed_only && encoding->config & PMC_SEL_MODIFIERS)
		return pmc_lookup_refuse(lookup,
					 "a fixed counter takes no modifiers but :u and :k");
	encoding->absence = "this machine has no counter that can count it";
	return pmc_lookup_lacks(lookup, "%s has no counter that can count it", lookup->label);
}

int pmc_resolve(struct pmc_encoding *encoding, const struct pmc_spec *spec,
		const struct pmc_machine *machine, const struct pmc_core_type *type,
		struct pmc_event_list *list, struct pmc_error *error)
{
	const char *pfm = type->model ? type->model->pfm : NULL;
	struct pmc_lookup lookup = { encoding, spec, machine, type, list, error };
	int err = 0;

	lookup.core = pmc_core_bit(type);
	lookup.label = pmc_core_label(type);
	*encoding = (struct pmc_encoding){};
	if (spec->pfm[0] && (!pfm || strcasecmp(spec->pfm, pfm)))
		err = pmc_lookup_lacks(&lookup, "%s is not libpfm4's name for %s", spec->pfm,
				       lookup.label);
	else if (spec->name[0] || !(spec->given & PMC_SEL_EVENT))
		err = look_up(&lookup);
	if (!err)
		err = pmc_lookup_add_modifiers(&lookup) ?: pmc_lookup_code(&lookup);
	if (!err)
		err = check_bits(&lookup) ?: pmc_lookup_check_filters(&lookup);
	if (!err)
		err = finish(&lookup);
	if (err)
		*encoding = (struct pmc_encoding){
			.fixed = -1,
			.absence = lookup.generic ? encoding->absence : NULL,
		};
	return err;
}
